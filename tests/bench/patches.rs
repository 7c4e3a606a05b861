//! What a patch test costs beyond its games.

use std::path::Path;

use crate::measure::{ASSAY, Target, in_turns, measure, ratio};
use crate::search::named_program;

const ENGINE: &str = env!("CARGO_BIN_EXE_assay-engine");

/// A repository whose branch `patch` plays the same games as its base.
fn create_repository(folder: &Path) {
    std::fs::write(folder.join("Makefile"), format!("$(EXE):\n\tcp '{ENGINE}' $@\n")).unwrap();
    let commit = "git -c user.name=test -c user.email=test@localhost commit -qm";
    let patch = format!("git switch -qc patch && touch README && git add README && {commit} patch");
    measure(folder, &format!("sh -c 'git init -qb main && git add Makefile && {commit} start && {patch}'"));
}

/// The milliseconds for each game of a test. Bounds this close are never reached.
fn time_test(folder: &Path, program: &Path, flags: &str, games: u32) -> f64 {
    let out = tempfile::tempdir_in(folder).unwrap();
    let flags = format!("{flags} --elo0 -0.01 --elo1 0.01 --no-bench --workers 2 --max-games {games}");
    let line =
        format!("env ASSAY_CACHE=cache '{}' test patch {flags} --out '{}'", program.display(), out.path().display());
    1000.0 * measure(folder, &line).seconds / f64::from(games)
}

pub(crate) fn run(folder: &Path) {
    const GAMES: u32 = 2000;
    create_repository(folder);
    let assay = Path::new(ASSAY);

    let tournament = || {
        let players =
            format!("-engine name=a -engine name=b -each 'cmd={ENGINE}' depth=3 -concurrency 2 -use-affinity");
        let games =
            format!("-rounds {} -openings format=built-in -srand 1 -pgnout file=games.pgn append=false", GAMES / 2);
        1000.0 * measure(folder, &format!("assay tournament {players} {games}")).seconds / f64::from(GAMES)
    };
    let [ours, theirs] = in_turns(3, || time_test(folder, assay, "--depth 3 --no-adjudication", GAMES), tournament);
    ratio(
        "A game of a test at depth 3, with its report",
        ours,
        "`assay tournament`",
        theirs,
        "ms",
        Target::AtMost(1.05),
    );

    let Some(baseline) = named_program("ASSAY_BASELINE") else { return };
    for (limit, games) in [("--nodes 2000", 300), ("--tc 1+0.01", 40)] {
        let [ours, theirs] =
            in_turns(1, || time_test(folder, assay, limit, games), || time_test(folder, &baseline, limit, games));
        ratio(
            &format!("A game of a test with `{limit}`"),
            ours,
            "the earlier release",
            theirs,
            "ms",
            Target::AtMost(1.2),
        );
    }
}
