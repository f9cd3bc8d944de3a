//! Takes a draft as far as it will go, one job's step at a time, without a test for every step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::scale::{Integers, Scale};
use crate::container::{Allocation, total_size};
use crate::judge::at_once::Criterion;
use crate::judge::{Depth, Draft};
use crate::model::{JobId, PerJob};
use crate::packing::Budget;

/// A batch that fails is cut to this part of itself, which finds the step at fault in fewer tests than halving.
const SHRINKAGE: usize = 4;

/// `next` gives a job's next step, with its place in the queue: the lowest goes first. A job stops at its first step
/// that fails. Steps are tried in batches that double while they pass. `start` must have passed at this depth.
pub fn take_steps<K: Ord>(
    criterion: &dyn Criterion,
    start: Draft,
    depth: Depth,
    budget: &mut Budget,
    next: impl Fn(JobId, &Allocation) -> Option<(K, Allocation)>,
) -> Draft {
    let mut stopped = start.jobs.map(|_| false);
    let mut screened = vec![start];
    let mut batch = 1;
    // Each pass takes a step, stops a job or shrinks the batch.
    while !budget.is_spent() {
        let mut draft = screened[screened.len() - 1].clone();
        let (steps, last_job) = take_batch(criterion, &mut draft, &stopped, batch, &next);
        budget.spend(100 * (steps + stopped.len()) as u64);
        if steps == 0 {
            break;
        } else if criterion.passes(&mut draft, Depth::Screen, budget) {
            screened.push(draft);
            batch = 2 * steps;
        } else {
            stopped[last_job] |= steps == 1;
            batch = steps.div_ceil(SHRINKAGE);
        }
    }
    let (is_dear, end) = (budget.is_spent(), screened.len() as u64);
    let mut is_good =
        |index: u64| index == 0 || depth == Depth::Screen || criterion.passes_probe(&screened[index as usize], budget);
    let index = match is_dear {
        true => std::iter::successors(Some(end - 1), |index| Some(index / 2)).find(|&index| is_good(index)),
        false => Integers.furthest_before(0, end, is_good),
    }
    .unwrap_or(0);
    screened.swap_remove(index as usize)
}

/// Takes up to `most` steps that the cluster's totals allow. Returns how many, and whose the last was.
fn take_batch<K: Ord>(
    criterion: &dyn Criterion,
    draft: &mut Draft,
    stopped: &PerJob<bool>,
    most: usize,
    next: impl Fn(JobId, &Allocation) -> Option<(K, Allocation)>,
) -> (usize, JobId) {
    let (capacity, mut total) = (criterion.capacity(&draft.nodes), total_size(&draft.jobs));
    let queued = |job: JobId, allocation: &Allocation| next(job, allocation).map(|(place, _)| Reverse((place, job)));
    let going = draft.jobs.entries().filter(|&(job, _)| !stopped[job]);
    let mut queue: BinaryHeap<_> = going.filter_map(|(job, allocation)| queued(job, allocation)).collect();
    let (mut steps, mut last_job) = (0, JobId::default());
    while steps < most
        && let Some(Reverse((_, job))) = queue.pop()
        && let Some((_, stepped)) = next(job, &draft.jobs[job])
    {
        let with_step = total - draft.jobs[job].size() + stepped.size();
        if with_step.fits_in(capacity) {
            (draft.jobs[job], total, steps, last_job) = (stepped, with_step, steps + 1, job);
            queue.extend(queued(job, &stepped));
        }
    }
    debug_assert_eq!(total, total_size(&draft.jobs));
    (steps, last_job)
}
