//! Labelled games that are kept in memory, for fits that take seconds.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use assay_engine::STACK_BYTES;
use assay_rules::{Position, Variant};

use crate::dataset::{Reader, Record};
use crate::self_play::Conditions;
use crate::{Data, Labels};

/// A position, and the score from 0 to 1 that the side to move should expect.
pub struct Lesson<'a> {
    /// The place of its game among all.
    pub game: usize,
    pub position: &'a Position,
    pub target: f32,
}

/// Some games of one variant.
pub struct Lessons {
    pub(crate) variant: &'static Variant,
    pub(crate) labels: Labels,
    pub(crate) records: Vec<Record>,
    /// One labelled position in so many is given.
    thinning: usize,
}

/// Whether positions in which a capture is due are left out. Where captures are forced, a search must judge those too.
pub fn wants_quiet(variant: &Variant) -> bool {
    !(variant.captures_are_forced() && variant.pieces_are_a_burden())
}

/// Runs jobs on some threads, each of which has a state of its own, and gives the results in the jobs' order. After
/// `is_stopped` no more are begun.
pub(crate) fn in_parallel<S: Send, T: Send>(
    states: Vec<S>,
    jobs: Range<u32>,
    is_stopped: &(dyn Fn() -> bool + Sync),
    work: impl Fn(&mut S, u32) -> T + Sync,
) -> Result<Vec<T>> {
    let next = AtomicU32::new(jobs.start);
    let (sender, results) = std::sync::mpsc::channel();
    std::thread::scope(|scope| -> Result<()> {
        for mut state in states {
            let (sender, next, work, end) = (sender.clone(), &next, &work, jobs.end);
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                while !is_stopped() {
                    let job = next.fetch_add(1, Relaxed);
                    if job >= end || sender.send((job, work(&mut state, job))).is_err() {
                        break;
                    }
                }
            })?;
        }
        Ok(())
    })?;

    let mut results: Vec<(u32, T)> = results.try_iter().collect();
    results.sort_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}

impl Lessons {
    /// None yet.
    pub(crate) fn new(variant: &'static Variant, labels: Labels) -> Lessons {
        Lessons { variant, labels, records: Vec::new(), thinning: 1 }
    }

    /// Games from all over some data, with about so many positions at most. Many games tell more than long ones, so
    /// they are thinned out first.
    pub fn sample(data: &Data, most_positions: u64) -> Result<Lessons> {
        const MOST_THINNING: u64 = 6;
        let excess = data.training_positions().div_ceil(most_positions).max(1);
        let thinning = excess.min(MOST_THINNING);
        let mut lessons = Lessons { thinning: thinning as usize, ..Lessons::new(data.variant, data.labels) };

        let mut read = 0u64;
        for path in &data.paths {
            let mut reader = Reader::open(path)?;
            while let Some(record) = reader.next_record()? {
                read += 1;
                if read.is_multiple_of(excess.div_ceil(thinning)) {
                    lessons.records.push(record);
                }
            }
        }
        Ok(lessons)
    }

    pub fn games(&self) -> usize {
        self.records.len()
    }

    /// Adds games of the engine with these options against itself. They are the same for any number of workers.
    pub(crate) fn play(
        &mut self,
        options: &[(String, String)],
        (games, nodes, seed): (u32, u64, u64),
        workers: usize,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> Result<()> {
        let conditions = Conditions { variant: self.variant, nodes, seed, only_quiet: wants_quiet(self.variant) };
        let engines = (0..workers).map(|_| conditions.engine(options)).collect::<Result<_>>()?;
        let first = self.records.len() as u32;
        let play = |engine: &mut _, number| conditions.play(engine, number);
        self.records.extend(in_parallel(engines, first..first + games, is_stopped, play)?);
        Ok(())
    }

    /// Gives `take` each labelled position of some games.
    pub fn each(&self, games: Range<usize>, mut take: impl FnMut(Lesson)) {
        for (record, game) in self.records[games.clone()].iter().zip(games) {
            let mut positions = Vec::with_capacity(record.plies.len());
            let mut position = record.start;
            for &(played, _) in &record.plies {
                positions.push(position);
                if !position.is_candidate(played) || !position.make(played) {
                    break;
                }
            }

            let turns = Vec::from_iter(positions.iter().map(Position::turn));
            let labelled = positions.iter().zip(self.labels.of(record, &turns));
            let labelled = labelled.filter_map(|(position, label)| Some((position, label?)));
            for (position, target) in labelled.skip(game % self.thinning).step_by(self.thinning) {
                take(Lesson { game, position, target });
            }
        }
    }
}
