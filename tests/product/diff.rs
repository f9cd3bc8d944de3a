use serde_json::json;

use crate::support::*;

fn saved(commands: [&str; 2]) -> Desk {
    let desk = Desk::with_examples();
    for (name, command) in ["old.json", "new.json"].into_iter().zip(commands) {
        desk.write(name, desk.run(&format!("{command} --json")).out);
    }
    desk
}

#[test]
fn changes_are_listed_by_job_and_pool() {
    let desk = saved(["plan --nodes 6x16x64g", "plan --nodes 8x16x64g --jobs 2"]);
    let answer = desk.run("diff old.json new.json --json").json();
    for [subject, what, old, new] in
        [["pool worker", "nodes", "6", "8"], ["job job1", "executors", "17", "11"], ["job job2", "listed", "no", "yes"]]
    {
        assert!(
            list(&answer["changes"]).contains(&json!({ "subject": subject, "what": what, "old": old, "new": new })),
            "{answer:#}"
        );
    }
    assert_says(&desk.run("diff old.json old.json").out, &["No change"]);
}

#[test]
fn every_kind_of_answer_can_be_compared() {
    let kinds = [
        ("check scenarios/three-jobs.toml", "--nodes 20x16x64g", "It now fits"),
        ("batch scenarios/batch.csv", "--spare 1", "scenario archive"),
        ("compare scenarios/three-jobs.toml --hardware scenarios/servers.csv", "--years 5", "total cost"),
        ("simulate scenarios/nightly.toml", "--nodes 9x16x64g", "job reports"),
    ];
    for (command, change, said) in kinds {
        assert_says(&saved([command, &format!("{command} {change}")]).run("diff old.json new.json").out, &[said]);
    }
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let desk = saved(["plan --nodes 6x16x64g", "batch scenarios/batch.csv"]);
    desk.write("later.json", desk.read("old.json").replace("\"format\": 1", "\"format\": 99"));
    desk.run("diff old.json new.json").assert_refused(&["batch", "plan"]);
    desk.run("diff old.json later.json").assert_refused(&["format 99"]);
    desk.run("diff old.json scenarios/textbook.toml").assert_refused(&["textbook.toml: is not JSON"]);
}
