//! No answer contradicts another, on seeded schedules and traces.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::*;

fn scheduled_jobs(seed: u64) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let one = |index: u32| {
        let minutes = random.random_range(10..50);
        let deadline = if random.random_bool(0.5) { format!("deadline = '{}m'", 2 * minutes) } else { String::new() };
        let schedule = format!("schedule = '{} 2 * * *'", random.random_range(0..30));
        let keys = format!("{schedule}\nduration = '{minutes}m..{}m'\n{deadline}", minutes + 10);
        job(&format!("j{index}"), random.random_range(2..12), &keys)
    };
    (0..5).map(one).collect()
}

fn traced_runs(seed: u64) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let run = |index: u32| {
        let submitted = index * 600 + random.random_range(0..600);
        format!("r{index},{submitted},{},{}\n", random.random_range(60..5000), random.random_range(1..40))
    };
    "job,submitted,duration,cores\n".to_owned() + &(0..150).map(run).collect::<String>()
}

/// The fewest nodes are the same from every command and every roomy count, and they and the next few hold.
fn assert_commands_agree(runs: &str, on: impl Fn(u32) -> String) {
    let ask = |command: &str, nodes: u32| {
        Desk::with(&[("s.toml", &on(nodes)), ("runs.csv", runs)]).run(&format!("{command} s.toml --json")).json()
    };
    let fewest = number(&ask("simulate --min-nodes", 30)["min_nodes"]) as u32;
    assert!((2..30).contains(&fewest), "{}", on(30));
    for nodes in [fewest, fewest + 2] {
        let review = ask("review", nodes);
        assert_eq!(review["fits"], true, "{}", on(nodes));
        assert_eq!(said(&review, "slow_runs"), "", "{}", on(nodes));
        assert_eq!(review["fewest_nodes"], fewest, "{}", on(nodes));
    }
}

#[test]
fn commands_agree_on_the_fewest_nodes_of_a_schedule() {
    for jobs in (0..4).map(scheduled_jobs) {
        assert_commands_agree("", |nodes| four_slot_nodes(nodes) + &jobs.concat());
    }
}

#[test]
fn commands_agree_on_the_fewest_nodes_of_a_trace() {
    for runs in (0..3).map(traced_runs) {
        assert_commands_agree(&runs, |nodes| format!("trace = 'runs.csv'\n{}", four_slot_nodes(nodes)));
    }
}

#[test]
fn the_order_of_the_jobs_in_the_file_changes_nothing() {
    for mut jobs in (4..8).map(scheduled_jobs) {
        let figures = |jobs: &[String]| {
            let answer = answer("simulate --min-nodes", &(four_slot_nodes(4) + &jobs.concat()));
            [&answer["min_nodes"], &answer["landing"], &answer["all_runs"]["on_time"]].map(Clone::clone)
        };
        let forward = figures(&jobs);
        jobs.reverse();
        assert_eq!(figures(&jobs), forward);
    }
}

#[test]
fn a_plan_and_a_review_of_the_same_executors_have_the_same_room_to_grow() {
    for jobs in (8..11).map(scheduled_jobs) {
        let text = (four_slot_nodes(12) + &jobs.concat()).replace("[[jobs]]\n", "[[jobs]]\npinned = true\n");
        let percent = number(&plan(&text)["growth"]["together_percent"]);
        assert!(percent > 0.0);
        assert_eq!((100.0 * number(&answer("review", &text)["headroom"])).round(), percent, "{text}");
    }
}
