//! Changes one job of the leader at a time, for as long as that lessens the lateness on one node fewer.

use super::{Tuner, counting_cores};
use crate::container::Allocation;
use crate::judge::Draft;
use crate::judge::over_time::trial_work;
use crate::model::PerJob;

/// So many changes are scored, as far as this much work pays for a whole trial for each.
const MOST_SCORES: u64 = 600;
const WORK: u64 = 15_000_000;

impl Tuner<'_> {
    /// On one node fewer than the leader's. `None` where there can be no fewer.
    fn shortfall(&self, leader: &Draft, jobs: &PerJob<Allocation>) -> Option<u64> {
        let pool = self.reducible(leader).last()?;
        let fewer = Draft::new(jobs.clone(), leader.nodes.with(pool, leader.nodes[pool] - 1));
        Some(self.judge.shortfall(&counting_cores(&fewer.realised(self.scenario)?)))
    }

    /// Starts from the last of the leaders, and adds each one that it finds.
    pub(super) fn climb(&self, leaders: &mut Vec<Draft>, effort: f64) {
        let affordable = self.scenario.search.afford(MOST_SCORES.min(WORK / trial_work(self.scenario)));
        let mut scores_left = (affordable as f64 * effort) as usize;
        let order = self.menu.largest_first();
        let mut leader = leaders[leaders.len() - 1].clone();
        let mut jobs = leader.jobs.clone();
        let mut shortfall = if order.is_empty() { None } else { self.shortfall(&leader, &jobs) };
        let mut unchanged = 0;
        for &job in order.iter().cycle() {
            let Some(now) = shortfall else { return };
            if unchanged == order.len() || scores_left == 0 {
                return;
            }
            let neighbours: Vec<Allocation> = self.menu.neighbours(job, &jobs[job]).collect();
            scores_left = scores_left.saturating_sub(neighbours.len());
            unchanged += 1;
            let scored = |other: Allocation| Some((self.shortfall(&leader, &jobs.with(job, other))?, other));
            let best = neighbours.into_iter().filter_map(scored).min_by_key(|&(score, _)| score);
            if let Some((_, better)) = best.filter(|&(less, _)| less < now) {
                jobs[job] = better;
                unchanged = 0;
                // It may now fail seldom enough, and a challenge that fails shows where to score next.
                if let Some(fewer) = self.challenge(&leader, &jobs) {
                    leaders.push(fewer.clone());
                    leader = fewer;
                }
                shortfall = self.shortfall(&leader, &jobs);
            }
        }
    }
}
