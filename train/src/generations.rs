//! Learning by self-play: generate games, train a candidate, gate it against the champion, promote it, repeat.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use assay_engine::Network;
use assay_harness::RunEvent;
use assay_harness::lab::Limits;
use assay_rules::{Rng, Variant};
use assay_stats::Scores;
use serde::{Deserialize, Serialize};

use crate::{Data, Epoch, SelfPlay, Training, gate};

const FORMAT: u32 = 1;
/// The gate's searches end at this many times the nodes past which those that make the data start no new depth.
const GATE_NODES: u64 = 5;
/// A search that is cut off sooner than this may not have seen every move.
const LEAST_GATE_NODES: u64 = 300;

/// A plan for learning by self-play.
#[derive(Clone, Debug)]
pub struct Generations {
    /// The program and arguments of the engine that plays the gates.
    pub engine: (PathBuf, Vec<String>),
    pub variant: &'static Variant,
    pub generations: u32,
    /// New games in each generation.
    pub games: u32,
    pub nodes: u64,
    /// How many of the latest data sets a candidate learns from.
    pub window: usize,
    /// Data sets that count as older than the first generation's.
    pub earlier_data: Vec<PathBuf>,
    pub labels: crate::Labels,
    /// Its `from` is the first champion if it is for the variant; otherwise that is the engine as it comes.
    pub training: Training,
}

/// What became of one generation's candidate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gated {
    generation: u32,
    /// Its pairs of games against the champion, by its half points.
    pentanomial: [u64; 5],
    promoted: bool,
}

impl std::fmt::Display for Gated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let scores = Scores::pairs(self.pentanomial);
        let games = 2 * self.pentanomial.iter().sum::<u64>();
        write!(
            f,
            "generation {}: {} after {games} games",
            self.generation,
            ["rejected", "promoted"][usize::from(self.promoted)]
        )?;
        let measured = scores.elo().zip(scores.elo_margin());
        measured.map_or(Ok(()), |(elo, margin)| write!(f, ", {elo:+.0} ± {margin:.0} Elo against the champion"))
    }
}

/// News of the loop.
#[non_exhaustive]
pub enum Step {
    Games { generation: u32, done: u64, total: u64 },
    Positions { generation: u32, done: u64, total: u64 },
    Gate { generation: u32, done: u64, total: u64 },
    Epoch(Epoch),
    Gated(Gated),
    Warning(String),
}

#[derive(Serialize, Deserialize)]
struct Journal {
    format: u32,
    plan: String,
    generations: Vec<Gated>,
}

impl Generations {
    fn journal(&self, path: &Path) -> Result<Journal> {
        let Generations { games, nodes, window, earlier_data, training, .. } = self;
        let labels = self.labels.describe();
        let plan = format!(
            "{}, {games} games, {nodes} nodes, window {window}, {} earlier data sets, score weight {labels}, {}",
            self.variant.definition(),
            earlier_data.len(),
            training.describe(training.first_network()?.as_ref()),
        );
        if !path.exists() {
            return Ok(Journal { format: FORMAT, plan, generations: Vec::new() });
        }

        let journal: Journal = serde_json::from_str(&assay_files::read_file(path)?)?;
        ensure!(journal.format == FORMAT, "it has format {}, and this version reads format {FORMAT}", journal.format);
        ensure!(journal.plan == plan, "it belongs to other settings ({}); choose another --out", journal.plan);
        Ok(journal)
    }

    /// Runs the generations that the folder beside `out` lacks, and keeps the champion in `out`. Says whether there
    /// is one: a candidate that has passed its gate.
    pub fn run(&self, out: &Path, workers: usize, mut report: impl FnMut(Step) + Send) -> Result<bool> {
        let inputs: Vec<&Path> = self.earlier_data.iter().chain(&self.training.from).map(PathBuf::as_path).collect();
        assay_files::check_apart(&[out], &inputs)?;
        let (folder, output, _lock) =
            crate::steps::claim(out, "generations", "network of self-play", || Network::load(out).is_ok())?;
        let path = folder.join("journal.json");
        let file = |number: u32, kind: &str| folder.join(format!("{number}.{kind}"));
        let mut journal = self.journal(&path).with_context(|| format!("cannot resume from {}", path.display()))?;
        journal.generations.iter().for_each(|&gated| report(Step::Gated(gated)));
        let options = |network: Option<PathBuf>| {
            Vec::from_iter(network.map(|path| ("NNModelPath".to_owned(), path.to_string_lossy().into_owned())))
        };

        let is_champion = self.training.first_network()?.is_some_and(|network| network.is_for(self.variant));
        loop {
            assay_files::write_file(&path, serde_json::to_string_pretty(&journal)?)?;
            let promoted = journal.generations.iter().rfind(|gated| gated.promoted);
            let promoted = promoted.map(|gated| file(gated.generation, "net"));
            if let Some(network) = &promoted {
                output.write(Network::load(network).map_err(|error| anyhow!(error))?.to_bytes())?;
            }

            let generation = journal.generations.len() as u32 + 1;
            if generation > self.generations {
                return Ok(promoted.is_some());
            }

            let champion = options(promoted.or(self.training.from.clone().filter(|_| is_champion)));
            let seed = |job: u64| Rng::derive(&[self.training.seed, generation.into(), job]).next_u64() >> 32;
            let Generations { variant, games, nodes, .. } = *self;
            let options_now = champion.clone();
            SelfPlay {
                variant,
                games,
                nodes,
                seed: seed(0),
                options: options_now,
                shard: (1, 1),
                only_quiet: true,
                workers,
                time: None,
            }
            .run(&file(generation, "data"), |totals| {
                report(Step::Games { generation, done: totals.games, total: games.into() })
            })?;

            let sets: Vec<PathBuf> =
                self.earlier_data.iter().cloned().chain((1..=generation).map(|number| file(number, "data"))).collect();
            let data = Data::open(&sets[sets.len().saturating_sub(self.window)..], self.labels)?;
            // A rejected candidate has still learned from more games than the champion, so the next starts from it.
            let from = (generation > 1).then(|| file(generation - 1, "net")).or(self.training.from.clone());
            let total = data.training_positions() * u64::from(self.training.epochs);
            Training { from, seed: seed(1), ..self.training.clone() }.run(
                &data,
                &file(generation, "net"),
                |done, epoch| report(epoch.map_or(Step::Positions { generation, done, total }, Step::Epoch)),
            )?;

            let players = [options(Some(file(generation, "net"))), champion];
            let limits = Limits::new(None, Some(nodes.saturating_mul(GATE_NODES).max(LEAST_GATE_NODES)), None)?;
            let gate = gate::plan(gate::conditions(&self.engine, variant, players, limits, seed(2))?, gate::MAX_PAIRS)?;
            let listener = |event: RunEvent| match event {
                RunEvent::Standing { done, total, .. } => report(Step::Gate { generation, done, total }),
                RunEvent::Note(warning) => report(Step::Warning(warning)),
                _ => {}
            };

            let (tally, verdict) = gate::play(&gate, file(generation, "gate"), workers, listener)?;
            let pentanomial = tally.pentanomial;
            let promoted = verdict == Some(true);
            journal.generations.push(Gated { generation, pentanomial, promoted });
            report(Step::Gated(Gated { generation, pentanomial, promoted }));
        }
    }
}
