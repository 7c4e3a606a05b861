//! Games of any engine against itself, from which a trainer's data is made.

mod config;
mod genfens;

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use assay_common::text::counted;
use assay_common::{Rng, files};
use assay_harness::plan::{
    Conditions, Halt, Listener, Numbers, Opening, Pairing, Plan, Player, Round, Rounds, RunEvent,
};
use assay_harness::record::RunFolder;
use assay_harness::runner::{Runner, Session};
use assay_render::Document;
use assay_rules::{Game, Position};
pub use config::DataConfig;

use crate::publish::FORMAT;
use crate::settings::HasCommon;
use crate::{About, Kind, Report, Site, settings};

const OPENINGS: &str = "genfens.epd";

/// A run for training data whose settings have been checked.
pub struct DataRun {
    config: DataConfig,
    /// The engine's own openings, once they have been made or read.
    fens: OnceLock<Vec<String>>,
    folder: RunFolder,
    conditions: Conditions,
}

impl DataRun {
    fn games(&self) -> u64 {
        self.config.games.unwrap_or_default()
    }

    /// Has the engine make the openings that the folder lacks.
    fn make_openings(&self, session: &Session, listener: &mut Listener) -> Result<Vec<String>> {
        let path = self.folder.path.join(OPENINGS);
        let stored = std::fs::read_to_string(&path).unwrap_or_default();
        let mut fens =
            Vec::from_iter(stored.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).map(String::from));
        fens.truncate(fens.len() - fens.len() % genfens::LOT as usize);
        if fens.len() as u64 >= self.games() {
            return Ok(fens);
        }

        self.folder.outputs().adopt(&[OPENINGS])?;
        let lines = |fens: &[String]| String::from_iter(fens.iter().map(|fen| format!("{fen}\n")));
        files::write_file(&path, lines(&fens))?;
        let mut file = files::open_to_append(&path, false)?;

        while (fens.len() as u64) < self.games() {
            listener(RunEvent::Progress { stage: "openings", done: fens.len() as u64, total: self.games() });
            let seed = (self.conditions.openings.seed() << 32) + fens.len() as u64;
            let lot = genfens::ask(&self.conditions.engines[0], genfens::LOT, seed, &session.stop)?;
            ensure!(
                lot.len() as u64 == genfens::LOT,
                "genfens gave {} of {} openings; --no-genfens plays random ones",
                lot.len(),
                genfens::LOT
            );
            for fen in &lot {
                Position::from_fen(self.conditions.variant, fen).context("an opening from genfens")?;
            }

            file.write_all(lines(&lot).as_bytes())?;
            fens.extend(lot);
        }
        Ok(fens)
    }
}

impl Round for DataRun {
    fn stage(&self) -> &str {
        "self-play"
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers::Range(1..self.games() + 1)
    }

    fn pairing(&self, index: u64) -> Result<Pairing> {
        let opening = match self.fens.get() {
            Some(fens) => Opening::Drafted(Box::new(Game::new(Position::from_fen(
                self.conditions.variant,
                &fens[index as usize],
            )?))),
            None => Opening::Book(index),
        };

        let mut rng = Rng::derive(&[self.conditions.openings.seed(), index]);
        let players = [(); 2].map(|()| Player::of(&self.conditions.engines[0]).jittered(&mut rng));
        Ok(Pairing { players, opening, round: index + 1, tags: Vec::new() })
    }
}

impl Plan for DataRun {
    type Findings = ();

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<(), Halt> {
        rounds.play(self)
    }
}

impl Kind for DataRun {
    type Config = DataConfig;

    const ABOUT: About = About {
        noun: "data run",
        settings: "datagen.toml",
        verb: Some("datagen"),
        growing: &["games"],
        outputs: &[OPENINGS],
        marks: &["genfens"],
    };

    fn new(config: DataConfig, site: Site, _: &mut Listener) -> Result<DataRun> {
        let mut config = config.resolve()?;
        let engine = Arc::new(config.common().engine_spec(&site.catalogue.command)?);
        if config.genfens.is_none() {
            config.genfens = Some(!genfens::ask(&engine, 1, 1, site.stop)?.is_empty());
        }

        let mut conditions = config.common().conditions("assay datagen", vec![engine])?;
        conditions.style.times = false;
        conditions.style.nodes = false;
        let stem = site.runs.join(format!("{}-data", conditions.variant.name()));
        let folder = DataRun::ABOUT.folder(&config, &stem, settings::portable)?;
        Ok(DataRun { config, fens: OnceLock::new(), folder, conditions })
    }

    fn config(&self) -> &DataConfig {
        &self.config
    }

    fn folder(&self) -> &RunFolder {
        &self.folder
    }

    fn prepare(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        if self.config.genfens == Some(true) {
            Runner::new(&self.conditions, session, &mut |event| listener(event)).enter(&self.folder)?;
            self.folder.claim(self.conditions.variant)?;
            let fens = self.make_openings(session, listener)?;
            self.fens.get_or_init(|| fens);
        }
        Ok(())
    }

    fn write(&self, (): (), out: &Path) -> Result<Report> {
        let warnings = [self.conditions.warnings(), self.folder.read()?.provenance.hosts.warnings()].concat();
        let source = if self.config.genfens == Some(true) { "its own genfens" } else { "random moves or the book" };
        let document = Document {
            title: format!("Self-play of {}", self.conditions.engines[0].name),
            subtitle: format!("{}, {}", counted(self.games(), "game"), self.conditions.describe()),
            conclusions: vec![format!("The openings are from {source}.")],
            warnings: warnings.clone(),
            ..Document::default()
        };
        let results = serde_json::json!({ "format": FORMAT, "games": self.games(), "genfens": self.config.genfens, "warnings": warnings });
        Report::write(out, &results, document, |_| Ok(()))
    }
}
