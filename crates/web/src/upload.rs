//! PGN that comes from the browser, and the sample.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use assay_analysis::{Analysis, Options};
use assay_common::files;
use assay_pgn as pgn;
use axum::Json;
use axum::extract::{Query, Request, State};
use axum::http::{StatusCode, header};
use futures_util::StreamExt;
use serde::Deserialize;
use tokio::io::AsyncWriteExt;

use crate::Shared;
use crate::error::{Address, Answer, ApiError};
use crate::folders::GAMES;
use crate::lanes::Lane;
use crate::status::Description;

pub(crate) const SAMPLE: &str = "sample";
/// As it is sent, and again once it is unpacked.
const MAX_UPLOAD_BYTES: u64 = 256 << 20;
/// An upload that pauses for this long is given up.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(30);

/// Analyses PGN into a new folder of this name among the runs, unless there is one. It appears whole or not at all.
fn add_run(runs: &Path, name: &str, games: impl Read) -> Result<()> {
    let draft = tempfile::Builder::new().prefix(".upload-").tempdir_in(runs)?;
    let folder = draft.path().join(name);
    std::fs::create_dir(&folder)?;
    let copied = std::io::copy(&mut games.take(MAX_UPLOAD_BYTES + 1), &mut std::fs::File::create(folder.join(GAMES))?)?;
    ensure!(copied <= MAX_UPLOAD_BYTES, "unpacked, it is larger than {} MB", MAX_UPLOAD_BYTES >> 20);
    let analysis = Analysis::of_upload(&folder.join(GAMES), &Options::default())?;
    assay_runs::AnalysisFolder::claim(&folder, &[])?.write(&analysis)?;
    Ok(std::fs::rename(&folder, runs.join(name))
        .or_else(|error| if runs.join(name).is_dir() { Ok(()) } else { Err(error) })?)
}

pub(crate) fn add_sample(runs: &Path) -> Result<()> {
    if runs.join(SAMPLE).exists() {
        Ok(())
    } else {
        add_run(runs, SAMPLE, &include_bytes!("../../../pgn/sample.pgn")[..])
    }
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Upload {
    /// For the name of the run.
    name: Option<String>,
}

/// Analyse PGN, plain, gzip or zstd, into a new run.
#[utoipa::path(
    post,
    path = "/api/analyze",
    params(Upload),
    request_body(content = String, content_type = "*/*"),
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn analyze(
    State(lab): Shared,
    Address(Query(upload)): Address<Query<Upload>>,
    request: Request,
) -> Answer<Json<Description>> {
    let too_large = || {
        ApiError::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("body: a PGN may have {} MB here; `assay analyze` takes any size", MAX_UPLOAD_BYTES >> 20),
        )
    };

    let announced = request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if announced.is_some_and(|length: u64| length > MAX_UPLOAD_BYTES) {
        return Err(too_large());
    }

    let place = lab.lanes.admit(Lane::Work)?;
    let received = tempfile::Builder::new().prefix(".upload-").tempfile_in(&lab.settings.runs)?;
    let mut file = tokio::fs::File::from_std(received.reopen()?);
    let mut body = request.into_body().into_data_stream();
    let mut length = 0;
    let mut fingerprint = files::Fingerprint::default();

    while let Some(piece) =
        tokio::time::timeout(PATIENCE, body.next()).await.map_err(|_| ApiError::field("body", "it stopped coming"))?
    {
        let piece = piece.map_err(|error| ApiError::field("body", error))?;
        length += piece.len() as u64;
        if length > MAX_UPLOAD_BYTES {
            return Err(too_large());
        }

        fingerprint.add(&piece);
        file.write_all(&piece).await?;
    }

    file.flush().await?;
    drop(place);
    let given = upload.name.unwrap_or_default().to_lowercase();
    let words = given
        .split(".pgn")
        .next()
        .unwrap_or_default()
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let stem: String = ["pgn"].into_iter().chain(words).collect::<Vec<_>>().join("-").chars().take(40).collect();
    let id = format!("{stem}-{:08x}", fingerprint.value() >> 32);
    lab.work(Lane::Work, move |lab| {
        let added = pgn::open(received.path())
            .map_err(anyhow::Error::from)
            .and_then(|games| add_run(&lab.settings.runs, &id, games));
        added.map_err(|error| ApiError::field("body", error))?;
        lab.refresh_index();
        Ok(Json(lab.run(&id)?.describe(lab)))
    })
    .await
}
