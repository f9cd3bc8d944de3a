//! A job from the arguments of `spark-submit`.

use super::evidence::{APP_NAME, Application, Defaults, Evidence, MASTER, Notes, Settings, last_part, stem};
use super::shell::{self, Submission, Word, unresolved};
use crate::input::conf::near_miss;
use crate::input::{Field, InputError, Origin, excerpt};
use crate::scenario::Property;

const FLAGS: &[(&str, Property)] = &[
    ("--deploy-mode", Property::DeployMode),
    ("--num-executors", Property::ExecutorInstances),
    ("--total-executor-cores", Property::CoresMax),
    ("--executor-cores", Property::ExecutorCores),
    ("--executor-memory", Property::ExecutorMemory),
    ("--driver-cores", Property::DriverCores),
    ("--driver-memory", Property::DriverMemory),
];
const SWITCHES: &[&str] = &["--supervise", "--verbose", "-v", "--load-spark-defaults"];
/// With one of these, no job starts.
const NOT_SUBMITTING: &[&str] = &["--kill", "--status", "--version", "--help", "-h"];
const ENVIRONMENT: &[(&str, Property)] = &[
    ("SPARK_EXECUTOR_MEMORY", Property::ExecutorMemory),
    ("SPARK_EXECUTOR_CORES", Property::ExecutorCores),
    ("SPARK_DRIVER_MEMORY", Property::DriverMemory),
];
const OTHER_OPTIONS: &str = "--jars --packages --exclude-packages --repositories --py-files --files --archives \
    --driver-java-options --driver-library-path --driver-class-path --proxy-user --principal --keytab --remote";

pub fn read(file: &Origin, script: &str) -> Result<Evidence, InputError> {
    let submissions = shell::submissions(script)
        .ok_or_else(|| InputError::at(file, "expands too far to read; import the spark-submit command alone"))?;
    let mut evidence = Evidence::default();
    for submission in submissions {
        evidence.applications.extend(application(file, &submission, &mut evidence.notes));
    }
    if evidence.applications.is_empty() {
        return Err(InputError::at(file, "is a script, but no spark-submit command in it starts a job"));
    }
    Ok(evidence)
}

/// Flags beat `--conf`, the last of each wins, and options end at the application.
fn application(file: &Origin, submission: &Submission, notes: &mut Notes) -> Option<Application> {
    let at = |line| Origin { line: Some(line), ..file.clone() };
    let mut job = Application::new("", &at(submission.line));
    let (mut flags, mut class, mut program) = (Settings::default(), None, None);
    let mut words = submission.arguments.iter().peekable();
    while let Some(word) = words.next() {
        if !word.text.starts_with('-') {
            let is_last_option = !words.peek().is_some_and(|next| next.text.starts_with('-') || is_program(next));
            match unresolved(&word.text).filter(|_| !is_program(word) && !is_last_option) {
                Some(gap) => notes.unresolved(&at(word.line), "an argument that may hold options", gap),
                None => {
                    program = Some(word.text.as_str());
                    break;
                }
            }
            continue;
        }
        let (option, attached) = word.text.split_once('=').map_or((&*word.text, None), |(a, b)| (a, Some(b)));
        if NOT_SUBMITTING.contains(&option) {
            return None;
        } else if SWITCHES.contains(&option) {
            continue;
        }
        let value =
            attached.map(|text| (text, word.line)).or_else(|| words.next().map(|next| (&*next.text, next.line)));
        let Some((value, origin)) = value.map(|(text, line)| (text, at(line))) else { break };
        match option {
            "--conf" | "-c" => conf(value, &origin, &mut job.settings, notes),
            "--master" => flags.set(MASTER, value, &origin),
            "--name" => flags.set(APP_NAME, value, &origin),
            "--queue" => flags.set("spark.yarn.queue", value, &origin),
            "--class" => class = value.rsplit('.').next(),
            "--properties-file" => job.defaults = Defaults::File(last_part(value).to_owned()),
            _ => match FLAGS.iter().find(|(flag, _)| *flag == option) {
                Some((_, property)) => flags.set(property.name(), value, &origin),
                None if OTHER_OPTIONS.split_whitespace().any(|other| other == option) => {}
                None => {
                    notes.add(&origin, format!("{} is not an option of spark-submit, and is ignored", excerpt(option)))
                }
            },
        }
    }
    job.settings = flags.over(&job.settings);
    for (name, word) in &submission.environment {
        let stands_for = ENVIRONMENT.iter().filter(|(variable, _)| variable == name);
        stands_for.for_each(|(_, property)| job.environment.set(property.name(), &word.text, &at(word.line)));
    }
    let origin = job.name.origin.clone();
    match program.map(|program| (program.rsplit('.').next().unwrap_or_default(), unresolved(last_part(program)))) {
        Some(("py", _)) => job.fields.push(Field::text("language", "python", &origin)),
        Some(("R" | "r", _)) => job.fields.push(Field::text("language", "r", &origin)),
        Some(("jar", _) | (_, None)) => {}
        Some((_, Some(gap))) => {
            notes.add(&origin, format!("the application is {}, so it is taken as JVM", excerpt(gap)))
        }
        None => notes.add(
            &origin,
            "the command ends before it names an application, so any options after that never reach Spark; \
             look for a comment or a blank after a backslash",
        ),
    }
    let names = [job.settings.text(APP_NAME), class, program.map(stem), Some(stem(&file.source))];
    let name = names.into_iter().flatten().map(without_gaps).find(|name| !name.is_empty());
    job.name = Field::text("name", name.unwrap_or("job"), &origin);
    Some(job)
}

fn is_program(word: &Word) -> bool {
    [".jar", ".py", ".R", ".r"].iter().any(|extension| word.text.ends_with(extension))
}

/// `etl-${DAY}` is `etl`.
fn without_gaps(name: &str) -> &str {
    let end = ["${", "$(", "{{", "{%"].iter().filter_map(|gap| name.find(gap)).min();
    end.map_or(name, |end| name[..end].trim_end_matches(['-', '_', '.', ' ']))
}

fn conf(setting: &str, origin: &Origin, settings: &mut Settings, notes: &mut Notes) {
    let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
    match unresolved(key) {
        Some(gap) => notes.unresolved(origin, "a --conf", gap),
        None => property(key, value, origin, settings, notes),
    }
}

/// Spark drops whatever does not start with `spark.`.
pub fn property(key: &str, value: &str, origin: &Origin, settings: &mut Settings, notes: &mut Notes) {
    if key.starts_with("spark.") {
        settings.set(key, value, origin);
    }
    if key == "spark." {
        notes.add(origin, "a blank after \"spark.\" ends the key, so Spark ignores this line");
    } else if let Some(near) = near_miss(key).filter(|near| near.starts_with("spark.") && !settings.0.contains_key(key))
    {
        notes.add(origin, format!("Spark ignores {}, so it is left out; was {near} meant?", excerpt(key)));
    }
}

/// `spark-defaults.conf`, or a job's own properties file.
pub fn read_properties(file: &Origin, text: &str) -> Result<Evidence, InputError> {
    let (mut evidence, mut settings) = (Evidence::default(), Settings::default());
    for line in java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        let line = line.map_err(|error| InputError::at(file, format!("is not a properties file: {error}")))?;
        let origin = Origin { line: Some(line.line_number()), ..file.clone() };
        if let java_properties::LineContent::KVPair(key, value) = line.consume_content() {
            property(&key, &value, &origin, &mut settings, &mut evidence.notes);
        }
    }
    evidence.properties_files.push((file.clone(), settings));
    Ok(evidence)
}
