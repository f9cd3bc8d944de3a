//! An answer that this release or an earlier one saved as JSON.

use serde::de::DeserializeOwned;

use crate::answer::{Batch, Check, Command, Comparison, FORMAT, Head, Plan, Review, Simulation};

const MEND: &str = "give a file that --json printed, or the .json beside a report.html";

pub enum Saved {
    Plan(Box<Plan>),
    Check(Box<Check>),
    Batch(Batch),
    Review(Box<Review>),
    Compare(Box<Comparison>),
    Simulate(Box<Simulation>),
}

/// A complaint names only a place, as the file may be the wrong one and hold anything.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| {
        let what = if error.is_data() { "an answer of sparkfit" } else { "JSON" };
        format!("is not {what} (line {}, column {}); {MEND}", error.line(), error.column())
    })
}

impl Saved {
    pub fn read(text: &str) -> Result<Self, String> {
        let head: Head = parse(text)?;
        if head.format > FORMAT {
            return Err(format!("has format {}, and this sparkfit reads up to {FORMAT}; upgrade it", head.format));
        }
        Ok(match head.command() {
            Command::Plan => Self::Plan(parse(text)?),
            Command::Check => Self::Check(parse(text)?),
            Command::Review => Self::Review(parse(text)?),
            Command::Batch => Self::Batch(parse(text)?),
            Command::Compare => Self::Compare(parse(text)?),
            Command::Simulate => Self::Simulate(parse(text)?),
        })
    }

    pub fn fits(&self) -> bool {
        match self {
            Self::Plan(plan) => plan.fits(),
            Self::Check(check) => check.fits(),
            Self::Batch(batch) => batch.fits,
            Self::Review(review) => review.fits(),
            Self::Compare(comparison) => comparison.fits(),
            Self::Simulate(simulation) => simulation.fits(),
        }
    }

    /// Answers of one kind can be compared. A check is held against a plan as one plan against another.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Plan(_) | Self::Check(_) => "plan",
            Self::Batch(_) => "batch",
            Self::Review(_) => "review",
            Self::Compare(_) => "compare",
            Self::Simulate(_) => "simulate",
        }
    }
}
