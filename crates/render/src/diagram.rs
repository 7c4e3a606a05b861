//! A position on any board, drawn as its players know it.

use maud::{Markup, Render, html};

/// The width of a square, and of the margin that has the files' and ranks' names.
const SQUARE: usize = 40;
const MARGIN: usize = 16;
/// A shogi piece that points up, about the middle of its square.
const WEDGE: &str = "M0-18 12-13 15 17H-15L-12-13Z";

#[derive(Clone)]
pub struct Diagram {
    pub caption: String,
    pub remark: String,
    pub fen: String,
    pub ground: Ground,
    /// The highest first.
    pub ranks: Vec<Vec<Tile>>,
    /// What the sides hold in hand, a line each.
    pub hands: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Ground {
    Chequered,
    Plain,
    /// The pieces stand where lines cross. A palace is given by the column and row of its middle.
    Lines {
        has_river: bool,
        palaces: Vec<(usize, usize)>,
    },
}

/// One square.
#[derive(Clone)]
pub struct Tile {
    /// As a FEN has it, or empty.
    pub occupant: String,
    pub man: Option<Man>,
    pub highlight: Highlight,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Highlight {
    None,
    Frame,
    /// A piece may go there without capturing, only to capture, or either way.
    Step,
    Capture,
    Move,
}

/// A piece as it is drawn.
#[derive(Clone)]
pub struct Man {
    pub is_white: bool,
    pub noun: String,
    /// As moves have it.
    pub letter: String,
    pub form: Form,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// The piece of chess with this letter; and two of them, for one that has the moves of both.
    Orthodox(char),
    Compound(char, char),
    /// One that stands on its head, as problemists draw their pieces.
    Turned(char),
    /// Each may have a character on it, which may be red.
    Disc(Option<char>, bool),
    Wedge(Option<char>, bool),
    Lettered,
}

/// The solid figures are used for their shape; the style sheet colours them.
pub(crate) fn figure(letter: char) -> Option<char> {
    "♚♛♜♝♞♟".chars().nth("KQRBNP".find(letter)?)
}

fn figure_text(letter: char) -> String {
    figure(letter).into_iter().chain(['\u{fe0e}']).collect()
}

impl Man {
    fn face(&self, character: Option<char>) -> Markup {
        html! {
            @if let Some(character) = character {
                text.script y="3" { (character) } text.tiny y="14" { (self.letter) }
            } @else {
                text.initial y="7" { (self.letter) }
            }
        }
    }

    fn drawn(&self) -> Markup {
        html! {
            title { (self.noun) }
            @match self.form {
                Form::Orthodox(letter) => text.figure y="12" { (figure_text(letter)) },
                Form::Turned(letter) => text.figure y="12" transform="rotate(180)" { (figure_text(letter)) },
                Form::Compound(back, front) => {
                    text.figure.half x="-7" y="7" { (figure_text(back)) }
                    text.figure.half x="6" y="14" { (figure_text(front)) }
                }
                Form::Disc(character, is_red) => g.disc.red[is_red] { circle r="18" {} (self.face(character)) },
                Form::Wedge(character, is_red) => {
                    g.wedge.red[is_red] transform=[(!self.is_white).then_some("rotate(180)")] {
                        path d=(WEDGE) {} (self.face(character))
                    }
                }
                Form::Lettered => g.lettered { circle r="15" {} (self.face(None)) },
            }
        }
    }
}

fn middle(place: usize) -> usize {
    SQUARE * place + SQUARE / 2
}

impl Ground {
    /// The outline of the dark squares, or the lines, as SVG in which a square is 40 wide.
    pub fn path(&self, columns: usize, rows: usize) -> String {
        let mut path = String::new();
        match self {
            Ground::Chequered => {
                let squares = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
                for (column, row) in squares.filter(|(column, row)| (rows - row + column) % 2 == 1) {
                    path += &format!("M{} {}h{SQUARE}v{SQUARE}h-{SQUARE}z", SQUARE * column, SQUARE * row);
                }
            }
            Ground::Plain => {
                path.extend((0..=columns).map(|column| format!("M{} 0V{}", SQUARE * column, SQUARE * rows)));
                path.extend((0..=rows).map(|row| format!("M0 {}H{}", SQUARE * row, SQUARE * columns)));
            }
            Ground::Lines { has_river, palaces } => {
                let [first, right, bottom] = [0, columns - 1, rows - 1].map(middle);
                path.extend((0..rows).map(|row| format!("M{first} {}H{right}", middle(row))));
                for column in 0..columns {
                    let is_cut = *has_river && (1..columns - 1).contains(&column);
                    let river = if is_cut { format!("V{}m0 {SQUARE}", middle(rows / 2 - 1)) } else { String::new() };
                    path += &format!("M{} {first}{river}V{bottom}", middle(column));
                }
                for &(column, row) in palaces {
                    let [left, top, right, bottom] = [column - 1, row - 1, column + 1, row + 1].map(middle);
                    path += &format!("M{left} {top} {right} {bottom}M{right} {top} {left} {bottom}");
                }
            }
        }
        path
    }
}

impl Diagram {
    fn size(&self) -> (usize, usize) {
        (self.ranks.first().map_or(0, Vec::len), self.ranks.len())
    }

    fn tiles(&self) -> impl Iterator<Item = (usize, usize, &Tile)> {
        self.ranks
            .iter()
            .enumerate()
            .flat_map(|(row, rank)| rank.iter().enumerate().map(move |(column, tile)| (column, row, tile)))
    }

    /// The board and the hands, without the words around them.
    pub fn board(&self) -> Markup {
        let (columns, rows) = self.size();
        let (width, height) = (SQUARE * columns, SQUARE * rows);
        let at = |column: usize, row: usize| format!("translate({} {})", middle(column), middle(row));
        html! {
            svg.board role="img" aria-label=(self.fen) viewBox=(format!("-{MARGIN} -1 {} {}", width + MARGIN + 1, height + MARGIN)) {
                rect.wood width=(width) height=(height) {}
                path class=(if self.ground == Ground::Chequered { "dark" } else { "lines" }) d=(self.ground.path(columns, rows)) {}
                @for (column, letter) in ('a'..).take(columns).enumerate() { text.edge x=(middle(column)) y=(height + 12) { (letter) } }
                @for row in 0..rows { text.edge x="-8" y=(middle(row) + 4) { (rows - row) } }
                @for (column, row, tile) in self.tiles().filter(|(.., tile)| !tile.occupant.is_empty() || tile.highlight != Highlight::None) {
                    g.white[tile.man.as_ref().is_some_and(|man| man.is_white)] transform=(at(column, row)) {
                        @match tile.highlight {
                            Highlight::None => {}
                            Highlight::Frame => rect.marked x="-19" y="-19" width="38" height="38" {},
                            Highlight::Step => circle.step r="6" {},
                            Highlight::Capture => path.capture d="M-7-7 7 7M7-7-7 7" {},
                            Highlight::Move => circle.move r="7" {},
                        }
                        @if let Some(man) = &tile.man {
                            (man.drawn())
                        } @else if !tile.occupant.is_empty() {
                            rect.wall x="-20" y="-20" width=(SQUARE) height=(SQUARE) {}
                        }
                    }
                }
            }
            @for hand in &self.hands { p.hand { (hand) } }
        }
    }
}

impl Render for Diagram {
    fn render(&self) -> Markup {
        html! {
            figure.diagram { figcaption { (self.caption) } (self.board()) p { (self.remark) } p.muted { (self.fen) } }
        }
    }
}
