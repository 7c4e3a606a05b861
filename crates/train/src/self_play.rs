//! Short games of an engine against itself, scored move by move and adjudicated early.

use std::ops::ControlFlow;

use anyhow::Result;
use assay_common::Rng;
use assay_engine::{Engine, GameEnd, Limits, Score, Silent, play_out};
use assay_rules::{Game, Move, Outcome, Variant};

use crate::dataset::{Record, SKIP, is_quiet};

const OPENING_PLIES: usize = 8;
const MAX_GAME_PLIES: usize = 400;
/// A game is won once one side has had such a lead for so many plies. The second rule keeps the endings that a
/// shallow search fails to win from teaching that a queen is worth a draw.
const WINNING_LEADS: [(i32, i32); 2] = [(1500, 4), (400, 30)];
/// A game of [`DRAW_AFTER`] plies is drawn once its score has been this level for [`DRAW_PLIES`].
const DRAW_SCORE: i32 = 8;
const DRAW_PLIES: u32 = 10;
const DRAW_AFTER: usize = 70;
/// A position that is not kept needs only a move, and that is mostly plain, so it gets this part of the nodes.
const UNKEPT_DIVISOR: u64 = 4;

/// The conditions of some games. Each follows from them, its engine and its number alone.
pub(crate) struct Conditions {
    pub(crate) variant: &'static Variant,
    pub(crate) nodes: u64,
    pub(crate) seed: u64,
    pub(crate) only_quiet: bool,
}

impl Conditions {
    /// An engine with these options, by their UCI names.
    pub(crate) fn engine(&self, options: &[(String, String)]) -> Result<Engine> {
        let mut engine = Engine::default();
        engine.set_game(Game::new(assay_rules::Position::start(self.variant)));
        for (name, value) in [("Hash".into(), "1".into())].iter().chain(options) {
            engine.set_option(name, value)?;
        }
        engine.check()?;
        Ok(engine)
    }

    pub(crate) fn play(&self, engine: &mut Engine, number: u32) -> Record {
        let mut rng = Rng::derive(&[self.seed, number.into()]);
        let start = *Game::random_opening(self.variant, OPENING_PLIES + rng.below(2), &mut rng).position();
        engine.set_game(Game::new(start));
        engine.forget();
        engine.take_notes();

        let mut labeller = Labeller { only_quiet: self.only_quiet, ..Labeller::default() };
        let unkept_nodes = if self.only_quiet { self.nodes / UNKEPT_DIVISOR } else { self.nodes };
        let limits = || Limits::about_nodes(self.nodes).with_noisy_nodes(unkept_nodes);
        let (GameEnd::Rules(outcome, _) | GameEnd::Judged(outcome)) =
            play_out(std::slice::from_mut(engine), limits, |game, m, score| labeller.judge(game, m, score));
        Record { number, outcome, start, plies: labeller.plies }
    }

    /// Gives each position of a game that is kept the engine's own score.
    pub(crate) fn rescore(&self, engine: &mut Engine, record: &mut Record) {
        engine.set_game(Game::new(record.start));
        engine.forget();
        engine.take_notes();

        for (m, score) in &mut record.plies {
            if *score != SKIP {
                *score = match engine.think(&Limits::about_nodes(self.nodes), &mut Silent).score {
                    Some(Score::Centipawns(score)) => score as i16,
                    _ => SKIP,
                };
            }
            engine.play(*m);
        }
    }
}

/// Labels a game's positions, and ends it once its result is plain.
#[derive(Default)]
struct Labeller {
    only_quiet: bool,
    plies: Vec<(Move, i16)>,
    /// For how many plies each of the [`WINNING_LEADS`] has held; positive while White leads.
    leads: [i32; 2],
    level_plies: u32,
}

impl Labeller {
    fn judge(&mut self, game: &Game, m: Move, score: Option<Score>) -> ControlFlow<Outcome> {
        let position = game.position();
        let ahead = |score: i32| Outcome::Win(if score > 0 { position.turn() } else { !position.turn() });
        let score = match score {
            _ if self.plies.len() >= MAX_GAME_PLIES => return ControlFlow::Break(Outcome::Draw),
            Some(Score::Mate(moves)) => return ControlFlow::Break(ahead(moves)),
            Some(Score::Centipawns(score)) => Some(score),
            None => None,
        };
        let is_kept = !self.only_quiet || is_quiet(position, m);
        self.plies.push((m, if is_kept { score.map_or(SKIP, |score| score as i16) } else { SKIP }));

        let score = score.unwrap_or(DRAW_SCORE + 1);
        let leader = position.turn().fold_wb(score, -score).signum();
        for (streak, (lead, _)) in self.leads.iter_mut().zip(WINNING_LEADS) {
            *streak = if score.abs() >= lead && *streak * leader >= 0 { *streak + leader } else { 0 };
        }
        self.level_plies = if score.abs() <= DRAW_SCORE { self.level_plies + 1 } else { 0 };

        if self.leads.iter().zip(WINNING_LEADS).any(|(streak, (_, plies))| streak.abs() >= plies) {
            ControlFlow::Break(ahead(score))
        } else if self.level_plies >= DRAW_PLIES && self.plies.len() >= DRAW_AFTER {
            ControlFlow::Break(Outcome::Draw)
        } else {
            ControlFlow::Continue(())
        }
    }
}
