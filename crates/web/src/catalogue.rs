//! What there is: features and variants.

use std::path::PathBuf;

use assay_common::files;
use assay_engine::{FEATURES, FeatureSet};
use assay_rules::{RuleFile, Variant};
use axum::Json;
use axum::extract::{Path, Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::{Address, Answer, ApiError, Id};
use crate::lanes::Lane;
use crate::{Lab, Shared};

/// The folder, among the runs, of the variants that were made in the browser.
pub(crate) const VARIANTS: &str = "variants";

impl Lab {
    /// The playable variants of the server's rule file and weights, and then the saved ones. A file is read only when its turn
    /// comes, and the one that is named after `wanted` comes first.
    fn own_variants(&self, wanted: &str) -> impl Iterator<Item = &'static Variant> {
        let entries = std::fs::read_dir(self.settings.runs.join(VARIANTS)).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "ini") && !path.is_symlink());
        paths.sort_by_cached_key(|path| (path.file_stem().is_none_or(|stem| stem != wanted), path.clone()));
        let saved = paths.into_iter().filter_map(|path| RuleFile::load(&path).ok()).flat_map(|file| file.playable());
        let learned = self.settings.weights.iter().map(|file| file.0);
        self.settings.rule_file.iter().flat_map(RuleFile::playable).chain(learned).chain(saved)
    }

    /// The value of the engine's option for tuned weights in a variant.
    pub(crate) fn tuned_weights(&self, variant: &Variant) -> String {
        let file = self.settings.weights.iter().find(|file| file.0 == variant);
        file.map_or("tuned".into(), |file| file.1.to_string_lossy().into())
    }

    /// The built-in variants and the lab's own.
    pub(crate) fn variants(&self) -> Vec<&'static Variant> {
        let mut variants: Vec<&Variant> = Variant::all().iter().collect();
        for variant in self.own_variants("") {
            if !variants.contains(&variant) {
                variants.push(variant);
            }
        }
        variants
    }

    /// The variant of a request: standard chess, a name, or a definition.
    pub(crate) fn variant(&self, name: Option<&str>) -> Answer<&'static Variant> {
        let name = name.unwrap_or("chess");
        let own = || self.own_variants(name).find(|variant| variant.is_called(name));
        // One of the lab's own takes the place of one of the library.
        let found = match Variant::find(name) {
            Ok(listed) if listed.rule_file().is_none() && listed.rules_for_others().is_some() => {
                Ok(own().unwrap_or(listed))
            }
            found => found.or_else(|error| own().ok_or(error)),
        };
        found.map_err(|error| ApiError::field("variant", error))
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Health {
    status: &'static str,
    version: &'static str,
    engine: &'static str,
}

/// Whether the lab is up.
#[utoipa::path(get, path = "/api/health", responses((status = 200, description = "Done", body = Health)))]
pub(crate) async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION"), engine: assay_engine::NAME })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct InVariant {
    /// Only those that mean something in it.
    pub(crate) variant: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Feature {
    name: &'static str,
    description: &'static str,
    classic: bool,
    /// Whether an experiment has it by default.
    usual: bool,
}

/// The evaluation features.
#[utoipa::path(
    get,
    path = "/api/features",
    params(InVariant),
    responses((status = 200, description = "Done", body = Vec<Feature>))
)]
pub(crate) async fn features(
    State(lab): Shared,
    Address(Query(query)): Address<Query<InVariant>>,
) -> Answer<Json<Vec<Feature>>> {
    let choose = |lab: &crate::Lab| {
        let variant = query.variant.map(|name| lab.variant(Some(&name))).transpose()?;
        let usual = assay_runs::features::select(
            assay_runs::features::DEFAULT,
            variant.unwrap_or(Variant::standard()),
            &Default::default(),
        )?;
        Ok((variant, usual.built_in))
    };
    let (variant, usual) = lab.work(Lane::Desk, |lab| choose(lab)).await?;
    let offered = variant.map_or(FeatureSet::ALL, |variant| FeatureSet::ALL.offered_in(variant));
    let describe = |index: usize| Feature {
        name: FEATURES[index].name(),
        description: FEATURES[index].description(),
        classic: FeatureSet::CLASSIC.contains(index),
        usual: usual.contains(index),
    };
    Ok(Json(offered.indices().map(describe).collect()))
}

/// A variant.
#[derive(Serialize, ToSchema)]
pub(crate) struct Listed {
    name: &'static str,
    description: &'static str,
    rules: Vec<String>,
    rule_file: Option<String>,
    /// The text of its file, if it was saved in the lab.
    saved: Option<String>,
}

impl Listed {
    fn new(lab: &Lab, variant: &'static Variant) -> Listed {
        let saved = lab.saved_file(variant.name()).and_then(|path| files::read_file(&path).ok());
        Listed {
            name: variant.name(),
            description: variant.summary(),
            rules: variant.in_words(),
            rule_file: variant.rule_file(),
            saved,
        }
    }
}

/// The built-in variants and the lab's own. /api/rules names those of the library.
#[utoipa::path(get, path = "/api/variants", responses((status = 200, description = "Done", body = Vec<Listed>)))]
pub(crate) async fn variants(State(lab): Shared) -> Answer<Json<Vec<Listed>>> {
    lab.work(Lane::Desk, |lab| Ok(Json(lab.variants().into_iter().map(|variant| Listed::new(lab, variant)).collect())))
        .await
}

/// One variant, which may be of the library.
#[utoipa::path(
    get,
    path = "/api/variants/{name}",
    params(("name" = String, Path)),
    responses((status = 200, description = "Done", body = Listed))
)]
pub(crate) async fn variant(State(lab): Shared, Address(Path(name)): Id) -> Answer<Json<Listed>> {
    lab.work(Lane::Desk, move |lab| Ok(Json(Listed::new(lab, lab.variant(Some(&name))?)))).await
}
