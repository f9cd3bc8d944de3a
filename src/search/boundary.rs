//! The one search for where a scenario begins to pass: over nodes, growth, months, a cut or a limit.
//!
//! Screenings find where the boundary probably is, and deeper looks may move it on. More nodes do not always do better:
//! a scheduler can strand on 24 nodes what it places on 23. So the search looks past its answer, and a step that lies
//! just before one that fails is no answer.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::scale::{Integers, Scale};
use crate::judge::Depth;

/// After screenings have been overruled so many times, the search goes on with probes, and then without those too.
const PATIENCE: u32 = 3;
/// The first stride from a guess is this part of it.
const STRIDE_DIVISOR: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Boundary {
    first: u32,
    last: u32,
    guess: Option<u32>,
    /// The answer passes at this depth, and the steps past it at the next shallower one.
    depth: Depth,
    /// So many steps on the easy side of the answer must pass too. They may lie outside the range.
    steps_past: u32,
}

impl Boundary {
    /// The answer is one of these steps.
    pub fn within(steps: RangeInclusive<u32>) -> Self {
        Self { first: *steps.start(), last: *steps.end(), guess: None, depth: Depth::Confirm, steps_past: 0 }
    }

    /// A good guess only saves time.
    pub fn near(self, guess: u32) -> Self {
        Self { guess: Some(guess), ..self }
    }

    pub fn at_depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    pub fn looking_past(self, steps_past: u32) -> Self {
        Self { steps_past, ..self }
    }

    /// The least step that passes, where higher steps are easier.
    pub fn least(self, passes: impl FnMut(u32, Depth) -> bool) -> Option<u32> {
        let guess = self.guess.unwrap_or(self.first);
        self.search(guess, guess / STRIDE_DIVISOR, passes)
    }

    /// The greatest step that passes, where lower steps are easier. Nothing is looked at below the range.
    pub fn greatest(self, mut passes: impl FnMut(u32, Depth) -> bool) -> Option<u32> {
        let guess = self.guess.unwrap_or(self.first).min(self.last).max(self.first);
        let mirrored = |step: u32| self.last - (step - self.first);
        let passes_mirrored = |step, depth| step > self.last || passes(mirrored(step), depth);
        (self.first <= self.last)
            .then(|| self.search(mirrored(guess), guess / STRIDE_DIVISOR, passes_mirrored))?
            .map(mirrored)
    }

    fn search(self, guess: u32, stride: u32, passes: impl FnMut(u32, Depth) -> bool) -> Option<u32> {
        if self.first > self.last {
            return None;
        }
        let mut verdicts = Verdicts { passes, known: HashMap::new() };
        let guess = guess.clamp(self.first, self.last);
        let mut step = if verdicts.passes(guess, Depth::Screen) {
            self.descend(&mut verdicts, guess, stride.max(1))
        } else {
            self.ascend(&mut verdicts, guess, stride.max(1), Depth::Screen)?
        };
        let mut overrulings = 0;
        // Each pass moves on to a higher step.
        while let Some(failed) = self.objection(&mut verdicts, step) {
            overrulings += 1;
            let depth = match overrulings / PATIENCE {
                0 => Depth::Screen,
                1 => Depth::Probe,
                _ => Depth::Confirm,
            };
            step = self.ascend(&mut verdicts, failed, 1, depth.min(self.depth))?;
        }
        Some(step)
    }

    /// The least step that passes a screening, given one that does.
    fn descend(self, verdicts: &mut Verdicts<impl FnMut(u32, Depth) -> bool>, mut good: u32, mut stride: u32) -> u32 {
        while good > self.first {
            let lower = good.saturating_sub(stride).max(self.first);
            if !verdicts.passes(lower, Depth::Screen) {
                return verdicts.bisect(good, lower, Depth::Screen);
            }
            good = lower;
            stride = stride.saturating_mul(2);
        }
        good
    }

    /// The least step that passes above one that fails.
    fn ascend(
        self,
        verdicts: &mut Verdicts<impl FnMut(u32, Depth) -> bool>,
        mut bad: u32,
        mut stride: u32,
        depth: Depth,
    ) -> Option<u32> {
        while bad < self.last {
            let higher = bad.saturating_add(stride).min(self.last);
            if verdicts.passes(higher, depth) {
                return Some(verdicts.bisect(higher, bad, depth));
            }
            bad = higher;
            stride = stride.saturating_mul(3);
        }
        None
    }

    /// A step that fails, and so keeps this one from being the answer. The step itself is the likeliest to.
    fn objection(self, verdicts: &mut Verdicts<impl FnMut(u32, Depth) -> bool>, step: u32) -> Option<u32> {
        let shallower = if self.depth == Depth::Confirm { Depth::Probe } else { Depth::Screen };
        let past = (1..=self.steps_past).map(|distance| (step.saturating_add(distance), shallower));
        let mut looks = [(step, self.depth)].into_iter().chain(past);
        looks.find(|&(step, depth)| !verdicts.passes(step, depth)).map(|(step, _)| step)
    }
}

/// A test, and what it has said so far.
struct Verdicts<F> {
    passes: F,
    /// The greatest depth at which each step has passed, or `None` once it has failed.
    known: HashMap<u32, Option<Depth>>,
}

impl<F: FnMut(u32, Depth) -> bool> Verdicts<F> {
    fn passes(&mut self, step: u32, depth: Depth) -> bool {
        match self.known.get(&step) {
            Some(None) => false,
            Some(&Some(passed)) if passed >= depth => true,
            _ => {
                let passes = (self.passes)(step, depth);
                self.known.insert(step, passes.then_some(depth));
                passes
            }
        }
    }

    fn bisect(&mut self, good: u32, bad: u32, depth: Depth) -> u32 {
        Integers.bisect(good.into(), bad.into(), |step| self.passes(step as u32, depth)) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edge_is_found_from_any_guess_however_lax_the_screening() {
        for (edge, guess) in (0..40).flat_map(|edge| (0..45).map(move |guess| (edge, guess))) {
            let laxness = |depth| if depth == Depth::Screen { guess % 9 } else { 0 };
            let search = Boundary::within(0..=35).near(guess).looking_past(guess % 3);
            assert_eq!(search.least(|step, depth| step + laxness(depth) >= edge), (edge <= 35).then_some(edge));
            assert_eq!(search.greatest(|step, depth| step <= edge + laxness(depth)), Some(edge.min(35)));
        }
    }

    #[test]
    fn a_step_just_before_a_hole_is_no_answer() {
        for guess in 0..60 {
            let search = Boundary::within(1..=100).near(guess).looking_past(4);
            assert_eq!(search.least(|nodes, _| nodes >= 21 && nodes != 24 && nodes != 26), Some(27));
            assert_eq!(search.greatest(|growth, _| growth <= 30 && growth != 28), Some(27));
        }
    }

    #[test]
    fn no_question_is_asked_twice() {
        let mut asked = Vec::new();
        let answer = Boundary::within(1..=100).near(50).looking_past(6).least(|step, depth| {
            assert!(!asked.contains(&(step, depth)), "{step} at {depth:?}");
            asked.push((step, depth));
            step >= 20 && (depth == Depth::Screen || step != 22)
        });
        assert_eq!(answer, Some(23));
    }
}
