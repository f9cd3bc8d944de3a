//! Between jobs' containers and the packer's anonymous shapes.

use std::collections::{BTreeMap, VecDeque};

use crate::container::{Allocation, Container, Cores, total_size};
use crate::model::{Millicores, NodeCounts, PerJob, PoolSet, Scenario, Shape};
use crate::packing::{Budget, Certificate, Lot, Packed, Packer, Packing, Question, Supply, Thoroughness};
use crate::placement::{Layout, NodeLoad, Placement};

/// Packs one allocation of each job, out of several that each job may have.
/// Its choices are every job's executors, in the jobs' order, and then the drivers.
pub struct JobPacker<'a> {
    scenario: &'a Scenario,
    counts_cores: bool,
    shapes: BTreeMap<Shape, usize>,
    packer: Packer,
}

/// The packer needs some CPU in every shape, so one whose cores do not count has the least that there is.
fn shape_of(container: &Container, pools: &PoolSet, counts_cores: bool) -> Shape {
    let mut shape = container.shape(pools);
    shape.size.cpu = if counts_cores { shape.size.cpu } else { Millicores(1) };
    shape
}

impl<'a> JobPacker<'a> {
    /// Later questions may change the number of executors in these options, but not their sizes.
    pub fn new(scenario: &'a Scenario, options: &[Vec<Allocation>], cores: Cores) -> Self {
        let (mut shapes, counts_cores) = (BTreeMap::new(), cores.count_on(&scenario.cluster));
        for (job, options) in scenario.jobs.iter().zip(options) {
            shapes.extend(options.iter().map(|option| (shape_of(&option.executor, &job.pools, counts_cores), 0)));
            shapes.extend(options[0].driver.map(|driver| (shape_of(&driver, &job.driver_pools, counts_cores), 0)));
        }
        shapes.values_mut().zip(0..).for_each(|(index, next)| *index = next);
        let packer = Packer::new(scenario.cluster.pools.map(|pool| pool.usable), shapes.keys().cloned().collect());
        Self { scenario, counts_cores, shapes, packer }
    }

    /// Of executors that grow, only the first is certain to exist.
    fn question(&self, options: &[Vec<Allocation>], supply: Supply) -> Question {
        let jobs = || self.scenario.jobs.iter().zip(options);
        let lot = |container: &Container, pools, count| Lot {
            shape: self.shapes[&shape_of(container, pools, self.counts_cores)],
            count,
        };
        let executors = jobs().map(|(job, options)| {
            options
                .iter()
                .map(|got| lot(&got.executor, &job.pools, if got.grows { 1 } else { got.executors }))
                .collect()
        });
        let drivers = jobs().filter_map(|(job, options)| Some(vec![lot(&options[0].driver?, &job.driver_pools, 1)]));
        Question { choices: executors.chain(drivers).collect(), supply }
    }

    pub fn rules_out(&self, options: &[Vec<Allocation>], supply: Supply) -> bool {
        self.packer.rules_out(&self.question(options, supply))
    }

    pub fn pack(
        &mut self,
        options: &[Vec<Allocation>],
        supply: Supply,
        thoroughness: Thoroughness,
        budget: &mut Budget,
    ) -> Packed<(PerJob<Allocation>, Placement)> {
        let question = self.question(options, supply);
        self.packer.solve(&question, thoroughness, budget).map(|packing| {
            let jobs = options.iter().zip(&packing.picks).map(|(options, &pick)| options[pick]).collect();
            let placement = self.hand_out(&jobs, &question, &packing);
            (jobs, placement)
        })
    }

    /// Gives each place in the packing to the first job that still lacks a container of its shape.
    fn hand_out(&self, jobs: &PerJob<Allocation>, question: &Question, packing: &Packing) -> Placement {
        let with_driver = jobs.ids().filter(|&job| jobs[job].driver.is_some());
        let owners = jobs.ids().map(|job| (job, false)).chain(with_driver.map(|job| (job, true)));
        let mut waiting = vec![VecDeque::new(); self.shapes.len()];
        for ((lots, &pick), owner) in question.choices.iter().zip(&packing.picks).zip(owners) {
            waiting[lots[pick].shape].push_back((owner, lots[pick].count));
        }
        let mut layouts = Vec::new();
        for (pattern, mut nodes_left) in packing.loads.iter().map(|(pattern, nodes)| (pattern, *nodes)) {
            while nodes_left > 0 {
                // As many nodes as come out alike.
                let alike = pattern.items.iter().map(|&(shape, count)| waiting[shape][0].1 / count).min();
                let nodes = alike.unwrap_or(nodes_left).clamp(1, nodes_left);
                let mut load = NodeLoad::default();
                for &(shape, mut places) in &pattern.items {
                    while places > 0 {
                        let ((job, is_driver), lacking) = &mut waiting[shape][0];
                        let given = places.min(*lacking);
                        if *is_driver {
                            load.drivers.push(*job)
                        } else {
                            load.add_executors(*job, given)
                        }
                        (places, *lacking) = (places - given, *lacking - given * nodes);
                        waiting[shape].pop_front_if(|(_, lacking)| *lacking == 0);
                    }
                }
                layouts.push(Layout { pool: pattern.pool, nodes, load });
                nodes_left -= nodes;
            }
        }
        Placement::of(layouts)
    }
}

/// Packs exactly these allocations on exactly these nodes.
pub fn pack(
    scenario: &Scenario,
    jobs: &[Allocation],
    nodes: &NodeCounts,
    cores: Cores,
    thoroughness: Thoroughness,
    budget: &mut Budget,
) -> Packed<Placement> {
    let (needed, offered) = (total_size(jobs), scenario.cluster.usable_on(nodes));
    if jobs.iter().any(|job| job.grows) && !needed.fits_in(offered) {
        return Packed::No(Certificate::Totals { pools: PoolSet::ALL, needed, offered });
    }
    let options: Vec<Vec<Allocation>> = jobs.iter().map(|&job| vec![job]).collect();
    budget.spend(10_000 + 1000 * jobs.len() as u64);
    let packed = JobPacker::new(scenario, &options, cores).pack(&options, Supply::exactly(nodes), thoroughness, budget);
    packed.map(|(_, placement)| placement)
}
