//! `assay atlas` and `assay init`.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn an_atlas_measures_repeats_and_resumes() {
    let sandbox = Sandbox::new();
    let config = r#"
        variants = ["atomic", "3check"]
        depths = [1, 2]
        repeat = "atomic"

        [effects]
        features = "material,negative_material,mobility"
        weights = "equal"
        search = "plain"
        games = 300
        finalists = 1
        final_games = 30
        max_plies = 60

        [pieces]
        weights = "tuned"
        search = "full"
        factors = [{ option = "Search_eval_cache" }]
        nodes = 30
        games = 300
        final_games = 0
        max_plies = 60
        openings = { plies = 12 }
        engine.options = { Hash = 1 }"#;

    sandbox.write("atlas.toml", config);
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
fn the_shipped_atlas_has_the_default_player() {
    let sandbox = Sandbox::new();
    let shipped = include_str!("../../configs/atlas/atlas.toml");
    assert_has(shipped, "precision = 10");
    sandbox.write(
        "atlas.toml",
        shipped.replace("precision = 10", "games = 80\nfit_games = 4\nmax_plies = 6\nfinal_games = 0"),
    );

    sandbox.run("atlas atlas.toml");
    assert_has(&sandbox.read("runs/atlas/atlas.svg"), "at 400 nodes");
    assert_has(&sandbox.read("runs/atlas/racingkings/experiment.toml"), "weights = \"fitted\"");
}

#[test]
fn a_picture_has_ten_variants() {
    let sandbox = Sandbox::new();
    let variants = "'chess', 'chess960', 'atomic', 'antichess', 'kingofthehill', '3check', 'horde', 'crazyhouse', 'racingkings', 'losalamos', 'minishogi'";
    let effects = "features = 'all'\ndesign = 'mirror'\nweights = 'equal'\nsearch = 'plain'\ngames = 80\nmax_plies = 10\nfinal_games = 0";
    sandbox.write("atlas.toml", format!("variants = [{variants}]\n[effects]\n{effects}"));
    sandbox.run("atlas atlas.toml --out wide");

    let [first, second] = ["wide/atlas.svg", "wide/atlas-2.svg"].map(|path| sandbox.read(path));
    assert!(first.contains("racingkings") && first.contains("king_advance") && !first.contains("minishogi"));
    assert!(second.contains("minishogi") && !second.contains("racingkings") && !second.contains("king_advance"));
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
