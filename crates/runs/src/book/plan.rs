//! The rounds of a book: lines until there are enough, and then the match on them.

use std::collections::HashSet;

use anyhow::{Result, anyhow};
use assay_common::{Rng, text};
use assay_harness::game::openings::walk::{Aim, miss};
use assay_harness::plan::{Batch, Conditions, Exploration, GameResult, Halt, PairTally, Plan, Rounds, RunEvent};
use assay_rules::{Game, Position};

use super::Book;

const STAGE: &str = "lines";
/// The least lines in a round. A later one adds a quarter of those so far.
const ROUND_LINES: u64 = 100;
/// The search ends after a round in which fewer than one line in so many was new and within the window.
const DRY: u64 = 50;

pub struct BookLine {
    pub game: Game,
    /// As White sees it.
    pub centipawns: i32,
}

#[derive(Default)]
pub struct BookFindings {
    pub lines: Vec<BookLine>,
    /// The lines that were judged before the book was full, and how many ended outside the window or in a repeat.
    pub tried: u64,
    pub outside: u64,
    pub repeats: u64,
    /// The engine against itself with half the search: on the book, and on its rival.
    pub tally: Option<PairTally>,
    pub rival_tally: Option<PairTally>,
}

impl Book {
    fn rng(&self, purpose: &[u8; 8], place: u64) -> Rng {
        Rng::derive(&[self.conditions.openings.seed(), u64::from_le_bytes(*purpose), place])
    }

    fn walk(&self, place: u64) -> Exploration {
        let mut rng = self.rng(b"the walk", place);
        let start = Game::new(Position::random_start(self.conditions.variant, &mut rng));
        let good = Exploration::good(start, self.config.opening_plies.unwrap_or_default(), &self.walker, &mut rng);
        Exploration { aim: Aim::Window(self.window()), is_probe: true, ..good }
    }

    fn consider(&self, result: &GameResult, seen: &mut HashSet<u64>, findings: &mut BookFindings) {
        let probe = result.course.as_ref().and_then(|course| course.probe.as_deref());
        let judged = probe.and_then(|(game, judgement)| Some((game, judgement.score?)));

        findings.tried += 1;
        match judged.filter(|&(_, score)| miss(self.window(), score) == 0) {
            None => findings.outside += 1,
            Some((game, _)) if !seen.insert(game.position().key()) => findings.repeats += 1,
            Some((game, score)) => findings.lines.push(BookLine { game: game.clone(), centipawns: score.centipawns() }),
        }
    }

    fn find_lines(&self, rounds: &mut dyn Rounds) -> Result<BookFindings, Halt> {
        let mut findings = BookFindings::default();
        let mut seen = HashSet::new();
        let lacking = |findings: &BookFindings| self.positions() - findings.lines.len() as u64;

        while lacking(&findings) > 0 {
            let done = findings.tried;
            let before = findings.lines.len() as u64;
            let total = done + lacking(&findings) * (done + 1) / (before + 1);
            rounds.tell(RunEvent::Standing { stage: STAGE, line: format!("{before} kept"), done, total });

            let count = ROUND_LINES.max(done / 4);
            let draw = |place| Ok(([self.judge.clone(), self.judge.clone()], self.walk(place)));
            for result in
                Batch::new(STAGE.into(), &[&self.judge, &self.walker], done..done + count, draw).play(rounds)?
            {
                if lacking(&findings) > 0 {
                    self.consider(&result, &mut seen, &mut findings);
                }
            }
            if (findings.lines.len() as u64 - before) * DRY < count {
                break;
            }
        }

        if findings.lines.is_empty() {
            let [low, high] = self.window();
            return Err(Halt::Failed(anyhow!(
                "none of {} lines ended with a score from {low} to {high} centipawns; \
                 widen --window, change --plies, or use an engine that gives scores",
                findings.tried
            )));
        }
        Ok(findings)
    }

    fn play_on(
        &self,
        rounds: &mut dyn Rounds,
        name: &str,
        opening: impl Fn(u64) -> Result<Game> + Sync,
    ) -> Result<Option<PairTally>, Halt> {
        let pairs = self.config.games.unwrap_or_default().div_ceil(2);
        let Some(half) = self.half.clone().filter(|_| pairs > 0) else { return Ok(None) };

        let draw = |pair| {
            let mut rng = self.rng(b"matching", pair);
            Ok((Exploration::good(opening(pair)?, 0, &self.walker, &mut rng), rng))
        };
        let batch = Batch::between(name.into(), [self.walker.clone(), half], pairs, draw);
        rounds.play(&batch)?;
        batch.tally(rounds).map(Some)
    }
}

impl Plan for Book {
    type Findings = BookFindings;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<BookFindings, Halt> {
        let mut findings = self.find_lines(rounds)?;

        let lines = &findings.lines;
        let name = format!("the match on {}", text::counted(lines.len() as u64, "position"));
        findings.tally = self.play_on(rounds, &name, |pair| Ok(lines[pair as usize % lines.len()].game.clone()))?;

        if self.rival().is_some() {
            let rival = |pair| self.conditions.openings.get(pair);
            findings.rival_tally = self.play_on(rounds, "the match on the other book", rival)?;
        }
        Ok(findings)
    }
}
