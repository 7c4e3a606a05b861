//! The built-in book: seeded lines of developing moves that leave nothing hanging. It never runs out, and serves any
//! variant. Stored tests draw their openings from it again, so what it draws may never change.

use assay_common::Rng;
use assay_rules::board::{Board, Geometry};
use assay_rules::{Game, Move, Position, Role, Variant, with_board};

/// Lines that are drawn before a plain random one stands in, as it must where captures are forced.
const TRIES: usize = 100;

/// Whether a move goes to the middle half of the files.
fn is_central<G: Geometry>(board: &Board<G>, m: Move) -> bool {
    let files = board.shape().files;
    (files / 4..files - files / 4).contains(&m.target::<G>().file())
}

/// How readily a move is chosen.
fn weight(position: &Position, m: Move) -> u32 {
    let is_central = with_board!(position, |board| is_central(board, m));
    match position.mover(m).like {
        _ if position.victim(m).is_some() => 0,
        Role::Pawn | Role::Knight if is_central => 12,
        Role::Bishop => 6,
        Role::Pawn => 3,
        _ => 1,
    }
}

/// Whether neither side could capture or is in check.
pub fn is_calm(position: &Position) -> bool {
    let can_capture = |position: &Position| position.legal_moves().iter().any(|&m| position.victim(m).is_some());
    !position.in_check() && !can_capture(position) && !can_capture(&position.after(Move::PASS))
}

fn line(variant: &'static Variant, plies: usize, rng: &mut Rng) -> Option<Game> {
    let mut game = Game::new(Position::random_start(variant, rng));
    for _ in 0..plies {
        let position = game.position();
        let moves: Vec<(Move, u32)> = position.legal_moves().iter().map(|&m| (m, weight(position, m))).collect();
        game.play(rng.choose_weighted(&moves)?);
        if game.ending().is_some() {
            return None;
        }
    }
    is_calm(game.position()).then_some(game)
}

pub(super) fn opening(variant: &'static Variant, plies: usize, rng: &mut Rng) -> Game {
    let tries = if variant.has_draft() { 0 } else { TRIES };
    (0..tries).find_map(|_| line(variant, plies, rng)).unwrap_or_else(|| Game::random_opening(variant, plies, rng))
}
