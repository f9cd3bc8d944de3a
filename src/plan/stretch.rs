//! Takes a draft as far as it will go, one job's step at a time, without a test for every step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::judge::{Draft, Judge, Rigor};
use crate::bisect::{Integers, Scale};
use crate::budget::Budget;
use crate::candidate::{Allocation, total_size};

/// `next` gives a job's next step, with its place in the queue: the lowest goes first. A job stops at its first step
/// that the judge refuses. Steps are tried in batches that double while they pass.
pub fn stretch<K: Ord>(
    judge: &Judge<'_>,
    start: Draft,
    rigor: Rigor,
    budget: &mut Budget,
    next: impl Fn(usize, &Allocation) -> Option<(K, Allocation)>,
) -> Draft {
    let mut stopped = vec![false; start.jobs.len()];
    let mut accepted = vec![start];
    let mut batch = 1;
    // Each pass takes a step, stops a job or shrinks the batch.
    while !budget.is_spent() {
        let mut draft = accepted[accepted.len() - 1].clone();
        let (steps, last_job) = take_steps(judge, &mut draft, &stopped, batch, &next);
        budget.spend(100 * (steps + stopped.len()) as u64);
        if steps == 0 {
            break;
        } else if judge.accepts(&mut draft, Rigor::Screen, budget) {
            accepted.push(draft);
            batch = 2 * steps;
        } else {
            stopped[last_job] |= steps == 1;
            batch = steps.div_ceil(4);
        }
    }
    // The start was confirmed, so there is always something to fall back on.
    let confirmed =
        |index: u64| index == 0 || rigor == Rigor::Screen || judge.confirms(&accepted[index as usize], budget);
    let index = Integers.back_off(0, accepted.len() as u64, confirmed).unwrap_or(0);
    accepted.swap_remove(index as usize)
}

/// Takes up to `most` steps that the cluster's totals allow. Returns how many, and whose the last was.
fn take_steps<K: Ord>(
    judge: &Judge<'_>,
    draft: &mut Draft,
    stopped: &[bool],
    most: usize,
    next: impl Fn(usize, &Allocation) -> Option<(K, Allocation)>,
) -> (usize, usize) {
    let (capacity, mut total) = (judge.capacity(&draft.nodes), total_size(&draft.jobs));
    let queued = |job: usize, allocation: &Allocation| next(job, allocation).map(|(place, _)| Reverse((place, job)));
    let going = draft.jobs.iter().enumerate().filter(|(job, _)| !stopped[*job]);
    let mut queue: BinaryHeap<_> = going.filter_map(|(job, allocation)| queued(job, allocation)).collect();
    let (mut steps, mut last_job) = (0, 0);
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
    (steps, last_job)
}
