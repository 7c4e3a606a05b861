//! Printing that does not panic when the reader has gone, as `println!` does.

use std::fmt::Display;
use std::io::Write;

/// Prints a result on standard output.
pub(crate) fn say(text: impl Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{text}")
}

/// Prints a remark on standard error. Nothing can be done if that fails.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
