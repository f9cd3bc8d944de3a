use crate::support::*;

const CLEAN: &str = "scenario,nodes,node_cores,node_memory,job,total_cores,memory_per_core,spark.driver.memory\n\
                     a,6,16,64g,etl,40,2.5g,4g\na,,,,reports,10,2g,\nb,2,8,32g,small,6,1g,\n";

fn answer(sheet: &str) -> Ran {
    Desk::with(&[("sheet.csv", sheet)]).run("batch sheet.csv --json")
}

#[test]
fn a_scenario_in_a_sheet_gets_the_plan_that_its_file_would() {
    let text = format!(
        "search.candidates = 1\n{TEXTBOOK_NODES}[[jobs]]\nname = 'etl'\ntotal_cores = 40\nmemory_per_core = '2.5g'\n\
         conf.spark.driver.memory = '4g'\n[[jobs]]\nname = 'reports'\ntotal_cores = 10\nmemory_per_core = '2g'"
    );
    assert_eq!(answer(CLEAN).json()["scenarios"][0]["candidates"], plan(&text)["candidates"]);
    let from_folder = Desk::with(&[("all/a.toml", &text)]).run("batch all --json").json();
    assert_eq!(from_folder["scenarios"][0]["candidates"], plan(&text)["candidates"]);
}

#[test]
fn a_sheet_as_people_save_it_gives_the_clean_result() {
    let forms = [
        CLEAN.replace(',', ";").replace("2.5g", "2,5 GB"),
        format!("\u{feff}sep=;\r\n{}", CLEAN.replace(',', ";").replace('\n', "\r\n")),
        format!("Capacity review\n\n{}", CLEAN.replace(',', "\t").replace("\nb", "\n\t\t\n\nb")),
        CLEAN
            .replace("scenario,nodes,node_cores,node_memory,", " Scenario ,NODES,Node Cores,node_memory_gb,")
            .replace("64g", "64")
            .replace("32g", "32"),
    ];
    let clean = answer(CLEAN).json();
    forms.iter().for_each(|form| assert_eq!(answer(form).json(), clean, "{form}"));
}

#[test]
fn a_bad_row_spoils_only_its_own_scenario() {
    let desk = Desk::with(&[("sheet.csv", &format!("{CLEAN}c,2,8,32,bad,,,\nd,1,4,8g,huge,400,,\n"))]);
    desk.run("batch sheet.csv --out out").assert_refused(&["sheet.csv:5: node_memory: \"32\" has no unit"]);
    let results = rows(&desk.read("out/results.csv"));
    assert_eq!(results.iter().map(|row| row["scenario"].as_str()).collect::<String>(), "aabcd");
    assert_eq!([&results[0]["executors"], &results[0]["executor_cores"]], ["8", "5"]);
    assert_says(&results[4]["reason"], &["short"]);
    assert_eq!(answer(&format!("{CLEAN}d,1,4,8g,huge,400,,\n")).status, 1);
}

#[test]
fn shards_hold_every_scenario_once() {
    let desk = Desk::with_examples();
    let scenarios = |flags: &str| {
        list(&desk.run(&format!("batch scenarios/batch.csv --json {flags}")).json()["scenarios"]).to_vec()
    };
    let (whole, shards) = (scenarios(""), ["--shard 1/3", "--shard 2/3", "--shard 3/3"].map(scenarios).concat());
    assert!(shards.len() == whole.len() && whole.iter().all(|scenario| shards.contains(scenario)));
    desk.run("batch scenarios/batch.csv --shard 4/3").assert_refused(&["--shard"]);
}

#[test]
fn slips_are_put_in_the_sheets_own_words() {
    let run = |sheet: &str| Desk::with(&[("sheet.csv", sheet)]).run("batch sheet.csv");
    let misnamed = run(&CLEAN.replace("a,,,,", "A,,,,"));
    misnamed.assert_refused(&["sheet.csv:3: node_cores: is blank", "did you mean the scenario \"a\"?"]);
    assert!(!misnamed.err.contains("[[nodes]]"));
    let header = "scenario,nodes,node_cores,node_memory,job";
    assert_says(
        &run(&format!("{header},spark.executor.memory\na,6,16,64g,etl,19\n")).out,
        &["has no unit", "write 19g"],
    );
    run(&format!("{header},reserved_memory\na,6,16,64g,etl,0.125\n")).assert_refused(&["write \"12.5%\""]);
}
