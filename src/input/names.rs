//! Names that a scenario accepts, from any text.

use std::collections::BTreeSet;

use crate::words;

#[derive(Default)]
pub struct Names(BTreeSet<String>);

impl Names {
    /// Takes a name that is valid already.
    pub fn reserve(&mut self, name: &str) -> String {
        self.0.insert(name.to_owned());
        name.to_owned()
    }

    /// `etl`, then `etl-2`.
    pub fn unique(&mut self, wanted: &str) -> String {
        let name = super::excerpt(wanted.trim()).replace(['\u{fffd}', '\u{fffe}', '\u{ffff}'], " ");
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("job");
        words::numbered(name).find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}
