//! A cluster as its manager sees it: which nodes it has, who may start, and where each container goes.
//!
//! `admission` says whether a container may be asked for, and knows nothing of nodes. A `placer`, one module for each
//! manager, says where it goes, and knows nothing of limits. `state` holds both. Nothing here knows of time.

mod admission;
mod kubernetes;
mod lanes;
mod nodes;
mod placer;
mod standalone;
mod state;
mod workload;
mod yarn;

pub use admission::{Admission, Allowance};
pub use lanes::Lanes;
pub use nodes::{Node, Nodes};
pub use placer::{Held, Random, random};
pub use state::ClusterState;
pub use workload::{Ask, LineOf, Part, Workload, WorkloadBuilder};
