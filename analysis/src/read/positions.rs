//! Measurements along a game, for the fit of results on positions.

use std::ops::Range;

use assay_rules::board::Man;
use assay_rules::{Color, Game, Position, Rng, Role, Variant};

use crate::FeatureProbe;

/// The most games of a variant that are measured.
pub(crate) const MAX_GAMES: usize = 100_000;
const POSITIONS_PER_GAME: usize = 4;
/// One quiet position in so many is drawn, or more from a short range of plies.
const PLIES_BETWEEN: usize = 20;

/// The kinds of men whose number can differ between the sides.
fn men(variant: &Variant) -> impl Iterator<Item = &'static Man> {
    variant.men().filter(|man| match man.like {
        Role::Pawn => variant.has_pawns(),
        Role::King => variant.men_are_a_burden() || man.value != 0,
        _ => true,
    })
}

/// The kind and name of each column: the controls, the pieces, and then the features.
pub(crate) fn columns(variant: &Variant, probe: FeatureProbe) -> Vec<(&'static str, String)> {
    let controls = ["playing White", "having the move", "100 rating points"].map(|name| ("control", name.to_owned()));
    let pieces = men(variant).map(|man| ("piece", man.noun()));
    controls
        .into_iter()
        .chain(pieces)
        .chain((probe.names)(variant).into_iter().map(|name| ("feature", name.into())))
        .collect()
}

/// Rows for a few quiet positions, from White's side. Each ply is drawn with the same chance whatever comes later:
/// a share of each game would favour the short games, whose results are the clearest.
pub(super) fn measure(
    game: &Game,
    ratings: Option<[u32; 2]>,
    probe: FeatureProbe,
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
        let count = |color, man: &Man| position.count(color, man.kind) as f32;
        rows.extend(men(position.variant()).map(|man| count(Color::White, man) - count(Color::Black, man)));
        let features = rows.len();
        (probe.values)(&position, &mut rows);
        rows[features..].iter_mut().for_each(|value| *value *= sign);
    }

    rows
}
