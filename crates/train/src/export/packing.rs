//! The two binary formats of the trainer bullet. Both list the occupied squares from a1, and then four bits for each piece.

use anyhow::{Context, Result};
use assay_rules::{Color, Move, Outcome, Position, Role, Square};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{Board, Setup};

/// In viriformat, a rook that may still castle.
const UNMOVED_ROOK: u8 = 6;
const NO_SQUARE: u8 = 64;
pub(super) const VIRI_END: [u8; 4] = [0; 4];

fn setup(position: &Position) -> Result<Setup> {
    Ok(position.fen().parse::<Fen>()?.into_setup())
}

fn pieces(board: &Board, code: impl Fn(Square, Role) -> u8) -> Result<Vec<u8>> {
    let mut codes = [0u8; 16];
    for (place, (square, piece)) in
        board.occupied().into_iter().filter_map(|square| Some((square, board.piece_at(square)?))).enumerate()
    {
        let pair = codes.get_mut(place / 2).context("it has more than 32 pieces")?;
        *pair |= (code(square, piece.role) | u8::from(piece.color.is_black()) << 3) << (4 * (place % 2));
    }
    Ok([&board.occupied().0.to_le_bytes()[..], &codes].concat())
}

/// One position as bulletformat's `ChessBoard`, in which all is as the side to move sees it. `score` is White's.
pub(super) fn bullet(position: &Position, score: i16, outcome: Outcome) -> Result<Vec<u8>> {
    let us = position.turn();
    let mut board = position.orthodox_pieces().context("it is not a position of chess")?;
    if us.is_black() {
        board.mirror();
    }

    let [own_king, other_king] =
        [Color::White, Color::Black].map(|color| board.king_of(color).map_or(0, |king| king as u8));
    let mut bytes = pieces(&board, |_, role| role as u8 - 1)?;
    bytes.extend(us.fold_wb(score, -score).to_le_bytes());
    bytes.extend([outcome.half_points(us), own_king, other_king ^ 56, 0, 0, 0]);
    Ok(bytes)
}

/// The start of a game in viriformat, which is a board in marlinformat.
pub(super) fn viri_start(position: &Position, outcome: Outcome) -> Result<Vec<u8>> {
    let setup = setup(position)?;
    let code = |square, role: Role| if setup.castling_rights.contains(square) { UNMOVED_ROOK } else { role as u8 - 1 };
    let mut bytes = pieces(&setup.board, code)?;

    bytes.push(u8::from(setup.turn.is_black()) << 7 | setup.ep_square.map_or(NO_SQUARE, |square| square as u8));
    bytes.push(u8::try_from(setup.halfmoves).unwrap_or(u8::MAX));
    bytes.extend(u16::try_from(setup.fullmoves.get()).unwrap_or(u16::MAX).to_le_bytes());
    bytes.extend([0, 0, outcome.half_points(Color::White), 0]);
    Ok(bytes)
}

/// A move in viriformat, with White's score. To castle, the king takes its rook.
pub(super) fn viri_move(position: &Position, m: Move, score: i16) -> Result<Vec<u8>> {
    let board = position.orthodox_pieces().context("it is not a position of chess")?;
    let UciMove::Normal { from, to, promotion } = m.uci(true).parse()? else {
        anyhow::bail!("it has a move that chess lacks")
    };

    let is_en_passant = board.pawns().contains(from) && from.file() != to.file() && !board.occupied().contains(to);
    let kind = match promotion {
        Some(role) => 3 << 2 | (role as u16 - Role::Knight as u16),
        None if board.by_color(position.turn()).contains(to) => 2 << 2,
        None => u16::from(is_en_passant) << 2,
    };
    Ok([(from as u16 | (to as u16) << 6 | kind << 12).to_le_bytes(), score.to_le_bytes()].concat())
}
