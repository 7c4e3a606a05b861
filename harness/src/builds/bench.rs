//! An engine's `bench`, as OpenBench knows it: a count of nodes that marks the search, and a speed.

use std::time::{Duration, Instant};

use anyhow::Result;
use assay_stats::mean_interval;
use regex_lite::Regex;

use super::command;
use crate::players::spec::EngineSpec;
use crate::stop::Stop;

const BENCH_LIMIT: Duration = Duration::from_secs(120);
/// Speeds are compared over this many turns, as far as the time allows.
const TURNS: std::ops::RangeInclusive<usize> = 3..=10;
const SPEED_TIME: Duration = Duration::from_secs(5);

/// Why an engine gave no bench count.
#[derive(Debug, thiserror::Error)]
pub enum NoBench {
    #[error("printed no count of nodes")]
    Silent,
    #[error("{failure}{last_lines}")]
    Failed { failure: String, last_lines: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bench {
    pub nodes: u64,
    pub nodes_per_second: Option<u64>,
}

/// The number beside a label, in the last line that has one. `12 nodes 34 nps` and `nodes 12 nps 34` both occur, so the
/// line's first label tells on which side its numbers stand.
fn labelled_number(output: &str, label: &str) -> Option<u64> {
    let first = Regex::new(r"(\d +)?\b(?:nodes|nps)\b").ok()?;
    let before = Regex::new(&format!(r"(\d+) +(?:{label})\b")).ok()?;
    let after = Regex::new(&format!(r"\b(?:{label}) +(\d+)")).ok()?;

    for line in output.lines().rev() {
        let words = line.to_lowercase().replace(',', "").replace(|c: char| !c.is_ascii_alphanumeric(), " ");
        let words = words.replace("nodes second", "nps");
        let Some(start) = first.captures(&words) else { continue };
        let has_numbers_first = start.get(1).is_some() && !line.starts_with("info");
        let sides = if has_numbers_first { [&before, &after] } else { [&after, &before] };
        if let Some(found) = sides.iter().find_map(|side| side.captures(&words)) {
            return found[1].parse().ok();
        }
    }
    None
}

fn read_bench(output: &str) -> Option<Bench> {
    Some(Bench {
        nodes: labelled_number(output, "nodes searched|nodes")?,
        nodes_per_second: labelled_number(output, "nps").filter(|&speed| speed > 0),
    })
}

/// The last count that a commit's message gives as `Bench: N`.
pub fn bench_of_message(message: &str) -> Option<u64> {
    let pattern = Regex::new(r"(?im)bench(?: *[:=][ :=]*(\d[\d,]*)| +(\d[\d,]*)(?: +nodes)?[ .)]*\r?$)").ok()?;
    let found = pattern.captures_iter(message).last()?;
    found.get(1).or(found.get(2))?.as_str().replace(',', "").parse().ok()
}

/// Runs `PROGRAM bench`. The inner error says why it gave no count.
pub fn run_bench(engine: &EngineSpec, stop: &Stop) -> Result<Result<Bench, NoBench>> {
    let mut command = engine.identify(stop, &mut drop)?.command(&engine.args);
    command.arg("bench");

    let run = command::run(&mut command, BENCH_LIMIT, stop)?;
    Ok(match (&run.failure, read_bench(&run.output)) {
        (None, Some(bench)) => Ok(bench),
        (None, None) => Err(NoBench::Silent),
        (Some(failure), _) => Err(NoBench::Failed { failure: failure.to_string(), last_lines: run.last_lines() }),
    })
}

/// How much faster a patch is than the base, in percent, with the ends of its 95% interval. The two take turns, so
/// that a change in the machine's speed falls on both alike.
pub fn compare_speed(patch: &EngineSpec, base: &EngineSpec, stop: &Stop) -> Result<Option<[f64; 3]>> {
    let speed = |engine| anyhow::Ok(run_bench(engine, stop)?.ok().and_then(|bench| bench.nodes_per_second));
    let started = Instant::now();
    let mut log_ratios = Vec::new();

    while log_ratios.len() < *TURNS.start() || (log_ratios.len() < *TURNS.end() && started.elapsed() < SPEED_TIME) {
        let (ours, theirs) = match log_ratios.len() % 2 {
            0 => (speed(patch)?, speed(base)?),
            _ => speed(base).and_then(|theirs| Ok((speed(patch)?, theirs)))?,
        };
        let Some((ours, theirs)) = ours.zip(theirs) else { return Ok(None) };
        log_ratios.push((ours as f64 / theirs as f64).ln());
    }
    Ok(mean_interval(&log_ratios).map(|ends| ends.map(|log_ratio| 100.0 * log_ratio.exp_m1())))
}

#[test]
fn the_usual_forms_are_read() {
    let expected = Some(Bench { nodes: 1234, nodes_per_second: Some(56) });
    for output in [
        "info depth 1 nodes 9 nps 9 time 1\nBench: 1234 nodes 56 nps",
        "Total time (ms) : 7\nNodes searched  : 1234\nNodes/second    : 56\n",
        "OVERALL: 1,234 nodes 56 nps",
        "nodes 1234 nps 56",
        "1234 nodes 56 nps time 7",
        "nodes 1234 nps 56 time 7ms",
        "info depth 9 nodes 1234 nps 56",
        "1234 nodes\n56 nps\n",
    ] {
        assert_eq!(read_bench(output), expected, "{output}");
    }

    assert_eq!(bench_of_message("Speed up bench\n\nBench: 1,234\n"), Some(1234));
    assert_eq!(bench_of_message("Tune\n\nBench: 999 nodes\nSigned-off-by: someone"), Some(999));
    assert_eq!(bench_of_message("bench: 1\n\n* Mend it\n\nbench 22\n"), Some(22));
    assert_eq!(bench_of_message("Make bench 2 times faster"), None);
}
