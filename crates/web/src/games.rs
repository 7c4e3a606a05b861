//! The games of a run: a list of them, and one to replay.

use std::io::{Seek, SeekFrom};

use anyhow::Result;
use assay_common::text;
use assay_engine::Engine;
use assay_pgn::{self as pgn, RawGame, tags};
use assay_rules::{Game, Outcome, Variant};
use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::Shared;
use crate::error::{Address, Answer, ApiError};
use crate::folders::Run;
use crate::kit::Kit;
use crate::lanes::Lane;
use crate::request::Weights;
use crate::views::View;

const PAGE: u64 = 50;
/// A longer game is shown up to here.
const MAX_PLIES: usize = 5000;
/// The last game is looked for in this much of the end of a file.
const TAIL_BYTES: u64 = 128 << 10;
const TRIED_GAMES: u64 = 100_000;
/// What `score_of_comment` gives for a mate.
const MATE: i32 = 10_000;

/// Shows `take` each game with its number, from 1, until it says to stop.
fn each(run: &Run, mut take: impl FnMut(u64, &RawGame, &[u8]) -> bool) -> Answer<()> {
    if run.kind().is_some() && run.games().is_err() {
        return Ok(());
    }

    let mut numbers = 1..;
    Ok(pgn::each_game(pgn::open(&run.games()?)?, |raw, text, _| {
        std::io::Result::Ok(numbers.next().is_some_and(|number| take(number, raw, text)))
    })?)
}

/// Whether the first games of a file have one that an analysis can count.
pub(crate) fn has_readable(run: &Run) -> bool {
    let mut is_found = false;
    let _ = each(run, |number, raw, _| {
        is_found = raw.problem().is_none() && matches!(raw.result(), Ok(Some(_)));
        !is_found && number < TRIED_GAMES
    });
    is_found
}

fn players(raw: &RawGame) -> [String; 2] {
    ["White", "Black"].map(|side| text::one_line(&raw.tag(side).unwrap_or("?".into())))
}

/// The last whole game of a file that is being written, with its players.
pub(crate) fn last(run: &Run) -> Option<(Game, [String; 2])> {
    let mut file = std::fs::File::open(run.games().ok()?).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;

    let mut last = None;
    let read = pgn::each_game(file, |raw, _, _| {
        if raw.is_closed() && raw.tag("Event").is_some() {
            let game = raw.variant().ok().and_then(|variant| raw.replay(variant, MAX_PLIES).ok());
            last = game.map(|game| (game, players(raw)));
        }
        std::io::Result::Ok(true)
    });
    read.ok().and(last)
}

/// Whether a game is of the variant that a report has this name for.
fn is_of_variant(raw: &RawGame, name: &str) -> bool {
    let is_named = raw.tag("Variant").is_some_and(|own| text::same_name(&own, name));
    is_named || raw.variant().is_ok_and(|variant| variant.name() == name)
}

/// The factors that White's and Black's names list.
fn factors(raw: &RawGame) -> [Option<Vec<String>>; 2] {
    ["White", "Black"].map(|side| Some(tags::agent_factors(&raw.tag(side)?)?.map(String::from).collect()))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct GameRow {
    number: u64,
    players: [String; 2],
    result: &'static str,
    plies: u32,
    ending: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Page {
    total: u64,
    offset: u64,
    page_size: u64,
    games: Vec<GameRow>,
}

/// A page of a run's games.
///
/// Each `player` must be in the game, and one side must have every `feature`. The `stage` called `final` is all but
/// an experiment's screen.
#[utoipa::path(
    get,
    path = "/api/runs/{id}/games",
    params(
        ("id" = String, Path),
        ("player" = Option<Vec<String>>, Query),
        ("feature" = Option<Vec<String>>, Query),
        ("variant" = Option<String>, Query),
        ("stage" = Option<String>, Query),
        ("offset" = Option<u64>, Query),
    ),
    responses((status = 200, description = "Done", body = Page))
)]
pub(crate) async fn list(
    State(lab): Shared,
    Address(Path(id)): Address<Path<String>>,
    Address(Query(query)): Address<Query<Vec<(String, String)>>>,
) -> Answer<Json<Page>> {
    lab.work(Lane::Work, move |lab| {
        let all = |key: &str| Vec::from_iter(query.iter().filter(|pair| pair.0 == key).map(|pair| pair.1.as_str()));
        let [wanted, features, variants, stages] = ["player", "feature", "variant", "stage"].map(all);
        let offset = all("offset").first().map_or(Ok(0), |offset| offset.parse());
        let offset: u64 = offset.map_err(|error| ApiError::field("offset", error))?;

        let mut page = Page { total: 0, offset, page_size: PAGE, games: Vec::new() };
        each(&lab.run(&id)?, |number, raw, _| {
            let names = players(raw);
            let stage = raw.tag(tags::STAGE).unwrap_or_default();
            let is_in_stage =
                stages.iter().all(|&name| if name == "final" { stage != tags::SCREEN } else { stage == name });
            if !is_in_stage || !variants.iter().all(|name| is_of_variant(raw, name)) {
                return true;
            }

            let has_players = wanted.iter().all(|player| names.iter().any(|name| name == player));
            let has_features =
                |own: &Vec<String>| features.iter().all(|feature| own.iter().any(|name| name == feature));
            if !has_players || !(features.is_empty() || factors(raw).iter().flatten().any(has_features)) {
                return true;
            }

            if (offset..offset.saturating_add(PAGE)).contains(&page.total) {
                let result = raw.result().ok().flatten().map_or("*", Outcome::as_str);
                let ending = raw.tag(tags::ENDING).or(raw.tag("Termination")).map(String::from);
                page.games.push(GameRow { number, players: names, result, plies: raw.plies(), ending });
            }
            page.total += 1;
            true
        })?;
        Ok(Json(page))
    })
    .await
}

/// White's centipawns in each position: those that the players gave their moves, or else the tuned features' own.
fn scores(game: &Game, raw: &RawGame) -> (Vec<Option<i32>>, &'static str) {
    let movers = game.steps().map(|step| step.0.turn());
    let given = raw.comments().into_iter().zip(movers).map(|(comment, mover)| pgn::score_of_comment(&comment, mover));
    let given: Vec<Option<i32>> = [None].into_iter().chain(given).collect();
    if 3 * given.iter().flatten().count() > given.len() {
        return (given, "the players");
    }

    let mut engine = Engine::default();
    let positions = game.steps().map(|step| step.0).chain([*game.position()]);
    let evaluate = |position: assay_rules::Position| {
        engine.set_game(Game::new(position));
        (!position.is_drafting()).then(|| engine.explain().1 * position.turn().fold_wb(1, -1))
    };

    (positions.map(evaluate).collect(), "the tuned features, without a search")
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Agent {
    features: Vec<String>,
    weights: Weights,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Replay {
    #[schema(value_type = std::collections::HashMap<String, String>)]
    tags: Map<String, Value>,
    variant: &'static str,
    /// White and Black, where they are agents of an experiment.
    agents: Vec<Option<Agent>>,
    kit: Kit,
    positions: Vec<View>,
    /// White's centipawns in each position.
    scores: Vec<Option<i32>>,
    /// Whether each of those stands for a mate.
    mates: Vec<bool>,
    scored_by: &'static str,
    pgn: String,
}

impl Replay {
    pub(crate) fn scored_by(self, scored_by: &'static str) -> Replay {
        Replay { scored_by, ..self }
    }
}

pub(crate) fn describe(raw: &RawGame, source: &[u8], variant: Option<&'static Variant>) -> Result<Replay> {
    let variant = variant.map_or_else(|| raw.variant(), Ok)?;
    let game = raw.replay(variant, MAX_PLIES)?;
    let named =
        raw.raw_tags().iter().map(|(name, value)| (RawGame::decode(name).into(), RawGame::decode(value).into()));
    let (scores, scored_by) = scores(&game, raw);
    let comments = [String::new()].into_iter().chain(raw.comments()).chain(std::iter::repeat(String::new()));
    let is_mate = |(score, comment): (&Option<i32>, String)| {
        score.is_some_and(|score| score.abs() == MATE) && comment.contains(['M', '#'])
    };
    let mates = scores.iter().zip(comments).map(is_mate).collect();

    let has_equal_weights = raw.tag(tags::OPTIONS).is_none_or(|options| options.contains("Weights=equal"));
    let agents = factors(raw).map(|names| {
        let features = names?.into_iter().filter(|name| assay_engine::Feature::find(name).is_ok()).collect::<Vec<_>>();
        let weights = if has_equal_weights { Weights::Equal } else { Weights::Tuned };
        (!features.is_empty()).then_some(Agent { features, weights })
    });

    Ok(Replay {
        tags: named.collect(),
        variant: variant.definition(),
        agents: agents.into(),
        kit: Kit::of(variant),
        positions: View::all(&game),
        scores,
        mates,
        scored_by,
        pgn: text::decode(source).into(),
    })
}

/// One game, by its place in games.pgn.
#[utoipa::path(
    get,
    path = "/api/runs/{id}/games/{number}",
    params(("id" = String, Path), ("number" = u64, Path)),
    responses((status = 200, description = "Done", body = Replay))
)]
pub(crate) async fn show(
    State(lab): Shared,
    Address(Path((id, wanted))): Address<Path<(String, u64)>>,
) -> Answer<Json<Replay>> {
    lab.work(Lane::Work, move |lab| {
        let mut found = None;
        each(&lab.run(&id)?, |number, raw, source| {
            found = (number == wanted).then(|| describe(raw, source, None));
            found.is_none()
        })?;
        let found = found.ok_or_else(|| ApiError::missing(format!("game {wanted}")))?;
        found.map(Json).map_err(|error| {
            ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, format!("game {wanted} cannot be replayed: {error}"))
        })
    })
    .await
}
