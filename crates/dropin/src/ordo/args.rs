//! Ordo's command line.

use std::path::PathBuf;

use anyhow::{Context, Result};

/// A number within a range.
fn within(low: f64, high: f64) -> impl Fn(&str) -> Result<f64> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
        number.with_context(|| format!("expected a number from {low} to {high}"))
    }
}

/// A rating list from PGN, with the flags, the model and the output of Ordo
#[derive(clap::Parser)]
#[command(name = "ordo", allow_negative_numbers = true, args_override_self = true, arg_required_else_help = true)]
#[command(after_help = "Example:\n  assay ordo -a 2500 -p games.pgn -W -D -s 1000 -J -c ratings.csv")]
pub struct Args {
    /// Whether the program goes by Ordo's name.
    #[arg(skip)]
    pub is_link: bool,
    /// More files of games
    #[arg(value_name = "PGN")]
    pub(super) files: Vec<PathBuf>,
    /// A file of games
    #[arg(short, long, value_name = "FILE")]
    pub(super) pgn: Option<PathBuf>,
    /// A file that names one file of games on each line
    #[arg(short = 'P', long, value_name = "FILE")]
    pub(super) pgn_list: Option<PathBuf>,
    /// Rows of a name and its other spellings
    #[arg(short = 'Y', long, alias = "aliases", value_name = "FILE")]
    pub(super) synonyms: Option<PathBuf>,
    /// Count only games between the players in this file
    #[arg(short, long, value_name = "FILE", conflicts_with = "exclude")]
    pub(super) include: Option<PathBuf>,
    /// Leave out the games of the players in this file
    #[arg(short = 'x', long, value_name = "FILE")]
    pub(super) exclude: Option<PathBuf>,
    /// Do not warn of names in those two files that have no games
    #[arg(long)]
    pub(super) no_warnings: bool,
    /// Leave out drawn games
    #[arg(short = 'X', long)]
    pub(super) ignore_draws: bool,

    /// The rating of the pool's mean, or of the anchor [default: 2300]
    #[arg(short, long, value_name = "RATING", value_parser = within(-1e6, 1e6))]
    #[arg(conflicts_with_all = ["multi_anchors", "loose_anchors"])]
    pub(super) average: Option<f64>,
    /// The player who has that rating
    #[arg(short = 'A', long, value_name = "PLAYER", conflicts_with = "multi_anchors")]
    pub(super) anchor: Option<String>,
    /// Rows of "player",rating
    #[arg(short, long, value_name = "FILE")]
    pub(super) multi_anchors: Option<PathBuf>,
    /// Rows of "player",rating,uncertainty
    #[arg(short = 'y', long, value_name = "FILE")]
    pub(super) loose_anchors: Option<PathBuf>,
    /// Rows of "player","older version",lead,uncertainty
    #[arg(short, long, value_name = "FILE")]
    pub(super) relations: Option<PathBuf>,
    /// White's advantage [default: 0]
    #[arg(short, long, value_name = "RATING", value_parser = within(-1e4, 1e4))]
    pub(super) white: Option<f64>,
    /// Its uncertainty
    #[arg(short = 'u', long, value_name = "RATING", value_parser = within(0.0, 1e6))]
    pub(super) white_error: Option<f64>,
    /// Find White's advantage from the games
    #[arg(short = 'W', long, conflicts_with_all = ["white", "white_error"])]
    pub(super) white_auto: bool,
    /// The share of draws between equals [default: 50]
    #[arg(short, long, value_name = "PERCENT", value_parser = within(0.0, 99.9))]
    pub(super) draw: Option<f64>,
    /// Its uncertainty
    #[arg(short = 'k', long, value_name = "PERCENT", value_parser = within(0.0, 1e6))]
    pub(super) draw_error: Option<f64>,
    /// Find that share from the games
    #[arg(short = 'D', long, conflicts_with_all = ["draw", "draw_error"])]
    pub(super) draw_auto: bool,
    /// The lead that scores 76%
    #[arg(short = 'z', long, value_name = "RATING", default_value_t = 202.0, value_parser = within(0.001, 1e5))]
    pub(super) scale: f64,
    /// Fit by likelihood, as -y, -r, -u and -k do
    #[arg(short = 'M', long = "ML")]
    pub(super) likelihood: bool,
    /// Rate even if the games do not compare all players
    #[arg(short = 'G', long, conflicts_with = "groups")]
    pub(super) force: bool,

    /// Find errors by so many simulations
    #[arg(short, long, value_name = "N", default_value_t = 0)]
    pub(super) simulations: usize,
    /// The chance that an error's interval holds
    #[arg(short = 'F', long, value_name = "PERCENT", default_value_t = 95.0, value_parser = within(50.001, 99.999))]
    pub(super) confidence: f64,
    /// Measure errors from the pool's mean, and not from the anchor
    #[arg(short = 'V', long)]
    pub(super) pool_relative: bool,
    /// Threads for the simulations
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) cpus: u16,

    /// The table [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// The table as CSV
    #[arg(short, long, value_name = "FILE")]
    pub(super) csv: Option<PathBuf>,
    /// Each player's results against each opponent
    #[arg(short = 'j', long, value_name = "FILE")]
    pub(super) head2head: Option<PathBuf>,
    /// The error of each difference, as CSV; needs -s
    #[arg(short, long, value_name = "FILE")]
    pub(super) error_matrix: Option<PathBuf>,
    /// The confidence that each player is better than each other, as CSV; needs -s
    #[arg(short = 'C', long, value_name = "FILE")]
    pub(super) cfs_matrix: Option<PathBuf>,
    /// Write which players the games compare, and no ratings
    #[arg(short, long, value_name = "FILE")]
    pub(super) groups: Option<PathBuf>,
    /// Add a column with the confidence that a player is better than the next
    #[arg(short = 'J', long)]
    pub(super) cfs_show: bool,
    /// List only players with so many games
    #[arg(short, long, value_name = "N", default_value_t = 0)]
    pub(super) threshold: u64,
    /// Do not list the older versions that -r names
    #[arg(short = 'R', long)]
    pub(super) remove_older: bool,
    /// Decimals of ratings, and of scores
    #[arg(short = 'N', long, value_name = "A[,B]", default_value = "1,0", value_delimiter = ',', action = clap::ArgAction::Set)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=9))]
    pub(super) decimals: Vec<u8>,
    /// 0 player, 1 rating, 2 error, 3 points, 4 games, 5 score, 6 confidence, 7 wins, 8 draws, 9 losses, 10 draw rate,
    /// and of the opponents: 11 mean rating, 12 mean error, 13 number, 14 diversity
    #[arg(short = 'U', long, value_name = "LIST", default_value = "0,1,2,3,4,5", value_delimiter = ',', action = clap::ArgAction::Set)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=14))]
    pub(super) columns: Vec<u8>,
    /// Rows of column,width,"head"
    #[arg(short = 'b', long, value_name = "FILE")]
    pub(super) column_format: Option<PathBuf>,
    /// Print only the table
    #[arg(short, long, aliases = ["silent", "terse"], short_alias = 'Q')]
    pub(super) quiet: bool,
    /// Print the lead that each score means
    #[arg(short = 'T', long)]
    pub(super) table: bool,
    /// Print the version
    #[arg(short, long, alias = "license", short_alias = 'L')]
    pub(super) version: bool,
    #[arg(short = 'H', long, hide = true, action = clap::ArgAction::Help)]
    show_switches: Option<bool>,
    #[arg(long, hide = true)]
    timelog: bool,
    #[arg(short = 'E', long, hide = true)]
    pub(super) elostat: bool,
}
