//! The room on one node, or the size of one container, in the four lanes of a vector register.

use wide::i32x4;

use crate::model::{Resources, Room};

/// Millicores, MiB, GPUs and pods. A node's amounts are bounded when they are read, far below what a lane holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes(i32x4);

impl Lanes {
    pub const fn new(cpu: i32, memory: i32, gpus: i32, pods: i32) -> Self {
        Self(i32x4::new([cpu, memory, gpus, pods]))
    }

    /// Its CPU alone.
    pub fn only_cpu(self) -> Self {
        Self(self.0 & i32x4::new([-1, 0, 0, 0]))
    }

    #[inline]
    pub fn cpu(self) -> i32 {
        self.0.as_array()[0]
    }

    #[inline]
    pub fn takes(self, size: Self) -> bool {
        size.0.simd_gt(self.0).none()
    }

    #[inline]
    pub fn plus(self, size: Self) -> Self {
        Self(self.0 + size.0)
    }

    #[inline]
    pub fn less(self, size: Self) -> Self {
        Self(self.0 - size.0)
    }

    /// Without a branch: whether a container fits is too hard to predict.
    #[inline]
    pub fn less_if(self, fits: bool, size: Self) -> Self {
        Self(self.0 - (size.0 & i32x4::splat(-i32::from(fits))))
    }

    /// Amount by amount, for sums that a lane could not hold.
    #[inline]
    pub fn room(self) -> Room {
        let [cpu, memory, gpus, pods] = self.0.to_array();
        Room { cpu: cpu.into(), memory: memory.into(), gpus, pods }
    }
}

/// An amount that is too large for its lane is still too large for any node.
impl From<Resources> for Lanes {
    fn from(size: Resources) -> Self {
        let lane = |amount: u64| i32::try_from(amount).unwrap_or(i32::MAX);
        Self::new(lane(size.cpu.0), lane(size.memory.0), lane(size.gpus.into()), lane(size.pods.into()))
    }
}
