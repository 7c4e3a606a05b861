//! The runs that are being played or wait their turn. One plays at a time, on all of the lab's workers.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use assay_common::Rate;
use assay_harness::Stop;
use assay_harness::plan::{Outlook, RunEvent};
use assay_harness::runner::Window;
use assay_rules::Game;
use assay_runs::{Failure, Run, Sitting};
use serde::Serialize;

use crate::error::{Answer, ApiError};
use crate::{Lab, lock};

/// Running or waiting.
const MAX_JOBS: usize = 8;
/// A run that was started as a stream stops once nobody has followed it for this long.
const UNWATCHED: Duration = Duration::from_secs(5);
const KEPT_STEPS: usize = 50;
const GLANCE: Duration = Duration::from_millis(100);

#[derive(Clone, Default, Serialize, utoipa::ToSchema)]
pub(crate) struct Progress {
    pub(crate) id: String,
    /// `queued`, `running` or `analysing`.
    pub(crate) state: &'static str,
    pub(crate) stage: String,
    pub(crate) done: u64,
    pub(crate) total: u64,
    pub(crate) games_per_second: Option<f64>,
    /// Its latest steps beside the games, such as the features that a discovery finds.
    pub(crate) steps: Vec<String>,
}

/// How a job ended.
#[derive(Clone)]
pub(crate) enum End {
    Complete,
    Stopped,
    Failed(String),
}

pub(crate) struct Job {
    pub(crate) stop: Stop,
    pub(crate) progress: Mutex<Progress>,
    /// The last game to end, with its players.
    pub(crate) latest: Mutex<Option<(Game, [String; 2])>>,
    pub(crate) end: tokio::sync::watch::Sender<Option<End>>,
    pub(crate) listeners: AtomicUsize,
    pub(crate) window: Window,
    /// When somebody last followed it, unless it runs on regardless.
    last_watched: Mutex<Option<Instant>>,
}

impl Job {
    fn play(&self, run: Box<dyn Run>) -> Result<End> {
        lock(&self.progress).state = "running";
        let mut outlook = Outlook::default();
        let mut rate = Rate::default();

        let mut listener = |event: RunEvent| {
            outlook.follow(&event);
            match event {
                RunEvent::Progress { stage, .. } => {
                    let mut progress = lock(&self.progress);
                    if progress.stage != stage {
                        progress.stage = stage.into();
                        rate = Rate::default();
                    }

                    let Outlook { done, total, .. } = outlook;
                    progress.done = done;
                    progress.total = total;
                    progress.games_per_second = rate.update(Instant::now(), done);
                }
                RunEvent::Game { game, players } => {
                    *lock(&self.latest) = Some((game.clone(), players.map(String::from)))
                }
                RunEvent::Step(step) => {
                    let steps = &mut lock(&self.progress).steps;
                    // One that only counts on takes the place of the last.
                    let words = |step: &str| step.replace(|c: char| c.is_ascii_digit(), "");
                    steps.pop_if(|last| words(last) == words(&step) && !step.contains(':'));
                    steps.push(step);
                    steps.drain(..steps.len().saturating_sub(KEPT_STEPS));
                }
                RunEvent::Reporting => lock(&self.progress).state = "analysing",
                _ => {}
            }
        };

        let window = Some(self.window.clone());
        let sitting = Sitting { stop: self.stop.clone(), window, gives_way: true, ..Sitting::default() };
        match run.play(&sitting, &mut listener) {
            Ok(Some(_)) => Ok(End::Complete),
            // A stop breaks off a build.
            Err(error) if !self.stop.is_requested() => Err(error),
            _ => Ok(End::Stopped),
        }
    }
}

#[derive(Default)]
pub(crate) struct Jobs {
    /// In the order of their turns.
    active: Arc<Mutex<Vec<Arc<Job>>>>,
}

impl Lab {
    /// Queues a run that is likely to have so many games, unless it is queued already. Its folder is made at once, so
    /// that a restart keeps it.
    pub(crate) fn submit(&self, run: Box<dyn Run>, games: u64, keeps_running: bool) -> Answer<Arc<Job>> {
        let job = self.jobs.submit(self.id_of(run.path()), run, games, keeps_running)?;
        self.refresh_index();
        Ok(job)
    }
}

impl Jobs {
    pub(crate) fn find(&self, id: &str) -> Option<Arc<Job>> {
        lock(&self.active).iter().find(|job| lock(&job.progress).id == id).cloned()
    }

    fn submit(&self, id: String, run: Box<dyn Run>, total: u64, keeps_running: bool) -> Answer<Arc<Job>> {
        let mut active = lock(&self.active);
        let mut twins = active.iter().filter(|job| lock(&job.progress).id == id).peekable();
        let is_ours = twins.peek().is_some();
        if let Some(job) = twins.find(|job| !job.stop.is_requested()) {
            lock(&job.last_watched).take_if(|_| keeps_running);
            return Ok(job.clone());
        } else if !is_ours && assay_harness::record::is_playing(run.path()) {
            return Err(ApiError::conflict("another process is playing this run"));
        } else if active.len() >= MAX_JOBS {
            return Err(ApiError::busy(format!(
                "{MAX_JOBS} runs are playing or waiting; stop one, or try again later"
            )));
        }

        run.claim().map_err(|error| ApiError::conflict(format!("{error:#}")))?;
        Failure::forget(run.path());
        let progress = Progress { id, state: "queued", total, ..Progress::default() };
        let job = Arc::new(Job {
            stop: Stop::default(),
            progress: progress.into(),
            latest: None.into(),
            window: Window::default(),
            end: tokio::sync::watch::Sender::new(None),
            listeners: 0.into(),
            last_watched: (!keeps_running).then(Instant::now).into(),
        });

        let own = job.clone();
        let queue = self.active.clone();
        std::thread::Builder::new().stack_size(assay_engine::STACK_BYTES).spawn(move || {
            while !own.stop.is_requested() && !lock(&queue).first().is_some_and(|first| Arc::ptr_eq(first, &own)) {
                std::thread::sleep(GLANCE);
            }

            let folder = run.path().to_owned();
            let end = if own.stop.is_requested() { Ok(End::Stopped) } else { own.play(run) };
            let end = end.unwrap_or_else(|error| End::Failed(format!("{error:#}")));
            if let End::Failed(message) = &end {
                // Whoever follows it hears the reason all the same.
                let _ = Failure::note_in(&folder, message);
            }

            lock(&queue).retain(|job| !Arc::ptr_eq(job, &own));
            own.end.send_replace(Some(end));
        })?;

        active.push(job.clone());
        Ok(job)
    }

    /// Stops each run that has lost its listeners, for ever.
    pub(crate) async fn watch_over(&self) {
        loop {
            tokio::time::sleep(5 * GLANCE).await;
            for job in lock(&self.active).iter() {
                match &mut *lock(&job.last_watched) {
                    Some(seen) if job.listeners.load(Relaxed) > 0 => *seen = Instant::now(),
                    Some(seen) if seen.elapsed() > UNWATCHED => job.stop.request(),
                    _ => {}
                }
            }
        }
    }

    /// Stops every run, and waits until their engines are gone.
    pub(crate) fn stop_all(&self) {
        while lock(&self.active).iter().inspect(|job| job.stop.request()).count() > 0 {
            std::thread::sleep(GLANCE / 10);
        }
    }
}
