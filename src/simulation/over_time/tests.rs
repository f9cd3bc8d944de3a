use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::Scenario;
use crate::model::{Basis, NodeId, Resources};
use crate::simulation::engine::Driver;

fn job(index: usize) -> impl Strategy<Value = String> {
    let size = (1..5u32, 1..9u32, 1..7u32, any::<bool>());
    let conduct = prop::sample::select(&["", "", "", "gang = true", "attempts = 3", "overlap = 'wait'"][..]);
    (size, 0..3u8, prop::sample::select(&["client", "cluster"][..]), 5..60u32, 1..40u32, 0..4u8, conduct).prop_map(
        move |((cores, heap, executors, states_cores), kind, mode, every, minutes, link, conduct)| {
            let when = match link {
                0 if index > 0 => format!("after = ['j{}']", index - 1),
                1 if index > 0 => format!("after = ['j0']\nschedule = '@every {every}m'"),
                _ => format!("schedule = '@every {every}m'"),
            };
            let cores = if states_cores { format!("spark.executor.cores = {cores}\n") } else { String::new() };
            let count = match kind {
                0 => format!(
                    "spark.dynamicAllocation = {{ enabled = true, minExecutors = 1, maxExecutors = {executors} }}"
                ),
                _ => format!("spark.executor.instances = {executors}\nspark.cores.max = {}", 4 * executors),
            };
            format!(
                "[[jobs]]\nname = 'j{index}'\n{when}\n{conduct}\nduration = '{minutes}m..45m'\n[jobs.conf]\n{cores}{count}\n\
                 spark.executor.memory = '{heap}g'\nspark.submit.deployMode = '{mode}'\n"
            )
        },
    )
}

fn scenario() -> impl Strategy<Value = Scenario> {
    let manager = prop::sample::select(&["yarn", "kubernetes", "standalone"][..]);
    (manager, any::<bool>(), 1..4u32, 1..3u32, [job(0), job(1), job(2)]).prop_map(|(manager, packs, small, large, jobs)| {
        let text = format!(
            "manager = '{manager}'\nscheduler = '{}'\n[[nodes]]\ncount = {small}\ncores = 6\nmemory = '12g'\nmax_pods = 3\n\
             [[nodes]]\ncount = {large}\ncores = 9\nmemory = '24g'\n{}",
            if packs { "pack" } else { "spread" },
            jobs.concat()
        );
        Scenario::from_toml("test", &format!("for = '3h'\n{text}")).unwrap().judged_on(Basis::Schedule)
    })
}

/// Counted from what the applications hold, and not from the cluster's own books.
fn assert_no_node_is_overfull(setup: &Setup<'_>, clock: &Clock<'_>, failed: Option<NodeId>) {
    let (engine, shapes) = (&clock.engine, &setup.workload.shapes);
    let mut loads = engine.nodes().map(|_| Resources::NONE);
    for app in engine.apps() {
        let ask = app.ask;
        if let Driver::On(node) = app.driver {
            loads[node] += shapes[ask.driver.unwrap()].size;
        }
        for held in &app.executors {
            let size = shapes[ask.executor].size;
            loads[held.node] += if held.is_container { size } else { Resources::new(size.cpu, Default::default()) };
        }
        assert!(app.executors.len() <= ask.wanted as usize);
    }
    for (node, &size) in loads.entries() {
        let usable = setup.scenario.cluster.pools[engine.nodes()[node].pool].usable;
        assert!(size.fits_in(if Some(node) == failed { Resources::NONE } else { usable }), "{size:?} on {node:?}");
    }
}

#[test]
fn an_excerpt_follows_a_run_to_its_end_behind_runs_that_are_due_after_it() {
    let job = |timing: &str| {
        format!("[[jobs]]\n{timing}\nconf.spark.executor = {{ instances = 1, cores = 16, memory = '8g' }}\n")
    };
    let text = "manager = 'kubernetes'\nconf.spark.submit.deployMode = 'client'\n\
                [[nodes]]\ncount = 1\ncores = 16\nmemory = '64g'\nreserved_cores = 0\n"
        .to_owned()
        + &job("schedule = '0 0 * * *'\nduration = '3h'")
        + &job("name = 'first'\nschedule = '0 1 * * *'\nduration = '10m'")
        + &job("after = ['first']\nduration = '10m'")
        + &job("schedule = '0 2 * * *'\nduration = '5h'");
    let scenario = Scenario::from_toml("test", &text).unwrap();
    let setup = Setup::plain(&scenario);
    let experiment = Experiment::new(&setup, scenario.cluster.node_counts());
    let (last, run, _) = setup.calendar.judged().find(|(_, run, _)| run.is_triggered).unwrap();
    // `first` runs from 03:00, and the job of 02:00 then has the node until 08:10.
    for scope in [experiment.window(), experiment.excerpt_of(&[last])] {
        assert_eq!(experiment.play(0, &scope).courses[last].finished - run.due, Millis::MINUTE * (7 * 60 + 20));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::with_cases(150) })]

    #[test]
    fn no_node_is_overfull_and_no_run_is_lost(scenario in scenario(), fails: bool, trial in 0..100u32) {
        let setup = Setup::new(&scenario, &[], fails.then_some(Failure::Random));
        let experiment = Experiment::new(&setup, scenario.cluster.node_counts()).seeking_backlog();
        let window = experiment.window();
        let mut clock = experiment.clock(trial, &window);
        let doomed = clock.failure.map(|(_, node)| node);
        clock.play_until(Millis::NEVER, |clock| {
            assert_no_node_is_overfull(&setup, clock, doomed.filter(|_| clock.failure.is_none()));
        });

        let courses = &clock.trial.courses;
        for (id, run, _) in setup.calendar.judged() {
            let course = &courses[id];
            if course.has_failed() {
                prop_assert!(fails);
                continue;
            }
            prop_assert!([run.due, course.queued, course.started, course.finished].is_sorted());
            prop_assert!(course.started + course.duration() <= course.finished);
            prop_assert!(run.after.iter().all(|&earlier| courses[earlier].finished <= course.queued));
            // Every container here fits an empty large node, so only these can leave a run unfinished.
            let has_gangs = scenario.jobs.iter().any(|job| job.conduct.is_gang);
            prop_assert!(course.is_finished() || clock.trial.deadlocked_drivers > 0 || fails || has_gangs);
        }
    }

    /// With every moment played, the first run that falls behind does so in a stretch that was thought crowded.
    #[test]
    fn nothing_waits_outside_the_crowded_stretches(scenario in scenario(), times in 1..12u32, trial in 0..100u32) {
        let setup = Setup::new(&scenario, &[], None);
        let mut experiment = Experiment::new(&setup, scenario.cluster.node_counts().map(|count| count * times));
        let time = Millis::ZERO..setup.calendar.window.closes;
        let timetable = timetable::Courses::timetable(&setup, Draw::Trial(trial), time.clone());
        let crowded = experiment.crowding.stretches(&setup, &timetable, time.clone());
        experiment.crowding.make_constant();
        let played = experiment.play(trial, &Scope::new(time.clone(), time.clone())).courses;
        let hindered = played.entries().filter(|(_, course)| course.filled > course.queued && course.queued < time.end);
        if let Some(first) = hindered.map(|(_, course)| course.queued).min() {
            prop_assert!(crowded.iter().any(|stretch| stretch.contains(&first)), "{first:?} is not in {crowded:?}");
        }
    }
}
