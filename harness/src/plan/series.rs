//! A round of games whose openings the engines find themselves.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use assay_rules::Rng;
use assay_rules::pgn::tags;

use super::pairs::later_base;
use super::{Exploration, Fixture, GameResult, Halt, Numbers, Opening, PairTally, Round, Rounds, Seat};
use crate::players::spec::EngineSpec;

/// For a place in a series: White and Black, and the opening.
type Draw<'a> = dyn Fn(u64) -> Result<([Seat; 2], Exploration)> + Sync + 'a;

/// Some games of a named series. A game's number follows from the series and its place in that, so it stays as the
/// run grows.
pub(crate) struct Series<'a> {
    name: String,
    /// The number before that of the game at place 0.
    base: u64,
    engines: Vec<Arc<EngineSpec>>,
    places: Range<u64>,
    is_paired: bool,
    draw: Box<Draw<'a>>,
}

impl<'a> Series<'a> {
    /// The games at some places, from 0. `seats` has every engine that plays or judges in them.
    pub(crate) fn new(
        name: String,
        seats: &[&Seat],
        places: Range<u64>,
        draw: impl Fn(u64) -> Result<([Seat; 2], Exploration)> + Sync + 'a,
    ) -> Series<'a> {
        let engines = seats.iter().map(|seat| seat.engine.clone()).collect();
        Series { base: later_base(&name, ""), name, engines, places, is_paired: false, draw: Box::new(draw) }
    }

    /// The series with each even place and the next as a pair.
    pub(crate) fn in_pairs(self) -> Series<'a> {
        Series { is_paired: true, ..self }
    }

    /// The series with what tells it from any other of its name that the run could come to play.
    pub(crate) fn about(self, subject: String) -> Series<'a> {
        Series { base: later_base(&self.name, &subject), ..self }
    }

    /// Pairs between two seats. `opening` gives a pair's opening, and the chances by which its node limits vary.
    pub(crate) fn between(
        name: String,
        seats: [Seat; 2],
        pairs: u64,
        opening: impl Fn(u64) -> Result<(Exploration, Rng)> + Sync + 'a,
    ) -> Series<'a> {
        let players = seats.clone();
        let draw = move |place: u64| {
            let (opening, mut rng) = opening(place / 2)?;
            let mut seats = players.each_ref().map(|seat| seat.jittered(&mut rng));
            seats.rotate_left(place as usize % 2);
            Ok((seats, opening))
        };
        Series::new(name, &seats.each_ref(), 0..2 * pairs, draw).in_pairs()
    }

    /// Plays the games, and gives their results in order.
    pub(crate) fn play(&self, rounds: &mut dyn Rounds) -> Result<Vec<GameResult>, Halt> {
        rounds.play(self)?;
        self.results(rounds)
    }

    /// Plays several series as one round, so that no worker or job waits for the end of another's.
    pub(crate) fn play_together(rounds: &mut dyn Rounds, name: &str, members: &[Series]) -> Result<(), Halt> {
        let mut together = Together { name, members, firsts: Vec::new(), numbers: Vec::new() };
        for series in members {
            together.firsts.push(together.numbers.len() as u64);
            together.numbers.extend(series.places.clone().map(|place| series.base + place + 1));
        }
        rounds.play(&together)
    }

    /// The results of games that have been played, in order.
    pub(crate) fn results(&self, rounds: &dyn Rounds) -> Result<Vec<GameResult>, Halt> {
        self.places.clone().map(|place| rounds.result(self.base + place + 1).ok_or(Halt::Unfinished)).collect()
    }

    /// The results that it has so far, each found by its game's number.
    pub(crate) fn results_so_far(&self, result: impl Fn(u64) -> Option<GameResult>) -> Vec<GameResult> {
        self.places.clone().filter_map(|place| result(self.base + place + 1)).collect()
    }

    /// The first seat's tally of pairs that have been played, without those that had a fault.
    pub(crate) fn tally(&self, rounds: &dyn Rounds) -> Result<PairTally, Halt> {
        let mut tally = PairTally::default();
        let is_sound = |pair: &&[GameResult; 2]| pair.iter().all(|game| game.culprit.is_none());
        for pair in self.results(rounds)?.as_chunks::<2>().0.iter().filter(is_sound) {
            tally.add(pair);
        }
        Ok(tally)
    }
}

impl Round for Series<'_> {
    fn stage(&self) -> &str {
        &self.name
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::Range(self.base + self.places.start + 1..self.base + self.places.end + 1)
    }

    fn engines(&self) -> Vec<Arc<EngineSpec>> {
        self.engines.clone()
    }

    fn fixture(&self, index: u64) -> Result<Fixture> {
        let place = self.places.start + index;
        let (seats, exploration) = (self.draw)(place)?;

        let mut tags = vec![(tags::STAGE, self.name.clone())];
        if self.is_paired {
            tags.push((tags::PAIR, ((self.base + place) / 2 + 1).to_string()));
        }
        Ok(Fixture { seats, opening: Opening::Explored(exploration.into()), round: place + 1, tags })
    }
}

struct Together<'a> {
    name: &'a str,
    members: &'a [Series<'a>],
    /// The index of each member's first game.
    firsts: Vec<u64>,
    numbers: Vec<u64>,
}

impl Together<'_> {
    /// The place of a game's series, and its index in that.
    fn locate(&self, index: u64) -> (usize, u64) {
        let member = self.firsts.partition_point(|&first| first <= index) - 1;
        (member, index - self.firsts[member])
    }
}

impl Round for Together<'_> {
    fn stage(&self) -> &str {
        self.name
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::List(&self.numbers)
    }

    fn engines(&self) -> Vec<Arc<EngineSpec>> {
        self.members.iter().flat_map(|series| series.engines()).collect()
    }

    fn pair(&self, index: u64) -> u64 {
        let (member, index) = self.locate(index);
        member as u64 + index / 2
    }

    fn fixture(&self, index: u64) -> Result<Fixture> {
        let (member, index) = self.locate(index);
        self.members[member].fixture(index)
    }
}
