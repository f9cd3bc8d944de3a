//! Where the cluster's cores and memory go, in parts that sum to what was bought.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::describe;
use crate::answer::{Account, CoreParts, GpuParts, MemoryParts, NodeGroup, WasteRange};
use crate::container::{Allocation, Container};
use crate::judge::Draft;
use crate::judge::at_once::Judgement;
use crate::judge::over_time::Summary;
use crate::model::{
    Fractions, Job, JobId, Mib, Millicores, NodeCounts, PerJob, PoolId, Resource, Resources, Scenario, Shape,
};
use crate::placement::{Layout, NodeLoad, Placement};
use crate::scheduler::Workload;
use crate::simulation::at_once::{Among, Experiment, Family, Tally, Typical};
use crate::simulation::over_time::{self, Snapshot};
use crate::simulation::quantile;
use crate::sorting::StableSort;

/// One way in which containers sit on the nodes, and its account.
pub struct Picture {
    /// `None` where runs have sizes of their own, which a placement by job cannot show.
    placement: Option<Placement>,
    pub account: Account,
    /// The node whose containers pass its cores by the most: what they hold, and its pool.
    pub most_oversubscribed: Option<(Millicores, PoolId)>,
    /// The nodes that the account is of.
    nodes: NodeCounts,
}

impl Picture {
    /// With every container of the draft. `None` if no such placement is known.
    pub fn of_draft(scenario: &Scenario, draft: &Draft, judgement: &Judgement) -> Option<Self> {
        let packing = draft.packing.as_ref().filter(|packing| packing.part_of(&draft.jobs) == draft.jobs);
        // What seldom lands is shown as it packs, which is the point of listing it.
        let tally = judgement.tally.as_ref().filter(|_| judgement.passes || packing.is_none());
        let mean_of = if judgement.passes { Among::AllOrders } else { Among::Landings };
        let typical = tally
            .and_then(|tally| Some((tally, tally.typical(scenario.cluster.physical(), mean_of, Among::Landings)?)));
        let workload = Workload::of(scenario, &draft.jobs);
        let landed = typical.map(|(tally, typical)| {
            Experiment::new(scenario, &workload, &draft.nodes, Family::Report).replay(tally, typical.order)
        });
        // A scheduler that ignores cores may land what a node cannot really hold.
        let landed = landed.filter(|landed| packing.is_none() || !landed.is_overfull(&scenario.cluster, &draft.jobs));
        Some(Self::new(scenario, &draft.jobs, landed.or_else(|| packing.cloned())?, typical))
    }

    /// Of an order that ended as most of the tally's did, with whatever started in it.
    pub fn of_orders(experiment: &Experiment<'_>, jobs: &PerJob<Allocation>, tally: &Tally) -> Option<Self> {
        let (scenario, whole) = (experiment.scenario, experiment.scenario.cluster.physical());
        let most_usual = if tally.landing() >= 0.5 { Among::Landings } else { Among::Failures };
        let typical =
            [most_usual, Among::AllOrders].into_iter().find_map(|kind| tally.typical(whole, Among::AllOrders, kind))?;
        let placement = experiment.replay(tally, typical.order);
        Some(Self::new(scenario, &placement.part_of(jobs), placement, Some((tally, typical))))
    }

    /// Of the trial whose busiest moment wastes most nearly the mean. `scenario` has at least the summary's pools.
    pub fn at_busiest(scenario: &Scenario, summary: &Summary<'_>) -> Option<Self> {
        let experiment = &summary.experiment;
        let picture = |&(trial, at)| Self::of_snapshot(scenario, experiment.setup, experiment.snapshot(trial, at));
        let pictures: Vec<Self> = summary.busiest_moments.par_iter().map(picture).collect();
        let [cores, memory] = [|part: Fractions| part.cores, |part: Fractions| part.memory].map(|part| {
            let mut all: Vec<f64> = pictures.iter().map(|picture| part(picture.account.waste)).collect();
            all.order_by(f64::total_cmp);
            (all.iter().sum::<f64>() / all.len() as f64, [0.05, 0.95].map(|fraction| *quantile(&all, fraction)))
        });
        let distance =
            |own: &Self| (own.account.waste.cores - cores.0).abs() + (own.account.waste.memory - memory.0).abs();
        let mut typical = pictures.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        typical.account.waste = Fractions { cores: cores.0, memory: memory.0 };
        typical.account.waste_range = Some(WasteRange { cores: cores.1, memory: memory.1 });
        Some(typical)
    }

    fn of_snapshot(whole: &Scenario, setup: &over_time::Setup<'_>, Snapshot { placement, runs }: Snapshot) -> Self {
        let pools = &whole.cluster.pools;
        let own_id = |pool: PoolId| pools.ids().find(|&own| pools[own].name == setup.scenario.cluster.pools[pool].name);
        let layouts = placement
            .layouts()
            .iter()
            .filter_map(|layout| Some(Layout { pool: own_id(layout.pool)?, ..layout.clone() }));
        let by_run = Placement::of(layouts);
        let used = by_run.nodes_used(&whole.cluster);
        let there = pools.iter().zip(&used).map(|(pool, &used)| pool.least_of(pool.count).max(used).max(1)).collect();
        let there = whole.cluster.autoscales().then(|| whole.with_nodes(&there)).flatten();

        let of_jobs = setup.demands.entries().filter(|&(job, _)| whole.jobs[job].is_sized_by_settings());
        let sizes = of_jobs.map(|(job, demand)| (job, demand.allocation)).chain(runs.iter().copied());
        let mut wanted: Vec<Shape> = sizes.map(|(job, got)| got.executor.shape(&whole.jobs[job].pools)).collect();
        wanted.sort();
        wanted.dedup();
        let have_their_jobs_sizes = whole.calendar().runs.iter().all(|run| whole.has_its_jobs_size(run));
        let by_job = have_their_jobs_sizes.then(|| by_job(&by_run, &runs.map(|&(job, _)| job)));
        let placed = by_run.part_of(&runs.map(|&(_, got)| got));
        Self { placement: by_job, ..Self::with_wanted(there.as_ref().unwrap_or(whole), &placed, &wanted, by_run, None) }
    }

    pub fn new(
        scenario: &Scenario,
        jobs: &PerJob<Allocation>,
        placement: Placement,
        orders: Option<(&Tally, Typical)>,
    ) -> Self {
        let shape = |(job, got): (&Job, &Allocation)| got.executor.shape(&job.pools);
        let wanted: Vec<Shape> = scenario.jobs.iter().zip(jobs).map(shape).collect();
        Self::with_wanted(scenario, jobs, &wanted, placement, orders)
    }

    /// Room is stranded where none of the `wanted` executors fits.
    fn with_wanted(
        scenario: &Scenario,
        jobs: &PerJob<Allocation>,
        wanted: &[Shape],
        placement: Placement,
        orders: Option<(&Tally, Typical)>,
    ) -> Self {
        let cluster = &scenario.cluster;
        let all_nodes = cluster.node_counts();
        let (bought, usable) = (cluster.physical(), cluster.usable());
        let unused = Unused::on(scenario, jobs, wanted, &placement.padded_to(&all_nodes));
        let on_nodes =
            |layout: &Layout| layout.load.drivers.iter().map(|&job| jobs[job].driver_size() * layout.nodes).sum();
        let drivers: Resources = placement.layouts().iter().map::<Resources, _>(on_nodes).sum();
        let of_executors =
            |part: fn(&Container) -> Mib| jobs.iter().map(|job| part(&job.executor) * job.executors).sum();
        let rounding = Resources::new(Millicores::ZERO, of_executors(|executor| executor.rounding));
        let (reserved, taken) = (bought - usable, usable - unused.stranded - unused.free);

        let (mut waste, mut waste_range) = ((unused.stranded + rounding).fractions_of(bought), None);
        if let Some((tally, Typical { stranded, .. })) = orders {
            let outside: NodeCounts = all_nodes.iter().zip(&tally.nodes).map(|(all, tried)| all - tried).collect();
            let beside =
                Unused::on(scenario, jobs, wanted, &Placement::default().padded_to(&outside)).stranded + rounding;
            let [mean, low, high]: [Fractions; 3] = stranded.map(|part| part.plus(beside.fractions_of(bought)));
            (waste, waste_range) =
                (mean, Some(WasteRange { cores: [low.cores, high.cores], memory: [low.memory, high.memory] }));
        }
        let account = Account {
            millicores: CoreParts {
                reserved: reserved.cpu,
                drivers: drivers.cpu.min(taken.cpu),
                executors: taken.cpu.saturating_sub(drivers.cpu),
                stranded: unused.stranded.cpu,
                free: unused.free.cpu,
            },
            memory_mib: MemoryParts {
                reserved: reserved.memory,
                drivers: drivers.memory,
                heap: of_executors(|executor| executor.heap),
                overhead: of_executors(|executor| executor.overhead),
                off_heap: of_executors(|executor| executor.off_heap),
                python: of_executors(|executor| executor.python),
                rounding: rounding.memory,
                stranded: unused.stranded.memory,
                free: unused.free.memory,
            },
            gpus: (bought.gpus > 0).then_some(GpuParts {
                allocated: taken.gpus,
                stranded: unused.stranded.gpus,
                free: unused.free.gpus,
            }),
            utilization: (taken - rounding).fractions_of(bought),
            waste,
            waste_range,
            binding: unused.binding(),
        };
        debug_assert_eq!(account.bought(), Resources::new(bought.cpu, bought.memory));
        let held = placement.layouts().iter().map(|layout| (layout.load.size(jobs).cpu, layout.pool));
        let excess = |&(cpu, pool): &(Millicores, PoolId)| cpu.saturating_sub(cluster.pools[pool].usable.cpu);
        let most_oversubscribed = held.filter(|node| excess(node) > Millicores::ZERO).max_by_key(excess);
        Self { placement: Some(placement), account, most_oversubscribed, nodes: all_nodes }
    }

    /// With the empty nodes that bring each pool up to `nodes`, but for those that an autoscaler does not have now.
    pub fn node_groups(&self, scenario: &Scenario, nodes: &NodeCounts) -> Option<Vec<NodeGroup>> {
        let there: NodeCounts = nodes.iter().zip(&self.nodes).map(|(&all, &there)| all.min(there)).collect();
        Some(describe::node_groups(scenario, self.placement.as_ref()?, &there))
    }
}

/// A placement of runs as one of their jobs.
fn by_job(by_run: &Placement, owners: &PerJob<JobId>) -> Placement {
    Placement::of(by_run.layouts().iter().map(|layout| {
        let mut load =
            NodeLoad { drivers: layout.load.drivers.iter().map(|&run| owners[run]).collect(), ..NodeLoad::default() };
        layout.load.executors.iter().for_each(|(&run, &count)| load.add_executors(owners[run], count));
        Layout { load, ..*layout }
    }))
}

/// Room that no container holds.
#[derive(Default)]
struct Unused {
    /// On nodes where none of the executors fits.
    stranded: Resources,
    free: Resources,
    /// The nodes that each resource keeps from taking another executor.
    blocked: BTreeMap<Resource, u32>,
}

impl Unused {
    fn on(scenario: &Scenario, jobs: &PerJob<Allocation>, wanted: &[Shape], layouts: &[Layout]) -> Self {
        let mut unused = Self::default();
        for layout in layouts {
            let (usable, room) = (scenario.cluster.pools[layout.pool].usable, layout.room(&scenario.cluster, jobs));
            let allowed = || wanted.iter().filter(|shape| shape.pools.contains(layout.pool)).map(|shape| &shape.size);
            if wanted.is_empty() || allowed().any(|size| size.fits_in(room)) {
                let has_a_use_for_gpus = allowed().any(|size| size.gpus > 0 && size.fits_in(room));
                let gpus = Resources { gpus: if has_a_use_for_gpus { 0 } else { room.gpus }, ..Resources::NONE };
                unused.free += (room - gpus) * layout.nodes;
                unused.stranded += gpus * layout.nodes;
                continue;
            }
            unused.stranded += room * layout.nodes;
            // Of the resources that stop some executor, one that stops them all, and then the one with least left.
            let stops = |resource: Resource| move |size: &Resources| size.amount(resource) > room.amount(resource);
            let scarcity =
                |&resource: &Resource| (!allowed().all(stops(resource)), room.fraction_of(usable, resource).to_bits());
            let scarcest =
                Resource::ALL.into_iter().filter(|&resource| allowed().any(stops(resource))).min_by_key(scarcity);
            scarcest.into_iter().for_each(|resource| *unused.blocked.entry(resource).or_default() += layout.nodes);
        }
        unused
    }

    fn binding(&self) -> Option<Resource> {
        self.blocked.iter().rev().max_by_key(|&(_, nodes)| nodes).map(|(&resource, _)| resource)
    }
}
