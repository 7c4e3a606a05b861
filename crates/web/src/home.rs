//! The lists of results.

use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::Shared;
use crate::error::{Address, Answer};
use crate::folders::{Run, Sort};
use crate::lanes::Lane;
use crate::status::Description;
use crate::upload::SAMPLE;

const PAGE: usize = 25;
const MAX_LISTED: usize = 1000;

/// The folders directly in the folder of runs, the newest first.
#[utoipa::path(get, path = "/api/runs", responses((status = 200, description = "Done", body = Vec<Description>)))]
pub(crate) async fn runs(State(lab): Shared) -> Answer<Json<Vec<Description>>> {
    lab.work(Lane::Desk, |lab| {
        let listing = lab.refresh_index();
        let folders = listing.runs.iter().filter(|run| run.sort != Sort::Loose && !run.id.contains('/'));
        Ok(Json(folders.take(MAX_LISTED).map(|run| run.describe(lab)).collect()))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Choice {
    /// Only those with this in their path, their kind or an engine's name.
    search: Option<String>,
    offset: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Results {
    total: usize,
    offset: usize,
    page_size: usize,
    results: Vec<Description>,
    /// Whether there are more folders, or deeper ones, than the lab looks into.
    is_cut: bool,
    has_sample: bool,
}

/// A page of the results of every kind, in any subfolder, the newest first.
///
/// What other programs add is listed after about a second.
#[utoipa::path(
    get,
    path = "/api/results",
    params(Choice),
    responses((status = 200, description = "Done", body = Results))
)]
pub(crate) async fn results(
    State(lab): Shared,
    Address(Query(choice)): Address<Query<Choice>>,
) -> Answer<Json<Results>> {
    lab.work(Lane::Desk, move |lab| {
        let search = choice.search.unwrap_or_default().trim().to_lowercase();
        let is_meant = |run: &&Run| {
            let has = |text: &str| text.to_lowercase().contains(&search);
            let is_played_by =
                || run.facts(lab).standing.iter().flat_map(|standing| &standing.players).any(|name| has(name));
            has(&run.id)
                || has(run.sort.noun())
                || (run.sort == Sort::Run(assay_runs::tournament::ABOUT) && is_played_by())
        };
        let listing = lab.index.listing();
        let chosen = Vec::from_iter(listing.runs.iter().filter(is_meant));

        let offset = choice.offset.unwrap_or(0).min(chosen.len().saturating_sub(1) / PAGE * PAGE);
        let page = chosen.iter().skip(offset).take(PAGE).filter_map(|run| lab.run(&run.id).ok());
        Ok(Json(Results {
            total: chosen.len(),
            offset,
            page_size: PAGE,
            results: page.map(|run| run.describe(lab)).collect(),
            is_cut: listing.is_cut,
            has_sample: lab.run(SAMPLE).is_ok(),
        }))
    })
    .await
}
