//! Runs that fail, lose work, wait for each other or start as gangs, and executors that stay.

use serde_json::Value;

use crate::support::*;

const NIGHTLY: &str = "schedule = '0 1 * * *'\nduration = '1h'";

/// As `four_slot_nodes`, with drivers of one core on the nodes, and a core more on each for them.
fn with_drivers(count: u32) -> String {
    four_slot_nodes(count).replace("'client'", "'cluster'").replace("cores = 16", "cores = 17")
}

fn simulated(text: &str, flags: &str) -> Value {
    answer(&format!("simulate {flags}"), text)
}

/// The kinds of the first problem's fixes. Each is checked to fit.
fn fixes(answer: &Value, flags: &str) -> Vec<String> {
    let all = list(&answer["problems"][0]["fixes"]);
    for fix in all {
        assert_eq!(simulated(fix["as_scenario"].as_str().unwrap(), flags)["fits"], true, "{fix}");
    }
    all.iter().map(|fix| fix["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_run_ends_with_its_driver_on_kubernetes_and_is_tried_twice_on_yarn() {
    let text = with_drivers(3) + &job("load", 4, NIGHTLY);
    let lost = simulated(&text, "--fail-node=1h30m");
    assert!((0.25..0.42).contains(&number(&lost["jobs"][0]["failed"])), "{}", lost["jobs"][0]);
    assert_says(&said(&lost, "runs_fail"), &["its driver is lost with its node", "onFailureRetries: 1"]);
    assert_eq!(fixes(&lost, "--fail-node=1h30m")[0], "retry");

    let on_yarn = text.replace("kubernetes", "yarn");
    assert_eq!(simulated(&on_yarn, "--fail-node=1h30m")["jobs"][0]["runtime_s"]["max"], 1800 + 5 + 3600);
    let once = simulated(&(on_yarn + "conf.spark.yarn.maxAppAttempts = 1"), "--fail-node=1h30m");
    assert_eq!(once["problems"][0]["code"], "runs_fail");
}

#[test]
fn what_waits_for_a_failed_run_fails_too() {
    let text = with_drivers(3) + &job("load", 4, NIGHTLY) + &job("report", 1, "after = ['load']\nduration = '10m'");
    let jobs = &simulated(&text, "--fail-node=1h30m")["jobs"];
    assert!(number(&jobs[0]["failed"]) > 0.0);
    assert_eq!(jobs[1]["failed"], jobs[0]["failed"]);
}

#[test]
fn a_full_resource_quota_refuses_a_driver_and_a_queue_makes_it_wait() {
    let jobs = job("first", 4, NIGHTLY) + &job("second", 4, "schedule = '30 1 * * *'\nduration = '1h'");
    let text = with_drivers(4) + &jobs + "[[quotas]]\nnamespace = 'default'\ncores = 17\n";
    let refused = simulated(&text, "");
    assert_eq!(refused["jobs"][1]["failed"], 1);
    assert_eq!(fixes(&refused, "")[..3], ["retry", "queue", "lift"]);
    assert_eq!(refused["problems"][0]["fixes"][0]["attempts"], 5);
    assert_eq!(simulated(&(text + "kind = 'yunikorn'"), "")["jobs"][1]["wait_s"]["max"], 1800);
}

#[test]
fn drivers_on_demand_mend_the_runs_that_spot_nodes_fail() {
    let spot = "spot = true\ninterruptions = '20%'\n[[nodes]]\nname = 'steady'\ncount = 1\ncores = 3\nmemory = '8g'\n";
    let lost = simulated(&(with_drivers(4) + spot + &job("load", 4, NIGHTLY)), "");
    assert_eq!(fixes(&lost, "")[..2], ["retry", "drivers_on_demand"]);
}

#[test]
fn a_lost_executor_takes_a_part_of_its_work_along() {
    let longest = |keys: &str| {
        let text = four_slot_nodes(2) + &job("a", 8, &format!("schedule = '0 0 * * *'\nduration = '4h'\n{keys}"));
        number(&simulated(&text, "--fail-node=2h")["jobs"][0]["runtime_s"]["max"]) / 3600.0
    };
    // Half the executors have done an hour's worth, and what is left goes at half the pace.
    assert_eq!(["lost_work = 0", "", "lost_work = '100%'"].map(longest), [6.0, 7.0, 8.0]);
}

#[test]
fn a_spare_comes_with_the_night_of_the_loss() {
    let load = |deadline: &str| {
        job("load", 8, &format!("schedule = '0 0 * * *'\nduration = '4h'\nattempts = 2\ndeadline = '{deadline}'"))
    };
    let tight = answer("check --spare 1", &(with_drivers(3) + &load("5h30m")));
    assert_eq!(tight["fits"], true);
    let night = &tight["over_time"]["night_of_loss"];
    assert!((0.25..0.42).contains(&number(&night["late"])), "{night}");
    assert_says(&said(&tight, "night_of_loss"), &["makes load late"]);
    let shown = simulated(&(with_drivers(3) + &load("5h30m")), &format!("--fail-node={}s", night["at_s"]));
    assert!((number(&shown["jobs"][0]["late"]) - number(&night["late"])).abs() < 0.1);

    let loose = answer("check --spare 1", &(with_drivers(3) + &load("12h")));
    assert_eq!(
        (number(&loose["over_time"]["night_of_loss"]["late"]), said(&loose, "night_of_loss")),
        (0.0, String::new())
    );
}

#[test]
fn runs_that_may_not_overlap_are_skipped_with_their_followers_or_wait() {
    let hourly = |minutes: u32, overlap: &str| {
        let own = job("a", 4, &format!("schedule = '0 * * * *'\nduration = '{minutes}m'\noverlap = '{overlap}'"));
        simulated(&(four_slot_nodes(8) + &own + &job("b", 1, "after = ['a']\nduration = '5m'")), "")
    };
    let skipping = hourly(100, "skip");
    assert_eq!(list(&skipping["jobs"]).iter().map(|job| number(&job["skipped"])).collect::<Vec<_>>(), [0.5, 0.5]);
    assert_eq!((&skipping["fits"], &skipping["peak"]["asked"]["millicores"]), (&true.into(), &16_000.into()));
    assert_says(&said(&hourly(100, "wait"), "falls_behind"), &["More nodes will not mend that"]);
    assert_eq!(hourly(50, "wait")["jobs"][0]["wait_s"]["max"], 0);
}

#[test]
fn a_gang_waits_for_all_its_room() {
    let second = |keys: &str| {
        let whole = job("whole", 8, &format!("schedule = '10 1 * * *'\nduration = '1h'\n{keys}"));
        simulated(&(four_slot_nodes(2) + &job("first", 4, NIGHTLY) + &whole), "")["jobs"][1]["wait_s"]["max"].clone()
    };
    assert_eq!(["", "gang = true"].map(second), [0, 3000]);
}

#[test]
fn a_gang_makes_an_autoscaled_pool_grow() {
    let text = with_drivers(0) + "max_count = 5\n" + &job("whole", 8, &format!("{NIGHTLY}\ngang = true"));
    assert_eq!(simulated(&text, "")["jobs"][0]["wait_s"]["max"], 180);
}

#[test]
fn a_gang_that_an_autoscaled_pool_can_never_hold_gets_an_answer() {
    // The stream keeps a node from it, so the others stay empty however often they are ordered.
    let jobs = job("feed", 3, "kind = 'stream'") + &job("whole", 10, &format!("{NIGHTLY}\ngang = true"));
    let fits = |most: u32| check(&format!("{}max_count = {most}\n{jobs}", with_drivers(0)))["fits"] == true;
    assert_eq!([3, 5].map(fits), [false, true]);
}

#[test]
fn gangs_mend_a_deadlock_of_drivers() {
    let jobs: String =
        (0..17).map(|number| job(&format!("j{number}"), 1, "schedule = '0 1 * * *'\nduration = '10m'")).collect();
    let stuck = simulated(&(with_drivers(1) + &jobs), "--trials 20");
    assert!(!said(&stuck, "driver_deadlock").is_empty());
    assert_eq!(fixes(&stuck, "")[0], "gang");
}

#[test]
fn an_executor_that_fits_no_node_is_no_deadlock() {
    let text = with_drivers(3) + &job("wide", 3, "conf.spark.executor.cores = 18");
    let answer = check(&text);
    assert_eq!(
        (&answer["problems"][0]["code"], said(&answer, "driver_deadlock")),
        (&"no_node_fits".into(), String::new())
    );
}

fn notebook(conf: &str) -> Value {
    let keys = "kind = 'session'\nschedule = '0 9 * * *'\nduration = '8h'";
    let dynamic = format!("conf.spark.dynamicAllocation = {{ enabled = true, maxExecutors = 16{conf} }}");
    let pool = "max_count = 10\nhourly_price = 1\nboot_time = '0s'\nidle_time = '0s'\n";
    simulated(&format!("{}{pool}[[jobs]]\nname = 'notebook'\n{keys}\n{dynamic}\n", four_slot_nodes(0)), "")
}

#[test]
fn idle_executors_stay_until_their_timeout() {
    let hours_a_day = |conf: &str| number(&notebook(conf)["cost"]["pools"][0]["node_hours"]) / 730.0 * 24.0 / 4.0;
    // Eight bursts of 12 minutes, each with a minute more.
    assert!((hours_a_day("") - 8.0 * 13.0 / 60.0).abs() < 0.02, "{}", hours_a_day(""));
    // From the first burst, which starts 24 minutes in, in the mean.
    assert!((hours_a_day(", executorIdleTimeout = '2h'") - 7.6).abs() < 0.1);
}

#[test]
fn executors_that_may_never_leave_are_priced_with_the_timeouts_that_mend_it() {
    let warning = |answer: &Value| {
        let mut causes = list(&answer["warnings"]).iter().map(|warning| warning["cause"].clone());
        causes.find(|cause| cause["kind"] == "idle_executors_may_stay")
    };
    let cause = warning(&notebook("")).unwrap();
    // Four nodes for between 7.2 and 8 hours a day, where the bursts take 1.73.
    assert!((660.0..770.0).contains(&number(&cause["cost"])), "{cause}");
    assert_eq!(list(&cause["timeouts"]).len(), 2);
    assert_eq!(warning(&notebook(", cachedExecutorIdleTimeout = '10min', shuffleTracking.timeout = '10min'")), None);
}

#[test]
fn a_stream_grows_to_its_maximum_and_is_starved_only_below_its_start() {
    let stream = |name: &str, most: &str| {
        format!(
            "[[jobs]]\nname = '{name}'\nkind = 'stream'\nconf.spark.dynamicAllocation = {{ enabled = true, minExecutors = 2{most} }}\n"
        )
    };
    let roomy = simulated(&(four_slot_nodes(4) + &stream("feed", ", maxExecutors = 10")), "");
    assert_eq!(roomy["allocated"]["millicores"]["mean"][100], 40_000);
    let tight = four_slot_nodes(1) + &stream("a", ", maxExecutors = 10") + &stream("b", ", maxExecutors = 10");
    assert_eq!(simulated(&tight, "")["fits"], true);
    assert_says(
        &said(&simulated(&(four_slot_nodes(4) + &stream("feed", "")), ""), "not_modelled"),
        &["its size is unknown"],
    );
}

#[test]
fn with_backoff_each_pause_is_longer_than_the_last() {
    let second = |keys: &str| {
        let late = job("second", 4, &format!("schedule = '25 1 * * *'\nduration = '1h'\nattempts = 9\n{keys}"));
        let text =
            with_drivers(4) + &job("first", 4, NIGHTLY) + &late + "[[quotas]]\nnamespace = 'default'\ncores = 17\n";
        simulated(&text, "")["jobs"][1]["wait_s"]["max"].clone()
    };
    // The quota is free after 35 minutes. Attempts come at 10, 20, 30 and 40, or at 10, 30 and 60.
    assert_eq!(second("retry_delay = '10m'"), 2400);
    assert_eq!(second("retry_delay = '10m'\nbackoff = true"), 3600);
}

#[test]
fn no_nodes_are_offered_against_a_lost_driver() {
    let text = with_drivers(3) + &job("load", 4, "schedule = '0 0 * * *'\nduration = '4h'\ndeadline = '05:00'");
    let lost = simulated(&text, "--fail-node 3h");
    assert_says(&said(&lost, "runs_fail"), &["No number of nodes protects a driver"]);
    assert_eq!(lost["problems"][0].get("fixes"), None);
}
