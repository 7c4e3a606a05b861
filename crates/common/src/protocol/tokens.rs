//! The words of a line.

/// The words of a protocol line. Any run of white space separates them.
#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    /// The words of `line`, less a byte order mark.
    pub fn new(line: &'a str) -> Tokens<'a> {
        Tokens { rest: line.trim_start_matches('\u{feff}').trim_ascii() }
    }

    /// What has not been read yet, with its inner spaces.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// The next word, without taking it.
    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    /// Takes the text up to the first of the `keywords`, or to the end of the line.
    pub fn until(&mut self, keywords: &[&str]) -> &'a str {
        let start = self.rest;
        while self.peek().is_some_and(|word| !keywords.contains(&word)) {
            self.next();
        }
        start[..start.len() - self.rest.len()].trim_ascii_end()
    }

    /// Takes the next word if it is a number. Fractions are cut off, and huge values saturate.
    pub fn number(&mut self) -> Option<i64> {
        let mut after = self.clone();
        let word = after.next()?;
        let value =
            word.parse().ok().or_else(|| word.parse::<f64>().ok().filter(|v| v.is_finite()).map(|v| v as i64))?;
        *self = after;
        Some(value)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let end = self.rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest.trim_ascii_start();
        (!word.is_empty()).then_some(word)
    }
}
