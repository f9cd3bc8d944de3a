//! From text to a `Scenario`.
//!
//! Each source (a TOML file, a sheet, flags, imported files) becomes a `Form` of untyped fields that remember where they came from.
//! One conversion validates a form, and reports everything that is wrong with it at once.

mod batch;
mod conf;
mod error;
mod form;
mod hardware;
pub mod import;
mod jobs;
mod keys;
mod names;
mod peak;
mod pools;
mod schema;
mod sheet;
mod spark_values;
pub mod time;
mod toml;
mod trace;
mod validate;
pub mod values;
mod write;

use std::borrow::Cow;

pub use batch::BatchSheet;
pub use error::{InputError, InputErrors, excerpt};
pub use form::{Field, Form, Origin, Table};
pub use hardware::Catalogue;
use names::Names;
pub use peak::AtPeak;
pub use pools::platform;
pub use schema::json_schema;
pub use sheet::MAX_SHEET_BYTES;
pub use trace::{Submitted, Trace};
pub use validate::MAX_JOBS;
pub use write::one_line;

use crate::scenario::Scenario;

/// A larger scenario is refused unread.
pub const MAX_SCENARIO_BYTES: u64 = 16 << 20;

impl Scenario {
    /// Reads a scenario. `file_name` is only for messages.
    ///
    /// # Errors
    /// Everything that is wrong with the text, each with its line and a mend.
    pub fn from_toml(file_name: &str, text: &str) -> Result<Self, InputErrors> {
        Form::from_toml(file_name, text)?.validate()
    }
}

/// UTF-8, or UTF-16 with its byte order mark.
pub fn decode<'b>(file_name: &str, bytes: &'b [u8]) -> Result<Cow<'b, str>, InputError> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, ..) => {
            let line = text.lines().position(|line| line.contains('\u{fffd}')).map(|index| index + 1);
            Err(InputError::at(
                &Origin { line, ..Origin::named(file_name) },
                "is not UTF-8 text; save the file as UTF-8",
            ))
        }
    }
}
