//! The answer of `batch`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Plan, Problem};

/// A plan for each of many scenarios.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Batch {
    /// The version of the document's shape.
    pub format: u32,
    /// The command that gave it.
    pub command: Option<Command>,
    /// In the order of the input.
    pub scenarios: Vec<BatchEntry>,
    /// Whether every one of them fits.
    pub fits: bool,
    /// About the sheet, and the first few slips in its scenarios.
    pub warnings: Vec<Problem>,
}

/// One scenario of a batch.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BatchEntry {
    /// As in the sheet, or its file's.
    pub name: String,
    /// In a sweep: each varied key with its value here.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub varied: serde_json::Map<String, serde_json::Value>,
    /// Of the input's nodes. Left out without prices.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub monthly_cost: Option<f64>,
    /// Its plan, or why it has none.
    #[serde(flatten)]
    pub outcome: BatchOutcome,
}

/// What became of one scenario of a batch.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum BatchOutcome {
    /// It was read.
    Planned(Box<Plan>),
    /// It could not be read.
    #[non_exhaustive]
    Unread {
        /// Its faults, one to a line.
        error: String,
    },
}

impl BatchEntry {
    /// Null where the scenario could not be read.
    pub fn plan(&self) -> Option<&Plan> {
        if let BatchOutcome::Planned(plan) = &self.outcome { Some(plan) } else { None }
    }
}
