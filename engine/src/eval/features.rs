//! The evaluation features. A feature is one function, which gives one side's term, and one row of the table.
//!
//! The row has its definition in the language of features. The function is that definition compiled by hand, for speed, and a
//! test holds the two equal.
//! The functions are always inlined, so that they are compiled into each processor's copy of the evaluation.

use assay_common::text;
use assay_rules::board::{Bitboard, Board, Geometry, Kind, Square};
use assay_rules::{Color, Variant};

use super::view::{View, above_and_below, beside, count, files};
use super::{Definition, tables};
use crate::EngineError;

/// A term of 1. Every fraction in a definition, down to 1/7, is a whole number of these.
pub(super) const ONE: i32 = 840;

/// One row of the feature table.
#[derive(Debug)]
pub struct Feature {
    name: &'static str,
    description: &'static str,
    /// Centipawns for a raw value of 1, in the middlegame and the endgame, until a weights file says otherwise.
    pub(super) weights: [f32; 2],
    /// The same term in the language of features, if that can say it.
    expression: Option<&'static str>,
    uses_attacks: bool,
    applies: fn(&Variant) -> bool,
}

/// How many rows at the head of the table are the classic features.
const CLASSIC: usize = 12;
const BOARD: bool = false;
const ATTACKS: bool = true;

macro_rules! features {
    ($($name:ident, $weights:expr, $uses:expr, $applies:expr, $description:literal, $expression:expr;)*) => {
        /// Every feature.
        pub const FEATURES: &[Feature] = &[$(Feature {
            name: stringify!($name), description: $description, weights: $weights, uses_attacks: $uses, applies: $applies,
            expression: $expression,
        }),*];

        /// Gives `take` the index and raw value, in [`ONE`]s, of each feature in `set`.
        #[inline(always)]
        pub(super) fn each_raw<G: Geometry>(position: &Board<G>, set: FeatureSet, mut take: impl FnMut(usize, i32)) {
            let view = View::new(position, set.0 & USING_ATTACKS != 0);
            let sign = position.turn().fold_wb(1, -1);
            let mut indices = 0..;
            $(if let Some(index) = indices.next() && set.contains(index) {
                take(index, sign * ($name(&view, Color::White) - $name(&view, Color::Black)));
            })*
        }
    };
}

features! {
    material,          [100.0, 100.0], BOARD,   always, "Value of the pieces, pocket included",
        Some("value(own) + pocket_value(own)");
    negative_material, [0.0, 0.0],     BOARD,   always, "Minus the value of the pieces",
        Some("-value(own) - pocket_value(own)");
    piece_position,    [100.0, 100.0], BOARD,   always, "Piece-square tables; the king leaves its shelter as material goes", None;
    center_control,    [2.0, 0.0],     ATTACKS, always, "Standing on and attacking the middle squares, such as d4, e4, d5 and e5",
        Some("2 * count(own & centre) + count(attacks(own) & centre)");
    king_safety,       [14.0, 0.0],    BOARD,   always, "Pawns around the king, less open files and enemy pieces near it",
        Some("count(own.like_pawn & near(single(own.like_king), 1)) - count((single(own.like_king) | \
              beside(single(own.like_king))) & ~files(own.like_pawn)) - count(enemy & near(single(own.like_king), \
              3)) / 2");
    enemy_king_danger, [10.0, 2.0],    ATTACKS, always, "Pieces close to the enemy king, and attacks around it",
        Some("count(attacks(own) & near(single(enemy.like_king), 1)) + count(own & ~own.like_king & \
              near(single(enemy.like_king), 1)) / 2 + count(own & ~own.like_king & near(single(enemy.like_king), \
              2)) / 6 + count(own & ~own.like_king & near(single(enemy.like_king), 3)) / 12 + count(own & \
              ~own.like_king & near(single(enemy.like_king), 4)) / 20 + count(own & ~own.like_king & \
              near(single(enemy.like_king), 5)) / 30 + count(own & ~own.like_king & near(single(enemy.like_king), \
              6)) / 42 + count(own & ~own.like_king & near(single(enemy.like_king), 7)) / 7");
    king_proximity,    [4.0, 0.0],     BOARD,   always, "Pieces next to the enemy king",
        Some("count(own & ~own.like_pawn & near(single(enemy.like_king), 1))");
    mobility,          [4.0, 4.0],     ATTACKS, always, "Pseudo-legal moves",
        Some("moves(own)");
    pawn_structure,    [14.0, 16.0],   BOARD,   always, "Passed and connected pawns, less doubled and isolated ones",
        Some("count(own.like_pawn & ~behind(enemy.like_pawn | beside(enemy.like_pawn))) + 0.3 * \
              count(own.like_pawn & beside(own.like_pawn | forward(own.like_pawn) | backward(own.like_pawn))) - \
              (count(own.like_pawn & ahead(own.like_pawn)) + count(own.like_pawn & ~beside(files(own.like_pawn)))) / 2");
    bishop_pair,       [60.0, 100.0],  BOARD,   always, "Two or more bishops",
        Some("min(max(count(own.like_bishop) - 1, 0), 1) / 2");
    rook_activity,     [60.0, 20.0],   BOARD,   always, "Rooks on open files and on the seventh rank",
        Some("(count(own.like_rook & ~files(own.like_pawn)) + count(own.like_rook & ~files(own.like_pawn | \
              enemy.like_pawn))) / 4 + count(own.like_rook & rank(-2)) / 2");
    capture_threats,   [3.0, 3.0],     ATTACKS, always, "Value of the enemy pieces under attack",
        Some("value(enemy & attacks(own))");
    passed_pawns,      [25.0, 65.0],   BOARD,   Variant::has_pawns, "Passed pawns by their nearness to promotion, more if connected or supported", None;
    piece_defence,     [10.0, 10.0],   ATTACKS, always, "Defended pieces, less pieces that hang or that a pawn attacks",
        Some("count(own & ~own.like_king & attacks(own)) / 4 - count(own & ~own.like_king & attacks(enemy) & \
              ~attacks(own)) - 2 * count(own & ~own.like_king & ~own.like_pawn & attacks(enemy.like_pawn))");
    pins,              [15.0, 15.0],   BOARD,   Variant::has_royal_kings, "Enemy pieces pinned to their king", None;
    king_mobility,     [0.0, 3.0],     ATTACKS, Variant::has_royal_kings, "Safe squares that the king can step to",
        Some("count(attacks(single(own.like_king)) & ~own & ~attacks(enemy))");
    hill_distance,     [60.0, 90.0],   BOARD,   has_hill, "Nearness of the king, or whichever piece must get there, to the hill", None;
    checks_given,      [200.0, 200.0], BOARD,   counts_checks, "Checks given, the second counting double",
        Some("checks_given * (checks_given + 1) / 2");
    blast_threats,     [15.0, 15.0],   ATTACKS, Variant::has_explosions, "What the best explosion would gain", None;
    pocket_pressure,   [10.0, 10.0],   ATTACKS, Variant::has_drops, "Pocket value times the holes around the enemy king",
        Some("min(pocket_value(own), 12) / 4 * (count(empty & near(single(enemy.like_king), 1) & ~attacks(enemy & \
              ~enemy.like_king)) + count(empty & near(single(enemy.like_king), 1) & ~attacks(enemy & \
              ~enemy.like_king) & attacks(own)))");
    king_advance,      [150.0, 150.0], BOARD,   Variant::is_race, "How far the king has run",
        Some("count(behind(single(own.like_king))) * (count(behind(single(own.like_king))) + 7) / 14");
    forced_captures,   [-60.0, -60.0], ATTACKS, Variant::captures_are_forced, "Having a capture that must be made",
        Some("min(count(enemy & attacks(own)), 1)");
}

/// The rows whose weights are a table of their own in a weights file.
pub(super) const MATERIAL: usize = 0;
pub(super) const PIECE_POSITION: usize = 2;
const NEGATIVE_MATERIAL: usize = 1;

const USING_ATTACKS: u64 = {
    let mut bits = 0;
    let mut index = 0;
    while index < FEATURES.len() {
        bits |= (FEATURES[index].uses_attacks as u64) << index;
        index += 1;
    }
    bits
};

impl Feature {
    /// The name in options, configs and reports.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it measures, in a line.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// Its definition, if the language of features can say it.
    pub fn definition(&self) -> Option<Definition> {
        Definition::new(self.name, self.expression?).ok()
    }

    /// Whether the rules give it a meaning.
    pub(crate) fn applies_to(&self, variant: &Variant) -> bool {
        (self.applies)(variant)
    }

    /// The index in [`FEATURES`] of the feature with this name.
    pub fn find(name: &str) -> Result<usize, EngineError> {
        let found = FEATURES.iter().position(|feature| text::same_name(feature.name, name));
        found.ok_or_else(|| EngineError::Unknown(text::unknown("feature", name, FEATURES.iter().map(Feature::name))))
    }
}

/// Some of the [`FEATURES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeatureSet(u64);

impl FeatureSet {
    /// Every feature.
    pub const ALL: FeatureSet = FeatureSet((1 << FEATURES.len()) - 1);
    /// The twelve classic features.
    pub const CLASSIC: FeatureSet = FeatureSet((1 << CLASSIC) - 1);

    /// No feature.
    pub const NONE: FeatureSet = FeatureSet(0);

    /// Whether it has the feature with this index.
    #[inline(always)]
    pub fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 != 0
    }

    /// The set with one feature switched on or off.
    pub fn with(self, index: usize, on: bool) -> FeatureSet {
        FeatureSet(self.0 & !(1 << index) | u64::from(on) << index)
    }

    /// The indices of its features.
    pub fn indices(self) -> impl Iterator<Item = usize> {
        (0..FEATURES.len()).filter(move |&index| self.contains(index))
    }

    /// The features whose indices pass a test.
    pub(crate) fn filter(self, keep: impl Fn(usize) -> bool) -> FeatureSet {
        self.indices().fold(self, |set, index| set.with(index, keep(index)))
    }

    /// The set without `negative_material` if it has `material`: a regression cannot tell the two apart.
    pub fn without_redundant(self) -> FeatureSet {
        self.with(NEGATIVE_MATERIAL, self.contains(NEGATIVE_MATERIAL) && !self.contains(MATERIAL))
    }

    /// Whether it gives pieces their values.
    pub fn has_material(self) -> bool {
        self.contains(MATERIAL)
    }

    /// The set without the two features that only count pieces.
    pub fn without_material(self) -> FeatureSet {
        self.with(MATERIAL, false).with(NEGATIVE_MATERIAL, false)
    }

    /// Its features that mean something in a variant.
    pub fn offered_in(self, variant: &Variant) -> FeatureSet {
        self.filter(|index| FEATURES[index].applies_to(variant))
    }
}

fn always(_: &Variant) -> bool {
    true
}

fn has_hill(variant: &Variant) -> bool {
    variant.has_goal() && !variant.is_race()
}

fn counts_checks(variant: &Variant) -> bool {
    variant.checks_to_win().is_some()
}

#[inline(always)]
fn material<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    view.value(view.position.side(us)) + view.pocket_value(us)
}

#[inline(always)]
fn negative_material<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    -material(view, us)
}

#[inline(always)]
fn piece_position<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    tables::taper(tables::untuned_sum(view.position, us), tables::phase(view.position)) * ONE / 100
}

#[inline(always)]
fn center_control<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    ONE * (2 * count(view.position.side(us) & view.centre()) + count(view.attacked(us) & view.centre()))
}

#[inline(always)]
fn king_safety<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let Some(king) = view.position.king(us) else { return 0 };
    let pawns = view.pieces(us, Kind::PAWN);
    let near = G::within(king);
    let open_files = count(near[1] & Bitboard::rank(king.rank()) & !files(pawns) & !view.position.walls());
    ONE * (count(pawns & near[1]) - open_files) - ONE / 2 * count(view.position.side(!us) & near[3])
}

#[inline(always)]
fn enemy_king_danger<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let Some(king) = view.position.king(!us) else { return 0 };
    let pieces = view.position.side(us) & !view.pieces(us, Kind::KING);
    let near = G::within(king);
    let mut danger = ONE * count(view.attacked(us) & near[1]);

    // A piece counts one over its distance, which is the sum of these parts over the circles that hold it.
    for (steps, &circle) in near.iter().enumerate().skip(1) {
        let part = ONE / steps as i32 - if steps < 7 { ONE / (steps as i32 + 1) } else { 0 };
        danger += part * count(pieces & circle);
    }
    danger
}

#[inline(always)]
fn king_proximity<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let Some(king) = view.position.king(!us) else { return 0 };
    ONE * count(view.position.side(us) & !view.pieces(us, Kind::PAWN) & G::king_attacks(king))
}

#[inline(always)]
fn mobility<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    ONE * view.moves(us)
}

#[inline(always)]
fn pawn_structure<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let pawns = view.pieces(us, Kind::PAWN);
    let own_files = files(pawns);
    let sides = beside(pawns);
    let doubled = count(pawns) - count(own_files & Bitboard::rank(0));
    let isolated = count(pawns & !beside(own_files));
    let connected = count(pawns & (sides | above_and_below(sides)));
    ONE * count(view.passed_pawns(us)) + ONE * 3 / 10 * connected - ONE / 2 * (doubled + isolated)
}

#[inline(always)]
fn bishop_pair<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    ONE / 2 * i32::from(view.pieces(us, Kind::BISHOP).more_than_one())
}

#[inline(always)]
fn rook_activity<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let rooks = view.pieces(us, Kind::ROOK);
    let half_open = rooks & !files(view.pieces(us, Kind::PAWN));
    let open = half_open & !files(view.pieces(!us, Kind::PAWN));
    let seventh = view.own_rank(!us, 1);
    ONE / 4 * (count(half_open) + count(open)) + ONE / 2 * count(rooks & seventh)
}

#[inline(always)]
fn capture_threats<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    view.value(view.position.side(!us) & view.attacked(us))
}

#[inline(always)]
fn passed_pawns<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    const TENTHS_BY_RANK: [i32; 8] = [0, 0, 1, 3, 7, 14, 22, 0];
    let passed = view.passed_pawns(us);
    let [west, east] = view.position.pawn_attacks(us);
    let blocked = view.position.occupied().forward(!us);
    let mut sum = 0;

    for pawn in passed {
        let is = |squares: Bitboard<G>| i32::from(squares.contains(pawn));
        let quarters = 4 + is(beside(files(passed))) + is(west | east) - 2 * is(blocked);
        sum += ONE / 40 * quarters * TENTHS_BY_RANK[ripeness(view.position, us, pawn)];
    }

    sum
}

/// The rank on which a pawn of chess is as far from promotion as this one.
#[inline(always)]
fn ripeness<G: Geometry>(position: &Board<G>, us: Color, pawn: Square<G>) -> usize {
    if !G::IS_FAIRY {
        return position.shape().relative_rank(us, pawn.rank()).into();
    }

    let ahead = Bitboard::from(pawn).fill(us) & position.variant().promotion_zone(us);
    let nearest = us.fold_wb(ahead.first(), ahead.highest());
    nearest.map_or(0, |goal| 7u8.saturating_sub(goal.rank().abs_diff(pawn.rank())).into())
}

#[inline(always)]
fn piece_defence<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let pieces = view.position.side(us) & !view.pieces(us, Kind::KING);
    let officers = pieces & !view.pieces(us, Kind::PAWN);
    let hanging = pieces & view.attacked(!us) & !view.attacked(us);
    ONE / 4 * count(pieces & view.attacked(us))
        - ONE * count(hanging)
        - 2 * ONE * count(officers & view.attacked_by_pawns(!us))
}

#[inline(always)]
fn pins<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let Some(king) = view.position.king(!us) else { return 0 };
    let own = view.position.side(us);
    let [diagonal, straight] = view.position.sliders(us);
    let [diagonals, straights] = G::open_lines(king);
    let mut pinned = 0;

    for sniper in (diagonals & diagonal) | (straights & straight) {
        let between = G::between(king, sniper);
        pinned += i32::from(between.is_disjoint(own) && count(between & view.position.side(!us)) == 1);
    }

    ONE * pinned
}

#[inline(always)]
fn king_mobility<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let steps = view.attacked_by_king(us) & !view.position.side(us) & !view.position.walls();
    if view.position.king(us).is_some() { ONE * count(steps & !view.attacked(!us)) } else { 0 }
}

#[inline(always)]
fn hill_distance<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let mut nearness = 0;
    for kind in view.position.kinds().iter() {
        let goal = view.position.variant().goal_of(us, kind);
        for runner in if goal.any() { view.position.pieces(us, kind) } else { Bitboard::EMPTY } {
            nearness =
                nearness.max((8 * ONE) >> G::within(runner).iter().take_while(|near| near.is_disjoint(goal)).count());
        }
    }
    nearness
}

#[inline(always)]
fn checks_given<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let checks = i32::from(view.position.checks_given(us));
    ONE * checks * (checks + 1) / 2
}

#[inline(always)]
fn blast_threats<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    const KING: i32 = 10 * ONE;
    let position = view.position;
    let mut best = 0;
    for target in position.side(!us) & view.attacked_without_king(us) {
        let blast = position.blast(target);
        if blast.is_disjoint(view.pieces(us, Kind::KING)) {
            let king = KING * i32::from(blast.intersects(view.pieces(!us, Kind::KING)));
            best = best.max(king + view.value(blast & position.side(!us)) - view.value(blast & position.side(us)));
        }
    }

    best.min(KING)
}

#[inline(always)]
fn pocket_pressure<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let Some(king) = view.position.king(!us) else { return 0 };
    let holes = G::king_attacks(king) & !view.position.occupied() & !view.attacked_without_king(!us);
    view.pocket_value(us).min(12 * ONE) / 4 * (count(holes) + count(holes & view.attacked(us)))
}

#[inline(always)]
fn king_advance<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    let Some(king) = view.position.king(us) else { return 0 };
    let rank = i32::from(king.rank());
    ONE / 14 * rank * (rank + 7)
}

#[inline(always)]
fn forced_captures<G: Geometry>(view: &View<G>, us: Color) -> i32 {
    ONE * i32::from(view.attacked(us).intersects(view.position.side(!us)))
}
