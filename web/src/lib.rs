//! The lab in the browser. The server calls the code that the command line calls, and keeps ordinary run folders.
//!
//! It serves assay's own programs, and is no part of the public interface.
#![doc(hidden)]

mod api;
mod assets;
mod board;
mod catalogue;
mod error;
mod events;
mod folders;
mod games;
mod guard;
mod jobs;
mod request;
mod rules;
mod runs;
mod upload;
mod views;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use assay_harness::{Catalogue, Stop};
use assay_invent::Model;
use assay_rules::RuleFile;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use tokio::sync::Semaphore;

use crate::error::{Answer, Refusal};

const MAX_JSON_BYTES: usize = 256 << 10;
/// Searches, playtests, analyses and scans of games that may run at once, and that may wait for that.
const TASKS_AT_ONCE: usize = 4;
const WAITING_TASKS: usize = 100;
const MIN_TOKEN_CHARS: usize = 16;

/// The settings of a server.
pub struct Server {
    pub address: SocketAddr,
    /// The folder of runs. No request reads or writes outside it.
    pub runs: PathBuf,
    /// What every request must show. It is needed on any address but loopback.
    pub token: Option<String>,
    /// Games at once.
    pub workers: usize,
    pub catalogue: Catalogue,
    /// More variants to offer.
    pub rule_file: Option<RuleFile>,
    /// Weights files, each with its variant. They stand for `tuned` in it, and it is offered.
    pub weights: Vec<(&'static assay_rules::Variant, PathBuf)>,
    /// The model that writes rule files, or why there is none.
    pub model: Result<Model, String>,
}

/// What all requests share.
struct Lab {
    settings: Server,
    jobs: jobs::Jobs,
    admitted: Arc<Semaphore>,
    working: Arc<Semaphore>,
}

type Shared = axum::extract::State<Arc<Lab>>;

impl Lab {
    fn admit(&self) -> Answer<tokio::sync::OwnedSemaphorePermit> {
        self.admitted.clone().try_acquire_owned().map_err(|_| Refusal::busy("the lab is busy; try again in a moment"))
    }

    /// Does work that takes a while, off the server's thread and within the limits.
    async fn work<T: Send + 'static>(
        self: Arc<Lab>,
        work: impl FnOnce(&Arc<Lab>) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let place = self.admit()?;
        let turn = self.working.clone().acquire_owned().await.map_err(anyhow::Error::from)?;
        // The permits go with the work, which a closed connection does not end.
        let task = tokio::task::spawn_blocking(move || (work(&self), place, turn).0);
        task.await.map_err(anyhow::Error::from)?
    }
}

fn routes(lab: Arc<Lab>) -> Router {
    api::routes()
        .method_not_allowed_fallback(error::wrong_method)
        .fallback(assets::serve)
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES))
        .layer(axum::middleware::from_fn_with_state(lab.clone(), guard::check))
        .with_state(lab)
}

impl Server {
    /// Serves until `stop` is requested, and then stops the runs, which keep their games. `ready` hears the address.
    pub fn run(mut self, stop: &Stop, ready: impl FnOnce(SocketAddr)) -> Result<()> {
        let is_fit = |token: &String| {
            token.len() >= MIN_TOKEN_CHARS
                && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };

        ensure!(
            self.token.iter().all(is_fit),
            "a token is {MIN_TOKEN_CHARS} or more letters, digits, hyphens and underscores"
        );
        ensure!(
            self.token.is_some() || self.address.ip().is_loopback(),
            "{} is not loopback, so it needs --token or ASSAY_TOKEN",
            self.address.ip()
        );
        let listener =
            std::net::TcpListener::bind(self.address).with_context(|| format!("cannot listen on {}", self.address))?;
        listener.set_nonblocking(true)?;
        let made = std::fs::create_dir_all(&self.runs).and_then(|()| self.runs.canonicalize());
        self.runs = made.with_context(|| format!("cannot create the folder {}", self.runs.display()))?;
        upload::add_sample(&self.runs)?;
        let admitted = Semaphore::new(TASKS_AT_ONCE + WAITING_TASKS).into();
        let working = Semaphore::new(TASKS_AT_ONCE).into();
        let lab = Arc::new(Lab { settings: self, jobs: jobs::Jobs::default(), admitted, working });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_stack_size(assay_engine::STACK_BYTES)
            .build()?;
        ready(listener.local_addr()?);
        let served = runtime.block_on(async {
            let server = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes(lab.clone()));
            tokio::select! {
                served = server => served,
                () = stop.requested() => Ok(()),
                () = lab.jobs.watch_over() => Ok(()),
            }
        });

        lab.jobs.stop_all();
        runtime.shutdown_background();
        Ok(served?)
    }
}
