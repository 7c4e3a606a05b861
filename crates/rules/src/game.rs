//! A game: a start position and the moves played from it.

use assay_common::Rng;

use crate::{Ending, Move, Outcome, Position, Variant, fairy, with_board};

/// A game in progress, which knows its repetitions.
#[derive(Clone, Debug)]
pub struct Game {
    start: Position,
    position: Position,
    moves: Vec<Move>,
    /// The key of the position before each move.
    keys: Vec<u64>,
}

impl Game {
    /// A game with no moves yet.
    pub fn new(start: Position) -> Game {
        Game { start, position: start, moves: Vec::new(), keys: Vec::new() }
    }

    /// A start position and some random moves, after which the game is not over and cannot be won at once.
    pub fn random_opening(variant: &'static Variant, plies: usize, rng: &mut Rng) -> Game {
        /// Long random lines are nearly all over; past this many tries the line is made shorter.
        const TRIES: usize = 200;
        for attempt in 0.. {
            let mut game = Game::new(Position::random_start(variant, rng));
            for _ in 0..plies.saturating_sub(attempt / TRIES) {
                let Some(&m) = rng.choose(&game.position.legal_moves()).filter(|_| game.ending().is_none()) else {
                    break;
                };
                game.play(m);
            }
            if game.moves.is_empty()
                || (game.ending().is_none() && !with_board!(game.position, |board| board.has_quick_winner()))
            {
                return game;
            }
        }

        unreachable!("a line without moves is accepted")
    }

    /// Where the game began.
    pub fn start(&self) -> &Position {
        &self.start
    }

    /// Where it stands.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The moves so far.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The keys of the earlier positions, oldest first.
    pub fn earlier_keys(&self) -> &[u64] {
        &self.keys
    }

    /// Each move with the position that it was played in.
    pub fn steps(&self) -> impl Iterator<Item = (Position, Move)> + '_ {
        self.moves.iter().scan(self.start, |position, &m| Some((std::mem::replace(position, position.after(m)), m)))
    }

    /// The moves in SAN with their numbers, as in `1. e4 e5 2. Nf3`.
    pub fn movetext(&self) -> String {
        let mut words = Vec::new();
        for (position, m) in self.steps() {
            match position.turn() {
                crate::Color::White => words.push(format!("{}.", position.fullmoves())),
                crate::Color::Black if words.is_empty() => words.push(format!("{}...", position.fullmoves())),
                crate::Color::Black => {}
            }
            words.push(position.san(m).to_string());
        }
        words.join(" ")
    }

    /// The first ply that passes where the rules allow no pass, as an annotator's null move does.
    pub fn first_null_move(&self) -> Option<usize> {
        self.moves
            .contains(&Move::PASS)
            .then(|| self.steps().position(|(position, m)| m == Move::PASS && !position.is_drafting()))?
    }

    /// Plays a legal move.
    pub fn play(&mut self, m: Move) {
        self.keys.push(self.position.key());
        self.moves.push(m);
        let is_legal = self.position.make(m);
        debug_assert!(is_legal, "{} is illegal after {:?} from {:?}", m.uci(true), self.moves, self.start);
    }

    /// Takes back moves until `plies` are left.
    pub fn truncate(&mut self, plies: usize) {
        self.moves.truncate(plies);
        self.keys.truncate(plies);
        self.position = self.moves.iter().fold(self.start, |position, &m| position.after(m));
    }

    /// How the game has ended. Repetition and the fifty-move rule count as claimed.
    pub fn ending(&self) -> Option<(Outcome, Ending)> {
        let impasse =
            || self.position.is_won_by_impasse().then_some((Outcome::Win(self.position.turn()), Ending::Impasse));
        self.position.ending().or_else(|| self.repetition_ending()).or_else(impasse)
    }

    fn repetition_ending(&self) -> Option<(Outcome, Ending)> {
        let key = self.position.key();
        let needed = self.position.variant().repetitions();
        let same_turn = self.keys.iter().rev().zip(1..).take(self.position.reversible_plies()).skip(1).step_by(2);
        let (_, plies) = same_turn.filter(|&(&earlier, _)| earlier == key).nth(needed.checked_sub(2)?)?;

        if let Some(outcome) = with_board!(self.position, |board| board.perpetual_check(plies)) {
            return Some((outcome, Ending::PerpetualCheck));
        } else if let Some(outcome) = fairy::perpetual_chase(self, plies) {
            return Some((outcome, Ending::PerpetualChase));
        }

        let rule = if needed == 3 { Ending::Repetition } else { Ending::OtherRepetition };
        Some((self.position.repetition_outcome(), rule))
    }
}
