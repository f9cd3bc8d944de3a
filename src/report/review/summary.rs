//! A review's first line.

use crate::answer::{Action, ActionKind, Binding, Code, Fix, Outlook, Review};
use crate::report::bill::money;
use crate::report::{fixes, phrases, timeline};
use crate::words::{self, capitalised, count, percent};

/// The verdict, the outlook and the ask.
pub fn summary(review: &Review) -> String {
    let (today, basis) = (&review.today, phrases::basis(&review.today.assumptions));
    let late: Vec<&String> = review
        .verdict
        .blocking()
        .filter(|problem| problem.code == Code::DeadlinesMissed)
        .filter_map(|problem| problem.job.as_ref())
        .collect();
    let has_deadlines = today.over_time.iter().flat_map(|own| &own.jobs).any(timeline::has_deadline);
    let state = match &late[..] {
        _ if review.fits()
            && let Some(slow) = timeline::slow_runs(&review.verdict) =>
        {
            let held = if has_deadlines { "every deadline holds, but " } else { "" };
            format!("The cluster is full: {basis}, {held}{slow}.")
        }
        _ if review.fits() && has_deadlines => format!("Every deadline holds {basis}."),
        _ if review.fits() => format!("Today's settings fit {basis}."),
        [] => format!("Today's settings do not fit {basis}."),
        [job] => format!("Deadlines are missed {basis}, by {job}."),
        _ => format!("Deadlines are missed {basis}, by {}.", count(late.len(), "job")),
    };
    let is_full = review.verdict.slow_runs().next().is_some()
        && review.outlook.runs_out_in_months.is_none_or(|months| months < 2);
    let has_future = review.fits() && !is_full;
    let future =
        if has_future { format!(" {}.", capitalised(&future(review, &review.outlook))) } else { String::new() };
    let then = review
        .together
        .as_ref()
        .filter(|_| releases(review))
        .map(|own| format!(" After that, {}.", self::future(review, own)));
    format!(
        "{state}{future} {}{}.{}",
        capitalised(&ask(review)),
        later_orders(review).unwrap_or_default(),
        then.unwrap_or_default()
    )
}

pub fn releases(review: &Review) -> bool {
    review.actions.iter().any(|action| action.kind == ActionKind::Release)
}

/// The first order is seldom the whole of the ask.
fn later_orders(review: &Review) -> Option<String> {
    let purchase = review.purchase.as_ref()?;
    let (_, later) = purchase.ranked().next()?.orders.split_first()?;
    let (last, nodes) = (later.last()?, later.iter().map(|order| order.nodes).sum::<u32>());
    let cost = later.iter().map(|order| order.cost).sum::<Option<f64>>();
    Some(format!(
        "; later orders add {nodes} more {}{}",
        fixes::by_when(last.order_by.as_deref(), 3 * (last.quarter - 1)),
        cost.map(|cost| format!(", for a further {}", money(&purchase.terms.currency, cost, 0))).unwrap_or_default()
    ))
}

pub fn future(review: &Review, outlook: &Outlook) -> String {
    let rate = if review.growth > 0.0 { format!("at {} growth ", percent(review.growth)) } else { String::new() };
    let when = |months: u32| outlook.runs_out.as_deref().map_or_else(|| count(months, "month"), phrases::month);
    match (outlook.runs_out_in_months, &outlook.retiring) {
        (Some(months), Some(pool)) => format!("the cluster runs out in {}, when pool {pool} retires", when(months)),
        (Some(months @ 2..), _) => format!("{rate}the cluster runs out in {}", when(months)),
        (Some(1), _) => format!("{rate}the cluster runs out within a month{}", bound_by(outlook)),
        _ if outlook.headroom == 0.0 => format!("there is no room to grow{}", bound_by(outlook)),
        _ if review.forecast.is_empty() => format!("the load can grow by {}", phrases::room(outlook.headroom)),
        _ => format!("{rate}the cluster lasts for over ten years"),
    }
}

/// A clause that names the job and the pools that end the room, or nothing.
pub fn bound_by(outlook: &Outlook) -> String {
    let Some(Binding { job, pools, is_limit }) = &outlook.bound_by else { return String::new() };
    let place = if *is_limit {
        "a queue's limit or a quota".into()
    } else {
        format!("the nodes of {} {}", if pools.len() > 1 { "pools" } else { "pool" }, words::list(pools, 3))
    };
    match job {
        Some(job) => format!(": {job} is the first to fall short, bound by {place}"),
        None => format!(": the runs are bound by {place}"),
    }
}

/// What it would take for runs that are slow today to be on time, where nothing recommended does that.
fn cure(review: &Review) -> Option<String> {
    review.verdict.slow_runs().next()?;
    let cures = || review.actions.iter().filter(|action| action.ends_slow_runs);
    if !review.fits() || cures().any(|action| action.recommended) {
        return None;
    }
    Some(match cures().next() {
        Some(Action { kind: ActionKind::Buy, change, fewest_nodes: Some(in_all), .. }) => {
            format!("to keep them on time, {change}, for {in_all} in all")
        }
        Some(action) => format!("to keep them on time, {}", action.change),
        None => "no number of nodes would keep them on time, so look at their own settings and limits".into(),
    })
}

/// Whether an order that is urged has at least the nodes that would end the slow runs.
fn order_covers_the_cure(review: &Review) -> bool {
    let changes = || review.actions.iter().map(|action| &action.change);
    changes().any(|cure| {
        let Fix::AddNodes { pool, nodes: needed } = cure else { return false };
        changes()
            .any(|order| matches!(order, Fix::Order { pool: Some(own), nodes, .. } if own == pool && nodes >= needed))
    })
}

/// Nodes that only make it fit may leave runs slow, and a reader must not take them for the whole need.
fn beyond_the_fix(review: &Review) -> Option<String> {
    let added = review.actions.iter().find_map(|action| match action.change {
        Fix::AddNodes { nodes, .. } if action.mends && action.recommended => Some(nodes),
        _ => None,
    })?;
    let fixed = crate::report::node_total(&review.today.assumptions) + added;
    let on_time = review.fewest_nodes_on_time.filter(|&on_time| on_time > fixed)?;
    Some(format!("; keeping all runs on time would take {on_time} in all"))
}

fn ask(review: &Review) -> String {
    let (later, now): (Vec<&Action>, Vec<&Action>) = (review.actions.iter())
        .filter(|action| action.recommended && !action.with_the_order)
        .partition(|action| matches!(action.change, Fix::Order { in_months: 1.., .. }));
    let brief = |action: &&Action| {
        let jobs =
            || if let [(job, _)] = &action.settings[..] { job.clone() } else { count(action.settings.len(), "job") };
        match (&action.change, action.kind) {
            (Fix::Order { option, nodes, .. }, _) => {
                format!("order {}", fixes::ordered(*nodes, option.as_deref()))
            }
            (Fix::Move { .. } | Fix::Reschedule { .. }, _) => format!("move {}", jobs()),
            (Fix::Resize { .. }, _) => format!("resize the executors of {}", jobs()),
            (_, ActionKind::RightSize) => format!("shrink {}", jobs()),
            (_, ActionKind::Queue) => "raise a queue's or a quota's limit".into(),
            (change, _) => change.to_string(),
        }
    };
    let now = Some(words::all_of(&now.iter().map(brief).collect::<Vec<_>>())).filter(|now| !now.is_empty());
    let later = later.first().map(|action| match &action.change {
        Fix::Order { by, in_months, .. } => {
            format!("{} {}", brief(action), fixes::by_when(by.as_deref(), *in_months))
        }
        _ => brief(action),
    });
    let asked = match (now, later) {
        (Some(now), Some(later)) => Some(format!("{now} now, and {later}")),
        (Some(now), None) => Some(format!("{now} now")),
        (None, later) => later,
    };
    let has_limit = review.actions.iter().any(|action| action.with_the_order);
    let asked =
        asked.map(|asked| if has_limit { asked + ", with a higher limit of a queue or a quota" } else { asked });
    match (cure(review), asked) {
        (Some(cure), Some(asked)) if order_covers_the_cure(review) => {
            format!("{cure}. To last beyond today's load, {asked} instead")
        }
        (Some(cure), Some(asked)) => format!("{cure}. Or, to keep only today's level, {asked}"),
        (None, Some(asked)) => asked + &beyond_the_fix(review).unwrap_or_default(),
        (Some(cure), None) => cure,
        (None, None) if review.fits() && review.outlook.headroom == 0.0 => "it holds for today's load only".into(),
        (None, None) if review.fits() && review.outlook.runs_out_in_months.is_some() => {
            "nothing is proposed for now".into()
        }
        (None, None) if review.fits() => "nothing needs to change".into(),
        (None, None) => "no single change was found to mend that, so start from the problems below".into(),
    }
}
