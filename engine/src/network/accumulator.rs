//! The network's first layer, updated from a position near by.
//!
//! The loops work on whole blocks of lanes, which the compiler turns into the target's vector code: NEON on 64-bit Arm,
//! and on x86-64 SSE2, with a second copy for AVX2 that is picked at run time.

use arrayvec::ArrayVec;
use assay_rules::{Bitboard, Color, Position};

use super::inputs::{INPUTS, Planes, View};
use super::{Block, LANES, Network, ONE, PolicyInputs};

/// More inputs than any position has on: 64 men, and the state.
type Rows = ArrayVec<u16, 128>;

/// The position that a slot's sums belong to.
#[derive(Clone, Copy, Default)]
struct Source {
    key: u64,
    planes: Planes,
    /// Black's and White's; `None` until the slot has been filled.
    views: [Option<View>; 2],
}

/// The first layer's sums for each ply of a search, with one network.
pub struct Accumulators {
    sources: Vec<Source>,
    /// Each slot's two rows.
    sums: Vec<Block>,
    #[cfg(target_arch = "x86_64")]
    has_avx2: bool,
}

impl Accumulators {
    /// Empty slots for this many plies.
    pub fn new(network: &Network, plies: usize) -> Accumulators {
        Accumulators {
            sources: vec![Source::default(); plies],
            sums: vec![Block([0; LANES]); 2 * plies * network.blocks],
            #[cfg(target_arch = "x86_64")]
            has_avx2: is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1"),
        }
    }

    /// Centipawns for the side to move. `earlier_keys` end with those of the positions at the plies before; they only
    /// choose where the update starts from, and cannot change the result.
    #[inline]
    pub fn evaluate(&mut self, network: &Network, position: &Position, ply: usize, earlier_keys: &[u64]) -> i32 {
        let ancestors = (0..ply).rev().zip(earlier_keys.iter().rev());
        let from = ancestors.take(2).find(|&(slot, &key)| self.sources[slot].key == key).map_or(ply, |(slot, _)| slot);
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            // SAFETY: the processor has the instructions that the function is compiled for.
            return unsafe { self.update_with_avx2(network, position, from, ply) };
        }
        self.update(network, position, from, ply)
    }

    /// What the policy head reads in a position. The arguments are those of [`Accumulators::evaluate`].
    pub fn policy_inputs(
        &mut self,
        network: &Network,
        position: &Position,
        ply: usize,
        earlier_keys: &[u64],
    ) -> PolicyInputs {
        if self.sources[ply].key != position.key() {
            self.evaluate(network, position, ply, earlier_keys);
        }

        PolicyInputs::new(position, &self.sums[(2 * ply + position.turn() as usize) * network.blocks])
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1")]
    fn update_with_avx2(&mut self, network: &Network, position: &Position, from: usize, to: usize) -> i32 {
        self.update(network, position, from, to)
    }

    #[inline(always)]
    fn update(&mut self, network: &Network, position: &Position, from: usize, to: usize) -> i32 {
        let planes = Planes::of(position);
        let old = &self.sources[from];
        let views = [View::of(position, Color::Black), View::of(position, Color::White)];
        // A king that has changed wings sees another board, and starts again from the biases.
        let is_fresh = [0, 1].map(|side| old.views[side] != Some(views[side]));
        let mut added = [Rows::new(), Rows::new()];
        let mut removed = [Rows::new(), Rows::new()];
        let mut changed = (0..planes.0.len())
            .fold(0u32, |changed, plane| changed | u32::from(planes.0[plane] != old.planes.0[plane]) << plane);
        while changed != 0 {
            let plane = changed.trailing_zeros() as usize;
            changed &= changed - 1;

            for bit in Bitboard(planes.0[plane] ^ old.planes.0[plane]) {
                let lists = if Bitboard(planes.0[plane]).contains(bit) { &mut added } else { &mut removed };
                lists[0].push(views[0].input(plane, bit as usize));
                lists[1].push(views[1].input(plane, bit as usize));
            }
        }

        let mut sum = 0i32;
        for color in [Color::Black, Color::White] {
            let side = color as usize;
            if is_fresh[side] {
                added[side] = Rows::new();
                removed[side] = Rows::new();
                super::each_input(position, color, |input| added[side].push(input as u16));
            }

            let outputs = network.row(INPUTS + 1 + usize::from(color != position.turn()));
            for (block, output) in outputs.iter().enumerate() {
                let mut lanes = if is_fresh[side] {
                    network.row(INPUTS)[block]
                } else {
                    self.sums[(2 * from + side) * network.blocks + block]
                }
                .0;
                for &row in &added[side] {
                    let weights = &network.rows[usize::from(row) * network.blocks + block].0;
                    lanes = std::array::from_fn(|lane| lanes[lane].wrapping_add(weights[lane]));
                }
                for &row in &removed[side] {
                    let weights = &network.rows[usize::from(row) * network.blocks + block].0;
                    lanes = std::array::from_fn(|lane| lanes[lane].wrapping_sub(weights[lane]));
                }
                self.sums[(2 * to + side) * network.blocks + block].0 = lanes;
                for (lane, weight) in lanes.iter().zip(&output.0) {
                    let active = (*lane).clamp(0, ONE);
                    sum = sum.wrapping_add(i32::from(active.wrapping_mul(*weight)) * i32::from(active));
                }
            }
        }

        self.sources[to] = Source { key: position.key(), planes, views: views.map(Some) };
        network.centipawns(sum)
    }
}
