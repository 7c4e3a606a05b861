//! Where games start: the start position, random lines, a file of openings or a Polyglot book.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use assay_rules::{Game, Move, PolyglotBook, Position, Rng, Variant, pgn};
use assay_text as text;
use serde::{Deserialize, Serialize};

const RANDOM_PLIES: usize = 6;
const BOOK_PLIES: usize = 16;
const MAX_PLIES: usize = 1000;
const MAX_LINE_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Epd,
    Pgn,
    #[serde(alias = "bin")]
    Polyglot,
    /// Seeded random lines, with no file.
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Order {
    Sequential,
    Random,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OpeningsConfig {
    pub(crate) file: Option<PathBuf>,
    pub(crate) format: Option<Format>,
    pub(crate) order: Option<Order>,
    pub(crate) plies: Option<usize>,
    /// From 1.
    pub(crate) start: Option<std::num::NonZeroUsize>,
}

/// The openings of a file, packed: millions of them take about as much memory as the file.
#[derive(Default)]
struct List {
    fens: String,
    moves: Vec<Move>,
    /// Where each opening's FEN and moves end.
    ends: Vec<(usize, usize)>,
    order: Vec<u32>,
    is_shuffled: bool,
}

impl List {
    fn push(&mut self, game: &Game) -> Result<(), String> {
        if let Some((_, ending)) = game.ending() {
            return Err(format!("the game is already over ({})", ending.as_str()));
        }
        self.fens.push_str(&game.start().fen());
        self.moves.extend(game.moves());
        self.ends.push((self.fens.len(), self.moves.len()));
        Ok(())
    }

    fn get(&self, index: usize, variant: &'static Variant) -> Result<Game> {
        let start = index.checked_sub(1).map_or((0, 0), |before| self.ends[before]);
        let end = self.ends[index];
        let mut game = Game::new(Position::from_fen(variant, &self.fens[start.0..end.0])?);
        self.moves[start.1..end.1].iter().for_each(|&m| game.play(m));
        Ok(game)
    }

    fn read_epd(&mut self, path: &Path, variant: &'static Variant) -> Result<()> {
        let mut input = std::io::BufReader::new(pgn::open(path)?);
        let mut bytes = Vec::new();
        let mut number = 0;
        while std::io::Read::take(&mut input, MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
            ensure!((bytes.len() as u64) < MAX_LINE_BYTES, "line {} is too long for EPD", number + 1);
            for line in text::decode(&bytes).trim_end_matches(['\r', '\n']).split('\r') {
                number += 1;
                let line =
                    line.trim_start_matches('\u{feff}').trim_matches(|c: char| c.is_whitespace() || c == '\u{1a}');
                if !line.is_empty() && !line.starts_with('#') {
                    let position = Position::from_fen(variant, &fen_of_epd(line)).map_err(|error| error.to_string());
                    position
                        .and_then(|position| self.push(&Game::new(position)))
                        .map_err(|error| anyhow!("line {number}: {error}"))?;
                }
            }
            bytes.clear();
        }

        Ok(())
    }

    fn read_pgn(&mut self, path: &Path, variant: &'static Variant, plies: usize) -> Result<()> {
        pgn::each_game(pgn::open(path)?, |raw, _, line| {
            let mut add = || {
                raw.problem().map_or(Ok(()), Err)?;
                let game = raw.replay(variant, plies)?;
                if game.first_null_move().is_some() {
                    Err("an opening cannot have a null move".into())
                } else {
                    self.push(&game)
                }
            };
            add().map(|()| true).map_err(|error: String| anyhow!("line {line}: {error}"))
        })
    }
}

/// The FEN in a line of EPD: four fields, any counters after them, or else those of the `hmvc` and `fmvn` operations.
fn fen_of_epd(line: &str) -> String {
    let words: Vec<&str> =
        line.split(|c: char| c.is_whitespace() || c == ';').filter(|word| !word.is_empty()).collect();
    let is_counter = |word: &&&str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'+');
    let mut fields = words[..words.len().min(4 + words.iter().skip(4).take_while(is_counter).count())].to_vec();
    let operand = |name: &str| words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
    if fields.iter().skip(4).all(|field| field.contains('+')) && fields.len() >= 4 {
        fields.extend([operand("hmvc").unwrap_or("0"), operand("fmvn").unwrap_or("1")]);
    }
    fields.join(" ")
}

enum Source {
    Random(usize),
    Book(PolyglotBook, usize),
    List(List),
}

pub(crate) struct Openings {
    variant: &'static Variant,
    seed: u64,
    source: Source,
    skipped: u64,
}

impl Openings {
    /// With no config, every game starts from the start position.
    pub(crate) fn load(config: Option<&OpeningsConfig>, variant: &'static Variant, seed: u64) -> Result<Openings> {
        let Some(config) = config else { return Ok(Openings { variant, seed, source: Source::Random(0), skipped: 0 }) };
        ensure!(config.plies.is_none_or(|plies| plies <= MAX_PLIES), "an opening may have at most {MAX_PLIES} plies");
        let source = match (&config.file, config.format) {
            (None, None | Some(Format::Random)) => Source::Random(config.plies.unwrap_or(RANDOM_PLIES)),
            (None, Some(_)) => bail!("the openings need a file"),
            (Some(path), _) => Openings::read(config, path, variant)
                .with_context(|| format!("cannot use the openings in {}", path.display()))?,
        };

        let mut openings =
            Openings { variant, seed, source, skipped: config.start.map_or(0, |start| start.get() as u64 - 1) };
        openings.reseed(seed);
        Ok(openings)
    }

    fn read(config: &OpeningsConfig, path: &Path, variant: &'static Variant) -> Result<Source> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut list = List::default();
        let by_name = if name.ends_with(".bin") {
            Format::Polyglot
        } else if name.contains(".epd") || name.contains(".fen") {
            Format::Epd
        } else {
            Format::Pgn
        };

        match config.format.unwrap_or(by_name) {
            Format::Random => bail!("random openings take no file"),
            Format::Polyglot => {
                let book = PolyglotBook::open(path)?;
                ensure!(
                    !variant.is_shuffled() && !book.moves(&Position::start(variant))?.is_empty(),
                    "the book has no move for the start of {}",
                    variant.name()
                );
                return Ok(Source::Book(book, config.plies.unwrap_or(BOOK_PLIES)));
            }
            Format::Epd => list.read_epd(path, variant)?,
            Format::Pgn => list.read_pgn(path, variant, config.plies.unwrap_or(MAX_PLIES))?,
        }

        ensure!(!list.ends.is_empty(), "it has none");
        list.order = (0..u32::try_from(list.ends.len())?).collect();
        list.is_shuffled = config.order == Some(Order::Random);
        Ok(Source::List(list))
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        if let Source::List(List { order, is_shuffled: true, .. }) = &mut self.source {
            order.sort_unstable();
            Rng::new(seed).shuffle(order);
        }
    }

    /// How many different openings a file has.
    pub(crate) fn count(&self) -> Option<u64> {
        if let Source::List(list) = &self.source { Some(list.ends.len() as u64) } else { None }
    }

    /// The opening of an index, from 0. A file starts again when it runs out.
    pub(crate) fn get(&self, index: u64) -> Result<Game> {
        let index = index.wrapping_add(self.skipped);
        let mut rng = Rng::derive(&[self.seed, u64::from_le_bytes(*b"openings"), index]);
        match &self.source {
            Source::Random(plies) => Ok(Game::random_opening(self.variant, *plies, &mut rng)),
            Source::List(list) => {
                list.get(list.order[(index % list.order.len() as u64) as usize] as usize, self.variant)
            }
            Source::Book(book, plies) => {
                let mut game = Game::new(Position::start(self.variant));
                while game.moves().len() < *plies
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
    }
}

#[test]
fn epd_keeps_en_passant_and_counters() {
    let board = "4k3/8/8/2pP4/8/8/8/4K3 w - c6";
    for (operations, counters) in [
        ("", "0 1"),
        (" bm dxc6; id \"7 8\";", "0 1"),
        (" hmvc 3; fmvn 35;", "3 35"),
        (" 2 9; c0 1", "2 9"),
        (" 2+3", "2+3 0 1"),
    ] {
        assert_eq!(fen_of_epd(&format!("{board}{operations}")), format!("{board} {counters}"));
    }
}
