//! Other people's engines.

use crate::faults::mock;
use crate::outside;
use crate::sandbox::{Dialogue, Sandbox, assert_has};

/// Debian's engines, each with its arguments in a protocol that it speaks.
const DEBIAN: [(&str, &str); 11] = [
    ("stockfish", "proto=uci"),
    ("fairy-stockfish", "proto=uci"),
    ("fairy-stockfish", "proto=xboard"),
    ("ethereal-chess", "proto=uci"),
    ("glaurung", "proto=uci"),
    ("toga2", "proto=uci"),
    ("gnuchess", "proto=uci arg=--uci"),
    ("gnuchess", "proto=xboard arg=--xboard"),
    ("gnuchess", "proto=xboard"),
    ("fairymax", "proto=xboard"),
    ("sjeng", "proto=xboard"),
];

#[test]
fn each_of_debians_engines_finishes_games_in_each_of_its_protocols() {
    for (name, flags) in DEBIAN {
        let (sandbox, Some(program)) = (Sandbox::new(), outside::program(name)) else { return };
        let theirs = format!("-engine cmd={} {flags} tc=1+0.01 timemargin=30000", program.display());
        let rules = "-resign movecount=2 score=500 -maxmoves 40 -openings format=built-in plies=3 -srand 1";
        let said = sandbox
            .run(&format!("tournament -engine cmd=ENGINE depth=3 {theirs} -rounds 1 {rules} -pgnout file=games.pgn"));

        assert!(said.contains("Faults: none"), "{name} {flags}: {said}");
        assert!(
            sandbox.games("games.pgn").iter().all(|game| game["PlyCount"].parse::<u32>().unwrap() > 10),
            "{name} {flags}"
        );
    }
}

#[test]
fn xboard_time_comes_when_the_engine_expects_it_after_book_moves() {
    let sandbox = Sandbox::new();
    sandbox.write("book.pgn", "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 *");
    let flags = "-each cmd=ENGINE tc=5/100 depth=1 -rounds 1 -games 1 -maxmoves 7 -openings file=book.pgn -log file=log engine=true";
    sandbox.run(&format!("tournament -engine name=old proto=xboard -engine name=new {flags}"));

    // The engine counts the book's three moves, so its sixth is the first of the second period.
    let log = sandbox.read("log");
    let clocks = log
        .lines()
        .filter(|line| line.contains("old"))
        .filter_map(|line| line.split_once(" time ")?.1.parse::<u32>().ok());
    assert_eq!(
        clocks.map(|centiseconds| centiseconds > 10_000).collect::<Vec<_>>(),
        [false, false, true, true],
        "{log}"
    );
}

#[test]
fn an_opening_whose_rights_edit_cannot_convey_is_refused() {
    let (sandbox, Some(fairymax)) = (Sandbox::new(), outside::program("fairymax")) else { return };
    sandbox.write("book.epd", "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w - -");
    let line = format!(
        "tournament -engine cmd=ENGINE -engine cmd={} proto=xboard -each depth=2 -openings file=book.epd",
        fairymax.display()
    );
    sandbox.refuses(&line, "edit cannot convey the castling");
}

#[test]
fn a_bound_does_not_replace_the_last_exact_score() {
    let (sandbox, Some(mock)) = (Sandbox::new(), mock("none score=25 bound=1")) else { return };
    let flags = "-each depth=1 -rounds 1 -games 1 -maxmoves 3 -resign movecount=1 score=500 -pgnout file=games.pgn";
    sandbox.run(&format!("tournament {mock} -engine cmd=ENGINE {flags}"));
    let game = &sandbox.games("games.pgn")[0];
    assert!(game["text"].contains("{+0.25/1") && !game["text"].contains('M') && game["PlyCount"] == "6", "{game:?}");
}

#[test]
fn an_empty_value_is_sent_as_nothing() {
    let (sandbox, Some(stockfish)) = (Sandbox::new(), outside::program("stockfish")) else { return };
    let theirs = format!("-engine cmd={} 'option.Debug Log File='", stockfish.display());
    sandbox.run(&format!("tournament -engine cmd=ENGINE {theirs} -each depth=1 -rounds 1 -maxmoves 1"));
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn giveaway_castles_and_suicide_counts_pieces_at_stalemate() {
    let castles = |variant: &str| {
        let position = "position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1";
        let setting = format!("setoption name UCI_Variant value {variant}\n{position}\ngo perft 1\nisready");
        Dialogue::new().ask(setting, "readyok").contains("e1g1")
    };
    assert_eq!(["giveaway", "antichess", "suicide"].map(castles), [true, false, false]);

    // White has no move, and more pieces.
    let sandbox = Sandbox::new();
    for (variant, result) in [("Antichess", "1-0"), ("Giveaway", "1-0"), ("Suicide", "0-1")] {
        let game = |result: &str| {
            format!(
                "[White \"a\"]\n[Black \"b\"]\n[Result \"{result}\"]\n[Variant \"{variant}\"]\n[FEN \"8/8/8/p7/P7/P7/8/8 w - - 0 1\"]\n\n{result}\n"
            )
        };
        sandbox.write("right.pgn", game(result));
        sandbox.write("wrong.pgn", game(&result.chars().rev().collect::<String>()));
        assert_has(&sandbox.run("analyze right.pgn --verify --strict"), &variant.to_lowercase());
        sandbox.refuses("analyze wrong.pgn --verify --strict", "wrong.pgn");
    }
}
