//! What a real scheduler would do with a workload, in seeded trials.
//!
//! One `engine` takes events and hands out room. `at_once` submits every job to it and looks at what started.
//! `over_time` drives it with a clock.

pub mod at_once;
mod engine;
mod meter;
pub mod over_time;

pub use engine::{Detail, Engine, Event, ServiceOrder};
pub use meter::Charges;
use meter::Meter;

/// The least of the sorted values that this fraction of them do not exceed.
pub fn quantile<T>(sorted: &[T], fraction: f64) -> &T {
    // The allowance keeps 0.95 × 200, whose float is a hair too large, at 190.
    &sorted[((fraction * sorted.len() as f64 - 1e-9).ceil() as usize).clamp(1, sorted.len()) - 1]
}
