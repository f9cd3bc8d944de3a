//! One verdict on a schedule, in every command.

use serde_json::{Value, json};

use crate::support::*;

const SAME: &str = "name,cores,memory,reserved_cores,purchase_price\nsame,16,64g,0,8000\n";

fn job(name: &str, executors: u32, timing: &str) -> String {
    format!(
        "[[jobs]]\nname = '{name}'\npinned = true\nconf.spark.executor.instances = {executors}\n{}\n",
        timing.replace("; ", "\n")
    )
}

fn ask(command: &str, text: &str) -> Ran {
    let hardware = if command.starts_with("compare") { "--hardware hw.csv --spare 0" } else { "" };
    Desk::with(&[("s.toml", text), ("hw.csv", SAME)]).run(&format!("{command} s.toml --json {hardware}"))
}

fn bought(flags: &str, text: &str) -> Value {
    list(&ask(&format!("compare {flags}"), text).json()["options"])
        .iter()
        .find(|option| option["name"] == "same")
        .unwrap()["nodes"]
        .clone()
}

fn chain(nodes: u32) -> String {
    [
        four_slot_nodes(nodes),
        job("a", 20, "schedule = '0 1 * * *'; duration = '2h'"),
        job("b", 20, "after = ['a']; duration = '2h'"),
    ]
    .concat()
}

#[test]
fn every_command_judges_a_chain_on_its_schedule_unless_told_otherwise() {
    for command in ["check", "plan", "simulate", "compare"] {
        let answer = ask(command, &chain(5)).json();
        assert_eq!([&answer["fits"], &answer["basis"]], [&json!(true), &json!("schedule")], "{command}");
    }
    let at_once = ask("check --at-once", &chain(5)).json();
    assert_eq!([&at_once["fits"], &at_once["basis"]], [&json!(false), &json!("at_once")]);
    assert_eq!(["", "--max-slowdown 1", "--at-once"].map(|flags| bought(flags, &chain(5))), [3, 5, 10]);
    let limit = &ask("plan", &chain(5)).json()["limit"];
    assert_eq!(*limit, json!({ "objective": "nodes", "value": 3, "bound": 3, "proven": true }));
}

#[test]
fn a_job_may_stay_as_slow_as_it_is_today() {
    assert_eq!([bought("", &chain(2)), bought("--max-slowdown 2", &chain(2))], [2, 3]);
}

#[test]
fn jobs_in_order_are_not_counted_together_even_without_durations() {
    let text = |nodes| chain(nodes).replace("duration = '2h'", "") + &job("beside", 4, "");
    for command in ["check", "plan"] {
        let answer = ask(command, &text(6)).json();
        assert_eq!([&answer["fits"], &answer["basis"]], [&json!(true), &json!("at_once")], "{command}");
        assert_says(&said(&answer, "schedule_ignored"), &["a, b, beside: no duration"]);
        assert_says(&said(&ask(command, &text(5)).json(), "does_not_pack"), &["16 cores", "add 1 node"]);
    }
    assert_eq!([bought("", &text(2)), bought("--confidence 0", &text(2)), bought("--at-once", &text(2))], [6, 6, 11]);
}

#[test]
fn a_run_that_is_late_every_night_is_late_and_its_fixes_work() {
    let hourly = job("hourly", 2, "schedule = '0 * * * *'; duration = '10m'; deadline = '20m'");
    let answer =
        check(&[four_slot_nodes(2), job("etl", 8, "schedule = '50 2 * * *'; duration = '40m'"), hourly].concat());
    let problem = &answer["problems"][0];
    assert_eq!(problem["cause"]["times"], json!([{ "at": "03:00", "days": [] }]));
    assert_says(&said(&answer, "deadlines_missed"), &["ends 20m late: it waits for room while etl runs"]);
    assert_eq!([&answer["over_time"]["jobs"][1]["late_at_worst"], &answer["landing"]].map(number), [1.0, 0.0]);
    let kinds: Vec<&Value> = list(&problem["fixes"]).iter().map(|fix| &fix["kind"]).collect();
    assert_eq!(kinds, ["move", "lower_executors", "add_nodes"]);
    for fix in list(&problem["fixes"]) {
        assert_eq!(check(fix["as_scenario"].as_str().unwrap())["fits"], true, "{fix}");
    }
}

#[test]
fn a_cut_is_no_fix_if_it_holds_only_because_the_run_takes_longer() {
    // With half its executors `a` lets `first` in. Unless it then takes over an hour, `b` still keeps `second` out.
    let tight = |name, at| job(name, 2, &format!("schedule = '10 {at} * * *'; duration = '10m'; deadline = '15m'"));
    let chain =
        job("a", 4, "schedule = '0 1 * * *'; duration = '1h'") + &job("b", 8, "after = ['a']; duration = '20m'");
    let answer = check(&[four_slot_nodes(1), chain, tight("first", 1), tight("second", 2)].concat());
    let kinds: Vec<&Value> = list(&answer["problems"][0]["fixes"]).iter().map(|fix| &fix["kind"]).collect();
    assert_eq!(kinds, ["move", "add_nodes"]);
}

#[test]
fn a_job_is_moved_earlier_only_if_it_is_late_with_nothing_in_its_way() {
    let etl =
        |keys: &str| four_slot_nodes(1) + &job("etl", 4, &format!("schedule = '10 2 * * *'; duration = '1h'{keys}"));
    let minutes = |answer: &Value| number(&answer["problems"][0]["fixes"][0]["minutes"]);
    let in_the_way =
        check(&(etl("") + &job("report", 4, "schedule = '0 3 * * *'; duration = '10m'; deadline = '12m'")));
    assert_eq!(minutes(&in_the_way), 15.0);
    let alone = etl("; deadline = '03:00'");
    assert_eq!(minutes(&check(&alone)), -15.0);
    assert_says(&Desk::with(&[("s.toml", &alone)]).run("check s.toml").out, &["as long as the input is ready"]);
}

#[test]
fn the_window_opens_warm_and_holds_a_month() {
    let small = job("small", 2, "schedule = '0 1 * * *'; duration = '10m'; deadline = '30m'");
    for (schedule, days) in
        [("0 23 * * *", json!([])), ("0 0 27 * *", json!(["Sat, day 27"])), ("0 23 * * SUN", json!(["Mon"]))]
    {
        let answer = check(
            &[four_slot_nodes(2), job("large", 8, &format!("schedule = '{schedule}'; duration = '3h'")), small.clone()]
                .concat(),
        );
        assert_eq!(answer["problems"][0]["cause"]["times"], json!([{ "at": "01:00", "days": days }]), "{schedule}");
    }
}

#[test]
fn a_backlog_that_builds_does_not_fit_however_slowly() {
    let fits = |timing| said(&check(&(four_slot_nodes(2) + &job("a", 8, timing))), "falls_behind").is_empty();
    let timings = [
        "schedule = '@hourly'; duration = '61m'",
        "schedule = '@daily'; duration = '24h15m'",
        "schedule = '@hourly'; duration = '60m'",
    ];
    assert_eq!(timings.map(fits), [false, false, true]);
}

#[test]
fn a_stream_keeps_its_room_or_is_starved() {
    let batch = job("batch", 8, "schedule = '0 1 * * *'; duration = '1h'");
    let answer = ask("simulate", &[four_slot_nodes(2), job("feed", 6, "kind = 'stream'"), batch].concat()).json();
    assert_eq!([&answer["fits"], &answer["jobs"][1]["runtime_s"]["max"]], [&json!(true), &json!(4 * 3600)]);
    let starved = check(&(four_slot_nodes(2) + &job("feed", 9, "kind = 'stream'")));
    assert_says(&said(&starved, "stream_starved"), &["as few as 8 of its 9", "add 1 node"]);
}

#[test]
fn a_session_ends_by_the_clock_and_holds_its_most_only_in_bursts() {
    let text = |nodes| {
        four_slot_nodes(nodes)
            + "[[jobs]]\nkind = 'session'\nschedule = '0 9 * * *'\nduration = '6h'\nbusy = 0.25\n\
               conf.spark.dynamicAllocation = { enabled = true, maxExecutors = 40, executorIdleTimeout = 0 }"
    };
    for (nodes, served, mean_cores) in [(20, 1.0, 10.0), (2, 0.2, 2.0)] {
        let answer = ask("simulate", &text(nodes)).json();
        let held: Vec<f64> = list(&answer["allocated"]["millicores"]["mean"]).iter().map(number).collect();
        assert!((held.iter().sum::<f64>() / held.len() as f64 / 1000.0 - mean_cores).abs() < 0.01, "{held:?}");
        assert!(
            (number(&answer["jobs"][0]["served"]) - served).abs() < 1e-6
                && answer["jobs"][0]["runtime_s"]["max"] == 6 * 3600
        );
    }
}

#[test]
fn a_clock_deadline_is_the_next_such_time_after_the_chain_is_submitted() {
    let by = |time: &str| check(&format!("{}deadline = '{time}'", chain(5)));
    assert_eq!([by("05:00"), by("04:59"), by("00:30")].map(|answer| answer["fits"].clone()), [true, false, true]);
    assert_says(&said(&by("04:50"), "deadlines_missed"), &["it can take 4h", "deadline of b from 04:50 to 05:00"]);
}

#[test]
fn times_that_contradict_are_refused_with_their_line() {
    let cases = [
        ("kind = 'stream'; deadline = '1h'", "s.toml:14: deadline: is given for a stream"),
        ("duration = '1h'; deadline = '06:00'", "s.toml:14: deadline: is a time of day"),
        ("duration = '1h'; after = ['a']", "s.toml:14: after: makes a cycle"),
    ];
    cases.iter().for_each(|(timing, message)| {
        ask("plan", &(four_slot_nodes(2) + &job("a", 1, timing))).assert_refused(&[message])
    });
}

#[test]
fn growth_multiplies_cores_at_each_jobs_own_rate() {
    let timing = "schedule = '@daily'; duration = '1h'; deadline = '1h'";
    let text = [four_slot_nodes(2), job("a", 4, timing), job("b", 4, &format!("{timing}; growth = '100%'"))].concat();
    let executors = |flags: &str| -> Value {
        list(&ask(flags, &text).json()["jobs"]).iter().map(|job| job["executors"].clone()).collect()
    };
    assert_eq!([executors("simulate --growth 50%"), executors("check --years 2")], [json!([6, 8]), json!([4, 16])]);
    assert_eq!(ask("compare --years 1", &text).json()["options"][0]["nodes_by_quarter"], json!([3, 3, 3, 3]));
}

#[test]
fn a_plan_takes_fewer_executors_where_that_lets_an_urgent_job_in() {
    let text = four_slot_nodes(4)
        + "[[jobs]]\nname = 'long'\ntotal_cores = '16..32'\nschedule = '30 0 * * *'\nduration = '2h'\ndeadline = '8h'\n"
        + &job("urgent", 4, "schedule = '@hourly'; duration = '10m'; deadline = '10m'");
    let answer = plan(&text);
    assert_eq!(
        (split(&answer["candidates"][0]["jobs"][0]), &answer["candidates"][0]["nodes"]),
        ([4, 4, 12288], &json!(2))
    );
    assert_says(answer["as_scenario"].as_str().unwrap(), &["duration = \"4h\""]);
}

#[test]
fn the_fewest_nodes_stay_the_fewest_when_they_are_applied() {
    let text = |nodes: u32| {
        let sized = |name, cores| {
            format!(
                "[[jobs]]\nname = '{name}'\ntotal_cores = {cores}\nmemory_per_core = '3g'\nschedule = '@daily'\nduration = '1h..90m'\n"
            )
        };
        format!(
            "[[nodes]]\ncount = {nodes}\ncores = 16\nmemory = '64g'\n{}deadline = '3h'\n{}",
            sized("a", 50),
            sized("b", 37)
        )
    };
    let fewest = number(&ask("simulate --min-nodes", &text(12)).json()["min_nodes"]) as u32;
    let again = ask("simulate --min-nodes", &text(fewest));
    assert_eq!((again.status, number(&again.json()["min_nodes"]) as u32), (0, fewest));
    assert_eq!(plan(&text(12))["candidates"][0]["nodes"], fewest);
}

#[test]
fn what_is_bought_for_the_nightly_load_passes_under_other_seeds() {
    let applied = ask("compare --nodes 1x16x64g", &read("scenarios/nightly.toml")).json()["as_scenario"]
        .as_str()
        .unwrap()
        .to_owned();
    for seed in 1..6 {
        assert_eq!(ask(&format!("check --seed {seed}"), &applied).status, 0);
    }
}

#[test]
fn a_backlog_is_no_demand_and_a_lost_node_lowers_the_capacity() {
    let often = job("often", 4, "schedule = '*/10 * * * *'; duration = '5m'");
    let answer = ask(
        "simulate --fail-node 12h",
        &[four_slot_nodes(2), job("etl", 8, "schedule = '55 1 * * *'; duration = '3h'"), often].concat(),
    )
    .json();
    assert_eq!(answer["peak"]["runs"], json!({ "etl": 1, "often": 1 }));
    let peaks = &answer["allocated"]["millicores"]["peaks"];
    assert_eq!([&peaks["offered"][143], &peaks["offered"][144], &peaks["demand"][24]], [32_000, 16_000, 48_000]);
}

#[test]
fn containers_sit_where_they_were_put_before_a_quiet_stretch() {
    // `second` joins `first`, as `passing` has the other node then. So that node is empty when `whole` needs it.
    let sized =
        |name: &str, cores: u32, timing: &str| job(name, 1, timing) + &format!("conf.spark.executor.cores = {cores}\n");
    let text = four_slot_nodes(2)
        + &sized("first", 4, "schedule = '0 1 * * *'; duration = '9h'")
        + &sized("passing", 12, "schedule = '10 1 * * *'; duration = '20m'")
        + &sized("second", 4, "schedule = '20 1 * * *'; duration = '8h'")
        + &sized("whole", 16, "schedule = '0 6 * * *'; duration = '1h'");
    assert_eq!(number(&ask("simulate", &text).json()["all_runs"]["wait_s"]["max"]), 0.0);
}
