//! What an answer says is wrong, or worth knowing.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    DoesNotPack,
    DoesNotLand,
    Undecided,
    AboveMaxAllocation,
    AboveMaxHeap,
    NoNodeFits,
    ExecutorsPending,
    AmLimit,
    DriverDeadlock,
    CoresOversubscribed,
    NotModelled,
    FailsToStart,
    DeadlinesMissed,
    // The rest are advice: see `is_advice`.
    NearMiss,
    NoEffect,
    DefaultReserve,
    DefaultSettings,
    LowHeap,
    FewerTrials,
    Ignored,
    NoPrice,
    Assumed,
}

impl Code {
    /// Advice is about the input, and says nothing against the answer.
    pub fn is_advice(self) -> bool {
        use Code::*;
        matches!(
            self,
            NearMiss
                | NoEffect
                | DefaultReserve
                | DefaultSettings
                | LowHeap
                | FewerTrials
                | Ignored
                | NoPrice
                | Assumed
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// Whether this is a reason that the scenario does not fit.
    pub blocking: bool,
}

impl Problem {
    pub fn blocking(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), job: None, blocking: true }
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self { blocking: false, ..Self::blocking(code, message) }
    }

    pub fn of_job(self, name: &str) -> Self {
        Self { job: Some(name.to_owned()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.job.iter().try_for_each(|job| write!(f, "{job}: "))?;
        f.write_str(&self.message)
    }
}
