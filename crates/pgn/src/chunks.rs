//! Cutting a stream of PGN into pieces of whole games.

use std::io::{self, Read};

use super::movetext::{follows_empty_line, starts_with_tag};
use super::{Games, RawGame};

const CHUNK_BYTES: usize = 256 << 10;
/// The largest game, with its comments and variations.
const MAX_GAME_BYTES: usize = 16 << 20;

/// The line ends in a text, whichever of LF, CRLF and CR it uses.
pub fn count_lines(text: &[u8]) -> u64 {
    match memchr::memchr_iter(b'\n', text).count() {
        0 => memchr::memchr_iter(b'\r', text).count() as u64,
        lines => lines as u64,
    }
}

/// Shows `take` each game of a stream with its text and the number of its first line, until it says to stop.
pub fn each_game<E: From<io::Error>>(
    input: impl Read,
    mut take: impl FnMut(&RawGame, &[u8], u64) -> Result<bool, E>,
) -> Result<(), E> {
    let mut chunks = Chunks::new(input);
    let mut chunk = Vec::new();
    let mut line = 1;

    while chunks.read(&mut chunk)? {
        let mut games = Games::new(&chunk);
        let mut counted = 0;
        while let Some(raw) = games.next_game() {
            line += count_lines(&chunk[std::mem::replace(&mut counted, raw.span().start)..raw.span().start]);
            if !take(raw, &chunk[raw.span()], line)? {
                return Ok(());
            }
        }
        line += count_lines(&chunk[counted..]);
    }

    Ok(())
}

/// Reads a stream in pieces that each end between two games.
pub struct Chunks<R> {
    reader: R,
    /// The start of the next piece.
    carried: Vec<u8>,
}

impl<R: Read> Chunks<R> {
    /// The pieces of `reader`, which together are all of its bytes.
    pub fn new(reader: R) -> Chunks<R> {
        Chunks { reader, carried: Vec::new() }
    }

    /// Replaces `chunk` with the next piece, and says whether there was one. After an error, `chunk` holds the whole
    /// games that came before it.
    pub fn read(&mut self, chunk: &mut Vec<u8>) -> io::Result<bool> {
        // The old bytes are overwritten in place, which spares clearing the buffer for each piece.
        let mut filled = self.carried.len();
        chunk.resize(chunk.len().max(filled), 0);
        chunk[..filled].copy_from_slice(&self.carried);
        self.carried.clear();

        loop {
            chunk.resize(filled + filled.max(CHUNK_BYTES), 0);
            while filled < chunk.len() {
                match self.reader.read(&mut chunk[filled..]) {
                    Ok(0) => {
                        chunk.truncate(filled);
                        return Ok(filled > 0);
                    }
                    Ok(read) => filled += read,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => {
                        chunk.truncate(last_game_start(&chunk[..filled]).unwrap_or(0));
                        return Err(error);
                    }
                }
            }

            if let Some(cut) = last_game_start(chunk) {
                self.carried.extend_from_slice(&chunk[cut..]);
                chunk.truncate(cut);
                return Ok(true);
            } else if filled >= MAX_GAME_BYTES {
                chunk.clear();
                return Err(io::Error::other(format!("a game is larger than {} MB", MAX_GAME_BYTES >> 20)));
            }
        }
    }
}

/// Where a game other than the first starts, as late in `data` as is sure.
fn last_game_start(data: &[u8]) -> Option<usize> {
    // The usual layout shows a start without parsing: a result, an empty line, a tag.
    let after_result =
        |at: usize| [&b"1-0"[..], b"0-1", b"1/2", b" *"].iter().any(|end| data[..at].trim_ascii_end().ends_with(end));
    let is_start = |&at: &usize| starts_with_tag(&data[at..]) && follows_empty_line(data, at) && after_result(at);
    memchr::memrchr_iter(b'[', data).find(is_start).or_else(|| {
        // Only whole lines, since half a tag cannot show that it opens a new game.
        let mut games = Games::new(&data[..memchr::memrchr2(b'\n', b'\r', data).unwrap_or(data.len())]);
        let starts = std::iter::from_fn(|| games.next_game().map(|game| game.span().start));
        starts.skip(1).last()
    })
}
