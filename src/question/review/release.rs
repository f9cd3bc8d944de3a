//! The nodes that can go, once the recommended settings are made.

use super::YEARS_AHEAD;
use super::actions::monthly_cost;
use super::advice::{Advice, lasts};
use crate::answer::{Action, Doubt, Fix, Verdict};
use crate::judge::{Depth, Judge, Standard};
use crate::model::{Caveat, Change, Job, JobKind, Millis, Pool, PoolId, Property, Scenario, Setting};
use crate::question::slower::Ends;
use crate::search::{Boundary, steps_past};
use crate::sorting::StableSort;

/// A pool that retires is judged so many years before its last day.
const A_DAY: f64 = 1.0 / 365.0;

/// A shorter history may have missed the busiest days.
const FEWEST_DAYS: u32 = 14;

/// Why the load is too little known for any node to go.
fn doubt(scenario: &Scenario, today: &Verdict) -> Option<Doubt> {
    let has_caveat = |topic| today.caveat_topics().contains(&topic);
    let lacks_a_size = |job: &Job| job.has_unknown_size(&scenario.cluster) || job.has_no_size(scenario.cluster.manager);
    match &scenario.period.trace {
        // A day that has begun counts, as a history starts and ends with a run and not at midnight.
        Some(trace) if trace.time_covered() <= Millis::DAY * (FEWEST_DAYS - 1) => {
            Some(Doubt::ShortHistory { covered_s: trace.time_covered().as_seconds().round(), days_needed: FEWEST_DAYS })
        }
        None if scenario.has_mean_sizes() => Some(Doubt::NoHistory),
        _ if has_caveat(Caveat::MISSING_RUNS) => Some(Doubt::MissingRuns),
        _ if has_caveat(Caveat::UNKNOWN_SIZES) => Some(Doubt::UnknownSizes),
        _ => (scenario.is_on_schedule() && scenario.jobs.iter().any(lacks_a_size)).then_some(Doubt::UnknownSizes),
    }
}

/// The pools whose nodes go first: those that cost most for what they offer, or else retire first, or are smallest.
fn in_order_of_release(scenario: &Scenario) -> Vec<String> {
    let whole = scenario.cluster.usable();
    let size = |pool: &Pool| pool.usable.fractions_of(whole).mean();
    let mut pools: Vec<&Pool> = scenario.cluster.pools.iter().filter(|pool| !pool.autoscales()).collect();
    let have_prices = pools.iter().all(|pool| pool.rates.has_running_price());
    let dearness = |pool: &Pool| if have_prices { pool.rates.per_hour().unwrap_or(0.0) / size(pool) } else { 0.0 };
    let last_day = |pool: &Pool| pool.lifecycle.retires.unwrap_or(jiff::civil::Date::MAX);
    pools.order_by(|a, b| {
        dearness(b).total_cmp(&dearness(a)).then(last_day(a).cmp(&last_day(b))).then(size(a).total_cmp(&size(b)))
    });
    pools.into_iter().map(|pool| pool.name.clone()).collect()
}

fn pool_named(scenario: &Scenario, name: &str) -> Option<PoolId> {
    scenario.cluster.pools.ids().find(|&pool| scenario.cluster.pools[pool].name == name)
}

/// Without one node of the largest pool, unless the scenario has spares of its own or an autoscaler to replace it.
fn less_a_spare(scenario: Scenario) -> Option<Scenario> {
    let pool = scenario.cluster.main_pool();
    let largest = &scenario.cluster.pools[pool];
    if scenario.search.spare > 0 || largest.autoscales() {
        Some(scenario)
    } else {
        scenario.with_count(pool, largest.count - 1)
    }
}

/// A stream with dynamic allocation holds its maximum today, and nothing says that it could do with less.
fn with_streams_at_their_most(scenario: &Scenario) -> Scenario {
    let raised =
        scenario.jobs.entries().filter(|(_, job)| job.timing.kind() == JobKind::Stream).filter_map(|(id, job)| {
            let most = job.today.dynamic.filter(|dynamic| dynamic.stand_in().is_none())?.maximum?;
            Some(Change::Set(Some(id), Property::MinExecutors, Setting::Count(most)))
        });
    let changes: Vec<Change> = raised.collect();
    if changes.is_empty() { scenario.clone() } else { scenario.with(changes) }
}

struct Release {
    actions: Vec<Action>,
    left: Scenario,
    /// For how long what is left was seen to do.
    years: f64,
}

impl Advice {
    /// Releases what is not needed in a year either. Nodes that are owned stay if they are needed within the horizon.
    ///
    /// Returns why it releases none, where nodes seem to be spare and the load is too little known.
    pub fn release(&mut self, today: &Verdict) -> Option<Doubt> {
        let before = self.state().scenario.clone();
        let lasts_a_year = self.outlook.runs_out_in_months.is_none_or(|months| f64::from(months) > 12.0 * YEARS_AHEAD);
        if !self.fits || self.enlarged.is_some() || !lasts_a_year || self.outlook.headroom == 0.0 {
            return None;
        }
        if let Some(doubt) = doubt(&self.today.scenario, today) {
            let seem_spare = self.outlook.fewest_nodes.is_some_and(|fewest| fewest + 1 < before.cluster.node_total());
            return (seem_spare && !before.cluster.autoscales()).then_some(doubt);
        }
        // Executors grow in whole steps, so a load may fail in some month and pass in a later one. Then more nodes stay.
        for margin in (0..).map(|doublings| (1 << doublings) - 1) {
            let Release { actions, left, years } = self.release_beyond(&before, margin);
            if actions.is_empty() {
                break;
            }
            // The fewest nodes of a lone pool do not depend on how many it has.
            let is_known = before.cluster.pools.len() == 1 && self.state().fewest <= Some(left.cluster.node_total());
            let fewest = if is_known { self.state().fewest } else { super::fewest(&left) };
            let (state, outlook) = self.with_scenario(left, fewest);
            if lasts(&outlook) >= lasts(&self.outlook).min((12.0 * years) as u32) {
                self.actions.extend(actions);
                self.changed = Some(state);
                self.outlook = outlook;
                break;
            }
        }
        None
    }

    /// Each pool keeps a `margin` of nodes beyond those that must stay.
    fn release_beyond(&self, scenario: &Scenario, margin: u32) -> Release {
        let judge = Judge::new(Standard::RELEASE);
        let mut release = Release { actions: Vec::new(), left: scenario.clone(), years: f64::INFINITY };
        for name in in_order_of_release(scenario) {
            let left = &release.left;
            let Some(id) = pool_named(left, &name) else { continue };
            let pool = &left.cluster.pools[id];
            let kept = self.fewest_kept(&judge, left, pool).map(|fewest| fewest + margin);
            let Some(kept) = kept.filter(|&kept| kept < pool.count) else { continue };
            let Some(without) = left.with_count(id, kept).filter(|own| judge.passes(own, Depth::Probe)) else {
                continue;
            };
            let nodes = pool.count - kept;
            let years = self.years_kept(left, pool);
            release.years = release.years.min(years);
            release.actions.push(Action {
                recommended: true,
                slower: Ends::of(left).slower_in(&without, &[]),
                fewest_nodes: Some(without.cluster.node_total()),
                nodes_saved: nodes,
                monthly_saving: monthly_cost(pool, nodes),
                kept_for_months: left.grows(self.horizon.growth).then_some((12.0 * years) as u32),
                ..Action::plain(Fix::ReleaseNodes { pool: name, nodes })
            });
            release.left = without;
        }
        release
    }

    /// For how long the nodes of the pool that stay must do.
    fn years_kept(&self, scenario: &Scenario, pool: &Pool) -> f64 {
        let years = if pool.rates.hourly.is_some() { YEARS_AHEAD } else { self.horizon.years.max(YEARS_AHEAD) };
        let until_it_retires = pool.lifecycle.retires.and_then(|day| scenario.years_until(day));
        until_it_retires.map_or(years, |retires| years.min(retires - A_DAY).max(0.0))
    }

    /// The nodes of the pool that must stay, if that is fewer than it has.
    fn fewest_kept(&self, judge: &Judge, scenario: &Scenario, pool: &Pool) -> Option<u32> {
        let years = self.years_kept(scenario, pool);
        let later = with_streams_at_their_most(scenario).after_years(years, self.horizon.growth)?;
        let id = pool_named(&later, &pool.name)?;
        let passes = |count, depth| {
            later.with_count(id, count).and_then(less_a_spare).is_some_and(|own| judge.passes(&own, depth))
        };
        let growth = (1.0 + self.horizon.growth).powf(years);
        let for_today = match self.state().fewest {
            Some(fewest) if scenario.cluster.pools.len() == 1 => f64::from(fewest),
            _ => f64::from(pool.count) / (1.0 + self.outlook.headroom),
        };
        let guess = (for_today * growth) as u32 + 1;
        Boundary::within(0..=pool.count - 1).near(guess).looking_past(steps_past(scenario)).least(passes)
    }
}
