//! The best first moves and replies. A long search ranks them, and games say how they score.

use assay_common::Rng;
use assay_harness::game::clock::Limits;
use assay_harness::game::search_info::{Judgement, Score};
use assay_harness::plan::{Batch, Exploration, Halt, Player, Rounds};
use assay_rules::{Color, Game, Move, Position};
use assay_stats::Mean;

use super::{Level, Study, Subject, strengths};

/// The search that ranks moves is so many doublings above the study's limit.
const SEARCH_DOUBLINGS: i32 = 6;
/// So many of the first moves get so many replies.
const ANSWERED: usize = 2;
const REPLIES: usize = 3;
const MAIN_LINE_PLIES: usize = 8;
/// Each line has this part of a strength's games.
const GAMES_DIVISOR: u64 = 3;

/// A first move, or one with a reply.
pub struct Line {
    pub game: Game,
    /// White's, by the long search.
    pub evaluation: Option<Score>,
    pub games: u64,
    pub white_score: Option<Mean>,
}

pub struct OpeningTheory {
    /// The limits of the long search, and of the games.
    pub search: String,
    pub strength: String,
    /// The best first, by the search.
    pub first_moves: Vec<Line>,
    pub replies: Vec<Line>,
    pub main_line: Game,
}

impl OpeningTheory {
    pub fn games(&self) -> u64 {
        self.first_moves.iter().chain(&self.replies).map(|line| line.games).sum()
    }

    /// The first move that scores clearly better than each of the others.
    pub fn dominant(&self) -> Option<&Line> {
        let sign = self.main_line.start().turn().fold_wb(1.0, -1.0);
        let beats = |line: &Line, other: &Line| {
            let lead = line.white_score.zip(other.white_score).map(|(own, other)| own.minus(other));
            std::ptr::eq(line, other) || lead.is_some_and(|lead| sign * lead.low > 0.0 && sign * lead.high > 0.0)
        };
        let lines = &self.first_moves;
        lines.iter().find(|line| lines.len() > 1 && lines.iter().all(|other| beats(line, other)))
    }
}

fn after(game: &Game, m: Move) -> Game {
    let mut game = game.clone();
    game.play(m);
    game
}

impl Study {
    pub(super) fn opening_strength(&self) -> Limits {
        let limits = &self.strengths[strengths::for_values(&self.strengths)];
        limits.doubled(1).filter(|_| self.strengths.len() > 1).unwrap_or(limits.clone())
    }

    /// About how many games the openings get.
    pub(super) fn opening_games(&self) -> u64 {
        let first = self.config.first_moves.unwrap_or_default();
        (first + first.min(ANSWERED) * REPLIES) as u64 * self.games().div_ceil(GAMES_DIVISOR)
    }

    fn opening_search(&self) -> Limits {
        let limits = &self.engine.limits;
        limits.doubled(if limits.nodes.is_some() { SEARCH_DOUBLINGS } else { 2 }).unwrap_or_default()
    }

    /// What the long search makes of where some games stand.
    fn judge_all(
        &self,
        rounds: &mut dyn Rounds,
        subject: &Subject,
        games: &[Game],
    ) -> Result<Vec<Option<Judgement>>, Halt> {
        let player = Player::of(&self.player(subject, &self.opening_search()));
        let probe = |place: u64| {
            let opening = Exploration::good(games[place as usize].clone(), 0, &player, &mut Rng::new(0));
            Ok(([player.clone(), player.clone()], Exploration { is_probe: true, ..opening }))
        };

        let batch =
            Batch::new(format!("{}, judging openings", subject.label), &[&player], 0..games.len() as u64, probe);
        let results = batch.about(games.first().map(Game::movetext).unwrap_or_default()).play(rounds)?;
        Ok(results.iter().map(|result| Some(result.course.as_ref()?.probe.as_deref()?.1)).collect())
    }

    /// The best few moves after a game's, each with its games.
    fn best_lines(
        &self,
        rounds: &mut dyn Rounds,
        subject: &Subject,
        from: &Game,
        most: usize,
    ) -> Result<Vec<Line>, Halt> {
        let mut games = Vec::from_iter(from.position().legal_moves().iter().map(|&m| after(from, m)));
        games.retain(|game| game.ending().is_none());
        let scores = self.judge_all(rounds, subject, &games)?.into_iter().map(|judgement| judgement?.score);

        let sign = if from.position().turn() == Color::White { -1 } else { 1 };
        let mut ranked = Vec::from_iter(games.into_iter().zip(scores).filter(|(_, score)| score.is_some()));
        ranked.sort_by_key(|(_, score)| score.map(|score| sign * score.centipawns()));
        ranked.truncate(most);

        let player = &Player::of(&self.player(subject, &self.opening_strength()));
        let count = self.games().div_ceil(GAMES_DIVISOR);
        let batch = |game: &Game| {
            let name = format!("{}, {}", subject.label, game.movetext());
            let game = game.clone();
            Batch::new(name.clone(), &[player], 0..count, move |place| {
                let mut rng = self.rng(&name, place);
                let opening =
                    Exploration::good(game.clone(), self.config.opening_plies.unwrap_or_default(), player, &mut rng);
                Ok(([player.jittered(&mut rng), player.jittered(&mut rng)], opening))
            })
        };
        let batches = Vec::from_iter(ranked.iter().map(|(game, _)| batch(game)));
        Batch::play_together(rounds, &format!("{}, openings", subject.label), &batches)?;

        let mut lines = Vec::new();
        for ((game, evaluation), batch) in ranked.into_iter().zip(&batches) {
            let level = Level::new(String::new(), batch.results(rounds)?);
            lines.push(Line { game, evaluation, games: level.games(), white_score: level.white_score().ok() });
        }
        Ok(lines)
    }

    /// `None` if that was not asked for, the start is not always the same, or the engine gives no scores.
    pub(super) fn study_openings(
        &self,
        rounds: &mut dyn Rounds,
        subject: &Subject,
    ) -> Result<Option<OpeningTheory>, Halt> {
        let wanted = self.config.first_moves.unwrap_or_default();
        if wanted == 0 || subject.variant.is_shuffled() || subject.variant.has_draft() || subject.openings.is_some() {
            return Ok(None);
        }

        let first_moves = self.best_lines(rounds, subject, &Game::new(Position::start(subject.variant)), wanted)?;
        let mut replies = Vec::new();
        for first in first_moves.iter().take(ANSWERED) {
            replies.extend(self.best_lines(rounds, subject, &first.game, REPLIES)?);
        }

        let Some(best) = first_moves.first() else { return Ok(None) };
        let answer = replies.first().filter(|reply| reply.game.moves().starts_with(best.game.moves()));
        let mut main_line = answer.unwrap_or(best).game.clone();
        while main_line.moves().len() < MAIN_LINE_PLIES && main_line.ending().is_none() {
            let Some(judgement) = self.judge_all(rounds, subject, std::slice::from_ref(&main_line))?[0] else { break };
            main_line.play(judgement.best);
        }

        let [search, strength] = [self.opening_search(), self.opening_strength()].map(|limits| limits.to_string());
        Ok(Some(OpeningTheory { search, strength, first_moves, replies, main_line }))
    }
}
