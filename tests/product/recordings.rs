//! Answers that came from real Spark, Hadoop and schedulers.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::*;

const ROOMY: &str = "[[nodes]]\ncount = 4\ncores = 256\nmemory = '2t'\n";

fn recorded(name: &str) -> Vec<Value> {
    serde_json::from_str(&read(&format!("tests/data/{name}.json"))).unwrap()
}

fn pool(pool: &Value) -> String {
    let (cores, mib) = (number(&pool["millicores"]) / 1000.0, &pool["memory_mib"]);
    format!(
        "[[nodes]]\ncount = {}\ncores = {cores}\nmemory = '{mib}m'\nreserved_cores = 0\nreserved_memory = 0\n",
        pool["nodes"]
    )
}

fn figure<'a>(job: &'a Value, name: &str) -> &'a Value {
    let (role, unit) = name.split_once('_').unwrap();
    &job[role][if unit == "mib" { "memory_mib" } else { unit }]
}

#[test]
fn containers_are_those_that_spark_requests() {
    let cases = rows(&read("tests/data/containers.csv"));
    assert_eq!(cases.len(), 600);
    cases.par_iter().for_each(|case| {
        let conf: String = case["conf"].split(' ').filter_map(|pair| pair.split_once('=')).map(|(key, value)| format!("'{key}' = '{value}'\n")).collect();
        let answer = check(&format!(
            "manager = '{}'\nspark_version = '{}'\nsearch.trials = 1\nconf.'yarn.scheduler.minimum-allocation-mb' = 1\n{ROOMY}\
             [[jobs]]\nlanguage = '{}'\n[jobs.conf]\n'spark.submit.deployMode' = '{}'\n{conf}",
            case["manager"], case["spark_version"], case["language"], case["deploy_mode"],
        ));
        for name in ["executor_mib", "executor_millicores", "driver_mib", "driver_millicores"] {
            assert_eq!(figure(&answer["jobs"][0], name).to_string(), case[name], "{name} of {case:?}");
        }
    });
}

#[test]
fn yarn_rounds_as_its_calculators_do() {
    let mut cases = rows(&read("tests/data/yarn-rounding.csv"));
    cases
        .retain(|case| (450..=case["max_mib"].parse().unwrap()).contains(&case["request_mib"].parse::<u32>().unwrap()));
    assert!(cases.len() > 80);
    for case in cases {
        let class = if case["step_as_in"] == "fair" { "FairScheduler" } else { "CapacityScheduler" };
        let answer = check(&format!(
            "{ROOMY}[[jobs]]\n[conf]\nspark.executor = {{ memory = '{}m', memoryOverhead = 0 }}\n\
             yarn.resourcemanager.scheduler.class = '{class}'\n\
             yarn.scheduler = {{ minimum-allocation-mb = {}, maximum-allocation-mb = {}, increment-allocation-mb = {} }}",
            case["request_mib"], case["min_mib"], case["max_mib"], case["step_mib"],
        ));
        assert_eq!(answer["jobs"][0]["executor"]["memory_mib"].to_string(), case["granted_mib"], "{case:?}");
    }
}

#[test]
fn public_reports_are_explained() {
    for case in recorded("reports") {
        let conf: String =
            case["conf"].as_object().unwrap().iter().map(|(key, value)| format!("'{key}' = {value}\n")).collect();
        let jobs = format!("[[jobs]]\nlanguage = {}\n", case["language"]).repeat(number(&case["jobs"]) as usize);
        let answer = check(&format!("manager = {}\n[conf]\n{conf}{}{jobs}", case["manager"], pool(&case["pool"])));
        for (key, expected) in case["expect"].as_object().unwrap() {
            match key.as_str() {
                "code" => assert_ne!(said(&answer, expected.as_str().unwrap()), "", "{}", case["id"]),
                "fits" => assert_eq!(&answer["fits"], expected, "{}", case["id"]),
                "started" => assert_eq!(&answer["jobs"][0]["started"]["max"], expected, "{}", case["id"]),
                name => assert_eq!(figure(&answer["jobs"][0], name), expected, "{}", case["id"]),
            }
        }
    }
}

fn recorded_job(job: &Value) -> String {
    let cores = |role: &str| number(&job[role]["millicores"]) / 1000.0;
    let role = |role: &str| {
        format!(
            "spark.{role} = {{ cores = {}, memory = '{}m', memoryOverhead = 0",
            cores(role),
            job[role]["memory_mib"]
        )
    };
    let (executors, all_cores) = (&job["executors"], number(&job["executors"]) * cores("executor"));
    format!(
        "[[jobs]]\nname = {}\n[jobs.conf]\n{} }}\n{}, instances = {executors} }}\nspark.cores.max = {all_cores}\n",
        job["name"],
        role("driver"),
        role("executor"),
    )
}

/// For each job of each recorded run: how far our mean is from what started. Our range must hold it.
fn errors(manager: &str, case: &Value) -> Vec<f64> {
    let spreads = case["policy"] == "LeastAllocated" || case["policy"] == "spreadOut=true";
    let tables: String =
        list(&case["pools"]).iter().map(pool).chain(list(&case["jobs"]).iter().map(recorded_job)).collect();
    let text = format!("manager = '{manager}'\nscheduler = '{}'\n{tables}", if spreads { "spread" } else { "pack" });
    let (desk, mut answers, mut errors) = (Desk::with(&[("case.toml", &text)]), BTreeMap::new(), Vec::new());
    for run in list(&case["runs"]) {
        let order = list(&run["order"]).iter().filter_map(Value::as_str).collect::<Vec<_>>().join(",");
        let ask = |order: &String| {
            desk.run(&format!("check case.toml --json --arrival staggered --trials 2000 --order {order}")).json()
        };
        for job in list(&answers.entry(order).or_insert_with_key(ask)["jobs"]) {
            let started = number(&run["started"][job["name"].as_str().unwrap()]);
            let [least, mean, most] = ["min", "mean", "max"].map(|key| number(&job["started"][key]));
            assert!((least..=most).contains(&started), "{}: {started} started, and we say {job}", case["id"]);
            errors.push((mean - started).abs());
        }
    }
    errors
}

#[test]
fn what_starts_is_what_real_schedulers_started() {
    // Standalone puts drivers on random workers, so it varies more.
    for (manager, allowed) in [("kubernetes", 0.02), ("standalone", 0.15)] {
        let errors: Vec<f64> =
            recorded(&format!("{manager}-landings")).par_iter().flat_map(|case| errors(manager, case)).collect();
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        assert!(mean <= allowed, "{manager} is out by {mean} executors a job");
    }
}
