//! The routes that start a run which belongs to the server: it plays until it ends or is stopped.

use std::path::Path;

use assay_harness::lab::{Study, StudyConfig, Tuning, TuningConfig};
use assay_harness::{Stop, Tournament, TournamentConfig};
use assay_reports::Playable;
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::error::{Answer, Body, Refusal, within};
use crate::lanes::Lane;
use crate::request::{MAX_DEPTH, MAX_GAMES, MAX_NODES, RunRequest, refusal};
use crate::status::Description;
use crate::{Lab, Shared};

const MAX_ENGINES: usize = 32;
const USUAL_TC: &str = "8+0.08";
const USUAL_MATCH_GAMES: u64 = 100;

impl Lab {
    fn start(&self, run: impl Playable + 'static, games: u64) -> Answer<Json<Description>> {
        let id = self.id_of(run.folder());
        self.submit(Box::new(run), games, true)?;
        Ok(Json(self.run(&id)?.describe(self)))
    }

    /// The keys that put a run into a folder of its usual name among the lab's runs.
    fn place(&self, usual: &Path) -> Value {
        json!({ "out": self.settings.runs.join(usual.file_name().unwrap_or_default()), "workers": self.settings.workers })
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
        let experiment = request.experiment(lab)?;
        let games = experiment.planned_games();
        lab.start(experiment, games)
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
            return Err(Refusal::field("depth", "only one of depth, nodes and tc may be set"));
        }

        let mut keys = serde_json::to_value(self)?;
        keys["variant"] = lab.variant(self.variant.as_deref())?.definition().into();
        keys.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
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
    fn engine_flags(&self, lab: &Lab) -> Answer<Vec<String>> {
        within("engines", Some(self.engines.len()), 2, MAX_ENGINES)?;
        let (own_program, own_arguments) = &lab.settings.catalogue.command;

        let mut words = Vec::new();
        for (place, name) in self.engines.iter().enumerate() {
            let program = lab.program("engines", name)?;
            let twins = self.engines[..place].iter().filter(|earlier| *earlier == name).count();
            let suffix = if twins > 0 { format!(" ({})", twins + 1) } else { String::new() };

            words.extend(["-engine".into(), format!("name={name}{suffix}")]);
            words.push(format!("cmd={}", program.unwrap_or(own_program).display()));
            words.extend(own_arguments.iter().filter(|_| program.is_none()).map(|word| format!("arg={word}")));
        }
        Ok(words)
    }

    fn tournament(&self, lab: &Lab) -> Answer<(Tournament, u64)> {
        let keys = self.play.keys(lab)?;
        let Games { depth, nodes, tc, games, seed, .. } = &self.play;
        let limit = match (depth, nodes) {
            (Some(depth), _) => format!("depth={depth}"),
            (_, Some(nodes)) => format!("nodes={nodes}"),
            _ => format!("tc={}", tc.as_deref().unwrap_or(USUAL_TC)),
        };
        assay_harness::lab::Limits::new(None, None, Some(tc.as_deref().unwrap_or(USUAL_TC)))
            .map_err(|error| Refusal::field("tc", error))?;

        let mut words = self.engine_flags(lab)?;
        words.extend(["-each".into(), limit, "-variant".into(), keys["variant"].as_str().unwrap_or_default().into()]);
        words.extend(["-openings", "format=built-in", "-games", "2", "-repeat"].map(String::from));
        words.extend(["-srand".into(), seed.unwrap_or(1).to_string()]);
        if let Some([elo0, elo1]) = self.sprt {
            if self.engines.len() > 2 || elo0 >= elo1 {
                return Err(Refusal::field("sprt", "a test needs two engines, and a lower bound before a higher one"));
            }
            words.extend(["-sprt".into(), format!("elo0={elo0}"), format!("elo1={elo1}"), "model=logistic".into()]);
        }

        let rounds = games.unwrap_or(USUAL_MATCH_GAMES).div_ceil(2);
        let all_games = rounds * (self.engines.len() * (self.engines.len() - 1)) as u64;
        within("games", Some(all_games), 2, MAX_GAMES)?;

        // More games extend the same match, so they are no part of its name.
        let name = format!("match-{:08x}", assay_files::fingerprint(words.join("\n").as_bytes()) >> 32);
        words.extend(["-rounds".into(), rounds.to_string(), "-concurrency".into(), lab.settings.workers.to_string()]);
        words.extend(["-out".into(), lab.settings.runs.join(name).to_string_lossy().into()]);
        let tournament = TournamentConfig::from_args(&words).and_then(Tournament::new);
        Ok((tournament.map_err(|error| Refusal::field("engines", error))?, all_games))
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
    lab.work(Lane::Work, move |lab| {
        let (tournament, games) = request.tournament(lab)?;
        lab.start(tournament, games)
    })
    .await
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
            return Err(Refusal::field("tune", "name at least one option"));
        }

        let mut keys = request.play.keys(lab)?;
        keys["tune"] = request.tune.into();
        if let Some(program) = lab.program("engine", &request.engine)? {
            keys["engine"] = json!({ "cmd": program });
        }

        let tuning = |config| Tuning::new(config, &lab.settings.catalogue, &Stop::default(), &mut |_| ());
        let placed = TuningConfig::default().overridden(&keys).and_then(|config| {
            let place = lab.place(tuning(config.clone())?.folder());
            tuning(config.overridden(&place)?)
        });
        lab.start(placed.map_err(|error| refusal(error).renamed("parameters", "tune"))?, 0)
    })
    .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StudyRequest {
    /// Games between unequal armies, for the piece values; 0 for none.
    piece_games: Option<u64>,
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
        if let Some(games) = request.piece_games {
            keys["piece_games"] = games.into();
        }
        if let Some(parent) = lab.parent_of(lab.variant(request.play.variant.as_deref())?) {
            keys["parent"] = parent.definition().into();
        }

        let study = |config| Study::new(config, &lab.settings.catalogue, &Stop::default());
        let placed = StudyConfig::default().overridden(&keys).and_then(|config| {
            let place = lab.place(study(config.clone())?.folder());
            study(config.overridden(&place)?)
        });
        lab.start(placed.map_err(refusal)?, 0)
    })
    .await
}
