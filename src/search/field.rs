//! The sizings that a search starts from.

use super::splits::{Splits, distance};
use crate::container::Container;
use crate::judge::{Draft, Sizing};
use crate::model::Mib;

/// Every sizing is tried where one trial of each costs less than this, within these numbers.
const EVERY_SIZING_WORK: u64 = 200_000_000;
const FEWEST_SIZINGS: u64 = 16;
pub const MOST_SIZINGS: u64 = 2500;
/// What a question to the packer costs, where nothing is simulated, for each job.
const PACKING_WORK_OF_A_JOB: u64 = 2000;
/// Seeds of one size for every job go up to this many cores.
const LARGEST_SEED: u32 = 8;

pub struct Field {
    /// Nearest the ideal first.
    pub sizings: Vec<Sizing>,
    /// There are no others.
    pub is_complete: bool,
}

impl Field {
    /// `sample` is a draft of about the size of those to be tried. Its sizes are a seed, as far as the splits allow.
    /// `trial_work` is what one trial of it takes, where trials are played.
    pub fn of(splits: &Splits<'_>, sample: &Draft, trial_work: Option<u64>, most: u64) -> Self {
        let each = trial_work.unwrap_or(PACKING_WORK_OF_A_JOB * sample.jobs.len() as u64);
        let affordable = (EVERY_SIZING_WORK / each).clamp(FEWEST_SIZINGS, most);
        let every = splits.every_sizing(splits.scenario.search.afford(affordable) as usize);
        let mut field = Self { is_complete: every.is_some(), sizings: every.unwrap_or_else(|| seeds(splits, sample)) };
        field.sizings.sort_by_cached_key(|sizing| distance(splits.scenario, sizing));
        field
    }
}

/// Small executors fill gaps, thrifty ones lose little to overhead and rounding, and ones that are equal in cores
/// or in memory leave equal gaps.
fn seeds(splits: &Splits<'_>, sample: &Draft) -> Vec<Sizing> {
    let scenario = splits.scenario;
    let whole = scenario.cluster.usable();
    let per_core = |split: &Container| (split.size().fractions_of(whole).mean() / f64::from(split.cores) * 1e12) as u64;
    let sizes = (1..=LARGEST_SEED).chain([scenario.search.ideal_executor_cores]);
    let uniform = sizes.map(|cores| splits.sizing_by(|_, split| split.cores.abs_diff(cores)));
    let thrifty =
        (3..=LARGEST_SEED).step_by(2).map(|most| splits.sizing_by(|_, split| (split.cores.max(most), per_core(split))));
    let memories: Vec<Mib> = splits.sizing_by(|_, split| split.cores).iter().map(|split| split.size().memory).collect();
    let even = [1, 2, 3].map(|parts| memories.iter().max().map_or(0, |most| most.0 * parts / 3));
    let even = even.map(|mib| splits.sizing_by(|_, split| split.size().memory.0.abs_diff(mib)));
    let sampled = splits.sizing_by(|job, split| split.cores.abs_diff(sample.jobs[job].executor.cores));
    let today = scenario.jobs.iter().any(|job| job.states_today()).then(|| {
        splits.sizing_by(|job, split| split.cores.abs_diff(scenario.jobs[job].today.cores_of_one(&scenario.cluster)))
    });
    let mut seeds: Vec<Sizing> = Vec::new();
    for seed in uniform.chain(thrifty).chain(even).chain([sampled]).chain(today) {
        if !seeds.contains(&seed) {
            seeds.push(seed);
        }
    }
    seeds
}
