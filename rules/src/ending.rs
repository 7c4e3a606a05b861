//! How games end.

use shakmaty::variant::VariantPosition;
use shakmaty::{CastlingMode, Color, Position as _, PositionError, Role, attacks};

use crate::variant::Value;
use crate::{Move, Position};

/// The result of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// This side won.
    Win(Color),
    /// Nobody did.
    Draw,
}

impl Outcome {
    /// The result as PGN writes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Outcome::Win(Color::White) => "1-0",
            Outcome::Win(Color::Black) => "0-1",
            Outcome::Draw => "1/2-1/2",
        }
    }

    /// A side's score in half points: 0, 1 or 2.
    pub fn half_points(self, color: Color) -> u8 {
        match self {
            Outcome::Win(winner) => 2 * u8::from(winner == color),
            Outcome::Draw => 1,
        }
    }

    fn of(value: Value, color: Color) -> Outcome {
        match value {
            Value::Win => Outcome::Win(color),
            Value::Loss => Outcome::Win(!color),
            Value::Draw => Outcome::Draw,
        }
    }
}

/// The rule that ended a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    Checkmate,
    Stalemate,
    Explosion,
    Extinction,
    Goal,
    Checks,
    InsufficientMaterial,
    Repetition,
    FiftyMoves,
}

impl Ending {
    /// The ending in a few words.
    pub fn as_str(self) -> &'static str {
        match self {
            Ending::Checkmate => "checkmate",
            Ending::Stalemate => "stalemate",
            Ending::Explosion => "king exploded",
            Ending::Extinction => "no men left",
            Ending::Goal => "king reached the goal",
            Ending::Checks => "check count",
            Ending::InsufficientMaterial => "insufficient mating material",
            Ending::Repetition => "3-fold repetition",
            Ending::FiftyMoves => "fifty moves rule",
        }
    }

    /// Whether people may play on, because the draw has to be claimed.
    pub fn is_claimed(self) -> bool {
        matches!(self, Ending::Repetition | Ending::FiftyMoves)
    }
}

impl Position {
    /// An ending that the variant adds to chess. These need no move generation.
    #[inline]
    pub fn variant_ending(&self) -> Option<(Outcome, Ending)> {
        let (rules, us) = (self.variant, self.turn);
        if rules.explosions
            && let Some(loser) = [us, !us].into_iter().find(|&c| self.men(c, Role::King).is_empty())
        {
            return Some((Outcome::Win(!loser), Ending::Explosion));
        }
        if let Some(value) = rules.extinction
            && let Some(bare) = [us, !us].into_iter().find(|&c| self.side(c).is_empty())
        {
            return Some((Outcome::of(value, bare), Ending::Extinction));
        }
        if rules.checks_to_win > 0
            && let Some(winner) = [!us, us].into_iter().find(|&c| self.checks_given(c) >= rules.checks_to_win)
        {
            return Some((Outcome::Win(winner), Ending::Checks));
        }
        if rules.goal.intersects(self.by_role(Role::King)) {
            return self.goal_outcome().map(|outcome| (outcome, Ending::Goal));
        }
        None
    }

    #[cold]
    fn goal_outcome(&self) -> Option<Outcome> {
        let goal = self.variant.goal;
        let arrived = |color| goal.intersects(self.men(color, Role::King));
        match (arrived(Color::White), arrived(Color::Black)) {
            (true, true) => Some(Outcome::Draw),
            (true, false) if self.variant.goal_reply && self.turn == Color::Black => {
                let steps = self.king(Color::Black).map(attacks::king_attacks).unwrap_or_default();
                let is_safe = |square| self.checkers_of(square, Color::White, self.occupied()).is_empty();
                let can_follow = (steps & goal & !self.side(Color::Black)).into_iter().any(is_safe);
                (!can_follow).then_some(Outcome::Win(Color::White))
            }
            (white, _) => Some(Outcome::Win(Color::from_white(white))),
        }
    }

    /// What it means that the side to move has no legal move.
    #[inline]
    pub fn ending_without_moves(&self) -> (Outcome, Ending) {
        if self.in_check() {
            (Outcome::Win(!self.turn), Ending::Checkmate)
        } else {
            (Outcome::of(self.variant.stalemate, self.turn), Ending::Stalemate)
        }
    }

    /// Whether the fifty-move rule, where the variant has it, draws the game. Mate comes first.
    #[inline]
    pub fn is_fifty_moves(&self) -> bool {
        let limit = self.variant.quiet_plies_to_draw;
        limit > 0 && self.halfmoves >= limit
    }

    /// Whether neither side can win with the men that are left.
    #[inline]
    pub fn is_dead(&self) -> bool {
        let has_force = (self.by_role(Role::Pawn) | self.by_role(Role::Queen)).any()
            || (self.by_role(Role::Rook).any() && self.occupied().count() > 3);
        !has_force && self.in_shakmaty().is_some_and(|position| position.is_insufficient_material())
    }

    /// Whether a side could still win by some series of legal moves, which decides a loss on time.
    pub fn can_win(&self, color: Color) -> bool {
        !self.in_shakmaty().is_some_and(|position| position.has_insufficient_material(color))
    }

    /// Any ending but repetition, which needs the game's history.
    pub fn ending(&self) -> Option<(Outcome, Ending)> {
        self.variant_ending()
            .or_else(|| (!self.can_move()).then(|| self.ending_without_moves()))
            .or_else(|| self.is_dead().then_some((Outcome::Draw, Ending::InsufficientMaterial)))
            .or_else(|| self.is_fifty_moves().then_some((Outcome::Draw, Ending::FiftyMoves)))
    }

    /// Whether the side to move can win with one move, or loses to a reply whatever it plays.
    pub(crate) fn has_quick_winner(&self) -> bool {
        let wins_at_once = |position: &Position| {
            let wins = |&m: &Move| {
                position.after(m).ending().is_some_and(|(outcome, _)| outcome == Outcome::Win(position.turn))
            };
            position.legal_moves().iter().any(wins)
        };
        wins_at_once(self) || self.legal_moves().iter().all(|&m| wins_at_once(&self.after(m)))
    }

    /// How many plies back the same position can have stood.
    #[inline]
    pub fn reversible_plies(&self) -> usize {
        if self.variant.drops { usize::MAX } else { self.halfmoves.into() }
    }

    pub(crate) fn in_shakmaty(&self) -> Option<VariantPosition> {
        VariantPosition::from_setup(self.variant.family, self.setup(), CastlingMode::Chess960)
            .or_else(PositionError::ignore_too_much_material)
            .or_else(PositionError::ignore_impossible_check)
            .ok()
    }
}
