//! The containers that each job's runs ask for.

use crate::answer::Source;
use crate::container::{Allocation, applied};
use crate::judge::{Refused, refused_today};
use crate::model::{JobId, PerJob, Scenario};
use crate::search::{Tuner, first_choices, for_sizing};

pub struct SizedJobs {
    /// With every job's executors in its settings.
    pub scenario: Scenario,
    pub sources: PerJob<Source>,
    /// Jobs that can never start.
    pub refused: Vec<Refused>,
}

impl SizedJobs {
    /// A job whose settings do not say how large it is gets the plan's executors, and with `all_planned`, every job does.
    pub fn of(scenario: &Scenario, all_planned: bool) -> Self {
        let is_planned = scenario
            .jobs
            .map(|job| all_planned && job.is_sized_by_settings() || !job.is_sized_today(scenario.cluster.manager));
        if !is_planned.contains(&true) {
            return Self::as_stated(scenario, Source::Today);
        }
        let settled = for_sizing(scenario, None);
        let plan = Tuner::new(&settled).ok().map(|tuner| tuner.fewest(1.0).unwrap_or_else(|| tuner.untuned()));
        let (mut chosen, mut refused) = (Vec::<(JobId, Allocation)>::new(), Vec::new());
        let choices = plan.as_ref().map_or_else(|| first_choices(&settled), |plan| plan.jobs.map(|&got| Ok(got)));
        for (job, choice) in is_planned.ids().zip(choices).filter(|&(job, _)| is_planned[job]) {
            match choice {
                Ok(got) => chosen.push((job, got)),
                Err(bars) => refused.extend(bars),
            }
        }
        let source = if plan.is_some() { Source::Plan } else { Source::PlanAlone };
        let scenario = applied(&settled, chosen.iter().map(|(job, got)| (*job, got)));
        let others: Vec<Refused> = refused_today(&scenario)
            .into_iter()
            .filter(|each| refused.iter().all(|known| known.job != each.job))
            .collect();
        let sources = is_planned.map(|&is_planned| if is_planned { source } else { Source::Today });
        Self { scenario, sources, refused: [refused, others].concat() }
    }

    pub fn as_stated(scenario: &Scenario, source: Source) -> Self {
        Self { scenario: scenario.clone(), sources: scenario.jobs.map(|_| source), refused: refused_today(scenario) }
    }
}
