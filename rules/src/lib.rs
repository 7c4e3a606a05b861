//! The rules of every variant, and the notations that carry them: FEN, SAN, UCI and PGN.
//!
//! A variant is a row of data ([`Variant`]) that one move generator reads. Other crates ask about a rule, never for
//! a variant's name.

mod army;
#[doc(hidden)]
pub mod attacks;
#[doc(hidden)]
pub mod board;
mod ending;
mod epd;
mod fairy;
mod game;
mod lineup;
mod men;
mod moves;
pub mod pgn;
mod polyglot;
mod position;
mod rng;
mod rulefile;
mod syzygy;
mod variant;
mod zobrist;

pub use army::Army;
pub use board::{FenError, MoveError, Stage, price};
pub use ending::{Ending, Outcome};
pub use epd::fen_of_epd;
pub use game::Game;
#[doc(hidden)]
pub use lineup::{Change, Post};
pub use moves::{Move, MoveList};
pub use polyglot::PolyglotBook;
pub use position::Position;
pub use rng::Rng;
#[doc(hidden)]
pub use rulefile::{KeyKind, RULE_KEYS, RuleKey};
pub use rulefile::{RuleError, RuleFile};
pub use shakmaty::{Bitboard, Color, File, Piece, Rank, Role, Square};
pub use syzygy::{Tablebases, Wdl};
pub use variant::{UnknownVariant, Variant};

#[doc(hidden)]
pub use assay_protocol::Tokens;

/// The old path of what is now in `assay-text` and `assay-files`.
#[doc(hidden)]
pub mod text {
    pub use assay_files::{Fingerprint, fingerprint, open_alone, read_file, stream_file, write_file};
    pub use assay_text::{decode, excerpt, line_at, one_line, same_name, unknown};
}
