//! Reading: pieces of each file are parsed on every core, and tallied in the order of the file.

mod pairs;
mod positions;
mod row;
mod tally;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use assay_common::text;
use assay_pgn::{self as pgn, Chunks, Games};
pub(crate) use positions::{MAX_GAMES as MAX_POSITION_GAMES, columns};
pub(crate) use row::is_wanted;
use row::{Parsed, Row};
pub(crate) use tally::{LENGTH_STEP, MAX_FINGERPRINTS, Tally};

use crate::Options;
use crate::model::Reading;

/// The most problems that are named one by one.
const MAX_NAMED_PROBLEMS: usize = 100;
const MAX_VARIANTS: usize = 100;
/// The endings of the names of PGN files.
pub const EXTENSIONS: [&str; 4] = [".pgn", ".pgn.gz", ".pgn.zst", ".pgn.zstd"];

/// Each file once, and whether the user named it.
fn files(inputs: &[PathBuf]) -> Result<Vec<(PathBuf, bool)>> {
    let mut files = Vec::new();
    for input in inputs {
        if !input.is_dir() {
            ensure!(input == Path::new("-") || input.exists(), "there is no file or folder {}", input.display());
            files.push((input.clone(), true));
            continue;
        }

        let before = files.len();
        for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
            let entry = entry.with_context(|| format!("cannot read the folder {}", input.display()))?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if entry.path().is_file()
                && !name.starts_with("._")
                && EXTENSIONS.iter().any(|extension| name.ends_with(extension))
            {
                files.push((entry.into_path(), false));
            }
        }

        ensure!(files.len() > before, "the folder {} has no PGN file", input.display());
    }
    let mut seen = HashSet::new();
    files.retain(|(path, _)| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(files)
}

/// Takes the parsed games in order.
struct Collector<'a> {
    options: &'a Options,
    progress: &'a mut (dyn FnMut(u64) + Send),
    tallies: Vec<Tally>,
    reading: Reading,
    seen: u64,
    hides_folders: bool,
    file: String,
    /// Of the current file: the pieces, lines and games so far, and the games that could be read.
    pieces: u64,
    lines: u64,
    games: u64,
    readable: u64,
}

impl Collector<'_> {
    fn complain(&mut self, line: impl FnOnce() -> u64, problem: &str) {
        if self.reading.problems.len() < MAX_NAMED_PROBLEMS {
            self.reading.problems.push(format!("{}:{}: {problem}", self.file, self.lines + line() + 1));
        }
    }

    fn add(&mut self, row: &Row) -> Result<()> {
        let known = self
            .tallies
            .iter()
            .position(|tally| tally.rules == row.rules && text::same_name(&tally.variant, &row.variant));
        if known.is_none() && self.tallies.len() >= MAX_VARIANTS {
            bail!("more than {MAX_VARIANTS} variants");
        }

        let index = known.unwrap_or_else(|| {
            self.tallies.push(Tally::new(&row.variant, row.rules, self.options.max_rows));
            self.tallies.len() - 1
        });

        self.tallies[index].add(row, &self.file, self.games)
    }

    fn take(&mut self, chunk: &[u8], lines: u64, parsed: &[(usize, Parsed)]) {
        for (offset, game) in parsed {
            self.games += 1;
            let outcome = match game {
                Parsed::Game(row) => self.add(row),
                Parsed::FilteredOut => {
                    self.reading.filtered_out += 1;
                    Ok(())
                }
                Parsed::Problem(problem) => Err(anyhow::anyhow!("{problem}")),
            };

            match outcome {
                Ok(()) => self.readable += 1,
                Err(problem) => {
                    self.reading.unreadable += 1;
                    self.complain(|| pgn::count_lines(&chunk[..*offset]), &problem.to_string());
                }
            }
        }

        self.pieces += 1;
        self.lines += lines;
        self.seen += parsed.len() as u64;
        (self.progress)(self.seen);
    }

    fn read_file(&mut self, path: &Path, is_named: bool) -> Result<()> {
        let shown = path.file_name().filter(|_| self.hides_folders).map_or(path, Path::new);
        self.file =
            if path == Path::new("-") { "standard input".into() } else { text::one_line(&shown.display().to_string()) };
        self.pieces = 0;
        self.lines = 0;
        self.games = 0;
        self.readable = 0;
        let options = self.options;
        let problems_before = self.reading.problems.len();

        // The reader, the number of its next piece, and the error that ended it.
        let source =
            Mutex::new((Chunks::new(pgn::open(path).with_context(|| format!("cannot read {}", self.file))?), 0, None));
        let collector = Mutex::new(&mut *self);
        let turn = Condvar::new();
        let has_enough_positions = AtomicBool::new(false);
        let next_piece = |chunk: &mut Vec<u8>| {
            let (chunks, number, failure) = &mut *source.lock().ok()?;
            let has_piece =
                failure.is_none() && chunks.read(chunk).map_err(|error| *failure = Some(error)).unwrap_or(true);
            has_piece.then(|| std::mem::replace(number, *number + 1))
        };

        rayon::broadcast(|_| {
            let mut chunk = Vec::new();
            let mut most_games = 0;
            while let Some(number) = next_piece(&mut chunk) {
                let mut games = Games::new(&chunk);
                let mut parsed = Vec::with_capacity(most_games);
                let probe = options.positions.as_ref().filter(|_| !has_enough_positions.load(Relaxed));
                while let Some(raw) = games.next_game() {
                    parsed.push((raw.span().start, row::parse(raw, options, probe)));
                }
                most_games = most_games.max(parsed.len());
                let lines = pgn::count_lines(&chunk);
                let waiting = turn.wait_while(collector.lock().unwrap_or_else(PoisonError::into_inner), |collector| {
                    collector.pieces != number
                });
                let mut collector = waiting.unwrap_or_else(PoisonError::into_inner);
                collector.take(&chunk, lines, &parsed);
                has_enough_positions.store(
                    options.filters.variant.is_some() && collector.tallies.iter().any(Tally::has_enough_positions),
                    Relaxed,
                );
                turn.notify_all();
            }
        });

        let failure = source.into_inner().ok().and_then(|source| source.2);
        match (self.readable, failure) {
            (0, Some(error)) => bail!("cannot read {}: {error}", self.file),
            (0, None) if is_named => {
                let first = self
                    .reading
                    .problems
                    .get(problems_before)
                    .map_or(String::new(), |problem| format!(" that can be read; {problem}"));
                bail!("{} has no games{first}", self.file);
            }
            (0, None) => self.complain(|| 0, "the file has no games"),
            (_, Some(error)) => {
                self.reading.broken_files += 1;
                self.reading.problems.insert(
                    0,
                    format!("{}:{}: the rest of the file cannot be read: {error}", self.file, self.lines + 1),
                );
            }
            (_, None) => {}
        }

        self.reading.files += 1;
        Ok(())
    }
}

/// Reads everything, and gives a tally for each variant, the most played first.
pub(crate) fn read(
    inputs: &[PathBuf],
    options: &Options,
    hides_folders: bool,
    progress: &mut (dyn FnMut(u64) + Send),
) -> Result<(Vec<Tally>, Reading)> {
    let mut collector = Collector {
        options,
        progress,
        tallies: Vec::new(),
        reading: Reading::default(),
        seen: 0,
        hides_folders,
        file: String::new(),
        pieces: 0,
        lines: 0,
        games: 0,
        readable: 0,
    };

    let files = files(inputs)?;
    for (path, is_named) in &files {
        collector.read_file(path, *is_named)?;
    }
    if collector.reading.broken_files == 0 && files.iter().all(|file| file.0.is_file()) {
        collector.reading.paths = files.into_iter().map(|file| file.0).collect();
    }

    let Collector { mut tallies, reading, .. } = collector;
    ensure!(
        !tallies.is_empty(),
        if reading.filtered_out > 0 {
            format!("none of the {} games passes the filters", reading.filtered_out)
        } else {
            "the input has no games".into()
        }
    );
    tallies.sort_by(|a, b| b.games().cmp(&a.games()).then_with(|| a.variant.cmp(&b.variant)));
    Ok((tallies, reading))
}
