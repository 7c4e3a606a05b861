//! The ways in which players and programs write moves and positions, beyond SAN and FEN.
//!
//! Most texts show by their form what they are, and [`Position::parse_move`] reads them all. Two things cannot be seen in one move:
//! whether a trailing `+` promotes, and whether ten ranks count from 0. They are a [`Spelling`], which a whole game settles.

mod dialect;
mod sfen;
mod shogi;
mod wxf;

pub use dialect::Dialect;
pub(crate) use sfen::fen_of_sfen;

use crate::fairy::MAX_RANKS;
use crate::{Game, Move, MoveError, Position, Tradition, Variant, with_board};

/// A way to write moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveFormat {
    /// As Fairy-Stockfish and pychess write it: `Bxh8=H`, `Che3`.
    San,
    /// UCI's: `b2h8+`, `h3e3`.
    Coordinates,
    /// As CuteChess and WinBoard write shogi: `Bxh8+`, `+Bh7`.
    SanWithPlus,
    /// `8h2b+`, `P*5e`.
    Usi,
    /// Hodges's: `Bx2b+`, `G6i-5h`.
    Western,
    /// The same with numbers: `Bx22+`.
    WesternNumbers,
    /// As WinBoard writes a board of ten ranks: `Che2`.
    SanFromZero,
    /// `h2e2`.
    Ucci,
    /// `H2-E2`.
    Iccs,
    /// `C2=5`.
    Wxf,
}

/// What a move's text leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// Ranks count from 1, and in SAN a `+` is a check.
    Usual,
    PlusPromotes,
    RanksFromZero,
}

impl Spelling {
    /// Those that a variant's games come in.
    pub fn all_of(variant: &Variant) -> Vec<Spelling> {
        let turns = variant.pieces().any(|piece| variant.promoted_form(piece.kind).is_some());
        let others = [(turns, Spelling::PlusPromotes), (variant.shape.ranks == MAX_RANKS, Spelling::RanksFromZero)];
        [Spelling::Usual].into_iter().chain(others.into_iter().filter(|other| other.0).map(|other| other.1)).collect()
    }

    fn in_words(self) -> &'static str {
        match self {
            Spelling::Usual => "as Fairy-Stockfish writes it",
            Spelling::PlusPromotes => "if a + promotes",
            Spelling::RanksFromZero => "if the ranks count from 0",
        }
    }
}

impl MoveFormat {
    /// Those that suit a variant.
    pub fn all_of(variant: &Variant) -> Vec<MoveFormat> {
        use MoveFormat::*;
        let spellings = Spelling::all_of(variant);
        let mut all = vec![San, Coordinates];
        if spellings.contains(&Spelling::PlusPromotes) {
            all.push(SanWithPlus);
        }
        if shogi::suits(variant) {
            all.extend([Usi, Western, WesternNumbers]);
        }
        if spellings.contains(&Spelling::RanksFromZero) {
            all.extend([SanFromZero, Ucci]);
            all.extend(wxf::suits(variant).then_some(Iccs));
        }
        all.extend(wxf::suits(variant).then_some(Wxf));
        all
    }

    /// The one that a variant's own players use.
    pub fn native(variant: &Variant) -> MoveFormat {
        match variant.tradition() {
            Tradition::Shogi if shogi::suits(variant) => MoveFormat::Western,
            Tradition::Xiangqi if wxf::suits(variant) => MoveFormat::Wxf,
            _ => MoveFormat::San,
        }
    }

    /// The one that writes most moves of a game as they are written.
    pub fn of_game(game: &Game, words: &[impl AsRef<[u8]>]) -> MoveFormat {
        let matches = |format: &MoveFormat| {
            let steps = game.steps().zip(words);
            steps
                .filter(|((position, m), word)| word.as_ref().starts_with(position.write_move(*m, *format).as_bytes()))
                .count()
        };
        MoveFormat::all_of(game.start().variant()).into_iter().rev().max_by_key(matches).unwrap_or(MoveFormat::San)
    }

    pub fn spelling(self) -> Spelling {
        match self {
            MoveFormat::SanWithPlus => Spelling::PlusPromotes,
            MoveFormat::SanFromZero | MoveFormat::Ucci | MoveFormat::Iccs => Spelling::RanksFromZero,
            _ => Spelling::Usual,
        }
    }
}

/// A game's moves that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{error} at {}'s move {}", .game.position().turn(), .game.position().fullmoves())]
pub struct Misreading {
    /// The moves before that.
    pub game: Box<Game>,
    pub error: MoveError,
}

impl Position {
    /// A legal move in a format that suits the variant.
    pub fn write_move(&self, m: Move, format: MoveFormat) -> String {
        let variant = self.variant();
        let coordinates = m.uci(self.needs_chess960());
        match format {
            _ if m == Move::PASS => self.san(m).to_string(),
            MoveFormat::San => self.san(m).to_string(),
            MoveFormat::Coordinates => coordinates.to_string(),
            MoveFormat::SanWithPlus => shogi::san_with_plus(self, m),
            MoveFormat::Usi => shogi::usi(variant, m),
            MoveFormat::Western | MoveFormat::WesternNumbers => {
                shogi::western(self, m, format == MoveFormat::WesternNumbers)
            }
            MoveFormat::SanFromZero => variant.move_for_xboard(&self.san(m)).into(),
            MoveFormat::Ucci => variant.move_for_xboard(&coordinates).into(),
            MoveFormat::Iccs => {
                let squares = variant.move_for_xboard(&coordinates).to_uppercase();
                format!("{}-{}", &squares[..2], &squares[2..])
            }
            MoveFormat::Wxf => wxf::write(self, m),
        }
    }

    fn parse_plainly(&self, text: &str) -> Result<Move, MoveError> {
        with_board!(self, |board| board.parse_move(text.as_bytes()))
    }

    /// Reads a move under fairy rules, in any format of one spelling.
    pub(crate) fn parse_fairy(&self, text: &str, spelling: Spelling) -> Result<Move, MoveError> {
        let variant = self.variant();
        let bare = text.trim().trim_end_matches(['!', '?', '#']);
        let pass = with_board!(self, |board| board.fairy().and_then(|board| board.pass()));
        if let Some(pass) =
            pass.filter(|_| ["pass", "--", "0000", "@@@@"].iter().any(|word| bare.eq_ignore_ascii_case(word)))
        {
            return self.only(text, Some(pass).filter(|m| self.legal_moves().contains(m)));
        } else if let Some(moves) = shogi::read_western(self, bare).or_else(|| wxf::read(self, bare)) {
            return self.only(text, moves);
        }

        let plainly = match spelling {
            Spelling::RanksFromZero => {
                let is_iccs = matches!(
                    bare.as_bytes(),
                    [b'A'..=b'L', b'0'..=b'9', b'-', b'A'..=b'L', b'0'..=b'9']
                        | [b'A'..=b'L', b'0'..=b'9', b'A'..=b'L', b'0'..=b'9']
                );
                let small = if is_iccs { bare.to_lowercase() } else { bare.to_owned() };
                self.parse_plainly(&variant.move_of_xboard(&small)).map_err(|error| error.about(text))
            }
            _ => self.parse_plainly(text),
        };
        shogi::heed_plus(self, bare, spelling, plainly)
    }

    /// The move that a text means, if just one fits it.
    fn only(&self, text: &str, fitting: impl IntoIterator<Item = Move>) -> Result<Move, MoveError> {
        match Vec::from_iter(fitting)[..] {
            [only] => Ok(only),
            ref others => Err(with_board!(self, |board| MoveError::of(board, text.as_bytes(), true, others))),
        }
    }

    /// Reads a move whose spelling is known.
    pub fn parse_spelled(&self, text: impl AsRef<[u8]>, spelling: Spelling) -> Result<Move, MoveError> {
        match self.classic() {
            Some(board) => board.parse_move(text.as_ref()),
            None => self.parse_fairy(&assay_common::text::decode(text.as_ref()), spelling),
        }
    }

    /// Reads what a person has typed before a board whose ranks count from 1. A `+` may be a check or a promotion.
    pub fn parse_typed(&self, text: &str) -> Result<Move, MoveError> {
        let usual = self.parse_move(text);
        match (usual, self.parse_spelled(text, Spelling::PlusPromotes)) {
            (Ok(check), Ok(promotion)) if check != promotion => {
                let declined = format!("{}=", self.san(check).trim_end_matches(['+', '#']));
                Err(MoveError::Ambiguous(text.trim().into(), vec![self.san(promotion).to_string(), declined]))
            }
            (Err(_), Ok(m)) | (Ok(m), _) => Ok(m),
            (Err(error), Err(_))
                if text.trim().starts_with(char::is_uppercase)
                    && text.contains('-')
                    && !text.contains(char::is_lowercase) =>
            {
                self.parse_spelled(text, Spelling::RanksFromZero).map_err(|_| error)
            }
            (Err(error), Err(_)) => Err(error),
        }
    }
}

impl Game {
    /// Plays as many of some moves as can be read.
    fn read_spelled(start: Position, words: &[&[u8]], spelling: Spelling) -> (Game, Option<MoveError>) {
        let mut game = Game::new(start);
        for &word in words {
            let position = game.position();
            let is_null = matches!(word, b"--" | b"Z0" | b"0000") && position.is_safe(Move::PASS);
            match position.parse_spelled(word, spelling) {
                Ok(m) => game.play(m),
                Err(_) if is_null => game.play(Move::PASS),
                Err(error) => return (game, Some(error)),
            }
        }
        (game, None)
    }

    /// The first `most` of a game's moves, in whichever of some spellings they make sense. If two give different games, it is
    /// refused.
    pub fn read(start: Position, words: &[&[u8]], spellings: &[Spelling], most: usize) -> Result<Game, Misreading> {
        let words = if spellings.len() > 1 { words } else { &words[..words.len().min(most)] };
        let mut readings =
            Vec::from_iter(spellings.iter().map(|&spelling| (Game::read_spelled(start, words, spelling), spelling)));
        let furthest = readings.iter().map(|((game, _), _)| game.moves().len()).max().unwrap_or(0);
        readings.retain(|((game, _), _)| game.moves().len() == furthest);

        let ((mut game, error), spelling) = readings.remove(0);
        if let Some(error) = error.filter(|_| furthest < most) {
            return Err(Misreading { game: game.into(), error });
        }

        for ((other, _), other_spelling) in &readings {
            let Some(ply) = (0..furthest.min(most)).find(|&ply| game.moves()[ply] != other.moves()[ply]) else {
                continue;
            };
            let meanings = [(game.moves()[ply], spelling), (other.moves()[ply], *other_spelling)];
            game.truncate(ply);
            let meanings = meanings.map(|(m, spelling)| format!("{} {}", game.position().san(m), spelling.in_words()));
            let error = MoveError::Ambiguous(assay_common::text::decode(words[ply]).into(), meanings.into());
            return Err(Misreading { game: game.into(), error });
        }

        if furthest > most {
            game.truncate(most);
        }
        Ok(game)
    }
}
