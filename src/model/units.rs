//! Integer quantities of memory, CPU and time.
//!
//! Input is bounded when it is read, so that sums over a whole cluster stay far inside 64 bits.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! quantity {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[schemars(inline)]
        pub struct $name(pub u64);

        impl $name {
            pub(crate) const ZERO: Self = Self(0);

            pub(crate) fn saturating_sub(self, other: Self) -> Self {
                Self(self.0.saturating_sub(other.0))
            }

            pub(crate) fn round_up_to(self, step: Self) -> Self {
                Self(self.0.next_multiple_of(step.0))
            }

            /// `self × numerator / denominator`, rounded up.
            pub(crate) fn scaled(self, numerator: u32, denominator: u32) -> Self {
                Self((self.0 * u64::from(numerator)).div_ceil(u64::from(denominator)))
            }
        }

        impl Add for $name {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                Self(self.0.saturating_add(other.0))
            }
        }

        impl AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl Sub for $name {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                Self(self.0 - other.0)
            }
        }

        impl Mul<u32> for $name {
            type Output = Self;
            fn mul(self, count: u32) -> Self {
                Self(self.0.saturating_mul(u64::from(count)))
            }
        }

        impl Sum for $name {
            fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
                parts.fold(Self::ZERO, Add::add)
            }
        }
    };
}

quantity! {
    /// Memory, in units of 1024 × 1024 bytes.
    Mib
}
quantity! {
    /// CPU, in thousandths of a core.
    Millicores
}

quantity! {
    /// A length of time, or a moment counted from the start of a simulation.
    Millis
}

impl Millis {
    pub(crate) const NEVER: Self = Self(u64::MAX);
    /// Ten years: longer than any run, and safe to add to a moment.
    pub(crate) const LASTING: Self = Self(3650 * Self::DAY.0);
    pub(crate) const SECOND: Self = Self(1000);
    pub(crate) const MINUTE: Self = Self(60_000);
    pub(crate) const HOUR: Self = Self(3_600_000);
    pub(crate) const DAY: Self = Self(86_400_000);
    const UNITS: [(Self, &str); 4] = [(Self::DAY, "d"), (Self::HOUR, "h"), (Self::MINUTE, "m"), (Self::SECOND, "s")];

    pub(crate) fn of_seconds(seconds: f64) -> Self {
        Self((seconds * 1000.0).round() as u64)
    }

    pub(crate) fn as_seconds(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    /// To the nearest millisecond.
    pub(crate) fn times(self, factor: f64) -> Self {
        if factor == 1.0 { self } else { Self((self.0 as f64 * factor + 0.5) as u64) }
    }

    /// With nothing rounded away: `1h30m15s`.
    pub(crate) fn exact(self) -> String {
        let mut left = self.0;
        let parts = Self::UNITS.into_iter().chain([(Self(1), "ms")]).filter_map(|(unit, name)| {
            let count = left / unit.0;
            left %= unit.0;
            (count > 0).then(|| format!("{count}{name}"))
        });
        parts.collect()
    }
}

/// In its two largest units, rounded down: `1h30m`, `45s`.
impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::UNITS.windows(2).find(|pair| *self >= pair[0].0) {
            Some(&[(large, name), (small, small_name)]) => match self.0 % large.0 / small.0 {
                0 => write!(f, "{}{name}", self.0 / large.0),
                rest => write!(f, "{}{name}{rest}{small_name}", self.0 / large.0),
            },
            _ if *self < Self::SECOND => write!(f, "{}s", self.as_seconds()),
            _ => write!(f, "{}s", self.0 / 1000),
        }
    }
}

impl Mib {
    pub(crate) const fn gib(count: u64) -> Self {
        Self(count * 1024)
    }

    pub(crate) fn as_gib(self) -> f64 {
        self.0 as f64 / 1024.0
    }
}

/// As Spark reads it back exactly: `19g`, or `1408m` where it is not whole GiB.
impl fmt::Display for Mib {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_multiple_of(1024) { write!(f, "{}g", self.0 / 1024) } else { write!(f, "{}m", self.0) }
    }
}

impl Millicores {
    pub(crate) const fn cores(count: u32) -> Self {
        Self(count as u64 * 1000)
    }

    pub(crate) fn as_cores(self) -> f64 {
        self.0 as f64 / 1000.0
    }
}

/// In cores: `5`, `3.4`.
impl fmt::Display for Millicores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.as_cores())
    }
}

/// A range that includes both ends, and may have no upper one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<T> {
    pub least: T,
    pub most: Option<T>,
}

impl<T: Copy> Span<T> {
    pub fn exactly(value: T) -> Self {
        Self { least: value, most: Some(value) }
    }

    pub fn at_least(least: T) -> Self {
        Self { least, most: None }
    }

    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Span<U> {
        Span { least: convert(self.least), most: self.most.map(convert) }
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
