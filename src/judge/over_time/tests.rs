use crate::judge::{Depth, Judge, Standard};
use crate::model::{Change, JobId, Millis, Scenario, Search};

/// Each job takes one whole node while it runs. `timings` have their keys, parted by `;`.
fn scenario(nodes: u32, timings: &[&str]) -> Scenario {
    let mut text = format!(
        "manager = 'kubernetes'\nconf.spark.submit.deployMode = 'client'\n\
         [[nodes]]\ncount = {nodes}\ncores = 16\nmemory = '64g'\nreserved_cores = 0\n"
    );
    for timing in timings {
        text += &format!("[[jobs]]\n{}\n", timing.replace("; ", "\n"));
        text += "conf.spark.executor = { instances = 1, cores = 16, memory = '8g' }\n";
    }
    Scenario::from_toml("test", &text).unwrap()
}

#[test]
fn a_run_that_loses_a_race_one_time_in_eight_and_is_otherwise_never_close_is_not_confirmed() {
    let mut timings = vec!["schedule = '0 1 * * 1'; duration = '5h'"; 7];
    timings.push("schedule = '0 1 * * 1'; duration = '10m'; deadline = '1h'");
    // So many runs that not every trial is played whole.
    timings.push("schedule = '*/5 12-23 * * *'; duration = '1m'");
    let confirms = |scenario: &Scenario, seed: u64| {
        let seeded = scenario.with_search(Search { seed, ..scenario.search.clone() });
        Judge::new(Standard::SIZING).passes(&seeded, Depth::Confirm)
    };
    let seven = scenario(7, &timings);
    assert_eq!((0..100).find(|&seed| confirms(&seven, seed)), None);
    assert!(confirms(&scenario(8, &timings), 0));
}

#[test]
fn a_probe_finds_a_backlog_that_makes_no_run_late_within_a_cycle() {
    let hourly = |duration: &str| {
        scenario(2, &[&format!("schedule = '0 * * * *'; duration = '{duration}'; deadline = '20d'; overlap = 'wait'")])
    };
    let passes = |duration| Judge::new(Standard::SIZING).passes(&hourly(duration), Depth::Probe);
    assert_eq!([passes("59m"), passes("63m")], [true, false]);
}

#[test]
fn a_delay_is_judged_as_in_a_file_that_states_it() {
    let timings = |delay: &str| {
        let monthly = format!("schedule = '0 3 2 * *'; duration = '1h'; deadline = '24h'; delay = '{delay}'");
        scenario(1, &[&monthly, "schedule = '0 20 * * 0'; duration = '2h'; deadline = '130m'"])
    };
    let today = timings("0s");
    let passes = |scenario: &Scenario| Judge::new(Standard::SIZING).passes(scenario, Depth::Confirm);
    assert!(passes(&today));
    // The first leaves the longest chain as it is. The second makes the jobs meet when the 2nd is a Sunday.
    for (minutes, holds) in [(30, true), (1000, false)] {
        let delayed = today.with([Change::Delay(JobId::default(), Millis::MINUTE * minutes)]);
        let stated = timings(&format!("{minutes}m"));
        assert_eq!(delayed.calendar().meetings.times, stated.calendar().meetings.times);
        assert_eq!([passes(&delayed), passes(&stated)], [holds; 2]);
    }
}
