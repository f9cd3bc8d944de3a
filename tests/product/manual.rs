//! The README and `docs/` show real commands and real output.

use crate::support::*;

fn pages() -> Vec<String> {
    let docs = std::fs::read_dir(in_project("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    docs.chain(["README.md".to_owned()]).collect()
}

/// In a `console` block, a line of `…` stands for any lines.
#[test]
fn every_console_block_is_what_the_command_prints() {
    let mut commands = 0;
    for page in pages() {
        let (text, desk) = (read(&page), Desk::with_examples());
        let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ sparkfit ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let ran = desk.run(command);
            assert_ne!(ran.status, 2, "{page}: {command}: {}", ran.err);
            let mut rest = ran.out.as_str();
            for part in shown.split('…').map(str::trim) {
                rest = rest
                    .split_once(part)
                    .unwrap_or_else(|| panic!("{page}: {command} prints\n{}\nand not\n{part}", ran.out))
                    .1;
            }
            commands += 1;
        }
    }
    assert!(commands >= 10);
}

#[test]
fn the_readmes_chart_is_todays() {
    let desk = Desk::with_examples();
    desk.run("plan scenarios/three-jobs.toml --out out");
    assert!(
        desk.read("out/charts/candidate-1-nodes.svg") == read("output/example/candidate-1-nodes.svg"),
        "copy it afresh"
    );
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        for target in read(&page).split("](").skip(1).filter_map(|link| link.split([')', '#']).next()) {
            assert!(
                target.starts_with("https:") || in_project(&page).parent().unwrap().join(target).exists(),
                "{page}: {target}"
            );
        }
    }
}
