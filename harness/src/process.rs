//! One engine process, and lines to and from it under absolute deadlines.

use std::pin::Pin;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::Sleep;

use crate::guard::Guard;
use crate::log::Log;
use crate::spec::EngineSpec;
use crate::verdict::Fault;

/// The longest line. A longer one is dropped, so a flood of output costs no memory.
const MAX_LINE_BYTES: usize = 64 << 10;
/// How long an engine has to obey `quit` before it is killed.
const QUIT_GRACE: Duration = Duration::from_millis(500);

/// The owner of an engine process. Dropping it kills the process.
pub(crate) struct Process {
    child: Child,
    _guard: Guard,
    input: ChildStdin,
    output: ChildStdout,
    buffer: Box<[u8]>,
    /// The part of the buffer that has been read and not yet handed out.
    unread: std::ops::Range<usize>,
    is_in_long_line: bool,
    /// One timer serves every deadline, since moving it costs far less than making one.
    timer: Pin<Box<Sleep>>,
    /// The log, and the process's name in it.
    log: Option<(Arc<Log>, String)>,
}

impl Process {
    pub(crate) fn spawn(spec: &EngineSpec, log: Option<&Arc<Log>>) -> Result<Process> {
        let spawn = || {
            // A program is looked for in its own folder first, and then as the shell would.
            let in_dir = spec.dir.as_ref().map(|dir| dir.join(&spec.command)).filter(|path| path.is_file());
            let local = in_dir.or_else(|| Some(spec.command.clone()).filter(|path| path.is_file()));
            let mut command = Command::new(local.map_or(Ok(spec.command.clone()), std::path::absolute)?);
            if let Some(dir) = &spec.dir {
                anyhow::ensure!(dir.is_dir(), "there is no folder {}", dir.display());
                command.current_dir(dir);
            }

            let stderr = match &spec.stderr {
                Some(path) => std::fs::File::options()
                    .append(true)
                    .create(true)
                    .open(path)
                    .with_context(|| format!("cannot write {}", path.display()))?
                    .into(),
                None => Stdio::null(),
            };

            let guard = Guard::over(&mut command)?;
            Ok((
                command
                    .args(&spec.args)
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .stderr(stderr)
                    .kill_on_drop(true)
                    .spawn()?,
                guard,
            ))
        };

        let (mut child, guard) =
            spawn().with_context(|| format!("cannot start the engine {}", spec.command.display()))?;
        Ok(Process {
            input: child.stdin.take().context("the engine has no input")?,
            output: child.stdout.take().context("the engine has no output")?,
            log: log
                .filter(|log| log.has_traffic)
                .map(|log| (log.clone(), format!("{}({})", spec.name, child.id().unwrap_or(0)))),
            child,
            _guard: guard,
            buffer: vec![0; MAX_LINE_BYTES].into(),
            unread: 0..0,
            is_in_long_line: false,
            timer: Box::pin(tokio::time::sleep(Duration::ZERO)),
        })
    }

    fn set_timer(&mut self, deadline: Instant) {
        if self.timer.deadline().into_std() != deadline {
            self.timer.as_mut().reset(deadline.into());
        }
    }

    /// Sends whole lines.
    pub(crate) async fn send(&mut self, lines: &str, deadline: Instant) -> Result<(), Fault> {
        if let Some((log, name)) = &self.log {
            log.write(name, "<---", lines.as_bytes());
        }
        self.set_timer(deadline);
        tokio::select! {
            biased;
            sent = self.input.write_all(lines.as_bytes()) => sent.map_err(|_| Fault::Exited),
            () = &mut self.timer => Err(Fault::Stalled),
        }
    }

    /// The next line, trimmed. Output does not put the deadline off.
    pub(crate) async fn line(&mut self, deadline: Instant) -> Result<&[u8], Fault> {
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
                    log.write(name, "--->", &self.buffer[line.clone()]);
                }
                return Ok(self.buffer[line].trim_ascii());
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

    /// Asks the engine to quit, gives it a moment, and kills it.
    pub(crate) async fn quit(mut self) {
        let deadline = Instant::now() + QUIT_GRACE;
        if self.send("quit\n", deadline).await.is_ok() {
            while self.line(deadline).await.is_ok() {}
            let _ = tokio::time::timeout_at(deadline.into(), self.child.wait()).await;
        }
        self.kill().await;
    }

    /// Kills the engine and waits until it is gone.
    pub(crate) async fn kill(mut self) {
        let _ = tokio::time::timeout(QUIT_GRACE, self.child.kill()).await;
    }
}
