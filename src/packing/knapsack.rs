//! The dearest pattern for one node, and a proof of how dear any can be.
//!
//! A dynamic program adds one shape at a time, and keeps only the partial patterns that no other beats and that
//! could still pass the threshold. Memory is never rounded.

use std::cmp::Reverse;

use super::Budget;
use super::bounds::Bounds;
use super::case::Pattern;
use super::catalog::Catalog;
use super::frontier::{Extension, Frontier};
use crate::model::{PoolId, Room};

/// More patterns from one search are so alike that they only slow the simplex.
const PATTERNS_RETURNED: usize = 8;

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
    bounds: Bounds,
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
        let bounds = Bounds::new(&items, room, catalog.cpu_unit, budget);
        budget.spend(100 * items.len() as u64);
        Self { pool, room, items, bounds }
    }

    /// No selection from `items[first..]` that fits in `room` is worth more.
    pub fn most_from(&self, first: usize, room: Room) -> i64 {
        self.bounds.starting_at(first)(room)
    }

    /// By a table of every core and MiB, where that is affordable.
    pub fn dearest_by_table(&self, threshold: i64, budget: &mut Budget) -> Option<Dearest> {
        super::dense::dearest(self.pool, self.room, &self.items, threshold, budget)
    }

    /// Keeps at most `beam` partial patterns at a time. What it drops still counts in the bound.
    pub fn dearest(&self, threshold: i64, beam: usize, budget: &mut Budget) -> Dearest {
        let pods_bind = self.items.iter().any(|item| self.room.cpu / item.size.cpu > self.room.pods.into());
        let mut links: Vec<(Option<u32>, usize, u32)> = Vec::new();
        let mut found: Vec<State> = Vec::new();
        let mut best = threshold;
        let mut dropped = threshold;
        let mut states = vec![State { room: self.room, worth: 0, link: None }];
        // Scratch space.
        let mut open: Vec<u32> = Vec::new();
        let mut frontier = Frontier::default();
        let mut promises = Vec::new();
        let mut extended = Vec::new();
        for (index, item) in self.items.iter().enumerate().take_while(|(_, item)| item.price > 0) {
            let bound = self.bounds.starting_at(index + 1);
            frontier.clear();
            open.clear();
            open.extend(0..states.len() as u32);
            // The states are in the frontier's order, and stay so with any number of copies.
            for added in 0..=item.cap {
                budget.spend(12 * open.len() as u64);
                let mut still_open = 0;
                for place in 0..open.len() {
                    let state = open[place];
                    let room = states[state as usize].room.less(item.size, added);
                    let worth = states[state as usize].worth + item.price * i64::from(added);
                    if worth + bound(room) > best {
                        frontier.push(Extension::new(room, pods_bind, worth, state, added));
                    }
                    open[still_open] = state;
                    still_open += usize::from(room.takes(item.size));
                }
                open.truncate(still_open);
                frontier.end_run();
            }

            budget.spend(40 * frontier.len() as u64);
            let next = frontier.unbeaten();
            if next.len() > beam {
                let rank = |own: &Extension| {
                    (own.worth + bound(states[own.state as usize].room.less(item.size, own.added)), own.worth)
                };
                promises.clear();
                promises.extend(next.iter().map(rank).map(Reverse));
                let Reverse(cut) = *promises.select_nth_unstable(beam).1;
                dropped = dropped.max(cut.0);
                next.retain(|own| rank(own) > cut);
            }

            extended.clear();
            for &Extension { worth, state, added, .. } in &*next {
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
