//! A tournament's rounds: all its games at once, or in a Swiss or a knockout one round after another.

use std::ops::Range;
use std::sync::Mutex;

use anyhow::Result;
use assay_common::{Rng, lock};
use assay_harness::plan::{
    Conditions, GameResult, Halt, Numbers, Opening, Pairing, Plan, Played, Player, Reading, Round, Rounds, Watcher,
};
use assay_pgn::tags;
use assay_rules::Color;

use super::Tournament;
use super::config::System;
use super::knockout::Bracket;
use super::schedule::Slot;
use super::scoreboard::Scoreboard;
use super::standings::Standings;
use super::swiss::Swiss;

/// A test is read again once its games have grown by one in so many.
const READING_SHARE: u64 = 50;

/// What follows a tournament game by game, and prints it.
pub trait Commentator: Send {
    /// Nothing refuses the tournament after this.
    fn begin(&mut self) -> Result<()>;

    fn started(&mut self, number: u64, pairing: &Pairing, standings: &Standings) -> Result<()>;

    /// `players` are the places of White and Black among the engines.
    fn finished(&mut self, played: &Played, players: [usize; 2], standings: &Standings) -> Result<()>;

    /// `end` is `None` if it was stopped.
    fn conclude(&mut self, standings: &Standings, end: Option<End>) -> Result<()>;
}

/// A tournament, with where its news goes. The standings are kept for the summary, which a stopped one gets too.
pub(super) struct Event<'a> {
    pub tournament: &'a Tournament,
    pub commentary: Option<Mutex<&'a mut dyn Commentator>>,
    pub standings: Mutex<Standings>,
    /// The course of a test through the stored games, if that is wanted.
    pub readings: Option<Mutex<Vec<Reading>>>,
}

/// How a tournament ended.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    AllPlayed,
    /// Whether the test accepted its second hypothesis.
    Verdict(bool),
    /// Its test gets no new games.
    Stale,
    /// An engine crashed, and a peer was not told to recover.
    Crash,
    /// There was a warning, and a peer was told to be strict.
    Warning,
}

/// Some games, with the slot of each number.
struct Games<'a, 'b> {
    event: &'a Event<'b>,
    slot: &'a (dyn Fn(u64) -> Slot + Sync),
    numbers: Range<u64>,
}

impl Round for Games<'_, '_> {
    fn stage(&self) -> &str {
        "tournament"
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::Range(self.numbers.clone())
    }

    fn pairing(&self, index: u64) -> Result<Pairing> {
        let slot = (self.slot)(self.numbers.start + index);
        Ok(Pairing {
            players: slot.players.map(|player| Player::of(&self.event.tournament.conditions.engines[player])),
            opening: Opening::Book(slot.opening),
            round: slot.round + 1,
            tags: Vec::from_iter(slot.pair.map(|pair| (tags::PAIR, pair.to_string()))),
        })
    }
}

impl Games<'_, '_> {
    fn count(&self, number: u64, result: &GameResult, sentence: &str) {
        let slot = (self.slot)(number);
        let mut standings = lock(&self.event.standings);
        standings.add(slot, result);
        standings.scoreboard.add(number, slot.players, result, sentence);
    }
}

impl Watcher for &Games<'_, '_> {
    fn recall(&mut self, number: u64, result: &GameResult) {
        self.count(number, result, &result.ending);
        let Some(mut readings) = self.event.readings.as_ref().map(lock) else { return };

        let games = lock(&self.event.standings).games;
        if readings.last().is_none_or(|last| games > last.games + last.games / READING_SHARE) {
            readings.extend(self.event.reading());
        }
    }

    fn started(&mut self, number: u64, pairing: &Pairing) -> Result<()> {
        let Some(commentary) = &self.event.commentary else { return Ok(()) };
        let standings = lock(&self.event.standings);
        lock(commentary).started(number, pairing, &standings)
    }

    fn finished(&mut self, played: &Played, result: &GameResult) -> Result<()> {
        let config = &self.event.tournament.config;
        self.count(played.number, result, &self.event.tournament.conditions.style.describe(&played.verdict));

        let mut standings = lock(&self.event.standings);
        if config.peer.is_some() && played.verdict.is_crash() && config.recover != Some(true) {
            standings.halt = Some(End::Crash);
        } else if self.event.tournament.is_strict() && (result.culprit.is_some() || !played.remarks.is_empty()) {
            standings.halt = Some(End::Warning);
        }

        let Some(commentary) = &self.event.commentary else { return Ok(()) };
        lock(commentary).finished(played, (self.slot)(played.number).players, &standings)
    }

    fn is_decided(&self) -> bool {
        self.event.early_end().is_some()
    }
}

impl<'a> Event<'a> {
    pub(super) fn new(tournament: &'a Tournament, commentary: Option<&'a mut dyn Commentator>) -> Event<'a> {
        let players = tournament.conditions.engines.len();
        let scoreboard = Scoreboard::new(players, tournament.is_pentanomial(), tournament.config.carried);
        let standings = Mutex::new(Standings::new(players, scoreboard));
        Event { tournament, commentary: commentary.map(Mutex::new), standings, readings: None }
    }

    /// The LLR by which the test is decided, if there is one.
    pub(super) fn reading(&self) -> Option<Reading> {
        let tournament = self.tournament;
        let test = tournament.sprt?;
        let standings = lock(&self.standings);

        let llr = match tournament.config.peer {
            Some(peer) => tournament.peers_llr(peer, &standings)?,
            None => test.llr(&tournament.evidence(&standings)),
        };
        let subject = format!("{} against {}", tournament.name(0), tournament.name(1));
        Some(Reading::llr(&subject, standings.games, llr, test.bounds()))
    }

    fn early_end(&self) -> Option<End> {
        let tournament = self.tournament;
        let standings = lock(&self.standings);
        if standings.halt.is_some() {
            return standings.halt;
        }

        let test = tournament.sprt?;
        if let Some(peer) = tournament.config.peer {
            return test.verdict_at(tournament.peers_llr(peer, &standings)?).map(End::Verdict);
        }
        let stale = standings.tally.is_stale().then_some(End::Stale);
        test.verdict(&tournament.evidence(&standings)).map(End::Verdict).or(stale)
    }

    fn play_games(
        &self,
        rounds: &mut dyn Rounds,
        numbers: Range<u64>,
        slot: &(dyn Fn(u64) -> Slot + Sync),
    ) -> Result<Option<End>, Halt> {
        let games = Games { event: self, slot, numbers };
        rounds.play_watched(&games, &mut &games)?;
        Ok(self.early_end())
    }

    fn play_swiss(&self, rounds: &mut dyn Rounds) -> Result<Option<End>, Halt> {
        let mut schedule = self.tournament.schedule.clone();
        let mut swiss = Swiss::new(self.tournament.conditions.engines.len());
        let size = schedule.round_games();

        for first in (1..=schedule.total()).step_by(size as usize) {
            let mut standings = lock(&self.standings);
            schedule.pairings = swiss.pair(&standings.half_points_with_byes(schedule.games));
            standings.byes.clone_from(&swiss.byes);
            drop(standings);

            if let Some(end) = self.play_games(rounds, first..first + size, &|number| schedule.slot(number))? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    /// Plays one tie after another, each time with the games that it is sure to need.
    fn play_knockout(&self, rounds: &mut dyn Rounds) -> Result<Option<End>, Halt> {
        let Tournament { config, conditions, schedule, .. } = self.tournament;
        let mut draw = Rng::new(conditions.openings.seed());
        let mut bracket = Bracket::new(conditions.engines.len(), config.seeds.unwrap_or(0), &mut draw);
        let mut slots: Vec<Slot> = Vec::new();

        loop {
            lock(&self.standings).bracket = bracket.clone();
            let Some((round, tie)) = bracket.next_tie(schedule.games) else { return Ok(None) };
            let players = [tie.first, tie.second.unwrap_or(tie.first)];
            let first = slots.len() as u64 + 1;
            let numbers = first..first + tie.games_due(schedule.games);
            for (number, turn) in numbers.clone().zip(tie.played()..) {
                slots.push(schedule.slot_in_tie(number, round, players, turn, slots.last().copied()));
            }

            let slot = |number: u64| slots[number as usize - 1];
            if let Some(end) = self.play_games(rounds, numbers.clone(), &slot)? {
                return Ok(Some(end));
            }
            for number in numbers {
                let outcome = rounds.result(number).ok_or(Halt::Unfinished)?.outcome;
                for (half_points, player) in tie.half_points.iter_mut().zip(players) {
                    *half_points +=
                        u64::from(outcome.half_points(Color::from_white(slot(number).players[0] == player)));
                }
            }
        }
    }
}

impl Plan for Event<'_> {
    type Findings = End;

    fn conditions(&self) -> &Conditions {
        &self.tournament.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<End, Halt> {
        let schedule = &self.tournament.schedule;
        let early_end = match schedule.system {
            System::Swiss => self.play_swiss(rounds)?,
            System::Knockout => self.play_knockout(rounds)?,
            _ => {
                let carried = self.tournament.config.carried.total().min(schedule.total());
                self.play_games(rounds, carried + 1..schedule.total() + 1, &|number| schedule.slot(number))?
            }
        };
        Ok(early_end.unwrap_or(End::AllPlayed))
    }
}
