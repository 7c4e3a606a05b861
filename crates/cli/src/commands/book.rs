//! `assay book`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use assay_common::files;
use assay_common::files::Output;
use assay_runs::book::{Book, BookConfig};
use assay_runs::{Config, Run};
use serde_json::json;

use super::session::{self, Part};
use crate::output::say;
use crate::values;

/// The flags that override a config. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// A variant, a rule file, or a book's TOML file
    #[arg(value_name = "NAME")]
    #[serde(skip)]
    name: Option<String>,
    /// More extend a finished book [default: 1000]
    #[arg(long, value_name = "N")]
    positions: Option<u64>,
    /// The length of each line [default: 8]
    #[arg(long = "plies", value_name = "N")]
    opening_plies: Option<usize>,
    /// The least and the most centipawns by which either side may lead [default: 0,40]
    #[arg(long, value_name = "LOW,HIGH", value_parser = window, allow_hyphen_values = true)]
    window: Option<[i32; 2]>,
    /// The window 80,160, whose pairs end in fewer draws
    #[arg(long, conflicts_with = "window")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lopsided: bool,
    /// Of the match that tries the book, and of that on any --openings to compare it with [default: 400]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    play: values::SelfPlayFlags,
}

fn window(text: &str) -> Result<[i32; 2], &'static str> {
    let ends = text.split_once(',').and_then(|(low, high)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]));
    ends.ok_or("expected two numbers of centipawns, such as 80,160")
}

impl Settings {
    /// Takes `--out` away if it names the book's file, and not the run's folder.
    pub(super) fn take_out_file(&mut self) -> Option<PathBuf> {
        self.play.run.take_out_file(&["epd", "pgn"])
    }

    pub(super) fn book(&self) -> Result<Book> {
        let config = match self.name.as_deref() {
            None => BookConfig::default(),
            Some(path) if values::is_config(path) => BookConfig::load(Path::new(path))?,
            Some(name) => BookConfig::default().overridden(&json!({ values::variant_key(name): name }))?,
        };
        session::open(config.overridden(self)?.overridden(&self.play.engine_keys())?)
    }
}

/// Make an opening book for any variant, and measure how many pairs of games it decides. The same command resumes it
#[derive(clap::Args)]
#[command(after_help = "Without a limit, a position is judged with 4000 nodes. \
    An --out that ends in .epd or .pgn gets a copy of the book.\n\nExamples:\n  \
    assay book atomic --out atomic.epd\n  assay book chess --lopsided --openings other.epd --games 2000")]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    part: Part,
}

/// The file in a book's folder that `file` is a copy of.
fn original(book: &Book, file: &Path) -> PathBuf {
    let [epd, pgn] = Book::FILES.map(|name| book.path().join(name));
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pgn")) { pgn } else { epd }
}

fn claim_copy(book: &Book, file: &Path) -> Result<Output> {
    let own = [assay_harness::record::games_file(book.path()), original(book, file)];
    files::check_apart(&[file], &Vec::from_iter(own.iter().map(PathBuf::as_path).chain(book.rival())))?;

    let is_copy = || files::content_hash(file).is_ok_and(|hash| files::content_hash(&own[1]).ok() == Some(hash));
    Ok(Output::claim(file, "book", is_copy)?)
}

pub(crate) fn run(mut args: Args) -> Result<()> {
    let file = args.settings.take_out_file();
    let book = args.settings.book()?;
    let copy = file.as_deref().map(|file| claim_copy(&book, file)).transpose()?;

    let original = file.as_deref().map(|file| original(&book, file)).unwrap_or_default();

    let Some(report) = session::play_quietly(book, &args.part)? else { return Ok(()) };
    say(report.summary)?;

    let Some((copy, file)) = copy.zip(file) else { return Ok(()) };
    copy.write(std::fs::read(&original).with_context(|| format!("cannot read {}", original.display()))?)?;
    Ok(say(format_args!("The book: {}", file.display()))?)
}
