//! What plays in a test is exactly the revision, built under the same conditions as its opponent.

use crate::patches::{QUICK, sandbox, verdicts};
use crate::repository::{branch, git};
use crate::sandbox::{ENGINE, Sandbox, succeeds};

const WEAK: &str = "setoption name Random value true";

/// A repository whose build copies a script. That runs `reading`, and gives our engine what it prints.
fn reading_at_run_time(makefile: &str, reading: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let script = format!("#!/bin/sh\n{{ echo setoption name Hash value 1; {reading}; exec cat; }} | exec '{ENGINE}'\n");
    sandbox.write(&format!("repo/{makefile}"), "$(EXE):\n\tcp engine.in $@\n\tchmod +x $@\n");
    sandbox.write(&format!("repo/{}", makefile.replace("Makefile", "engine.in")), script);
    sandbox
}

fn verdicts_of(sandbox: &Sandbox, line: &str) -> String {
    sandbox.run(&format!("test {line} {QUICK} --no-bench --out run"));
    let found = verdicts(&sandbox.json("run/results.json"));
    std::fs::remove_dir_all(sandbox.path("run")).unwrap();
    found
}

#[test]
fn each_side_reads_its_own_files_wherever_it_looks_for_them() {
    for (makefile, file, reading) in [
        ("Makefile", "net.txt", "cat net.txt"),
        ("src/Makefile", "net.txt", "cat net.txt"),
        ("src/Makefile", "net.txt", "cat ../net.txt"),
        ("src_files/Makefile", "src_files/net.txt", "cat net.txt"),
        ("build/Makefile", "build/net.txt", "cat \"$(dirname \"$0\")/net.txt\""),
    ] {
        let sandbox = reading_at_run_time(makefile, reading);
        sandbox.write(&format!("repo/{file}"), format!("{WEAK}\n"));
        git(&sandbox, "git init -qb main; git add .; git commit -qm start");
        branch(&sandbox, "net", file, "", "Train");
        assert_eq!(verdicts_of(&sandbox, "net"), "net pass", "{makefile}: {reading}");
    }
}

#[test]
fn a_file_that_the_settings_name_is_the_revisions_own_if_it_has_one() {
    let sandbox = reading_at_run_time("Makefile", "cat \"$1\" \"$2\" || exit");
    sandbox.write("repo/net.txt", format!("{WEAK}\n"));
    sandbox.write("elsewhere.txt", "");
    sandbox.write("args.toml", "engine = { args = ['repo/net.txt', 'elsewhere.txt'] }");
    git(&sandbox, "git init -qb main; git add .; git commit -qm start");
    branch(&sandbox, "net", "net.txt", "", "Train");
    assert_eq!(verdicts_of(&sandbox, "net args.toml"), "net pass");
}

#[test]
fn a_change_of_the_builds_conditions_falls_on_both_sides() {
    let sandbox = sandbox();
    sandbox.write("outside", "Random=true\n");
    let script = format!("cat {} > options/outside", sandbox.path("outside").display());
    git(&sandbox, &format!("echo '{script}' > check.sh; git commit -qam 'Read a file from outside'"));
    branch(&sandbox, "comment", "README", "A remark", "Remark");
    let line = format!("test comment {QUICK} --out begun");
    sandbox.run(&format!("{line} --max-games 2"));

    sandbox.write("outside", "Eval_material=true\n");
    assert_eq!(verdicts_of(&sandbox, "comment"), "comment fail");
    let resumed = sandbox.all_output(&line);
    assert!(!resumed.contains("Building"), "{resumed}");
    assert_eq!(verdicts(&sandbox.json("begun/results.json")), "comment fail");
}

#[test]
fn shards_that_build_at_once_play_the_games_of_one_run() {
    let sandbox = sandbox();
    let line = format!("test material random {QUICK} --no-bench --max-games 8 --round-games 8");
    let shards = [1, 2].map(|shard| sandbox.spawn(&format!("{line} --out shared --shard {shard}/2 --last-round 1")));
    for mut shard in shards {
        assert!(shard.wait().unwrap().success());
    }

    sandbox.run(&format!("{line} --out shared"));
    sandbox.run(&format!("{line} --out alone"));
    assert_eq!(sandbox.untimed_games("shared/games.pgn"), sandbox.untimed_games("alone/games.pgn"));
}

#[test]
fn a_makefile_whose_first_goal_is_help_builds_and_a_committed_program_is_not_taken() {
    let sandbox = reading_at_run_time("src/Makefile", "true");
    let makefile = "help:\n\t@echo try make build\nbuild: engine\nengine: engine.in\n\tcp $< $@\n\tchmod +x $@\n";
    sandbox.write("repo/src/Makefile", makefile);
    sandbox.write("repo/src/engine", "#!/bin/sh\nexit 1\n");
    git(&sandbox, "chmod +x src/engine; git init -qb main; git add .; git commit -qm start");
    branch(&sandbox, "idle", "README", "x", "Say");
    assert_eq!(verdicts_of(&sandbox, "idle --max-games 2"), "idle undecided");

    branch(&sandbox, "helpless", "src/Makefile", "help:", "Break");
    sandbox.refuses(&format!("test helpless {QUICK}"), "src/Makefile (`build` in assay.toml");
    sandbox.write("outside.toml", format!("build = 'true'\nbinary = '{ENGINE}'"));
    sandbox.refuses(&format!("test idle outside.toml {QUICK}"), "outside the revision's own folder");
}

#[test]
fn submodules_are_checked_out_from_the_users_copy_or_from_their_url() {
    let sandbox = reading_at_run_time("Makefile", "cat nets/net.txt || exit");
    sandbox.write("nets/net.txt", format!("{WEAK}\n"));
    git(&sandbox, "cd ../nets; git init -qb main; git add .; git commit -qm weak");
    git(
        &sandbox,
        "git init -qb main; git -c protocol.file.allow=always submodule -q add ../nets; git add .; git commit -qm start",
    );

    sandbox.write("repo/nets/net.txt", "");
    assert_eq!(verdicts_of(&sandbox, "."), ". pass");
    git(
        &sandbox,
        "git -C nets commit -qam strong; git switch -qc net; git commit -qam 'Take the net'; git switch -q main",
    );
    assert_eq!(verdicts_of(&sandbox, "net"), "net pass");

    git(&sandbox, "git -C nets push -q origin HEAD:refs/heads/strong");
    succeeds(&mut sandbox.shell("mv repo origin; git clone -q origin repo; rm -r cache"));
    assert_eq!(verdicts_of(&sandbox, "net"), "net pass");
}

#[test]
fn a_stored_list_of_builds_is_taken_up() {
    let sandbox = sandbox();
    sandbox.write("run.toml", "repo = 'repo'\nrevision = 'main'\ndepth = 1\nmax_plies = 4\nfinal_games = 0");
    sandbox.write("tune.txt", "Seed, int, 5, 0, 10, 1, 0.002");
    sandbox.run("optimize run.toml --parameters tune.txt --games 2 --out run");

    let stored: toml::Table = sandbox.read("run/.builds.toml").parse().unwrap();
    let (tree, build) = stored["builds"].as_table().unwrap().iter().next().unwrap();
    std::fs::create_dir(sandbox.path("cache/runs/run-Fixed1")).unwrap();
    std::fs::rename(build["sources"].as_str().unwrap(), sandbox.path("cache/runs/run-Fixed1/build-Fixed1")).unwrap();
    let fixture = include_str!("../../fixtures/builds-1.toml")
        .replace("TREE", tree)
        .replace("HASH", build["hash"].as_str().unwrap());
    sandbox.write("run/.builds.toml", fixture.replace("CACHE", sandbox.path("cache").to_str().unwrap()));

    let said = sandbox.all_output("optimize run/optimize.toml --games 4 --out run");
    assert!(!said.contains("Building") && sandbox.games("run/games.pgn").len() == 4, "{said}");
}
