//! The best value that any packing reaches, and a bound that none can beat.
//!
//! Values form a ladder, and each rung is a question of yes or no for the packer: can every job take one of its splits,
//! with the executors for that rung, and all of it pack? Cheap proofs first refute the rungs that are far out of reach.
//! Quick attempts then go down from the hardest that is left until one packs, and complete searches close the gap.
//! The limit is proven when a rung packs and the next is refuted.

use super::ranking::Candidate;
use super::scale::{LONGEST_STRIDE, Scale};
use super::splits::{Splits, preference};
use super::value::{Ladder, Value};
use crate::answer::Objective;
use crate::container::{self, Allocation, Container, Cores};
use crate::judge::Draft;
use crate::judge::at_once::JobPacker;
use crate::model::{Job, JobId, Overlaps, PerJob};
use crate::packing::{Budget, Certificate, Packed, Supply, Thoroughness};

/// A few seconds, which only the hardest benchmarks use.
const WORK: u64 = 4_000_000_000;
/// Where trials decide, the limit only guides the search, so a small cluster's gap gets only this much for each node.
const GUIDING_WORK_OF_A_NODE: u64 = 4_000_000;
/// After a rung is left open, the next is this part of the ladder easier, and then three times as far each time.
/// Some packing is nearly always within a percent of the bound.
const FIRST_STRIDE: f64 = 0.004;
/// A complete search tries this part of the way from the best packing to the bound: a yes costs far less than a no.
const TOWARD_THE_BOUND: f64 = 0.3;

#[derive(Clone, Debug)]
pub struct Limit {
    pub objective: Objective,
    pub value: Value,
    pub bound: Value,
    pub packing: Draft,
    /// What it cost to find.
    pub work: u64,
}

impl Limit {
    /// A certificate is of the easiest rung: every job at its least, or at its most on all the nodes.
    pub fn of(splits: &Splits<'_>, objective: Objective) -> Packed<Self> {
        let (kept, search) = (undominated(splits, objective), &splits.scenario.search);
        let ladder = Ladder::new(splits.scenario, objective, kept.iter().map(Vec::as_slice));
        let mut finder = LimitSearch::new(splits, objective, &kept, &ladder);
        let budget = &mut Budget::new(search.afford(WORK));
        finder.find_a_packing(budget);
        let guiding = GUIDING_WORK_OF_A_NODE * u64::from(splits.scenario.cluster.node_total());
        budget.lend(if search.simulates() { search.afford(guiding) } else { u64::MAX }, |budget| {
            finder.close_the_gap(budget)
        });
        let Some((value, packing)) = finder.best else {
            return finder.hopeless.map_or(Packed::Unknown, Packed::No);
        };
        assert!(objective.beats(finder.refuted, value), "a packing reaches a value that was refuted");
        let bound = ladder.bisect(value, finder.refuted, |_| true);
        Packed::Yes(Self { objective, value, bound, packing, work: budget.spent() })
    }

    /// For jobs that take turns. Only the bound is known, from the heaviest set, until a candidate is witnessed.
    pub fn in_turns(splits: &Splits<'_>, objective: Objective) -> Packed<Self> {
        let scenario = splits.scenario;
        let ladder = Ladder::new(scenario, objective, splits.executors.iter().map(Vec::as_slice));
        let of_heaviest =
            || Some(Self::of(&Splits::of(&Overlaps::of(scenario)?.sets[0].scenario).ok()?, objective).found()?.bound);
        let bound = match objective {
            Objective::Nodes => of_heaviest(),
            Objective::Share => Some(ladder.bisect(ladder.easiest(), ladder.beyond, |_| true)),
        };
        let jobs =
            splits.allocations(&splits.sizing_by(|_, split| preference(scenario, split)), objective, ladder.easiest());
        let packing = Draft::new(jobs, scenario.cluster.node_counts());
        bound.map_or(Packed::Unknown, |bound| {
            Packed::Yes(Self { objective, value: ladder.easiest(), bound, packing, work: 0 })
        })
    }

    pub fn is_proven(&self) -> bool {
        self.value == self.bound
    }

    /// A candidate that passes is a packing too, and may be better than one that the effort left unproven.
    pub fn witness(&mut self, candidate: &Candidate) {
        if candidate.judgement.passes || candidate.draft.packing.is_some() {
            assert!(!self.objective.beats(candidate.value, self.bound), "a candidate beats a proven bound");
            if self.objective.beats(candidate.value, self.value) {
                (self.value, self.packing) = (candidate.value, candidate.draft.clone());
            }
        }
    }
}

struct LimitSearch<'a> {
    splits: &'a Splits<'a>,
    objective: Objective,
    kept: &'a PerJob<Vec<Container>>,
    ladder: &'a Ladder<'a>,
    packer: JobPacker<'a>,
    best: Option<(Value, Draft)>,
    /// The easiest rung that is proved out of reach.
    refuted: Value,
    /// Where that is the easiest of all.
    hopeless: Option<Certificate>,
}

impl<'a> LimitSearch<'a> {
    fn new(
        splits: &'a Splits<'a>,
        objective: Objective,
        kept: &'a PerJob<Vec<Container>>,
        ladder: &'a Ladder<'a>,
    ) -> Self {
        let packer =
            JobPacker::new(splits.scenario, &options(splits, kept, objective, ladder.easiest()), Cores::MustFit);
        Self { splits, objective, kept, ladder, packer, best: None, refuted: ladder.beyond, hopeless: None }
    }

    fn question(&self, target: Value) -> (PerJob<Vec<Allocation>>, Supply) {
        let nodes = self.splits.scenario.cluster.node_counts();
        let supply = match self.objective {
            Objective::Share => Supply::exactly(&nodes),
            Objective::Nodes => Supply::any(target.count(), &nodes),
        };
        (options(self.splits, self.kept, self.objective, target), supply)
    }

    fn reached(&self) -> Value {
        self.best.as_ref().map_or(self.ladder.easiest(), |(value, _)| *value)
    }

    /// Refutes what the proofs so far can, and returns the hardest rung that is left.
    fn refute_cheaply(&mut self) -> Value {
        let mut refuted = self.refuted;
        let hardest = self.ladder.bisect(self.reached(), refuted, |target| {
            let (options, supply) = self.question(target);
            let ruled_out = self.packer.rules_out(&options, supply);
            refuted = if ruled_out { target } else { refuted };
            !ruled_out
        });
        self.refuted = refuted;
        hardest
    }

    /// Whether the question was settled.
    fn ask(&mut self, target: Value, thoroughness: Thoroughness, budget: &mut Budget) -> bool {
        let (scenario, (options, supply)) = (self.splits.scenario, self.question(target));
        match self.packer.pack(&options, supply, thoroughness, budget) {
            Packed::Unknown => return false,
            Packed::No(certificate) => {
                self.refuted = target;
                self.hopeless = (target == self.ladder.easiest()).then_some(certificate);
            }
            Packed::Yes((jobs, packing)) => {
                let nodes = match self.objective {
                    Objective::Share => scenario.cluster.node_counts(),
                    Objective::Nodes => packing.nodes_used(&scenario.cluster),
                };
                let value = self.objective.value_of(scenario, &jobs, &nodes);
                self.best = Some((value, Draft { jobs, nodes, packing: Some(packing) }));
            }
        }
        true
    }

    /// As near the bound as quick answers allow.
    fn find_a_packing(&mut self, budget: &mut Budget) {
        let easiest = self.ladder.easiest();
        let (mut open, mut stride) = (self.ladder.beyond, FIRST_STRIDE);
        // Each pass refutes its target or leaves it open, and the next takes an easier one.
        while self.best.is_none() && self.hopeless.is_none() && open != easiest {
            let mut target = self.refute_cheaply();
            if !self.objective.beats(open, target) {
                target = self.ladder.between(easiest, open, 1.0 - stride).unwrap_or(easiest);
                stride = LONGEST_STRIDE.min(stride * 3.0);
            }
            if !budget.lend(budget.left() / 2, |budget| self.ask(target, Thoroughness::Quick, budget)) {
                open = target;
            }
        }
        if self.best.is_none() && self.hopeless.is_none() {
            self.ask(easiest, Thoroughness::Complete, budget);
        }
    }

    fn close_the_gap(&mut self, budget: &mut Budget) {
        let mut open = self.ladder.beyond;
        // Each pass narrows the range between what is reached and what is refuted or left open.
        while self.best.is_some() {
            self.refute_cheaply();
            let nearest = if self.objective.beats(open, self.refuted) { self.refuted } else { open };
            let Some(target) = self.ladder.between(self.reached(), nearest, TOWARD_THE_BOUND) else { return };
            // A rung with easier ones still open leaves them most of the work.
            let is_last = self.ladder.between(self.reached(), target, 0.5).is_none();
            let allowed = if is_last { budget.left() } else { budget.left() / 3 };
            if !budget.lend(allowed, |budget| self.ask(target, Thoroughness::Complete, budget)) {
                open = target;
            }
        }
    }
}

fn options(
    splits: &Splits<'_>,
    kept: &PerJob<Vec<Container>>,
    objective: Objective,
    target: Value,
) -> PerJob<Vec<Allocation>> {
    let of_job = |(job, kept): (JobId, &Vec<Container>)| {
        kept.iter().map(|&executor| splits.allocation(job, executor, objective, target)).collect()
    };
    kept.entries().map(of_job).collect()
}

/// Drops each split whose executors could be exchanged, where they stand, for enough of another's.
fn undominated(splits: &Splits<'_>, objective: Objective) -> PerJob<Vec<Container>> {
    let scenario = splits.scenario;
    let drivers = scenario.jobs.iter().filter_map(|job| container::driver(scenario, job));
    let containers = splits.executors.iter().flatten().copied().chain(drivers);
    let least_cpu = containers.map(|container| container.cpu.0).min().unwrap_or(1);
    let pods_can_bind =
        scenario.cluster.pools.iter().any(|pool| pool.usable.cpu.0 / least_cpu > pool.usable.pods.into());
    let of_job = |(job, splits): (&Job, &Vec<Container>)| {
        let fixed_cores =
            (objective == Objective::Nodes || !job.is_elastic()).then_some(job.total_cores.most).flatten();
        let replaces = |small: &Container, large: &Container| {
            let mut room = large.size();
            room.pods = if pods_can_bind { room.pods } else { u32::MAX };
            let copies = u64::from(small.size().copies_in(room));
            small.cores < large.cores
                && match fixed_cores {
                    Some(cores) => {
                        copies * u64::from(cores.div_ceil(large.cores)) >= cores.div_ceil(small.cores).into()
                    }
                    None => copies * u64::from(small.cores) >= large.cores.into(),
                }
        };
        splits.iter().filter(|large| !splits.iter().any(|small| replaces(small, large))).copied().collect()
    };
    scenario.jobs.iter().zip(&splits.executors).map(of_job).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::at_once::Judgement;
    use crate::model::Scenario;

    #[test]
    #[should_panic(expected = "beats a proven bound")]
    fn a_candidate_that_beats_the_bound_is_never_absorbed() {
        let scenario =
            Scenario::from_toml("test", "[[nodes]]\ncount = 6\ncores = 16\nmemory = '64g'\n[[jobs]]").unwrap();
        let mut limit = Limit::of(&Splits::of(&scenario).unwrap(), Objective::Share).found().unwrap();
        assert!(limit.is_proven() && limit.value == Value::whole(89));
        let (draft, judgement) = (limit.packing.clone(), Judgement { passes: true, tally: None });
        limit.witness(&Candidate { draft, value: Value::whole(90), judgement, loss: None, is_limit: false });
    }
}
