//! The routes. Their description at `/api/openapi.json` is derived from the handlers and their types.

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::error::ApiError;
use crate::jobs::Progress;
use crate::{
    Lab, annotate, board, catalogue, features, games, guides, home, lines, live, manage, programs, reports, rules,
    runs, saved, starts, trash, upload,
};

const REFUSALS: &str = "400 bad input, 401 no token, 403 another site, 404 no such thing, 409 a conflict, 413 too large, \
                        422 games that cannot be read, 429 busy, 502 the language model failed";

#[derive(OpenApi)]
#[openapi(
    info(title = "assay", version = "1", description = "The API of `assay serve`. docs/web.md has its limits."),
    components(schemas(ApiError, Progress)),
    security((), ("token" = []))
)]
struct Api;

/// Adds what all routes share: the token, and the form of a refusal.
fn complete(mut document: utoipa::openapi::OpenApi) -> utoipa::openapi::OpenApi {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);

    let body = Content::new(Some(Ref::from_schema_name("Error")));
    let refused = ResponseBuilder::new().description(REFUSALS).content("application/json", body).build();
    for (path, mut item) in std::mem::take(&mut document.paths.paths) {
        for operation in [&mut item.get, &mut item.post].into_iter().flatten() {
            // Handlers in different modules share names, which these may not.
            operation.operation_id = None;
            operation.responses.responses.insert("default".into(), refused.clone().into());
        }
        // OpenAPI has no mark for a parameter that may hold slashes.
        document.paths.paths.insert(path.replace("{*", "{"), item);
    }
    document
}

pub(crate) fn routes() -> Router<Arc<Lab>> {
    let (router, document) = OpenApiRouter::with_openapi(Api::openapi())
        .routes(routes!(catalogue::health))
        .routes(routes!(catalogue::features))
        .routes(routes!(catalogue::variants, saved::save))
        .routes(routes!(catalogue::variant))
        .routes(routes!(saved::delete))
        .routes(routes!(features::try_out))
        .routes(routes!(features::library))
        .routes(routes!(programs::engines))
        .routes(routes!(programs::options))
        .routes(routes!(runs::estimate))
        .routes(routes!(runs::start))
        .routes(routes!(starts::experiment))
        .routes(routes!(starts::tournament))
        .routes(routes!(starts::tuning))
        .routes(routes!(starts::study))
        .routes(routes!(starts::discovery))
        .routes(routes!(guides::start))
        .routes(routes!(guides::show))
        .routes(routes!(home::runs))
        .routes(routes!(home::results))
        .routes(routes!(runs::show))
        .routes(routes!(runs::follow))
        .routes(routes!(live::live))
        .routes(routes!(live::playing))
        .routes(routes!(manage::stop))
        .routes(routes!(manage::resume))
        .routes(routes!(manage::extend))
        .routes(routes!(manage::rename))
        .routes(routes!(manage::delete))
        .routes(routes!(trash::list))
        .routes(routes!(trash::undo))
        .routes(routes!(reports::download))
        .routes(routes!(games::list))
        .routes(routes!(games::show))
        .routes(routes!(runs::compare))
        .routes(routes!(upload::analyze))
        .routes(routes!(annotate::annotate))
        .routes(routes!(board::position))
        .routes(routes!(board::think))
        .routes(routes!(board::explain))
        .routes(routes!(lines::lines))
        .routes(routes!(rules::format))
        .routes(routes!(rules::check))
        .routes(routes!(rules::inherited))
        .routes(routes!(rules::ask))
        .split_for_parts();

    let document = complete(document);
    router.route("/api/openapi.json", get(async move || Json(document)))
}
