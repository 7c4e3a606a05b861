//! A worker's engine processes, which it keeps from game to game and replaces after a fault.

use anyhow::{Result, anyhow};
use assay_rules::{Color, Game, Position};

use crate::pool::Arena;
use crate::protocol::Player;
use crate::record::{Assignment, Played, Seat};
use crate::referee;
use crate::verdict::{Cause, Fault, Verdict};

pub(crate) struct Worker<'a> {
    pub(crate) arena: &'a Arena,
    /// The players of the last game, each with its engine's index.
    pub(crate) idle: Vec<(usize, Player<'a>)>,
}

impl<'a> Worker<'a> {
    /// A player that is ready for its seat, or the fault of a new process that could not get ready.
    async fn seat(&mut self, seat: &Seat, start: &Position) -> Result<Result<Player<'a>, Fault>> {
        if let Some(index) = self.idle.iter().position(|idle| idle.0 == seat.engine) {
            let mut player = self.idle.swap_remove(index).1;
            // Whatever is wrong with an old process happened in another game, and must not cost this one.
            match player.new_game(start, &seat.options).await {
                Ok(()) => return Ok(Ok(player)),
                Err(_) => player.kill().await,
            }
        }

        let spec = &self.arena.engines[seat.engine];
        let mut player = match Player::start(spec, self.arena.log.as_ref()).await? {
            Ok(player) => player,
            failed => return Ok(failed),
        };

        player.check_game(start).map_err(|error| anyhow!("engine {} {error}", spec.name))?;
        Ok(player.new_game(start, &seat.options).await.map(|()| player))
    }

    pub(crate) async fn play(&mut self, assignment: Assignment) -> Result<Played> {
        let is_unwanted = |idle: &mut (usize, Player)| assignment.seats.iter().all(|seat| seat.engine != idle.0);
        for (_, player) in self.idle.extract_if(.., is_unwanted).collect::<Vec<_>>() {
            player.quit().await;
        }

        let mut whole = assignment.opening.clone();
        if let Some((outcome, ending)) = whole.ending() {
            let verdict = Verdict { outcome, cause: Cause::Rules(ending) };
            let identities = ["?", "?"].map(String::from);
            return Ok(Played { assignment, game: whole, thoughts: Vec::new(), verdict, identities });
        }

        let mut game = if assignment.hides_opening { Game::new(*whole.position()) } else { whole.clone() };
        let [white, black] = &assignment.seats;
        let mut players = [self.seat(white, game.start()).await?, self.seat(black, game.start()).await?];
        let identities =
            players.each_ref().map(|player| player.as_ref().map_or("?", |player| &player.offer().identity).to_owned());
        let jitters = [black.jitter, white.jitter];
        let mut thoughts = Vec::with_capacity(128);
        let verdict = match &mut players {
            [Ok(white), Ok(black)] => {
                referee::play([black, white], jitters, &mut game, &self.arena.adjudication, &mut thoughts).await
            }
            [Err(fault), _] => referee::forfeit(&game, Color::White, fault.clone()),
            [_, Err(fault)] => referee::forfeit(&game, Color::Black, fault.clone()),
        };

        for ((player, seat), color) in players.into_iter().zip(&assignment.seats).zip(Color::ALL) {
            match player {
                Ok(player) if verdict.culprit() == Some(color) => player.kill().await,
                Ok(player) => self.idle.extend(player.end_game(&verdict).await.map(|player| (seat.engine, player))),
                Err(_) => {}
            }
        }

        if assignment.hides_opening {
            game.moves().iter().for_each(|&m| whole.play(m));
            game = whole;
        }

        Ok(Played { assignment, game, thoughts, verdict, identities })
    }
}
