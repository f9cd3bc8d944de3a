//! A review's figures, each under a label.

use super::summary::{bound_by, future, releases};
use super::{purchase, slower};
use crate::answer::{OverTime, Review};
use crate::report::bill::{self, money};
use crate::report::{finance, main_pool, node_total, orders, phrases, timeline};
use crate::words::{count, grouped};

type Fact = (&'static str, Option<String>);

fn nodes(review: &Review) -> String {
    let assumptions = &review.today.assumptions;
    let all = node_total(assumptions);
    let now = format!("{all} {}", if assumptions.autoscales() { "at most" } else { "today" });
    let Some(fewest) = review.outlook.fewest_nodes else {
        return format!("{now}, and no number would do with these settings");
    };
    let pool = main_pool(assumptions).filter(|_| assumptions.pools.len() > 1 && fewest != all);
    let of_pool = pool.map(|pool| {
        format!(" ({} {} in pool {})", fewest.abs_diff(all), if fewest > all { "more" } else { "fewer" }, pool.name)
    });
    let spare =
        if assumptions.spare > 0 { format!(" and {}", count(assumptions.spare, "spare")) } else { String::new() };
    let on_time = match review.fewest_nodes_on_time {
        _ if assumptions.held_to_today.is_empty() => String::new(),
        Some(on_time) if on_time == fewest => ", and would keep the runs on time".into(),
        Some(on_time) => format!(", if slow runs stay as slow as today; {on_time} would keep the runs on time"),
        None => ", if slow runs stay as slow as today; no number would keep the runs on time".into(),
    };
    format!("{now}, and {fewest}{} would do with these settings{spare}{on_time}", of_pool.unwrap_or_default())
}

pub fn main_facts(review: &Review) -> [Fact; 4] {
    let idle = review
        .idle_cost
        .map(|cost| format!(", of which {} is for room that stands idle", money(&review.cost.currency, cost, 0)));
    let waiting = |over_time: &OverTime| if over_time.peak.share > 1.0 { ". Some of them wait" } else { "" };
    let of_disks =
        if review.today.assumptions.storage.is_some() { ", for the jobs' work and not for the data" } else { "" };
    [
        ("Nodes", Some(nodes(review))),
        ("Busiest", review.today.over_time.as_deref().map(|own| timeline::peak(own) + waiting(own))),
        (
            "Room to grow",
            review.fits().then(|| phrases::room(review.outlook.headroom) + &bound_by(&review.outlook) + of_disks),
        ),
        ("Cost", Some(bill::total(&review.cost) + &idle.unwrap_or_default())),
    ]
}

pub fn of_the_runs(review: &Review) -> [Fact; 3] {
    [
        ("Runs", review.today.over_time.as_deref().and_then(timeline::all_runs)),
        ("By week", by_week(review)),
        ("Standard", review.verdict.is_on_schedule().then(|| phrases::sizing(&review.today.assumptions))),
    ]
}

pub fn of_the_advice(review: &Review) -> [Fact; 5] {
    let together = review.together.as_ref().map(|own| {
        let fewest = own.fewest_nodes.map(|fewest| format!(", {} would do", count(fewest, "node"))).unwrap_or_default();
        let nodes = if releases(review) { "the nodes that are kept, with a spare," } else { "today's nodes" };
        format!(
            "with the recommended changes simulated together it fits{fewest}, and on {nodes} {}{}",
            future(review, own),
            own.slower.as_deref().and_then(slower).map(|slower| format!("; {slower}")).unwrap_or_default()
        )
    });
    [
        ("Afterwards", together),
        ("First order", purchase(review).and_then(|(purchase, best)| orders::first_in_words(purchase, best))),
        ("Once a year", purchase(review).and_then(|(purchase, best)| orders::yearly(&purchase.terms, best))),
        ("Power", purchase(review).and_then(|(purchase, _)| finance::power(purchase))),
        ("Orders rest on", purchase(review).map(|(purchase, _)| orders::rests_on(purchase))),
    ]
}

/// The lightest and the heaviest week, and that no trend is taken from them.
fn by_week(review: &Review) -> Option<String> {
    let cores = || review.weeks.iter().map(|week| week.mean.cpu);
    let [least, most] = [cores().min()?, cores().max()?].map(|cpu| grouped(cpu.as_cores(), 0));
    let growth = if review.forecast.is_empty() {
        "no growth is assumed, so give yours with --growth"
    } else {
        "growth is as stated"
    };
    Some(format!("{least} to {most} cores are asked for on average; no trend is fitted, and {growth}"))
}
