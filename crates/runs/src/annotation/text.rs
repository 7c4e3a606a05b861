//! Putting remarks into a game's own text, of which nothing is changed or taken out.

use assay_harness::game::search_info::Score;
use assay_rules::{Color, Game, Move, MoveFormat, Position};

use super::marks::{Accuracy, Remark};

/// The most plies of a better line.
const LINE_PLIES: usize = 8;

/// Where a part of a text begins in it.
pub(super) fn offset(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}

/// The end of the glyphs, such as `$1` and `!?`, that follow a move.
fn after_glyphs(text: &[u8], mut end: usize) -> usize {
    loop {
        let rest = text[end..].trim_ascii_start();
        let length = match rest {
            [b'$', digits @ ..] => 1 + digits.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            _ => rest.iter().take_while(|byte| b"!?".contains(byte)).count(),
        };
        if length == 0 {
            return end;
        }
        end = offset(text, rest) + length;
    }
}

/// Where the number before a move begins, or else the move.
fn before_number(text: &[u8], start: usize) -> usize {
    let before = text[..start].trim_ascii_end();
    let dots = before.iter().rev().take_while(|byte| b". ".contains(byte)).count();
    let digits = before[..before.len() - dots].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let number = before.len() - dots - digits;

    let line = &text[text[..number].iter().rposition(|&byte| byte == b'\n').unwrap_or(0)..number];
    let stands_alone = number == 0 || text[number - 1].is_ascii_whitespace() || b"})".contains(&text[number - 1]);
    if dots > 0 && digits > 0 && stands_alone && !line.contains(&b';') { number } else { start }
}

fn evaluation(score: Score) -> String {
    match score {
        Score::Centipawns(centipawns) => format!(" {{[%eval {:.2}]}}", f64::from(centipawns) / 100.0),
        Score::Mate(moves) => format!(" {{[%eval #{moves}]}}"),
    }
}

fn variation(mut position: Position, line: &[Move], format: MoveFormat) -> String {
    let mut words = Vec::new();
    for &m in line.iter().take(LINE_PLIES) {
        if position.turn() == Color::White || words.is_empty() {
            words.push(format!("{}{}", position.fullmoves(), position.turn().fold_wb(".", "...")));
        }
        words.push(position.write_move(m, format));
        position = position.after(m);
    }
    format!("({}) ", words.join(" "))
}

/// A game's text, and the parts of it that are its moves and all that follows its tags.
pub(super) struct Source<'a> {
    pub(super) text: &'a [u8],
    pub(super) words: Vec<&'a [u8]>,
    pub(super) movetext: &'a [u8],
    pub(super) is_closed: bool,
}

impl Source<'_> {
    /// Where the result stands, or else the end.
    fn end_of_moves(&self) -> usize {
        let text = self.text.trim_ascii_end();
        let word = |text: &[u8]| {
            text.iter().rposition(|byte| byte.is_ascii_whitespace() || b"})".contains(byte)).map_or(0, |gap| gap + 1)
        };
        match word(text) {
            _ if !self.is_closed => self.text.len(),
            last if text[..last].ends_with(b" - ") => word(&text[..last - 3]),
            last => last,
        }
    }

    fn tags(&self, game: &Game, remarks: &[Remark]) -> (usize, String) {
        let head = self.text[..offset(self.text, self.movetext)].trim_ascii_end();
        let end_of_line = if self.text.contains(&b'\r') { "\r\n" } else { "\n" };
        let mut tags = String::new();
        for side in Color::ALL.into_iter().filter(|_| head.ends_with(b"]")) {
            let mut accuracy = Accuracy::default();
            accuracy.add(game, remarks, side);

            let name = side.fold_wb("[WhiteAccuracy ", "[BlackAccuracy ");
            let is_new = !head.windows(name.len()).any(|window| window == name.as_bytes());
            tags.extend(
                accuracy.percent().filter(|_| is_new).map(|percent| format!("{end_of_line}{name}\"{percent:.1}\"]")),
            );
        }
        (head.len(), tags)
    }

    pub(super) fn annotated(&self, game: &Game, remarks: &[Remark]) -> Vec<u8> {
        let format = MoveFormat::of_game(game, &self.words);
        let mut additions = vec![self.tags(game, remarks)];
        for (ply, ((position, _), remark)) in game.steps().zip(remarks).enumerate() {
            let word = self.words[ply];
            let end = offset(self.text, word) + word.len();
            let glyphs_end = after_glyphs(self.text, end);

            // A mark of the user's own stands.
            let is_marked = |glyph: &[u8]| matches!(glyph, [b'1'..=b'6', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_digit));
            let glyphs = &self.text[end - 1..glyphs_end];
            let has_mark = glyphs.iter().any(|byte| b"!?".contains(byte))
                || glyphs.split(|&byte| byte == b'$').skip(1).any(is_marked);
            let mark = remark.mark.filter(|_| !has_mark).map(|mark| format!(" {}", mark.glyph()));
            additions.push((glyphs_end, mark.into_iter().chain(remark.score.map(evaluation)).collect()));

            if !remark.better.is_empty() {
                let next = self.words.get(ply + 1).map(|next| before_number(self.text, offset(self.text, next)));
                let at = next.unwrap_or_else(|| self.end_of_moves()).max(glyphs_end);
                let gap = if at == self.text.len() {
                    "\n"
                } else if at == glyphs_end {
                    " "
                } else {
                    ""
                };
                additions.push((at, gap.to_owned() + &variation(position, &remark.better, format)));
            }
        }

        let mut annotated = Vec::new();
        let mut copied = 0;
        for (at, addition) in additions {
            annotated.extend([&self.text[copied..at], addition.as_bytes()].concat());
            copied = at;
        }
        [&annotated, &self.text[copied..]].concat()
    }
}
