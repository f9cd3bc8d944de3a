//! Bars that lie down and are made of parts.

use super::axis::Axis;
use super::canvas::{Canvas, MARGIN, Pen, Point, WIDTH};
use super::palette::{RGBColor, ink_on};

const GAP: f64 = 8.0;

pub struct Part {
    pub amount: f64,
    pub colour: RGBColor,
    /// The first that fits inside the part is shown.
    pub labels: Vec<String>,
}

impl Part {
    pub fn plain(amount: f64, colour: RGBColor) -> Self {
        Self { amount, colour, labels: Vec::new() }
    }

    pub fn draw(&self, canvas: &mut Canvas, from: Point, to: Point) {
        // A hair of white tells neighbours apart whatever their colours.
        let seam = if to.0 - from.0 >= 4.0 { 1.0 } else { 0.0 };
        canvas.rectangle(from, (to.0 - seam, to.1), self.colour);
        let pen = Pen { size: 12.0, colour: ink_on(self.colour), ..Pen::PLAIN }.centred();
        if let Some(label) =
            self.labels.iter().find(|label| to.1 - from.1 >= 15.0 && pen.width(label) + 4.0 <= to.0 - from.0)
        {
            canvas.text((from.0.midpoint(to.0), from.1.midpoint(to.1)), label, pen);
        }
    }
}

/// Side by side, each in a column of its own with a bar for every row.
pub struct Panel {
    pub axis: Axis,
    pub bars: Vec<Vec<Part>>,
}

pub struct Bars {
    /// Left of each row.
    pub labels: Vec<String>,
    pub panels: Vec<Panel>,
    /// Right of each row, or none.
    pub notes: Vec<String>,
    pub thickness: f64,
}

impl Bars {
    pub fn draw(&self, canvas: &mut Canvas) {
        let column = |texts: &[String], most: f64| {
            texts.iter().map(|text| Pen::PLAIN.width(text) + GAP).fold(0.0, f64::max).min(most)
        };
        let (label_room, note_room) = (column(&self.labels, 260.0), column(&self.notes, 240.0));
        let (top, pitch) = (canvas.bottom, self.thickness + GAP);
        let foot = top + pitch * self.labels.len() as f64;
        let row_top = |row: usize| top + pitch * row as f64 + GAP / 2.0;
        let (left, right, between) = (MARGIN + label_room, WIDTH - MARGIN - note_room, 34.0);
        let width = (right - left + between) / self.panels.len() as f64;
        for (index, panel) in self.panels.iter().enumerate() {
            let span = (left + width * index as f64, left + width * (index + 1) as f64 - between);
            canvas.bottom = foot;
            panel.axis.draw_across(canvas, span, top);
            for (row, parts) in panel.bars.iter().enumerate() {
                let mut reached = 0.0;
                for part in parts {
                    let [from, to] = [reached, reached + part.amount].map(|amount| panel.axis.at(amount, span));
                    part.draw(canvas, (from, row_top(row)), (to, row_top(row) + self.thickness));
                    reached += part.amount;
                }
            }
        }
        let middle = |row: usize| row_top(row) + self.thickness / 2.0;
        for (row, label) in self.labels.iter().enumerate() {
            canvas.text((MARGIN, middle(row)), Pen::PLAIN.fit(label, label_room - GAP + 0.5), Pen::PLAIN);
        }
        for (row, note) in self.notes.iter().enumerate() {
            canvas.text((right + GAP, middle(row)), Pen::PLAIN.fit(note, note_room - GAP + 0.5), Pen::PLAIN);
        }
    }
}
