//! What a kind of run is. All that is done with one, from opening its folder to its report, is in [`crate::run`].

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_harness::Stop;
use assay_harness::plan::{Listener, Plan};
use assay_harness::record::{Manifest, Record, RunFolder};
use assay_harness::runner::Session;
use assay_render::Section;
use toml::Table;

use crate::publish::Report;
use crate::settings::{self, Catalogue, Common, Config};

/// Where a run goes that names no folder, unless the lab has another.
pub const USUAL_RUNS: &str = "runs";

/// What sets a kind of run apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct About {
    pub noun: &'static str,
    /// The name of the settings in its folder, by which that is known.
    pub settings: &'static str,
    /// The subcommand that takes those settings, if there is one.
    pub verb: Option<&'static str>,
    /// The keys that extend a run when they rise. The web lab offers the first.
    pub growing: &'static [&'static str],
    /// The files that it writes beside its games and the usual report. A name that ends in `/` is a folder.
    pub outputs: &'static [&'static str],
    /// A config with one of these keys is of this kind.
    pub marks: &'static [&'static str],
}

impl About {
    /// The folder at `path` for these settings. `decisive` picks the keys that decide the games.
    pub(crate) fn folder_at(self, path: PathBuf, settings: Table, decisive: fn(&Table) -> Table) -> RunFolder {
        let About { settings: file, noun, growing, outputs, .. } = self;
        RunFolder { path, manifest: Manifest { file, noun, settings, decisive, growing, outputs } }
    }

    /// The folder of a resolved config: its `out`, or else `STEM-ID`. The id follows from the keys that decide the games.
    pub(crate) fn folder(self, config: &impl Config, stem: &Path, decisive: fn(&Table) -> Table) -> Result<RunFolder> {
        let mut keys = decisive(&Table::try_from(config)?);
        keys.retain(|key, _| !self.growing.contains(&key));
        let id = settings::fingerprint(&keys)?;

        let path = config.common().out.unwrap_or_else(|| format!("{}-{id:.8}", stem.display()).into());
        let stored = config.clone().with_common(Common { id: Some(id), ..config.common().for_folder(&path) });
        Ok(self.folder_at(path, Table::try_from(stored)?, decisive))
    }
}

/// Where runs are played.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub catalogue: &'a Catalogue,
    /// The folder of those that name none.
    pub runs: &'a Path,
    pub stop: &'a Stop,
}

/// A plan with a config, a folder and a report.
pub trait Kind: Plan + Send + Sized + 'static {
    type Config: Config;

    const ABOUT: About;
    /// Whether Slurm plays every round as a job array. Otherwise the closing job plays all but the first.
    const SUBMITS_EACH_ROUND: bool = true;

    /// Checks a config. It may start or build an engine to ask for its options, and writes nothing.
    fn new(config: Self::Config, site: Site, listener: &mut Listener) -> Result<Self>;

    fn config(&self) -> &Self::Config;

    fn folder(&self) -> &RunFolder;

    /// Work that is done once, before the first game, wherever the games are then played.
    fn prepare(&self, _session: &Session, _listener: &mut Listener) -> Result<()> {
        Ok(())
    }

    /// Writes the report's files into `out`, from where they go into its folder.
    fn write(&self, findings: Self::Findings, out: &Path) -> Result<Report>;

    /// Tables of what its games show before it has all of them.
    fn so_far(&self, _record: &Record) -> Vec<Section> {
        Vec::new()
    }
}
