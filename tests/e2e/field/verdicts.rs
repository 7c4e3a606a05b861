//! Nothing that a patch prints moves its result, and its faults are findings.

use crate::patches::verdicts;
use crate::repository::{branch, git};
use crate::sandbox::{ENGINE, Sandbox, assert_has, peer_script, python};

/// A repository whose engine is ours behind `wrapped_engine.py`, with the words in the file `how`.
fn wrapped(base: &str) -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    let command =
        format!("'{}' '{}' '{ENGINE}'", python("chess")?.display(), peer_script("wrapped_engine.py").display());
    sandbox.write("repo/engine", format!("#!/bin/sh\nexec {command} $(cat how)\n"));
    sandbox.write("repo/how", base);
    sandbox.write(
        "repo/assay.toml",
        "build = 'true'\nbinary = 'engine'\nbench = false\nengine = { options = { Hash = 1 } }",
    );
    git(&sandbox, "chmod +x engine; git init -qb main; git add .; git commit -qm start");
    Some(sandbox)
}

#[test]
fn shifted_scaled_noisy_and_missing_scores_measure_nothing() {
    let Some(sandbox) = wrapped("") else { return };
    let patches = ["shift=150", "shift=-150", "scale=2", "noise=600", "mute=1"];
    for (how, name) in patches.iter().zip('a'..) {
        branch(&sandbox, &name.to_string(), "how", how, "Print other scores");
    }

    for variant in ["chess", "crazyhouse"] {
        sandbox
            .run(&format!("test a b c d e --repo repo --variant {variant} --nodes 100 --max-games 12 --out {variant}"));
        let results = sandbox.json(&format!("{variant}/results.json"));
        let by_patch = results["patches"].as_array().unwrap();
        assert_eq!(by_patch.len(), patches.len());
        for patch in by_patch {
            assert_eq!(patch["pentanomial"], serde_json::json!([0, 0, 6, 0, 0]), "{variant}: {patch}");
        }

        let games = sandbox.games(&format!("{variant}/games.pgn"));
        let adjudicated = games.iter().filter(|game| game["Termination"] == "adjudication").count();
        assert!(adjudicated > 10 && results["adjudicated"] == adjudicated, "{adjudicated}");
        assert_has(
            &sandbox.read(&format!("{variant}/report.md")),
            &format!("{adjudicated} of 60 games were adjudicated"),
        );
    }
}

#[test]
fn a_parameter_that_only_shifts_the_score_has_no_gain_and_no_interval() {
    let Some(sandbox) = wrapped("") else { return };
    let flags = "--variant crazyhouse --nodes 100 --games 64 --out repo/../run";
    let said = sandbox.run(&format!("optimize --revision main --repo repo --option Hash=1 --tune Shift {flags}"));
    let results = sandbox.json("run/results.json");
    assert_eq!(results["recommends"], "start");
    assert!(results["parameters"][0]["worth_low"].is_null() && results["gain"]["elo_low"].is_null(), "{results}");
    assert!(said.contains("no interval") && !said.contains("+0.0 to +0.0"), "{said}");

    let history: serde_json::Value = serde_json::from_str(&sandbox.run("history --repo repo --json")).unwrap();
    let row = ["kind", "verdict", "limit", "options"].map(|field| history["tests"][0][field].to_string());
    assert_eq!(row.join(" "), r#""tuning" "no gain" "nodes 100" ["Hash=1"]"#);
}

#[test]
fn a_strong_patch_with_a_fault_does_not_pass() {
    let Some(sandbox) = wrapped("weak=1") else { return };
    let line = |revisions: &str| {
        format!("test {revisions} --repo repo --variant 3check --nodes 100 --elo1 40 --workers 1 --require-pass")
    };
    for fault in ["crash", "illegal"] {
        branch(&sandbox, fault, "how", &format!("{fault}=20"), "Play better");
        sandbox.refuses(&format!("{} --out {fault}", line(fault)), "not every revision passed");

        let patch = &sandbox.json(&format!("{fault}/results.json"))["patches"][0];
        assert!(patch["elo_low"].as_f64() > Some(0.0) && patch["crashes"] == 3, "{patch}");
        assert_eq!([&patch["verdict"], &patch["flaw"]], ["fail", "crashes"]);
    }

    branch(&sandbox, "idle", "README", "x", "Say");
    sandbox.refuses(&format!("{} --max-games 128 --out both", line("crash idle")), "not every revision passed");
    let results = sandbox.json("both/results.json");
    assert!(verdicts(&results).starts_with("crash fail") && results["patches"][1]["flaw"].is_null(), "{results}");
}

#[test]
fn a_hang_under_a_clock_is_no_mere_loss_on_time() {
    let Some(sandbox) = wrapped("weak=1") else { return };
    branch(&sandbox, "hang", "how", "hang=2", "Play better");
    sandbox.run("test hang --repo repo --variant 3check --tc 1+0.01 --max-games 2 --workers 1 --out run");
    assert_eq!(sandbox.json("run/results.json")["patches"][0]["flaw"], "crashes");
}

#[test]
fn an_engine_that_ignores_its_limit_is_named_before_any_game() {
    let Some(sandbox) = wrapped("") else { return };
    branch(&sandbox, "deaf", "how", "deaf=1", "Forget the limits");
    sandbox.refuses("test deaf --repo repo --nodes 5000 --out run", "engine deaf: it does not obey `go nodes");
    assert!(!sandbox.path("run").exists());
    sandbox.run("test deaf --repo repo --depth 1 --max-games 2 --out run");
    assert_has(&sandbox.read("run/games.pgn"), "does not obey `go depth 1`");
}
