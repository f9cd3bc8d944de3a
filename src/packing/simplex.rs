//! A revised simplex that takes new columns between solves: maximise `c·x` with `Ax ≤ b`, `x ≥ 0` and `b > 0`.
//!
//! It keeps a dense inverse and never refactors. Its answers are only advice, so drift costs time, not truth.

use fearless_simd::{Level, dispatch};

use super::Budget;

const OPTIMAL: f64 = 1e-9;
const SMALLEST_PIVOT: f64 = 1e-7;

struct Column<T> {
    /// `None` for a slack.
    tag: Option<T>,
    entries: Vec<(u32, f64)>,
    reduced_profit: f64,
    /// The Devex estimate of its edge's squared length.
    weight: f64,
}

pub struct Simplex<T> {
    rows: usize,
    /// Column by column.
    inverse: Vec<f64>,
    basic: Vec<Column<T>>,
    values: Vec<f64>,
    waiting: Vec<Column<T>>,
    duals: Vec<f64>,
    objective: f64,
}

impl<T> Simplex<T> {
    pub fn new(bounds: Vec<f64>) -> Self {
        let rows = bounds.len();
        let mut inverse = vec![0.0; rows * rows];
        inverse.iter_mut().step_by(rows + 1).for_each(|diagonal| *diagonal = 1.0);
        let slack = |row| Column { tag: None, entries: vec![(row as u32, 1.0)], reduced_profit: 0.0, weight: 1.0 };
        let basic = (0..rows).map(slack).collect();
        Self { rows, inverse, basic, values: bounds, waiting: Vec::new(), duals: vec![0.0; rows], objective: 0.0 }
    }

    pub fn add(&mut self, tag: T, profit: f64, entries: Vec<(u32, f64)>) {
        let reduced_profit = profit - dot(&entries, &self.duals);
        self.waiting.push(Column { tag: Some(tag), entries, reduced_profit, weight: 1.0 });
    }

    pub fn objective(&self) -> f64 {
        self.objective
    }

    pub fn duals(&self) -> &[f64] {
        &self.duals
    }

    /// The columns of the basis, with their values.
    pub fn solution(&self) -> impl Iterator<Item = (&T, f64)> {
        self.basic.iter().zip(&self.values).filter_map(|(column, &value)| Some((column.tag.as_ref()?, value)))
    }

    pub fn waiting(&self) -> impl Iterator<Item = &T> {
        self.waiting.iter().filter_map(|column| column.tag.as_ref())
    }

    /// Forgets all but the `keep` most promising of the waiting columns that are `expendable`.
    pub fn forget(&mut self, keep: usize, expendable: impl Fn(&T) -> bool) {
        self.waiting.sort_by(|a, b| b.reduced_profit.total_cmp(&a.reduced_profit));
        let mut seen = 0;
        self.waiting.retain(|column| {
            let expendable = column.tag.as_ref().is_some_and(&expendable);
            seen += usize::from(expendable);
            !expendable || seen <= keep
        });
    }

    /// Pivots until no column improves, the objective reaches `enough`, or the budget ends.
    pub fn optimise(&mut self, enough: f64, budget: &mut Budget) {
        // Wider vectors round no differently, so every processor takes the same pivots.
        dispatch!(Level::new(), _ => self.pivot_until(enough, budget));
    }

    #[inline(always)]
    fn pivot_until(&mut self, enough: f64, budget: &mut Budget) {
        self.waiting.iter_mut().for_each(|column| column.weight = 1.0);
        let mut direction = vec![0.0; self.rows];
        let mut pivot_row = vec![0.0; self.rows];
        // Perturbed bounds make cycling all but impossible; the cap makes it harmless.
        for _ in 0..50 * self.rows + 1000 {
            let Some(entering) = self.entering().filter(|_| self.objective < enough && !budget.is_spent()) else {
                return;
            };
            self.express(entering, &mut direction);
            match self.leaving(&direction) {
                Some(row) => budget.spend(self.pivot(entering, row, &mut direction, &mut pivot_row)),
                None => self.waiting[entering].reduced_profit = 0.0,
            }
        }
    }

    fn entering(&self) -> Option<usize> {
        let mut best = None;
        let mut best_score = 0.0;
        let mut columns = self.waiting.iter().enumerate();
        // Few columns beat the best so far, but half gain something. So one test, which is easy to predict, does for both.
        let beats = |column: &Column<T>, score: f64| {
            column.reduced_profit * column.reduced_profit.abs() > score * column.weight
        };
        while let Some((index, column)) = columns.find(|(_, column)| beats(column, best_score)) {
            if column.reduced_profit > OPTIMAL {
                best = Some(index);
                best_score = column.reduced_profit * column.reduced_profit / column.weight;
            }
        }
        best
    }

    /// A waiting column in terms of the basis.
    #[inline(always)]
    fn express(&self, column: usize, direction: &mut [f64]) {
        direction.fill(0.0);
        for &(row, entry) in &self.waiting[column].entries {
            add_multiple(direction, entry, &self.inverse[row as usize * self.rows..][..self.rows]);
        }
    }

    /// Harris' ratio test: of the rows that block about as soon as the first, the one with the largest pivot.
    #[inline(always)]
    fn leaving(&self, direction: &[f64]) -> Option<usize> {
        let blocking = || (0..self.rows).filter(|&row| direction[row] > SMALLEST_PIVOT);
        let step = blocking().map(|row| (self.values[row] + 1e-11) / direction[row]).fold(f64::INFINITY, f64::min);
        blocking()
            .filter(|&row| self.values[row] <= step * direction[row])
            .max_by(|&a, &b| direction[a].total_cmp(&direction[b]))
    }

    /// Returns the work done.
    #[inline(always)]
    fn pivot(&mut self, entering: usize, row: usize, direction: &mut [f64], pivot_row: &mut [f64]) -> u64 {
        let pivot = direction[row];
        let (gain, weight) = (self.waiting[entering].reduced_profit, self.waiting[entering].weight);
        let step = self.values[row] / pivot;
        self.objective += gain * step;
        direction[row] -= 1.0;
        for (value, change) in self.values.iter_mut().zip(&*direction) {
            *value = (*value - step * change).max(0.0);
        }

        let mut touched = 0;
        for (column, entry) in self.inverse.chunks_exact_mut(self.rows).zip(pivot_row.iter_mut()) {
            *entry = column[row] / pivot;
            if entry.abs() > 1e-13 {
                add_multiple(column, -*entry, direction);
                touched += 1;
            }
        }
        add_multiple(&mut self.duals, gain, pivot_row);

        std::mem::swap(&mut self.waiting[entering], &mut self.basic[row]);
        (self.waiting[entering].reduced_profit, self.waiting[entering].weight) = (0.0, 1.0);
        for column in &mut self.waiting {
            let ratio = dot(&column.entries, pivot_row);
            column.reduced_profit -= gain * ratio;
            let grown = ratio * ratio * weight;
            column.weight = if grown > column.weight { grown } else { column.weight };
        }
        (touched * self.rows / 2 + 12 * self.waiting.len() + 16 * self.rows + 100) as u64
    }
}

fn dot(entries: &[(u32, f64)], dense: &[f64]) -> f64 {
    entries.iter().map(|&(row, entry)| entry * dense[row as usize]).sum()
}

#[inline(always)]
fn add_multiple(into: &mut [f64], factor: f64, from: &[f64]) {
    for (into, from) in into.iter_mut().zip(from) {
        *into += factor * from;
    }
}
