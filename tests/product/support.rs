use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sparkfit::Scenario;

pub const TEXTBOOK_NODES: &str = "[[nodes]]\ncount = 6\ncores = 16\nmemory = '64g'\n";

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: &str) -> String {
    fs::read_to_string(in_project(path)).unwrap()
}

pub fn scenario(text: &str) -> Scenario {
    Scenario::from_toml("test.toml", text).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

pub fn plan(text: &str) -> Value {
    serde_json::from_str(&sparkfit::plan(&scenario(text)).to_json()).unwrap()
}

pub fn check(text: &str) -> Value {
    serde_json::from_str(&sparkfit::check(&scenario(text)).to_json()).unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The messages of the problems and warnings with this code, one to a line.
pub fn said(answer: &Value, code: &str) -> String {
    let all = list(&answer["problems"]).iter().chain(list(&answer["warnings"]));
    all.filter(|problem| problem["code"] == code).map(|problem| format!("{}\n", problem["message"])).collect()
}

/// Executors, their cores and their heap in MiB.
pub fn split(job: &Value) -> [u64; 3] {
    ["executors", "executor_cores", "heap_mib"].map(|key| number(&job[key]) as u64)
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    let unwrapped = text.split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(unwrapped.contains(part), "{part:?} is not in:\n{text}"));
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("exit {}: {}", self.status, self.err))
    }

    #[track_caller]
    pub fn assert_refused(&self, parts: &[&str]) {
        assert_eq!(self.status, 2, "{}{}", self.out, self.err);
        assert_says(&self.err, parts);
    }
}

/// A folder of its own to run the binary in.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    pub fn with_examples() -> Self {
        let desk = Self::with(&[]);
        for path in glob::glob(&format!("{}/**/*.*", in_project("scenarios").display())).unwrap().map(Result::unwrap) {
            desk.write(&path.strip_prefix(in_project("")).unwrap().display().to_string(), fs::read(&path).unwrap());
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Sorted.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The arguments are split as a shell would.
    pub fn run(&self, arguments: &str) -> Ran {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sparkfit"));
        let output = command.args(shell_words::split(arguments).unwrap()).current_dir(self.0.path()).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let status = output.status.code().filter(|status| (0..=2).contains(status));
        Ran { status: status.unwrap_or_else(|| panic!("{arguments} crashed: {err}")), out, err }
    }
}

/// Each row by its headings.
pub fn rows(csv: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Nodes that hold four executors each, and jobs with no driver on them. More keys of the pool may follow.
pub fn four_slot_nodes(count: u32) -> String {
    format!(
        "manager = 'kubernetes'\nconf.spark = {{ submit.deployMode = 'client', executor = {{ cores = 4, memory = '12g' }} }}\n\
         [[nodes]]\nname = 'worker'\ncount = {count}\ncores = 16\nmemory = '64g'\nreserved_cores = 0\n"
    )
}

/// `keys` are its lines beside the name and the executors.
pub fn job(name: &str, executors: u32, keys: &str) -> String {
    format!("[[jobs]]\nname = '{name}'\nconf.spark.executor.instances = {executors}\n{keys}\n")
}

/// The answer of one command about one scenario.
pub fn answer(command: &str, text: &str) -> Value {
    Desk::with(&[("s.toml", text)]).run(&format!("{command} s.toml --json")).json()
}
