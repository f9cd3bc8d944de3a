//! `plan` and `check`.

use super::args::{CheckArgs, PlanArgs};
use super::{Failure, Verdict, load, output, progress};
use crate::input::{InputError, excerpt, refuse_sizes_at_once};
use crate::model::{Basis, Id, JobId, Scenario};
use crate::question::{self, Extent, PLAN_STAGES};
use crate::report::{self, files};
use crate::words;

pub fn plan(args: &PlanArgs) -> Result<Verdict, Failure> {
    let (scenario, name) = (args.growth.applied_to(args.scenario.scenario(&args.search)?)?, args.scenario.name());
    let folder = args.output.folder(&name, &args.scenario.inputs())?;
    let (plan, files) = progress::while_working(PLAN_STAGES + 1, |bar| {
        let stage = |stage: &'static str| {
            bar.set_position(PLAN_STAGES.min(bar.position() + 1));
            bar.set_message(stage);
        };
        let plan = question::plan(&scenario, Extent::Whole, &stage);
        stage("drawing charts");
        let files = (!args.output.json).then(|| files::of_plan(&name, &plan));
        (plan, files)
    });
    match files {
        Some(files) => folder.deliver(
            files,
            report::plan::screen(&plan, args.explain.then(|| report::explain::plan(&scenario, &plan))),
        )?,
        None => output::print(&plan.to_json())?,
    }
    Ok(args.output.status(&plan.verdict))
}

pub fn check(CheckArgs { plan: args, order }: &CheckArgs) -> Result<Verdict, Failure> {
    let (scenario, name) = (args.growth.applied_to(args.scenario.scenario(&args.search)?)?, args.scenario.name());
    let order = order.as_deref().map(|names| read_order(&scenario, names)).transpose()?;
    let scenario = order
        .map_or(scenario.clone(), |order| scenario.judged_on(Basis::AtOnce).with([crate::model::Change::Order(order)]));
    refuse_sizes_at_once(&scenario, "the trace")?;
    let folder = args.output.folder(&format!("{name}-check"), &args.scenario.inputs())?;
    let check = progress::while_working(1, |bar| {
        bar.set_message("running trials");
        question::check(&scenario)
    });
    match args.output.json {
        true => output::print(&check.to_json())?,
        false => folder.deliver(files::of_check(&name, &check), report::check::screen(&check, args.explain))?,
    }
    Ok(args.output.status(&check.verdict))
}

fn read_order(scenario: &Scenario, names: &str) -> Result<Vec<JobId>, InputError> {
    let all = || scenario.jobs.iter().map(|job| job.name.as_str());
    let refuse = |fault: String| {
        InputError::at(&load::flag("order"), format!("{fault}; name each of {} once", words::list(all(), 10)))
    };
    let mut order = Vec::new();
    for name in names.split(',').map(str::trim) {
        match all().position(|job| job == name).map(JobId::new) {
            Some(job) if !order.contains(&job) => order.push(job),
            Some(_) => return Err(refuse(format!("\"{name}\" is named twice"))),
            None => return Err(refuse(format!("there is no job \"{}\"", excerpt(name)))),
        }
    }
    match scenario.jobs.ids().zip(all()).find(|(job, _)| !order.contains(job)) {
        Some((_, name)) => Err(refuse(format!("\"{name}\" is missing"))),
        None => Ok(order),
    }
}
