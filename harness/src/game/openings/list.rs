//! A file of openings, in EPD or PGN.

use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use assay_common::{files, text};
use assay_pgn::{self as pgn, Games, RawGame};
use assay_rules::{Game, Move, Position, Variant, fen_of_epd};

use super::names::OpeningNames;

const MAX_LINE_BYTES: u64 = 1 << 16;
/// The unusable openings that are named one by one.
const NAMED_PROBLEMS: usize = 5;
/// A file with this many unusable openings before its first good one is something else.
const HOPELESS: u64 = 1000;

/// The openings of a file, packed: millions of them take about as much memory as the file.
#[derive(Default)]
pub(super) struct List {
    fens: String,
    moves: Vec<Move>,
    /// Where each opening's FEN and moves end.
    ends: Vec<(usize, usize)>,
    /// How many openings could not be used, and why the first few could not.
    pub(super) skipped: u64,
    pub(super) problems: Vec<String>,
    pub(super) names: OpeningNames,
    /// Whether it is EPD whose counters, if any, stand as in a FEN and not as operations.
    pub(super) has_bare_counters: bool,
}

impl List {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Adds the opening of a line, or counts it as unusable.
    fn add(&mut self, line: u64, opening: Result<Game>) {
        let playable = opening.and_then(|game| match game.ending() {
            Some((_, ending)) => Err(anyhow::anyhow!("the game is already over ({})", ending.as_str())),
            None => Ok(game),
        });

        match playable {
            Ok(game) => {
                self.fens.push_str(&game.start().fen());
                self.moves.extend(game.moves());
                self.ends.push((self.fens.len(), self.moves.len()));
            }
            Err(problem) => {
                self.skipped += 1;
                if self.problems.len() < NAMED_PROBLEMS {
                    self.problems.push(format!("line {line}: {problem}"));
                }
            }
        }
    }

    fn is_hopeless(&self) -> bool {
        self.ends.is_empty() && self.skipped >= HOPELESS
    }

    pub(super) fn get(&self, index: usize, variant: &'static Variant) -> Result<Game> {
        let start = index.checked_sub(1).map_or((0, 0), |before| self.ends[before]);
        let end = self.ends[index];

        let mut game = Game::new(Position::from_fen(variant, &self.fens[start.0..end.0])?);
        for &m in self.moves[start.1..end.1].iter() {
            game.play(m);
        }
        Ok(game)
    }

    pub(super) fn read_epd(path: &Path, variant: &'static Variant) -> Result<List> {
        let mut list = List { has_bare_counters: true, ..List::default() };
        let mut input = std::io::BufReader::new(files::open(path)?);
        let mut bytes = Vec::new();
        let mut number = 0;

        while !list.is_hopeless() && input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
            ensure!((bytes.len() as u64) < MAX_LINE_BYTES, "line {} is too long for EPD", number + 1);
            for line in text::decode(&bytes).trim_end_matches(['\r', '\n']).split('\r') {
                number += 1;
                let line = line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}'));
                if !line.is_empty() && !is_comment(line.as_bytes()) {
                    list.has_bare_counters &= !line.contains(" hmvc ") && !line.contains(" fmvn ");
                    let position = Position::from_fen(variant, &fen_of_epd(line));
                    list.add(number, position.map(Game::new).map_err(Into::into));
                }
            }
            bytes.clear();
        }
        Ok(list)
    }

    pub(super) fn read_pgn(path: &Path, variant: &'static Variant, plies: usize) -> Result<List> {
        let replay = |raw: &RawGame| {
            if let Some(problem) = raw.problem() {
                bail!(problem);
            }
            let game = raw.replay(variant, plies)?;
            match game.first_null_move() {
                Some(_) => bail!("an opening cannot have a null move"),
                None => Ok(game),
            }
        };

        let mut list = List::default();
        pgn::each_game(files::open(path)?, |_, source, mut line| {
            for piece in lines_of_play(source) {
                if let Some(raw) = Games::new(piece).next_game() {
                    let opening = replay(raw);
                    for game in opening.iter() {
                        list.names.learn(raw, game);
                    }
                    list.add(line, opening);
                }
                line += pgn::count_lines(piece);
            }
            anyhow::Ok(!list.is_hopeless())
        })?;
        Ok(list)
    }
}

fn is_comment(line: &[u8]) -> bool {
    ["#", ";", "%", "//"].iter().any(|mark| line.starts_with(mark.as_bytes()))
}

/// Books often have no results to end their lines, so a line of text that counts from 1 again starts a new one.
fn lines_of_play(source: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut at = 0;
    let mut open_brackets = 0isize;
    let mut has_moves = false;

    for line in source.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
        let words = line.trim_ascii();
        if has_moves && open_brackets == 0 && words.starts_with(b"1.") && !words.starts_with(b"1..") {
            pieces.push(&source[start..at]);
            start = at;
        }

        if !words.starts_with(b"[") && !is_comment(words) {
            let count = |brackets: &[u8]| words.iter().filter(|byte| brackets.contains(byte)).count() as isize;
            has_moves |= open_brackets == 0 && words.first().is_some_and(u8::is_ascii_alphanumeric);
            open_brackets += count(b"{(") - count(b"})");
        }
        at += line.len();
    }

    pieces.push(&source[start..]);
    pieces
}
