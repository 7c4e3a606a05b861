//! One game, annotated while its page waits.

use std::sync::Arc;

use assay_common::text;
use assay_harness::game::clock::Limits;
use assay_harness::players::spec::EngineSpec;
use assay_pgn::Games;
use assay_rules::{Color, Game};
use assay_runs::annotation::{Accuracy, Annotator, Remark, USUAL_NODES};
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Shared;
use crate::error::{Answer, ApiError, Body, within};
use crate::games::{self, Replay};
use crate::lanes::{Lane, Withdrawal};
use crate::views::written_line;

const MAX_PLIES: usize = 1000;
const MAX_NODES: u64 = 10 * USUAL_NODES;
const SHOWN_PLIES: usize = 8;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Submitted {
    /// Its first game is the one meant.
    pgn: String,
    /// For each position.
    nodes: Option<u64>,
}

/// A move that lost much.
#[derive(Serialize, ToSchema)]
struct Slip {
    /// `?!`, `?` or `??`.
    sign: &'static str,
    better: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Player {
    /// From 0 to 100.
    accuracy: Option<f64>,
    inaccuracies: u64,
    mistakes: u64,
    blunders: u64,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Annotated {
    /// Its `pgn` has the remarks.
    game: Replay,
    /// For each move.
    slips: Vec<Option<Slip>>,
    /// White and Black.
    players: Vec<Player>,
}

fn player(game: &Game, remarks: &[Remark], side: Color) -> Player {
    let mut sum = Accuracy::default();
    sum.add(game, remarks, side);
    Player { accuracy: sum.percent(), inaccuracies: sum.inaccuracies, mistakes: sum.mistakes, blunders: sum.blunders }
}

fn annotated(annotator: &Annotator, pgn: &str) -> anyhow::Result<Annotated> {
    let (game, remarks, text) = annotator.first_game(pgn.trim_start_matches('\u{feff}').as_bytes(), MAX_PLIES)?;
    let slip = |((position, _), remark): (_, &Remark)| {
        let better = written_line(position, &remark.better[..remark.better.len().min(SHOWN_PLIES)]);
        Some(Slip { sign: remark.mark?.sign(), better })
    };

    let mut games = Games::new(&text);
    let raw = games.next_game().ok_or_else(|| anyhow::anyhow!("cannot read '{}'", text::excerpt(pgn)))?;
    Ok(Annotated {
        game: games::describe(raw, &text, Some(game.start().variant()))?.scored_by("the engine"),
        slips: game.steps().zip(&remarks).map(slip).collect(),
        players: Color::ALL.map(|side| player(&game, &remarks, side)).into(),
    })
}

/// Annotate a game: scores, marks for the moves that lost most, better lines and each player's accuracy.
#[utoipa::path(
    post,
    path = "/api/annotate",
    request_body = Submitted,
    responses((status = 200, description = "Done", body = Annotated))
)]
pub(crate) async fn annotate(State(lab): Shared, Body(request): Body<Submitted>) -> Answer<Json<Annotated>> {
    within("nodes", request.nodes, 1, MAX_NODES)?;
    let withdrawal = Withdrawal::default();
    let stop = withdrawal.0.clone();

    lab.work(Lane::Work, move |lab| {
        let limits = Limits::new(None, request.nodes.or(Some(USUAL_NODES)), None)?;
        let engine = Arc::new(EngineSpec::new("assay", lab.settings.catalogue.command.clone(), Vec::new(), limits));
        let annotator =
            Annotator { engine, variant: None, sections: lab.variants(), workers: lab.settings.workers, stop };
        annotated(&annotator, &request.pgn).map(Json).map_err(|error| ApiError::field("pgn", error))
    })
    .await
}
