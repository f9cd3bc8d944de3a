//! A plan on a schedule: the splits and executor counts with which the calendar holds on the fewest nodes.

use super::retimed::retimed;
use super::{Extent, growth, slips};
use crate::answer::{Candidate, Cause, Command, Limit, Loss, Lost, Objective, Plan, Problem, Source, Verdict};
use crate::container::{Allocation, applied};
use crate::judge::over_time::{self, trial_work};
use crate::judge::{Depth, Draft, Judge, Standard};
use crate::model::{Allowance, PerJob, Scenario, Search};
use crate::question::over_time::{Judged, SizedJobs};
use crate::question::{describe, diagnosis, tenants, timetable};
use crate::remedy::{Goal, Prover};
use crate::search::{Progress, Tuner, for_sizing};
use crate::sorting::StableSort;

/// For finding the runners-up, each of which takes about two verdicts' trials.
const RUNNERS_UP_WORK: u64 = 60_000_000;
const FEWEST_RUNNERS_UP: u64 = 2;
/// For a figure that is no verdict, and at least so many trials.
const FIGURE_WORK: u64 = 2_000_000;
const FEWEST_FIGURE_TRIALS: u32 = 20;

/// With the executors of the recommendation, where there is one.
pub fn plan(stated: &Scenario, extent: Extent, progress: Progress<'_>) -> (Plan, Option<PerJob<Allocation>>) {
    progress("timing today's runs");
    let scenario = &for_sizing(stated, None);
    let mut plan =
        Plan::empty(Objective::Nodes, Verdict::of(Command::Plan, stated, Vec::new()), describe::assumptions(scenario));
    let (mut problems, jobs) = match Tuner::new(scenario) {
        Ok(tuner) => search(&tuner, scenario, extent, &mut plan, progress),
        Err(refused) => {
            let mut problems: Vec<Problem> = refused.iter().map(|each| diagnosis::refusal(scenario, each)).collect();
            diagnosis::mend(Prover { scenario, goal: Goal::HasPlan }, &mut problems, &refused);
            (problems, None)
        }
    };
    problems.extend(slips(stated, &problems));
    problems.extend(diagnosis::advice(stated));
    let has_tolerance = stated.search.tolerance != Search::default().tolerance && stated.search.tolerance > 0.0;
    problems.extend(has_tolerance.then(|| Problem::warning(Cause::ToleranceUnused)));
    for (simulated, job) in plan.over_time.iter_mut().flat_map(|own| &mut own.jobs).zip(&stated.jobs) {
        let today = job.most_cores_today().filter(|_| job.is_sized_today(stated.cluster.manager));
        simulated.runtime.iter_mut().for_each(|runtime| runtime.today_cores = today);
    }
    if extent == Extent::Whole && stated.jobs.iter().any(|job| job.states_today() && job.is_sized_by_settings()) {
        plan.today = Some(crate::question::check::without_fixes(stated).into());
    }
    (Plan { verdict: Verdict::of(Command::Plan, stated, problems), ..plan }, jobs)
}

/// Fills in the candidates and what goes with them, and returns what was found wrong and what is recommended.
fn search(
    tuner: &Tuner<'_>,
    scenario: &Scenario,
    extent: Extent,
    plan: &mut Plan,
    progress: Progress<'_>,
) -> (Vec<Problem>, Option<PerJob<Allocation>>) {
    progress("searching for the fewest nodes");
    let keeps_nodes = extent == Extent::OnTodaysNodes;
    let fewest = || tuner.fewest(1.0).map(|best| on_time_on_no_more(scenario, &best).unwrap_or(best));
    let retimed = if keeps_nodes { None } else { retimed(tuner, scenario) };
    let (scenario, best) = match &retimed {
        Some(retimed) => (&retimed.scenario, Some(retimed.draft.clone())),
        None if keeps_nodes => (scenario, tuner.on_todays_nodes(None, 1.0).or_else(fewest)),
        None => (scenario, fewest()),
    };
    plan.timetable = retimed.as_ref().map(|retimed| retimed.timetable.clone());
    let value = best.as_ref().map(|best| best.nodes.total());
    plan.limit = Limit {
        value: value.map(f64::from),
        bound: Some(tuner.bound.into()),
        proven: value == Some(tuner.bound),
        ..plan.limit
    };
    progress("judging the plan");
    let sized = best.as_ref().filter(|best| has_the_nodes(scenario, best));
    let first = sized.cloned().unwrap_or_else(|| on_all_nodes(tuner, scenario, best.as_ref()));
    let own = SizedJobs::as_stated(&first.realised(scenario).expect("every job has a node"), Source::Plan);
    let mut problems = own.judge(None, |judged| {
        let problems = judged.mended_problems();
        let lost = (!judged.summary.holds()).then_some(Loss::DoesNotHold);
        plan.candidates.extend(candidate(scenario, &first, judged, lost, value.filter(|_| !keeps_nodes)));
        plan.over_time = Some(judged.over_time().into());
        if let Some(most) = judged.most_nodes().filter(|_| value.is_some()) {
            plan.limit = Limit { value: Some(most.max(tuner.bound).into()), proven: false, ..plan.limit };
        }
        problems
    });
    if problems.iter().any(|problem| problem.blocking) {
        return (problems, None);
    }
    if sized.is_none() || keeps_nodes {
        // Neither figure is of what is recommended, which is not on the fewest nodes that sizing asks.
        plan.limit = Limit { objective: Objective::Nodes, ..Limit::default() };
    }
    // Nodes that one pool can spare do not make up for those that another lacks.
    let there = scenario.cluster.node_counts();
    let nodes = best.as_ref().map(|best| best.nodes.iter().zip(&there).map(|(needed, there)| *needed.max(there)).sum());
    problems.extend(sized.is_none().then(|| Problem::warning(Cause::BelowSizing { nodes })));
    problems.extend(sized.filter(|_| !keeps_nodes).and_then(|best| diagnosis::disks_decide(scenario, &best.nodes)));
    problems.extend(diagnosis::low_heaps(scenario, &first.jobs));
    plan.as_scenario = Some(own.scenario.to_toml());
    plan.yarn_settings = diagnosis::yarn_settings(scenario, &first);
    plan.pool_setup = crate::container::pool_setup(scenario);
    if extent == Extent::Whole {
        plan.tenant_settings = tenants::proposal(scenario, &first);
        problems.extend(tenants::nodes_that_limits_cost(&own.scenario, own.scenario.cluster.main_pool()));
    }

    progress("measuring the runners-up and room to grow");
    let has_runners_up = sized.is_some() && !keeps_nodes && retimed.is_none();
    // A timetable is made for today's load, and `review` makes one for growth.
    let has_growth = extent == Extent::Whole && retimed.is_none();
    let (others, room) = rayon::join(
        || if has_runners_up { runners_up(tuner, scenario, &first) } else { Vec::new() },
        || has_growth.then(|| growth(scenario, &first.jobs)),
    );
    plan.candidates.extend(others);
    plan.growth = room;

    progress("trying levers and a lost node");
    if extent == Extent::Whole {
        (plan.levers, plan.landing_after_losing_a_node) = rayon::join(
            || sized.map(|_| timetable::estimates(&own.scenario)).unwrap_or_default(),
            || landing_after_a_loss(&applied(scenario, first.jobs.entries())),
        );
    }
    (problems, Some(first.jobs))
}

/// `None` where the plan already allows for spare nodes, or an autoscaler replaces them.
fn landing_after_a_loss(scenario: &Scenario) -> Option<f64> {
    if scenario.search.spare > 0 || scenario.cluster.autoscales() {
        return None;
    }
    Some(roughly(&scenario.with_search(Search { spare: 1, ..scenario.search.clone() }), |judged| judged.landing()))
}

fn has_the_nodes(scenario: &Scenario, draft: &Draft) -> bool {
    draft.nodes.iter().zip(&scenario.cluster.node_counts()).all(|(needed, there)| needed <= there)
}

fn runners_up(tuner: &Tuner<'_>, scenario: &Scenario, first: &Draft) -> Vec<Candidate> {
    let affordable =
        scenario.search.afford(RUNNERS_UP_WORK) / (2 * trial_work(scenario) * u64::from(scenario.search.trials));
    let wanted = (scenario.search.candidates - 1).min(affordable.max(FEWEST_RUNNERS_UP) as usize);
    let fewest = first.nodes.total();
    let mut others: Vec<Draft> = tuner.runners_up(first).take(wanted).collect();
    others.retain(|other| has_the_nodes(scenario, other) && other.nodes.total() >= fewest);
    others.order_by_key(|other| other.nodes.total());
    let measured = |other: &Draft| {
        let is_worse = other.nodes.total() > fewest;
        let lost = if is_worse { Loss::WorseValue { objective: Objective::Nodes } } else { Loss::SavesNoNode };
        roughly(&other.realised(scenario)?, |judged| candidate(scenario, other, judged, Some(lost), Some(fewest)))
    };
    others.iter().filter_map(measured).collect()
}

/// What is slow today may stay so to save a node, but not where other executors keep it on time for nothing.
fn on_time_on_no_more(scenario: &Scenario, best: &Draft) -> Option<Draft> {
    if describe::held_to_today(scenario).is_empty() || scenario.cluster.autoscales() {
        return None;
    }
    let strict = scenario.with_allowance(Allowance::default());
    let on_time = Tuner::new(&strict).ok()?.fewest(1.0)?;
    on_time.nodes.iter().zip(&best.nodes).all(|(own, other)| own <= other).then_some(on_time)
}

/// Where sizing wants more nodes than there are: a draft that still passes `check`, or else the best, to show why not.
fn on_all_nodes(tuner: &Tuner<'_>, scenario: &Scenario, best: Option<&Draft>) -> Draft {
    let untuned = tuner.untuned();
    let judge = Judge::new(Standard::VERDICT);
    let best = Draft::new(best.unwrap_or(&untuned).jobs.clone(), untuned.nodes.clone());
    let fits = |draft: &Draft| draft.realised(scenario).is_some_and(|own| judge.passes(&own, Depth::Confirm));
    if best.jobs == untuned.jobs || !fits(&untuned) {
        return best;
    }
    // Splits that were made for other nodes are worth a change only if they do better on these.
    let on_time =
        |draft: &Draft| draft.realised(scenario).map(|own| roughly(&own, |judged| judged.summary.all_runs.on_time));
    if fits(&best) && on_time(&best) > on_time(&untuned) { best } else { untuned }
}

fn roughly<T>(scenario: &Scenario, read: impl FnOnce(&Judged<'_>) -> T) -> T {
    SizedJobs::as_stated(&over_time::roughly(scenario, FIGURE_WORK, FEWEST_FIGURE_TRIALS), Source::Plan)
        .judge(None, read)
}

fn candidate(
    scenario: &Scenario,
    draft: &Draft,
    judged: &Judged<'_>,
    lost: Option<Loss>,
    best: Option<u32>,
) -> Option<Candidate> {
    let (picture, nodes) = (judged.picture(scenario)?, judged.most_nodes().unwrap_or(draft.nodes.total()));
    let is_limit = lost.is_none() && best == Some(nodes);
    Some(Candidate {
        value: nodes.into(),
        nodes,
        freed: describe::freed(scenario, &draft.nodes),
        landing: Some(judged.landing()),
        trials: Some(judged.trials()),
        lost: lost.map(|reason| Lost { reason, is_limit }),
        is_limit,
        jobs: describe::planned_jobs(scenario, &draft.jobs, |job| judged.started(job)),
        placement: picture.node_groups(scenario, &draft.nodes).unwrap_or_default(),
        account: picture.account,
    })
}
