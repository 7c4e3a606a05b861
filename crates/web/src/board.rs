//! Positions for the browser's board, and an engine to play against. The engine runs inside a request, so nothing
//! outlives one.

use std::time::Duration;

use assay_common::Rng;
use assay_engine::{Engine, Limits, RATINGS, Silent};
use assay_pgn::Writer;
use assay_rules::{Color, Game, Outcome, Position};
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Answer, ApiError, Body, within};
use crate::kit::Kit;
use crate::lanes::Lane;
use crate::request::Weights;
use crate::views::{LegalMove, View, written_line};
use crate::{Lab, Shared};

const MAX_MOVES: usize = 5000;
const MAX_MILLISECONDS: u64 = 5000;
const USUAL_MILLISECONDS: u64 = 500;
const MAX_DEPTH: u32 = 100;
const MAX_SKILL: u8 = 20;

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Side {
    White,
    Black,
}

/// A game, and who is to judge it. Without features or weights that is the full engine.
#[derive(Deserialize, ToSchema)]
#[schema(as = Game)]
#[serde(deny_unknown_fields)]
pub(crate) struct Request {
    variant: Option<String>,
    fen: Option<String>,
    #[serde(default)]
    moves: Vec<String>,
    /// It picks Chess960's start position, the drafter's army, and among equal moves.
    #[serde(default)]
    seed: u32,
    /// White's and Black's names in the PGN.
    players: Option<[String; 2]>,
    features: Option<Vec<String>>,
    weights: Option<Weights>,
    /// With a depth, the search is the plain one of an experiment's agents.
    depth: Option<u32>,
    skill: Option<u8>,
    /// A rating to play at, from 600 to 3,000.
    elo: Option<i64>,
    /// `white` or `black`, if that side has given up.
    resigned: Option<Side>,
    /// Milliseconds, up to 5,000.
    movetime: Option<u64>,
}

impl Request {
    pub(crate) fn game(&self, lab: &Lab) -> Answer<Game> {
        let variant = lab.variant(self.variant.as_deref())?;
        within("moves", Some(self.moves.len()), 0, MAX_MOVES)?;
        let mut game = Game::new(match &self.fen {
            Some(fen) => Position::from_fen(variant, fen).map_err(|error| ApiError::field("fen", error))?,
            None => Position::random_start(variant, &mut Rng::new(self.seed.into())),
        });

        for (index, word) in self.moves.iter().enumerate() {
            game.play(
                game.position().parse_move(word).map_err(|error| ApiError::field(&format!("moves[{index}]"), error))?,
            );
        }

        Ok(game)
    }

    pub(crate) fn limits(&self) -> Answer<Limits> {
        within("movetime", self.movetime, 1, MAX_MILLISECONDS)?;
        within("depth", self.depth, 1, MAX_DEPTH)?;

        let usual = if self.depth.is_some() { MAX_MILLISECONDS } else { USUAL_MILLISECONDS };
        let limits = Limits::time(Duration::from_millis(self.movetime.unwrap_or(usual)));
        Ok(if let Some(depth) = self.depth { limits.with_depth(depth) } else { limits })
    }

    pub(crate) fn engine(&self, lab: &Lab) -> Answer<Engine> {
        within("skill", self.skill, 0, MAX_SKILL)?;
        within("elo", self.elo, *RATINGS.start(), *RATINGS.end())?;
        let mut engine = Engine::default();
        engine.set_game(self.game(lab)?);
        for (option, value) in lab.settings.catalogue.agent_options(self.features.as_deref(), self.depth.is_some()) {
            engine.set_option(&option, &value).map_err(|error| ApiError::field("features", error))?;
        }

        let weights = match self.weights {
            Some(Weights::Equal) => "equal".into(),
            _ => lab.tuned_weights(engine.game().start().variant()),
        };
        let options = [
            ("weights", "Weights", Some(weights)),
            ("skill", "Skill Level", self.skill.map(|skill| skill.to_string())),
            ("elo", "UCI_LimitStrength", self.elo.map(|_| "true".into())),
            ("elo", "UCI_Elo", self.elo.map(|elo| elo.to_string())),
            ("seed", "Seed", Some((self.seed & i32::MAX as u32).to_string())),
        ];

        for (field, option, value) in options {
            value
                .map(|value| engine.set_option(option, &value))
                .transpose()
                .map_err(|error| ApiError::field(field, error))?;
        }

        Ok(engine)
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct GameState {
    kit: Kit,
    position: View,
    legal: Vec<LegalMove>,
    sans: Vec<String>,
    /// The same as the variant's players write them.
    written: Vec<String>,
    result: Option<&'static str>,
    ending: Option<&'static str>,
    pgn: String,
}

/// A game's position and legal moves.
#[utoipa::path(
    post,
    path = "/api/position",
    request_body = Request,
    responses((status = 200, description = "Done", body = GameState))
)]
pub(crate) async fn position(State(lab): Shared, Body(request): Body<Request>) -> Answer<Json<GameState>> {
    lab.work(Lane::Board, move |lab| {
        let game = request.game(lab)?;
        let position = game.position();
        let resignation = request.resigned.map(|side| match side {
            Side::White => (Outcome::Win(Color::Black), "resignation"),
            Side::Black => (Outcome::Win(Color::White), "resignation"),
        });
        let ending = game.ending().map(|(outcome, ending)| (outcome, ending.as_str())).or(resignation);
        let chess960 = game.start().needs_chess960();
        let legal = position.legal_moves().into_iter().filter(|_| ending.is_none());

        let players = request.players.as_ref().map_or(["?"; 2], |names| names.each_ref().map(String::as_str));
        Ok(Json(GameState {
            kit: Kit::of(position.variant()),
            position: View::new(position, game.steps().last()),
            legal: legal.map(|m| LegalMove::new(position, m, chess960)).collect(),
            sans: game.steps().map(|(before, m)| before.san(m).to_string()).collect(),
            result: ending.map(|ending| ending.0.as_str()),
            written: written_line(*game.start(), game.moves()),
            ending: ending.map(|ending| ending.1),
            pgn: Writer::casual(&game, players, ending.map(|ending| ending.0)),
        }))
    })
    .await
}

#[derive(Serialize, ToSchema)]
pub(crate) struct BestMove {
    uci: String,
    san: String,
    score: Option<String>,
}

/// The engine's move.
#[utoipa::path(
    post,
    path = "/api/move",
    request_body = Request,
    responses((status = 200, description = "Done", body = BestMove))
)]
pub(crate) async fn think(State(lab): Shared, Body(request): Body<Request>) -> Answer<Json<BestMove>> {
    let limits = request.limits()?;
    lab.work(Lane::Board, move |lab| {
        let mut engine = request.engine(lab)?;
        let result = engine.game().ending().is_none().then(|| engine.think(&limits, &mut Silent));
        let (best, score) = result
            .and_then(|result| Some((result.best?, result.score)))
            .ok_or_else(|| ApiError::field("moves", "the game is over"))?;
        let uci = best.uci(engine.game().start().needs_chess960());
        let san = engine.game().position().san(best);
        Ok(Json(BestMove { uci: uci.to_string(), san: san.to_string(), score: score.map(|score| score.to_string()) }))
    })
    .await
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Contribution {
    name: String,
    raw: f32,
    contribution: f32,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Explanation {
    features: Vec<Contribution>,
    total: i32,
}

/// Each feature's contribution, in centipawns for White.
#[utoipa::path(
    post,
    path = "/api/explain",
    request_body = Request,
    responses((status = 200, description = "Done", body = Explanation))
)]
pub(crate) async fn explain(State(lab): Shared, Body(request): Body<Request>) -> Answer<Json<Explanation>> {
    lab.work(Lane::Board, move |lab| {
        let mut engine = request.engine(lab)?;
        let (rows, total) = engine.explain();
        let sign = engine.game().position().turn().fold_wb(1, -1);

        let row = |(name, raw, share): (String, f32, f32)| Contribution {
            name,
            raw: raw * sign as f32,
            contribution: share * sign as f32,
        };
        Ok(Json(Explanation { features: rows.into_iter().map(row).collect(), total: total * sign }))
    })
    .await
}
