//! Fixes as things to do.

use std::fmt::{self, Display};

use super::phrases::role;
use crate::answer::{Fix, Manager, Remedy, Role, Step};
use crate::words::{self, count};

/// The JSON has every job.
const JOBS_SHOWN: usize = 4;

impl Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set { name, value } => write!(f, "set {name} to {value}"),
            Self::Lift { settings, nodes } => {
                nodes
                    .iter()
                    .try_for_each(|(pool, nodes)| write!(f, "add {} to pool {pool}, and ", count(nodes, "node")))?;
                f.write_str(&super::limits::to_set(settings))
            }
            Self::Resize { jobs } => {
                let each = jobs.iter().map(|job| {
                    format!(
                        "{} as {} × {} × {}",
                        job.job,
                        job.executors,
                        count(job.executor_cores, "core"),
                        job.heap_mib
                    )
                });
                write!(f, "run {}", words::list(each, JOBS_SHOWN))
            }
            Self::AllowSmallerExecutors { jobs } => {
                write!(f, "let executor_cores start at 1 for {}", words::list(jobs, JOBS_SHOWN))
            }
            Self::LowerHeaps { role: Role::Executor, jobs } => write!(f, "lower the heap of {}", steps(jobs)),
            Self::LowerHeaps { role: of, jobs } => write!(f, "lower the {}'s heap of {}", role(*of), steps(jobs)),
            Self::LowerExecutors { jobs } => write!(f, "lower the executors of {}", steps(jobs)),
            Self::LowerTotalCores { jobs } => write!(f, "lower total_cores of {}", steps(jobs)),
            Self::LowerMemoryPerCore { jobs } => write!(f, "lower memory_per_core of {}", steps(jobs)),
            Self::Move { jobs, minutes } => {
                let each = jobs.iter().map(|step| {
                    let when = super::changes::moved_to(Some(&step.to), (*minutes).into());
                    format!("{} {when} (schedule = \"{}\")", step.job, step.to)
                });
                let proviso = if *minutes < 0 { ", as long as the input is ready that much earlier" } else { "" };
                write!(f, "move {}{proviso}", words::list(each, JOBS_SHOWN))
            }
            Self::Reschedule { jobs } => write!(
                f,
                "start {}",
                words::list(
                    jobs.iter().map(|step| format!("{} later (schedule = \"{}\")", step.job, step.to)),
                    JOBS_SHOWN
                )
            ),
            Self::Retime { jobs } => f.write_str(&super::timetable::in_words(jobs)),
            Self::Gang { jobs } => write!(
                f,
                "start each run of {} as a gang (gang = true; batchScheduler: yunikorn does so, by its documents)",
                words::list(jobs, JOBS_SHOWN)
            ),
            Self::Retry { jobs, attempts, delay_s, manager } => write!(
                f,
                "give each run of {} up to {attempts} attempts, {} apart{} ({})",
                words::list(jobs, JOBS_SHOWN),
                super::lateness::time(*delay_s),
                if *manager == Manager::Kubernetes { " at first and that much longer each time" } else { "" },
                retry_settings(*attempts, *delay_s, *manager)
            ),
            Self::DriversOnDemand { jobs, pools } => write!(
                f,
                "keep the drivers of {} off spot nodes (driver_pools = {pools:?})",
                words::list(jobs, JOBS_SHOWN)
            ),
            Self::Queue { quotas } => write!(
                f,
                "replace quota {} with a YuniKorn, Volcano or Kueue queue of the same size, in which runs wait as gangs",
                words::list(quotas, JOBS_SHOWN)
            ),
            Self::Steer { steering } => f.write_str(&super::levers::in_brief(steering)),
            Self::ReleaseNodes { pool, nodes } => write!(f, "release {} of pool {pool}", count(nodes, "node")),
            Self::Order { option, pool, nodes, by, in_months, .. } => {
                let like = pool.as_ref().map(|pool| format!(" like those of pool {pool}")).unwrap_or_default();
                write!(f, "order {}{like} {}", ordered(*nodes, option.as_deref()), by_when(by.as_deref(), *in_months))
            }
            Self::ExtendDeadlines { jobs } => write!(f, "move the deadline of {}", steps(jobs)),
            Self::AddNodes { pool, nodes } => write!(f, "add {} to pool {pool}", count(nodes, "node")),
        }
    }
}

/// As the manager, or Kubeflow's operator, takes them.
pub fn retry_settings(attempts: u32, delay_s: f64, manager: Manager) -> String {
    let retries = attempts - 1;
    match manager {
        Manager::Yarn => {
            format!("yarn.resourcemanager.am.max-attempts={attempts}, and no lower spark.yarn.maxAppAttempts")
        }
        Manager::Standalone => "spark-submit --supervise".into(),
        Manager::Kubernetes => format!(
            "restartPolicy: {{type: OnFailure, onFailureRetries: {retries}, onFailureRetryInterval: {delay_s:.0}, \
             onSubmissionFailureRetries: {retries}, onSubmissionFailureRetryInterval: {delay_s:.0}}}"
        ),
    }
}

pub fn ordered(nodes: u32, option: Option<&str>) -> String {
    option.map_or_else(|| count(nodes, "node"), |option| format!("{nodes} × {option}"))
}

pub fn by_when(date: Option<&str>, in_months: u32) -> String {
    match date {
        _ if in_months == 0 => "now".into(),
        Some(date) => format!("by {}", super::phrases::date(date)),
        None => format!("to arrive within {}", count(in_months, "month")),
    }
}

/// `etl from 16g to 14g, joins from 8g to 7g`, or for jobs that take the same step, `a, b from 16g to 14g`.
fn steps<T: Display + PartialEq>(steps: &[Step<T>]) -> String {
    let phrase = |alike: &[Step<T>]| {
        format!(
            "{} from {} to {}",
            words::list(alike.iter().map(|step| &step.job), JOBS_SHOWN),
            alike[0].from,
            alike[0].to
        )
    };
    words::list(steps.chunk_by(|a, b| a.from == b.from && a.to == b.to).map(phrase), JOBS_SHOWN)
}

/// To follow a problem's own sentence. It promises a fit only for the fixes that were seen to give one.
pub fn sentence(remedies: &[Remedy]) -> String {
    let of_kind = |lead: &str, is_enough: bool| {
        let fixes = remedies.iter().filter(|remedy| remedy.as_scenario.is_some() == is_enough);
        let fixes: Vec<String> = fixes.map(|remedy| remedy.fix.to_string()).collect();
        if fixes.is_empty() { String::new() } else { format!(". {lead} {}", fixes.join("; or ")) }
    };
    of_kind("It fits if you", true) + &of_kind("To mend this alone,", false)
}
