//! The runs that are being played or wait their turn. One plays at a time, on all of the lab's workers.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use assay_harness::{Experiment, RunEvent, Stop};
use assay_rules::Game;
use serde::Serialize;

use crate::error::{Answer, Refusal};

/// Running or waiting.
const MAX_JOBS: usize = 8;
/// A run that nobody has followed for this long stops. It is time enough to reload a page.
const UNWATCHED: Duration = Duration::from_secs(5);
const GLANCE: Duration = Duration::from_millis(100);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Serialize, utoipa::ToSchema)]
pub(crate) struct Progress {
    pub(crate) id: String,
    /// `queued`, `running` or `analysing`.
    pub(crate) state: &'static str,
    stage: String,
    done: u64,
    total: u64,
    games_per_second: Option<f64>,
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
    /// The answer to `live` as it was last worked out, and when it may be again.
    pub(crate) live: Mutex<Option<(Instant, axum::body::Bytes)>>,
    /// When somebody last followed it, unless it runs on regardless.
    last_watched: Mutex<Option<Instant>>,
}

impl Job {
    fn play(&self, experiment: &Experiment) -> Result<End> {
        lock(&self.progress).state = "running";
        let mut first = None::<(Instant, u64)>;
        let summary = experiment.run(None, &self.stop, &mut |event| match event {
            RunEvent::Progress { stage, done, total } => {
                let mut progress = lock(&self.progress);
                if progress.stage != stage {
                    progress.stage = stage.into();
                    first = None;
                }
                let (since, before) = *first.get_or_insert((Instant::now(), done));
                progress.done = done;
                progress.total = total;
                progress.games_per_second =
                    (done > before).then(|| (done - before) as f64 / since.elapsed().as_secs_f64());
            }
            RunEvent::Game { game, players } => *lock(&self.latest) = Some((game.clone(), players.map(String::from))),
            _ => {}
        })?;

        if !summary.is_complete {
            return Ok(End::Stopped);
        }

        lock(&self.progress).state = "analysing";
        assay_reports::report(experiment, ())?;
        Ok(End::Complete)
    }
}

#[derive(Default)]
pub(crate) struct Jobs {
    /// In the order of their turns.
    active: Arc<Mutex<Vec<Arc<Job>>>>,
    /// Why each run that failed did so, until it is started again.
    failures: Arc<Mutex<BTreeMap<String, String>>>,
}

impl Jobs {
    pub(crate) fn find(&self, id: &str) -> Option<Arc<Job>> {
        lock(&self.active).iter().find(|job| lock(&job.progress).id == id).cloned()
    }

    pub(crate) fn failure(&self, id: &str) -> Option<String> {
        lock(&self.failures).get(id).cloned()
    }

    /// Queues an experiment, unless it is queued already. Its folder is made at once, so that a restart keeps it.
    pub(crate) fn submit(&self, experiment: Experiment, keeps_running: bool) -> Answer<Arc<Job>> {
        let id = experiment.folder().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut active = lock(&self.active);
        if let Some(job) = active.iter().find(|job| lock(&job.progress).id == id && !job.stop.is_requested()) {
            return Ok(job.clone());
        } else if active.len() >= MAX_JOBS {
            return Err(Refusal::busy(format!("{MAX_JOBS} runs are playing or waiting; stop one, or try again later")));
        }

        experiment.create_folder()?;
        lock(&self.failures).remove(&id);
        let progress = Progress {
            id: id.clone(),
            state: "queued",
            stage: String::new(),
            done: 0,
            total: experiment.planned_games(),
            games_per_second: None,
        };

        let job = Arc::new(Job {
            stop: Stop::default(),
            progress: progress.into(),
            latest: None.into(),
            end: tokio::sync::watch::Sender::new(None),
            listeners: 0.into(),
            live: None.into(),
            last_watched: (!keeps_running).then(Instant::now).into(),
        });

        let own = job.clone();
        let queue = self.active.clone();
        let failures = self.failures.clone();
        std::thread::Builder::new().spawn(move || {
            while !own.stop.is_requested() && !lock(&queue).first().is_some_and(|first| Arc::ptr_eq(first, &own)) {
                std::thread::sleep(GLANCE);
            }

            let end = if own.stop.is_requested() { Ok(End::Stopped) } else { own.play(&experiment) };
            let end = end.unwrap_or_else(|error| End::Failed(format!("{error:#}")));
            if let End::Failed(message) = &end {
                lock(&failures).insert(id, message.clone());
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
