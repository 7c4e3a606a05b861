//! The log file of a tournament.

use std::fs::File;
use std::io::Write;
use std::time::Instant;

use assay_text as text;

pub(crate) struct Log {
    file: File,
    started: Instant,
    /// Whether every line to and from the engines is logged, and not only faults.
    pub(crate) has_traffic: bool,
}

impl Log {
    pub(crate) fn new(file: File, has_traffic: bool) -> Log {
        Log { file, started: Instant::now(), has_traffic }
    }

    /// Logs each line of `lines`. A log that cannot be written must not end the games.
    pub(crate) fn write(&self, who: &str, mark: &str, lines: &[u8]) {
        let time = self.started.elapsed().as_secs_f64();
        for line in text::decode(lines).lines() {
            let _ = (&self.file).write_all(format!("{time:.6} {who} {mark} {}\n", text::one_line(line)).as_bytes());
        }
    }
}
