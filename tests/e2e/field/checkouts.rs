//! Git is asked what the base is, what a revision has or lacks, and what the work tree holds.

use crate::patches::{QUICK, sandbox, verdicts};
use crate::repository::{branch, git};
use crate::sandbox::{Sandbox, assert_has, succeeds};

/// What a test says, and its results.
fn test(sandbox: &Sandbox, line: &str) -> (String, serde_json::Value) {
    let said = sandbox.all_output(&format!("test {line} {QUICK} --out run"));
    let results = sandbox.json("run/results.json");
    std::fs::remove_dir_all(sandbox.path("run")).unwrap();
    (said, results)
}

#[track_caller]
fn refuses(sandbox: &Sandbox, line: &str, wanted: &str) {
    sandbox.refuses(&format!("test {line} {QUICK} --out run"), wanted);
    assert!(!sandbox.path("run").exists());
}

/// Puts a clone in the repository's place.
fn clone(sandbox: &Sandbox, flags: &str) {
    succeeds(&mut sandbox.shell(&format!("mv repo origin; git clone -q {flags} \"file://$PWD/origin\" repo")));
}

#[test]
fn a_pull_request_plays_the_remotes_main_branch() {
    let sandbox = sandbox();
    clone(&sandbox, "");
    git(&sandbox, "git switch -q --detach origin/random; git branch -qD main; git remote set-head origin -d");
    let (_, results) = test(&sandbox, "HEAD");
    assert_eq!((results["base"].as_str(), verdicts(&results).as_str()), (Some("origin/main"), "HEAD fail"));
    assert_eq!(verdicts(&test(&sandbox, "material").1), "material pass");

    git(&sandbox, "git branch -qrD origin/main");
    refuses(&sandbox, "HEAD", "name the base with --base");
}

#[test]
fn a_revision_that_is_its_base_is_refused() {
    let sandbox = sandbox();
    git(
        &sandbox,
        "git switch -qc undone material; git revert --no-edit HEAD; git switch -q main; git branch twin idle",
    );
    for revision in [".", "HEAD", "main", "undone"] {
        refuses(&sandbox, revision, "has the same files as the base, main");
    }
    refuses(&sandbox, "idle twin", "idle and twin have the same files");

    // What assay leaves in the work tree is no change to it.
    sandbox.run(&format!("test idle {QUICK} --max-games 2 --out repo/results"));
    refuses(&sandbox, ".", "the work tree has the same files");
}

#[test]
fn a_merged_branch_is_refused_and_an_old_commit_plays_as_it_is() {
    let sandbox = sandbox();
    git(
        &sandbox,
        "git merge -q material; git tag first; git merge -q --squash idle; git commit -qm squashed; git tag second",
    );
    git(&sandbox, "git cherry-pick random");
    refuses(&sandbox, "material quiescence", "main already has material");
    refuses(&sandbox, "idle", "main already has the changes of idle");
    refuses(&sandbox, "random", "main already has the changes of random");

    let (said, together) = test(&sandbox, "first second");
    assert_has(&said, "first is from the past of main, and plays as it is");
    let (_, alone) = test(&sandbox, "first");
    assert_eq!(verdicts(&together), "first pass, second pass");
    assert_eq!(together["patches"][0]["elo"], alone["patches"][0]["elo"]);
    assert!(together["patches"][1]["elo_low"].as_f64() > Some(100.0) && together["tests"] == serde_json::json!([]));
}

#[test]
fn a_branch_that_is_behind_plays_merged_unless_asked_otherwise() {
    let sandbox = sandbox();
    git(&sandbox, "git merge -q material; git commit -q --allow-empty -m more");
    let (said, results) = test(&sandbox, "idle");
    assert!(said.starts_with("idle is 2 commits behind main, and plays merged onto it."), "{said}");
    assert_eq!(results["patches"][0]["elo"], 0.0);
    assert!(test(&sandbox, "idle --no-merge").1["patches"][0]["elo_high"].as_f64() < Some(0.0));

    git(
        &sandbox,
        "git switch -qc clash idle; echo Seed=1 > options/material; git commit -qam clash; git switch -q main",
    );
    refuses(&sandbox, "clash", "clash conflicts with main");
}

#[test]
fn a_stale_main_branch_gives_no_credit_for_the_remotes_commits() {
    let sandbox = sandbox();
    clone(&sandbox, "");
    git(&sandbox, "git -C ../origin merge -q material; git fetch -q; git switch -qc remark origin/main");
    git(&sandbox, "echo x > README; git add .; git commit -qm remark");
    let (_, results) = test(&sandbox, "remark");
    assert_eq!((results["base"].as_str(), verdicts(&results).as_str()), (Some("origin/main"), "remark fail"));
}

#[test]
fn a_shallow_clone_gets_its_history_or_is_named() {
    let sandbox = sandbox();
    git(&sandbox, "git merge -q material; git commit -q --allow-empty -m more");
    clone(&sandbox, "--depth 1 --no-single-branch");
    let look = || git(&sandbox, "cat .git/shallow; git for-each-ref; find .git/objects -type f | sort");
    let before = look();

    std::fs::rename(sandbox.path("origin"), sandbox.path("away")).unwrap();
    refuses(&sandbox, "idle quiescence", "the clone is shallow");
    std::fs::rename(sandbox.path("away"), sandbox.path("origin")).unwrap();
    assert_eq!(test(&sandbox, "idle").1["patches"][0]["elo"], 0.0);
    assert_eq!(look(), before);
}

#[test]
fn the_work_tree_is_what_a_stash_would_keep_with_the_new_files() {
    let sandbox = sandbox();
    let needs = "test -e runs/kept && test -e runs/new && test -e sparse/kept && test -e forced && test ! -e ignored";
    git(
        &sandbox,
        "mkdir runs sparse; touch runs/kept sparse/kept; printf 'forced\\nignored\\n' > .gitignore; git add .",
    );
    git(
        &sandbox,
        "git commit -qm more; git worktree add -q ../linked -b linked; mv ../repo ../first; mv ../linked ../repo",
    );
    git(&sandbox, "git -C ../first worktree repair ../repo 2>&1 || true");
    git(&sandbox, "git sparse-checkout set options runs; touch forced ignored runs/new; git add -f forced");
    sandbox.write("repo/check.sh", format!("{needs}\n"));
    sandbox.write("repo/options/material", "Eval_material=true\n");
    assert!(!sandbox.path("repo/sparse").exists());
    assert_eq!(verdicts(&test(&sandbox, ".").1), ". pass");
}

#[test]
fn an_experiment_refuses_revisions_that_it_cannot_switch() {
    let sandbox = sandbox();
    git(&sandbox, "git switch -qc stacked material; touch more; git add .; git commit -qm more; git switch -q main");
    branch(&sandbox, "merged", "other", "x", "Merged");
    git(&sandbox, "git merge -q merged; touch later; git add .; git commit -qm later");

    for (first, wanted) in
        [("merged", "main already has merged"), ("stacked", "share commits"), ("main~1", "from the past")]
    {
        let factors = format!("[{{ revision = '{first}' }}, {{ revision = 'material' }}]");
        sandbox.write("run.toml", format!("repo = 'repo'\nfactors = {factors}"));
        sandbox.refuses("run run.toml", wanted);
    }
}
