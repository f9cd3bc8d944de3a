//! The actions of a review, and the scenario that the recommended ones lead to.

use super::actions::kind;
use super::{Horizon, YEARS_AHEAD, fewest, outlook};
use crate::answer::{Action, ActionKind, Fix, Outlook, Problem};
use crate::judge::{Depth, Judge, Standard};
use crate::model::{JobId, Load, Scenario};
use crate::question::slower::Ends;
use crate::remedy::lift::{self, Lift};
use crate::remedy::{Proposal, Prover, nodes, steer};
use crate::search::{Boundary, fewest_in};
use crate::sorting::StableSort;

/// Today's scenario with some changes.
#[derive(Clone)]
pub struct State {
    pub scenario: Scenario,
    /// The fewest nodes of its largest pool.
    pub fewest: Option<u32>,
    /// The jobs whose schedules have moved, and by how many minutes.
    pub moved: Vec<(JobId, i32)>,
}

pub struct Advice {
    pub(super) horizon: Horizon,
    pub(super) today: State,
    /// When today's runs end.
    pub(super) ends: Ends,
    pub(super) actions: Vec<Action>,
    /// After the recommended changes of settings, and any release. `None` while there are none.
    pub(super) changed: Option<State>,
    /// The outlook of that state, or of today's. It is known from `look_ahead` on.
    pub(super) outlook: Outlook,
    /// With the nodes that it needs now, as TOML, where no setting is enough.
    pub(super) enlarged: Option<String>,
    /// Whether the recommended actions leave a scenario that fits.
    pub(super) fits: bool,
    /// The warning that its order is late.
    pub(super) overdue: Option<Problem>,
}

impl Advice {
    pub fn new(today: &Scenario, fewest: Option<u32>, horizon: Horizon) -> Self {
        Self {
            horizon,
            today: State { scenario: today.clone(), fewest, moved: Vec::new() },
            ends: Ends::of(today),
            actions: Vec::new(),
            changed: None,
            outlook: Outlook::default(),
            enlarged: None,
            fits: true,
            overdue: None,
        }
    }

    pub(super) fn state(&self) -> &State {
        self.changed.as_ref().unwrap_or(&self.today)
    }

    /// The month in which the room ends, if that is within the horizon.
    pub(super) fn due(&self) -> Option<u32> {
        self.outlook.runs_out_in_months.filter(|&months| self.fits && f64::from(months) < 12.0 * self.horizon.years)
    }

    /// The present state with this scenario, and its outlook.
    pub(super) fn with_scenario(&self, scenario: Scenario, fewest: Option<u32>) -> (State, Outlook) {
        let state = State { fewest, scenario, moved: self.state().moved.clone() };
        let outlook = outlook::of(&state.scenario, state.fewest, self.horizon.growth, true);
        (state, outlook)
    }

    /// Each of the fixes is enough, and the first is recommended. Nodes are bought only where nothing else is enough.
    pub fn mend(&mut self, mut fixes: Vec<Proposal>) {
        // A review looks for the best timetable, and not for the least that is enough.
        fixes.retain(|own| !matches!(own.fix, Fix::Retime { .. }));
        let is_free =
            |own: &Proposal| matches!(kind(&own.fix), ActionKind::Reschedule | ActionKind::Retune | ActionKind::Queue);
        if fixes.iter().any(is_free) {
            fixes.retain(|own| kind(&own.fix) != ActionKind::Buy);
        }
        self.fits = !fixes.is_empty();
        // A cut slows a job or starves it of memory, so it is urged only where nothing else is enough.
        let first = fixes.iter().position(|own| kind(&own.fix) != ActionKind::RightSize).unwrap_or(0);
        for (position, proposal) in fixes.into_iter().enumerate() {
            let scenario = proposal.made_on(&self.today.scenario);
            let action =
                Action { recommended: position == first, mends: true, ..Action::of(&proposal, &scenario, &self.ends) };
            if action.kind == ActionKind::Buy {
                self.enlarged = action.recommended.then(|| scenario.to_toml());
                self.actions.push(action);
                continue;
            }
            let state = State { fewest: fewest(&scenario), scenario, moved: proposal.moved };
            self.actions.push(action.saving(&self.today.scenario, self.today.fewest, state.fewest));
            if position == first {
                self.changed = Some(state);
            }
        }
    }

    /// Settings with which every run is on time on today's nodes, or failing those, the nodes that it would take.
    /// `strict` has no allowance for what is slow, and needs `on_time` nodes in its largest pool.
    pub fn end_slow_runs(&mut self, strict: &Scenario, on_time: Option<u32>) {
        self.save_nodes_of(&State { scenario: strict.clone(), fewest: on_time, moved: Vec::new() });
        self.actions.iter_mut().for_each(|action| action.ends_slow_runs = true);
        if self.changed.is_some() {
            return;
        }
        // What is not enough to end them may still make room at today's level.
        self.save_nodes();
        let pool = &strict.cluster.pools[strict.cluster.main_pool()];
        if let Some(nodes @ 1..) = on_time.map(|count| count.saturating_sub(pool.count)) {
            let action = Action::plain(Fix::AddNodes { pool: pool.name.clone(), nodes });
            self.actions.push(Action { ends_slow_runs: true, ..action.saving(strict, None, on_time) });
        }
    }

    /// Where only nodes would end slow runs: the largest pool's fewest that still do after a year of growth.
    pub fn on_time_in_a_year(&self, strict: &Scenario) -> Option<u32> {
        let takes_nodes = self.actions.iter().any(|action| action.ends_slow_runs && action.kind == ActionKind::Buy);
        if !takes_nodes || !strict.grows(self.horizon.growth) {
            return None;
        }
        fewest(&strict.grown(Load::after(YEARS_AHEAD, self.horizon.growth)))
    }

    /// Steering with which today's executors start on fewer nodes than `fewest`, or where they do not fit, on today's.
    /// It has costs that no simulation shows, so it is offered and never urged.
    pub fn offer_steering(&mut self, fewest: Option<u32>, fits: bool) {
        let today = &self.today.scenario;
        let pool = today.cluster.main_pool();
        let steered = || {
            let count = if fits { fewest?.checked_sub(1)? } else { today.cluster.pools[pool].count };
            let proposal = steer::onto(today, today.cluster.node_counts().with(pool, count))?;
            let judge = Judge::new(Standard::SIZING);
            let steered = Some(proposal.made_on(today)).filter(|steered| judge.passes(steered, Depth::Confirm))?;
            let needed = fewest_in(&judge, &steered, pool, Boundary::within(0..=count).near(count))?;
            Some(Action { mends: !fits, ..Action::of(&proposal, &steered, &self.ends) }.saving(
                today,
                fewest,
                Some(needed),
            ))
        };
        self.actions.extend(steered());
    }

    /// Finds the outlook of the changed settings. What needs fewer nodes today is not urged if it runs out sooner.
    pub fn look_ahead(&mut self, today: &Outlook, fits_today: bool) {
        self.outlook = today.clone();
        let Some(changed) = &self.changed else { return };
        let outlook = outlook::of(&changed.scenario, changed.fewest, self.horizon.growth, true);
        let is_needed = !fits_today || self.actions.iter().any(|action| action.ends_slow_runs && action.recommended);
        if is_needed || lasts(&outlook) >= lasts(today) {
            self.outlook = outlook;
        } else {
            self.actions.iter_mut().for_each(|action| action.recommended = false);
            self.changed = None;
        }
    }

    /// Where growth meets a quota or a queue's limit before the nodes are full: limits that last a year longer.
    pub fn raise_limits(&mut self) {
        let Some(proposal) = self.limits_for_growth() else { return };
        let scenario = proposal.made_on(&self.state().scenario);
        let (state, outlook) = self.with_scenario(scenario.clone(), fewest(&scenario));
        if lasts(&outlook) > lasts(&self.outlook) && outlook.headroom > 0.0 {
            let action = Action::of(&proposal, &state.scenario, &Ends::of(&self.state().scenario));
            self.actions.push(Action {
                recommended: true,
                ..action.saving(&state.scenario, self.state().fewest, state.fewest)
            });
            self.changed = Some(state);
            self.outlook = outlook;
        }
    }

    fn limits_for_growth(&self) -> Option<Proposal> {
        let years = f64::from(self.due()?) / 12.0;
        let scenario = &self.state().scenario;
        let judge = Judge::new(Standard::for_growth(scenario));
        if self.enlarged.is_some()
            || !Lift::helps(Prover::meeting(&judge, &scenario.after_years(years, self.horizon.growth)?))
        {
            return None;
        }
        let later = scenario.after_years(years + YEARS_AHEAD, self.horizon.growth)?;
        let prover = Prover::meeting(&judge, &later);
        lift::least(prover).or_else(|| nodes::more_and_lift(prover, &later.cluster.pools_by_size())?.1)
    }

    pub fn together(&self) -> Option<Outlook> {
        let State { scenario, moved, .. } = self.changed.as_ref()?;
        Some(Outlook { slower: Some(self.ends.slower_in(scenario, moved)), ..self.outlook.clone() })
    }

    /// After all that is recommended for now.
    pub fn as_scenario(&self) -> Option<String> {
        self.fits.then(|| self.enlarged.clone().unwrap_or_else(|| self.state().scenario.to_toml()))
    }

    /// What is recommended and free comes first, then the other free actions, and purchases last.
    pub fn ranked_actions(mut self) -> Vec<Action> {
        self.actions.order_by_key(|action| (action.kind == ActionKind::Buy, !action.recommended));
        self.actions
    }
}

/// In months.
pub fn lasts(outlook: &Outlook) -> u32 {
    outlook.runs_out_in_months.unwrap_or(u32::MAX)
}
