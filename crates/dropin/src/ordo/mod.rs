//! A stand-in for Ordo: its command line, its ratings and its files.

mod args;
mod list;
mod pairs;
mod pool;
mod table;

use std::fmt::Write as _;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
pub use args::Args;
use assay_common::files;
use assay_common::files::Output;
use assay_stats::ordo::Model;
use list::List;
use pool::Pool;

/// The version of Ordo that is followed.
const VERSION: &str = "1.2.6";
/// Every simulation's ratings are kept, for the errors of differences.
const MAX_SIMULATED_RATINGS: usize = 200_000_000;
const MAX_SIMULATIONS: usize = 1_000_000;
/// The most players in a matrix.
const MAX_MATRIX_PLAYERS: usize = 10_000;

fn expectancies(model: &Model) -> String {
    let rule = "-".repeat(58);
    let mut text =
        format!("\n  p%: Performance expected (%)\nRtng: Rating difference\n\n{}\n{rule}\n", " p%  Rtng   ".repeat(5));
    for row in 50..60 {
        for percent in (row..100).step_by(10) {
            let _ = write!(text, "{percent:3} {:5.1}   ", model.lead_for(f64::from(percent) / 100.0));
        }
        text.push('\n');
    }
    text + &rule + "\n\n"
}

fn totals(pool: &Pool) -> String {
    let [losses, draws, wins] =
        [0, 1, 2].map(|kind| pool.meetings.iter().map(|meeting| meeting.results[kind]).sum::<u64>());
    let rows = [
        ("Total games", losses + draws + wins + pool.discarded),
        (" - White wins", wins),
        (" - Draws", draws),
        (" - Black wins", losses),
        (" - Truncated/Discarded", pool.discarded),
    ];
    rows.map(|(label, games)| format!("{label:<23}{games:8}\n")).concat()
}

fn groups(pool: &Pool, model: &Model) -> String {
    let groups = model.groups(&pool.meetings);
    if groups.len() == 1 {
        return "Group connectivity: **PASSED**\nAll players are connected into only one group.\n".into();
    }

    let mut text = String::from("Group connectivity: **FAILED**\n\n");
    for (group, number) in groups.iter().zip(1..) {
        let mut names = Vec::from_iter(group.iter().map(|&player| &pool.names[player]));
        names.sort();
        let _ = writeln!(text, "Group {number}");
        for name in names.iter() {
            let _ = writeln!(text, " | {name}");
        }
        text += " \\---> against the rest it has only wins, only losses or no games\n\n";
    }
    text
}

impl Args {
    fn check_files(&self, games: &[PathBuf]) -> Result<()> {
        let outputs = [&self.output, &self.csv, &self.head2head, &self.error_matrix, &self.cfs_matrix, &self.groups];
        let lists = [&self.pgn_list, &self.synonyms, &self.include, &self.exclude, &self.column_format];
        let anchors = [&self.multi_anchors, &self.loose_anchors, &self.relations];
        let inputs = lists.into_iter().chain(anchors).flatten().chain(games).map(PathBuf::as_path);

        let outputs = outputs.into_iter().flatten().map(PathBuf::as_path).filter(|path| !is_stream(path));
        let outputs = Vec::from_iter(outputs);
        files::check_apart(&outputs, &Vec::from_iter(inputs))?;
        for path in outputs.into_iter().filter(|_| !self.is_link) {
            claim(path)?;
        }
        Ok(())
    }

    fn check_size(&self, players: usize) -> Result<()> {
        let most = MAX_SIMULATIONS.min(MAX_SIMULATED_RATINGS / players);
        ensure!(self.simulations <= most, "-s can be at most {most} for {players} players");
        if self.error_matrix.is_some() || self.cfs_matrix.is_some() {
            ensure!(players <= MAX_MATRIX_PLAYERS, "-e and -C take at most {MAX_MATRIX_PLAYERS} players");
        }
        Ok(())
    }
}

/// Whether a path is a device or a pipe, such as `/dev/null`, which must not be replaced.
fn is_stream(path: &Path) -> bool {
    path.is_symlink() && path.starts_with("/dev")
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn claim(path: &Path) -> std::io::Result<Output> {
    Output::claim(path, "ratings", || false)
}

impl Args {
    /// Under Ordo's own name a file is replaced as Ordo replaces it.
    fn save(&self, path: Option<&PathBuf>, text: impl FnOnce() -> String) -> Result<()> {
        match path {
            Some(path) if is_stream(path) => std::fs::write(path, text())?,
            Some(path) if self.is_link => files::write_file(path, text())?,
            Some(path) => claim(path)?.write(text())?,
            None => {}
        }
        Ok(())
    }
}

/// Does what a command line asks. `warn` hears what is left out.
pub fn run(args: &Args, out: &mut dyn Write, warn: &mut dyn FnMut(String)) -> Result<()> {
    ensure!(!args.elostat, "-E (--elostat) is not supported");
    if args.version {
        return Ok(writeln!(
            out,
            "ordo {VERSION} (assay {}, {})",
            env!("CARGO_PKG_VERSION"),
            env!("CARGO_PKG_LICENSE")
        )?);
    } else if args.table {
        return Ok(write!(out, "{}", expectancies(&args.model()))?);
    }

    let files = args.games_files()?;
    args.check_files(&files)?;
    let layout = table::Layout::new(args)?;
    let pool = Pool::read(args, &files, warn)?;
    let model = pool.model(args)?;
    args.check_size(pool.names.len())?;
    if !args.quiet {
        write!(out, "{}", totals(&pool))?;
    }
    if args.groups.is_some() {
        return args.save(args.groups.as_ref(), || groups(&pool, &model));
    }

    if !model.is_connected(&pool.meetings) {
        let problem = "the games do not compare all players, even without those who won or lost them all";
        ensure!(args.force, "{problem}; -g FILE lists the groups, and -G rates them anyway");
        warn(format!("{problem}, so the games do not bear out a difference between two groups"));
    }
    if args.simulations < 2 && (args.error_matrix.is_some() || args.cfs_matrix.is_some()) {
        warn("-e and -C need simulations, so those files are not written; add -s 1000".into());
    }

    let list = List::new(args, &pool, &model)?;
    args.save(args.csv.as_ref(), || layout.csv(&list))?;
    args.save(args.head2head.as_ref(), || pairs::head_to_head(&list, layout.decimals))?;
    if list.spread.is_some() {
        args.save(args.error_matrix.as_ref(), || pairs::errors(&list))?;
        args.save(args.cfs_matrix.as_ref(), || pairs::superiorities(&list))?;
    }
    match args.output {
        Some(_) => args.save(args.output.as_ref(), || layout.text(&list)),
        None => Ok(write!(out, "{}", layout.text(&list))?),
    }
}
