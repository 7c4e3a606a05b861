//! A first look at a variant: its rules in words, perft, a search for a forced win, and some quick games.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;

use anyhow::Result;
use assay_engine::{Engine, GameEnd, Limits, STACK_BYTES, Score, Silent, play_out};
use assay_rules::{Game, Outcome, Position, Rng, Variant};
use assay_stats::Scores;
use rayon::prelude::*;
use serde::Serialize;

const MAX_PERFT_DEPTH: u32 = 5;
/// Perft goes no deeper once it has counted this many lines.
const ENOUGH_LINES: u64 = 400_000;
const PROOF_NODES: u64 = 1_000_000;
const GAME_NODES: u64 = 500;
/// Random plies, so that games differ. More would give away more of the first move.
const OPENING_PLIES: usize = 2;
const MAX_PLIES: usize = 300;
/// A win within this many plies is early.
const EARLY_PLIES: usize = 20;

/// A win that a search proves from the start position.
#[derive(Serialize, utoipa::ToSchema)]
struct ForcedWin {
    side: String,
    moves: u32,
    first_move: String,
}

/// What a playtest found.
#[derive(Serialize, utoipa::ToSchema)]
pub struct Playtest {
    name: &'static str,
    words: Vec<String>,
    /// From depth 1.
    perft: Vec<u64>,
    games: u32,
    /// Of the side that moves first.
    first_move_score: f64,
    first_move_interval: [f64; 2],
    draw_rate: f64,
    /// The tenth, fiftieth and ninetieth percentile.
    plies: [usize; 3],
    early_win_rate: f64,
    #[schema(value_type = Vec<Vec<Value>>)]
    endings: Vec<(&'static str, u32)>,
    forced_win: Option<ForcedWin>,
    /// All of the above but the rules, a sentence each.
    findings: Vec<String>,
}

fn forced_win(start: Position) -> Option<ForcedWin> {
    let mut engine = Engine::default();
    engine.set_game(Game::new(start));
    let result = engine.think(&Limits::nodes(PROOF_NODES), &mut Silent);
    let (Score::Mate(moves), best) = result.score.zip(result.best)? else { return None };
    let side = format!("{:?}", if moves > 0 { start.turn() } else { !start.turn() });
    Some(ForcedWin { side, moves: moves.unsigned_abs(), first_move: start.san(best).to_string() })
}

fn play(engine: &mut Engine, variant: &'static Variant, rng: &mut Rng) -> (Outcome, &'static str, usize) {
    engine.set_game(Game::random_opening(variant, OPENING_PLIES, rng));
    engine.forget();

    let limits = || Limits::about_nodes(GAME_NODES / 2 + rng.below(GAME_NODES as usize) as u64);
    let cut_off = |game: &Game, _, _| {
        if game.moves().len() < MAX_PLIES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let end = play_out(std::slice::from_mut(engine), limits, cut_off);

    let plies = engine.game().moves().len();
    match end {
        GameEnd::Rules(outcome, ending) => (outcome, ending.as_str(), plies),
        GameEnd::Judged(()) => (Outcome::Draw, assay_rules::pgn::tags::CUT_OFF, plies),
    }
}

impl Playtest {
    /// Tests a variant with so many games, on every core.
    pub fn of(variant: &'static Variant, games: std::num::NonZeroU32, seed: u64) -> Result<Playtest> {
        let start = Position::start(variant);
        let games = games.get();
        let mut perft = Vec::new();
        while perft.len() < MAX_PERFT_DEPTH as usize && perft.last().is_none_or(|&lines| lines < ENOUGH_LINES) {
            perft.push(start.perft(perft.len() as u32 + 1));
        }

        let new_engine = || {
            let mut engine = Engine::default();
            engine.set_option("Hash", "1").map(|()| engine).unwrap_or_default()
        };

        let game = |engine: &mut Engine, number: u32| play(engine, variant, &mut Rng::derive(&[seed, number.into()]));
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
        let (forced_win, mut played): (_, Vec<_>) =
            pool.join(|| forced_win(start), || (0..games).into_par_iter().map_init(new_engine, game).collect());
        played.sort_by_key(|game| game.2);
        let mut results = [0; 3];
        let mut endings = BTreeMap::new();

        for &(outcome, ending, _) in &played {
            results[usize::from(outcome.half_points(start.turn()))] += 1;
            *endings.entry(ending).or_insert(0) += 1;
        }

        let mut endings = Vec::from_iter(endings);
        let scores = Scores::games(results);
        endings.sort_by_key(|ending| std::cmp::Reverse(ending.1));
        let early = played.iter().filter(|game| game.0 != Outcome::Draw && game.2 <= EARLY_PLIES).count();
        let playtest = Playtest {
            name: variant.name(),
            words: variant.in_words(),
            perft,
            games,
            first_move_score: scores.rate().unwrap_or_default().0,
            first_move_interval: scores.rate_interval().unwrap_or_default(),
            draw_rate: results[1] as f64 / f64::from(games),
            plies: [1, 5, 9].map(|tenths| played[played.len() * tenths / 10].2),
            early_win_rate: early as f64 / f64::from(games),
            endings,
            forced_win,
            findings: Vec::new(),
        };

        Ok(Playtest { findings: playtest.describe(), ..playtest })
    }

    fn describe(&self) -> Vec<String> {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let [low, high] = self.first_move_interval.map(percent);
        let [short, usual, long] = self.plies;
        let endings: Vec<String> = self.endings.iter().map(|(ending, games)| format!("{ending} {games}")).collect();
        vec![
            format!("Perft from depth 1: {}.", self.perft.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")),
            format!(
                "{} games at about {GAME_NODES} nodes a move, after {OPENING_PLIES} random plies. Stronger play may differ.",
                self.games
            ),
            format!("The side that moves first scores {} (95%: {low} to {high}).", percent(self.first_move_score)),
            format!("Draws: {}.", percent(self.draw_rate)),
            format!("Length: {usual} plies in the middle; four games in five have {short} to {long}."),
            format!("Endings: {}.", endings.join(", ")),
            format!("Won within {EARLY_PLIES} plies: {}.", percent(self.early_win_rate)),
            match &self.forced_win {
                Some(ForcedWin { side, moves, first_move }) => {
                    format!("{side} has a forced win in {moves} from the start; best play begins {first_move}.")
                }
                None => format!("A search of {PROOF_NODES} nodes finds no forced win from the start."),
            },
        ]
    }
}

impl fmt::Display for Playtest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rules of {}\n  {}\nPlaytest\n  {}", self.name, self.words.join("\n  "), self.findings.join("\n  "))
    }
}
