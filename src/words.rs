//! Small pieces of English that messages share.

use std::fmt::Display;

/// `1 node`, `3 nodes`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A fraction as a percentage that never rounds to all or nothing: 0.9996 is `99.9%`.
pub fn percent(fraction: f64) -> String {
    let tenths = (fraction * 1000.0).round();
    let tenths = if fraction > 0.0 && fraction < 1.0 { tenths.clamp(1.0, 999.0) } else { tenths };
    format!("{}%", tenths / 10.0)
}

/// A number with at most one decimal.
pub fn decimal(number: f64) -> String {
    ((number * 10.0).round() / 10.0).to_string()
}

/// `a, b, c`, cut to `a, b and 7 more` past `most` items.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `etl`, then `etl-2`, `etl-3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    std::iter::once(name.to_owned()).chain((2..).map(move |number| format!("{name}-{number}")))
}

/// With commas between thousands: `12,500`.
pub fn grouped(number: f64, decimals: usize) -> String {
    let mut text = format!("{number:.decimals$}");
    let (first_digit, mut place) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    while place > first_digit + 3 {
        place -= 3;
        text.insert(place, ',');
    }
    text
}
