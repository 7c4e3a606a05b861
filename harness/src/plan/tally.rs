//! The one tally of a player's pairs of games against another.

use std::collections::HashSet;

use assay_common::text::counted;
use assay_rules::Color;
use assay_stats::{Estimate, Scores};

use super::GameResult;

/// Forfeits are worth a warning from this share of the games on.
const MANY_FORFEITS: f64 = 0.02;
/// After this many repeated pairs in a row, no new one is to be expected.
const STALE_PAIRS: u64 = 50;

#[derive(Clone, Debug, Default)]
pub struct PairTally {
    /// Pairs by the first player's half points. Repeated pairs are not among them.
    pub pentanomial: [u64; 5],
    /// The first player's losses, draws and wins in those pairs and in single games.
    pub games: [u64; 3],
    /// Games that the first player forfeited, and that the second did.
    pub forfeits: [u64; 2],
    /// Of those, the ones that were no loss on time: crashes, hangs and illegal moves.
    pub crashes: [u64; 2],
    /// Games that are left out because they repeat others move for move, and so are no new evidence.
    pub repeats: u64,
    repeats_in_a_row: u64,
    seen: HashSet<u64>,
}

impl PairTally {
    /// The first player's half points in each game of a pair whose first game it has White in.
    pub fn points([first, second]: &[GameResult; 2]) -> [u8; 2] {
        [first.outcome.half_points(Color::White), second.outcome.half_points(Color::Black)]
    }

    /// Whether each of a pair's two players crashed in it.
    pub fn crashed([first, second]: &[GameResult; 2]) -> [bool; 2] {
        let crashed = |game: &GameResult, side: Color| game.is_crash() && game.culprit == Some(side);
        [Color::White, Color::Black].map(|side| crashed(first, side) || crashed(second, !side))
    }

    pub fn half_points(pair: &[GameResult; 2]) -> u8 {
        PairTally::points(pair).iter().sum()
    }

    /// Adds a pair unless it repeats an earlier one, and says whether it did.
    pub fn add(&mut self, pair: &[GameResult; 2]) -> bool {
        let is_new = self.is_new(pair[0].moves_key.rotate_left(32) ^ pair[1].moves_key, 2);
        if is_new {
            self.count(pair);
        }
        is_new
    }

    /// Adds a pair even if it repeats another. That is right where chance decides what is played.
    pub fn count(&mut self, pair: &[GameResult; 2]) {
        self.pentanomial[usize::from(PairTally::half_points(pair))] += 1;
        self.count_game(&pair[0], Color::White);
        self.count_game(&pair[1], Color::Black);
    }

    /// Adds a game that has no twin, unless it repeats an earlier one. `side` is the first player's.
    pub fn add_single(&mut self, game: &GameResult, side: Color) -> bool {
        let is_new = self.is_new(game.moves_key, 1);
        if is_new {
            self.count_game(game, side);
        }
        is_new
    }

    fn is_new(&mut self, key: u64, games: u64) -> bool {
        let is_new = self.seen.insert(key);
        self.repeats += if is_new { 0 } else { games };
        self.repeats_in_a_row = if is_new { 0 } else { self.repeats_in_a_row + 1 };
        is_new
    }

    fn count_game(&mut self, game: &GameResult, side: Color) {
        self.games[usize::from(game.outcome.half_points(side))] += 1;
        if let Some(culprit) = game.culprit {
            self.forfeits[usize::from(culprit != side)] += 1;
            self.crashes[usize::from(culprit != side)] += u64::from(game.is_crash());
        }
    }

    /// Adds the counts of another tally.
    pub fn merge(&mut self, other: &PairTally) {
        let add = |sums: &mut [u64], more: &[u64]| sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        add(&mut self.pentanomial, &other.pentanomial);
        add(&mut self.games, &other.games);
        add(&mut self.forfeits, &other.forfeits);
        add(&mut self.crashes, &other.crashes);
        self.repeats += other.repeats;
    }

    /// The same games from the other side.
    pub fn reversed(mut self) -> PairTally {
        self.pentanomial.reverse();
        self.games.reverse();
        self.forfeits.reverse();
        self.crashes.reverse();
        self
    }

    /// The games that each player lost on time.
    pub fn time_losses(&self) -> [u64; 2] {
        [0, 1].map(|player| self.forfeits[player] - self.crashes[player])
    }

    pub fn pairs(&self) -> u64 {
        self.pentanomial.iter().sum()
    }

    /// All games, with the repeated ones.
    pub fn played(&self) -> u64 {
        self.games.iter().sum::<u64>() + self.repeats
    }

    /// The first player's results: by pair if there are pairs.
    pub fn scores(&self) -> Scores {
        if self.pairs() > 0 { Scores::pairs(self.pentanomial) } else { Scores::games(self.games) }
    }

    /// The first player's lead in pairs.
    pub fn estimate(&self) -> Option<Estimate> {
        self.scores().estimate()
    }

    /// Whether the players have run out of new games, so that a sequential test would never end.
    pub fn is_stale(&self) -> bool {
        self.repeats_in_a_row >= STALE_PAIRS
    }

    /// `advice` says how to get games that differ.
    pub fn repeat_warning(&self, advice: &str) -> Option<String> {
        (self.repeats > 0).then(|| {
            format!(
                "{} of {} repeat earlier games move for move. They are no evidence, and are left out of the \
                 statistics; {advice}.",
                self.repeats,
                counted(self.played(), "game"),
            )
        })
    }

    pub fn forfeit_warning(name: &str, forfeits: u64, games: u64) -> Option<String> {
        (forfeits as f64 > MANY_FORFEITS * games as f64).then(|| {
            format!(
                "{name} forfeited {forfeits} of {}, so the Elo measures its faults as well as its play.",
                counted(games, "game")
            )
        })
    }

    /// What could make a figure from this tally false.
    pub fn warnings(&self, names: [&str; 2], advice: &str) -> Vec<String> {
        let games = self.games.iter().sum();
        let forfeits = [0, 1].map(|player| PairTally::forfeit_warning(names[player], self.forfeits[player], games));
        self.repeat_warning(advice).into_iter().chain(forfeits.into_iter().flatten()).collect()
    }
}
