//! What is done on a host. It replays the plan up to the round that it is told, and gets ready for it or plays a part of it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};
use assay_common::{files, lock, text};
use serde::{Deserialize, Serialize};

use super::benches::{self, Counts};
use super::orders::{KIT, ORDERS, Orders, SOURCES, each_string, mirrored};
use crate::plan::{GameResult, Played, Round, Watcher};
use crate::players::spec::EngineSpec;
use crate::record::{Guest, Heading, Record, RunFolder};
use crate::runner::{Runner, cores};

/// What a host has found out about itself.
#[derive(Default, Serialize, Deserialize)]
struct Machine {
    sitting: u64,
    /// Its place among the hosts.
    host: usize,
    counts: Counts,
    /// What its clocks are multiplied by.
    pace: Option<f64>,
}

/// A host's answer, once it is ready.
#[derive(Serialize, Deserialize)]
pub(super) struct Readiness {
    pub(super) slots: usize,
    pub(super) pace: Option<f64>,
}

#[derive(Clone)]
pub enum Chore {
    /// As the host at this place in the list.
    GetReady(usize),
    /// These places of the round.
    Play(Range<u64>),
}

pub struct Errand {
    home: PathBuf,
    orders: Orders,
    chore: Chore,
    yardstick: EngineSpec,
    answer: Mutex<Option<String>>,
}

#[derive(Default)]
struct Games(String);

impl Watcher for Games {
    fn finished(&mut self, played: &Played, _: &GameResult) -> Result<()> {
        self.0 += &played.pgn;
        Ok(())
    }
}

impl Errand {
    const MACHINE: &str = "machine.json";

    /// Reads the orders in the working folder, and moves into the kit's copy of the submitting machine's.
    pub fn enter(chore: Chore, yardstick: EngineSpec) -> Result<Errand> {
        let home = std::env::current_dir()?;
        let kit = home.join(KIT);
        let orders: Orders =
            serde_json::from_str(&files::read_file(&kit.join(ORDERS))?).context("its assay is of another version")?;
        std::env::set_current_dir(mirrored(&kit, &orders.working_folder))?;

        if let Chore::GetReady(host) = chore {
            ensure!(host < orders.hosts.len(), "the orders have no such host");
            let mut settings: toml::Value = toml::from_str(&orders.settings)?;
            each_string(&mut settings, &mut Vec::new(), &mut |_, text| {
                if orders.paths.contains(text) {
                    *text = mirrored(&kit, Path::new(text)).to_string_lossy().into();
                }
            });
            files::write_file(&mirrored(&kit, &orders.settings_file), toml::to_string(&settings)?)?;
        }
        Ok(Errand { home, orders, chore, yardstick, answer: Mutex::default() })
    }

    /// The run's folder on this host.
    pub fn folder(&self) -> PathBuf {
        mirrored(&self.home.join(KIT), self.orders.settings_file.parent().unwrap_or(Path::new("")))
    }

    pub(in crate::runner) fn sources(&self) -> PathBuf {
        self.home.join(KIT).join(SOURCES)
    }

    /// The games so far, which it only reads.
    pub fn record(&self, folder: &RunFolder) -> Result<Record> {
        let mut record = folder.read()?;
        record.revision = None;
        record.seed = Some(self.orders.seed);
        Ok(record)
    }

    pub(in crate::runner) fn round(&self) -> u64 {
        self.orders.round
    }

    /// What goes back: its games, or that it is ready.
    pub fn answer(&self) -> Result<String> {
        lock(&self.answer).take().context("the plan did not come to the same round there")
    }

    fn machine(&self) -> Machine {
        let text = files::read_file(&self.home.join(Errand::MACHINE)).unwrap_or_default();
        let stored =
            serde_json::from_str::<Machine>(&text).ok().filter(|machine| machine.sitting == self.orders.sitting);
        stored.unwrap_or(Machine { sitting: self.orders.sitting, ..Machine::default() })
    }

    pub(in crate::runner) fn pace(&self) -> Option<f64> {
        self.machine().pace
    }
}

impl Runner<'_> {
    /// Fails unless a player here is the one that the submitting machine has.
    fn check_same_player(&mut self, errand: &Errand, engine: &Arc<EngineSpec>, counts: &mut Counts) -> Result<()> {
        let (name, stop) = (&engine.name, &self.session.stop);
        let known = errand.orders.players.iter().find(|known| known.name == *name);
        let known = known.with_context(|| format!("the plan has another player there, {name}"))?;
        let changes = engine.identify(stop, &mut drop)?.changes_since(&known.identity, true);
        ensure!(changes.is_empty(), "{name} differs there in {}", text::listed(&changes));

        if let Some(wanted) = known.bench {
            match counts.of(engine, 1, stop)? {
                Some(count) if count == wanted => {}
                Some(count) => bail!("its build of {name} has a bench of {count}, and this machine's has {wanted}"),
                None => bail!("its build of {name} has no bench, and this machine's has {wanted}"),
            }
        } else if engine.source.is_none() {
            let own = &self.inspect(engine)?.name;
            ensure!(*own == known.engine, "{name} is {own} there, and {} here", known.engine);
        }
        Ok(())
    }

    fn get_ready(&mut self, errand: &Errand, round: &dyn Round, host: usize) -> Result<String> {
        let mut players = self.gather(round.engines())?;
        self.conditions.builds.as_ref().map_or(Ok(()), |builds| builds.keep())?;
        let usual = (cores::every_core() / cores::per_game(&players)).max(1);
        let slots = errand.orders.hosts[host].1.unwrap_or(usual);

        let mut machine = Machine { host, ..errand.machine() };
        players.extend(self.conditions.judge.clone());
        let checked = players.iter().try_for_each(|engine| self.check_same_player(errand, engine, &mut machine.counts));
        if let (Ok(()), Some(wanted), None) = (&checked, &errand.orders.speed, machine.pace) {
            let player = players.iter().find(|engine| Some(&engine.name) == wanted.player.as_ref());
            let speed = benches::speed(player.map_or(&errand.yardstick, Arc::as_ref), slots, &self.session.stop)?;
            machine.pace = Some(wanted.nodes_per_second / speed.context("its bench gave no speed")?);
        }

        files::write_file(&errand.home.join(Errand::MACHINE), serde_json::to_string(&machine)?)?;
        checked?;
        Ok(serde_json::to_string(&Readiness { slots, pace: machine.pace })?)
    }

    fn play_job(&mut self, errand: &Errand, round: &dyn Round, places: Range<u64>) -> Result<String> {
        let players = self.players_of(round.engines());
        for engine in players.iter().chain(&self.conditions.judge) {
            engine.identify(&self.session.stop, &mut drop)?;
        }

        let numbers = round.numbers();
        ensure!(places.end <= numbers.count(), "the round is shorter there");
        let missing = Vec::from_iter(places.filter(|&place| !self.record.results.has(numbers.get(place))));
        let identities = errand.orders.players.iter().map(|known| (known.name.clone(), known.identity.clone()));
        let guest = Guest {
            host: errand.orders.hosts[errand.machine().host].0.clone(),
            pace: errand.pace(),
            identities: HashMap::from_iter(identities),
        };

        let heading = Heading { run: self.record.run.clone(), conditions: self.conditions, guest: Some(guest) };
        let mut games = Games::default();
        self.pool.play(round, missing.iter().copied(), missing.len() as u64, &heading, &mut games)?;
        ensure!(!self.session.stop.is_requested(), "it was stopped");
        Ok(games.0)
    }

    pub(in crate::runner) fn run_errand(&mut self, errand: &Errand, round: &dyn Round) -> Result<()> {
        let answer = match errand.chore.clone() {
            Chore::GetReady(host) => self.get_ready(errand, round, host)?,
            Chore::Play(places) => self.play_job(errand, round, places)?,
        };
        *lock(&errand.answer) = Some(answer);
        Ok(())
    }
}
