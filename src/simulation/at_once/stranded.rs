//! Room that no executor can use. It differs from order to order, so one order stands for them only if it is typical.

use super::{Order, Tally};
use crate::model::{Fractions, PerPool, Resources, Scenario};
use crate::scheduler::{Lanes, Node, Workload};
use crate::simulation::quantile;
use crate::sorting::StableSort;

/// For each pool, the executors that may run there and that no other undercuts in every resource.
pub struct Stranding(PerPool<Vec<Lanes>>);

impl Stranding {
    pub fn of(scenario: &Scenario, workload: &Workload) -> Self {
        let mut shapes: Vec<_> = workload.asks.iter().map(|ask| &workload.shapes[ask.executor]).collect();
        shapes.sort_unstable();
        let smallest_in = |pool| {
            let mut smallest: Vec<Lanes> = Vec::new();
            for size in shapes.iter().filter(|shape| shape.pools.contains(pool)).map(|shape| Lanes::from(shape.size)) {
                if !smallest.iter().any(|&smaller| size.takes(smaller)) {
                    smallest.push(size);
                }
            }
            smallest
        };
        Self(scenario.cluster.pools.ids().map(smallest_in).collect())
    }

    fn is_stranded(&self, node: &Node) -> bool {
        !self.0[node.pool].iter().any(|&executor| node.free.takes(executor))
    }

    pub fn on(&self, nodes: &[Node]) -> Resources {
        nodes.iter().filter(|node| self.is_stranded(node)).map(|node| node.free.room().left()).sum()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub order: Order,
    pub landed: bool,
    pub stranded: Resources,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Among {
    AllOrders,
    /// Those in which everything starts.
    Landings,
    Failures,
}

/// The order that strands most nearly the mean.
#[derive(Clone, Copy, Debug)]
pub struct Typical {
    pub order: Order,
    /// The mean, the 5th and the 95th percentile, as parts of the whole.
    pub stranded: [Fractions; 3],
}

impl Tally {
    /// The figures are over the orders of `mean_of`, and the order is one of `picked_from`. `None` if either has none.
    pub fn typical(&self, whole: Resources, mean_of: Among, picked_from: Among) -> Option<Typical> {
        let among = |kind: Among| {
            let is_meant =
                move |sample: &&Sample| kind == Among::AllOrders || sample.landed == (kind == Among::Landings);
            self.samples.iter().filter(is_meant).map(|sample| (sample.order, sample.stranded.fractions_of(whole)))
        };
        let figures = |part: fn(Fractions) -> f64| {
            let mut all: Vec<f64> = among(mean_of).map(|(_, stranded)| part(stranded)).collect();
            all.order_by(f64::total_cmp);
            // Taken from the least, so that equal figures have exactly that mean.
            let least = *all.first()?;
            let mean = least + all.iter().map(|each| each - least).sum::<f64>() / all.len() as f64;
            Some([mean, *quantile(&all, 0.05), *quantile(&all, 0.95)])
        };
        let (cores, memory) = (figures(|part| part.cores)?, figures(|part| part.memory)?);
        let distance = |own: &Fractions| (own.cores - cores[0]).abs() + (own.memory - memory[0]).abs();
        let (order, _) = among(picked_from).min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))?;
        Some(Typical {
            order,
            stranded: [0, 1, 2].map(|index| Fractions { cores: cores[index], memory: memory[index] }),
        })
    }
}
