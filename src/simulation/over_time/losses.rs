//! When spot nodes are lost in one trial, and which.
//!
//! Most trials lose one node or none. The first loss of each is spread evenly over the trials, in time and among the
//! nodes, so that the part of them in which a run fails depends less on the seed. Each trial alone has the true odds.

use rand::RngExt;

use super::timetable::{fraction, mixed};
use crate::model::Millis;
use crate::scheduler::{self, Random};

/// Multiples of these fill a square evenly. They are the plastic number to the powers of −1 and −2.
const STRIDES: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_3];

pub struct Losses {
    /// The next loss comes once the nodes that are up have risked this many since `counted_to`.
    risk_left: f64,
    counted_to: Millis,
    /// Of all the nodes that are up, in an hour.
    rate: f64,
    /// Which node it takes, as a part of that rate.
    victim: f64,
    /// No node is lost after this, so that a trial ends.
    last: Millis,
    random: Random,
}

impl Losses {
    pub fn new(scenario_seed: u64, trial: u32, last: Millis) -> Self {
        let spread = |axis: usize| {
            let shift = fraction(mixed(mixed(scenario_seed) ^ axis as u64));
            (shift + f64::from(trial) * STRIDES[axis]).fract()
        };
        let random = scheduler::random(mixed(scenario_seed), u64::MAX - u64::from(trial));
        Self { risk_left: risk(spread(0)), counted_to: Millis::ZERO, rate: 0.0, victim: spread(1), last, random }
    }

    /// From now on, nodes are lost at this rate in an hour. Returns when the next one is.
    pub fn go_on_at(&mut self, rate: f64, now: Millis) -> Millis {
        self.risk_left -= self.rate * now.saturating_sub(self.counted_to).0 as f64 / Millis::HOUR.0 as f64;
        if self.risk_left <= 0.0 {
            // That loss has been taken, or fell in a time that was not played.
            self.risk_left = risk(self.random.random());
        }
        (self.rate, self.counted_to) = (rate, now);
        let next = now + Millis::HOUR.times((self.risk_left / rate).min(1e9)) + Millis(1);
        if next < self.last { next } else { Millis::NEVER }
    }

    /// For the loss that is due: how far through the nodes' rates, laid end to end, its node lies.
    pub fn take(&mut self) -> f64 {
        self.risk_left = 0.0;
        self.rate * std::mem::replace(&mut self.victim, self.random.random())
    }
}

/// Losses have no memory, so the risk that is run until one comes is exponential.
fn risk(quantile: f64) -> f64 {
    -(1.0 - quantile).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trials_that_lose_a_node_are_nearly_as_many_under_every_seed() {
        // An hour at 2% and two at 4% lose a node in 1 − e^−0.1 of the trials, which is 19 of 200.
        for seed in 0..100 {
            let loses_one = |&trial: &u32| {
                let mut losses = Losses::new(seed, trial, Millis::HOUR * 3);
                losses.go_on_at(0.02, Millis::ZERO) <= Millis::HOUR
                    || losses.go_on_at(0.04, Millis::HOUR) < Millis::NEVER
            };
            let trials = (0..200).filter(loses_one).count();
            assert!((16..=22).contains(&trials), "{trials} under seed {seed}");
        }
    }
}
