//! The search's speed and memory, with both engines driven over UCI on the same positions.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use assay_engine::{bench_games, search_options};
use assay_rules::{RuleFile, Variant};

use crate::measure::{ASSAY, Target, amount, in_turns, peak_memory, ratio};
use crate::outside;

const HASH_MB: f64 = 16.0;

/// Millions of nodes a second over the variant's bench positions, and the peak of memory.
pub(crate) fn speed(program: &Path, variant: &'static Variant, options: &[(String, &str)]) -> (f64, f64) {
    let args = if program.file_stem() == Path::new(ASSAY).file_stem() { &["engine"][..] } else { &[] };
    let mut child = Command::new(program).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let rules = tempfile::NamedTempFile::new().unwrap();
    if let Some(text) = variant.rule_file() {
        std::fs::write(&rules, text).unwrap();
        writeln!(input, "setoption name VariantPath value {}", rules.path().display()).unwrap();
    }

    writeln!(
        input,
        "uci\nsetoption name UCI_Variant value {}\nsetoption name UCI_Chess960 value {}",
        variant.uci_name(),
        variant.is_shuffled()
    )
    .unwrap();
    writeln!(input, "setoption name Hash value {HASH_MB}").unwrap();
    for (name, value) in options.iter() {
        writeln!(input, "setoption name {name} value {value}").unwrap();
    }
    let mut nodes = 0.0;
    let mut seconds = 0.0;

    for game in bench_games(variant) {
        writeln!(input, "ucinewgame\nposition fen {}\nisready", game.position().fen()).unwrap();
        lines.find(|line| line == "readyok");
        let started = Instant::now();
        writeln!(input, "go movetime 250").unwrap();
        let counts = lines
            .by_ref()
            .take_while(|line| !line.starts_with("bestmove"))
            .filter_map(|line| line.split(" nodes ").nth(1)?.split(' ').next()?.parse::<f64>().ok());
        nodes += counts.last().unwrap();
        seconds += started.elapsed().as_secs_f64();
    }

    let memory = peak_memory(&child.id().to_string()).unwrap();
    writeln!(input, "quit").unwrap();
    child.wait().unwrap();
    (nodes / seconds / 1e6, memory)
}

pub(crate) fn run(_: &Path) {
    let ours = Path::new(ASSAY);
    let chess = Variant::standard();
    if let Some(peer) = outside::program("fairy-stockfish") {
        let theirs = speed(&peer, chess, &[]).0;

        for (features, target) in [("classic", 2.0), ("material", 8.0)] {
            let options: Vec<_> = search_options()
                .map(|option| (option, "false"))
                .chain([("Weights".into(), "equal"), ("Features".into(), features)])
                .collect();
            ratio(
                &format!("Plain search, {features}"),
                speed(ours, chess, &options).0,
                "fairy-stockfish",
                theirs,
                "Mnodes/s",
                Target::AtLeast(target),
            );
        }

        // Debian's build has no atomic.
        for variant in Variant::all().iter().filter(|variant| !variant.has_explosions() && !variant.has_draft()) {
            ratio(
                &format!("Full search, {}", variant.name()),
                speed(ours, variant, &[]).0,
                "fairy-stockfish",
                speed(&peer, variant, &[]).0,
                "Mnodes/s",
                Target::AtLeast(2.0),
            );
        }
    }

    let mut memory = 0.0f64;
    let with_two = || {
        let (rate, peak) = speed(ours, chess, &[("Threads".into(), "2")]);
        memory = memory.max(peak);
        rate
    };

    let [one, two] = in_turns(5, || speed(ours, chess, &[]).0, with_two);
    ratio("Two threads", two, "one thread", one, "Mnodes/s", Target::AtLeast(1.8));
    amount("Engine memory beyond `Hash`, two threads", memory - HASH_MB, " MB", Target::AtMost(30.0));
}

/// The program that a variable of the environment names.
pub(crate) fn named_program(variable: &str) -> Option<PathBuf> {
    outside::or_skip(std::env::var_os(variable).and_then(|path| PathBuf::from(path).canonicalize().ok()), variable)
}

/// Fairy variants against a current Fairy-Stockfish. Its build without large boards is faster where it can play.
pub(crate) fn fairy(_: &Path) {
    let classical = [("Use NNUE".into(), "false")];
    for (name, build) in
        [("capablanca", "ASSAY_FAIRY_LARGE"), ("shatranj", "ASSAY_FAIRY"), ("knightmate", "ASSAY_FAIRY")]
    {
        let Some(peer) = named_program(build) else { continue };
        let variant = Variant::find(name).unwrap();
        let [ours, theirs] =
            in_turns(3, || speed(Path::new(ASSAY), variant, &[]).0, || speed(&peer, variant, &classical).0);
        ratio(
            &format!("Full search, {name}"),
            ours,
            "a current Fairy-Stockfish",
            theirs,
            "Mnodes/s",
            Target::AtLeast(2.0),
        );
    }
}

/// Each built-in variant against a rule file that restates it, with the same evaluation.
pub(crate) fn rule_files(_: &Path) {
    let ours = Path::new(ASSAY);
    let options = [("Weights".into(), "equal")];
    let measure = |built_in: &'static Variant| {
        let restated = RuleFile::parse("", &format!("[again:{}]", built_in.name())).unwrap().variant(None).unwrap();
        (built_in.name(), speed(ours, restated, &options).0, speed(ours, built_in, &options).0)
    };

    let all = Variant::all().iter().filter(|variant| !variant.is_shuffled() && !variant.has_draft()).map(measure);
    let (name, restated, built_in) = all.min_by(|a, b| (a.1 / a.2).total_cmp(&(b.1 / b.2))).unwrap();
    ratio(
        &format!("Search with a rule file, at worst ({name})"),
        restated,
        "built in",
        built_in,
        "Mnodes/s",
        Target::AtLeast(0.5),
    );
}
