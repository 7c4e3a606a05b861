//! A PGN file that games are appended to, and that is read again to resume.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_common::files;
use assay_pgn::{Chunks, Games, RawGame, tags};
use assay_rules::Outcome;

/// A whole game of ours in a file.
pub struct Stored<'a> {
    pub run: &'a str,
    pub number: u64,
    pub outcome: Outcome,
    pub raw: &'a RawGame<'a>,
    pub text: &'a [u8],
}

/// Shows each whole game of ours to `take`. Gives the offset of the last game if it is ours and was cut off.
pub fn scan(input: impl Read, mut take: impl FnMut(Stored) -> Result<()>) -> Result<Option<u64>> {
    let mut chunks = Chunks::new(input);
    let mut chunk = Vec::new();
    let mut offset = 0;
    let mut torn = None;

    while chunks.read(&mut chunk)? {
        let mut games = Games::new(&chunk);
        while let Some(raw) = games.next_game() {
            let text = &chunk[raw.span()];
            let format = raw.tag(tags::FORMAT);
            let outcome = raw.result().ok().flatten().filter(|outcome| {
                raw.is_closed() && raw.problem().is_none() && text.ends_with(outcome.as_str().as_bytes())
            });
            // The format tag follows the seven standard ones, so a game that was cut earlier has no more than those.
            let is_stub = raw.raw_tags().len() <= 7 && raw.plies() == 0 && !raw.is_closed();
            torn = (outcome.is_none() && (format.is_some() || is_stub)).then_some(offset + raw.span().start as u64);
            let number = raw.tag(tags::GAME).and_then(|number| number.parse().ok());
            if let (Some(format), Some(run), Some(number), Some(outcome)) =
                (format, raw.tag(tags::RUN), number, outcome)
            {
                ensure!(
                    format.parse().is_ok_and(|format: u32| format <= tags::VERSION),
                    "it was written by a later version of assay"
                );
                take(Stored { run: &run, number, outcome, raw, text })?;
            }
        }

        offset += chunk.len() as u64;
    }
    Ok(torn)
}

pub(super) struct GameFile {
    path: PathBuf,
    file: File,
    /// Where the last whole game ends; `None` for a pipe or terminal.
    length: Option<u64>,
}

impl GameFile {
    /// Opens a file for this process alone, shows its games to `take`, and sets aside a last game that was cut off.
    pub(super) fn open(path: &Path, take: impl FnMut(Stored) -> Result<()>) -> Result<GameFile> {
        let shown = path.display();
        let is_stream = path.metadata().is_ok_and(|found| !found.is_file());
        files::check_appendable(path)?;
        let mut options = File::options();
        options.read(!is_stream).write(true).create(true).truncate(false);
        let file = if is_stream { options.open(path).map(Some) } else { files::open_alone(path, &mut options) };
        let file = file.with_context(|| format!("cannot write {shown}"))?;
        let file = file.with_context(|| format!("another run is writing {shown}"))?;
        let mut games = GameFile { path: path.into(), file, length: None };
        if !is_stream {
            let torn = scan(&games.file, take).with_context(|| format!("cannot resume from {shown}"))?;
            games.mend(torn).with_context(|| format!("cannot write {shown}"))?;
        }

        Ok(games)
    }

    fn mend(&mut self, torn: Option<u64>) -> std::io::Result<()> {
        if let Some(start) = torn {
            self.file.seek(SeekFrom::Start(start))?;
            std::io::copy(
                &mut self.file,
                &mut File::options().append(true).create(true).open(self.path.with_extension("torn"))?,
            )?;
            self.file.set_len(start)?;
        }

        let length = self.length_without_zeros()?;
        let mut end = Vec::new();
        if length < self.file.metadata()?.len() {
            self.file.set_len(length)?;
        }
        self.file.seek(SeekFrom::Start(length.saturating_sub(2)))?;
        self.file.read_to_end(&mut end)?;
        if length > 0 && end != b"\n\n" {
            self.file.write_all(b"\n\n")?;
        }

        self.length = Some(self.file.stream_position()?);
        Ok(())
    }

    /// A power cut can leave zeros where the last games were to be.
    fn length_without_zeros(&mut self) -> std::io::Result<u64> {
        let mut block = [0; 4096];
        let mut end = self.file.metadata()?.len();
        while end > 0 {
            let start = end.saturating_sub(block.len() as u64);
            let block = &mut block[..(end - start) as usize];
            self.file.seek(SeekFrom::Start(start))?;
            self.file.read_exact(block)?;
            if let Some(last) = block.iter().rposition(|&byte| byte != 0) {
                return Ok(start + last as u64 + 1);
            }
            end = start;
        }
        Ok(0)
    }

    /// Empties the file.
    pub(super) fn clear(&mut self) -> Result<()> {
        if self.length.is_some() {
            self.file
                .set_len(0)
                .and_then(|()| self.file.rewind())
                .with_context(|| format!("cannot write {}", self.path.display()))?;
            self.length = Some(0);
        }
        Ok(())
    }

    /// Appends a game with one write. If that fails, as on a full disk, the file is left without a part of it.
    pub(super) fn append(&mut self, pgn: &[u8]) -> Result<()> {
        let written = self.file.write_all(pgn);
        match (&written, &mut self.length) {
            (Ok(()), Some(length)) => *length += pgn.len() as u64,
            (Err(_), Some(length)) => _ = self.file.set_len(*length).and_then(|()| self.file.seek(SeekFrom::End(0))),
            _ => {}
        }
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Waits until the games are on the disk.
    pub(super) fn sync(&self) -> Result<()> {
        self.length
            .map_or(Ok(()), |_| self.file.sync_data())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}
