//! Finding the games in a piece of PGN.

use std::borrow::Cow;
use std::ops::Range;

use assay_common::text;
use assay_rules::{Game, Outcome, Position, RuleError, Spelling, Variant};

use super::block::{Block, Portable};
use super::movetext::{self, BOM, Sink, line_end, parse_result};

/// Plies that stand for the opening of a game that marks no book moves and has no FEN.
const UNMARKED_OPENING_PLIES: u32 = 4;
/// The most tags that a game may have.
const MAX_TAGS: usize = 1000;
/// How far after a game's first tag its players are looked for.
const HEADER_BYTES: usize = 1024;

/// One game as it stands in the file. It borrows from the text and is reused from game to game.
#[derive(Debug, Default)]
pub struct RawGame<'a> {
    tags: Vec<(&'a [u8], &'a [u8])>,
    movetext: &'a [u8],
    span: Range<usize>,
    line: MainLine,
    closing_result: Option<Option<Outcome>>,
    problem: Option<&'static str>,
}

/// What one pass over the moves learns without playing them.
#[derive(Debug, Default)]
struct MainLine {
    plies: u32,
    hash: u64,
    early_hash: u64,
    book_hash: Option<u64>,
}

impl Sink<'_> for MainLine {
    #[inline(always)]
    fn mv(&mut self, _: &[u8], word: u64) {
        self.hash = (self.hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.plies = self.plies.wrapping_add(1);
        if self.plies <= UNMARKED_OPENING_PLIES {
            self.early_hash = self.hash;
        }
    }

    #[inline]
    fn comment(&mut self, text: &[u8]) {
        if text.trim_ascii_start().starts_with(b"book") {
            self.book_hash = Some(self.hash);
        }
    }
}

/// The text of each move of the main line.
struct Words<'a>(Vec<&'a [u8]>);

impl<'a> Sink<'a> for Words<'a> {
    fn mv(&mut self, text: &'a [u8], _: u64) {
        self.0.push(text);
    }

    fn comment(&mut self, _: &[u8]) {}
}

/// The tags by which shogi's and xiangqi's records name the sides, with those that they stand for.
const SIDES: [(&str, &str); 4] = [("White", "Red"), ("White", "Sente"), ("Black", "Gote"), ("WhiteElo", "RedElo")];

impl<'a> RawGame<'a> {
    /// The tags in order, as bytes, with their escapes still in them.
    pub fn raw_tags(&self) -> &[(&'a [u8], &'a [u8])] {
        &self.tags
    }

    /// The text of a raw tag value.
    #[inline]
    pub fn decode(value: &[u8]) -> Cow<'_, str> {
        if value.is_empty() {
            return Cow::Borrowed("");
        }

        let text = text::decode(value.trim_ascii());
        if !value.contains(&b'\\') {
            return text;
        }

        let mut plain = String::new();
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            plain.push(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c));
        }

        Cow::Owned(plain)
    }

    fn raw_tag(&self, name: &str) -> Option<&'a [u8]> {
        let find =
            |name: &str| self.tags.iter().rfind(|tag| tag.0.eq_ignore_ascii_case(name.as_bytes())).map(|tag| tag.1);
        find(name).or_else(|| SIDES.iter().filter(|side| side.0 == name).find_map(|side| find(side.1)))
    }

    /// What its tags call its variant. Xiangqi's and shogi's records have no `Variant`, and are known by their other tags.
    pub fn variant_name(&self) -> Option<Cow<'a, str>> {
        if let Some(name) = self.tag("Variant").filter(|name| !["", "?"].contains(&&**name)) {
            return Some(name);
        }

        let is = |tag: &str, values: &[&str]| {
            self.tag(tag).is_some_and(|own| values.iter().any(|value| text::same_name(&own, value)))
        };
        if is("Game", &["Chinese Chess", "Xiangqi"]) || is("Format", &["ICCS", "WXF"]) || self.tag("Red").is_some() {
            Some("xiangqi".into())
        } else {
            (is("Game", &["Shogi"]) || self.tag("Sente").is_some()).then_some("shogi".into())
        }
    }

    /// A tag's value. Names are compared without case, and of two the last counts.
    pub fn tag(&self, name: &str) -> Option<Cow<'a, str>> {
        self.raw_tag(name).map(RawGame::decode)
    }

    /// Where the game stands in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The length of the main line.
    pub fn plies(&self) -> u32 {
        self.line.plies
    }

    /// A hash of the main line's text.
    pub fn moves_hash(&self) -> u64 {
        self.line.hash
    }

    /// A hash of the opening's moves: those marked `{book}`, or else the first few unless a FEN gives the opening.
    pub fn opening_hash(&self, has_fen: bool) -> u64 {
        self.line.book_hash.unwrap_or(if has_fen { 0 } else { self.line.early_hash })
    }

    /// Whether the moves end in a result, as those of a game that was written to its end do.
    pub fn is_closed(&self) -> bool {
        self.closing_result.is_some()
    }

    /// What is wrong with the game's text, if anything.
    pub fn problem(&self) -> Option<&'static str> {
        self.problem
    }

    /// The result, from the tag or the end of the moves; `None` for an unfinished game.
    pub fn result(&self) -> Result<Option<Outcome>, GameError> {
        let tag = self.raw_tag("Result").unwrap_or_default();
        match (parse_result(tag), self.closing_result.flatten()) {
            (Some(Some(tagged)), Some(closing)) if tagged != closing => {
                Err(GameError::TwoResults(tagged.as_str(), closing.as_str()))
            }
            (Some(tagged), closing) => Ok(tagged.or(closing)),
            (None, Some(closing)) => Ok(Some(closing)),
            (None, None) => Err(GameError::NoResult(text::excerpt(&RawGame::decode(tag)))),
        }
    }

    /// The variant that its tags name or define.
    pub fn variant(&self) -> Result<&'static Variant, RuleError> {
        let named =
            self.tag(super::tags::RULES).filter(|rules| !["", "?"].contains(&&**rules)).or_else(|| self.variant_name());
        named.map_or(Ok(Variant::standard()), |name| Variant::of_tag(&name).map_or_else(|| Variant::find(&name), Ok))
    }

    /// The comment after each move of the main line; empty where there is none.
    pub fn comments(&self) -> Vec<String> {
        struct Comments(Vec<String>);
        impl Sink<'_> for Comments {
            const WANTS_ALL_COMMENTS: bool = true;

            fn mv(&mut self, _: &[u8], _: u64) {
                self.0.push(String::new());
            }

            fn comment(&mut self, text: &[u8]) {
                if let Some(comment) = self.0.last_mut() {
                    comment.push_str(&text::decode(text));
                }
            }
        }

        let mut comments = Comments(Vec::new());
        movetext::scan(&Portable::default(), self.movetext, 0, &mut comments);
        comments.0
    }

    /// The text of each move of the main line, as a part of the game's own.
    pub fn words(&self) -> Vec<&'a [u8]> {
        let mut words = Words(Vec::with_capacity(self.line.plies.min(1024) as usize));
        movetext::scan(&Portable::default(), self.movetext, 0, &mut words);
        words.0
    }

    /// All that follows the tags.
    pub fn movetext(&self) -> &'a [u8] {
        self.movetext
    }

    /// How its moves may be spelled, as far as its tags tell who wrote it.
    fn spellings(&self, variant: &Variant) -> Vec<Spelling> {
        let all = if variant.is_fairy() { Spelling::all_of(variant) } else { return vec![Spelling::Usual] };
        let event = self.tag("Event").unwrap_or_default();
        if self.tag(super::tags::FORMAT).is_some()
            || ["assay ", "Casual game", "PyChess "].iter().any(|start| event.starts_with(start))
        {
            vec![Spelling::Usual]
        } else if all.contains(&Spelling::RanksFromZero)
            && self.tag("Format").is_some_and(|format| format.eq_ignore_ascii_case("ICCS"))
        {
            vec![Spelling::RanksFromZero]
        } else {
            all
        }
    }

    /// Plays up to `max_plies` of the main line under a variant's rules, from the `FEN` or `SFEN` tag if there is one.
    pub fn replay(&self, variant: &'static Variant, max_plies: usize) -> Result<Game, GameError> {
        let sfen = || Some(format!("sfen {}", self.tag("SFEN")?).into());
        let start = match self.tag("FEN").filter(|fen| !fen.is_empty()).or_else(sfen) {
            Some(fen) => Position::from_fen(variant, &fen)?,
            None => Position::start(variant),
        };
        Ok(Game::read(start, &self.words(), &self.spellings(variant), max_plies)?)
    }
}

/// What is wrong with one game of a file.
#[derive(Debug, thiserror::Error)]
pub enum GameError {
    #[error("the Result tag says {0} but the moves end in {1}")]
    TwoResults(&'static str, &'static str),
    #[error("'{0}' is not a result")]
    NoResult(String),
    #[error(transparent)]
    Fen(#[from] assay_rules::FenError),
    #[error(transparent)]
    Move(#[from] assay_rules::Misreading),
}

/// The games of a text, one after another.
pub struct Games<'a> {
    data: &'a [u8],
    at: usize,
    game: RawGame<'a>,
}

impl<'a> Games<'a> {
    /// A reader at the start of `data`.
    pub fn new(data: &'a [u8]) -> Games<'a> {
        Games { data, at: 0, game: RawGame::default() }
    }

    /// The next game. Comments between games are passed over; any other text is a game without tags.
    pub fn next_game(&mut self) -> Option<&RawGame<'a>> {
        #[cfg(target_arch = "x86_64")]
        if let Some(kind) = super::block::Avx2::detect() {
            // SAFETY: the processor has the instructions that the function is compiled for.
            return unsafe { self.read_game_with_avx2(&kind) };
        }
        self.read_game(&Portable::default())
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
    fn read_game_with_avx2(&mut self, kind: &super::block::Avx2) -> Option<&RawGame<'a>> {
        self.read_game(kind)
    }

    #[inline(always)]
    fn read_game(&mut self, kind: &impl Block) -> Option<&RawGame<'a>> {
        loop {
            self.skip_gap();
            if self.at >= self.data.len() {
                return None;
            }

            let start = self.at;
            self.game.problem = None;
            self.game.line = MainLine::default();
            let tags_alone = self.read_tags(kind);
            let moves_start = self.at;
            self.game.closing_result = None;
            if !tags_alone {
                let stop = movetext::scan(kind, self.data, self.at, &mut self.game.line);
                self.at = stop.at;
                self.game.closing_result = stop.result;
                self.game.problem = self.game.problem.or(stop.problem);
            }

            self.game.movetext = &self.data[moves_start..self.at];
            self.game.span = start..self.at;
            if !self.game.tags.is_empty() || self.game.line.plies > 0 || self.game.problem.is_some() {
                return Some(&self.game);
            }
        }
    }

    /// Passes white space, byte order marks and line comments.
    #[inline(always)]
    fn skip_gap(&mut self) {
        while let Some(&byte) = self.data.get(self.at) {
            match byte {
                0..=b' ' => self.at += 1,
                b'%' | b';' => self.at = line_end(self.data, self.at),
                0xef if self.data[self.at..].starts_with(BOM) => self.at += BOM.len(),
                0xc2 if self.data.get(self.at + 1) == Some(&0xa0) => self.at += 2,
                _ => break,
            }
        }
    }

    /// Reads the tags, and says whether the next game's tags follow them directly.
    #[inline(always)]
    fn read_tags(&mut self, kind: &impl Block) -> bool {
        self.game.tags.clear();
        let mut seen = 0u8;
        while self.data.get(self.at) == Some(&b'[') {
            match super::skim::tag(kind, &self.data[self.at..]).or_else(|| tag(&self.data[self.at..])) {
                Some((name, value, length)) => {
                    let bit = once_per_game(name);
                    let follows_stray_text = self.game.tags.is_empty() && self.game.problem.is_some();
                    if follows_stray_text && movetext::follows_empty_line(self.data, self.at) {
                        return true;
                    }
                    let is_repeated = seen & bit != 0 || self.game.tags.first().is_some_and(|first| first.0 == name);
                    if is_repeated && self.begins_next_game(seen) {
                        return true;
                    }
                    seen |= bit;
                    self.at += length;
                    if self.game.tags.len() < MAX_TAGS {
                        self.game.tags.push((name, value));
                    } else {
                        self.game.problem = Some("the game has more than 1000 tags");
                    }
                }
                None => {
                    let end = line_end(self.data, self.at);
                    let is_among_tags =
                        !self.game.tags.is_empty() || self.data[end..].trim_ascii_start().starts_with(b"[");
                    if !is_among_tags || !is_dispensable(&self.data[self.at..end]) {
                        self.game.problem = Some("a tag is not of the form [Name \"value\"]");
                    }
                    self.at = end;
                }
            }

            self.skip_gap();
        }
        false
    }

    /// Whether a tag that this game already has belongs to the next: an empty line says so, or a second player among
    /// other repeated tags.
    #[cold]
    fn begins_next_game(&self, seen: u8) -> bool {
        const PLAYERS: u8 = 0b110;
        let mut text = &self.data[self.at..self.data.len().min(self.at + HEADER_BYTES)];
        let mut repeated = 0;
        while text.starts_with(b"[")
            && let Some((name, _, length)) = tag(text)
        {
            repeated |= seen & once_per_game(name);
            text = text[length..].trim_ascii_start();
        }
        movetext::follows_empty_line(self.data, self.at) || (repeated & PLAYERS != 0 && repeated.count_ones() > 1)
    }
}

/// Whether a damaged line is plainly a tag without which the game is still the same game.
#[cold]
fn is_dispensable(line: &[u8]) -> bool {
    let text = line[1..].trim_ascii_start();
    let name = &text[..text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()];
    let is_needed =
        ["White", "Black", "FEN", "Variant"].iter().any(|needed| name.eq_ignore_ascii_case(needed.as_bytes()));
    !name.is_empty() && !is_needed && !name.starts_with(b"Assay")
}

/// A bit for each tag whose second appearance may mean that a new game has begun.
#[inline(always)]
fn once_per_game(name: &[u8]) -> u8 {
    let is = |known: &[u8]| u8::from(name.eq_ignore_ascii_case(known));
    match name.len() {
        5 => is(b"Event") | is(b"White") << 1 | is(b"Black") << 2,
        6 => is(b"Result") << 3,
        _ => 0,
    }
}

/// The name, raw value and length of the tag that `text` starts with. Quotes inside the value need not be escaped.
#[cold]
fn tag(text: &[u8]) -> Option<(&[u8], &[u8], usize)> {
    let open = text.iter().position(|&byte| matches!(byte, b'"' | b'\n' | b'\r')).filter(|&at| text[at] == b'"')?;
    let name = text[1..open].trim_ascii();
    let mut at = open + 1;
    let mut escaped_close = None;
    let close = loop {
        let found = memchr::memchr3(b'"', b'\n', b'\r', &text[at..]).map(|length| at + length);
        // A value such as `C:\` ends in a backslash that escapes nothing.
        let Some(quote) = found.filter(|&at| text[at] == b'"') else { break escaped_close? };
        at = quote + 1;
        let spaces = text[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if text.get(at + spaces) == Some(&b']') {
            if text[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                break (quote, at + spaces + 1);
            }
            escaped_close = Some((quote, at + spaces + 1));
        }
    };

    (!name.is_empty()).then_some((name, &text[open + 1..close.0], close.1))
}
