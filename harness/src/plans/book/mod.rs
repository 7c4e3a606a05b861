//! An opening book: distinct positions within a window of scores, and a match that says how well they tell engines apart.

mod config;
mod plan;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
pub use config::BookConfig;
pub use plan::{BookFindings, BookLine};

use crate::plan::{Conditions, Seat};
use crate::players::spec::EngineSpec;
use crate::record::{Manifest, RunFolder};
use crate::runner::{Session, SlurmJob, Stored};
use crate::settings;
use crate::settings::Catalogue;
use crate::stop::Stop;

const EVENT: &str = "assay book";
/// The keys that extend a book when they rise.
const GROWING: [&str; 2] = ["positions", "games"];
/// The moves are chosen, and the match is played, with so many doublings less than the last position is judged with.
const WALK_HALVINGS: i32 = 2;

/// The making of a book, whose settings have been checked.
pub struct Book {
    config: BookConfig,
    /// It has the last word on a position.
    judge: Seat,
    /// It chooses the moves, and plays the match against itself with half the thought.
    walker: Seat,
    half: Option<Seat>,
    folder: RunFolder,
    conditions: Conditions,
}

impl Book {
    /// The name of the resolved config in a book's folder.
    pub const CONFIG: &str = "book.toml";

    /// The book, as EPD and as PGN.
    pub const FILES: [&str; 2] = ["book.epd", "book.pgn"];

    /// Checks a config. Nothing is written yet.
    pub fn new(config: BookConfig, catalogue: &Catalogue) -> Result<Book> {
        let config = config.resolve()?;
        let engine = config.common().engine_spec(&catalogue.command)?;
        let seat = |halvings: i32| {
            let limits = engine.limits.doubled(-halvings)?;
            let named = engine.renamed(&format!("{}, {limits}", engine.name));
            Some(Seat::of(&Arc::new(EngineSpec { limits, ..named })))
        };

        // A shallow search has little to spare.
        let halvings = (0..=WALK_HALVINGS).rev().find(|&halvings| seat(halvings + 1).is_some()).unwrap_or(0);
        let judge = Seat::of(&Arc::new(engine.renamed(&format!("{}, {}", engine.name, engine.limits))));
        let walker = seat(halvings).filter(|_| halvings > 0).unwrap_or_else(|| judge.clone());

        let mut conditions = Conditions::of_config(EVENT, vec![judge.engine.clone()], &config.common())?;
        conditions.kept_engines = 3;

        let stem = format!("{}-book", conditions.variant.name());
        let manifest =
            Manifest { outputs: &Book::FILES, ..Manifest::new(Book::CONFIG, "book", settings::portable, &GROWING) };
        let folder = RunFolder::of_config(manifest, &stem, &config)?;
        let outputs = Book::FILES.map(|name| folder.path.join(name));
        let rival = conditions.openings.file().map(|(path, _)| path);
        assay_files::check_apart(&outputs.each_ref().map(|path| path.as_path()), rival.as_slice())?;
        Ok(Book { config, judge, walker, half: seat(halvings + 1), folder, conditions })
    }

    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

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

impl Stored for Book {
    fn job(&self) -> SlurmJob<'_> {
        SlurmJob { folder: &self.folder, verb: "book", by_rounds: true }
    }

    fn session(&self, stop: &Stop) -> Session {
        Session::of_config(&self.config.common(), stop)
    }
}
