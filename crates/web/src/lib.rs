//! The lab in the browser. The server calls the code that the command line calls, and keeps ordinary run folders.

mod annotate;
mod api;
mod assets;
mod board;
mod catalogue;
mod error;
mod events;
mod features;
mod folders;
mod games;
mod guard;
mod guides;
mod home;
mod index;
mod jobs;
mod kit;
mod lanes;
mod lines;
mod live;
mod manage;
mod memo;
mod programs;
mod reports;
mod request;
mod rules;
mod runs;
mod saved;
mod starts;
mod status;
mod trash;
mod upload;
mod views;
mod wording;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use assay_harness::Stop;
use assay_invent::Model;
use assay_rules::RuleFile;
use assay_runs::Catalogue;
use axum::Router;
use axum::extract::DefaultBodyLimit;
pub use programs::GivenEngine;

const MAX_JSON_BYTES: usize = 256 << 10;
const KEPT_FACTS: usize = 10_000;
const KEPT_SNAPSHOTS: usize = 64;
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
    /// The engines that may play beside assay's own.
    pub engines: Vec<GivenEngine>,
    /// The git repository whose revisions may be built.
    pub repository: Option<PathBuf>,
    /// The model that writes rule files, or why there is none.
    pub model: Result<Model>,
}

/// What all requests share.
struct Lab {
    settings: Server,
    jobs: jobs::Jobs,
    lanes: lanes::Lanes,
    index: index::Index,
    trash: trash::Trash,
    facts: memo::Memo<Arc<status::Facts>>,
    /// The answers of `live`.
    snapshots: memo::Memo<axum::body::Bytes>,
}

type Shared = axum::extract::State<Arc<Lab>>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
        programs::check_names(&self.engines)?;

        let listener =
            std::net::TcpListener::bind(self.address).with_context(|| format!("cannot listen on {}", self.address))?;
        listener.set_nonblocking(true)?;
        let made = std::fs::create_dir_all(&self.runs).and_then(|()| self.runs.canonicalize());
        self.runs = made.with_context(|| format!("cannot create the folder {}", self.runs.display()))?;
        upload::add_sample(&self.runs)?;

        let lab = Arc::new(Lab {
            jobs: jobs::Jobs::default(),
            lanes: lanes::Lanes::new(),
            index: index::Index::default(),
            trash: trash::Trash::open(&self.runs),
            facts: memo::Memo::of_at_most(KEPT_FACTS),
            snapshots: memo::Memo::of_at_most(KEPT_SNAPSHOTS),
            settings: self,
        });
        lab.keep_index()?;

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
