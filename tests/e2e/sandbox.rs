//! A scratch folder to run the binaries in, and a scripted dialogue with an engine.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use assay_pgn::Games;

use crate::outside;
pub(crate) use crate::outside::{peer_script, python};

pub(crate) const ASSAY: &str = env!("CARGO_BIN_EXE_assay");
pub(crate) const ENGINE: &str = env!("CARGO_BIN_EXE_assay-engine");
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(90);

const DATES: [&str; 4] = ["Date", "GameDuration", "GameStartTime", "GameEndTime"];

/// A game's tags, with its whole text under `text`.
pub(crate) type Tags = BTreeMap<String, String>;

pub(crate) fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_so() {
        assert!(Instant::now() < deadline, "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub(crate) fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(
        status.success(),
        "{command:?}: {status}\n{}\n{}",
        String::from_utf8_lossy(&stdout),
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "'{wanted}' is not in:\n{text}");
}

/// The command that has a script of ours drive Chromium.
pub(crate) fn browser(script: &str) -> Option<Command> {
    let mut command = Command::new(python("selenium")?);
    command.arg(peer_script(script)).args([outside::program("chromium")?, outside::program("chromedriver")?]);
    Some(command)
}

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> String {
        let bytes = std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        String::from_utf8_lossy(&bytes).into()
    }

    pub(crate) fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// `assay` with a command line, in which `ENGINE` and `REPO` stand for those paths.
    pub(crate) fn assay(&self, line: &str) -> Command {
        self.command(Command::new(ASSAY), line)
    }

    /// The same under a peer's name, which is the line's first word.
    pub(crate) fn peer(&self, line: &str) -> Command {
        let (name, line) = line.split_once(' ').unwrap();
        self.run("links bin");
        self.command(Command::new(self.path("bin").join(name)), line)
    }

    fn command(&self, mut command: Command, line: &str) -> Command {
        let expand =
            |word: String| word.replace("ENGINE", ENGINE).replace("REPO", outside::repository().to_str().unwrap());
        command
            .args(shlex::split(line).unwrap().into_iter().map(expand))
            .current_dir(self.0.path())
            .env("ASSAY_CACHE", self.path("cache"))
            .env_remove("OPENAI_API_KEY")
            .env_remove("OPENAI_BASE_URL")
            .env_remove("ASSAY_TOKEN")
            .env_remove("ASSAY_ECO")
            .stdin(Stdio::null());
        command
    }

    pub(crate) fn run(&self, line: &str) -> String {
        succeeds(&mut self.assay(line))
    }

    /// What a command that succeeds prints on standard error, and then on standard output.
    pub(crate) fn all_output(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.assay(line).output().unwrap();
        let said = String::from_utf8([stderr, stdout].concat()).unwrap();
        assert!(status.success(), "{line}: {status}\n{said}");
        said
    }

    /// Runs a shell script against a real Slurm, if one can be started. `drain` waits for its jobs.
    pub(crate) fn on_slurm(&self, script: &str) -> Option<String> {
        let is_root = succeeds(Command::new("id").arg("-u")).trim() == "0";
        outside::or_skip(is_root.then_some(()), "root's right to start Slurm")?;
        for daemon in ["slurmctld", "slurmd", "munged"] {
            outside::program(daemon)?;
        }

        let drain =
            "drain() { for _ in $(seq 1500); do [ -n \"$(squeue --noheader)\" ] || return 0; sleep 0.2; done; }";
        let mut command = Command::new("sh");
        command.arg(peer_script("slurm.sh")).arg(self.path("slurm-state"));
        command.args(["sh", "-c", &format!("set -e; {drain}; {script}"), ASSAY]);
        Some(succeeds(command.current_dir(self.0.path()).env("ASSAY_CACHE", self.path("cache"))))
    }

    pub(crate) fn spawn(&self, line: &str) -> Child {
        self.assay(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// Runs a shell script in which `$0` is `assay`.
    pub(crate) fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script, ASSAY]).current_dir(self.0.path()).env("ASSAY_CACHE", self.path("cache"));
        command
    }

    /// Checks that a command fails cleanly, with a message that has `wanted` in it.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, wanted: &str) -> String {
        let output = self.assay(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)) && message.contains(wanted),
            "{line}: {}, wanted '{wanted}' in:\n{message}",
            output.status
        );
        message.into_owned()
    }

    /// A file's games in order of their numbers, without their dates.
    pub(crate) fn games(&self, name: &str) -> Vec<Tags> {
        let text = self.read(name);
        let mut found = Vec::new();
        let mut games = Games::new(text.as_bytes());
        while let Some(raw) = games.next_game() {
            let names = raw
                .raw_tags()
                .iter()
                .map(|tag| std::str::from_utf8(tag.0).unwrap())
                .filter(|name| !DATES.contains(name));
            let mut tags: Tags = names.map(|name| (name.into(), raw.tag(name).unwrap().into())).collect();
            tags.insert("text".into(), text[raw.span()].split_once("\n\n").unwrap_or_default().1.replace('\n', " "));
            found.push(tags);
        }

        found.sort_by_key(|tags| tags.get("AssayGame").and_then(|number| number.parse::<u64>().ok()));
        found
    }

    /// Those games without the times of their moves, in which no two runs agree.
    pub(crate) fn untimed_games(&self, name: &str) -> Vec<Tags> {
        let is_time = |word: &&str| {
            word.trim_end_matches([',', '}'])
                .strip_suffix('s')
                .is_some_and(|time| time.trim_start_matches('{').parse::<f64>().is_ok())
        };
        let mut games = self.games(name);
        for text in games.iter_mut().filter_map(|game| game.get_mut("text")) {
            *text = text.split(' ').filter(|word| !is_time(word)).collect::<Vec<_>>().join(" ");
        }
        games
    }

    pub(crate) fn wait_for_games(&self, name: &str, count: usize) {
        wait_until("some games are played", || {
            self.path(name).exists() && self.read(name).matches("[Result ").count() >= count
        });
    }
}

/// A process that is killed when the test ends.
pub(crate) struct Owned(pub(crate) Child);

pub(crate) struct Dialogue {
    child: Owned,
    lines: Receiver<String>,
}

impl Dialogue {
    pub(crate) fn new() -> Dialogue {
        let mut child = Command::new(ENGINE).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = child.stdout.take().unwrap();
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).all(|line| sender.send(line).is_ok())
        });
        Dialogue { child: Owned(child), lines }
    }

    pub(crate) fn send(&mut self, lines: impl AsRef<[u8]>) {
        self.child.0.stdin.as_mut().unwrap().write_all(&[lines.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Sends lines, and gives the answer up to and with the line that starts with `until`.
    pub(crate) fn ask(&mut self, lines: impl AsRef<[u8]>, until: &str) -> String {
        self.send(&lines);
        let deadline = Instant::now() + PATIENCE;
        let mut answer = String::new();
        loop {
            let line = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let line = line.unwrap_or_else(|_| {
                panic!("no '{until}' after {:.2000}:\n{answer:.2000}", String::from_utf8_lossy(lines.as_ref()))
            });
            answer += &format!("{line}\n");
            if line.starts_with(until) {
                return answer;
            }
        }
    }

    /// Closes the engine's input after some last lines, and checks that it leaves in peace.
    pub(crate) fn hang_up(mut self, last_words: &str) {
        self.send(last_words);
        drop(self.child.0.stdin.take());
        wait_until("the engine exits", || self.child.0.try_wait().unwrap().is_some());
        assert!(self.child.0.wait().unwrap().success());
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
