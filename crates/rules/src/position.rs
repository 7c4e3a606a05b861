//! A position of any variant, and what can be read from it.

use std::fmt;

use assay_common::Rng;
use shakmaty::{Bitboard, Color, File, Role, Square};

use crate::board::{self, Board, Classic, Geometry, Kind, Large, PieceType, Small};
use crate::moves::MoveText;
use crate::{Ending, FenError, Move, MoveError, MoveList, Outcome, Stage, Variant};

/// A board in the geometry that its variant needs.
#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "a position is `Copy`, and the search copies only the board inside")]
pub enum AnyBoard {
    Classic(Board<Classic>),
    Small(Board<Small>),
    Large(Board<Large>),
}

/// Evaluates an expression with the [`Board`] of a position, whichever geometry that has.
#[macro_export]
macro_rules! with_board {
    ($position:expr, |$board:ident| $body:expr) => {
        match $position.board() {
            $crate::board::AnyBoard::Classic($board) => $body,
            $crate::board::AnyBoard::Small($board) => $body,
            $crate::board::AnyBoard::Large($board) => $body,
        }
    };
}

/// A position of some variant. It is copied to make a move.
#[derive(Clone, Copy)]
pub struct Position(pub(crate) AnyBoard);

impl Position {
    /// Reads a FEN of four to seven fields, or shogi's SFEN. Castling and en passant rights that cannot be used are dropped.
    pub fn from_fen(variant: &'static Variant, fen: &str) -> Result<Position, FenError> {
        let trimmed = fen.trim_end().trim_end_matches(';');
        let of_sfen = crate::notation::fen_of_sfen(variant, trimmed).map_err(|reason| FenError::new(fen, reason))?;
        let trimmed = of_sfen.as_deref().unwrap_or(trimmed);
        // Lichess gives the checks so far, as `+1+0`.
        let given = |field: &str| board::pair(field.strip_prefix('+')?);
        let left_after = |given: [u8; 2]| given.map(|checks| variant.checks_to_win.saturating_sub(checks));
        let left = board::counts(trimmed).or(trimmed.split_whitespace().find_map(given).map(left_after));
        let fields: Vec<&str> =
            trimmed.split_whitespace().filter(|field| board::pair(field).or(given(field)).is_none()).collect();

        let board = match variant.fairy {
            Some(rules) if variant.shape.is_large() => {
                Board::<Large>::read_fen(variant, rules, &fields, left).map(AnyBoard::Large)
            }
            Some(rules) => Board::<Small>::read_fen(variant, rules, &fields, left).map(AnyBoard::Small),
            None => Board::<Classic>::read_fen(variant, &fields, left).map(AnyBoard::Classic),
        };
        board.map(Position).map_err(|reason| FenError::new(fen, reason))
    }

    /// The position as X-FEN, with pockets as `[Np]`, and the checks or the draft's points that are left as `3+3`.
    /// Under fairy rules it is as Fairy-Stockfish writes it.
    pub fn fen(&self) -> String {
        with_board!(self, |board| board.fen())
    }

    /// The variant's usual start position.
    pub fn start(variant: &'static Variant) -> Position {
        Position::from_fen(variant, variant.start).expect("a variant's start position has been checked")
    }

    /// A start position: drawn from `rng` where the first rank is shuffled, the usual one elsewhere.
    pub fn random_start(variant: &'static Variant, rng: &mut Rng) -> Position {
        match Position::start(variant) {
            start if !variant.shuffled => start,
            Position(AnyBoard::Small(board)) => Position(AnyBoard::Small(board.shuffled(rng))),
            Position(AnyBoard::Large(board)) => Position(AnyBoard::Large(board.shuffled(rng))),
            Position(AnyBoard::Classic(_)) => {
                let fen = format!("{} w KQkq - 0 1", shakmaty::Board::chess960(rng.below(960) as u32));
                Position::from_fen(variant, &fen).expect("Chess960's start positions are valid")
            }
        }
    }

    #[inline]
    pub fn board(&self) -> &AnyBoard {
        &self.0
    }

    /// Its board, if that has 64 squares and the orthodox pieces.
    #[inline]
    pub fn classic(&self) -> Option<&Board<Classic>> {
        self.board_in()
    }

    /// Where the pieces stand, if the board has 64 squares and the orthodox pieces.
    pub fn orthodox_pieces(&self) -> Option<shakmaty::Board> {
        let board = self.classic()?;
        let by_role = shakmaty::ByRole::new_with(|role| board.by_kind(Kind::of(role)).into());
        let by_color = shakmaty::ByColor::new_with(|color| board.side(color).into());
        shakmaty::Board::try_from_bitboards(by_role, by_color).ok()
    }

    /// Its board, if that has this geometry.
    #[inline]
    pub fn board_in<G: Geometry>(&self) -> Option<&Board<G>> {
        with_board!(self, |board| board.as_geometry())
    }

    /// The rules that it is played under.
    #[inline]
    pub fn variant(&self) -> &'static Variant {
        with_board!(self, |board| board.variant)
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        with_board!(self, |board| board.turn)
    }

    /// How many pieces stand on the whole board.
    pub fn pieces_on_board(&self) -> usize {
        with_board!(self, |board| board.all_pieces().count())
    }

    /// How many pieces of a kind a side has, on the board and in its pocket.
    pub fn count(&self, color: Color, kind: Kind) -> usize {
        with_board!(self, |board| board.pieces(color, kind).count() + usize::from(board.pocket(color, kind)))
    }

    /// How many checks a side has given, where they are counted.
    pub fn checks_given(&self, color: Color) -> u8 {
        with_board!(self, |board| board.checks_given(color))
    }

    /// Plies since the last capture or pawn move.
    pub fn halfmoves(&self) -> u16 {
        with_board!(self, |board| board.halfmoves)
    }

    /// The move number.
    pub fn fullmoves(&self) -> u32 {
        with_board!(self, |board| board.fullmoves)
    }

    /// Whether the side to move is in check.
    pub fn in_check(&self) -> bool {
        with_board!(self, |board| board.in_check())
    }

    /// A hash that is equal for positions that count as repetitions.
    pub fn key(&self) -> u64 {
        with_board!(self, |board| board.key())
    }

    /// The kind of piece that makes a move.
    pub fn mover(&self, m: Move) -> &'static PieceType {
        with_board!(self, |board| board.piece(board.mover(m)))
    }

    /// The kind of piece that a move captures.
    pub fn victim(&self, m: Move) -> Option<Kind> {
        with_board!(self, |board| board.victim(m))
    }

    /// Whether castling here needs Chess960's notation, because a king or rook is off its usual square. Under fairy
    /// The files and ranks that a move leaves and enters.
    pub fn squares_of(&self, m: Move) -> Vec<(u8, u8)> {
        fn of<G: Geometry>(_: &Board<G>, m: Move) -> Vec<(u8, u8)> {
            let origin = Some(m.origin::<G>()).filter(|_| !m.is_drop());
            origin.into_iter().chain([m.target()]).map(|square| (square.file(), square.rank())).collect()
        }
        if m == Move::PASS { Vec::new() } else { crate::with_board!(self, |board| of(board, m)) }
    }

    /// rules the usual notation serves any squares, so there it is needed only where the start is shuffled.
    pub fn needs_chess960(&self) -> bool {
        let Some(board) = self.classic() else { return self.variant().shuffled };
        let rooks = Bitboard::from(board.castling);
        let kings = Bitboard::from(board.by_kind(Kind::KING));
        let has_king_off = rooks.into_iter().any(|rook| !kings.contains(Square::from_coords(File::E, rook.rank())));
        self.variant().shuffled || !rooks.is_subset(Bitboard::CORNERS) || has_king_off
    }

    /// The board as text, seen from one side, with pockets, points and checks below it.
    pub fn diagram(&self, seen_from: Color) -> String {
        with_board!(self, |board| board.diagram(seen_from, 0))
    }

    /// What stands on a square as a FEN writes it, and its kind of piece unless it is a wall.
    pub fn occupant(&self, file: u8, rank: u8) -> Option<(String, Option<&'static PieceType>)> {
        with_board!(self, |board| {
            let square = board::Square::at(file, rank);
            Some((board.occupant(square)?, board.kind_at(square).map(|kind| board.piece(kind))))
        })
    }

    /// The piece on a square with its side, and what it was if it has turned over.
    pub fn piece_on(&self, file: u8, rank: u8) -> Option<(Color, Kind, Option<Kind>)> {
        with_board!(self, |board| {
            let square = board::Square::at(file, rank);
            let (color, kind) = board.piece_at(square)?;
            Some((color, kind, board.fairy().and_then(|board| board.origin_at(square.cast()))))
        })
    }

    /// The diagram from White's side, with a star after some [squares](crate::board::Shape::bits).
    pub fn marked_diagram(&self, marked: u128) -> String {
        with_board!(self, |board| board.diagram(Color::White, marked))
    }

    /// Adds the candidate moves of a stage to `moves`. It does not ask whether the game is over.
    pub fn candidates(&self, stage: Stage, moves: &mut MoveList) {
        with_board!(self, |board| board.candidates(stage, moves));
    }

    /// Whether any bits, such as a table's stored move, are a candidate here.
    pub fn is_candidate(&self, m: Move) -> bool {
        with_board!(self, |board| board.is_candidate(m))
    }

    /// Whether a candidate move is legal.
    pub fn is_safe(&self, m: Move) -> bool {
        with_board!(self, |board| board.is_safe(m))
    }

    /// The legal moves; none once a variant's own ending is reached.
    pub fn legal_moves(&self) -> MoveList {
        with_board!(self, |board| board.legal_moves())
    }

    /// The number of move sequences of a length.
    pub fn perft(&self, depth: u32) -> u64 {
        with_board!(self, |board| board.perft(depth))
    }

    /// Makes a candidate move and says whether it was legal. After `false` the position must be thrown away.
    #[must_use]
    pub fn make(&mut self, m: Move) -> bool {
        match &mut self.0 {
            AnyBoard::Classic(board) => board.make(m),
            AnyBoard::Small(board) => board.make(m),
            AnyBoard::Large(board) => board.make(m),
        }
    }

    /// The position after a legal move.
    #[must_use]
    pub fn after(&self, m: Move) -> Position {
        Position(match &self.0 {
            AnyBoard::Classic(board) => AnyBoard::Classic(board.after(m)),
            AnyBoard::Small(board) => AnyBoard::Small(board.after(m)),
            AnyBoard::Large(board) => AnyBoard::Large(board.after(m)),
        })
    }

    /// Reads a legal move in SAN, long algebraic or coordinates, with any marks missing or added. With the orthodox pieces,
    /// figurines, German letters, `@Qd1` and small piece letters are accepted too.
    pub fn parse_move(&self, text: impl AsRef<[u8]>) -> Result<Move, MoveError> {
        self.parse_spelled(text, crate::Spelling::Usual)
    }

    /// A legal move in standard algebraic notation, with its check or mate mark.
    pub fn san(&self, m: Move) -> MoveText {
        with_board!(self, |board| board.san(m))
    }

    /// An ending that the variant adds to chess. These need no move generation.
    pub fn variant_ending(&self) -> Option<(Outcome, Ending)> {
        with_board!(self, |board| board.variant_ending())
    }

    /// What it means that the side to move has no legal move.
    pub fn ending_without_moves(&self) -> (Outcome, Ending) {
        with_board!(self, |board| board.ending_without_moves())
    }

    /// What it means that this position has stood as often as the rules allow, if nobody kept checking or chasing.
    pub fn repetition_outcome(&self) -> Outcome {
        with_board!(self, |board| board.repetition_outcome())
    }

    /// Whether a side could still win by some series of legal moves, which decides a loss on time.
    pub fn can_win(&self, color: Color) -> bool {
        with_board!(self, |board| board.can_win(color))
    }

    /// Any ending but repetition, which needs the game's history.
    pub fn ending(&self) -> Option<(Outcome, Ending)> {
        with_board!(self, |board| board.ending())
    }

    /// How many plies back the same position can have stood.
    pub fn reversible_plies(&self) -> usize {
        with_board!(self, |board| board.reversible_plies())
    }

    /// Whether the sides are still placing their pieces.
    #[inline]
    pub fn is_drafting(&self) -> bool {
        with_board!(self, |board| board.is_drafting())
    }

    /// Whether the game goes on by the rules of standard chess, so that any engine can play it.
    pub fn is_plain_chess(&self) -> bool {
        self.variant().is_orthodox() || (self.variant().has_draft() && !self.is_drafting())
    }

    /// What a side may still spend in the draft.
    pub fn points_left(&self, color: Color) -> u8 {
        self.classic().map_or(0, |board| board.points_left(color))
    }

    /// Where a side could place a kind of piece if it were its turn.
    pub fn placements(&self, color: Color, role: Role) -> Bitboard {
        self.classic().map_or(Bitboard::EMPTY, |board| board.placements(color, role).into())
    }
}

impl From<Board<Classic>> for Position {
    #[inline]
    fn from(board: Board<Classic>) -> Position {
        Position(AnyBoard::Classic(board))
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.variant().name(), self.fen())
    }
}
