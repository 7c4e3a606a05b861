//! Choosing a variant by name or from a rule file, as every command that takes one does.

use std::path::Path;

use anyhow::{Result, anyhow};
use assay_rules::{RuleFile, Variant};

/// The variant of a `variant` and a `variant_file` setting. With neither, it is standard chess.
pub fn choose_variant(name: Option<&str>, file: Option<&Path>) -> Result<&'static Variant> {
    match file {
        Some(path) => RuleFile::load(path).and_then(|file| file.variant(name)).map_err(|error| anyhow!(error)),
        None => Ok(name.map_or(Ok(Variant::standard()), Variant::find)?),
    }
}
