//! One suite of faults over every kind of plan that keeps a record. Each must end with the games of an untroubled run.
#![cfg(unix)]

use assay_common::files;

use crate::sandbox::{ENGINE, Owned, Sandbox, Tags, assert_has, succeeds, wait_until};

/// It plays our engine. While `hold` exists it waits before it answers the next game, so a run can be caught midway.
const WRAPPER: &str = "#!/bin/sh
while read -r line; do
    if [ \"$line\" = ucinewgame ]; then
        games=$((games + 1))
        while [ \"$games\" -gt 3 ] && [ -e \"$HOLD\" ]; do sleep 0.05; done
    fi
    echo \"$line\"
done | ENGINE
";

const PLAYERS: &str = "-engine name=a -engine name=b option.Seed=2";
const EACH: &str = "-each cmd=./engine depth=1 option.Hash=1 -maxmoves 15 -openings format=random -srand 1";

struct Suite {
    sandbox: Sandbox,
    /// The command, with `OUT` for its folder.
    line: String,
    expected: Vec<Tags>,
}

impl Suite {
    fn new(line: &str) -> Suite {
        let sandbox = Sandbox::new();
        sandbox.write(
            "engine",
            WRAPPER.replace("$HOLD", sandbox.path("hold").to_str().unwrap()).replace("ENGINE", ENGINE),
        );
        sandbox.write("repo/Makefile", "$(EXE):\n\tcat script note > $@\n\tchmod +x $@\n");
        sandbox.write(
            "run.toml",
            "engine = { cmd = './engine' }\nfactors = [{ option = 'Eval_material' }, { option = 'Eval_mobility' }]",
        );
        succeeds(&mut sandbox.shell("chmod +x engine; cp engine repo/script; touch repo/note repo/unused"));
        crate::repository::git(&sandbox, "git init -qb main; git add .; git commit -qm start");
        crate::repository::branch(&sandbox, "a", "note", "# a", "a");
        crate::repository::branch(&sandbox, "b", "unused", "b", "b");

        let mut suite = Suite { sandbox, line: line.into(), expected: Vec::new() };
        suite.sandbox.run(&suite.command("whole"));
        suite.expected = suite.sandbox.untimed_games("whole/games.pgn");
        assert!(suite.expected.len() >= 12, "{line}");
        suite
    }

    fn command(&self, folder: &str) -> String {
        self.line.replace("OUT", folder)
    }

    fn ends_with_the_same_games(&self, folder: &str) {
        self.sandbox.run(&self.command(folder));
        assert!(self.sandbox.untimed_games(&format!("{folder}/games.pgn")) == self.expected, "{folder}");
    }

    /// Leaves a run unfinished by `kill -9`, after a second writer has been turned away.
    fn kill_midway(&self, folder: &str) {
        self.sandbox.write("hold", "");
        let first = Owned(self.sandbox.spawn(&self.command(folder)));
        self.sandbox.wait_for_games(&format!("{folder}/games.pgn"), 2);
        self.sandbox.refuses(&self.command(folder), "another run is writing");

        drop(first);
        std::fs::remove_file(self.sandbox.path("hold")).unwrap();
        let file = self.sandbox.path(&format!("{folder}/games.pgn"));
        wait_until("the lock is free", || !files::is_locked(&file));
        assert!(self.sandbox.untimed_games(&format!("{folder}/games.pgn")).len() < self.expected.len());
    }

    /// The engine's file is rewritten. For a build, that is the one in the cache.
    fn change_the_engine(&self, script: &str) {
        let each =
            format!("for file in engine cache/runs/*/*/engine-under-test; do [ ! -e $file ] || {script} $file; done");
        succeeds(&mut self.sandbox.shell(&each));
    }

    fn survives_kill_second_writer_and_changed_engine(&self) {
        self.kill_midway("killed");
        self.change_the_engine("echo '# rebuilt' >>");
        // A build that has been changed is made again.
        if !self.command("killed").starts_with("test") {
            self.sandbox.refuses(&self.command("killed"), "has changed: its program");
            self.change_the_engine("sed -i '$d'");
        }
        self.ends_with_the_same_games("killed");
    }

    fn survives_a_torn_tail(&self) {
        self.sandbox.run(&self.command("torn"));
        let whole = self.sandbox.read("torn/games.pgn");
        self.sandbox.write("torn/games.pgn", format!("{}\0\0\0\0", &whole[..whole.len() * 2 / 3]));
        self.ends_with_the_same_games("torn");
    }

    fn survives_a_full_disk(&self) {
        let blocks = self.sandbox.read("whole/games.pgn").len() / 1024;
        let full = self
            .sandbox
            .shell(&format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {}", self.command("full")))
            .output()
            .unwrap();
        assert_eq!(full.status.code(), Some(1));
        assert_has(&String::from_utf8_lossy(&full.stderr), "cannot write full/games.pgn");
        assert!(self.sandbox.read("full/games.pgn").ends_with("\n\n"));
        self.ends_with_the_same_games("full");
    }

    fn survives_shards(&self, flag: &str) {
        for shard in ["2/2", "1/3"] {
            self.sandbox.run(&format!("{} {flag} {shard}", self.command("shards")));
        }
        assert!(!self.sandbox.untimed_games("shards/games.shard-2-of-2.pgn").is_empty());
        self.ends_with_the_same_games("shards");
    }
}

fn survives_every_fault(line: &str) {
    let suite = Suite::new(line);
    suite.survives_kill_second_writer_and_changed_engine();
    suite.survives_a_torn_tail();
    suite.survives_a_full_disk();
    suite.survives_shards(if line.starts_with("tournament") { "-shard" } else { "--shard" });
}

#[test]
fn an_experiment() {
    survives_every_fault("run run.toml --depth 1 --games 20 --max-plies 30 --out OUT");
}

#[test]
fn a_round_robin() {
    survives_every_fault(&format!("tournament {PLAYERS} -engine name=c option.Seed=3 {EACH} -rounds 4 -out OUT"));
}

#[test]
fn a_swiss_tournament() {
    let more = "-engine name=c option.Seed=3 -engine name=d option.Seed=4";
    survives_every_fault(&format!("tournament {PLAYERS} {more} {EACH} -tournament swiss -rounds 3 -games 4 -out OUT"));
}

#[test]
fn a_sequential_test() {
    survives_every_fault(&format!(
        "tournament {PLAYERS} {EACH} -rounds 10 -sprt elo0=0 elo1=5 alpha=0.05 beta=0.05 -out OUT"
    ));
}

#[test]
fn a_patch_test() {
    survives_every_fault(
        "test a b --repo repo --depth 1 --max-plies 30 --max-games 32 --round-games 16 --no-bench --out OUT",
    );
}

#[test]
fn a_tuning() {
    let search = "--games 20 --round-games 8 --final-games 4";
    survives_every_fault(&format!(
        "optimize --engine ./engine --tune 'Skill Level' --depth 1 --max-plies 30 {search} --out OUT"
    ));
}

#[test]
fn a_study() {
    let games = "--games 6 --piece-games 6 --opening-plies 0 --option Hash=1";
    survives_every_fault(&format!(
        "variants study chess960 --no-parent --engine ./engine --depth 1 --max-plies 30 {games} --out OUT"
    ));
}

#[test]
fn a_book() {
    survives_every_fault(
        "book --engine ./engine --depth 1 --option Hash=1 --plies 1 --window 0,500 --positions 4 --games 0 --out OUT",
    );
}

#[test]
fn a_campaign() {
    survives_every_fault(
        "setup solve --pool classic wall cavalry --engine ./engine --nodes 30 --pairs 2 --rounds 0 --out OUT",
    );
}

#[test]
fn a_gate() {
    survives_every_fault("setup gate classic --field wall --engine ./engine --nodes 30 --pairs 8 --out OUT");
}
