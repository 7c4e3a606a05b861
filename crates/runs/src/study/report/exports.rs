//! What a study finds, as files that engines can be given.

use std::path::Path;

use anyhow::Result;
use assay_common::files;
use assay_engine::Weights;
use assay_rules::Variant;
use assay_rules::board::Kind;

use crate::study::{Balance, PieceValues, VariantFindings};

const VALUES: &str = crate::publish::EXPORTS[0];
const BALANCED: &str = crate::publish::EXPORTS[1];

/// A caption, and text to be copied.
pub(super) type Listing = (String, String);

/// The values in centipawns. `None` unless the games have determined all, since a part would not fit the rest.
fn centipawns(values: &PieceValues) -> Option<Vec<(Kind, f64)>> {
    values.pieces.iter().map(|piece| Some((piece.kind, (100.0 * piece.value?.value).round()))).collect()
}

/// A rule file whose last section is the variant with some more lines.
fn rule_file(variant: &'static Variant, suffix: &str, lines: &str) -> Result<String> {
    let heir = variant.heir(suffix, lines)?;
    Ok(heir.rule_file().unwrap_or_default())
}

/// Writes the files of each variant, and gives what a reader may want to copy from them.
pub(super) fn write(findings: &[VariantFindings], out: &Path) -> Result<Vec<Listing>> {
    let mut listings = Vec::new();
    for VariantFindings { variant, values, balance, .. } in findings.iter().filter(|findings| !findings.is_parent) {
        let name = variant.name();
        let [lines_file, weights_file, start_file] =
            [format!("{VALUES}/{name}.ini"), format!("{VALUES}/{name}.toml"), format!("{BALANCED}/{name}.ini")];
        let mut texts = [None, None, None];

        if let Some(centipawns) = values.as_ref().and_then(centipawns) {
            let lines = variant.value_lines(&centipawns);
            texts[0] = Some(rule_file(variant, VALUES, &lines)?);
            texts[1] = Some(Weights::untuned(variant).with_values(&centipawns).to_toml());
            listings.push((format!("The values of {name}, as in {lines_file}; weights are in {weights_file}"), lines));
        }
        if let Some(Balance::Found { start, .. }) = balance {
            let line = format!("startFen = {}\n", start.fen());
            texts[2] = Some(rule_file(variant, BALANCED, &line)?);
            listings.push((format!("The fairest start found for {name}, as in {start_file}"), line));
        }

        for (file, text) in [lines_file, weights_file, start_file].iter().zip(texts) {
            let Some(text) = text else { continue };
            let path = out.join(file);
            std::fs::create_dir_all(path.parent().unwrap_or(out))?;
            files::write_file(&path, text)?;
        }
    }
    Ok(listings)
}
