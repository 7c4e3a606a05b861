//! A real sshd on loopback.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::outside;

pub(crate) struct Sshd {
    daemon: Child,
    folder: tempfile::TempDir,
    port: u16,
}

impl Sshd {
    pub(crate) fn start() -> Option<Sshd> {
        let program = outside::program("sshd")?;
        outside::program("parallel").and(outside::program("rsync"))?;
        let folder = tempfile::tempdir().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();

        let mut command = Command::new("sh");
        command.arg(outside::peer_script("sshd.sh")).arg(folder.path()).arg(port.to_string()).arg(program);
        let daemon = command.stderr(Stdio::null()).spawn().unwrap();
        let sshd = Sshd { daemon, folder, port };
        let is_up = |_| {
            TcpStream::connect(("127.0.0.1", port))
                .inspect_err(|_| std::thread::sleep(Duration::from_millis(50)))
                .is_ok()
        };
        assert!((0..600).any(is_up), "sshd did not start");
        Some(sshd)
    }

    /// The folder of the host of this name.
    pub(crate) fn home(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A line for `--hosts`: a host of one core, with a folder of its own.
    pub(crate) fn host(&self, name: &str) -> String {
        let key = self.folder.path().join("key");
        let options = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error";
        let place = format!("127.0.0.1:{}:{}", self.port, self.home(name).display());
        format!("1/ssh {options} -i {} {}\n", key.display(), shlex::try_quote(&place).unwrap())
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        let _ = self.daemon.kill();
        let _ = self.daemon.wait();
    }
}
