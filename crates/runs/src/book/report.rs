//! The report on a book, and the book's own files.

use std::path::Path;

use anyhow::Result;
use assay_analysis::Fault;
use assay_common::files;
use assay_common::text::counted;
use assay_harness::plan::{PairTally, Plan};
use assay_harness::record;
use assay_pgn::Writer;
use assay_render::{self as report, Cell, Document, Elo, Mark, Section};
use assay_stats::{Estimate, Mean, Sample};
use serde::Serialize;

use crate::book::{Book, BookFindings, BookLine};
use crate::kind::Kind;
use crate::publish::FORMAT;
use crate::{Report, Run};

/// The match on one book.
#[derive(Default, Serialize)]
struct MatchRow {
    name: String,
    pairs: u64,
    /// By the stronger player's half points.
    pentanomial: [u64; 5],
    /// The share of the pairs that did not end level.
    decided: f64,
    decided_low: f64,
    decided_high: f64,
    #[serde(flatten)]
    elo: Elo,
    normalised_elo: Option<f64>,
    normalised_elo_low: Option<f64>,
    normalised_elo_high: Option<f64>,
}

#[derive(Serialize)]
struct Results {
    format: u32,
    games: u64,
    warnings: Vec<String>,
    positions: u64,
    window: [i32; 2],
    /// The lines that were judged, and those of them that were dropped.
    tried: u64,
    outside: u64,
    repeats: u64,
    /// The new book's, and then its rival's.
    matches: Vec<MatchRow>,
    /// The games that a test needs with the new book, for each that it needs with the rival.
    games_ratio: Option<f64>,
    games_ratio_low: Option<f64>,
    games_ratio_high: Option<f64>,
    faults: Vec<Fault>,
}

impl MatchRow {
    fn of(name: &str, tally: &PairTally) -> Option<MatchRow> {
        let level = tally.pentanomial[2];
        let decided = Sample::from_iter((0..tally.pairs()).map(|pair| (pair, f64::from(pair >= level)))).share()?;
        let normalised = Elo::from(tally.scores().normalised_elo());
        Some(MatchRow {
            name: name.into(),
            pairs: tally.pairs(),
            pentanomial: tally.pentanomial,
            decided: decided.value,
            decided_low: decided.low,
            decided_high: decided.high,
            elo: tally.estimate().into(),
            normalised_elo: normalised.elo,
            normalised_elo_low: normalised.elo_low,
            normalised_elo_high: normalised.elo_high,
        })
    }

    fn normalised(&self) -> Elo {
        Elo { elo: self.normalised_elo, elo_low: self.normalised_elo_low, elo_high: self.normalised_elo_high }
    }

    fn decided_in_words(&self) -> String {
        let [value, low, high] = [self.decided, self.decided_low, self.decided_high].map(|share| 100.0 * share);
        format!("{value:.1}% ({low:.1} to {high:.1})")
    }
}

/// A test's length goes with the inverse square of the normalised Elo. `None` unless both are clearly above zero.
fn games_ratio(findings: &BookFindings) -> Option<Mean> {
    let clear = |tally: &Option<PairTally>| -> Option<Estimate> {
        tally.as_ref()?.scores().normalised_elo().filter(|estimate| estimate.elo() > 2.0 * estimate.margin())
    };
    let own = clear(&findings.tally)?;
    let rival = clear(&findings.rival_tally)?;

    let value = (rival.elo() / own.elo()).powi(2);
    let spread = (2.0 * (own.margin() / own.elo()).hypot(rival.margin() / rival.elo())).exp();
    Some(Mean { value, low: value / spread, high: value * spread })
}

fn warnings(book: &Book, findings: &BookFindings) -> Vec<String> {
    let mut warnings = book.conditions().warnings();
    let positions = findings.lines.len() as u64;
    if positions < book.positions() {
        let advice =
            if findings.repeats > findings.outside { "raise --plies" } else { "widen --window, or raise --plies" };
        let found = counted(positions, "position");
        warnings.push(format!(
            "The book has {found} of the {} asked for, since new ones ran out; {advice}.",
            book.positions()
        ));
    }

    let rival_positions = book.rival_positions().unwrap_or(u64::MAX);
    let matches = [("new", &findings.tally, positions), ("other", &findings.rival_tally, rival_positions)];
    for (which, tally, positions) in matches {
        if tally.as_ref().is_some_and(|tally| tally.pairs() > positions) {
            warnings.push(format!(
                "The match on the {which} book had more pairs than that has positions, so its intervals hold for those alone."
            ));
        }
    }
    warnings
}

fn results(book: &Book, findings: &BookFindings) -> Result<Results> {
    let rival = book.rival().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let tallies = [("the new book", &findings.tally), (rival.as_ref(), &findings.rival_tally)];
    let ratio = games_ratio(findings);

    Ok(Results {
        format: FORMAT,
        games: book.folder().read()?.games(),
        warnings: warnings(book, findings),
        positions: findings.lines.len() as u64,
        window: book.window(),
        tried: findings.tried,
        outside: findings.outside,
        repeats: findings.repeats,
        matches: tallies.into_iter().filter_map(|(name, tally)| MatchRow::of(name, tally.as_ref()?)).collect(),
        games_ratio: ratio.map(|ratio| ratio.value),
        games_ratio_low: ratio.map(|ratio| ratio.low),
        games_ratio_high: ratio.map(|ratio| ratio.high),
        faults: Fault::read(&record::games_file(book.path()))?,
    })
}

fn conclusions(book: &Book, findings: &BookFindings, results: &Results) -> Vec<String> {
    let [low, high] = results.window;
    let [epd, pgn] = Book::FILES;
    let mut sentences = vec![format!(
        "{epd} and {pgn} have {}, in which one side leads by {low} to {high} centipawns. \
         Of {} tried, {} ended outside that window and {} in a position already found.",
        counted(results.positions, "position"),
        counted(results.tried, "line"),
        results.outside,
        results.repeats
    )];

    if let (Some(own), Some(strengths)) = (results.matches.first(), book.match_strengths()) {
        sentences.push(format!("At {strengths}, the book decides {} of the pairs.", own.decided_in_words()));
    }
    if let [_, rival] = &results.matches[..] {
        sentences.push(match games_ratio(findings) {
            Some(Mean { value, low, high }) => format!(
                "A test needs {value:.2} times ({low:.2} to {high:.2}) the games that it needs with {}.",
                rival.name
            ),
            None => format!("The matches are too short to compare the book with {}; raise --games.", rival.name),
        });
    }
    sentences
}

fn match_section(results: &Results) -> Result<Section> {
    let row = |row: &MatchRow| {
        vec![
            Cell::text(&row.name),
            Cell::count(row.pairs),
            Cell::number(Some(row.decided), |_| row.decided_in_words()),
            Cell::number(row.elo.elo, |_| row.elo.to_string()),
            Cell::number(row.normalised_elo, |_| row.normalised().to_string()),
        ]
    };
    let explanation =
        "The engine against itself with half the search. The higher the normalised Elo, the fewer games a test needs.";
    let columns = ["Book", "Pairs", "Decided", "Elo", "Normalised Elo"];

    let marks = Vec::from_iter(results.matches.iter().filter_map(|row| Mark::new(&row.name, row.normalised(), true)));
    let charts = report::intervals("Normalised Elo", &marks, true).into_iter().collect();
    Ok(Section {
        charts,
        ..Section::new("What the book decides", explanation, &columns, &results.matches, usize::MAX, row)
    })
}

fn as_pgn((line, round): (&BookLine, u64)) -> String {
    let mut writer = Writer::new("assay book", "?", round, ["?", "?"], None);
    writer.start_tags(line.game.start());
    writer.finish(&line.game, None, |ply, comment| {
        if ply + 1 == line.game.moves().len() {
            *comment += &format!("[%eval {:.2}]", f64::from(line.centipawns) / 100.0);
        }
    })
}

pub(super) fn write(book: &Book, findings: BookFindings, out: &Path) -> Result<Report> {
    let [epd, pgn] = Book::FILES.map(|name| out.join(name));
    let lines = findings.lines.iter();
    files::write_file(&epd, String::from_iter(lines.clone().map(|line| line.game.position().fen() + "\n")))?;
    files::write_file(&pgn, String::from_iter(lines.zip(1..).map(as_pgn)))?;

    let results = results(book, &findings)?;
    let document = Document {
        title: format!("A book of {}", counted(results.positions, "position")),
        subtitle: book.conditions().describe(),
        conclusions: conclusions(book, &findings, &results),
        warnings: results.warnings.clone(),
        sections: Some(match_section(&results)?).into_iter().filter(|section| !section.rows.is_empty()).collect(),
        ..Document::default()
    };
    let written = Report::write(out, &results, document, |document| {
        document.sections.extend(assay_analysis::match_sections(&[], &results.faults));
        Ok(())
    })?;
    report::write_table(&out.join("csv/matches.csv"), &results.matches)?;
    Ok(written)
}
