//! What is wrong with a value, in its user's words.

use assay_common::text;
use serde_json::Value;

/// What serde expected, by its name for it.
fn expectation(expected: &str) -> &str {
    match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "f32" | "f64" => "a number",
        "a string" => "text",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "an array of length 2" => "a list of two",
        _ if expected.starts_with("struct ") => "an object",
        _ => "one of its choices",
    }
}

/// What serde found wrong with a value, without the names of types.
pub(crate) fn misfit(message: &str, value: &Value) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let shown = text::excerpt(&value.to_string());

    match (message.split(" `").next(), quoted.next(), message.rsplit_once(", expected ")) {
        (Some("unknown field"), Some(name), _) => text::unknown("field", name, quoted),
        (Some("unknown variant"), Some(name), _) => text::unknown("value", name, quoted),
        (Some("invalid value: integer"), ..) if value.is_u64() => format!("{shown} is too large"),
        (.., Some((_, expected))) => format!("it must be {}, not {shown}", expectation(expected)),
        _ => text::excerpt(message),
    }
}
