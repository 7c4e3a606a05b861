//! The features, against the test vectors and their own invariants.

#[path = "../../tests/support/variants.rs"]
mod variants;

use assay_common::Rng;
use assay_engine::{Engine, FEATURES, Feature, FeatureSet, Weights, phase, raw_values};
use assay_rules::{Game, Position, Variant};

fn values(position: &Position, set: FeatureSet) -> Vec<f32> {
    let mut values = vec![0.0; FEATURES.len()];
    raw_values(position, set, |index, raw| values[index] = raw);
    values
}

fn listed(names: &str) -> FeatureSet {
    assay_engine::Selection::parse(names, &Default::default()).unwrap().built_in
}

fn random_positions(variant: &'static Variant) -> impl Iterator<Item = Position> {
    (0..60).map(move |seed| *Game::random_opening(variant, seed as usize, &mut Rng::new(seed)).position())
}

/// The position with the colours exchanged, and the other side to move if `hand_over`.
fn flipped(position: &Position, hand_over: bool) -> Option<Position> {
    let mut setup = position.fen().parse::<shakmaty::fen::Fen>().unwrap().into_setup();
    if hand_over {
        setup.swap_turn();
    } else {
        setup.mirror();
        if position.variant().is_race() {
            setup.board.flip_vertical();
        }
    }

    Position::from_fen(position.variant(), &shakmaty::fen::Fen::try_from_setup(setup).ok()?.to_string()).ok()
}

#[test]
fn every_value_of_the_vectors() {
    let mut checked = 0;
    for line in include_str!("../../tests/data/features.jsonl").lines() {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        let position =
            Position::from_fen(Variant::find(row["variant"].as_str().unwrap()).unwrap(), row["fen"].as_str().unwrap())
                .unwrap();
        for (name, expected) in row["raw"].as_object().unwrap() {
            let value = values(&position, listed(name))[Feature::find(name).unwrap()];
            assert!(
                (f64::from(value) - expected.as_f64().unwrap()).abs() <= 0.002,
                "{name} is {value}, not {expected}, in {position:?}"
            );
            checked += 1;
        }
    }

    assert_eq!(checked, 200 * 11);
}

#[test]
fn the_further_features_by_hand() {
    for (variant, fen, name, expected) in [
        ("chess", "4k3/8/3P4/2P5/8/8/8/4K3 w - -", "passed_pawns", 1.4 * 1.5 + 0.7 * 1.25),
        ("chess", "4k3/8/8/3n4/4P3/8/4P3/4K3 w - -", "piece_defence", 0.25 + 1.0 + 2.0),
        ("chess", "4k3/4n3/8/8/8/8/4R3/4K3 w - -", "pins", 1.0),
        ("chess", "k7/8/8/8/8/8/4K3/1R6 w - -", "king_mobility", 8.0 - 1.0),
        ("koth", "k7/8/8/8/8/3K4/8/8 w - -", "hill_distance", 4.0 - 1.0),
        ("3check", "4k3/8/8/8/8/8/8/R3K3 w - - 1+2 0 1", "checks_given", 3.0 - 1.0),
        ("atomic", "k7/8/2q5/3p4/8/8/8/3R3K w - -", "blast_threats", 10.0),
        ("crazyhouse", "k7/8/8/8/8/8/8/4K3[RN] w - -", "pocket_pressure", 8.0 * 3.0 / 4.0),
        ("racingkings", "8/7K/8/8/8/8/8/k7 w - -", "king_advance", 6.0 * 13.0 / 14.0),
        ("antichess", "8/8/8/3p4/8/8/8/3R4 w - -", "forced_captures", 1.0),
    ] {
        let position = Position::from_fen(Variant::find(variant).unwrap(), fen).unwrap();
        let value = values(&position, FeatureSet::ALL)[Feature::find(name).unwrap()];
        assert!((value - expected).abs() < 0.002, "{name} is {value}, not {expected}");
    }
}

#[test]
fn features_are_zero_sum_colour_blind_and_independent() {
    let mut flips = 0;
    for variant in Variant::all().iter().filter(|variant| !variant.has_draft()) {
        // In a race both sides run the same way, so "the seventh rank" is not the same thing for both.
        let names = FEATURES.iter().map(Feature::name).filter(|&name| !variant.is_race() || name != "rook_activity");
        let offered = listed(&names.collect::<Vec<_>>().join(",")).offered_in(variant);

        for position in random_positions(variant) {
            let all = values(&position, offered);
            for index in offered.indices() {
                assert_eq!(values(&position, listed(FEATURES[index].name()))[index], all[index]);
            }
            for (other, sign) in [(flipped(&position, false), 1.0), (flipped(&position, true), -1.0)] {
                let Some(other) = other else { continue };
                assert_eq!(
                    values(&other, offered),
                    all.iter().map(|value| sign * value).collect::<Vec<_>>(),
                    "{position:?}"
                );
                flips += 1;
            }
        }
    }

    assert!(flips > 900);
}

/// A fairy piece that no position has puts the same game on the other geometry.
#[test]
fn both_geometries_give_chess_the_same_features() {
    let rules = assay_rules::RuleFile::parse("", "[same:chess]\nwazir = w").unwrap().variant(None).unwrap();
    let features = FeatureSet::ALL.offered_in(Variant::standard());
    assert!(rules.is_fairy());

    for position in random_positions(Variant::standard()) {
        let same = Position::from_fen(rules, &position.fen()).unwrap();
        let pairs = values(&same, features).into_iter().zip(values(&position, features));
        for (feature, (fairy, classic)) in FEATURES.iter().zip(pairs) {
            assert_eq!(fairy, classic, "{} in {position:?}", feature.name());
        }
    }
}

#[test]
fn the_search_the_trace_and_the_tuner_see_one_evaluation() {
    for variant in variants::sample() {
        let mut engine = Engine::default();
        let weights = Weights::built_in(variant);
        engine.set_option("Features", "all").unwrap();
        for position in random_positions(variant).take(30) {
            engine.set_game(Game::new(position));
            let early = phase(&position);
            let mut linear = 0.0;
            weights.terms(&position, FeatureSet::ALL.offered_in(variant), |index, value| {
                linear +=
                    value * (early * weights.parameters()[index][0] + (1.0 - early) * weights.parameters()[index][1]);
            });
            let (rows, total) = engine.explain();
            // Each piece's weight is rounded to a centipawn.
            assert!((linear - total as f32).abs() < 15.0, "{linear} and {total} in {position:?}");
            assert!((rows.iter().map(|row| row.2).sum::<f32>() - total as f32).abs() < 15.0, "{position:?}");
        }
    }
}

#[test]
fn equal_weights_are_the_mean_of_clamped_values() {
    let mut engine = Engine::default();
    engine.set_game(Game::new(Position::from_fen(Variant::standard(), "4k3/8/8/8/8/8/8/QBB1K3 b - -").unwrap()));
    engine.set_option("Weights", "equal").unwrap();
    for (features, total) in
        [("material", -1000), ("material,bishop_pair", -525), ("material,negative_material", 0), ("none", 0)]
    {
        engine.set_option("Features", features).unwrap();
        assert_eq!(engine.explain().1, total, "{features}");
    }
}
