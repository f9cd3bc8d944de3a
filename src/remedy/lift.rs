//! The smallest settings that lift the queues' limits and the quotas out of the way.
//!
//! With every knob turned all the way, only the hardware is left to be short. If the scenario then passes, knobs are
//! turned back, half of them at a time, and each that is needed is turned down as far as it will go.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use super::{Proposal, Prover};
use crate::answer::{Assignment, Fix};
use crate::judge::Depth;
use crate::model::{Change, Knob, Scenario};
use crate::search::Boundary;

/// The limits of so many queues are also tried alone.
const MOST_QUEUES: usize = 8;

#[derive(Clone)]
struct Dial {
    knob: Knob,
    /// The steps above its present value.
    steps: RangeInclusive<u32>,
    /// `None` where it is left as it is.
    turned_to: Option<u32>,
}

/// Some knobs, each at some step.
pub struct Lift {
    dials: Vec<Dial>,
}

impl Lift {
    /// Every knob, turned all the way. `None` where there is none to turn.
    pub fn of_all(scenario: &Scenario) -> Option<Self> {
        let cluster = &scenario.cluster;
        let knobs: BTreeSet<Knob> = scenario.caps.settable().flat_map(|(_, cap)| cap.knobs(&cluster.tenants)).collect();
        let dial = |knob: Knob| {
            let steps = knob.steps(cluster, scenario.is_on_schedule())?;
            Some(Dial { knob, turned_to: Some(*steps.end()), steps })
        };
        let dials: Vec<Dial> = knobs.into_iter().filter_map(dial).collect();
        (!dials.is_empty()).then_some(Self { dials })
    }

    /// Every knob, and then those of each queue alone: one queue's limit may be what protects another.
    pub fn ways(scenario: &Scenario) -> Vec<Self> {
        let Some(all) = Self::of_all(scenario) else { return Vec::new() };
        let queues: BTreeSet<_> = all.dials.iter().filter_map(|dial| dial.knob.queue()).collect();
        let of_queue = |&queue| Self {
            dials: all.dials.iter().filter(|dial| dial.knob.queue() == Some(queue)).cloned().collect(),
        };
        let alone: Vec<Self> =
            queues.iter().take(if queues.len() > 1 { MOST_QUEUES } else { 0 }).map(of_queue).collect();
        [all].into_iter().chain(alone).collect()
    }

    /// Whether the scenario seems to pass with higher limits alone.
    pub fn helps(prover: Prover<'_>) -> bool {
        Self::ways(prover.scenario).iter().any(|lift| lift.passes(prover, Depth::Probe))
    }

    fn changes(&self) -> impl Iterator<Item = Change> {
        self.dials.iter().filter_map(|dial| Some(Change::Raise(dial.knob, dial.turned_to?)))
    }

    pub fn made_on(&self, scenario: &Scenario) -> Scenario {
        scenario.with(self.changes())
    }

    fn passes(&self, prover: Prover<'_>, depth: Depth) -> bool {
        prover.passes(&self.made_on(prover.scenario), depth)
    }

    /// The prover passes it as it is. `None` if no knob has to be turned for that.
    pub fn least(mut self, prover: Prover<'_>) -> Option<Proposal> {
        self.turn_back(0..self.dials.len(), prover);
        for index in 0..self.dials.len() {
            let Some(now) = self.dials[index].turned_to else { continue };
            let least = Boundary::within(*self.dials[index].steps.start()..=now).least(|step, depth| {
                self.dials[index].turned_to = Some(step);
                self.passes(prover, depth)
            });
            self.dials[index].turned_to = least.or(Some(now));
        }
        let lifted = self.made_on(prover.scenario);
        let assignment = |dial: &Dial| {
            let (name, value, owner) = dial.knob.setting(&lifted.cluster);
            Assignment { name, value, owner }
        };
        let mut settings: Vec<Assignment> =
            self.dials.iter().filter(|dial| dial.turned_to.is_some()).map(assignment).collect();
        settings.dedup();
        (!settings.is_empty()).then(|| Proposal::new(Fix::Lift { settings, nodes: None }, self.changes()))
    }

    /// Turns back those of these knobs that it passes without.
    fn turn_back(&mut self, indices: Range<usize>, prover: Prover<'_>) {
        let turned = self.dials.clone();
        self.dials[indices.clone()].iter_mut().for_each(|dial| dial.turned_to = None);
        if self.passes(prover, Depth::Confirm) {
            return;
        }
        self.dials = turned;
        if indices.len() > 1 {
            let middle = indices.start.midpoint(indices.end);
            self.turn_back(indices.start..middle, prover);
            self.turn_back(middle..indices.end, prover);
        }
    }
}

/// The smallest settings with which the scenario passes on the nodes that it has.
pub fn least(prover: Prover<'_>) -> Option<Proposal> {
    Lift::ways(prover.scenario).into_iter().find(|lift| lift.passes(prover, Depth::Confirm))?.least(prover)
}
