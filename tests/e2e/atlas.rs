//! `assay atlas` and `assay init`.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn an_atlas_measures_repeats_and_resumes() {
    let sandbox = Sandbox::new();
    let shipped = include_str!("../../configs/atlas/atlas.toml");
    let smaller = [
        ("precision = 10", ""),
        ("games = 4000", "games = 300"),
        ("final_games = 500", "final_games = 30"),
        ("max_plies = 400", "max_plies = 60"),
        ("nodes = 500", "nodes = 30"),
        ("\"all\"", "\"material,negative_material,mobility\""),
    ];
    let small = smaller.iter().fold(shipped.to_owned(), |config, (old, new)| {
        assert_has(&config, old);
        config.replace(old, new)
    });

    sandbox.write("atlas.toml", format!("variants = [\"atomic\", \"3check\"]\n{small}"));
    assert_has(&sandbox.run("atlas atlas.toml --submit --dry-run --shards 2"), "2 of 2 shards lack games");
    let said = sandbox.run("atlas atlas.toml");
    ["Recommended subsets", "Piece values", "of the 3 effects in atomic", "of the 3 synergies in atomic"]
        .iter()
        .for_each(|part| assert_has(&said, part));
    let effects = &sandbox.json("runs/atlas/atlas.json")["effects"];
    assert_eq!(effects.as_array().unwrap().len(), 2 * 2 * 3);
    assert_eq!(effects[10]["elo"], sandbox.json("runs/atlas/3check-depth-2/results.json")["marginals"][1]["elo"]);
    let subset = &sandbox.json("runs/atlas/atlas.json")["subsets"][1];
    assert_eq!(subset["features"], serde_json::json!(["material", "mobility"]));
    let meetings = &sandbox.json("runs/atlas/3check-depth-2/results.json")["head_to_head"];
    let is_final = |row: &&serde_json::Value| {
        row["a"] == "Agent_material__mobility" && row["b"] == "Agent_material__mobility__negative_material"
    };

    assert_eq!(subset["over_all"]["elo"], meetings.as_array().unwrap().iter().find(is_final).unwrap()["elo"]);
    let is_ahead = |lead: &str| subset[lead]["elo_low"].as_f64().unwrap() > 0.0;
    assert!(is_ahead("over_all") && subset["predicted"].as_f64().unwrap() > 0.0, "{subset}");
    assert_eq!(subset["confirmed"], is_ahead("over_best_single"));
    let picture = sandbox.read("runs/atlas/atlas.svg");
    assert!(picture.starts_with("<svg") && picture.contains("3check") && !picture.contains("var("));
    let again = sandbox.assay("atlas atlas.toml").output().unwrap();
    assert!(again.stdout == said.as_bytes() && !String::from_utf8_lossy(&again.stderr).contains("games"));
}

#[test]
fn init_writes_a_config_that_runs_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("init");
    assert_has(&sandbox.run("run assay.toml --estimate"), "10000 games in ");
    assert_has(&sandbox.run("run assay.toml --games 4"), "What wins in atomic");
    sandbox.refuses("init", "cannot write assay.toml");
    assert_has(&sandbox.run("completions bash"), "--variant-file");
}
