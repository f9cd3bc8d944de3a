//! The `sparkfit` command: the only layer that touches files, the terminal or the clock.

mod args;
mod batch;
mod compare;
mod diff;
mod disk;
mod folder;
#[cfg(feature = "import")]
mod import;
mod load;
mod manifest;
mod output;
mod period;
mod plan;
mod progress;
mod review;
mod simulate;

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use args::{Cli, Command};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser};

use crate::input::{InputError, InputErrors, excerpt};
use crate::words::printable;

enum Verdict {
    Fits = 0,
    DoesNotFit = 1,
    BadInput = 2,
}

impl From<bool> for Verdict {
    fn from(fits: bool) -> Self {
        if fits { Self::Fits } else { Self::DoesNotFit }
    }
}

impl args::OutputArgs {
    fn status(&self, verdict: &crate::answer::Verdict) -> Verdict {
        let topics = verdict.caveat_topics();
        if self.strict && verdict.fits && !topics.is_empty() {
            let list = toml::Value::from(topics.clone());
            complain("warning", &format!("--strict fails on the caveats; to accept them, add acknowledged = {list}"));
        }
        self.status_of(verdict.fits, !topics.is_empty())
    }

    fn status_of(&self, fits: bool, has_caveats: bool) -> Verdict {
        (fits && !(self.strict && has_caveats)).into()
    }
}

/// Why a command gave no answer, with one fault to a line.
struct Failure(String);

impl Failure {
    fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    fn about(path: &Path, message: impl Display) -> Self {
        load::refuse(path, message).into()
    }
}

impl From<InputErrors> for Failure {
    fn from(errors: InputErrors) -> Self {
        Self::new(errors)
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::new(error)
    }
}

/// Runs the `sparkfit` command on this process's arguments.
pub fn run() -> ExitCode {
    let verdict = answer(arguments()).unwrap_or_else(|Failure(faults)| {
        faults.lines().for_each(|fault| complain("error", fault));
        Verdict::BadInput
    });
    ExitCode::from(verdict as u8)
}

/// clap repeats an argument that it refuses, which may be a setting that has lost its `--conf`.
fn arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|mut error| {
        let typed = match error.kind() {
            ErrorKind::UnknownArgument => ContextKind::InvalidArg,
            ErrorKind::InvalidSubcommand => ContextKind::InvalidSubcommand,
            _ => ContextKind::InvalidValue,
        };
        if let Some(ContextValue::String(text)) = error.get(typed) {
            error.insert(typed, ContextValue::String(excerpt(text)));
        }
        error.exit()
    })
}

fn complain(label: &str, message: &str) {
    let style = if label == "error" { anstyle::AnsiColor::Red } else { anstyle::AnsiColor::Yellow }.on_default().bold();
    // With standard error closed there is nowhere left to say so.
    writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(message)).ok();
}

fn answer(cli: Cli) -> Result<Verdict, Failure> {
    // A search hands out thousands of small rounds of trials. From outside the pool, it would sleep through each.
    let pool = rayon::ThreadPoolBuilder::new().use_current_thread();
    pool.num_threads(cli.threads.map_or(0, usize::from)).build_global().map_err(Failure::new)?;
    match cli.command {
        Command::Plan(args) => plan::plan(&args),
        Command::Check(args) => plan::check(&args),
        Command::Batch(args) => batch::batch(&args),
        Command::Compare(args) => compare::compare(&args),
        #[cfg(feature = "import")]
        Command::Import(args) => import::import(&args),
        Command::Simulate(args) => simulate::simulate(&args),
        Command::Review(args) => review::review(&args),
        Command::Diff(args) => diff::diff(&args),
        Command::Schema { of } => {
            output::print(&of.map_or_else(crate::input::json_schema, crate::report::json::schema))
                .map(|()| Verdict::Fits)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sparkfit", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Verdict::Fits)
        }
    }
}
