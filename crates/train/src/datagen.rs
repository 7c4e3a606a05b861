//! Data from seeded self-play.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use assay_common::files;
use assay_engine::{Engine, STACK_BYTES};
use assay_rules::Variant;

use crate::dataset::{FILES_MARK, Record, Writer};
use crate::self_play::Conditions;

/// However short the time, there are games enough to hold some out for validation.
const LEAST_GAMES: u32 = 200;

/// What a data set holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub games: u64,
    pub positions: u64,
}

impl Totals {
    pub(crate) fn add(&mut self, record: &Record) {
        self.games += 1;
        self.positions += record.positions();
    }
}

/// Engine options, and the contents of the files that they name, as the end of a recipe.
pub(crate) fn described(options: &[(String, String)]) -> Result<String> {
    let mut text: String = options.iter().map(|(name, value)| format!(", {name}={value}")).collect();
    let files = options.iter().map(|option| Path::new(&option.1)).filter(|path| path.is_file());
    let hashes = files.map(|path| Ok(format!(" {}", files::content_hash(path)?))).collect::<Result<String>>()?;
    if !hashes.is_empty() {
        text += &format!("{FILES_MARK}{hashes}");
    }
    Ok(text)
}

/// A plan for self-play. Each game follows from the plan and its number alone.
#[derive(Clone, Debug)]
pub struct SelfPlay {
    pub variant: &'static Variant,
    pub games: u32,
    pub nodes: u64,
    pub seed: u64,
    /// Engine options, by their UCI names.
    pub options: Vec<(String, String)>,
    /// This share's number, from 1, and the number of shares.
    pub shard: (u32, u32),
    pub only_quiet: bool,
    pub workers: usize,
    /// After this long no more games are begun.
    pub time: Option<Duration>,
}

impl SelfPlay {
    /// The most games of one data set.
    pub const MAX_GAMES: u32 = 1_000_000_000;

    /// How many of the games are this shard's.
    pub fn share(&self) -> u64 {
        u64::from((self.games + self.shard.1 - self.shard.0) / self.shard.1)
    }

    /// The command that makes these games, but for its shard, workers and output.
    pub fn command(&self) -> Vec<String> {
        let mut words = vec![
            "datagen".to_owned(),
            format!("--variant={}", self.variant.definition()),
            format!("--games={}", self.games),
            format!("--nodes={}", self.nodes),
            format!("--seed={}", self.seed),
        ];
        words.extend(self.options.iter().map(|(name, value)| format!("--option={name}={value}")));
        words.extend(self.time.map(|time| format!("--minutes={}", time.as_secs_f64() / 60.0)));
        if !self.only_quiet {
            words.push("--all-positions".into());
        }
        words
    }

    /// Plays the games that the file lacks. `progress` hears of each.
    pub fn run(&self, path: &Path, mut progress: impl FnMut(Totals)) -> Result<Totals> {
        let conditions =
            &Conditions { variant: self.variant, nodes: self.nodes, seed: self.seed, only_quiet: self.only_quiet };
        let engines: Vec<Engine> =
            (0..self.workers).map(|_| conditions.engine(&self.options)).collect::<Result<_>>()?;
        let options = described(&self.options)?;
        let recipe =
            format!("self-play, {} nodes, seed {}, only quiet {}{options}", self.nodes, self.seed, self.only_quiet);
        let mut totals = Totals::default();
        let mut done = HashSet::new();
        let mut writer = Writer::open(path, self.variant, &recipe, |record| {
            totals.add(&record);
            done.insert(record.number);
        })?;

        progress(totals);
        let next = &AtomicU32::new(self.shard.0 - 1);
        let is_lacking = |number: &u32| !done.contains(number);
        let started = Instant::now();
        let is_in_time = |number: u32| number < LEAST_GAMES || self.time.is_none_or(|time| started.elapsed() < time);
        std::thread::scope(|scope| {
            let (sender, records) = std::sync::mpsc::sync_channel::<Record>(64);

            for mut engine in engines {
                let sender = sender.clone();
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let numbers = std::iter::repeat_with(|| next.fetch_add(self.shard.1, Relaxed))
                        .take_while(|&number| number < self.games && is_in_time(number));
                    // Sending fails once the writer has given up.
                    numbers.filter(is_lacking).all(|number| sender.send(conditions.play(&mut engine, number)).is_ok())
                })?;
            }

            drop(sender);
            // Games are written in the order of their numbers, so the file is the same for any number of workers.
            let share = (self.shard.0 - 1..self.games).step_by(self.shard.1 as usize);
            let mut due = share.filter(is_lacking).peekable();
            let mut waiting = HashMap::new();

            for record in records {
                waiting.insert(record.number, record);
                while let Some(record) = due.peek().and_then(|number| waiting.remove(number)) {
                    due.next();
                    writer.append(&record)?;
                    totals.add(&record);
                    progress(totals);
                }
            }

            Ok(totals)
        })
    }
}
