//! Features that are written in the browser.

use std::collections::BTreeMap;

use assay_engine::{Definition, Definitions, FeatureSet, Selection};
use assay_rules::{Color, Variant};
use assay_runs::features::Shown;
use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Shared;
use crate::board::Request;
use crate::catalogue::InVariant;
use crate::error::{Address, Answer, ApiError, Body};
use crate::lanes::Lane;

/// Names with their expressions, checked against a variant. `field` is blamed for an expression.
pub(crate) fn defined(rows: &BTreeMap<String, String>, variant: &'static Variant, field: &str) -> Answer<Definitions> {
    let mut definitions = Definitions::default();
    for (name, expression) in rows {
        let definition = Definition::new(name, expression).map_err(|error| ApiError::field(field, error))?;
        definitions.add(definition).map_err(|error| ApiError::field("name", error))?;
    }
    definitions.in_variant(variant).map_err(|error| ApiError::field(field, error))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Trial {
    name: String,
    expression: String,
    game: Request,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Term {
    value: f32,
    squares: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Counted {
    sentence: String,
    /// White's and Black's.
    terms: Vec<Term>,
}

/// What an expression says, and what it counts in a position.
#[utoipa::path(
    post,
    path = "/api/features/try",
    request_body = Trial,
    responses((status = 200, description = "Done", body = Counted))
)]
pub(crate) async fn try_out(State(lab): Shared, Body(trial): Body<Trial>) -> Answer<Json<Counted>> {
    lab.work(Lane::Board, move |lab| {
        let position = *trial.game.game(lab)?.position();
        let variant = position.variant();
        let defined = defined(&[(trial.name, trial.expression)].into(), variant, "expression")?;
        let shown = Shown::all(&Selection { built_in: FeatureSet::NONE, defined }, variant).remove(0);

        let term = |color: Color| {
            let squares = variant.shape().squares_of(shown.squares(&position, color));
            Term {
                value: shown.terms(&position).map_or(0.0, |terms| terms[color as usize]),
                squares: squares.map(|(file, rank)| format!("{}{}", char::from(b'a' + file), rank + 1)).collect(),
            }
        };
        Ok(Json(Counted { terms: Color::ALL.map(term).into(), sentence: shown.sentence }))
    })
    .await
}

/// The library's features for a variant: each name with its expression.
#[utoipa::path(
    get,
    path = "/api/features/library",
    params(InVariant),
    responses((status = 200, description = "Done", body = BTreeMap<String, String>))
)]
pub(crate) async fn library(
    State(lab): Shared,
    Address(Query(query)): Address<Query<InVariant>>,
) -> Answer<Json<BTreeMap<String, String>>> {
    lab.work(Lane::Desk, move |lab| {
        let library = Definitions::load(Definitions::LIBRARY)?.in_variant(lab.variant(query.variant.as_deref())?)?;
        Ok(Json(library.iter().map(|row| (row.name().into(), row.expression().into())).collect()))
    })
    .await
}
