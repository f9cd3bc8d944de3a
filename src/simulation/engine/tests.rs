use super::*;
use crate::container::Allocation;
use crate::model::{Id, Scenario};
use crate::scheduler::random;

/// Two nodes of four executors each, and jobs that want so many. No driver takes room.
fn scenario(wanted: [u32; 2]) -> Scenario {
    let job = |executors| {
        format!("[[jobs]]\nconf.spark.executor = {{ instances = {executors}, cores = 4, memory = '8g' }}\n")
    };
    let cluster = "manager = 'kubernetes'\nconf.spark.submit.deployMode = 'client'\n\
                   [[nodes]]\ncount = 2\ncores = 16\nmemory = '64g'\nreserved_cores = 0\n";
    Scenario::from_toml("test", &(cluster.to_owned() + &wanted.map(job).concat())).unwrap()
}

/// Submits both jobs in turn, and returns their executors before and after the event, which is made from their ids.
fn around(wanted: [u32; 2], event: impl Fn([AppId; 2]) -> Event) -> [[usize; 2]; 2] {
    let scenario = scenario(wanted);
    let workload = Workload::of(&scenario, &Allocation::all_today(&scenario));
    let nodes = scenario.cluster.node_counts();
    let mut engine = Engine::new(&scenario.cluster, &workload, &nodes, Detail::Verdict);
    engine.restart(&nodes, ServiceOrder::Staggered, random(1, 0));
    let apps = [0, 1].map(JobId::new).map(|job| engine.submit(job, &workload.asks[job]));
    engine.dispatch();
    let before = apps.map(|app| engine.app(app).executors.len());
    engine.apply(event(apps));
    engine.dispatch();
    [before, apps.map(|app| engine.app(app).executors.len())]
}

#[test]
fn the_room_of_one_that_finishes_goes_to_one_that_waits() {
    assert_eq!(around([6, 5], |[first, _]| Event::Finishes(first)), [[6, 2], [0, 5]]);
}

#[test]
fn executors_that_are_no_longer_wanted_are_given_back() {
    assert_eq!(around([6, 5], |[first, _]| Event::Wants(first, 4)), [[6, 2], [4, 4]]);
}

#[test]
fn executors_that_are_lost_with_a_node_start_again_as_far_as_there_is_room() {
    let lost = |_| Event::NodeLeaves(NodeId::new(0));
    assert_eq!(around([2, 2], lost), [[2, 2], [2, 2]]);
    assert_eq!(around([4, 4], lost), [[4, 4], [2, 2]]);
}

#[test]
fn pods_that_raced_to_their_nodes_are_not_pending() {
    let scenario = scenario([3, 3]);
    let workload = Workload::of(&scenario, &Allocation::all_today(&scenario));
    let nodes = scenario.cluster.node_counts();
    let mut engine = Engine::new(&scenario.cluster, &workload, &nodes, Detail::Verdict);
    engine.restart(&nodes, ServiceOrder::Racing, random(1, 0));
    let apps = [0, 1].map(JobId::new).map(|job| engine.submit(job, &workload.asks[job]));
    engine.dispatch();
    apps.into_iter().for_each(|app| engine.apply(Event::Wants(app, 6)));
    engine.dispatch();
    assert_eq!(engine.pending().iter().map(|&(_, count)| count).sum::<u32>(), 12 - 8);
}
