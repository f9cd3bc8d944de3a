//! What is asked of the nodes and of each limit, through the window. It knows nothing of schedulers, and is quick.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::model::{JobId, Millis, PerJob, PoolSet, Resource, Resources, Scenario};

const SHORTEST_CELL: Millis = Millis(5 * Millis::MINUTE.0);
const MOST_CELLS: u64 = 30_000;
/// Limits past these are left to the judge.
const MOST_GAUGES: usize = 24;

/// A number for each resource. The compiler works on all of them in one instruction.
type Parts = [f32; Resource::ALL.len()];

/// Some pools, or the limits on some jobs.
#[derive(Clone)]
struct Gauge {
    /// The part of what is offered that one unit is. It is 0 for a resource that does not bind.
    unit: Parts,
    is_of_pools: bool,
    /// The part of what is offered that is asked for, in the mean of each cell of time.
    parts: Vec<Parts>,
}

/// The window comes round, so what runs past its end is counted at its start.
#[derive(Clone)]
pub struct LoadProfile {
    opens: Millis,
    cell: Millis,
    gauges: Vec<Gauge>,
    gauges_of_job: PerJob<Vec<usize>>,
    /// What each cell's strain counts for.
    weights: Vec<f32>,
}

/// It rises so steeply that the peaks are nearly all of a sum of strains.
#[inline(always)]
fn strain(part: f32) -> f32 {
    let square = part * part;
    square * square * square
}

impl LoadProfile {
    /// With nothing in it.
    pub fn new(scenario: &Scenario) -> Self {
        let (cluster, window) = (&scenario.cluster, &scenario.calendar().window);
        let cell = Millis(window.length().0 / MOST_CELLS).max(SHORTEST_CELL);
        let cells = window.length().0.div_ceil(cell.0).max(1) as usize;
        let gauges_of_job = scenario.jobs.map(|_| Vec::new());
        let mut profile =
            Self { opens: window.opens, cell, gauges: Vec::new(), gauges_of_job, weights: vec![1.0; cells] };

        let sets: BTreeSet<&PoolSet> = scenario.jobs.iter().map(|job| &job.pools).chain([&PoolSet::ALL]).collect();
        for set in sets {
            let is_within = |&job: &JobId| {
                cluster.pools.ids().all(|pool| set.contains(pool) || !scenario.jobs[job].pools.contains(pool))
            };
            let offered = set.of(&cluster.pools).map(|pool| pool.usable * pool.count).sum();
            profile.add_gauge(offered, true, &scenario.jobs.ids().filter(is_within).collect::<Vec<_>>());
        }

        // Of several limits on the same jobs, only the tightest matters.
        let usable = cluster.usable();
        let shares = cluster.shares(usable);
        let mut limits: BTreeMap<Vec<JobId>, Resources> = BTreeMap::new();
        for (id, cap) in scenario.caps.settable().filter(|(_, cap)| !cap.is_of_masters()) {
            let tightest = limits.entry(scenario.caps.jobs_under(id).collect()).or_insert(usable);
            *tightest = tightest.least(cap.most(cluster, &shares));
        }
        for (jobs, most) in limits {
            let binding = |each| if most.amount(each) < usable.amount(each) { most.amount(each) } else { 0 };
            profile.add_gauge(Resources::of(binding), false, &jobs);
        }
        profile
    }

    /// A resource of which nothing is `offered` is not counted, nor are pods.
    fn add_gauge(&mut self, offered: Resources, is_of_pools: bool, jobs: &[JobId]) {
        let offered = Resources { pods: 0, ..offered };
        if self.gauges.len() == MOST_GAUGES || jobs.is_empty() || offered == Resources::NONE {
            return;
        }
        let unit =
            Resource::ALL.map(|each| offered.amount(each) as f32).map(|all| if all > 0.0 { all.recip() } else { 0.0 });
        jobs.iter().for_each(|&job| self.gauges_of_job[job].push(self.gauges.len()));
        self.gauges.push(Gauge { unit, is_of_pools, parts: vec![Parts::default(); self.weights.len()] });
    }

    /// This time in cells from the start.
    fn span(&self, time: &Range<Millis>) -> Range<f64> {
        let [from, to] = [time.start, time.end].map(|at| at.saturating_sub(self.opens).0 as f64 / self.cell.0 as f64);
        from..to
    }

    /// Adds what a job holds for a time, so many `times`, which may be below 0. Returns by how much the strain rises.
    #[inline(always)]
    pub fn add(&mut self, job: JobId, time: &Range<Millis>, size: Resources, times: f32) -> f64 {
        let Range { start: from, end: to } = self.span(time);
        let first = from as i64;
        let ends_after = (to - first as f64) as f32;
        let first_index = first as usize % self.weights.len();
        let amounts = Resource::ALL.map(|resource| size.amount(resource) as f32 * times);
        let mut rise = Parts::default();
        for &gauge in &self.gauges_of_job[job] {
            let Gauge { unit, parts, .. } = &mut self.gauges[gauge];
            let held: Parts = std::array::from_fn(|lane| amounts[lane] * unit[lane]);
            let mut index = first_index;
            // In cells, from the start of this one.
            let mut starts = (from - first as f64) as f32;
            let mut ends = ends_after;
            while ends > 0.0 {
                let filled = if ends < 1.0 { ends } else { 1.0 } - starts;
                let weight = self.weights[index];
                let before = parts[index];
                let after: Parts = std::array::from_fn(|lane| before[lane] + held[lane] * filled);
                rise = std::array::from_fn(|lane| rise[lane] + (strain(after[lane]) - strain(before[lane])) * weight);
                parts[index] = after;
                index = if index + 1 == parts.len() { 0 } else { index + 1 };
                starts = 0.0;
                ends -= 1.0;
            }
        }
        rise.into_iter().sum::<f32>().into()
    }

    pub fn strain(&self) -> f64 {
        let cells = self.gauges.iter().flat_map(|gauge| gauge.parts.iter().zip(&self.weights));
        cells.flat_map(|(parts, &weight)| parts.map(|part| strain(part) * weight)).map(f64::from).sum()
    }

    /// Makes the strain in this time count for so many times as much.
    pub fn stress(&mut self, time: &Range<Millis>, factor: f32) {
        let (span, cells) = (self.span(time), self.weights.len());
        (span.start as usize..span.end.ceil() as usize)
            .take(cells)
            .for_each(|cell| self.weights[cell % cells] *= factor);
    }

    /// The largest part of some pools that is asked for, and a time at which it is.
    pub fn peak(&self) -> (f64, Millis) {
        let of_pools = self.gauges.iter().filter(|gauge| gauge.is_of_pools);
        let cells = of_pools.flat_map(|gauge| gauge.parts.iter().zip(0..));
        let cells = cells.map(|(parts, cell)| (parts.iter().copied().fold(0.0, f32::max), cell));
        let (part, cell) = cells.fold((0.0, 0), |highest, own| if own.0 > highest.0 { own } else { highest });
        (part.into(), self.opens + self.cell * cell + self.cell.scaled(1, 2))
    }
}
