//! The solver against published figures, against Syzygy's tables, and against the rules themselves.

#[path = "../../../tests/support/outside.rs"]
mod outside;

use assay_common::Rng;
use assay_endgame::{Endgames, Material, Summary, Value};
use assay_rules::board::Kind;
use assay_rules::{Color, Outcome, Position, Tablebases, Variant, with_board};

fn solved(name: &str, material: &str) -> (Endgames, Summary) {
    let variant = Variant::find(name).unwrap();
    let mut endgames = Endgames::new(variant).unwrap();
    let summary = endgames.solve(&Material::parse(variant, material).unwrap()).unwrap();
    (endgames, summary)
}

/// Legal positions with some material, drawn at random.
fn positions(variant: &'static Variant, material: &str, tries: usize) -> Vec<Position> {
    let kind = |letter: char| variant.pieces().find(|piece| piece.letter == letter.to_ascii_lowercase()).unwrap().kind;
    let (white, black) = material.split_once('v').unwrap();
    let army = |color: Color, letters: &str| Vec::from_iter(letters.chars().map(|letter| (color, kind(letter))));
    let pieces: Vec<(Color, Kind)> = [army(Color::White, white), army(Color::Black, black)].concat();

    let mut rng = Rng::new(1);
    let mut draw = || {
        let turn = Color::from_white(rng.below(2) == 0);
        let placed = pieces.iter().map(|&(color, kind)| {
            let region = Vec::from_iter(variant.shape().squares_of(variant.region_bits(color, kind)));
            (color, kind, *rng.choose(&region).unwrap())
        });
        with_board!(Position::start(variant), |start| {
            let placed =
                placed.map(|(color, kind, (file, rank))| (color, kind, assay_rules::board::Square::at(file, rank)));
            start.cleared().arranged(placed, turn).map(|board| board.to_position())
        })
    };
    (0..tries).filter_map(|_| draw()).collect()
}

#[test]
fn chess_has_its_known_figures() {
    for (material, positions, won, longest) in [
        ("KQvK", 144_508, 1.0, Some(10)),
        ("krvk", 175_168, 1.0, Some(16)),
        ("KPvK", 163_328, 0.765, Some(28)),
        ("KNvK", 205_496, 0.0, None),
    ] {
        let (_, summary) = solved("chess", material);
        assert_eq!((summary.positions, summary.longest), (positions, longest), "{material}");
        assert!((summary.won - won).abs() < 0.0005, "{summary:?}");
    }
}

fn agrees_with_syzygy(materials: &[String], tries: usize) {
    let Some(folder) = outside::shared("data/public/syzygy") else { return };
    let syzygy = Tablebases::open(folder.to_str().unwrap(), &mut Vec::new());
    let chess = Variant::standard();
    let mut endgames = Endgames::new(chess).unwrap();

    for material in materials {
        endgames.solve(&Material::parse(chess, material).unwrap()).unwrap();
        let mut compared = 0;
        // The positions after each move have the rights to capture en passant.
        for first in positions(chess, material, tries).into_iter().filter(|position| endgames.value(position).is_some())
        {
            let is_push = |m: &&assay_rules::Move| first.mover(**m).kind == Kind::PAWN;
            for position in first.legal_moves().iter().filter(is_push).map(|&m| first.after(m)).chain([first]) {
                let ours = match endgames.value(&position).unwrap() {
                    Value::Won(_) => Outcome::Win(position.turn()),
                    Value::Drawn => Outcome::Draw,
                    Value::Lost(_) => Outcome::Win(!position.turn()),
                };
                assert_eq!(Some(ours), syzygy.outcome_without_move_rule(&position), "{position:?}");
                compared += 1;
            }
        }
        assert!(compared > tries / 3, "{material}: {compared}");
    }
}

#[test]
fn three_pieces_and_some_fours_agree_with_syzygy() {
    agrees_with_syzygy(&["KQvK", "KRvK", "KBvK", "KNvK", "KPvK", "KRvKN"].map(String::from), 5000);
}

#[test]
#[ignore = "takes some minutes"]
fn every_table_of_four_pieces_agrees_with_syzygy() {
    let mut materials = Vec::new();
    for (place, first) in "QRBNP".chars().enumerate() {
        for second in "QRBNP".chars().skip(place) {
            materials.extend([format!("K{first}{second}vK"), format!("K{first}vK{second}")]);
        }
    }
    agrees_with_syzygy(&materials, 100_000);
}

/// Each value must be the best that a move leads to. Only the true values, with their distances, are so everywhere.
#[test]
fn values_follow_from_the_rules_of_each_variant() {
    let tiny = "[tiny:chess]; maxFile = d; maxRank = 5; doubleStepRegionBlack = *4; promotionRegionWhite = *5; \
                promotionPieceTypes = r; castling = false; startFen = k3/1ppp/4/PPP1/3K w - - 0 1";
    for (name, material) in [
        ("atomic", "KQvK"),
        ("antichess", "RvKN"),
        ("racingkings", "KRvK"),
        ("kingofthehill", "KNvK"),
        ("horde", "QRvK"),
        ("capablanca", "KAvK"),
        ("xiangqi", "KCAvKA"),
        ("xiangqi", "KPvK"),
        ("knightmate", "KQvK"),
        ("gustav3", "KRvK"),
        ("berolina", "KPvK"),
        ("spartan", "KRvK"),
        ("breakthrough", "PPvP"),
        (tiny, "KPvKP"),
    ] {
        let (endgames, _) = solved(name, material);
        let mut decided = 0;
        for position in positions(Variant::find(name).unwrap(), material, 3000) {
            let Some(value) = endgames.value(&position) else { continue };
            let merit = |position: &Position, value: Option<Value>| match (position.variant_ending(), value) {
                (Some((outcome, _)), _) => 1000 * (i32::from(outcome.half_points(position.turn())) - 1),
                (None, Some(Value::Won(plies))) => 1000 - i32::from(plies),
                (None, Some(Value::Lost(plies))) => i32::from(plies) - 1000,
                (None, value) => value.map(|_| 0).unwrap(),
            };

            let after = |&m| {
                let child = position.after(m);
                let merit = -merit(&child, endgames.value(&child));
                merit - merit.signum()
            };
            let ended = || 1000 * (i32::from(position.ending().unwrap().0.half_points(position.turn())) - 1);
            assert_eq!(
                merit(&position, Some(value)),
                position.legal_moves().iter().map(after).max().unwrap_or_else(ended),
                "{position:?}"
            );
            decided += usize::from(value != Value::Drawn);
        }
        assert!(decided > 20, "{name} {material}: {decided}");
    }
}

#[test]
fn what_cannot_be_solved_is_refused_with_its_cause() {
    for (name, material, cause) in [
        ("shogi", "KGvK", "drops"),
        ("makruk", "KRvK", "counting"),
        ("chess", "KQRBvK", "too many positions"),
        ("chess", "KQQQQQQQQQvK", "too many positions"),
        ("chess", "QvK", "exactly one king"),
        ("chess", "KAvK", "no piece A"),
        ("chess", "KQK", "two armies"),
    ] {
        let variant = Variant::find(name).unwrap();
        let solve = || Endgames::new(variant)?.solve(&Material::parse(variant, material)?);
        assert!(solve().unwrap_err().to_string().contains(cause), "{material}");
    }
}
