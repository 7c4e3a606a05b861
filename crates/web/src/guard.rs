//! Who may ask: the checks of Host, Origin and token, and the headers that keep a page to itself.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use crate::Shared;
use crate::error::ApiError;

const COOKIE: &str = "assay_token";
/// Bars get their sizes from inline styles, and pieces their pictures from data addresses.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Any other name may be an attacker's, pointed at this machine.
fn is_loopback(host: &str) -> bool {
    let is_own = |name: &str| {
        name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    !host.contains('@') && host.parse().is_ok_and(|host: Authority| is_own(host.host()))
}

/// The time that it takes says nothing about where they differ.
fn is_same_secret(a: &str, b: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(a.as_bytes(), b.as_bytes()).into()
}

/// The answer to a request that does not get through.
fn screen(request: &Request, token: Option<&str>) -> Option<Response> {
    let headers = request.headers();
    let refuse = |status, message| Some(ApiError::new(status, message).into_response());
    let host = text(headers, header::HOST).unwrap_or_default();
    let is_own_page =
        |origin: &str| origin.split_once("://").is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host));
    // A link or an image on another site's page sends no Origin.
    let is_foreign_call = request.uri().path().starts_with("/api/")
        && text(headers, HeaderName::from_static("sec-fetch-site"))
            .is_some_and(|site| !["same-origin", "none"].contains(&site));
    if token.is_none() && !is_loopback(host) {
        return refuse(StatusCode::FORBIDDEN, "the Host header must name this machine's loopback address");
    } else if is_foreign_call || !text(headers, header::ORIGIN).is_none_or(is_own_page) {
        return refuse(StatusCode::FORBIDDEN, "the Origin of the request is another site");
    }

    let token = token?;
    let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    let cookies = text(headers, header::COOKIE).unwrap_or_default().split(';');
    let cookies = cookies.filter_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='));
    if request
        .uri()
        .query()
        .and_then(|query| query.strip_prefix("token="))
        .is_some_and(|given| is_same_secret(given, token))
    {
        // The browser keeps it as a cookie, and so out of its history.
        Some(
            ([(header::SET_COOKIE, format!("{COOKIE}={token}; HttpOnly; SameSite=Lax; Path=/"))], Redirect::to("/"))
                .into_response(),
        )
    } else if bearer.into_iter().chain(cookies).any(|given| is_same_secret(given, token)) {
        None
    } else {
        refuse(
            StatusCode::UNAUTHORIZED,
            "this lab needs its token: open /?token=TOKEN, or send Authorization: Bearer TOKEN",
        )
    }
}

pub(crate) async fn check(State(lab): Shared, request: Request, next: Next) -> Response {
    let mut response = match screen(&request, lab.settings.token.as_deref()) {
        Some(response) => response,
        None => next.run(request).await,
    };

    let fixed = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    for (name, value) in fixed {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
