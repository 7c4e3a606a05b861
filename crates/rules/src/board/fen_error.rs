//! Why a FEN is refused.

use assay_common::text;
use shakmaty::Color;

/// A FEN that cannot be read, or that no game of the variant can be played from.
#[derive(Debug, thiserror::Error)]
#[error("bad FEN '{fen}': {reason}")]
pub struct FenError {
    fen: String,
    reason: FenProblem,
}

impl FenError {
    pub(crate) fn new(fen: &str, reason: FenProblem) -> FenError {
        FenError { fen: text::excerpt(fen), reason }
    }
}

/// A `&str` in one of these is the name of the variant, unless it is named otherwise.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FenProblem {
    #[error("{0}")]
    Syntax(shakmaty::fen::ParseFenError),
    #[error("it is empty")]
    Empty,
    #[error("the side to move is not w or b")]
    Turn,
    #[error(
        "it could be FEN, in which w moves first, or SFEN, in which b does; add the pocket as [], or end with just the hands and the ply's number"
    )]
    FenOrSfen,
    #[error("its pocket has no closing bracket")]
    OpenPocket,
    #[error("a + has no piece after it")]
    LonePlus,
    #[error("it has too many fields")]
    TooManyFields,
    #[error("its counting limit is no number")]
    CountingLimit,
    #[error("'{0}' is no count of moves")]
    Counter(String),
    #[error("'{0}' is no en passant square")]
    EnPassant(String),
    #[error("'{}' is no castling right", .0.escape_debug())]
    CastlingRight(char),
    #[error("{} has no piece '{}'", .0, .1.escape_debug())]
    UnknownPiece(&'static str, char),
    #[error("'{0}' has no promoted form")]
    NoPromotedForm(char),
    #[error("it has {found} ranks, and the board has {wanted}")]
    Ranks { found: usize, wanted: u8 },
    #[error("rank {rank} has {found} squares, and the board has {wanted} files")]
    Files { rank: u8, found: usize, wanted: usize },
    #[error("the board is empty")]
    EmptyBoard,
    #[error("more than {0} pieces")]
    TooManyPieces(usize),
    #[error("{0} has no pockets")]
    NoPockets(&'static str),
    #[error("a king is in a pocket")]
    KingInPocket,
    #[error("{0} has {1} kings")]
    Kings(Color, usize),
    #[error("{0} has no king in {1}")]
    StrayKing(Color, &'static str),
    #[error("a pawn stands on {0}")]
    StrayPawn(shakmaty::Square),
    #[error("the side that is not to move is in check")]
    OppositeCheck,
    #[error("{0} has no checks")]
    NoChecks(&'static str),
    #[error("{0} is won with {1} checks")]
    TooManyChecks(&'static str, u8),
    #[error("the piece on {0} is outside {1}'s zone")]
    OutsideZone(String, Color),
    #[error("{0} has more than one king")]
    SeveralKings(Color),
    #[error("{0} has more than {1} points")]
    OverBudget(Color, usize),
}
