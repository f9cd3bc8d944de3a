use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sparkfit::Scenario;

use crate::support::*;

#[test]
fn every_fault_is_reported_at_once_with_its_line_key_and_mend() {
    let text = "manger = 'yarn'\n[[nodes]]\ncount = 6\ncores = nan\nmemory = 64\n[[jobs]]\nname = 'a'\ntotal_cores = '9..3'\n\
                pools = ['workr']\n[[jobs]]\nname = 'a'\nweight = 1e300\nconf = { 'spark.executor.memory' = '1.5g' }\n";
    Desk::with(&[("bad.toml", text)]).run("plan bad.toml").assert_refused(&[
        "bad.toml:1: manger: unknown key; did you mean manager?",
        "bad.toml:4: cores:",
        "bad.toml:5: memory: \"64\" has no unit; write \"64g\"",
        "bad.toml:8: total_cores: \"9..3\" is an empty range; write \"3..9\"",
        "bad.toml:9: pools: there is no pool \"workr\"; did you mean \"worker\"?",
        "bad.toml:11: name: \"a\" is also the job at bad.toml:6",
        "bad.toml:12: weight:",
        "bad.toml:13: spark.executor.memory: \"1.5g\" is a fraction, which Spark refuses; write \"1536m\"",
    ]);
}

#[test]
fn sizes_are_read_as_people_write_them() {
    let with = |memory: &str| check(&format!("[[nodes]]\ncount = 1\ncores = 8\nmemory = '{memory}'\n[[jobs]]"));
    for memory in ["64 GB", "64GiB", "65536m", "0.0625t"] {
        assert_eq!(with(memory), with("64g"), "{memory}");
    }
}

#[test]
fn what_is_too_large_is_refused() {
    let desk = Desk::with(&[("jobs.toml", &format!("{TEXTBOOK_NODES}{}", "[[jobs]]\n".repeat(1001)))]);
    desk.write("long.toml", "#".repeat((16 << 20) + 1));
    desk.run("plan jobs.toml").assert_refused(&["1001 jobs", "1000"]);
    desk.run("plan long.toml").assert_refused(&["16 MiB"]);
    desk.run("plan --nodes 20001x16x64g").assert_refused(&["20000"]);
    desk.run("plan missing.toml").assert_refused(&["missing.toml"]);
}

#[test]
fn the_schema_has_the_keys_of_a_scenario() {
    let schema = Desk::with(&[]).run("schema").json();
    assert_eq!(schema["properties"]["jobs"]["items"]["additionalProperties"], false);
    assert!(schema["properties"]["jobs"]["items"]["properties"]["memory_per_core"].is_object());
    assert_says(&Desk::with(&[]).run("completions bash").out, &["--heap-step", "simulate"]);
}

const KEYS: &[&str] = &[
    "total_cores",
    "weight",
    "memory_per_core",
    "executor_cores",
    "pinned",
    "duration",
    "schedule",
    "conf.spark.executor.cores",
    "conf.spark.executor.memory",
    "conf.spark.executor.instances",
    "conf.spark.task.cpus",
    "conf.spark.executor.memoryOverheadFactor",
    "conf.spark.driver.memory",
    "conf.spark.dynamicAllocation.enabled",
    "conf.spark.cores.max",
    "conf.spark.kubernetes.executor.request.cores",
    "conf.spark.executor.pyspark.memory",
];
const VALUES: &[&str] = &[
    "0",
    "1",
    "3",
    "1000",
    "4096",
    "1000000000",
    "2147483647",
    "0.001",
    "'1m'",
    "'64t'",
    "'1p'",
    "'1..'",
    "'1m..64t'",
    "true",
    "'é'",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::with_cases(1500) })]

    #[test]
    fn extreme_values_get_an_answer_or_a_message(
        manager in prop::sample::select(&["yarn", "kubernetes", "standalone"][..]),
        settings in prop::collection::btree_map(prop::sample::select(KEYS), prop::sample::select(VALUES), 1..4),
    ) {
        let lines: String = settings.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        match Scenario::from_toml("odd.toml", &format!("manager = '{manager}'\nsearch.trials = 5\n{TEXTBOOK_NODES}[[jobs]]\n{lines}")) {
            Ok(scenario) => for answer in [sparkfit::plan(&scenario).to_json(), sparkfit::check(&scenario).to_json()] {
                let answer: serde_json::Value = serde_json::from_str(&answer).unwrap();
                prop_assert_eq!(&answer["fits"], list(&answer["problems"]).iter().all(|problem| problem["blocking"] == false));
            },
            Err(errors) => prop_assert!(errors.iter().all(|error| error.line().is_some() && error.key().is_some())),
        }
    }
}
