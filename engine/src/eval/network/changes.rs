//! The arithmetic of an update of the first layer.
//!
//! The loops work on whole blocks of lanes, which the compiler turns into the target's vector code: NEON on 64-bit Arm,
//! and on x86-64 SSE2, with a second copy for AVX2 that is picked at run time.

use arrayvec::ArrayVec;
use assay_rules::Color;
use assay_rules::board::{Board, Geometry};

use super::inputs::{self, MAX_ACTIVE_INPUTS, OTHER_PLANES, View};
use super::threats::{Threats, each_threat};
use super::{Block, LANES, Network, ONE};

/// Inputs, each as Black and as White see it.
type Rows = ArrayVec<[u16; 2], MAX_ACTIVE_INPUTS>;

/// The inputs that differ between two positions.
pub(super) struct Changes {
    added: Rows,
    removed: Rows,
}

impl Changes {
    #[inline(always)]
    pub(super) fn new() -> Changes {
        Changes { added: Rows::new(), removed: Rows::new() }
    }

    /// Adds each input that is on in one side's view. It is seldom needed, and so is kept out of the way.
    #[inline(never)]
    pub(super) fn add_all<G: Geometry>(&mut self, position: &Board<G>, side: Color) {
        inputs::each_input_of(position, side, |input| self.added.push([input as u16; 2]));
    }

    #[inline(always)]
    pub(super) fn note<G: Geometry>(
        &mut self,
        position: &Board<G>,
        views: [View; 2],
        before: &G::Planes,
        now: &G::Planes,
    ) {
        let kinds = inputs::kind_places(position);
        let [before, now] = [before, now].map(|planes| &planes.as_ref()[..2 * kinds + OTHER_PLANES]);
        let mut changed = 0u64;
        for plane in 0..now.len() {
            changed |= u64::from(now[plane] != before[plane]) << plane;
        }

        while changed != 0 {
            let plane = changed.trailing_zeros() as usize;
            changed &= changed - 1;

            let seen = |bit| [views[0].input::<G>(kinds, plane, bit), views[1].input::<G>(kinds, plane, bit)];
            for bit in now[plane] & !before[plane] {
                self.added.push(seen(bit));
            }

            for bit in before[plane] & !now[plane] {
                self.removed.push(seen(bit));
            }
        }
    }

    /// Notes the facts that differ. Their first input is `first`.
    #[inline(always)]
    pub(super) fn note_threats(&mut self, first: usize, before: Threats, now: Threats) {
        each_threat([now[0] & !before[0], now[1] & !before[1]], first, |seen| self.added.push(seen));
        each_threat([before[0] & !now[0], before[1] & !now[1]], first, |seen| self.removed.push(seen));
    }

    /// Writes one side's sums, from those of another slot, and gives their share of the output.
    #[inline(always)]
    pub(super) fn apply(
        &self,
        network: &Network,
        side: Color,
        sums: &mut [Block],
        slots: [usize; 2],
        outputs: &[Block],
        squares: impl Squares,
    ) -> i32 {
        // Two blocks fit in the registers, and each row is then looked up half as often.
        match network.blocks % 2 {
            0 => self.apply_by::<2>(network, side, sums, slots, outputs, squares),
            _ => self.apply_by::<1>(network, side, sums, slots, outputs, squares),
        }
    }

    #[inline(always)]
    fn apply_by<const N: usize>(
        &self,
        network: &Network,
        side: Color,
        sums: &mut [Block],
        [from, to]: [usize; 2],
        outputs: &[Block],
        squares: impl Squares,
    ) -> i32 {
        let sums = sums.as_chunks_mut::<N>().0;
        let rows = network.rows.as_chunks::<N>().0;
        let outputs = outputs.as_chunks::<N>().0;
        let mut sum = 0i32;

        for (part, output) in outputs.iter().enumerate() {
            let weights = |input: &[u16; 2]| &rows[usize::from(input[side as usize]) * outputs.len() + part];
            let mut blocks = sums[from * outputs.len() + part];
            for input in &self.added {
                combine(&mut blocks, weights(input), i16::wrapping_add);
            }

            for input in &self.removed {
                combine(&mut blocks, weights(input), i16::wrapping_sub);
            }

            sums[to * outputs.len() + part] = blocks;
            sum = sum.wrapping_add(squares.weighted(&blocks, output));
        }

        sum
    }
}

#[inline(always)]
fn combine<const N: usize>(sums: &mut [Block; N], weights: &[Block; N], operation: impl Fn(i16, i16) -> i16) {
    for block in 0..N {
        for lane in 0..LANES {
            sums[block].0[lane] = operation(sums[block].0[lane], weights[block].0[lane]);
        }
    }
}

/// A way to add up the squared activations times their weights.
pub(super) trait Squares: Copy {
    fn weighted(self, sums: &[Block], weights: &[Block]) -> i32;
}

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Squares for Portable {
    #[inline(always)]
    fn weighted(self, sums: &[Block], weights: &[Block]) -> i32 {
        let mut total = 0i32;
        for (sums, weights) in sums.iter().zip(weights) {
            for (&sum, &weight) in sums.0.iter().zip(&weights.0) {
                let active = sum.clamp(0, ONE);
                total = total.wrapping_add(i32::from(active.wrapping_mul(weight)) * i32::from(active));
            }
        }
        total
    }
}

/// Left to itself, the compiler uses half of each register for this sum.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

#[cfg(target_arch = "x86_64")]
impl Avx2 {
    #[target_feature(enable = "avx2")]
    pub(super) fn new() -> Avx2 {
        Avx2(())
    }
}

#[cfg(target_arch = "x86_64")]
impl Squares for Avx2 {
    #[inline(always)]
    fn weighted(self, sums: &[Block], weights: &[Block]) -> i32 {
        use std::arch::x86_64::*;

        // SAFETY: `self` was made where the processor has these instructions, and each load reads sixteen lanes of a block.
        unsafe {
            let mut totals = _mm256_setzero_si256();
            for (sums, weights) in sums.iter().zip(weights) {
                for (sums, weights) in sums.0.as_chunks::<16>().0.iter().zip(weights.0.as_chunks::<16>().0) {
                    let positive = _mm256_max_epi16(_mm256_loadu_si256(sums.as_ptr().cast()), _mm256_setzero_si256());
                    let active = _mm256_min_epi16(positive, _mm256_set1_epi16(ONE));
                    let weighted = _mm256_mullo_epi16(active, _mm256_loadu_si256(weights.as_ptr().cast()));
                    totals = _mm256_add_epi32(totals, _mm256_madd_epi16(weighted, active));
                }
            }
            std::mem::transmute::<__m256i, [i32; 8]>(totals).into_iter().fold(0, i32::wrapping_add)
        }
    }
}
