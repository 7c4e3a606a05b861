//! Static exchange evaluation (SEE): what a move gains once the captures on its square have been played out.

use assay_rules::board::{Bitboard, Board, Geometry, Kind, Square};
use assay_rules::{Color, Move};

/// What blowing up a king is worth.
const KING: i32 = 10_000;

#[inline(always)]
fn value<G: Geometry>(position: &Board<G>, kind: Kind) -> i32 {
    position.piece(kind).value
}

/// What a capture or promotion wins at once, in centipawns.
#[inline(always)]
pub(super) fn gain<G: Geometry>(position: &Board<G>, m: Move) -> i32 {
    let promotion = match m.becomes::<G>() {
        Some(kind) if G::IS_FAIRY => value(position, kind) - value(position, position.mover(m)),
        Some(kind) => value(position, kind),
        None => 0,
    };

    let Some(victim) = position.victim(m) else { return promotion };
    if position.variant().has_explosions() {
        let en_passant = if m.is_en_passant() { value(position, victim) } else { 0 };
        return en_passant + blast_balance(position, position.blast(m.target()).with(m.origin()), position.turn());
    }
    value(position, victim) + promotion
}

/// Whether a pawn promotes to less than it could.
#[inline]
pub(super) fn is_underpromotion<G: Geometry>(position: &Board<G>, m: Move) -> bool {
    match m.becomes::<G>().filter(|_| m.is_promotion()) {
        Some(chosen) if G::IS_FAIRY => {
            let choices = position.variant().promotions(position.turn());
            choices.iter().any(|&kind| value(position, kind) > value(position, chosen))
        }
        chosen => chosen.is_some_and(|kind| kind != Kind::QUEEN),
    }
}

/// The value of the enemy's pieces on some squares, less that of our own.
fn blast_balance<G: Geometry>(position: &Board<G>, squares: Bitboard<G>, us: Color) -> i32 {
    let signed = |square| {
        position.piece_at(square).map_or(0, |(color, kind)| {
            (if kind == Kind::KING { KING } else { value(position, kind) }) * if color == us { -1 } else { 1 }
        })
    };
    squares.into_iter().map(signed).sum()
}

/// Whether a move gains at least `threshold` centipawns.
pub(super) fn gains_at_least<G: Geometry>(position: &Board<G>, m: Move, threshold: i32) -> bool {
    if m.is_castle() {
        return threshold <= 0;
    }

    // A dropped piece comes from no square, and so uncovers no attacker.
    let mut occupied = if m.is_drop() { position.occupied() } else { position.occupied().without(m.origin()) };
    if position.variant().has_explosions() {
        return exploding_exchange(position, m, occupied) >= threshold;
    }

    // With drops a captured piece also joins the captor, which doubles every term and changes no sign.
    let mut balance = gain(position, m) - threshold;
    let mut side = position.turn();
    let mut at_stake = m.becomes::<G>().unwrap_or(position.mover(m));
    if balance < 0 {
        return false;
    }

    // `side` has just moved, and wins the exchange unless the other side captures and comes out ahead.
    loop {
        balance = value(position, at_stake) - balance - 1;
        if balance < 0 {
            break;
        }

        let attackers = position.attackers_by(m.target(), !side, occupied) & occupied;
        let Some((kind, square)) = cheapest(position, attackers) else { break };
        if kind == Kind::KING && position.attackers_by(m.target(), side, occupied).intersects(occupied) {
            break;
        }

        side = !side;
        at_stake = kind;
        occupied = occupied.without(square);
    }

    side == position.turn()
}

/// The least valuable of some pieces, with the king last.
#[inline(always)]
fn cheapest<G: Geometry>(position: &Board<G>, pieces: Bitboard<G>) -> Option<(Kind, Square<G>)> {
    if !G::IS_FAIRY {
        return Kind::ORTHODOX.into_iter().find_map(|kind| Some((kind, (pieces & position.by_kind(kind)).first()?)));
    }

    let mut cheapest = None;
    let mut least = i32::MAX;
    for square in pieces {
        let kind = position.kind_at(square)?;
        let worth = if kind == Kind::KING { KING } else { value(position, kind) };
        if worth < least {
            cheapest = Some((kind, square));
            least = worth;
        }
    }
    cheapest
}

/// An explosion leaves nothing to recapture, so the exchange is the capture itself, or the reply to a quiet move.
fn exploding_exchange<G: Geometry>(position: &Board<G>, m: Move, occupied: Bitboard<G>) -> i32 {
    let us = position.turn();
    if position.victim(m).is_some() {
        return gain(position, m);
    }

    let attackers = position.attackers_by(m.target(), !us, occupied) & !position.by_kind(Kind::KING);
    let reply = cheapest(position, attackers).map_or(0, |(_, square)| {
        let lost = (position.blast(m.target()) & occupied).with(square);
        blast_balance(position, lost, us) - value(position, position.mover(m))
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
        // A cannon takes back over a screen, and a nightrider from afar.
        ("shako", "k2c6/10/3p6/10/3p6/10/10/10/10/K2R6 w - -", "Rxd6", -400),
        ("nightrider", "k4n2/8/8/8/3p4/8/8/K2R4 w - -", "Rxd4", -400),
    ] {
        let position = assay_rules::Position::from_fen(assay_rules::Variant::find(variant).unwrap(), fen).unwrap();
        let m = position.parse_move(text).unwrap();
        let gains = |threshold| assay_rules::with_board!(position, |board| gains_at_least(board, m, threshold));
        assert!(gains(expected) && !gains(expected + 1), "{fen}");
    }
}
