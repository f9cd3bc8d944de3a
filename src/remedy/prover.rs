//! Whether a change has the effect that is claimed for it.

use super::Proposal;
use crate::container::Role;
use crate::judge::{Depth, Judge, Refused, refused_today};
use crate::model::{JobId, Scenario};
use crate::search::{self, Splits, Tuner, for_sizing};

/// What must come to pass.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// The scenario's own settings meet the judge's standard.
    Meets(&'a Judge),
    /// `plan` finds a recommendation.
    HasPlan,
    /// One container of a job is no longer refused, or with no role, the job itself.
    Admits { job: JobId, role: Option<Role>, in_a_plan: bool },
}

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    /// The scenario that changes are made on.
    pub scenario: &'a Scenario,
    pub goal: Goal<'a>,
}

impl<'a> Prover<'a> {
    pub fn meeting(judge: &'a Judge, scenario: &'a Scenario) -> Self {
        Self { scenario, goal: Goal::Meets(judge) }
    }

    /// The same goal, from another start.
    pub fn on<'b>(self, scenario: &'b Scenario) -> Prover<'b>
    where
        'a: 'b,
    {
        Prover { scenario, goal: self.goal }
    }

    /// The goal is only to lift this refusal.
    pub fn admitting(self, refused: &Refused) -> Self {
        Self {
            goal: Goal::Admits { job: refused.job, role: refused.bar.role(), in_a_plan: self.is_for_a_plan() },
            ..self
        }
    }

    pub fn is_for_a_plan(self) -> bool {
        matches!(self.goal, Goal::HasPlan | Goal::Admits { in_a_plan: true, .. })
    }

    pub fn passes(self, changed: &Scenario, depth: Depth) -> bool {
        match self.goal {
            Goal::Meets(judge) => judge.passes(changed, depth),
            Goal::HasPlan if changed.is_on_schedule() => {
                Tuner::new(&for_sizing(changed, None)).is_ok_and(|tuner| tuner.on_todays_nodes(None, 1.0).is_some())
            }
            Goal::HasPlan => search::some_draft(changed, depth).is_some(),
            Goal::Admits { job, role, in_a_plan } => {
                let refused =
                    if in_a_plan { Splits::of(changed).err().unwrap_or_default() } else { refused_today(changed) };
                !refused.iter().any(|other| other.job == job && other.bar.role() == role)
            }
        }
    }

    pub fn proves(self, proposal: &Proposal) -> bool {
        self.passes(&proposal.made_on(self.scenario), Depth::Confirm)
    }
}
