//! What happens over a schedule, for the terminal and for the review page of every command that judges one.

#[cfg(feature = "cli")]
use super::charts::{Chart, TimelineCharts};
use super::lateness::{night_of_loss, time};
use super::page::{Block, Table};
use super::{assumptions, headline, node_total, phrases};
use crate::answer::{
    Assumptions, Cause, Code, FailureTime, JobKind, OverTime, Problem, Replay, SimulatedJob, Simulation, Slower,
    Source, Times, Verdict,
};
use crate::sorting::StableSort;
use crate::words::{self, count, percent};

const JOBS_ON_A_SCREEN: usize = 20;
const CHARTS_UNFOLDED: usize = 2;

pub fn screen(simulation: &Simulation) -> Vec<Block> {
    let mut blocks = findings(simulation, JOBS_ON_A_SCREEN);
    blocks.push(Block::problems(simulation.verdict.not_blocking(), JOBS_ON_A_SCREEN));
    blocks
}

#[cfg(feature = "cli")]
pub fn page(simulation: &Simulation, charts: &TimelineCharts) -> Vec<Block> {
    let mut blocks = findings(simulation, usize::MAX);
    let fits = "Nothing: the schedule holds. sparkfit review says how much room is left.";
    blocks.splice(1..1, super::what_to_do(&simulation.verdict, None, fits));
    blocks.extend(sections(charts));
    blocks.extend(assumptions(&simulation.assumptions.common));
    blocks.push(Block::problems(simulation.verdict.not_blocking(), usize::MAX));
    blocks
}

#[cfg(feature = "cli")]
pub fn sections(charts: &TimelineCharts) -> impl Iterator<Item = Block> {
    let sections = [
        ("Who runs and who waits", std::slice::from_ref(&charts.gantt)),
        ("Cores and memory over time", &charts.usage),
        ("Nodes over time", charts.nodes.as_slice()),
        ("How many nodes it takes", charts.lateness.as_slice()),
        ("Time against cores, for the largest jobs", &charts.runtimes),
    ];
    let shown = |(place, chart): (usize, &Chart)| match place {
        ..CHARTS_UNFOLDED => Block::Chart(chart.clone()),
        _ => Block::folded(&chart.title, vec![Block::Chart(chart.clone())]),
    };
    let drawn = sections.into_iter().filter(|(_, charts)| !charts.is_empty());
    drawn.flat_map(move |(heading, charts)| {
        [Block::heading(heading)].into_iter().chain(charts.iter().enumerate().map(shown))
    })
}

pub fn replay(over_time: &OverTime) -> &Replay {
    over_time.replay.as_deref().expect("only a fresh answer is drawn")
}

fn findings(simulation: &Simulation, most: usize) -> Vec<Block> {
    let (over_time, assumptions) = (&simulation.over_time, &simulation.assumptions);
    let failure = assumptions.fail_node_at_s.map(|failure| {
        let clock = &replay(over_time).clock;
        let when = match failure {
            FailureTime::At(seconds) => clock.describe(clock.at_seconds(seconds)),
            FailureTime::Random => "a random time".into(),
        };
        format!("one node, drawn in each simulation, is lost for good at {when}")
    });
    let is_sized = simulation.node_sweep.is_some();
    let has_no_deadline = |job: &SimulatedJob| !has_deadline(job) && job.kind != JobKind::Stream;
    let rests_on_it =
        is_sized && over_time.jobs.iter().any(has_no_deadline) || simulation.verdict.slow_runs().next().is_some();
    let standard = rests_on_it.then(|| phrases::sizing(&assumptions.common));
    let facts = [("Nodes", fewest_nodes(simulation)), ("Standard", standard)].into_iter().chain(facts(over_time));
    let mut blocks = vec![
        headline(&simulation.verdict, &verdict(&simulation.verdict, over_time, &assumptions.common, None)),
        Block::problems(simulation.verdict.blocking(), most),
        jobs(over_time, most),
        Block::facts(facts.chain([("Failure", failure), ("Assumed", Some(assumptions.progress.clone()))])),
    ];
    blocks.extend(super::runtimes::blocks(over_time, most));
    blocks.extend(super::bill::blocks(&over_time.cost, &assumptions.common));
    blocks
}

/// Where they do not all fit on a screen, those that are late most often come first.
pub fn jobs(over_time: &OverTime, most: usize) -> Block {
    let mut jobs: Vec<&SimulatedJob> = over_time.jobs.iter().collect();
    if jobs.len() > most {
        let slow_runs = |job: &SimulatedJob| (1.0 - job.on_time.unwrap_or(1.0)) * job.runs as f64;
        jobs.order_by(|a, b| {
            let by_slow_runs = slow_runs(b).total_cmp(&slow_runs(a));
            b.late_at_worst.total_cmp(&a.late_at_worst).then(by_slow_runs).then(has_deadline(b).cmp(&has_deadline(a)))
        });
    }
    let has_slow_runs = jobs.iter().any(|job| !has_deadline(job) && job.on_time.is_some_and(|part| part < 1.0));
    let rows = jobs.into_iter().map(|job| {
        let shown = |seconds: Option<f64>| seconds.map_or("-".into(), time);
        vec![
            if job.delay_s > 0.0 { format!("{} (+{})", job.name, time(job.delay_s)) } else { job.name.clone() },
            settings(job),
            if job.kind == JobKind::Stream { "stream".into() } else { job.runs.to_string() },
            shown(job.wait_s.mean),
            shown(job.wait_s.p95),
            shown(job.runtime_s.mean),
            shown(job.elapsed_s.p95),
            job.on_time.filter(|_| has_slow_runs).map(words::percent_down).unwrap_or_default(),
            job.deadline_at.clone().or(job.deadline_s.map(time)).unwrap_or_default(),
            if has_deadline(job) || job.late > 0.0 { words::percent_up(job.late_at_worst) } else { String::new() },
        ]
    });
    let titles = [
        "job",
        "executors",
        ">runs",
        ">mean wait",
        ">p95 wait",
        ">mean run",
        ">p95 done in",
        ">on time",
        ">deadline",
        ">late at worst",
    ];
    Block::Table(Table::new(&titles, rows, most))
}

/// All the runs together, and for a trace, the waits that it recorded beside the simulated ones.
pub fn all_runs(over_time: &OverTime) -> Option<String> {
    let all = over_time.all_runs.filter(|all| all.count > 0)?;
    let waits = |times: Times| {
        Some(format!("{} on average and {} at the 95th percentile", time(times.mean?), time(times.p95?)))
    };
    let has_streams = over_time.jobs.iter().any(|job| job.kind == JobKind::Stream);
    let beside = if has_streams { " beside the streams" } else { "" };
    let simulated = waits(all.wait_s).map(|waits| format!("; they wait {waits}"));
    let recorded = all.recorded_wait_s.and_then(waits).map(|waits| format!(", where the trace recorded {waits}"));
    Some(format!(
        "{}{beside}, which take {} core-hours; {} are on time{}{}",
        words::grouped(all.count as f64, 0),
        words::grouped(all.core_hours, if all.core_hours < 10.0 { 2 } else { 0 }),
        words::percent_down(all.on_time),
        simulated.unwrap_or_default(),
        recorded.unwrap_or_default()
    ))
}

/// Who is slow, as a clause. `None` where nobody is.
pub fn slow_runs(verdict: &Verdict) -> Option<String> {
    let name = |problem: &Problem| match &problem.cause {
        Cause::SlowGroup { queue: Some(queue), .. } => Some(format!("queue {queue}")),
        _ => problem.job.clone(),
    };
    let names: Vec<String> = verdict.slow_runs().filter_map(name).collect();
    (!names.is_empty()).then(|| format!("the runs of {} are slow", words::list(names, 3)))
}

/// Who ends later, and by how much. `None` where nobody does.
pub fn slower(jobs: &[Slower], most: usize) -> Option<String> {
    let each = jobs.iter().map(|job| format!("{} (from {} to {})", job.name, time(job.before), time(job.after)));
    (!jobs.is_empty()).then(|| words::list(each, most))
}

/// The same as a fact, where it was measured.
pub fn slower_fact(jobs: Option<&[Slower]>, most: usize) -> (&'static str, Option<String>) {
    let nobody = || "nobody ends over a tenth later, on average".into();
    ("Slower", jobs.map(|jobs| slower(jobs, most).map_or_else(nobody, |jobs| format!("on average, {jobs}"))))
}

pub fn facts(over_time: &OverTime) -> [(&'static str, Option<String>); 4] {
    let clock = &replay(over_time).clock;
    let from = match clock.is_nominal {
        true => format!(", with times in {}", clock.zone_name()),
        false => format!(" from {} {}", clock.describe(clock.opens), clock.zone_name()),
    };
    [
        ("Runs", all_runs(over_time)),
        ("Busiest", Some(peak(over_time))),
        (
            "Lost node",
            over_time.night_of_loss.as_ref().map(|loss| format!("with all nodes up, {}", night_of_loss(loss))),
        ),
        ("Window", Some(format!("{}{}", clock.length(), if clock.is_dated { &from } else { "" }))),
    ]
}

pub fn has_deadline(job: &SimulatedJob) -> bool {
    job.deadline_s.is_some() || job.deadline_at.is_some()
}

/// An answer's first line. `used` are the nodes that a plan takes.
pub fn verdict(verdict: &Verdict, over_time: &OverTime, assumptions: &Assumptions, used: Option<u32>) -> String {
    let (jobs, all) = (&over_time.jobs, node_total(assumptions));
    let of_all = used.filter(|&used| used < all).map(|used| format!("{used} of ")).unwrap_or_default();
    let of_all = if assumptions.autoscales() { format!("up to {of_all}") } else { of_all };
    let word = if verdict.fits { "Fits" } else { "Does not fit" };
    let lead = format!(
        "{word} {}, on {of_all}{}{}",
        phrases::basis(assumptions),
        count(all, "node"),
        phrases::after_losing(assumptions.spare)
    );
    let trials = count(over_time.trials, "simulation");
    let is_night_unsafe = verdict.not_blocking().any(|problem| problem.code == Code::NightOfLoss);
    let of_the_night = if is_night_unsafe { " The night of the loss itself is not safe." } else { "" };
    let sentence =
        match jobs.iter().rev().filter(|job| job.late > 0.0).max_by(|a, b| a.late_at_worst.total_cmp(&b.late_at_worst))
        {
            _ if verdict.blocking().any(|problem| problem.code == Code::FallsBehind) => {
                format!("{lead}: work piles up without end.")
            }
            Some(latest) => format!(
                "{lead}: {} {} in {} of {} at its worst time, where {} is allowed.",
                latest.name,
                match latest.kind {
                    JobKind::Stream => "is starved",
                    _ if 2.0 * latest.failed >= latest.late => "fails",
                    _ if latest.late <= latest.unfinished + 1e-9 => "is unfinished",
                    _ if has_deadline(latest) => "is late",
                    _ => "is starved",
                },
                words::percent_up(latest.late_at_worst),
                if assumptions.on_time.is_some() && latest.kind != JobKind::Stream { "its runs" } else { &trials },
                percent(1.0 - assumptions.confidence),
            ),
            None if !verdict.fits => format!("{lead}."),
            None if let Some(slow) = slow_runs(verdict) => {
                let met = if jobs.iter().any(has_deadline) { "no deadline is missed" } else { "everything finishes" };
                format!("{lead}: {met} in {trials}, but {slow}.")
            }
            None if jobs.iter().any(has_deadline) => format!("{lead}: no deadline is missed in {trials}."),
            None => format!("{lead}: everything finishes in {trials}. No job has a deadline."),
        };
    sentence + of_the_night
}

fn settings(job: &SimulatedJob) -> String {
    let number = phrases::range(job.asked[0], job.asked[1]);
    let source = if job.settings == Source::Today { "" } else { " (plan)" };
    match job.executor_cores {
        _ if job.settings == Source::Mean => "its mean size".into(),
        _ if !job.settings.has_settings() => "each run's own".into(),
        _ if job.asked[1] == 0 => "none can start".into(),
        Some(cores) => format!("{number} × {cores}c × {}{source}", job.heap_mib),
        None => format!("{number} cores"),
    }
}

pub fn peak(over_time: &OverTime) -> String {
    let (peak, clock) = (&over_time.peak, &replay(over_time).clock);
    let jobs = over_time.jobs.iter().filter_map(|job| match peak.runs.get(&job.name)? {
        1 => Some(job.name.clone()),
        runs => Some(format!("{runs} × {}", job.name)),
    });
    format!(
        "{}{}, when the jobs ask for {} and {}, which is {} of the cluster{}",
        if clock.is_any_day() && over_time.jobs.iter().any(|job| job.schedule.is_some()) { "each day at " } else { "" },
        clock.describe(clock.at_seconds(peak.at_s)),
        count(peak.asked.cpu, "core"),
        phrases::memory(peak.asked.memory),
        percent(peak.share),
        if peak.runs.is_empty() { String::new() } else { format!(": {}", words::list(jobs, 8)) },
    )
}

fn fewest_nodes(simulation: &Simulation) -> Option<String> {
    let assumptions = &simulation.assumptions.common;
    let Some(sweep) = &simulation.node_sweep else {
        return assumptions
            .pools
            .iter()
            .all(|pool| pool.scaling.is_none())
            .then(|| "--min-nodes finds the fewest that would do".into());
    };
    let of_pool = if assumptions.pools.len() > 1 { format!(" in {}", sweep.pool) } else { String::new() };
    let Some((fewest, in_all)) = sweep.pool_nodes.zip(simulation.min_nodes) else {
        return Some(format!("no number up to {} would do with these executors", sweep.tried.last()?.nodes));
    };
    let sizing = simulation.over_time.jobs.iter().any(|job| !has_deadline(job) && job.kind != JobKind::Stream);
    let one_fewer = sweep.tried.iter().find(|point| point.nodes + 1 == in_all).map(|point| {
        let why = match point.late {
            _ if simulation.verdict.warnings.iter().any(|own| own.code == crate::answer::Code::DiskSpace) => {
                "the disks are too few".into()
            }
            _ if point.falls_behind => "work piles up".into(),
            late if late > 1.0 - assumptions.confidence => format!("a job is late in {} of simulations", percent(late)),
            0.0 if sizing => "too many runs with no deadline are slow".into(),
            0.0 => "a job is late too often".into(),
            late => format!("a job is late in {} of simulations, too near the limit to rely on", percent(late)),
        };
        format!("; with {}, {why}", fewest - 1)
    });
    let level = super::phrases::todays_level(assumptions)
        .map(|level| format!(". That keeps {level}; review says how many would keep them on time"));
    let more = one_fewer.unwrap_or_default() + &level.unwrap_or_default();
    Some(format!("{fewest}{of_pool} is the fewest found to do{more}"))
}
