//! A program of ours that runs beside the harness, and is ended when it is dropped.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use assay_common::{files, text};

use crate::guard::Guard;

pub(super) const GLANCE: Duration = Duration::from_millis(20);
/// The time that it has to end its own children.
const GRACE: Duration = Duration::from_secs(3);
const QUOTED_LINES: usize = 12;

/// The end of a log, to follow a message.
pub(super) fn last_lines(log: &Path) -> String {
    let text = files::read_file(log).unwrap_or_default();
    let lines = Vec::from_iter(text.lines().map(|line| text::one_line(line.trim_start_matches("error: "))));
    lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n    ")
}

pub(super) struct Task {
    child: Child,
    _guard: Guard,
    pub(super) started: Instant,
    pub(super) output: PathBuf,
    pub(super) log: PathBuf,
}

impl Task {
    /// Starts a command in a folder, where `NAME.out` and `NAME.log` get what it prints.
    pub(super) fn start(command: &mut Command, office: &Path, name: &str) -> Result<Task> {
        let [output, log] = ["out", "log"].map(|extension| office.join(name).with_extension(extension));
        command.current_dir(office).stdin(Stdio::null()).stdout(File::create(&output)?).stderr(File::create(&log)?);
        let guard = Guard::over(command)?;
        let child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Task { child, _guard: guard, started: Instant::now(), output, log })
    }

    /// Whether it succeeded, once it has ended.
    pub(super) fn outcome(&mut self) -> Option<bool> {
        self.child.try_wait().map_or(Some(false), |status| Some(status?.success()))
    }

    pub(super) fn wait_until(&mut self, deadline: Instant) {
        while self.outcome().is_none() && Instant::now() < deadline {
            std::thread::sleep(GLANCE);
        }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        // GNU parallel keeps each job in a process group of its own, which only it can end.
        #[cfg(unix)]
        if self.outcome().is_none() {
            use rustix::process::{Pid, Signal, kill_process};
            let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
        }

        self.wait_until(Instant::now() + GRACE);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
