//! Pairs of games between sides: drafted here, and played out by engine processes.

use anyhow::{Context, Result};
use assay_engine::{Limits, Silent};
use assay_harness::{Bout, BoutResult, RunEvent, Series, Venue};
use assay_rules::{Army, Color, Game, Position, Rng};
use assay_stats::Scores;
use serde::Serialize;

use crate::side::{Side, variant};

pub(crate) type Report<'a> = dyn FnMut(RunEvent) + Send + 'a;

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
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) pentanomial: [u64; 5],
    /// Pairs that are left out because an engine failed in them.
    pub(crate) failed: u64,
    /// Games that were lost, and won, before the chess phase.
    pub(crate) in_draft: [u64; 2],
}

impl Tally {
    fn of(results: [BoutResult; 2]) -> Tally {
        let mut tally = Tally::default();
        let mut half_points = 0;
        for (result, color) in results.into_iter().zip(Color::ALL) {
            let (BoutResult::Played(outcome) | BoutResult::DecidedInDraft(outcome)) = result else {
                return Tally { failed: 1, ..Tally::default() };
            };
            half_points += usize::from(outcome.half_points(color));
            tally.in_draft[usize::from(outcome.half_points(color) / 2)] +=
                u64::from(result != BoutResult::Played(outcome));
        }

        tally.pentanomial[half_points] = 1;
        tally
    }

    pub(crate) fn plus(self, other: Tally) -> Tally {
        Tally {
            pentanomial: std::array::from_fn(|points| self.pentanomial[points] + other.pentanomial[points]),
            failed: self.failed + other.failed,
            in_draft: [0, 1].map(|kind| self.in_draft[kind] + other.in_draft[kind]),
        }
    }

    pub(crate) fn sum(tallies: &[Tally]) -> Tally {
        tallies.iter().copied().fold(Tally::default(), Tally::plus)
    }

    /// The same games from the other side.
    pub(crate) fn reversed(mut self) -> Tally {
        self.pentanomial.reverse();
        self.in_draft.reverse();
        self
    }

    pub(crate) fn pairs(&self) -> u64 {
        self.pentanomial.iter().sum()
    }

    pub(crate) fn scores(&self) -> Scores {
        Scores::pairs(self.pentanomial)
    }
}

pub(crate) struct Table {
    pub(crate) series: Series,
    payoffs: Payoffs,
    /// What a drafter may search for each placement.
    draft_nodes: u64,
    seed: u64,
    /// Whether `b` has the second engine.
    has_two_engines: bool,
}

impl Table {
    pub(crate) fn open(
        venue: Venue,
        kind: &str,
        plan: &impl Serialize,
        payoffs: Payoffs,
        draft_nodes: u64,
        seed: u64,
    ) -> Result<Table> {
        let chess = Position::from_fen(variant(), "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1")?;
        let has_two_engines = venue.contenders.len() > 1;
        Ok(Table { series: Series::open(venue, kind, seed, plan, chess)?, payoffs, draft_nodes, seed, has_two_engines })
    }

    /// Each meeting's result for its `a`; `None` if a stop or another shard has left games to be played.
    /// A meeting of the same `family` of stages is the same two games, whenever it is asked for.
    pub(crate) fn play(
        &mut self,
        stage: &str,
        family: &str,
        meetings: &[Meeting],
        report: &mut Report,
    ) -> Result<Option<Vec<Tally>>> {
        let family = assay_files::fingerprint(family.as_bytes());
        let key =
            |meeting: &Meeting| Rng::derive(&[family, meeting.a.key, meeting.b.key, meeting.index]).next_u64() >> 2;
        let keys: Vec<u64> = meetings.iter().map(key).collect();
        let Table { payoffs, draft_nodes, seed, has_two_engines, .. } = *self;
        let bout = |place: usize, is_second: bool| {
            let seed = |role: u64| Rng::derive(&[seed, keys[place], role]).next_u64();
            let mut seats =
                [(meetings[place].a, seed(0), 0), (meetings[place].b, seed(1), usize::from(has_two_engines))];
            seats.rotate_left(usize::from(is_second));
            let draft = draft(seats.map(|seat| (seat.0, seat.1)), payoffs, draft_nodes)?;
            Ok(Bout { names: seats.map(|seat| seat.0.name.clone()), engines: seats.map(|seat| seat.2), draft })
        };

        let is_whole = self.series.play(stage, &keys, bout, report)?;
        Ok(is_whole.then(|| keys.iter().filter_map(|&key| self.series.pair(key)).map(Tally::of).collect()))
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
    let mut game = Game::new(Position::start(variant()));
    while game.position().is_drafting() && game.ending().is_none() {
        let choice = engines[game.position().turn() as usize].think(&Limits::nodes(nodes), &mut Silent).best;
        let m = choice.context("a drafter found no placement")?;
        engines.iter_mut().for_each(|engine| engine.play(m));
        game.play(m);
    }

    Ok(game)
}
