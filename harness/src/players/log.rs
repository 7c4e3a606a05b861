//! The log of a tournament.

use std::fs::File;
use std::io::Write;
use std::time::Instant;

use assay_common::text;

pub const SENT: &str = "<---";
pub const HEARD: &str = "--->";

pub struct Log {
    file: Option<File>,
    started: Instant,
    /// Whether the file gets every line to and from the engines, and not only faults.
    files_traffic: bool,
    /// Whether standard output gets those lines, as with cutechess-cli's `-debug`.
    prints_traffic: bool,
}

impl Log {
    pub fn new(file: Option<File>, files_traffic: bool, prints_traffic: bool) -> Log {
        Log { file, started: Instant::now(), files_traffic, prints_traffic }
    }

    pub fn has_traffic(&self) -> bool {
        self.files_traffic || self.prints_traffic
    }

    /// Logs each line of `lines`. A log that cannot be written must not end the games.
    pub fn write(&self, who: &str, mark: &str, lines: &[u8]) {
        let Some(mut file) = self.file.as_ref() else { return };
        let time = self.started.elapsed().as_secs_f64();
        for line in text::decode(lines).lines() {
            let _ = file.write_all(format!("{time:.6} {who} {mark} {}\n", text::one_line(line)).as_bytes());
        }
    }

    /// Logs lines that were [`SENT`] to an engine or [`HEARD`] from it.
    pub fn traffic(&self, who: &str, mark: &str, lines: &[u8]) {
        if self.files_traffic {
            self.write(who, mark, lines);
        }

        if self.prints_traffic {
            let time = self.started.elapsed().as_millis();
            let arrow = if mark == SENT { '>' } else { '<' };
            for line in text::decode(lines).lines() {
                let _ = writeln!(std::io::stdout(), "{time} {arrow}{who}: {}", text::one_line(line));
            }
        }
    }
}
