//! Whether a schedule or a trace holds.
//!
//! `outcome` says whether one run is on time, and `groups` whether enough of a trace's are. `trials` says how many
//! trials there are. `hearing` plays as few of them as it takes to answer yes or no, which is all that a search needs.
//! It picks them by its `memory` of earlier candidates, and by the `close_calls` of this one.
//! `summary` plays them all, for the verdict and for what a reader wants to know, and `estimate` a few, for a figure.
//! `loss` plays the night on which a node is lost.

mod close_calls;
mod estimate;
mod extent;
mod findings;
mod groups;
mod hearing;
mod lookout;
mod loss;
mod memory;
mod outcome;
mod samples;
mod summary;
#[cfg(test)]
mod tests;
mod trials;

pub use estimate::{mean_ends, rental};
pub(super) use hearing::{shortfall, test};
pub use loss::{Loss, worst_loss};
pub(super) use memory::Memory;
pub use samples::Spread;
pub use summary::{Slow, Summary};
pub use trials::{has_fewer_than_it_needs, roughly, trial_count, trial_work, trials_within};
