//! A tournament's rounds: all its games at once, or in a Swiss one round after another.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use assay_rules::pgn::tags;
use assay_text::counted;

use super::Tournament;
use super::commentary::Commentary;
use super::config::System;
use super::schedule::{Schedule, Swiss};
use super::standings::Standings;
use crate::plan::{
    Conditions, Fixture, GameResult, Halt, Numbers, Opening, Plan, Played, Round, Rounds, Seat, Watcher,
};

/// A tournament, with where its news goes. The standings are kept for the summary, which a stopped one gets too.
pub(super) struct Event<'a> {
    pub(super) tournament: &'a Tournament,
    pub(super) commentary: Option<Mutex<Commentary<'a>>>,
    pub(super) standings: Mutex<Standings>,
}

/// How a tournament ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    AllPlayed,
    /// Whether the test accepted its second hypothesis.
    Verdict(bool),
    /// Its test gets no new games.
    Stale,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Some games, under a schedule that has their pairings.
struct Games<'a, 'b> {
    event: &'a Event<'b>,
    schedule: &'a Schedule,
    numbers: Range<u64>,
}

impl Round for Games<'_, '_> {
    fn stage(&self) -> &str {
        "tournament"
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::Range(self.numbers.clone())
    }

    fn fixture(&self, index: u64) -> Result<Fixture> {
        let slot = self.schedule.slot(self.numbers.start + index);
        Ok(Fixture {
            seats: slot.players.map(|player| Seat::of(&self.event.tournament.conditions.engines[player])),
            opening: Opening::Book(slot.opening),
            round: slot.round + 1,
            tags: Vec::from_iter(slot.pair.map(|pair| (tags::PAIR, pair.to_string()))),
        })
    }
}

impl Watcher for &Games<'_, '_> {
    fn recall(&mut self, number: u64, result: &GameResult) {
        lock(&self.event.standings).add(self.schedule.slot(number), result);
    }

    fn started(&mut self, number: u64, fixture: &Fixture) -> Result<()> {
        let Some(commentary) = &self.event.commentary else { return Ok(()) };
        let mut commentary = lock(commentary);
        if !std::mem::replace(&mut commentary.has_begun, true)
            && let stored @ 1.. = lock(&self.event.standings).games
        {
            commentary.say(&format!("Resuming: the PGN file has {} of this tournament", counted(stored, "game")))?;
        }
        commentary.started(self.event.tournament, number, fixture)
    }

    fn finished(&mut self, played: &Played, result: &GameResult) -> Result<()> {
        self.recall(played.number, result);
        let Some(commentary) = &self.event.commentary else { return Ok(()) };
        lock(commentary).finished(self.event.tournament, played, &lock(&self.event.standings))
    }

    fn is_decided(&self) -> bool {
        self.event.early_end().is_some()
    }
}

impl<'a> Event<'a> {
    pub(super) fn new(tournament: &'a Tournament, commentary: Option<Commentary<'a>>) -> Event<'a> {
        let standings = Mutex::new(Standings::new(tournament.conditions.engines.len()));
        Event { tournament, commentary: commentary.map(Mutex::new), standings }
    }

    fn early_end(&self) -> Option<End> {
        let test = self.tournament.sprt?;
        let standings = lock(&self.standings);
        let stale = standings.tally.is_stale().then_some(End::Stale);
        test.verdict(&standings.tally.scores()).map(End::Verdict).or(stale)
    }
}

impl Plan for Event<'_> {
    type Findings = End;

    fn conditions(&self) -> &Conditions {
        &self.tournament.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<End, Halt> {
        let mut schedule = self.tournament.schedule.clone();
        let mut swiss = Swiss::new(self.tournament.conditions.engines.len());
        let is_swiss = schedule.system == System::Swiss;
        let size = if is_swiss { schedule.round_games() } else { schedule.total() };

        for first in (1..=schedule.total()).step_by(size as usize) {
            if is_swiss {
                let mut standings = lock(&self.standings);
                schedule.pairings = swiss.pair(&standings.half_points_with_byes(schedule.games));
                standings.byes.clone_from(&swiss.byes);
            }

            let games = Games { event: self, schedule: &schedule, numbers: first..first + size };
            rounds.play_watched(&games, &mut &games)?;
            if let Some(end) = self.early_end() {
                return Ok(end);
            }
        }
        Ok(End::AllPlayed)
    }
}
