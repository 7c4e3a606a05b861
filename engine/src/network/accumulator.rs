//! The network's first layer, updated from a position near by.
//!
//! The loops work on whole blocks of lanes, which the compiler turns into the target's vector code: NEON on 64-bit Arm,
//! and on x86-64 SSE2, with a second copy for AVX2 that is picked at run time.

use std::any::Any;

use arrayvec::ArrayVec;
use assay_rules::board::{Board, Classic, Geometry, Large};
use assay_rules::{Color, Position, with_board};

use super::inputs::{self, CLASSIC_INPUTS, MAX_ACTIVE_INPUTS, View};
use super::{Block, LANES, Network, ONE, PolicyInputs};

type Rows = ArrayVec<u16, MAX_ACTIVE_INPUTS>;

/// The position that a slot's sums belong to.
#[derive(Clone, Copy)]
struct Source<Planes> {
    key: u64,
    planes: Planes,
    /// Black's and White's; `None` until the slot has been filled.
    views: [Option<View>; 2],
}

type Sources<G> = Vec<Source<<G as Geometry>::Planes>>;

/// The first layer's sums for each ply of a search, with one network.
pub struct Accumulators {
    /// The classic ones and the fairy ones. Only the network's own have slots.
    sources: (Sources<Classic>, Sources<Large>),
    /// Each slot's two rows.
    sums: Vec<Block>,
    #[cfg(target_arch = "x86_64")]
    has_avx2: bool,
}

impl Accumulators {
    /// Empty slots for this many plies.
    pub fn new(network: &Network, plies: usize) -> Accumulators {
        fn empty<G: Geometry>(plies: usize) -> Sources<G> {
            vec![Source { key: 0, planes: G::EMPTY_PLANES, views: [None; 2] }; plies]
        }

        let classic_plies = if network.inputs == CLASSIC_INPUTS { plies } else { 0 };
        Accumulators {
            sources: (empty::<Classic>(classic_plies), empty::<Large>(plies - classic_plies)),
            sums: vec![Block([0; LANES]); 2 * plies * network.blocks],
            #[cfg(target_arch = "x86_64")]
            has_avx2: is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1"),
        }
    }

    /// The types are known when this is compiled, so the choice costs nothing.
    #[inline(always)]
    fn sources<G: Geometry>(&mut self) -> &mut Sources<G> {
        let sources: &mut dyn Any = if G::IS_FAIRY { &mut self.sources.1 } else { &mut self.sources.0 };
        sources.downcast_mut().expect("there are two sorts of planes")
    }

    /// Centipawns for the side to move. `earlier_keys` end with those of the positions at the plies before; they only
    /// choose where the update starts from, and cannot change the result.
    pub fn evaluate(&mut self, network: &Network, position: &Position, ply: usize, earlier_keys: &[u64]) -> i32 {
        with_board!(position, |board| self.evaluate_board(network, board, ply, earlier_keys))
    }

    #[inline]
    pub(crate) fn evaluate_board<G: Geometry>(
        &mut self,
        network: &Network,
        position: &Board<G>,
        ply: usize,
        earlier_keys: &[u64],
    ) -> i32 {
        let sources = self.sources::<G>();
        let ancestors = (0..ply).rev().zip(earlier_keys.iter().rev());
        let from = ancestors.take(2).find(|&(slot, &key)| sources[slot].key == key).map_or(ply, |(slot, _)| slot);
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
        with_board!(position, |board| self.policy_inputs_of(network, board, ply, earlier_keys))
    }

    pub(crate) fn policy_inputs_of<G: Geometry>(
        &mut self,
        network: &Network,
        position: &Board<G>,
        ply: usize,
        earlier_keys: &[u64],
    ) -> PolicyInputs {
        if self.sources::<G>()[ply].key != position.key() {
            self.evaluate_board(network, position, ply, earlier_keys);
        }

        PolicyInputs::new(position, &self.sums[(2 * ply + position.turn() as usize) * network.blocks])
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1")]
    fn update_with_avx2<G: Geometry>(&mut self, network: &Network, position: &Board<G>, from: usize, to: usize) -> i32 {
        self.update(network, position, from, to)
    }

    #[inline(always)]
    fn update<G: Geometry>(&mut self, network: &Network, position: &Board<G>, from: usize, to: usize) -> i32 {
        let kinds = inputs::kind_places(position);
        let inputs = if G::IS_FAIRY { network.inputs } else { CLASSIC_INPUTS };
        let planes = inputs::planes(position);
        let old = &self.sources::<G>()[from];
        let views = [View::of(position, Color::Black), View::of(position, Color::White)];
        // A king that has changed wings sees another board, and starts again from the biases.
        let is_fresh = [0, 1].map(|side| old.views[side] != Some(views[side]));
        let mut added = [Rows::new(), Rows::new()];
        let mut removed = [Rows::new(), Rows::new()];
        let [now, before] = [planes.as_ref(), old.planes.as_ref()];
        let mut changed = 0u64;
        for plane in 0..inputs / G::Numbered::SQUARES {
            changed |= u64::from(now[plane] != before[plane]) << plane;
        }

        while changed != 0 {
            let plane = changed.trailing_zeros() as usize;
            changed &= changed - 1;

            for bit in now[plane] ^ before[plane] {
                let lists = if now[plane].contains(bit) { &mut added } else { &mut removed };
                lists[0].push(views[0].input::<G>(kinds, plane, bit));
                lists[1].push(views[1].input::<G>(kinds, plane, bit));
            }
        }

        let mut sum = 0i32;
        for color in [Color::Black, Color::White] {
            let side = color as usize;
            if is_fresh[side] {
                added[side] = Rows::new();
                removed[side] = Rows::new();
                inputs::each_input_of(position, color, |input| added[side].push(input as u16));
            }

            let outputs = network.row(inputs + 1 + usize::from(color != position.turn()));
            for (block, output) in outputs.iter().enumerate() {
                let mut lanes = if is_fresh[side] {
                    network.row(inputs)[block]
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

        self.sources::<G>()[to] = Source { key: position.key(), planes, views: views.map(Some) };
        network.centipawns(sum)
    }
}
