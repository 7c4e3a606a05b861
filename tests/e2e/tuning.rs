//! `assay optimize`.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has, peer_script, python};

/// A sandbox in which `mock.toml` has these keys and the engine of known strength; `None` without Python.
fn with_mock(keys: &str) -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    let engine =
        format!("{{ cmd = {:?}, args = [{:?}, 'starts'] }}", python("chess")?, peer_script("tunable_engine.py"));
    let games = "depth = 1\nworkers = 1\nopenings = { format = 'random', plies = 4 }\nresign = { movecount = 1, score = 900 }\njudge = 'players'";
    sandbox.write("mock.toml", format!("engine = {engine}\n{games}\nout = 'run'\n{keys}"));
    Some(sandbox)
}

fn number(results: &Value, place: usize, field: &str) -> f64 {
    results["parameters"][place][field].as_f64().unwrap()
}

#[test]
fn names_alone_find_the_best_values_in_a_range_a_thousand_times_too_wide() {
    let Some(sandbox) = with_mock("games = 4000\nfinal_games = 600") else { return };
    let said = sandbox.run("optimize mock.toml --tune Margin,rat*,Idle");

    let results = sandbox.json("run/results.json");
    assert!(
        (45.0..=75.0).contains(&number(&results, 0, "best")) && (0.2..=0.9).contains(&number(&results, 1, "best")),
        "{said}"
    );
    assert!(number(&results, 0, "low") <= 60.0 && number(&results, 0, "high") >= 60.0, "{said}");
    assert_eq!(results["parameters"][2]["best"], 50, "{said}");
    assert!(results["gain"]["elo_low"].as_f64() > Some(50.0) && results["games"] == 4600, "{said}");

    // One process asks for the options, two check them, and two play every game.
    assert_eq!(sandbox.read("starts").lines().count(), 5);
    assert_has(&said, &format!("option.Margin={} option.Ratio=", results["parameters"][0]["best"]));
    assert_eq!(sandbox.json("run/best.json")["Ratio"], results["parameters"][1]["best"]);
    for part in ["Elo by Margin", "Ratio by games played"].iter() {
        assert_has(&sandbox.read("run/report.html"), part);
    }

    // What it prints for a config starts the next run.
    sandbox.write("next.toml", sandbox.read("mock.toml") + "\n" + &sandbox.read("run/best.txt"));
    sandbox.run("optimize next.toml --games 2 --final-games 0 --out next");
    assert_eq!(sandbox.json("next/results.json")["parameters"][1]["start"], results["parameters"][1]["best"]);
}

#[test]
fn values_that_crash_are_named_avoided_and_not_scored() {
    let Some(sandbox) = with_mock("games = 500\nfinal_games = 20\ntune = ['Depth']") else { return };
    assert_has(&sandbox.run("optimize mock.toml"), "Depth crashes the engine at ");

    let results = sandbox.json("run/results.json");
    assert!(results["crashes"][0]["side"] == "above" && number(&results, 0, "best") < 8.0, "{results}");
    assert_has(results["faults"][0]["last_words"].as_str().unwrap(), "the stack is gone");
    assert!(sandbox.games("run/games.pgn")[400..].iter().all(|game| game["Termination"] != "abandoned"));
}

#[test]
fn a_start_that_is_already_the_best_is_recommended() {
    let parameters = "[[parameters]]\noption = 'Margin'\nstart = 60\nmax = 120\nr_end = 0.1";
    let Some(sandbox) = with_mock(&format!("method = 'spsa'\ngames = 100\nfinal_games = 400\n{parameters}")) else {
        return;
    };
    let said = sandbox.run("optimize mock.toml --option Ratio=0.5");

    let results = sandbox.json("run/results.json");
    assert!(results["recommends"] == "start" && results["parameters"][0]["found"] != 60, "{said}");
    assert_has(&said, "option.Margin=60\n");
    assert_has(&said, "do not prove");

    // The advice is to extend it.
    let searched = sandbox.games("run/games.pgn")[..100].to_vec();
    sandbox.run("optimize mock.toml --option Ratio=0.5 --games 200");
    assert_eq!(sandbox.games("run/games.pgn")[..100], searched);
    assert_eq!(sandbox.json("run/results.json")["search_games"], 200);
}

#[test]
fn other_tuners_files_come_back_in_their_own_format() {
    let json = r#"{"Margin": {"value": 30, "min_value": 0, "max_value": 90, "step": 4}}"#;
    for (file, expected) in [
        (
            "\u{feff}Margin, int, 30.0, 0, 90, 4, 0.002\r\n\r\nratio, FLOAT, 1.25, 0, 2, 0.1, 0.002\r\n",
            "Margin, int, 30, 0, 90, 4, 0.002\nRatio, float, 1.25, 0, 2, 0.1, 0.002\n",
        ),
        ("Margin,30,0,90,4,0.0020", "Margin,30,0,90,4,0.002\n"),
        (
            json,
            "{\n  \"Margin\": {\n    \"value\": 30,\n    \"min_value\": 0,\n    \"max_value\": 90,\n    \"step\": 4\n  }\n}\n",
        ),
    ] {
        let Some(sandbox) = with_mock("games = 2\nfinal_games = 2") else { return };
        sandbox.write("in", file);
        sandbox.run("optimize mock.toml --parameters in");
        assert_eq!(sandbox.read("run/best.txt"), expected);
    }
}

#[test]
fn a_bad_parameter_is_named_before_any_game() {
    for (parameter, message) in [
        ("option = 'Margen'", "unknown option 'Margen'; did you mean 'Margin'"),
        ("option = 'Idle'\nmax = 200", "'Idle': its range, 0 to 200, is outside the engine's, 0 to 100"),
        ("option = 'Idle'\nstart = 101", "'Idle': its start of 101 is outside its range"),
        ("option = 'Idle'\nmin = 60", "'Idle': its start of 50 is outside its range"),
        ("option = 'Idle'\nscale = 'log'", "'Idle': a logarithmic scale needs a min above 0"),
        ("option = 'Idle'\ntype = 'float'", "'Idle': the engine takes only whole numbers"),
        ("option = 'Ratio'\nstart = nan", "'Ratio': its values must be within"),
        ("option = 'Ponder'", "'Ponder': only spin and string"),
        ("option = 'H*'", "none of the engine's numbers fits"),
        ("option = 'Idle'\n[[parameters]]\noption = 'idle'", "given twice"),
        ("option = 'Idle'\nmaximum = 3", "mock.toml:11: unknown key 'maximum'"),
    ] {
        let Some(sandbox) = with_mock(&format!("\n[[parameters]]\n{parameter}")) else { return };
        sandbox.refuses("optimize mock.toml", message);
        assert!(!sandbox.path("run").exists());
    }

    let sandbox = Sandbox::new();
    sandbox.write("spsa.txt", "a, int, 1, 0, 2, 1, 0.002\nb, int, one, 0, 2, 1, 0.002");
    sandbox.refuses("optimize --parameters spsa.txt", "spsa.txt:2: 'one' is no number");
    sandbox.refuses("optimize", "name the options to tune");
    sandbox.write("best.txt", "Tune_futility_base,100,0,600,10,0.002");
    sandbox.refuses("optimize --parameters best.txt --depth 1 --games 2 --out .", "best.txt");
}

#[test]
fn our_search_constants_are_hidden_from_guis_and_tuned_in_any_variant() {
    assert!(!crate::sandbox::Dialogue::new().ask("uci", "uciok").contains("Tune_"));
    let sandbox = Sandbox::new();
    sandbox.run("optimize --variant atomic --tune 'Tune_*' --nodes 100 --games 8 --final-games 2 --out run");
    assert!(sandbox.json("run/results.json")["parameters"].as_array().unwrap().len() > 20);
    assert_has(&sandbox.games("run/games.pgn")[0]["WhiteOptions"], "Tune_futility_base=");
    sandbox.run("optimize REPO/configs/tuning/search.toml --games 2 --nodes 100");
}

#[cfg(unix)]
#[test]
fn a_revision_is_tuned_on_slurm() {
    let sandbox = Sandbox::new();
    crate::repository::create(&sandbox);
    let keys = "repo = 'repo'\nrevision = 'material'\nvariant = '3check'\ndepth = 1\ngames = 120\nround_games = 60";
    sandbox.write("tune.toml", format!("{keys}\n[[parameters]]\noption = 'Skill Level'\nstart = 10"));
    let Some(_) = sandbox.on_slurm("\"$0\" submit tune.toml --shards 2 --out cluster; drain") else { return };

    sandbox.run("optimize tune.toml --out local");
    assert_eq!(sandbox.json("cluster/results.json"), sandbox.json("local/results.json"));
}
