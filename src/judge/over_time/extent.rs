//! How many trials each step of a hearing gets.

use super::trial_work;
use super::trials::is_dear;
use crate::judge::{Depth, Standard};
use crate::simulation::over_time::Setup;

/// Where all the whole trials take no more work than this, a confirmation plays them, as `check` does.
const CHEAP_WORK: u64 = 2_000_000;
/// Otherwise it plays one in so many whole. A run may fail with no close call to show it, as when it loses a race to a
/// long one. One that does so just too often for `check` then goes unseen in one case of a hundred.
const CONFIRMED_WHOLE: usize = 3;
/// A probe plays the moments that came close in so many trials as this much work would pay for whole.
const PROBE_WORK: u64 = 3_000_000;
/// A run is played again if the part of its slack that it had left is at most this number over the trials so far.
const SEARCHING_DOUBT: f64 = 4.0;
const CONFIRMING_DOUBT: f64 = 12.5;

/// How many of the trials are played whole, how many at the moments that came close, and how many at those that failed.
pub struct Extent {
    pub whole: usize,
    pub close: usize,
    pub failed: usize,
    doubt: f64,
}

impl Extent {
    pub fn new(setup: &Setup<'_>, standard: Standard, depth: Depth, trials: u32) -> Self {
        let all = trials as usize;
        let part = |divisor: usize, least: usize| all.div_ceil(divisor).max(least).min(all);
        let doubt = if depth == Depth::Confirm { CONFIRMING_DOUBT } else { SEARCHING_DOUBT };
        let only_whole = |whole: usize| Self { whole, close: 0, failed: 0, doubt };
        let work = trial_work(setup.scenario);
        let is_cheap = work * u64::from(trials) <= CHEAP_WORK;
        if setup.calendar.is_trace() {
            return only_whole(match depth {
                Depth::Screen => part(25, 1),
                Depth::Probe => part(5, 1),
                Depth::Confirm => all,
            });
        }
        let is_dear = is_dear(setup.scenario);
        match depth {
            Depth::Screen if is_dear => Self { whole: 1, close: 2, failed: part(4, 12), doubt },
            Depth::Screen => Self { whole: part(100, 2), close: part(25, 8), failed: part(4, 12), doubt },
            Depth::Probe => {
                Self { whole: part(50, 4), close: part(8, (PROBE_WORK / work) as usize), failed: all, doubt }
            }
            Depth::Confirm if !standard.has_margin || is_cheap => only_whole(all),
            Depth::Confirm if is_dear => Self { whole: part(25, 2), close: all, failed: all, doubt },
            Depth::Confirm => Self { whole: part(CONFIRMED_WHOLE, 8), close: all, failed: all, doubt },
        }
    }

    /// How close a run must have come in so many trials to be played in more.
    pub fn least_closeness(&self, trials: usize) -> f64 {
        1.0 - self.doubt / trials as f64
    }
}
