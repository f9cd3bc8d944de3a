//! `batch`.

use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;

use super::args::{OutputArgs, SearchArgs};
use super::period::PeriodArgs;
use super::{Failure, Verdict, complain, load, output, progress};
use crate::answer::{BatchEntry, BatchOutcome, Cause, Code, FORMAT, Problem};
use crate::input::{BatchSheet, Field, Form, InputError, InputErrors, MAX_SHEET_BYTES, Origin, Sweep};
use crate::model::Scenario;
use crate::question::{self, Extent};
use crate::report::batch::{self, Digest, Summary};
use crate::report::files::{self, File, Names};
use crate::report::json;

/// Scenarios are planned this many at a time, and written before the next are begun.
const ROUND: usize = 1024;
const ROUND_WITH_CHARTS: usize = 16;
const MOST_FAULTS_SHOWN: usize = 20;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sparkfit batch scenarios.csv
  sparkfit batch clusters/ --charts
  sparkfit batch cluster.toml --vary nodes=20..60:5 --vary load=1,1.25
  sparkfit batch scenarios.xlsx --shard 2/8 --json

Exit status: 2 if any scenario cannot be read (the rest are still written), else 1 if any does not fit.")]
pub struct BatchArgs {
    /// A CSV, TSV or xlsx sheet with a row for each job, a folder of TOML scenarios, or one to vary
    #[arg(value_name = "SCENARIOS")]
    source: PathBuf,
    /// Plan every combination of nodes, shape, load or any column, such as nodes=20..60:5; may be repeated
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// Plan only the Kth of every N scenarios
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// Also write each scenario's own page and charts, with its runners-up
    #[arg(long, conflicts_with = "json")]
    charts: bool,
    #[command(flatten)]
    period: PeriodArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    search: SearchArgs,
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parts =
        text.split_once('/').and_then(|(which, of)| Some((which.trim().parse().ok()?, of.trim().parse().ok()?)));
    parts
        .filter(|&(which, of)| (1..=of).contains(&which))
        .ok_or_else(|| "write K/N with K from 1 to N, such as 2/8".into())
}

enum Source {
    Sheet(BatchSheet),
    Folder(Vec<PathBuf>),
    /// With the scenario as it is written, ready for sizing.
    Sweep(Box<Sweep>, Scenario),
}

impl Source {
    fn open(BatchArgs { source: path, vary, period, search, .. }: &BatchArgs) -> Result<Self, Failure> {
        let is_toml = |file: &Path| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if !vary.is_empty() {
            if path.is_dir() || !is_toml(path) && !super::disk::is_standard_stream(path) {
                return Err(Failure::about(path, "is not one scenario in TOML, which --vary needs"));
            }
            let form = load::read_form(path)?;
            let mut flagged = form.clone();
            flagged.search.fields.extend(search.fields());
            let today = period.validate(flagged)?;
            return Ok(Self::Sweep(Sweep::new(form, &today, vary)?.into(), crate::search::for_sizing(&today, None)));
        } else if is_toml(path) && !path.is_dir() {
            return Ok(Self::Folder(vec![path.clone()]));
        }
        if !path.is_dir() {
            return Ok(Self::Sheet(BatchSheet::read(
                &path.display().to_string(),
                &load::read_bytes(path, MAX_SHEET_BYTES)?,
            )?));
        }
        let mut files = load::folder_entries(path)?;
        files.retain(|file| is_toml(file));
        if files.is_empty() { Err(Failure::about(path, "has no .toml scenarios")) } else { Ok(Self::Folder(files)) }
    }

    fn names(&self) -> Vec<String> {
        match self {
            Self::Sheet(sheet) => sheet.names().map(str::to_owned).collect(),
            Self::Folder(files) => files.iter().map(|file| load::stem(file)).collect(),
            Self::Sweep(sweep, _) => {
                let name = |place| {
                    sweep
                        .values_at(place)
                        .iter()
                        .map(|(key, value)| format!("{key}={value}"))
                        .collect::<Vec<_>>()
                        .join(" ")
                };
                (0..sweep.combinations()).map(name).collect()
            }
        }
    }

    /// And what its load is multiplied by.
    fn form(&self, place: usize) -> Result<(Form, f64), InputErrors> {
        match self {
            Self::Sheet(sheet) => Ok((sheet.form(place), 1.0)),
            Self::Folder(files) => Ok((load::read_form(&files[place])?, 1.0)),
            Self::Sweep(sweep, _) => Ok(sweep.form(place)?),
        }
    }

    fn varied(&self, place: usize) -> serde_json::Map<String, serde_json::Value> {
        let Self::Sweep(sweep, _) = self else { return Default::default() };
        let typed = |text: String| text.parse::<serde_json::Number>().map_or_else(|_| text.into(), Into::into);
        sweep.values_at(place).into_iter().map(|(key, text)| (key, typed(text))).collect()
    }
}

impl BatchArgs {
    fn scenario(&self, source: &Source, place: usize) -> Result<Scenario, InputErrors> {
        let (mut form, load) = source.form(place)?;
        if !self.charts {
            form.search.fields.insert(0, Field::text("candidates", "1", &Origin::named("batch")));
        }
        let varied = source.varied(place);
        form.search.fields.extend(self.search.fields().filter(|flag| !varied.contains_key(&flag.key)));
        let own = self.period.validate(form)?;
        let own = if let Source::Sweep(_, today) = source { own.with_allowance_of(today) } else { own };
        Ok(if load == 1.0 { own } else { own.grown(crate::model::Load::times(load)) })
    }

    /// With the names of its jobs.
    fn entry(&self, source: &Source, place: usize, name: &str) -> (BatchEntry, Vec<String>) {
        let extent = if self.charts { Extent::Whole } else { Extent::Candidates };
        let (outcome, monthly_cost, jobs) = match self.scenario(source, place) {
            Ok(scenario) => {
                let plan = question::plan(&scenario, extent, &|_| {});
                let cost = crate::cost::bill::monthly_cost(&scenario, &plan);
                let planned = scenario.jobs.iter().filter(|job| job.is_sized_by_settings());
                (BatchOutcome::Planned(plan.into()), cost, planned.map(|job| job.name.clone()).collect())
            }
            Err(errors) => (BatchOutcome::Unread { error: errors.to_string() }, None, Vec::new()),
        };
        (BatchEntry { name: name.to_owned(), varied: source.varied(place), monthly_cost, outcome }, jobs)
    }

    fn name(&self) -> String {
        let shard = self.shard.map(|(which, of)| format!("-{which}-of-{of}"));
        load::stem(&self.source) + if self.vary.is_empty() { "" } else { "-sweep" } + &shard.unwrap_or_default()
    }
}

pub fn batch(args: &BatchArgs) -> Result<Verdict, Failure> {
    args.search.refuse_bad_flags()?;
    let source = Source::open(args)?;
    let (which, of) = args.shard.unwrap_or((1, 1));
    let mut folders = Names::default();
    let named = source.names().into_iter().enumerate().skip(which - 1).step_by(of);
    let scenarios: Vec<_> =
        named.map(|(place, name)| (place, args.charts.then(|| folders.unique(&name)), name)).collect();
    let (inputs, warnings): (Vec<&Path>, _) = match &source {
        Source::Sheet(sheet) => {
            (vec![&args.source], sheet.remarks().iter().cloned().map(Cause::Input).map(Problem::warning).collect())
        }
        Source::Folder(files) => (files.iter().map(PathBuf::as_path).collect(), Vec::new()),
        Source::Sweep(..) => (vec![&args.source], Vec::new()),
    };
    let inputs: Vec<&Path> = inputs.into_iter().chain(args.period.trace.as_deref()).collect();
    let mut folder = args.output.folder(&args.name(), &inputs)?;
    let mut batch = Digest { scenarios: Vec::new(), warnings };
    let mut results = batch::results_header(source.varied(0).keys());
    if args.output.json {
        output::print(&format!("{{\"format\":{FORMAT},\"command\":\"batch\",\"scenarios\":["))?;
    }
    progress::while_working(scenarios.len() as u64, |bar| {
        let digest = |(place, own_folder, name): &(usize, Option<String>, String)| {
            let (entry, jobs) = args.entry(&source, *place, name);
            let mut own: Vec<File> =
                own_folder.iter().zip(entry.plan()).flat_map(|(_, plan)| files::of_plan(name, plan)).collect();
            own.iter_mut().for_each(|file| {
                file.path = format!("scenarios/{}/{}", own_folder.as_deref().unwrap_or_default(), file.path)
            });
            let bytes =
                if args.output.json { json::compact(&entry).into_bytes() } else { batch::results(&entry, &jobs) };
            let slips = entry
                .plan()
                .into_iter()
                .flat_map(|plan| plan.verdict.not_blocking())
                .filter(|problem| matches!(problem.code, Code::NearMiss | Code::NotModelled));
            bar.inc(1);
            (
                Summary::of(&entry, own.first().map(|page| page.path.clone())),
                bytes,
                own,
                slips.cloned().collect::<Vec<_>>(),
            )
        };
        for round in scenarios.chunks(if args.charts { ROUND_WITH_CHARTS } else { ROUND }) {
            for (summary, bytes, own, slips) in round.par_iter().with_max_len(1).map(digest).collect::<Vec<_>>() {
                if args.output.json {
                    let comma = if batch.scenarios.is_empty() { "" } else { "," };
                    bar.suspend(|| output::print(&format!("{comma}\n{}", String::from_utf8_lossy(&bytes))))?;
                } else {
                    results.extend(bytes);
                    folder.add(own)?;
                }
                batch.scenarios.push(summary);
                batch.warnings.extend(slips.into_iter().take(MOST_FAULTS_SHOWN.saturating_sub(batch.warnings.len())));
            }
        }
        Ok::<(), Failure>(())
    })?;
    if args.output.json {
        output::print(&format!(
            "\n],\"fits\":{},\"warnings\":{}}}\n",
            batch.all_fit(),
            json::compact(&batch.warnings)
        ))?;
    } else {
        folder.deliver(files::of_batch(&args.name(), &batch, results), batch.screen())?;
    }
    let faults: Vec<&str> = batch.faults().flat_map(|(_, faults)| faults.lines()).collect();
    faults.iter().take(MOST_FAULTS_SHOWN).for_each(|fault| complain("error", fault));
    if let Some(more @ 1..) = faults.len().checked_sub(MOST_FAULTS_SHOWN) {
        return Err(
            InputError::at(&Origin::named(&args.name()), format!("{more} more faults are in the results")).into()
        );
    }
    Ok(if faults.is_empty() {
        args.output.status_of(batch.all_fit(), batch.with_caveats() > 0)
    } else {
        Verdict::BadInput
    })
}
