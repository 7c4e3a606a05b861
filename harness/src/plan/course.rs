//! How a game went, for the plans that ask more than who won.

use assay_pgn::{RawGame, score_of_comment, tags};
use assay_rules::{Color, Game, Move, Position};

use crate::game::search_info::{Judgement, Score};

/// A side leads from the move at which its score reaches so many centipawns, until the other's does.
pub const LEAD: i32 = 100;

#[derive(Debug)]
pub struct Course {
    pub plies: usize,
    /// The mean number of legal moves.
    pub legal_moves: f64,
    /// `None` without scores.
    pub lead_changes: Option<u32>,
    /// An unbiased guess at the mean number of good moves in the opening, if it was judged.
    pub good_moves: Option<f64>,
    /// The key of the position after the opening.
    pub opening_key: u64,
    /// For a probe: its opening, and what the engine made of that.
    pub probe: Option<Box<(Game, Judgement)>>,
}

impl PartialEq for Course {
    fn eq(&self, other: &Course) -> bool {
        (self.plies, self.opening_key) == (other.plies, other.opening_key)
    }
}

/// White's score in the comment on a move. Mates are counted in plies there.
fn score(comment: &str, mover: Color) -> Option<Score> {
    let centipawns = score_of_comment(comment, mover)?;
    let mate = comment.split('/').next()?.split_once('M').and_then(|(_, plies)| plies.parse::<i32>().ok());
    Some(mate.map_or(Score::Centipawns(centipawns), |plies| Score::Mate(centipawns.signum() * ((plies + 1) / 2))))
}

fn lead_changes(scores: &[Option<Score>]) -> Option<u32> {
    let mut known = scores.iter().flatten().map(|score| score.centipawns()).peekable();
    known.peek()?;

    let mut leaders = Vec::from_iter(known.filter(|score| score.abs() >= LEAD).map(i32::signum));
    leaders.dedup();
    Some(leaders.len().saturating_sub(1) as u32)
}

fn mean(values: impl ExactSizeIterator<Item = usize>) -> Option<f64> {
    let count = values.len();
    (count > 0).then(|| values.sum::<usize>() as f64 / count as f64)
}

impl Course {
    /// Reads it from the text of a game whose opening was explored.
    pub fn of(raw: &RawGame) -> Option<Course> {
        let tries = raw.tag(tags::TRIES)?;
        let mut game = raw.replay(raw.variant().ok()?, usize::MAX).ok()?;
        let steps: Vec<(Position, Move)> = game.steps().collect();
        let comments = raw.comments();
        let book_plies = comments.iter().take_while(|comment| comment.starts_with("book")).count();

        let choices = Vec::from_iter(steps.iter().map(|(position, _)| position.legal_moves().len()));
        let scores = Vec::from_iter(comments.iter().zip(&steps).map(|(comment, step)| score(comment, step.0.turn())));
        // The judged plies are the opening's last. A random move is good as often as good moves are common.
        let judged = tries.bytes().rev().zip(choices[..book_plies].iter().rev());
        let good_moves = mean(judged.map(|(first_try, &choices)| if first_try == b'1' { choices } else { 0 }));

        game.truncate(book_plies);
        let opening_key = game.position().key();
        let first = steps.get(book_plies).map(|&(_, best)| Judgement { best, score: scores[book_plies] });
        let is_probe = raw.tag(tags::ENDING).is_some_and(|ending| ending == tags::PROBE);

        Some(Course {
            plies: steps.len(),
            legal_moves: mean(choices.into_iter())?,
            lead_changes: lead_changes(&scores),
            probe: first.filter(|_| is_probe).map(|judgement| Box::new((game, judgement))),
            good_moves,
            opening_key,
        })
    }
}

#[test]
fn a_course_is_read_from_a_games_text() {
    let text =
        "[AssayTries \"10\"]\n\n1. f3 {book} e5 {book} 2. g4 {+1.50/1 0.001s, n=9} Qh4# {+M1/1, Black mates} 0-1";
    let mut games = assay_pgn::Games::new(text.as_bytes());
    let course = Course::of(games.next_game().unwrap()).unwrap();

    assert_eq!((course.plies, course.lead_changes, course.good_moves), (4, Some(1), Some(10.0)));
    assert_eq!(course.legal_moves, (20.0 + 20.0 + 19.0 + 30.0) / 4.0);
    assert_eq!(score("-M4/7", Color::Black), Some(Score::Mate(2)));
    assert_eq!(score("+M3/7", Color::Black), Some(Score::Mate(-2)));
}
