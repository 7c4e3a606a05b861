//! The routes that start, follow, stop and compare runs.

use std::time::{Duration, Instant};

use assay_analysis::{Analysis, Options};
use assay_harness::{Estimate, Experiment};
use assay_rules::Game;
use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use crate::Shared;
use crate::error::{Address, Answer, Body, Refusal};
use crate::events::Subject;
use crate::folders::{Description, GAMES, Run};
use crate::jobs::{End, lock};
use crate::request::RunRequest;
use crate::views::View;

/// The standings are worked out again after this many times as long as that took, so that watching costs a run little.
const REST_FACTOR: u32 = 40;
const LEAST_REST: Duration = Duration::from_millis(700);
const MAX_LISTED: usize = 1000;

type Id = Address<Path<String>>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Stream {
    /// With false, `complete` carries only the id.
    results: Option<bool>,
}

impl Stream {
    fn of(&self, run: Run) -> Subject {
        Subject { id: run.id, folder: run.path, with_results: self.results.unwrap_or(true) }
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Forecast {
    games: u64,
    seconds: f64,
    is_lower_bound: bool,
    margin: f64,
    /// `effect` or `rating`.
    margin_of: &'static str,
    summary: String,
    /// The command that does the same run.
    command: String,
}

/// Time a few games, and forecast a run.
#[utoipa::path(
    post,
    path = "/api/estimate",
    request_body = RunRequest,
    responses((status = 200, description = "Done", body = Forecast))
)]
pub(crate) async fn estimate(State(lab): Shared, Body(request): Body<RunRequest>) -> Answer<Json<Forecast>> {
    lab.work(move |lab| {
        let experiment = request.experiment(lab)?;
        let estimate = experiment.estimate()?;
        let Estimate { games, seconds, is_lower_bound, margin, margin_of, .. } = estimate;
        let command = request.command(experiment.variant(), lab)?;
        Ok(Json(Forecast { games, seconds, is_lower_bound, margin, margin_of, summary: estimate.to_string(), command }))
    })
    .await
}

/// Start or resume a run, and follow it.
///
/// The events are `progress`, with a Progress, and last `complete`, `stopped` or `error`.
#[utoipa::path(
    post,
    path = "/api/tournament",
    params(Stream),
    request_body = RunRequest,
    responses((status = 200, description = "Done", content_type = "text/event-stream", body = String))
)]
pub(crate) async fn start(
    State(lab): Shared,
    Address(Query(stream)): Address<Query<Stream>>,
    Body(request): Body<RunRequest>,
) -> Answer<Response> {
    let job = lab.jobs.submit(request.experiment(&lab)?, request.keep_running)?;
    let id = lock(&job.progress).id.clone();
    stream.of(lab.run(&id)?).follow(job)
}

/// Follow a run.
#[utoipa::path(
    get,
    path = "/api/runs/{id}/events",
    params(("id" = String, Path), Stream),
    responses((status = 200, description = "Done", content_type = "text/event-stream", body = String))
)]
pub(crate) async fn follow(
    State(lab): Shared,
    Address(Path(id)): Id,
    Address(Query(stream)): Address<Query<Stream>>,
) -> Answer<Response> {
    let run = lab.run(&id)?;

    match lab.jobs.find(&id) {
        Some(job) => stream.of(run).follow(job),
        None => {
            let end = run.end(&lab).unwrap_or(End::Stopped);
            Ok(stream.of(run).ended(end).await)
        }
    }
}

/// The runs, the newest first.
#[utoipa::path(get, path = "/api/runs", responses((status = 200, description = "Done", body = Vec<Description>)))]
pub(crate) async fn list(State(lab): Shared) -> Answer<Json<Vec<Description>>> {
    lab.work(|lab| Ok(Json(lab.runs()?.iter().take(MAX_LISTED).map(|run| run.describe(lab)).collect()))).await
}

/// One run, with its files.
#[utoipa::path(
    get,
    path = "/api/runs/{id}",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn show(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Description>> {
    let run = lab.run(&id)?;
    let mut described = run.describe(&lab);
    described.files = Some(run.files());
    Ok(Json(described))
}

/// Stop a run. Its finished games are kept.
#[utoipa::path(
    post,
    path = "/api/runs/{id}/stop",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn stop(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Description>> {
    let run = lab.run(&id)?;
    while let Some(job) = lab.jobs.find(&id) {
        job.stop.request();
        job.end.subscribe().wait_for(Option::is_some).await?;
    }
    Ok(Json(run.describe(&lab)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Resumption {
    #[serde(default)]
    keep_running: bool,
}

/// Resume a run.
#[utoipa::path(
    post,
    path = "/api/runs/{id}/resume",
    params(("id" = String, Path), Resumption),
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn resume(
    State(lab): Shared,
    Address(Path(id)): Id,
    Address(Query(how)): Address<Query<Resumption>>,
) -> Answer<Json<Description>> {
    let run = lab.run(&id)?;
    let refuse = |why: String| Refusal::new(StatusCode::CONFLICT, why);
    let config = run.config().ok_or_else(|| refuse("this is no experiment, so it cannot be resumed".into()))?;
    let config = config.map_err(|error| refuse(format!("{error:#}")))?;
    if lab.jobs.find(&id).is_none() && run.end(&lab).is_none() {
        return Err(refuse("another process is playing this run".into()));
    } else if config.names_an_engine() {
        return Err(refuse("this run has an engine of its own, so only `assay run` resumes it".into()));
    }

    let config = config.overridden(&json!({ "out": run.path, "workers": lab.settings.workers }))?;
    let experiment = Experiment::new(config, &lab.settings.catalogue).map_err(|error| refuse(format!("{error:#}")))?;
    lab.jobs.submit(experiment, how.keep_running)?;
    Ok(Json(run.describe(&lab)))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct LastGame {
    players: [String; 2],
    positions: Vec<View>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Live {
    /// A part of a page.
    standings: String,
    game: Option<LastGame>,
}

/// The standings of the games so far, which are empty until there is one, and a game.
fn snapshot(run: &Run, latest: Option<(Game, [String; 2])>) -> Bytes {
    let analysis = run.file(GAMES).ok().and_then(|games| Analysis::of(&[games], &Options::default(), &mut |_| ()).ok());
    let standings = analysis.and_then(|analysis| analysis.standings_html().ok()).unwrap_or_default();
    let game = latest.map(|(game, players)| LastGame { players, positions: View::all(&game) });
    json!(Live { standings, game }).to_string().into()
}

/// The standings so far, and the last game to end.
#[utoipa::path(
    get,
    path = "/api/runs/{id}/live",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Live))
)]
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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Comparison {
    runs: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Compared {
    /// The fields of compare.json.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    results: Value,
    html: String,
}

/// Set runs side by side.
#[utoipa::path(
    post,
    path = "/api/compare",
    request_body = Comparison,
    responses((status = 200, description = "Done", body = Compared))
)]
pub(crate) async fn compare(State(lab): Shared, Body(request): Body<Comparison>) -> Answer<Json<Compared>> {
    lab.work(move |lab| {
        let results = |id: &String| lab.run(id).and_then(|run| run.file("results.json").map(|_| run.path));
        let paths = request.runs.iter().map(results).collect::<Answer<Vec<_>>>()?;
        let out = tempfile::tempdir()?;
        assay_analysis::compare(&paths, Some(out.path())).map_err(|error| Refusal::field("runs", error))?;
        let results = serde_json::from_slice(&std::fs::read(out.path().join("compare.json"))?)?;
        Ok(Json(Compared { results, html: std::fs::read_to_string(out.path().join("compare.html"))? }))
    })
    .await
}
