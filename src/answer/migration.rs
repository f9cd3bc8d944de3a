//! Reading the answers that earlier releases saved. All that is known about their shapes is here.
//!
//! A key that an earlier release lacks reads as null or as its default. Three gaps need more than that:
//!
//! | the earliest answers have | it is read as |
//! |---|---|
//! | No `command` | The one command that wrote such keys |
//! | A problem with a `message` and no `cause` | [`Cause::Saved`] |
//! | A candidate's loss with a `message` and no `reason` | [`Loss::Saved`] |

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Cause, Command, Loss, Lost, Problem, WordedLoss, WordedProblem};

/// The keys of a saved answer that say how to read the rest.
#[derive(Deserialize)]
pub struct Head {
    pub format: u32,
    command: Option<Command>,
    scenarios: Option<IgnoredAny>,
    options: Option<IgnoredAny>,
    window: Option<IgnoredAny>,
    candidates: Option<IgnoredAny>,
}

impl Head {
    pub fn command(&self) -> Command {
        let marks = [
            (self.scenarios, Command::Batch),
            (self.options, Command::Compare),
            (self.window, Command::Simulate),
            (self.candidates, Command::Plan),
        ];
        self.command.or(marks.into_iter().find_map(|(key, command)| key.and(Some(command)))).unwrap_or(Command::Check)
    }
}

impl From<WordedProblem> for Problem {
    fn from(WordedProblem { code, message, job, about, blocking, cause, fixes }: WordedProblem) -> Self {
        Self { code, job, about, blocking, cause: cause.unwrap_or(Cause::Saved { code, message }), fixes }
    }
}

impl From<WordedLoss> for Lost {
    fn from(WordedLoss { code, message, reason, is_limit }: WordedLoss) -> Self {
        Self { reason: reason.unwrap_or(Loss::Saved { code, message }), is_limit }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn an_answer_with_no_command_is_known_by_its_keys() {
        let command = |key: &str| from_value::<Head>(json!({ "format": 1, key: [] })).unwrap().command();
        let commands = ["scenarios", "options", "window", "candidates", "jobs"].map(command);
        assert_eq!(commands, [Command::Batch, Command::Compare, Command::Simulate, Command::Plan, Command::Check]);
        let named: Head = from_value(json!({ "format": 1, "command": "review", "window": {} })).unwrap();
        assert_eq!(named.command(), Command::Review);
    }

    #[test]
    fn findings_that_are_only_words_keep_their_words() {
        let problem: Problem =
            from_value(json!({ "code": "am_limit", "message": "as saved", "blocking": true })).unwrap();
        assert!(matches!(problem.cause, Cause::Saved { message, .. } if message == "as saved"));
        let lost: Lost = from_value(json!({ "code": "marginal", "message": "as saved" })).unwrap();
        assert_eq!(lost.reason, Loss::Saved { code: "marginal".into(), message: "as saved".into() });
    }
}
