//! The room on one node, or the size of one container, in the four lanes of a vector register.

use crate::model::{Resources, Room};

/// Millicores, MiB, GPUs and pods. A node's amounts are bounded when they are read, far below what a lane holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(16))]
pub struct Lanes([i32; 4]);

impl Lanes {
    pub const fn new(cpu: i32, memory: i32, gpus: i32, pods: i32) -> Self {
        Self([cpu, memory, gpus, pods])
    }

    #[inline(always)]
    fn with(self, other: Self, combine: impl Fn(i32, i32) -> i32) -> Self {
        Self(std::array::from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }

    /// Its CPU alone.
    pub fn only_cpu(self) -> Self {
        Self::new(self.cpu(), 0, 0, 0)
    }

    #[inline]
    pub fn cpu(self) -> i32 {
        self.0[0]
    }

    #[inline]
    pub fn takes(self, size: Self) -> bool {
        (0..4).fold(true, |fits, lane| fits & (size.0[lane] <= self.0[lane]))
    }

    #[inline]
    pub fn plus(self, size: Self) -> Self {
        self.with(size, i32::wrapping_add)
    }

    #[inline]
    pub fn less(self, size: Self) -> Self {
        self.with(size, i32::wrapping_sub)
    }

    /// Without a branch: whether a container fits is too hard to predict.
    #[inline]
    pub fn less_if(self, fits: bool, size: Self) -> Self {
        self.with(size, |free, size| free.wrapping_sub(size & -i32::from(fits)))
    }

    /// Amount by amount, for sums that a lane could not hold.
    #[inline]
    pub fn room(self) -> Room {
        let [cpu, memory, gpus, pods] = self.0;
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
