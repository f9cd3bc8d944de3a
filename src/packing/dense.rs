//! The dearest pattern from a table with a cell for every core and MiB of a node.
//!
//! Where prices are nearly in proportion to sizes, no partial pattern beats another, and a beam cannot hold them all.
//! This costs the same whatever the prices. It ignores caps, GPUs and pods, which can only raise its bound.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Budget;
use super::case::Pattern;
use super::knapsack::{Dearest, Item};
use crate::model::{PoolId, Room, gcd};

/// 128 MB.
const MOST_CELLS: usize = 32 << 20;
/// Prices are rounded up to this grain, at which a node's worth fits in 32 bits.
const GRAIN: i64 = 1 << 13;
/// Cells that stay in the fastest cache while every item is tried on them.
const STRIP: usize = 4096;

struct Step {
    rows: usize,
    columns: usize,
    price: i32,
    item: Item,
}

/// `None` if the table is too large, or dearer than the budget.
pub fn dearest(pool: PoolId, room: Room, items: &[Item], threshold: i64, budget: &mut Budget) -> Option<Dearest> {
    let priced = || items.iter().filter(|item| item.price > 0);
    let unit = |of: fn(&Item) -> i64| priced().map(|item| of(item) as u64).fold(0, gcd).max(1) as i64;
    let (cpu_unit, memory_unit) = (unit(|item| item.size.cpu), unit(|item| item.size.memory));
    let (height, width) = ((room.cpu / cpu_unit) as usize + 1, (room.memory / memory_unit) as usize + 1);
    // The loop over cells is vectorised, and does about three in a step.
    let work = (height * width * priced().count() / 3) as u64;
    let by_cpu = priced().map(|item| (item.price / GRAIN + 1) * (room.cpu / item.size.cpu + 1)).max()?;
    let by_memory = priced().map(|item| (item.price / GRAIN + 1) * (room.memory / item.size.memory + 1)).max()?;
    if height * width > MOST_CELLS || work > budget.left() || by_cpu.min(by_memory) > i32::MAX.into() {
        return None;
    }
    budget.spend(work);
    let step = |item: &Item| Step {
        rows: (item.size.cpu / cpu_unit) as usize,
        columns: (item.size.memory / memory_unit) as usize,
        price: (item.price / GRAIN + 1) as i32,
        item: *item,
    };
    let steps: Vec<Step> = priced().map(step).collect();
    let table = fill(&steps, height, width);

    let at = |row: usize, column: usize| table[row * width + column];
    let with = |step: &Step, row: usize, column: usize| {
        Some(step.price + at(row.checked_sub(step.rows)?, column.checked_sub(step.columns)?))
    };
    let around = |first: &Step| {
        let (mut pattern, mut worth, mut row, mut column) = (Pattern::empty(pool), 0, height - 1, width - 1);
        let (mut next, mut left) = (Some(first), room);
        while let Some(step) = next {
            if pattern.count(step.item.shape) < step.item.cap && left.takes(step.item.size) {
                pattern.add(step.item.shape, 1);
                (worth, left) = (worth + step.item.price, left.less(step.item.size, 1));
            }
            (row, column) = (row - step.rows, column - step.columns);
            next = steps.iter().find(|step| with(step, row, column) == Some(at(row, column)));
        }
        (worth > threshold).then_some(pattern)
    };
    let mut patterns: Vec<Pattern> = steps.iter().filter_map(around).collect();
    patterns.sort();
    patterns.dedup();
    Some(Dearest { patterns, bound: threshold.max(i64::from(at(height - 1, width - 1)) * GRAIN) })
}

/// Each cell is the most that fits within its cores and memory.
fn fill(steps: &[Step], height: usize, width: usize) -> Vec<i32> {
    let mut table = vec![0; height * width];
    for row in 1..height {
        let (done, rest) = table.split_at_mut(row * width);
        rest[..width].par_chunks_mut(STRIP).enumerate().for_each(|(index, strip)| {
            dispatch!(Level::new(), _ => fill_strip(strip, index * STRIP, done, width, steps));
        });
    }
    table
}

/// The strip begins in column `start` of the row after those that are `done`.
#[inline(always)]
fn fill_strip(strip: &mut [i32], start: usize, done: &[i32], width: usize, steps: &[Step]) {
    let row = done.len() / width;
    // A fresh page that is read before it is written is mapped twice, and stops every thread the second time.
    strip.fill(0);
    for step in steps.iter().filter(|step| step.rows <= row) {
        let skipped = step.columns.saturating_sub(start).min(strip.len());
        let source = &done[(row - step.rows) * width + (start + skipped).saturating_sub(step.columns)..];
        for (cell, without) in strip[skipped..].iter_mut().zip(source) {
            *cell = (*cell).max(without + step.price);
        }
    }
}
