//! A small engine in a git repository of its own.

use crate::sandbox::{ENGINE, Sandbox, succeeds};

/// It builds a script that gives our engine the options in `options/`, each in a file of its own so that git can merge
/// them. Its bench is the length of those files.
const MAKEFILE: &str = "\
$(EXE):
\tsh check.sh
\techo '#!/bin/sh' > $@
\techo 'if [ \"$$1\" = bench ]; then echo' $$(cat options/* | wc -c) 'nodes 1000 nps; exit; fi' >> $@
\techo '{ cat <<END' >> $@
\tcat options/* | sed 's/^/setoption name /; s/=/ value /' >> $@
\tsh together.sh >> $@
\techo END >> $@
\techo 'exec cat; } | ENGINE' >> $@
\tchmod +x $@
";

/// The two features that are good alone make a random player together, if `cursed` exists.
const TOGETHER: &str = "\
if [ -e cursed ] && grep -q true options/material && grep -q true options/quiescence; then
    echo setoption name Random value true
fi
";

/// Runs a shell script in the repository.
pub(crate) fn git(sandbox: &Sandbox, script: &str) -> String {
    let mut command = sandbox.shell(&format!("set -e; cd repo; {script}"));
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@localhost");
    }
    succeeds(command.env("GIT_CONFIG_GLOBAL", "/dev/null"))
}

/// Makes a branch off main, whose one commit writes a line to a file.
pub(crate) fn branch(sandbox: &Sandbox, name: &str, file: &str, line: &str, message: &str) {
    let commit = format!("echo '{line}' > {file}; git add .; git commit -qm '{message}'");
    git(sandbox, &format!("git switch -qc {name} main; {commit}; git switch -q main"));
}

/// The repository `repo`, with the branches `material` and `quiescence`, which gain, `random`, which loses, and `idle`.
pub(crate) fn create(sandbox: &Sandbox) {
    sandbox.write("repo/Makefile", MAKEFILE.replace("ENGINE", ENGINE));
    sandbox.write("repo/check.sh", "");
    sandbox.write("repo/together.sh", TOGETHER);
    sandbox.write("repo/options/0", "Hash=1\nUseNN=false\nFeatures=material,capture_threats,mobility\nWeights=equal\n");
    sandbox.write("repo/options/material", "Eval_material=false\n");
    sandbox.write("repo/options/quiescence", "Search_quiescence=false\n");
    git(sandbox, "git init -qb main; git add .; git commit -qm start");

    branch(sandbox, "material", "options/material", "Eval_material=true", "Count the pieces");
    branch(sandbox, "quiescence", "options/quiescence", "Search_quiescence=true", "Play out captures");
    branch(sandbox, "random", "options/random", "Random=true", "Play at random");
    branch(sandbox, "idle", "README", "An engine", "Say what it is");
}
