//! Our engine in other people's programs.

use std::process::Command;

use crate::outside;
use crate::sandbox::{Dialogue, ENGINE, Sandbox, assert_has, succeeds};

fn xboard() -> Dialogue {
    let mut engine = Dialogue::new();
    engine.ask("xboard\nprotover 2", "feature done=1");
    engine
}

#[test]
fn antichess_is_offered_under_the_name_that_cutechess_asks_for() {
    let features = Dialogue::new().ask("xboard\nprotover 2", "feature done=1");
    for name in [",antichess,", ",giveaway", ",suicide"].iter() {
        assert_has(&features, name);
    }
    xboard().ask("new\nvariant antichess\nsd 2\nforce\ne2e4\nd7d5\ngo", "move e4d5");
}

#[test]
fn it_claims_no_draw_that_a_gui_would_call_false() {
    let claims = |variant: &str, fen: &str| {
        xboard()
            .ask(format!("new\nvariant {variant}\nforce\nsd 1\nsetboard {fen}\ngo\nping 1"), "pong 1")
            .contains("1/2-1/2")
    };
    assert!(!claims("atomic", "4k3/8/8/8/8/8/8/R3K3 w - - 0 1"));
    assert!(!claims("antichess", "2b5/8/8/8/8/8/8/2B5 w - - 0 1"));
    assert!(claims("normal", "4k3/8/8/8/8/8/4p3/4K3 w - - 0 1"));
}

#[test]
fn xboard_plays_a_rule_files_variant_as_the_manual_says() {
    let (sandbox, [Some(xvfb), Some(xboard)]) = (Sandbox::new(), ["xvfb-run", "xboard"].map(outside::program)) else {
        return;
    };
    sandbox.write("mine.ini", "[slow:chess]\ndoubleStep = false\nnMoveRule = 10\n");
    let mut command = Command::new("timeout");
    command.arg("120").arg(xvfb).arg("--auto-servernum").arg(xboard).args(["-fcp", ENGINE, "-scp", ENGINE]);
    command.args(
        "-firstOptions VariantPath=mine.ini -secondOptions VariantPath=mine.ini -variant slow -xlegal".split(' '),
    );
    command.args(
        "-matchGames 1 -depth 2 -tc 5 -xponder -xanimate -popupExitMessage false -saveSettingsOnExit false".split(' '),
    );
    succeeds(command.args(["-saveGameFile", "games.pgn"]).env("HOME", sandbox.path("")).current_dir(sandbox.path("")));

    let game = &sandbox.games("games.pgn")[0];
    assert!(game["Variant"] == "slow" && game["Result"] != "*" && game["text"].contains("5."), "{game:?}");
    assert!(!game["text"].contains("orfeit") && !game["text"].contains("False"), "{game:?}");
}

#[test]
fn a_text_options_line_leaves_xboard_room_for_a_path() {
    let features = Dialogue::new().ask("xboard\nprotover 2", "feature done=1");
    let line = features.lines().find(|line| line.contains("VariantPath")).unwrap();
    assert_eq!((line.trim_end(), line.len()), ("feature option=\"VariantPath -string \"", 512));
}

#[test]
fn chances_follow_the_score() {
    let chances = |fen: &str| {
        let said = Dialogue::new()
            .ask(format!("setoption name UCI_ShowWDL value true\nposition fen {fen}\ngo depth 4"), "bestmove");
        let numbers = said.rsplit_once(" wdl ").unwrap().1.split(' ').take(3);
        numbers.map(|number| number.parse().unwrap()).collect::<Vec<u32>>()
    };

    let even = chances("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1");
    assert!(even.iter().sum::<u32>() == 1000 && even.iter().all(|&chance| chance > 100), "{even:?}");
    assert!(chances("rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1")[0] > 900);
    assert!(chances("rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - 0 1")[2] > 900);
}

#[test]
fn horde_plays_with_the_colours_swapped() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", "pppppppp/pppppppp/pppppppp/pppppppp/1pp2pp1/8/PPPPPPPP/RNBQKBNR b KQ - 0 1");
    let flags = "-each cmd=ENGINE depth=2 -variant horde -rounds 1 -openings file=book.epd -pgnout file=games.pgn";
    assert_has(&sandbox.run(&format!("tournament -engine name=a -engine name=b {flags}")), "Faults: none");
    assert!(sandbox.games("games.pgn").iter().all(|game| game["PlyCount"].parse::<u32>().unwrap() > 20));
    sandbox.run("analyze games.pgn --verify --strict");
}

#[test]
fn it_stops_whatever_came_while_it_thought() {
    assert!(!xboard().ask("new\nst 1000\ngo\ngo\nforce\nping 1", "pong 1").contains("move "));

    let positions = "position startpos moves e2e4\n".repeat(10_000);
    Dialogue::new().ask(format!("go infinite\n{positions}stop"), "bestmove");
}

/// Debian has no package of it, so even CI runs this only where someone has built it.
#[test]
#[ignore = "needs cutechess-cli on PATH"]
fn cutechess_plays_every_variant_over_both_protocols() {
    let (sandbox, Some(cutechess)) = (Sandbox::new(), outside::program("cutechess-cli")) else { return };
    let variants =
        "standard fischerandom atomic antichess giveaway suicide kingofthehill 3check horde crazyhouse racingkings";
    for variant in variants.split(' ') {
        for seed in 1..=3 {
            let engine = |protocol: &str| {
                format!("-engine cmd={ENGINE} proto={protocol} name={protocol} option.Seed={seed} depth={seed}")
            };
            let flags = format!(
                "-variant {variant} {} {} -each tc=40/600 -games 2 -pgnout games.pgn",
                engine("uci"),
                engine("xboard")
            );
            let said = succeeds(Command::new(&cutechess).args(flags.split(' ')).current_dir(sandbox.path("")));

            assert_eq!(said.matches("Finished game").count(), 2, "{said}");
            for word in ["illegal", "invalid", "false", "disconnect", "stall", "on time", "No result", "Warning"].iter()
            {
                assert!(!said.to_lowercase().contains(&word.to_lowercase()), "{variant}: {said}");
            }
        }
    }
    sandbox.run("analyze games.pgn --verify --strict");
}
