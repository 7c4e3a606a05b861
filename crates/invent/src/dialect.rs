//! The ways in which servers that copy OpenAI's API differ from it.

use serde_json::{Value, json};

/// How a reply's form is asked for, from the newest way to the oldest.
#[derive(Clone, Copy, Default, PartialEq)]
enum Format {
    #[default]
    Schema,
    AnyJson,
    Words,
}

/// The form of request that a server takes, as far as that is known.
#[derive(Default)]
pub(crate) struct Dialect {
    has_old_limit: bool,
    format: Format,
}

impl Dialect {
    pub(crate) fn request(&self, model: &str, messages: &[Value], schema: &Value, tokens: u32) -> Value {
        let mut messages = messages.to_vec();
        if self.format != Format::Schema
            && let Some(last) = messages.last_mut()
        {
            let words = last["content"].as_str().unwrap_or_default();
            last["content"] = format!("{words}\n\nAnswer with one JSON object of this schema alone: {schema}").into();
        }

        let mut body = json!({ "model": model, "messages": messages });
        body[if self.has_old_limit { "max_tokens" } else { "max_completion_tokens" }] = tokens.into();
        match self.format {
            Format::Schema => {
                let schema = json!({ "name": "variant", "strict": true, "schema": schema });
                body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
            }
            Format::AnyJson => body["response_format"] = json!({ "type": "json_object" }),
            Format::Words => {}
        }
        body
    }

    /// Falls back to an older form of what a server has complained of, and says whether there was one.
    pub(crate) fn yield_to(&mut self, complaint: &str) -> bool {
        let is_about_format =
            ["json_schema", "json_object", "response_format"].iter().any(|key| complaint.contains(key));
        match self.format {
            _ if complaint.contains("max_completion_tokens") && !self.has_old_limit => self.has_old_limit = true,
            Format::Schema if is_about_format => self.format = Format::AnyJson,
            Format::AnyJson if is_about_format => self.format = Format::Words,
            _ => return false,
        }
        true
    }
}

/// What a message says, without the model's thinking or a fence around it. Some servers leave `content` null and put
/// all in the field for reasoning, and others make it a list of parts.
pub(crate) fn message_text(message: &Value) -> Option<String> {
    let text = match &message["content"] {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str().or(part.as_str())).collect(),
        _ => message["reasoning_content"].as_str().or(message["reasoning"].as_str())?.into(),
    };

    let answer = text.rsplit("</think>").next().unwrap_or_default().trim();
    let fenced = answer.strip_prefix("```").and_then(|rest| rest.trim_start_matches("json").strip_suffix("```"));
    Some(fenced.unwrap_or(answer).trim().into())
}
