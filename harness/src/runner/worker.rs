//! A worker's engine processes, which it keeps from game to game and replaces after a fault.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use assay_rules::{Color, Game, Position};

use super::session::Session;
use super::{referee, suspension};
use crate::game::verdict::{Cause, Fault, Verdict};
use crate::plan::{Conditions, Fixture, Opening, Played, Postmortem, Seat};
use crate::players::protocol::Player;

/// When a job is cancelled or continued, an engine may seem to fail a moment before the harness hears of the signal.
const SIGNAL_LAG: Duration = Duration::from_millis(100);

pub(super) struct Worker<'a> {
    conditions: &'a Conditions,
    session: &'a Session,
    /// The players of its last games, the latest last.
    idle: Vec<Player>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(conditions: &'a Conditions, session: &'a Session) -> Worker<'a> {
        Worker { conditions, session, idle: Vec::new() }
    }

    pub(super) async fn dismiss(self) {
        for player in self.idle {
            player.quit().await;
        }
    }

    /// Lets the players that have waited longest go, to make room for those of a game.
    async fn make_room(&mut self, seats: &[Seat; 2]) {
        let is_seated = |player: &Player| seats.iter().any(|seat| Arc::ptr_eq(&seat.engine, player.spec()));
        while self.idle.iter().filter(|player| !is_seated(player)).count() + 2 > self.conditions.kept_engines
            && let Some(index) = self.idle.iter().position(|player| !is_seated(player))
        {
            self.idle.remove(index).quit().await;
        }
    }

    /// A player for a seat, with the fault by which it could not get ready, if there was one.
    async fn seat(&mut self, seat: &Seat, start: &Position) -> Result<(Player, Option<Fault>)> {
        if let Some(index) = self.idle.iter().position(|idle| Arc::ptr_eq(idle.spec(), &seat.engine)) {
            let mut player = self.idle.remove(index);
            // Whatever is wrong with an old process happened in another game, and must not cost this one.
            match player.new_game(start, &seat.options).await {
                Ok(()) => return Ok((player, None)),
                Err(_) => player.kill().await,
            }
        }

        let mut player = Player::spawn(&seat.engine, self.session.log.as_ref())?;
        if let Err(fault) = player.greet().await {
            return Ok((player, Some(fault)));
        }
        player.check_game(start).map_err(|error| anyhow!("engine {} {error}", seat.engine.name))?;
        let fault = player.new_game(start, &seat.options).await.err();
        Ok((player, fault))
    }

    /// Plays a game, again if a suspension of the harness may have decided it.
    pub(super) async fn play(&mut self, number: u64, mut fixture: Fixture) -> Result<Played> {
        let is_timed = fixture.seats.iter().any(|seat| seat.engine.limits.is_timed());
        loop {
            let wakings = suspension::wakings();
            let played = self.play_once(number, fixture).await?;
            let is_cut_short =
                matches!(played.verdict.cause, Cause::Fault(_, Fault::Exited | Fault::Stalled | Fault::OutOfTime));
            if is_cut_short {
                tokio::time::sleep(SIGNAL_LAG).await;
            }

            if suspension::wakings() == wakings || !(is_timed || is_cut_short) {
                return Ok(played);
            }
            fixture = played.fixture;
        }
    }

    async fn play_once(&mut self, number: u64, fixture: Fixture) -> Result<Played> {
        let (mut whole, mut game) = match &fixture.opening {
            Opening::Book(index) => self.conditions.openings.get(*index).map(|opening| (opening.clone(), opening))?,
            Opening::Drafted(draft) => (Game::clone(draft), Game::new(*draft.position())),
        };
        let book_plies = whole.moves().len();
        let known_plies = game.moves().len();
        let mut thoughts = Vec::with_capacity(128);
        let mut engine_names = ["?", "?"].map(String::from);
        let mut postmortem = None;

        let verdict = if let Some((outcome, ending)) = whole.ending() {
            Verdict { outcome, cause: Cause::Rules(ending) }
        } else {
            self.make_room(&fixture.seats).await;
            let (mut white, white_fault) = self.seat(&fixture.seats[0], game.start()).await?;
            let (mut black, black_fault) = self.seat(&fixture.seats[1], game.start()).await?;
            engine_names = [&white, &black].map(|player| player.name().to_owned());

            let has_failed = [white_fault.is_some(), black_fault.is_some()];
            let jitters = [fixture.seats[1].jitter, fixture.seats[0].jitter];
            let rules = &self.conditions.adjudication;
            let verdict = match (white_fault, black_fault) {
                (Some(fault), _) => referee::forfeit(&game, Color::White, fault),
                (_, Some(fault)) => referee::forfeit(&game, Color::Black, fault),
                _ => referee::play([&mut black, &mut white], jitters, &mut game, rules, &mut thoughts).await,
            };

            for ((player, color), has_failed) in [white, black].into_iter().zip(Color::ALL).zip(has_failed) {
                if verdict.culprit() == Some(color) {
                    let replay = player.replay_command(&game);
                    postmortem = Some(Postmortem { replay, last_words: player.last_words().await });
                } else if !has_failed {
                    self.idle.extend(player.end_game(&verdict).await);
                }
            }
            verdict
        };

        game.moves()[known_plies..].iter().for_each(|&m| whole.play(m));
        let pgn = String::new();
        Ok(Played { number, fixture, game: whole, book_plies, thoughts, verdict, engine_names, postmortem, pgn })
    }
}
