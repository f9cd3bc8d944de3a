//! `import`.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;

use super::{Failure, Verdict, complain, disk, load, output, progress};
use crate::import::{self, Choices, Evidence, LogReader, TraceRow};
use crate::input::{InputError, InputErrors, one_line, values};
use crate::report::sheet;
use crate::words::printable;

#[derive(Args)]
#[command(after_help = "\
Examples:
  sparkfit import jobs/*.sh spark-defaults.conf yarn-site.xml --nodes 12 -o cluster.toml
  kubectl get nodes,sparkapplications -o yaml | sparkfit import - -o cluster.toml
  sparkfit import spark-events/ --nodes 6x16x64g --right-size 20% --trace runs.csv

Files are only read: no script is run, and only properties that matter to sizing are copied.")]
pub struct ImportArgs {
    /// Scripts, crontabs, DAGs, application code, Spark's and YARN's files, manifests, lists of nodes or applications,
    /// EMR, Dataproc or Livy requests, event logs, folders of them, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write the scenario here, or to standard output for - [default: -]
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
    /// A pool such as 6x16x64g, or just a count where yarn-site.xml gives the size; may be repeated
    #[arg(long, value_name = "COUNTxCORESxMEMORY")]
    nodes: Vec<String>,
    /// yarn, kubernetes or standalone [default: what the files say]
    #[arg(long)]
    manager: Option<String>,
    /// Set memory_per_core from each job's logged peaks of memory plus this margin, such as 20%
    #[arg(long, value_name = "PERCENT", value_parser = values::percentage)]
    right_size: Option<f64>,
    /// Give every job that has none this deadline, such as 2h
    #[arg(long, value_name = "DURATION")]
    deadline: Option<String>,
    /// Also write the logged or listed runs here, for the scenario to replay
    #[arg(long, value_name = "RUNS.csv")]
    trace: Option<PathBuf>,
    /// Replace those files even if sparkfit did not write them, or they have been changed
    #[arg(long)]
    force: bool,
}

/// A file, or the parts of a rolling event log.
struct Source {
    path: PathBuf,
    parts: Vec<PathBuf>,
    /// It was only found in a folder, where other things may lie too.
    is_optional: bool,
}

pub fn import(args: &ImportArgs) -> Result<Verdict, Failure> {
    let scenario = args.output.as_deref().unwrap_or(Path::new("-"));
    if args.trace.as_deref() == Some(scenario) {
        return Err(InputError::at(&load::flag("trace"), "is where the scenario goes too; give -o another file").into());
    }
    let sources = sources(&args.files)?;
    let mut inputs: Vec<&Path> =
        sources.iter().flat_map(|source| source.parts.iter().chain([&source.path])).map(|path| &**path).collect();
    let trace = args.trace.as_deref().map(|path| disk::Target::new(path, &inputs, args.force)).transpose()?;
    inputs.extend(args.trace.as_deref());
    disk::Target::new(scenario, &inputs, args.force)?;
    let read: Vec<_> = progress::while_working(sources.len() as u64, |bar| {
        sources.par_iter().with_max_len(1).map(read).inspect(|_| bar.inc(1)).collect()
    });
    let nothing_read = read.iter().all(Result::is_err);
    let (mut evidence, mut errors) = (Evidence::default(), Vec::new());
    for (source, read) in sources.iter().zip(read) {
        match read {
            Ok(found) => evidence.absorb(found),
            Err(error) if source.is_optional && !nothing_read => complain("skipped", &error.to_string()),
            Err(error) => errors.push(error),
        }
    }
    InputErrors::refuse_any(errors)?;
    let choices = Choices {
        nodes: args.nodes.clone(),
        manager: args.manager.clone(),
        right_size: args.right_size,
        deadline: args.deadline.clone(),
    };
    let imported = evidence.merge(&choices)?;
    imported.notes.iter().for_each(|note| complain("warning", &one_line(note)));

    if let Some(target) = trace {
        if imported.trace.is_empty() {
            let message = "needs the event log of a finished run, or a list of applications";
            return Err(InputError::at(&load::flag("trace"), message).into());
        }
        target.write(&String::from_utf8_lossy(&trace_sheet(&imported.trace)))?;
    }
    // The trace is there now, so it shows if the scenario would take its place under another name.
    let target = disk::Target::new(scenario, &inputs, args.force)?;
    let trace = args.trace.as_deref().and_then(|trace| path_from(scenario, trace));
    target.write(&trace.map_or(imported.toml.clone(), |path| with_trace_key(&imported.toml, &path)))?;
    if scenario.is_file() && !scenario.starts_with("/dev") {
        let name = printable(&scenario.display().to_string());
        let quoted = shell_words::quote(&name);
        output::print(&format!("Wrote {name}. Next: sparkfit review {quoted}, or sparkfit plan {quoted}\n"))?;
    }
    Ok(Verdict::Fits)
}

/// How the scenario names the trace: from its own folder, where that holds it. `None` if the trace is no plain file.
fn path_from(scenario: &Path, trace: &Path) -> Option<String> {
    let trace = trace.canonicalize().ok().filter(|real| real.is_file() && !trace.starts_with("/dev"))?;
    let folder = if disk::is_standard_stream(scenario) { None } else { disk::folder_of(scenario).canonicalize().ok() };
    Some(folder.and_then(|folder| trace.strip_prefix(folder).ok()).unwrap_or(&trace).to_str()?.to_owned())
}

/// The key stands below the opening comments, and above every table.
fn with_trace_key(toml: &str, path: &str) -> String {
    let comments: usize =
        toml.split_inclusive('\n').take_while(|line| line.starts_with(['#', '\n'])).map(str::len).sum();
    format!("{}trace = {}\n{}", &toml[..comments], toml::Value::from(path), &toml[comments..])
}

fn trace_sheet(runs: &[TraceRow]) -> Vec<u8> {
    let row =
        |run: &TraceRow| [sheet::text(&run.job), run.submitted.to_string(), sheet::number(run.duration.as_seconds())];
    sheet::render(std::iter::once(["job", "submitted", "duration_s"].map(String::from)).chain(runs.iter().map(row)))
}

fn sources(paths: &[PathBuf]) -> Result<Vec<Source>, InputError> {
    let source = |path: &PathBuf, is_optional| {
        let parts = if path.is_dir() { rolling_parts(path)? } else { Vec::new() };
        Ok(Source { path: path.clone(), parts, is_optional })
    };
    let mut sources = Vec::new();
    for path in paths {
        let named = source(path, false)?;
        if !path.is_dir() || !named.parts.is_empty() {
            sources.push(named);
            continue;
        }
        let entries = load::folder_entries(path)?;
        if entries.is_empty() {
            return Err(load::refuse(path, "is an empty folder"));
        }
        entries.iter().try_for_each(|entry| source(entry, true).map(|source| sources.push(source)))?;
    }
    let mut seen = std::collections::BTreeSet::new();
    sources.retain(|source| seen.insert(source.path.canonicalize().unwrap_or_else(|_| source.path.clone())));
    Ok(sources)
}

/// `events_2_…` comes before `events_10_…`. Databricks rolls `eventlog` into parts that are named by their times.
fn rolling_parts(folder: &Path) -> Result<Vec<PathBuf>, InputError> {
    let place = |path: &PathBuf| match path.file_name()?.to_str()? {
        "eventlog" => Some(u64::MAX).filter(|_| path.is_file()),
        name if name.starts_with("eventlog-") && name.contains("--") => Some(0),
        name => name.strip_prefix("events_")?.split_once('_')?.0.parse::<u64>().ok(),
    };
    let mut parts = load::folder_entries(folder)?;
    parts.retain(|path| place(path).is_some());
    parts.sort_by_key(place);
    Ok(parts)
}

fn read(source: &Source) -> Result<Evidence, InputError> {
    let open = |path: &Path| load::open(path).map(BufReader::new);
    let name = source.path.display().to_string();
    if name == "-" {
        import::read("stdin", std::io::stdin().lock())
    } else if source.parts.is_empty() {
        import::read(&name, open(&source.path)?)
    } else {
        let mut log = LogReader::new(&name);
        source.parts.iter().try_for_each(|part| log.read_part(open(part)?))?;
        log.finish()
    }
}
