//! The programs that the lab may run: its own engine, and what it was given at its start.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use assay_common::text;
use axum::Json;
use axum::extract::{self, State};
use toml::{Table, Value};

use crate::error::{Address, Answer, ApiError, Id};
use crate::lanes::Lane;
use crate::{Lab, Shared};

pub(crate) const OWN: &str = "assay";
/// The keys of a run's settings that have something built.
const BUILDING: [&str; 5] = ["repo", "build", "binary", "revision", "patches"];
/// The keys that change what an engine's program does.
const STEERING: [&str; 5] = ["arg", "args", "dir", "stderr", "initstr"];

/// A UCI engine that requests know by its name.
#[derive(Clone)]
pub struct GivenEngine {
    pub name: String,
    pub program: PathBuf,
}

pub(crate) fn check_names(engines: &[GivenEngine]) -> Result<()> {
    for (place, GivenEngine { name, .. }) in engines.iter().enumerate() {
        let is_taken = name == OWN || engines[..place].iter().any(|earlier| earlier.name == *name);
        ensure!(!is_taken, "there is already an engine called {name}; give another name with --engine NAME=PROGRAM");
    }
    Ok(())
}

fn is_same(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// A table and all those within it, but for engines' options, which may have any name.
fn tables(table: &Table) -> Vec<&Table> {
    let values = table.iter().filter(|(key, _)| !key.starts_with("option")).map(|(_, value)| value);
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    [table].into_iter().chain(values.filter_map(Value::as_table).flat_map(tables)).collect()
}

impl Lab {
    /// A given engine's program; `None` for assay's own.
    pub(crate) fn program(&self, field: &str, name: &str) -> Answer<Option<&Path>> {
        match self.settings.engines.iter().find(|engine| engine.name == name) {
            Some(engine) => Ok(Some(&engine.program)),
            None if name == OWN => Ok(None),
            None => Err(ApiError::field(field, text::unknown("engine", name, self.engine_names()))),
        }
    }

    fn engine_names(&self) -> impl Iterator<Item = &str> {
        [OWN].into_iter().chain(self.settings.engines.iter().map(|engine| engine.name.as_str()))
    }

    fn objection_to_engine(&self, engine: &Table) -> Option<String> {
        let (own_program, own_arguments) = &self.settings.catalogue.command;
        let program = engine.get("cmd").and_then(Value::as_str).map(Path::new);
        let is_own = program.is_some_and(|program| is_same(program, own_program));
        let is_given = |program| self.settings.engines.iter().any(|engine| is_same(program, &engine.program));

        let is_usual = |key: &str, value: &Value| {
            let has_own_arguments = is_own && key == "arg" && *value == Value::from(own_arguments.clone());
            has_own_arguments || value.as_array().is_some_and(Vec::is_empty)
        };
        if let Some(program) = program.filter(|&program| !is_own && !is_given(program)) {
            return Some(format!("it plays {}, which `assay serve` was not given with --engine", program.display()));
        }

        let key = STEERING.into_iter().find(|&key| engine.get(key).is_some_and(|value| !is_usual(key, value)))?;
        Some(format!("it sets `{key}` for an engine, so only its own command goes on with it"))
    }

    /// Why the lab will not play what some stored settings describe.
    pub(crate) fn objection_to(&self, settings: &Table) -> Option<String> {
        let tables = tables(settings);
        let builds = tables.iter().any(|table| BUILDING.iter().any(|key| table.contains_key(*key)));
        let repository = settings.get("repo").and_then(Value::as_str).zip(self.settings.repository.as_deref());

        if builds && !repository.is_some_and(|(its, given)| is_same(Path::new(its), given)) {
            return Some("it builds engines from a repository that `assay serve` was not given with --repo".into());
        }
        tables.into_iter().find_map(|table| self.objection_to_engine(table))
    }
}

/// The names of the engines that matches and tunings can use.
#[utoipa::path(get, path = "/api/engines", responses((status = 200, description = "Done", body = Vec<String>)))]
pub(crate) async fn engines(State(lab): Shared) -> Json<Vec<String>> {
    Json(lab.engine_names().map(String::from).collect())
}

#[derive(serde::Serialize, utoipa::ToSchema)]
pub(crate) struct Tunable {
    name: String,
    default: String,
}

/// The options of an engine that can be tuned.
#[utoipa::path(
    get,
    path = "/api/engines/{name}/options",
    params(("name" = String, Path)),
    responses((status = 200, description = "Done", body = Vec<Tunable>))
)]
pub(crate) async fn options(State(lab): Shared, Address(extract::Path(name)): Id) -> Answer<Json<Vec<Tunable>>> {
    lab.work(Lane::Work, move |lab| {
        let options = assay_runs::tuning::tunable_options(lab.program("engine", &name)?, &lab.settings.catalogue);
        let options = options.map_err(|error| ApiError::field("engine", error))?;
        Ok(Json(options.into_iter().map(|(name, default)| Tunable { name, default }).collect()))
    })
    .await
}
