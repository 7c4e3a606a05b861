//! `assay train`.

use std::path::PathBuf;

use anyhow::Result;
use assay_train::{Data, Training};

use crate::output::{note, say};
use crate::progress::Progress;

/// Train a value network on data sets. The same command resumes it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay train atomic.data --hidden 128 --out atomic.net")]
pub(crate) struct Args {
    /// Data sets of one variant, from `assay datagen`
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The network, for the engine's NNModelPath option. FILE.checkpoint and the plot FILE.svg go beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Hidden units for each side: a multiple of 64
    #[arg(long, value_name = "N", default_value_t = 64)]
    hidden: usize,
    /// Passes over the data
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    epochs: u32,
    /// The search score's share of each label; the rest is the game's result
    #[arg(long, value_name = "SHARE", default_value_t = 0.8)]
    score_weight: f32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (data, mut progress) = (Data::open(&args.data, args.score_weight)?, Progress::new("training", "positions"));
    Training { hidden: args.hidden, epochs: args.epochs, seed: args.seed }.run(&data, &args.out, |done, epoch| {
        progress.update(done, Some(data.training_positions() * u64::from(args.epochs)));
        epoch.into_iter().for_each(|epoch| progress.suspend(|| note(epoch)));
    })?;
    drop(progress);
    Ok(say(format_args!(
        "Wrote {}, from {} positions of {}",
        args.out.display(),
        data.training_positions(),
        data.variant().name()
    ))?)
}
