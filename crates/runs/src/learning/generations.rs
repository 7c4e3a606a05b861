//! The steps of `assay train --self-play`: each plays a fixed number of games, and trains a network on the latest.

use std::path::PathBuf;

use anyhow::Result;
use assay_harness::game::clock::Limits;
use assay_harness::players::spec::Options;
use assay_rules::Variant;
use assay_train::{Data, Labels, SelfPlay, Training};

use super::journal::{Gain, Lesson, Step};
use super::{News, Run, gate};

/// The gate's searches end at this many times the nodes past which those that make the data start no new depth.
const GATE_NODES: u64 = 5;
/// A search that is cut off sooner than this may not have seen every move.
const LEAST_GATE_NODES: u64 = 300;

/// A course of so many like steps.
#[derive(Clone, Debug)]
pub struct Generations {
    pub generations: usize,
    /// New games in each generation.
    pub games: u32,
    pub nodes: u64,
    /// How many of the latest data sets a candidate learns from.
    pub window: usize,
    /// Data sets that count as older than the first generation's.
    pub earlier_data: Vec<PathBuf>,
    pub labels: Labels,
    /// Its `from` is the first champion if it is for the variant; otherwise that is the engine as it comes.
    pub training: Training,
}

impl Generations {
    /// What a journal knows its settings by.
    pub(super) fn describe(&self, variant: &Variant) -> Result<String> {
        let Generations { games, nodes, window, earlier_data, labels, training, .. } = self;
        Ok(format!(
            "{}, {games} games, {nodes} nodes, window {window}, {} earlier data sets, score weight {}, {}",
            variant.definition(),
            earlier_data.len(),
            labels.describe(),
            training.describe(training.first_network()?.as_ref()),
        ))
    }

    pub(super) fn step_after(&self, finished: usize) -> Option<Step> {
        let step = Step { number: finished + 1, lesson: Lesson::Generation, ..Step::default() };
        (finished < self.generations).then_some(step)
    }
}

fn playing_with(network: Option<PathBuf>) -> Options {
    Vec::from_iter(network.map(|path| ("NNModelPath".to_owned(), path.to_string_lossy().into_owned())))
}

impl Run<'_> {
    /// The positions that its candidate learned from, its gate, and whether it passed.
    pub(super) fn take_generation(&mut self, course: &Generations, step: Step) -> Result<(u64, Gain, bool)> {
        let variant = self.plan.variant;
        let number = step.number;
        let champion = match self.journal.champion() {
            Some(champion) => Some(self.file(champion, "net")),
            None if course.training.first_network()?.is_some_and(|first| first.is_for(variant)) => {
                course.training.from.clone()
            }
            None => None,
        };

        let stage = format!("{step}: self-play");
        let games = SelfPlay {
            variant,
            games: course.games,
            nodes: course.nodes,
            seed: self.seed(number, 0),
            options: playing_with(champion.clone()),
            shard: (1, 1),
            only_quiet: true,
            workers: self.plan.workers,
            time: None,
        };
        games.run(&self.file(number, "data"), |totals| {
            (self.tell)(News::Progress { stage: &stage, unit: "games", done: totals.games, total: course.games.into() })
        })?;

        let mut sets = course.earlier_data.clone();
        sets.extend((1..=number).map(|number| self.file(number, "data")));
        let data = Data::open(&sets[sets.len().saturating_sub(course.window)..], course.labels)?;
        // A rejected candidate has still learned from more games than the champion, so the next starts from it.
        let from = if number > 1 { Some(self.file(number - 1, "net")) } else { course.training.from.clone() };
        let network =
            self.fit(step, &Training { from, seed: self.seed(number, 1), ..course.training.clone() }, &data)?;

        let players = [playing_with(Some(network)), playing_with(champion)];
        let limits = Limits::new(None, Some(course.nodes.saturating_mul(GATE_NODES).max(LEAST_GATE_NODES)), None)?;
        let conditions = gate::conditions(&self.plan.engine, variant, players, limits, self.seed(number, 2))?;
        let (tally, verdict) = self.play_gate(step, conditions, gate::MAX_PAIRS)?;
        Ok((data.training_positions(), self.gain(&tally), verdict == Some(true)))
    }
}
