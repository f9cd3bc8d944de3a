//! The search tree: bound a case, dive from it, and split it on a choice or on the mix of pools.

use super::Budget;
use super::aggregate::Balance;
use super::case::{Case, Pattern};
use super::catalog::Catalog;
use super::dive::{self, Dive, WHOLE};
use super::enumerate::Enumeration;
use super::prices::Prices;
use super::relaxation::{Aim, Relaxed, Solution, relax};
use super::{Packed, Searched, Thoroughness, greedy};
use crate::model::PoolId;

/// With no more open choices than this, trying their lots is cheaper than pricing them out.
const FEW_CHOICES: usize = 3;

pub struct Tree<'a> {
    catalog: &'a Catalog,
    thoroughness: Thoroughness,
    /// No question has yet needed more than totals to refute it.
    trusts_totals: bool,
    enumeration: Enumeration<'a>,
    /// Prices that refute the whole question, and so perhaps others like it.
    pub root_proof: Option<Prices>,
}

impl<'a> Tree<'a> {
    pub fn new(catalog: &'a Catalog, thoroughness: Thoroughness, trusts_totals: bool) -> Self {
        Self { catalog, thoroughness, trusts_totals, enumeration: Enumeration::new(catalog), root_proof: None }
    }

    /// `patterns` starts the relaxation, and comes back with the best of this question's.
    pub fn solve(&mut self, root: Case, patterns: &mut Vec<Pattern>, budget: &mut Budget) -> Searched {
        // The lots that balance the totals usually pack, and settling them halves the relaxation.
        let balance = Balance::of(self.catalog, &root);
        let guess = root.settled(|open| Some(balance.picks[open]));
        let mut filled = guess.clone();
        greedy::fill(self.catalog, &mut filled, budget);
        if filled.is_done() {
            return Packed::Yes(filled.so_far);
        }
        patterns.extend(filled.so_far.loads.into_iter().map(|(pattern, _)| pattern));
        let could_fit = Balance::of(self.catalog, &guess).prices.slack(&guess) >= 0;
        if could_fit
            && self.trusts_totals
            && !root.open.is_empty()
            && let Relaxed::Solved(solution) = relax(self.catalog, &guess, patterns, Aim::Guide, budget)
        {
            patterns.clone_from(&solution.patterns);
            if solution.fits()
                && let Some(packing) = Dive::new(self.catalog).run(&guess, &solution, budget)
            {
                return Packed::Yes(packing);
            }
        }
        self.explore(root, patterns, budget)
    }

    fn explore(&mut self, root: Case, patterns: &mut Vec<Pattern>, budget: &mut Budget) -> Searched {
        let mut pending = vec![root];
        let mut all_refuted = true;
        for visited in 1u64.. {
            let Some(mut case) = pending.pop() else { break };
            if budget.is_spent() {
                return Packed::Unknown;
            }
            // The root keeps every lot, so that its prices can speak of other questions too.
            if visited > 1 && !Balance::of(self.catalog, &case).prices.prune(&mut case) {
                continue;
            }
            // True prices cost more than a verdict, and repay it by ruling out lots all through the tree below.
            let aim = if self.thoroughness == Thoroughness::Complete && case.open.len() > FEW_CHOICES {
                Aim::Prices
            } else {
                Aim::Decide
            };
            let solution = match relax(self.catalog, &case, patterns, aim, budget) {
                Relaxed::Skipped => return Packed::Unknown,
                Relaxed::Refuted(prices) => {
                    self.root_proof = (visited == 1).then_some(prices);
                    continue;
                }
                Relaxed::Solved(solution) => solution,
            };
            patterns.clone_from(&solution.patterns);
            let split = dive::split_choices(self.catalog, &case, &solution);
            // A dive costs many nodes' worth of work, so split cases get one ever more rarely.
            if solution.fits()
                && (split.is_empty() || visited.is_power_of_two())
                && let Some(packing) = Dive::new(self.catalog).run(&case, &solution, budget)
            {
                return Packed::Yes(packing);
            }
            if self.thoroughness == Thoroughness::Quick {
                return Packed::Unknown;
            }
            let children = children(&case, &solution, split.first().copied());
            if children.is_empty() {
                match budget.lend(budget.left() / 2, |budget| self.enumeration.solve(&case, patterns, budget)) {
                    Packed::No(()) => {}
                    Packed::Unknown => all_refuted = false,
                    packs @ Packed::Yes(_) => return packs,
                }
            }
            let survives = |mut child: Case| {
                solution.prices.as_ref().is_none_or(|prices| prices.prune(&mut child)).then_some(child)
            };
            pending.extend(children.into_iter().rev().filter_map(survives));
        }
        if all_refuted { Packed::No(()) } else { Packed::Unknown }
    }
}

/// Cases that cover this one between them, the likeliest first. None if only the patterns are left to decide.
fn children(case: &Case, solution: &Solution, split_choice: Option<usize>) -> Vec<Case> {
    let on_choice = |choice: usize| {
        let child = |place| case.settled(|open| (open == choice).then_some(place));
        dive::by_part(&solution.parts[choice]).into_iter().map(child).collect()
    };
    let on_mix = |pool: PoolId| {
        let nodes: f64 = solution.loads.iter().filter(|(pattern, _)| pattern.pool == pool).map(|load| load.1).sum();
        let supplies =
            case.supply.split(pool, nodes as u32).filter(|_| (1.0 - WHOLE..WHOLE).contains(&nodes.fract()))?;
        Some(supplies.map(|supply| Case { supply, ..case.clone() }).to_vec())
    };
    (split_choice.map(on_choice))
        .or_else(|| case.supply.pools().find_map(on_mix))
        .or_else(|| (!case.open.is_empty()).then(|| on_choice(0)))
        .unwrap_or_default()
}
