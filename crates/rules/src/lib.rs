//! The rules of every variant, and the notations that carry them: FEN, SAN, UCI and PGN.
//!
//! A variant is a row of data ([`Variant`]) that one move generator reads. Other crates ask about a rule, never for
//! a variant's name.

mod army;
mod arranging;
pub mod attacks;
pub mod board;
mod ending;
mod epd;
mod fairy;
mod game;
mod lineup;
mod moves;
mod notation;
mod pieces;
mod polyglot;
mod position;
mod rulefile;
mod showcase;
mod syzygy;
mod variant;
mod zobrist;

pub use army::{Army, ArmyError, SQUARES as ARMY_SQUARES};
pub use arranging::Symmetry;
pub use board::{FenError, MoveError, Stage, price};
pub use ending::{Ending, Outcome};
pub use epd::fen_of_epd;
pub use game::Game;
pub use lineup::{Change, Post};
pub use moves::{Move, MoveList};
pub use notation::{Dialect, Misreading, MoveFormat, Spelling};
pub use pieces::{Gait, Stride};
pub use polyglot::PolyglotBook;
pub use position::Position;
pub use rulefile::{KeyKind, RULE_KEYS, RuleError, RuleFile, RuleKey};
pub use shakmaty::{Bitboard, Color, File, Piece, Rank, Role, Square};
pub use showcase::Showcase;
pub use syzygy::{Tablebases, Wdl};
pub use variant::{Tradition, Variant};
