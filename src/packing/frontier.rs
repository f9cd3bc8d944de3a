//! The partial patterns of a knapsack that no other beats.

use crate::model::Room;

/// Enough for the millicores, and for the pods, of any node.
const CPU_BITS: u32 = 23;
const POD_BITS: u32 = 13;

/// A partial pattern with some copies of one more item. It is small, as most of a knapsack's time goes to moving these.
#[derive(Clone, Copy)]
pub struct Extension {
    /// Those of one class leave the same room, but for memory.
    class: u64,
    memory: u32,
    pub worth: i64,
    /// The place of the pattern that it extends.
    pub state: u32,
    pub added: u32,
}

impl Extension {
    #[inline]
    pub fn new(left: Room, pods_bind: bool, worth: i64, state: u32, added: u32) -> Self {
        let pods = if pods_bind { left.pods as u64 } else { 0 };
        let class = ((left.gpus as u64) << CPU_BITS | left.cpu as u64) << POD_BITS | pods;
        Self { class, memory: left.memory as u32, worth, state, added }
    }

    /// By class, and then with the most memory first.
    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.class) << 64 | u128::from(!self.memory)
    }
}

/// Takes runs of extensions that are each in order. It keeps its memory from one item to the next.
#[derive(Default)]
pub struct Frontier {
    all: Vec<Extension>,
    ends_of_runs: Vec<usize>,
    /// Scratch space.
    merged: Vec<Extension>,
}

impl Frontier {
    pub fn clear(&mut self) {
        self.all.clear();
        self.ends_of_runs.clear();
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub fn push(&mut self, extension: Extension) {
        self.all.push(extension);
    }

    pub fn end_run(&mut self) {
        if self.all.len() > self.ends_of_runs.last().copied().unwrap_or(0) {
            self.ends_of_runs.push(self.all.len());
        }
    }

    /// In order. Runs are merged in pairs, and what is beaten goes at once, so that each round has fewer to move.
    pub fn unbeaten(&mut self) -> &mut Vec<Extension> {
        while self.ends_of_runs.len() > 1 {
            self.merged.clear();
            let runs = self.ends_of_runs.len();
            let mut start = 0;
            for pair in 0..runs.div_ceil(2) {
                let middle = self.ends_of_runs[2 * pair];
                let end = self.ends_of_runs[(2 * pair + 1).min(runs - 1)];
                merge(&self.all[start..middle], &self.all[middle..end], &mut self.merged);
                self.ends_of_runs[pair] = self.merged.len();
                start = end;
            }
            self.ends_of_runs.truncate(runs.div_ceil(2));
            std::mem::swap(&mut self.all, &mut self.merged);
        }
        &mut self.all
    }
}

/// One is beaten by an earlier one of its class that is worth as much. No run holds one that it beats itself.
fn merge(first: &[Extension], second: &[Extension], into: &mut Vec<Extension>) {
    let mut last_kept = (u64::MAX, 0);
    let mut offer = |own: &Extension| {
        if own.class != last_kept.0 || own.worth > last_kept.1 {
            last_kept = (own.class, own.worth);
            into.push(*own);
        }
    };
    let mut taken = [0, 0];
    while let (Some(one), Some(other)) = (first.get(taken[0]), second.get(taken[1])) {
        let is_other = other.key() < one.key();
        offer(std::hint::select_unpredictable(is_other, other, one));
        taken = [taken[0] + usize::from(!is_other), taken[1] + usize::from(is_other)];
    }
    first[taken[0]..].iter().chain(&second[taken[1]..]).for_each(offer);
}
