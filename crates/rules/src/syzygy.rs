//! Syzygy tablebases, for standard chess.

use shakmaty::Chess;
use shakmaty::variant::VariantPosition;
use shakmaty_syzygy::{AmbiguousWdl, Tablebase};

use crate::board::{Board, Classic, Geometry};
use crate::{Move, Outcome, Position};

/// A position's value for the side to move, under the fifty-move rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wdl {
    Loss,
    Draw,
    Win,
}

/// The tables in some folders.
pub struct Tablebases {
    tables: Tablebase<Chess>,
    files: usize,
    /// The first failure of a table that was found, until someone asks for it.
    failure: std::sync::Mutex<Option<String>>,
}

/// More plies than any distance to a capture or pawn move.
const FAR: i32 = 10_000;

impl Tablebases {
    /// Opens the folders of a search path. Each folder or file that cannot be used adds a line to `problems`.
    pub fn open(search_path: &str, problems: &mut Vec<String>) -> Tablebases {
        let mut tables = Tablebase::new();
        let mut files = 0;
        for folder in std::env::split_paths(search_path) {
            let paths = match std::fs::read_dir(&folder) {
                Ok(entries) => entries.flatten().map(|entry| entry.path()),
                Err(error) => {
                    problems.push(format!("cannot read the Syzygy folder {}: {error}", folder.display()));
                    continue;
                }
            };
            for path in paths.filter(|path| path.extension().is_some_and(|end| end == "rtbw" || end == "rtbz")) {
                match tables.add_file(&path) {
                    Ok(()) => files += 1,
                    Err(error) => problems.push(format!("cannot use the Syzygy table {}: {error}", path.display())),
                }
            }
        }

        if files == 0 && problems.is_empty() {
            problems.push(format!("no Syzygy tables in {search_path}"));
        }

        Tablebases { tables, files, failure: None.into() }
    }

    /// How many table files were found.
    pub fn files(&self) -> usize {
        self.files
    }

    /// Whether a position is small and plain enough to look up.
    #[inline]
    pub fn may_cover(&self, position: &Position) -> bool {
        position.classic().is_some_and(|board| self.may_cover_board(board))
    }

    #[inline]
    fn may_cover_board<G: Geometry>(&self, board: &Board<G>) -> bool {
        board.all_pieces().count() <= self.tables.max_pieces()
            && board.castling.is_empty()
            && board.variant.is_orthodox()
    }

    /// A damaged table that a probe has met since the last call.
    pub fn take_failure(&self) -> Option<String> {
        self.failure.lock().ok()?.take()
    }

    fn probe<T, G: Geometry>(
        &self,
        board: &Board<G>,
        ask: impl Fn(&Chess) -> Result<T, shakmaty_syzygy::SyzygyError>,
    ) -> Option<T> {
        let VariantPosition::Chess(chess) =
            board.as_geometry::<Classic>().filter(|board| self.may_cover_board(board))?.in_shakmaty()?
        else {
            return None;
        };

        let error = match ask(&chess) {
            Ok(answer) => return Some(answer),
            Err(error) => error,
        };

        if matches!(error, shakmaty_syzygy::SyzygyError::ProbeFailed { .. }) {
            self.failure.lock().ok()?.get_or_insert_with(|| format!("a Syzygy table is damaged: {error}"));
        }

        None
    }

    /// The value of a position, taken as if a capture or pawn move had just been played.
    pub fn value_after_zeroing(&self, position: &Position) -> Option<Wdl> {
        self.value_of_board(position.classic()?)
    }

    pub fn value_of_board<G: Geometry>(&self, board: &Board<G>) -> Option<Wdl> {
        self.probe(board, |chess| self.tables.probe_wdl_after_zeroing(chess)).map(|wdl| match wdl {
            shakmaty_syzygy::Wdl::Win => Wdl::Win,
            shakmaty_syzygy::Wdl::Loss => Wdl::Loss,
            _ => Wdl::Draw,
        })
    }

    /// The result with best play, where the tables leave no doubt about it.
    pub fn outcome(&self, position: &Position) -> Option<Outcome> {
        let value = if position.halfmoves() == 0 {
            self.value_after_zeroing(position)?
        } else {
            match self.probe(position.classic()?, |chess| self.tables.probe_wdl(chess))? {
                AmbiguousWdl::Win => Wdl::Win,
                AmbiguousWdl::Loss => Wdl::Loss,
                AmbiguousWdl::MaybeWin | AmbiguousWdl::MaybeLoss => return None,
                _ => Wdl::Draw,
            }
        };

        Some(match value {
            Wdl::Win => Outcome::Win(position.turn()),
            Wdl::Loss => Outcome::Win(!position.turn()),
            Wdl::Draw => Outcome::Draw,
        })
    }

    /// The result with best play if there were no fifty-move rule.
    pub fn outcome_without_move_rule(&self, position: &Position) -> Option<Outcome> {
        let value = self.probe(position.classic()?, |chess| self.tables.probe_wdl_after_zeroing(chess))?;
        Some(match value {
            shakmaty_syzygy::Wdl::Win | shakmaty_syzygy::Wdl::CursedWin => Outcome::Win(position.turn()),
            shakmaty_syzygy::Wdl::Loss | shakmaty_syzygy::Wdl::BlessedLoss => Outcome::Win(!position.turn()),
            shakmaty_syzygy::Wdl::Draw => Outcome::Draw,
        })
    }

    /// A legal move's value, and a rank that is highest for the best moves: the quickest progress in a won position
    /// and the slowest in a lost one.
    pub fn rank_move(&self, position: &Position, m: Move) -> Option<(Wdl, i32)> {
        let next = position.after(m);
        match next.ending() {
            Some((Outcome::Win(_), _)) => return Some((Wdl::Win, FAR)),
            Some((Outcome::Draw, _)) => return Some((Wdl::Draw, 0)),
            None => {}
        }

        let reply = self.probe(next.classic()?, |chess| self.tables.probe_dtz(chess))?.ignore_rounding().0;
        // A capture or pawn move is progress in itself, and the count of the fifty-move rule starts again.
        let plies = if next.halfmoves() == 0 { 1 } else { reply.abs() + 1 };
        let in_time = reply.abs() + i32::from(next.halfmoves()) <= 100;
        Some(match reply.signum() {
            0 => (Wdl::Draw, 0),
            -1 if in_time => (Wdl::Win, FAR - plies),
            -1 => (Wdl::Draw, FAR / 2 - plies),
            _ if in_time => (Wdl::Loss, plies - FAR),
            _ => (Wdl::Draw, plies - FAR / 2),
        })
    }
}
