//! The engine's best lines in a position, for the analysis board.

use assay_engine::{Iteration, Observer, Score};
use assay_rules::{Color, Move, Position};
use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Shared;
use crate::board::Request;
use crate::error::{Answer, ApiError, Body};
use crate::lanes::Lane;
use crate::views::written_line;

const LINES: usize = 3;

#[derive(Serialize, ToSchema)]
pub(crate) struct Line {
    /// From White's side: `+0.25`, or `-M3`.
    score: String,
    depth: u32,
    /// Its first move.
    uci: String,
    sans: Vec<String>,
    /// The same as the variant's players write them.
    written: Vec<String>,
}

/// The score and the moves of each line, at the last depth that was finished.
#[derive(Default)]
struct Deepest {
    depth: u32,
    lines: Vec<(Score, Vec<Move>)>,
}

impl Observer for Deepest {
    fn iteration(&mut self, iteration: &Iteration) {
        let exact = iteration.lines().take(LINES).filter(|line| line.is_exact);
        let lines = Vec::from_iter(exact.map(|line| (line.score, line.pv.to_vec())));
        // One that was broken off has only bounds for some lines.
        if lines.len() >= self.lines.len() {
            *self = Deepest { depth: iteration.depth, lines };
        }
    }
}

fn for_white(score: Score, side: Color) -> Score {
    match score {
        Score::Centipawns(value) if side == Color::Black => Score::Centipawns(-value),
        Score::Mate(moves) if side == Color::Black => Score::Mate(-moves),
        _ => score,
    }
}

fn sans(mut position: Position, moves: &[Move]) -> Vec<String> {
    let mut step = |&m: &Move| {
        let san = position.san(m).to_string();
        position = position.after(m);
        san
    };
    moves.iter().map(&mut step).collect()
}

/// The engine's three best lines. There are none once the game is over, or in a draft.
#[utoipa::path(
    post,
    path = "/api/lines",
    request_body = Request,
    responses((status = 200, description = "Done", body = Vec<Line>))
)]
pub(crate) async fn lines(State(lab): Shared, Body(request): Body<Request>) -> Answer<Json<Vec<Line>>> {
    let limits = request.limits()?;
    lab.work(Lane::Board, move |lab| {
        let mut engine = request.engine(lab)?;
        engine.set_option("MultiPV", &LINES.to_string()).map_err(|error| ApiError::field("body", error))?;
        let position = *engine.game().position();
        let chess960 = engine.game().start().needs_chess960();

        let mut deepest = Deepest::default();
        if engine.game().ending().is_none() && !position.is_drafting() {
            engine.think(&limits, &mut deepest);
        }

        let line = |(score, moves): &(Score, Vec<Move>)| {
            let uci = moves.first()?.uci(chess960).to_string();
            let score = for_white(*score, position.turn()).to_string();
            Some(Line {
                score,
                depth: deepest.depth,
                uci,
                sans: sans(position, moves),
                written: written_line(position, moves),
            })
        };
        Ok(Json(deepest.lines.iter().filter_map(line).collect()))
    })
    .await
}
