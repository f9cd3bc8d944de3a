//! Nothing of the user's is destroyed or given away.

use std::fs;
use std::io::Write;

use crate::support::*;

const PLAN: &str = "plan --nodes 3x8x32g --candidates 1 --out out";
const IMPORT: &str = "import job.sh --nodes 2x8x32g";
const SCRIPT: (&str, &str) = ("job.sh", "spark-submit --master yarn a.jar");

#[test]
fn a_file_that_sparkfit_did_not_write_is_not_replaced() {
    for name in ["out/report.html", "out/charts/candidates.svg"] {
        let desk = Desk::with(&[(name, "mine")]);
        desk.run(PLAN).assert_refused(&[name, "was not written by sparkfit"]);
        assert_eq!(desk.read(name), "mine");
        assert!(!desk.path("out/plan.json").exists());
    }
}

#[test]
fn a_file_that_was_edited_since_is_neither_replaced_nor_removed() {
    let desk = Desk::with(&[]);
    desk.run(PLAN);
    desk.write("out/candidates.csv", "mine");
    desk.run(PLAN).assert_refused(&["candidates.csv", "has changed"]);
    assert_eq!(desk.run("check --nodes 3x8x32g --out out").status, 0);
    assert_eq!(desk.read("out/candidates.csv"), "mine");
    assert!(!desk.path("out/plan.json").exists() && !desk.path("out/properties").exists());
}

#[test]
fn a_named_file_is_replaced_only_if_it_is_empty_or_ours_and_unchanged() {
    let timed = format!("{TEXTBOOK_NODES}[[jobs]]\nschedule = '@daily'\nduration = '1h'\ntotal_cores = 8\n");
    for command in [format!("{IMPORT} -o"), "simulate timed.toml --json --peak-scenario".into()] {
        let desk = Desk::with(&[SCRIPT, ("timed.toml", &timed), ("mine.sh", "mine"), ("empty.toml", "")]);
        desk.run(&format!("{command} mine.sh")).assert_refused(&["mine.sh", "was not written by sparkfit", "--force"]);
        assert_eq!(desk.read("mine.sh"), "mine");
        for name in ["empty.toml", "new.toml", "new.toml", "empty.toml"] {
            assert_eq!(desk.run(&format!("{command} {name}")).status, 0);
        }
        let edited = desk.read("new.toml") + "# by hand\n";
        desk.write("new.toml", &edited);
        desk.run(&format!("{command} new.toml")).assert_refused(&["has changed since sparkfit wrote it", "--force"]);
        assert_eq!(desk.read("new.toml"), edited);
        assert_eq!(desk.run(&format!("{command} new.toml --force")).status, 0);
        assert_eq!(desk.read("new.toml"), desk.read("empty.toml"));
    }
}

#[test]
fn an_import_that_may_not_write_its_scenario_writes_no_trace() {
    let desk = Desk::with(&[("log", &read("tests/data/logs/run")), ("mine.toml", "mine")]);
    desk.run("import log --nodes 6x16x64g --trace runs.csv -o mine.toml").assert_refused(&["--force"]);
    assert_eq!(desk.names_in("."), ["log", "mine.toml"]);
    desk.run("import log --nodes 6x16x64g --trace mine.toml").assert_refused(&["--force"]);
}

#[test]
fn an_interrupted_run_leaves_nothing_after_the_next() {
    let desk = Desk::with(&[]);
    // A file where a folder must go stops the run after it has written its page and its JSON.
    desk.write("out/properties", "in the way");
    desk.run(PLAN).assert_refused(&["cannot be written"]);
    assert!(desk.path("out/plan.json").exists());
    desk.write("out/.candidates.csv.sparkfit-unfinished", "half");
    fs::remove_file(desk.path("out/properties")).unwrap();
    assert_eq!(desk.run("check --nodes 3x8x32g --out out").status, 0);
    assert_eq!(desk.names_in("out"), [".sparkfit-files", "charts", "check.json", "report.html"]);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_or_removed_through_a_linked_folder() {
    let desk = Desk::with(&[("mine/job1.properties", "mine"), ("out/.sparkfit-files", "properties/job1.properties\n")]);
    std::os::unix::fs::symlink("../mine", desk.path("out/properties")).unwrap();
    desk.run(PLAN).assert_refused(&["out/properties", "is a link"]);
    assert_eq!(desk.run("check --nodes 3x8x32g --out out").status, 0);
    assert_eq!(desk.read("mine/job1.properties"), "mine");
}

#[cfg(unix)]
#[test]
fn a_named_file_is_written_through_links_and_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::with(&[SCRIPT, ("real.toml", "old")]);
    fs::set_permissions(desk.path("real.toml"), fs::Permissions::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink("real.toml", desk.path("link.toml")).unwrap();
    desk.run(&format!("{IMPORT} -o link.toml --force"));
    assert!(desk.path("link.toml").is_symlink());
    assert_eq!(fs::metadata(desk.path("real.toml")).unwrap().permissions().mode() & 0o777, 0o600);
    for stream in ["-", "/dev/stdout"] {
        assert_eq!(desk.run(&format!("{IMPORT} -o {stream}")).out, desk.read("real.toml"));
    }
    assert!(!desk.path("-").exists());
}

#[test]
fn no_slip_prints_a_secret() {
    let desk = Desk::with(&[
        ("comma.sh", "spark-submit --conf spark.executor.memory=4g,spark.hadoop.fs.s3a.secret.key=HUSH a.py"),
        ("blank.sh", "spark-submit --conf 'spark.executor.memory=4g fs.azure.sas=HUSH' a.py"),
        ("quote.sh", "spark-submit --name \"etl --conf spark.ssl.keyPassword=HUSH --executor-memory \"4g\" a.py"),
        ("command.sh", "spark-submit --executor-memory $(sizer --login HUSH) a.py"),
        ("spark-defaults.conf", "spark.executor.memory 4g\nspark.ssl.keyPassword HUSH\n"),
        ("bare.toml", "[conf]\nspark.ssl.keyPassword = HUSH\n[[jobs]]\nconf = { spark.x.y = HUSH }\nHUSH\n"),
        ("timed.toml", &format!("{TEXTBOOK_NODES}[[jobs]]\nduration = '1h'\nconf.spark.ssl.keyPassword = 'HUSH'")),
    ]);
    let imports = ["comma", "blank", "quote", "command"].map(|name| format!("import {name}.sh --nodes 3x8x32g"));
    let others = [
        "plan spark-defaults.conf",
        "plan bare.toml",
        "batch spark-defaults.conf",
        "diff spark-defaults.conf bare.toml",
        "plan timed.toml --json",
        "simulate timed.toml --peak-scenario -",
        "check --nodes 3x8x32g --conf spark.executor.memory=4g,spark.ssl.keyPassword=HUSH",
        "check --nodes 3x8x32g --conf 'spark.ssl.keyPassword HUSH'",
        "check --nodes 3x8x32g --conf a.b=1 spark.ssl.keyPassword=HUSH",
        "check timed.toml --conf a.b=1 spark.ssl.keyPassword=HUSH",
    ];
    for command in imports.iter().map(String::as_str).chain(others) {
        let Ran { out, err, .. } = desk.run(command);
        assert!(!(out.clone() + &err).contains("HUSH"), "{command}: {out}{err}");
    }
    desk.run("plan spark-defaults.conf").assert_refused(&["is not a scenario", "import"]);
    assert_says(&desk.run(&imports[2]).out, &["name = \"etl\"", "the name runs on"]);
}

#[cfg(unix)]
#[test]
fn control_characters_in_a_files_name_reach_no_chart_and_no_terminal() {
    let desk = Desk::with(&[("all/a\u{1}\u{1b}[2Jb.toml", &read("scenarios/textbook.toml")), ("all/\u{7}.toml", "x")]);
    desk.write("sheet.csv", "scenario,nodes,node_cores,node_memory,job\na\u{1}\u{7},2,8,32g,j\n");
    for source in ["all", "sheet.csv"] {
        let Ran { out, err, status } = desk.run(&format!("batch {source} --out out"));
        assert_eq!(status, 2);
        assert!((out + &err + &desk.read("out/results.csv")).chars().all(|c| c == '\n' || !c.is_control()));
    }
}

/// A workbook whose cells all show one shared string.
fn workbook_sharing(text: &str, cells: usize) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut original = zip::ZipArchive::new(fs::File::open(in_project("tests/data/servers.xlsx")).unwrap()).unwrap();
    let rows: String =
        (1..=cells).map(|row| format!("<row r='{row}'><c r='A{row}' t='s'><v>0</v></c></row>")).collect();
    let replaced = [
        ("xl/sharedStrings.xml", format!("<sst><si><t>{text}</t></si></sst>")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    for index in 0..original.len() {
        let part = original.by_index_raw(index).unwrap();
        if replaced.iter().all(|(name, _)| *name != part.name().unwrap()) {
            zip.raw_copy_file(part).unwrap();
        }
    }
    for (name, xml) in replaced {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn small_files_that_would_fill_the_memory_are_refused() {
    let entities = format!(
        "<!DOCTYPE c [<!ENTITY a '{}'>]><configuration><property><value>{}</value></property></configuration>",
        "x".repeat(100_000),
        "&a;".repeat(20_000)
    );
    let desk = Desk::with(&[("site.xml", &entities), ("many.sh", &"spark-submit a.jar\n".repeat(9000))]);
    desk.write("shared.xlsx", workbook_sharing(&"x".repeat(1 << 20), 4000));
    desk.write("long.xlsx", workbook_sharing(&"x".repeat(20 << 20), 1));
    desk.run("import site.xml --nodes 2x8x32g").assert_refused(&["site.xml", "entities"]);
    desk.run("import many.sh --nodes 2x8x32g").assert_refused(&["9000 jobs"]);
    for name in ["shared.xlsx", "long.xlsx"] {
        desk.run(&format!("batch {name}")).assert_refused(&[name, "unpacks to far more"]);
    }
}
