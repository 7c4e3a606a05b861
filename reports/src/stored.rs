//! The run that a folder holds, whatever its kind: to be looked at, reported on or played further.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use assay_analysis::report::Section;
use assay_harness::lab::{
    self, Book, BookConfig, Listener, Outlook, PatchTest, Runner, Study, StudyConfig, TestConfig, Tuning, TuningConfig,
    Window,
};
use assay_harness::{Catalogue, Experiment, ExperimentConfig, Stop, Tournament, TournamentConfig};
use toml::Table;

use crate::state::findings;
use crate::{Kind, Reported, report, report_tournament};

/// Who follows a run that is being played.
pub struct Audience<'a, 'b> {
    pub stop: &'a Stop,
    pub window: &'a Window,
    pub listener: &'a mut Listener<'b>,
    /// Hears that the games are over, and the report is being written.
    pub on_last_game: &'a dyn Fn(),
}

/// A run that is ready to be played in its folder.
pub trait Playable: Send {
    fn folder(&self) -> &Path;

    fn claim_folder(&self) -> Result<()>;

    /// Plays what the folder lacks and writes the report. Says whether it came that far.
    fn play_out(self: Box<Self>, audience: Audience) -> Result<bool>;
}

impl<P: Reported + Send> Playable for P {
    fn folder(&self) -> &Path {
        &self.job().folder.path
    }

    fn claim_folder(&self) -> Result<()> {
        lab::Stored::claim_folder(self)
    }

    fn play_out(self: Box<Self>, Audience { stop, window, listener, on_last_game }: Audience) -> Result<bool> {
        let mut session = self.session(stop);
        session.window = Some(window.clone());
        self.prepare(&session, listener)?;

        let ran =
            Runner::new(self.conditions(), &session, &mut |event| listener(event)).run_in(&*self, self.job().folder)?;
        let Some(findings) = ran.findings else { return Ok(false) };
        on_last_game();
        report(&*self, findings).map(|_| true)
    }
}

impl Playable for Tournament {
    fn folder(&self) -> &Path {
        Tournament::folder(self).unwrap_or(Path::new(""))
    }

    fn claim_folder(&self) -> Result<()> {
        Tournament::claim_folder(self)
    }

    fn play_out(self: Box<Self>, Audience { stop, window, listener, on_last_game }: Audience) -> Result<bool> {
        let folder = Playable::folder(&*self).to_owned();
        if !self.seen_through(window).run_with(stop, &mut std::io::sink(), listener)? {
            return Ok(false);
        }

        on_last_game();
        report_tournament(&folder).map(|_| true)
    }
}

/// A plan that can be read from its folder without starting an engine.
trait Readable: Playable {
    fn outlook(&self) -> Result<(Outlook, Vec<Section>)>;

    fn report(&self) -> Result<String>;
}

impl<P: Reported + Send> Readable for P {
    fn outlook(&self) -> Result<(Outlook, Vec<Section>)> {
        let record = self.job().folder.read()?;
        Ok((lab::outlook(self, &record)?, self.so_far(&record)))
    }

    fn report(&self) -> Result<String> {
        report(self, findings(self)?.context("the run lacks games")?)
    }
}

/// A folder, with the kind of run that its settings describe.
#[derive(Clone, Copy)]
pub struct StoredRun<'a> {
    pub kind: Kind,
    pub folder: &'a Path,
    pub catalogue: &'a Catalogue,
}

impl StoredRun<'_> {
    /// Its plan, with some keys replaced.
    fn plan(&self, mut keys: Table) -> Result<Box<dyn Readable>> {
        // Settings that no run has stored would have their engine started, or even built.
        const UNSTORED: &str = "these settings have not been played yet";
        let StoredRun { kind, folder, catalogue } = *self;
        let settings = &folder.join(kind.traits().settings);
        keys.insert("out".into(), folder.to_string_lossy().as_ref().into());

        Ok(match kind {
            Kind::Experiment => {
                Box::new(Experiment::new(ExperimentConfig::load(settings)?.overridden(&keys)?, catalogue)?)
            }
            Kind::PatchTest => {
                let config = TestConfig::load(settings)?.overridden(&keys)?;
                ensure!(!config.patches().is_empty(), UNSTORED);
                Box::new(PatchTest::new(config, catalogue)?)
            }
            Kind::Tuning => {
                let config = TuningConfig::load(settings)?.overridden(&keys)?;
                ensure!(config.is_stored(), UNSTORED);
                Box::new(Tuning::new(config, catalogue, &Stop::default(), &mut |_| ())?)
            }
            Kind::Study => {
                let config = StudyConfig::load(settings)?.overridden(&keys)?;
                ensure!(config.is_stored(), UNSTORED);
                Box::new(Study::new(config, catalogue, &Stop::default())?)
            }
            Kind::Book => Box::new(Book::new(BookConfig::load(settings)?.overridden(&keys)?, catalogue)?),
            Kind::Tournament | Kind::Campaign => {
                bail!("a {}'s folder does not hold its whole plan", kind.traits().noun)
            }
        })
    }

    /// How far it has come, and any tables of its figures so far.
    pub fn outlook(&self) -> Result<(Outlook, Vec<Section>)> {
        match self.kind {
            Kind::Tournament => Ok((Tournament::outlook_in(self.folder)?, Vec::new())),
            _ => self.plan(Table::new())?.outlook(),
        }
    }

    /// Writes the report of a run that has all its games.
    pub fn report(&self) -> Result<String> {
        match self.kind {
            Kind::Tournament => report_tournament(self.folder),
            _ => self.plan(Table::new())?.report(),
        }
    }

    /// The run, to be played on so many workers. `extent` is a new value of the key that extends it.
    pub fn resumed(&self, workers: usize, extent: Option<u32>) -> Result<Box<dyn Playable>> {
        let traits = self.kind.traits();
        let [_, key] = traits.resumption.with_context(|| format!("only its own command resumes a {}", traits.noun))?;
        if self.kind != Kind::Tournament {
            let mut keys = Table::from_iter([("workers".to_owned(), i64::try_from(workers)?.into())]);
            keys.extend(extent.map(|extent| (key.to_owned(), extent.into())));
            return Ok(self.plan(keys)?);
        }

        let [settings, out] =
            [&self.folder.join(traits.settings), self.folder].map(|path| path.to_string_lossy().into());
        let mut words = vec![settings, "-out".into(), out, "-concurrency".into(), workers.to_string()];
        words.extend(extent.into_iter().flat_map(|extent| [format!("-{key}"), extent.to_string()]));
        Ok(Box::new(Tournament::new(TournamentConfig::from_args(&words)?)?))
    }
}
