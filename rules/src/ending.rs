//! How games end.

use std::cmp::Ordering;

use shakmaty::variant::VariantPosition;
use shakmaty::{Bitboard, CastlingMode, Color, Position as _, PositionError, Role};

use crate::variant::{Extinction, Goal, Value};
use crate::{Move, MoveList, Position, Stage};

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
    /// A repetition, where the rules ask for other than three.
    OtherRepetition,
    /// Moves without progress, where the rules ask for other than fifty.
    OtherMoveCount,
    /// A check in the draft that no placement blocks.
    SetupMate,
    /// No way left to place the king.
    Lockout,
}

impl Ending {
    /// The ending in a few words.
    pub fn as_str(self) -> &'static str {
        match self {
            Ending::Checkmate => "checkmate",
            Ending::Stalemate => "stalemate",
            Ending::Explosion => "king exploded",
            Ending::Extinction => "extinction",
            Ending::Goal => "goal reached",
            Ending::Checks => "check count",
            Ending::InsufficientMaterial => "insufficient mating material",
            Ending::Repetition => "3-fold repetition",
            Ending::FiftyMoves => "fifty moves rule",
            Ending::OtherRepetition => "repetition",
            Ending::OtherMoveCount => "n-move rule",
            Ending::SetupMate => "setup mate",
            Ending::Lockout => "lockout",
        }
    }

    /// Whether people may play on, because the draw has to be claimed.
    pub fn is_claimed(self) -> bool {
        matches!(self, Ending::Repetition | Ending::FiftyMoves | Ending::OtherRepetition | Ending::OtherMoveCount)
    }
}

impl Position {
    /// An ending that the variant adds to chess. These need no move generation.
    #[inline(always)]
    pub fn variant_ending(&self) -> Option<(Outcome, Ending)> {
        let rules = self.variant;
        let has_own_endings =
            rules.explosions | rules.extinction.is_some() | rules.goal.is_some() | (rules.checks_to_win > 0);
        if has_own_endings | self.is_drafting() {
            return self.own_ending();
        }
        debug_assert!(self.own_ending().is_none(), "a rule that ends games is missing from the list above");
        None
    }

    fn own_ending(&self) -> Option<(Outcome, Ending)> {
        let rules = self.variant;
        let us = self.turn;
        if self.is_drafting() {
            return self.locked_out().map(|loser| (Outcome::Win(!loser), Ending::Lockout));
        }

        if rules.explosions
            && let Some(loser) = [us, !us].into_iter().find(|&color| self.has_lost_king(color))
        {
            return Some((Outcome::Win(!loser), Ending::Explosion));
        }

        if let Some(rule) = &rules.extinction
            && let Some(extinct) = [!us, us].into_iter().find(|&color| self.is_extinct(rule, color))
        {
            return Some((Outcome::of(rule.value, extinct), Ending::Extinction));
        }

        if let Some(goal) = &rules.goal
            && Color::ALL.into_iter().any(|color| self.arrivals(goal, color).any())
            && let Some(outcome) = self.goal_outcome(goal)
        {
            return Some((outcome, Ending::Goal));
        }

        if rules.checks_to_win > 0
            && let Some(winner) = [!us, us].into_iter().find(|&c| self.checks_given(c) >= rules.checks_to_win)
        {
            return Some((Outcome::Win(winner), Ending::Checks));
        }

        None
    }

    #[inline]
    fn is_extinct(&self, rule: &Extinction, color: Color) -> bool {
        rule.kinds.iter().any(|&kind| {
            let on_board = |color| kind.map_or(self.side(color), |role| self.men(color, role));
            let count = |color| {
                let held = Role::ALL.into_iter().filter(|&role| kind.is_none_or(|kind| kind == role));
                on_board(color).count() + held.map(|role| usize::from(self.pocket(color, role))).sum::<usize>()
            };
            (rule.count > 0 || on_board(color).is_empty())
                && count(color) <= rule.count.into()
                && count(!color) >= rule.opponent_count.into()
        })
    }

    /// A side's men that count on their goal.
    #[inline]
    fn arrivals(&self, goal: &Goal, color: Color) -> Bitboard {
        goal.runners[color as usize].map_or(self.side(color), |role| self.men(color, role))
            & goal.squares[color as usize]
    }

    #[cold]
    fn goal_outcome(&self, goal: &Goal) -> Option<Outcome> {
        let us = self.turn;
        let [ours, theirs] = [us, !us].map(|color| self.arrivals(goal, color).count() >= goal.count.into());
        let is_kings_race = |color: Color| goal.kings_are_true && goal.runners[color as usize] == Some(Role::King);
        if !goal.has_reply || (!ours && !theirs) {
            return [(theirs, !us), (ours, us)].into_iter().find(|side| side.0).map(|side| Outcome::Win(side.1));
        } else if ours {
            let was_caught_up = theirs && us == Color::White && is_kings_race(Color::Black);
            return Some(if was_caught_up { Outcome::Draw } else { Outcome::Win(us) });
        } else if !is_kings_race(us) {
            return None;
        }

        // A king gets its reply only if it is Black's and can follow.
        let mut steps = MoveList::new();
        self.board_moves(Stage::All, self.by_role(Role::King), goal.squares[us as usize], &mut steps);
        let can_follow = us == Color::Black && !self.in_check() && steps.iter().any(|&m| self.is_safe(m));
        (!can_follow).then_some(Outcome::Win(!us))
    }

    /// What it means that the side to move has no legal move.
    #[inline]
    pub fn ending_without_moves(&self) -> (Outcome, Ending) {
        let rules = self.variant;
        let us = self.turn;
        if self.in_check() {
            return (
                Outcome::of(rules.checkmate, us),
                if self.is_drafting() { Ending::SetupMate } else { Ending::Checkmate },
            );
        }

        let outcome = match rules.stalemate_counts_men.then(|| self.side(us).count().cmp(&self.side(!us).count())) {
            None | Some(Ordering::Less) => Outcome::of(rules.stalemate, us),
            Some(Ordering::Equal) => Outcome::Draw,
            Some(Ordering::Greater) => Outcome::of(rules.stalemate, !us),
        };

        (outcome, Ending::Stalemate)
    }

    /// What it means that this position has stood as often as the rules allow.
    #[inline]
    pub fn repetition_outcome(&self) -> Outcome {
        let rule = self.variant.repetition;
        Outcome::of(rule.value, if rule.is_whites { Color::White } else { self.turn })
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
        !has_force
            && !self.is_drafting()
            && self.in_shakmaty().is_some_and(|position| position.is_insufficient_material())
    }

    /// Whether a side could still win by some series of legal moves, which decides a loss on time.
    pub fn can_win(&self, color: Color) -> bool {
        self.is_drafting() || !self.in_shakmaty().is_some_and(|position| position.has_insufficient_material(color))
    }

    /// Any ending but repetition, which needs the game's history.
    pub fn ending(&self) -> Option<(Outcome, Ending)> {
        self.variant_ending()
            .or_else(|| (!self.can_move()).then(|| self.ending_without_moves()))
            .or_else(|| self.is_dead().then_some((Outcome::Draw, Ending::InsufficientMaterial)))
            .or_else(|| {
                let rule =
                    if self.variant.quiet_plies_to_draw == 100 { Ending::FiftyMoves } else { Ending::OtherMoveCount };
                self.is_fifty_moves().then_some((Outcome::Draw, rule))
            })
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
        if self.variant.has_drops() { usize::MAX } else { self.halfmoves.into() }
    }

    pub(crate) fn in_shakmaty(&self) -> Option<VariantPosition> {
        VariantPosition::from_setup(self.variant.family?, self.setup(), CastlingMode::Chess960)
            .or_else(PositionError::ignore_too_much_material)
            .or_else(PositionError::ignore_impossible_check)
            .ok()
    }
}
