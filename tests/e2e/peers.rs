//! Other people's programs as clients, referees and opponents.

use std::process::Command;

use assay_rules::Variant;

use crate::outside;
use crate::sandbox::{ENGINE, Sandbox, assert_has, browser, peer_script, python, succeeds};

/// The variants that other programs know.
fn public_variants() -> impl Iterator<Item = &'static Variant> {
    Variant::all().iter().filter(|variant| !variant.has_draft())
}

#[test]
fn python_chess_replays_our_games_and_agrees_on_their_results() {
    let (sandbox, Some(python)) = (Sandbox::new(), python("chess")) else { return };
    let mut referee = Command::new(python);
    referee.arg(peer_script("python_chess.py")).arg("replay");
    for variant in public_variants().map(Variant::name) {
        for (number, agents) in
            ["--white random --black random", "--white classic --black mobility --swap"].iter().enumerate()
        {
            let file = format!("{variant}-{number}.pgn");
            sandbox
                .write(&file, sandbox.run(&format!("match --variant {variant} {agents} --games 10 --max-plies 400")));
            referee.arg(sandbox.path(&file));
        }
    }

    assert_eq!(succeeds(&mut referee).trim(), (20 * public_variants().count()).to_string());
    sandbox.run("analyze . --verify --strict");
}

#[test]
fn python_chess_drives_the_engine_through_every_variant() {
    let Some(python) = python("chess") else { return };
    for protocol in ["uci", "xboard"] {
        let results =
            succeeds(Command::new(&python).arg(peer_script("python_chess.py")).args(["drive", protocol, ENGINE]));
        assert_eq!(results.lines().count(), public_variants().count());
    }
}

#[test]
fn pgn_extract_reads_our_games() {
    let (sandbox, Some(extract)) = (Sandbox::new(), outside::program("pgn-extract")) else { return };
    for variant in ["chess", "chess960"] {
        sandbox.run(&format!(
            "run --weights equal --search plain --features classic --variant {variant} --games 30 --out {variant}"
        ));
        let file = format!("{variant}/games.pgn");
        let copied = succeeds(Command::new(&extract).arg("--quiet").arg(sandbox.path(&file)));
        assert_eq!(copied.matches("[Event ").count(), sandbox.games(&file).len());
    }
}

#[test]
fn xboard_finishes_games_against_another_engine() {
    let (sandbox, [Some(xvfb), Some(xboard), Some(opponent)]) =
        (Sandbox::new(), ["xvfb-run", "xboard", "fairy-stockfish"].map(outside::program))
    else {
        return;
    };

    for variant in ["normal", "crazyhouse"] {
        let mut command = Command::new("timeout");
        command
            .arg("120")
            .arg(&xvfb)
            .arg("--auto-servernum")
            .arg(&xboard)
            .args(["-fcp", ENGINE, "-scp"])
            .arg(&opponent);
        command.args("-matchGames 1 -depth 3 -tc 5 -xponder -xanimate -popupExitMessage false -saveSettingsOnExit false -soundMove".split(' ')).arg("");
        succeeds(
            command
                .args(["-variant", variant, "-saveGameFile", "games.pgn"])
                .env("HOME", sandbox.path(""))
                .current_dir(sandbox.path("")),
        );
    }

    let games = sandbox.games("games.pgn");
    assert!(
        games.len() == 2
            && games.iter().all(|game| game["White"].starts_with("assay")
                && game["Result"] != "*"
                && !game["text"].contains("orfeit")
                && !game["text"].contains("False")),
        "{games:?}"
    );
    sandbox.run("analyze games.pgn --verify --strict");
}

#[test]
fn uci_and_xboard_engines_meet_in_every_variant() {
    let sandbox = Sandbox::new();
    let plays_cleanly = |variant: &str, opponent: &str| {
        let report = sandbox.run(&format!("tournament -variant {variant} -engine cmd=ENGINE -engine {opponent} -each depth=2 -rounds 1 -openings plies=3 -srand 1 -maxmoves 60 -pgnout file=games.pgn"));
        assert_has(&report, "Faults: none");
    };

    for variant in Variant::all().iter() {
        plays_cleanly(variant.name(), "cmd=ENGINE proto=xboard option.Hash=1 option.Seed=2 tc=40/100");
    }

    let [Some(fairy), Some(fairymax), Some(sjeng)] = ["fairy-stockfish", "fairymax", "sjeng"].map(outside::program)
    else {
        return;
    };

    for variant in public_variants().filter(|variant| !variant.has_explosions()) {
        plays_cleanly(variant.name(), &format!("cmd={}", fairy.display()));
    }

    for (variant, engine) in [("crazyhouse", &fairy), ("chess", &fairymax), ("antichess", &sjeng)] {
        // Sjeng does not keep to a depth, so these have a clock too. It hangs once that has run down.
        plays_cleanly(variant, &format!("cmd={} proto=xboard tc=10/1 timemargin=30000", engine.display()));
    }

    sandbox.refuses(
        &format!("tournament -variant atomic -engine cmd=ENGINE -engine cmd={} -each depth=1", fairy.display()),
        "does not play atomic",
    );

    // Fairy-Max has no `setboard`, and is given its position with `edit`.
    sandbox.write("start.epd", "6k1/5ppp/8/8/8/8/r4PPP/6K1 b - -");
    let report = sandbox.run(&format!("tournament -engine cmd=ENGINE -engine cmd={} proto=xboard -each depth=4 -rounds 1 -games 1 -openings file=start.epd", fairymax.display()));
    assert_has(&report, "0-1 {Black mates}");
}

#[test]
fn the_report_works_in_chromium() {
    let (sandbox, Some(mut browser)) = (Sandbox::new(), browser("browser.py")) else { return };
    let sample = std::fs::read_to_string(outside::repository().join("pgn/sample.pgn")).unwrap();
    sandbox.write("games.pgn", sample.replace("king_safety", "<script>alert(1)</script>"));
    sandbox.run("analyze games.pgn --out report");
    succeeds(browser.arg(sandbox.path("report/report.html")));
}
