//! The list of the kinds of run, and the opening of a run of any kind.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assay_harness::plan::Listener;
use toml::Table;

use crate::bisection::Bisection;
use crate::book::Book;
use crate::data::DataRun;
use crate::discovery::Discovery;
use crate::experiment::Experiment;
use crate::kind::{About, Kind, Site};
use crate::patches::PatchTest;
use crate::run::{Run, StoredRun};
use crate::settings::{self, Config};
use crate::study::Study;
use crate::tuning::Tuning;
use crate::{campaign, guide, tournament};

/// A new kind of run needs one line here.
const KINDS: [Entry; 11] = [
    entry::<Experiment>(),
    entry::<PatchTest>(),
    entry::<Tuning>(),
    entry::<Study>(),
    entry::<Book>(),
    entry::<Discovery>(),
    entry::<Bisection>(),
    entry::<DataRun>(),
    Entry { about: tournament::ABOUT, open: Some(tournament::open), read: Some(tournament::read) },
    Entry { about: campaign::ABOUT, open: None, read: None },
    Entry { about: guide::ABOUT, open: None, read: None },
];

/// From a file of settings, and keys that replace some of them.
type Open = fn(&Path, Table, Site, &mut Listener) -> Result<Box<dyn Run>>;
/// From a folder.
type Read = fn(&Path, Site) -> Result<Box<dyn StoredRun>>;

struct Entry {
    about: About,
    /// `None` if the settings do not hold the whole plan.
    open: Option<Open>,
    read: Option<Read>,
}

const fn entry<K: Kind>() -> Entry {
    Entry { about: K::ABOUT, open: Some(open::<K>), read: Some(read::<K>) }
}

fn open<K: Kind>(file: &Path, keys: Table, site: Site, listener: &mut Listener) -> Result<Box<dyn Run>> {
    Ok(Box::new(K::new(K::Config::load(file)?.overridden(&keys)?, site, listener)?))
}

fn read<K: Kind>(folder: &Path, site: Site) -> Result<Box<dyn StoredRun>> {
    let config = K::Config::load(&folder.join(K::ABOUT.settings))?.overridden(&out_key(folder))?;
    ensure!(config.is_stored(), "these settings have not been played yet");
    Ok(Box::new(K::new(config, site, &mut |_| ())?))
}

fn out_key(folder: &Path) -> Table {
    Table::from_iter([("out".to_owned(), folder.to_string_lossy().as_ref().into())])
}

/// The run that a config describes, of whichever kind its keys say. One without any mark is an experiment.
pub fn open_config(file: &Path, keys: Table, site: Site, listener: &mut Listener) -> Result<Box<dyn Run>> {
    let own: Table = settings::load(file)?;
    if own.get("engine").is_some_and(toml::Value::is_array) {
        return tournament::open(file, keys, site, listener);
    }

    let marked = KINDS.iter().find(|entry| entry.about.marks.iter().any(|mark| own.contains_key(*mark)));
    marked.and_then(|entry| entry.open).unwrap_or(open::<Experiment>)(file, keys, site, listener)
}

impl About {
    /// The kind of run in a folder. A folder of games or reports alone has none.
    pub fn of(folder: &Path) -> Option<About> {
        KINDS.iter().map(|entry| entry.about).find(|about| folder.join(about.settings).is_file())
    }

    /// The kind whose settings have this name.
    pub fn with_settings(name: &str) -> Option<About> {
        KINDS.iter().map(|entry| entry.about).find(|about| about.settings == name)
    }

    fn entry(self) -> Option<&'static Entry> {
        KINDS.iter().find(|entry| entry.about == self)
    }

    /// The run of this kind in a folder.
    pub fn read(self, folder: &Path, site: Site) -> Result<Box<dyn StoredRun>> {
        let read = self.entry().and_then(|entry| entry.read);
        read.with_context(|| format!("a {}'s folder does not hold its whole plan", self.noun))?(folder, site)
    }

    /// That run, to be played on so many workers. `extent` is a new value of the key that extends it.
    pub fn resume(self, folder: &Path, workers: usize, extent: Option<u32>, site: Site) -> Result<Box<dyn Run>> {
        let open = self.entry().and_then(|entry| entry.open);
        let open = open.with_context(|| format!("only its own command resumes a {}", self.noun))?;
        // Settings that no run has stored would have their engine started, or even built.
        self.read(folder, site)?;

        let mut keys = out_key(folder);
        keys.insert("workers".into(), i64::try_from(workers)?.into());
        if let (Some(extent), Some(&key)) = (extent, self.growing.first()) {
            keys.insert(key.into(), extent.into());
        }
        open(&folder.join(self.settings), keys, site, &mut |_| ())
    }
}
