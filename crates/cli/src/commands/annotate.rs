//! `assay annotate`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use assay_common::files::{self, Output};
use assay_common::lock;
use assay_harness::game::clock::Limits;
use assay_harness::players::spec::{EngineSpec, Protocol};
use assay_harness::runner::every_core;
use assay_runs::annotation::{Annotator, News, USUAL_NODES};

use crate::interrupt::{self, Interrupted};
use crate::output::{note, say};
use crate::progress::Progress;
use crate::{catalogue, values};

/// A search of a depth or of nodes may take this long.
const PATIENCE: Duration = Duration::from_secs(3600);

/// Add scores, better lines and marks for errors to games of any variant, and sum up each player's accuracy
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  assay annotate my-games.pgn --out checked.pgn\n  \
    assay annotate my-games.pgn --engine stockfish --movetime 500 --out checked.pgn")]
pub(crate) struct Args {
    /// PGN, plain or compressed; `-` for standard input
    file: PathBuf,
    /// The annotated games
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    rules: values::Rules,
    /// The engine's program [default: assay's own]
    #[arg(long, value_name = "PROGRAM")]
    engine: Option<PathBuf>,
    /// uci, usi, ucci or xboard
    #[arg(long, value_name = "PROTOCOL", default_value = "uci", value_parser = values::protocol)]
    proto: Protocol,
    /// One of its options, such as Hash=64
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = values::option)]
    options: Vec<(String, String)>,
    /// Nodes for each position [default: 100000]
    #[arg(long, value_name = "N", group = "limit", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Or plies
    #[arg(long, value_name = "N", group = "limit", value_parser = clap::value_parser!(u32).range(1..=100))]
    depth: Option<u32>,
    /// Or milliseconds
    #[arg(long, value_name = "MS", group = "limit", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    movetime: Option<u32>,
    /// Engines at once [default: every core]
    #[arg(long, value_name = "N", value_parser = values::workers)]
    workers: Option<usize>,
}

impl Args {
    fn engine(&self) -> Result<EngineSpec> {
        let move_time = self.movetime.map(|time| Duration::from_millis(time.into()));
        let nodes = self.nodes.or((self.depth.is_none() && move_time.is_none()).then_some(USUAL_NODES));
        let command = self
            .engine
            .clone()
            .map_or_else(|| Ok(catalogue::catalogue()?.command), |program| anyhow::Ok((program, Vec::new())))?;

        let mut engine = EngineSpec::new(
            "engine",
            command,
            self.options.clone(),
            Limits { tc: None, move_time, depth: self.depth, nodes },
        );
        engine.quirks.new_game = Some(engine.stall);
        let is_long = nodes.is_none_or(|nodes| nodes > 10 * USUAL_NODES);
        Ok(EngineSpec { protocol: self.proto, stall: if is_long { PATIENCE } else { engine.stall }, ..engine })
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let shown = args.file.display();
    files::check_apart(&[&args.out], &[&args.file])?;
    let output = Output::claim(&args.out, "annotated games", || false)?;
    let input = assay_pgn::open(&args.file).with_context(|| format!("cannot read {shown}"))?;

    let engine = args.engine()?;
    let sections = args.rules.sections()?;
    let annotator = Annotator {
        workers: args.workers.unwrap_or((every_core() / engine.threads()).max(1)),
        variant: if sections.len() > 1 { None } else { args.rules.given()? },
        engine: Arc::new(engine),
        stop: interrupt::on_signal()?,
        sections,
    };

    let progress = Mutex::new((Progress::new("annotate", "positions"), 0));
    let tell = |news: News| {
        let (progress, done) = &mut *lock(&progress);
        match news {
            News::Positions(count) => {
                *done += count;
                progress.update(*done, None);
            }
            News::Skipped { line, why } => {
                progress.suspend(|| note(format_args!("warning: {shown}:{line}: {why}; the game is copied unchanged")))
            }
        }
    };
    let summary = output.stream(|out| annotator.annotate(input, out, &tell));
    drop(progress);

    anyhow::ensure!(summary.is_ok() || !annotator.stop.is_requested(), Interrupted("Nothing was written."));
    let summary = summary.with_context(|| format!("cannot annotate {shown}"))?;
    Ok(say(summary.table(args.out.display().to_string()).trim_end())?)
}
