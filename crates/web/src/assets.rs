//! The pages' files, which are part of the binary.

use assay_render::{SCRIPT, STYLE};
use axum::http::{Uri, header};
use axum::response::IntoResponse;

use crate::error::{Answer, ApiError};

macro_rules! assets {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../assets", $path)))),*] };
}

const FILES: &[(&str, &str)] = assets![
    "/board.css",
    "/index.html",
    "/js/advice.js",
    "/js/annotate.js",
    "/js/api.js",
    "/js/app.js",
    "/js/board/analysis.js",
    "/js/board/board.js",
    "/js/board/choice.js",
    "/js/board/grid.js",
    "/js/board/pieces.js",
    "/js/board/moves.js",
    "/js/board/scores.js",
    "/js/board/steps.js",
    "/js/choices.js",
    "/js/dom.js",
    "/js/features.js",
    "/js/form.js",
    "/js/invent/draft.js",
    "/js/invent/keys.js",
    "/js/invent/leaps.js",
    "/js/invent/page.js",
    "/js/invent/piece.js",
    "/js/invent/position.js",
    "/js/invent/sentence.js",
    "/js/invent/start.js",
    "/js/play/contest.js",
    "/js/play/page.js",
    "/js/replay.js",
    "/js/runs/duel.js",
    "/js/runs/games.js",
    "/js/runs/home.js",
    "/js/runs/live.js",
    "/js/runs/manage.js",
    "/js/runs/results.js",
    "/js/runs/trash.js",
    "/js/start/common.js",
    "/js/start/experiment.js",
    "/js/start/others.js",
    "/js/start/players.js",
    "/js/words.js",
    "/lab.css",
    "/vendor/chessground.cburnett.css",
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
        "md" | "toml" | "ini" | "txt" | "flags" | "epd" => "text/plain; charset=utf-8",
        _ => return None,
    })
}

pub(crate) async fn serve(uri: Uri) -> Answer<impl IntoResponse> {
    let path = if uri.path() == "/" { "/index.html" } else { uri.path() };
    let found = FILES.iter().chain(&OTHERS).find(|file| file.0 == path).map(|file| file.1).zip(media_type(path));
    let (contents, kind) = found.ok_or_else(|| ApiError::missing("such page or route; see /api/openapi.json"))?;
    Ok(([(header::CONTENT_TYPE, kind)], contents))
}
