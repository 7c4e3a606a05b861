//! Pairs of games between sides: drafted here, and played out by engine processes.

use std::ops::ControlFlow;

use anyhow::Result;
use assay_common::{Rng, files};
use assay_engine::{GameEnd, Limits, play_out};
use assay_harness::plan::{GameResult, Halt, Numbers, Opening, PairTally, Pairing, Player, Round, Rounds};
use assay_pgn::tags;
use assay_rules::{Army, Color, Ending, Game};
use assay_stats::Scores;
use serde::Serialize;

use crate::campaign::side::{Side, variant};
use crate::campaign::venue::Arena;

/// How two armies come to stand on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Payoffs {
    /// They are placed in turns, with checks, setup mates and the first move at stake.
    Drafted,
    /// They are put there at once, and White moves.
    Stamped,
}

/// A pair of games: `a` has White in the first.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<'a> {
    pub(crate) a: &'a Side,
    pub(crate) b: &'a Side,
    /// Tells apart the meetings of two sides in one stage.
    pub(crate) index: u64,
}

/// One side's pairs of games against another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcomes {
    pub(crate) tally: PairTally,
    /// Pairs that are left out because an engine failed in them, which says nothing about the armies.
    pub(crate) failed: u64,
    /// Games that were lost, and won, before the chess phase.
    pub(crate) in_draft: [u64; 2],
}

impl Outcomes {
    fn of(pair: [GameResult; 2]) -> Outcomes {
        let mut outcomes = Outcomes::default();
        if pair.iter().any(|game| game.culprit.is_some()) {
            return Outcomes { failed: 1, ..outcomes };
        }

        // The node limits vary by chance, so a pair that repeats another is still a fresh sample.
        outcomes.tally.count(&pair);
        for (game, color) in pair.iter().zip(Color::ALL) {
            if [Ending::SetupMate, Ending::Lockout].map(Ending::as_str).contains(&&*game.ending) {
                outcomes.in_draft[usize::from(game.outcome.half_points(color) / 2)] += 1;
            }
        }
        outcomes
    }

    pub(crate) fn add(&mut self, other: &Outcomes) {
        self.tally.merge(&other.tally);
        self.failed += other.failed;
        self.in_draft = [0, 1].map(|kind| self.in_draft[kind] + other.in_draft[kind]);
    }

    pub(crate) fn sum(parts: &[Outcomes]) -> Outcomes {
        let mut sum = Outcomes::default();
        for part in parts.iter() {
            sum.add(part);
        }
        sum
    }

    /// The same games from the other side.
    pub(crate) fn reversed(self) -> Outcomes {
        Outcomes { tally: self.tally.reversed(), failed: self.failed, in_draft: [self.in_draft[1], self.in_draft[0]] }
    }

    pub(crate) fn pairs(&self) -> u64 {
        self.tally.pairs()
    }

    pub(crate) fn scores(&self) -> Scores {
        self.tally.scores()
    }
}

/// How the sides of a plan meet.
pub(crate) struct Host<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) payoffs: Payoffs,
    /// What a drafter may search for each placement.
    pub(crate) draft_nodes: u64,
    pub(crate) seed: u64,
}

/// Some meetings as a round. A pair's key is a hash of who plays and why, and its games are `2 * key` and the next.
struct Meetings<'a> {
    host: &'a Host<'a>,
    stage: &'a str,
    meetings: &'a [Meeting<'a>],
    numbers: Vec<u64>,
}

impl Round for Meetings<'_> {
    fn stage(&self) -> &str {
        self.stage
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::List(&self.numbers)
    }

    fn pairing(&self, index: u64) -> Result<Pairing> {
        let Host { arena, payoffs, draft_nodes, seed } = *self.host;
        let meeting = &self.meetings[index as usize / 2];
        let number = self.numbers[index as usize];
        let key = number / 2;

        // `a` has the role 0 and the first engine; `b` has the role 1, and the second engine if there is one.
        let roles = if index.is_multiple_of(2) { [0, 1] } else { [1, 0] };
        let sides = roles.map(|role| ([meeting.a, meeting.b][role], Rng::derive(&[seed, key, role as u64]).next_u64()));
        let players = [0, 1].map(|color| Player {
            name: sides[color].0.name.clone(),
            jitter: Some(Rng::derive(&[seed, number, color as u64]).next_u64()),
            ..Player::of(&arena.engines[roles[color] % arena.engines.len()])
        });

        Ok(Pairing {
            players,
            opening: Opening::Drafted(draft(sides, payoffs, draft_nodes)?.into()),
            round: index / 2 + 1,
            tags: vec![(tags::STAGE, self.stage.into()), (tags::PAIR, key.to_string())],
        })
    }
}

impl Host<'_> {
    /// Each meeting's result for its `a`. A meeting of the same `family` of stages is the same two games, whenever it
    /// is asked for.
    pub(crate) fn play(
        &self,
        rounds: &mut dyn Rounds,
        stage: &str,
        family: &str,
        meetings: &[Meeting],
    ) -> Result<Vec<Outcomes>, Halt> {
        let family = files::fingerprint(family.as_bytes());
        let key =
            |meeting: &Meeting| Rng::derive(&[family, meeting.a.key, meeting.b.key, meeting.index]).next_u64() >> 2;
        let numbers = meetings.iter().map(key).flat_map(|key| [2 * key, 2 * key + 1]).collect();

        let round = Meetings { host: self, stage, meetings, numbers };
        rounds.play(&round)?;
        round.numbers.iter().step_by(2).map(|&first| rounds.pair(first).map(Outcomes::of)).collect()
    }
}

/// The game up to its chess phase, between White's and Black's side with their seeds. Two armies that would stand with
/// both kings in check cannot be stamped, and are drafted.
fn draft([white, black]: [(&Side, u64); 2], payoffs: Payoffs, nodes: u64) -> Result<Game> {
    let armies = white.0.army.as_ref().zip(black.0.army.as_ref()).filter(|_| payoffs == Payoffs::Stamped);
    if let Some(position) = armies.and_then(|(white, black)| Army::stamp(variant(), [white, black], Color::White)) {
        return Ok(Game::new(position));
    }

    let mut engines = [black.0.engine(black.1)?, white.0.engine(white.1)?];
    let last = play_out(
        &mut engines,
        || Limits::nodes(nodes),
        |game, m, _| {
            if game.position().after(m).is_drafting() { ControlFlow::Continue(()) } else { ControlFlow::Break(m) }
        },
    );

    let mut game = engines[0].game().clone();
    if let GameEnd::Judged(m) = last {
        game.play(m);
    }
    Ok(game)
}
