//! An old data set's positions, scored again by a newer engine.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use assay_common::files;
use assay_engine::{Engine, STACK_BYTES};
use rayon::prelude::*;

use crate::Totals;
use crate::datagen::described;
use crate::dataset::{Reader, Record, Writer};
use crate::self_play::Conditions;

/// The games that each worker scores between two writes.
const GAMES_AT_ONCE: usize = 16;

/// A plan for scoring a data set again. The games and their results stay as they are.
#[derive(Clone, Debug)]
pub struct Rescore {
    pub data: PathBuf,
    pub nodes: u64,
    /// Engine options, by their UCI names.
    pub options: Vec<(String, String)>,
    /// This share's number, from 1, and the number of shares.
    pub shard: (u32, u32),
    pub workers: usize,
}

fn is_legal(record: &Record) -> bool {
    let mut position = record.start;
    record.plies.iter().all(|&(m, _)| position.is_candidate(m) && position.make(m))
}

impl Rescore {
    /// Scores the games that the new file lacks. `progress` hears of each.
    pub fn run(&self, path: &Path, mut progress: impl FnMut(Totals)) -> Result<Totals> {
        let mut reader = Reader::open(&self.data)?;
        let conditions = Conditions { variant: reader.variant, nodes: self.nodes, seed: 0, only_quiet: false };
        let mut engines: Vec<Engine> =
            (0..self.workers).map(|_| conditions.engine(&self.options)).collect::<Result<_>>()?;
        let source = files::fingerprint(reader.recipe.as_bytes());
        let recipe = format!("data set {source:016x} scored again, {} nodes{}", self.nodes, described(&self.options)?);

        let mut totals = Totals::default();
        let mut done = HashSet::new();
        let mut writer = Writer::open(path, reader.variant, &recipe, |record| {
            totals.add(&record);
            done.insert(record.number);
        })?;

        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.workers).stack_size(STACK_BYTES).build()?;
        loop {
            let mut records = Vec::new();
            while records.len() < GAMES_AT_ONCE * self.workers
                && let Some(record) = reader.next_record()?
            {
                ensure!(
                    is_legal(&record),
                    "{} is damaged: game {} has an illegal move",
                    self.data.display(),
                    record.number
                );
                if record.number % self.shard.1 == self.shard.0 - 1 && !done.contains(&record.number) {
                    records.push(record);
                }
            }
            if records.is_empty() {
                return Ok(totals);
            }

            let shares = records.par_chunks_mut(GAMES_AT_ONCE).zip(&mut engines);
            pool.install(|| {
                shares.for_each(|(records, engine)| {
                    records.iter_mut().for_each(|record| conditions.rescore(engine, record))
                });
            });

            for record in &records {
                writer.append(record)?;
                totals.add(record);
                progress(totals);
            }
        }
    }
}
