//! The language of features.

mod naive;
#[path = "../../../tests/support/outside.rs"]
mod outside;

use assay_common::Rng;
use assay_engine::{Definition, Definitions, Engine, FEATURES, FeatureSet, Program, Weights, raw_values};
use assay_rules::{Color, Game, Position, Variant, with_board};
use naive::Naive;
use proptest::prelude::*;

/// Each geometry, with hoppers, lame leapers, pockets and a race among them.
const VARIANTS: [&str; 9] =
    ["chess", "crazyhouse", "racingkings", "antichess", "minishogi", "grasshopper", "capablanca", "xiangqi", "shogi"];

fn random_position(variant: &'static Variant, seed: u64) -> Position {
    let mut rng = Rng::new(seed);
    let mut position = Position::start(variant);
    for _ in 0..rng.below(70) {
        let Some(&m) = rng.choose(&position.legal_moves()) else { break };
        position = position.after(m);
    }
    position
}

fn terms(expression: &str, position: &Position) -> [f32; 2] {
    let definition = Definition::new("f", expression).unwrap_or_else(|error| panic!("{error} in {expression}"));
    Program::of(position.variant(), [&definition]).unwrap().terms(position)[0]
}

fn drawn(position: &Position, us: Color, seed: u64) -> (String, f32) {
    with_board!(position, |board| Naive { board, us, rng: Rng::new(seed) }.number((seed % 2) as u32))
}

/// The position with the ranks and the colours exchanged. Castling and en passant are no part of the language.
fn flipped(position: &Position) -> Option<Position> {
    let fen = position.fen();
    let board = fen.split([' ', '[']).next()?;
    let pocket = fen
        .split_once('[')
        .and_then(|(_, rest)| rest.split_once(']'))
        .map_or(String::new(), |(held, _)| format!("[{held}]"));
    let mut ranks = Vec::from_iter(board.split('/'));
    if !position.variant().is_race() {
        ranks.reverse();
    }

    let swap = |c: char| if c.is_ascii_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() };
    let pieces: String = (ranks.join("/") + &pocket).chars().map(swap).collect();
    Position::from_fen(position.variant(), &format!("{pieces} {} - - 0 1", (!position.turn()).char())).ok()
}

#[test]
fn random_expressions_agree_with_a_naive_evaluator_and_are_colour_blind() {
    let mut flips = 0;
    for variant in VARIANTS.map(|name| Variant::find(name).unwrap()) {
        for seed in 0..120 {
            let position = random_position(variant, seed);
            let [(expression, black), (_, white)] = [Color::Black, Color::White].map(|us| drawn(&position, us, seed));
            let found = terms(&expression, &position);
            for (found, wanted) in found.into_iter().zip([black, white]) {
                let wanted = wanted.clamp(-10_000.0, 10_000.0);
                assert!(
                    (found - wanted).abs() <= 0.05 + 0.002 * wanted.abs(),
                    "{expression} is {found}, not {wanted}, in {position:?}"
                );
            }

            if let Some(other) = flipped(&position) {
                assert_eq!(terms(&expression, &other), [found[1], found[0]], "{expression} in {position:?}");
                flips += 1;
            }
        }
    }
    assert!(flips > 900, "{flips}");
}

#[test]
fn each_built_in_feature_equals_its_definition() {
    assert_eq!(FEATURES.iter().filter_map(|feature| feature.definition()).count(), 17);
    for variant in VARIANTS.into_iter().chain(["3check", "horde", "makruk"]).map(|name| Variant::find(name).unwrap()) {
        for position in (0..60).map(|seed| random_position(variant, seed)) {
            raw_values(&position, FeatureSet::ALL.offered_in(variant), |index, raw| {
                // In a race the compiled one takes Black's seventh rank for the second.
                let is_known_to_differ = variant.is_race() && FEATURES[index].name() == "rook_activity";
                let Some(definition) = FEATURES[index].definition().filter(|_| !is_known_to_differ) else { return };
                let [black, white] = terms(definition.expression(), &position);
                let defined = position.turn().fold_wb(white - black, black - white);
                assert!((defined - raw).abs() < 0.005, "{} is {raw} and {defined} in {position:?}", definition.name());
            });
        }
    }
}

#[test]
fn the_library_by_hand() {
    let library = Definitions::load("library").unwrap();
    for (variant, fen, name, white) in [
        ("chess", "4k3/p7/8/3N4/4P3/8/8/4K3 w - -", "knight_outposts", 1.0),
        ("chess", "4k3/2p5/8/3N4/4P3/8/8/4K3 w - -", "knight_outposts", 0.0),
        ("chess", "4k3/6p1/8/3N4/8/8/8/4K3 w - -", "safe_knight_checks", 1.0),
        ("chess", "4k3/8/8/8/p7/3p4/8/N3K3 w - -", "trapped_knights", 1.0),
        ("chess", "4k3/8/8/8/7P/6P1/5P2/6K1 w - -", "king_shelter", 2.0),
        ("xiangqi", "4k4/9/4p4/2P6/9/4P4/9/4C4/9/3K5 w - -", "pawns_across_river", 1.0),
        ("xiangqi", "4k4/9/4p4/2P6/9/4P4/9/4C4/9/3K5 w - -", "cannon_screens", 2.0),
        ("crazyhouse", "k7/p7/8/8/8/8/8/4K3[RN] w - -", "holes_for_drops", 4.0),
    ] {
        let position = Position::from_fen(Variant::find(variant).unwrap(), fen).unwrap();
        let definition = library.iter().find(|definition| definition.name() == name).unwrap();
        assert_eq!(terms(definition.expression(), &position)[1], white, "{name} in {fen}");
    }

    let has_cannons = |name| {
        library.in_variant(Variant::find(name).unwrap()).unwrap().iter().any(|row| row.name() == "cannon_screens")
    };
    assert_eq!(["chess", "xiangqi"].map(has_cannons), [false, true]);
}

fn load(text: &str) -> Result<Definitions, String> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let loaded =
        Definitions::load(file.path().to_str().unwrap()).and_then(|loaded| loaded.in_variant(Variant::standard()));
    loaded.map_err(|error| error.to_string())
}

#[test]
fn an_error_has_its_line_its_column_and_a_suggestion() {
    let deep = format!("a = '{}1{}'", "(".repeat(40), ")".repeat(40));
    let long = format!("a = '{}1'", "1 + ".repeat(300));
    for (entry, message) in [
        ("a = 'cuont(own)'", ".toml:2:6: the feature a: unknown word 'cuont'; did you mean 'count'?"),
        (
            "a = { expression = \"count(own.knihgt)\" }",
            ".toml:2:31: the feature a: in chess, unknown piece 'knihgt'; did you mean 'knight'?",
        ),
        (
            "a = '''\ncount(own)\n + count(knight)'''",
            ".toml:4:10: the feature a: unknown word 'knight'; a piece is written own.knight",
        ),
        ("a = 'own.pawn'", ".toml:2:6: the feature a: this is a set of squares, and a number is needed here"),
        ("a = 'count(own & 2)'", ".toml:2:18: the feature a: this is a number"),
        ("a = 'count(own'", "expected ')', not the end"),
        ("a = 'count(rank(9))'", "the board of chess has 8 ranks"),
        ("mobility = '1'", "line 2: the feature 'mobility' has a name that is built in"),
        ("'a b' = '1'", "needs a name of up to 60 letters"),
        ("a = { expresion = '1' }", "line 2: unknown field `expresion`"),
        ("", "it has nothing under [features]"),
        (&deep, "may be nested 32 deep"),
        (&long, "may have 1000 characters"),
    ] {
        let error = load(&format!("[features]\n{entry}")).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn definitions_travel_in_a_line_and_in_weights() {
    let defined = load("\u{feff}format = 1\r\n[features]\r\nrim = { expression = '''count(own.N\r\n & edge)''', says = 'On the \"rim\"', weight = [-20, 5] }").unwrap();
    assert_eq!(Definitions::load(&defined.to_line()).unwrap(), defined);
    assert!(!defined.to_line().contains('\n'));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, Weights::untuned(Variant::standard()).with_definitions(&defined).unwrap().to_toml()).unwrap();
    let mut engine = Engine::default();
    engine.set_game(Game::new(Position::from_fen(Variant::standard(), "4k3/8/8/N7/8/8/8/4K3 b - -").unwrap()));
    engine.set_option("Weights", file.path().to_str().unwrap()).unwrap();
    engine.set_option("Features", "rim").unwrap();
    assert_eq!(engine.explain(), (vec![("rim".into(), -1.0, -3.0)], -3));

    engine.set_option("FeatureWeights", "rim=40").unwrap();
    assert_eq!(engine.explain().1, -40);
    engine.set_option("Eval_rim", "false").unwrap();
    assert_eq!(engine.explain(), (Vec::new(), 0));
}

proptest! {
    #![proptest_config(outside::seeded(3000))]

    #[test]
    fn no_text_panics(text in r"(count|value|moves|attacks2?|near|reach|min|rank|file|squares|region|between|distance|pocket|own|enemy|empty|phase|\.k|\.rook|[(),&|~+*/ é-]|\.\.|[a-m]|[0-9]{1,3}){0,14}", seed: u64) {
        for text in [format!("count({text})"), text] {
            match Definition::new("f", &text) {
                Err(error) => prop_assert!(text.is_char_boundary(error.at)),
                Ok(definition) => {
                    let variant = Variant::find(VARIANTS[seed as usize % VARIANTS.len()]).unwrap();
                    prop_assert!(!definition.sentence(variant).is_empty());
                    if let Ok(program) = Program::of(variant, [&definition]) {
                        prop_assert!(program.terms(&random_position(variant, seed))[0].iter().all(|term| term.is_finite()));
                    }
                }
            }
        }
    }
}
