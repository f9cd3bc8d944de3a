//! The fewest nodes of one kind on which the schedule holds, step by step.
//!
//! The splits are searched for the last step, which needs the most. Earlier steps keep them, and are sized backward,
//! each from the one after it.

use super::Hardware;
use super::sizer::{Fit, Planned, Reasons, Sizer, last_pool};
use crate::answer::{Cause, Problem, Source};
use crate::container::Allocation;
use crate::cost::Step;
use crate::cost::Usage;
use crate::judge::over_time::roughly;
use crate::judge::{Depth, Draft, Refused};
use crate::model::{MAX_NODES, PerJob, Scenario};
use crate::question::diagnosis;
use crate::question::over_time::SizedJobs;
use crate::search::{Tuner, most_useful};

/// The part of a plan's work that goes to changing single jobs, for each option.
const EFFORT: f64 = 0.1;
/// Enough to say why something does not hold.
const EXPLAINING_TRIALS: u32 = 40;

pub fn refusals(scenario: &Scenario, refused: &[Refused]) -> Reasons {
    refused.iter().map(|each| diagnosis::refusal(scenario, each)).collect()
}

pub fn tuner(scenario: &Scenario) -> Result<Tuner<'_>, Reasons> {
    Tuner::new(scenario).map_err(|refused| refusals(scenario, &refused))
}

/// Why the draft does not hold, or where it does, that it is short of what sizing asks.
pub fn reasons(scenario: &Scenario, draft: &Draft) -> Reasons {
    let judge = |own: Scenario| {
        SizedJobs::as_stated(&roughly(&own, 0, EXPLAINING_TRIALS), Source::Plan).judge(None, |judged| judged.problems())
    };
    let mut problems = draft.realised(scenario).map(judge).unwrap_or_default();
    problems.retain(|problem| problem.blocking);
    problems.push(Problem::blocking(Cause::BelowSizing { nodes: None }));
    problems
}

pub fn on_all_nodes(scenario: &Scenario, like: Option<&Draft>) -> Result<Draft, Reasons> {
    let tuner = tuner(scenario)?;
    tuner.on_todays_nodes(like, EFFORT).ok_or_else(|| reasons(scenario, &tuner.untuned()))
}

impl Sizer<'_> {
    /// Only its last step is confirmed.
    pub(super) fn fit_on_schedule(&self, option: &Hardware) -> Result<Fit, Reasons> {
        let scenario = self.unconfined(option, self.last_step())?;
        let (pool, tuner) = (last_pool(&scenario), tuner(&scenario)?);
        let tuner = tuner.buying(pool);
        let Some(draft) = tuner.fewest(if self.steps.len() > 1 { EFFORT } else { 1.0 }) else {
            let (mut roomy, nodes) = (tuner.untuned(), most_useful(&scenario, pool, false).min(MAX_NODES / 2));
            roomy.nodes[pool] = nodes;
            let reason = reasons(&scenario, &roomy).into_iter().next().map(Box::new);
            return Err(vec![Problem::blocking(Cause::NoNumberOfNodes { nodes, reason })]);
        };
        let usage = self.backward(option, &draft.jobs, draft.nodes[pool], None)?;
        let planned = Planned::new(scenario.clone(), draft, (!self.keeps_any()).then_some(tuner.bound));
        Ok(Fit { usage, planned, presence: Vec::new(), is_confirmed: self.steps.len() == 1 })
    }

    pub(super) fn confirm_on_schedule(&self, option: &Hardware, fit: &Fit) -> Result<Fit, Reasons> {
        let usage =
            self.backward(option, &fit.planned.draft.jobs, fit.usage[fit.usage.len() - 1].nodes, Some(&fit.usage))?;
        Ok(Fit { usage, is_confirmed: true, ..fit.clone() })
    }

    pub(super) fn estimate_on_schedule(&self, option: &Hardware, like: &Fit) -> Result<Fit, Reasons> {
        let (jobs, scenario) = (&like.planned.draft.jobs, self.unconfined(option, self.last_step())?);
        let most = most_useful(&scenario, last_pool(&scenario), false).min(MAX_NODES / 2);
        let nodes = self.nodes_at(
            option,
            self.last_step(),
            jobs,
            [like.usage[like.usage.len() - 1].nodes, most],
            Depth::Screen,
        )?;
        Ok(Fit { usage: self.backward(option, jobs, nodes, None)?, is_confirmed: false, ..like.clone() })
    }

    /// Every step, where the last has so many `nodes`. With `estimates` to start from, each is judged in full.
    fn backward(
        &self,
        option: &Hardware,
        jobs: &PerJob<Allocation>,
        nodes: u32,
        estimates: Option<&[Usage]>,
    ) -> Result<Vec<Usage>, Reasons> {
        let mut usage = vec![Usage::from(nodes); self.steps.len()];
        let depth = if estimates.is_some() { Depth::Confirm } else { Depth::Screen };
        for place in (0..self.steps.len() - 1).rev() {
            let later = usage[place + 1].nodes;
            let fall = usage.get(place + 2).map_or(1, |last| last.nodes - later);
            let guess = estimates.map_or(later.saturating_sub(fall), |estimates| estimates[place].nodes);
            usage[place] = self.nodes_at(option, self.steps[place], jobs, [guess, later], depth)?.into();
        }
        Ok(usage)
    }

    fn nodes_at(
        &self,
        option: &Hardware,
        step: Step,
        jobs: &PerJob<Allocation>,
        [guess, most]: [u32; 2],
        depth: Depth,
    ) -> Result<u32, Reasons> {
        let scenario = self.unconfined(option, step)?;
        Ok(tuner(&scenario)?.buying(last_pool(&scenario)).fewest_with(jobs, guess, most, depth))
    }
}
