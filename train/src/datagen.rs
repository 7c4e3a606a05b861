//! Data from seeded self-play.

use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use assay_engine::{Engine, Limits, Score, Silent};
use assay_rules::{Game, Move, Outcome, Position, Rng, Variant};

use crate::dataset::{Record, SKIP, Writer};

const OPENING_PLIES: usize = 8;
const MAX_GAME_PLIES: usize = 400;
/// A game is won once one side has had such a lead for so many plies. The second rule keeps the endings that a
/// shallow search fails to win from teaching that a queen is worth a draw.
const WINNING_LEADS: [(i32, i32); 2] = [(1500, 4), (400, 30)];
/// A game of [`DRAW_AFTER`] plies is drawn once its score has been this level for [`DRAW_PLIES`].
const DRAW_SCORE: i32 = 8;
const DRAW_PLIES: u32 = 10;
const DRAW_AFTER: usize = 70;
const SHUFFLING_PLIES: u16 = 24;
const STACK_BYTES: usize = 8 << 20;

/// What a data set holds.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Totals {
    pub games: u64,
    pub positions: u64,
}

impl Totals {
    pub(crate) fn add(&mut self, record: &Record) {
        (self.games, self.positions) = (self.games + 1, self.positions + record.positions());
    }
}

/// Whether a position can be judged as it stands: nothing is forced, the move played changes no material, and
/// the game is not going round in circles.
pub(crate) fn is_quiet(position: &Position, m: Move) -> bool {
    !position.in_check()
        && position.victim(m).is_none()
        && m.promotion().is_none()
        && position.halfmoves() < SHUFFLING_PLIES
}

/// A plan for self-play. Each game follows from the plan and its number alone.
#[derive(Clone, Debug)]
pub struct SelfPlay {
    pub variant: &'static Variant,
    pub games: u32,
    pub nodes: u64,
    pub seed: u64,
    /// Engine options, by their UCI names.
    pub options: Vec<(String, String)>,
    /// This share's number, from 1, and the number of shares.
    pub shard: (u32, u32),
    pub only_quiet: bool,
    pub workers: usize,
}

impl SelfPlay {
    /// How many of the games are this shard's.
    pub fn share(&self) -> u64 {
        u64::from((self.games + self.shard.1 - self.shard.0) / self.shard.1)
    }

    /// Plays the games that the file lacks. `progress` hears of each.
    pub fn run(&self, path: &Path, mut progress: impl FnMut(Totals)) -> Result<Totals> {
        let engines: Vec<Engine> = (0..self.workers).map(|_| self.engine()).collect::<Result<_>>()?;
        let options: String = self.options.iter().map(|(name, value)| format!(", {name}={value}")).collect();
        let recipe =
            format!("self-play, {} nodes, seed {}, only quiet {}{options}", self.nodes, self.seed, self.only_quiet);
        let (mut totals, mut done) = (Totals::default(), vec![false; self.games as usize]);
        let mut writer = Writer::open(path, self.variant, &recipe, |record| {
            totals.add(&record);
            done.get_mut(record.number as usize).into_iter().for_each(|done| *done = true);
        })?;
        progress(totals);
        let (next, done) = (&AtomicU32::new(self.shard.0 - 1), &done);
        std::thread::scope(|scope| {
            let (sender, records) = std::sync::mpsc::sync_channel(64);
            for mut engine in engines {
                let sender = sender.clone();
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let numbers = std::iter::repeat_with(|| next.fetch_add(self.shard.1, Relaxed))
                        .take_while(|&n| n < self.games);
                    // Sending fails once the writer has given up.
                    numbers
                        .filter(|&number| !done[number as usize])
                        .all(|number| sender.send(self.play(&mut engine, number)).is_ok())
                })?;
            }
            drop(sender);
            for record in records {
                writer.append(&record)?;
                totals.add(&record);
                progress(totals);
            }
            Ok(totals)
        })
    }

    fn engine(&self) -> Result<Engine> {
        let mut engine = Engine::default();
        let options = self.options.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        // The variant comes first, so that a network or weights file is checked against it.
        for (name, value) in [("UCI_Variant", self.variant.name()), ("Hash", "1")].into_iter().chain(options) {
            engine.set_option(name, value).map_err(|error| anyhow!(error))?;
        }
        Ok(engine)
    }

    fn play(&self, engine: &mut Engine, number: u32) -> Record {
        let mut rng = Rng::derive(&[self.seed, number.into()]);
        let opening = Game::random_opening(self.variant, OPENING_PLIES + rng.below(2), &mut rng);
        let (start, mut plies) = (*opening.position(), Vec::new());
        engine.set_game(Game::new(start));
        engine.forget();
        let (limits, mut leads, mut level) = (Limits::about_nodes(self.nodes), [0i32; 2], 0);
        let outcome = loop {
            let position = *engine.game().position();
            let ahead = |score: i32| Outcome::Win(if score > 0 { position.turn() } else { !position.turn() });
            if let Some((outcome, _)) = engine.game().ending() {
                break outcome;
            }
            let result = engine.think(&limits, &mut Silent);
            let Some(m) = result.best.filter(|_| plies.len() < MAX_GAME_PLIES) else { break Outcome::Draw };
            let score = match result.score {
                Some(Score::Mate(moves)) => break ahead(moves),
                Some(Score::Centipawns(score)) => Some(score),
                None => None,
            };
            plies.push((
                m,
                score.filter(|_| !self.only_quiet || is_quiet(&position, m)).map_or(SKIP, |score| score as i16),
            ));
            engine.play(m);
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
        engine.take_notes();
        Record { number, outcome, start, plies }
    }
}
