//! The routes that start, follow, stop and compare runs.

use std::time::{Duration, Instant};

use assay_analysis::{Analysis, Options};
use assay_harness::Experiment;
use assay_rules::Game;
use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Shared;
use crate::error::{Address, Answer, Body, Refusal};
use crate::events::Subject;
use crate::folders::{GAMES, Run};
use crate::jobs::lock;
use crate::request::RunRequest;

/// The standings are worked out again after this many times as long as that took, so that watching costs a run little.
const REST_FACTOR: u32 = 40;
const LEAST_REST: Duration = Duration::from_millis(700);
const MAX_LISTED: usize = 1000;

type Id = Address<Path<String>>;

#[derive(Deserialize)]
pub(crate) struct Stream {
    results: Option<bool>,
}

impl Stream {
    fn of(&self, run: Run) -> Subject {
        Subject { id: run.id, folder: run.path, with_results: self.results.unwrap_or(true) }
    }
}

pub(crate) async fn estimate(State(lab): Shared, Body(request): Body<RunRequest>) -> Answer<Json<Value>> {
    lab.work(move |lab| {
        let experiment = request.experiment(lab)?;
        let estimate = experiment.estimate()?;
        let mut answer = serde_json::to_value(&estimate)?;
        answer["summary"] = estimate.to_string().into();
        answer["command"] = request.command(experiment.variant())?.into();
        Ok(Json(answer))
    })
    .await
}

pub(crate) async fn start(
    State(lab): Shared,
    Address(Query(stream)): Address<Query<Stream>>,
    Body(request): Body<RunRequest>,
) -> Answer<Response> {
    let job = lab.jobs.submit(request.experiment(&lab)?, request.keep_running)?;
    let id = lock(&job.progress).id.clone();
    stream.of(lab.run(&id)?).follow(job)
}

pub(crate) async fn follow(
    State(lab): Shared,
    Address(Path(id)): Id,
    Address(Query(stream)): Address<Query<Stream>>,
) -> Answer<Response> {
    let run = lab.run(&id)?;

    match lab.jobs.find(&id) {
        Some(job) => stream.of(run).follow(job),
        None => {
            let end = run.end(&lab);
            Ok(stream.of(run).ended(end).await)
        }
    }
}

pub(crate) async fn list(State(lab): Shared) -> Answer<Json<Value>> {
    lab.work(|lab| Ok(Json(lab.runs()?.iter().take(MAX_LISTED).map(|run| run.describe(lab)).collect()))).await
}

pub(crate) async fn show(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Value>> {
    let run = lab.run(&id)?;
    let mut described = run.describe(&lab);
    described["files"] = run.files().into();
    Ok(Json(described))
}

pub(crate) async fn stop(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Value>> {
    let run = lab.run(&id)?;
    while let Some(job) = lab.jobs.find(&id) {
        job.stop.request();
        job.end.subscribe().wait_for(Option::is_some).await?;
    }
    Ok(Json(run.describe(&lab)))
}

#[derive(Deserialize)]
pub(crate) struct Resumption {
    #[serde(default)]
    keep_running: bool,
}

pub(crate) async fn resume(
    State(lab): Shared,
    Address(Path(id)): Id,
    Address(Query(how)): Address<Query<Resumption>>,
) -> Answer<Json<Value>> {
    let run = lab.run(&id)?;
    let refuse = |why: String| Refusal::new(StatusCode::CONFLICT, why);
    let config = run.config().ok_or_else(|| refuse("this is no experiment, so it cannot be resumed".into()))?;
    let config = config.map_err(|error| refuse(format!("{error:#}")))?;
    if config.names_an_engine() {
        return Err(refuse("this run has an engine of its own, so only `assay run` resumes it".into()));
    }

    let config = config.overridden(&json!({ "out": run.path, "workers": lab.settings.workers }))?;
    let experiment = Experiment::new(config, &lab.settings.catalogue).map_err(|error| refuse(format!("{error:#}")))?;
    lab.jobs.submit(experiment, how.keep_running)?;
    Ok(Json(run.describe(&lab)))
}

/// The standings of the games so far, which are empty until there is one, and a game.
fn snapshot(run: &Run, latest: Option<(Game, [String; 2])>) -> Bytes {
    let analysis = run.file(GAMES).ok().and_then(|games| Analysis::of(&[games], &Options::default(), &mut |_| ()).ok());
    let standings = analysis.and_then(|analysis| analysis.standings_html().ok()).unwrap_or_default();
    let game = latest.map(|(game, players)| json!({ "players": players, "positions": crate::board::views(&game) }));
    json!({ "standings": standings, "game": game }).to_string().into()
}

pub(crate) async fn live(State(lab): Shared, Address(Path(id)): Id) -> Answer<impl IntoResponse> {
    let answer = lab.work(move |lab| {
        let run = lab.run(&id)?;
        let Some(job) = lab.jobs.find(&id) else { return Ok(snapshot(&run, None)) };
        let mut kept = lock(&job.live);
        let (_, answer) = match kept.take().filter(|(due, _)| Instant::now() < *due) {
            Some(fresh) => kept.insert(fresh),
            None => {
                let started = Instant::now();
                let latest = lock(&job.latest).clone();
                let answer = snapshot(&run, latest);
                kept.insert((Instant::now() + LEAST_REST.max(started.elapsed() * REST_FACTOR), answer))
            }
        };
        Ok(answer.clone())
    });

    Ok(([(header::CONTENT_TYPE, "application/json")], answer.await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Comparison {
    runs: Vec<String>,
}

pub(crate) async fn compare(State(lab): Shared, Body(request): Body<Comparison>) -> Answer<Json<Value>> {
    lab.work(move |lab| {
        let results = |id: &String| lab.run(id).and_then(|run| run.file("results.json").map(|_| run.path));
        let paths = request.runs.iter().map(results).collect::<Answer<Vec<_>>>()?;
        let out = tempfile::tempdir()?;
        assay_analysis::compare(&paths, Some(out.path())).map_err(|error| Refusal::field("runs", error))?;
        let mut answer: Value = serde_json::from_slice(&std::fs::read(out.path().join("compare.json"))?)?;
        answer["html"] = std::fs::read_to_string(out.path().join("compare.html"))?.into();
        Ok(Json(answer))
    })
    .await
}
