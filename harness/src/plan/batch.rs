//! A round of games whose openings the engines find themselves.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use assay_common::Rng;
use assay_pgn::tags;

use super::pairs::later_base;
use super::{Exploration, GameResult, Halt, Numbers, Opening, PairTally, Pairing, Player, Round, Rounds};
use crate::players::spec::EngineSpec;

/// For a place in a series: White and Black, and the opening.
type Draw<'a> = dyn Fn(u64) -> Result<([Player; 2], Exploration)> + Sync + 'a;

/// Some games of a named series. A game's number follows from the series and its place in that, so it stays as the
/// run grows.
pub struct Batch<'a> {
    name: String,
    /// The number before that of the game at place 0.
    base: u64,
    engines: Vec<Arc<EngineSpec>>,
    places: Range<u64>,
    is_paired: bool,
    draw: Box<Draw<'a>>,
}

impl<'a> Batch<'a> {
    /// The games at some places, from 0. `players` has every engine that plays or judges in them.
    pub fn new(
        name: String,
        players: &[&Player],
        places: Range<u64>,
        draw: impl Fn(u64) -> Result<([Player; 2], Exploration)> + Sync + 'a,
    ) -> Batch<'a> {
        let engines = players.iter().map(|player| player.engine.clone()).collect();
        Batch { base: later_base(&name, ""), name, engines, places, is_paired: false, draw: Box::new(draw) }
    }

    /// The series with each even place and the next as a pair.
    pub fn in_pairs(self) -> Batch<'a> {
        Batch { is_paired: true, ..self }
    }

    /// The series with what tells it from any other of its name that the run could come to play.
    pub fn about(self, subject: String) -> Batch<'a> {
        Batch { base: later_base(&self.name, &subject), ..self }
    }

    /// Pairs between two players. `opening` gives a pair's opening, and the chances by which its node limits vary.
    pub fn between(
        name: String,
        players: [Player; 2],
        pairs: u64,
        opening: impl Fn(u64) -> Result<(Exploration, Rng)> + Sync + 'a,
    ) -> Batch<'a> {
        let indices = players.clone();
        let draw = move |place: u64| {
            let (opening, mut rng) = opening(place / 2)?;
            let mut players = indices.each_ref().map(|player| player.jittered(&mut rng));
            players.rotate_left(place as usize % 2);
            Ok((players, opening))
        };
        Batch::new(name, &players.each_ref(), 0..2 * pairs, draw).in_pairs()
    }

    /// Plays the games, and gives their results in order.
    pub fn play(&self, rounds: &mut dyn Rounds) -> Result<Vec<GameResult>, Halt> {
        rounds.play(self)?;
        self.results(rounds)
    }

    /// Plays several series as one round, so that no worker or job waits for the end of another's.
    pub fn play_together(rounds: &mut dyn Rounds, name: &str, members: &[Batch]) -> Result<(), Halt> {
        let mut together = Together { name, members, firsts: Vec::new(), numbers: Vec::new() };
        for batch in members {
            together.firsts.push(together.numbers.len() as u64);
            together.numbers.extend(batch.places.clone().map(|place| batch.base + place + 1));
        }
        rounds.play(&together)
    }

    /// The results of games that have been played, in order.
    pub fn results(&self, rounds: &dyn Rounds) -> Result<Vec<GameResult>, Halt> {
        self.places.clone().map(|place| rounds.result(self.base + place + 1).ok_or(Halt::Unfinished)).collect()
    }

    /// The results that it has so far, each found by its game's number.
    pub fn results_so_far(&self, result: impl Fn(u64) -> Option<GameResult>) -> Vec<GameResult> {
        self.places.clone().filter_map(|place| result(self.base + place + 1)).collect()
    }

    /// The first player's tally of pairs that have been played, without those that had a fault.
    pub fn tally(&self, rounds: &dyn Rounds) -> Result<PairTally, Halt> {
        let mut tally = PairTally::default();
        let is_sound = |pair: &&[GameResult; 2]| pair.iter().all(|game| game.culprit.is_none());
        for pair in self.results(rounds)?.as_chunks::<2>().0.iter().filter(is_sound) {
            tally.add(pair);
        }
        Ok(tally)
    }
}

impl Round for Batch<'_> {
    fn stage(&self) -> &str {
        &self.name
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::Range(self.base + self.places.start + 1..self.base + self.places.end + 1)
    }

    fn engines(&self) -> Vec<Arc<EngineSpec>> {
        self.engines.clone()
    }

    fn pairing(&self, index: u64) -> Result<Pairing> {
        let place = self.places.start + index;
        let (players, exploration) = (self.draw)(place)?;

        let mut tags = vec![(tags::STAGE, self.name.clone())];
        if self.is_paired {
            tags.push((tags::PAIR, ((self.base + place) / 2 + 1).to_string()));
        }
        Ok(Pairing { players, opening: Opening::Explored(exploration.into()), round: place + 1, tags })
    }
}

struct Together<'a> {
    name: &'a str,
    members: &'a [Batch<'a>],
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
        self.members.iter().flat_map(|batch| batch.engines()).collect()
    }

    fn pair(&self, index: u64) -> u64 {
        let (member, index) = self.locate(index);
        member as u64 + index / 2
    }

    fn pairing(&self, index: u64) -> Result<Pairing> {
        let (member, index) = self.locate(index);
        self.members[member].pairing(index)
    }
}
