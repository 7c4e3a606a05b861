//! PGN in and out.
//!
//! [`Chunks`] cuts a stream into pieces of whole games, which can be read in parallel; [`Games`] finds the games in
//! a piece; [`RawGame::replay`] plays a game's moves. Nothing is skipped silently: what cannot be read is a problem
//! of that one game.

mod block;
mod chunks;
mod games;
mod movetext;
mod skim;
pub mod tags;
mod writer;

use assay_common::files;
pub use chunks::{Chunks, count_lines, each_game};
pub use games::{Games, RawGame};
pub use movetext::{parse_result, score_of_comment};
pub use writer::{Notation, Writer};

/// The text of a file, or of standard input for `-`. Gzip, zstd and UTF-16 are known by their first bytes.
pub fn open(path: &std::path::Path) -> std::io::Result<Box<dyn std::io::Read + Send>> {
    files::open(path)
}
