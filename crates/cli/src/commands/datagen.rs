//! `assay datagen`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use assay_common::files::{self, Output};
use assay_harness::plan::Plan;
use assay_harness::record::games_file;
use assay_runs::data::{DataConfig, DataRun};
use assay_runs::{Config, Run};
use assay_train::{Export, Format, Import, Rescore, SelfPlay, Totals};
use serde_json::json;

use super::session::{self, Part};
use crate::output::{note, say};
use crate::progress::Progress;
use crate::values;

const USUAL_GAMES: u32 = 10_000;
const USUAL_NODES: u64 = 1000;
const PURPOSE: &str = "training data";

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// FEN | centipawns | result, both from White's side
    Text,
    #[value(alias = "bulletformat")]
    Bullet,
    #[value(alias = "viriformat")]
    Viri,
}

/// The flags of games that an engine's process plays. Each field that is not skipped is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// The TOML file of a run for training data. --out is then its folder, and no data is written
    #[serde(skip)]
    config: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    rules: values::Rules,
    /// The data. The same command resumes it, and more --games extend it. With --engine or --format, the games are in FILE.games/
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    out: PathBuf,
    /// Any engine's program, in place of assay's own
    #[arg(long, value_name = "PROGRAM")]
    #[serde(skip)]
    engine: Option<PathBuf>,
    /// For another trainer [default: text with --engine, and otherwise assay's own]
    #[arg(long, ignore_case = true)]
    #[serde(skip)]
    format: Option<FormatName>,
    /// Self-play games [default: 10000, or as many as --minutes allow]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=SelfPlay::MAX_GAMES.into()))]
    games: Option<u32>,
    /// Nodes for each move, about [default: 1000, or 5000 for another trainer]
    #[arg(long)]
    nodes: Option<u64>,
    /// Or plies for each move, for another trainer
    #[arg(long, value_name = "N", conflicts_with = "nodes")]
    depth: Option<u32>,
    /// [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// An engine option, such as Weights=my.toml
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = values::option)]
    #[serde(skip)]
    options: Vec<(String, String)>,
    /// A book of openings, for another trainer [default: the engine's genfens, or else 8 random plies]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Play random openings although the engine has genfens
    #[arg(long = "no-genfens", action = clap::ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    genfens: bool,
    /// Keep positions in check, and those before a capture or promotion
    #[arg(long)]
    #[serde(skip)]
    all_positions: bool,
    /// Games at once [default: every core]
    #[arg(long, value_parser = values::workers)]
    workers: Option<usize>,
}

fn tell_totals(out: &Path, totals: Totals) -> Result<()> {
    Ok(say(format_args!("{}: {} games, {} positions", out.display(), totals.games, totals.positions))?)
}

impl Settings {
    fn format(&self) -> Format {
        match self.format.unwrap_or(FormatName::Text) {
            FormatName::Text => Format::Text,
            FormatName::Bullet => Format::Bullet,
            FormatName::Viri => Format::Viri,
        }
    }

    fn convert(&self, export: &Export) -> Result<()> {
        files::check_apart(&[&self.out], &Vec::from_iter(export.files.iter().map(PathBuf::as_path)))?;
        let warn = |problem| note(format_args!("warning: {problem}"));
        tell_totals(&self.out, Output::claim(&self.out, PURPOSE, || false)?.stream(|out| export.run(out, warn))?)
    }

    /// Has `play` play the games, and writes the data if it says that all are there.
    pub(super) fn harvest(&self, play: impl FnOnce(DataRun) -> Result<bool>) -> Result<()> {
        let config = self.config.as_deref().map(DataConfig::load).transpose()?.unwrap_or_default();
        let folder = if self.config.is_some() { self.out.clone() } else { self.out.with_added_extension("games") };
        let config = config.overridden(self)?.overridden(&json!({ "out": folder }))?;
        let run: DataRun =
            session::open(config.overridden(&values::engine_keys(self.engine.as_deref(), &self.options))?)?;
        if self.config.is_some() {
            return play(run).map(drop);
        }

        let export = Export {
            variant: run.conditions().variant,
            files: vec![games_file(run.path())],
            format: self.format(),
            min_rating: None,
            only_quiet: !self.all_positions,
        };
        export.format.check(export.variant)?;
        Output::claim(&self.out, PURPOSE, || false)?;

        if play(run)? {
            return self.convert(&export);
        }
        Ok(say("Once all games are played, `assay datagen` with the same settings writes the data.")?)
    }
}

/// Make training data, from the self-play of any engine or from PGN
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  assay datagen --variant atomic --games 20000 --out atomic.data\n  \
    assay datagen --pgn games.pgn.zst --min-rating 2000 --out people.data\n  \
    assay datagen --engine ./my-engine --format viri --games 100000 --out games.vf")]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Begin no more games after this long
    #[arg(long, conflicts_with_all = ["pgn", "engine", "format", "config"], value_parser = values::minutes)]
    minutes: Option<Duration>,
    /// Take the games from PGN files. With --format, their comments give the scores
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = PLAYING)]
    pgn: Vec<PathBuf>,
    /// Only games in which both players have at least this rating
    #[arg(long, value_name = "ELO", requires = "pgn")]
    min_rating: Option<u32>,
    /// Take the games of a data set, and score its positions again
    #[arg(long, value_name = "FILE", conflicts_with_all = NOT_FOR_RESCORING)]
    rescore: Option<PathBuf>,
    #[command(flatten)]
    part: Part,
}

const PLAYING: [&str; 9] = ["games", "nodes", "depth", "seed", "options", "engine", "openings", "genfens", "config"];
const NOT_FOR_RESCORING: [&str; 10] =
    ["pgn", "games", "minutes", "seed", "all_positions", "variant", "variant_file", "engine", "format", "config"];

/// Makes one of assay's own data sets.
fn own_data_set(args: Args) -> Result<()> {
    let Args { settings, minutes, pgn, min_rating, .. } = args;
    let variant = settings.rules.variant()?;
    let Settings { out, games, options, .. } = settings;
    ensure!(
        settings.depth.is_none() && settings.openings.is_none(),
        "--depth and --openings need --engine or --format"
    );

    let (nodes, seed, shard) =
        (settings.nodes.unwrap_or(USUAL_NODES), settings.seed.unwrap_or(1), args.part.shard.unwrap_or((1, 1)));
    let only_quiet = !settings.all_positions;
    let workers = settings.workers.unwrap_or_else(assay_harness::runner::every_core);
    let progress = RefCell::new(Progress::new("datagen", "games"));
    let count = |totals: Totals| progress.borrow_mut().update(totals.games, None);

    let totals = if let Some(data) = args.rescore {
        Rescore { data, nodes, options, shard, workers }.run(&out, count)
    } else if pgn.is_empty() {
        let games = games.unwrap_or(if minutes.is_some() { SelfPlay::MAX_GAMES } else { USUAL_GAMES });
        let plan = SelfPlay { variant, games, time: minutes, nodes, seed, options, shard, only_quiet, workers };
        plan.run(&out, |totals| progress.borrow_mut().update(totals.games, minutes.is_none().then(|| plan.share())))
    } else {
        let warn = |problem| progress.borrow().suspend(|| note(format_args!("warning: {problem}")));
        Import { variant, files: pgn, min_rating, shard, only_quiet }.run(&out, count, warn)
    }?;
    drop(progress);
    tell_totals(&out, totals)
}

pub(crate) fn run(args: Args) -> Result<()> {
    let settings = &args.settings;
    if settings.engine.is_none() && settings.format.is_none() && settings.config.is_none() {
        return own_data_set(args);
    } else if args.pgn.is_empty() {
        return settings.harvest(|run| Ok(session::play_quietly(run, &args.part)?.is_some()));
    }

    ensure!(args.part.shard.is_none(), "PGN is converted whole, so --format takes no --shard with --pgn");
    settings.convert(&Export {
        variant: settings.rules.variant()?,
        format: settings.format(),
        only_quiet: !settings.all_positions,
        min_rating: args.min_rating,
        files: args.pgn.clone(),
    })
}
