//! Lines that a person types.

use std::io::{BufRead, Read};

use assay_common::text;

const MAX_LINE_BYTES: u64 = 1 << 16;

/// The next line of standard input, trimmed; `None` at its end, or if it says to quit.
pub(crate) fn line() -> std::io::Result<Option<String>> {
    let mut bytes = Vec::new();
    std::io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
    let line = text::decode(&bytes).trim_start_matches('\u{feff}').trim().to_owned();
    Ok((!bytes.is_empty() && !["quit", "exit"].contains(&line.as_str())).then_some(line))
}
