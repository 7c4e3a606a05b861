//! A first guess at the weights for any rules, from how the pieces move and what the rules ask for.
//!
//! It is the untuned weights and a sum of *terms*, such as "a slider's reach on its square". How much a term counts is a
//! sum over the *traits* of the rules, such as "there are drops". `assay tune --library` fits those coefficients.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use assay_rules::board::{Board, Geometry, Kind, PieceType, Square};
use assay_rules::{Color, Position, Role, Variant, with_board};

use super::features::{FEATURES, FeatureSet, MATERIAL, PIECE_POSITION};
use super::{Weights, tables};

type Trait = (&'static str, fn(&'static Variant) -> f32);

const TRAITS: [Trait; 10] = [
    ("always", |_| 1.0),
    ("drops", |rules| rules.has_drops().into()),
    ("burden", |rules| rules.pieces_are_a_burden().into()),
    ("explosions", |rules| rules.has_explosions().into()),
    ("counted_checks", |rules| rules.checks_to_win().map_or(0.0, |checks| 3.0 / f32::from(checks.max(2)))),
    ("goal", |rules| rules.has_goal().into()),
    ("no_kings", |rules| (!rules.has_royal_kings()).into()),
    ("vital_pieces", |rules| rules.has_vital_pieces().into()),
    ("size", |rules| (f32::from(rules.shape().files) * f32::from(rules.shape().ranks) / 64.0).log2()),
    ("weak_pieces", weakness),
];

const OF_PIECE: [&str; 8] = ["any", "value", "root_of_value", "pawn", "diagonal", "straight", "promotion", "confined"];
const CLASSES: [&str; 4] = ["king", "pawn", "slider", "leaper"];
const OF_SQUARE: [&str; 8] = ["untuned", "reach", "middle_file", "advance", "far_advance", "home", "promotion", "goal"];

/// Where the terms of pieces on the board, in the pocket and on their squares start. Those of the features come first.
const BOARD: usize = FEATURES.len();
const POCKET: usize = BOARD + OF_PIECE.len();
const SQUARES: usize = POCKET + OF_PIECE.len();

/// How much weaker than in chess the pieces at the start are, in halvings.
fn weakness(rules: &'static Variant) -> f32 {
    const MEAN_IN_CHESS: f32 = 244.0;
    let start = Position::start(rules);
    let count = |piece: &PieceType| Color::ALL.map(|color| start.count(color, piece.kind)).iter().sum::<usize>() as f32;
    let total: f32 = rules.pieces().map(|piece| count(piece) * piece.value as f32).sum();
    (MEAN_IN_CHESS * rules.pieces().map(count).sum::<f32>() / total.max(1.0)).log2().clamp(-1.0, 1.5)
}

/// What a piece gains by promotion, as the root of its share of a pawn's gain in chess.
fn promotion_gain(variant: &Variant, piece: &PieceType) -> f32 {
    let choices = if piece.like == Role::Pawn { variant.promotions(Color::White) } else { &[] };
    let forms = choices.iter().copied().chain(variant.promoted_form(piece.kind));
    let best = forms.map(|kind| variant.piece(kind).value).max().unwrap_or(0);
    ((best - piece.value).max(0) as f32 / 800.0).sqrt()
}

/// The values of [`OF_PIECE`].
fn of_piece(variant: &Variant, piece: &PieceType) -> [f32; OF_PIECE.len()] {
    let pawns = piece.value as f32 / 100.0;
    let [diagonal, straight] = piece.slides.map(f32::from);
    let is_pawn = piece.like == Role::Pawn;
    let gain = promotion_gain(variant, piece);
    [1.0, pawns / 2.0, pawns.sqrt(), is_pawn.into(), diagonal, straight, gain, variant.confines(piece.kind).into()]
}

/// The piece's place among [`CLASSES`].
fn class(piece: &PieceType) -> usize {
    [piece.kind == Kind::KING, piece.like == Role::Pawn, piece.slides != [false; 2]]
        .iter()
        .position(|&is| is)
        .unwrap_or(3)
}

/// The values of [`OF_SQUARE`] for each square, from a1 along the ranks.
fn of_squares<G: Geometry>(board: &Board<G>, piece: &PieceType) -> Vec<[f32; OF_SQUARE.len()]> {
    let variant = board.variant();
    let shape = board.shape();
    let reach = |(file, rank)| {
        (board.strikes(Color::White, piece.kind, Square::at(file, rank), board.walls()) & !board.walls()).count() as f32
    };
    let most_reach = shape.coordinates().map(reach).fold(1.0, f32::max);
    let goal = variant.goal_of::<G>(Color::White, piece.kind).bits();
    let share = |place: u8, size: u8| f32::from(place) / f32::from(size.max(2) - 1);

    let describe = |(file, rank): (u8, u8)| {
        let nearness = |region: u128| {
            let steps = shape.squares_of(region).map(|(other, up)| other.abs_diff(file).max(up.abs_diff(rank))).min();
            steps.map_or(0.0, |steps| 2.0 / f32::from(steps.max(1) + 1))
        };
        let advance = share(rank, shape.ranks);
        [
            tables::untuned(piece, shape, file, rank).iter().sum::<i32>() as f32 / 80.0,
            reach((file, rank)) / most_reach - 0.75,
            0.5 - (2.0 * share(file, shape.files) - 1.0).abs(),
            advance - 0.25,
            advance.powi(3),
            f32::from(rank == 0),
            promotion_gain(variant, piece) * nearness(variant.promotion_bits(Color::White)).powi(2),
            3.0 * nearness(goal).powi(2),
        ]
    };
    shape.coordinates().map(describe).collect()
}

/// Centipawns for each term and trait, in the middlegame and the endgame.
#[derive(Clone)]
pub struct Guess(pub Vec<[[f32; 2]; Guess::TRAITS]>);

impl Guess {
    pub const TERMS: usize = SQUARES + CLASSES.len() * OF_SQUARE.len();
    pub const TRAITS: usize = TRAITS.len();

    /// How far some rules have each trait.
    pub fn traits(variant: &'static Variant) -> [f32; Guess::TRAITS] {
        TRAITS.map(|(_, share)| share(variant))
    }

    /// For each parameter of a variant's weights, the terms that it is made of, each with its multiplier.
    pub fn terms(variant: &'static Variant) -> Vec<Vec<(usize, f32)>> {
        let weights = Weights::untuned(variant);
        let mut terms = vec![Vec::new(); weights.values.len()];
        let features = FeatureSet::ALL.offered_in(variant).without_redundant();
        for index in features.indices().filter(|index| ![MATERIAL, PIECE_POSITION].contains(index)) {
            let [middlegame, endgame] = FEATURES[index].weights;
            terms[index].push((index, (middlegame.abs() + endgame.abs()).max(10.0) / 60.0));
        }

        for piece in variant.pieces() {
            if piece.value != 0 {
                let facts = of_piece(variant, piece);
                terms[Weights::piece_parameter(piece.kind)].extend((BOARD..).zip(facts));
                terms[weights.pocket_parameter(piece.kind)].extend((BOARD..).zip(facts).chain((POCKET..).zip(facts)));
            }

            let squares = with_board!(Position::start(variant), |board| of_squares(board, piece));
            for ((file, rank), facts) in variant.shape().coordinates().zip(squares) {
                let first = SQUARES + class(piece) * OF_SQUARE.len();
                terms[weights.table_parameter(piece.kind, file, rank)].extend((first..).zip(facts));
            }
        }
        terms
    }

    /// Its weights for some rules. A value that a rule file states stands.
    pub fn weights(&self, variant: &'static Variant) -> Weights {
        let traits = Guess::traits(variant);
        let worth = |term: usize, stage: usize| {
            self.0[term].iter().zip(traits).map(|(pair, share)| pair[stage] * share).sum::<f32>()
        };

        let mut weights = Weights::untuned(variant);
        for (pair, terms) in weights.values.iter_mut().zip(Guess::terms(variant)) {
            for (stage, value) in pair.iter_mut().enumerate() {
                *value += terms.iter().map(|&(term, multiplier)| multiplier * worth(term, stage)).sum::<f32>();
            }
        }

        let untuned = Weights::untuned(variant);
        for piece in variant.pieces().filter(|piece| piece.stated_values != [None; 2]) {
            for index in [Weights::piece_parameter(piece.kind), weights.pocket_parameter(piece.kind)] {
                weights.values[index] = untuned.values[index];
            }
        }
        weights
    }

    fn term_names() -> impl Iterator<Item = String> {
        let group = |group: &'static str, names: [&'static str; 8]| names.map(move |name| format!("{group}_{name}"));
        let pieces = ["board", "pocket"].into_iter().flat_map(move |place| group(place, OF_PIECE));
        let squares =
            CLASSES.into_iter().flat_map(move |class| group(class, OF_SQUARE)).map(|name| format!("table_{name}"));
        FEATURES.iter().map(|feature| feature.name().to_owned()).chain(pieces).chain(squares)
    }

    /// The one that was fitted to the library.
    pub fn built_in() -> &'static Guess {
        static GUESS: LazyLock<Guess> = LazyLock::new(|| {
            let file: BTreeMap<String, BTreeMap<String, [f32; 2]>> =
                toml::from_str(include_str!("../../data/guess.toml")).expect("a test reads the built-in guess");
            let pair =
                |of: &str, term: &String| file.get(of).and_then(|terms| terms.get(term)).copied().unwrap_or_default();
            Guess(Guess::term_names().map(|term| TRAITS.map(|(of, _)| pair(of, &term))).collect())
        });
        &GUESS
    }

    /// The text of `engine/data/guess.toml`.
    pub fn to_toml(&self) -> String {
        let mut text =
            String::from("# Centipawns for each trait and term of src/eval/guess.rs, as [middlegame, endgame].\n");
        for (place, (name, _)) in TRAITS.iter().enumerate() {
            let _ = writeln!(text, "\n[{name}]");
            for (term, row) in Guess::term_names().zip(&self.0) {
                let [middlegame, endgame] = row[place];
                if middlegame.abs().max(endgame.abs()) >= 0.05 {
                    let _ = writeln!(text, "{term} = [{middlegame:.1}, {endgame:.1}]");
                }
            }
        }
        text
    }
}

#[test]
fn the_built_in_guess_has_no_stray_name_and_gives_every_variant_finite_weights() {
    assert_eq!(Guess::built_in().to_toml(), include_str!("../../data/guess.toml"));
    let names = std::collections::HashSet::<String>::from_iter(Guess::term_names());
    assert_eq!(names.len(), Guess::TERMS);

    for name in Variant::names() {
        let weights = Guess::built_in().weights(Variant::find(name).unwrap());
        assert!(weights.values.as_flattened().iter().all(|value| value.abs() < 5000.0), "{name}");
    }
}
