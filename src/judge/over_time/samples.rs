//! Many values of one figure, and how they spread.

use crate::model::Millis;
use crate::simulation::quantile;

#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub mean: f64,
    pub min: f64,
    pub p5: f64,
    pub p95: f64,
    pub max: f64,
}

/// The mean and the ends are of all the values. Percentiles are of those that were kept.
#[derive(Clone, Default)]
pub struct Samples {
    count: u64,
    sum: f64,
    ends: Option<[f64; 2]>,
    kept: Vec<f64>,
}

impl Samples {
    pub fn add(&mut self, value: f64, is_kept: bool) {
        let [least, most] = self.ends.unwrap_or([value; 2]);
        self.ends = Some([least.min(value), most.max(value)]);
        self.count += 1;
        self.sum += value;
        if is_kept || self.kept.is_empty() {
            self.kept.push(value);
        }
    }

    /// Adds the seconds between two moments, unless the second never came.
    pub fn add_time(&mut self, from: Millis, to: Millis, is_kept: bool) {
        if to != Millis::NEVER {
            self.add((to - from).as_seconds(), is_kept);
        }
    }

    pub fn spread(mut self) -> Option<Spread> {
        let [min, max] = self.ends?;
        self.kept.sort_unstable_by(f64::total_cmp);
        let [p5, p95] = [0.05, 0.95].map(|fraction| *quantile(&self.kept, fraction));
        Some(Spread { mean: self.sum / self.count as f64, min, p5, p95, max })
    }
}
