//! Features of the user's own, the experiment with fitted weights, and `assay discover`.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has};

const OWN: &str = "[features]\nrim = 'count(own.knight & edge)'\nnever = { expression = 'count(own & enemy)', says = '<b>Nothing</b>' }";

fn effect<'a>(results: &'a Value, feature: &str) -> &'a Value {
    results["marginals"].as_array().unwrap().iter().find(|row| row["feature"] == feature).unwrap()
}

#[test]
fn a_feature_is_shown_with_the_squares_that_count() {
    let sandbox = Sandbox::new();
    sandbox.write("own.toml", OWN);
    assert_has(&sandbox.run("features --feature-file own.toml"), "defined  Its knights that are on the edge");

    let said = sandbox.run("features rim --feature-file own.toml --fen '1n2k3/8/8/N2N4/8/8/8/1N2K3 b - - 0 1'");
    for part in ["5  N* .  .  N ", "White: 2, from b1 a5", "Black: 1, from b8", "side to move: -1"] {
        assert_has(&said, part);
    }
    sandbox.refuses(
        "features --variant xiangqi --feature-file own.toml",
        "own.toml:2:18: the feature rim: in xiangqi, unknown piece",
    );
}

#[test]
fn a_run_keeps_its_definitions_and_measures_what_decides_games_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("own.toml", OWN);
    let flags = "--features material,mobility,rim,never --nodes 100 --fit-games 60 --max-plies 300 --out run";
    let said =
        sandbox.run(&format!("run --feature-file own.toml {flags} --games 160 --check-games 40")).replace("\n  ", " ");
    assert_has(&said, "since it decides nearly every game: material (+");
    assert_has(&said, "neither side ever had more of never");

    let results = sandbox.json("run/results.json");
    let [material, mobility, never] = ["material", "mobility", "never"].map(|name| effect(&results, name));
    assert!(material["held"] == true && material["elo_low"].as_f64() > Some(0.0), "{material}");
    assert!(
        material["direction"] == "more" && mobility["check_elo"].is_number() && never["direction"].is_null(),
        "{results}"
    );
    assert_eq!(results["summary"]["limits"], serde_json::json!(["100 nodes"]));

    let games = sandbox.games("run/games.pgn");
    assert!(
        games.iter().filter(|game| game["AssayStage"] != "apart").all(|game| game["WhiteFactors"].starts_with('1'))
    );
    assert_has(&sandbox.read("run/report.html"), "&lt;b&gt;Nothing");
    assert_has(&sandbox.read("run/report.md"), "The marked squares count for White");
    sandbox.run("analyze run/games.pgn --out again");
    assert_eq!(sandbox.json("again/results.json")["marginals"], results["marginals"]);

    // Neither the file nor the fit is needed to play the same games again.
    std::fs::remove_file(sandbox.path("own.toml")).unwrap();
    sandbox.run("run run/experiment.toml --workers 1 --out repeated");
    assert!(sandbox.untimed_games("run/games.pgn") == sandbox.untimed_games("repeated/games.pgn"));
    sandbox.run("run run/experiment.toml --games 200 --out run");
    assert_eq!(sandbox.json("run/results.json")["summary"]["screening_games"], 200);
}

#[test]
fn the_default_features_are_those_that_mean_something() {
    let sandbox = Sandbox::new();
    let names = |variant: &str| {
        sandbox.run(&format!("run --variant {variant} --games 2 --fit-games 4 --nodes 20 --out {variant}"));
        sandbox.games(&format!("{variant}/games.pgn"))[0]["AssayFactors"].clone()
    };

    assert_has(&names("atomic"), "blast_threats");
    assert!(!names("breakthrough").contains("bishop_pair"));
    assert_has(&sandbox.read("breakthrough/report.md"), "bishop_pair is left out: in this variant it is always zero");
    assert_has(&sandbox.read("atomic/report.md"), "negative_material is left out: in this variant it mirrors material");
}

#[test]
fn a_run_that_was_begun_under_the_former_defaults_goes_on_in_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.run("run --weights equal --search plain --features classic --depth 2 --games 4 --max-plies 20 --out run");
    sandbox.run("run --games 8 --max-plies 20 --out run");
    assert!(sandbox.games("run/games.pgn").iter().all(|game| game["AssayLimits"] == "depth 2"));
}

#[test]
fn defined_features_are_tuned_played_and_fitted_on_positions() {
    let sandbox = Sandbox::new();
    sandbox.write("own.toml", OWN);
    sandbox.run("datagen --games 200 --nodes 20 --out data");
    sandbox.run("tune data --feature-file own.toml --epochs 2 --out weights.toml");
    let weights: toml::Table = sandbox.read("weights.toml").parse().unwrap();
    assert!(weights["features"]["rim"][0].as_float() != Some(10.0) && weights["format"].as_integer() == Some(3));

    let engines =
        "-engine name=a option.Eval_rim=false -engine name=b -each cmd=ENGINE depth=1 option.Weights=weights.toml";
    let engines = engines.replace("option.Eval_rim", "option.FeatureFile=own.toml option.Eval_rim");
    sandbox.run(&format!("tournament {engines} -rounds 200 -openings format=random -maxmoves 60 -out match"));
    sandbox.refuses(
        &format!("tournament {} -rounds 1", engines.replace("Eval_rim", "Eval_rin")),
        "did you mean 'Eval_rim'",
    );

    sandbox.run("analyze match/games.pgn --positions --feature-file own.toml --out fit");
    assert_has(&sandbox.read("fit/csv/positions.csv"), "feature,rim,");
}

#[test]
fn a_discovery_hands_on_its_features_resumes_and_extends() {
    let sandbox = Sandbox::new();
    let line = "discover 3check --features material --max-features 3 --nodes 200 --games 200 --effect-games 40 --out run --minutes";
    let said = sandbox.run(&format!("{line} 0.1"));
    assert_has(&said, "the engine beats the baseline");

    let results = sandbox.json("run/results.json");
    let first = &results["discovered"][0];
    assert!(results["gain"]["elo_low"].as_f64() > Some(0.0) && results["games"] == 240, "{results}");
    assert!(
        first["sentence"].as_str().unwrap().contains(' ') && first["fen"].is_string() && first["elo"].is_number(),
        "{first}"
    );
    assert_has(&sandbox.read("run/features.toml"), first["name"].as_str().unwrap());

    let games = sandbox.read("run/games.pgn");
    sandbox.run("discover run/discover.toml --out run");
    assert_eq!((sandbox.read("run/games.pgn"), sandbox.json("run/results.json")), (games, results.clone()));

    let name = first["name"].as_str().unwrap();
    sandbox.run(&format!(
        "run --variant 3check --weights run/weights.toml --features material,{name} --games 2 --out used"
    ));
    sandbox.run(&format!("{line} 0.4"));
    assert!(sandbox.json("run/results.json")["positions"].as_u64() > results["positions"].as_u64());
}

#[test]
fn an_archive_of_chance_results_yields_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("tournament -engine name=a -engine name=b -each cmd=ENGINE depth=1 option.Random=true -rounds 200 -openings format=random -maxmoves 15 -out match");
    let mut rng = assay_common::Rng::new(1);
    let games = sandbox.read("match/games.pgn");
    let games: String =
        games.split_inclusive("1/2-1/2\n").map(|game| game.replace("1/2-1/2", ["1-0", "0-1"][rng.below(2)])).collect();
    sandbox.write("archive.pgn", games);

    assert_has(&sandbox.run("discover --pgn archive.pgn --minutes 0.1 --out run"), "Nothing was found");
    let results = sandbox.json("run/results.json");
    assert!(
        results["discovered"] == serde_json::json!([]) && results["gain"]["elo"].is_null() && results["games"] == 0
    );
}
