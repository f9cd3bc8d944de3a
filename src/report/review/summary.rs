//! A review's first line.

use crate::answer::{Action, ActionKind, Binding, Code, Doubt, Fix, Outlook, Review};
use crate::report::bill::money;
use crate::report::lateness::time;
use crate::report::{fixes, phrases, timeline, timetable};
use crate::words::{self, capitalised, count, percent};

/// How full it is, the verdict, the outlook and the ask.
pub fn summary(review: &Review) -> String {
    let fullness = super::fullness::fullness(review);
    let basis = match fullness.as_ref().filter(|_| review.verdict.is_on_schedule()) {
        Some(_) => String::new(),
        None => format!(" {}", phrases::basis(&review.today.assumptions)),
    };
    let mut sentences: Vec<String> = fullness.into_iter().chain([state(review, &basis)]).collect();
    let is_full = review.verdict.slow_runs().next().is_some()
        && review.outlook.runs_out_in_months.is_none_or(|months| months < 2);
    if review.fits() && !is_full {
        sentences.push(format!("{}.", capitalised(&future(review, &review.outlook))));
    }
    let withheld =
        review.no_release.map(|doubt| format!("Some nodes seem spare, but no release is urged: {}.", why_not(doubt)));
    if withheld.is_none() || recommended(review).is_some() {
        sentences.push(format!("{}{}.", capitalised(&ask(review)), later_orders(review).unwrap_or_default()));
    }
    let is_overdue = review.verdict.warnings.iter().any(|warning| warning.code == Code::OrderOverdue);
    sentences.extend(is_overdue.then(|| "That order is overdue.".into()).into_iter().chain(withheld));
    if let Some(put_off) = put_off(review) {
        sentences.push(put_off);
    } else if releases(review)
        && let Some(together) = &review.together
    {
        sentences.push(format!("After that, {}.", future(review, together)));
    }
    sentences.join(" ")
}

/// For how long the advice puts off the day on which nodes must be added, where it has a timetable.
fn put_off(review: &Review) -> Option<String> {
    review.actions.iter().find(|action| action.recommended && matches!(action.change, Fix::Retime { .. }))?;
    let (sooner, after) = (review.outlook.runs_out_in_months?, review.together.as_ref()?);
    let Some(later) = after.runs_out_in_months else {
        return Some("With that timetable, nothing need be bought for ten years.".into());
    };
    let until = after.runs_out.as_deref().map(|date| format!(", to {}", phrases::month(date))).unwrap_or_default();
    (later > sooner)
        .then(|| format!("The timetable puts the purchase off by {}{until}.", count(later - sooner, "month")))
}

fn why_not(doubt: Doubt) -> String {
    match doubt {
        Doubt::ShortHistory { covered_s, days_needed } => {
            format!("the history covers {}, and that takes {days_needed} days", time(covered_s))
        }
        Doubt::NoHistory => "the sizes come from a list, and its runs are not replayed".into(),
        Doubt::MissingRuns => "the history lacks runs".into(),
        Doubt::UnknownSizes => "the size of some jobs is not known".into(),
    }
}

/// How today's settings fare. `basis` is empty, or starts with a space.
fn state(review: &Review, basis: &str) -> String {
    if !review.fits() {
        let missed = review.verdict.blocking().filter(|problem| problem.code == Code::DeadlinesMissed);
        let late: Vec<&String> = missed.filter_map(|problem| problem.job.as_ref()).collect();
        return match &late[..] {
            [] => format!("Today's settings do not fit{basis}."),
            [job] => format!("Deadlines are missed{basis} by {job}."),
            _ => format!("Deadlines are missed{basis} by {}.", count(late.len(), "job")),
        };
    }
    let has_deadlines = review.today.over_time.iter().flat_map(|own| &own.jobs).any(timeline::has_deadline);
    match timeline::slow_runs(&review.verdict) {
        Some(slow) if has_deadlines && seldom_late(review).is_none() => {
            format!("Every deadline holds{basis}, but the cluster is too full: {slow}.")
        }
        Some(slow) => format!("The cluster is too full{basis}: {slow}."),
        None if let Some(late) = seldom_late(review) => format!("Deadlines hold{basis}, though {late}."),
        None if has_deadlines => format!("Every deadline holds{basis}."),
        None => format!("Today's settings fit{basis}."),
    }
}

/// In a history, a miss that the confidence allows has still happened.
fn seldom_late(review: &Review) -> Option<String> {
    let assumptions = &review.today.assumptions;
    let jobs = review.today.over_time.iter().flat_map(|own| &own.jobs).filter(|job| timeline::has_deadline(job));
    let latest =
        jobs.max_by(|a, b| a.late.total_cmp(&b.late)).filter(|job| job.late > 0.0 && assumptions.on_time.is_some())?;
    let allowed = percent(1.0 - assumptions.confidence);
    Some(format!(
        "{} of the runs of {} are late, where {allowed} is allowed",
        words::percent_up(latest.late),
        latest.name
    ))
}

pub fn releases(review: &Review) -> bool {
    review.actions.iter().any(|action| action.kind == ActionKind::Release)
}

/// The first order is seldom the whole of the ask.
fn later_orders(review: &Review) -> Option<String> {
    let (purchase, best) = super::purchase(review)?;
    let later = Some(&best.orders[1..]).filter(|later| !later.is_empty())?;
    let cost = best.orders.iter().map(|order| order.cost).sum::<Option<f64>>();
    Some(format!(
        "; with {} that makes {} nodes{}",
        count(later.len(), "later order"),
        best.nodes?,
        cost.map(|cost| format!(", for {} before running costs", money(&purchase.terms.currency, cost, 0)))
            .unwrap_or_default()
    ))
}

pub fn future(review: &Review, outlook: &Outlook) -> String {
    let rate =
        if review.growth > 0.0 { format!("at {} growth a year ", percent(review.growth)) } else { String::new() };
    let when = |months: u32| outlook.runs_out.as_deref().map_or_else(|| count(months, "month"), phrases::month);
    match (outlook.runs_out_in_months, &outlook.retiring) {
        (Some(0), _) if outlook.disks_fill => "the disks are too few for the data".into(),
        (Some(months), None) if outlook.disks_fill => format!("the data outgrows the disks in {}", when(months)),
        (Some(months), Some(pool)) => format!("the cluster runs out in {}, when pool {pool} retires", when(months)),
        (Some(months @ 2..), _) => format!("{rate}the cluster runs out in {}", when(months)),
        (Some(1), _) => format!("{rate}the cluster runs out within a month{}", bound_by(outlook)),
        _ if outlook.headroom == 0.0 => format!("there is no room to grow{}", bound_by(outlook)),
        _ if review.forecast.windows(2).all(|months| months[0].load == months[1].load) => {
            format!("the load can grow by {}", phrases::room(outlook.headroom))
        }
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
            let more_in_a_year = review.fewest_nodes_on_time_in_a_year.filter(|later| later > in_all);
            let later = more_in_a_year.map(|later| format!("; after a year of growth it takes {later}"));
            let price = price(review, change);
            format!("to keep them on time, {change}{price}, for {in_all} in all{}", later.unwrap_or_default())
        }
        Some(action) => format!("to keep them on time, {}", action.change),
        None => "no number of nodes would keep them on time, so look at their own settings and limits".into(),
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

/// What nodes that come or go cost, to follow the words for them. It is empty for other changes, and with no price.
fn price(review: &Review, change: &Fix) -> String {
    let shown = |amount| money(&review.cost.currency, amount, 0);
    let monthly = |name: &String, nodes: u32| {
        let pool = review.today.assumptions.pools.iter().find(|pool| pool.name == *name)?;
        let bill = review.cost.pools.iter().find(|bill| bill.name == *name && bill.nodes.is_none())?;
        Some(shown((bill.cost? + bill.fee.unwrap_or(0.0)) * f64::from(nodes) / f64::from(pool.count)))
    };
    let price = match change {
        Fix::Order { cost: Some(cost), .. } => Some(format!(" for {}", shown(*cost))),
        Fix::Order { pool: Some(pool), nodes, .. } | Fix::AddNodes { pool, nodes } => {
            monthly(pool, *nodes).map(|cost| format!(" ({cost} a month to run)"))
        }
        Fix::ReleaseNodes { pool, nodes } => monthly(pool, *nodes).map(|cost| format!(" ({cost} a month)")),
        _ => None,
    };
    price.unwrap_or_default()
}

/// An action in a few words.
fn brief(review: &Review, action: &Action) -> String {
    let jobs = match &action.settings[..] {
        [(job, _)] => job.clone(),
        settings => count(settings.len(), "job"),
    };
    match (&action.change, action.kind) {
        (Fix::Order { option, nodes, .. }, _) => {
            format!("order {}{}", fixes::ordered(*nodes, option.as_deref()), price(review, &action.change))
        }
        (Fix::Move { .. } | Fix::Reschedule { .. }, _) => format!("move {jobs}"),
        (Fix::Retime { jobs }, _) => timetable::in_brief(jobs),
        (Fix::Resize { .. }, _) => format!("resize the executors of {jobs}"),
        (_, ActionKind::RightSize) => format!("shrink {jobs}"),
        (Fix::Gang { jobs }, _) => format!("start {} as gangs", count(jobs.len(), "job")),
        (Fix::Retry { jobs, .. }, _) => format!("retry the runs of {}", count(jobs.len(), "job")),
        (Fix::DriversOnDemand { .. }, _) => "keep drivers off spot nodes".into(),
        (Fix::Queue { .. }, _) => "put a queue in the place of a quota".into(),
        (_, ActionKind::Queue) => "raise a queue's or a quota's limit".into(),
        (change, _) => format!("{change}{}", price(review, change)),
    }
}

/// The recommended actions that are for now, and the first later order. `None` where there is neither.
fn recommended(review: &Review) -> Option<String> {
    let mut now = Vec::new();
    let mut later = Vec::new();
    for action in review.actions.iter().filter(|action| action.recommended && !action.with_the_order) {
        match &action.change {
            Fix::Order { by, in_months: months @ 1.., .. } => {
                later.push(format!("{} {}", brief(review, action), fixes::by_when(by.as_deref(), *months)));
            }
            _ => now.push(brief(review, action)),
        }
    }
    let mut text = match later.first() {
        None if now.is_empty() => return None,
        None => format!("{} now", words::all_of(&now)),
        Some(later) if now.is_empty() => later.clone(),
        Some(later) => format!("{} now, and {later}", words::all_of(&now)),
    };
    if review.actions.iter().any(|action| action.with_the_order) {
        text += ", with a higher limit of a queue or a quota";
    }
    Some(text)
}

fn ask(review: &Review) -> String {
    match (cure(review), recommended(review)) {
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
