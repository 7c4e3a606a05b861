//! The routes that start a run which belongs to the server: it plays until it ends or is stopped.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::LazyLock;

use assay_common::files;
use assay_harness::Stop;
use assay_harness::game::clock::Limits;
use assay_runs::discovery::Discovery;
use assay_runs::study::Study;
use assay_runs::tournament::Tournament;
use assay_runs::tuning::Tuning;
use assay_runs::{Config, Kind, Run, Site};
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::error::{Answer, ApiError, Body, within};
use crate::lanes::Lane;
use crate::request::{MAX_DEPTH, MAX_GAMES, MAX_MINUTES, MAX_NODES, MAX_PLIES, RunRequest, refusal};
use crate::status::Description;
use crate::{Lab, Shared};

const MAX_ENGINES: usize = 32;
/// Runs that differ only in their games.
const MAX_NAMESAKES: u32 = 20;
const USUAL_TC: &str = "8+0.08";
const USUAL_MATCH_GAMES: u64 = 100;

impl Lab {
    /// Where its runs are played. Opening one is never stopped.
    pub(crate) fn site(&self) -> Site<'_> {
        static NEVER: LazyLock<Stop> = LazyLock::new(Stop::default);
        Site { catalogue: &self.settings.catalogue, runs: &self.settings.runs, stop: &NEVER }
    }

    /// Queues a run, which `open` gives in its usual folder or in a named one. If that has more games than are asked
    /// for, the run is a new one, in a folder beside it.
    pub(crate) fn start(
        &self,
        open: impl Fn(Option<&Path>) -> Answer<(Box<dyn Run>, u64)>,
    ) -> Answer<Json<Description>> {
        let (mut run, mut games) = open(None)?;
        let usual = run.path().to_owned();
        let mut namesakes = 2..=MAX_NAMESAKES;
        while run.extent() == Some(Ordering::Less) {
            let next = namesakes
                .next()
                .ok_or_else(|| ApiError::field("seed", "this run has been played often; choose another"))?;
            (run, games) = open(Some(Path::new(&format!("{}-{next}", usual.display()))))?;
        }

        let id = self.id_of(run.path());
        let was_complete = run.extent() == Some(Ordering::Equal)
            && self.run(&id).is_ok_and(|run| run.describe(self).state == "complete");
        self.submit(run, games, true)?;
        let mut described = self.run(&id)?.describe(self);
        described.was_complete = was_complete;
        Ok(Json(described))
    }

    /// Starts the run with these keys.
    fn start_kind<K: Kind>(&self, keys: &Value, refuse: fn(anyhow::Error) -> ApiError) -> Answer<Json<Description>> {
        self.start(|out| {
            let mut keys = keys.clone();
            keys["workers"] = self.settings.workers.into();
            if let Some(out) = out {
                keys["out"] = json!(out);
            }
            let run =
                K::Config::default().overridden(&keys).and_then(|config| K::new(config, self.site(), &mut |_| ()));
            Ok((Box::new(run.map_err(refuse)?), 0))
        })
    }
}

/// Start or resume an experiment.
#[utoipa::path(
    post,
    path = "/api/experiments",
    request_body = RunRequest,
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn experiment(State(lab): Shared, Body(request): Body<RunRequest>) -> Answer<Json<Description>> {
    lab.work(Lane::Desk, move |lab| {
        lab.start(|out| {
            let experiment = request.experiment(lab, out)?;
            let games = experiment.planned_games();
            Ok((Box::new(experiment), games))
        })
    })
    .await
}

/// How the games of a match, a tuning or a study are played.
#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Games {
    variant: Option<String>,
    /// Only one of depth, nodes and tc may be given.
    depth: Option<u32>,
    nodes: Option<u64>,
    tc: Option<String>,
    /// For each pairing of a match, for a tuning's search, or for each strength of a study.
    games: Option<u64>,
    seed: Option<u32>,
}

impl Games {
    /// The keys of a config that it sets.
    fn keys(&self, lab: &Lab) -> Answer<Value> {
        within("depth", self.depth, 1, MAX_DEPTH)?;
        within("nodes", self.nodes, 1, MAX_NODES)?;
        within("games", self.games, 2, MAX_GAMES)?;
        if [self.depth.is_some(), self.nodes.is_some(), self.tc.is_some()].into_iter().filter(|&is_set| is_set).count()
            > 1
        {
            return Err(ApiError::field("depth", "only one of depth, nodes and tc may be set"));
        }

        let mut keys = serde_json::to_value(self)?;
        keys["variant"] = lab.variant(self.variant.as_deref())?.definition().into();
        if let Some(keys) = keys.as_object_mut() {
            keys.retain(|_, value| !value.is_null());
        }
        Ok(keys)
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MatchRequest {
    /// Names from /api/engines. More than two play all against all.
    engines: Vec<String>,
    /// The logistic Elo at which the first of two should fail and pass. The match then ends at a verdict.
    sprt: Option<[f64; 2]>,
    #[serde(default)]
    play: Games,
}

impl MatchRequest {
    fn engines(&self, lab: &Lab) -> Answer<Vec<Value>> {
        within("engines", Some(self.engines.len()), 2, MAX_ENGINES)?;
        let mut engines = Vec::new();
        for name in &self.engines {
            let (cmd, arg) = match lab.program("engines", name)? {
                Some(program) => (program.into(), Vec::new()),
                None => lab.settings.catalogue.command.clone(),
            };
            engines.push(json!({ "name": name, "cmd": cmd, "arg": arg }));
        }
        Ok(engines)
    }

    fn tournament(&self, lab: &Lab, out: Option<&Path>) -> Answer<(Box<dyn Run>, u64)> {
        let variant = self.play.keys(lab)?["variant"].take();
        let Games { depth, nodes, tc, games, seed, .. } = &self.play;
        let tc = (depth.is_none() && nodes.is_none()).then(|| tc.as_deref().unwrap_or(USUAL_TC));
        Limits::new(None, None, tc).map_err(|error| ApiError::field("tc", error))?;
        if self.sprt.is_some_and(|[elo0, elo1]| self.engines.len() > 2 || elo0 >= elo1) {
            return Err(ApiError::field("sprt", "a test needs two engines, and a lower bound before a higher one"));
        }

        let mut keys = json!({
            "engine": self.engines(lab)?,
            "each": { "depth": depth, "nodes": nodes, "tc": tc },
            "variant": variant,
            "openings": { "format": "built-in" },
            "games": 2,
            "repeat": true,
            "srand": seed.unwrap_or(1).to_string(),
            "sprt": self.sprt.map(|[elo0, elo1]| json!({ "elo0": elo0, "elo1": elo1, "model": "logistic" })),
        });
        let rounds = games.unwrap_or(USUAL_MATCH_GAMES).div_ceil(2);
        let all_games = rounds * (self.engines.len() * (self.engines.len() - 1)) as u64;
        within("games", Some(all_games), 2, MAX_GAMES)?;

        let mut name = keys.to_string();
        keys["out"] = json!(lab.settings.runs.join("match"));
        keys["rounds"] = rounds.into();
        keys["concurrency"] = lab.settings.workers.into();
        let tournament = Tournament::new(serde_json::from_value(keys)?);
        let mut tournament = tournament.map_err(|error| ApiError::field("engines", error))?;

        // More games extend the same match, so they are no part of its name. The engines' builds are.
        name.extend(tournament.conditions.engines.iter().filter_map(|engine| Some(engine.identity.get()?.text())));
        let usual = lab.settings.runs.join(format!("match-{:08x}", files::fingerprint(name.as_bytes()) >> 32));
        tournament.config.out = Some(out.map_or(usual, Path::to_owned));
        Ok((Box::new(tournament), all_games))
    }
}

/// Start, resume or extend a match between the lab's engines.
#[utoipa::path(
    post,
    path = "/api/matches",
    request_body = MatchRequest,
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn tournament(State(lab): Shared, Body(request): Body<MatchRequest>) -> Answer<Json<Description>> {
    lab.work(Lane::Work, move |lab| lab.start(|out| request.tournament(lab, out))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TuningRequest {
    /// A name from /api/engines.
    engine: String,
    /// Its options: names, or patterns with `*`.
    tune: Vec<String>,
    #[serde(default)]
    play: Games,
}

/// Start, resume or extend a tuning of one of the lab's engines.
#[utoipa::path(
    post,
    path = "/api/tunings",
    request_body = TuningRequest,
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn tuning(State(lab): Shared, Body(request): Body<TuningRequest>) -> Answer<Json<Description>> {
    lab.work(Lane::Work, move |lab| {
        if request.tune.is_empty() {
            return Err(ApiError::field("tune", "name at least one option"));
        }

        let mut keys = request.play.keys(lab)?;
        keys["tune"] = request.tune.into();
        if let Some(program) = lab.program("engine", &request.engine)? {
            keys["engine"] = json!({ "cmd": program });
        }

        lab.start_kind::<Tuning>(&keys, |error| refusal(error).renamed("parameters", "tune"))
    })
    .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StudyRequest {
    /// Games between unequal armies, for the piece values; 0 for none.
    piece_games: Option<u64>,
    /// A budget, which goes into stronger play.
    minutes: Option<f64>,
    max_plies: Option<usize>,
    #[serde(default)]
    play: Games,
}

/// Start, resume or extend a study of a variant, beside its parent.
#[utoipa::path(
    post,
    path = "/api/studies",
    request_body = StudyRequest,
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn study(State(lab): Shared, Body(request): Body<StudyRequest>) -> Answer<Json<Description>> {
    lab.work(Lane::Work, move |lab| {
        let mut keys = request.play.keys(lab)?;
        within("minutes", request.minutes, 0.0, MAX_MINUTES)?;
        within("max_plies", request.max_plies, 1, MAX_PLIES)?;
        let own = [
            ("piece_games", json!(request.piece_games)),
            ("minutes", json!(request.minutes)),
            ("max_plies", json!(request.max_plies)),
        ];
        for (key, value) in own.into_iter().filter(|(_, value)| !value.is_null()) {
            keys[key] = value;
        }
        if let Some(parent) = lab.parent_of(lab.variant(request.play.variant.as_deref())?) {
            keys["parent"] = parent.definition().into();
        }

        lab.start_kind::<Study>(&keys, refusal)
    })
    .await
}

/// Some work on a variant that has a budget.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Budgeted {
    pub(crate) variant: Option<String>,
    pub(crate) minutes: f64,
    pub(crate) seed: Option<u32>,
}

/// Start, resume or extend a discovery of features.
#[utoipa::path(
    post,
    path = "/api/discoveries",
    request_body = Budgeted,
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn discovery(State(lab): Shared, Body(request): Body<Budgeted>) -> Answer<Json<Description>> {
    let Budgeted { variant, minutes, seed } = request;
    within("minutes", Some(minutes), 0.0, MAX_MINUTES)?;
    lab.work(Lane::Work, move |lab| {
        let mut keys = Games { variant, seed, ..Games::default() }.keys(lab)?;
        keys["minutes"] = minutes.into();
        lab.start_kind::<Discovery>(&keys, refusal)
    })
    .await
}
