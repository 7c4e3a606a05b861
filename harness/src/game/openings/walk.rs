//! An opening that an engine finds: at each ply, the first of some random moves whose score is good enough.

use assay_common::Rng;
use assay_rules::{Color, Game, Move};

use crate::game::search_info::{Judgement, Score};

/// A good move gives away no more than these centipawns, and a share of any lead, which is judged less finely.
pub const GOOD_MARGIN: i32 = 40;
const LEAD_SHARE: i32 = 5;
/// The most moves that are tried at one ply.
const MOST_TRIES: usize = 8;

/// What a walk asks of its moves.
#[derive(Clone, Copy, Debug)]
pub enum Aim {
    /// Each is nearly as good as the best.
    Good,
    /// They lead by degrees to a score, for either side, within these centipawns.
    Window([i32; 2]),
}

/// By how much a score lies outside a window.
pub fn miss([low, high]: [i32; 2], score: Score) -> i32 {
    let lead = score.centipawns().abs();
    (low - lead).max(lead - high).max(0)
}

/// A walk from some game. It asks for one judgement at a time, and follows from its seed and their scores alone.
pub struct Walk {
    game: Game,
    aim: Aim,
    plies_left: usize,
    rng: Rng,
    /// The judgement of the game so far; `None` before the first.
    standing: Option<Judgement>,
    /// What a move is held against; `None` until the position after the best move has been judged. Short searches
    /// favour the side to move, so the judgement before the move would not do.
    yardstick: Option<Judgement>,
    /// The moves that are still to be tried at this ply, the next one last.
    untried: Vec<Move>,
    /// Those that have fallen short, each with by how much.
    tried: Vec<(i32, Move, Judgement)>,
    /// For each ply, whether the first move that was tried was good enough.
    first_tries: Vec<bool>,
}

impl Walk {
    pub fn new(game: Game, aim: Aim, plies: usize, seed: u64) -> Walk {
        Walk {
            game,
            aim,
            plies_left: plies,
            rng: Rng::new(seed),
            standing: None,
            yardstick: None,
            untried: Vec::new(),
            tried: Vec::new(),
            first_tries: Vec::new(),
        }
    }

    /// The game whose last position is to be judged next; `None` once the walk is over.
    pub fn question(&self) -> Option<Game> {
        if self.plies_left == 0 {
            return None;
        }
        match (self.standing, self.yardstick) {
            (None, _) => Some(self.game.clone()),
            (Some(standing), None) => Some(self.after(standing.best)),
            (Some(_), Some(_)) => self.untried.last().map(|&m| self.after(m)),
        }
    }

    /// Takes the judgement of that position.
    pub fn answer(&mut self, judgement: Judgement) {
        let Some(standing) = self.standing else { return self.stand_at(judgement) };
        let Some(yardstick) = self.yardstick else {
            self.yardstick = Some(judgement);
            return;
        };
        let Some(m) = self.untried.pop() else { return };

        let shortfall = self.shortfall(yardstick, judgement, m == standing.best);
        if self.tried.is_empty() {
            self.first_tries.extend(shortfall.map(|shortfall| shortfall <= 0));
        }

        // An engine that gives no scores cannot choose, which leaves random moves.
        let shortfall = shortfall.unwrap_or(0);
        self.tried.push((shortfall, m, judgement));
        if shortfall <= 0 || self.untried.is_empty() {
            self.play_the_best_tried();
        }
    }

    /// The opening, and whether the first try of each judged ply was good.
    pub fn finish(self) -> (Game, Vec<bool>) {
        (self.game, self.first_tries)
    }

    fn after(&self, m: Move) -> Game {
        let mut game = self.game.clone();
        game.play(m);
        game
    }

    /// By how many centipawns a move is not good enough.
    fn shortfall(&self, yardstick: Judgement, after: Judgement, is_best: bool) -> Option<i32> {
        let was = yardstick.score?;
        let is = after.score?;
        Some(match self.aim {
            Aim::Good if is_best => 0,
            Aim::Good => {
                let gain = is.centipawns() - was.centipawns();
                let loss = if self.game.position().turn() == Color::White { -gain } else { gain };
                loss - GOOD_MARGIN - was.centipawns().abs() / LEAD_SHARE
            }
            Aim::Window(window) => {
                let later = self.plies_left as i32 - 1;
                miss(window, is) - miss(window, was).max(GOOD_MARGIN) * later / (later + 1)
            }
        })
    }

    fn play_the_best_tried(&mut self) {
        let Some(&(_, m, judgement)) = self.tried.iter().min_by_key(|tried| tried.0) else { return };
        self.game.play(m);
        self.plies_left -= 1;
        self.stand_at(judgement);
    }

    /// Draws the moves to be tried in a position that has been judged.
    fn stand_at(&mut self, judgement: Judgement) {
        let mut moves = self.game.position().legal_moves().to_vec();
        self.rng.shuffle(&mut moves);
        let goes_on = |m: &Move| self.after(*m).ending().is_none();
        let mut untried = Vec::from_iter(moves.into_iter().filter(goes_on).take(MOST_TRIES));
        if !untried.contains(&judgement.best) && goes_on(&judgement.best) {
            untried.push(judgement.best);
        }
        untried.reverse();
        let judges_the_best = matches!(self.aim, Aim::Good) && goes_on(&judgement.best);

        // A win that the engine sees is its own to play out.
        if untried.is_empty() || matches!(judgement.score, Some(Score::Mate(_))) {
            self.plies_left = 0;
        }
        self.yardstick = (!judges_the_best).then_some(judgement);
        self.untried = untried;
        self.tried.clear();
        self.standing = Some(judgement);
    }
}

#[cfg(test)]
mod tests {
    use assay_rules::{Position, Variant};

    use super::*;

    /// Walks with a judge to whom each move of a side's pawns is worth `pawn_step`, and being to move `tempo`.
    fn walk(aim: Aim, seed: u64, pawn_step: i32, tempo: i32) -> (i32, Vec<bool>) {
        let score = |game: &Game| {
            let steps = game.steps().filter(|(position, m)| position.mover(*m).like == assay_rules::Role::Pawn);
            steps.map(|(position, _)| position.turn().fold_wb(pawn_step, -pawn_step)).sum::<i32>()
        };

        let mut walk = Walk::new(Game::new(Position::start(Variant::standard())), aim, 4, seed);
        while let Some(game) = walk.question() {
            let moves = game.position().legal_moves();
            let best = *moves.iter().find(|&&m| game.position().mover(m).like == assay_rules::Role::Knight).unwrap();
            let centipawns = score(&game) + game.position().turn().fold_wb(tempo, -tempo);
            walk.answer(Judgement { best, score: Some(Score::Centipawns(centipawns)) });
        }

        let (game, first_tries) = walk.finish();
        assert_eq!(game.moves().len(), 4);
        (score(&game).abs(), first_tries)
    }

    #[test]
    fn only_good_moves_are_played_and_first_tries_count_them_whatever_the_tempo() {
        let walks = Vec::from_iter((0..500).map(|seed| walk(Aim::Good, seed, -100, 50)));
        assert!(walks.iter().all(|walk| walk.0 == 0));

        // Four of the twenty first moves are a knight's.
        let good = walks.iter().filter(|walk| walk.1[0]).count();
        assert!((75..125).contains(&good), "{good}");
    }

    #[test]
    fn a_window_is_reached() {
        let reached = (0..100).filter(|&seed| walk(Aim::Window([90, 110]), seed, -50, 0).0 == 100).count();
        assert!(reached > 80, "{reached}");
    }
}
