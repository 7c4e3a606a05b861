//! From the text of an expression to its tree, by recursive descent.

use assay_common::text;

use super::syntax::{ExpressionError, Fact, Map, Measure, Number, Operator, Pieces, Set, Side, Zone};

pub(super) const MAX_BYTES: usize = 1000;
const MAX_NESTING: usize = 32;
const MAX_CONSTANT: f32 = 10_000.0;
/// No board has more files or ranks.
const MAX_STEPS: u8 = 12;

/// The words that are in none of the tables of [`super::syntax`].
const OTHER_WORDS: [&str; 12] = [
    "own",
    "enemy",
    "rank",
    "file",
    "squares",
    "region",
    "near",
    "reach",
    "between",
    "distance",
    "pocket",
    "pocket_value",
];

/// The operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 4] = [&["|"], &["&"], &["+", "-"], &["*", "/"]];

type Parsed<T> = Result<T, ExpressionError>;

enum Value {
    Set(Set),
    Number(Number),
}

fn refuse<T>(at: usize, problem: impl Into<String>) -> Parsed<T> {
    Err(ExpressionError { at, problem: problem.into() })
}

impl Value {
    fn into_set(self, at: usize) -> Parsed<Set> {
        match self {
            Value::Set(set) => Ok(set),
            Value::Number(_) => refuse(at, "this is a number, and a set of squares is needed here"),
        }
    }

    fn into_number(self, at: usize) -> Parsed<Number> {
        match self {
            Value::Number(number) => Ok(number),
            Value::Set(_) => refuse(at, "this is a set of squares, and a number is needed here; try count(…)"),
        }
    }
}

struct Parser<'a> {
    source: &'a str,
    /// The first byte of the next token.
    at: usize,
    nesting: usize,
}

pub(super) fn parse(source: &str) -> Parsed<Number> {
    if source.len() > MAX_BYTES {
        return refuse(0, format!("an expression may have {MAX_BYTES} characters"));
    }

    let mut parser = Parser { source, at: 0, nesting: 0 };
    parser.advance(0);
    let number = parser.number()?;
    if parser.rest().is_empty() { Ok(number) } else { parser.expected("an operator or the end") }
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn advance(&mut self, bytes: usize) {
        self.at = self.source.len() - self.rest()[bytes..].trim_start().len();
    }

    fn takes(&mut self, symbol: &str) -> bool {
        let is_next = self.rest().starts_with(symbol);
        if is_next {
            self.advance(symbol.len());
        }
        is_next
    }

    fn expected<T>(&self, wanted: &str) -> Parsed<T> {
        let found = self.rest().chars().next().map_or("the end".into(), |next| format!("'{}'", next.escape_debug()));
        refuse(self.at, format!("expected {wanted}, not {found}"))
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.takes(symbol) { Ok(()) } else { self.expected(&format!("'{symbol}'")) }
    }

    /// The longest run of such characters, which may be empty.
    fn run_of(&mut self, belongs: fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let run = &rest[..rest.len() - rest.trim_start_matches(belongs).len()];
        self.advance(run.len());
        run
    }

    fn word(&mut self) -> &'a str {
        self.run_of(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    fn set(&mut self) -> Parsed<Set> {
        let at = self.at;
        self.operation(0)?.into_set(at)
    }

    fn number(&mut self) -> Parsed<Number> {
        let at = self.at;
        self.operation(0)?.into_number(at)
    }

    fn two<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<[T; 2]> {
        let first = read(self)?;
        self.expect(",")?;
        Ok([first, read(self)?])
    }

    fn operation(&mut self, level: usize) -> Parsed<Value> {
        let Some(symbols) = LEVELS.get(level) else { return self.operand() };
        let start = self.at;
        let mut left = self.operation(level + 1)?;

        while let Some(&symbol) = symbols.iter().find(|symbol| self.takes(symbol)) {
            let at = self.at;
            let right = self.operation(level + 1)?;
            left = match Operator::spelled(symbol) {
                Some(operator) => Value::Number(Number::Operation(
                    operator,
                    [left.into_number(start)?, right.into_number(at)?].into(),
                )),
                None if symbol == "&" => Value::Set(Set::And([left.into_set(start)?, right.into_set(at)?].into())),
                None => Value::Set(Set::Or([left.into_set(start)?, right.into_set(at)?].into())),
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Value> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return refuse(self.at, format!("an expression may be nested {MAX_NESTING} deep"));
        }

        let at = self.at;
        let value = if self.takes("~") {
            Value::Set(Set::Not(self.operand()?.into_set(at)?.into()))
        } else if self.takes("-") {
            let operands = [Number::Constant(0.0), self.operand()?.into_number(at)?];
            Value::Number(Number::Operation(Operator::Subtract, operands.into()))
        } else if self.takes("(") {
            let inner = self.operation(0)?;
            self.expect(")")?;
            inner
        } else if self.rest().starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            match self.run_of(|c| c.is_ascii_digit() || c == '.').parse() {
                Ok(constant) if constant <= MAX_CONSTANT => Value::Number(Number::Constant(constant)),
                _ => return refuse(at, format!("expected a number up to {MAX_CONSTANT}")),
            }
        } else {
            self.named()?
        };

        self.nesting -= 1;
        Ok(value)
    }

    fn named(&mut self) -> Parsed<Value> {
        let at = self.at;
        let word = self.word().to_ascii_lowercase().replace("center", "centre");
        if word.is_empty() {
            return self.expected("a number or a set of squares");
        } else if let Some(side) = side_of(&word) {
            return Ok(Value::Set(Set::Pieces(self.pieces_of(side, at)?)));
        } else if let Some(zone) = Zone::spelled(&word) {
            return Ok(Value::Set(Set::Zone(zone)));
        } else if let Some(fact) = Fact::spelled(&word) {
            return Ok(Value::Number(Number::Fact(fact)));
        }

        let tables = [&OTHER_WORDS, Zone::SPELLINGS, Map::SPELLINGS, Measure::SPELLINGS, Fact::SPELLINGS];
        let known =
            tables.concat().into_iter().chain(Operator::SPELLINGS.iter().copied().filter(|word| word.len() > 1));
        if known.clone().all(|known| known != word) {
            let hint = text::nearest(&word, known)
                .map_or(format!("a piece is written own.{word}"), |known| format!("did you mean '{known}'?"));
            return refuse(at, format!("unknown word '{word}'; {hint}"));
        }

        self.expect("(")?;
        let value = self.arguments_of(&word)?;
        self.expect(")")?;
        Ok(value)
    }

    fn arguments_of(&mut self, function: &str) -> Parsed<Value> {
        if let Some(measure) = Measure::spelled(function) {
            return Ok(Value::Number(Number::Measure(measure, self.set()?)));
        } else if let Some(operator) = Operator::spelled(function) {
            return Ok(Value::Number(Number::Operation(operator, self.two(Self::number)?.into())));
        } else if let Some(map) = Map::spelled(function) {
            return Ok(Value::Set(Set::Map(map, self.set()?.into())));
        }

        let at = self.at;
        Ok(Value::Set(match function {
            "distance" => return Ok(Value::Number(Number::Distance(self.two(Self::set)?))),
            "pocket" => return Ok(Value::Number(Number::Pocket(self.pieces()?))),
            "pocket_value" => return Ok(Value::Number(Number::PocketValue(self.pieces()?))),
            "rank" => Set::Ranks(self.range(Self::rank)?, at),
            "file" => Set::Files(self.range(Self::file)?, at),
            "squares" => Set::Squares(self.squares()?, at),
            "region" => Set::Region(self.pieces()?),
            "between" => Set::Between(self.two(Self::set)?.into()),
            "near" => {
                let set = self.set()?;
                self.expect(",")?;
                Set::Near(set.into(), self.small_number(0, "a number of steps")?)
            }
            _ => {
                let pieces = self.pieces()?;
                self.expect(",")?;
                Set::Reach(pieces, self.set()?.into())
            }
        }))
    }

    /// `own`, `enemy.knight`, or `knight` for one's own.
    fn pieces(&mut self) -> Parsed<Pieces> {
        let at = self.at;
        let word = self.word();
        match side_of(word) {
            Some(side) => self.pieces_of(side, at),
            None if word.is_empty() => self.expected("a piece"),
            None => Ok(Pieces { side: Side::Own, name: Some(word.into()), at }),
        }
    }

    fn pieces_of(&mut self, side: Side, start: usize) -> Parsed<Pieces> {
        if !self.takes(".") {
            return Ok(Pieces { side, name: None, at: start });
        }

        let at = self.at;
        match self.word() {
            "" => self.expected("a piece's name or letter"),
            name => Ok(Pieces { side, name: Some(name.into()), at }),
        }
    }

    fn range<T: Copy>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<[T; 2]> {
        let first = read(self)?;
        Ok([first, if self.takes("..") { read(self)? } else { first }])
    }

    fn small_number(&mut self, least: u8, noun: &str) -> Parsed<u8> {
        let at = self.at;
        match self.run_of(|c| c.is_ascii_digit()).parse() {
            Ok(number) if (least..=MAX_STEPS).contains(&number) => Ok(number),
            _ => refuse(at, format!("expected {noun}, from {least} to {MAX_STEPS}")),
        }
    }

    fn rank(&mut self) -> Parsed<i8> {
        let sign = if self.takes("-") { -1 } else { 1 };
        Ok(sign * self.small_number(1, "a rank")? as i8)
    }

    fn file(&mut self) -> Parsed<u8> {
        let at = self.at;
        match self.run_of(|c| c.is_ascii_alphabetic()).to_ascii_lowercase().as_bytes() {
            &[letter] if letter - b'a' < MAX_STEPS => Ok(letter - b'a'),
            _ => refuse(at, "expected a file's letter, from a to l"),
        }
    }

    fn squares(&mut self) -> Parsed<Vec<(u8, u8)>> {
        let mut squares = Vec::new();
        loop {
            squares.push((self.file()?, self.small_number(1, "a rank")? - 1));
            if !self.takes(",") && !self.rest().starts_with(|c: char| c.is_ascii_alphabetic()) {
                return Ok(squares);
            }
        }
    }
}

fn side_of(word: &str) -> Option<Side> {
    match word.to_ascii_lowercase().as_str() {
        "own" => Some(Side::Own),
        "enemy" => Some(Side::Enemy),
        _ => None,
    }
}
