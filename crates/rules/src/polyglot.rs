//! Polyglot opening books.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use shakmaty::zobrist::Zobrist64;
use shakmaty::{EnPassantMode, Position as _, Role};

use crate::{Move, Position};

const ENTRY_BYTES: u64 = 16;
/// Entries whose order is checked on opening: enough to tell a book from another file without reading a huge one.
const CHECKED_ENTRIES: u64 = 1 << 16;
/// The most entries read for one position.
const MAX_MOVES: u64 = 1024;

/// A Polyglot book. It stays on disk and is searched there, so its size costs no memory.
#[derive(Debug)]
pub struct PolyglotBook {
    file: std::sync::Mutex<File>,
    entries: u64,
}

struct Entry {
    key: u64,
    bits: u16,
    weight: u16,
}

fn read_entry(reader: &mut impl Read) -> io::Result<Entry> {
    let mut bytes = [0; ENTRY_BYTES as usize];
    reader.read_exact(&mut bytes)?;
    let whole = u128::from_be_bytes(bytes);
    Ok(Entry { key: (whole >> 64) as u64, bits: (whole >> 48) as u16, weight: (whole >> 32) as u16 })
}

impl PolyglotBook {
    /// Opens a book, and refuses a file that is not one.
    pub fn open(path: &Path) -> io::Result<PolyglotBook> {
        let file = File::open(path)?;
        let bytes = file.metadata()?.len();
        if bytes == 0 || bytes % ENTRY_BYTES != 0 {
            return Err(io::Error::other("not a Polyglot book: its size is not a positive multiple of 16 bytes"));
        }

        let entries = bytes / ENTRY_BYTES;
        let mut reader = BufReader::new(&file);
        let mut previous = 0;
        for _ in 0..entries.min(CHECKED_ENTRIES) {
            let key = read_entry(&mut reader)?.key;
            if std::mem::replace(&mut previous, key) > key {
                return Err(io::Error::other("not a Polyglot book: its entries are not sorted"));
            }
        }

        Ok(PolyglotBook { file: file.into(), entries })
    }

    /// The book's legal moves in a position, with their weights. Only standard chess has any.
    pub fn moves(&self, position: &Position) -> io::Result<Vec<(Move, u32)>> {
        let Some(board) = position.classic().filter(|board| board.variant.is_orthodox()) else { return Ok(Vec::new()) };
        let mut setup = board.setup();
        // The format hashes en passant whenever a pawn attacks the square, even a pinned one.
        setup.ep_square = board.en_passant.first().map(Into::into);
        let Ok(chess) = setup.position::<shakmaty::Chess>(shakmaty::CastlingMode::Chess960) else {
            return Ok(Vec::new());
        };

        let key = chess.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0;

        let mut file = self.file.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let mut entry_at =
            |index: u64| file.seek(SeekFrom::Start(index * ENTRY_BYTES)).and_then(|_| read_entry(&mut *file));
        let mut low = 0;
        let mut high = self.entries;

        while low < high {
            let middle = low.midpoint(high);
            if entry_at(middle)?.key < key { low = middle + 1 } else { high = middle }
        }

        let legal = position.legal_moves();
        let mut found = Vec::new();
        for index in low..self.entries.min(low + MAX_MOVES) {
            let entry = entry_at(index)?;
            if entry.key != key {
                break;
            }

            // Squares are packed as in our moves, castling included; promotions count from the knight.
            let promotion = Role::try_from((entry.bits >> 12 & 7) + 1).ok().filter(|&role| role != Role::Pawn);
            let is_it = |m: &&Move| (m.bits() ^ entry.bits) & 0xfff == 0 && m.classic_promotion() == promotion;
            found.extend(legal.iter().find(is_it).map(|&m| (m, u32::from(entry.weight))));
        }

        Ok(found)
    }
}
