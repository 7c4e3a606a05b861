//! `assay run`, `assay match` and `assay submit`.

use serde_json::Value;

use crate::outside;
use crate::sandbox::{Sandbox, assert_has, succeeds};

const SMALL: &str = "run --weights equal --search plain --variant atomic --features material,mobility,king_safety --games 400 --depth 1 --seed 5";

fn effect<'a>(results: &'a Value, feature: &str) -> &'a Value {
    results["marginals"].as_array().unwrap().iter().find(|row| row["feature"] == feature).unwrap()
}

#[test]
fn material_wins_standard_chess_and_its_negative_loses() {
    let sandbox = Sandbox::new();
    let summary =
        sandbox.run("run --weights equal --search plain --features classic --games 600 --max-plies 200 --out run");
    let results = sandbox.json("run/results.json");
    assert!(effect(&results, "material")["elo_low"].as_f64().unwrap() > 30.0, "{summary}");
    assert!(effect(&results, "negative_material")["elo_high"].as_f64().unwrap() < -30.0, "{summary}");
    assert_has(&sandbox.read("run/report.md"), "Recommended: ");

    for (table, fields) in [
        ("leaderboard", "name features games wins draws losses score_rate elo elo_low elo_high"),
        ("marginals", "feature score_with score_without marginal top_k_frequency elo elo_low elo_high"),
        ("synergies", "a b score_both synergy elo elo_low elo_high"),
    ] {
        for field in fields.split(' ') {
            assert!(results[table][0].get(field).is_some(), "{table}.{field}");
        }
        assert_eq!(
            sandbox.read(&format!("run/csv/{table}.csv")).lines().count(),
            1 + results[table].as_array().unwrap().len()
        );
    }

    // The final has fresh openings, and the full set in it.
    let games = sandbox.games("run/games.pgn");
    let opening = |game: &crate::sandbox::Tags| game["text"].rsplit_once("{book}").unwrap().0.to_owned();
    let (screen, last) = games.split_at(600);
    assert!(last.iter().all(|game| game["AssayStage"] == "final" && screen.iter().all(|earlier| opening(earlier) != opening(game))));
    assert!(last.iter().any(|game| game["WhiteFactors"] == "111111111111"));
    assert!(games.chunks(2).all(|pair| opening(&pair[0]) == opening(&pair[1]) && pair[0]["White"] == pair[1]["Black"]));

    sandbox.run("analyze run/games.pgn --out again");
    assert_eq!(sandbox.json("again/results.json")["marginals"], results["marginals"]);
}

#[test]
fn the_seed_alone_decides_the_games() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SMALL} --workers 1 --out one"));
    let expected = sandbox.games("one/games.pgn");
    assert!(expected.len() > 400);
    sandbox.run(&format!("{SMALL} --workers 2 --no-affinity --out two"));
    sandbox.run("run one/experiment.toml --out repeated");

    for shard in ["3/3", "1/3", "1/2"] {
        sandbox.run(&format!("{SMALL} --shard {shard} --out shards"));
    }

    assert_eq!(sandbox.games("shards/games.shard-1-of-3.pgn").len(), 134);
    sandbox.run(&format!("{SMALL} --out shards"));
    assert!(!sandbox.path("shards/games.shard-1-of-3.pgn").exists());

    for count in [20, 150] {
        let mut child = sandbox.spawn(&format!("{SMALL} --out killed"));
        sandbox.wait_for_games("killed/games.pgn", count);
        child.kill().unwrap();
        child.wait().unwrap();
    }

    sandbox.run(&format!("{SMALL} --out killed"));
    for folder in ["two", "repeated", "shards", "killed"] {
        assert!(sandbox.games(&format!("{folder}/games.pgn")) == expected, "{folder}");
        assert_eq!(
            sandbox.json(&format!("{folder}/results.json"))["leaderboard"],
            sandbox.json("one/results.json")["leaderboard"]
        );
    }
}

#[test]
fn a_last_game_torn_anywhere_is_played_again() {
    let sandbox = Sandbox::new();
    let line = "run --weights equal --search plain --features material,mobility --design round-robin --depth 1 --max-plies 12 --workers 1 --out run";
    sandbox.run(line);
    let whole = sandbox.read("run/games.pgn");
    let expected = sandbox.games("run/games.pgn");
    assert_eq!(expected.len(), 6);
    let last = whole.rfind("[Event ").unwrap();

    for cut in (last + 1..whole.len()).step_by(23).chain(whole.len() - 10..whole.len()) {
        sandbox.write("run/games.pgn", &whole[..cut]);
        sandbox.run(line);
        assert!(sandbox.games("run/games.pgn") == expected, "cut after {:?}", &whole[last..cut]);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_a_full_disk_and_a_second_run_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SMALL} --out whole"));
    let full = sandbox.shell(&format!("trap '' XFSZ; ulimit -f 40; exec \"$0\" {SMALL} --out run")).output().unwrap();
    assert_eq!(full.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&full.stderr), "cannot write run/games.pgn");
    assert!(sandbox.read("run/games.pgn").ends_with("\n\n"));
    sandbox.run(&format!("{SMALL} --out run"));
    assert!(sandbox.games("run/games.pgn") == sandbox.games("whole/games.pgn"));

    let endless =
        "run --weights equal --search plain --features classic --games 10000000 --depth 1 --workers 1 --out long";
    let mut child = sandbox.spawn(endless);
    sandbox.wait_for_games("long/games.pgn", 5);
    sandbox.refuses(endless, "another run is writing");
    succeeds(&mut sandbox.shell(&format!("kill -INT {}", child.id())));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(
        sandbox
            .games("long/games.pgn")
            .iter()
            .zip(1..)
            .all(|(game, number)| game["AssayGame"] == number.to_string() && game["Termination"] != "abandoned")
    );
}

#[test]
fn precision_plays_until_the_effects_are_that_sharp() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "run --weights equal --search plain --variant atomic --features material,mobility,king_safety --depth 1 --games 100 --precision 30 --out run",
    );
    let model = &sandbox.json("run/results.json")["model"];
    assert!(
        model["games"].as_u64().unwrap() > 100 && (20.0..=30.0).contains(&model["widest_margin"].as_f64().unwrap()),
        "{model}"
    );
}

#[test]
fn bad_input_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("typo.toml", "variant = \"atomic\"\ndepht = 3\n");
    sandbox.write("option.toml", "[[factors]]\noption = \"Search_null_mvoe\"\n");
    sandbox.write("level.toml", "[[factors]]\noption = \"Hash\"\noff = 0\non = 8\n");
    sandbox.write("path.toml", "[engine]\ncmd = \"no/such/engine\"\n[[factors]]\noption = \"Hash\"\n");
    sandbox.write("weights.toml", "format = 1\nvariant = \"chess\"\n[features]\nmobilty = [1, 2]\n");
    sandbox.write("file", "");

    for (line, message) in [
        ("run --features materail", "did you mean 'material'"),
        ("run --variant atomik", "did you mean 'atomic'"),
        ("run --features hill_distance", "means nothing in chess"),
        ("run typo.toml", "typo.toml:2: unknown key 'depht'; did you mean 'depth'"),
        ("run option.toml", "did you mean 'Search_null_move'"),
        ("run level.toml", "option 'Hash' takes a whole number from 1"),
        ("run path.toml", "no/such/engine"),
        ("run --weights weights.toml", "did you mean 'mobility'"),
        ("run missing.toml", "cannot read missing.toml"),
        ("run file", "file is empty"),
        ("run --weights equal --search plain --features classic --games 0", "games must be from 1"),
        ("run --tc fast", "bad time control 'fast'"),
        ("run --shard 3/2", "--shard"),
        ("run --out file/run", "cannot create the folder file/run"),
        ("match --white nothing --black random", "--white: unknown feature"),
    ] {
        sandbox.refuses(line, message);
    }

    assert!(!sandbox.path("runs").exists());
    sandbox.run("run --weights equal --search plain --features classic --games 2 --depth 1 --out run");
    let games = sandbox.read("run/games.pgn");
    sandbox.refuses(
        "run --weights equal --search plain --features classic --games 2 --depth 1 --seed 2 --out run",
        "seed is 1 there and 2 here",
    );
    assert_eq!(sandbox.read("run/games.pgn"), games);
}

#[test]
fn a_config_as_windows_saves_it_is_the_same_run() {
    let sandbox = Sandbox::new();
    sandbox.write("clean.toml", "variant = \"3check\"\nfeatures = [\"material\", \"mobility\"]\ngames = 2\n");
    sandbox.write(
        "saved.toml",
        b"\xef\xbb\xbf# M\xfcller\r\nvariant = \"Three-check\"\r\n\r\nfeatures = \"Mobility, material\"\r\ngames = 2",
    );
    sandbox.run("run clean.toml --weights equal --search plain --out run");
    sandbox.run("run saved.toml --weights equal --search plain --out run");
    assert_has(&sandbox.read("run/experiment.toml"), "variant = \"3check\"");
}

#[test]
fn every_shipped_config_runs() {
    let (sandbox, Some(stockfish)) = (Sandbox::new(), outside::program("stockfish")) else { return };
    let path = std::env::join_paths([stockfish.parent().unwrap()]).unwrap();
    let configs: Vec<_> = std::fs::read_dir(outside::repository().join("configs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect();
    assert!(configs.len() > assay_rules::Variant::all().len());

    for (number, config) in configs.iter().enumerate() {
        succeeds(
            sandbox
                .assay(&format!(
                    "run '{}' --games 4 --fit-games 4 --depth 1 --max-plies 20 --workers 1 --out {number}",
                    config.display()
                ))
                .env("PATH", &path),
        );
        let results = sandbox.json(&format!("{number}/results.json"));
        assert!(
            results["summary"]["faults"] == 0 && results["marginals"].as_array().unwrap().len() > 3,
            "{}",
            config.display()
        );
    }
}

#[test]
fn factors_of_every_kind_reach_a_foreign_engine() {
    let (sandbox, Some(stockfish)) = (Sandbox::new(), outside::program("fairy-stockfish")) else { return };
    let factors = [
        ("Skill Level", "0", "20"),
        ("Analysis Contempt", "'Off'", "'Both'"),
        ("SyzygyPath", "''", "'none'"),
        ("UCI_AnalyseMode", "false", "true"),
    ];
    let factors: String =
        factors.map(|(option, off, on)| format!("[[factors]]\noption = '{option}'\noff = {off}\non = {on}\n")).concat();
    sandbox.write("own.toml", format!("variant = '3check'\ndepth = 3\ngames = 120\nfinal_games = 0\n[engine]\ncmd = '{}'\noptions = {{ Hash = 1 }}\n{factors}", stockfish.display()));
    sandbox.run("run own.toml --out run");
    assert!(effect(&sandbox.json("run/results.json"), "Skill_Level")["elo_low"].as_f64().unwrap() > 50.0);
    assert_has(&sandbox.read("run/report.md"), "Skill_Level: Skill Level from 0 to 20");
}

#[test]
fn a_random_game_follows_its_seed() {
    let sandbox = Sandbox::new();
    let games = [1, 1, 2].map(|seed| {
        sandbox.write("game.pgn", sandbox.run(&format!("match --white random --black random --seed {seed}")));
        let game = &sandbox.games("game.pgn")[0];
        game["text"].split(['{', '}']).step_by(2).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    });
    assert!(games[0] == games[1] && games[0] != games[2]);
}

#[cfg(target_os = "linux")]
#[test]
fn slurm_plays_the_same_games_as_one_machine() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{SMALL} --out local"));
    // The second shard is done beforehand, so only the others may be submitted.
    let folder = "it's $HOME";
    sandbox.run(&format!("{SMALL} --shard 2/3 --out \"{folder}\""));
    let submit =
        format!("\"$0\" {} --shards 3 --out {}", SMALL.replacen("run", "submit", 1), shlex::try_quote(folder).unwrap());
    let Some(said) = sandbox.on_slurm(&format!("{submit}; {submit} 2>&1 || true; drain; {submit}; drain")) else {
        return;
    };
    assert!(
        said.matches("shards 1,3 of 3").count() == 1
            && said.matches("the merge").count() == 2
            && said.contains("still queued"),
        "{said}"
    );
    assert!(sandbox.games(&format!("{folder}/games.pgn")) == sandbox.games("local/games.pgn"));
    assert_eq!(
        sandbox.json(&format!("{folder}/results.json"))["marginals"],
        sandbox.json("local/results.json")["marginals"]
    );
}
