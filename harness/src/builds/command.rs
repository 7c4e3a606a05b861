//! Running someone else's command to its end, within a time, with nothing left behind.

use std::io::{Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use assay_common::text;

use crate::guard::Guard;
use crate::stop::Stop;

const GLANCE: Duration = Duration::from_millis(5);
/// The end of its output that is kept.
const KEPT_BYTES: u64 = 4 << 20;
/// A command that prints more than this is taken to be stuck in a loop.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const QUOTED_LINES: usize = 20;

pub(super) struct Finished {
    /// How it failed, if it did.
    pub(super) failure: Option<String>,
    /// Standard output and standard error, as they came.
    pub(super) output: String,
}

impl Finished {
    /// The end of its output, to follow a message.
    pub(super) fn last_lines(&self) -> String {
        // cargo's messages for programs say nothing to people.
        let lines: Vec<&str> = self.output.lines().filter(|line| !line.starts_with("{\"reason\"")).collect();
        let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
        last.iter()
            .map(|line| format!("\n    {}", text::one_line(line).chars().take(300).collect::<String>()))
            .collect()
    }
}

#[cfg(not(windows))]
pub(super) fn shell(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]);
    shell
}

/// `cmd` does not undo the usual escapes of an argument's quotes. With `/S` it takes off the outer pair and no more.
#[cfg(windows)]
pub(super) fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;

    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{line}\""));
    shell
}

pub(super) fn run(command: &mut Command, limit: Duration, stop: &Stop) -> Result<Finished> {
    let mut log = tempfile::Builder::new().append(true).tempfile()?.into_file();
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let guard = Guard::over(command)?;
    let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;

    let deadline = Instant::now() + limit;
    let failure = loop {
        if let Some(status) = child.try_wait()? {
            break (!status.success()).then(|| format!("failed with {status}"));
        } else if stop.is_requested() || Instant::now() > deadline {
            break Some(format!("did not end within {limit:?}"));
        } else if log.metadata()?.len() > MAX_OUTPUT_BYTES {
            break Some(format!("printed more than {} MB", MAX_OUTPUT_BYTES >> 20));
        }
        std::thread::sleep(GLANCE);
    };

    let _ = child.kill();
    drop(guard);
    child.wait()?;
    if stop.is_requested() {
        bail!("stopped");
    }

    let mut output = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    log.take(KEPT_BYTES).read_to_end(&mut output)?;
    Ok(Finished { failure, output: text::decode_verbatim(&output).into_owned() })
}

/// What a command prints within a time, however it ends.
pub fn output_of(command: &mut Command, limit: Duration, stop: &Stop) -> Result<String> {
    Ok(run(command, limit, stop)?.output)
}
