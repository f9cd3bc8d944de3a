//! From amounts to pixels, with round ticks.

use super::canvas::{Canvas, LINE_HEIGHT, Pen};
use super::palette::GRID;
use crate::words;

#[derive(Clone)]
pub struct Axis {
    /// With its unit.
    pub title: String,
    pub least: f64,
    pub most: f64,
    step: f64,
    /// In place of round numbers.
    labels: Option<Vec<(f64, String)>>,
}

impl Axis {
    /// From 0 to exactly `most`.
    pub fn to(title: impl Into<String>, most: f64) -> Self {
        let most = if most > 0.0 { most } else { 1.0 };
        Self { title: title.into(), least: 0.0, most, step: round_step(most), labels: None }
    }

    /// From a round number to a round number, with room for every amount.
    pub fn around(title: impl Into<String>, amounts: impl IntoIterator<Item = f64>) -> Self {
        let (least, most) =
            amounts.into_iter().fold((f64::MAX, 0.0), |(least, most), amount| (amount.min(least), amount.max(most)));
        let least = least.min(most);
        let margin = 0.04 * if most > least { most - least } else { most.max(1.0) };
        let step = round_step(most - least + 2.0 * margin);
        let (least, most) = (((least - margin).max(0.0) / step).floor() * step, ((most + margin) / step).ceil() * step);
        Self { title: title.into(), least, most, step, labels: None }
    }

    /// For things that are counted.
    pub fn whole(self) -> Self {
        let step = self.step.ceil();
        Self { least: (self.least / step).floor() * step, step, ..self }
    }

    pub fn labelled(title: String, (least, most): (f64, f64), ticks: impl Iterator<Item = (f64, String)>) -> Self {
        Self { title, least, most, step: most - least, labels: Some(ticks.collect()) }
    }

    /// Where the amount falls between two pixels.
    pub fn at(&self, amount: f64, (start, end): (f64, f64)) -> f64 {
        start + (end - start) * (amount - self.least) / (self.most - self.least)
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let amounts = (0..).map(|index| self.least + f64::from(index) * self.step);
        let round = amounts
            .take_while(|&amount| amount <= self.most + self.step * 1e-6)
            .map(|amount| (amount, words::grouped(amount, decimals)));
        self.labels.clone().unwrap_or_else(|| round.collect()).into_iter()
    }

    /// Along the foot of the canvas, with grid lines that go up to `top`. Draw it before what it measures.
    pub fn draw_across(&self, canvas: &mut Canvas, span: (f64, f64), top: f64) {
        let foot = canvas.bottom;
        let mut clear_from = 0.0;
        for (amount, label) in self.ticks() {
            let (x, half) = (self.at(amount, span), Pen::NOTE.width(&label) / 2.0);
            canvas.line(vec![(x, top), (x, foot + 4.0)], GRID, 1);
            if x - half >= clear_from && x + half < super::canvas::WIDTH {
                canvas.text((x, foot + 14.0), label, Pen::NOTE.centred());
                clear_from = x + half + 6.0;
            }
        }
        canvas.text((span.0.midpoint(span.1), foot + 12.0 + LINE_HEIGHT), &self.title, Pen::NOTE.centred());
        canvas.bottom += 2.0 * LINE_HEIGHT + 4.0;
    }
}

/// 1, 2 or 5 times a power of ten, for four to eight ticks.
fn round_step(range: f64) -> f64 {
    let power = 10f64.powf((range / 8.0).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|step| range / step <= 8.0).unwrap_or(10.0 * power)
}
