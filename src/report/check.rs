//! A check, for the terminal and for the review page.

use super::charts::Chart;
use super::page::{Block, Table};
use super::{assumptions, explain, phrases};
use crate::check::Check;
use crate::words::{count, percent};

const JOBS_ON_A_SCREEN: usize = 20;

pub fn screen(check: &Check, explain: bool) -> Vec<Block> {
    let mut blocks = findings(check, if explain { usize::MAX } else { JOBS_ON_A_SCREEN });
    if explain {
        blocks.extend([Block::heading("What each node offers"), Block::Facts(explain::nodes(&check.scenario))]);
    }
    blocks
}

pub fn page(check: &Check, charts: &[Chart]) -> Vec<Block> {
    let mut blocks = findings(check, usize::MAX);
    for (heading, chart) in ["Where the cores and memory go", "The nodes"].into_iter().zip(charts) {
        blocks.extend([Block::heading(heading), Block::Chart(chart.clone())]);
    }
    blocks.extend(assumptions(&check.scenario));
    blocks
}

fn findings(check: &Check, most: usize) -> Vec<Block> {
    let scenario = &check.scenario;
    let verdict = if check.fits() { "Fits" } else { "Does not fit" };
    let at = at_minimum(check);
    let text = match &check.landing {
        Some(tally) => format!("{verdict}{at}: {}.", phrases::landing(scenario, tally)),
        None => format!("{verdict}, by packing alone: at confidence 0 no scheduler was simulated."),
    };
    let problems = |blocking| {
        Block::Problems(
            check.problems.iter().filter(|problem| problem.blocking == blocking).take(most).cloned().collect(),
        )
    };
    let mut blocks = vec![Block::Verdict { good: check.fits(), text }, problems(true)];
    blocks.extend(phrases::rescuing_order(scenario, check.rescuing_order.as_deref()).map(Block::Text));

    let rows = scenario.jobs.iter().enumerate().map(|(index, job)| {
        let started = |tally: &crate::landing::Tally| phrases::started(tally.started(index));
        let at_least = check.landing.as_ref().filter(|_| check.at_most.is_some());
        let (at_least, at_most) =
            (at_least.map(started).unwrap_or_default(), check.fullest().map(started).unwrap_or_default());
        vec![job.name.clone(), settings(check, index), at_least, at_most, usage(check, index)]
    });
    let fullest = if check.at_most.is_some() { ">at maximum" } else { ">start" };
    blocks.push(Block::Table(Table::new(
        &["job", "asks for", ">start at minimum", fullest, "peak use in one run"],
        rows,
        most,
    )));

    let containers = scenario.jobs.iter().zip(&check.demands).take(most).flat_map(|(job, demand)| {
        let driver = demand.allocation.driver.map(|driver| (if job.cluster_mode() { "driver" } else { "AM" }, driver));
        let roles = [("executor", demand.allocation.executor)].into_iter().chain(driver);
        roles.map(|(role, container)| {
            let more = if role == "executor" && demand.grows() { " or more" } else { "" };
            (format!("{} {role}", job.name), explain::container(scenario, &container) + more)
        })
    });
    blocks.extend([Block::heading("Containers"), Block::Facts(containers.collect())]);
    if let Some(outcome) = &check.outcome {
        let [cores, memory] = phrases::shares(&outcome.account);
        blocks.push(Block::facts([
            ("Figures of", outcome_caveat(check)),
            ("Cores", Some(cores)),
            ("Memory", Some(memory)),
            (
                "Binding",
                (outcome.account.binding.is_some() || !check.outcome_is_short())
                    .then(|| phrases::binding(&outcome.account)),
            ),
        ]));
    }
    blocks.push(problems(false));
    blocks
}

pub fn at_minimum(check: &Check) -> &'static str {
    if check.at_most.is_some() { " with dynamic allocation at its minimum" } else { "" }
}

/// What today's account is of, where that is not simply all that the jobs ask for.
pub fn outcome_caveat(check: &Check) -> Option<String> {
    let at = if check.at_most.is_some() { " with dynamic allocation at its maximum" } else { "" };
    let short = if check.outcome_is_short() { ", which leaves containers pending" } else { "" };
    (check.at_most.is_some() || check.outcome_is_short()).then(|| format!("one submit order{at}{short}"))
}

/// What a job asks for today: `29 × 5 cores × 16g`.
pub fn settings(check: &Check, job: usize) -> String {
    let today = check.demands[job].today;
    let number = match today.executors.most {
        Some(most) => phrases::range(today.executors.least, most),
        None => format!("{} or more", today.executors.least),
    };
    match today.executor_cores {
        Some(cores) => format!("{number} × {} × {}", count(cores, "core"), today.heap),
        None => format!("{number} cores, with {} on each worker", today.heap),
    }
}

/// Used against allocated, where an event log gave a peak.
pub fn usage(check: &Check, job: usize) -> String {
    let (peak, executor) = (check.scenario.jobs[job].peak, check.demands[job].allocation.executor);
    let heap = peak.heap.map(|peak| {
        format!("{} of {} MiB heap ({})", peak.0, executor.heap.0, percent(peak.0 as f64 / executor.heap.0 as f64))
    });
    let beside = (executor.overhead + executor.off_heap).0;
    let off_heap = peak.off_heap.map(|peak| {
        if beside > 0 { format!("{} of {beside} MiB beside it", peak.0) } else { format!("{} MiB beside it", peak.0) }
    });
    heap.into_iter().chain(off_heap).collect::<Vec<_>>().join(", ")
}
