//! Dialogues with the UCI front.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use assay_rules::{Position, Variant};
use proptest::prelude::*;

use crate::outside;
use crate::sandbox::{Dialogue, ENGINE, Sandbox, assert_has, succeeds};

const MATED: &str = "position fen R3k3/8/4K3/8/8/8/8/8 b - - 0 1";

fn best_move(answer: &str) -> &str {
    answer.lines().last().unwrap().split(' ').nth(1).unwrap()
}

#[test]
fn odd_clocks_and_limits_get_a_legal_move() {
    let mut engine = Dialogue::new();
    let start = Position::start(Variant::standard());
    let position = start.after(start.parse_move("e4").unwrap());
    for limits in [
        "wtime 900 btime -35",
        "wtime 0",
        "wtime 100 btime 100 movestogo -3",
        "movestogo -3",
        "depth 0",
        "nodes 0",
        "movetime -1",
        "depth x",
        "btime 50.5 binc 1e30",
    ] {
        let answer = engine.ask(format!("position startpos moves e2e4\ngo {limits}"), "bestmove");
        position.parse_move(best_move(&answer)).unwrap();
    }

    assert_has(&engine.ask("go nodes 5000", "bestmove"), " nodes 5000 ");
    assert_eq!(best_move(&engine.ask("go searchmoves h7h5 depth 3", "bestmove")), "h7h5");
    assert_has(&engine.ask("position fen 5r1k/6pp/7N/3Q4/8/8/8/4K3 w - -\ngo mate 2", "bestmove d5g8"), "score mate 2");
    assert_has(&engine.ask(format!("{MATED}\ngo depth 3"), "bestmove 0000"), "score mate 0");
}

#[test]
fn pondering_and_infinite_searches_wait_to_be_told() {
    let mut engine = Dialogue::new();
    for (commands, release, expected) in [
        ("position startpos\ngo ponder movetime 50", "ponderhit", "bestmove "),
        ("position startpos\ngo ponder wtime 100 btime 100", "stop", "bestmove "),
        (&format!("{MATED}\ngo ponder"), "stop", "bestmove 0000"),
        (&format!("{MATED}\ngo infinite"), "stop", "bestmove 0000"),
    ] {
        engine.send(commands);
        std::thread::sleep(Duration::from_millis(200));
        assert!(!engine.ask("isready", "readyok").contains("bestmove"), "{commands}");
        engine.ask(release, expected);
    }

    engine.ask("position startpos\ngo infinite\nisready", "readyok");
    assert!(!engine.ask("setoption name MultiPV value 3\nstop", "bestmove").contains("multipv 2"));
    assert_has(&engine.ask("go depth 4", "bestmove"), "multipv 3");
    engine.ask("setoption name Threads value 3\ngo depth 9", "bestmove");
    engine.ask("go perft 30\nstop\nisready", "readyok");
    engine.hang_up("go infinite");
}

#[test]
fn variants_their_notation_and_the_extra_commands() {
    let mut engine = Dialogue::new();
    let moves = engine.ask(
        "setoption name UCI_Chess960 value true\nposition fen 6k1/8/8/8/8/8/8/5K1R w H - 0 1\ngo perft 1",
        "Nodes",
    );
    assert!(moves.contains("f1h1: 1") && moves.contains("f1g1: 1"));
    assert_has(&engine.ask("position fen 6k1/8/8/8/8/8/8/5K1R w H - 0 1 moves f1h1\nd", "Key"), "5RK1 b");
    engine.ask(
        "setoption name uci_variant value Crazy-House\nposition fen 4k3/8/8/8/8/8/8/4K3/Np w - - 0 1\ngo perft 1",
        "Nodes searched: 67",
    );
    let trace = engine.ask("setoption name Weights value equal\nsetoption name Features value material,bishop_pair,mobility\nsetoption name Eval_mobility value false\neval", "total");
    assert_has(
        &trace,
        "info string evaluation: 2 features, equal weights\nmaterial 2.000 100.0\nbishop_pair 0.000 0.0\ntotal 100\n",
    );
}

/// A change that is meant to alter the search changes this number, and says so in its commit.
#[test]
fn the_bench_has_its_signature() {
    let said = succeeds(Command::new(ENGINE).args(["bench", "5"]));
    assert_eq!(said.lines().last().unwrap().split(' ').next(), Some("3908"));
}

#[test]
fn a_bad_command_is_reported_and_changes_nothing() {
    let mut engine = Dialogue::new();
    engine.send("position startpos moves e2e4");
    for (command, message) in [
        ("position startpos moves e2e4 e7e5 e1e8", "illegal move 'e1e8'"),
        ("position fen 8/8 w", "bad FEN"),
        ("position", "position needs"),
        ("setoption name Hsah value 1", "did you mean 'Hash'"),
        ("setoption name Hash value 0", "from 1 to"),
        ("setoption name Features value materiel", "did you mean 'material'"),
        ("setoption name UCI_Variant value atomik", "did you mean 'atomic'"),
        ("setoption name Weights value no such.toml", "no such.toml"),
        ("setoption name SyzygyPath value nowhere", "nowhere"),
        ("setoption name BookFile value nothing.bin", "nothing.bin"),
        ("hello", "unknown command 'hello'"),
        (&"x".repeat(3 << 20), "longer-than-1-MB"),
    ] {
        let answer = engine.ask(format!("{command}\nd"), "Key");
        assert!(
            answer.starts_with("info string error: ")
                && answer.contains(message)
                && answer.contains("/4P3/8/PPPP1PPP/RNBQKBNR b"),
            "{answer}"
        );
        assert!(!answer.contains("4p3"));
    }

    engine.ask("go depth 2", "bestmove");
}

#[test]
fn books_are_checked_and_chosen_by_seed() {
    let mut engine = Dialogue::new();
    let sandbox = Sandbox::new();
    let first_move = |engine: &mut Dialogue, seed: u32| {
        engine.ask(format!("setoption name Seed value {seed}\ngo depth 1"), "bestmove")
    };

    engine.send("setoption name OwnBook value true");
    let answers: Vec<String> = (0..20).map(|seed| first_move(&mut engine, seed)).collect();
    assert!(
        answers.iter().all(|answer| answer.contains("book move"))
            && answers.iter().any(|answer| best_move(answer) != best_move(&answers[0]))
    );
    assert_eq!(first_move(&mut engine, 7), answers[7]);

    for (moves, expected) in
        [("1. g4 d5", "book move Grob\nbestmove g2g4"), ("g4 g4", "line 'Grob': illegal move 'g4'")]
    {
        sandbox.write(
            "book.json",
            format!("\u{feff}{{\"format\": 1, \"lines\": [{{\"name\": \"Grob\", \"moves\": \"{moves}\"}}]}}"),
        );
        assert_has(
            &engine.ask(
                format!("setoption name BookFile value {}\ngo depth 1", sandbox.path("book.json").display()),
                "bestmove",
            ),
            expected,
        );
    }

    let Some(book) = outside::shared("data/public/polyglot/lasker-trap.bin") else { return };
    engine.ask(
        format!("setoption name BookFile value {}\nposition startpos moves d2d4 d7d5 c2c4\ngo depth 1", book.display()),
        "bestmove e7e5",
    );
}

#[test]
fn a_damaged_tablebase_gets_a_message_and_the_search_goes_on() {
    let mut engine = Dialogue::new();
    let sandbox = Sandbox::new();
    sandbox.write("KQvK.rtbw", [7; 272]);
    sandbox.write("KQvK.rtbz", [7; 272]);
    let commands = format!(
        "setoption name SyzygyPath value {}\nposition fen k7/8/1K6/8/8/8/8/6Q1 w - -\ngo depth 3",
        sandbox.path("").display()
    );
    assert_has(&engine.ask(commands, "bestmove g1g8"), "Syzygy table is damaged");
}

#[test]
fn lower_skill_loses() {
    let report = Sandbox::new().run("tournament -each cmd=ENGINE nodes=3000 -engine name=full -engine name=weak 'option.Skill Level=3' -rounds 5 -openings plies=2 -srand 1");
    assert_has(&report, "Score of full vs weak: 10 - 0 - 0");
}

#[test]
fn a_socket_serves_both_protocols_on_loopback() {
    let mut server = Command::new(ENGINE).args(["--listen", "0"]).stderr(Stdio::piped()).spawn().unwrap();
    let banner = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let answers = ["uci\nquit\n", "xboard\nping 7\nquit\n", "POST / HTTP/1.1\nuci\n"].map(|commands| {
        let mut client = std::net::TcpStream::connect(banner.strip_prefix("listening on ").unwrap()).unwrap();
        let mut answer = String::new();
        client.write_all(commands.as_bytes()).unwrap();
        client.read_to_string(&mut answer).unwrap();
        answer
    });

    server.kill().unwrap();
    server.wait().unwrap();
    assert_has(&banner, " 127.0.0.1:");
    assert!(answers[0].ends_with("uciok\n") && answers[1] == "pong 7\n" && answers[2].is_empty(), "{answers:?}");
}

#[test]
fn the_manual_has_every_option() {
    let manual = std::fs::read_to_string(outside::repository().join("docs/engine.md")).unwrap();
    for line in Dialogue::new().ask("uci", "uciok").lines().filter_map(|line| line.strip_prefix("option name ")) {
        let name = line.split(" type ").next().unwrap().trim_start_matches("Eval_").trim_start_matches("Search_");
        assert_has(&manual, &format!("`{name}`"));
    }
}

/// Lines that start with a command and go on with words that mean something somewhere, or with any bytes.
pub(crate) fn scripts(commands: &'static str, words: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let pick = |list: &'static str| {
        prop::sample::select(list.split('|').collect::<Vec<_>>()).prop_map(|word| word.as_bytes().to_vec())
    };
    let word = prop_oneof![8 => pick(words), 3 => pick("0|1|2|-1|3|7|99999999999999999999|4294967296|1e400|0.5|nan"), 1 => prop::collection::vec(any::<u8>(), 0..6)];
    let line = (pick(commands), prop::collection::vec(word, 0..5))
        .prop_map(|(command, words)| [vec![command], words].concat().join(&b' '));
    prop::collection::vec(line, 1..40).prop_map(|lines| lines.join(&b'\n'))
}

proptest! {
    #![proptest_config(outside::seeded(150))]

    #[test]
    fn no_input_panics_or_hangs_it(script in scripts(
        "uci|go|go|go depth 3|position|position startpos moves|position startpos moves e2e4|position fen|setoption|setoption name|setoption name MultiPV value|setoption name Skill Level value|setoption name UCI_Variant value|stop|ponderhit|eval|d|ucinewgame|isready",
        "name|value|moves|e2e4|e7e5|N@e4|0000|wtime|btime|winc|movestogo|movetime|depth|nodes|mate|perft|ponder|infinite|searchmoves|atomic|antichess|crazyhouse|racingkings|horde|3check|Random|OwnBook|true|8/8/8/8/8/8/8/8|k7/8/8/8/8/8/8/K6q|w|b|-|KQkq|3+3",
    )) {
        let mut engine = Dialogue::new();
        engine.send(script);
        engine.ask("stop\nsetoption name marker\nstop", "info string error: unknown option 'marker'");
        engine.hang_up("quit");
    }
}
