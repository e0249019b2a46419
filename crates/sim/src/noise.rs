//! Noise as a hash of the seed, the step and the stream.
//!
//! It therefore cannot depend on the lane, or on what else is drawn.

use crate::lanes::{Bits, Floats, LANES, Span};

/// The odd number nearest to 2³² over the golden ratio, which spreads neighbouring counters apart.
const SPREAD: u32 = 0x9E37_79B9;
/// The same for 2⁶⁴.
const SPREAD_64: u64 = 0x9E37_79B9_7F4A_7C15;
/// A large odd number, which spreads the draws of one episode apart.
const DRAW_STRIDE: u64 = 0xD1B5_4A32_D192_ED03;
/// The two multipliers of MurmurHash3's finaliser.
const MURMUR_FIRST: u32 = 0x85EB_CA6B;
const MURMUR_SECOND: u32 = 0xC2B2_AE35;
/// Scales a signed 32-bit word to between -1 and 1.
const PER_SIGNED_WORD: f32 = 1.0 / 2_147_483_648.0;
/// The number of streams that the counter leaves room for in each step.
const STREAMS_PER_STEP: u32 = 4096;

/// The first stream of each source of noise. A stream gives two numbers a step.
pub(crate) mod stream {
    pub const WHEELS: u32 = 0;
    pub const TRAVEL: u32 = 1;
    pub const TURN: u32 = 2;
    pub const INFRARED: u32 = 256;
    pub const LIGHT: u32 = 512;
    pub const LASER: u32 = 1024;
    pub const GROUND: u32 = 2048;
}

/// The `index`th number, uniform from 0 to 1, that is drawn once for a whole episode.
pub(crate) fn episode_draw(seed: u64, index: u64) -> f64 {
    let start = seed.wrapping_add((index + 1).wrapping_mul(DRAW_STRIDE));
    let bits = (0..3).fold(start, |bits, _| (bits ^ bits >> 32).wrapping_mul(SPREAD_64));
    // The top 53 bits fill the significand of an `f64`.
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// A counter-based random number generator for each lane.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Noise {
    counter: [u32; LANES],
    key: [u32; LANES],
}

impl Noise {
    pub fn seed(&mut self, lane: usize, seed: u64) {
        // Seeds 1, 2, 3 must differ in both halves, or their streams would be shifts of each other.
        let spread = (seed ^ seed >> 32).wrapping_add(1).wrapping_mul(SPREAD_64);
        self.counter[lane] = spread as u32;
        self.key[lane] = (spread >> 32) as u32;
    }

    #[inline(always)]
    pub fn next_step<S: Span>(&mut self, span: S) {
        (Bits::load(span, &self.counter) + SPREAD.wrapping_mul(STREAMS_PER_STEP))
            .store(span, &mut self.counter);
    }

    /// Two independent numbers per lane, uniform between -1 and 1.
    #[inline(always)]
    pub fn pair<S: Span>(&self, span: S, stream: u32) -> [Floats<S>; 2] {
        let mut bits = Bits::load(span, &self.counter) + stream.wrapping_mul(SPREAD);
        bits = (bits ^ (bits >> 16)) * MURMUR_FIRST;
        bits = (bits ^ (bits >> 13) ^ Bits::load(span, &self.key)) * MURMUR_SECOND;

        [
            bits.signed() * PER_SIGNED_WORD,
            ((bits << 16) ^ bits).signed() * PER_SIGNED_WORD,
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{InstructionSet, Lanes, each_span};

    #[test]
    fn draws_are_uniform_and_unrelated_across_seeds_steps_and_channels() {
        let mut noise = Noise::default();
        (0..LANES).for_each(|lane| noise.seed(lane, lane as u64));
        // Streams: 16 neighbouring seeds by 2 channels by 2 halves, and one of them a step late.
        let mut streams = vec![Vec::new(); 64];
        for _ in 0..10_000 {
            let mut draws = [Lanes::default(); 4];
            each_span!(InstructionSet::best(), 1, span => {
                for (index, lanes) in draws.iter_mut().enumerate() {
                    lanes.store(span, noise.pair(span, index as u32 / 2)[index % 2]);
                }
                noise.next_step(span);
            });
            let values = draws.iter().flat_map(|lanes| &lanes[..16]);
            streams
                .iter_mut()
                .zip(values)
                .for_each(|(stream, &value)| stream.push(f64::from(value)));
        }
        streams.push(streams[0][1..].to_vec());
        for (index, stream) in streams.iter().enumerate() {
            let mut bins = [0.0f64; 20];
            stream
                .iter()
                .for_each(|value| bins[((value + 1.0) * 9.999_999) as usize] += 1.0);
            let chi_squared: f64 = bins
                .iter()
                .map(|count| (count - 500.0).powi(2) / 500.0)
                .sum();
            assert!(
                chi_squared < 55.0,
                "stream {index} is not uniform: {chi_squared}"
            );
            for other in &streams[..index] {
                let correlation =
                    3.0 * stream.iter().zip(other).map(|(a, b)| a * b).sum::<f64>() / 10_000.0;
                assert!(correlation.abs() < 0.045, "stream {index}: {correlation}");
            }
        }
    }
}
