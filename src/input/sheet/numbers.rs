//! Numbers as spreadsheets write them: `12,500`, `12.500,75`, `1 234,5`, `7.68E-01`.

/// Which of `.` and `,` is the decimal mark, as far as something shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// The number in a cell, and the text on either side of it.
pub struct Amount<'a> {
    pub before: &'a str,
    digits: &'a str,
    pub after: &'a str,
}

impl<'a> Amount<'a> {
    pub fn find(cell: &'a str) -> Option<Self> {
        let start = cell.find(|c: char| c.is_ascii_digit() || ".,-".contains(c))?;
        let mut end = start;
        let mut letters = cell[start..].char_indices().peekable();
        let mut previous = ' ';
        while let Some((at, letter)) = letters.next() {
            let next = letters.peek().map_or(' ', |&(_, next)| next);
            let goes_on = match letter {
                '0'..='9' => true,
                '.' | ',' | '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}' => next.is_ascii_digit(),
                'e' | 'E' => next.is_ascii_digit() || "+-".contains(next),
                '+' | '-' => at == 0 || "eE".contains(previous),
                _ => false,
            };
            if !goes_on {
                break;
            }
            (end, previous) = (start + at + letter.len_utf8(), letter);
        }
        let digits = &cell[start..end];
        digits.ends_with(|c: char| c.is_ascii_digit()).then(|| Self {
            before: cell[..start].trim(),
            digits,
            after: cell[end..].trim(),
        })
    }

    /// The mark under which alone this is a number.
    pub fn shows(&self) -> Option<Mark> {
        match (self.under(Mark::Point), self.under(Mark::Comma)) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }

    /// `usual` settles one such as `12,500`, which is a number under either mark.
    pub fn value(&self, usual: Option<Mark>) -> Result<f64, String> {
        match (self.under(Mark::Point), self.under(Mark::Comma), usual) {
            (Some(point), Some(comma), None) if point != comma => Err(format!(
                "could be {point} or {comma}, and no other cell shows which; write it with no thousands mark, and not \
                 with three decimals"
            )),
            (_, Some(number), Some(Mark::Comma)) | (Some(number), ..) | (_, Some(number), _) => Ok(number),
            (None, None, _) => Err("is not a number".into()),
        }
    }

    fn under(&self, mark: Mark) -> Option<f64> {
        let (mantissa, exponent) = self.digits.split_once(['e', 'E']).unwrap_or((self.digits, "0"));
        let (whole, decimals) =
            mantissa.split_once(if mark == Mark::Point { '.' } else { ',' }).unwrap_or((mantissa, ""));
        let (sign, whole) = whole.strip_prefix('-').map_or(("", whole), |whole| ("-", whole));
        let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !whole.starts_with('0')
            && exponent == "0"
            && groups[1..].iter().all(|group| group.len() == 3);
        let number = format!("{sign}0{}.{decimals}0e{exponent}", groups.concat()).parse::<f64>().ok();
        number.filter(|number| number.is_finite() && (groups.len() == 1 || is_grouped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str, usual: Option<Mark>) -> Option<f64> {
        Amount::find(cell)?.value(usual).ok()
    }

    #[test]
    fn a_number_that_shows_its_mark_is_read_whatever_the_sheet_does() {
        for usual in [None, Some(Mark::Point), Some(Mark::Comma)] {
            for cell in ["1234.5", "1,234.50", "1.234,5", "1 234,5", "1\u{a0}234.5", "1'234.5", "1.2345E+03", "€1234,5"]
            {
                assert_eq!(read(cell, usual), Some(1234.5), "{cell}");
            }
            assert_eq!(read("0,768", usual), Some(0.768));
            assert_eq!(read("1,2,3", usual), None);
        }
    }

    #[test]
    fn three_digits_after_one_mark_follow_the_sheet_or_are_refused() {
        assert_eq!(
            [None, Some(Mark::Point), Some(Mark::Comma)].map(|usual| read("12,500", usual)),
            [None, Some(12_500.0), Some(12.5)]
        );
    }
}
