//! Are we full, who uses what at what cost, when do we run out, and what do we change?
//!
//! `holdings` measures what jobs and queues hold, and `holders` ranks and charges them. `outlook` finds the room that is
//! left and when it ends. The `advice` is then built in steps, each on the scenario that the one before leaves:
//!
//! 1. Where today's settings do not fit, the fixes of `check`. Where they do, the `savings` that need fewer nodes.
//! 2. A better timetable, from `retime`.
//! 3. Higher limits, where growth meets a quota or a queue's limit first.
//! 4. A `release` of the nodes that are not needed.
//! 5. The `orders` for those that will be.

mod actions;
mod advice;
mod days;
mod grid;
mod holders;
mod holdings;
mod orders;
mod outlook;
mod release;
mod retime;
mod savings;
#[cfg(test)]
mod tests;
mod weeks;

use advice::Advice;
pub use grid::grid;
use holders::Holders;
use holdings::Holdings;

use super::{check, describe, diagnosis};
use crate::answer::{Code, Command, Comparison, Review, Verdict};
use crate::cost::bill::bill;
use crate::judge::{Judge, Standard};
use crate::model::{Allowance, Scenario};
use crate::search::{Progress, fewest_nodes};

/// How many times `review` reports progress.
pub const REVIEW_STAGES: u64 = 3;
/// Nodes are kept, or added, for this long past the time that needs them.
const YEARS_AHEAD: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct Horizon {
    /// Each year, as a fraction.
    pub growth: f64,
    /// Nothing is ordered for a time beyond these.
    pub years: f64,
    pub lead_days: u32,
}

/// What a review asks of a sheet of hardware.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub years: f64,
    /// When today's settings run out, in years.
    pub short_from: Option<f64>,
    /// The name of the only option to size.
    pub only: Option<&'a str>,
}

/// Compares additions to a scenario.
pub type Shop<'a> = &'a (dyn Fn(&Scenario, Wanted<'_>) -> Option<Comparison> + Sync);

/// The fewest nodes of its largest pool.
fn fewest(scenario: &Scenario) -> Option<u32> {
    fewest_nodes(&Judge::new(Standard::SIZING), scenario)
}

/// The whole cluster's nodes, where its largest pool has so many.
fn in_all(scenario: &Scenario, count: Option<u32>) -> Option<u32> {
    Some(count? + scenario.cluster.nodes_beside(scenario.cluster.main_pool()))
}

pub fn review(stated: &Scenario, horizon: Horizon, shop: Shop<'_>, progress: Progress<'_>) -> Review {
    progress("judging today's settings");
    let mut timed = None;
    let (mut today, fixes) =
        check::with_fixes(stated, |judged| timed = Some((judged.for_sizing(), Holdings::over_time(judged))));
    let (scenario, holdings) = timed.unwrap_or_else(|| (stated.clone(), Holdings::at_once(stated, &today)));
    today.assumptions.held_to_today = describe::held_to_today(&scenario);

    progress("trying changes");
    let strict = scenario.with_allowance(Allowance::default());
    let has_allowance = !today.assumptions.held_to_today.is_empty();
    let (needed, on_time) = rayon::join(|| fewest(&scenario), || has_allowance.then(|| fewest(&strict)));
    let on_time = on_time.unwrap_or(needed);
    let is_slow = today.fits() && today.verdict.slow_runs().next().is_some();
    let (outlook, mut advice) = rayon::join(
        || outlook::of(&scenario, needed, horizon.growth, today.fits()),
        || {
            let mut advice = Advice::new(&scenario, needed, horizon);
            if !today.fits() {
                advice.mend(fixes);
            } else if is_slow {
                advice.end_slow_runs(&strict, on_time);
            } else {
                advice.save_nodes();
            }
            advice.offer_steering(needed, today.fits());
            advice
        },
    );

    progress("looking ahead");
    advice.look_ahead(&outlook, today.fits());
    let timetable = advice.retime(today.fits(), is_slow.then_some((&strict, on_time)));
    advice.raise_limits();
    let no_release = if is_slow { None } else { advice.release(&today.verdict) };
    let on_time_in_a_year = advice.on_time_in_a_year(&strict);
    let purchase = advice.order(shop);
    let mut verdict = Verdict { command: Some(Command::Review), ..today.verdict.clone() };
    let on_fewest = needed.map(|count| scenario.cluster.node_counts().with(scenario.cluster.main_pool(), count));
    verdict.warnings.extend(on_fewest.and_then(|nodes| diagnosis::disks_decide(&scenario, &nodes)));
    let of_sheet = purchase.iter().flat_map(|own| &own.verdict.warnings).filter(|own| own.code == Code::NoPrice);
    verdict.warnings.extend(of_sheet.cloned());
    verdict.warnings.splice(0..0, advice.overdue.take());

    let cost = today.over_time.as_ref().map_or_else(|| bill(stated, None), |over_time| over_time.cost.clone());
    let Holders { teams, users, jobs, idle_cost } = Holders::of(&scenario, &holdings, &cost);
    Review {
        verdict,
        fewest_nodes_on_time: in_all(&scenario, on_time),
        fewest_nodes_on_time_in_a_year: in_all(&scenario, on_time_in_a_year),
        all_runs: today.over_time.as_ref().and_then(|over_time| over_time.all_runs),
        growth: horizon.growth,
        idle_cost,
        cost,
        teams,
        users,
        forecast: outlook::forecast(&scenario, &outlook, &holdings.mean, horizon),
        queues: holdings.queues,
        days: holdings.days,
        weeks: holdings.weeks,
        outlook,
        jobs,
        timetable,
        no_release,
        together: advice.together(),
        as_scenario: advice.as_scenario(),
        actions: advice.ranked_actions(),
        today: today.into(),
        purchase: purchase.map(Box::new),
    }
}
