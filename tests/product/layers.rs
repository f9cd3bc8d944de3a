//! Dependencies point one way.

use std::path::{Path, PathBuf};

use crate::support::*;

/// From the lowest. Those before `words` are the core, which makes no sentence.
const LAYERS: [&str; 18] = [
    "model",
    "container",
    "placement",
    "packing",
    "scheduler",
    "simulation",
    "answer",
    "judge",
    "search",
    "cost",
    "remedy",
    "question",
    "words",
    "input",
    "import",
    "report",
    "api",
    "cli",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension(path.extension().unwrap_or("rs".as_ref()))],
    }
}

#[test]
fn no_module_uses_one_above_it_and_only_the_command_touches_the_machine() {
    for (height, layer) in LAYERS.iter().enumerate() {
        for path in sources(&in_project(&format!("src/{layer}"))) {
            let text = std::fs::read_to_string(&path).unwrap();
            let above = LAYERS[height + 1..].iter().map(|above| format!("crate::{above}"));
            let machine = ["std::fs", "std::env", "Instant", "::now()"].into_iter().filter(|_| *layer != "cli");
            for banned in above.chain(machine.map(String::from)) {
                assert!(!text.contains(&banned), "{} uses {banned}", path.display());
            }
        }
    }
}
