//! What can be seen of a run before its end: its figures so far, and its games.

use assay_analysis::{Analysis, Options};
use assay_harness::runner::GameInProgress;
use assay_render::fragment;
use assay_rules::Game;
use assay_runs::Kind;
use assay_runs::experiment::Experiment;
use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::error::{Address, Answer, Id};
use crate::folders::{Run, Sort};
use crate::kit::Kit;
use crate::lanes::Lane;
use crate::views::View;
use crate::{Lab, Shared, games, lock};

#[derive(Serialize, ToSchema)]
pub(crate) struct LastGame {
    players: [String; 2],
    kit: Kit,
    positions: Vec<View>,
}

impl LastGame {
    fn new((game, players): (Game, [String; 2])) -> LastGame {
        LastGame { players, kit: Kit::of(game.start().variant()), positions: View::all(&game) }
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Live {
    /// A part of a page: the course of a test or a tuning, a study's figures, or the effects and the ratings.
    standings: String,
    game: Option<LastGame>,
}

fn course(run: &Run, lab: &Lab) -> Option<String> {
    let (outlook, tables) = run.kind().filter(|&kind| kind != Experiment::ABOUT).and_then(|_| run.outlook(lab))?;
    let charts = assay_runs::course(&outlook.readings);
    Some(fragment(&Vec::from_iter(charts.into_iter().chain(tables))))
}

/// The effects and the ratings, where the games are between players that mean something.
fn ratings(run: &Run) -> Option<String> {
    let is_rated =
        matches!(run.sort, Sort::Run(Experiment::ABOUT | assay_runs::tournament::ABOUT) | Sort::Analysis | Sort::Loose);
    let games = run.games().ok().filter(|_| is_rated)?;
    Analysis::of(&[games], &Options::default(), &mut |_| ()).ok()?.standings_html().ok()
}

fn snapshot(run: &Run, lab: &Lab) -> Bytes {
    let standings = [course(run, lab), ratings(run)].into_iter().flatten().collect();
    let latest = match lab.jobs.find(&run.id) {
        Some(job) => lock(&job.latest).clone(),
        None => run.is_playing().then(|| games::last(run)).flatten(),
    };
    json!(Live { standings, game: latest.map(LastGame::new) }).to_string().into()
}

/// The figures so far, and the last game to end.
#[utoipa::path(
    get,
    path = "/api/runs/{id}/live",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Live))
)]
pub(crate) async fn live(State(lab): Shared, Address(Path(id)): Id) -> Answer<impl IntoResponse> {
    let answer = lab.work(Lane::Work, move |lab| {
        let run = lab.run(&id)?;
        Ok(lab.snapshots.get(&run.id, run.stamp(), || snapshot(&run, lab)))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], answer.await?))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Playing {
    players: [String; 2],
    kit: Kit,
    position: View,
    /// What White's and Black's engines last made of it, from White's side.
    scores: Vec<Option<String>>,
}

/// A game in progress; null unless the lab itself is playing the run.
#[utoipa::path(
    get,
    path = "/api/runs/{id}/playing",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Option<Playing>))
)]
pub(crate) async fn playing(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Option<Playing>>> {
    let show = |GameInProgress { game, players, scores }| Playing {
        players,
        kit: Kit::of(game.start().variant()),
        position: View::new(game.position(), game.steps().last()),
        scores: scores.into(),
    };
    lab.work(Lane::Desk, move |lab| {
        Ok(Json(lab.jobs.find(&lab.run(&id)?.id).and_then(|job| job.window.look()).map(show)))
    })
    .await
}
