//! Handing a tournament to the runner, with the record that its settings ask for.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, bail, ensure};
use assay_analysis::{Analysis, Options};
use assay_common::{Rng, lock};
use assay_harness::Stop;
use assay_harness::plan::{Listener, Outlook, RunEvent};
use assay_harness::record::{Record, RunFolder, games_file};
use assay_harness::runner::{Runner, Submission, outlook, survey};
use assay_render::Section;
use toml::Table;

use super::plan::{Commentator, End, Event};
use super::{REPEAT_ADVICE, Summary, Tournament, TournamentConfig};
use crate::publish::{Completion, publish, write_analysis};
use crate::{About, Report, Run, Site, Sitting, StoredRun, settings};

pub const ABOUT: About = About {
    noun: "tournament",
    settings: "tournament.toml",
    verb: Some("tournament"),
    growing: &["rounds"],
    outputs: &[],
    marks: &[],
};

impl Tournament {
    /// The folder that `-out` names.
    pub fn folder(&self) -> Option<&Path> {
        self.config.out.as_deref()
    }

    /// Whether it plays only a share of its games.
    pub fn is_shard(&self) -> bool {
        self.session.shard.is_some()
    }

    fn run_folder(&self, path: &Path) -> Result<RunFolder> {
        Ok(ABOUT.folder_at(path.into(), self.config.for_folder()?, super::config::decisive_keys))
    }

    pub fn pgn_file(&self) -> Option<&Path> {
        self.config.pgnout.as_ref().map(|pgnout| pgnout.file.as_path()).filter(|&path| path != Path::new("-"))
    }

    pub fn empties_pgn(&self) -> bool {
        self.config.pgnout.as_ref().is_some_and(|pgnout| self.empties(pgnout.append))
    }

    /// A file keeps the games that `-config` goes on from.
    pub fn empties(&self, append: Option<bool>) -> bool {
        append == Some(false) && self.config.carried.total() == 0
    }

    /// Whether any warning ends it.
    pub fn is_strict(&self) -> bool {
        self.config.peer.is_some() && self.config.strict == Some(true)
    }

    /// Gives the openings the seed of the stored games, or else the one asked for, or else a new one.
    fn take_seed(&mut self, record: &Record) -> Result<()> {
        let seed = record.seed.or(self.config.seed()?).unwrap_or_else(|| Rng::fresh_seed() >> 32);
        self.conditions.openings.reseed(seed);
        Ok(())
    }

    /// A folder's tournament is resumed or extended. One in a `-pgnout` file is resumed unless it has ended, or a
    /// peer is followed: those go on only from `-config`.
    fn open_record(&mut self) -> Result<Record> {
        let id = self.config.fingerprint()?;
        let mut record = match (self.folder(), self.pgn_file()) {
            (Some(path), _) => self.session.open(&self.run_folder(path)?, self.conditions.variant)?,
            (None, Some(path)) => Record::in_shared_file(path, &id, self.empties_pgn())?,
            (None, None) => Record::unkept(&id),
        };
        self.take_seed(&record)?;

        let is_new = self.config.peer.is_some() && record.games() > 0;
        if self.folder().is_none() && (is_new || survey(&Event::new(self, None), &record)?.is_some()) {
            record = record.next_batch();
            self.take_seed(&record)?;
        }
        Ok(record)
    }

    /// Opens its record, and takes the seed from that.
    pub fn open(mut self, sitting: &Sitting) -> Result<(Tournament, Record)> {
        self.session = sitting.session(self.session);
        if sitting.hosts.is_some() {
            ensure!(self.folder().is_some(), "a tournament on other computers needs --out");
            self.session.workers = None;
        }
        let record = self.open_record()?;
        Ok((self, record))
    }

    /// Plays what a record lacks. Gives how it ended, unless it was stopped.
    pub fn play_on(
        &self,
        record: Record,
        mut commentator: Option<&mut dyn Commentator>,
        listener: &mut Listener,
    ) -> Result<Option<End>> {
        for warning in self.config.clashes() {
            listener(RunEvent::Note(warning));
        }

        let mut forward = |event: RunEvent| listener(event);
        let mut runner = Runner::new(&self.conditions, &self.session, &mut forward).with_offers(self.offers.clone());
        let record = runner.admit(&Event::new(self, None), record)?;
        if let Some(commentator) = &mut commentator {
            commentator.begin()?;
        }

        let event = Event::new(self, commentator.map(|commentator| commentator as &mut dyn Commentator));
        let end = runner.run(&event, record)?.findings;
        drop(runner);

        let standings = lock(&event.standings);
        if let Some(commentary) = &event.commentary {
            lock(commentary).conclude(&standings, end)?;
        }
        // A peer's figures count repeated games as evidence.
        if let (Some(_), repeats @ 1..) = (self.config.peer, standings.tally.repeats) {
            listener(RunEvent::Note(format!(
                "{repeats} of {} games repeat earlier ones move for move, so these margins are too narrow; {REPEAT_ADVICE}",
                standings.games
            )));
        }

        ensure!(
            end != Some(End::Stale),
            "the test has no verdict, because the engines only repeat their games; {REPEAT_ADVICE}"
        );
        Ok(end)
    }

    /// How the tournament in a folder stands.
    pub fn standing_in(folder: &Path) -> Result<Summary> {
        Tournament::stored_in(folder)?.standing()
    }

    fn standing(&self) -> Result<Summary> {
        let (event, record) = self.replay()?;
        let end = survey(&event, &record)?;
        Ok(self.summary(&event, end))
    }

    /// Reads a tournament's folder, without its engines.
    fn stored_in(folder: &Path) -> Result<Tournament> {
        let mut tournament = Tournament::unchecked(TournamentConfig::stored(folder)?)?;
        tournament.config.out = Some(folder.into());
        tournament.take_seed(&tournament.run_folder(folder)?.read()?)?;
        Ok(tournament)
    }

    fn replay(&self) -> Result<(Event<'_>, Record)> {
        Ok((Event::new(self, None), self.run_folder(self.path())?.read()?))
    }
}

pub(crate) fn read(folder: &Path, _: Site) -> Result<Box<dyn StoredRun>> {
    Ok(Box::new(Tournament::stored_in(folder)?))
}

pub(crate) fn open(file: &Path, mut keys: Table, _: Site, _: &mut Listener) -> Result<Box<dyn Run>> {
    if let Some(workers) = keys.remove("workers") {
        keys.insert("concurrency".into(), workers);
    }
    let config = settings::overridden(Table::try_from(TournamentConfig::load(file)?)?, keys)?;
    Ok(Box::new(Tournament::new(config)?))
}

impl Run for Tournament {
    fn path(&self) -> &Path {
        self.folder().unwrap_or(Path::new(""))
    }

    fn claim(&self) -> Result<()> {
        self.run_folder(self.path())?.claim(self.conditions.variant).map(drop)
    }

    fn extent(&self) -> Option<Ordering> {
        self.run_folder(self.path()).ok()?.extent()
    }

    fn play(self: Box<Tournament>, sitting: &Sitting, listener: &mut Listener) -> Result<Option<Report>> {
        let (tournament, record) = Tournament::open(*self, sitting)?;
        if tournament.play_on(record, None, listener)?.is_none() {
            return Ok(None);
        }

        listener(RunEvent::Reporting);
        tournament.report().map(Some)
    }

    fn submit(&self, _: &Submission, _: &Stop, _: &mut Listener) -> Result<Vec<String>> {
        bail!("a tournament is not sent to Slurm; give each job its -shard, or name --hosts")
    }
}

impl StoredRun for Tournament {
    fn outlook(&self) -> Result<(Outlook, Vec<Section>)> {
        let (event, record) = self.replay()?;
        let event = Event { readings: Some(Mutex::default()), ..event };
        let mut outlook = outlook(&event, &record)?;

        outlook.done = record.games();
        outlook.total = self.schedule.total().max(outlook.done);
        outlook.readings = event.readings.iter().flat_map(|readings| lock(readings).clone()).collect();
        outlook.readings.extend(event.reading());
        Ok((outlook, Vec::new()))
    }

    fn report(&self) -> Result<Report> {
        publish(self.path(), Completion::Run(ABOUT.settings), ABOUT.noun, |out| {
            let mut analysis = Analysis::of(&[games_file(self.path())], &Options::default(), &mut |_| ())?;
            if let Some(duel) = self.standing()?.duel {
                analysis.set_match(serde_json::to_value(&duel)?, duel.conclusion());
            }
            write_analysis(&analysis, out)
        })
    }
}
