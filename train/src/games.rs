//! Short games between engines in this process, scored move by move and adjudicated early.

use anyhow::{Result, anyhow};
use assay_engine::{Engine, Limits, Score, Silent};
use assay_rules::{Game, Outcome, Rng, Variant};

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

/// The conditions of some games. Each follows from them, its engines and its number alone.
pub(crate) struct Table {
    pub(crate) variant: &'static Variant,
    pub(crate) nodes: u64,
    pub(crate) seed: u64,
    pub(crate) only_quiet: bool,
}

impl Table {
    /// An engine with these options, by their UCI names.
    pub(crate) fn engine(&self, options: &[(String, String)]) -> Result<Engine> {
        let mut engine = Engine::default();
        engine.set_game(Game::new(assay_rules::Position::start(self.variant)));
        for (name, value) in [("Hash".into(), "1".into())].iter().chain(options) {
            engine.set_option(name, value).map_err(|error| anyhow!(error))?;
        }
        engine.check().map_err(|error| anyhow!(error))?;
        Ok(engine)
    }

    /// Plays a game. `engines` are Black's and White's, or one for both.
    pub(crate) fn play(&self, engines: &mut [Engine], number: u32) -> Record {
        let mut rng = Rng::derive(&[self.seed, number.into()]);
        let opening = Game::random_opening(self.variant, OPENING_PLIES + rng.below(2), &mut rng);
        let start = *opening.position();
        let mut plies = Vec::new();

        for engine in &mut *engines {
            engine.set_game(Game::new(start));
            engine.forget();
            engine.take_notes();
        }

        let limits = Limits::about_nodes(self.nodes);
        let mut leads = [0i32; 2];
        let mut level = 0;
        let outcome = loop {
            let position = *engines[0].game().position();
            let ahead = |score: i32| Outcome::Win(if score > 0 { position.turn() } else { !position.turn() });
            if let Some((outcome, _)) = engines[0].game().ending() {
                break outcome;
            }

            let result = engines[position.turn() as usize % engines.len()].think(&limits, &mut Silent);
            let Some(m) = result.best.filter(|_| plies.len() < MAX_GAME_PLIES) else { break Outcome::Draw };
            let score = match result.score {
                Some(Score::Mate(moves)) => break ahead(moves),
                Some(Score::Centipawns(score)) => Some(score),
                None => None,
            };

            let label = score.filter(|_| !self.only_quiet || is_quiet(&position, m));
            plies.push((m, label.map_or(SKIP, |score| score as i16)));
            engines.iter_mut().for_each(|engine| engine.play(m));
            let score = score.unwrap_or(DRAW_SCORE + 1);

            // A streak is positive while White leads.
            let leader = position.turn().fold_wb(score, -score).signum();
            for (streak, (lead, _)) in leads.iter_mut().zip(WINNING_LEADS) {
                *streak = if score.abs() >= lead && *streak * leader >= 0 { *streak + leader } else { 0 };
            }

            level = if score.abs() <= DRAW_SCORE { level + 1 } else { 0 };
            if leads.iter().zip(WINNING_LEADS).any(|(streak, (_, plies))| streak.abs() >= plies) {
                break ahead(score);
            } else if level >= DRAW_PLIES && plies.len() >= DRAW_AFTER {
                break Outcome::Draw;
            }
        };

        Record { number, outcome, start, plies }
    }
}
