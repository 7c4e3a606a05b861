//! How one host stands: being brought up to date, ready for jobs, or out of use until it is tried again.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use assay_common::files;
use assay_common::text::counted;

use super::errand::Readiness;
use super::host::Host;
use super::orders::KIT;
use super::task::{Task, last_lines};
use crate::plan::RunEvent;

/// A host that has failed is left alone for this long, or for so many times what the failure took.
const REST: (Duration, u32) = (Duration::from_secs(5), 5);

pub(super) struct Seat {
    name: String,
    place: usize,
    own_folder: String,
    /// The transfer and the builds that are under way, and the wave that they are for.
    visit: Option<(Task, u64)>,
    /// The wave that it is ready for, and its slots.
    ready: Option<(u64, usize)>,
    /// Why it is out of use, and until when.
    failure: Option<(String, Instant)>,
    pub(super) has_been_ready: bool,
}

impl Seat {
    pub(super) fn new(host: &Host, place: usize, office: &Path, run: &str) -> Result<Seat> {
        let key = files::fingerprint(format!("{run} {} {}", office.display(), host.name).as_bytes());
        let own_folder = format!("assay-{key:016x}");
        let script = office.join(format!("ssh-{place}"));
        std::fs::write(&script, host.login_script(&own_folder)?)?;
        #[cfg(unix)]
        std::fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;

        let name = host.name.clone();
        Ok(Seat { name, place, own_folder, visit: None, ready: None, failure: None, has_been_ready: false })
    }

    /// The command that logs in, with the made-up name.
    fn login(&self) -> String {
        format!("./ssh-{0} host{0}", self.place)
    }

    pub(super) fn slots(&self, wave: u64) -> Option<usize> {
        self.ready.filter(|ready| ready.0 == wave).map(|ready| ready.1)
    }

    /// Its line in GNU parallel's list of machines.
    pub(super) fn line(&self, wave: u64) -> Option<String> {
        Some(format!("{}/{}\n", self.slots(wave)?, self.login()))
    }

    /// Whether it is being brought up to date, and did not fail the last time.
    pub(super) fn is_expected(&self) -> bool {
        self.visit.is_some() && self.failure.is_none()
    }

    pub(super) fn complaint(&self) -> Option<String> {
        self.failure.as_ref().map(|(reason, _)| format!("{}: {reason}", self.name))
    }

    fn shell(&self, line: &str, office: &Path) -> Result<Task> {
        Task::start(Command::new("sh").args(["-c", line]), office, &format!("host{}", self.place))
    }

    fn conclude(&mut self, task: &Task, wave: u64, has_succeeded: bool) -> Option<RunEvent<'static>> {
        let output = files::read_file(&task.output).unwrap_or_default();
        let answer = output.lines().last().and_then(|line| serde_json::from_str::<Readiness>(line).ok());
        let Some(Readiness { slots, pace }) = answer.filter(|_| has_succeeded) else {
            let reason = last_lines(&task.log);
            let news = format!("the host {} cannot play, and the others go on: {reason}", self.name);
            let until = Instant::now() + REST.0.max(task.started.elapsed() * REST.1);
            return self.failure.replace((reason, until)).is_none().then_some(RunEvent::Note(news));
        };

        self.ready = Some((wave, slots));
        let is_news = self.failure.take().is_some() | !std::mem::replace(&mut self.has_been_ready, true);
        let clocks = pace.map(|pace| format!(", with {pace:.2} times the time")).unwrap_or_default();
        is_news
            .then(|| RunEvent::Step(format!("{} plays {} at once{clocks}", self.name, counted(slots as u64, "game"))))
    }

    /// Takes the next step towards being ready for a wave, and gives any news.
    pub(super) fn attend(&mut self, wave: u64, office: &Path) -> Result<Option<RunEvent<'static>>> {
        let mut news = None;
        if let Some(has_succeeded) = self.visit.as_mut().and_then(|visit| visit.0.outcome())
            && let Some((task, wave)) = self.visit.take()
        {
            news = self.conclude(&task, wave, has_succeeded);
        }

        let is_resting = self.failure.as_ref().is_some_and(|failure| Instant::now() < failure.1);
        if self.visit.is_none() && self.slots(wave).is_none() && !is_resting {
            // rsync gives 24 if a draft has vanished, as those do while the kit is packed for a later wave.
            let send = format!("{{ rsync -rlptz -e ./ssh-{0} {KIT} host{0}: || [ $? = 24 ]; }}", self.place);
            let line = format!("{send} && exec {} sh {KIT}/errand --host {}", self.login(), self.place);
            self.visit = Some((self.shell(&line, office)?, wave));
        }
        Ok(news)
    }

    /// Begins to remove all that it has of the run.
    pub(super) fn clear(&mut self, office: &Path) -> Option<Task> {
        self.visit = None;
        self.shell(&format!("exec {} 'cd .. && rm -rf {}'", self.login(), self.own_folder), office).ok()
    }
}
