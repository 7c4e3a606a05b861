//! Why a player loses a match: its results by colour and opening, how both sides thought, and where games turned.

mod comment;
mod sections;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use assay_common::text;
use assay_pgn::{self as pgn, RawGame, tags};
use assay_rules::{Color, Outcome, Position};
use comment::Comment;
pub use sections::sections;
use serde::Serialize;

use crate::model::Record;

/// The most games that are looked into for one player, and the most that are read.
const MAX_GAMES: u64 = 10_000;
const MAX_GAMES_READ: u64 = 200_000;
/// The openings that are listed from each end, and the turns.
const LISTED: usize = 8;
/// A score has turned once it stays this many pawns on the winner's side.
const TURNED: f64 = 1.0;
/// The plies that name an opening which is not marked as book.
const OPENING_PLIES: usize = 4;
const PHASES: [&str; 3] = ["opening", "middlegame", "endgame"];
/// The opening's last move, and the share of the usual pieces with which the endgame begins.
const OPENING_MOVES: u32 = 15;
const ENDGAME_SHARE: f64 = 0.5;

#[derive(Default, Serialize)]
struct Opening {
    opening: String,
    #[serde(flatten)]
    record: Record,
}

/// The games that were decided in one phase, or drawn in it.
#[derive(Default, Serialize)]
struct Phase {
    phase: &'static str,
    #[serde(flatten)]
    record: Record,
}

/// How one side used its time. A figure is `null` if the comments do not give it.
#[derive(Default, Serialize)]
struct Thinking {
    moves: u64,
    mean_seconds: Option<f64>,
    most_seconds: Option<f64>,
    mean_depth: Option<f64>,
    nodes_per_second: Option<f64>,
    #[serde(skip)]
    sums: Sums,
}

/// Each sum with what it is divided by.
#[derive(Default)]
struct Sums {
    seconds: (f64, f64),
    depth: (f64, f64),
    nodes: (f64, f64),
}

/// A game that the player lost, by the moves at which the scores went against it for good.
#[derive(Serialize)]
struct Turn {
    /// Its place in the file, from 1.
    game: u64,
    /// The player's last move before either score turned, and the position that it was played in.
    played: String,
    fen: String,
    /// The player's own score at that move and at its next, in pawns.
    score_before: f64,
    score_after: f64,
    /// The numbers of the moves at which its own score turned, and its opponent's.
    own_move: u32,
    opponents_move: u32,
}

/// The decisive games of one kind in which both scores turned.
#[derive(Default, Serialize)]
struct Turning {
    games: u64,
    /// The mean numbers of the moves at which the player's score turned, and its opponent's.
    own_move: f64,
    opponents_move: f64,
}

/// One player's games against its opponents.
#[derive(Default, Serialize)]
pub struct MatchDetails {
    player: String,
    opponent: String,
    games: u64,
    as_white: Record,
    as_black: Record,
    /// The worst and the best.
    openings: Vec<Opening>,
    phases: Vec<Phase>,
    thinking: Thinking,
    opponents_thinking: Thinking,
    losses: Turning,
    wins: Turning,
    /// Its losses with the steepest falls.
    turns: Vec<Turn>,
    #[serde(skip)]
    by_colour: [[u64; 3]; 2],
    #[serde(skip)]
    by_phase: [[u64; 3]; 3],
    #[serde(skip)]
    by_opening: BTreeMap<String, [u64; 3]>,
}

impl Thinking {
    fn add(&mut self, comment: &Comment) {
        let add = |sum: &mut (f64, f64), more: Option<(f64, f64)>| {
            *sum = more.map_or(*sum, |more| (sum.0 + more.0, sum.1 + more.1))
        };
        add(&mut self.sums.seconds, comment.seconds.zip(Some(1.0)));
        add(&mut self.sums.depth, comment.depth.zip(Some(1.0)));
        add(&mut self.sums.nodes, comment.nodes.zip(comment.seconds));

        let mean = |(sum, count): (f64, f64)| (count > 0.0).then(|| sum / count);
        self.moves += u64::from(comment.seconds.or(comment.depth).is_some());
        self.most_seconds = self.most_seconds.into_iter().chain(comment.seconds).reduce(f64::max);
        self.mean_seconds = mean(self.sums.seconds);
        self.mean_depth = mean(self.sums.depth);
        self.nodes_per_second = mean(self.sums.nodes);
    }
}

impl Turning {
    fn add(&mut self, [own, opponents]: [u32; 2]) {
        self.games += 1;
        self.own_move += (f64::from(own) - self.own_move) / self.games as f64;
        self.opponents_move += (f64::from(opponents) - self.opponents_move) / self.games as f64;
    }
}

/// A game with what its comments say.
struct Annotated<'a> {
    raw: &'a RawGame<'a>,
    place: u64,
    outcome: Outcome,
    comments: Vec<Comment>,
    /// The plies before the first move, counted from White's first in a game from the usual start.
    plies_before: usize,
}

impl<'a> Annotated<'a> {
    fn new(raw: &'a RawGame<'a>, place: u64, outcome: Outcome) -> Annotated<'a> {
        let fen = raw.tag("FEN").unwrap_or_default();
        let number = fen.rsplit(' ').next().and_then(|word| word.parse::<u16>().ok()).unwrap_or(1).max(1);
        let plies_before = 2 * usize::from(number - 1) + usize::from(fen.contains(" b "));
        Annotated {
            comments: raw.comments().iter().map(|text| Comment::read(text)).collect(),
            raw,
            place,
            outcome,
            plies_before,
        }
    }

    /// The plies of a side's moves.
    fn plies_of(&self, side: Color) -> impl DoubleEndedIterator<Item = usize> + use<> {
        ((self.plies_before + usize::from(side.is_black())) % 2..self.comments.len()).step_by(2)
    }

    fn move_number(&self, ply: usize) -> u32 {
        ((self.plies_before + ply) / 2 + 1) as u32
    }

    /// The ply from which a side's score stayed on the winner's side.
    fn turning_ply(&self, side: Color, winner: Color) -> Option<usize> {
        let sign = if side == winner { 1.0 } else { -1.0 };
        let scored = self.plies_of(side).rev().filter_map(|ply| Some((ply, self.comments[ply].score?)));
        scored.take_while(|(_, score)| sign * score >= TURNED).last().map(|(ply, _)| ply)
    }

    /// The place in [`PHASES`] of the position in which the winner's score turned for good, or else of the last.
    fn deciding_phase(&self) -> Option<usize> {
        let turn = if let Outcome::Win(winner) = self.outcome { self.turning_ply(winner, winner) } else { None };
        let ply = turn.unwrap_or(self.comments.len());
        let variant = self.raw.variant().ok()?;
        let pieces = self.raw.replay(variant, ply).ok()?.position().pieces_on_board();

        let is_endgame = pieces as f64 <= ENDGAME_SHARE * Position::start(variant).pieces_on_board() as f64;
        Some(if is_endgame { 2 } else { usize::from(self.move_number(ply) > OPENING_MOVES) })
    }

    /// Its `Opening` tag, or else its start position and book moves.
    fn opening(&self) -> String {
        if let Some(name) = self.raw.tag("Opening").filter(|name| !["", "?"].contains(&&**name)) {
            return text::one_line(&name);
        }

        let fen = self.raw.tag("FEN");
        let book = self.comments.iter().take_while(|comment| comment.is_book).count();
        let plies = if book > 0 || fen.is_some() { book } else { OPENING_PLIES };
        let game = self.raw.variant().ok().and_then(|variant| self.raw.replay(variant, plies).ok());
        let moves = game.iter().flat_map(|game| game.steps()).map(|(position, m)| position.san(m).to_string());
        text::one_line(&Vec::from_iter(fen.map(String::from).into_iter().chain(moves)).join(" "))
    }
}

impl MatchDetails {
    pub fn new(player: &str, opponent: &str) -> MatchDetails {
        MatchDetails { player: player.into(), opponent: opponent.into(), ..MatchDetails::default() }
    }

    fn add(&mut self, game: &Annotated, side: Color) {
        let points = usize::from(game.outcome.half_points(side));
        self.games += 1;
        self.by_colour[side as usize][points] += 1;
        self.by_opening.entry(game.opening()).or_default()[points] += 1;
        if let Some(phase) = game.deciding_phase() {
            self.by_phase[phase][points] += 1;
        }
        for ply in game.plies_of(side) {
            self.thinking.add(&game.comments[ply]);
        }
        for ply in game.plies_of(!side) {
            self.opponents_thinking.add(&game.comments[ply]);
        }

        let Outcome::Win(winner) = game.outcome else { return };
        let Some((own, opponents)) = game.turning_ply(side, winner).zip(game.turning_ply(!side, winner)) else {
            return;
        };
        let moves = [own, opponents].map(|ply| game.move_number(ply));
        if winner == side {
            self.wins.add(moves);
        } else {
            self.losses.add(moves);
            self.note_turn(game, side, own.min(opponents), moves);
        }
    }

    /// Lists a loss if its fall is among the steepest. `first` is the ply at which the first score turned.
    fn note_turn(
        &mut self,
        game: &Annotated,
        side: Color,
        first: usize,
        [own_move, opponents_move]: [u32; 2],
    ) -> Option<()> {
        let ply = game.plies_of(side).rfind(|&ply| ply < first)?;
        let score_before = game.comments[ply].score?;
        let score_after = game.comments.get(ply + 2)?.score?;
        let place =
            self.turns.partition_point(|turn| turn.score_before - turn.score_after >= score_before - score_after);
        if place >= LISTED {
            return None;
        }

        let (position, m) = game.raw.replay(game.raw.variant().ok()?, ply + 1).ok()?.steps().nth(ply)?;
        let played = format!("{}{} {}", game.move_number(ply), side.fold_wb(".", "..."), position.san(m));
        let turn =
            Turn { game: game.place, played, fen: position.fen(), score_before, score_after, own_move, opponents_move };
        self.turns.insert(place, turn);
        self.turns.truncate(LISTED);
        Some(())
    }

    fn finish(&mut self) {
        [self.as_black, self.as_white] = self.by_colour.map(Record::from);
        let phases =
            PHASES.into_iter().zip(self.by_phase).map(|(phase, results)| Phase { phase, record: results.into() });
        self.phases = phases.filter(|phase| phase.record.games > 0).collect();

        // By how many deviations an opening's score is off even.
        let excess = |opening: &Opening| (opening.record.score_rate - 0.5) * (opening.record.games as f64).sqrt();
        let all = std::mem::take(&mut self.by_opening).into_iter();
        self.openings = all.map(|(opening, results)| Opening { opening, record: results.into() }).collect();
        self.openings.sort_by(|a, b| excess(a).total_cmp(&excess(b)));
        if self.openings.len() > 2 * LISTED {
            self.openings.drain(LISTED..self.openings.len() - LISTED);
        }
    }

    /// Fills in some players' details from files. `side_of` says which side a player, by its place, has in a game.
    pub fn read(
        mut all: Vec<MatchDetails>,
        files: &[PathBuf],
        side_of: impl Fn(usize, &RawGame) -> Option<Color>,
    ) -> Result<Vec<MatchDetails>> {
        let mut read = 0;
        for path in files {
            let mut place = 0;
            let take = |raw: &RawGame, _: &[u8], _: u64| {
                place += 1;
                read += 1;
                let open = all.iter_mut().enumerate().filter(|(_, details)| details.games < MAX_GAMES);
                let mut players = open.filter_map(|(index, details)| Some((details, side_of(index, raw)?))).peekable();
                if let (Some(_), None, Ok(Some(outcome))) = (players.peek(), raw.problem(), raw.result()) {
                    let game = Annotated::new(raw, place, outcome);
                    for (details, side) in players {
                        details.add(&game, side);
                    }
                }
                anyhow::Ok(read < MAX_GAMES_READ && all.iter().any(|details| details.games < MAX_GAMES))
            };
            pgn::each_game(pgn::open(path)?, take).with_context(|| format!("cannot read {}", path.display()))?;
        }

        all.retain(|details| details.games > 0);
        all.iter_mut().for_each(MatchDetails::finish);
        Ok(all)
    }
}

/// A game that an engine's fault decided.
#[derive(Clone, Default, Serialize)]
pub struct Fault {
    /// Its place in its file, from 1.
    pub(crate) game: u64,
    pub(crate) white: String,
    pub(crate) black: String,
    pub(crate) termination: String,
    /// How the engine's process ended, and the last lines of its standard error.
    pub(crate) last_words: String,
    /// A shell command that puts the same position to it.
    pub(crate) replay: String,
}

impl Fault {
    /// The most that a report lists.
    pub(crate) const LISTED: usize = 10;

    /// The first few in a file of ours.
    pub fn read(path: &std::path::Path) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        let mut game = 0;
        let take = |raw: &RawGame, _: &[u8], _: u64| {
            game += 1;
            let tag = |name: &str| text::one_line(&raw.tag(name).unwrap_or_default());
            if raw.tag(tags::ENDING).is_some_and(|ending| tags::is_fault(&ending)) {
                let [white, black, termination, last_words, replay] =
                    ["White", "Black", tags::ENDING, tags::FAULT, tags::REPLAY].map(tag);
                faults.push(Fault { game, white, black, termination, last_words, replay });
            }
            anyhow::Ok(faults.len() < Fault::LISTED)
        };
        pgn::each_game(pgn::open(path)?, take).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(faults)
    }
}
