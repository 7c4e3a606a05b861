//! `--compliance`, of `assay tournament` and of its links.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assay_common::text::counted;
use assay_harness::players::compliance::Compliance;
use assay_runs::settings::choose_variant;

use crate::output::say;

/// Takes a setting out of the words, written as `-key VALUE`, `--key VALUE` or `key=VALUE`.
fn take(words: &mut Vec<String>, key: &str) -> Result<Option<String>> {
    let name = |word: &str| word.trim_start_matches('-').split('=').next() == Some(key);
    let Some(place) = words.iter().position(|word| name(word) && (word.starts_with('-') || word.contains('='))) else {
        return Ok(None);
    };

    let word = words.remove(place);
    if let Some((_, value)) = word.split_once('=') {
        return Ok(Some(value.into()));
    }
    ensure!(place < words.len(), "{word} needs a value");
    Ok(Some(words.remove(place)))
}

/// The words are the engine and its arguments, and among them any settings.
pub(super) fn run(mut words: Vec<String>) -> Result<()> {
    let protocol = take(&mut words, "proto")?;
    let name = take(&mut words, "variant")?;
    let file = take(&mut words, "variant-file")?;
    let variant = choose_variant(name.as_deref(), file.as_deref().map(Path::new))?;
    let (program, arguments) = words.split_first().context("--compliance needs an engine")?;

    let compliance = Compliance::new((program.into(), arguments.into()), protocol.as_deref(), variant)?;
    say(format_args!("Checking {program} against {}, in {}", compliance.protocol(), variant.name()))?;
    let mut failures = 0;
    for (check, step) in compliance.checks().zip(1..) {
        say(format_args!(
            " {} Step {step}: {}",
            if check.failure.is_some() { "Failed" } else { "Passed" },
            check.demand
        ))?;
        if let Some((what, why)) = check.failure {
            say(format_args!("        What happened: {what}\n        Why it matters: {why}"))?;
            failures += 1;
        }
    }

    ensure!(failures == 0, "{program} failed {}", counted(failures, "check"));
    Ok(say("Engine passed all compliance checks.")?)
}
