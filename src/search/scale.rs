//! Finding the furthest point that passes a test, on any ordered scale.

/// The first stride back from a point that has just failed a dear test, as a part of the way to the easiest.
/// Such a point has usually passed a cheaper test, so the answer is very near it.
const SHORT_STRIDE: f64 = 0.005;
/// The first stride back from a point that only a bound has ruled out.
const STRIDE: f64 = 0.02;
/// A dear test that fails stops early, so many short strides cost less than a second test that passes.
const SLOW_GROWTH: f64 = 1.2;
/// Strides grow up to this, which always leaves room for another.
pub const LONGEST_STRIDE: f64 = 0.9;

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

    /// As `bisect`, where the answer is probably just short of `bad`, and even `easiest` may fail.
    fn furthest_before(
        &self,
        easiest: Self::Point,
        bad: Self::Point,
        mut passes: impl FnMut(Self::Point) -> bool,
    ) -> Option<Self::Point> {
        let (good, bad) = self.bracket(easiest, bad, (STRIDE, 2.0), &mut passes)?;
        Some(self.bisect(good, bad, passes))
    }

    /// Some point short of `bad` that passes, in few tests. It need not be the furthest.
    fn any_before(
        &self,
        easiest: Self::Point,
        bad: Self::Point,
        passes: impl FnMut(Self::Point) -> bool,
    ) -> Option<Self::Point> {
        self.bracket(easiest, bad, (SHORT_STRIDE, SLOW_GROWTH), passes).map(|(good, _)| good)
    }

    /// Goes back from `bad` in strides that grow, to the first point that passes. Also returns the last that failed.
    fn bracket(
        &self,
        easiest: Self::Point,
        mut bad: Self::Point,
        (mut stride, growth): (f64, f64),
        mut passes: impl FnMut(Self::Point) -> bool,
    ) -> Option<(Self::Point, Self::Point)> {
        while bad != easiest {
            let point = self.between(easiest, bad, 1.0 - stride).unwrap_or(easiest);
            if passes(point) {
                return Some((point, bad));
            }
            (bad, stride) = (point, LONGEST_STRIDE.min(stride * growth));
        }
        None
    }
}

/// Whole numbers, in either direction.
pub struct Integers;

impl Scale for Integers {
    type Point = u64;

    fn between(&self, good: u64, bad: u64, part: f64) -> Option<u64> {
        let distance = good.abs_diff(bad);
        let step = (distance > 1).then(|| ((distance as f64 * part) as u64).clamp(1, distance - 1))?;
        Some(if good < bad { good + step } else { good - step })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_search_finds_the_edge_wherever_it_is() {
        for edge in 0..300 {
            assert_eq!(Integers.bisect(0, 300, |point| point <= edge), edge);
            assert_eq!(Integers.furthest_before(0, 300, |point| point <= edge), Some(edge));
            assert!(Integers.any_before(0, 300, |point| point <= edge).is_some_and(|point| point <= edge));
        }
        assert_eq!(Integers.furthest_before(0, 9, |_| false), None);
    }
}
