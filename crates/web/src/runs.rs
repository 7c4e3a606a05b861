//! The routes that forecast, stream, describe and compare runs.

use std::sync::Arc;

use assay_runs::experiment::Estimate;
use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::error::{Address, Answer, ApiError, Body, Id, within};
use crate::events::Subject;
use crate::lanes::Lane;
use crate::request::RunRequest;
use crate::status::Description;
use crate::{Lab, Shared, lock};

const MAX_COMPARED: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Stream {
    /// With false, `complete` carries only the id.
    results: Option<bool>,
}

impl Stream {
    fn of(&self, lab: Arc<Lab>, id: String) -> Subject {
        Subject { lab, id, with_results: self.results.unwrap_or(true) }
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
    lab.work(Lane::Work, move |lab| {
        let experiment = request.experiment(lab, None)?;
        let command = request.command(experiment.variant(), lab)?;
        let estimate = experiment.estimate()?;
        let Estimate { games, seconds, is_lower_bound, margin, margin_of, .. } = estimate;
        Ok(Json(Forecast { games, seconds, is_lower_bound, margin, margin_of, summary: estimate.to_string(), command }))
    })
    .await
}

/// Start or resume an experiment, and follow it. Without `keep_running` it stops once nobody does.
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
    let submit = move |lab: &Arc<Lab>| {
        let experiment = request.experiment(lab, None)?;
        let games = experiment.planned_games();
        lab.submit(Box::new(experiment), games, request.keep_running)
    };
    let job = lab.clone().work(Lane::Desk, submit).await?;

    let id = lock(&job.progress).id.clone();
    stream.of(lab, id).follow(job)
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
    let id = lab.run(&id)?.id;
    match lab.jobs.find(&id) {
        Some(job) => stream.of(lab, id).follow(job),
        None => Ok(stream.of(lab, id).watch()),
    }
}

/// One run, with its files. A report that is out of date is written first.
#[utoipa::path(
    get,
    path = "/api/runs/{id}",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn show(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Description>> {
    let (run, written) = lab.reported(id).await?;
    lab.work(Lane::Desk, move |lab| {
        let mut described = run.describe(lab);
        described.files = Some(run.files(lab));
        if let Err(refusal) = written {
            described.state = "failed";
            described.error = Some(refusal.into_message());
        }
        Ok(Json(described))
    })
    .await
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
    within("runs", Some(request.runs.len()), 0, MAX_COMPARED)?;
    let mut runs = Vec::new();
    for id in request.runs {
        let (run, written) = lab.reported(id).await?;
        runs.push(written.map(|()| run)?);
    }

    lab.work(Lane::Work, move |lab| {
        // A run is called after the folder of its results.
        let out = tempfile::tempdir()?;
        let mut paths = Vec::new();
        for run in runs {
            let results = run.file(lab, "results.json")?;
            if !assay_analysis::has_effects(&results) {
                return Err(ApiError::field("runs", format!("{} has no effects to compare", run.id)));
            }

            let folder = out.path().join("runs").join(&run.id);
            std::fs::create_dir_all(&folder)?;
            std::fs::copy(results, folder.join("results.json"))?;
            paths.push(folder);
        }

        assay_analysis::compare(&paths, Some(out.path())).map_err(|error| ApiError::field("runs", error))?;
        let results = serde_json::from_slice(&std::fs::read(out.path().join("compare.json"))?)?;
        Ok(Json(Compared { results, html: std::fs::read_to_string(out.path().join("compare.html"))? }))
    })
    .await
}
