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
    for part in
        ["Recommended subsets", "Piece values", "of the 3 effects in atomic", "of the 3 synergies in atomic"].iter()
    {
        assert_has(&said, part);
    }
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
fn an_atlas_of_one_depth_compares_no_depths() {
    let sandbox = Sandbox::new();
    let effects = "features = 'material,negative_material,mobility'\nweights = 'equal'\nsearch = 'plain'\ngames = 1600\nfinal_games = 0\nmax_plies = 100";
    sandbox.write("atlas.toml", format!("variants = ['chess']\ndepths = [2]\n[effects]\n{effects}"));

    let said = sandbox.run("atlas atlas.toml");
    assert_has(&said, "(1 variant, ");
    assert_has(&said, "The largest that are real.");
    assert!(!said.contains("both depths") && !said.contains("with depth"), "{said}");
}

#[test]
fn the_shipped_atlases_run_and_a_picture_has_ten_variants() {
    let sandbox = Sandbox::new();
    for (name, config) in [
        ("sharp", include_str!("../../configs/atlas/sharp.toml")),
        ("strong", include_str!("../../configs/atlas/strong.toml")),
    ] {
        let is_size = |line: &&str| ["games", "precision", "max_plies"].iter().any(|key| line.starts_with(key));
        let kept: Vec<&str> = config.lines().filter(|line| !is_size(line)).collect();
        sandbox.write("atlas.toml", format!("{}\ngames = 80\nmax_plies = 10", kept.join("\n")));
        sandbox.run(&format!("atlas atlas.toml --out {name}"));
    }

    let [first, second] = ["sharp/atlas.svg", "sharp/atlas-2.svg"].map(|path| sandbox.read(path));
    assert!(first.contains("racingkings") && first.contains("king_advance") && !first.contains("losalamos"));
    assert!(second.contains("minishogi") && !second.contains("racingkings") && !second.contains("king_advance"));
    assert_has(&sandbox.read("strong/atlas.svg"), "at depth 4");
}

#[test]
fn init_writes_a_config_that_runs_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("init");
    assert_has(&sandbox.run("run assay.toml --estimate"), "4000 games in ");
    assert_has(&sandbox.run("run assay.toml --games 4 --fit-games 4"), "What wins in atomic");
    sandbox.refuses("init", "cannot write assay.toml");
    assert_has(&sandbox.run("completions bash"), "--variant-file");
}
