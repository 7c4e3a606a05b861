//! A worker's engine processes, which it keeps from game to game and replaces after a fault.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow, bail};
use assay_common::Rng;
use assay_pgn::tags;
use assay_rules::{Color, Game, Outcome, Position};

use super::referee::{Luck, Minutes};
use super::session::Session;
use super::window::Window;
use super::{referee, suspension};
use crate::game::openings::walk::Walk;
use crate::game::search_info::Judgement;
use crate::game::verdict::{Cause, Fault, Verdict};
use crate::plan::{Conditions, Exploration, Opening, Pairing, Played, Player, Postmortem};
use crate::players::protocol::RunningEngine;
use crate::players::spec::EngineSpec;

/// When a job is cancelled or continued, an engine may seem to fail a moment before the harness hears of the signal.
const SIGNAL_LAG: Duration = Duration::from_millis(100);

pub(super) struct Worker<'a> {
    conditions: &'a Conditions,
    session: &'a Session,
    window: Option<&'a Window>,
    /// The engines of its last games, the latest last.
    idle: Vec<RunningEngine>,
    judge: Option<RunningEngine>,
    /// What a host multiplies its clocks by, and each player so far with its stand-in that has those clocks.
    pace: Option<f64>,
    paced: Vec<[Arc<EngineSpec>; 2]>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(conditions: &'a Conditions, session: &'a Session, window: Option<&'a Window>) -> Worker<'a> {
        let pace = session.errand.as_ref().and_then(|errand| errand.pace());
        Worker { conditions, session, window, idle: Vec::new(), judge: None, pace, paced: Vec::new() }
    }

    /// A player with the clocks of this machine.
    fn paced(&mut self, engine: &Arc<EngineSpec>) -> Arc<EngineSpec> {
        let Some(pace) = self.pace else { return engine.clone() };
        if let Some([_, paced]) = self.paced.iter().find(|known| Arc::ptr_eq(&known[0], engine)) {
            return paced.clone();
        }

        let paced = Arc::new(EngineSpec { limits: engine.limits.paced(pace), ..EngineSpec::clone(engine) });
        self.paced.push([engine.clone(), paced.clone()]);
        paced
    }

    pub(super) async fn dismiss(self) {
        for engine in self.idle.into_iter().chain(self.judge) {
            engine.quit().await;
        }
    }

    /// Lets the engines that have waited longest go, to make room for those of a game.
    async fn make_room(&mut self, players: &[Player; 2]) {
        let seated = players.each_ref().map(|player| self.paced(&player.engine));
        let is_seated = |engine: &RunningEngine| seated.iter().any(|spec| Arc::ptr_eq(spec, engine.spec()));
        while self.idle.iter().filter(|engine| !is_seated(engine)).count() + 2 > self.conditions.kept_engines
            && let Some(index) = self.idle.iter().position(|engine| !is_seated(engine))
        {
            self.idle.remove(index).quit().await;
        }
    }

    /// An engine for a player, with the fault by which it could not get ready, if there was one.
    async fn start(&mut self, player: &Player, start: &Position) -> Result<(RunningEngine, Option<Fault>)> {
        let spec = self.paced(&player.engine);
        if let Some(index) = self.idle.iter().position(|idle| Arc::ptr_eq(idle.spec(), &spec)) {
            let mut engine = self.idle.remove(index);
            // Whatever is wrong with an old process happened in another game, and must not cost this one.
            match engine.new_game(start, &player.options).await {
                Ok(()) => return Ok((engine, None)),
                Err(_) => engine.kill().await,
            }
        }

        let mut engine = RunningEngine::spawn(&spec, self.session.log.as_ref())?;
        if let Err(fault) = engine.greet().await {
            return Ok((engine, Some(fault)));
        }
        engine.check_game(start).await.map_err(|error| anyhow!("engine {} {error}", player.engine.name))?;
        let fault = engine.new_game(start, &player.options).await.err();
        Ok((engine, fault))
    }

    /// Gets the neutral judge ready for a game, if the conditions have one.
    async fn start_judge(&mut self, start: &Position) -> Result<()> {
        let Some(engine) = &self.conditions.judge else { return Ok(()) };
        self.idle.extend(self.judge.take());

        let (engine, fault) = self.start(&Player::of(engine), start).await?;
        if let Some(fault) = fault {
            bail!("assay's own engine, which adjudicates, {}", fault.describe());
        }
        self.judge = Some(engine);
        Ok(())
    }

    /// What an engine makes of a game's last position; `None` if it fails or resigns there.
    async fn judge(&mut self, judge: &Player, game: &Game) -> Result<Option<Judgement>> {
        let (mut engine, fault) = self.start(judge, game.start()).await?;
        let answer = if fault.is_none() { referee::ask(&mut engine, game).await.ok().flatten() } else { None };
        let Some((best, search_info)) = answer else {
            engine.kill().await;
            return Ok(None);
        };

        self.idle.extend(engine.end_game(&Verdict { outcome: Outcome::Draw, cause: Cause::Probe }).await);
        Ok(Some(Judgement { best, score: search_info.score.map(|score| score.for_white(game.position().turn())) }))
    }

    /// An opening, and the value of its tag of tries. It ends where the judge fails, so that the game shows the fault.
    async fn explore(&mut self, exploration: &Exploration) -> Result<(Game, String)> {
        let Exploration { from, aim, plies, seed, judge, .. } = exploration;
        let mut walk = Walk::new(from.clone(), *aim, *plies, *seed);
        while let Some(game) = walk.question() {
            match self.judge(judge, &game).await? {
                Some(judgement) => walk.answer(judgement),
                None => return Ok((game, String::new())),
            }
        }

        let (game, first_tries) = walk.finish();
        Ok((game, first_tries.into_iter().map(|is_good| if is_good { '1' } else { '0' }).collect()))
    }

    /// Plays a game, again if a suspension of the harness may have decided it.
    pub(super) async fn play(&mut self, number: u64, mut pairing: Pairing) -> Result<Played> {
        let is_timed = pairing.players.iter().any(|player| player.engine.limits.is_timed());
        loop {
            let wakings = suspension::wakings();
            let played = self.play_once(number, pairing).await?;
            let is_cut_short =
                matches!(played.verdict.cause, Cause::Fault(_, Fault::Exited | Fault::Stalled | Fault::OutOfTime));
            if is_cut_short {
                tokio::time::sleep(SIGNAL_LAG).await;
            }

            if suspension::wakings() == wakings || !(is_timed || is_cut_short) {
                return Ok(played);
            }
            pairing = played.pairing;
        }
    }

    async fn play_once(&mut self, number: u64, mut pairing: Pairing) -> Result<Played> {
        self.make_room(&pairing.players).await;
        let is_probe = matches!(&pairing.opening, Opening::Explored(exploration) if exploration.is_probe);
        let (mut whole, mut game) = match &pairing.opening {
            Opening::Book(index) => self.conditions.openings.get(*index).map(|opening| (opening.clone(), opening))?,
            Opening::Drafted(draft) => (Game::clone(draft), Game::new(*draft.position())),
            Opening::Explored(exploration) => {
                let (opening, tries) = self.explore(exploration).await?;
                pairing.tags.retain(|(name, _)| *name != tags::TRIES);
                pairing.tags.push((tags::TRIES, tries));
                (opening.clone(), opening)
            }
        };
        let book_plies = whole.moves().len();
        let known_plies = game.moves().len();
        let began = SystemTime::now();
        let mut minutes = Minutes { search_infos: Vec::with_capacity(128), remarks: Vec::new(), window: self.window };
        let mut engine_names = ["?", "?"].map(String::from);
        let mut postmortem = None;
        if let Some(window) = self.window {
            window.begin(&game, pairing.players.each_ref().map(|player| player.name.clone()));
        }

        let verdict = if let Some((outcome, ending)) = whole.ending() {
            Verdict { outcome, cause: Cause::Rules(ending) }
        } else {
            let (mut white, white_fault) = self.start(&pairing.players[0], game.start()).await?;
            let (mut black, black_fault) = self.start(&pairing.players[1], game.start()).await?;
            engine_names = [&white, &black].map(|engine| engine.name().to_owned());

            let has_failed = [white_fault.is_some(), black_fault.is_some()];
            let opening = if let Opening::Book(index) = pairing.opening { index } else { number };
            let luck = Luck {
                jitters: [pairing.players[1].jitter, pairing.players[0].jitter],
                book: Rng::derive(&[self.conditions.openings.seed(), opening]).next_u64(),
            };
            let verdict = match (white_fault, black_fault) {
                (Some(fault), _) => referee::forfeit(&game, Color::White, fault),
                (_, Some(fault)) => referee::forfeit(&game, Color::Black, fault),
                _ if is_probe => {
                    let mover = game.position().turn().fold_wb(&mut white, &mut black);
                    referee::probe(mover, &mut game, &mut minutes.search_infos).await
                }
                _ => {
                    self.start_judge(game.start()).await?;
                    let engines = [&mut black, &mut white];
                    referee::play(engines, &mut self.judge, luck, &mut game, self.conditions, &mut minutes).await
                }
            };

            for ((engine, color), has_failed) in [white, black].into_iter().zip(Color::ALL).zip(has_failed) {
                if verdict.culprit() == Some(color) {
                    let replay = engine.replay_command(&game);
                    postmortem = Some(Postmortem { replay, last_words: engine.last_words().await });
                } else if !has_failed {
                    self.idle.extend(engine.end_game(&verdict).await);
                }
            }
            verdict
        };

        for &m in game.moves()[known_plies..].iter() {
            whole.play(m);
        }
        let pgn = String::new();
        let Minutes { search_infos, remarks, .. } = minutes;
        Ok(Played {
            number,
            pairing,
            game: whole,
            book_plies,
            search_infos,
            remarks,
            verdict,
            began,
            engine_names,
            postmortem,
            pgn,
        })
    }
}
