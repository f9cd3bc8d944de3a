//! Runs that carry their own sizes, and the standard in a trace.

use sparkfit::Scenario;

use crate::support::*;

fn desk(nodes: u32, runs: &str) -> Desk {
    let text = format!("trace = 'runs.csv'\n{}", four_slot_nodes(nodes));
    Desk::with(&[("site/s.toml", &text), ("site/runs.csv", runs)])
}

#[test]
fn one_off_runs_hold_their_totals_and_are_reported_by_owner() {
    let runs = "job,submitted,started,duration,cores,memory,user,queue\n\
                a,0,60,3600,10,20g,ann,etl\nb,0,120,1800,6,20g,bob,etl\nc,10,30,3600,16,20g,ann,etl\n";
    let answer = desk(2, runs).run("simulate site/s.toml --json").json();
    let all = &answer["all_runs"];
    assert_eq!([&all["count"], &all["core_hours"], &all["wait_s"]["max"]].map(number), [3.0, 29.0, 0.0]);
    assert_eq!(number(&all["recorded_wait_s"]["max"]), 120.0);
    let names: Vec<_> = list(&answer["jobs"]).iter().map(|job| &job["name"]).collect();
    assert_eq!(names, ["one-offs of ann in etl", "one-offs of bob in etl"]);
}

#[test]
fn a_rows_executors_stand_over_its_jobs() {
    let text = four_slot_nodes(4) + &job("a", 2, "duration = '1h'");
    let runs = b"job,submitted,executors,executor_cores\na,0,,\na,7200,5,\na,14400,3,2\n";
    let simulated = sparkfit::simulate(&Scenario::with_runs("s.toml", &text, "runs.csv", runs).unwrap()).unwrap();
    let answer: serde_json::Value = serde_json::from_str(&simulated.to_json()).unwrap();
    assert_eq!(number(&answer["all_runs"]["core_hours"]), 8.0 + 20.0 + 6.0);
}

#[test]
fn a_one_off_run_needs_a_size() {
    desk(1, "job,submitted,duration\nmystery,0,60\n").run("check site/s.toml").assert_refused(&["mystery"]);
}

#[test]
fn executors_that_fall_back_on_sparks_default_are_named() {
    let runs = "job,submitted,duration,executors,executor_cores\na,0,60,2,4\n";
    let desk = Desk::with(&[("s.toml", &format!("trace = 'runs.csv'\n{TEXTBOOK_NODES}")), ("runs.csv", runs)]);
    let assumed = said(&desk.run("check s.toml --json").json(), "assumed");
    assert!(assumed.contains("executor_memory for 1 run") && !assumed.contains("executor_cores"), "{assumed}");
}

#[test]
fn a_few_runs_that_starve_are_slow_and_work_that_piles_up_falls_behind() {
    // A small run always holds part of the node, so one that needs most of its memory never finds room.
    let steady =
        |cores: u32| (0..300).map(move |hour| format!("r,{},5400,{cores},8g\n", hour * 3600)).collect::<String>();
    let starving: String = (0..12).map(|day| format!("big,{},36000,1,60g\n", day * 86_400 + 60)).collect();
    let checked = |rows: String| {
        desk(1, &format!("job,submitted,duration,cores,memory\n{rows}")).run("check site/s.toml --json").json()
    };
    let few = checked(steady(2) + &starving);
    assert_eq!(few["fits"], true);
    assert_ne!(said(&few, "slow_runs"), "");
    assert_ne!(said(&checked(steady(16)), "falls_behind"), "");
}

/// Each day one run takes a node for an hour. On `crowded` of the hundred days, two more come with it.
fn days(crowded: u32) -> String {
    let day = |day: u32| format!("r,{},3600,16\n", day * 86_400).repeat(if day < crowded { 3 } else { 1 });
    "job,submitted,duration,cores\n".to_owned() + &(0..100).map(day).collect::<String>()
}

#[test]
fn the_worst_run_does_not_bind_and_the_count_given_does_not_matter() {
    // On one node the third run of a crowded day is slow: 4 of 108 runs, or 10 of 120.
    for (crowded, fewest) in [(4, 1), (10, 2)] {
        for nodes in [2, 7, 40] {
            let review = desk(nodes, &days(crowded)).run("review site/s.toml --json").json();
            assert_eq!(review["fewest_nodes"], fewest, "{crowded} days on {nodes} nodes");
        }
    }
    let stricter = desk(7, &days(4)).run("review site/s.toml --on-time 99% --json").json();
    assert_eq!(stricter["fewest_nodes"], 2);
}

#[test]
fn an_applied_scenario_still_finds_its_trace() {
    let desk = desk(7, &days(10));
    desk.run("review site/s.toml --out elsewhere");
    let checked = desk.run("check elsewhere/applied.toml --json").json();
    assert_eq!(number(&checked["over_time"]["all_runs"]["count"]), 120.0);
}
