//! Do these containers fit on these nodes? Yes with a packing, no with a certificate, or unknown.
//!
//! A *shape* is a container's size and the pools that it may run in. A *lot* is so many containers of one shape, and a
//! *choice* is a list of lots of which exactly one must be placed. A *pattern* is what one node holds. A *case* is a
//! question with some of its choices settled and some of its nodes filled.
//!
//! A question goes through these steps until one settles it.
//!
//! | step | method | can say |
//! |---|---|---|
//! | `certificate` | Each resource's total, in the pools that shapes are held to | no |
//! | `aggregate` | One price for a core and one for a MiB; also the prices that refuted earlier questions | no |
//! | `greedy` | A packing with no search | yes |
//! | `relaxation` | A linear program over patterns, which `swaps`, `knapsack` and `dense` make on demand | no |
//! | `dive` | Round part of that solution, solve the rest again, and `repair` what is left | yes |
//! | `branch` | Split on a choice or on the mix of pools, and `enumerate` where only patterns are left | either |
//!
//! Floating point only ever guides it: packings and `prices` are both checked in integers. Tables of bounds have two
//! dimensions, cores and memory. Leaving out GPUs and pods can only raise a bound, and every pattern obeys all four.
//!
//! This module knows nothing of Spark. Its budgets count steps that take about a nanosecond each.

mod aggregate;
mod bounds;
mod branch;
mod budget;
mod case;
mod catalog;
mod certificate;
mod dense;
mod dive;
mod enumerate;
mod frontier;
mod greedy;
mod knapsack;
mod prices;
mod relaxation;
mod repair;
mod simplex;
mod supply;
mod swaps;
#[cfg(test)]
mod tests;

pub use budget::Budget;
use case::Case;
pub use case::{Lot, Packing, Pattern};
use catalog::Catalog;
pub use certificate::Certificate;
use prices::Prices;
pub use supply::Supply;

use crate::model::{PerPool, Resources, Shape};

/// Exactly one lot of each choice must be placed.
#[derive(Debug)]
pub struct Question {
    pub choices: Vec<Vec<Lot>>,
    pub supply: Supply,
}

#[derive(Clone, Debug)]
pub enum Packed<T, No = Certificate> {
    Yes(T),
    No(No),
    /// The budget ended first.
    Unknown,
}

impl<T, No> Packed<T, No> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Packed<U, No> {
        match self {
            Self::Yes(found) => Packed::Yes(convert(found)),
            Self::No(proof) => Packed::No(proof),
            Self::Unknown => Packed::Unknown,
        }
    }

    pub fn found(self) -> Option<T> {
        if let Self::Yes(found) = self { Some(found) } else { None }
    }
}

/// Of one case in the search, which needs no certificate of its own.
type Searched = Packed<Packing, ()>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thoroughness {
    /// Bounds and dives, which settle nearly every question.
    Quick,
    /// A search that leaves a question open only when its budget ends.
    Complete,
}

/// Answers questions about one set of shapes and pools, and keeps what each teaches for the next.
pub struct Packer {
    catalog: Catalog,
    proofs: Vec<Prices>,
    patterns: Vec<Pattern>,
}

impl Packer {
    /// `nodes` has what one node of each pool offers.
    pub fn new(nodes: PerPool<Resources>, shapes: Vec<Shape>) -> Self {
        Self { catalog: Catalog::new(nodes, shapes), proofs: Vec::new(), patterns: Vec::new() }
    }

    /// Whether a proof that needs no search refutes the question.
    pub fn rules_out(&self, question: &Question) -> bool {
        Case::new(&self.catalog, question).is_none_or(|case| self.refuting_prices(&case).is_some())
    }

    fn refuting_prices(&self, case: &Case) -> Option<Prices> {
        let caps = case.caps(&self.catalog);
        let earlier = self.proofs.iter().find(|prices| prices.hold_under(&caps) && prices.slack(case) < 0).cloned();
        earlier.or_else(|| Some(aggregate::Balance::of(&self.catalog, case).prices).filter(|new| new.slack(case) < 0))
    }

    pub fn solve(&mut self, question: &Question, thoroughness: Thoroughness, budget: &mut Budget) -> Packed<Packing> {
        if let Some(certificate) = Certificate::of_totals(&self.catalog, question) {
            return Packed::No(certificate);
        }
        let Some(case) = Case::new(&self.catalog, question) else { return Packed::No(Certificate::Exhaustion) };
        if let Some(prices) = self.refuting_prices(&case) {
            return Packed::No(Certificate::of_prices(&self.catalog, question, &prices));
        }
        let mut tree = branch::Tree::new(
            &self.catalog,
            thoroughness,
            self.proofs.is_empty() && thoroughness == Thoroughness::Quick,
        );
        match (tree.solve(case, &mut self.patterns, budget), tree.root_proof) {
            (Packed::Yes(packing), _) => {
                assert!(packing.answers(&self.catalog, question), "the search built a packing that does not hold");
                Packed::Yes(packing)
            }
            (Packed::No(()), Some(prices)) => {
                let certificate = Certificate::of_prices(&self.catalog, question, &prices);
                self.proofs.push(prices);
                Packed::No(certificate)
            }
            (Packed::No(()), None) => Packed::No(Certificate::Exhaustion),
            (Packed::Unknown, _) => Packed::Unknown,
        }
    }
}
