//! False findings.

use super::{build, stop_after};
use crate::faults::mock;
use crate::outside;
use crate::sandbox::{ASSAY, Dialogue, Owned, Sandbox, assert_has, succeeds, wait_until};

const TWO: &str = "tournament -engine name=a -engine name=b -each cmd=ENGINE option.Hash=1";

#[test]
fn repeated_games_give_no_verdict_and_the_advice_gives_one() {
    let sandbox = Sandbox::new();
    let line = "tournament -variant kingofthehill -engine name=a nodes=200 -engine name=b nodes=250 \
                -each cmd=ENGINE option.Hash=1 -repeat -sprt elo0=0 elo1=10 -maxmoves 40";
    let output = sandbox.assay(line).output().unwrap();
    assert!(!output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("was accepted"));
    assert_has(&String::from_utf8_lossy(&output.stderr), "add `-openings format=random`");
    assert_has(
        &sandbox.run(&format!("{} -openings format=random -srand 1", line.replace("elo1=10", "elo1=60"))),
        "H0 was accepted",
    );
}

#[test]
fn many_games_without_repeat_are_many_openings() {
    let sandbox = Sandbox::new();
    for (dialect, openings) in [("fastchess", 10), ("cutechess", 20)] {
        let flags =
            "-games 10 -rounds 2 -maxmoves 4 -openings format=random -srand 1 -pgnout file=games.pgn append=false";
        sandbox.run(&format!("{TWO} depth=1 -dialect {dialect} {flags}"));
        let opening = |game: &crate::sandbox::Tags| game["text"].rsplit_once("{book}").unwrap().0.to_owned();
        let games = sandbox.games("games.pgn");
        assert_eq!(
            (games.len(), std::collections::BTreeSet::from_iter(games.iter().map(opening)).len()),
            (20, openings)
        );
    }
}

#[test]
fn each_loses_to_engine_with_a_warning_and_wins_under_a_peers_name() {
    let sandbox = Sandbox::new();
    let engine = crate::sandbox::ENGINE;
    let flags = format!(
        "-engine name=a depth=2 -engine name=b -each cmd={engine} depth=1 -rounds 1 -maxmoves 2 -pgnout file=games.pgn append=false"
    );
    assert_has(&sandbox.all_output(&format!("tournament {flags}")), "-each and -engine number 1 both set depth");
    assert_eq!(sandbox.games("games.pgn")[0]["AssayLimits"], "depth 1 against depth 2");

    std::os::unix::fs::symlink(ASSAY, sandbox.path("fastchess")).unwrap();
    succeeds(&mut sandbox.shell(&format!("./fastchess {flags}")));
    assert_eq!(sandbox.games("games.pgn")[0]["AssayLimits"], "depth 1");
}

#[test]
fn a_changed_engine_book_or_weights_file_is_not_pooled() {
    let tournament = "tournament -engine name=a cmd=./engine option.Weights=w.toml -engine name=b cmd=ENGINE -each depth=1 \
                      -openings file=book.pgn -rounds 2 -sprt elo0=0 elo1=5 -maxmoves 4 -pgnout file=run/games.pgn";
    let experiment = "run run.toml --openings book.pgn --depth 1 --games 8 --max-plies 8 --out run";
    let tuning = "optimize --engine ./engine --option Weights=w.toml --tune 'Skill Level' --openings book.pgn --depth 1 --games 8 --max-plies 8 --out run";

    for line in [tournament, experiment, tuning] {
        for (file, cause) in [("engine", "its program"), ("w.toml", "w.toml"), ("book.pgn", "book")] {
            let sandbox = Sandbox::new();
            build(&sandbox, "engine", "first");
            std::fs::create_dir(sandbox.path("run")).unwrap();
            sandbox.write("w.toml", "format = 1\nvariant = 'chess'\n");
            sandbox.write("book.pgn", "1. e4 *\n\n1. d4 *\n\n");
            sandbox.write(
                "run.toml",
                "engine = { cmd = './engine', options = { Weights = 'w.toml' } }\nfactors = [{ option = 'OwnBook' }]",
            );
            sandbox.run(line);
            stop_after(&sandbox, "run/games.pgn", 2);

            sandbox.write(file, sandbox.read(file) + if file == "book.pgn" { "1. c4 *\n" } else { "# second\n" });
            sandbox.refuses(line, cause);
            sandbox
                .refuses(line, if line == tournament { "name another -pgnout file" } else { "choose another --out" });
            assert_eq!(sandbox.games("run/games.pgn").len(), 2);
        }
    }
}

#[test]
fn a_finished_run_says_that_nothing_was_played_by_the_new_build() {
    let sandbox = Sandbox::new();
    build(&sandbox, "engine", "first");
    sandbox.write(
        "run.toml",
        "engine = { cmd = './engine' }\nfactors = [{ option = 'OwnBook' }]\ndepth = 1\ngames = 4\nmax_plies = 8",
    );
    sandbox.run("run run.toml");
    build(&sandbox, "engine", "second");
    let said = sandbox.all_output("run run.toml");
    assert!(said.contains("nothing was played") && said.contains("engine engine has changed: its program"), "{said}");
}

#[test]
fn a_file_that_the_engine_writes_is_no_change() {
    let (sandbox, Some(mock)) = (Sandbox::new(), mock("none")) else { return };
    sandbox.write("engine", format!("#!/bin/sh\ndate +%N >> \"$1\"\nexec '{}'\n", crate::sandbox::ENGINE));
    succeeds(&mut sandbox.shell("chmod +x engine"));
    let line = format!(
        "tournament {mock} -engine cmd=./engine arg=diary restart=on -each depth=1 -rounds 2 -maxmoves 2 -out run"
    );
    for _ in 0..3 {
        sandbox.run(&line);
        stop_after(&sandbox, "run/games.pgn", 2);
    }
}

#[test]
fn a_suspension_forfeits_no_game() {
    let (sandbox, Some(mock)) = (Sandbox::new(), mock("hang once=thinking")) else { return };
    let line =
        format!("tournament {mock} -engine cmd=ENGINE -each tc=3 depth=1 -rounds 1 -maxmoves 2 -pgnout file=games.pgn");
    let mut harness = Owned(sandbox.spawn(&line));
    wait_until("the engine thinks", || sandbox.path("thinking").exists());
    succeeds(&mut sandbox.shell(&format!("kill -TSTP {0}; kill -STOP {0}; sleep 3.5; kill -CONT {0}", harness.0.id())));

    assert!(harness.0.wait().unwrap().success());
    assert_eq!(
        Vec::from_iter(sandbox.games("games.pgn").iter().map(|game| game["Termination"].clone())),
        ["adjudication"; 2]
    );
}

#[test]
fn a_refused_option_is_an_error_before_any_game() {
    let sandbox = Sandbox::new();
    sandbox.write("bad", "not what it should be");
    for option in ["Weights", "NNModelPath"] {
        sandbox.refuses(&format!("{TWO} depth=1 option.{option}=bad -pgnout file=games.pgn"), "bad");
        assert!(!sandbox.path("games.pgn").exists(), "{option}");
    }
}

#[test]
fn a_features_factor_does_not_switch_the_network() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "run.toml",
        "weights = 'tuned'\nfactors = [{ option = 'Eval_pins' }]\ndepth = 1\ngames = 2\nmax_plies = 8",
    );
    sandbox.run("run run.toml --out run");
    assert!(sandbox.games("run/games.pgn").iter().all(|game| game["AssayOptions"].contains("UseNN=false")));
}

#[test]
fn every_techniques_default_is_the_truth_in_every_variant() {
    let options = Dialogue::new().ask("uci", "uciok");
    let switches = options.lines().filter(|line| line.contains(" Search_"));
    let to_defaults: String = switches
        .map(|line| line.replacen("option", "setoption", 1).replace("type check default", "value") + "\n")
        .collect();

    for variant in ["antichess", "3check", "chess"] {
        let nodes = |settings: &str| {
            let said = Dialogue::new()
                .ask(format!("setoption name UCI_Variant value {variant}\n{settings}go depth 9"), "bestmove");
            said.rsplit_once(" nodes ").unwrap().1.split(' ').next().unwrap().to_owned()
        };
        assert_eq!(nodes(""), nodes(&to_defaults), "{variant}");
        assert_ne!(nodes(""), nodes("setoption name Search_quiescence value false\n"), "{variant}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn two_threads_get_two_cores() {
    let sandbox = Sandbox::new();
    sandbox.write("engine", format!("#!/bin/sh\nnproc >> cores\nexec '{}'\n", crate::sandbox::ENGINE));
    let usable: usize = succeeds(&mut sandbox.shell("chmod +x engine; nproc")).trim().parse().unwrap();
    for threads in [1, 2] {
        sandbox
            .run(&format!("{TWO} cmd=./engine depth=1 option.Threads={threads} -use-affinity -rounds 1 -maxmoves 1"));
        assert_eq!(sandbox.read("cores").lines().last().unwrap(), usable.min(threads).to_string());
    }
}

#[test]
fn an_engine_with_other_rules_is_found_out_by_its_perft() {
    let (sandbox, Some(fairy)) = (Sandbox::new(), outside::program("fairy-stockfish")) else { return };
    sandbox.write("v.ini", "[far:chess]\ndoubleStepRegionWhite = *2 *3\ndoubleStepRegionBlack = *7 *6\n");
    let line = format!(
        "tournament -engine cmd=ENGINE -engine cmd={} -each depth=1 -variant-file v.ini -rounds 1",
        fairy.display()
    );
    sandbox.refuses(&line, "plays far by other rules");
}

#[test]
fn many_forfeits_put_a_warning_beside_the_elo() {
    let (sandbox, Some(mock)) = (Sandbox::new(), mock("illegal")) else { return };
    let said = sandbox.all_output(&format!(
        "tournament {mock} -engine cmd=ENGINE -each depth=1 -rounds 2 -openings format=random -out run"
    ));
    assert_has(&said, "mock forfeited 4 of 4 games");

    let results = sandbox.json("run/results.json");
    assert_has(&results["warnings"].to_string(), "fault");
    assert_has(&sandbox.read("run/report.md"), "go depth 1");
    sandbox.refuses("analyze run/games.pgn --no-forfeits", "none of the 4 games passes the filters");
}

#[test]
fn an_exact_tie_goes_to_the_smaller_set() {
    let sandbox = Sandbox::new();
    sandbox.write("run.toml", "factors = [{ option = 'UCI_ShowWDL' }]\nengine = { options = { Seed = 1 } }");
    let said = sandbox.run("run run.toml --games 100 --max-plies 100 --out run").replace("\n  ", " ");
    let recommendation = said.lines().find(|line| line.contains("Recommended")).unwrap();
    assert!(recommendation.contains("Recommended: everything off") && recommendation.contains(" tie"), "{said}");
}

#[test]
fn a_match_between_identical_agents_has_no_phantom_factor() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", sandbox.run("match --white material --black material --games 4 --swap --max-plies 20"));
    sandbox.run("analyze games.pgn --out out");
    let results = sandbox.json("out/results.json");
    assert!(
        results["marginals"].as_array().unwrap().iter().all(|row| row["feature"] == "material"),
        "{}",
        results["marginals"]
    );
    assert_eq!(results["leaderboard"].as_array().unwrap().len(), 2);
}

#[test]
fn the_shell_warns_of_all_that_the_report_does() {
    let sandbox = Sandbox::new();
    let said = sandbox
        .run("run --weights equal --search plain --features classic --games 20 --max-plies 20 --depth 1 --out run")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let results = sandbox.json("run/results.json");
    assert!(results["warnings"].as_array().unwrap().len() > 2);
    for warning in results["warnings"].as_array().unwrap().iter() {
        assert_has(&said, warning.as_str().unwrap());
    }
}

#[test]
fn a_book_of_a_few_openings_is_said_beside_the_figures() {
    let sandbox = Sandbox::new();
    sandbox.write("two.pgn", "1. e4 e5 *\n\n1. d4 d5 *\n");
    let summary = sandbox.run("optimize --tune Tune_futility_base --depth 1 --games 16 --openings two.pgn --out run");
    assert_has(&summary, "The book has only 2 openings");
}
