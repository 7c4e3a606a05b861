//! Refusals as JSON, and the readers of requests that give them.

use assay_common::text;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use utoipa::ToSchema;

use crate::wording::misfit;

pub(crate) type Answer<T> = Result<T, ApiError>;
/// The name of a run or a variant, from the address.
pub(crate) type Id = Address<axum::extract::Path<String>>;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Error)]
pub(crate) struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    /// What is wrong. It names the field, if one is to blame.
    #[serde(rename = "error")]
    message: String,
    field: Option<String>,
    /// What is wrong with the field, to be shown beside it.
    problem: Option<String>,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, message: impl ToString) -> ApiError {
        ApiError { status, message: message.to_string(), field: None, problem: None }
    }

    /// Bad input in one field, which the message then names.
    pub(crate) fn field(field: &str, problem: impl std::fmt::Display) -> ApiError {
        let problem = format!("{problem:#}");
        let (message, problem) = match problem.strip_prefix(&format!("{field} must ")) {
            Some(rest) => (problem.clone(), format!("it must {rest}")),
            None => (format!("{field}: {problem}"), problem),
        };
        ApiError { status: StatusCode::BAD_REQUEST, message, field: Some(field.into()), problem: Some(problem) }
    }

    /// The refusal of a config's key, for a request that has another name for it.
    pub(crate) fn renamed(self, key: &str, field: &str) -> ApiError {
        match &self.problem {
            Some(problem) if self.field.as_deref() == Some(key) => ApiError::field(field, problem),
            _ => self,
        }
    }

    pub(crate) fn conflict(message: impl ToString) -> ApiError {
        ApiError::new(StatusCode::CONFLICT, message)
    }

    /// A field's refusal, where its value is only wrong for what is there already.
    pub(crate) fn with_conflict(self) -> ApiError {
        ApiError { status: StatusCode::CONFLICT, ..self }
    }

    pub(crate) fn into_message(self) -> String {
        self.message
    }

    pub(crate) fn missing(what: impl std::fmt::Display) -> ApiError {
        ApiError::new(StatusCode::NOT_FOUND, format!("there is no {what}"))
    }

    pub(crate) fn busy(message: impl ToString) -> ApiError {
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, message)
    }
}

impl<E: Into<anyhow::Error>> From<E> for ApiError {
    fn from(error: E) -> ApiError {
        ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{:#}", error.into()))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, axum::Json(self)).into_response()
    }
}

pub(crate) async fn wrong_method() -> ApiError {
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method; see /api/openapi.json")
}

/// Fails unless a number, if it is given, is within a range.
pub(crate) fn within<T: PartialOrd + std::fmt::Display>(field: &str, value: Option<T>, low: T, high: T) -> Answer<()> {
    match value.filter(|value| !(low <= *value && *value <= high)) {
        Some(value) => Err(ApiError::field(field, format!("{field} must be from {low} to {high} here, not {value}"))),
        None => Ok(()),
    }
}

/// A JSON body.
pub(crate) struct Body<T>(pub(crate) T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Answer<Body<T>> {
        let bytes = Bytes::from_request(request, state)
            .await
            .map_err(|error| ApiError::new(error.status(), error.body_text()))?;
        let whole: serde_json::Map<_, _> =
            serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).map_err(|error| {
                ApiError::field("body", format!("expected a JSON object: {}", text::excerpt(&error.to_string())))
            })?;

        let whole = Value::Object(whole);
        serde_path_to_error::deserialize(&whole).map(Body).map_err(|error| {
            let message = error.inner().to_string();
            let value = error.path().iter().fold(&whole, |value, segment| match segment {
                Segment::Seq { index } => &value[index],
                Segment::Map { key } => &value[key],
                _ => value,
            });

            match message.strip_prefix("missing field `") {
                Some(name) => ApiError::field(name.trim_end_matches('`'), "it is missing"),
                None => ApiError::field(&text::excerpt(&error.path().to_string()), misfit(&message, value)),
            }
        })
    }
}

/// What one of axum's readers takes from the address.
pub(crate) struct Address<T>(pub(crate) T);

impl<S: Send + Sync, T: FromRequestParts<S, Rejection: std::fmt::Display>> FromRequestParts<S> for Address<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Address<T>> {
        let read = T::from_request_parts(parts, state).await;
        read.map(Address).map_err(|error| ApiError::new(StatusCode::BAD_REQUEST, text::excerpt(&error.to_string())))
    }
}
