//! Searches along a row of one-byte scores, 64 at a time. A score of 0 is a node that does not fit.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use rand::RngExt;

use crate::scheduler::Random;

pub const WORD: usize = 64;

/// So many places of a row from `start` on, wrapping round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub start: usize,
    pub length: usize,
}

/// A bit for each score that equals `value`.
#[inline(always)]
fn equal_bits<S: Simd>(simd: S, scores: &[u8; WORD], value: u8) -> u64 {
    u8x64::load_array_ref(simd, scores).simd_eq(value).to_bitmask()
}

/// The place of the set bit that has `skipped` others below it.
#[inline(always)]
fn nth_bit(bits: u64, skipped: u32) -> usize {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let pairs = bits - (bits >> 1 & (0x55 * EACH_BYTE));
    let nibbles = (pairs & (0x33 * EACH_BYTE)) + (pairs >> 2 & (0x33 * EACH_BYTE));
    // Each byte holds the count of set bits up to its own last.
    let counts = ((nibbles + (nibbles >> 4)) & (0x0f * EACH_BYTE)).wrapping_mul(EACH_BYTE);
    let is_beyond = (counts + u64::from(127 - skipped) * EACH_BYTE) & (0x80 * EACH_BYTE);
    let place = is_beyond.trailing_zeros() & !7;
    let (byte, skipped) = ((bits >> place) as u8, skipped - u32::from((counts << 8 >> place) as u8));
    place as usize + usize::from(NTH_BIT_OF_A_BYTE[usize::from(byte)][skipped as usize])
}

/// A loop would take a branch that cannot be predicted.
static NTH_BIT_OF_A_BYTE: [[u8; 8]; 256] = {
    let (mut places, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut nth) = (byte as u8, 0);
        while bits != 0 {
            places[byte][nth] = bits.trailing_zeros() as u8;
            (bits, nth) = (bits & (bits - 1), nth + 1);
        }
        byte += 1;
    }
    places
};

/// The place after this one among so many, wrapping round.
#[inline(always)]
fn following(place: usize, count: usize) -> usize {
    if place + 1 == count { 0 } else { place + 1 }
}

/// From `start` up to the `sample`th node that fits, or else the whole row. The row is of whole words.
#[inline(always)]
pub fn window<S: Simd>(simd: S, row: &[u8], start: usize, sample: usize) -> Window {
    let words = row.as_chunks::<WORD>().0;
    let mut word = start / WORD;
    let mut fitting = !equal_bits(simd, &words[word], 0) & (u64::MAX << (start % WORD));
    let mut lacking = sample as u32;
    for passed in 0..=words.len() {
        if fitting.count_ones() >= lacking {
            let length = passed * WORD + nth_bit(fitting, lacking - 1) + 1 - start % WORD;
            return Window { start, length: length.min(row.len()) };
        }
        lacking -= fitting.count_ones();
        word = following(word, words.len());
        fitting = !equal_bits(simd, &words[word], 0);
    }
    Window { start, length: row.len() }
}

/// The place of one of the window's highest scores, each as likely as another. `ties` is scratch space.
#[inline(always)]
pub fn pick_best<S: Simd>(simd: S, row: &[u8], window: Window, ties: &mut [u64], random: &mut Random) -> Option<usize> {
    let words = row.as_chunks::<WORD>().0;
    let first = window.start / WORD;
    let reach = window.start % WORD + window.length;
    let ties = &mut ties[..reach.div_ceil(WORD)];
    let [of_first, of_last] = [u64::MAX << (window.start % WORD), u64::MAX >> (ties.len() * WORD - reach)];
    let last_passed = ties.len().checked_sub(1)?;

    // The greatest so far lags one word behind, so that the last can be masked.
    let masked = |scores: u8x64<S>, bits: u64| mask8x64::from_bitmask(simd, bits).select(scores, u8x64::splat(simd, 0));
    let mut greatest = u8x64::splat(simd, 0);
    let mut scores = masked(u8x64::load_array_ref(simd, &words[first]), of_first);
    let mut word = first;
    for _ in 0..last_passed {
        greatest = greatest.max(scores);
        word = following(word, words.len());
        scores = u8x64::load_array_ref(simd, &words[word]);
    }
    let best = greatest.max(masked(scores, of_last)).reduce_max();
    if best == 0 {
        return None;
    }

    let mut total = 0;
    let mut word = first;
    let mut within = of_first;
    for (passed, tied) in ties.iter_mut().enumerate() {
        *tied = equal_bits(simd, &words[word], best) & within & if passed == last_passed { of_last } else { u64::MAX };
        total += tied.count_ones();
        word = following(word, words.len());
        within = u64::MAX;
    }

    // A search that stopped early would take a branch that cannot be predicted.
    let chosen = random.random_range(0..total);
    let mut seen = 0;
    let mut words_before = 0;
    let mut ties_before = 0;
    for tied in &ties[..last_passed] {
        seen += tied.count_ones();
        words_before += usize::from(seen <= chosen);
        ties_before = std::hint::select_unpredictable(seen <= chosen, seen, ties_before);
    }
    let place = (first + words_before) * WORD + nth_bit(ties[words_before], chosen - ties_before);
    Some(if place >= row.len() { place - row.len() } else { place })
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_window_counts_only_nodes_that_fit_and_wraps_round() {
        let row: Vec<u8> = (0..128).map(|node| node % 2).collect();
        let length = |start, sample| dispatch!(Level::new(), simd => window(simd, &row, start, sample)).length;
        assert_eq!([length(0, 40), length(114, 10), length(50, 62), length(50, 70)], [80, 20, 124, 128]);
    }

    #[test]
    fn every_set_bit_is_found_by_its_rank() {
        let random = &mut Random::seed_from_u64(2);
        for bits in (0..200).map(|_| random.random::<u64>() & random.random::<u64>()).chain([u64::MAX, 1 << 63]) {
            let found = (0..bits.count_ones()).map(|skipped| nth_bit(bits, skipped));
            assert!(found.eq((0..WORD).filter(|place| bits >> place & 1 == 1)), "{bits:b}");
        }
    }

    #[test]
    fn ties_in_the_window_are_equally_likely_on_any_processor() {
        let mut row = vec![7; 128];
        let tied = [2, 3, 20, 45, 110, 127];
        tied.into_iter().for_each(|node| row[node] = 9);
        // These lie outside the window, in words that it has a part of.
        row[46] = 10;
        row[109] = 9;
        let window = Window { start: 110, length: 64 };
        let wins_at = |level: Level| {
            let random = &mut Random::seed_from_u64(1);
            let mut wins = [0; 128];
            for _ in 0..6000 {
                wins[dispatch!(level, simd => pick_best(simd, &row, window, &mut [0; 3], random)).unwrap()] += 1;
            }
            wins
        };
        let wins = wins_at(Level::new());
        assert!(tied.iter().all(|&node| (900..1100).contains(&wins[node])), "{wins:?}");
        assert_eq!(tied.iter().map(|&node| wins[node]).sum::<u32>(), 6000);
        assert_eq!(wins_at(Level::baseline()), wins);
    }
}
