//! Static exchange evaluation: what a move gains once the captures on its square have been played out.

use assay_rules::{Bitboard, Color, Move, Position, Role};

use crate::eval::PAWNS;

/// What blowing up a king is worth.
const KING: i32 = 10_000;

#[inline]
pub(super) fn value(role: Role) -> i32 {
    100 * PAWNS[role as usize - 1]
}

/// What a capture or promotion wins at once, in centipawns.
#[inline]
pub(super) fn gain(position: &Position, m: Move) -> i32 {
    let Some(victim) = position.victim(m) else { return m.promotion().map_or(0, value) };
    if position.variant().has_explosions() {
        let en_passant = if m.is_en_passant() { value(victim) } else { 0 };
        return en_passant + blast_balance(position, position.blast(m.to()).with(m.from()), position.turn());
    }
    value(victim) + m.promotion().map_or(0, value)
}

/// The value of the enemy's men on some squares, less that of our own.
fn blast_balance(position: &Position, squares: Bitboard, us: Color) -> i32 {
    let signed = |square| {
        position.piece_at(square).map_or(0, |man| {
            (if man.role == Role::King { KING } else { value(man.role) }) * if man.color == us { -1 } else { 1 }
        })
    };
    squares.into_iter().map(signed).sum()
}

/// Whether a move gains at least `threshold` centipawns.
pub(super) fn gains_at_least(position: &Position, m: Move, threshold: i32) -> bool {
    if m.is_castle() {
        return threshold <= 0;
    }

    // A dropped man comes from no square, and so uncovers no attacker.
    let mut occupied = if m.dropped().is_some() { position.occupied() } else { position.occupied().without(m.from()) };
    if position.variant().has_explosions() {
        return exploding_exchange(position, m, occupied) >= threshold;
    }

    // With drops a captured man also joins the captor, which doubles every term and changes no sign.
    let mut balance = gain(position, m) - threshold;
    let mut side = position.turn();
    let mut at_stake = m.promotion().unwrap_or(position.mover(m));
    if balance < 0 {
        return false;
    }

    // `side` has just moved, and wins the exchange unless the other side captures and comes out ahead.
    loop {
        balance = value(at_stake) - balance - 1;
        if balance < 0 {
            break;
        }

        let attackers = position.attackers(m.to(), occupied) & occupied;
        let Some((role, square)) = cheapest(position, attackers & position.side(!side)) else { break };
        if role == Role::King && attackers.intersects(position.side(side)) {
            break;
        }

        side = !side;
        at_stake = role;
        occupied = occupied.without(square);
    }

    side == position.turn()
}

fn cheapest(position: &Position, men: Bitboard) -> Option<(Role, assay_rules::Square)> {
    Role::ALL.into_iter().find_map(|role| Some((role, (men & position.by_role(role)).first()?)))
}

/// An explosion leaves nothing to recapture, so the exchange is the capture itself, or the reply to a quiet move.
fn exploding_exchange(position: &Position, m: Move, occupied: Bitboard) -> i32 {
    let us = position.turn();
    if position.victim(m).is_some() {
        return gain(position, m);
    }
    let attackers = position.attackers(m.to(), occupied) & position.side(!us) & !position.by_role(Role::King);
    let reply = cheapest(position, attackers).map_or(0, |(_, square)| {
        blast_balance(position, (position.blast(m.to()) & occupied).with(square), us) - value(position.mover(m))
    });
    if reply < 0 { reply } else { gain(position, m) }
}

#[test]
fn exchanges_follow_the_rules() {
    for (variant, fen, text, expected) in [
        ("chess", "4k3/8/2p5/3p4/8/8/8/3RK3 w - -", "Rxd5", -400),
        ("chess", "3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "Rxd5", 100),
        ("chess", "8/8/4k3/3p4/8/8/3R4/3RK3 w - -", "Rxd5", 100),
        ("atomic", "4k3/8/2q5/3p4/8/8/8/3RK3 w - -", "Rxd5", 500),
        ("atomic", "4k3/8/2p5/8/8/8/8/3RK3 w - -", "Rd5", -400),
        ("crazyhouse", "4k3/8/2p5/8/8/8/8/4K3[N] w - -", "N@d5", -300),
    ] {
        let position = Position::from_fen(assay_rules::Variant::find(variant).unwrap(), fen).unwrap();
        let m = position.parse_move(text).unwrap();
        assert!(gains_at_least(&position, m, expected) && !gains_at_least(&position, m, expected + 1), "{fen}");
    }
}
