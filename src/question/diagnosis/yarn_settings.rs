//! YARN settings that a plan relies on, where the scenario is silent and the stock value would break it.

use crate::answer::YarnSetting;
use crate::container::Allocation;
use crate::judge::Draft;
use crate::model::{Cluster, Manager, Mib, NodeCounts, Property, Resources, Scenario};
use crate::remedy::setting::DOMINANT_CALCULATOR;
use crate::simulation::over_time::Setup;

const STOCK_MAX_MEMORY: Mib = Mib(8192);
const STOCK_MAX_CORES: u32 = 4;
const STOCK_NODE_MEMORY: Mib = Mib(8192);
const STOCK_NODE_CORES: u64 = 8;

/// Under which these application masters all run, whichever spare nodes are lost.
fn least_am_share(scenario: &Scenario, nodes: &NodeCounts, masters: Resources) -> f64 {
    let cluster = &scenario.cluster;
    let share = |left: &NodeCounts| cluster.yarn.least_am_share(cluster.usable_on(left), masters);
    cluster.survivors(nodes, scenario.search.spare).iter().map(share).fold(0.0, f64::max)
}

pub fn yarn_settings(scenario: &Scenario, draft @ Draft { jobs, nodes, .. }: &Draft) -> Vec<YarnSetting> {
    let (cluster, yarn, mut settings) = (&scenario.cluster, &scenario.cluster.yarn, Vec::new());
    // A platform has values of its own in place of the stock ones.
    if cluster.manager != Manager::Yarn || cluster.platform.is_some() {
        return settings;
    }
    let mut need = |name: &str, differs: bool, value: &dyn ToString, stock: &dyn ToString| {
        if differs && !Property::named(name).is_some_and(|property| yarn.conf.states(property)) {
            settings.push(YarnSetting { name: name.into(), value: value.to_string(), stock: stock.to_string() });
        }
    };
    let containers = || jobs.iter().flat_map(|job| job.driver.into_iter().chain([job.executor]));
    let memory = containers().map(|container| container.size().memory).max().unwrap_or_default();
    let cores = containers().map(|container| container.cpu.as_cores() as u32).max().unwrap_or_default();
    need(Property::YarnMaxMemory.name(), memory > STOCK_MAX_MEMORY, &memory.0, &STOCK_MAX_MEMORY.0);
    need(Property::YarnMaxCores.name(), cores > STOCK_MAX_CORES, &cores, &STOCK_MAX_CORES);
    need(Property::YarnCalculator.name(), !yarn.fair, &DOMINANT_CALCULATOR, &"memory only");

    // The Fair Scheduler's share, and any queue's, is simulated even where it is stock.
    if !yarn.fair && !cluster.tenants.queues.are_stated {
        let masters = match draft.realised(scenario) {
            Some(own) if own.is_on_schedule() => Setup::plain(&own).most_drivers(),
            _ => jobs.iter().map(Allocation::driver_size).sum(),
        };
        let (share, stock) = (least_am_share(scenario, nodes, masters), Cluster::STOCK_AM_SHARE);
        need(Property::YarnAmShare.name(), jobs.len() > 1 && share > stock, &share, &stock);
    }

    type Amount = fn(Resources) -> u64;
    let offers: [(_, _, Amount); 2] = [
        (Property::YarnNodeMemory, STOCK_NODE_MEMORY.0, |usable| usable.memory.0),
        (Property::YarnNodeCores, STOCK_NODE_CORES, |usable| usable.cpu.0 / 1000),
    ];
    for (property, stock, amount) in offers {
        let value = match &*cluster.pools {
            [pool] => amount(pool.usable).to_string(),
            pools => pools
                .iter()
                .map(|pool| format!("{} on {}", amount(pool.usable), pool.name))
                .collect::<Vec<_>>()
                .join(", "),
        };
        need(property.name(), cluster.pools.iter().any(|pool| amount(pool.usable) != stock), &value, &stock);
    }
    settings
}
