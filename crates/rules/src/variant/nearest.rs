//! Which built-in variant some rules are most like, so that what was learned for that can serve them.

use super::built_in::VARIANTS;
use super::{Color, Kind, Variant};
use crate::Position;

/// The rules that set a built-in variant apart from chess, from the one that changes play most.
const TRAITS: [fn(&Variant) -> bool; 7] = [
    Variant::pieces_are_a_burden,
    Variant::has_explosions,
    Variant::captures_go_to_hand,
    Variant::is_race,
    |variant| variant.checks_to_win > 0,
    |variant| variant.goal.is_some_and(|goal| goal.squares[0] == goal.squares[1] && !variant.is_race()),
    |variant| variant.royal == [true, false],
];

impl Variant {
    /// The one of [`Variant::all`] that plays most like it.
    pub fn nearest_built_in(&self) -> &'static Variant {
        let shared = TRAITS.into_iter().find(|has| has(self));
        shared.and_then(|has| VARIANTS.iter().find(|variant| has(variant))).unwrap_or(Variant::standard())
    }

    /// Whether it has another variant's board, kinds of pieces and aims, so that what was learned for that fits it.
    pub fn plays_like(&self, other: &Variant) -> bool {
        let pieces =
            |rules: &Variant| Vec::from_iter(rules.pieces().map(|piece| (piece.kind, piece.name, piece.betza)));
        let moves =
            |rules: &Variant| (rules.shape, rules.forced_captures, rules.explosions, rules.drops, rules.has_pockets());
        let aims = |rules: &Variant| (rules.royal, rules.checks_to_win, rules.goal, rules.checkmate, rules.extinction);
        // One fairy rule puts the same pieces on another sort of board, which has other inputs for a network.
        let planes = |rules: &Variant| (rules.is_fairy(), rules.kind_places());
        planes(self) == planes(other)
            && pieces(self) == pieces(other)
            && moves(self) == moves(other)
            && aims(self) == aims(other)
    }

    /// Whether it has the pieces, the moves and the aims of another variant, and no more of any piece. It may differ in
    /// castling, pawns' steps, the order of the pieces and the rules of stalemate and draws.
    pub fn is_close_to(&'static self, other: &'static Variant) -> bool {
        let moves = |rules: &Variant| {
            (rules.promotion_zone, rules.forced_captures, rules.explosions, rules.drops, rules.checks_forbidden)
        };
        let aims = |rules: &Variant| (rules.royal, rules.checks_to_win, rules.goal, rules.checkmate, rules.extinction);
        if self.is_fairy() || self.has_draft() || moves(self) != moves(other) || aims(self) != aims(other) {
            return false;
        }

        let starts = [self, other].map(Position::start);
        let is_alike = |color: Color, kind: Kind| {
            self.promotions(color).contains(&kind) == other.promotions(color).contains(&kind)
                && starts[0].count(color, kind) <= starts[1].count(color, kind)
        };
        Color::ALL.into_iter().all(|color| Kind::ORTHODOX.into_iter().all(|kind| is_alike(color, kind)))
    }
}

#[test]
fn rules_find_their_nearest() {
    for (rules, nearest, is_close) in [
        ("[a:chess]; castling = false", "chess", true),
        ("[a:chess]; stalemateValue = loss; doubleStep = false", "chess", true),
        ("[a:atomic]; castling = false", "atomic", true),
        ("[a:chess]; promotionPieceTypes = n", "chess", false),
        ("[a:chess]; mustCapture = true", "chess", false),
        ("[a:chess]; startFen = qqqqkqqq/pppppppp/8/8/8/8/PPPPPPPP/QQQQKQQQ w - - 0 1", "chess", false),
        ("5check", "3check", false),
        ("losers", "antichess", false),
        ("minishogi", "crazyhouse", false),
        ("capablanca", "chess", false),
        ("racingkings", "racingkings", true),
        ("kingofthehill", "kingofthehill", true),
        ("horde", "horde", true),
    ] {
        let variant = Variant::find(rules).unwrap();
        let found = variant.nearest_built_in();
        assert_eq!((found.name(), variant.is_close_to(found)), (nearest, is_close), "{rules}");
    }
}

#[test]
fn relatives_play_alike_unless_their_pieces_or_aims_differ() {
    for (relative, is_alike) in
        [("gothic", true), ("cambodian", true), ("capahouse", false), ("checkshogi", false), ("manchu", false)]
    {
        let variant = Variant::find(relative).unwrap();
        assert_eq!(variant.plays_like(variant.parent().unwrap()), is_alike, "{relative}");
    }
}
