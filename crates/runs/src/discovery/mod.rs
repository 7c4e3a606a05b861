//! Discoveries: new features that a search finds, and the games that prove them.

mod config;
mod plan;
mod report;
mod search;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use assay_common::files::Lock;
use assay_harness::plan::{Conditions, Listener};
use assay_harness::players::spec::EngineSpec;
use assay_harness::record::RunFolder;
use assay_harness::runner::Session;
use assay_rules::Variant;
pub use config::DiscoveryConfig;
pub(crate) use plan::EFFECT_NODES;
pub use plan::Proof;
pub(crate) use report::Principle;
use search::{Searched, Searching};

use crate::settings::HasCommon;
use crate::{About, Kind, Report, Site, settings};

/// A busy machine keeps a process waiting for longer than a fast clock has left, and that says nothing of the player.
const TIME_MARGIN: Duration = Duration::from_millis(250);
const OPTIONS: [(&str, &str); 2] = [("Hash", "1"), ("Move Overhead", "5")];

/// A discovery whose settings have been checked.
pub struct Discovery {
    config: DiscoveryConfig,
    folder: RunFolder,
    conditions: Conditions,
    players: Vec<Arc<EngineSpec>>,
    /// Once the search is over.
    searched: OnceLock<Searched>,
}

impl Discovery {
    fn variant(&self) -> &'static Variant {
        self.conditions.variant
    }

    fn seed(&self) -> u64 {
        self.conditions.openings.seed()
    }

    /// What tells this search, and its games, from those of another budget in the same folder.
    fn budget(&self) -> String {
        format!("{}-minutes", self.config.minutes.unwrap_or_default())
    }

    fn search_folder(&self) -> PathBuf {
        self.folder.path.join(search::FOLDERS[1]).join(self.budget())
    }
}

impl Kind for Discovery {
    type Config = DiscoveryConfig;

    const ABOUT: About = About {
        noun: "discovery",
        settings: "discover.toml",
        verb: Some("discover"),
        growing: &["games", "effect_games", "minutes"],
        outputs: &[search::FEATURES, search::WEIGHTS, search::BASELINE],
        marks: &["minutes", "max_features", "effect_games", "pgn"],
    };

    fn new(config: DiscoveryConfig, site: Site, _: &mut Listener) -> Result<Discovery> {
        let config = config.resolve()?;
        let mut engine = config.common().engine_spec(&site.catalogue.command)?.with_margin(TIME_MARGIN);
        engine.options.extend(OPTIONS.map(|(name, value)| (name.into(), value.into())));
        let mut conditions = config.common().conditions("assay discovery", vec![Arc::new(engine.clone())])?;
        conditions.style.nodes = false;

        let stem = site.runs.join(format!("{}-discover", conditions.variant.name()));
        let folder = Discovery::ABOUT.folder(&config, &stem, settings::portable)?;
        let mut run = Discovery { config, folder, conditions, players: Vec::new(), searched: OnceLock::new() };
        run.players = run.players(&engine)?;
        run.searched = Searched::stored(&run.search_folder())?.map(OnceLock::from).unwrap_or_default();
        Ok(run)
    }

    fn config(&self) -> &DiscoveryConfig {
        &self.config
    }

    fn folder(&self) -> &RunFolder {
        &self.folder
    }

    fn prepare(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        if self.searched.get().is_some() {
            return Ok(());
        }

        if !self.folder.exists() {
            for folder in search::FOLDERS {
                self.folder.outputs().check_folder(folder)?;
            }
        }
        self.folder.claim(self.variant())?;
        self.folder.outputs().adopt(&search::FOLDERS)?;
        let _lock = Lock::of_file(&self.folder.path.join(search::FOLDERS[0]))?;
        Searching { run: self, session, listener: &mut |event| listener(event) }.run()?;

        let searched = Searched::stored(&self.search_folder())?.context("the search has left nothing")?;
        self.searched.get_or_init(|| searched);
        Ok(())
    }

    fn write(&self, proof: Proof, out: &Path) -> Result<Report> {
        report::write(self, &proof, out)
    }
}
