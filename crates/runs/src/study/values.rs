//! The values of a variant's pieces, from games between unequal armies.

use anyhow::anyhow;
use assay_common::files;
use assay_harness::plan::{Batch, Exploration, Halt, Player, Rounds, RunEvent};
use assay_rules::board::Kind;
use assay_rules::{Color, Game, Position, Variant};
use assay_stats::{Estimate, Mean, Observations, Regression, discoveries};

use super::armies::{Armies, Worths, count};
use super::{Study, Subject, player, strengths};

/// The least pairs in a round. A later one adds half of those that count so far.
const ROUND_PAIRS: u64 = 250;
/// The armies make the games differ, so their openings are short.
const OPENING_PLIES: usize = 2;
/// An engine misjudges a piece if it is off by more than this share, and by more than chance.
const TOLERANCE: f64 = 0.15;
const MOST_RESTARTS: usize = 3;
/// A guess at a worth is doubted by half of itself, and by so many Elo.
const DOUBT: f64 = 40.0;

pub struct PieceValue {
    pub kind: Kind,
    /// In units; `None` unless the unit's own worth is clear.
    pub value: Option<Mean>,
    /// `None` if the armies never differed in it alone.
    pub elo: Option<Estimate>,
}

/// Games that the engine played with one set of values.
pub struct ValueRound {
    pub games: u64,
    /// What it was told, in units, in the order of the pieces; `None` where it had its own.
    pub told: Option<Vec<f64>>,
}

pub struct PieceValues {
    pub strength: String,
    /// The first is the unit.
    pub pieces: Vec<PieceValue>,
    /// What having two of a kind adds, where that stands under false-discovery control.
    pub pair_bonuses: Vec<PieceValue>,
    /// The figures are from the last.
    pub rounds: Vec<ValueRound>,
    /// Whether the engine can be told values, and whether those that it played with agree with those found.
    pub is_told: bool,
    pub is_settled: bool,
    pub is_mirrored: bool,
    pub(super) worths: Worths,
}

impl PieceValues {
    /// The games behind the figures.
    pub fn games(&self) -> u64 {
        self.rounds.last().map_or(0, |round| round.games)
    }
}

/// Games as rows: a constant, White's surplus of each kind, and which side has each pair.
struct Evidence<'a> {
    armies: &'a Armies,
    pairs: Vec<Kind>,
    observations: Observations,
}

impl<'a> Evidence<'a> {
    const UNIT: usize = 1;

    fn new(armies: &'a Armies) -> Evidence<'a> {
        Evidence { armies, pairs: armies.pairs(), observations: Observations::default() }
    }

    fn add(&mut self, start: &Position, half_points: u8, cluster: u64) {
        let has_pair = |color, kind| f64::from(count(start, color, kind) >= 2);
        let pairs = self.pairs.iter().map(|&kind| has_pair(Color::White, kind) - has_pair(Color::Black, kind));
        let row = [1.0].into_iter().chain(self.armies.surplus(start)).chain(pairs);
        self.observations.push(&Vec::from_iter(row.map(|value| value as f32)), half_points, cluster);
    }

    fn fit(&self, with_pairs: bool) -> Regression {
        let plain = Evidence::UNIT + self.armies.kinds.len();
        let width = plain + self.pairs.len();
        self.observations.fit(width, if with_pairs { width } else { plain })
    }

    fn value(fit: &Regression, kind: Kind, column: usize) -> PieceValue {
        let value = fit.ratio(column, Evidence::UNIT).map(|[value, low, high]| match column {
            Evidence::UNIT => Mean { value: 1.0, low: 1.0, high: 1.0 },
            _ => Mean { value, low, high },
        });
        PieceValue { kind, value, elo: fit.worth(column) }
    }

    /// Without terms for pairs, so that a value is that of an average piece of its kind.
    fn values(&self) -> Vec<PieceValue> {
        let fit = self.fit(false);
        self.armies
            .kinds
            .iter()
            .zip(Evidence::UNIT..)
            .map(|(&kind, column)| Evidence::value(&fit, kind, column))
            .collect()
    }

    fn pair_bonuses(&self) -> Vec<PieceValue> {
        let fit = self.fit(true);
        let columns = self.pairs.iter().zip(Evidence::UNIT + self.armies.kinds.len()..);
        let bonuses = Vec::from_iter(columns.map(|(&kind, column)| Evidence::value(&fit, kind, column)));

        let is_real = discoveries(&Vec::from_iter(bonuses.iter().map(|bonus| bonus.elo)));
        bonuses.into_iter().zip(is_real).filter_map(|(bonus, is_real)| is_real.then_some(bonus)).collect()
    }

    /// The first guess, moved as far as the games warrant. It is in whole Elo, so that every machine draws alike.
    fn worths(&self) -> Worths {
        let fit = self.fit(false);
        let blend = |guess: f64, doubt: f64, column: usize| {
            let Some(found) = fit.worth(column) else { return guess };
            let trust = doubt.powi(2) / (doubt.powi(2) + (found.margin() / 2.0).powi(2));
            (guess + trust * (found.elo() - guess)).round()
        };

        let guesses = self.armies.first_guess().kinds.into_iter().zip(Evidence::UNIT..);
        let kinds = guesses.map(|(guess, column)| blend(guess, DOUBT + guess / 2.0, column)).collect();
        Worths { kinds, advantage: blend(0.0, 10.0 * DOUBT, 0) }
    }
}

/// Whether an engine that believes in some values misjudges none of the pieces.
fn agree(believed: &[f64], found: &[PieceValue]) -> bool {
    let is_wrong = |(&believed, piece): (&f64, &PieceValue)| {
        let is_beyond = |found: Mean| !(found.low..=found.high).contains(&believed);
        piece
            .value
            .is_some_and(|found| is_beyond(found) && (believed - found.value).abs() > TOLERANCE * found.value.abs())
    };
    !believed.iter().zip(found).any(is_wrong)
}

/// The variant as an engine is given it with some values.
fn with_values(armies: &Armies, values: &[f64], number: usize) -> Result<&'static Variant, Halt> {
    let variant = armies.variant();
    let centipawns = Vec::from_iter(armies.kinds.iter().zip(values).map(|(&kind, value)| (kind, 100.0 * value)));
    let heir = variant.heir(&format!("values-{number}"), &variant.value_lines(&centipawns));
    Ok(heir.map_err(|error| anyhow!("cannot give the engine the values of {}: {error}", variant.name()))?)
}

/// The games so far.
struct Valuation<'a> {
    armies: &'a Armies,
    /// All games, which steer the armies, and those that were played with the latest values.
    all: Evidence<'a>,
    latest: Evidence<'a>,
    worths: Worths,
    pairs: u64,
    rounds: Vec<ValueRound>,
    /// The variant that the engine is given.
    variant: &'static Variant,
}

impl Valuation<'_> {
    fn latest_pairs(&self) -> u64 {
        self.rounds.last().map_or(0, |round| round.games / 2)
    }

    fn is_settled(&self) -> bool {
        let told = self.rounds.last().and_then(|round| round.told.clone());
        agree(&told.unwrap_or_else(|| self.armies.values_by_rules()), &self.latest.values())
    }

    /// Goes on with the values found so far, and sets the earlier games aside.
    fn restart(&mut self) -> Result<(), Halt> {
        let unit = self.worths.kinds[0].max(1.0);
        let told = Vec::from_iter(self.worths.kinds.iter().map(|worth| (100.0 * worth / unit).round() / 100.0));

        self.variant = with_values(self.armies, &told, self.rounds.len())?;
        self.rounds.push(ValueRound { games: 0, told: Some(told) });
        self.latest = Evidence::new(self.armies);
        Ok(())
    }
}

impl Study {
    fn play_armies(&self, rounds: &mut dyn Rounds, label: &str, state: &mut Valuation, count: u64) -> Result<(), Halt> {
        let name = format!("{label}, unequal armies");
        let limits = &self.strengths[strengths::for_values(&self.strengths)];
        let rules = files::fingerprint(state.variant.definition().as_bytes());
        let told =
            if state.rounds.len() > 1 { format!("{label} with values {:06x}", rules >> 40) } else { label.into() };
        let player = Player::of(&player(&self.engine, state.variant, &told, limits));

        let starts = |pair: u64| state.armies.draw_pair(&state.worths, pair, &mut self.rng(&name, pair));
        let game = |place: u64| {
            let start = Position::from_fen(state.variant, &starts(place / 2)[place as usize % 2].fen())?;
            let mut rng = self.rng("moves", place);
            let opening = Exploration::good(Game::new(start), OPENING_PLIES, &player, &mut rng);
            Ok(([player.jittered(&mut rng), player.jittered(&mut rng)], opening))
        };
        let pairs = state.pairs..state.pairs + count;
        let batch = Batch::new(name.clone(), &[&player], 2 * pairs.start..2 * pairs.end, game);
        let results = batch.in_pairs().about(format!("{rules} {:?}", state.worths)).play(rounds)?;

        for (pair, games) in pairs.zip(results.chunks(2)) {
            for (start, game) in starts(pair).iter().zip(games).filter(|(_, game)| game.culprit.is_none()) {
                state.all.add(start, game.outcome.half_points(Color::White), pair);
                state.latest.add(start, game.outcome.half_points(Color::White), pair);
            }
        }

        state.pairs += count;
        if let Some(round) = state.rounds.last_mut() {
            round.games += 2 * count;
        }
        state.worths = state.all.worths();
        Ok(())
    }

    /// `None` if that was not asked for, or no piece can be taken away.
    pub(super) fn value_pieces(&self, rounds: &mut dyn Rounds, subject: &Subject) -> Result<Option<PieceValues>, Halt> {
        let wanted = self.config.piece_games.unwrap_or_default().div_ceil(2);
        let Some(armies) = Armies::of(subject.variant).filter(|_| wanted > 0) else { return Ok(None) };
        let is_told = self.config.tells_values == Some(true);
        let mut state = Valuation {
            armies: &armies,
            all: Evidence::new(&armies),
            latest: Evidence::new(&armies),
            worths: armies.first_guess(),
            pairs: 0,
            rounds: vec![ValueRound { games: 0, told: None }],
            variant: subject.variant,
        };

        while state.latest_pairs() < wanted {
            let left = wanted - state.latest_pairs();
            let stage = format!("{}, unequal armies", subject.label);
            let done = 2 * state.pairs;
            rounds.tell(RunEvent::Standing { stage: &stage, line: String::new(), done, total: done + 2 * left });

            let count = ROUND_PAIRS.max(state.latest_pairs() / 2).min(left);
            self.play_armies(rounds, &subject.label, &mut state, count)?;

            // Past half of the games, a fresh start would cost more than was asked for.
            let may_restart = is_told && state.rounds.len() <= MOST_RESTARTS && 2 * state.latest_pairs() <= wanted;
            if may_restart && !state.is_settled() {
                state.restart()?;
            }
        }

        Ok(Some(PieceValues {
            strength: self.strengths[strengths::for_values(&self.strengths)].to_string(),
            pieces: state.latest.values(),
            pair_bonuses: state.latest.pair_bonuses(),
            is_settled: !is_told || state.is_settled(),
            is_mirrored: armies.are_alike(),
            is_told,
            rounds: state.rounds,
            worths: state.worths,
        }))
    }
}
