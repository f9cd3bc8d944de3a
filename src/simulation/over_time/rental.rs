//! The nodes that trials are billed for, taken together.

use super::fleet::NodeTime;
use crate::model::PerPool;

#[derive(Clone, Debug, Default)]
pub struct Rental {
    /// For each trial, each pool's mean number of nodes.
    pub means: Vec<PerPool<f64>>,
    /// Over all of them: for each number of nodes, the milliseconds for which the pool had that many.
    at_count: PerPool<Vec<u64>>,
    /// The most that all the pools had at once in any trial.
    pub most: u32,
}

impl Rental {
    pub fn add(&mut self, time: &NodeTime) {
        self.at_count.extend((self.at_count.len()..time.at_count.len()).map(|_| Vec::new()));
        for (all, own) in self.at_count.iter_mut().zip(&time.at_count) {
            all.resize(all.len().max(own.len()), 0);
            all.iter_mut().zip(own).for_each(|(all, own)| *all += own);
        }
        self.means.push(time.at_count.map(|at_count| NodeTime::mean(at_count)));
        self.most = self.most.max(time.most);
    }

    /// For each pool: the part of the time for which its first node is there, its second, and so on.
    pub fn presence(&self) -> PerPool<Vec<f64>> {
        self.at_count.map(|at_count| {
            let all = at_count.iter().sum::<u64>().max(1) as f64;
            (1..at_count.len()).map(|count| at_count[count..].iter().sum::<u64>() as f64 / all).collect()
        })
    }

    pub fn mean_nodes(&self) -> PerPool<f64> {
        self.at_count.map(|at_count| NodeTime::mean(at_count))
    }
}
