//! Tests whose sides differ in options or networks, and bisections.

use crate::patches::{QUICK, sandbox, verdicts};
use crate::repository::git;
use crate::sandbox::assert_has;

#[test]
fn options_are_tested_without_a_commit() {
    let sandbox = sandbox();
    let said = sandbox.run(&format!("test --patch-option Eval_material=true {QUICK} --out run"));
    let results = sandbox.json("run/results.json");
    assert_eq!(verdicts(&results), "Eval_material=true pass");

    let patch = &results["patches"][0];
    assert_has(&said, &format!("Penta | {}", patch["pentanomial"].to_string().replace(',', ", ")));
    assert_has(&said, &format!("LLR   | {:.2} (-2.94, 2.94) [0.00, 40.00]", patch["llr"].as_f64().unwrap()));
    for part in ["The path of the LLR", "By phase", "Where they first part", "won both games"] {
        assert_has(&sandbox.read("run/report.html"), part);
    }
    sandbox.run("test run/test.toml --out run");

    sandbox.run(&format!("test main --option Random=true --base-option Random=false {QUICK} --out worse"));
    assert_eq!(verdicts(&sandbox.json("worse/results.json")), "main fail");
    sandbox.refuses(&format!("test --option Hash=2 --patch-option hash=2 {QUICK}"), "would play itself");
    sandbox.refuses(&format!("test --patch-option Nothing=2 {QUICK}"), "Nothing");
}

#[test]
fn networks_are_built_in_and_raced() {
    let sandbox = sandbox();
    sandbox.refuses(&format!("test --network absent.net {QUICK}"), "absent.net");
    sandbox.write("repo/good/net", "Eval_material=true\nSearch_quiescence=true\n");
    sandbox.write("repo/my bad/net", "Random=true\n");
    sandbox.refuses(&format!("test --network repo/good/net {QUICK}"), "EvalFile");

    // This engine's network is a file of options.
    sandbox.write("repo/.gitignore", "net\n");
    sandbox.write("repo/Makefile", format!("EVALFILE = /dev/null\n{}", sandbox.read("repo/Makefile")));
    git(&sandbox, "git add .; git commit -qm ignore");
    sandbox.refuses(&format!("test --network repo/good/net {QUICK}"), "the build ignores EVALFILE");

    sandbox
        .write("repo/Makefile", sandbox.read("repo/Makefile").replace("\tsh check.sh", "\tcp $(EVALFILE) options/z"));
    git(&sandbox, "git commit -qam 'Take a network\n\nBench: 123'");
    sandbox.write("empty", "");
    let test =
        format!("test --network repo/good/net --network 'repo/my bad/net' --base-network empty {QUICK} --out run");
    sandbox.run(&test);
    assert_eq!(verdicts(&sandbox.json("run/results.json")), "good/net pass, my bad/net fail");

    sandbox.write("repo/good/net", "Random=false\n");
    sandbox.refuses(&test, "holds another patch test");
}

#[test]
fn a_bisection_names_the_commit_that_lost_or_none() {
    let sandbox = sandbox();
    let commit =
        |number: u32| format!("echo {number} > README; git add .; git commit -qm 'Step {number}'; git tag v{number}; ");
    let steps = |numbers: std::ops::Range<u32>| String::from_iter(numbers.map(commit));
    git(&sandbox, &format!("git merge -q material; {} echo Random=true > options/z; {}", steps(0..4), steps(4..7)));

    let flags = "--repo repo --variant 3check --depth 1 --max-plies 80 --loss 60";
    assert_has(&sandbox.run(&format!("test --bisect v0..main {flags} --out run")), "(Step 4)");
    assert_eq!(sandbox.json("run/results.json")["culprit"], git(&sandbox, "git rev-parse v4").trim());
    assert_has(&sandbox.run("test run/bisect.toml --out run"), "(Step 4)");

    for (range, out, verdict) in [("v0..v3", "sound", "no_loss"), ("v2..v5 --skip v4", "skipped", "found")] {
        sandbox.run(&format!("test --bisect {range} {flags} --out {out}"));
        let results = sandbox.json(&format!("{out}/results.json"));
        assert!(results["culprit"].is_null() && results["verdict"] == verdict, "{results}");
    }
    sandbox.refuses(&format!("test --bisect main..v0 {flags}"), "the older one comes first");
    sandbox.refuses(&format!("test --bisect v0 {flags}"), "GOOD..BAD");

    sandbox.run(&format!("test v1 v4 {QUICK} --max-games 16 --out progress"));
    assert_has(&sandbox.read("progress/report.html"), "v1, 5 back");
}

#[test]
fn a_repository_gets_a_config_for_its_engine_and_keeps_its_tunings() {
    let sandbox = sandbox();
    git(&sandbox, "cd options; \"$0\" init");
    assert!(!sandbox.read("repo/assay.toml").contains("atomic"));
    git(&sandbox, "\"$0\" test material --depth 1 --max-games 2");

    git(&sandbox, "\"$0\" optimize --revision main --tune MultiPV --depth 1 --games 4 --final-games 0 --max-plies 12");
    assert_has(&git(&sandbox, "ls .git/assay"), "chess-optimize");
    assert!(!sandbox.path("repo/runs").exists());
}
