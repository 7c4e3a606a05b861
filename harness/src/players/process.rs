//! One engine process, and lines to and from it under absolute deadlines.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::pin::Pin;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use assay_common::{files, text};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::Sleep;

use super::identity::Identity;
use super::log::{HEARD, Log, SENT};
use super::spec::EngineSpec;
use crate::game::verdict::Fault;
use crate::guard::Guard;

/// The longest line. A longer one is dropped, so a flood of output costs no memory.
const MAX_LINE_BYTES: usize = 64 << 10;
/// A transcript that outgrows this starts again.
const MAX_TRANSCRIPT_BYTES: usize = 1 << 20;
/// How long an engine has to obey `quit` before it is killed.
const QUIT_GRACE: Duration = Duration::from_millis(500);

/// How much of an engine's standard error is quoted after a fault.
const STDERR_BYTES: u64 = 2000;
const STDERR_LINES: usize = 5;

fn describe_exit(status: ExitStatus) -> String {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&status).is_some() {
        return format!("killed by {status}").replacen("signal:", "signal", 1);
    }
    status.to_string().replacen(':', "", 1)
}

/// Opens what takes an engine's standard error. A file needs no reader, as a pipe would.
fn open_stderr(path: Option<&Path>) -> Result<File> {
    let Some(path) = path else {
        let file = tempfile::Builder::new().append(true).tempfile().context("cannot make a temporary file")?;
        return Ok(file.into_file());
    };

    files::check_appendable(path)?;
    let file = File::options().read(true).append(true).create(true).open(path);
    file.with_context(|| format!("cannot write {}", path.display()))
}

/// The owner of an engine process. Dropping it kills the process.
pub struct Process {
    pub identity: Arc<Identity>,
    child: Child,
    _guard: Guard,
    /// It is closed after `quit`.
    input: Option<ChildStdin>,
    output: ChildStdout,
    stderr: File,
    /// Whether the user named that file.
    keeps_stderr: bool,
    buffer: Box<[u8]>,
    /// The part of the buffer that has been read and not yet handed out.
    unread: std::ops::Range<usize>,
    is_in_long_line: bool,
    /// The lines that have been handed out, if they are kept.
    pub transcript: Option<Vec<u8>>,
    /// One timer serves every deadline, since moving it costs far less than making one.
    timer: Pin<Box<Sleep>>,
    /// The log, and the process's name in it.
    log: Option<(Arc<Log>, String)>,
}

impl Process {
    pub fn spawn(spec: &EngineSpec, log: Option<&Arc<Log>>) -> Result<Process> {
        let identity = spec.identity.get().context("an engine was started before it had been tried")?;
        identity.check_unchanged()?;

        let stderr = open_stderr(spec.stderr.as_deref())?;
        let mut command = Command::from(identity.command(&spec.args));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);

        let started =
            Guard::over(command.as_std_mut()).and_then(|guard| Ok((command.kill_on_drop(true).spawn()?, guard)));
        let (mut child, guard) =
            started.with_context(|| format!("cannot start the engine {}", identity.program().display()))?;
        Ok(Process {
            input: child.stdin.take(),
            output: child.stdout.take().context("the engine has no output")?,
            log: log
                .filter(|log| log.has_traffic())
                .map(|log| (log.clone(), format!("{}({})", spec.name, child.id().unwrap_or(0)))),
            identity,
            child,
            _guard: guard,
            stderr,
            keeps_stderr: spec.stderr.is_some(),
            buffer: vec![0; MAX_LINE_BYTES].into(),
            unread: 0..0,
            is_in_long_line: false,
            transcript: spec.quirks.is_overheard.then(Vec::new),
            timer: Box::pin(tokio::time::sleep(Duration::ZERO)),
        })
    }

    fn set_timer(&mut self, deadline: Instant) {
        if self.timer.deadline().into_std() != deadline {
            self.timer.as_mut().reset(deadline.into());
        }
    }

    /// Sends whole lines.
    pub async fn send(&mut self, lines: &str, deadline: Instant) -> Result<(), Fault> {
        if let Some((log, name)) = &self.log {
            log.traffic(name, SENT, lines.as_bytes());
        }
        self.set_timer(deadline);
        let input = self.input.as_mut().ok_or(Fault::Exited)?;
        tokio::select! {
            biased;
            sent = input.write_all(lines.as_bytes()) => sent.map_err(|_| Fault::Exited),
            () = &mut self.timer => Err(Fault::Stalled),
        }
    }

    /// The next line, trimmed. Output does not put the deadline off.
    pub async fn line(&mut self, deadline: Instant) -> Result<&[u8], Fault> {
        let mut searched = self.unread.start;
        loop {
            if let Some(length) = memchr::memchr(b'\n', &self.buffer[searched..self.unread.end]) {
                let line = self.unread.start..searched + length;
                self.unread.start = line.end + 1;
                searched = line.end + 1;
                if std::mem::take(&mut self.is_in_long_line) {
                    continue;
                }
                if let Some((log, name)) = &self.log {
                    log.traffic(name, HEARD, &self.buffer[line.clone()]);
                }

                let line = self.buffer[line].trim_ascii();
                if let Some(transcript) = &mut self.transcript {
                    if transcript.len() > MAX_TRANSCRIPT_BYTES {
                        transcript.clear();
                    }
                    transcript.extend_from_slice(line);
                    transcript.push(b'\n');
                }
                return Ok(line);
            }

            if self.unread.len() == MAX_LINE_BYTES {
                self.unread = 0..0;
                self.is_in_long_line = true;
            }

            self.buffer.copy_within(self.unread.clone(), 0);
            searched = self.unread.len();
            self.unread = 0..self.unread.len();
            self.set_timer(deadline);
            let read = tokio::select! {
                biased;
                read = self.output.read(&mut self.buffer[self.unread.end..]) => read.unwrap_or(0),
                () = &mut self.timer => return Err(Fault::Stalled),
            };

            self.unread.end += read;
            if read == 0 {
                return Err(Fault::Exited);
            } else if Instant::now() > deadline {
                return Err(Fault::Stalled);
            }
        }
    }

    /// Drops what the engine has written to standard error so far, so that a long run cannot fill the disk.
    pub fn forget_stderr(&self) {
        if !self.keeps_stderr {
            let _ = self.stderr.set_len(0);
        }
    }

    /// Ends the process. Says how it had ended by itself, if it had, and what it last wrote to standard error.
    pub async fn last_words(mut self) -> String {
        // Its pipes close a moment before it can be waited for.
        let status = tokio::time::timeout(QUIT_GRACE / 10, self.child.wait()).await;
        let mut parts = Vec::from_iter(status.ok().and_then(Result::ok).map(describe_exit));

        let mut tail = Vec::new();
        let length = self.stderr.metadata().map_or(0, |found| found.len());
        if self.stderr.seek(SeekFrom::Start(length.saturating_sub(STDERR_BYTES))).is_ok() && length > 0 {
            let _ = (&self.stderr).take(STDERR_BYTES).read_to_end(&mut tail);
        }
        let tail = text::decode(&tail);
        let lines: Vec<String> =
            tail.lines().map(str::trim).filter(|line| !line.is_empty()).map(text::excerpt).collect();
        if !lines.is_empty() {
            parts.push(format!("stderr: {}", lines[lines.len().saturating_sub(STDERR_LINES)..].join(" / ")));
        }

        self.kill().await;
        parts.join("; ")
    }

    /// Asks the engine to quit, gives it a moment, and kills it.
    pub async fn quit(mut self) {
        let deadline = Instant::now() + QUIT_GRACE;
        if self.send("quit\n", deadline).await.is_ok() {
            // A script such as `tee log | engine` ends only with its input.
            self.input = None;
            while self.line(deadline).await.is_ok() {}
            let _ = tokio::time::timeout_at(deadline.into(), self.child.wait()).await;
        }
        self.kill().await;
    }

    /// Kills the engine and waits until it is gone.
    pub async fn kill(mut self) {
        let _ = tokio::time::timeout(QUIT_GRACE, self.child.kill()).await;
    }
}
