//! The job that each row of a trace belongs to. A row that names none of the scenario's is a one-off run.

use std::collections::{HashMap, HashSet};

use super::rows::{Row, StatedSize};
use crate::input::error::nearest;
use crate::input::form::Findings;
use crate::input::{Field, Form, InputError, Table, excerpt};
use crate::model::{Id, JobId, Manager, Property, Scenario};

/// Past so many pairs of a queue and a user, further users are reported together under their queue.
const MOST_USERS: usize = 500;
const MOST_QUEUES: usize = 500;

/// One for each row, unless there are errors. The jobs that stand for one-off runs are added to the form.
pub fn find(stated: &Scenario, rows: &[Row], form: &mut Form, findings: &mut Findings) -> Vec<JobId> {
    let mut one_offs: HashMap<(Option<&str>, Option<&str>), JobId> = HashMap::new();
    // An unknown job is reported once, however many runs it has.
    let mut reported = HashSet::new();
    let mut owners = Vec::with_capacity(rows.len());
    for row in rows {
        let name = row.job.value.text().trim();
        // A name that would pass for a formula is written after an apostrophe.
        let known = stated.job_named(name).or_else(|| stated.job_named(name.strip_prefix('\'')?));
        let has_size = matches!(row.size, StatedSize::Totals { .. } | StatedSize::Executors { count: Some(_), .. });
        if known.is_none() && !has_size {
            findings.errors.extend(reported.insert(name).then(|| unknown_job(stated, &row.job)));
            continue;
        }
        if row.duration.is_none() && known.is_none_or(|job| stated.jobs[job].timing.lacks_duration()) {
            findings.errors.push(
                InputError::at(&row.origin, "is missing, and the job has none in the scenario").of_key("duration"),
            );
        }
        if let Some(job) = known {
            owners.push(job);
            continue;
        }
        let queue = row.queue.as_deref().map(|queue| queue.trim_start_matches("root."));
        let is_listed = one_offs.len() < MOST_USERS || one_offs.contains_key(&(queue, row.user.as_deref()));
        let user = if is_listed { row.user.as_deref() } else { None };
        if one_offs.len() > MOST_USERS + MOST_QUEUES {
            let message = format!("is one of more than {MOST_QUEUES} queues, the most that one-off runs may have");
            findings.errors.push(InputError::at(&row.origin, message).of_key("queue"));
            break;
        }
        owners.push(*one_offs.entry((queue, user)).or_insert_with(|| {
            form.jobs.push(one_off_job(stated.cluster.manager, row, queue, user));
            form.one_off_jobs += 1;
            JobId::new(form.jobs.len() - 1)
        }));
    }
    owners
}

fn unknown_job(stated: &Scenario, field: &Field) -> InputError {
    let name = field.value.text();
    let mend = match nearest(name, stated.jobs.iter().map(|job| job.name.as_str()), 2) {
        Some(near) => format!("did you mean \"{near}\"?"),
        None => "add it to the scenario, or give the row its executors, or its cores and memory".into(),
    };
    field.error(format!("there is no job \"{}\"; {mend}", excerpt(name)))
}

/// It has the cluster's settings, and is named as `one-offs of ana in etl`.
fn one_off_job(manager: Manager, row: &Row, queue: Option<&str>, user: Option<&str>) -> Table {
    let field = |key: &str, text: &str| Field::text(key, text, &row.origin);
    // Both must fit in a name.
    let part = |word: &str, text: Option<&str>| text.map(|text| format!(" {word} {text:.90}")).unwrap_or_default();
    let name = format!("one-offs{}{}", part("of", user), part("in", queue));
    let mut table = Table::new(&row.origin);
    table.fields.push(field("name", &name));
    table.fields.extend(user.map(|user| field("user", user)));
    table.fields.extend(queue.map(|queue| field("team", queue)));
    let property = match manager {
        Manager::Yarn => Some(Property::Queue),
        Manager::Kubernetes => Some(Property::Namespace),
        Manager::Standalone => None,
    };
    table.conf.extend(property.zip(queue).map(|(property, queue)| field(property.name(), queue)));
    table
}
