//! Playing an experiment, or what is left of it.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use assay_rules::pgn::tags;
use assay_rules::{Color, Game, Position};
use assay_stats::{Encounter, FactorData, FactorModel};

use super::Experiment;
use super::plan::Stage;
use crate::adjudication::Adjudication;
use crate::pool::{Arena, Listener, Stop};
use crate::record::{Played, Style};
use crate::store::{GameFile, MAX_GAMES, Results};

/// News of a running experiment.
#[derive(Debug)]
#[non_exhaustive]
pub enum RunEvent<'a> {
    /// `done` of a stage's games have been played.
    Progress { stage: &'a str, done: u64, total: u64 },
    /// A game has ended. The players are White and Black.
    Game { game: &'a Game, players: [&'a str; 2] },
    /// Something that the user should hear.
    Note(String),
}

/// How a run ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct RunSummary {
    /// Whether every game of the run, or of the shard, has been played.
    pub is_complete: bool,
    /// The games that this call played.
    pub played: u64,
}

struct Session<'a> {
    experiment: &'a Experiment,
    file: GameFile,
    results: Results,
    report: &'a mut (dyn FnMut(RunEvent) + Send),
    /// The current stage, its games so far and its games in all.
    progress: (&'static str, u64, u64),
    played: u64,
}

impl Listener for Session<'_> {
    fn finished(&mut self, played: &Played, pgn: &str) -> Result<bool> {
        self.file.append(pgn.as_bytes())?;
        self.results.insert(played.assignment.number, played.verdict.outcome);
        if played.verdict.culprit().is_some() {
            (self.report)(RunEvent::Note(format!("game {}: {}", played.assignment.number, played.verdict.describe())));
        }

        (self.report)(RunEvent::Game {
            game: &played.game,
            players: played.assignment.seats.each_ref().map(|seat| seat.name.as_str()),
        });

        self.played = self.played + 1;
        self.progress.1 = self.progress.1 + 1;
        self.show_progress();
        Ok(true)
    }
}

impl Session<'_> {
    fn show_progress(&mut self) {
        let (stage, done, total) = self.progress;
        (self.report)(RunEvent::Progress { stage, done, total });
    }

    /// Plays what a shard of a stage lacks, and says whether it is now whole.
    fn play(&mut self, arena: &Arena, stage: &Stage, shard: (u32, u32)) -> Result<bool> {
        let experiment = self.experiment;
        let missing = self.results.missing(stage.share(shard));
        let total = stage.share(shard).count() as u64;
        let left = missing.clone().count() as u64;
        self.progress = (stage.name, total - left, total);
        if left > 0 {
            self.show_progress();
            arena.play(missing, |number| experiment.assign(stage, number), self)?;
        }

        Ok(self.progress.1 == total)
    }

    /// The model of a finished screen.
    fn fit(&self, screen: &Stage) -> FactorModel {
        let mut players = HashMap::new();
        let mut levels = Vec::new();
        let mut counts = BTreeMap::new();
        let white_points = |number| {
            self.results
                .get(number)
                .filter(|_| screen.numbers.contains(&number))
                .map(|outcome| outcome.half_points(Color::White))
        };

        for number in screen.numbers.clone().step_by(2) {
            let [white, black] = screen.fixture(number).levels.map(|agent| {
                *players.entry(agent).or_insert_with(|| {
                    levels.push(agent);
                    levels.len() as u32 - 1
                })
            });

            *counts.entry((white, black, white_points(number).unwrap_or(1), white_points(number + 1))).or_insert(0) +=
                1;
        }

        let encounters: Vec<_> = counts
            .into_iter()
            .map(|((white, black, first, second), count)| Encounter { white, black, first, second, count })
            .collect();
        let data = FactorData { factors: self.experiment.factors.len(), levels: &levels, encounters: &encounters };
        data.fit(data.supported_order(2))
    }

    /// Plays the screen, for as long as the wanted precision takes, and then the final.
    fn play_factorial(&mut self, arena: &Arena, mut screen: Stage) -> Result<bool> {
        let experiment = self.experiment;
        let config = &self.experiment.config;
        let model = loop {
            if !self.play(arena, &screen, (1, 1))? {
                return Ok(false);
            }

            let model = self.fit(&screen);
            let games = screen.numbers.end - 1;
            let Some(wanted) = config.precision.filter(|_| games < MAX_GAMES) else { break model };
            let needed = model.widest_effect().map_or(u64::MAX, |widest| widest.games_for_margin(games, wanted));
            if needed <= games {
                break model;
            }

            // An estimate from few games tends to be too high, so a long way is gone in two steps. These steps decide
            // where the final's numbers start, and so are part of the stored format.
            let percent = if needed > 2 * games { 80 } else { 101 };
            let games = (needed.min(5 * games) * percent / 100).next_multiple_of(100).min(MAX_GAMES);
            screen = Stage::screen(experiment.factors.len(), games, experiment.seed);
        };

        let best_single =
            (0..experiment.factors.len()).map(|factor| 1 << factor).max_by_key(|&single| model.rank(single));
        let mut agents = model.best_subsets(config.finalists.unwrap_or_default());
        for levels in [(1 << experiment.factors.len()) - 1].into_iter().chain(best_single) {
            if !agents.contains(&levels) {
                agents.push(levels);
            }
        }

        self.play(
            arena,
            &Stage::all_play_all(tags::FINAL, screen.numbers.end, agents, config.final_games.unwrap_or_default()),
            (1, 1),
        )
    }
}

impl Experiment {
    /// Checks the engine against every level of every factor, and gives the arena and the engine's own name.
    pub(super) fn arena(&self, stop: &Stop) -> Result<(Arena, String)> {
        let cores = crate::cores::usable();
        let workers = self.config.workers.unwrap_or_else(crate::every_core);
        let levels = [self.options(0), self.options(u64::MAX)];
        let has_threads = self
            .engine
            .options
            .iter()
            .chain(levels.iter().flatten())
            .any(|(name, value)| name.eq_ignore_ascii_case("Threads") && value != "1");
        let arena = Arena {
            engines: vec![self.engine.clone()],
            adjudication: Adjudication { max_plies: self.config.max_plies, ..Adjudication::default() },
            style: Style {
                event: "assay experiment".into(),
                site: "?".into(),
                seed: self.seed,
                times: self.engine.limits.is_timed(),
                ..Style::default()
            },
            workers,
            cores: if self.config.affinity.unwrap_or(!has_threads) { cores } else { Vec::new() },
            stop: stop.clone(),
            ..Arena::default()
        };

        let identity = arena.inspect(&Position::start(self.variant), &levels)?.concat();
        Ok((arena, identity))
    }

    /// Plays the games that the folder lacks. A shard, numbered from 1, plays only its share of the first stage.
    pub fn run(
        &self,
        shard: Option<(u32, u32)>,
        stop: &Stop,
        report: &mut (dyn FnMut(RunEvent) + Send),
    ) -> Result<RunSummary> {
        let (mut arena, identity) = self.arena(stop)?;
        let folder = self.claim_folder()?;
        let mut results = Results::default();
        let mut last_engine = None::<String>;
        let file = folder.open(shard, &mut |game| {
            last_engine =
                game.raw.tag(tags::WHITE_ENGINE).filter(|name| name != "?").map(Into::into).or(last_engine.take());
            results.insert(game.number, game.outcome)
        })?;

        arena.style.run = folder.id;
        let stage = self.first_stage();
        if let Some(openings) = self.openings.count().filter(|&openings| 2 * openings < stage.numbers.end - 1) {
            report(RunEvent::Note(format!(
                "the file has only {openings} openings, so they will be played more than once"
            )));
        }

        let mut session = Session { experiment: self, file, results, report, progress: ("", 0, 0), played: 0 };
        let is_complete = match shard {
            None if stage.name == tags::SCREEN => session.play_factorial(&arena, stage),
            _ => session.play(&arena, &stage, shard.unwrap_or((1, 1))),
        }?;
        session.file.sync()?;
        if let Some(earlier) = last_engine.filter(|earlier| *earlier != identity && session.played > 0) {
            (session.report)(RunEvent::Note(format!(
                "the run was begun by {earlier} and has been resumed by {identity}"
            )));
        }

        Ok(RunSummary { is_complete, played: session.played })
    }
}
