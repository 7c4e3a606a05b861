//! `assay datagen`.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use assay_train::{Import, Rescore, SelfPlay};

use crate::output::{note, say};
use crate::progress::Progress;
use crate::values;

const USUAL_GAMES: u32 = 10_000;

/// Make a data set of positions, from self-play or from PGN
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay datagen --variant atomic --games 20000 --out atomic.data\n  assay datagen --pgn games.pgn.zst --min-rating 2000 --out people.data"
)]
pub(crate) struct Args {
    #[command(flatten)]
    rules: values::Rules,
    /// The data set. The same command resumes it, and more --games extend it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Self-play games [default: 10000, or as many as --minutes allow]
    #[arg(long, conflicts_with = "pgn", value_parser = clap::value_parser!(u32).range(1..=SelfPlay::MAX_GAMES.into()))]
    games: Option<u32>,
    /// Begin no more games after this long
    #[arg(long, conflicts_with = "pgn", value_parser = values::minutes)]
    minutes: Option<Duration>,
    /// Nodes for each move, about
    #[arg(long, default_value_t = 1000, conflicts_with = "pgn")]
    nodes: u64,
    #[arg(long, default_value_t = 1, conflicts_with = "pgn")]
    seed: u64,
    /// An engine option, such as Weights=my.toml
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = values::option, conflicts_with = "pgn")]
    options: Vec<(String, String)>,
    /// Take the games from PGN files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pgn: Vec<PathBuf>,
    /// Only games in which both players have at least this rating
    #[arg(long, value_name = "ELO", requires = "pgn")]
    min_rating: Option<u32>,
    /// Take the games of a data set, and score its positions again
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pgn", "games", "minutes", "seed", "all_positions", "variant", "variant_file"])]
    rescore: Option<PathBuf>,
    /// Keep positions in check, and those before a capture or promotion
    #[arg(long)]
    all_positions: bool,
    /// Make only this share of the games
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = values::shard)]
    shard: (u32, u32),
    /// Games at once [default: every core]
    #[arg(long, value_parser = values::workers)]
    workers: Option<usize>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let variant = args.rules.variant()?;
    let Args { out, games, minutes, nodes, seed, options, pgn, min_rating, shard, .. } = args;
    let only_quiet = !args.all_positions;
    let progress = RefCell::new(Progress::new("datagen", "games"));
    let workers = args.workers.unwrap_or_else(assay_harness::runner::every_core);
    let totals = if let Some(data) = args.rescore {
        Rescore { data, nodes, options, shard, workers }
            .run(&out, |totals| progress.borrow_mut().update(totals.games, None))
    } else if pgn.is_empty() {
        let plan = SelfPlay {
            variant,
            games: games.unwrap_or(if minutes.is_some() { SelfPlay::MAX_GAMES } else { USUAL_GAMES }),
            time: minutes,
            nodes,
            seed,
            options,
            shard,
            only_quiet,
            workers,
        };

        plan.run(&out, |totals| progress.borrow_mut().update(totals.games, minutes.is_none().then(|| plan.share())))
    } else {
        let warn = |problem| progress.borrow().suspend(|| note(format_args!("warning: {problem}")));
        Import { variant, files: pgn, min_rating, shard, only_quiet }.run(
            &out,
            |totals| progress.borrow_mut().update(totals.games, None),
            warn,
        )
    }?;
    drop(progress);
    Ok(say(format_args!("{}: {} games, {} positions", out.display(), totals.games, totals.positions))?)
}
