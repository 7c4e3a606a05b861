//! Betza's notation for the moves of a piece, as Fairy-Stockfish reads it.

use std::iter::Peekable;
use std::str::Chars;

const MAX_BYTES: usize = 100;

/// How a stride treats the pieces in its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gait {
    /// Once, over anything.
    Leap,
    /// Once, if the squares on the way are empty.
    Lame,
    /// Again and again, up to the first piece.
    Ride,
    /// Like a ride, but only behind one piece.
    Hop,
    /// To the square right behind the first piece.
    Grasshop,
}

/// One direction in which a piece goes, as White sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    pub across: i8,
    pub up: i8,
    pub gait: Gait,
    /// The most times that a rider or hopper repeats it.
    pub range: u8,
    /// Whether it may end on an empty square.
    pub moves: bool,
    pub captures: bool,
    /// Whether it is allowed only from where pawns step twice.
    pub is_initial: bool,
}

impl super::PieceType {
    /// What its notation comes to.
    pub fn strides(&self) -> Vec<Stride> {
        parse_betza(self.betza).expect("a piece's notation is checked when its line is read")
    }
}

/// The small letters before an atom.
#[derive(Default, PartialEq)]
struct Modifiers {
    /// `m`, `c`, `e`, `i`, `n`, `p` and `g`.
    flags: String,
    /// A single letter stands twice.
    directions: Vec<[char; 2]>,
}

/// The long and the short side of each leap of an atom, and whether the atom rides by itself.
fn atom(letter: char) -> Option<(&'static [[i8; 2]], bool)> {
    let leaps: &[[i8; 2]] = match letter {
        'W' | 'R' => &[[1, 0]],
        'F' | 'B' => &[[1, 1]],
        'K' | 'Q' => &[[1, 0], [1, 1]],
        'D' => &[[2, 0]],
        'N' => &[[2, 1]],
        'A' => &[[2, 2]],
        'H' => &[[3, 0]],
        'C' | 'L' => &[[3, 1]],
        'Z' | 'J' => &[[3, 2]],
        'G' => &[[3, 3]],
        _ => return None,
    };
    Some((leaps, "RBQ".contains(letter)))
}

/// The headings clockwise, each with its step across and up.
const HEADINGS: [(char, [i8; 2]); 4] = [('f', [0, 1]), ('r', [1, 0]), ('b', [0, -1]), ('l', [-1, 0])];

/// Whether a pair of direction letters means the leap that goes mainly one way and bends to another.
fn selects(pair: [char; 2], main: char, bend: char, is_clockwise: bool) -> bool {
    let covers = |letter: char| letter == main || letter == if "fb".contains(main) { 'v' } else { 's' };
    match pair {
        ['h', 'r'] => is_clockwise,
        ['h', 'l'] => !is_clockwise,
        [half, 'h'] => half == main || half == bend,
        [first, second] if first == second => covers(first),
        [first, second] => first == bend && covers(second),
    }
}

impl Modifiers {
    fn read_direction(&mut self, letter: char, rest: &mut Peekable<Chars>) {
        let is_vertical = |letter: char| "fbvh".contains(letter);
        let is_horizontal = |letter: char| "lrsh".contains(letter);
        let pairs_with = |&next: &char| {
            next == letter
                || (is_vertical(letter) && is_horizontal(next))
                || (is_horizontal(letter) && is_vertical(next))
        };
        self.directions.push([letter, rest.next_if(pairs_with).unwrap_or(letter)]);
    }

    /// The steps across and up of the leaps that the directions leave.
    fn steps(&self, leaps: &[[i8; 2]]) -> Vec<[i8; 2]> {
        // Straight leaps have no bend, so there `fs` means forward and sideways.
        let pairs: Vec<[char; 2]> = match leaps {
            [[_, 0]] => self.directions.iter().flatten().map(|&letter| [letter; 2]).collect(),
            _ => self.directions.clone(),
        };

        let mut steps = Vec::new();
        for &[long, short] in leaps {
            for (index, turn) in (0..4).flat_map(|index| [(index, 1), (index, 3)]) {
                let (main, ahead) = HEADINGS[index];
                let (bend, aside) = HEADINGS[(index + turn) % 4];
                let step = [0, 1].map(|axis| long * ahead[axis] + short * aside[axis]);
                let is_meant = pairs.is_empty() || pairs.iter().any(|&pair| selects(pair, main, bend, turn == 1));
                if is_meant && !steps.contains(&step) {
                    steps.push(step);
                }
            }
        }
        steps
    }

    /// The strides of the atom that these modifiers stand before. A range of 0 has no limit.
    fn strides(&self, letter: char, leaps: &[[i8; 2]], range: Option<u8>) -> Result<Vec<Stride>, BetzaError> {
        let has = |flag: char| self.flags.contains(flag);
        let gait = match (has('p') || has('g'), range) {
            (true, _) | (_, Some(_)) if has('n') => return Err(BetzaError::LameRider(letter)),
            (true, Some(1)) => Gait::Grasshop,
            (true, None | Some(0)) if has('g') => Gait::Grasshop,
            (true, _) => Gait::Hop,
            (false, Some(_)) => Gait::Ride,
            (false, None) if has('n') => Gait::Lame,
            (false, None) => Gait::Leap,
        };

        let moves = has('m') || !has('c');
        if has('i') && !moves {
            return Err(BetzaError::InitialCapture);
        }

        let captures = (has('c') || !has('m')) && !has('i');
        let range = range.filter(|&range| range > 0 && gait != Gait::Grasshop).unwrap_or(u8::MAX);
        let stride = |[across, up]: [i8; 2]| Stride { across, up, gait, range, moves, captures, is_initial: has('i') };
        let strides: Vec<Stride> = self.steps(leaps).into_iter().map(stride).collect();
        if strides.is_empty() { Err(BetzaError::NoMove(letter)) } else { Ok(strides) }
    }
}

/// What is wrong with a piece's notation.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BetzaError {
    #[error("it may have {MAX_BYTES} characters")]
    TooLong,
    #[error("'{0}' is neither a modifier nor an atom")]
    Unknown(char),
    #[error("n is for leapers, and this {0} is none")]
    LameRider(char),
    #[error("an initial move cannot be a capture")]
    InitialCapture,
    #[error("its directions leave {0} no move")]
    NoMove(char),
    #[error("its last modifiers have no atom")]
    NoAtom,
}

pub(crate) fn parse_betza(betza: &str) -> Result<Vec<Stride>, BetzaError> {
    if betza.len() > MAX_BYTES {
        return Err(BetzaError::TooLong);
    }

    let mut strides = Vec::new();
    let mut modifiers = Modifiers::default();
    let mut rest = betza.chars().peekable();
    while let Some(letter) = rest.next() {
        if "mceinpg".contains(letter) {
            modifiers.flags.push(letter);
        } else if "fbvlrsh".contains(letter) {
            modifiers.read_direction(letter, &mut rest);
        } else {
            let (leaps, rides) = atom(letter).ok_or(BetzaError::Unknown(letter))?;
            let repeat = rest.next_if(|&next| next == letter || next.is_ascii_digit());
            let range = repeat.map(|mark| mark.to_digit(10).unwrap_or(0) as u8).or(rides.then_some(0));
            for stride in std::mem::take(&mut modifiers).strides(letter, leaps, range)? {
                if !strides.contains(&stride) {
                    strides.push(stride);
                }
            }
        }
    }

    if modifiers == Modifiers::default() { Ok(strides) } else { Err(BetzaError::NoAtom) }
}
