//! What commands print and save. Printing does not panic when the reader has gone, as `println!` does.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use assay_common::files;
use assay_pgn::Writer;
use assay_rules::{Game, Outcome};

/// Prints a result on standard output.
pub(crate) fn say(text: impl Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{text}")
}

/// Prints a remark on standard error. Nothing can be done if that fails.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Writes a file that must not exist yet.
pub(crate) fn create(path: &Path, contents: &str) -> Result<()> {
    let written = std::fs::File::create_new(path).and_then(|mut file| file.write_all(contents.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Adds a casual game to a file, so that a file of earlier games loses none.
pub(crate) fn append_game(path: &Path, game: &Game, players: [&str; 2], outcome: Option<Outcome>) -> Result<()> {
    let pgn = Writer::casual(game, players, outcome);
    let gap = if path.metadata().is_ok_and(|file| file.len() > 0) { "\n" } else { "" };
    let mut file = files::open_to_append(path, false)?;
    write!(file, "{gap}{pgn}").with_context(|| format!("cannot write {}", path.display()))
}
