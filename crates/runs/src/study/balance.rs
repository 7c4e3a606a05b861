//! The smallest changes of the starting armies that bring an unfair variant near to even.

use assay_harness::plan::{Batch, Halt, Player, Rounds};
use assay_rules::{Change, Color, Position};
use assay_stats::Mean;

use super::armies::{Armies, Worths};
use super::{FAIR_MARGIN, Level, Study, Subject, VariantFindings};

const MOST_CHANGES: usize = 3;
/// For each heat of a race: the candidates in it, and how many twelfths of a strength's games each has by its end.
const HEATS: [(usize, u64); 3] = [(12, 1), (4, 3), (2, 7)];
/// Of changes that differ only in the square, so many are candidates.
const MOST_SQUARES: usize = 3;
/// A score nearer to an end than this says little about the Elo behind it.
const LOPSIDED: f64 = 0.1;

pub enum Balance {
    /// The games show no advantage that is worth removing.
    NotNeeded,
    /// Why there was no search.
    Impossible(&'static str),
    Found {
        changes: Vec<Change>,
        start: Box<Position>,
        /// How many sets of changes were played.
        candidates: usize,
        /// Games that had no part in the choice.
        confirmation: Box<Level>,
    },
}

#[derive(Clone)]
struct Candidate {
    changes: Vec<Change>,
    start: Position,
    /// White's lead in Elo: by the pieces' worths, and later by its games.
    lead: f64,
    /// White's score so far.
    score: f64,
}

impl Candidate {
    fn unfairness(&self) -> f64 {
        (self.score - 0.5).abs()
    }

    fn note(&mut self, score: f64) {
        self.score = score;
        let measured = -400.0 * (1.0 / score.clamp(LOPSIDED, 1.0 - LOPSIDED) - 1.0).log10();
        let is_beyond = self.unfairness() > 0.5 - LOPSIDED && self.lead / measured > 1.0;
        if !is_beyond {
            self.lead = measured.round();
        }
    }
}

/// Whether White's score is off by more than chance, and by more than is fair.
fn is_worth_balancing(score: Mean) -> bool {
    !(score.low..=score.high).contains(&0.5) && (score.value - 0.5).abs() > FAIR_MARGIN
}

impl Study {
    /// The most promising ways to change one more piece.
    fn extensions(&self, armies: &Armies, worths: &Worths, base: &Candidate) -> Vec<Candidate> {
        let start = Position::start(armies.variant());
        let mut posts = Vec::from_iter(Color::ALL.into_iter().flat_map(|color| start.lineup(color)));
        posts
            .retain(|post| armies.kinds.contains(&post.kind) && base.changes.iter().all(|change| change.post != *post));
        posts.dedup();
        self.rng("balance", base.changes.len() as u64).shuffle(&mut posts);

        let mut found = Vec::<Candidate>::new();
        for post in posts {
            for becomes in armies.replacements(post.color, post.kind).into_iter().map(Some).chain([None]) {
                let is_twin = |change: &&Change| {
                    (change.post.color, change.post.kind, change.becomes) == (post.color, post.kind, becomes)
                };
                if found.iter().filter_map(|other| other.changes.last()).filter(is_twin).count() >= MOST_SQUARES {
                    continue;
                }

                let changes = [&base.changes[..], &[Change { post, becomes }]].concat();
                let lead = base.lead + post.color.fold_wb(1.0, -1.0) * armies.gain(worths, post.kind, becomes);
                found.extend(start.changed(&changes).map(|start| Candidate { changes, start, lead, score: 0.5 }));
            }
        }

        found.sort_by(|a, b| a.lead.abs().total_cmp(&b.lead.abs()));
        found.truncate(HEATS[0].0);
        found
    }

    /// The first so many games of a series from a start, at the strongest.
    fn play_from(
        &self,
        rounds: &mut dyn Rounds,
        name: &str,
        player: &Player,
        start: Position,
        games: u64,
    ) -> Result<Level, Halt> {
        let subject = format!("{name} {}", start.fen());
        let game = |place| {
            let mut rng = self.rng(&subject, place);
            let opening = self.good_opening(start, player, &mut rng);
            Ok(([player.jittered(&mut rng), player.jittered(&mut rng)], opening))
        };
        let results = Batch::new(name.into(), &[player], 0..games, game).about(start.fen()).play(rounds)?;
        Ok(Level::new(self.engine.limits.to_string(), results))
    }

    /// The fairest of some candidates. Those that do best play on.
    fn race(
        &self,
        rounds: &mut dyn Rounds,
        name: &str,
        player: &Player,
        mut field: Vec<Candidate>,
    ) -> Result<Option<Candidate>, Halt> {
        for (places, twelfths) in HEATS {
            field.truncate(places);
            let games = (self.games() * twelfths).div_ceil(12);
            for candidate in &mut field {
                let level = self.play_from(rounds, name, player, candidate.start, games)?;
                candidate.note(level.white_score().map_or(1.0, |score| score.value));
            }
            field.sort_by(|a, b| a.unfairness().total_cmp(&b.unfairness()));
        }
        Ok(field.into_iter().next())
    }

    pub(super) fn balance(
        &self,
        rounds: &mut dyn Rounds,
        subject: &Subject,
        findings: &VariantFindings,
    ) -> Result<Balance, Halt> {
        let Some(score) = findings.strongest().white_score().ok().filter(|&score| is_worth_balancing(score)) else {
            return Ok(match findings.forced_win {
                Some(_) => Balance::Impossible(
                    "its start is won by force and needs a change, but the games from its openings do not show that \
                     win, so they cannot judge one",
                ),
                None => Balance::NotNeeded,
            });
        };
        let Some(armies) = Armies::of(subject.variant).filter(|_| !subject.variant.is_shuffled()) else {
            return Ok(Balance::Impossible("it has no fixed starting army to change"));
        };

        let worths = findings.values.as_ref().map_or_else(|| armies.first_guess(), |values| values.worths.clone());
        let player = Player::of(&self.player(subject, &self.engine.limits));
        let name = format!("{}, the search for balance", subject.label);
        let start = Position::start(subject.variant);
        let mut latest = Candidate { changes: Vec::new(), start, lead: worths.advantage, score: 0.5 };
        latest.note(score.value);

        let mut best: Option<Candidate> = None;
        let mut candidates = 0;
        while latest.changes.len() < MOST_CHANGES && latest.unfairness() > FAIR_MARGIN {
            let field = self.extensions(&armies, &worths, &latest);
            candidates += field.len();
            let Some(winner) = self.race(rounds, &name, &player, field)? else { break };

            // Where every game is won, one more change may be needed before any of them shows.
            if best.as_ref().is_none_or(|best| winner.unfairness() < best.unfairness()) {
                best = Some(winner.clone());
            }
            latest = winner;
        }

        let Some(Candidate { changes, start, .. }) = best else {
            return Ok(Balance::Impossible("no change of its pieces leaves a start that can be played"));
        };
        if findings.forced_win.is_some() && self.forced_win_from(rounds, subject, start)?.is_some() {
            return Ok(Balance::Impossible("the fairest start that the games found is still won by force"));
        }

        let name = format!("{}, balanced", subject.label);
        let confirmation = self.play_from(rounds, &name, &player, start, self.games())?;
        Ok(Balance::Found { changes, start: start.into(), candidates, confirmation: confirmation.into() })
    }
}
