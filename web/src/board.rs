//! Positions for the browser's board, and an engine to play against. The engine runs inside a request, so nothing
//! outlives one.

use std::time::Duration;

use assay_engine::{Engine, Limits, Silent};
use assay_rules::pgn::Writer;
use assay_rules::{Bitboard, Color, Game, Move, Position, Rng, Role};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::{Answer, Body, Refusal, within};
use crate::request::Weights;
use crate::{Lab, Shared};

const MAX_MOVES: usize = 5000;
const MAX_MILLISECONDS: u64 = 5000;

fn name(role: Role) -> String {
    format!("{role:?}").to_lowercase()
}

fn names(squares: Bitboard) -> Vec<String> {
    squares.into_iter().map(|square| square.to_string()).collect()
}

/// A position, with the one before it and the move between them.
fn view(position: &Position, last: Option<(Position, Move)>) -> Value {
    let variant = position.variant();
    let sides = |value: &dyn Fn(Color) -> Value| json!({ "white": value(Color::White), "black": value(Color::Black) });
    let pocket = |color: Color| {
        let held = Role::ALL.into_iter().filter(|&role| position.pocket(color, role) > 0);
        held.map(|role| (name(role), position.pocket(color, role).into())).collect::<Map<_, _>>().into()
    };

    let prices = Role::ALL.map(|role| (name(role), assay_rules::price(role).into()));
    let touched = |m: Move| match m.dropped() {
        _ if m == Move::PASS => Bitboard::EMPTY,
        Some(_) => m.to().into(),
        None => Bitboard::from(m.from()).with(m.to()),
    };

    let blast = last.filter(|(before, m)| variant.has_explosions() && before.victim(*m).is_some());
    let goals = Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| variant.goal(color, role)));
    json!({
        "fen": position.fen(),
        "turn": position.turn().to_string(),
        "check": position.in_check(),
        "san": last.map(|(before, m)| before.san(m).to_string()),
        "last_move": names(last.map_or(Bitboard::EMPTY, |(_, m)| touched(m))),
        "exploded": names(blast.map_or(Bitboard::EMPTY, |(before, m)| before.blast(m.to()).with(m.to()))),
        "goal": names(goals.fold(Bitboard::EMPTY, |all, goal| all | goal)),
        "pockets": variant.has_drops().then(|| sides(&pocket)),
        "checks_left": variant.checks_to_win().map(|needed| sides(&|color| needed.saturating_sub(position.checks_given(color)).into())),
        "points": position.is_drafting().then(|| sides(&|color| position.points_left(color).into())),
        "prices": position.is_drafting().then(|| Map::from_iter(prices)),
    })
}

/// Every position of a game.
pub(crate) fn views(game: &Game) -> Vec<Value> {
    let later = game.steps().map(|(before, m)| view(&before.after(m), Some((before, m))));
    [view(game.start(), None)].into_iter().chain(later).collect()
}

/// A game, and who is to judge it. Without features or weights that is the full engine.
#[derive(Deserialize)]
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
    movetime: Option<u64>,
}

impl Request {
    fn game(&self, lab: &Lab) -> Answer<Game> {
        let variant = lab.variant(self.variant.as_deref())?;
        within("moves", Some(self.moves.len()), 0, MAX_MOVES)?;
        let mut game = Game::new(match &self.fen {
            Some(fen) => Position::from_fen(variant, fen).map_err(|error| Refusal::field("fen", error))?,
            None => Position::random_start(variant, &mut Rng::new(self.seed.into())),
        });

        for (index, word) in self.moves.iter().enumerate() {
            game.play(
                game.position().parse_move(word).map_err(|error| Refusal::field(&format!("moves[{index}]"), error))?,
            );
        }

        Ok(game)
    }

    fn engine(&self, lab: &Lab) -> Answer<Engine> {
        let mut engine = Engine::default();
        engine.set_game(self.game(lab)?);
        for (option, value) in lab.settings.catalogue.agent_options(self.features.as_deref(), self.depth.is_some()) {
            engine.set_option(&option, &value).map_err(|error| Refusal::field("features", error))?;
        }

        let options = [
            (
                "weights",
                "Weights",
                self.weights.map(|weights| if matches!(weights, Weights::Equal) { "equal" } else { "tuned" }.into()),
            ),
            ("skill", "Skill Level", self.skill.map(|skill| skill.to_string())),
            ("seed", "Seed", Some((self.seed & i32::MAX as u32).to_string())),
        ];

        for (field, option, value) in options {
            value
                .map(|value| engine.set_option(option, &value))
                .transpose()
                .map_err(|error| Refusal::field(field, error))?;
        }

        Ok(engine)
    }
}

pub(crate) async fn position(State(lab): Shared, Body(request): Body<Request>) -> Answer<Json<Value>> {
    let game = request.game(&lab)?;
    let position = game.position();
    let ending = game.ending();
    let chess960 = game.start().needs_chess960();
    let legal = position.legal_moves().into_iter().filter(|_| ending.is_none()).map(|m| {
        let uci = m.uci(chess960);
        let is_step = m != Move::PASS && m.dropped().is_none();
        json!({
            "uci": uci.as_str(),
            "from": is_step.then(|| &uci[..2]),
            "to": (m != Move::PASS).then(|| &uci[2..4]),
            "drop": m.dropped().map(name),
            "promotion": m.promotion().map(name),
        })
    });

    let players = request.players.as_ref().map_or(["?"; 2], |names| names.each_ref().map(String::as_str));
    Ok(Json(json!({
        "position": view(position, game.steps().last()),
        "legal": legal.collect::<Vec<_>>(),
        "sans": game.steps().map(|(before, m)| before.san(m).to_string()).collect::<Vec<_>>(),
        "result": ending.map(|ending| ending.0.as_str()),
        "ending": ending.map(|ending| ending.1.as_str()),
        "pgn": Writer::casual(&game, players, ending.map(|ending| ending.0)),
    })))
}

pub(crate) async fn think(State(lab): Shared, Body(request): Body<Request>) -> Answer<Json<Value>> {
    within("movetime", request.movetime, 1, MAX_MILLISECONDS)?;
    within("depth", request.depth, 1, 100)?;
    lab.work(move |lab| {
        let mut engine = request.engine(lab)?;
        let mut limits = Limits::time(Duration::from_millis(request.movetime.unwrap_or(if request.depth.is_some() {
            MAX_MILLISECONDS
        } else {
            500
        })));
        if let Some(depth) = request.depth {
            limits = limits.with_depth(depth);
        }
        let result = engine.game().ending().is_none().then(|| engine.think(&limits, &mut Silent));
        let (best, score) = result
            .and_then(|result| Some((result.best?, result.score)))
            .ok_or_else(|| Refusal::field("moves", "the game is over"))?;
        let uci = best.uci(engine.game().start().needs_chess960());
        let san = engine.game().position().san(best);
        Ok(Json(json!({ "uci": uci.as_str(), "san": san.as_str(), "score": score.map(|score| score.to_string()) })))
    })
    .await
}

pub(crate) async fn explain(State(lab): Shared, Body(request): Body<Request>) -> Answer<Json<Value>> {
    let mut engine = request.engine(&lab)?;
    let (rows, total) = engine.explain();
    let sign = engine.game().position().turn().fold_wb(1, -1);
    let row = |(name, raw, share): (&str, f32, f32)| json!({ "name": name, "raw": raw * sign as f32, "contribution": share * sign as f32 });
    Ok(Json(json!({ "features": rows.into_iter().map(row).collect::<Vec<_>>(), "total": total * sign })))
}
