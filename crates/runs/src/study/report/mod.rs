//! The report on a study of variants.

mod differences;
mod document;
mod exports;
pub(crate) mod openings;
pub(crate) mod pieces;
mod results;
pub(crate) mod units;
mod warnings;
pub(crate) mod words;

use std::path::Path;

use anyhow::Result;
use assay_analysis::Fault;
use assay_harness::record;
use assay_harness::record::Record;
use assay_render::Section;
use differences::Comparison;
use results::{Results, VariantRow};

use crate::publish::FORMAT;
use crate::study::{Mates, Study, VariantFindings};
use crate::{Kind, Report, Run};

pub(super) fn so_far(study: &Study, record: &Record) -> Vec<Section> {
    Vec::from_iter(document::so_far(&study.levels_so_far(record)))
}

pub(super) fn write(study: &Study, findings: Vec<VariantFindings>, out: &Path) -> Result<Report> {
    let comparison = Comparison::of(&findings);
    let most_pieces =
        |findings: &VariantFindings| study.config.mating_pieces.filter(|_| !findings.is_parent).unwrap_or(0);
    let mates = Vec::from_iter(findings.iter().map(|findings| Mates::of(findings.variant, most_pieces(findings))));
    let results = Results {
        format: FORMAT,
        games: study.folder().read()?.games(),
        warnings: warnings::warnings(study, &findings),
        conclusions: words::conclusions(&findings, &mates, &comparison),
        engine: study.engine_name().into(),
        variants: findings.iter().zip(&mates).map(|(findings, mates)| VariantRow::of(findings, mates)).collect(),
        differences: comparison.differences.iter().map(|difference| difference.row(&findings)).collect(),
        faults: Fault::read(&record::games_file(study.path()))?,
    };

    let listings = exports::write(&findings, out)?;
    let brief = document::brief(&results, &findings, &comparison, listings);
    let written = Report::write(out, &results, brief, |document| {
        document::complete(document, study, &results, &findings, &mates, &comparison)
    })?;
    results.write_tables(&out.join("csv"))?;
    Ok(written)
}
