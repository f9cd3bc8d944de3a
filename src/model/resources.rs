//! The one vector of everything that a container takes and a node offers.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mib, Millicores};

/// One of the things that a node can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Resource {
    /// Counted in millicores.
    Cores,
    /// Counted in MiB.
    Memory,
    /// Whole devices.
    Gpus,
    /// Kubernetes' limit on the containers of one node.
    Pods,
}

impl Resource {
    pub(crate) const ALL: [Self; 4] = [Self::Cores, Self::Memory, Self::Gpus, Self::Pods];
}

/// An amount of every resource: a container, a node or a cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Resources {
    /// CPU.
    #[serde(rename = "millicores")]
    pub cpu: Millicores,
    /// Memory.
    #[serde(rename = "memory_mib")]
    pub memory: Mib,
    /// Left out where there are none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub gpus: u32,
    /// Every container takes one.
    #[serde(skip)]
    pub(crate) pods: u32,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl Resources {
    pub(crate) const NONE: Self = Self::new(Millicores::ZERO, Mib::ZERO);
    pub(crate) const UNLIMITED: Self =
        Self { cpu: Millicores(u64::MAX), memory: Mib(u64::MAX), gpus: u32::MAX, pods: u32::MAX };

    /// With no GPU and no pod.
    pub(crate) const fn new(cpu: Millicores, memory: Mib) -> Self {
        Self { cpu, memory, gpus: 0, pods: 0 }
    }

    /// In the resource's smallest unit.
    pub(crate) fn amount(self, resource: Resource) -> u64 {
        match resource {
            Resource::Cores => self.cpu.0,
            Resource::Memory => self.memory.0,
            Resource::Gpus => self.gpus.into(),
            Resource::Pods => self.pods.into(),
        }
    }

    pub(crate) fn of(amount: impl Fn(Resource) -> u64) -> Self {
        let [cpu, memory, gpus, pods] = Resource::ALL.map(amount);
        let count = |amount: u64| amount.min(u32::MAX.into()) as u32;
        Self { cpu: Millicores(cpu), memory: Mib(memory), gpus: count(gpus), pods: count(pods) }
    }

    #[inline]
    fn combine(self, other: Self, amounts: impl Fn(u64, u64) -> u64, counts: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            cpu: Millicores(amounts(self.cpu.0, other.cpu.0)),
            memory: Mib(amounts(self.memory.0, other.memory.0)),
            gpus: counts(self.gpus, other.gpus),
            pods: counts(self.pods, other.pods),
        }
    }

    #[inline]
    pub(crate) fn fits_in(self, room: Self) -> bool {
        (self.cpu <= room.cpu) & (self.memory <= room.memory) & (self.gpus <= room.gpus) & (self.pods <= room.pods)
    }

    /// The resources of which this has more than `room`.
    pub(crate) fn beyond(self, room: Self) -> impl Iterator<Item = Resource> {
        Resource::ALL.into_iter().filter(move |&resource| self.amount(resource) > room.amount(resource))
    }

    /// How many of these fit in `room` side by side.
    #[inline]
    pub(crate) fn copies_in(self, room: Self) -> u32 {
        // No division is needed for a full queue, which is asked again whenever room is freed.
        if !self.fits_in(room) {
            return 0;
        }
        let copies = Resource::ALL.into_iter().filter_map(|each| room.amount(each).checked_div(self.amount(each)));
        copies.fold(u32::MAX.into(), u64::min) as u32
    }

    /// How many of `each` it takes to add up to this. A resource that `each` lacks is left out.
    pub(crate) fn times_over(self, each: Self) -> u64 {
        let offered = Resource::ALL.into_iter().filter(|&resource| each.amount(resource) > 0);
        offered.map(|resource| self.amount(resource).div_ceil(each.amount(resource))).max().unwrap_or(0)
    }

    pub(crate) fn fractions_of(self, whole: Self) -> Fractions {
        Fractions { cores: self.fraction_of(whole, Resource::Cores), memory: self.fraction_of(whole, Resource::Memory) }
    }

    pub(crate) fn fraction_of(self, whole: Self, resource: Resource) -> f64 {
        self.amount(resource) as f64 / whole.amount(resource).max(1) as f64
    }

    /// The largest fraction that this takes of `whole`'s cores, memory or GPUs.
    pub(crate) fn dominant_share(self, whole: Self) -> f64 {
        let shares = [Resource::Cores, Resource::Memory, Resource::Gpus].map(|each| self.fraction_of(whole, each));
        shares.into_iter().fold(0.0, f64::max)
    }

    #[inline]
    pub(crate) fn saturating_sub(self, other: Self) -> Self {
        self.combine(other, u64::saturating_sub, u32::saturating_sub)
    }

    /// The greater of the two, resource by resource.
    pub(crate) fn most(self, other: Self) -> Self {
        self.combine(other, u64::max, u32::max)
    }

    /// The lesser of the two, resource by resource.
    pub(crate) fn least(self, other: Self) -> Self {
        self.combine(other, u64::min, u32::min)
    }
}

impl Add for Resources {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add, u32::saturating_add)
    }
}

impl AddAssign for Resources {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Resources {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.combine(other, Sub::sub, Sub::sub)
    }
}

impl SubAssign for Resources {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Mul<u32> for Resources {
    type Output = Self;
    #[inline]
    fn mul(self, count: u32) -> Self {
        Self {
            cpu: self.cpu * count,
            memory: self.memory * count,
            gpus: self.gpus.saturating_mul(count),
            pods: self.pods.saturating_mul(count),
        }
    }
}

impl Sum for Resources {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::NONE, Add::add)
    }
}

/// A part of some whole, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fractions {
    /// Of its cores.
    pub cores: f64,
    /// Of its memory.
    pub memory: f64,
}

impl Fractions {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self { cores: self.cores + other.cores, memory: self.memory + other.memory }
    }

    pub(crate) fn mean(self) -> f64 {
        self.cores.midpoint(self.memory)
    }
}

/// `Resources` as the packer holds them: unchecked, and below zero on a node that is overfull.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    pub cpu: i64,
    pub memory: i64,
    pub gpus: i32,
    pub pods: i32,
}

impl Room {
    /// Without branches: whether a container fits is too hard to predict.
    #[inline]
    pub fn takes(self, size: Self) -> bool {
        (size.cpu <= self.cpu) & (size.memory <= self.memory) & (size.gpus <= self.gpus) & (size.pods <= self.pods)
    }

    pub fn is_overfull(self) -> bool {
        !self.takes(Self::default())
    }

    #[inline]
    pub fn less(self, size: Self, count: u32) -> Self {
        self.changed_by(size, -(count as i32))
    }

    #[inline]
    pub fn plus(self, size: Self) -> Self {
        self.changed_by(size, 1)
    }

    #[inline]
    fn changed_by(self, size: Self, times: i32) -> Self {
        Self {
            cpu: self.cpu + size.cpu * i64::from(times),
            memory: self.memory + size.memory * i64::from(times),
            gpus: self.gpus + size.gpus * times,
            pods: self.pods + size.pods * times,
        }
    }

    /// Of a container, which takes some CPU, some memory and one pod.
    pub fn copies_of(self, size: Self) -> u32 {
        let counted = self.gpus.checked_div(size.gpus).map_or(self.pods, |by_gpus| by_gpus.min(self.pods));
        (self.cpu / size.cpu).min(self.memory / size.memory).min(counted.into()) as u32
    }

    /// With nothing in place of what is below zero.
    pub fn left(self) -> Resources {
        Resources {
            cpu: Millicores(self.cpu.max(0) as u64),
            memory: Mib(self.memory.max(0) as u64),
            gpus: self.gpus.max(0) as u32,
            pods: self.pods.max(0) as u32,
        }
    }
}

/// For one node or container, whose amounts are bounded when they are read.
impl From<Resources> for Room {
    fn from(size: Resources) -> Self {
        Self { cpu: size.cpu.0 as i64, memory: size.memory.0 as i64, gpus: size.gpus as i32, pods: size.pods as i32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_resource_can_be_what_binds() {
        let container = Resources { cpu: Millicores(2000), memory: Mib(100), gpus: 1, pods: 1 };
        for scarce in Resource::ALL {
            let node = Resources::of(|resource| container.amount(resource) * if resource == scarce { 3 } else { 9 });
            assert_eq!([container.copies_in(node), Room::from(node).copies_of(container.into())], [3, 3]);
            assert_eq!((container * 4).beyond(node).collect::<Vec<_>>(), [scarce]);
            assert!(Room::from(node).less(container.into(), 4).is_overfull());
            assert_eq!((container * 10).times_over(node), 4);
        }
    }
}
