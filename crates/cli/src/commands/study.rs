//! `assay variants study`.

use std::path::Path;

use anyhow::{Result, ensure};
use assay_common::text;
use assay_runs::Config;
use assay_runs::study::{Study, StudyConfig};

use super::session::{self, Part};
use crate::output::say;
use crate::values;

/// The flags that override a config. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// Variants, rule files and their sections; or a study's TOML file
    #[arg(value_name = "NAME")]
    #[serde(skip)]
    names: Vec<String>,
    /// For each variant at each strength. More extend a finished study [default: 400]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// How many strengths play, up to the limit given [default: 3]
    #[arg(long, value_name = "N")]
    strengths: Option<usize>,
    /// Games between unequal armies, for the piece values; 0 for none [default: 2000]
    #[arg(long, value_name = "N")]
    piece_games: Option<u64>,
    /// The good moves with which each game opens [default: 6]
    #[arg(long, value_name = "N")]
    opening_plies: Option<usize>,
    /// The budget, in minutes of two cores. What the other games leave goes to stronger play [default: 15 for each variant at 400 games; 0 with a limit]
    #[arg(long, value_name = "N")]
    minutes: Option<f64>,
    /// How many of the best first moves are tried in games; 0 for none [default: 6]
    #[arg(long, value_name = "N")]
    first_moves: Option<usize>,
    /// Solve the endings of so many pieces against a bare king, up to 2 [default: 2; 1 with a limit]
    #[arg(long, value_name = "N")]
    mating_pieces: Option<usize>,
    /// Search for the smallest changes of the armies that make an unfair variant even
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    balance: bool,
    /// The variant to compare with [default: a single variant's parent, or the first of several]
    #[arg(long, value_name = "NAME")]
    parent: Option<String>,
    /// Do not play the parent
    #[arg(long = "no-parent", action = clap::ArgAction::SetFalse, conflicts_with = "parent")]
    #[serde(skip_serializing_if = "Clone::clone")]
    with_parent: bool,
    /// Do not measure what twice the search gains
    #[arg(long = "no-doubling", action = clap::ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    doubling: bool,
    #[command(flatten)]
    #[serde(flatten)]
    play: values::SelfPlayFlags,
}

/// The names and the flags, which replace a config's variants together.
#[derive(serde::Serialize)]
struct Keys<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variants: Vec<&'a String>,
    #[serde(flatten)]
    flags: &'a Settings,
}

impl Settings {
    pub(super) fn study(&self) -> Result<Study> {
        let (configs, names): (Vec<&String>, Vec<_>) = self.names.iter().partition(|name| values::is_config(name));
        ensure!(configs.len() <= 1, "give one config, not {}", text::listed(&configs));

        let config = configs.first().map(|path| StudyConfig::load(Path::new(path))).transpose()?.unwrap_or_default();
        let keys = Keys { variants: names, flags: self };
        session::open(config.overridden(&keys)?.overridden(&self.play.engine_keys())?)
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Without a limit, play goes up to 1024 nodes for each move, and further as the budget allows.\n\nExamples:\n  \
    assay variants study torpedo\n  assay variants study chess torpedo nocastle --piece-games 0\n  \
    assay variants study my.ini --balance --engine fairy-stockfish"
)]
pub(super) struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    part: Part,
    /// Only forecast the time and the precision
    #[arg(long, conflicts_with = "shard")]
    estimate: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let study = args.settings.study()?;
    if args.estimate {
        return Ok(say(study.estimate()?)?);
    }

    session::play(study, &args.part)
}
