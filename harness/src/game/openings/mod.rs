//! Where games start: the start position, random lines, a file of openings or a Polyglot book.

mod list;
pub mod names;
mod quiet;
pub mod walk;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assay_common::text::counted;
use assay_common::{Rng, files};
use assay_rules::{Game, PolyglotBook, Position, Variant};
use list::List;
pub use quiet::is_calm;
use serde::{Deserialize, Serialize};

const RANDOM_PLIES: usize = 6;
const BUILT_IN_PLIES: usize = 8;
const BOOK_PLIES: usize = 16;
const MAX_PLIES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Epd,
    Pgn,
    #[serde(alias = "bin")]
    Polyglot,
    /// Seeded random lines, with no file.
    Random,
    /// Seeded quiet lines, with no file.
    #[serde(rename = "built-in")]
    BuiltIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Sequential,
    Random,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OpeningsConfig {
    pub file: Option<PathBuf>,
    pub format: Option<Format>,
    pub order: Option<Order>,
    pub plies: Option<usize>,
    /// From 1.
    pub start: Option<std::num::NonZeroUsize>,
}

/// Reads the key `openings`: a table, or just the name of a file.
pub fn file_or_table<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<OpeningsConfig>, D::Error> {
    struct FileOrTable;

    impl<'de> serde::de::Visitor<'de> for FileOrTable {
        type Value = OpeningsConfig;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("the name of a file, or a table")
        }

        fn visit_str<E: serde::de::Error>(self, file: &str) -> Result<OpeningsConfig, E> {
            Ok(OpeningsConfig { file: Some(file.into()), ..OpeningsConfig::default() })
        }

        fn visit_map<M: serde::de::MapAccess<'de>>(self, table: M) -> Result<OpeningsConfig, M::Error> {
            OpeningsConfig::deserialize(serde::de::value::MapAccessDeserializer::new(table))
        }
    }

    input.deserialize_any(FileOrTable).map(Some)
}

impl OpeningsConfig {
    /// Books are often sorted, and a run may see only their first part.
    pub fn shuffle_by_default(&mut self) {
        if self.file.is_some() && self.start.is_none() {
            self.order.get_or_insert(Order::Random);
        }
    }
}

enum Source {
    Random(usize),
    BuiltIn(usize),
    Book(PolyglotBook, usize),
    /// With the order in which its openings are played.
    List(List, Vec<u32>),
}

/// The openings of a plan. Stored runs draw theirs again to resume, so the opening of an index may never change: not
/// by the generator of random numbers, nor by the order in which the rules generate moves.
pub struct Openings {
    variant: &'static Variant,
    seed: u64,
    source: Source,
    is_shuffled: bool,
    /// Puts a file's openings into the order of a seed.
    pub shuffle: fn(&mut [u32], u64),
    /// Whether only the operations of EPD set the counters of moves.
    pub ignores_bare_counters: bool,
    skipped: u64,
    /// The file, and a hash of its contents.
    file: Option<(PathBuf, String)>,
}

impl Openings {
    /// Seeded lines of so many random plies.
    pub fn random(variant: &'static Variant, plies: usize, seed: u64) -> Result<Openings> {
        Openings::load(Some(&OpeningsConfig { plies: Some(plies), ..OpeningsConfig::default() }), variant, seed)
    }

    /// With no config, every game starts from the start position.
    pub fn load(config: Option<&OpeningsConfig>, variant: &'static Variant, seed: u64) -> Result<Openings> {
        let Some(config) = config else { return Openings::random(variant, 0, seed) };
        let is_short = config.file.is_some() || config.plies.is_none_or(|plies| plies <= MAX_PLIES);
        ensure!(is_short, "an opening may have at most {MAX_PLIES} plies");

        let mut file = None;
        let source = match (&config.file, config.format) {
            (None, None | Some(Format::Random)) => Source::Random(config.plies.unwrap_or(RANDOM_PLIES)),
            (None, Some(Format::BuiltIn)) => Source::BuiltIn(config.plies.unwrap_or(BUILT_IN_PLIES)),
            (None, Some(_)) => bail!("the openings need a file"),
            (Some(path), _) => {
                let source = Openings::read(config, path, variant);
                let source = source.with_context(|| format!("cannot use the openings in {}", path.display()))?;
                let hash = if path.is_file() { files::content_hash(path)? } else { 0 };
                file = Some((path.clone(), format!("{:010x}", hash >> 24)));
                source
            }
        };

        let is_shuffled = config.order == Some(Order::Random);
        let skipped = config.start.map_or(0, |start| start.get() as u64 - 1);
        let shuffle = |order: &mut [u32], seed| Rng::new(seed).shuffle(order);
        let mut openings =
            Openings { variant, seed, source, is_shuffled, shuffle, ignores_bare_counters: false, skipped, file };
        openings.reseed(seed);
        Ok(openings)
    }

    fn read(config: &OpeningsConfig, path: &Path, variant: &'static Variant) -> Result<Source> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let by_name = if name.ends_with(".bin") {
            Format::Polyglot
        } else if name.contains(".epd") || name.contains(".fen") {
            Format::Epd
        } else {
            Format::Pgn
        };

        let list = match config.format.unwrap_or(by_name) {
            Format::Random | Format::BuiltIn => bail!("random and built-in openings take no file"),
            Format::Polyglot => {
                let book = PolyglotBook::open(path)?;
                let has_start = !variant.is_shuffled() && !book.moves(&Position::start(variant))?.is_empty();
                ensure!(has_start, "the book has no move for the start of {}", variant.name());
                return Ok(Source::Book(book, config.plies.unwrap_or(BOOK_PLIES)));
            }
            Format::Epd => List::read_epd(path, variant)?,
            Format::Pgn => List::read_pgn(path, variant, config.plies.unwrap_or(MAX_PLIES).min(MAX_PLIES))?,
        };

        ensure!(list.len() > 0, list.problems.first().cloned().unwrap_or("it has none".into()));
        let order = (0..u32::try_from(list.len())?).collect();
        Ok(Source::List(list, order))
    }

    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        if self.is_shuffled
            && let Source::List(_, order) = &mut self.source
        {
            order.sort_unstable();
            (self.shuffle)(order, seed);
        }
    }

    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The file that they come from, and a hash of its contents.
    pub fn file(&self) -> Option<(&Path, &str)> {
        self.file.as_ref().map(|(path, hash)| (path.as_path(), hash.as_str()))
    }

    fn list(&self) -> Option<&List> {
        if let Source::List(list, _) = &self.source { Some(list) } else { None }
    }

    /// How many different openings a file has.
    pub fn count(&self) -> Option<u64> {
        self.list().map(|list| list.len() as u64)
    }

    /// The names that a PGN file's own tags give its lines.
    pub fn take_names(&mut self) -> names::OpeningNames {
        if let Source::List(list, _) = &mut self.source { std::mem::take(&mut list.names) } else { Default::default() }
    }

    /// The first positions of a file's openings.
    pub fn starts(&self) -> impl Iterator<Item = Result<Position>> {
        let start = move |list: &List, index: usize| Ok(*list.get(index, self.variant)?.start());
        self.list().into_iter().flat_map(move |list| (0..list.len()).map(move |index| start(list, index)))
    }

    /// Says how many of a file's openings are left out, and why.
    pub fn warning(&self) -> Option<String> {
        let list = self.list().filter(|list| list.skipped > 0)?;
        let (path, _) = self.file()?;
        Some(format!(
            "skipped {} in {}: {}",
            counted(list.skipped, "opening"),
            path.display(),
            list.problems.join("; ")
        ))
    }

    /// Fails if any is left out.
    pub fn check_all_usable(&self) -> Result<()> {
        match self.list().and_then(|list| list.problems.first()).zip(self.file()) {
            Some((problem, (path, _))) => bail!("cannot use the openings in {}: {problem}", path.display()),
            None => Ok(()),
        }
    }

    /// The opening of an index, from 0. A file starts again when it runs out.
    pub fn get(&self, index: u64) -> Result<Game> {
        let index = index.wrapping_add(self.skipped);
        let mut rng = Rng::derive(&[self.seed, u64::from_le_bytes(*b"openings"), index]);
        match &self.source {
            Source::Random(plies) => Ok(Game::random_opening(self.variant, *plies, &mut rng)),
            Source::BuiltIn(plies) => Ok(quiet::opening(self.variant, *plies, &mut rng)),
            Source::List(list, order) => {
                let game = list.get(order[(index % order.len() as u64) as usize] as usize, self.variant)?;
                if !list.has_bare_counters || !self.ignores_bare_counters {
                    return Ok(game);
                }

                let fen = game.start().fen();
                let uncounted = fen.rsplitn(3, ' ').last().unwrap_or_default();
                Ok(Game::new(Position::from_fen(self.variant, &format!("{uncounted} 0 1"))?))
            }
            Source::Book(book, plies) => self.book_line(book, *plies, &mut rng),
        }
    }

    fn book_line(&self, book: &PolyglotBook, plies: usize, rng: &mut Rng) -> Result<Game> {
        let mut game = Game::new(Position::start(self.variant));
        while game.moves().len() < plies
            && let Some(m) = rng.choose_weighted(&book.moves(game.position())?)
        {
            game.play(m);
            if game.ending().is_some() {
                game.truncate(game.moves().len() - 1);
                break;
            }
        }
        Ok(game)
    }
}
