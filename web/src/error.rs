//! Refusals as JSON, and the readers of requests that give them.

use assay_text as text;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

pub(crate) type Answer<T> = Result<T, Refusal>;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Error)]
pub(crate) struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    /// What is wrong. It names the field, if one is to blame.
    #[serde(rename = "error")]
    message: String,
    field: Option<String>,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl ToString) -> Refusal {
        Refusal { status, message: message.to_string(), field: None }
    }

    /// Bad input in one field, which the message then names.
    pub(crate) fn field(field: &str, problem: impl std::fmt::Display) -> Refusal {
        let problem = format!("{problem:#}");
        let message = if problem.starts_with(field) { problem } else { format!("{field}: {problem}") };
        Refusal { status: StatusCode::BAD_REQUEST, message, field: Some(field.into()) }
    }

    pub(crate) fn missing(what: impl std::fmt::Display) -> Refusal {
        Refusal::new(StatusCode::NOT_FOUND, format!("there is no {what}"))
    }

    pub(crate) fn busy(message: impl ToString) -> Refusal {
        Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
    }
}

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Refusal {
        Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{:#}", error.into()))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, axum::Json(self)).into_response()
    }
}

pub(crate) async fn wrong_method() -> Refusal {
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method; see /api/openapi.json")
}

/// Fails unless a number, if it is given, is within a range.
pub(crate) fn within<T: PartialOrd + std::fmt::Display>(field: &str, value: Option<T>, low: T, high: T) -> Answer<()> {
    match value.filter(|value| !(low <= *value && *value <= high)) {
        Some(value) => Err(Refusal::field(field, format!("{field} must be from {low} to {high} here, not {value}"))),
        None => Ok(()),
    }
}

/// A JSON body.
pub(crate) struct Body<T>(pub(crate) T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Answer<Body<T>> {
        let bytes = Bytes::from_request(request, state)
            .await
            .map_err(|error| Refusal::new(error.status(), error.body_text()))?;
        let whole: serde_json::Map<_, _> =
            serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).map_err(|error| {
                Refusal::field("body", format!("expected a JSON object: {}", text::excerpt(&error.to_string())))
            })?;
        serde_path_to_error::deserialize(serde_json::Value::Object(whole)).map(Body).map_err(|error| {
            let path = text::excerpt(&error.path().to_string());
            let message = error.inner().to_string();
            let mut quoted = message.split('`').skip(1).step_by(2);
            match (message.split(" `").next(), quoted.next()) {
                (Some("unknown field"), Some(name)) => Refusal::field(&path, text::unknown("field", name, quoted)),
                (Some("missing field"), Some(name)) => Refusal::field(name, "it is missing"),
                _ => Refusal::field(&path, text::excerpt(&message)),
            }
        })
    }
}

/// What one of axum's readers takes from the address.
pub(crate) struct Address<T>(pub(crate) T);

impl<S: Send + Sync, T: FromRequestParts<S, Rejection: std::fmt::Display>> FromRequestParts<S> for Address<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Address<T>> {
        let read = T::from_request_parts(parts, state).await;
        read.map(Address).map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, text::excerpt(&error.to_string())))
    }
}
