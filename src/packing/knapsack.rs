//! The dearest pattern for one node, and a proof of how dear any can be.
//!
//! A dynamic program adds one shape at a time, and keeps only the partial patterns that no other beats and that
//! could still pass the threshold. Memory is never rounded.

use crate::model::PoolId;
use std::cmp::Reverse;

use super::Budget;
use super::case::Pattern;
use super::catalog::Catalog;
use crate::model::Room;

/// The most columns in a table of bounds. Finer CPU requests share columns, which only loosens the bound.
const TABLE_WIDTH: i64 = 256;
/// More MiB than any node has.
const MOST_MEMORY: i64 = (1 << MEMORY_BITS) - 1;
const MEMORY_BITS: u32 = 27;
/// Enough for the pods of any node.
const POD_BITS: u32 = 13;
/// More patterns from one search are so alike that they only slow the simplex.
const PATTERNS_RETURNED: usize = 8;
/// Bounds are the least of a table for each of so many charges on memory.
const CHARGES: usize = 3;
/// Halvings of the range of charges. A charge that is off by a millionth gives as good a bound.
const CHARGE_HALVINGS: u32 = 20;

#[derive(Clone, Copy)]
pub struct Item {
    pub shape: usize,
    pub size: Room,
    pub price: i64,
    pub cap: u32,
}

/// One node and the shapes that it may hold.
pub struct Knapsack {
    pool: PoolId,
    room: Room,
    pub items: Vec<Item>,
    cpu_unit: i64,
    tables: Vec<Table>,
}

/// By first item and free CPU: the most that the items are worth, less a charge on each MiB that they take.
struct Table {
    per_mib: i64,
    width: usize,
    best: Vec<i64>,
}

pub struct Dearest {
    /// The best few patterns found above the threshold.
    pub patterns: Vec<Pattern>,
    /// No pattern is worth more. It is the threshold where none passes it.
    pub bound: i64,
}

/// A partial pattern.
#[derive(Clone, Copy)]
struct State {
    room: Room,
    worth: i64,
    /// The last link of its chain of items.
    link: Option<u32>,
}

/// A state with some copies of the current item. It is small, as most of the time goes to sorting these.
#[derive(Clone, Copy)]
struct Extension {
    /// Those of one class differ only in memory, and the one with most has the lowest key.
    key: i64,
    worth: i64,
    promise: i64,
    state: u32,
    added: u32,
}

impl Knapsack {
    /// Items come largest first, so that the small ones fill what is left.
    pub fn new(catalog: &Catalog, pool: PoolId, prices: &[i64], caps: &[u32], budget: &mut Budget) -> Self {
        let room = catalog.rooms[pool];
        let mut items: Vec<Item> = (0..prices.len())
            .map(|shape| Item {
                shape,
                size: catalog.sizes[shape],
                price: prices[shape],
                cap: caps[shape].min(catalog.holds[pool][shape]),
            })
            .filter(|item| item.cap > 0)
            .collect();
        items.sort_by_key(|item| Reverse((item.price, item.size.cpu, item.size.memory)));
        let cpu_unit = catalog.cpu_unit * (room.cpu / catalog.cpu_unit / TABLE_WIDTH + 1);
        let tightest = tightest_charge(&items, room);
        let charges: [i64; CHARGES] = [tightest, 0, highest_charge(&items, room)];
        let mut charges = Vec::from(charges);
        charges.dedup();
        let tables: Vec<Table> =
            charges.into_iter().map(|per_mib| Table::new(&items, room, cpu_unit, per_mib)).collect();
        budget.spend(tables.iter().map(|table| 3 * table.best.len() as u64).sum::<u64>() + 100 * items.len() as u64);
        Self { pool, room, items, cpu_unit, tables }
    }

    /// No selection from `items[first..]` that fits in `room` is worth more.
    pub fn most_from(&self, first: usize, room: Room) -> i64 {
        self.bound_from(first)(room)
    }

    /// The same for any room, with the rows of the tables looked up once.
    #[inline]
    fn bound_from(&self, first: usize) -> impl Fn(Room) -> i64 {
        let rows: [(&[i64], i64); CHARGES] = std::array::from_fn(|place| {
            let table = &self.tables[place.min(self.tables.len() - 1)];
            (&table.best[first * table.width..][..table.width], table.per_mib)
        });
        move |room| {
            let column = (room.cpu as u32 / self.cpu_unit as u32) as usize;
            rows.iter().fold(i64::MAX, |least, (row, per_mib)| least.min(row[column] + per_mib * room.memory))
        }
    }

    /// By a table of every core and MiB, where that is affordable.
    pub fn dearest_by_table(&self, threshold: i64, budget: &mut Budget) -> Option<Dearest> {
        super::dense::dearest(self.pool, self.room, &self.items, threshold, budget)
    }

    /// Keeps at most `beam` partial patterns at a time. What it drops still counts in the bound.
    pub fn dearest(&self, threshold: i64, beam: usize, budget: &mut Budget) -> Dearest {
        let pods_bind = self.items.iter().any(|item| self.room.cpu / item.size.cpu > self.room.pods.into());
        let takes_gpus = self.items.iter().any(|item| item.size.gpus > 0);
        let key = |room: Room| {
            let pods = if pods_bind { room.pods.into() } else { 0 };
            (room.cpu << POD_BITS | pods) << MEMORY_BITS | (MOST_MEMORY - room.memory)
        };
        let mut links: Vec<(Option<u32>, usize, u32)> = Vec::new();
        let mut found: Vec<State> = Vec::new();
        let mut best = threshold;
        let mut dropped = threshold;
        let mut states = vec![State { room: self.room, worth: 0, link: None }];
        // Scratch space.
        let mut open: Vec<u32> = Vec::new();
        let mut next: Vec<Extension> = Vec::new();
        let mut promises = Vec::new();
        let mut extended = Vec::new();
        for (index, item) in self.items.iter().enumerate().take_while(|(_, item)| item.price > 0) {
            let bound = self.bound_from(index + 1);
            next.clear();
            open.clear();
            open.extend(0..states.len() as u32);
            // Each number of copies adds a run that is already in order, which makes the sort a merge.
            for added in 0..=item.cap {
                budget.spend(12 * open.len() as u64);
                open.retain(|&state| {
                    let room = states[state as usize].room.less(item.size, added);
                    let worth = states[state as usize].worth + item.price * i64::from(added);
                    let promise = worth + bound(room);
                    // Whether it is kept is too hard to predict to be worth a branch.
                    let kept = next.len() + usize::from(promise > best);
                    next.push(Extension { key: key(room), worth, promise, state, added });
                    next.truncate(kept);
                    room.takes(item.size)
                });
            }

            budget.spend(40 * next.len() as u64);
            let gpus = |own: &Extension| states[own.state as usize].room.less(item.size, own.added).gpus;
            next.sort_by_key(|own| own.key);
            if takes_gpus {
                next.sort_by_key(gpus);
            }
            next.dedup_by(|later, kept| {
                let is_no_better = (later.key >> MEMORY_BITS == kept.key >> MEMORY_BITS) & (later.worth <= kept.worth);
                is_no_better && (!takes_gpus || gpus(later) == gpus(kept))
            });
            if next.len() > beam {
                promises.clear();
                promises.extend(next.iter().map(|own| Reverse((own.promise, own.worth))));
                let Reverse(cut) = *promises.select_nth_unstable(beam).1;
                dropped = dropped.max(cut.0);
                next.retain(|own| (own.promise, own.worth) > cut);
            }

            extended.clear();
            for &Extension { worth, state, added, .. } in &next {
                let before = states[state as usize];
                let mut state = State { room: before.room.less(item.size, added), worth, ..before };
                if added > 0 {
                    links.push((before.link, item.shape, added));
                    state.link = Some(links.len() as u32 - 1);
                    if worth > threshold {
                        best = best.max(worth);
                        found.push(state);
                    }
                }
                extended.push(state);
            }
            std::mem::swap(&mut states, &mut extended);
        }
        found.sort_by_key(|state| Reverse(state.worth));
        let pattern = |state: &State| {
            let mut pattern = Pattern::empty(self.pool);
            let chain = std::iter::successors(state.link, |&link| links[link as usize].0);
            chain.for_each(|link| pattern.add(links[link as usize].1, links[link as usize].2));
            pattern
        };
        debug_assert!(best == threshold || best <= self.most_from(0, self.room), "a pattern beats its own bound");
        Dearest { patterns: found.iter().take(PATTERNS_RETURNED).map(pattern).collect(), bound: best.max(dropped) }
    }
}

impl Table {
    fn new(items: &[Item], room: Room, cpu_unit: i64, per_mib: i64) -> Self {
        let width = (room.cpu / cpu_unit) as usize + 1;
        let mut best = vec![0; (items.len() + 1) * width];
        for (index, item) in items.iter().enumerate().rev() {
            let (row, after) = best[index * width..].split_at_mut(width);
            row.copy_from_slice(&after[..width]);
            let (columns, gain) = ((item.size.cpu / cpu_unit) as usize, item.price - per_mib * item.size.memory);
            // Batches of 1, 2, 4... copies make up any count to the cap.
            let (mut left, mut batch) = (if gain > 0 { item.cap } else { 0 }, 1);
            while left > 0 {
                let copies = batch.min(left);
                let taken = columns * copies as usize;
                for column in (taken..width).rev() {
                    row[column] = row[column].max(row[column - taken] + gain * i64::from(copies));
                }
                (left, batch) = (left - copies, batch * 2);
            }
        }
        Self { per_mib, width, best }
    }
}

/// A charge at which no item gains, as far as overflow allows.
fn highest_charge(items: &[Item], room: Room) -> i64 {
    let charge = items.iter().map(|item| item.price / item.size.memory + 1).max().unwrap_or(0);
    charge.min((1 << 56) / room.memory.max(1))
}

/// The charge that gives the lowest bound if items could be cut up.
fn tightest_charge(items: &[Item], room: Room) -> i64 {
    let (mut low, mut high) = (0i64, highest_charge(items, room));
    for _ in 0..CHARGE_HALVINGS {
        let charge = low.midpoint(high);
        let gain = |item: &Item| (item.price - charge * item.size.memory) as f64 / item.size.cpu as f64;
        let best = items.iter().map(|item| (gain(item), item.size)).max_by(|a, b| a.0.total_cmp(&b.0));
        let overflows = best.is_some_and(|(gain, size)| gain > 0.0 && size.memory * room.cpu > room.memory * size.cpu);
        if overflows { low = charge } else { high = charge }
    }
    low
}
