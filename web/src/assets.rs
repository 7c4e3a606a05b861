//! The pages' files, which are part of the binary.

use assay_analysis::report::{SCRIPT, STYLE};
use axum::http::{Uri, header};
use axum::response::IntoResponse;

use crate::error::{Answer, Refusal};

macro_rules! assets {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../assets", $path)))),*] };
}

const FILES: &[(&str, &str)] = assets![
    "/index.html",
    "/lab.css",
    "/js/api.js",
    "/js/app.js",
    "/js/board.js",
    "/js/dom.js",
    "/js/experiment.js",
    "/js/games.js",
    "/js/home.js",
    "/js/live.js",
    "/js/play.js",
    "/js/replay.js",
    "/js/results.js",
    "/js/rules.js",
    "/vendor/chessground.base.css",
    "/vendor/chessground.brown.css",
    "/vendor/chessground.cburnett.css",
    "/vendor/chessground.min.js",
];
const OTHERS: [(&str, &str); 2] = [("/report.css", STYLE), ("/js/report.js", SCRIPT)];

/// The media type of a kind of file that the lab hands out.
pub(crate) fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        "csv" => "text/csv; charset=utf-8",
        "pgn" => "application/x-chess-pgn",
        "md" | "toml" | "ini" => "text/plain; charset=utf-8",
        _ => return None,
    })
}

pub(crate) async fn serve(uri: Uri) -> Answer<impl IntoResponse> {
    let path = if uri.path() == "/" { "/index.html" } else { uri.path() };
    let found = FILES.iter().chain(&OTHERS).find(|file| file.0 == path).map(|file| file.1).zip(media_type(path));
    let (contents, kind) = found.ok_or_else(|| Refusal::missing("such page or route; see /api/openapi.json"))?;
    Ok(([(header::CONTENT_TYPE, kind)], contents))
}
