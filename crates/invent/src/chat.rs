//! A client of the chat completions API that OpenAI documents and other servers copy.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, bail, ensure};
use assay_common::text;
use assay_harness::Stop;
use serde_json::Value;
use ureq::http::{HeaderMap, StatusCode, Uri};

use crate::dialect::{Dialect, message_text};

const OPENAI: &str = "https://api.openai.com/v1";
/// A request that times out, or meets a rate limit or a server's error, is made this often in all.
const ATTEMPTS: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// If the server asks for a longer wait, the user decides when to try again.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: u64 = 1 << 20;
/// A reply that is cut off at the first limit is asked for again with the second. Reasoning counts against them.
const TOKEN_LIMITS: [u32; 2] = [2_000, 16_000];

/// A language model behind an endpoint. It has no `Debug`, so that its key cannot be printed.
#[derive(Clone)]
pub struct Model {
    name: String,
    url: Uri,
    key: Option<String>,
    timeout: Duration,
    /// Whether it is asked again after it has not answered in that time.
    is_awaited: bool,
    stop: Stop,
}

/// Why a request failed.
struct Failure {
    error: anyhow::Error,
    /// After how long it may be made again, if at all.
    wait: Option<Duration>,
    /// What the server said, if it found fault with the request itself.
    complaint: Option<String>,
}

impl Failure {
    fn new(error: anyhow::Error, wait: Option<Duration>) -> Failure {
        Failure { error, wait, complaint: None }
    }
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name: &str| header(name)?.parse::<f64>().ok();
    match number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after")) {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        None => httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

impl Model {
    /// The model that is asked unless the user names another.
    pub const DEFAULT: &str = "gpt-4.1-mini";

    /// The model at `OPENAI_BASE_URL`, or at OpenAI if only `OPENAI_API_KEY` is set.
    pub fn from_environment(name: &str, timeout: Duration) -> Result<Model> {
        let variable = |name: &str| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };

        let base = variable("OPENAI_BASE_URL");
        let key = variable("OPENAI_API_KEY");
        ensure!(
            base.is_some() || key.is_some(),
            "no language model is set up. Set OPENAI_API_KEY for OpenAI, or OPENAI_BASE_URL for any compatible server, \
             such as http://127.0.0.1:8080/v1 for llama.cpp; or write the rule file by hand"
        );
        ensure!(
            key.iter().all(|key| key.bytes().all(|byte| byte.is_ascii_graphic())),
            "OPENAI_API_KEY has a character that no key has"
        );
        let url =
            format!("{}/chat/completions", base.as_deref().unwrap_or(OPENAI).trim_end_matches('/')).parse::<Uri>().ok();
        let url = url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        Ok(Model {
            name: name.into(),
            url: url.context("OPENAI_BASE_URL is not an address such as http://127.0.0.1:8080/v1")?,
            key,
            timeout,
            is_awaited: true,
            stop: Stop::default(),
        })
    }

    /// How long an answer may take.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// The model for somebody who waits. It is sent no further request once one has timed out, or `stop` has been requested.
    pub fn until(self, stop: &Stop) -> Model {
        Model { stop: stop.clone(), is_awaited: false, ..self }
    }

    /// Text from the server, which may quote the key.
    fn without_key(&self, text: &str) -> String {
        // A placeholder such as `none` is no secret, and may be a word of the reply.
        self.key.as_ref().filter(|key| key.len() >= 8).map_or(text.into(), |key| text.replace(key, "[the key]"))
    }

    fn post(&self, body: &Value) -> Result<Value, Failure> {
        let host = self.url.host().unwrap_or_default();
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(self.timeout))
            .http_status_as_error(false)
            .max_redirects(0);
        let is_local = ["localhost", "127.0.0.1", "[::1]"].contains(&host);
        let agent = if is_local { config.proxy(None) } else { config }.build().new_agent();
        let mut request = agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }

        let lost = |error: ureq::Error| match error {
            ureq::Error::Timeout(_) => Failure::new(
                anyhow!("{host} did not answer within {:?}; --timeout allows longer", self.timeout),
                self.is_awaited.then_some(Duration::ZERO),
            ),
            error => Failure::new(
                anyhow!("cannot get an answer from {host}: {}", self.without_key(&error.to_string())),
                Some(Duration::ZERO),
            ),
        };

        let mut response = request.send(body.to_string()).map_err(lost)?;
        let bytes = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(lost)?;
        let status = response.status();
        let said = self.without_key(&text::decode(&bytes));
        let reply: Option<Value> = serde_json::from_str(&said).ok();
        let error = reply.as_ref().map(|reply| reply["error"].clone()).unwrap_or_default();
        if status.is_success() && error.is_null() {
            return reply
                .ok_or_else(|| Failure::new(anyhow!("{host} answered with no JSON: {}", text::excerpt(&said)), None));
        }

        // Gateways that have already sent 200 give the true status in the body.
        let inner = error["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        let status = inner.filter(|_| status.is_success()).unwrap_or(status);
        let message: String =
            text::one_line(error["message"].as_str().or(error.as_str()).unwrap_or(&said)).chars().take(300).collect();
        // Waiting does not bring back a quota that is used up.
        let passes = (matches!(status.as_u16(), 408 | 409 | 429) || status.is_server_error())
            && error["code"] != "insufficient_quota";
        let hint = match status.as_u16() {
            401 | 403 => "; check OPENAI_API_KEY",
            404 => "; check OPENAI_BASE_URL and --model",
            _ => "",
        };

        Err(Failure {
            error: anyhow!("{host} answered {status}: {message}{hint}"),
            wait: passes.then(|| asked_wait(response.headers()).unwrap_or_default()),
            complaint: matches!(status.as_u16(), 400 | 422).then_some(said),
        })
    }

    /// Asks until there is an answer: again after a passing fault, and in an older form after a complaint about ours.
    fn ask(
        &self,
        body: impl Fn(&Dialect) -> Value,
        dialect: &mut Dialect,
        note: &mut dyn FnMut(String),
    ) -> Result<Value> {
        let mut attempt = 1;
        loop {
            ensure!(!self.stop.is_requested(), "the question was withdrawn");
            let Failure { error, wait, complaint } = match self.post(&body(dialect)) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };

            match wait {
                _ if complaint.is_some_and(|complaint| dialect.yield_to(&complaint)) => {
                    note(format!("{error}; asking again in an older form"));
                }
                Some(wait) if wait > LONGEST_WAIT => bail!("{error}; it asks for a wait of {} seconds", wait.as_secs()),
                Some(wait) if attempt < ATTEMPTS => {
                    let wait = wait.max(FIRST_WAIT * 2u32.pow(attempt - 1));
                    note(format!("{error}; trying again in {wait:.1?}"));
                    std::thread::sleep(wait);
                    attempt += 1;
                }
                _ => return Err(error),
            }
        }
    }

    /// The model's next message, which the server holds to `schema`, and the model that the server says it ran.
    pub(crate) fn reply(
        &self,
        messages: &[Value],
        schema: &Value,
        note: &mut dyn FnMut(String),
    ) -> Result<(String, String)> {
        let mut dialect = Dialect::default();
        for tokens in TOKEN_LIMITS {
            let answer =
                self.ask(|dialect| dialect.request(&self.name, messages, schema, tokens), &mut dialect, note)?;
            let choice = &answer["choices"][0];
            let model = answer["model"].as_str().unwrap_or(&self.name);
            if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty()) {
                bail!("the model refused: {}", text::excerpt(refusal));
            }

            match choice["finish_reason"].as_str() {
                Some("length") => note(format!("the reply was cut off at {tokens} tokens")),
                Some("content_filter") => bail!("the server's content filter withheld the reply"),
                _ => {
                    let message = message_text(&choice["message"]).context("the server's answer holds no message")?;
                    return Ok((message, text::excerpt(model)));
                }
            }
        }

        bail!("the model's reply was cut off every time")
    }
}
