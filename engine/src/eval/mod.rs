//! The evaluation: which features count and how they are weighed, and the network that may play in their place.

mod endings;
mod features;
mod guess;
mod language;
pub(crate) mod network;
mod rows;
mod selection;
mod tables;
mod tally;
mod terms;
mod view;
mod weights;
mod weights_file;

use assay_rules::board::{Board, Geometry};
use assay_rules::{Move, Position, Variant, with_board};
pub(crate) use endings::Endings;
pub use features::{FEATURES, Feature, FeatureSet};
use features::{MATERIAL, ONE, PIECE_POSITION, each_raw};
pub use guess::Guess;
pub use language::{Definition, Definitions, ExpressionError, Program};
pub(crate) use rows::with_rows;
pub use selection::Selection;
pub(crate) use tables::{Mirror, like_square_of_chess};
pub(crate) use tally::Tally;
use tally::Values;
pub use terms::Term;
pub(crate) use terms::read_terms;
pub(crate) use view::{above_and_below, beside};
pub use weights::Weights;

use crate::EngineError;

/// The largest evaluation, in centipawns: well below any score that means a proven result.
pub(crate) const MAX_EVAL: i32 = 20_000;
/// Learned evaluations are on this scale: the expected score is `1 / (1 + e^(-centipawns / SCORE_SCALE))`.
pub const SCORE_SCALE: f32 = 180.0;
/// A sum of weighted features is held to this, so that tapering it cannot overflow.
const MAX_SUM: i32 = 1 << 24;
/// With equal weights a raw value counts up to this, either way.
const EQUAL_CLAMP: i32 = 10 * ONE;

/// Gives `take` the index and raw value of each feature in `set`, for the side to move.
pub fn raw_values(position: &Position, set: FeatureSet, mut take: impl FnMut(usize, f32)) {
    // The features of three geometries are much code, which would be compiled again for each caller.
    #[inline(never)]
    fn once(position: &Position, set: FeatureSet, take: &mut dyn FnMut(usize, f32)) {
        with_board!(position, |board| each_raw(board, set, |index, raw| take(index, raw as f32 / ONE as f32)));
    }
    once(position, set, &mut take);
}

/// The middlegame's share of a tapered weight, from 1 at the start to 0 with no pieces left.
pub fn phase(position: &Position) -> f32 {
    with_board!(position, |board| tables::phase(board)) as f32 / tables::FULL_PHASE as f32
}

/// Weights in the form that the search reads fastest.
struct Tuned {
    /// The features that have one weight each, and are not weighed at zero.
    scalars: FeatureSet,
    weights: [[f32; 2]; FEATURES.len()],
    /// Those of the defined features.
    defined: Vec<[f32; 2]>,
    pieces: Values,
}

/// Evaluates positions with a set of features.
pub(crate) struct Evaluator {
    active: Selection,
    program: Program,
    count: i32,
    /// `None` for equal weights.
    tuned: Option<Box<Tuned>>,
    #[cfg(target_arch = "x86_64")]
    has_bit_instructions: bool,
}

impl Evaluator {
    /// `weights` must have the defined features that are selected.
    pub(crate) fn new(
        variant: &'static Variant,
        selection: Selection,
        weights: Option<&Weights>,
    ) -> Result<Evaluator, EngineError> {
        let active = selection.built_in;
        let tuned = weights.map(|weights| {
            let pieces = Values::new(variant, weights, active);
            let values = weights.parameters();
            let scalars =
                active.filter(|index| ![MATERIAL, PIECE_POSITION].contains(&index) && values[index] != [0.0; 2]);
            let defined =
                selection.defined.iter().map(|row| weights.weight_of(row.name()).unwrap_or_default()).collect();
            Box::new(Tuned { scalars, defined, weights: std::array::from_fn(|index| values[index]), pieces })
        });

        Ok(Evaluator {
            program: Program::of(variant, selection.defined.iter())?,
            count: (active.indices().count() + selection.defined.len()) as i32,
            active: selection,
            tuned,
            #[cfg(target_arch = "x86_64")]
            has_bit_instructions: is_x86_feature_detected!("popcnt")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2"),
        })
    }

    /// How many features it has.
    pub(crate) fn count(&self) -> i32 {
        self.count
    }

    /// What [`Evaluator::evaluate`] must be told of a position.
    pub(crate) fn tally<G: Geometry>(&self, position: &Board<G>) -> Tally {
        self.tuned.as_ref().map_or_else(Tally::default, |tuned| tuned.pieces.tally(position))
    }

    /// A child's tally, from its parent's.
    #[inline(always)]
    pub(crate) fn follow<G: Geometry>(&self, tally: Tally, parent: &Board<G>, m: Move, child: &Board<G>) -> Tally {
        self.tuned.as_ref().map_or(tally, |tuned| tuned.pieces.follow(tally, parent, m, child))
    }

    /// Centipawns for the side to move.
    #[inline]
    pub(crate) fn evaluate<G: Geometry>(&self, position: &Board<G>, tally: Tally) -> i32 {
        #[cfg(target_arch = "x86_64")]
        if self.has_bit_instructions {
            // SAFETY: the processor has the instructions that the function is compiled for.
            return unsafe { self.evaluate_with_bit_instructions(position, tally) };
        }
        self.evaluate_anywhere(position, tally)
    }

    pub(crate) fn evaluate_position(&self, position: &Position) -> i32 {
        with_board!(position, |board| self.evaluate(board, self.tally(board)))
    }

    /// The features are mostly counts of bits, for which the x86-64 baseline has no instruction.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "popcnt,bmi1,bmi2")]
    fn evaluate_with_bit_instructions<G: Geometry>(&self, position: &Board<G>, tally: Tally) -> i32 {
        self.sum(position, tally)
    }

    #[inline(never)]
    fn evaluate_anywhere<G: Geometry>(&self, position: &Board<G>, tally: Tally) -> i32 {
        self.sum(position, tally)
    }

    #[inline(always)]
    fn sum<G: Geometry>(&self, position: &Board<G>, tally: Tally) -> i32 {
        let for_mover = position.turn().fold_wb(ONE, -ONE) as f32;
        let Some(tuned) = &self.tuned else {
            let mut sum = 0;
            each_raw(position, self.active.built_in, |_, raw| sum += raw.clamp(-EQUAL_CLAMP, EQUAL_CLAMP));
            if !self.program.is_empty() {
                let raw = |[black, white]: [f32; 2]| (for_mover * (white - black)).round() as i32;
                self.program.each_term(position, &mut |terms| sum += raw(terms).clamp(-EQUAL_CLAMP, EQUAL_CLAMP));
            }
            let divisor = EQUAL_CLAMP * self.count.max(1);
            return (sum * 1000 + sum.signum() * divisor / 2) / divisor;
        };

        let (pieces, phase) = tuned.pieces.score(position, tally);
        let mut sum = [0.0f32; 2];
        each_raw(position, tuned.scalars, |index, raw| {
            sum = [sum[0] + tuned.weights[index][0] * raw as f32, sum[1] + tuned.weights[index][1] * raw as f32];
        });

        if !self.program.is_empty() {
            let defined = self.program.weighted_sum(position, &tuned.defined);
            sum = [0, 1].map(|stage| sum[stage] + for_mover * defined[stage]);
        }

        let scalars = tables::taper(sum.map(|part| ((part / ONE as f32) as i32).clamp(-MAX_SUM, MAX_SUM)), phase);
        (pieces + scalars).clamp(-MAX_EVAL, MAX_EVAL)
    }

    /// The part of a tuned evaluation that needs no attack maps, where it is a fair guess at the whole.
    #[inline]
    pub(crate) fn rough<G: Geometry>(&self, position: &Board<G>, tally: Tally) -> Option<i32> {
        let tuned = self.tuned.as_ref().filter(|_| self.active.built_in.contains(MATERIAL))?;
        Some(tuned.pieces.score(position, tally).0.clamp(-MAX_EVAL, MAX_EVAL))
    }

    /// Each active feature's name, raw value and contribution in centipawns.
    pub(crate) fn trace(&self, position: &Position, weights: Option<&Weights>) -> Vec<(String, f32, f32)> {
        let mut raws = Vec::new();
        raw_values(position, self.active.built_in, |_, raw| raws.push(raw));
        let us = position.turn();
        raws.extend(self.program.terms(position).iter().map(|terms| terms[us as usize] - terms[!us as usize]));

        let mut rows = Vec::new();
        for (name, raw) in self.active.names().into_iter().zip(raws) {
            let alone = Evaluator::new(position.variant(), self.active.clone().only(|other| other == name), weights);
            let share = match alone {
                Ok(alone) if weights.is_some() => alone.evaluate_position(position) as f32,
                _ => raw.clamp(-10.0, 10.0) * 100.0 / self.count as f32,
            };
            rows.push((name, raw, share));
        }
        rows
    }
}
