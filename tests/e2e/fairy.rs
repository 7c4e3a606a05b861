//! Fairy pieces and other boards, through the whole lab and against other programs.

use crate::outside;
use crate::sandbox::{Dialogue, Sandbox, assert_has};

const CAMEL: &str = include_str!("../../configs/variants/camel-chess.ini");

#[test]
fn a_run_goes_to_its_report_and_its_games_verify() {
    let sandbox = Sandbox::new();
    let said =
        sandbox.run("run --weights equal --search plain --variant capablanca --features material,mobility --games 120 --depth 1 --out run");
    assert_has(&said, "What wins in capablanca");
    assert_eq!(sandbox.games("run/games.pgn")[0]["Variant"], "capablanca");

    sandbox.run("analyze run/games.pgn --verify --strict --positions --out again");
    assert_has(&sandbox.read("again/report.html"), "archbishop");

    sandbox.write("wrong.pgn", "[Variant \"capablanca\"]\n[White \"a\"]\n[Black \"b\"]\n\n1. Ad3 e5 2. Ad6 1-0\n");
    sandbox.refuses("analyze wrong.pgn --verify --strict", "Ad6");
}

#[test]
fn fairy_stockfish_plays_new_variants_with_no_illegal_move() {
    let (sandbox, Some(peer)) = (Sandbox::new(), outside::program("fairy-stockfish")) else { return };
    let plays_cleanly = |variant: &str, protocol: &str| {
        let engines = format!("-engine cmd=ENGINE -engine cmd={} -each depth=2 proto={protocol}", peer.display());
        let games = "-rounds 1 -openings plies=2 -srand 1 -maxmoves 60 -pgnout file=games.pgn";
        assert_has(&sandbox.run(&format!("tournament {variant} {engines} {games}")), "Faults: none");
    };

    let names =
        "capablanca knightmate losalamos amazon shatranj makruk seirawan shako courier grand minishogi shogi xiangqi";
    for name in names.split(' ') {
        plays_cleanly(&format!("-variant {name}"), "uci");
    }
    for name in ["capablanca", "xiangqi"] {
        plays_cleanly(&format!("-variant {name}"), "xboard");
    }

    assert_eq!(sandbox.games("games.pgn").len(), 30);
    sandbox.run("analyze games.pgn --verify --strict");
}

#[test]
fn a_new_piece_is_described_and_played_sensibly_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("camel.ini", CAMEL);
    let said = sandbox.run("variants check camel.ini --games 4");
    assert_has(&said, "10 files");

    let engines = "-engine cmd=ENGINE name=full depth=3 -engine cmd=ENGINE name=blind depth=1 option.Features=none";
    sandbox.run(&format!(
        "tournament -variant-file camel.ini {engines} -rounds 2 -openings plies=2 -pgnout file=games.pgn"
    ));
    for game in sandbox.games("games.pgn") {
        assert_eq!(game["Result"], if game["White"] == "full" { "1-0" } else { "0-1" });
    }
}

#[test]
fn xboard_is_told_the_board_and_the_pieces() {
    let sandbox = Sandbox::new();
    sandbox.write("camel.ini", CAMEL);
    let mut engine = Dialogue::new();
    engine.ask("xboard\nprotover 2", "feature done=1");

    let path = sandbox.path("camel.ini");
    let said = engine.ask(format!("option VariantPath={}\nnew\nvariant camel-chess\nping 1", path.display()), "pong 1");
    for line in [") 10x8+0_fairy rnlbqkblnr/", "piece L& CW\n", "piece K& KisO3\n"] {
        assert_has(&said, line);
    }

    // On a board of ten ranks the protocol counts them from 0.
    let mate = "new\nvariant xiangqi\nforce\nsetboard 3k5/9/9/9/9/9/9/9/R8/4K4 b - - 0 1\nusermove d9d8\nsd 4\ngo";
    assert_has(&engine.ask(mate, "1-0"), "move a1d1\n");
}

#[test]
fn data_weights_and_a_network_are_made_and_used() {
    let sandbox = Sandbox::new();
    sandbox.run("datagen --variant minishogi --nodes 50 --games 150 --out data");
    assert_has(&sandbox.run("tune data --epochs 1 --out weights.toml"), "gold");
    sandbox.run("train data --hidden 64 --epochs 1 --policy --out shogi.net");

    for (option, file, note) in
        [("Weights", "weights.toml", "weights.toml"), ("NNModelPath", "shogi.net", "network of 64")]
    {
        let load = format!("setoption name {option} value {}\ngo depth 6", sandbox.path(file).display());
        assert_has(
            &Dialogue::new().ask(format!("setoption name UCI_Variant value minishogi\n{load}"), "bestmove"),
            note,
        );
        assert_has(&Dialogue::new().ask(load, "bestmove"), "minishogi");
    }
}

#[test]
fn the_list_says_which_sections_play_and_why_the_others_do_not() {
    let sandbox = Sandbox::new();
    sandbox.write("mixed.ini", format!("{CAMEL}[walls:chess]\nwallingRule = duck\n"));
    let said = sandbox.all_output("variants --variant-file mixed.ini");
    for words in ["camel", "mixed.ini:10: the rule 'wallingRule' is not supported", "1 of the file's 2 sections"] {
        assert_has(&said, words);
    }

    sandbox.refuses("run --variant janggimodern", "janggimodern cannot be played: the rule");
}
