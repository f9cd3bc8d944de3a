//! How full the cluster is, in a sentence.

use crate::answer::{Day, OverTime, Review};
use crate::model::HOURS_IN_A_MONTH;
use crate::report::{node_total, phrases, timeline};
use crate::words::{self, count, decimal};

/// An hour is full if this part of the cores or memory is allocated in its mean. Nodes seldom pack much tighter.
const FULL: f64 = 0.8;
const MOST_STRETCHES_NAMED: usize = 2;
const NIGHT: [usize; 10] = [21, 22, 23, 0, 1, 2, 3, 4, 5, 6];

fn whole_percent(part: f64) -> String {
    if part > 0.0 && part < 0.005 { "under 1%".into() } else { format!("{:.0}%", 100.0 * part) }
}

/// `None` where nothing can be said, as where nothing starts.
pub fn fullness(review: &Review) -> Option<String> {
    let today = &review.today;
    let basis = phrases::basis(&review.today.assumptions);
    let Some(over_time) = &today.over_time else {
        if !today.fits() {
            return None;
        }
        let held = today.account.as_ref()?.utilization;
        let [cores, memory] = [held.cores, held.memory].map(whole_percent);
        return Some(format!("{cores} of the cores and {memory} of the memory are allocated."));
    };
    if today.assumptions.autoscales() {
        let pools = || review.cost.pools.iter();
        let mean = pools().map(|pool| pool.node_hours).sum::<f64>() / HOURS_IN_A_MONTH;
        let most = pools().map(|pool| pool.most_nodes).sum::<u32>();
        let all = node_total(&today.assumptions);
        return Some(format!(
            "It scales up to {most} of its {all} nodes, and has {} on average, {basis}.",
            decimal(mean)
        ));
    }
    let hours: Vec<f64> = review.days.iter().flat_map(|day| &day.hours).flatten().copied().collect();
    let busiest = hours.iter().copied().reduce(f64::max)?;
    let when = match hours.iter().filter(|&&part| part >= FULL).count() {
        0 if over_time.peak.share >= 1.0 => "Full only for minutes at a time".into(),
        0 => format!("Never full: {} allocated in its busiest hour", whole_percent(busiest)),
        full => {
            usual_hours(&review.days, over_time).unwrap_or_else(|| format!("Full for {} in all", count(full, "hour")))
        }
    };
    let overall = whole_percent(hours.iter().sum::<f64>() / hours.len() as f64);
    Some(format!("{when}, and {overall} allocated on average {basis}."))
}

/// The hours of the day that are full on half the days or more. `None` where there are none.
fn usual_hours(days: &[Day], over_time: &OverTime) -> Option<String> {
    let share_of_days = |hour: usize| {
        let parts: Vec<f64> = days.iter().filter_map(|day| *day.hours.get(hour)?).collect();
        parts.iter().filter(|&&part| part >= FULL).count() as f64 / parts.len().max(1) as f64
    };
    let shares: Vec<f64> = (0..24).map(share_of_days).collect();
    let is_full = |hour: usize| shares[hour % 24] >= 0.5;
    let full: Vec<usize> = (0..24).filter(|&hour| is_full(hour)).collect();
    let period = if full.iter().all(|hour| NIGHT.contains(hour)) { "night" } else { "day" };
    let is_always = full.iter().all(|&hour| shares[hour] == 1.0);
    let how_often = match is_always {
        true if days.len() < 2 && over_time.jobs.iter().all(|job| job.schedule.is_none()) => String::new(),
        true => format!(" each {period}"),
        false => format!(" on most {period}s"),
    };
    let stretch = |&first: &usize| {
        let end = (first..first + 24).find(|&hour| !is_full(hour)).unwrap_or(first);
        format!("from {first:02}:00 to {:02}:00", end % 24)
    };
    let stretches: Vec<String> = full.iter().filter(|&&hour| !is_full(hour + 23)).map(stretch).collect();
    let has_clock = timeline::replay(over_time).clock.is_dated;
    match full.len() {
        0 => None,
        24 => Some("Full around the clock".into()),
        hours if stretches.len() > MOST_STRETCHES_NAMED || !has_clock => {
            Some(format!("Full for {}{how_often}", count(hours, "hour")))
        }
        _ => Some(format!("Full {}{how_often}", words::all_of(&stretches))),
    }
}
