//! Odd but ordinary files.

use std::process::Command;

use crate::sandbox::{Sandbox, assert_has, peer_script, python, succeeds};

const HEAD: &str = "[Event \"e\"]\n[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n";
const MATCH: &str = "tournament -engine name=a -engine name=b -each cmd=ENGINE depth=1 option.Hash=1 -maxmoves 3 -pgnout file=games.pgn";

/// Games as servers and editors write them.
fn odd_games() -> Vec<String> {
    let tags = [
        "[Event \"again\"]",
        "[Result \"1-0\"]",
        "[White \"second thoughts\"]",
        "[Annotator \"never closed]",
        "[Opening no quotes]",
        "[Time Control \"5+3\"]",
        "[Round \"\"]",
        "[Link \"https://example.org/a?b=[c]\"]",
        "[Variant \"Standard\"]",
        "[Variant \"From Position\"]\n[FEN \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1\"]",
        "[Variant \"Three-check\"]",
        "[Variant \"King of the Hill\"]",
        "[Variant \"wild/0\"]",
        "[Variant \"normal\"]",
        "[Variant \"Fischerandom\"]",
        "[SetUp \"1\"]\n[FEN \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -\"]",
        "% an escape line\n[Round \"1\"]",
        "; a comment line\n[Round \"1\"]",
    ];
    let moves = [
        "1.e4 e5 2.Nf3 1-0",
        "1. e4 1... e5 2. Nf3 1-0",
        "e4 e5 Nf3",
        "1.\u{a0}e4\u{a0}e5 2.\u{a0}Nf3 {x}\u{a0}1-0",
        "{before} 1. e4 $1 e5!? (1... c5 {a} (1... e6)) 2. Nf3 {after} 1-0",
        "1. e4 ; to the end of the line {\ne5 2. Nf3 1-0",
        "1. e4\n% an escape line\ne5 2. Nf3 1-0",
        "1. e4 {[%clk 0:01:00]\n\n[not a tag]} e5 2. Nf3 1-0",
        "1. e2-e4 e7-e5 2. Ng1-f3+ 1-0",
        "1. e4 e5 2. Nf3 {a resigns} 1-0 {the end}",
    ];

    let with_tags = tags.map(|tag| format!("{HEAD}{tag}\n\n1. e4 e5 2. Nf3 1-0\n"));
    let with_moves = moves.map(|moves| format!("{HEAD}\n{moves}\n"));
    let with_preambles = ["; a remark\n", "% a remark\n", "\u{feff}", "\n\n\n"]
        .map(|text| format!("{text}{HEAD}\n1. e4 e5 2. Nf3 1-0\n"));
    [&with_tags[..], &with_moves, &with_preambles].concat()
}

#[test]
fn where_python_chess_reads_a_game_so_do_we() {
    let (sandbox, Some(python)) = (Sandbox::new(), python("chess")) else { return };
    for game in odd_games() {
        sandbox.write("in.pgn", format!("{game}\n{HEAD}\n1. d4 1-0\n"));
        let theirs =
            succeeds(Command::new(&python).arg(peer_script("python_chess.py")).arg("read").arg(sandbox.path("in.pgn")));
        assert_eq!(theirs.lines().count(), 2, "{game}");

        let text = sandbox.read("in.pgn");
        let mut games = assay_pgn::Games::new(text.as_bytes());
        let mut ours = String::new();
        while let Some(raw) = games.next_game() {
            assert_eq!(raw.problem(), None, "{game}");
            ours += &format!("{} {}\n", raw.tag("White").unwrap(), raw.plies());
        }
        assert_eq!(ours, theirs, "{game}");
        sandbox.run("analyze in.pgn --verify --strict");
    }
}

#[test]
fn byes_and_unknown_players_are_not_rated() {
    let sandbox = Sandbox::new();
    let against_nobody = HEAD.replace("\"b\"", "\"?\"");
    sandbox.write("in.pgn", format!("{HEAD}\n1. e4 1-0\n\n{against_nobody}\n1-0\n\n{against_nobody}\n1. d4 1-0\n"));
    sandbox.run("analyze in.pgn --out out");
    let results = sandbox.json("out/results.json");
    assert!(
        results["leaderboard"].as_array().unwrap().iter().all(|row| row["name"] != "?" && row["games"] == 1),
        "{results}"
    );
}

#[test]
fn atomic960_is_atomic_from_a_chess960_start() {
    let sandbox = Sandbox::new();
    let tags = "[Variant \"Atomic960\"]\n[FEN \"rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w HAha - 0 1\"]";
    sandbox.write("in.pgn", format!("{HEAD}{tags}\n\n1. O-O e5 2. d4 exd4 3. e4 1-0\n"));
    assert_has(&sandbox.run("analyze in.pgn --verify --strict"), "in atomic");
}

#[test]
fn books_are_read_as_people_write_them() {
    let sandbox = Sandbox::new();
    let fen = "[FEN \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1;\"]";
    let over = "1. f3 e5 2. g4 Qh4# *";
    for book in [
        "1. e4 e5\n\n1. d4 d5\n".into(),
        format!("{fen}\n\n1. e4 e5 *\n\n{fen}\n\n1. d4 d5 *\n"),
        format!("1. e4 e5 *\n\n{over}\n\n1. d4 d5 *\n"),
    ] {
        sandbox.write("book.pgn", &book);
        let said = sandbox.all_output(&format!("{MATCH} append=false -openings file=book.pgn"));
        let starts: Vec<String> = sandbox.games("games.pgn").iter().map(|game| game["text"][..26].into()).collect();
        assert_eq!([&starts[0], &starts[2]], ["1. e4 {book} 1... e5 {book", "1. d4 {book} 1... d5 {book"], "{book}");
        assert_eq!(said.contains("skipped 1 opening in book.pgn"), book.contains(over), "{said}");
    }
    sandbox.refuses(&format!("{MATCH} -openings file=book.pgn -strict"), "line 3");
}

#[test]
fn a_rule_files_value_ends_before_its_comment() {
    let sandbox = Sandbox::new();
    let rules = |remark: &str| {
        sandbox.write(
            "v.ini",
            format!("[hill:chess]\nflagPiece = k{remark}\nflagRegionWhite = d4\nflagRegionBlack = d4\n"),
        );
        sandbox.run("variants --variant-file v.ini")
    };
    assert_eq!(rules("  # note"), rules(""));
    assert_has(&rules(""), "\nhill ");
}

#[test]
fn the_results_of_thirty_factors_and_a_hundred_thousand_games_stay_small() {
    let names: Vec<String> = (0..30).map(|factor| format!("factor_number_{factor}")).collect();
    let mut random = assay_common::Rng::new(1);
    let mut pgn = String::new();
    for pair in 0..50_000 {
        let mut agents = [(); 2].map(|()| {
            let bits = format!("{:030b}", random.below(1 << 30));
            let chosen = names.iter().zip(bits.chars()).filter(|both| both.1 == '1').map(|both| both.0.as_str());
            (assay_pgn::tags::agent_name(chosen), bits)
        });
        for _ in 0..2 {
            let [(white, white_bits), (black, black_bits)] = &agents;
            let result = ["1-0", "0-1", "1/2-1/2"][random.below(3)];
            pgn += &format!(
                "[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n[AssayPair \"{pair}\"]\n[AssayStage \"screen\"]\n\
                 [AssayFactors \"{}\"]\n[WhiteFactors \"{white_bits}\"]\n[BlackFactors \"{black_bits}\"]\n\n{result}\n\n",
                names.join(",")
            );
            agents.reverse();
        }
    }

    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", pgn);
    sandbox.run("analyze in.pgn --out out");
    assert!(sandbox.read("out/results.json").len() < 10_000_000);
    let results = sandbox.json("out/results.json");
    assert!(
        results["synergies"].as_array().unwrap().len() == 435
            && results["agents"][0].is_object()
            && results["game_list"][0].is_object()
    );
}
