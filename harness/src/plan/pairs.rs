//! The round that most plans need: pairs of games on fresh openings, with colours swapped.

use std::sync::Arc;

use anyhow::Result;
use assay_common::files;
use assay_pgn::tags;
use assay_stats::Sprt;

use super::{GameResult, Halt, Numbers, Opening, PairTally, Pairing, Player, Reading, Round, Rounds, RunEvent};
use crate::players::spec::EngineSpec;

/// The least pairs between two looks at a sequential test, unless the settings say otherwise.
const LEAST_PAIRS: u64 = 32;
/// A later round adds this share of the pairs so far, which is the most that a verdict can come late by.
const ROUND_SHARE: u64 = 16;

/// A named run of pairs. Its games' numbers and openings follow from its name, so it keeps them however the stages
/// before it grow, and shares them with no other.
pub struct Stage {
    name: String,
    /// The number before its first game's.
    base: u64,
    /// Pairs so far.
    pub pairs: u64,
    least_pairs: u64,
}

/// A round of a [`Stage`].
pub struct Pairs<'a> {
    /// The players that the conditions do not list.
    pub engines: Vec<Arc<EngineSpec>>,
    pub count: u64,
    /// For a pair's place in the stage: who has White in its first game, and who Black.
    pub players: &'a (dyn Fn(u64) -> [Player; 2] + Sync),
    /// Whether each game says which options its players were given.
    pub shows_options: bool,
}

/// The number before the first game of a stage that is not a plan's first.
pub(super) fn later_base(name: &str, players: &str) -> u64 {
    let hash = files::Fingerprint::default().add(players.as_bytes()).add(name.as_bytes()).add(b"...").value();
    (1 + (hash >> 34)) << 32
}

struct StageRound<'a> {
    stage: &'a Stage,
    pairs: &'a Pairs<'a>,
}

impl Round for StageRound<'_> {
    fn stage(&self) -> &str {
        &self.stage.name
    }

    fn numbers(&self) -> Numbers<'_> {
        let first = self.stage.base + 2 * self.stage.pairs + 1;
        Numbers::Range(first..first + 2 * self.pairs.count)
    }

    fn engines(&self) -> Vec<Arc<EngineSpec>> {
        self.pairs.engines.clone()
    }

    fn pairing(&self, index: u64) -> Result<Pairing> {
        let place = self.stage.pairs + index / 2;
        let pair = self.stage.base / 2 + place;
        let mut players = (self.pairs.players)(place);
        players.rotate_left(index as usize % 2);

        let mut tags = vec![(tags::STAGE, self.stage.name.clone()), (tags::PAIR, (pair + 1).to_string())];
        if self.pairs.shows_options {
            for (tag, player) in [tags::WHITE_OPTIONS, tags::BLACK_OPTIONS].into_iter().zip(&players) {
                let settings: Vec<String> =
                    player.options.iter().map(|(name, value)| format!("{name}={value}")).collect();
                tags.push((tag, settings.join(", ")));
            }
        }
        Ok(Pairing { players, opening: Opening::Book(pair), round: place + 1, tags })
    }
}

impl Stage {
    /// A plan's first stage, whose games count from 1 and take the openings from the top.
    pub fn first(name: &str) -> Stage {
        Stage { name: name.into(), base: 0, pairs: 0, least_pairs: LEAST_PAIRS }
    }

    /// A later stage. `players` must tell it from any other of that name that the run could come to play.
    pub fn later(name: &str, players: &str) -> Stage {
        Stage { base: later_base(name, players), ..Stage::first(name) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The stage with rounds of at least this many games, if that is given.
    pub fn with_rounds_of(self, games: Option<u64>) -> Stage {
        Stage { least_pairs: games.map_or(self.least_pairs, |games| games.div_ceil(2)), ..self }
    }

    /// The size of the next round of a sequential test. It does not depend on the workers, so neither do the games.
    pub fn next_round(&self) -> u64 {
        self.least_pairs.max(self.pairs / ROUND_SHARE)
    }

    /// Plays a round, and gives each pair's place in the stage with its results.
    pub fn play(&mut self, rounds: &mut dyn Rounds, pairs: &Pairs) -> Result<Vec<(u64, [GameResult; 2])>, Halt> {
        rounds.play(&StageRound { stage: self, pairs })?;

        let places = self.pairs..self.pairs + pairs.count;
        self.pairs = places.end;
        places.map(|place| Ok((place, rounds.pair(self.base + 2 * place + 1)?))).collect()
    }

    /// Plays more pairs between two players, into the first one's tally.
    pub fn play_match(
        &mut self,
        rounds: &mut dyn Rounds,
        players: &[Player; 2],
        count: u64,
        tally: &mut PairTally,
    ) -> Result<(), Halt> {
        let engines = players.iter().map(|player| player.engine.clone()).collect();
        let pairs =
            Pairs { engines, count, players: &|_| players.clone(), shows_options: !players[0].options.is_empty() };
        for (_, pair) in self.play(rounds, &pairs)? {
            tally.add(&pair);
        }
        Ok(())
    }

    /// Plays two players until the test ends, `most_pairs` are played or their games only repeat. Gives the first one's
    /// tally, and the verdict. One that is on trial fails by a crash.
    pub fn play_sprt(
        mut self,
        rounds: &mut dyn Rounds,
        players: &[Player; 2],
        test: &Sprt,
        most_pairs: u64,
    ) -> Result<(PairTally, Option<bool>), Halt> {
        let mut tally = PairTally::default();
        let subject = format!("{} against {}, {}", players[0].name, players[1].name, self.name);
        rounds.offer(&|| vec![Reading::llr(&subject, 0, 0.0, test.bounds())]);

        while self.pairs < most_pairs && !tally.is_stale() {
            let done = 2 * self.pairs;
            let total = (done + test.games_to_go(&tally.scores())).min(2 * most_pairs);
            rounds.tell(RunEvent::Standing { stage: &self.name, line: test.standing(&tally.scores()), done, total });

            let count = self.next_round().min(most_pairs - self.pairs);
            self.play_match(rounds, players, count, &mut tally)?;
            rounds.offer(&|| vec![Reading::llr(&subject, 2 * self.pairs, test.llr(&tally.scores()), test.bounds())]);
            if players[0].engine.is_on_trial && tally.crashes[0] > 0 {
                return Ok((tally, Some(false)));
            } else if let Some(passes) = test.verdict(&tally.scores()) {
                return Ok((tally, Some(passes)));
            }
        }
        Ok((tally, None))
    }
}
