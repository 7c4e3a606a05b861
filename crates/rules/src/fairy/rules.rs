//! The rules that only fairy variants have, as data. Whatever is given for each side has Black's first.

use super::{Attackers, Powers};
use crate::board::{Kind, Kinds};
use crate::variant::{Region, Value};

pub(crate) struct Rules {
    /// By kind.
    pub(crate) powers: Vec<Powers>,
    pub(crate) attackers: Attackers,
    /// The kinds that move most like each orthodox piece.
    pub(crate) alike: [Kinds; 6],
    /// The kinds that capture along diagonals, and along files or ranks.
    pub(crate) sliders: [Kinds; 2],
    /// The order in which a FEN lists a pocket.
    pub(crate) pocket_order: Vec<Kind>,
    /// Whether only a line through a side's own king can make a candidate illegal, as in chess.
    pub(crate) is_plain: bool,
    /// Whether pieces move and promote alike to the left and to the right.
    pub(crate) has_like_wings: bool,
    pub(crate) pawns: Pawns,
    pub(crate) turning: Turning,
    pub(crate) castling: Castling,
    pub(crate) drops: DropLimits,
    pub(crate) gates: Option<Gates>,
    pub(crate) captures: Captures,
    pub(crate) royalty: Royalty,
    /// Whether each side may pass.
    pub(crate) passes: [bool; 2],
    /// The squares that diagonal lines join, as in janggi's palaces.
    pub(crate) diagonal_lines: Region,
    pub(crate) endings: Endings,
}

/// Pawns, and other pieces that have some of their rights.
pub(crate) struct Pawns {
    /// What a promoted piece goes to the pocket as.
    pub(crate) main: [Option<Kind>; 2],
    pub(crate) promoting: [Kinds; 2],
    /// Those beside the orthodox pawn that capture en passant.
    pub(crate) en_passant: [Kinds; 2],
    /// Those whose moves count as progress, unless they could be taken back.
    pub(crate) irreversible: [Kinds; 2],
    pub(crate) triple_steps: [Region; 2],
    pub(crate) must_promote: bool,
    /// Promotion is a move of its own, as in sittuyin.
    pub(crate) promote_in_place: bool,
}

/// Pieces that turn into a promoted form, as in shogi.
pub(crate) struct Turning {
    pub(crate) needs_capture: bool,
    pub(crate) is_mandatory: bool,
    /// They also turn back.
    pub(crate) demotes: bool,
}

/// Files count from 0, and the queenside's comes first.
pub(crate) struct Castling {
    pub(crate) rank: u8,
    pub(crate) king: Option<Kind>,
    pub(crate) rooks: [Kinds; 2],
    /// Which of several kings castles.
    pub(crate) king_file: u8,
    pub(crate) king_targets: [u8; 2],
    /// From where inwards the rooks of `Q` and `K` are looked for.
    pub(crate) rook_files: [u8; 2],
    /// A king and a rook that are dropped on their squares may castle.
    pub(crate) after_drops: bool,
    /// The sides may not castle on the same wing.
    pub(crate) is_opposite: bool,
}

pub(crate) struct DropLimits {
    /// Where pieces, and where pawns, may be dropped or gated.
    pub(crate) regions: [[Region; 2]; 2],
    /// A side that holds one of these must drop it if it can.
    pub(crate) forced: Kinds,
    /// A piece may be dropped in its promoted form.
    pub(crate) promoted: bool,
    /// A kind that may not be dropped on a file that has so many.
    pub(crate) per_file: Option<(Kind, u8)>,
    pub(crate) opposite_bishops: bool,
    pub(crate) rooks_on_first_rank: bool,
    /// A piece falls to the lowest free square of its file.
    pub(crate) stacked: bool,
}

/// What a piece that has not moved may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gates {
    /// Let a piece of the pocket in behind it.
    Seirawan,
    /// The king and the met, which is this kind, have a leap.
    Cambodian(Option<Kind>),
}

pub(crate) struct Captures {
    pub(crate) blast_proof: Kinds,
    /// These cannot take their own kind.
    pub(crate) truce: Kinds,
    /// These turn into a wall when they capture.
    pub(crate) petrified: Kinds,
    /// So do the pieces around an explosion.
    pub(crate) blast_petrifies: bool,
}

pub(crate) struct Royalty {
    /// These must be kept out of check while a side has no more of the kind than `most`.
    pub(crate) pseudo: Kinds,
    /// So must all of a side's pieces while it has no more than that.
    pub(crate) counts_all: bool,
    pub(crate) most: usize,
    /// However many there are, they may not all be attacked at once.
    pub(crate) duple_check: bool,
    /// The kings may not face each other.
    pub(crate) flying_general: bool,
    /// If they face each other, the side to move must part them or pass.
    pub(crate) bikjang: bool,
    /// A king in check may move only to capture the checker.
    pub(crate) makpong: bool,
}

impl Royalty {
    #[inline(always)]
    pub(crate) fn has_pseudo(&self) -> bool {
        !self.pseudo.is_empty() || self.counts_all
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Counting {
    Makruk,
    Cambodian,
    Asean,
}

/// Who wins a game that would be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TieBreak {
    MorePieces,
    /// By janggi's count of points.
    MorePoints,
    Odds(crate::Color),
}

/// An ending by pieces in a row.
pub(crate) struct Connection {
    pub(crate) length: u8,
    pub(crate) kinds: Kinds,
    /// Whether ranks, files and diagonals count.
    pub(crate) lines: [bool; 3],
    pub(crate) value: Value,
}

pub(crate) struct Endings {
    pub(crate) connection: Option<Connection>,
    pub(crate) counting: Option<Counting>,
    pub(crate) tie_break: Option<TieBreak>,
    pub(crate) perpetual_check_loses: bool,
    pub(crate) perpetual_chase_loses: bool,
    pub(crate) pawn_drop_mate_loses: bool,
    pub(crate) shatar_mate: bool,
    /// Whether two passes in a row, or one while the kings face each other, end the game.
    pub(crate) by_passing: bool,
    /// Whether mate is the one way to win, so that too few pieces make a draw.
    pub(crate) need_mate: bool,
    /// Whether the board and the kings are such that a lone knight or bishop cannot mate.
    pub(crate) need_more_than_a_minor: bool,
}
