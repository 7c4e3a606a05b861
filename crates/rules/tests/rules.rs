//! Move generation, endings and notation, against published counts and against shakmaty.

#[path = "../../../tests/support/outside.rs"]
mod outside;

use std::collections::HashMap;

use assay_common::Rng;
use assay_rules::{Color, Ending, Game, Move, MoveError, Outcome, PolyglotBook, Position, Variant};
use proptest::prelude::*;
use shakmaty::variant::VariantPosition;
use shakmaty::{CastlingMode, EnPassantMode, Position as _};

fn position(variant: &str, fen: &str) -> Position {
    Position::from_fen(Variant::find(variant).unwrap(), fen).unwrap()
}

fn played(variant: &str, moves: &str) -> Game {
    let mut game = Game::new(Position::start(Variant::find(variant).unwrap()));
    for text in moves.split_whitespace() {
        game.play(game.position().parse_move(text).unwrap());
    }
    game
}

/// Perft that counts each transposition once, which also tries the keys.
fn hashed_perft(position: &Position, depth: u32, known: &mut HashMap<(u64, u32), u64>) -> u64 {
    if let Some(&nodes) = known.get(&(position.key(), depth)) {
        return nodes;
    }

    let nodes = if depth <= 2 || position.perft(1) == 0 {
        position.perft(depth)
    } else {
        position.legal_moves().iter().map(|&m| hashed_perft(&position.after(m), depth - 1, known)).sum()
    };
    known.insert((position.key(), depth), nodes);
    nodes
}

/// Checks every published count up to `max_nodes`.
fn perft_files(max_nodes: u64, perft: impl Fn(&Position, u32) -> u64) {
    let Some(folder) = outside::shared("data/public/perft") else { return };
    let mut checked = 0;
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().replace("tricky", "chess");
        let mut current = None;
        for line in std::fs::read_to_string(&path).unwrap().lines() {
            if let Some(fen) = line.strip_prefix("epd ") {
                current = Some(position(&name, fen));
            } else if let Some((depth, nodes)) = line.strip_prefix("perft ").and_then(|rest| rest.split_once(' ')) {
                let nodes: u64 = nodes.parse().unwrap();
                if nodes <= max_nodes || (name != "chess960" && nodes <= 10 * max_nodes) {
                    assert_eq!(perft(&current.unwrap(), depth.parse().unwrap()), nodes, "{current:?} at depth {depth}");
                    checked += 1;
                }
            }
        }

        println!("{name} agrees; {checked} counts so far");
    }

    assert!(checked > 3000);
}

#[test]
fn published_perft_counts() {
    perft_files(1_000_000, Position::perft);
}

#[test]
#[ignore = "counts over 500 billion nodes"]
fn published_perft_counts_at_every_depth() {
    perft_files(u64::MAX, |position, depth| hashed_perft(position, depth, &mut HashMap::new()));
}

#[test]
fn random_games_agree_with_shakmaty() {
    for variant in Variant::all().iter().filter(|variant| !variant.has_draft()) {
        let family = shakmaty::variant::Variant::from_uci(variant.uci_name()).unwrap();
        for seed in 0..150 {
            let mut rng = Rng::new(seed);
            let mut ours = Position::random_start(variant, &mut rng);
            let setup = ours.fen().parse::<shakmaty::fen::Fen>().unwrap().into_setup();
            let mut theirs = VariantPosition::from_setup(family, setup, CastlingMode::Chess960).unwrap();
            for _ in 0..300 {
                let moves = ours.legal_moves();
                let their_moves = theirs.legal_moves();
                let mut listed: Vec<_> = moves.iter().map(|m| m.uci(true).to_string()).collect();
                let mut expected: Vec<_> =
                    their_moves.iter().map(|m| m.to_uci(CastlingMode::Chess960).to_string()).collect();
                listed.sort();
                expected.sort();
                assert_eq!(listed, expected, "{ours:?}");
                assert_eq!(ours.fen(), shakmaty::fen::Fen::from_position(&theirs, EnPassantMode::Legal).to_string());
                assert_eq!(ours.key(), Position::from_fen(variant, &ours.fen()).unwrap().key(), "{ours:?}");
                let ending = ours.ending().filter(|ending| !ending.1.is_claimed());
                assert_eq!(ending.map_or("*", |ending| ending.0.as_str()), theirs.outcome().as_str(), "{ours:?}");
                let Some(&m) = rng.choose(&moves) else { break };

                let stray = Move::from_bits(rng.next_u64() as u16);
                assert_eq!(ours.is_candidate(stray) && ours.is_safe(stray), moves.contains(&stray));
                assert!(ours.is_candidate(m));
                let their_move = m.uci(true).parse::<shakmaty::uci::UciMove>().unwrap().to_move(&theirs).unwrap();
                let their_san = shakmaty::san::San::from_move(&theirs, their_move).to_string();
                assert_eq!(ours.san(m).trim_end_matches(['+', '#']).trim_start_matches('P'), their_san);
                assert_eq!(ours.parse_move(ours.san(m).as_str()).unwrap(), m);
                assert_eq!(ours.parse_move(m.uci(ours.needs_chess960()).as_str()).unwrap(), m);
                ours = ours.after(m);
                theirs.play_unchecked(their_move);
            }
        }
    }
}

#[test]
fn positions_that_broke_other_programs() {
    let castling = position("chess960", "6k1/8/8/8/8/8/8/5K1R w H - 0 1");
    assert!(castling.parse_move("f1h1").unwrap().is_castle());
    assert!(!castling.parse_move("f1g1").unwrap().is_castle());
    assert!(position("atomic", "8/8/8/8/8/8/5k2/r3K2R w K - 0 1").parse_move("e1g1").unwrap().is_castle());

    for (variant, fen, moves) in [
        ("chess960", "4k3/8/8/8/8/8/8/rRK5 w B - 0 1", 5),
        ("crazyhouse", "4k3/8/8/8/8/8/8/4K3/Np w - - 0 1", 67),
        ("crazyhouse", "4k3/8/8/8/8/8/8/4K3[Np] w - - 0 1", 67),
        ("crazyhouse", "4k3/8/8/8/8/8/8/4K3[-] w - - 0 1", 5),
        ("crazyhouse", "1Q3Q~1Q~/3Q~4/6Q~1/Q~5Q~1/2Q~5/Q~6Q~/5Q~1B/BQ~1Q~Q~K1k[QRBNP] w - - 0 1", 456),
        ("chess", "4k3/8/8/2pP4/8/8/8/4K3 w - c6", 7),
    ] {
        assert_eq!(position(variant, fen).legal_moves().len(), moves, "{fen}");
    }

    let lichess = position("3check", "4k3/8/8/8/8/8/8/R3K3 w - - 0 1 +2+0");
    assert_eq!(lichess.fen(), "4k3/8/8/8/8/8/8/R3K3 w - - 1+3 0 1");
}

#[test]
fn who_can_win_when_a_flag_falls() {
    assert!(!position("chess", "4k3/8/8/8/8/8/8/Q3K3 w - -").can_win(Color::Black));
    assert!(position("chess", "4k3/p7/8/8/8/8/8/N3K3 w - -").can_win(Color::White));
    assert!(position("koth", "4k3/8/8/8/8/8/8/Q3K3 w - -").can_win(Color::Black));
}

#[test]
fn repetition_and_fifty_moves() {
    let shuffle = "Nf3 Nf6 Ng1 Ng8 ";
    assert_eq!(played("chess", shuffle).ending(), None);
    assert_eq!(played("chess", &shuffle.repeat(2)).ending(), Some((Outcome::Draw, Ending::Repetition)));
    // In crazyhouse a position comes back through captures and drops.
    let mut game = Game::new(position("crazyhouse", "1r5k/8/8/8/8/8/8/KR6[Nn] w - -"));

    for text in "N@b5 Rxb5 Rb2 N@b3+ Rxb3 Rb7 Rb1 Rb8 ".repeat(2).split_whitespace() {
        assert_eq!(game.ending(), None);
        game.play(game.position().parse_move(text).unwrap());
    }

    assert_eq!(game.ending(), Some((Outcome::Draw, Ending::Repetition)));
    assert_eq!(position("chess", "4k3/8/8/8/8/8/8/R3K3 w - - 100 90").ending().unwrap().1, Ending::FiftyMoves);
    assert_eq!(position("chess", "R3k3/8/4K3/8/8/8/8/8 b - - 100 90").ending().unwrap().1, Ending::Checkmate);
    assert_eq!(position("crazyhouse", "4k3/8/8/8/8/8/8/R3K3[] w - - 100 90").ending(), None);
}

#[test]
fn moves_as_people_type_them() {
    let italian = *played("chess", "e4 e5 nf3 Sc6 bc4 ♝c5 Nb1-c3 g8f6").position();
    for (typed, san) in
        [("0-0", "O-O"), ("o-o", "O-O"), ("Ne5", "Nxe5"), ("Bf7", "Bxf7+"), ("d4!?", "d4"), ("E1G1", "O-O")]
    {
        assert_eq!(italian.san(italian.parse_move(typed).unwrap()).as_str(), san);
    }

    let rooks = position("chess", "4k3/8/8/8/8/8/4K3/R6R w - -");
    assert!(matches!(rooks.parse_move("Rd1"), Err(MoveError::Ambiguous(_, both)) if both == ["Rad1", "Rhd1"]));
    assert!(matches!(rooks.parse_move("Qd1"), Err(MoveError::Illegal(_))));
    assert!(matches!(rooks.parse_move("hello"), Err(MoveError::Unreadable(_))));
}

#[test]
fn bad_fens_name_their_fault() {
    for (variant, fen, reason) in [
        ("chess", "8/8/8/8/8/8/8/4K3 w - -", "black has 0 kings"),
        ("chess", "4k3/8/8/8/8/8/8/P3K3 w - -", "pawn stands on a1"),
        ("chess", "4k3/8/8/8/8/8/8/K3R3 w - -", "not to move is in check"),
        ("chess", "4k3/8/8/8/8/8/8/4K3[Q] w - -", "no pockets"),
        ("racingkings", "8/8/8/8/8/8/8/k1R4K b - -", "no checks"),
    ] {
        let error = Position::from_fen(Variant::find(variant).unwrap(), fen).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn every_spelling_of_a_variant() {
    for (name, spellings) in [
        ("chess", "standard,normal,From Position,Standard"),
        ("chess960", "Chess960,fischerandom,Fischerrandom,Chess 960"),
        ("3check", "threecheck,Three-check"),
        ("kingofthehill", "King of the Hill,koth"),
        ("antichess", "Antichess,anti"),
        ("giveaway", "Give away"),
        ("suicide", "Suicide"),
        ("racingkings", "Racing Kings"),
    ] {
        for spelling in spellings.split(',') {
            assert_eq!(Variant::find(spelling).unwrap().name(), name);
        }
    }

    assert_eq!(Variant::find("atomik").unwrap_err().to_string(), "unknown variant 'atomik'; did you mean 'atomic'?");
}

#[test]
fn a_polyglot_book_gives_its_line() {
    let Some(path) = outside::shared("data/public/polyglot/lasker-trap.bin") else { return };
    let book = PolyglotBook::open(&path).unwrap();
    let trap = played("chess", "d4 d5 c4 e5 dxe5 d4 e3 Bb4+ Bd2 dxe3 Bxb4 exf2+ Ke2");
    let (m, _) = book.moves(trap.position()).unwrap()[0];
    assert_eq!(trap.position().san(m).as_str(), "fxg1=N+");
}

proptest! {
    #![proptest_config(outside::seeded(4000))]

    #[test]
    fn any_accepted_fen_can_be_played_from(
        variant in 0..Variant::all().len(),
        fen in "[rnbq]{2}[1r]1k[1n][1b][r1]/([1pPnNqQ1111]{8}/){6}[RN1]{3}1K[1BRP]{3}(\\[[QqPpNK]{0,9}\\])? [wb] (-|KQkq|[A-Ha-h]{1,3}) (-|[a-h][1-8])( [0-4]\\+[0-3])? [0-9]{1,11} [0-9]{1,11}",
        text in "\\PC{0,6}|[a-hNBKO0@x=-]{1,3}[a-h][1-8][qQK]?",
    ) {
        if let Ok(position) = Position::from_fen(&Variant::all()[variant], &fen) {
            let moves = position.legal_moves();
            prop_assert_eq!(moves.iter().map(|&m| position.after(m).perft(1)).sum::<u64>(), position.perft(2));
            prop_assert_eq!(Position::from_fen(position.variant(), &position.fen()).unwrap().key(), position.key());
            prop_assert!(position.parse_move(&text).map_or(true, |m| moves.contains(&m)));
        }
    }
}
