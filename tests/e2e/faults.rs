//! Engines that misbehave.
#![cfg(unix)]

use crate::sandbox::{Sandbox, assert_has, peer_script, python, wait_until};

/// The `-engine` flag of a mock, or `None` without Python.
pub(crate) fn mock(arguments: &str) -> Option<String> {
    Some(format!(
        "-engine name=mock 'cmd={}' 'arg={}' {}",
        python("chess")?.display(),
        peer_script("mock_engine.py").display(),
        arguments.split(' ').map(|word| format!("arg={word}")).collect::<Vec<_>>().join(" ")
    ))
}

const REST: &str = "-engine cmd=ENGINE name=sound -pgnout file=games.pgn";

#[test]
fn a_fault_costs_one_game_and_gives_its_reason() {
    for (fault, limit, termination, words) in [
        ("crash", "depth=2", "abandoned", "White disconnects"),
        ("hang", "depth=2", "stalled connection", "White's connection stalls"),
        ("flood", "depth=2", "stalled connection", "White's connection stalls"),
        ("hang", "tc=1.5 depth=2", "time forfeit", "White loses on time"),
        ("illegal", "depth=2", "illegal move", "White makes an illegal move: a1h8"),
        ("twice", "depth=2", "illegal move", "White makes an illegal move: a2a3"),
    ] {
        let (sandbox, Some(mock)) = (Sandbox::new(), mock(&format!("{fault} once=marker"))) else { return };
        let report =
            sandbox.run(&format!("tournament {mock} {REST} -each {limit} -rounds 2 -maxmoves 3 -ping-ms 1500"));
        let games = sandbox.games("games.pgn");
        assert_eq!((games[0]["Result"].as_str(), games[0]["Termination"].as_str()), ("0-1", termination), "{fault}");
        assert_has(&games[0]["text"], words);
        assert!(
            games.len() == 4
                && games[1..].iter().all(|game| ["adjudication", "normal"].contains(&game["Termination"].as_str())),
            "{fault}"
        );
        assert_has(&report, &format!("Faults\n       1  mock: {termination}"));
        assert_has(&sandbox.run("analyze games.pgn --verify --strict"), "decided by an engine's fault");
    }
}

#[test]
fn bytes_that_are_not_text_cost_nothing() {
    let (sandbox, Some(mock)) = (Sandbox::new(), mock("binary")) else { return };
    assert_has(&sandbox.run(&format!("tournament {mock} {REST} -each depth=1 -rounds 1 -maxmoves 4")), "Faults: none");
}

#[test]
fn an_engine_that_fails_every_game_stops_the_run() {
    let (sandbox, Some(mock)) = (Sandbox::new(), mock("crash")) else { return };
    sandbox.refuses(
        &format!("tournament {mock} {REST} -each depth=1 -rounds 1000"),
        "engine mock failed 5 games in a row",
    );
    assert_eq!(sandbox.games("games.pgn").len(), 5);
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_is_left_behind() {
    let is_gone =
        |pid: &str| std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "));
    for fault in ["stubborn", "hang"] {
        let (sandbox, Some(mock)) = (Sandbox::new(), mock(&format!("{fault} pids=pids once=thinking"))) else { return };
        let mut harness = sandbox.spawn(&format!("tournament {mock} {REST} -each depth=1 -rounds 1 -maxmoves 2"));
        if fault == "hang" {
            wait_until("the engine hangs", || sandbox.path("thinking").exists());
            harness.kill().unwrap();
        }
        assert_eq!(harness.wait().unwrap().success(), fault == "stubborn");
        assert_eq!(sandbox.read("pids").lines().count(), 4);
        wait_until("the engines and their children are gone", || sandbox.read("pids").lines().all(is_gone));
    }
}

#[test]
fn trouble_at_the_start_is_an_error_before_any_game() {
    let (sandbox, Some(late)) = (Sandbox::new(), mock("late")) else { return };
    sandbox.refuses(&format!("tournament -engine cmd=./nowhere/engine {REST} -each depth=1"), "./nowhere/engine");
    sandbox.refuses(
        &format!("tournament -engine cmd=true {REST} -each depth=1"),
        "exited before it had introduced itself",
    );
    sandbox.refuses(&format!("tournament {late} {REST} -each depth=1 -startup-ms 300"), "allow more start-up time");
    let script = format!(
        "ulimit -n 64; exec \"$0\" tournament -engine -engine -each cmd={} depth=1 -rounds 100 -concurrency 50",
        crate::sandbox::ENGINE
    );
    assert_has(
        &String::from_utf8_lossy(
            &sandbox
                .shell(&script.replace("-engine -engine", "-engine name=a -engine name=b"))
                .output()
                .unwrap()
                .stderr,
        ),
        "open files, and the limit is 64",
    );
    assert!(!sandbox.path("games.pgn").exists());
    assert_has(
        &sandbox.run(&format!("tournament {late} {REST} -each depth=1 -startup-ms 30000 -rounds 1 -maxmoves 1")),
        "Faults: none",
    );
}

#[test]
fn a_fallen_flag_loses_only_to_a_side_that_could_win() {
    for (variant, fen, result) in [
        ("chess", "4k3/8/8/8/8/8/8/Q3K3 w - -", "1/2-1/2"),
        ("chess", "n3k3/8/8/8/8/8/P7/4K3 w - -", "0-1"),
        ("koth", "4k3/8/8/8/8/8/8/Q3K3 w - -", "0-1"),
    ] {
        let (sandbox, Some(mock)) = (Sandbox::new(), mock("hang")) else { return };
        sandbox.write("start.epd", fen);
        sandbox.run(&format!(
            "tournament {mock} {REST} -each tc=0.05 -variant {variant} -rounds 1 -games 1 -openings file=start.epd"
        ));
        let game = &sandbox.games("games.pgn")[0];
        assert_eq!((game["Result"].as_str(), game["Termination"].as_str()), (result, "time forfeit"), "{fen}");
    }
}

#[test]
fn an_overdrawn_clock_is_never_sent_as_negative() {
    let (sandbox, Some(mock)) = (Sandbox::new(), mock("slow")) else { return };
    let report = sandbox.run(&format!("tournament {mock} {REST} -each tc=0.1 timemargin=30000 -rounds 1 -games 1 -maxmoves 2 -log file=log engine=true"));
    assert_has(&report, "Faults: none");
    assert!(sandbox.read("log").contains("go wtime 1 ") && !sandbox.read("log").contains("time -"));
}
