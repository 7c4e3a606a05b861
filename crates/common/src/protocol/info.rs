//! UCI's `info` lines.

use super::Tokens;

/// An `info` line with a score. A field that it lacks, or that is no number, is `None`.
#[derive(Debug, Default)]
pub struct Info<'a> {
    pub depth: Option<i64>,
    pub nodes: Option<i64>,
    pub milliseconds: Option<i64>,
    pub centipawns: Option<i64>,
    pub mate: Option<i64>,
    pub is_bound: bool,
    /// It is about a line after the best, under `MultiPV`.
    pub is_alternative: bool,
    after_pv: &'a str,
}

impl<'a> Info<'a> {
    /// `None` for any other line.
    pub fn read(line: &'a str) -> Option<Info<'a>> {
        let mut tokens = Tokens::new(line.strip_prefix("info")?);
        let mut info = Info::default();
        let mut has_score = false;

        while let Some(word) = tokens.next() {
            match word {
                "depth" => info.depth = tokens.number(),
                "nodes" => info.nodes = tokens.number(),
                "time" => info.milliseconds = tokens.number(),
                "score" => {
                    has_score = true;
                    // UCCI names no unit.
                    info.centipawns = tokens.number();
                }
                "cp" => info.centipawns = tokens.number(),
                // USI may give only a sign.
                "mate" => {
                    info.mate = tokens.number().or(tokens.peek().and_then(|sign| format!("{sign}1").parse().ok()))
                }
                "multipv" => info.is_alternative = tokens.number() != Some(1),
                "lowerbound" | "upperbound" => info.is_bound = true,
                "string" => break,
                "pv" => {
                    info.after_pv = tokens.rest();
                    break;
                }
                _ => {}
            }
        }
        has_score.then_some(info)
    }

    /// The moves end at a null move or the next field.
    pub fn pv(&self) -> Vec<&'a str> {
        let is_move = |word: &&str| {
            word.bytes().any(|byte| byte.is_ascii_digit()) && word.bytes().any(|byte| byte.is_ascii_alphabetic())
        };
        Tokens::new(self.after_pv).take_while(is_move).collect()
    }
}
