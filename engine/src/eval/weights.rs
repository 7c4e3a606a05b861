//! A weight for each linear term of the evaluation.

use std::sync::Arc;

use assay_rules::board::{Board, Geometry, Kind, PieceType};
use assay_rules::{Color, Position, Variant, with_board};

use super::features::{FEATURES, Feature, FeatureSet, MATERIAL, PIECE_POSITION};
use super::tables::{self, Mirror};
use super::{Definitions, Guess, Program};
use crate::EngineError;
use crate::eval::network::Network;

/// Where the weights of the pieces on the board start in the list of parameters. The pocket's and the tables follow.
const PIECES: usize = FEATURES.len();
/// A piece that waits to enter is worth this share of one on the board, so that it is brought in.
const WAITING_SHARE: f32 = 0.9;

/// A weight, in centipawns in the middlegame and the endgame, for each linear term of the evaluation.
///
/// `material` has a weight for each kind of piece on the board and in the pocket, and `piece_position` one for each
/// kind on each square. Every other feature has one weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub(super) variant: &'static Variant,
    pub(super) values: Vec<[f32; 2]>,
    /// Further features. Their weights are the last of the values.
    pub(super) defined: Definitions,
    program: Program,
    /// One that was learned with them, and plays in their place while every feature is on.
    pub(crate) network: Option<Arc<Network>>,
}

fn untuned_value(variant: &Variant, piece: &PieceType) -> [f32; 2] {
    let usual = match piece.value as f32 / 100.0 {
        _ if variant.pieces_are_a_burden() => -30.0,
        pawns if variant.has_explosions() || variant.has_drops() => 100.0 * pawns.powf(0.75),
        pawns => 105.0 * pawns,
    };
    piece.stated_values.map(|stated| stated.map_or(usual, |value| value as f32))
}

fn waiting_share(variant: &Variant) -> f32 {
    if variant.has_pockets() && !variant.has_drops() { WAITING_SHARE } else { 1.0 }
}

/// What a pawn gains by promotion, as a share of that in chess.
fn promotion_share(variant: &Variant) -> f32 {
    const GAIN_IN_CHESS: f32 = 800.0;
    let pawns = variant.pieces().filter(|piece| piece.like == assay_rules::Role::Pawn);
    let forms = pawns.filter_map(|piece| variant.promoted_form(piece.kind));
    let kinds: Vec<Kind> =
        Color::ALL.into_iter().flat_map(|color| variant.promotions(color)).copied().chain(forms).collect();
    let best = variant.pieces().filter(|piece| kinds.contains(&piece.kind)).map(|piece| piece.value).max();
    ((best.unwrap_or(0) - 100) as f32 / GAIN_IN_CHESS).clamp(0.0, 1.0)
}

impl Weights {
    /// Weights that follow from the rules and the feature table alone.
    pub fn untuned(variant: &'static Variant) -> Weights {
        let values = FEATURES.iter().map(|feature| feature.weights).collect();
        let program = Program::empty(variant);
        let mut weights = Weights { variant, values, defined: Definitions::default(), program, network: None };
        weights.values.resize(weights.first_defined(), [0.0; 2]);

        let shape = variant.shape();
        let scale = if variant.pieces_are_a_burden() || variant.is_race() { 0.0 } else { 1.0 };
        let waiting = waiting_share(variant);
        for piece in variant.pieces() {
            let pocket = weights.pocket_parameter(piece.kind);
            weights.values[Weights::piece_parameter(piece.kind)] = untuned_value(variant, piece);
            weights.values[pocket] = untuned_value(variant, piece).map(|value| waiting * value);
            for (file, rank) in shape.coordinates() {
                let index = weights.table_parameter(piece.kind, file, rank);
                weights.values[index] = tables::untuned(piece, shape, file, rank).map(|value| scale * value as f32);
            }
        }

        if let (true, Ok(passed)) = (variant.is_fairy(), Feature::find("passed_pawns")) {
            weights.values[passed] = weights.values[passed].map(|value| value * promotion_share(variant));
        }
        weights
    }

    /// The weights that the engine uses for `Weights=tuned`.
    pub fn built_in(variant: &'static Variant) -> Weights {
        let Some(text) = crate::builtin::weights(variant) else { return Guess::built_in().weights(variant) };
        Weights { variant, ..Weights::parse(text.value).expect("a test reads every built-in weights file") }
    }

    /// The same weights with some pieces' values in centipawns.
    pub fn with_values(mut self, values: &[(Kind, [f64; 2])]) -> Weights {
        for &(kind, centipawns) in values {
            let pocket = self.pocket_parameter(kind);
            self.values[Weights::piece_parameter(kind)] = centipawns.map(|value| value as f32);
            self.values[pocket] = centipawns.map(|value| waiting_share(self.variant) * value as f32);
        }
        self
    }

    /// The same weights with further features. A new one has the weight that its definition gives.
    pub fn with_definitions(mut self, further: &Definitions) -> Result<Weights, EngineError> {
        let mut defined = self.defined.clone();
        for definition in further.in_variant(self.variant)?.iter() {
            defined.add(definition.clone())?;
        }

        let weights = Vec::from_iter(defined.iter().map(|new| self.weight_of(new.name()).unwrap_or(new.weight())));
        self.values.truncate(self.first_defined());
        self.values.extend(weights);
        Ok(Weights { program: Program::of(self.variant, defined.iter())?, defined, ..self })
    }

    pub fn definitions(&self) -> &Definitions {
        &self.defined
    }

    /// The weights of a defined feature.
    pub fn weight_of(&self, name: &str) -> Option<[f32; 2]> {
        let place = self.defined.iter().position(|definition| definition.name() == name)?;
        Some(self.values[self.first_defined() + place])
    }

    pub(super) fn first_defined(&self) -> usize {
        self.table_parameter(Kind::at(self.variant.kind_places()), 0, 0)
    }

    /// The parameters of the piece-square tables.
    pub fn tables(&self) -> std::ops::Range<usize> {
        self.table_parameter(Kind::PAWN, 0, 0)..self.first_defined()
    }

    /// The same weights with a network for their variant, or with none.
    pub fn with_network(self, network: Option<Arc<Network>>) -> Weights {
        Weights { network, ..self }
    }

    pub fn network(&self) -> Option<&Arc<Network>> {
        self.network.as_ref()
    }

    /// The variant that the weights are for.
    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    /// Whether they can serve a variant, which takes the same board and the same pieces.
    pub(crate) fn fit(&self, variant: &Variant) -> bool {
        let pieces = |variant: &Variant| variant.pieces().map(|piece| (piece.kind, piece.name)).collect::<Vec<_>>();
        self.variant.shape() == variant.shape() && pieces(self.variant) == pieces(variant)
    }

    /// All parameters, in the order of the indices that [`Weights::terms`] gives.
    pub fn parameters(&self) -> &[[f32; 2]] {
        &self.values
    }

    /// The parameters, for a tuner to change.
    pub fn parameters_mut(&mut self) -> &mut [[f32; 2]] {
        &mut self.values
    }

    /// Whether a parameter is of one of these built-in features, or of a defined one.
    pub fn is_among(&self, parameter: usize, features: FeatureSet) -> bool {
        match parameter {
            ..PIECES => features.contains(parameter),
            _ if self.is_a_value(parameter) => features.contains(MATERIAL),
            _ => features.contains(PIECE_POSITION) || parameter >= self.first_defined(),
        }
    }

    /// Whether a parameter is the value of a piece, on the board or in the pocket.
    pub fn is_a_value(&self, parameter: usize) -> bool {
        (PIECES..self.tables().start).contains(&parameter)
    }

    /// The parameter of a kind of piece on the board.
    pub fn piece_parameter(kind: Kind) -> usize {
        PIECES + kind.index()
    }

    pub(super) fn pocket_parameter(&self, kind: Kind) -> usize {
        Weights::piece_parameter(kind) + self.variant.kind_places()
    }

    /// The parameter of a kind of piece on a square.
    #[inline]
    pub fn table_parameter(&self, kind: Kind, file: u8, rank: u8) -> usize {
        let shape = self.variant.shape();
        let row = kind.index() * usize::from(shape.ranks) + usize::from(rank);
        PIECES + 2 * self.variant.kind_places() + row * usize::from(shape.files) + usize::from(file)
    }

    /// Gives `take` a parameter and its multiplier for each term of the side to move's evaluation.
    pub fn terms(&self, position: &Position, features: FeatureSet, mut take: impl FnMut(usize, f32)) {
        super::raw_values(position, features.with(MATERIAL, false).with(PIECE_POSITION, false), &mut take);
        let us = position.turn();
        for (place, terms) in self.program.terms(position).into_iter().enumerate() {
            take(self.first_defined() + place, terms[us as usize] - terms[!us as usize]);
        }
        with_board!(position, |board| self.terms_of_pieces(board, features, take));
    }

    fn terms_of_pieces<G: Geometry>(
        &self,
        position: &Board<G>,
        features: FeatureSet,
        mut take: impl FnMut(usize, f32),
    ) {
        let us = position.turn();
        for kind in position.kinds().iter() {
            if features.contains(MATERIAL) {
                let pieces = |color| position.pieces(color, kind).count() as f32;
                let held = |color| f32::from(position.pocket(color, kind));
                take(Weights::piece_parameter(kind), pieces(us) - pieces(!us));
                take(self.pocket_parameter(kind), held(us) - held(!us));
            }

            if !features.contains(PIECE_POSITION) {
                continue;
            }

            for color in Color::ALL {
                for square in position.pieces(color, kind) {
                    let seen = Mirror::of::<G>(position.variant(), color).show(square);
                    take(self.table_parameter(kind, seen.file(), seen.rank()), if color == us { 1.0 } else { -1.0 });
                }
            }
        }
    }

    /// A parameter in whole centipawns, or nothing if its feature is not among some.
    fn counted(&self, features: FeatureSet, index: usize) -> [i32; 2] {
        self.values[index].map(|value| if self.is_among(index, features) { value.round() as i32 } else { 0 })
    }

    /// What a piece is worth on a square as White sees it.
    pub(super) fn value_on_board(&self, features: FeatureSet, kind: Kind, file: u8, rank: u8) -> [i32; 2] {
        let value = self.counted(features, Weights::piece_parameter(kind));
        let bonus = self.counted(features, self.table_parameter(kind, file, rank));
        [value[0] + bonus[0], value[1] + bonus[1]]
    }

    pub(super) fn value_in_pocket(&self, features: FeatureSet, kind: Kind) -> [i32; 2] {
        self.counted(features, self.pocket_parameter(kind))
    }
}
