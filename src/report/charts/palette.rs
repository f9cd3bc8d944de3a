//! Colours that stay apart for colour-blind readers: Okabe and Ito's, and Paul Tol's muted set.

pub use plotters::style::{RGBColor, WHITE};

pub const INK: RGBColor = RGBColor(31, 41, 51);
pub const MUTED: RGBColor = RGBColor(82, 96, 109);
pub const GRID: RGBColor = RGBColor(222, 226, 230);

pub const BLUE: RGBColor = RGBColor(0, 114, 178);
pub const SKY: RGBColor = RGBColor(86, 180, 233);
pub const GREEN: RGBColor = RGBColor(0, 158, 115);
pub const ORANGE: RGBColor = RGBColor(230, 159, 0);
pub const VERMILION: RGBColor = RGBColor(213, 94, 0);
pub const PURPLE: RGBColor = RGBColor(204, 121, 167);
pub const YELLOW: RGBColor = RGBColor(240, 228, 66);
pub const INDIGO: RGBColor = RGBColor(51, 34, 136);
pub const WINE: RGBColor = RGBColor(136, 34, 85);
pub const GREY: RGBColor = RGBColor(140, 146, 153);
pub const PALE: RGBColor = RGBColor(226, 230, 234);

/// For things that have no meaning of their own. Past these, labels must tell things apart.
pub const SERIES: [RGBColor; 9] = [BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, YELLOW, INDIGO, WINE];

pub fn series(index: usize) -> RGBColor {
    SERIES[index % SERIES.len()]
}

/// Part of the way to white.
pub fn lightened(RGBColor(red, green, blue): RGBColor, part: f64) -> RGBColor {
    let lighten = |channel: u8| channel + (f64::from(255 - channel) * part) as u8;
    RGBColor(lighten(red), lighten(green), lighten(blue))
}

/// The colour of text that reads on this background.
pub fn ink_on(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let brightness = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    if brightness > 135.0 { INK } else { WHITE }
}
