//! The report on a study of variants.

mod differences;
mod document;
mod exports;
mod results;
mod units;
mod warnings;
mod words;

use std::path::Path;

use anyhow::Result;
use assay_analysis::report::{self, Fault, Section};
use assay_harness::lab::{self, Record, Stored, Study, VariantFindings};
use differences::Comparison;
pub(crate) use exports::EXPORTS;
use results::{Results, VariantRow};

use crate::report::{FORMAT, Reported, Written};

impl Reported for Study {
    fn so_far(&self, record: &Record) -> Vec<Section> {
        Vec::from_iter(document::so_far(&self.levels_so_far(record)))
    }

    fn write(&self, findings: Vec<VariantFindings>, out: &Path) -> Result<Written> {
        let comparison = Comparison::of(&findings);
        let results = Results {
            format: FORMAT,
            games: self.job().folder.read()?.games(),
            warnings: warnings::warnings(self, &findings),
            conclusions: words::conclusions(&findings, &comparison),
            engine: self.engine_name().into(),
            variants: findings.iter().map(VariantRow::of).collect(),
            differences: comparison.differences.iter().map(|difference| difference.row(&findings)).collect(),
            faults: Fault::read(&lab::games_file(self.folder()))?,
        };

        let listings = exports::write(&findings, out)?;
        let mut document = document::brief(&results, &findings, &comparison, listings);
        let summary = report::terminal(&document);
        document::complete(&mut document, self, &results, &findings, &comparison)?;

        report::write_document(&document, out, "report")?;
        results.write(out)?;
        Ok(Written { title: format!("{}: {}", document.title, document.subtitle), summary })
    }
}
