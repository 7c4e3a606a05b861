//! An opening book: distinct positions within a window of scores, and a match that says how well they tell engines apart.

mod config;
mod plan;
mod report;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use assay_common::files;
use assay_harness::plan::{Conditions, Listener, Player};
use assay_harness::players::spec::EngineSpec;
use assay_harness::record::RunFolder;
pub use config::BookConfig;
pub use plan::{BookFindings, BookLine};

use crate::settings::HasCommon;
use crate::{About, Kind, Report, Site, settings};

const EVENT: &str = "assay book";
/// The moves are chosen, and the match is played, with so many doublings less than the last position is judged with.
const WALK_HALVINGS: i32 = 2;

/// The making of a book, whose settings have been checked.
pub struct Book {
    config: BookConfig,
    /// It has the last word on a position.
    judge: Player,
    /// It chooses the moves, and plays the match against itself with half the search.
    walker: Player,
    half: Option<Player>,
    folder: RunFolder,
    conditions: Conditions,
}

impl Book {
    /// The book, as EPD and as PGN.
    pub const FILES: [&str; 2] = ["book.epd", "book.pgn"];

    /// The positions that were asked for.
    pub fn positions(&self) -> u64 {
        self.config.positions.unwrap_or_default()
    }

    /// The least and the most centipawns by which either side may lead.
    pub fn window(&self) -> [i32; 2] {
        self.config.window.unwrap_or_default()
    }

    /// The file of the book that it is held against.
    pub fn rival(&self) -> Option<&Path> {
        self.conditions.openings.file().map(|(path, _)| path)
    }

    /// How many positions that book has.
    pub fn rival_positions(&self) -> Option<u64> {
        self.conditions.openings.count()
    }

    /// The limits of the two players of the match, in words.
    pub fn match_strengths(&self) -> Option<String> {
        Some(format!("{} against {}", self.walker.engine.limits, self.half.as_ref()?.engine.limits))
    }
}

impl Kind for Book {
    type Config = BookConfig;

    const ABOUT: About = About {
        noun: "book",
        settings: "book.toml",
        verb: Some("book"),
        growing: &["positions", "games"],
        outputs: &Book::FILES,
        marks: &["positions", "window", "lopsided"],
    };

    fn new(config: BookConfig, site: Site, _: &mut Listener) -> Result<Book> {
        let config = config.resolve()?;
        let engine = config.common().engine_spec(&site.catalogue.command)?;
        let player = |halvings: i32| {
            let limits = engine.limits.doubled(-halvings)?;
            let named = engine.renamed(&format!("{}, {limits}", engine.name));
            Some(Player::of(&Arc::new(EngineSpec { limits, ..named })))
        };

        // A shallow search has little to spare.
        let halvings = (0..=WALK_HALVINGS).rev().find(|&halvings| player(halvings + 1).is_some()).unwrap_or(0);
        let judge = Player::of(&Arc::new(engine.renamed(&format!("{}, {}", engine.name, engine.limits))));
        let walker = player(halvings).filter(|_| halvings > 0).unwrap_or_else(|| judge.clone());

        let mut conditions = config.common().conditions(EVENT, vec![judge.engine.clone()])?;
        conditions.kept_engines = 3;

        let stem = site.runs.join(format!("{}-book", conditions.variant.name()));
        let folder = Book::ABOUT.folder(&config, &stem, settings::portable)?;
        let outputs = Book::FILES.map(|name| folder.path.join(name));
        let rival = conditions.openings.file().map(|(path, _)| path);
        files::check_apart(&outputs.each_ref().map(|path| path.as_path()), rival.as_slice())?;
        Ok(Book { config, judge, walker, half: player(halvings + 1), folder, conditions })
    }

    fn config(&self) -> &BookConfig {
        &self.config
    }

    fn folder(&self) -> &RunFolder {
        &self.folder
    }

    fn write(&self, findings: Self::Findings, out: &Path) -> Result<Report> {
        report::write(self, findings, out)
    }
}
