//! From what was held to amounts over time.

use std::ops::Range;

use super::trial::Hold;
use crate::model::{Calendar, JobId, Millis, Resource, Resources};

pub const STEPS: usize = 288;

/// The time that is charted, in equal steps.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub start: Millis,
    pub length: Millis,
}

/// A moment, and all that is held or asked for at it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    pub at: Millis,
    pub size: Resources,
    /// Of the cluster's cores, memory or GPUs, whichever is largest.
    pub share: f64,
}

/// Each hold begins and ends, within this time. Of changes at one moment, the ends come first.
fn changes(holds: impl Iterator<Item = Hold>, time: Range<Millis>) -> Vec<(Millis, bool, JobId, Resources)> {
    let within = holds.filter(|hold| hold.time.end > time.start && hold.time.start < time.end);
    let both = |hold: Hold| {
        [(hold.time.start.max(time.start), true, hold.job, hold.size), (hold.time.end, false, hold.job, hold.size)]
    };
    let mut changes: Vec<_> = within.flat_map(both).filter(|&(at, ..)| at < time.end).collect();
    changes.sort_unstable_by_key(|&(at, begins, ..)| (at, begins));
    changes
}

impl Steps {
    pub fn of(calendar: &Calendar) -> Self {
        let start = calendar.window.opens;
        Self { start, length: Millis((calendar.horizon() - start).0.div_ceil(STEPS as u64).max(1)) }
    }

    fn time(self) -> Range<Millis> {
        self.start..self.start + self.length * STEPS as u32
    }

    /// How much of this time is charted.
    pub fn overlap(self, time: &Range<Millis>) -> Millis {
        time.end.min(self.time().end).saturating_sub(time.start.max(self.start))
    }

    fn index(self, at: Millis) -> usize {
        (at.saturating_sub(self.start).0 / self.length.0).min(STEPS as u64) as usize
    }

    /// The mean millicores and MiB of each step.
    pub fn means(self, holds: &[Hold]) -> Vec<[f64; 2]> {
        let mut means = vec![[0.0; 2]; STEPS];
        for Hold { time, size, .. } in holds {
            for (mean, step) in means.iter_mut().zip(0..).take(self.index(time.end) + 1).skip(self.index(time.start)) {
                let from = self.start + self.length * step;
                let part = time.end.min(from + self.length).saturating_sub(time.start.max(from)).0 as f64
                    / self.length.0 as f64;
                *mean = [mean[0] + size.cpu.0 as f64 * part, mean[1] + size.memory.0 as f64 * part];
            }
        }
        means
    }

    /// The first moment at which the holds take the largest part of `whole`.
    pub fn busiest(self, holds: impl Iterator<Item = Hold>, whole: Resources) -> Moment {
        let (mut size, mut busiest) = (Resources::NONE, Moment { at: self.start, ..Moment::default() });
        for moment in changes(holds, self.time()).chunk_by(|a, b| a.0 == b.0) {
            moment.iter().for_each(|&(_, begins, _, each)| size = if begins { size + each } else { size - each });
            let share = size.dominant_share(whole);
            if share > busiest.share {
                busiest = Moment { at: moment[0].0, size, share };
            }
        }
        busiest
    }

    /// The most of each resource that is held at one moment.
    pub fn highest(self, holds: impl Iterator<Item = Hold>) -> Resources {
        let (mut size, mut highest) = (Resources::NONE, Resources::NONE);
        for (_, begins, _, each) in changes(holds, self.time()) {
            size = if begins { size + each } else { size - each };
            highest = highest.most(size);
        }
        highest
    }

    /// For each step, what each owner has of one resource at the moment when they have the most between them.
    pub fn peaks(
        self,
        holds: impl Iterator<Item = Hold>,
        resource: Resource,
        owners: usize,
        owner: impl Fn(JobId) -> usize,
    ) -> Vec<Vec<u64>> {
        let (mut held, mut peaks) = (vec![0; owners], Vec::<Vec<u64>>::new());
        for moment in changes(holds, self.time()).chunk_by(|a, b| a.0 == b.0) {
            let (at, step) = (moment[0].0, self.index(moment[0].0));
            // What was held before lasts into this step, unless the step begins now.
            let carried = step + usize::from(at > self.start + self.length * step as u32);
            peaks.resize(peaks.len().max(carried), held.clone());
            for &(_, begins, job, size) in moment {
                let (has, amount) = (&mut held[owner(job)], size.amount(resource));
                *has = if begins { *has + amount } else { *has - amount };
            }
            match peaks.get_mut(step) {
                Some(peak) if peak.iter().sum::<u64>() < held.iter().sum() => peak.clone_from(&held),
                Some(_) => {}
                None => peaks.push(held.clone()),
            }
        }
        peaks.resize(STEPS, held);
        peaks
    }
}
