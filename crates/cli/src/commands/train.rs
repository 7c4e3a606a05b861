//! `assay train`.

use std::path::PathBuf;

use anyhow::Result;
use assay_runs::learning::{Course, Generations, Learning};
use assay_train::{Data, Labels, Training};

use crate::output::{note, say};
use crate::progress::Progress;
use crate::values;

/// Train a neural network for assay on data sets, or by self-play. The same command resumes it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay train atomic.data --hidden 128 --out atomic.net\n  assay train --self-play --variant atomic --generations 5 --out atomic.net"
)]
pub(crate) struct Args {
    /// Data sets of one variant, from `assay datagen`
    #[arg(required_unless_present = "self_play")]
    data: Vec<PathBuf>,
    /// The network, for the engine's NNModelPath option. FILE.checkpoint and the plot FILE.svg go beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Hidden units for each side: a multiple of 64
    #[arg(long, value_name = "N", default_value_t = 64, conflicts_with = "from")]
    hidden: usize,
    /// Start from this network's weights, which may be another variant's
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Passes over the data
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    epochs: u32,
    /// The search score's share of each label; the rest is the game's result
    #[arg(long, value_name = "SHARE", default_value_t = 0.8)]
    score_weight: f32,
    /// How much of each score's share goes to the game's later scores, as the λ of TD(λ)
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    lookahead: f32,
    /// The first learning rate. A lower one keeps more of what --from knows
    #[arg(long, default_value_t = Training::USUAL_RATE)]
    rate: f32,
    /// Also let the network see what each side attacks. With --from, a network that sees it keeps doing so
    #[arg(long)]
    threats: bool,
    /// Also train the head that orders moves
    #[arg(long)]
    policy: bool,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten, next_help_heading = "Self-play")]
    loop_args: SelfPlayArgs,
}

#[derive(clap::Args)]
struct SelfPlayArgs {
    /// Generate games, train, gate against the champion by SPRT, promote, and repeat, in FILE.generations/
    #[arg(long)]
    self_play: bool,
    #[command(flatten)]
    rules: values::Rules,
    /// More of them extend an earlier run
    #[arg(long, value_name = "N", default_value_t = 5, requires = "self_play")]
    generations: u32,
    /// New games in each generation
    #[arg(long, value_name = "N", default_value_t = 20_000, requires = "self_play", value_parser = clap::value_parser!(u32).range(200..=1_000_000_000))]
    games: u32,
    /// Nodes for each move, about
    #[arg(long, value_name = "N", default_value_t = 500, requires = "self_play")]
    nodes: u64,
    /// Learn from this many of the latest data sets
    #[arg(long, value_name = "N", default_value_t = 5, requires = "self_play", value_parser = clap::value_parser!(u16).range(1..=500))]
    window: u16,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let Args { data, out, hidden, from, epochs, score_weight, lookahead, rate, threats, policy, seed, loop_args } =
        args;
    let training = Training { hidden, from, epochs, rate, threats, policy, seed };
    let labels = Labels { score_weight, lookahead };
    let SelfPlayArgs { self_play, rules, generations, games, nodes, window } = loop_args;
    if self_play {
        let generations = generations as usize;
        let course =
            Generations { generations, games, nodes, window: window.into(), earlier_data: data, labels, training };
        let plan = Learning {
            engine: crate::catalogue::catalogue()?.command,
            variant: rules.variant()?,
            course: Course::Counted(course),
            defined: Default::default(),
            seed,
            workers: assay_harness::runner::every_core(),
            cluster: None,
            stop: Default::default(),
        };

        let has_champion = super::learn::follow(&plan, &out)?.has_network;
        let out = out.display();
        anyhow::ensure!(
            has_champion,
            "no candidate beat the champion, so {out} was not written; try more --generations"
        );
        return Ok(say(format_args!("The champion is in {out}"))?);
    }

    let data = Data::open(&data, labels)?;
    let mut progress = Progress::new("training", "positions");
    anyhow::ensure!(
        rules.given()?.is_none_or(|variant| variant == data.variant()),
        "the data is of {}",
        data.variant().name()
    );
    let ranked_first = training.run(&data, &out, |done, epoch| {
        progress.update(done, Some(data.training_positions() * u64::from(epochs)));
        if let Some(epoch) = epoch {
            progress.suspend(|| note(epoch));
        }
    })?;

    drop(progress);
    if let Some(share) = ranked_first {
        say(format_args!("The policy head ranks {:.1}% of the validation games' quiet moves first", 100.0 * share))?;
    }

    let positions = data.training_positions();
    let variant = data.variant().name();
    Ok(say(format_args!("Wrote {}, from {positions} positions of {variant}", out.display()))?)
}
