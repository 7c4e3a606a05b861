//! `assay test` and `assay history`.
#![cfg(unix)]

use serde_json::Value;

use crate::repository::{self, branch, git};
use crate::sandbox::{Sandbox, assert_has, succeeds};

pub(crate) const QUICK: &str = "--repo repo --variant 3check --depth 1 --max-plies 80 --elo0 0 --elo1 40";

pub(crate) fn verdicts(results: &Value) -> String {
    let patches = results["patches"].as_array().unwrap().iter();
    let each =
        patches.map(|patch| format!("{} {}", patch["name"].as_str().unwrap(), patch["verdict"].as_str().unwrap()));
    each.collect::<Vec<_>>().join(", ")
}

pub(crate) fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    repository::create(&sandbox);
    sandbox
}

#[test]
fn several_branches_get_their_verdicts_and_the_work_tree_stays_as_it_was() {
    let sandbox = sandbox();
    let look = || git(&sandbox, "git status --porcelain --ignored; git for-each-ref; find .git/objects -type f | sort");
    let before = look();
    let said = sandbox.all_output(&format!("test material random idle quiescence {QUICK} --out run"));
    assert_eq!(look(), before);

    let results = sandbox.json("run/results.json");
    assert_eq!(verdicts(&results), "material pass, random fail, idle fail, quiescence pass", "{said}");
    assert!(
        results["patches"][0]["elo_low"].as_f64() > Some(0.0) && results["patches"][1]["elo_high"].as_f64() < Some(0.0)
    );
    assert_eq!(results["confirmation"]["patches"], serde_json::json!(["material", "quiescence"]));
    assert_eq!(results["confirmation"]["verdict"], "pass");
    assert_has(&said, "The bench of idle is unchanged");
    assert_eq!(said.matches("is unchanged").count(), 1);

    // The loser leaves the design long before the patch that does nothing.
    let games = sandbox.games("run/games.pgn");
    assert_eq!(results["games"], games.len());
    assert!(results["patches"][1]["games"].as_u64() < results["patches"][2]["games"].as_u64());
    for part in ["By opening", "Time, depth and speed", "<svg"].iter() {
        assert_has(&sandbox.read("run/report.html"), part);
    }
    sandbox.run("analyze run/games.pgn --verify --strict");
    // A later round needs another set, and so has all its players built again.
    assert!(said.matches("Building main (base)").count() > 1, "{said}");
    assert_eq!(std::fs::read_dir(sandbox.path("cache/runs")).unwrap().count(), 0, "a decided test keeps no builds");
}

#[test]
fn uncommitted_work_is_tested_in_two_stages_and_enters_the_history() {
    let sandbox = sandbox();
    sandbox.write("repo/options/material", "Eval_material=true\n");
    sandbox.write("repo/assay.toml", "variant = 'atomic'\nfeatures = 'all'\n[test]\nsecond_nodes = 150\n");
    assert_has(&sandbox.run(&format!("test . {QUICK} --require-pass")), "pass (stage 2)");
    assert_eq!(git(&sandbox, "git status --porcelain"), " M options/material\n?? assay.toml\n");

    sandbox.refuses(&format!("test random {QUICK} --require-pass --out elsewhere"), "not every revision passed");
    assert!(sandbox.games("elsewhere/games.pgn").iter().all(|game| game["AssayLimits"] == "depth 1"));
    sandbox.run("tournament -engine name=a -engine name=b option.Random=true -each cmd=ENGINE depth=1 -rounds 4 -openings format=random -out repo/match");

    let history: Value = serde_json::from_str(&sandbox.run("history --repo repo --json")).unwrap();
    let row = |test: &Value| {
        format!("{} {} {} {}", test["revision"], test["verdict"], test["elo1"], test["games"].as_u64() > Some(0))
    };
    let rows: Vec<String> = history["tests"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(rows, [r#""." "pass" 40.0 true"#, r#""random" "fail" 40.0 true"#, r#""a" "complete" null true"#]);
    assert_has(&sandbox.run("history --repo repo"), "[0, 40]  fail");
}

#[test]
fn patches_that_ruin_each_other_are_named() {
    let sandbox = sandbox();
    git(&sandbox, "touch cursed; git add .; git commit -qm curse");
    let said = sandbox.run(&format!("test material quiescence {QUICK} --out run"));

    let results = sandbox.json("run/results.json");
    assert_eq!(verdicts(&results), "material pass, quiescence pass", "{said}");
    assert_eq!(results["patches"][0]["interferes_with"][0], "quiescence");
    assert_has(&sandbox.read("run/report.md"), "material and quiescence interfere");
    sandbox.refuses(&format!("test material quiescence {QUICK} --out run --require-pass"), "not every revision passed");
}

#[test]
fn conflicting_revisions_are_raced() {
    let sandbox = sandbox();
    git(&sandbox, "git switch -qc both main; echo Search_quiescence=true > options/quiescence");
    git(
        &sandbox,
        "printf 'Seed=1\\nEval_material=true\\n' > options/material; git commit -qam both; git switch -q main",
    );
    let said = sandbox.run(&format!("test material both {QUICK} --out run"));

    let results = sandbox.json("run/results.json");
    assert_eq!(verdicts(&results), "material pass, both pass", "{said}");
    assert_eq!(results["patches"][0]["beaten_by"], "both");
    assert_has(&said, "material conflicts with both");
}

#[test]
fn an_undecided_test_goes_on_as_it_advises() {
    let sandbox = sandbox();
    let line = format!("test idle {QUICK} --out run");
    assert_has(&sandbox.run(&format!("{line} --max-games 10")), "run it again with a higher --max-games");
    let first = sandbox.games("run/games.pgn");
    assert_eq!((verdicts(&sandbox.json("run/results.json")).as_str(), first.len()), ("idle undecided", 10));

    sandbox.run(&format!("{line} --max-games 5000"));
    assert_eq!(verdicts(&sandbox.json("run/results.json")), "idle fail");
    assert_eq!(sandbox.games("run/games.pgn")[..10], first);
}

#[test]
fn a_revision_that_cannot_be_tested_is_an_error_before_any_game() {
    let sandbox = sandbox();
    branch(&sandbox, "broken", "check.sh", "echo main.c:7: no such variable >&2; exit 1", "Break it");
    branch(&sandbox, "hangs", "check.sh", "sleep 600", "Wait");
    branch(&sandbox, "miscounted", "README", "x", "Tidy up\n\nBench: 12345");
    sandbox.write("short.toml", "build_seconds = 2");

    for (revisions, message) in [
        ("material broken", "main.c:7: no such variable"),
        ("hangs short.toml", "did not end within 2s"),
        ("miscounted", "its commit says 12345"),
        ("materail", "did you mean 'material'"),
        ("idle idle", "given twice"),
        ("idle --base nowhere", "nowhere"),
        ("idle --option Nope=1", "unknown option 'Nope'"),
        ("idle --second-tc soon", "soon"),
        ("", "name a revision"),
    ] {
        sandbox.refuses(&format!("test {revisions} {QUICK} --out run"), message);
        assert!(!sandbox.path("run").exists(), "{revisions}");
    }
    sandbox.refuses("test idle", "is not in a git repository");
    sandbox.refuses("test idle --repo repo --elo0 5 --elo1 0", "elo0 must be less than elo1");
    sandbox.run(&format!("test miscounted {QUICK} --no-bench --max-games 2 --out run"));
}

#[test]
fn cargo_builds_an_engine_and_so_does_the_command_that_init_leaves_room_for() {
    let sandbox = Sandbox::new();
    let main = format!("fn main() {{ std::process::Command::new({:?}).status().unwrap(); }}", crate::sandbox::ENGINE);
    sandbox.write("repo/Cargo.toml", "[package]\nname = 'tiny'\nedition = '2021'\n");
    sandbox.write("repo/src/main.rs", main);
    git(
        &sandbox,
        "git init -qb master; git add .; git commit -qm start; git switch -qc same; touch a; git add a; git commit -qm a",
    );
    let line = format!("test same {QUICK} --max-games 2");
    assert_has(&sandbox.run(&line), "Test of same against master");

    succeeds(sandbox.assay("init").current_dir(sandbox.path("repo")));
    let config = sandbox.read("repo/assay.toml");
    let build = config.lines().find(|line| line.starts_with("# build = ")).unwrap();
    sandbox.write("repo/assay.toml", config.replace(build, "build = 'echo my own command; false'"));
    sandbox.refuses(&line, "my own command");
    sandbox.write("repo/assay.toml", config.replace(build, "build = 'rustc src/main.rs -o $EXE'"));
    assert_has(&sandbox.run(&line), "undecided");
}

#[test]
fn an_experiment_takes_revisions_and_levels_in_mirrored_pairs() {
    let sandbox = sandbox();
    let factors =
        "[{ revision = 'material' }, { revision = 'idle' }, { option = 'Skill Level', levels = [0, 10, 20] }]";
    let keys =
        "repo = 'repo'\nvariant = '3check'\ndepth = 1\nmax_plies = 80\ndesign = 'mirror'\ngames = 600\nfinal_games = 0";
    sandbox.write("run.toml", format!("{keys}\nfactors = {factors}\nresign = {{ movecount = 2, score = 600 }}"));
    sandbox.run("run run.toml --out run");

    let results = sandbox.json("run/results.json");
    let ends = |place: usize| ["elo_low", "elo_high"].map(|end| results["marginals"][place][end].as_f64().unwrap());
    let place =
        |name: &str| results["marginals"].as_array().unwrap().iter().position(|row| row["feature"] == name).unwrap();
    assert!(
        ends(place("material"))[0] > 0.0 && ends(place("idle"))[0] < 0.0 && ends(place("idle"))[1] > 0.0,
        "{results}"
    );
    assert_has(&sandbox.read("run/report.html"), "Skill");
    let report = sandbox.read("run/report.md");
    assert!(report.contains("met its opposite") && !report.contains("## Synergies"), "{report}");
    assert!(
        sandbox
            .games("run/games.pgn")
            .iter()
            .any(|game| game["Termination"] == "adjudication" && game["Result"] != "1/2-1/2")
    );
}

#[test]
fn slurm_plays_a_test_round_by_round_to_its_verdicts() {
    let sandbox = sandbox();
    let line = format!("test material random {QUICK} --round-games 40");
    let Some(said) = sandbox.on_slurm(&format!("\"$0\" submit {line} --shards 2 --out cluster; drain")) else { return };
    assert_has(&said, "and then the next round or the report");

    sandbox.run(&format!("{line} --out local"));
    assert_eq!(verdicts(&sandbox.json("cluster/results.json")), "material pass, random fail");
    assert_eq!(sandbox.untimed_games("cluster/games.pgn"), sandbox.untimed_games("local/games.pgn"));
    assert!(sandbox.read("cluster/slurm/finish.log").matches("Submitted job").count() >= 4);
}
