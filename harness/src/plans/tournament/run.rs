//! Handing a tournament to the runner, with the record that its flags ask for.

use std::io::{BufRead, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use assay_rules::Rng;

use super::commentary::Commentary;
use super::plan::{End, Event};
use super::{REPEAT_ADVICE, Tournament};
use crate::game::peer::Peer;
use crate::plan::{Listener, Outlook, RunEvent};
use crate::record::{Manifest, Record, RunFolder};
use crate::runner::{Runner, Window, outlook, survey};
use crate::stop::Stop;
use crate::sync::lock;

impl Tournament {
    /// The name of the settings in a tournament's folder.
    pub const CONFIG: &str = "tournament.toml";

    /// The folder that `-out` names.
    pub fn folder(&self) -> Option<&Path> {
        self.config.out.as_deref()
    }

    /// Whether it plays only a share of its games.
    #[doc(hidden)]
    pub fn is_shard(&self) -> bool {
        self.session.shard.is_some()
    }

    fn run_folder(&self, path: &Path) -> Result<RunFolder> {
        let manifest = Manifest {
            file: Tournament::CONFIG,
            noun: "tournament",
            settings: self.config.for_folder()?,
            decisive: super::config::decisive_keys,
            growing: &["rounds"],
            outputs: &[],
        };
        Ok(RunFolder { path: path.into(), manifest })
    }

    fn pgn_file(&self) -> Option<&Path> {
        self.config.pgnout.as_ref().map(|pgnout| pgnout.file.as_path()).filter(|&path| path != Path::new("-"))
    }

    fn empties_pgn(&self) -> bool {
        self.config.pgnout.as_ref().is_some_and(|pgnout| self.empties(pgnout.append))
    }

    /// A file keeps the games that `-config` goes on from.
    fn empties(&self, append: Option<bool>) -> bool {
        append == Some(false) && self.config.carried.total() == 0
    }

    /// Whether any warning ends it.
    pub(super) fn is_strict(&self) -> bool {
        self.config.peer.is_some() && self.config.strict == Some(true)
    }

    fn checksum(&self) -> Result<Option<crc32fast::Hasher>> {
        let is_wanted = self.config.crc32.as_ref().is_some_and(|checksums| checksums.pgn);
        let Some(path) = self.pgn_file().filter(|path| is_wanted && path.is_file()) else { return Ok(None) };

        let mut checksum = crc32fast::Hasher::new();
        let mut file = std::io::BufReader::new(std::fs::File::open(path)?);
        while let bytes @ [_, ..] = file.fill_buf().with_context(|| format!("cannot read {}", path.display()))? {
            checksum.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        Ok(Some(checksum))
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
            (Some(path), _) => self.run_folder(path)?.open(self.conditions.variant, self.session.shard)?,
            (None, Some(path)) => Record::in_shared_file(path, &id, self.empties_pgn())?,
            (None, None) => Record::unkept(&id),
        };
        self.take_seed(&record)?;

        let is_new = self.config.peer.is_some() && record.games() > 0;
        if self.folder().is_none() && (is_new || survey(&Event::new(self, None), &record)?.is_some()) {
            record = record.next_series();
            self.take_seed(&record)?;
        }
        Ok(record)
    }

    fn commentary<'a>(&self, out: &'a mut (dyn Write + Send)) -> Result<Commentary<'a>> {
        let pgn_copy =
            self.folder().and(self.pgn_file()).map(|path| assay_files::open_to_append(path, self.empties_pgn()));
        let epd =
            self.config.epdout.as_ref().map(|epd| assay_files::open_to_append(&epd.file, self.empties(epd.append)));
        Ok(Commentary {
            out,
            prints_pgn: self.config.pgnout.is_some() && self.pgn_file().is_none(),
            is_recorded: self.folder().or(self.pgn_file()).is_some(),
            pgn_copy: pgn_copy.transpose()?,
            epd: epd.transpose()?,
            checksum: self.checksum()?,
            began: Instant::now(),
            saved: Instant::now(),
            reported: 0,
            has_begun: false,
        })
    }

    /// Plays the tournament and reports to `out`. If the PGN file holds an unfinished one with the same settings,
    /// that one is resumed. Says whether it came to its end.
    pub fn run(self, stop: &Stop, out: &mut (dyn Write + Send)) -> Result<bool> {
        self.run_with(stop, out, &mut |_| ())
    }

    /// Like [`Tournament::run`]. `listener` hears the warnings that are no part of the usual reports.
    pub fn run_with(mut self, stop: &Stop, out: &mut (dyn Write + Send), listener: &mut Listener) -> Result<bool> {
        self.session.stop = stop.clone();
        self.config.clashes().into_iter().for_each(|warning| listener(RunEvent::Note(warning)));
        let record = self.open_record()?;
        let warnings = self.option_warnings();

        let mut forward = |event: RunEvent| listener(event);
        let mut runner = Runner::new(&self.conditions, &self.session, &mut forward).with_offers(self.offers.clone());
        let record = runner.admit(&Event::new(&self, None), record)?;

        let mut commentary = self.commentary(out)?;
        warnings.iter().try_for_each(|warning| commentary.warn(&self, warning))?;
        ensure!(warnings.is_empty() || !self.is_strict(), "-strict: {}", warnings[0]);

        let event = Event::new(&self, Some(commentary));
        let end = runner.run(&event, record)?.findings;
        drop(runner);

        let standings = lock(&event.standings);
        if let Some(commentary) = &event.commentary {
            lock(commentary).conclude(&self, &standings, end)?;
        }
        if let Some(peer) = self.config.peer {
            // A peer's figures count repeated games as evidence.
            let repeats = standings.tally.repeats;
            if repeats > 0 {
                listener(RunEvent::Note(format!(
                    "{repeats} of {} games repeat earlier ones move for move, so these margins are too narrow; {REPEAT_ADVICE}",
                    standings.games
                )));
            }
            let is_over = matches!(end, Some(End::AllPlayed | End::Verdict(_)));
            ensure!(is_over || peer == Peer::Cutechess, "the tournament was stopped before its end");
        }

        if end == Some(End::Stale) {
            bail!("the test has no verdict, because the engines only repeat their games; {REPEAT_ADVICE}");
        }
        Ok(end.is_some() || (self.is_shard() && !stop.is_requested()))
    }

    /// Creates the folder that `-out` names, or checks that it belongs to the same tournament.
    #[doc(hidden)]
    pub fn claim_folder(&self) -> Result<()> {
        self.folder().map_or(Ok(()), |path| self.run_folder(path)?.claim(self.conditions.variant).map(drop))
    }

    /// The tournament with a window on one of its games.
    #[doc(hidden)]
    pub fn seen_through(mut self, window: &Window) -> Tournament {
        self.session.window = Some(window.clone());
        self
    }

    /// Reads a tournament's folder, without its engines.
    fn stored_in(folder: &Path) -> Result<(Tournament, Record)> {
        let mut tournament = Tournament::unchecked(super::TournamentConfig::stored(folder)?)?;
        let record = tournament.run_folder(folder)?.read()?;
        tournament.take_seed(&record)?;
        Ok((tournament, record))
    }

    /// How far the tournament in a folder has come.
    #[doc(hidden)]
    pub fn outlook_in(folder: &Path) -> Result<Outlook> {
        let (tournament, record) = Tournament::stored_in(folder)?;
        let event = Event { readings: Some(Mutex::default()), ..Event::new(&tournament, None) };
        let mut outlook = outlook(&event, &record)?;

        outlook.done = record.games();
        outlook.total = tournament.schedule.total().max(outlook.done);
        outlook.readings = event.readings.iter().flat_map(|readings| lock(readings).clone()).collect();
        outlook.readings.extend(event.reading());
        Ok(outlook)
    }

    /// The summary of the tournament in a folder, and whether it has ended.
    #[doc(hidden)]
    pub fn standing_in(folder: &Path) -> Result<(super::MatchSummary, bool)> {
        let (tournament, record) = Tournament::stored_in(folder)?;
        let event = Event::new(&tournament, None);
        let end = survey(&event, &record)?;
        let summary = tournament.match_summary(&lock(&event.standings), end);
        Ok((summary, end.is_some()))
    }
}
