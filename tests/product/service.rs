//! The standard of service: when a run with no deadline is on time, and what sizing makes of that.

use serde_json::{Value, json};

use crate::support::*;

/// `short` is due a minute after `long` has taken the whole of one node.
fn behind(nodes: u32, long: &str, short: &str) -> String {
    four_slot_nodes(nodes)
        + &job("long", 4, &format!("schedule = '0 1 * * *'\nduration = '{long}'"))
        + &job("short", 4, &format!("schedule = '1 1 * * *'\nduration = '{short}'"))
}

fn slow_jobs(answer: &Value) -> Vec<&Value> {
    list(&answer["warnings"]).iter().filter(|each| each["code"] == "slow_runs").map(|each| &each["job"]).collect()
}

#[test]
fn a_run_may_take_twice_its_duration_or_a_quarter_of_an_hour_more() {
    for (long, short, is_slow) in [("15m", "2m", false), ("17m", "2m", true), ("60m", "1h", false), ("62m", "1h", true)]
    {
        let checked = check(&behind(1, long, short));
        assert_eq!(checked["fits"], true);
        assert_eq!(slow_jobs(&checked) == ["short"], is_slow, "{long} {short}");
        assert_eq!(number(&checked["over_time"]["all_runs"]["on_time"]), if is_slow { 0.5 } else { 1.0 });
    }
}

#[test]
fn what_is_slow_today_is_held_to_todays_level_and_the_review_calls_that_full() {
    let desk = Desk::with(&[("s.toml", &behind(1, "2h", "5m"))]);
    let review = desk.run("review s.toml --json").json();
    assert_eq!([&review["fewest_nodes"], &review["fewest_nodes_on_time"]], [1, 2]);
    assert_eq!(review["today"]["assumptions"]["held_to_today"], json!(["short"]));
    assert_says(&desk.run("review s.toml").out, &["The cluster is too full", "twice its duration, or 15 minutes more"]);
    assert_eq!(desk.run("simulate s.toml --min-nodes --max-slowdown 2 --json").json()["min_nodes"], 2);
}

#[test]
fn the_nodes_that_end_slow_runs_are_also_given_for_a_year_of_growth() {
    // In a year `long` fills two nodes, so `short` needs a third.
    let text = behind(1, "2h", "5m").replace("duration", "pinned = true\nmovable = false\nduration");
    let desk = Desk::with(&[("s.toml", &text)]);
    let review = desk.run("review s.toml --growth 100% --json").json();
    assert_eq!([&review["fewest_nodes_on_time"], &review["fewest_nodes_on_time_in_a_year"]], [2, 3]);
    let printed = desk.run("review s.toml --growth 100%").out;
    assert_says(printed.lines().next().unwrap(), &["for 2 in all; after a year of growth it takes 3"]);
}

#[test]
fn a_release_says_what_it_keeps_and_alone_counts_the_money() {
    let keys = "schedule = '0 1 * * *'\nduration = '1h'\ndeadline = '4h'";
    let text = four_slot_nodes(12) + "yearly_cost = 1200\n" + &job("a", 4, keys) + &job("b", 4, keys);
    let text = text + &job("c", 4, &keys.replace("4h", "70m").replace("0 1", "10 1"));
    let printed = Desk::with(&[("s.toml", &text)]).run("review s.toml --growth 20%").out;
    assert_says(&printed, &["keeping a spare and room for 36 months of growth", "saves 2 nodes"]);
    assert_eq!(printed.matches("a month less").count(), 1, "{printed}");
}

#[test]
fn a_purchase_at_todays_level_says_so_in_its_first_line() {
    let sheet = "name,cores,memory,reserved_cores,purchase_price\nsame,16,64g,0,1000\n";
    let desk = Desk::with(&[("s.toml", &behind(1, "2h", "5m")), ("h.csv", sheet)]);
    let printed = desk.run("compare s.toml --hardware h.csv").out;
    assert_says(printed.lines().next().unwrap(), &["only today's level, at which the runs of short are slow"]);
}

#[test]
fn nodes_that_only_make_it_fit_are_not_given_as_the_whole_need() {
    let keys = |more: &str| format!("schedule = '0 1 * * *'\nduration = '1h'\nmovable = false\npinned = true\n{more}");
    let text = four_slot_nodes(1)
        + &job("urgent", 12, &keys("deadline = '61m'"))
        + &job("later", 40, &keys("").replace("0 1", "0 3"));
    let printed = Desk::with(&[("s.toml", &text)]).run("review s.toml").out;
    assert_says(printed.lines().next().unwrap(), &["Add 2 nodes", "on time would take 5 in all"]);
}

#[test]
fn a_plan_ends_slow_runs_where_that_takes_no_more_nodes() {
    let text = four_slot_nodes(1)
        + &job("long", 4, "schedule = '0 1 * * *'\nduration = '2h'\ntotal_cores = '8..16'")
        + &job("short", 1, "schedule = '1 1 * * *'\nduration = '5m'");
    assert_eq!(slow_jobs(&check(&text)), ["short"]);
    assert_eq!(number(&plan(&text)["over_time"]["all_runs"]["on_time"]), 1.0);
}

#[test]
fn today_is_the_scenario_before_any_growth() {
    // Sixteen executors that may take twice their hour need eight slots, and eight times the work eight times those.
    let text = four_slot_nodes(4) + &job("a", 16, "schedule = '0 1 * * *'\nduration = '1h'\npinned = true");
    assert_eq!(answer("simulate --min-nodes", &text)["min_nodes"], 2);
    assert_eq!(answer("simulate --min-nodes --growth 100% --years 3", &text)["min_nodes"], 16);
}

#[test]
fn growth_adds_exactly_its_part_of_the_work() {
    let text = four_slot_nodes(4) + &job("a", 2, "schedule = '0 1 * * *'\nduration = '1h'");
    let core_hours = |flags: &str| number(&answer(&format!("simulate{flags}"), &text)["all_runs"]["core_hours"]);
    assert!((core_hours("") - 8.0).abs() < 0.01);
    assert!((core_hours(" --growth 2% --years 1") - 8.16).abs() < 0.01);
}

#[test]
fn a_count_just_under_one_that_fails_is_no_answer() {
    let on = |nodes: u32| read("benches/weeks/30-jobs.toml").replacen("count = 60", &format!("count = {nodes}"), 1);
    assert_eq!([25, 26].map(|nodes| check(&on(nodes))["fits"] == true), [true, false]);
    assert_eq!(answer("simulate --min-nodes", &on(24))["min_nodes"], 27);
}

#[test]
fn a_session_that_waits_for_most_of_its_time_is_slow() {
    let text = four_slot_nodes(1)
        + &job("load", 4, "schedule = '0 9 * * *'\nduration = '2h'")
        + &job("notebook", 2, "kind = 'session'\nschedule = '15 9 * * *'\nduration = '1h'");
    assert_eq!(slow_jobs(&check(&text)), ["notebook"]);
    assert_eq!(answer("simulate --min-nodes --max-slowdown 2", &text)["min_nodes"], 2);
}

#[test]
fn a_monthly_job_is_judged_on_the_day_that_it_meets_a_weekly_one() {
    let keys = |schedule: &str| format!("schedule = '{schedule}'\nduration = '1h'\ndeadline = '80m'");
    let jobs = job("monthly", 4, &keys("0 3 2 * *")) + &job("weekly", 4, &keys("0 3 * * 0"));
    assert_ne!(said(&check(&(four_slot_nodes(1) + &jobs)), "deadlines_missed"), "");
    assert_eq!(check(&(four_slot_nodes(2) + &jobs))["fits"], true);
}

#[test]
fn schedules_that_repeat_exactly_meet_in_no_way_that_is_left_out() {
    let printed = Desk::with(&[("s.toml", &behind(2, "1h", "1h"))]).run("check s.toml --for 2d").out;
    assert!(printed.starts_with("Fits") && !printed.contains("more ways"), "{printed}");
}

#[test]
fn a_run_each_second_that_cannot_keep_up_falls_behind() {
    let text = four_slot_nodes(1) + &job("a", 4, "schedule = '@every 1s'\nduration = '1m'");
    assert_ne!(said(&answer("simulate", &text), "falls_behind"), "");
}

#[test]
fn a_move_says_who_ends_later_and_by_how_much() {
    let keys = "schedule = '0 1 * * *'\nduration = '1h'";
    let urgent = job("urgent", 4, &format!("{keys}\ndeadline = '65m'\nmovable = false"));
    let review = answer("review", &(four_slot_nodes(2) + &urgent + &job("patient", 4, keys)));
    let moved = list(&review["actions"]).iter().find(|action| action["kind"] == "reschedule").unwrap();
    let after = 3600 + number(&moved["change"]["jobs"][0]["delay_s"]) as u64;
    assert_eq!(moved["slower"], json!([{ "name": "patient", "before": 3600, "after": after }]));
}

#[test]
fn a_bill_is_of_whole_cycles_wherever_the_window_is_cut() {
    let text = four_slot_nodes(0)
        + "max_count = 5\nhourly_price = 2\n"
        + &job("a", 4, "schedule = '0 4 * * *'\nduration = '107m'\npinned = true");
    // A node takes 3 minutes to come and 10 to go, so each day rents one for two hours.
    for flags in ["", " --for 36h", " --for 5d"] {
        let monthly = number(&answer(&format!("simulate{flags}"), &text)["cost"]["monthly"]);
        assert!((monthly - 2.0 * 2.0 * 730.0 / 24.0).abs() < 1.5, "{flags}: {monthly}");
    }
}
