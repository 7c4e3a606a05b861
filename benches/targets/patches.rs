//! What a patch test costs beyond its games.

use std::path::Path;

use crate::measure::{Target, in_turns, measure, ratio};

const ENGINE: &str = env!("CARGO_BIN_EXE_assay-engine");
const GAMES: u32 = 2000;

pub(crate) fn run(folder: &Path) {
    std::fs::write(folder.join("Makefile"), format!("$(EXE):\n\tcp '{ENGINE}' $@\n")).unwrap();
    let commit = "git -c user.name=test -c user.email=test@localhost commit -qm start";
    measure(folder, &format!("sh -c 'git init -qb main && git add Makefile && {commit} && git branch patch'"));

    // The two play the same games: bounds this close are never reached, and the first test only fills the cache.
    let test = |games: u32| {
        let flags = "--depth 3 --elo0 -0.01 --elo1 0.01 --no-bench --workers 2";
        let out = tempfile::tempdir_in(folder).unwrap();
        let line = format!(
            "env ASSAY_CACHE=cache assay test patch {flags} --max-games {games} --out '{}'",
            out.path().display()
        );
        f64::from(games) / measure(folder, &line).seconds
    };
    let tournament = || {
        let players =
            format!("-engine name=a -engine name=b -each 'cmd={ENGINE}' depth=3 -concurrency 2 -use-affinity");
        let adjudication =
            "-draw movenumber=40 movecount=8 score=10 -resign movecount=3 score=400 twosided=true -maxmoves 300";
        let games =
            format!("-rounds {} -openings format=built-in -srand 1 -pgnout file=games.pgn append=false", GAMES / 2);
        f64::from(GAMES) / measure(folder, &format!("assay tournament {players} {adjudication} {games}")).seconds
    };

    test(2);
    let [ours, theirs] = in_turns(3, || test(GAMES), tournament);
    ratio(
        "Patch test at depth 3, with its report",
        ours,
        "`assay tournament`",
        theirs,
        "games/s",
        Target::AtLeast(0.95),
    );
}
