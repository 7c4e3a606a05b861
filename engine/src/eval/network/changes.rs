//! The arithmetic of an update of the first layer.
//!
//! The loops work on whole blocks of lanes, which the compiler turns into the target's vector code: NEON on 64-bit Arm,
//! and on x86-64 SSE2, with further copies for AVX2 and AVX-512 that are picked at run time.

use arrayvec::ArrayVec;
use assay_rules::Color;
use assay_rules::board::{Board, Geometry};

use super::inputs::{self, MAX_ACTIVE_INPUTS, OTHER_PLANES, View};
use super::threats::{FACTS, Threats};
use super::{Block, LANES, Network, ONE};

/// Inputs, each as Black and as White see it.
type Rows = ArrayVec<[u16; 2], MAX_ACTIVE_INPUTS>;

/// The inputs that differ between two positions.
pub(super) struct Changes {
    added: Rows,
    removed: Rows,
    /// The facts about threats that have come and gone, with Black's in the lower half.
    new_facts: u128,
    old_facts: u128,
}

impl Changes {
    #[inline(always)]
    pub(super) fn new(before: Threats, now: Threats) -> Changes {
        let [before, now] = [before, now].map(|[black, white]| u128::from(black) | u128::from(white) << FACTS);
        Changes { added: Rows::new(), removed: Rows::new(), new_facts: now & !before, old_facts: before & !now }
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

    /// Writes some sides' sums at one ply, from those at another, and gives their share of the output.
    ///
    /// The processor cannot foresee where a loop over changes ends, so each loop serves both sides where it can.
    #[inline(always)]
    pub(super) fn apply<const SIDES: usize>(
        &self,
        network: &Network,
        sides: [Color; SIDES],
        turn: Color,
        sums: &mut [Block],
        plies: [usize; 2],
        squares: impl Squares,
    ) -> i32 {
        // Two blocks for each side fit in the registers, and each row is then looked up half as often.
        match network.blocks % 2 {
            0 => self.apply_by::<2, SIDES>(network, sides, turn, sums, plies, squares),
            _ => self.apply_by::<1, SIDES>(network, sides, turn, sums, plies, squares),
        }
    }

    #[inline(always)]
    fn apply_by<const N: usize, const SIDES: usize>(
        &self,
        network: &Network,
        sides: [Color; SIDES],
        turn: Color,
        sums: &mut [Block],
        [from, to]: [usize; 2],
        squares: impl Squares,
    ) -> i32 {
        let sums = sums.as_chunks_mut::<N>().0;
        let rows = network.rows.as_chunks::<N>().0;
        let parts = network.blocks / N;
        let first_fact = network.layout.board_inputs();
        let mut total = 0i32;

        for part in 0..parts {
            let row = |row: usize| &rows[row * parts + part];
            let slot = |ply: usize, side: Color| (2 * ply + side as usize) * parts + part;
            let mut blocks = [[Block([0; LANES]); N]; SIDES];
            for place in 0..SIDES {
                blocks[place] = sums[slot(from, sides[place])];
            }

            for input in &self.added {
                for place in 0..SIDES {
                    combine(&mut blocks[place], row(input[sides[place] as usize].into()), i16::wrapping_add);
                }
            }

            for input in &self.removed {
                for place in 0..SIDES {
                    combine(&mut blocks[place], row(input[sides[place] as usize].into()), i16::wrapping_sub);
                }
            }

            let fact_row =
                |facts: u128, side: Color| first_fact + (facts.trailing_zeros() as usize ^ (FACTS * side as usize));
            let mut facts = self.new_facts;
            while facts != 0 {
                for place in 0..SIDES {
                    combine(&mut blocks[place], row(fact_row(facts, sides[place])), i16::wrapping_add);
                }
                facts &= facts - 1;
            }

            let mut facts = self.old_facts;
            while facts != 0 {
                for place in 0..SIDES {
                    combine(&mut blocks[place], row(fact_row(facts, sides[place])), i16::wrapping_sub);
                }
                facts &= facts - 1;
            }

            for place in 0..SIDES {
                sums[slot(to, sides[place])] = blocks[place];
                let output = row(network.inputs + 1 + usize::from(sides[place] != turn));
                total = total.wrapping_add(squares.weighted(&blocks[place], output));
            }
        }

        total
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

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(super) struct Avx512(());

#[cfg(target_arch = "x86_64")]
impl Avx512 {
    #[target_feature(enable = "avx512f,avx512bw")]
    pub(super) fn new() -> Avx512 {
        Avx512(())
    }
}

#[cfg(target_arch = "x86_64")]
impl Squares for Avx512 {
    #[inline(always)]
    fn weighted(self, sums: &[Block], weights: &[Block]) -> i32 {
        use std::arch::x86_64::*;

        // SAFETY: `self` was made where the processor has these instructions, and each load reads 32 lanes of a block.
        unsafe {
            let mut totals = _mm512_setzero_si512();
            for (sums, weights) in sums.iter().zip(weights) {
                for (sums, weights) in sums.0.as_chunks::<32>().0.iter().zip(weights.0.as_chunks::<32>().0) {
                    let positive = _mm512_max_epi16(_mm512_loadu_si512(sums.as_ptr().cast()), _mm512_setzero_si512());
                    let active = _mm512_min_epi16(positive, _mm512_set1_epi16(ONE));
                    let weighted = _mm512_mullo_epi16(active, _mm512_loadu_si512(weights.as_ptr().cast()));
                    totals = _mm512_add_epi32(totals, _mm512_madd_epi16(weighted, active));
                }
            }
            _mm512_reduce_add_epi32(totals)
        }
    }
}
