//! The nodes that can go, once the recommended settings are made.

use super::YEARS_AHEAD;
use super::actions::{Ends, monthly_cost};
use super::advice::Advice;
use crate::answer::{Action, Fix};
use crate::judge::{Depth, Judge, Standard};
use crate::model::{Pool, PoolId, Scenario};
use crate::search::{Boundary, steps_past};

/// A pool that retires is judged so many years before its last day.
const A_DAY: f64 = 1.0 / 365.0;

/// The pools whose nodes go first: those that cost most for what they offer, or else retire first, or are smallest.
fn in_order_of_release(scenario: &Scenario) -> Vec<String> {
    let whole = scenario.cluster.usable();
    let size = |pool: &Pool| pool.usable.fractions_of(whole).mean();
    let mut pools: Vec<&Pool> = scenario.cluster.pools.iter().filter(|pool| !pool.autoscales()).collect();
    let have_prices = pools.iter().all(|pool| pool.rates.has_running_price());
    let dearness = |pool: &Pool| if have_prices { pool.rates.per_hour().unwrap_or(0.0) / size(pool) } else { 0.0 };
    let last_day = |pool: &Pool| pool.lifecycle.retires.unwrap_or(jiff::civil::Date::MAX);
    pools.sort_by(|a, b| {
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

impl Advice {
    /// Releases what is not needed in a year either. Nodes that are owned stay if they are needed within the horizon.
    pub fn release(&mut self) {
        let before = self.state().scenario.clone();
        let is_sure = before.jobs.iter().all(|job| !job.has_unknown_size(&before.cluster) || !before.is_on_schedule());
        let lasts = self.outlook.runs_out_in_months.is_none_or(|months| f64::from(months) > 12.0 * YEARS_AHEAD);
        if !self.fits || self.enlarged.is_some() || !is_sure || !lasts || self.outlook.headroom == 0.0 {
            return;
        }
        let judge = Judge::new(Standard::SIZING);
        let mut smaller = before.clone();
        for name in in_order_of_release(&before) {
            let Some(id) = pool_named(&smaller, &name) else { continue };
            let pool = smaller.cluster.pools[id].clone();
            let Some(kept) = self.fewest_kept(&judge, &smaller, &pool) else { continue };
            let Some(without) = smaller.with_count(id, kept).filter(|own| judge.passes(own, Depth::Probe)) else {
                continue;
            };
            let nodes = pool.count - kept;
            self.actions.push(Action {
                recommended: true,
                slower: Ends::of(&smaller).slower_in(&without, &[]),
                fewest_nodes: Some(without.cluster.node_total()),
                nodes_saved: nodes,
                monthly_saving: monthly_cost(&pool, nodes),
                ..Action::plain(Fix::ReleaseNodes { pool: name, nodes })
            });
            smaller = without;
        }
        if smaller.cluster.node_total() < before.cluster.node_total() {
            let (state, outlook) = self.with_scenario(smaller);
            self.changed = Some(state);
            self.outlook = outlook;
        }
    }

    /// The nodes of the pool that must stay, if that is fewer than it has.
    fn fewest_kept(&self, judge: &Judge, scenario: &Scenario, pool: &Pool) -> Option<u32> {
        let years = if pool.rates.hourly.is_some() { YEARS_AHEAD } else { self.horizon.years.max(YEARS_AHEAD) };
        let until_it_retires = pool.lifecycle.retires.and_then(|day| scenario.years_until(day));
        let years = until_it_retires.map_or(years, |retires| years.min(retires - A_DAY).max(0.0));
        let later = scenario.after_years(years, self.horizon.growth)?;
        let id = pool_named(&later, &pool.name)?;
        let passes = |count, depth| {
            later.with_count(id, count).and_then(less_a_spare).is_some_and(|own| judge.passes(&own, depth))
        };
        let growth = (1.0 + self.horizon.growth).powf(years);
        let guess = (f64::from(pool.count) * growth / (1.0 + self.outlook.headroom)) as u32;
        Boundary::within(0..=pool.count - 1).near(guess).looking_past(steps_past(scenario)).least(passes)
    }
}
