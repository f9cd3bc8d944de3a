//! The whole search for a plan: which sizes and which objective are tried, in what order, and what is left if all fail.

use std::cell::OnceCell;

use super::least::Least;
use super::limit::Limit;
use super::ranking::{Candidate, RUNNER_UP_JUDGING_WORK, Tolerance, failed, ranked};
use super::searcher::Searcher;
use super::splits::Splits;
use super::steering::{self, Steered, Steering};
use super::value::full_share;
use crate::answer::{Loss, Objective};
use crate::container::{Allocation, Cores};
use crate::judge::at_once::{self, Criterion, JUDGING_WORK};
use crate::judge::{Draft, Refused, refused_today};
use crate::model::{Job, Resources, Scenario};
use crate::packing::{Certificate, Packed};

/// It is told of each stage as it begins.
pub type Progress<'a> = &'a dyn Fn(&'static str);
/// How many there are in a search that finds a recommendation at the first attempt.
pub const STAGES: u64 = 5;

pub struct Found {
    pub objective: Objective,
    /// `None` where no packing is known.
    pub limit: Option<Limit>,
    /// The recommendation first if there is one, or else what came nearest.
    pub candidates: Vec<Candidate>,
    pub failure: Option<Failure>,
    /// What all the candidates rest on.
    pub steering: Option<Steering>,
}

pub enum Failure {
    Refused(Vec<Refused>),
    /// With the least that the jobs take in all.
    DoesNotPack(Certificate, Resources),
    Undecided,
    DoesNotPass,
}

impl Found {
    pub fn recommendation(&self) -> Option<&Candidate> {
        self.candidates.first().filter(|_| self.failure.is_none())
    }

    pub fn refused(&self) -> &[Refused] {
        if let Some(Failure::Refused(refused)) = &self.failure { refused } else { &[] }
    }

    fn nothing(failure: Failure) -> Self {
        Self {
            objective: Objective::Share,
            limit: None,
            candidates: Vec::new(),
            failure: Some(failure),
            steering: None,
        }
    }
}

/// With up to `listed` candidates.
pub fn recommend(scenario: &Scenario, listed: usize, progress: Progress<'_>) -> Found {
    progress("proving the limit");
    let found = match Splits::of(scenario) {
        Ok(all) => {
            let criterion = at_once::criterion(scenario, Cores::MustFit);
            let planner = Planner::new(&all, &*criterion, listed);
            let found = planner.search(progress);
            planner.steered(&found).unwrap_or(found)
        }
        Err(refused) => Found::nothing(Failure::Refused(refused)),
    };
    if found.failure.is_some() { kept_as_today(scenario).unwrap_or(found) } else { found }
}

/// For jobs that each have one size: a recommendation that gives up no node for a nicer executor, and below which
/// `recommend` finds none of the same kind of sizes.
pub fn on_fewest_nodes(scenario: &Scenario) -> Found {
    let mut found = recommend(scenario, 1, &|_| {});
    let steered = found.steering.as_ref().map(|steering| steering.applied(scenario));
    let scenario = steered.as_ref().unwrap_or(scenario);
    let (Some(limit), None, Ok(all)) = (&found.limit, &found.failure, Splits::of(scenario)) else { return found };
    let first = &mut found.candidates[0];
    let criterion = at_once::criterion(scenario, Cores::MustFit);
    let splits = all.usual().filter(|usual| usual.allows(&first.draft.jobs)).unwrap_or(all);
    let searcher = Searcher::new(&splits, &*criterion, limit);
    let least = Least { splits: &splits, criterion: &*criterion };
    let pool = scenario.cluster.main_pool();
    // Each pass takes at least one node away.
    while first.draft.nodes.total() > limit.bound.count()
        && let Some(fewer) = first.draft.nodes[pool].checked_sub(1)
        && let Some(draft) = least.on_these_or_fewer(&first.draft.nodes.with(pool, fewer))
    {
        *first = searcher.judged(draft, JUDGING_WORK);
    }
    found
}

struct Planner<'a> {
    all: &'a Splits<'a>,
    criterion: &'a dyn Criterion,
    listed: usize,
    /// In the order in which they are tried, each with its limit over all sizes. The last is every job at its least.
    objectives: Vec<(Objective, OnceCell<Packed<Limit>>)>,
}

impl<'a> Planner<'a> {
    fn new(all: &'a Splits<'a>, criterion: &'a dyn Criterion, listed: usize) -> Self {
        let all_have_a_most = full_share(all.scenario).is_some().then_some(Objective::Nodes);
        let some_can_do_with_less = all.scenario.jobs.iter().any(Job::is_elastic).then_some(Objective::Share);
        let objectives = all_have_a_most.into_iter().chain(some_can_do_with_less);
        Self { all, criterion, listed, objectives: objectives.map(|objective| (objective, OnceCell::new())).collect() }
    }

    fn limits(&self) -> impl DoubleEndedIterator<Item = &Packed<Limit>> {
        let of = if self.criterion.counts_all_together() { Limit::of } else { Limit::in_turns };
        self.objectives.iter().map(move |(objective, limit)| limit.get_or_init(|| of(self.all, *objective)))
    }

    fn search(&self, progress: Progress<'_>) -> Found {
        let (usual, nodes) = (self.all.usual(), self.all.scenario.cluster.node_counts());
        let last_resort = usual.is_some().then_some((self.all, Tolerance::Any));
        let first_choice = usual.as_ref().unwrap_or(self.all);
        let mut easiest = None;
        for (splits, tolerance) in [(first_choice, Tolerance::AsStated)].into_iter().chain(last_resort) {
            for limit in self.limits() {
                if let Packed::Yes(limit) = limit
                    && let Some(candidates) = self.ranked(splits, limit, tolerance, progress)
                {
                    return self.found(limit, candidates, None);
                }
            }
            let limit = match self.limits().next_back() {
                Some(Packed::Yes(limit)) => *easiest.insert(limit),
                Some(Packed::No(proof)) => {
                    return Found::nothing(Failure::DoesNotPack(proof.clone(), self.all.least_total()));
                }
                _ => return Found::nothing(Failure::Undecided),
            };
            if let Some(draft) = (Least { splits, criterion: self.criterion }).on_these_or_fewer(&nodes) {
                let first = Searcher::new(splits, self.criterion, limit).judged(draft, JUDGING_WORK);
                return self.found(limit, vec![first], None);
            }
        }
        let limit = easiest.expect("the first choice of sizes was tried");
        let searcher = Searcher::new(self.all, self.criterion, limit);
        let nearest = Least { splits: self.all, criterion: self.criterion }.nearest(&nodes);
        let nearest = nearest
            .map(|draft| Candidate { loss: Some(failed(searcher.scenario)), ..searcher.judged(draft, JUDGING_WORK) });
        self.found(limit, nearest.into_iter().collect(), Some(Failure::DoesNotPass))
    }

    fn ranked(
        &self,
        splits: &Splits<'_>,
        limit: &Limit,
        tolerance: Tolerance,
        progress: Progress<'_>,
    ) -> Option<Vec<Candidate>> {
        // Where packing is all that is asked, the search starts from a packing, which must be of these sizes.
        let needs_own = !splits.scenario.search.simulates()
            && !splits.allows(&limit.packing.jobs)
            && self.criterion.counts_all_together();
        let own = if needs_own { Some(Limit::of(splits, limit.objective).found()?) } else { None };
        ranked(
            &Searcher::new(splits, self.criterion, own.as_ref().unwrap_or(limit)),
            None,
            tolerance,
            self.listed - 1,
            progress,
        )
    }

    /// With the levers that are allowed, if that beats what was found without.
    fn steered(&self, plain: &Found) -> Option<Found> {
        let (scenario, first) = (self.all.scenario, plain.recommendation());
        let levers = Some(steering::allowed(scenario)).filter(|levers| !levers.is_empty())?;
        // Executors of a last resort are no way to a better value, so a steering that does without them wins a tie.
        let usual = self.all.usual();
        let is_last_resort = usual.as_ref().zip(first).is_some_and(|(usual, first)| !usual.allows(&first.draft.jobs));
        // Every job at its most on some nodes beats any share.
        for limit in self.limits().filter_map(|limit| if let Packed::Yes(limit) = limit { Some(limit) } else { None }) {
            let rival = first.filter(|_| limit.objective == plain.objective);
            let searcher = Searcher::new(usual.as_ref().unwrap_or(self.all), self.criterion, limit);
            let floor = if is_last_resort { None } else { rival.map(|first| &first.draft) };
            let found = steering::best(&searcher, &levers, floor).and_then(|best| self.under(best, limit));
            let is_better = |found: &Found| {
                rival.is_none_or(|rival| {
                    let value = found.candidates[0].value;
                    limit.objective.beats(value, rival.value) || is_last_resort && value == rival.value
                })
            };
            if found.is_some() || rival.is_some() {
                return found.filter(is_better);
            }
        }
        None
    }

    /// The recommendation and its runners-up, from a steered leader.
    fn under(&self, Steered { draft, steering }: Steered, limit: &Limit) -> Option<Found> {
        let scenario = steering.applied(self.all.scenario);
        let all = Splits::of(&scenario).ok()?;
        let criterion = at_once::criterion(&scenario, Cores::MustFit);
        let usual = all.usual().filter(|usual| usual.allows(&draft.jobs));
        // The leader's sizes and its mix of pools are the better guide now.
        let guide = Limit { packing: draft.clone(), ..limit.clone() };
        let searcher = Searcher::new(usual.as_ref().unwrap_or(&all), &*criterion, &guide);
        let candidates = ranked(&searcher, Some(draft), Tolerance::AsStated, self.listed - 1, &|_| {})?;
        Some(Found {
            steering: Some(steering).filter(|steering| steering.steers(self.all.scenario)),
            ..Planner::new(&all, &*criterion, self.listed).found(limit, candidates, None)
        })
    }

    /// Lists the limit's own packing, unless some candidate is as good.
    fn found(&self, limit: &Limit, mut candidates: Vec<Candidate>, failure: Option<Failure>) -> Found {
        let (mut limit, scenario) = (limit.clone(), self.all.scenario);
        candidates.iter().for_each(|candidate| limit.witness(candidate));
        if let Some(equal) = candidates.iter_mut().find(|candidate| candidate.value == limit.value) {
            equal.is_limit = true;
        } else if self.listed > 1 || candidates.is_empty() {
            let own =
                Searcher::new(self.all, self.criterion, &limit).judged(limit.packing.clone(), RUNNER_UP_JUDGING_WORK);
            let loss = match own.judgement.passes {
                false => failed(scenario),
                true if self.all.usual().is_none_or(|usual| usual.allows(&own.draft.jobs)) => Loss::Marginal,
                true => Loss::SmallExecutors,
            };
            candidates.truncate(self.listed - 1);
            candidates.push(Candidate { loss: Some(loss), is_limit: true, ..own });
        }
        Found { objective: limit.objective, limit: Some(limit), candidates, failure, steering: None }
    }
}

/// Today's settings, where `check` passes them and they give every job what it says that it needs. They may lie outside
/// the splits, or rely on a scheduler that ignores cores, so no limit speaks for them.
fn kept_as_today(scenario: &Scenario) -> Option<Found> {
    let mut draft = Draft::today(scenario);
    let meets_wishes = |(job, got): (&Job, &Allocation)| {
        !got.grows
            && got.cores() >= job.total_cores.least.into()
            && job.wishes.heap_per_core.is_none_or(|heap| got.executor.heap >= heap.least * got.executor.cores)
            && job.wishes.executor_cores.as_ref().is_none_or(|sizes| sizes.contains(&got.executor.cores))
    };
    let is_usable = scenario.jobs.iter().any(Job::states_today)
        && scenario.jobs.iter().zip(&draft.jobs).all(meets_wishes)
        && refused_today(scenario).is_empty();
    let criterion = at_once::criterion(scenario, Cores::AsScheduled);
    if !is_usable || !criterion.has_room_for(&draft) {
        return None;
    }
    draft.jobs.iter_mut().for_each(|got| got.optional = 0);
    let judgement = Some(criterion.judge(&mut draft, JUDGING_WORK)).filter(|judgement| judgement.passes)?;
    let objective = if scenario.jobs.iter().any(Job::is_elastic) { Objective::Share } else { Objective::Nodes };
    let value = objective.value_of(scenario, &draft.jobs, &draft.nodes);
    let today = Candidate { draft, value, judgement, loss: None, is_limit: false };
    Some(Found { objective, limit: None, candidates: vec![today], failure: None, steering: None })
}
