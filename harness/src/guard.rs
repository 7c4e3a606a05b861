//! Keeps an engine, and whatever it starts, from outliving the harness.
//!
//! On Unix each engine joins a process group of its own, led by a shell that waits on a pipe from the harness. However
//! the harness ends, even by `kill -9`, the pipe closes and the shell kills the group. The group also keeps a
//! terminal's Ctrl-C from the engine, whose death would otherwise be scored as a loss.

use std::io;
use std::process::Command;

pub const MAX_WORKERS: usize = 1024;

#[cfg(unix)]
pub struct Guard(std::process::Child);

#[cfg(unix)]
impl Guard {
    /// Starts a guard, and sets `command` up to run under it.
    pub fn over(command: &mut Command) -> io::Result<Guard> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]).process_group(0);
        let leader = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(leader.id() as i32);
        Ok(Guard(leader))
    }
}

#[cfg(unix)]
impl Drop for Guard {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // The leader has not been waited for, so its number cannot have passed to another process.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Elsewhere an engine is killed when it is dropped, and sees its input end if the harness is killed.
#[cfg(not(unix))]
pub struct Guard;

#[cfg(not(unix))]
impl Guard {
    pub fn over(_: &mut Command) -> io::Result<Guard> {
        Ok(Guard)
    }
}

/// Makes sure that the process may open the pipes of this many workers and their engines.
pub fn reserve_files(workers: usize, engines_each: usize) -> anyhow::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let needed = 24 + (workers * (6 + 8 * engines_each)) as u64;
        let limit = getrlimit(Resource::Nofile);
        if let Some(current) = limit.current.filter(|&current| current < needed) {
            let raised = setrlimit(Resource::Nofile, Rlimit { current: Some(needed), ..limit });
            anyhow::ensure!(
                raised.is_ok(),
                "{workers} games at once need {needed} open files, and the limit is {current}; raise it with `ulimit -n` or play fewer at once"
            );
        }
    }

    let _ = (workers, engines_each);
    Ok(())
}
