//! Data sets as a shuffled stream of labelled positions, in memory that does not grow with them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_common::files::Lock;
use assay_common::{Rng, files};
use assay_rules::board::{Board, Classic};
use assay_rules::{Move, Position, Variant};

use crate::Labels;
use crate::dataset::{Reader, Record, SKIP};

/// One game in this many is held out for validation.
const VALIDATION_SHARE: usize = 20;
/// Positions that are mixed before any is handed out.
const SHUFFLE_SAMPLES: usize = 1 << 17;

/// A position, and the score that the side to move should expect, from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) position: Position,
    pub(crate) played: Move,
    pub(crate) target: f32,
}

/// A position and its move while they wait to be shuffled. A classic board takes a fifth of the room that any position has.
enum Waiting {
    Classic(Board<Classic>, Move),
    Fairy(Box<Position>, Move),
}

impl Waiting {
    fn new(position: &Position, played: Move) -> Waiting {
        match position.classic() {
            Some(&board) => Waiting::Classic(board, played),
            None => Waiting::Fairy(Box::new(*position), played),
        }
    }

    fn into_sample(self, target: f32) -> Sample {
        match self {
            Waiting::Classic(board, played) => Sample { position: board.into(), played, target },
            Waiting::Fairy(position, played) => Sample { position: *position, played, target },
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Split {
    Training,
    Validation,
}

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The cross-entropy of a prediction, given as a logit.
pub(crate) fn loss(logit: f32, target: f32) -> f32 {
    logit.max(0.0) - logit * target + (-logit.abs()).exp().ln_1p()
}

/// Some data sets of one variant.
pub struct Data {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) variant: &'static Variant,
    pub(crate) labels: Labels,
    /// In the training and the validation split.
    pub(crate) positions: [u64; 2],
}

/// The split is by game, so that no position is validated on its neighbour.
fn split_of(record: &Record) -> Split {
    let held_out = Rng::derive(&[record.number.into(), record.start.key()]).below(VALIDATION_SHARE) == 0;
    if held_out { Split::Validation } else { Split::Training }
}

impl Data {
    /// Takes the lock on an output that is made from the data. Neither it nor its `companions`, which are named by
    /// added extensions, may be one of the data sets or `other_input`.
    pub fn lock_output(&self, out: &Path, companions: &[&str], other_input: Option<&Path>) -> Result<Lock> {
        let companions: Vec<PathBuf> = companions.iter().map(|extension| out.with_added_extension(extension)).collect();
        let outputs: Vec<&Path> = companions.iter().map(PathBuf::as_path).chain([out]).collect();
        let inputs: Vec<&Path> = self.paths.iter().map(PathBuf::as_path).chain(other_input).collect();
        files::check_apart(&outputs, &inputs)?;
        crate::dataset::check_is_none(out)?;
        Ok(Lock::of_file(out)?)
    }

    /// Checks the files and counts their positions.
    pub fn open(paths: &[PathBuf], labels: Labels) -> Result<Data> {
        labels.check()?;
        let variant = Reader::open(paths.first().context("no data set was named")?)?.variant;
        let mut positions = [0; 2];
        for path in paths {
            let mut reader = Reader::open(path)?;
            let found = reader.variant.uci_name();
            let wanted = variant.uci_name();
            ensure!(
                found == wanted && reader.variant.rule_file() == variant.rule_file(),
                "{} holds {found} games, and {} holds {wanted} games by other rules",
                path.display(),
                paths[0].display()
            );

            while let Some(record) = reader.next_record()? {
                positions[split_of(&record) as usize] += record.positions();
            }
        }

        ensure!(
            !positions.contains(&0),
            "the data has too few games with positions to hold some out for validation; a hundred or more are needed, and \
             --all-positions where most moves capture"
        );
        Ok(Data { paths: paths.to_vec(), variant, labels, positions })
    }

    /// The variant of the games.
    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    /// The positions that are trained on.
    pub fn training_positions(&self) -> u64 {
        self.positions[Split::Training as usize]
    }

    /// Hands one split to `take` in batches, in an order that `seed` decides.
    pub(crate) fn batches(&self, split: Split, size: usize, seed: u64, mut take: impl FnMut(&[Sample])) -> Result<()> {
        let mut rng = Rng::new(seed);
        let open = |path: &PathBuf| Ok((Reader::open(path)?, path.metadata()?.len().div_ceil(1 << 10) as u32));
        let mut readers: Vec<(Reader, u32)> = self.paths.iter().map(open).collect::<Result<_>>()?;
        let mut pool = Vec::with_capacity(SHUFFLE_SAMPLES);
        let mut batch = Vec::with_capacity(size);
        let mut emit = |(sample, target): (Waiting, f32)| {
            batch.push(sample.into_sample(target));
            if batch.len() == size {
                take(&batch);
                batch.clear();
            }
        };

        // Files are read side by side, each at the pace that makes them end together.
        let mut paces: Vec<(usize, u32)> = readers.iter().map(|reader| reader.1).enumerate().collect();
        while let Some(index) = rng.choose_weighted(&paces) {
            match readers[index].0.next_record()? {
                None => paces[index].1 = 0,
                Some(record) if split_of(&record) != split => {}
                Some(record) => self
                    .unpack(&record, |sample| match pool.len() {
                        SHUFFLE_SAMPLES => emit(std::mem::replace(&mut pool[rng.below(SHUFFLE_SAMPLES)], sample)),
                        _ => pool.push(sample),
                    })
                    .with_context(|| {
                        format!("{}: game {} has an illegal move", self.paths[index].display(), record.number)
                    })?,
            }
        }

        rng.shuffle(&mut pool);
        for sample in pool {
            emit(sample);
        }
        if !batch.is_empty() {
            take(&batch);
        }

        Ok(())
    }

    fn unpack(&self, record: &Record, take: impl FnMut((Waiting, f32))) -> Option<()> {
        let mut position = record.start;
        let mut samples = Vec::with_capacity(record.plies.len());
        let mut turns = Vec::with_capacity(record.plies.len());
        for &(played, score) in &record.plies {
            position.is_candidate(played).then_some(())?;
            turns.push(position.turn());
            if score != SKIP {
                samples.push(Waiting::new(&position, played));
            }
            position.make(played).then_some(())?;
        }

        samples.into_iter().zip(self.labels.of(record, &turns).into_iter().flatten()).for_each(take);
        Some(())
    }
}
