//! The network's first layer, updated from a position near by.

use std::any::Any;

use assay_rules::board::{Board, Classic, Geometry, Large};
use assay_rules::{Color, Position, with_board};

use super::changes::{self, Changes, Squares};
use super::inputs::{self, View};
use super::threats::{self, Threats};
use super::{Block, LANES, Network, PolicyInputs};

/// The position that a slot's sums belong to.
#[derive(Clone, Copy)]
struct Source<Planes> {
    key: u64,
    planes: Planes,
    threats: Threats,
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
    vectors: Vectors,
}

/// The vector instructions that an update may use.
#[derive(Clone, Copy, Debug)]
enum Vectors {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Vectors {
    /// Those that this processor has, with the widest last.
    fn available() -> Vec<Vectors> {
        #[allow(unused_mut, reason = "only x86-64 has a choice")]
        let mut all = vec![Vectors::Portable];

        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            all.push(Vectors::Avx2);
            // The processors before VBMI2 lower their clock for wide vectors.
            if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2") {
                all.push(Vectors::Avx512);
            }
        }
        all
    }
}

impl Accumulators {
    /// Empty slots for this many plies.
    pub fn new(network: &Network, plies: usize) -> Accumulators {
        fn empty<G: Geometry>(plies: usize) -> Sources<G> {
            vec![Source { key: 0, planes: G::EMPTY_PLANES, threats: [0; 2], views: [None; 2] }; plies]
        }

        let classic_plies = if network.layout.is_classic() { plies } else { 0 };
        Accumulators {
            sources: (empty::<Classic>(classic_plies), empty::<Large>(plies - classic_plies)),
            sums: vec![Block([0; LANES]); 2 * plies * network.blocks],
            vectors: Vectors::available().pop().unwrap_or(Vectors::Portable),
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
        match self.vectors {
            Vectors::Portable => {
                let threats = if network.layout.has_threats { threats::threats(position) } else { [0; 2] };
                self.update(network, position, threats, [from, ply], changes::Portable)
            }
            // SAFETY: the processor has the instructions that the function is compiled for.
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx2 => unsafe { self.update_with_avx2(network, position, from, ply) },
            // SAFETY: the same holds here.
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx512 => unsafe { self.update_with_avx512(network, position, from, ply) },
        }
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
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn update_with_avx2<G: Geometry>(&mut self, network: &Network, position: &Board<G>, from: usize, to: usize) -> i32 {
        let threats = if network.layout.has_threats { threats::threats_with_bmi(position) } else { [0; 2] };
        self.update(network, position, threats, [from, to], changes::Avx2::new())
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw,bmi1,bmi2,popcnt")]
    fn update_with_avx512<G: Geometry>(
        &mut self,
        network: &Network,
        position: &Board<G>,
        from: usize,
        to: usize,
    ) -> i32 {
        let threats = if network.layout.has_threats { threats::threats_with_bmi(position) } else { [0; 2] };
        self.update(network, position, threats, [from, to], changes::Avx512::new())
    }

    #[inline(always)]
    fn update<G: Geometry>(
        &mut self,
        network: &Network,
        position: &Board<G>,
        threats: Threats,
        [from, to]: [usize; 2],
        squares: impl Squares,
    ) -> i32 {
        let planes = inputs::planes(position);
        let turn = position.turn();
        let views = [View::of(position, Color::Black), View::of(position, Color::White)];
        let old = &self.sources::<G>()[from];
        // A king that has changed wings sees another board, and starts again from the biases.
        let is_fresh = [0, 1].map(|side| old.views[side] != Some(views[side]));

        let mut changes = Changes::new(old.threats, threats);
        changes.note(position, views, &old.planes, &planes);

        let mut sum = 0i32;
        if is_fresh == [false; 2] {
            sum = changes.apply(network, [Color::Black, Color::White], turn, &mut self.sums, [from, to], squares);
        } else {
            for side in Color::ALL {
                let mut afresh = Changes::new([0; 2], threats);
                let (changes, from) = if is_fresh[side as usize] {
                    afresh.add_all(position, side);
                    let slot = (2 * to + side as usize) * network.blocks;
                    self.sums[slot..][..network.blocks].copy_from_slice(network.row(network.inputs));
                    (&afresh, to)
                } else {
                    (&changes, from)
                };
                sum = sum.wrapping_add(changes.apply(network, [side], turn, &mut self.sums, [from, to], squares));
            }
        }

        self.sources::<G>()[to] = Source { key: position.key(), planes, threats, views: views.map(Some) };
        network.centipawns(sum)
    }
}

#[test]
fn every_width_of_vectors_gives_the_plain_score() {
    use assay_rules::{Game, Variant};

    for name in ["chess", "crazyhouse", "capablanca"] {
        let variant = Variant::find(name).unwrap();
        let network = Network::built_in(variant).unwrap();
        let game = Game::random_opening(variant, 60, &mut assay_common::Rng::new(1));
        for vectors in Vectors::available() {
            let mut accumulators = Accumulators { vectors, ..Accumulators::new(&network, 64) };
            for (ply, (position, _)) in game.steps().enumerate() {
                let score = accumulators.evaluate(&network, &position, ply, &game.earlier_keys()[..ply]);
                assert_eq!(score, network.evaluate_plainly(&position), "{vectors:?} in {position:?}");
            }
        }
    }
}
