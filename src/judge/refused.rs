//! Jobs that could not run even with the cluster to themselves.

use crate::container::{self, Allocation, Container, Cores, Refusal, Role, Slip};
use crate::model::{JobId, PoolId, Scenario};

#[derive(Clone, Debug)]
pub struct Refused {
    pub job: JobId,
    pub bar: Bar,
}

/// What stops it.
#[derive(Clone, Debug)]
pub enum Bar {
    Slip(Slip),
    Container(Role, Container, Refusal),
    /// Its smallest executor.
    AboveMaxHeap(Container),
    /// These pools are all that hold the container, and have no more nodes than may be lost.
    OnlyOnSpareNodes(Role, Vec<PoolId>),
}

impl Bar {
    /// The container that it stops. A slip stops the whole job.
    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Slip(_) => None,
            Self::Container(role, ..) | Self::OnlyOnSpareNodes(role, _) => Some(*role),
            Self::AboveMaxHeap(_) => Some(Role::Executor),
        }
    }
}

pub fn bar_to(scenario: &Scenario, job: JobId, role: Role, container: &Container, cores: Cores) -> Option<Bar> {
    let refusal = container::refusal(scenario, &scenario.jobs[job], role, container, cores);
    refusal.map(|refusal| Bar::Container(role, *container, refusal))
}

/// `containers` are the sizes that the role may have.
pub fn bar_from_spares(
    scenario: &Scenario,
    job: JobId,
    role: Role,
    containers: &[Container],
    cores: Cores,
) -> Option<Bar> {
    let (cluster, spare) = (&scenario.cluster, Some(scenario.search.spare).filter(|&spare| spare > 0)?);
    let is_home = |&pool: &PoolId| {
        let fits = |container: &Container| cores.of(container.size(), cluster).fits_in(cluster.pools[pool].usable);
        role.pools(&scenario.jobs[job]).contains(pool) && containers.iter().any(fits)
    };
    let homes: Vec<PoolId> = cluster.pools.ids().filter(is_home).collect();
    let nodes: u32 = homes.iter().map(|&pool| cluster.pools[pool].count).sum();
    let spare = if homes.iter().any(|&pool| cluster.pools[pool].autoscales()) { 0 } else { spare };
    (1..=spare).contains(&nodes).then_some(Bar::OnlyOnSpareNodes(role, homes))
}

/// With today's settings, and as the scheduler counts. A run that carries its own size is refused by itself, in the trials.
pub fn refused_today(scenario: &Scenario) -> Vec<Refused> {
    let of_job = |job: JobId| {
        let (spec, cores) = (&scenario.jobs[job], Cores::AsScheduled);
        let today = Allocation::today(scenario, spec);
        let containers = [(Role::Executor, Some(today.executor)), (Role::of_driver(spec), today.driver)];
        let of_containers = containers.into_iter().filter_map(move |(role, container)| {
            bar_to(scenario, job, role, &container?, cores)
                .or_else(|| bar_from_spares(scenario, job, role, &[container?], cores))
        });
        container::slips(scenario, spec).map(Bar::Slip).chain(of_containers).map(move |bar| Refused { job, bar })
    };
    scenario.jobs.ids().filter(|&job| scenario.jobs[job].is_sized_by_settings()).flat_map(of_job).collect()
}
