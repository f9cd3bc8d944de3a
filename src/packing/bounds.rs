//! The most that the rest of a knapsack's items can be worth in the room that is left.
//!
//! A table has the best that they do within each amount of CPU, less a charge on each MiB that they take. With the
//! charge on the memory that is free added back, that bounds them. The least bound under a few charges is taken.

use super::Budget;
use super::knapsack::Item;
use crate::model::Room;

/// The most columns in a table. Finer CPU requests share columns, which only loosens the bound.
const TABLE_WIDTH: i64 = 256;
const CHARGES: usize = 3;
/// Halvings of the range of charges. A charge that is off by a millionth gives as good a bound.
const CHARGE_HALVINGS: u32 = 20;
/// Twice the bits of a node's millicores, which makes a product with a reciprocal as exact as a division.
const RECIPROCAL_POINT: u32 = 46;

pub struct Bounds {
    per_mib: [i64; CHARGES],
    /// One millicore as a part of a column, rounded up.
    column_of_one: i64,
    width: usize,
    /// By first item and column, for each charge.
    best: Vec<[i64; CHARGES]>,
}

impl Bounds {
    /// Every item's CPU is a multiple of `grain`.
    pub fn new(items: &[Item], room: Room, grain: i64, budget: &mut Budget) -> Self {
        let cpu_unit = grain * (room.cpu / grain / TABLE_WIDTH + 1);
        let width = (room.cpu / cpu_unit) as usize + 1;
        let per_mib = [tightest_charge(items, room), 0, highest_charge(items, room)];
        let mut best = vec![[0; CHARGES]; (items.len() + 1) * width];
        for (index, item) in items.iter().enumerate().rev() {
            let (row, after) = best[index * width..].split_at_mut(width);
            row.copy_from_slice(&after[..width]);
            for (charge, per_mib) in per_mib.into_iter().enumerate() {
                add_item(
                    row,
                    charge,
                    item.cap,
                    (item.size.cpu / cpu_unit) as usize,
                    item.price - per_mib * item.size.memory,
                );
            }
        }
        budget.spend(3 * (per_mib.chunk_by(i64::eq).count() * best.len()) as u64);
        Self { per_mib, column_of_one: ((1 << RECIPROCAL_POINT) + cpu_unit - 1) / cpu_unit, width, best }
    }

    /// For any room, the bound on the items from this one on.
    #[inline]
    pub fn starting_at(&self, first: usize) -> impl Fn(Room) -> i64 {
        let row = &self.best[first * self.width..][..self.width];
        let Self { per_mib, column_of_one, .. } = *self;
        move |room| {
            let best = &row[((room.cpu * column_of_one) >> RECIPROCAL_POINT) as usize];
            (0..CHARGES).fold(i64::MAX, |least, charge| least.min(best[charge] + per_mib[charge] * room.memory))
        }
    }
}

/// Lets one charge's row have up to `cap` copies of an item, each of which takes so many columns and gains so much.
fn add_item(row: &mut [[i64; CHARGES]], charge: usize, cap: u32, columns: usize, gain: i64) {
    let mut left = if gain > 0 { cap } else { 0 };
    // Batches of 1, 2, 4... copies make up any count to the cap.
    let mut batch = 1;
    while left > 0 {
        let copies = batch.min(left);
        let taken = columns * copies as usize;
        for column in (taken..row.len()).rev() {
            row[column][charge] = row[column][charge].max(row[column - taken][charge] + gain * i64::from(copies));
        }
        left -= copies;
        batch *= 2;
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
