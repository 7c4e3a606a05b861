//! `assay learn`, and the uses of its result.

use crate::sandbox::{Dialogue, Owned, Sandbox, assert_has, wait_until};

/// Stated values that are far off, so that even a few seconds of learning beat them.
pub(crate) const RULES: &str = "[misjudged:losalamos]\npieceValueMg = q:1 r:1 n:1\npieceValueEg = q:1 r:1 n:1\n";
const LEARN: &str = "learn rules.ini --minutes 0.1 --workers 2 --out learned.toml";

fn lessons(sandbox: &Sandbox) -> Vec<String> {
    let journal = sandbox.json("learned.toml.steps/journal.json");
    journal["finished"].as_array().unwrap().iter().map(|step| step["lesson"].as_str().unwrap().into()).collect()
}

#[test]
fn rules_are_learned_across_a_stop_into_one_file() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.ini", RULES);
    let first = Owned(sandbox.spawn(LEARN));
    wait_until("the second step has its gate", || sandbox.path("learned.toml.steps/2.gate/games.pgn").exists());
    drop(first);

    let said = sandbox.run(LEARN);
    assert_eq!(lessons(&sandbox), ["values", "weights", "network"]);
    let score: f64 = said.split("0.1+0.001: ").nth(1).unwrap().split('%').next().unwrap().parse().unwrap();
    assert!(score > 60.0, "{said}");

    let journal = sandbox.read("learned.toml.steps/journal.json");
    assert_eq!(sandbox.run(LEARN), said);
    assert_eq!(sandbox.read("learned.toml.steps/journal.json"), journal);
    sandbox.refuses(&format!("{LEARN} --seed 2"), "it belongs to other settings");

    // The candidate of the third step has a network, whether or not it was kept.
    let path = sandbox.path("learned.toml.steps/3.toml");
    let mut engine = Dialogue::new();
    let load = format!("setoption name Weights value {}\nsetoption name UCI_Variant value misjudged", path.display());
    assert_has(&engine.ask(format!("{load}\ngo depth 3"), "bestmove"), "network of 128 units");
    assert_has(&engine.ask("setoption name Eval_mobility value false\ngo depth 3", "bestmove"), "features, ");

    sandbox.run("run --variant-file rules.ini --features material,mobility --weights learned.toml --games 4 --out run");
    sandbox.write("damaged.toml", std::fs::read_to_string(path).unwrap().replace("base64 = \"QVNT", "base64 = \"QVNU"));
    sandbox.refuses("serve --port 0 --weights damaged.toml", "its [network]: it is not an assay network");
}

#[cfg(unix)]
#[test]
fn slurm_plays_the_games_of_each_step() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.ini", RULES);
    let Some(said) = sandbox.on_slurm(&format!("\"$0\" {LEARN} --shards 2").replace("workers 2", "workers 1")) else {
        return;
    };
    assert_has(&said, "Wrote learned.toml");
    for step in 1..=3 {
        let made = |name: &str| sandbox.path(&format!("learned.toml.steps/{step}.games/{name}.data")).exists();
        assert_eq!(["1", "2", "local"].map(made), [true, true, false]);
    }
}

#[test]
fn bad_requests_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.ini", RULES);
    sandbox.refuses("learn capablanka", "capablanca");
    sandbox.refuses("learn missing.ini", "missing.ini");
    sandbox.refuses("learn setup", "setup solve");
    sandbox.refuses("learn rules.ini --out rules.ini", "rules.ini");
    for bad in ["0", "nan", "1e99", "soon"].iter() {
        sandbox.refuses(&format!("learn chess --minutes {bad}"), "--minutes");
    }
    assert_eq!(sandbox.read("rules.ini"), RULES);
}

#[test]
fn rules_that_are_close_to_a_built_in_variant_have_its_network() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "rules.ini",
        "[plain:chess]\ncastling = false\n[greedy:chess]\nmustCapture = true\n[lax:shogi]\ndropNoDoubled = -\n",
    );
    let mut engine = Dialogue::new();
    engine.send(format!("setoption name VariantPath value {}", sandbox.path("rules.ini").display()));
    for (name, evaluation) in
        [("plain", "evaluation: network"), ("lax", "evaluation: network"), ("greedy", "weights guessed from the rules")]
    {
        assert_has(&engine.ask(format!("setoption name UCI_Variant value {name}\ngo depth 2"), "bestmove"), evaluation);
    }
}
