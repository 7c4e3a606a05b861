//! `assay submit --hosts`, against a real sshd.

use std::collections::BTreeSet;

use crate::patches::{QUICK, sandbox, verdicts};
use crate::repository::git;
use crate::sandbox::{Sandbox, Tags, assert_has};
use crate::sshd::Sshd;

/// A folder's name that a shell would do something with.
const ODD: &str = "it's $(touch pwned); {} `b`";

/// The games without what depends on the machine, and the hosts that played them.
fn games(sandbox: &Sandbox, folder: &str) -> (Vec<Tags>, BTreeSet<String>) {
    let mut games = sandbox.untimed_games(&format!("{folder}/games.pgn"));
    let hosts = games.iter_mut().filter_map(|game| game.remove("AssayHost"));
    let hosts = hosts.map(|host| host.rsplit('/').next().unwrap().to_owned()).collect();
    for game in &mut games {
        game.retain(|tag, _| !tag.ends_with("Identity"));
    }
    (games, hosts)
}

/// Has every build's engine run a line of shell when it starts. `$0` is its path, which tells the host.
fn on_start(sandbox: &Sandbox, line: &str) {
    sandbox.write("repo/prologue", format!("{line}\n"));
    let makefile = sandbox.read("repo/Makefile").replace("> $@\n\techo 'if", "> $@\n\tcat prologue >> $@\n\techo 'if");
    sandbox.write("repo/Makefile", makefile);
    git(sandbox, "git add .; git commit -qm prologue");
}

#[test]
fn a_test_has_the_same_games_on_hosts_although_one_is_slow_and_one_is_killed() {
    let Some(sshd) = Sshd::start() else { return };
    let sandbox = sandbox();
    // An engine on the host "lost" kills the sshd that serves its second job, and its whole job with it.
    let mark = sandbox.path("killed");
    on_start(
        &sandbox,
        &format!(
            r#"case $0 in */slow/*) sleep 0.4 ;; */lost/*)
            if grep -qa -e --games /proc/$PPID/cmdline && mkdir {0} 2>/dev/null; then
                p=$PPID; while ! grep -q sshd /proc/$p/comm; do p=$(cut -d' ' -f4 /proc/$p/stat); done
                (sleep 0.1; kill -9 $p $PPID) &
            fi ;; esac"#,
            mark.display()
        ),
    );
    sandbox.write("hosts", ["slow", "lost", ODD].map(|name| sshd.host(name)).concat());

    let test = format!("test material idle {QUICK} --max-games 80");
    sandbox.run(&format!("{test} --out here"));
    let said = sandbox.all_output(&format!("submit {test} --hosts hosts --out there"));
    assert!(mark.exists(), "{said}");

    let [(here, _), (there, hosts)] = ["here", "there"].map(|folder| games(&sandbox, folder));
    assert_eq!(here, there, "{said}");
    assert!(hosts.contains("slow") && hosts.contains(ODD), "{hosts:?}");
    let [here, there] = ["here", "there"].map(|folder| verdicts(&sandbox.json(&format!("{folder}/results.json"))));
    assert!(here == there && there.starts_with("material"), "{here}; {there}");
    assert_has(&sandbox.read("there/report.md"), "## Hosts");
    assert_eq!(std::fs::read_dir(sshd.home(ODD)).unwrap().count(), 0, "a host keeps nothing");
    assert!(!sandbox.path("there/.assay-hosts").exists());
}

#[test]
fn hosts_that_cannot_be_reached_cannot_build_or_have_another_bench_are_named_and_the_rest_play() {
    let Some(sshd) = Sshd::start() else { return };
    let sandbox = sandbox();
    sandbox.write(
        "repo/check.sh",
        "case $PWD in */broken/*) echo no compiler; exit 1 ;; */other/*) echo A=1 > options/z ;; esac",
    );
    git(&sandbox, "git add .; git commit -qm check");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    sandbox.write("hosts", format!("{}127.0.0.1:{closed}\n", ["broken", "other"].map(|name| sshd.host(name)).concat()));

    let test = format!("submit test material {QUICK} --out run --hosts hosts");
    let said = sandbox.refuses(&test, "no host can play");
    for wanted in ["no compiler", "other: its build of material has a bench of", "Connection refused"] {
        assert_has(&said, wanted);
    }

    sandbox.write("more", sshd.host("sound"));
    assert_has(&sandbox.all_output(&format!("{test} --hosts more")), "other cannot play, and the others go on");
    assert_eq!(games(&sandbox, "run").1, BTreeSet::from(["sound".to_owned()]));
    sandbox.refuses("submit test material --repo repo --hosts 'desk; rm -rf x'", "only ssh and its options");
}

#[test]
fn a_slower_host_gets_more_time() {
    let Some(sshd) = Sshd::start() else { return };
    let sandbox = sandbox();
    on_start(
        &sandbox,
        "[ \"$1\" != bench ] || case $0 in */slow/*) echo 7 nodes 500 nps; exit ;; *) echo 7 nodes 1500 nps; exit ;; esac",
    );
    sandbox.write("hosts", sshd.host("slow"));

    let flags = "--repo repo --tc 0+0.02 --max-plies 16 --max-games 2 --no-adjudication --out run";
    sandbox.write("repo/assay.toml", "engine = { timemargin = 5000 }");
    assert_has(&sandbox.all_output(&format!("submit test material {flags} --hosts hosts")), "with 3.00 times the time");
    let game = &sandbox.games("run/games.pgn")[0];
    assert_eq!([&game["TimeControl"], &game["AssayPace"]], ["0+0.02", "3.000"]);
}

#[test]
fn other_kinds_of_run_take_their_files_along() {
    let Some(sshd) = Sshd::start() else { return };
    let sandbox = Sandbox::new();
    sandbox.write("hosts", sshd.host("only"));
    sandbox.write("my book.epd", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1\n");
    sandbox.write("w.toml", "format = 1\nvariant = 'chess'\n[pieces]\nknight = [900.0, 900.0]\n");
    let engines = format!(
        "engine = [{{ name = 'a' }}, {{ name = 'b' }}]\neach = {{ cmd = '{}', depth = 1 }}",
        crate::sandbox::ENGINE
    );
    sandbox.write("match.toml", format!("rounds = 2\nmaxmoves = 9\nopenings = {{ format = 'random' }}\n{engines}"));

    for (kind, command, flags) in [
        (
            "",
            "run",
            "--variant atomic --games 8 --fit-games 4 --check-games 0 --depth 1 --features material,mobility --design mirror",
        ),
        (
            "book",
            "book",
            "--positions 2 --games 2 --nodes 64 --max-plies 12 --openings 'my book.epd' --option Weights=w.toml",
        ),
        ("", "tournament -config", "match.toml"),
    ] {
        let there = format!("{command}-there").replace(' ', "");
        sandbox.run(&format!("submit {kind} {flags} --hosts hosts --out {there}"));
        if flags != "match.toml" {
            sandbox.run(&format!("{command} {flags} --out {command}"));
            assert_eq!(games(&sandbox, command).0, games(&sandbox, &there).0, "{command}");
        }
        assert!(sandbox.path(&there).join("report.html").exists() && games(&sandbox, &there).1.len() == 1);
    }

    sandbox.run("submit datagen --engine ENGINE --no-genfens --games 4 --nodes 50 --hosts hosts --out there.txt");
    sandbox.run("datagen --engine ENGINE --no-genfens --games 4 --nodes 50 --workers 1 --out here.txt");
    let lines = |name: &str| BTreeSet::from_iter(sandbox.read(name).lines().map(String::from));
    assert_eq!(lines("here.txt"), lines("there.txt"));
}
