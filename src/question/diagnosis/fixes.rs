//! Which remedies are tried for which problems, and in what order: from what costs nothing and gives up nothing, to
//! what costs money.

use crate::answer::{Cause, Code, Delay, Problem, Remedy};
use crate::container::Role;
use crate::judge::{Bar, Refused};
use crate::model::{JobId, JobKind, Pool, PoolId, Scenario};
use crate::remedy::cut::Cut;
use crate::remedy::{Proposal, Prover, deadline, gang, lift, nodes, reschedule, resize, retime, retry, setting};

/// Refusals past these get no fix: they are usually the same slip again.
const MOST_REFUSALS_MENDED: usize = 10;
/// With more late jobs than this, no change to one or two of them will do, and only the cluster is changed.
const MOST_LATE_JOBS: usize = 8;

/// Gives the problems their fixes, and returns those fixes that are each enough.
///
/// The first of `problems` are those of `refused`, or with none refused, the reason that it does not fit.
pub fn mend(prover: Prover<'_>, problems: &mut [Problem], refused: &[Refused]) -> Vec<Proposal> {
    let mut enough = Vec::new();
    let mut offer = |problem: &mut Problem, proposal: Proposal, is_enough: bool| {
        let changed = proposal.made_on(prover.scenario);
        let (settings, as_scenario) = (super::settings(&proposal.fix, &changed), is_enough.then(|| changed.to_toml()));
        problem.fixes.push(Remedy { fix: proposal.fix.clone(), as_scenario, settings });
        enough.extend(is_enough.then_some(proposal));
    };
    for (problem, refused) in problems.iter_mut().zip(refused).take(MOST_REFUSALS_MENDED) {
        for proposal in for_refusal(prover.admitting(refused), refused, &problem.cause) {
            let is_enough = prover.proves(&proposal);
            offer(problem, proposal, is_enough);
        }
    }
    let Some(first) = problems.iter().position(|problem| problem.blocking) else { return enough };
    if !refused.is_empty() {
        return enough;
    }
    let (proven, partial) = if prover.scenario.is_on_schedule() {
        for_schedule(prover, problems)
    } else if first == 0 {
        (for_shortage(prover, &problems[0]), None)
    } else {
        Default::default()
    };
    proven.into_iter().for_each(|proposal| offer(&mut problems[first], proposal, true));
    if let Some(proposal) = partial {
        let is_enough = prover.proves(&proposal);
        offer(&mut problems[first], proposal, is_enough);
    }
    enough
}

/// Changes after which the job is no longer refused for this.
fn for_refusal(prover: Prover<'_>, refused: &Refused, cause: &Cause) -> Vec<Proposal> {
    let setting = setting::for_refusal(prover.scenario, refused, cause).filter(|proposal| prover.proves(proposal));
    let is_planned = prover.is_for_a_plan() && !prover.scenario.jobs[refused.job].pinned;
    let other = match (&refused.bar, refused.bar.role()) {
        (Bar::OnlyOnSpareNodes(_, pools), _) => nodes::more(prover, pools),
        (_, Some(Role::Executor)) if is_planned => Cut::MemoryPerCore.least(prover, &[refused.job]),
        (_, Some(role)) => Cut::Heaps(role).least(prover, &[refused.job]),
        (_, None) => None,
    };
    setting.into_iter().chain(other).collect()
}

/// For jobs that run all at once.
fn for_shortage(prover: Prover<'_>, problem: &Problem) -> Vec<Proposal> {
    use Code::*;
    if !matches!(problem.code, DoesNotPack | DoesNotLand | QueueLimit | OverQuota | AmLimit) {
        return Vec::new();
    }
    let mut found = Vec::from_iter(lift::least(prover));
    let has_the_nodes = !found.is_empty();
    found.extend(resize::on_todays_nodes(prover));
    let cuts = if prover.is_for_a_plan() {
        [Cut::TotalCores, Cut::MemoryPerCore]
    } else {
        [Cut::Heaps(Role::Executor), Cut::Executors]
    };
    let all: Vec<JobId> = prover.scenario.jobs.ids().collect();
    found.extend(cuts.iter().filter_map(|cut| cut.least(prover, &all)));
    if found.is_empty() {
        found.extend(Cut::Heaps(Role::Driver).least(prover, &all));
    }
    if !has_the_nodes {
        found.extend(nodes::more_with_lift(prover, &pools_that_help(prover.scenario, &problem.cause)));
    }
    found
}

/// The largest come first.
fn pools_that_help(scenario: &Scenario, cause: &Cause) -> Vec<PoolId> {
    let mut pools = scenario.cluster.pools_by_size();
    if let Cause::ShortInTotal { pools: short, claims, .. } = cause {
        let helps = |pool: &Pool| {
            (short.is_empty() || short.contains(&pool.name))
                && claims.iter().all(|claim| pool.usable.amount(claim.resource) > 0)
        };
        pools.retain(|&pool| helps(&scenario.cluster.pools[pool]));
    }
    pools
}

/// A job that misses its deadline.
struct Miss<'a> {
    job: JobId,
    delay: Option<&'a Delay>,
    /// It is late with nothing in its way.
    is_hopeless: bool,
}

fn misses<'p>(scenario: &Scenario, problems: &'p [Problem]) -> Vec<Miss<'p>> {
    let miss = |problem: &'p Problem| match &problem.cause {
        Cause::DeadlinesMissed { delay, longest_s, .. } if problem.blocking => Some(Miss {
            job: scenario.job_named(problem.job.as_ref()?)?,
            delay: delay.as_ref(),
            is_hopeless: longest_s.is_some(),
        }),
        _ => None,
    };
    problems.iter().filter_map(miss).collect()
}

/// For runs that lose their drivers, are refused them, or are deadlocked by them.
fn for_drivers(prover: Prover<'_>, problems: &[Problem]) -> Vec<Proposal> {
    let (mut failing, mut are_refused) = (Vec::new(), false);
    for problem in problems {
        if let Cause::RunsFail { quota, after: false, .. } = &problem.cause {
            let job = problem.job.as_ref().and_then(|name| prover.scenario.job_named(name));
            failing.extend(job.filter(|&job| !prover.scenario.jobs[job].is_one_off()));
            are_refused |= quota.is_some();
        }
    }
    let mut found = Vec::new();
    if problems.iter().any(|problem| problem.code == Code::DriverDeadlock) {
        found.extend(gang::all_jobs(prover));
    }
    if !failing.is_empty() {
        found.extend(retry::more_attempts(prover, &failing, are_refused));
        found.extend(if are_refused { gang::queues(prover, &failing) } else { retry::drivers_on_demand(prover) });
    }
    found
}

/// The fixes that each mend all the problems, and one that may mend only some.
fn for_schedule(prover: Prover<'_>, problems: &[Problem]) -> (Vec<Proposal>, Option<Proposal>) {
    let scenario = prover.scenario;
    let misses = misses(scenario, problems);
    let hopeless: Vec<JobId> = misses.iter().filter(|miss| miss.is_hopeless).map(|miss| miss.job).collect();
    if !hopeless.is_empty() {
        let can_hurry = scenario.jobs.iter().any(|job| job.core_choice().is_some());
        let hurried = if can_hurry { resize::on_todays_nodes(prover) } else { None };
        let proven = hurried
            .into_iter()
            .chain(retime::less_delay(prover, &hopeless))
            .chain(reschedule::earlier(prover, &hopeless));
        return (proven.collect(), deadline::later(scenario, &hopeless));
    }

    let mut found = for_drivers(prover, problems);
    found.extend(lift::least(prover));
    // Idle nodes only make it less likely that the one which is lost holds a driver.
    let is_by_loss = |problem: &Problem| matches!(problem.cause, Cause::RunsFail { quota: None, .. });
    let has_the_nodes = !found.is_empty() || problems.iter().filter(|problem| problem.blocking).all(is_by_loss);
    if problems.iter().filter(|problem| problem.blocking).count() <= MOST_LATE_JOBS {
        let mut holders: Vec<JobId> = Vec::new();
        let names = misses.iter().filter_map(|miss| miss.delay).flat_map(|delay| &delay.holders);
        for holder in names.filter_map(|name| scenario.job_named(name)) {
            if !holders.contains(&holder) {
                holders.push(holder);
            }
        }
        let involved: Vec<JobId> = holders.iter().copied().chain(misses.iter().map(|miss| miss.job)).collect();
        found.extend(reschedule::later(prover, &involved));
        found.extend(resize::on_todays_nodes(prover));
        holders.retain(|&job| {
            let own = &scenario.jobs[job];
            own.timing.kind() == JobKind::Batch && own.is_sized_by_settings() && !scenario.is_replayed(job)
        });
        if found.is_empty() {
            found.extend(retime::on_todays_nodes(prover));
        }
        found.extend(Cut::Executors.least(prover, &holders));
    } else if found.is_empty() {
        found.extend(retime::on_todays_nodes(prover));
    }
    if !has_the_nodes {
        found.extend(nodes::more_with_lift(prover, &scenario.cluster.pools_by_size()));
    }
    (found, None)
}
