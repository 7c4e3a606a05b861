//! A position, and what can be read from it.

use std::fmt;

use shakmaty::{Bitboard, Board, Color, File, Piece, Rank, Role, Square};

use crate::{Move, Rng, Variant, attacks, zobrist};

/// A position of some variant. It is small and is copied to make a move.
#[derive(Clone, Copy)]
pub struct Position {
    pub(crate) variant: &'static Variant,
    by_role: [Bitboard; 6],
    by_color: [Bitboard; 2],
    roles: [Option<Role>; 64],
    /// The squares of the rooks that may still castle.
    pub(crate) castling: Bitboard,
    /// Men that return to the pocket as pawns.
    pub(crate) promoted: Bitboard,
    pub(crate) checkers: Bitboard,
    /// The hash of everything but en passant.
    pub(crate) hash: u64,
    pub(crate) pockets: [[u8; 6]; 2],
    pub(crate) checks_given: [u8; 2],
    /// What each side may still spend, while there is a draft.
    pub(crate) points: Option<[u8; 2]>,
    pub(crate) turn: Color,
    /// Set only when a pawn attacks the square.
    pub(crate) en_passant: Option<Square>,
    pub(crate) must_capture: bool,
    pub(crate) halfmoves: u16,
    pub(crate) fullmoves: u32,
}

impl Position {
    pub(crate) fn empty(variant: &'static Variant) -> Position {
        Position {
            variant,
            by_role: [Bitboard::EMPTY; 6],
            by_color: [Bitboard::EMPTY; 2],
            roles: [None; 64],
            castling: Bitboard::EMPTY,
            promoted: Bitboard::EMPTY,
            checkers: Bitboard::EMPTY,
            hash: 0,
            pockets: [[0; 6]; 2],
            checks_given: [0; 2],
            points: None,
            turn: Color::White,
            en_passant: None,
            must_capture: false,
            halfmoves: 0,
            fullmoves: 1,
        }
    }

    /// The variant's usual start position.
    pub fn start(variant: &'static Variant) -> Position {
        Position::from_fen(variant, variant.start).expect("a variant's start position has been checked")
    }

    /// A start position: drawn from `rng` in Chess960, the usual one elsewhere.
    pub fn random_start(variant: &'static Variant, rng: &mut Rng) -> Position {
        if !variant.shuffled {
            return Position::start(variant);
        }
        let fen = format!("{} w KQkq - 0 1", Board::chess960(rng.below(960) as u32));
        Position::from_fen(variant, &fen).expect("Chess960's start positions are valid")
    }

    /// The rules that it is played under.
    #[inline]
    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// All men.
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    /// One side's men.
    #[inline]
    pub fn side(&self, color: Color) -> Bitboard {
        self.by_color[color as usize]
    }

    /// Both sides' men of one kind.
    #[inline]
    pub fn by_role(&self, role: Role) -> Bitboard {
        self.by_role[role as usize - 1]
    }

    /// One side's men of one kind.
    #[inline]
    pub fn men(&self, color: Color, role: Role) -> Bitboard {
        self.side(color) & self.by_role(role)
    }

    /// The kind of man on a square.
    #[inline]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        self.roles[square as usize]
    }

    /// The man on a square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.role_at(square).map(|role| role.of(Color::from_white(self.side(Color::White).contains(square))))
    }

    /// A side's king, if it has exactly one.
    #[inline]
    pub fn king(&self, color: Color) -> Option<Square> {
        self.men(color, Role::King).single_square()
    }

    /// A side's king, if it must be kept out of check.
    #[inline]
    pub(crate) fn royal_king(&self, color: Color) -> Option<Square> {
        if self.variant.royal[color as usize] { self.men(color, Role::King).first() } else { None }
    }

    /// The king that a side would castle with: its one king on the first rank, or of several the one on the e-file.
    pub(crate) fn castling_king(&self, color: Color) -> Option<Square> {
        let kings = self.men(color, Role::King) & color.backrank();
        kings.single_square().or((kings & File::E).first())
    }

    /// How many men of a kind a side has in its pocket.
    #[inline]
    pub fn pocket(&self, color: Color, role: Role) -> u8 {
        self.pockets[color as usize][role as usize - 1]
    }

    /// How many checks a side has given, where they are counted.
    #[inline]
    pub fn checks_given(&self, color: Color) -> u8 {
        self.checks_given[color as usize]
    }

    /// The squares of the rooks that may still castle.
    #[inline]
    pub fn castling_rooks(&self) -> Bitboard {
        self.castling
    }

    /// Plies since the last capture or pawn move.
    #[inline]
    pub fn halfmoves(&self) -> u16 {
        self.halfmoves
    }

    /// The move number.
    pub fn fullmoves(&self) -> u32 {
        self.fullmoves
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn in_check(&self) -> bool {
        self.checkers.any()
    }

    /// Whether the side to move has a capture that the rules force it to make.
    #[inline]
    pub fn must_capture(&self) -> bool {
        self.must_capture
    }

    /// A hash that is equal for positions that count as repetitions.
    #[inline]
    pub fn key(&self) -> u64 {
        self.legal_en_passant().map_or(self.hash, |square| self.hash ^ zobrist::EN_PASSANT[square as usize])
    }

    /// The square on which a pawn can legally capture en passant.
    #[inline]
    pub fn legal_en_passant(&self) -> Option<Square> {
        self.en_passant.filter(|&to| self.can_capture_en_passant(to))
    }

    #[cold]
    fn can_capture_en_passant(&self, to: Square) -> bool {
        self.pawns_attacking(to, self.turn).into_iter().any(|from| self.is_safe(Move::en_passant(from, to)))
    }

    #[inline]
    pub(crate) fn pawns_attacking(&self, square: Square, by: Color) -> Bitboard {
        attacks::pawn_attacks(!by, square) & self.men(by, Role::Pawn)
    }

    /// Both sides' men that attack a square, if only the men in `occupied` block lines.
    #[inline]
    pub fn attackers(&self, square: Square, occupied: Bitboard) -> Bitboard {
        let queens = self.by_role(Role::Queen);
        self.pawns_attacking(square, Color::White)
            | self.pawns_attacking(square, Color::Black)
            | (attacks::knight_attacks(square) & self.by_role(Role::Knight))
            | (attacks::king_attacks(square) & self.by_role(Role::King))
            | (attacks::bishop_attacks(square, occupied) & (self.by_role(Role::Bishop) | queens))
            | (attacks::rook_attacks(square, occupied) & (self.by_role(Role::Rook) | queens))
    }

    /// The men of `by` that would check a king on `square`.
    #[inline(always)]
    pub(crate) fn checkers_of(&self, square: Square, by: Color, occupied: Bitboard) -> Bitboard {
        // Taking a king that touches one's own would blow up both, so touching kings are never in check.
        if self.variant.explosions
            && self.variant.royal[by as usize]
            && attacks::king_attacks(square).intersects(self.men(by, Role::King))
        {
            return Bitboard::EMPTY;
        }

        let enemies = self.side(by);
        let [diagonals, straights] = self.sliders_in_line(square, by);
        let mut checkers = self.pawns_attacking(square, by)
            | (attacks::knight_attacks(square) & self.by_role(Role::Knight) & enemies)
            | (attacks::king_attacks(square) & self.by_role(Role::King) & enemies);
        if diagonals.any() {
            checkers |= attacks::bishop_attacks(square, occupied) & diagonals;
        }

        if straights.any() {
            checkers |= attacks::rook_attacks(square, occupied) & straights;
        }

        checkers
    }

    /// The men of `by` that would attack a square on an empty board: along a diagonal, and along a file or rank.
    #[inline]
    pub(crate) fn sliders_in_line(&self, square: Square, by: Color) -> [Bitboard; 2] {
        let [diagonals, straights] = attacks::open_lines(square);
        let queens = self.by_role(Role::Queen);
        [
            diagonals & (self.by_role(Role::Bishop) | queens) & self.side(by),
            straights & (self.by_role(Role::Rook) | queens) & self.side(by),
        ]
    }

    /// The men that an exploding capture on `square` removes beside the capturer: the victim and the pieces around.
    #[inline]
    pub fn blast(&self, square: Square) -> Bitboard {
        ((attacks::king_attacks(square) & !self.by_role(Role::Pawn)) | Bitboard::from(square)) & self.occupied()
    }

    /// The kind of man that makes a move.
    #[inline]
    pub fn mover(&self, m: Move) -> Role {
        m.dropped().or(self.role_at(m.from())).unwrap_or(Role::Pawn)
    }

    /// The kind of man that a move captures.
    #[inline]
    pub fn victim(&self, m: Move) -> Option<Role> {
        if m.is_en_passant() {
            Some(Role::Pawn)
        } else if m.is_castle() || m == Move::PASS {
            None
        } else {
            self.role_at(m.to())
        }
    }

    /// Whether castling here needs Chess960's notation, because a king or rook is off its usual square.
    pub fn needs_chess960(&self) -> bool {
        let king_is_off = |rook: Square| !self.by_role(Role::King).contains(Square::from_coords(File::E, rook.rank()));
        self.variant.shuffled
            || !self.castling.is_subset(Bitboard::CORNERS)
            || self.castling.into_iter().any(king_is_off)
    }

    #[inline]
    pub(crate) fn put(&mut self, piece: Piece, square: Square) {
        self.toggle(piece, square);
        self.roles[square as usize] = Some(piece.role);
    }

    #[inline]
    pub(crate) fn lift(&mut self, piece: Piece, square: Square) {
        self.toggle(piece, square);
        self.roles[square as usize] = None;
    }

    #[inline]
    fn toggle(&mut self, piece: Piece, square: Square) {
        self.by_role[piece.role as usize - 1].toggle(square);
        self.by_color[piece.color as usize].toggle(square);
        self.hash ^= zobrist::piece(piece, square);
    }

    /// The board as text, seen from one side, with pockets, points and checks below it.
    pub fn diagram(&self, seen_from: Color) -> String {
        let files = File::ALL.map(|file| seen_from.fold_wb(file, file.flip_horizontal()));
        let mut text = String::new();
        for rank in Rank::ALL.map(|rank| (!seen_from).relative_rank(rank)) {
            text.push(rank.char());
            text.push(' ');

            for file in files {
                text.extend([' ', self.piece_at(Square::from_coords(file, rank)).map_or('.', Piece::char)]);
            }

            text.push('\n');
        }
        text.push_str("  ");
        text.extend(files.iter().flat_map(|file| [' ', file.char()]));
        if self.variant.has_drops() {
            let [white, black] = Color::ALL.map(|color| {
                let men =
                    Role::ALL.map(|role| role.of(color).char().to_string().repeat(self.pocket(color, role).into()));
                men.concat()
            });

            text += &format!("\nPockets: White [{white}], Black [{black}]");
        }
        if let Some([black, white]) = self.points {
            text += &format!("\nPoints left: White {white}, Black {black}");
        }

        if self.variant.checks_to_win > 0 {
            let [white, black] = Color::ALL.map(|color| self.checks_given(color));
            text += &format!("\nChecks given: White {white}, Black {black}");
        }

        text
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.variant.name(), self.fen())
    }
}
