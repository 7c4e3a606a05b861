//! `assay analyze` and `assay-analysis`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_analysis::{Analysis, Filters, Options};
use assay_runs::AnalysisFolder;

use crate::output::say;
use crate::progress::Progress;
use crate::values;

fn date(text: &str, missing: u32) -> Result<[u32; 3]> {
    Filters::date(text, missing).context("expected a date such as 2024-03-09, 2024-03 or 2024")
}

fn elo(text: &str, least: f64) -> Result<f64> {
    const MOST: f64 = 100_000.0;
    text.trim()
        .parse()
        .ok()
        .filter(|elo| (least..=MOST).contains(elo))
        .with_context(|| format!("expected a number from {least} to {MOST}"))
}

fn plies(text: &str) -> Result<Range<usize>> {
    let range = text.split_once('-').and_then(|(from, to)| Some(from.trim().parse().ok()?..to.trim().parse().ok()?));
    range.filter(|range| !range.is_empty()).context("expected FROM-TO with FROM below TO, such as 20-40")
}

fn anchor(text: &str) -> Result<(String, f64)> {
    let (name, rating) = text.rsplit_once('=').context("expected NAME=ELO")?;
    Ok((name.trim().into(), elo(rating, -100_000.0)?))
}

/// Ratings, effects and reports from any PGN
#[derive(clap::Parser)]
#[command(
    version,
    after_help = "Examples:\n  assay analyze pgn/sample.pgn --out report\n  assay analyze lichess.pgn.zst --variant atomic --min-rating 1800 --positions --out report"
)]
pub(crate) struct Args {
    /// PGN files, plain, gzip or zstd; folders of them; or - for standard input
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The folder for report.html, report.md, results.json and csv/. Without it only the summary is printed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replay every move and check each result
    #[arg(long)]
    verify: bool,
    /// Exit with an error if any game cannot be read or verified
    #[arg(long)]
    strict: bool,
    /// Fit results on the pieces and features in the games' positions
    #[arg(long)]
    positions: bool,
    #[command(flatten)]
    feature_file: crate::values::FeatureFile,
    /// Take those positions only from these plies, such as 20-40 [default: from 10 on]
    #[arg(long, value_name = "FROM-TO", requires = "positions", value_parser = plies)]
    plies: Option<Range<usize>>,
    /// Fix a player's rating; may be repeated
    #[arg(long = "anchor", value_name = "NAME=ELO", value_parser = anchor)]
    anchors: Vec<(String, f64)>,
    /// Fix White's advantage in the ratings [default: estimated]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true, value_parser = |text: &str| elo(text, -100_000.0))]
    white_advantage: Option<f64>,
    /// The width of the prior that keeps a clean sweep's rating finite [default: 1000]
    #[arg(long, value_name = "ELO", value_parser = |text: &str| elo(text, 1.0))]
    prior: Option<f64>,
    /// 1 for effects alone, 2 with synergies, 3 with three-way terms
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=3))]
    order: u8,
    /// The margin for which the games needed are worked out
    #[arg(long, value_name = "ELO", default_value_t = Options::default().precision, value_parser = |text: &str| elo(text, 0.1))]
    precision: f64,
    /// How many of the best agents `top_k_frequency` counts in
    #[arg(long, value_name = "N", default_value_t = Options::default().top_k as u32, value_parser = clap::value_parser!(u32).range(1..))]
    top_k: u32,
    /// The most rows in the tables of games and of head-to-head results, and of agents in results.json [default: 20000,
    /// or fewer in results.json if they are long]
    #[arg(long, value_name = "N")]
    max_rows: Option<usize>,
    #[command(flatten, next_help_heading = "Filters")]
    rules: values::Rules,
    /// Only games of this player; may be repeated
    #[arg(long = "player", value_name = "NAME", help_heading = "Filters")]
    players: Vec<String>,
    /// Only games from this date on
    #[arg(long, value_name = "DATE", value_parser = |text: &str| date(text, 1), help_heading = "Filters")]
    since: Option<[u32; 3]>,
    /// Only games up to this date
    #[arg(long, value_name = "DATE", value_parser = |text: &str| date(text, 31), help_heading = "Filters")]
    until: Option<[u32; 3]>,
    /// Only this TimeControl tag, such as 180+2; may be repeated
    #[arg(long = "time-control", value_name = "TC", allow_hyphen_values = true, help_heading = "Filters")]
    time_controls: Vec<String>,
    /// Only games in which both players are rated at least this
    #[arg(long, value_name = "ELO", help_heading = "Filters")]
    min_rating: Option<u32>,
    /// Only games in which both players are rated at most this
    #[arg(long, value_name = "ELO", help_heading = "Filters")]
    max_rating: Option<u32>,
    /// Leave out the games that a crash, an illegal move or a fallen flag decided
    #[arg(long, help_heading = "Filters")]
    no_forfeits: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut options = Options { variants: args.rules.sections()?, ..Options::default() };
    let filters = &mut options.filters;
    filters.variant = if options.variants.len() > 1 { None } else { args.rules.given()? };
    filters.players = args.players;
    filters.time_controls = args.time_controls;
    filters.since = args.since;
    filters.until = args.until;
    filters.min_rating = args.min_rating;
    filters.max_rating = args.max_rating;
    filters.without_forfeits = args.no_forfeits;

    options.verify = args.verify;
    options.positions = if args.positions {
        Some(assay_runs::features::probe(args.feature_file.definitions(options.filters.variant)?))
    } else {
        None
    };
    options.position_plies = args.plies.unwrap_or(options.position_plies);
    options.anchors = args.anchors;
    options.white_advantage = args.white_advantage;
    options.prior = args.prior;
    options.order = args.order.into();
    options.precision = args.precision;
    options.top_k = args.top_k as usize;
    options.keeps_json_small = args.max_rows.is_none();
    options.max_rows = args.max_rows.unwrap_or(options.max_rows);
    report(&args.inputs, &options, args.out.as_deref(), args.strict)
}

/// Analyses, writes the reports and prints the summary.
fn report(inputs: &[PathBuf], options: &Options, out: Option<&Path>, is_strict: bool) -> Result<()> {
    let folder = out.map(|path| AnalysisFolder::claim(path, inputs)).transpose()?;
    let mut progress = Progress::new("reading", "games");
    let analysis = Analysis::of(inputs, options, &mut |games| progress.update(games, None))?;
    drop(progress);
    match folder.zip(out) {
        Some((folder, path)) => {
            let summary = folder.write(&analysis)?;
            assay_harness::record::Invocation::note_in(path);
            say(summary)?;
        }
        None => say(analysis.summary().trim_end())?,
    }

    ensure!(analysis.broken_files() == 0, "a file could not be read to its end; the report has the games before that");
    ensure!(
        !is_strict || analysis.bad_games() == 0,
        "games that could not be read or verified: {}",
        analysis.bad_games()
    );
    Ok(())
}
