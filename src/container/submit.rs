//! The settings that give a job its planned containers.

use super::{Allocation, cpu_for, settings_without_effect, size_for};
use crate::model::Property::{self, *};
use crate::model::{Change, Conf, Job, JobId, Manager, Platform, Scenario, Setting, Stated};

/// The options of `spark-submit` that stand for properties.
pub const SUBMIT_FLAGS: [(&str, Property); 7] = [
    ("--deploy-mode", DeployMode),
    ("--num-executors", ExecutorInstances),
    ("--total-executor-cores", CoresMax),
    ("--executor-cores", ExecutorCores),
    ("--executor-memory", ExecutorMemory),
    ("--driver-cores", DriverCores),
    ("--driver-memory", DriverMemory),
];

/// In the order in which people write them.
pub struct Submit(Vec<(Property, Stated)>);

impl Submit {
    pub fn of(scenario: &Scenario, job: &Job, got: &Allocation) -> Self {
        let cores = got.executor.cores;
        let mut settings = vec![(DeployMode, Setting::Word(if job.cluster_mode() { "cluster" } else { "client" }))];
        if scenario.cluster.manager == Manager::Standalone {
            settings.push((CoresMax, Setting::Count(got.executors.saturating_mul(cores))));
        } else if job.today.dynamic.is_none() {
            settings.push((ExecutorInstances, Setting::Count(got.executors)));
        }
        settings.extend([(ExecutorCores, Setting::Count(cores)), (ExecutorMemory, Setting::Size(got.executor.heap))]);
        if let Some(dynamic) = job.today.dynamic {
            let resized = |count| Setting::Count(resized_count(job, count, got));
            settings.extend([(MinExecutors, resized(dynamic.minimum)), (MaxExecutors, Setting::Count(got.executors))]);
            let starts = [InitialExecutors, ExecutorInstances].into_iter().filter(|&start| job.conf.states(start));
            settings.extend(starts.map(|property| (property, resized(dynamic.start))));
        }
        // A platform would otherwise take the count as a mere start, and EMR the size too.
        let platform = scenario.cluster.platform;
        settings.extend(platform.map(|_| (DynamicAllocation, Setting::Flag(job.today.dynamic.is_some()))));
        settings.extend((platform == Some(Platform::Emr)).then_some((EmrResizesExecutors, Setting::Flag(false))));
        let mut settings: Vec<_> = settings.into_iter().map(|(property, value)| (property, value.into())).collect();

        let idle = settings_without_effect(scenario, job);
        for (property, stated) in job.conf.iter() {
            // Outside the cluster a driver's settings size no container, but the driver still needs them.
            let is_idle =
                idle.iter().any(|(idle, _)| *idle == property) && !matches!(property, DriverMemory | OffHeapSize);
            if property.is_cluster_wide() || is_idle || settings.iter().any(|(set, _)| *set == property) {
                continue;
            }
            let scaled = match property {
                ExecutorOverhead | OldExecutorOverhead | PysparkMemory | OffHeapSize => {
                    size_for(job, property, cores).map(Setting::Size)
                }
                ExecutorRequestCores | ExecutorLimitCores => cpu_for(job, property, cores).map(Setting::Cpu),
                ExecutorGpus => Some(Setting::Count(got.executor.gpus)),
                DriverMemory => Some(stated.setting),
                _ => None,
            };
            settings.push((property, scaled.map_or_else(|| stated.clone(), Stated::from)));
        }
        Self(settings)
    }

    pub fn settings(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(property, stated)| (property.name(), stated.text.as_str()))
    }

    pub fn flags(&self) -> String {
        let flag = |(property, stated): &(Property, Stated)| {
            let value = shell_words::quote(&stated.text);
            match SUBMIT_FLAGS.iter().find(|(_, stands_for)| stands_for == property) {
                Some((flag, _)) => format!("{flag} {value}"),
                None => format!("--conf {}={value}", property.name()),
            }
        };
        self.0.iter().map(flag).collect::<Vec<_>>().join(" ")
    }

    fn into_conf(self) -> Conf {
        let mut conf = Conf::default();
        self.0.into_iter().for_each(|(property, stated)| conf.set(property, stated));
        conf
    }
}

/// One of dynamic allocation's lower bounds, in executors of the new size, and within what the job now gets.
pub fn resized_count(job: &Job, count: u32, got: &Allocation) -> u32 {
    let cores = count.saturating_mul(job.today.executor_cores.unwrap_or(1)).min(job.total_cores.least);
    cores.div_ceil(got.executor.cores).min(got.executors)
}

/// The changes that make these allocations today's. A job whose runs carry their own sizes stays as it is.
pub fn changes_for<'a>(scenario: &Scenario, jobs: impl Iterator<Item = (JobId, &'a Allocation)>) -> Vec<Change> {
    let jobs = jobs.filter(|&(job, _)| scenario.jobs[job].is_sized_by_settings());
    jobs.map(|(job, got)| Change::Conf(job, Submit::of(scenario, &scenario.jobs[job], got).into_conf())).collect()
}

/// The scenario in which these allocations are today's.
pub fn applied<'a>(scenario: &Scenario, jobs: impl Iterator<Item = (JobId, &'a Allocation)>) -> Scenario {
    scenario.with(changes_for(scenario, jobs))
}
