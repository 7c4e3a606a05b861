//! Measurements along a game, for the fit of results on positions.

use std::ops::Range;

use assay_common::Rng;
use assay_rules::board::PieceType;
use assay_rules::{Color, Game, Position, Role, Variant};

use crate::FeatureProbe;

/// The most games of a variant that are measured.
pub(crate) const MAX_GAMES: usize = 100_000;
const POSITIONS_PER_GAME: usize = 4;
/// One quiet position in so many is drawn, or more from a short range of plies.
const PLIES_BETWEEN: usize = 20;

/// The kinds of pieces whose number can differ between the sides.
fn pieces(variant: &Variant) -> impl Iterator<Item = &'static PieceType> {
    variant.pieces().filter(|piece| match piece.like {
        Role::Pawn => variant.has_pawns(),
        Role::King => variant.pieces_are_a_burden() || piece.value != 0,
        _ => true,
    })
}

/// The kind and name of each column: the controls, the pieces, and then the features.
pub(crate) fn columns(variant: &'static Variant, probe: &FeatureProbe) -> Vec<(&'static str, String)> {
    let controls = ["playing White", "having the move", "100 rating points"].map(|name| ("control", name.to_owned()));
    let pieces = pieces(variant).map(|piece| ("piece", piece.noun.to_owned()));
    controls.into_iter().chain(pieces).chain(probe.names(variant).into_iter().map(|name| ("feature", name))).collect()
}

/// Rows for a few quiet positions, from White's side. Each ply is drawn with the same chance whatever comes later:
/// a share of each game would favour the short games, whose results are the clearest.
pub(super) fn measure(
    game: &Game,
    ratings: Option<[u32; 2]>,
    probe: &FeatureProbe,
    plies: Range<usize>,
    seed: u64,
) -> Vec<f32> {
    let between = (plies.len() / POSITIONS_PER_GAME).clamp(1, PLIES_BETWEEN);
    let mut rng = Rng::new(seed);
    let mut follows_capture = false;
    let mut rows = Vec::new();
    let mut is_quiet = |(position, m): &(Position, _)| {
        let captures = position.victim(*m).is_some();
        !std::mem::replace(&mut follows_capture, captures)
            && !captures
            && !position.in_check()
            && !position.is_drafting()
    };

    let drawn = game
        .steps()
        .zip(0..plies.end)
        .filter(|(step, ply)| is_quiet(step) && *ply >= plies.start && rng.below(between) == 0);
    for ((position, _), _) in drawn.take(POSITIONS_PER_GAME) {
        let sign = position.turn().fold_wb(1.0, -1.0);
        rows.extend([1.0, sign, ratings.map_or(0.0, |[white, black]| (white as f32 - black as f32) / 100.0)]);
        let count = |color, piece: &PieceType| position.count(color, piece.kind) as f32;
        rows.extend(pieces(position.variant()).map(|piece| count(Color::White, piece) - count(Color::Black, piece)));
        let features = rows.len();
        probe.values(&position, &mut rows);
        for value in rows[features..].iter_mut() {
            *value *= sign;
        }
    }

    rows
}
