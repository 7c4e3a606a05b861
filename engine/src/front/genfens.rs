//! `genfens N seed S book FILE|None`: the openings that OpenBench asks an engine for before it generates data.

use std::io::{self, BufRead, Read};
use std::path::Path;

use assay_common::protocol::Tokens;
use assay_common::{Rng, files, text};
use assay_pgn as pgn;
use assay_rules::{Game, Position, Variant, fen_of_epd};

use super::link::Link;
use crate::search::Score;
use crate::{Engine, EngineError, Limits, Silent};

const MAX_OPENINGS: usize = 1_000_000;
const MAX_LINE_BYTES: u64 = 1 << 16;
/// The random plies after the start position, and after a book's. Half of the openings get one more.
const PLIES: usize = 8;
const PLIES_AFTER_BOOK: usize = 2;
/// An opening is kept if a search of this depth finds it within so many centipawns of even.
const DEPTH: u32 = 6;
const MARGIN: i32 = 400;
/// After so many tries any position that is not over will do, and after twice as many the start is given up.
const TRIES: usize = 50;

/// A fair sample of a stream's positions, in one pass.
struct Sample<'a> {
    positions: Vec<Position>,
    size: usize,
    seen: usize,
    rng: &'a mut Rng,
}

impl Sample<'_> {
    /// `read` is called only if the position is taken.
    fn offer(&mut self, read: impl FnOnce() -> Result<Position, Box<dyn std::error::Error>>) -> io::Result<()> {
        self.seen += 1;
        let place = if self.seen <= self.size { self.seen - 1 } else { self.rng.below(self.seen) };
        if place < self.size {
            let position = read().map_err(|error| io::Error::other(format!("opening {}: {error}", self.seen)))?;
            self.positions.push(position);
            if self.seen > self.size {
                self.positions.swap_remove(place);
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path, variant: &'static Variant) -> io::Result<()> {
        let input = files::open(path)?;
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pgn")) {
            return pgn::each_game(input, |raw, _, _| {
                self.offer(|| Ok(*raw.replay(variant, usize::MAX)?.position())).map(|()| true)
            });
        }

        let mut input = io::BufReader::new(input);
        let mut bytes = Vec::new();
        while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
            for line in
                text::decode(&bytes).trim_start_matches('\u{feff}').split('\r').filter(|line| !line.trim().is_empty())
            {
                self.offer(|| Ok(Position::from_fen(variant, &fen_of_epd(line))?))?;
            }
            bytes.clear();
        }
        Ok(())
    }
}

fn opening(start: Position, plies: usize, engine: &mut Engine, rng: &mut Rng) -> Option<Position> {
    for attempt in 0..2 * TRIES {
        let mut game = Game::new(start);
        for _ in 0..plies + rng.below(2) {
            let moves = game.position().legal_moves();
            let (Some(&m), None) = (rng.choose(&moves), game.ending()) else { break };
            game.play(m);
        }
        if game.ending().is_some() {
            continue;
        }

        let position = *game.position();
        engine.set_game(Game::new(position));
        let score = engine.think(&Limits::depth(DEPTH), &mut Silent).score;
        if attempt >= TRIES || matches!(score, Some(Score::Centipawns(value)) if value.abs() <= MARGIN) {
            return Some(position);
        }
    }
    None
}

pub(super) fn run(mut tokens: Tokens, engine: &mut Engine, link: &mut Link) -> Result<(), EngineError> {
    let count = tokens.next().and_then(|count| count.parse::<usize>().ok()).filter(|&count| count <= MAX_OPENINGS);
    let count =
        count.ok_or(EngineError::Limit { command: "genfens needs a number of openings, up to", most: MAX_OPENINGS })?;
    let after = |key: &str| tokens.clone().skip_while(|&word| word != key).nth(1);
    let seed = after("seed")
        .map_or(Ok(0), str::parse)
        .map_err(|_| EngineError::Usage("the seed must be a whole number, 0 or more"))?;

    let variant = engine.variant();
    let mut rng = Rng::new(seed);
    let mut sample = Sample { positions: Vec::new(), size: count.max(1), seen: 0, rng: &mut rng };
    if let Some(book) = after("book").filter(|book| !book.eq_ignore_ascii_case("None")) {
        sample
            .read(Path::new(book), variant)
            .map_err(|error| crate::FileError::Io(error).of("book", Path::new(book)))?;
        if sample.seen == 0 {
            return Err(EngineError::Mismatch(format!("the book {book} has no openings")));
        }
    }

    let starts = sample.positions;
    let kept = engine.game().clone();
    engine.forget();
    let generated = (0..count).try_for_each(|index| {
        let (start, plies) = match starts.len() {
            0 => (Position::random_start(variant, &mut rng), PLIES),
            length => (starts[index % length], PLIES_AFTER_BOOK),
        };
        let found = opening(start, plies, engine, &mut rng);
        let position = found.ok_or_else(|| EngineError::NoOpening(start.fen()))?;
        writeln!(link, "info string genfens {}", position.fen());
        link.flush();
        Ok(())
    });

    engine.set_game(kept);
    generated
}
