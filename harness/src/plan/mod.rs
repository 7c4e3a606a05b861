//! What a plan is. It says which games come next, given the results so far, and when to stop. It starts no process and
//! opens no file, so it can as well be replayed against a record or run against a simulation.

mod batch;
mod course;
mod outlook;
mod pairing;
mod pairs;
mod result;
mod tally;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use assay_common::text;
use assay_rules::{Game, Position, Variant};
pub use batch::Batch;
pub use course::{Course, LEAD};
pub use outlook::{Outlook, Reading};
pub use pairing::{Exploration, Opening, Pairing, Played, Player, Postmortem, Style};
pub use pairs::{Pairs, Stage};
pub use result::GameResult;
pub use tally::PairTally;

use crate::builds::Builds;
use crate::game::adjudication::Adjudication;
use crate::game::openings::Openings;
use crate::game::scrutiny::Scrutiny;
use crate::players::spec::EngineSpec;

/// A book of fewer openings than this is no fair sample of a variant.
const FEW_OPENINGS: u64 = 20;

/// The most games in one round.
pub const MAX_GAMES: u64 = 100_000_000;

/// A question that games answer.
pub trait Plan {
    /// The answer.
    type Findings;

    fn conditions(&self) -> &Conditions;

    /// Yields its rounds, one after another. A round must follow from the settings and the earlier rounds' results
    /// alone, because a run is resumed by calling this again: the rounds that the record has are over at once.
    fn play(&self, rounds: &mut dyn Rounds) -> Result<Self::Findings, Halt>;

    /// Whether no extension and no look at a fault can ever need its engines again.
    fn is_done_with_engines(&self, _findings: &Self::Findings) -> bool {
        false
    }
}

/// What holds for all games of a plan.
pub struct Conditions {
    pub variant: &'static Variant,
    /// The players that are known from the start. They are checked before anything is written.
    pub engines: Vec<Arc<EngineSpec>>,
    pub openings: Openings,
    /// A position like those that the engines will get.
    pub start: Position,
    pub adjudication: Adjudication,
    /// The engine whose scores the adjudication goes by, in place of the players' own.
    pub judge: Option<Arc<EngineSpec>>,
    /// Where the players come from, if they are built.
    pub builds: Option<Arc<Builds>>,
    pub scrutiny: Scrutiny,
    pub style: Style,
    /// However many games an engine fails, the run goes on.
    pub bears_faults: bool,
    /// The most processes that a worker keeps between games.
    pub kept_engines: usize,
}

impl Conditions {
    /// Games without adjudication, under the name of an event.
    pub fn new(event: &str, engines: Vec<Arc<EngineSpec>>, openings: Openings) -> Conditions {
        let is_timed = engines.iter().any(|engine| engine.limits.is_timed());
        Conditions {
            variant: openings.variant(),
            start: Position::start(openings.variant()),
            adjudication: Adjudication::default(),
            judge: None,
            builds: None,
            scrutiny: Scrutiny::default(),
            style: Style { event: event.into(), site: "?".into(), times: is_timed, ..Style::default() },
            bears_faults: false,
            kept_engines: 2,
            engines,
            openings,
        }
    }

    pub fn has_neutral_judge(&self) -> bool {
        self.judge.is_some()
    }

    /// The variant and the limit, for a report's heading.
    pub fn describe(&self) -> String {
        let limit = self.engines.first().map(|engine| format!(", {}", engine.limits));
        format!("{}{}", self.variant.name(), limit.unwrap_or_default())
    }

    /// What a report should say about them.
    pub fn warnings(&self) -> Vec<String> {
        let left_out = self.openings.warning().map(|warning| format!("The run {warning}."));
        let few = self.openings.count().filter(|&count| count < FEW_OPENINGS).map(|count| {
            let openings = text::counted(count, "opening");
            format!("The book has only {openings}. The figures hold for those, and may not for the variant as a whole.")
        });
        left_out.into_iter().chain(few).collect()
    }
}

/// Why a plan cannot go on.
#[derive(Debug)]
pub enum Halt {
    /// A round lacks games that will not be played now: the run was stopped, or they are another shard's.
    Unfinished,
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Halt {
        Halt::Failed(error)
    }
}

/// The numbers of a round's games, by which the record knows them. No other game of the plan may have one of them.
pub enum Numbers<'a> {
    Range(Range<u64>),
    List(&'a [u64]),
}

impl Numbers<'_> {
    pub fn count(&self) -> u64 {
        match self {
            Numbers::Range(range) => range.end - range.start,
            Numbers::List(list) => list.len() as u64,
        }
    }

    pub fn get(&self, index: u64) -> u64 {
        match self {
            Numbers::Range(range) => range.start + index,
            Numbers::List(list) => list[index as usize],
        }
    }
}

/// Games that can be played in any order, by any worker or machine. An `index` is a place among them, from 0.
pub trait Round: Sync {
    /// Its name in progress lines.
    fn stage(&self) -> &str;

    fn numbers(&self) -> Numbers<'_>;

    /// The players in it that the conditions do not list.
    fn engines(&self) -> Vec<Arc<EngineSpec>> {
        Vec::new()
    }

    /// The pair that a game belongs to, from 0. Shards take pairs in turn.
    fn pair(&self, index: u64) -> u64 {
        index / 2
    }

    fn pairing(&self, index: u64) -> Result<Pairing>;
}

/// Follows a round game by game, and may end it early. Workers call it one at a time.
pub trait Watcher: Send {
    /// A game that the record had.
    fn recall(&mut self, _number: u64, _result: &GameResult) {}

    fn started(&mut self, _number: u64, _pairing: &Pairing) -> Result<()> {
        Ok(())
    }

    /// A game that has just been stored.
    fn finished(&mut self, _played: &Played, _result: &GameResult) -> Result<()> {
        Ok(())
    }

    /// Whether the rest of the round is not needed.
    fn is_decided(&self) -> bool {
        false
    }
}

impl Watcher for () {}

/// Where a plan hands in its rounds: the runner, or something that stands in for it.
pub trait Rounds {
    /// Returns once every game of the round has a result, or the watcher has had enough.
    fn play_watched(&mut self, round: &dyn Round, watcher: &mut dyn Watcher) -> Result<(), Halt>;

    /// Returns once every game of the round has a result.
    fn play(&mut self, round: &dyn Round) -> Result<(), Halt> {
        self.play_watched(round, &mut ())
    }

    fn result(&self, number: u64) -> Option<GameResult>;

    /// The results of a game and of the next, which is its twin.
    fn pair(&self, first: u64) -> Result<[GameResult; 2], Halt> {
        let both = self.result(first).zip(self.result(first + 1));
        both.map(<[GameResult; 2]>::from).ok_or(Halt::Unfinished)
    }

    /// Passes news on to the user.
    fn tell(&mut self, _event: RunEvent) {}

    /// Offers the figures that the plan follows. They are worked out only for one who draws their course.
    fn offer(&mut self, _readings: &dyn Fn() -> Vec<Reading>) {}
}

/// News of a run.
#[derive(Debug)]
pub enum RunEvent<'a> {
    /// `done` of a stage's games have been played.
    Progress { stage: &'a str, done: u64, total: u64 },
    /// A game has ended. The players are White and Black.
    Game { game: &'a Game, players: [&'a str; 2] },
    /// Something that the user should hear.
    Note(String),
    /// A step that needs no worry, such as a build or a verdict.
    Step(String),
    /// The games are over, and the report is being written.
    Reporting,
    /// How a stage of many rounds stands before its next, and the games that it has and is likely to need in all.
    Standing { stage: &'a str, line: String, done: u64, total: u64 },
}

/// What hears the news. Workers call it one at a time.
pub type Listener<'a> = dyn FnMut(RunEvent) + Send + 'a;
