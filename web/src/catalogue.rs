//! What there is: features and variants.

use std::path::PathBuf;

use assay_engine::{FEATURES, FeatureSet};
use assay_rules::{RuleFile, Variant};
use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Address, Answer, Refusal};
use crate::{Lab, Shared};

impl Lab {
    /// Where the variants that were made in the browser are kept, a rule file each.
    pub(crate) fn variants_folder(&self) -> PathBuf {
        self.settings.runs.join("variants")
    }

    /// The built-in variants, the playable ones of the server's rule file, and those that were saved.
    pub(crate) fn variants(&self) -> Vec<&'static Variant> {
        let mut paths: Vec<PathBuf> = std::fs::read_dir(self.variants_folder())
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "ini") && !path.is_symlink());
        paths.sort();
        let saved: Vec<RuleFile> = paths.iter().filter_map(|path| RuleFile::load(path).ok()).collect();
        let files = self.settings.rule_file.iter().chain(&saved);
        let own = files.flat_map(|file| file.names().into_iter().filter_map(|name| file.variant(Some(name)).ok()));
        Variant::all().iter().chain(own).collect()
    }

    /// The variant of a request: standard chess, a name, or a definition.
    pub(crate) fn variant(&self, name: Option<&str>) -> Answer<&'static Variant> {
        let name = name.unwrap_or("chess");
        let own = |error| self.variants().into_iter().find(|variant| variant.is_called(name)).ok_or(error);
        Variant::find(name).or_else(own).map_err(|error| Refusal::field("variant", error))
    }
}

pub(crate) async fn health() -> Json<Value> {
    Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION"), "engine": assay_engine::NAME }))
}

#[derive(Deserialize)]
pub(crate) struct InVariant {
    variant: Option<String>,
}

pub(crate) async fn features(
    State(lab): Shared,
    Address(Query(query)): Address<Query<InVariant>>,
) -> Answer<Json<Value>> {
    let variant = query.variant.map(|name| lab.variant(Some(&name))).transpose()?;
    let describe = |index: usize| json!({ "name": FEATURES[index].name(), "description": FEATURES[index].description(), "classic": FeatureSet::CLASSIC.contains(index) });
    Ok(Json(
        variant
            .map_or(FeatureSet::ALL, |variant| FeatureSet::ALL.offered_in(variant))
            .indices()
            .map(describe)
            .collect(),
    ))
}

pub(crate) async fn variants(State(lab): Shared) -> Json<Value> {
    let describe = |variant: &'static Variant| json!({ "name": variant.name(), "description": variant.summary(), "rules": variant.in_words(), "rule_file": variant.rule_file() });
    Json(lab.variants().into_iter().map(describe).collect())
}
