//! Workers that play games side by side.
//!
//! A worker is a thread with a runtime and two engine processes of its own. It draws its next game and stores its
//! last one itself, so nothing has to wake on another core.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use assay_rules::{Color, Position};

use crate::adjudication::Adjudication;
use crate::log::Log;
use crate::protocol::Player;
use crate::record::{Assignment, Played, Style};
use crate::spec::{EngineSpec, Options};
use crate::verdict::{Cause, Fault};
use crate::worker::Worker;
use crate::{cores, guard};

pub(crate) const MAX_WORKERS: usize = 1024;
/// Planning a game may take a search, as drafting does.
const WORKER_STACK_BYTES: usize = 16 << 20;
/// An engine that has never finished a game may fail this many before the run stops.
const FAILURES_AT_FIRST: u32 = 5;
/// Any other may fail this many in a row.
const FAILURES_IN_A_ROW: u32 = 25;
/// When a job is cancelled, its engines may die a moment before the harness hears of it. That is no engine's fault.
const CANCEL_LAG: Duration = Duration::from_millis(100);

/// Asks a run to stop. Games in progress are dropped, and are played again when it resumes.
#[derive(Clone, Default)]
pub struct Stop(Arc<tokio::sync::watch::Sender<bool>>);

impl Stop {
    /// Stops the run. It may be called from any thread.
    pub fn request(&self) {
        self.0.send_replace(true);
    }

    /// Whether that has been asked for.
    pub fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    /// Waits until it has been.
    pub async fn requested(&self) {
        let _ = self.0.subscribe().wait_for(|&requested| requested).await;
    }
}

/// What hears of the games. Workers call it one at a time.
pub(crate) trait Listener: Send {
    fn started(&mut self, _assignment: &Assignment) -> Result<()> {
        Ok(())
    }

    /// Stores a game, and says whether more are wanted.
    fn finished(&mut self, played: &Played, pgn: &str) -> Result<bool>;
}

/// The engines and conditions of a run.
#[derive(Default)]
pub(crate) struct Arena {
    pub(crate) engines: Vec<EngineSpec>,
    pub(crate) adjudication: Adjudication,
    pub(crate) style: Style,
    pub(crate) workers: usize,
    /// The cores that workers are pinned to, in turn; none if they are free to move.
    pub(crate) cores: Vec<usize>,
    /// The pause between a worker's games.
    pub(crate) wait: Duration,
    pub(crate) log: Option<Arc<Log>>,
    pub(crate) stop: Stop,
    /// However many games an engine fails, the run goes on.
    pub(crate) bears_faults: bool,
    /// For each engine: its faults in a row, and whether it has ever finished a game.
    pub(crate) health: Mutex<Vec<(u32, bool)>>,
}

fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start a worker")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl Arena {
    /// Starts each engine once, before any game, to see that it runs, plays the variant and takes its options and
    /// each of the `levels` that games will add. Gives the names that the engines call themselves.
    pub(crate) fn inspect(&self, start: &Position, levels: &[Options]) -> Result<Vec<String>> {
        guard::reserve_files(self.workers)?;
        let inspect = async |spec: &EngineSpec| {
            let mut player = match Player::start(spec, self.log.as_ref()).await? {
                Ok(player) => player,
                Err(Fault::Stalled) => bail!(
                    "it did not introduce itself within {:?}; check its protocol, or allow more start-up time",
                    spec.startup
                ),
                Err(_) => bail!("it exited before it had introduced itself; check its command and protocol"),
            };

            player.check_game(start).map_err(|error| anyhow!("it {error}"))?;
            for (name, value) in spec.options.iter().chain(levels.iter().flatten()) {
                player.offer().check(name, value).map_err(|error| anyhow!(error))?;
            }

            for options in levels {
                // Any other fault is left for the games to record.
                match player.new_game(start, options).await {
                    Err(Fault::Refused(how)) => bail!("it {how}"),
                    Err(_) => break,
                    Ok(()) => {}
                }
            }

            let identity = player.offer().identity.clone();
            player.quit().await;
            Ok(identity)
        };

        let runtime = runtime()?;
        self.engines
            .iter()
            .map(|spec| runtime.block_on(inspect(spec)).with_context(|| format!("engine {}", spec.name)))
            .collect()
    }

    /// Plays the games of these numbers, until they run out, the listener has had enough or a stop is requested.
    pub(crate) fn play(
        &self,
        numbers: impl Iterator<Item = u64> + Send,
        assign: impl Fn(u64) -> Result<Assignment> + Sync,
        listener: &mut impl Listener,
    ) -> Result<()> {
        let numbers = Mutex::new(numbers);
        let listener = Mutex::new(listener);
        let enough = Stop::default();

        // The decision to stop is made under the lock, so that no game is stored after the one that settled it.
        let store = |played: &Played, pgn: &str| {
            let mut listener = lock(&listener);
            let goes_on = !enough.is_requested() && !self.stop.is_requested() && listener.finished(played, pgn)?;
            (!goes_on).then(|| enough.request());
            anyhow::Ok(goes_on)
        };

        let games = async |worker: &mut Worker<'_>| {
            while let Some(number) = { lock(&numbers).next() } {
                let assignment = assign(number)?;
                lock(&listener).started(&assignment)?;
                let played = worker.play(assignment).await?;
                if matches!(played.verdict.cause, Cause::Fault(_, Fault::Exited)) {
                    tokio::time::sleep(CANCEL_LAG).await;
                }
                let pgn = played.to_pgn(&self.style, &self.engines);
                if !store(&played, &pgn)? {
                    break;
                }
                self.note_health(&played)?;
                if !self.wait.is_zero() {
                    tokio::time::sleep(self.wait).await;
                }
            }

            Ok(())
        };
        let work = |index: usize| {
            self.cores.iter().cycle().nth(index).into_iter().for_each(|&core| cores::pin(core));
            if !self.cores.is_empty() && self.engines.iter().all(|engine| !engine.limits.is_timed()) {
                cores::take_turns();
            }

            runtime()?.block_on(async {
                let mut worker = Worker { arena: self, idle: Vec::new() };
                let result = tokio::select! {
                    biased;
                    result = games(&mut worker) => result,
                    () = self.stop.requested() => Ok(()),
                    () = enough.requested() => Ok(()),
                };
                result.is_err().then(|| enough.request());
                for (_, player) in worker.idle {
                    player.quit().await;
                }
                result
            })
        };

        std::thread::scope(|scope| {
            let spawn = |index| {
                std::thread::Builder::new()
                    .stack_size(WORKER_STACK_BYTES)
                    .spawn_scoped(scope, move || work(index))
                    .inspect_err(|_| enough.request())
            };

            let threads: Vec<_> = (0..self.workers).map(spawn).collect();
            threads.into_iter().try_for_each(|thread| {
                thread.context("cannot start a worker")?.join().unwrap_or_else(|_| Err(anyhow!("a worker failed")))
            })
        })
    }

    /// Fails once an engine seems unable to finish any game.
    fn note_health(&self, played: &Played) -> Result<()> {
        let mut health = lock(&self.health);
        let seats = &played.assignment.seats;
        health.resize(self.engines.len(), (0, false));
        let Some(culprit) = played.verdict.culprit() else {
            seats.iter().for_each(|seat| health[seat.engine] = (0, true));
            return Ok(());
        };

        let engine = seats[usize::from(culprit == Color::Black)].engine;
        let name = &self.engines[engine].name;
        let (failures, has_finished) = &mut health[engine];
        let description = format!("game {}: {}", played.assignment.number, played.verdict.describe());
        self.log.iter().for_each(|log| log.write(name, "fault in", description.as_bytes()));
        *failures += 1;
        if !self.bears_faults && *failures >= if *has_finished { FAILURES_IN_A_ROW } else { FAILURES_AT_FIRST } {
            bail!("engine {name} failed {failures} games in a row, so the run stops; the last was {description}");
        }

        Ok(())
    }
}
