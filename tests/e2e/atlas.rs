//! `assay atlas` and `assay init`.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn an_atlas_measures_repeats_and_resumes() {
    let sandbox = Sandbox::new();
    let shipped = include_str!("../../configs/atlas/atlas.toml");
    let small = shipped
        .replace("precision = 10", "")
        .replace("4000", "300")
        .replace("3000", "200")
        .replace("final_games = 100", "final_games = 4");
    let small = small
        .replace("\"all\"", "\"material,mobility\"")
        .replace("nodes = 500", "nodes = 30")
        .replace("200\n\n", "60\n\n");
    sandbox.write("atlas.toml", format!("variants = [\"atomic\", \"3check\"]\n{small}"));
    assert_has(&sandbox.run("atlas atlas.toml --submit --dry-run --shards 2"), "2 of 2 shards lack games");
    let said = sandbox.run("atlas atlas.toml");
    ["Recommended subsets", "Piece values", "of the 2 effects in atomic"]
        .iter()
        .for_each(|part| assert_has(&said, part));
    let effects = &sandbox.json("runs/atlas/atlas.json")["effects"];
    assert_eq!(effects.as_array().unwrap().len(), 2 * 2 * 2);
    assert_eq!(effects[7]["elo"], sandbox.json("runs/atlas/3check-depth-2/results.json")["marginals"][1]["elo"]);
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
