//! Finding the furthest point that passes a test, on any ordered scale.

/// Points from easy to hard.
pub trait Scale {
    type Point: Copy + PartialEq;

    /// A point strictly between the two, about `part` of the way from `good` to `bad`.
    fn between(&self, good: Self::Point, bad: Self::Point, part: f64) -> Option<Self::Point>;

    /// The furthest point that passes, given one that does and one that does not.
    fn bisect(
        &self,
        mut good: Self::Point,
        mut bad: Self::Point,
        mut passes: impl FnMut(Self::Point) -> bool,
    ) -> Self::Point {
        while let Some(middle) = self.between(good, bad, 0.5) {
            if passes(middle) { good = middle } else { bad = middle }
        }
        good
    }

    /// Some point that passes, from `first` back toward `easiest` in growing strides. For tests that are dear.
    fn step_back(
        &self,
        easiest: Self::Point,
        first: Self::Point,
        mut passes: impl FnMut(Self::Point) -> bool,
    ) -> Option<Self::Point> {
        let (mut point, mut stride) = (first, 0.005);
        while !passes(point) {
            if point == easiest {
                return None;
            }
            point = self.between(easiest, point, 1.0 - stride).unwrap_or(easiest);
            stride = f64::min(stride * 2.0, 0.9);
        }
        Some(point)
    }

    /// As `bisect`, where the answer is probably just short of `bad`, and even `easiest` may fail.
    fn back_off(
        &self,
        easiest: Self::Point,
        mut bad: Self::Point,
        mut passes: impl FnMut(Self::Point) -> bool,
    ) -> Option<Self::Point> {
        let mut stride = 0.02;
        while bad != easiest {
            let point = self.between(easiest, bad, 1.0 - stride).unwrap_or(easiest);
            if passes(point) {
                return Some(self.bisect(point, bad, passes));
            }
            (bad, stride) = (point, f64::min(stride * 2.0, 0.9));
        }
        None
    }
}

/// Whole numbers, in either direction.
pub struct Integers;

impl Integers {
    /// The least number above `bad`, up to `most`, that passes. It is probably not far.
    pub fn first_from(&self, mut bad: u64, most: u64, mut passes: impl FnMut(u64) -> bool) -> Option<u64> {
        let mut stride = 1;
        while bad < most {
            let point = most.min(bad + stride);
            if passes(point) {
                return Some(self.bisect(point, bad, passes));
            }
            (bad, stride) = (point, stride * 4);
        }
        None
    }
}

impl Scale for Integers {
    type Point = u64;

    fn between(&self, good: u64, bad: u64, part: f64) -> Option<u64> {
        let distance = good.abs_diff(bad);
        let step = (distance > 1).then(|| ((distance as f64 * part) as u64).clamp(1, distance - 1))?;
        Some(if good < bad { good + step } else { good - step })
    }
}
