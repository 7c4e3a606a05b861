//! assay replaces only what it wrote for that purpose, a refusal changes nothing, and a run can be ended where it stands.

use std::collections::BTreeMap;
use std::path::PathBuf;

use assay_common::files;

use super::{build, stop_after};
use crate::patches::QUICK;
use crate::sandbox::{Sandbox, assert_has};

const GAME: &str = "[Event \"Club\"]\n[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0\n\n";
const EXPERIMENT: &str = "run --weights equal --search plain --variant 3check --features material,mobility --depth 1";
const MATCH: &str =
    "tournament -engine name=a -engine name=b option.Random=true -each cmd=./engine depth=1 -openings format=random";

fn contents(sandbox: &Sandbox, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let folder = sandbox.path(folder);
    files::files_below(&folder)
        .into_iter()
        .map(|name| (name.clone(), std::fs::read(folder.join(name)).unwrap()))
        .collect()
}

/// Every command that writes, with `OUT` for a folder of its own.
fn writers() -> Vec<String> {
    let lines = [
        &format!("{EXPERIMENT} --games 4 --out OUT"),
        &format!("submit {} --games 4 --dry-run --out OUT", &EXPERIMENT[4..]),
        &format!("{MATCH} -rounds 1 -out OUT"),
        &format!("test idle {QUICK} --no-bench --max-games 2 --out OUT"),
        "optimize --variant 3check --depth 1 --tune Tune_delta_margin --games 2 --out OUT",
        "variants study 3check --nodes 16 --games 2 --piece-games 0 --out OUT",
        "book 3check --positions 2 --nodes 50 --games 0 --out OUT",
        "book 3check --positions 2 --nodes 50 --games 0 --out OUT/mine.pgn",
        "atlas atlas.toml --out OUT",
        "analyze games.pgn --out OUT",
        "compare first first --out OUT",
        "ordo -p games.pgn -G -o OUT/mine.txt -c OUT/mine.csv",
        "datagen --variant 3check --games 2 --nodes 20 --out OUT/mine.data",
        "tune some.data --epochs 1 --out OUT/mine.toml",
        "train some.data --epochs 1 --hidden 64 --out OUT/mine.net",
        "init OUT/mine.toml",
        "links OUT",
    ];
    lines.map(String::from).into()
}

#[test]
fn no_command_changes_a_file_of_the_users() {
    let sandbox = crate::patches::sandbox();
    build(&sandbox, "engine", "");
    sandbox.write("games.pgn", GAME.to_owned() + &GAME.replace("1-0", "0-1"));
    sandbox.write(
        "atlas.toml",
        "variants = ['3check']\ndepths = [1]\n[effects]\nfeatures = 'material,mobility'\ngames = 4",
    );
    sandbox.run("datagen --variant 3check --games 60 --nodes 20 --out some.data");
    sandbox.run(&format!("{EXPERIMENT} --games 4 --out first"));

    let mut random = fastrand::Rng::with_seed(1);
    for (line, number) in writers().iter().zip(1..) {
        // The names that the command writes are found by running it.
        let clean = format!("clean-{number}");
        std::fs::create_dir(sandbox.path(&clean)).unwrap();
        sandbox.run(&line.replace("OUT", &clean));
        let mut names = files::files_below(&sandbox.path(&clean));
        names.retain(|name| !name.iter().any(|part| part.to_string_lossy().starts_with('.')));
        assert!(!names.is_empty(), "{line}");

        random.shuffle(&mut names);
        for (name, trial) in names.iter().take(3).zip(1..) {
            let folder = format!("users-{number}-{trial}");
            let text = *random.choice(&[GAME, "# My notes\n", "format = 1\n", "{\"mine\": true}\n"]).unwrap();
            sandbox.write(&format!("{folder}/{}", name.display()), text);
            sandbox.write(&format!("{folder}/src/main.c"), "int main;\n");

            let before = contents(&sandbox, &folder);
            let output = sandbox.assay(&line.replace("OUT", &folder)).output().unwrap();
            let after = contents(&sandbox, &folder);
            let about = format!("{line} onto {name:?}: {}", String::from_utf8_lossy(&output.stderr));
            assert!(before.iter().all(|(name, bytes)| after.get(name) == Some(bytes)), "{about}");
            assert!(output.status.success() || (output.status.code() == Some(1) && after == before), "{about}");
        }
    }
}

#[test]
fn an_output_is_replaced_for_its_own_purpose_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("datagen --variant 3check --games 60 --nodes 20 --out some.data");
    for _ in 0..2 {
        sandbox.run("tune some.data --epochs 1 --out weights.toml");
    }
    sandbox.write("my.toml", "variant = 'atomic'\n");
    sandbox.refuses("learn 3check --out weights.toml", "it belongs to another output (tuned weights)");
    sandbox.refuses("learn 3check --out my.toml", "assay did not write it");
    sandbox.refuses("train --self-play --variant 3check --out my.toml", "assay did not write it");
    assert!(!sandbox.path("my.toml.steps").exists() && sandbox.read("my.toml") == "variant = 'atomic'\n");

    sandbox.write("games.pgn", GAME);
    sandbox.run(&format!("{EXPERIMENT} --games 4 --out run"));
    sandbox.run("analyze run/games.pgn --order 1 --out run");
    sandbox.refuses("analyze games.pgn --out run", "has the report of its experiment");
    sandbox.write("run/report.md", sandbox.read("run/report.md") + "My remark\n");
    sandbox.refuses(&format!("{EXPERIMENT} --games 8 --out run"), "has been changed since assay wrote it");
    sandbox.refuses("links bin --name fastchess/../../x", "without a folder");
    sandbox.refuses("links bin --name ../fastchess", "without a folder");
}

#[test]
fn a_refused_extension_leaves_the_run_finished() {
    let sandbox = Sandbox::new();
    build(&sandbox, "engine", "first");
    sandbox.write(
        "run.toml",
        "variant = '3check'\ndepth = 1\nengine = { cmd = './engine' }\nfactors = [{ option = 'Random' }]",
    );
    let lines = [format!("{MATCH} -out match -rounds"), "run run.toml --out run --games".into()];
    for line in &lines {
        sandbox.run(&format!("{line} 2"));
    }

    build(&sandbox, "engine", "second");
    let before = contents(&sandbox, ".");
    for line in lines.iter().map(String::as_str).chain(["submit run.toml --dry-run --out run --games"]) {
        sandbox.refuses(&format!("{line} 6"), "has changed");
        assert!(contents(&sandbox, ".") == before, "{line}");
    }
}

#[test]
fn a_stopped_run_is_ended_where_it_stands() {
    let sandbox = crate::patches::sandbox();
    build(&sandbox, "engine", "");
    let runs = [
        (format!("test idle {QUICK} --elo1 1 --out run --max-games").replace("--elo1 40", ""), 1),
        (format!("{MATCH} -out run -rounds"), 2),
        (format!("{EXPERIMENT} --out run --games"), 1),
        ("optimize --variant 3check --depth 1 --tune Tune_delta_margin --final-games 0 --out run --games".into(), 1),
    ];

    for (line, games_each) in runs {
        sandbox.run(&format!("{line} {} --workers 1", 40 / games_each).replace("-rounds 20 --workers 1", "-rounds 20"));
        stop_after(&sandbox, "run/games.pgn", 20);
        let before = contents(&sandbox, "run");
        sandbox.refuses(&format!("{line} {}", 10 / games_each), "choose another --out");
        assert!(contents(&sandbox, "run") == before, "{line}");

        assert_has(&sandbox.all_output(&format!("{line} {}", 20 / games_each)), "The full report");
        let games = sandbox.games("run/games.pgn");
        assert_eq!(games.iter().filter(|game| game.get("AssayStage").is_none_or(|stage| stage != "final")).count(), 20);
        assert_eq!(sandbox.json("run/results.json")["games"], games.len(), "{line}");
        std::fs::remove_dir_all(sandbox.path("run")).unwrap();
    }
}

#[test]
fn an_experiments_extension_is_ended_past_the_gaps_that_a_stop_has_left() {
    let sandbox = Sandbox::new();
    let line = format!("{EXPERIMENT} --workers 1 --out run --games");
    sandbox.run(&format!("{line} 10"));
    let first = sandbox.games("run/games.pgn").len();
    sandbox.run(&format!("{line} 40"));

    stop_after(&sandbox, "run/games.pgn", first + 11);
    sandbox.run(&format!("{line} 21"));
    let screen = sandbox.games("run/games.pgn").iter().filter(|game| game["AssayStage"] == "screen").count();
    assert_eq!(screen, 22);
    assert_has(&sandbox.all_output(&format!("{line} 21")), "Nothing was played");
}
