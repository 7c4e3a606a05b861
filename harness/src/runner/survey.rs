//! Replaying a plan against its record, without playing, to learn how far it has come.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::plan::{GameResult, Halt, Numbers, Outlook, Plan, Reading, Round, Rounds, RunEvent, Watcher};
use crate::players::spec::EngineSpec;
use crate::record::Record;

/// The shard, from 1, that plays a game. The two games of a pair stay together.
pub(super) fn shard_of(round: &dyn Round, index: u64, shards: u32) -> u32 {
    (round.pair(index) % u64::from(shards)) as u32 + 1
}

/// Shows a watcher the games of a round that the record has, and gives their places in order.
pub(super) fn recall(record: &Record, round: &dyn Round, watcher: &mut dyn Watcher) -> Vec<u64> {
    let numbers = round.numbers();
    let stored = record.results.indices(&numbers);
    for number in stored.iter().map(|&index| numbers.get(index)) {
        if let Some(result) = record.results.get(number) {
            watcher.recall(number, &result);
        }
    }
    stored
}

/// What the numbers of a stage's games have in common.
fn stage_of(number: u64) -> u64 {
    number >> 32
}

/// Fails if settings that end a run sooner would leave out games that it has played.
pub(super) fn check_lowering<P: Plan>(plan: &P, record: &Record) -> Result<()> {
    let Some(key) = record.revision.as_ref().and_then(|revision| revision.lowered_key) else { return Ok(()) };
    let mut survey = Survey::new(record, 1);
    survey.findings(plan)?;

    let mut played = HashMap::<u64, u64>::new();
    for number in record.results.numbers() {
        *played.entry(stage_of(number)).or_default() += 1;
    }
    for (stage, played) in played {
        ensure!(
            survey.planned.get(&stage).is_none_or(|&planned| played <= planned),
            "{} has played {played} games of a stage, which is more than this {key} allows; raise it, or {}",
            record.place,
            record.fresh_start
        );
    }
    Ok(())
}

pub(super) struct Survey<'a> {
    record: &'a Record,
    shards: u32,
    /// How many rounds the plan has asked for.
    pub(super) rounds: u64,
    /// The shards that lack games of the last one.
    pub(super) lacking: BTreeSet<u32>,
    /// The players of the last one, beside those of the conditions.
    pub(super) engines: Vec<Arc<EngineSpec>>,
    /// The games that it has asked for, by [`stage_of`].
    planned: HashMap<u64, u64>,
    /// Kept only if it is asked for.
    outlook: Option<Outlook>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(record: &'a Record, shards: u32) -> Survey<'a> {
        Survey {
            record,
            shards,
            rounds: 0,
            lacking: BTreeSet::new(),
            engines: Vec::new(),
            planned: HashMap::new(),
            outlook: None,
        }
    }

    pub(super) fn findings<P: Plan>(&mut self, plan: &P) -> Result<Option<P::Findings>> {
        match plan.play(self) {
            Ok(findings) => Ok(Some(findings)),
            Err(Halt::Unfinished) => Ok(None),
            Err(Halt::Failed(error)) => Err(error),
        }
    }
}

impl Rounds for Survey<'_> {
    fn play_watched(&mut self, round: &dyn Round, watcher: &mut dyn Watcher) -> Result<(), Halt> {
        self.rounds += 1;
        self.engines = round.engines();
        match round.numbers() {
            Numbers::Range(range) => *self.planned.entry(stage_of(range.start)).or_default() += range.end - range.start,
            Numbers::List(list) => {
                for &number in list {
                    *self.planned.entry(stage_of(number)).or_default() += 1;
                }
            }
        }

        let stored = recall(self.record, round, watcher);
        if watcher.is_decided() {
            return Ok(());
        }

        self.tell(RunEvent::Progress {
            stage: round.stage(),
            done: stored.len() as u64,
            total: round.numbers().count(),
        });
        for index in (0..round.numbers().count()).filter(|index| stored.binary_search(index).is_err()) {
            self.lacking.insert(shard_of(round, index, self.shards));
            if self.lacking.len() == self.shards as usize {
                break;
            }
        }
        if self.lacking.is_empty() { Ok(()) } else { Err(Halt::Unfinished) }
    }

    fn result(&self, number: u64) -> Option<GameResult> {
        self.record.results.get(number)
    }

    fn tell(&mut self, event: RunEvent) {
        for outlook in self.outlook.iter_mut() {
            outlook.follow(&event);
        }
    }

    fn offer(&mut self, readings: &dyn Fn() -> Vec<Reading>) {
        for outlook in self.outlook.iter_mut() {
            outlook.readings.extend(readings());
        }
    }
}

/// How far a plan has come by its record.
pub fn outlook<P: Plan>(plan: &P, record: &Record) -> Result<Outlook> {
    let mut survey = Survey { outlook: Some(Outlook::default()), ..Survey::new(record, 1) };
    let is_whole = survey.findings(plan)?.is_some();

    let mut outlook = survey.outlook.unwrap_or_default();
    outlook.is_whole = is_whole;
    Ok(outlook)
}

/// A plan's findings, if the record has all its games.
pub fn survey<P: Plan>(plan: &P, record: &Record) -> Result<Option<P::Findings>> {
    Survey::new(record, 1).findings(plan)
}
