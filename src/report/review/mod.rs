//! A capacity review, for the terminal and for its page.

#[cfg(feature = "cli")]
mod dials;
mod facts;
mod fullness;
mod summary;

#[cfg(feature = "cli")]
pub use dials::load_in_words;
use facts::{main_facts, of_the_advice, of_the_runs};
use summary::{releases, summary};

use super::bill::money;
#[cfg(feature = "cli")]
use super::charts::ReviewCharts;
use super::page::{Block, Table, Tone};
use super::{assumptions, changes, finance, phrases, timeline, timetable};
use crate::answer::{
    Action, ActionKind, Comparison, Fix, Grid, Holder, Offer, QueueUse, Resources, Review, Slower, Week,
};
use crate::words::{capitalised, count, grouped, percent};

const ROWS_ON_A_SCREEN: usize = 5;
/// Whoever brings a history may not know who and what is in it, so the screen names so many users and jobs.
const LARGEST_OF_A_HISTORY: usize = 5;
const USERS_ON_A_PAGE: usize = 50;
const SLOWER_JOBS_NAMED: usize = 2;

/// Gives each action its title, and the settings that take words.
pub fn titled(mut review: Review) -> Review {
    for action in &mut review.actions {
        action.title = capitalised(&action.change.to_string());
        if action.with_the_order {
            action.title += ", when the ordered nodes arrive";
        }
        if action.kind == ActionKind::Release {
            let growth =
                action.kept_for_months.map(|months| format!(" and room for {} of growth", count(months, "month")));
            action.title += &format!(", keeping a spare{}", growth.unwrap_or_default());
        }
        if let Fix::Steer { steering } = &action.change {
            action.title += &format!(". {}", super::levers::costs(steering));
        }
        action.settings = changes::to_copy(&action.change, &action.settings);
    }
    review
}

/// A cluster that fits and must be added to is no all-clear.
fn headline(review: &Review) -> Block {
    let buys = review.actions.iter().any(|action| action.recommended && action.kind == ActionKind::Buy);
    match super::headline(&review.verdict, &summary(review)) {
        Block::Verdict { tone: Tone::Good, text } if buys || review.outlook.headroom == 0.0 => {
            Block::Verdict { tone: Tone::Tight, text }
        }
        as_it_is => as_it_is,
    }
}

pub fn screen(review: &Review) -> Vec<Block> {
    let facts = Block::facts(main_facts(review).into_iter().chain(of_the_advice(review)).chain(of_the_runs(review)));
    let mut blocks = vec![headline(review), Block::problems(review.verdict.blocking(), 2), facts, actions(review)];
    blocks.extend(review.timetable.iter().flat_map(|own| timetable::screen(own, ROWS_ON_A_SCREEN)));
    if review.teams.len() > 1 {
        blocks.push(holders("team, for a month", review, &review.teams, ROWS_ON_A_SCREEN));
    }
    if review.today.assumptions.on_time.is_some() {
        blocks.push(holders("user, for a month", review, &review.users, LARGEST_OF_A_HISTORY));
        blocks.push(holders("job, for a month", review, &review.jobs, LARGEST_OF_A_HISTORY));
    }
    blocks.push(Block::problems(review.verdict.not_blocking(), ROWS_ON_A_SCREEN));
    blocks
}

fn advice(review: &Review) -> Vec<Block> {
    if review.actions.is_empty() {
        return Vec::new();
    }
    let urged = review.actions.iter().filter(|action| action.recommended).map(|action| &action.change);
    let mut blocks = vec![Block::heading("What to change"), actions(review), changes::table(urged, &review.today)];
    for (action, rank) in review.actions.iter().zip(1u32..).filter(|(action, _)| !action.settings.is_empty()) {
        let settings = vec![Block::Commands(action.settings.clone())];
        blocks.push(Block::folded(format!("Settings to paste for action {rank}"), settings));
    }
    blocks.push(Block::facts(of_the_advice(review)));
    blocks.extend(notes_on_actions(&review.actions).map(Block::Text));
    blocks
}

#[cfg(feature = "cli")]
pub fn page(review: &Review, grid: &Grid, charts: &ReviewCharts) -> Vec<Block> {
    let drawn = |charts: &[super::charts::Chart]| charts.iter().cloned().map(Block::Chart).collect::<Vec<_>>();
    let mut blocks = vec![
        headline(review),
        Block::facts(main_facts(review)),
        Block::problems(review.verdict.blocking(), usize::MAX),
    ];
    blocks.extend(advice(review));
    blocks.extend(dials::blocks(review, grid, &charts.service));
    blocks.extend(review.timetable.iter().flat_map(timetable::page));
    blocks.extend([Block::heading("How full it is"), Block::facts(of_the_runs(review))]);
    blocks.extend(drawn(&charts.fullness));
    if !review.weeks.is_empty() {
        blocks.push(Block::heading("Demand by week"));
        blocks.extend(drawn(&charts.weeks));
        blocks.push(Block::folded("Every week", vec![weeks(&review.weeks)]));
    }
    blocks.extend([
        Block::heading("Who holds what"),
        Block::Text(charging(review)),
        holders("team, for a month", review, &review.teams, usize::MAX),
    ]);
    blocks.extend(drawn(&charts.holders));
    blocks.push(holders("user, for a month", review, &review.users, USERS_ON_A_PAGE));
    blocks.push(holders("job, for a month", review, &review.jobs, usize::MAX));
    if !review.queues.is_empty() {
        blocks.extend([Block::heading("Queues and quotas"), queues(&review.queues)]);
        blocks.extend(drawn(&charts.queues));
    }
    blocks.extend((!charts.growth.is_empty()).then(|| Block::heading("When it runs out")));
    blocks.extend(drawn(&charts.growth));
    if let Some((purchase, best)) = purchase(review) {
        blocks.extend(finance::schedule(&purchase.terms, best));
        blocks.extend([finance::parts(&purchase.terms, &[best]), Block::Text(super::purchase::basis(purchase))]);
    }
    blocks.extend(super::bill::blocks(&review.cost, &review.today.assumptions));
    if let Some(over_time) = &review.today.over_time {
        let inside =
            [timeline::jobs(over_time, usize::MAX)].into_iter().chain(super::runtimes::blocks(over_time, usize::MAX));
        blocks.push(Block::folded("Every job's waits and run times", inside.collect()));
    }
    blocks.extend(assumptions(&review.today.assumptions));
    blocks.push(Block::problems(review.verdict.not_blocking(), usize::MAX));
    blocks
}

/// Only what is true of these actions.
fn notes_on_actions(actions: &[Action]) -> Option<String> {
    let any = |is_so: fn(&Action) -> bool| actions.iter().any(is_so);
    let of_settings = actions.iter().filter(|action| ![ActionKind::Buy, ActionKind::Release].contains(&action.kind));
    let notes = [
        (of_settings.count() > 1, "Each change of settings was simulated by itself."),
        (
            any(|own| matches!(own.change, Fix::Order { option: None, .. })),
            "The order lasts for a year past its date. --hardware prices it.",
        ),
    ];
    notes
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, note)| note.to_owned())
        .reduce(|all, note| format!("{all} {note}"))
}

/// With the option that is ordered.
fn purchase(review: &Review) -> Option<(&Comparison, &Offer)> {
    let purchase = review.purchase.as_deref()?;
    Some((purchase, purchase.ranked().next().filter(|best| !best.orders.is_empty())?))
}

fn weeks(weeks: &[Week]) -> Block {
    let row = |week: &Week| {
        vec![
            week.name.clone(),
            super::lateness::time(week.covered_s),
            grouped(week.runs as f64, 0),
            grouped(week.mean.cpu.as_cores(), 0),
            grouped(week.mean.memory.as_gib(), 0),
        ]
    };
    Block::Table(Table::new(
        &["week from", ">covered", ">runs", ">mean cores", ">mean GiB"],
        weeks.iter().map(row),
        usize::MAX,
    ))
}

fn slower(jobs: &[Slower]) -> Option<String> {
    timeline::slower(jobs, SLOWER_JOBS_NAMED).map(|jobs| format!("slower: {jobs}"))
}

/// Saved nodes cost less only once they go, so beside a release their price would be counted twice.
fn saving(review: &Review, action: &Action) -> Option<String> {
    let amount = money(&review.cost.currency, action.monthly_saving.filter(|&saving| saving > 0.0)?, 0);
    if action.kind == ActionKind::Release || action.nodes_saved == 0 || review.today.assumptions.autoscales() {
        return Some(format!("{amount} a month less"));
    }
    (!releases(review)).then(|| format!("{amount} a month less if they go"))
}

fn actions(review: &Review) -> Block {
    let row = |(action, rank): (&Action, u32)| {
        let effects = [
            action.mends.then(|| {
                if action.kind == ActionKind::RightSize {
                    "makes it fit, if the job can do with less"
                } else {
                    "makes it fit"
                }
                .to_owned()
            }),
            action.ends_slow_runs.then(|| "keeps the runs on time".to_owned()),
            (!action.fits).then(|| "arrives after the cluster has run out".to_owned()),
            (action.nodes_saved > 0 && !action.mends && !action.ends_slow_runs && action.kind != ActionKind::Release)
                .then(|| format!("saves {}", count(action.nodes_saved, "node"))),
            saving(review, action),
            if let Fix::Order { cost: Some(cost), .. } = action.change {
                review.purchase.as_ref().map(|own| format!("costs {}", money(&own.terms.currency, cost, 0)))
            } else {
                None
            },
        ];
        let effect = effects.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let plain = match action.kind {
            ActionKind::Buy => "keeps it fitting",
            ActionKind::Release => "still fits",
            ActionKind::Queue => "leaves room to grow",
            _ => "frees room, but no node",
        };
        let is_timed = review.verdict.is_on_schedule() && action.kind != ActionKind::Buy;
        let cost = slower(&action.slower).or(is_timed.then(|| "nobody gets slower".into()));
        vec![
            rank.to_string(),
            if action.recommended { "yes" } else { "optional" }.into(),
            if effect.is_empty() { plain.into() } else { effect },
            cost.map_or(action.title.clone(), |cost| format!("{}; {cost}", action.title)),
        ]
    };
    Block::Table(Table::new(
        &[">rank", "take it", "effect", "action"],
        review.actions.iter().zip(1..).map(row),
        usize::MAX,
    ))
}

fn charging(review: &Review) -> String {
    let time = if review.verdict.is_on_schedule() {
        "that goes as the schedule does"
    } else {
        "in which every job always runs, or takes its turn"
    };
    let if_any = |has: fn(&Holder) -> bool, note| if review.jobs.iter().any(has) { note } else { "" };
    format!(
        "Figures are what containers are allocated, and not what they use, in a month of 730 hours {time}.{}{}",
        if_any(|job| job.cost.is_some(), " A container is charged its largest share of the node that it ran on."),
        if_any(|job| job.cores_used.is_some(), " Use is known only where event logs gave it."),
    )
}

fn holders(title: &str, review: &Review, holders: &[Holder], most: usize) -> Block {
    let row = |holder: &Holder| {
        vec![
            holder.name.clone(),
            holder.team.clone().filter(|_| review.teams.len() > 1).unwrap_or_default(),
            grouped(holder.core_hours, 0),
            grouped(holder.gib_hours, 0),
            holder.cost.map(|cost| money(&review.cost.currency, cost, 0)).unwrap_or_default(),
            holder.cores_used.map(percent).unwrap_or_default(),
            review
                .today
                .jobs
                .iter()
                .find(|job| holder.team.is_some() && job.size.name == holder.name)
                .and_then(|job| Some(percent(job.peak_heap_mib?.as_gib() / job.size.heap_mib.as_gib())))
                .unwrap_or_default(),
        ]
    };
    Block::Table(Table::new(
        &[title, "team", ">core-hours", ">GiB-hours", ">cost", ">cores used", ">heap used at most"],
        holders.iter().map(row),
        most,
    ))
}

fn queues(queues: &[QueueUse]) -> Block {
    let size = |size: Resources| format!("{} cores, {}", grouped(size.cpu.as_cores(), 0), phrases::memory(size.memory));
    let row = |queue: &QueueUse| vec![queue.name.clone(), size(queue.guarantee), size(queue.mean), size(queue.peak)];
    Block::Table(Table::new(
        &["queue or quota", ">guarantee or limit", ">holds on average", ">holds at most"],
        queues.iter().map(row),
        usize::MAX,
    ))
}
