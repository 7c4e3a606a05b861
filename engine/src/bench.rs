//! A fixed workload, whose node count is a signature of the search.

use std::time::{Duration, Instant};

use assay_common::Rng;
use assay_rules::{Game, Position, Variant};

use crate::{Engine, Limits, Silent};

/// The depth of `bench` unless one is given.
pub(crate) const DEFAULT_DEPTH: u32 = 10;

/// Eight games, cut off at lengths from opening to late middlegame. A fixed shallow search on a few classic features
/// plays them, so they stay the same when the engine's strength changes.
pub fn bench_games(variant: &'static Variant) -> Vec<Game> {
    let mut player = Engine::default();
    player.use_plain_search();
    let features = if variant.pieces_are_a_burden() { "negative_material,mobility" } else { "material,piece_position" };
    for (name, value) in
        [("Weights", "equal"), ("Features", features), ("Search_quiescence", "true"), ("Search_mvv_lva", "true")]
    {
        player.set_option(name, value).expect("these options exist");
    }

    let play = |number: u64| {
        player.settings.seed = number;
        let mut rng = Rng::new(number);
        player.set_game(Game::new(Position::random_start(variant, &mut rng)));

        for ply in 0..4 + 6 * number {
            let random = rng.choose(&player.game().position().legal_moves()).copied().filter(|_| ply < 2);
            let Some(m) = random.or_else(|| player.think(&Limits::depth(2), &mut Silent).best) else { break };
            player.play(m);
            if player.game().ending().is_some() {
                // Stop well short of the end, which a search would see at once.
                player.truncate(ply as usize / 2);
                break;
            }
        }

        player.game().clone()
    };
    (0..8).map(play).collect()
}

/// Searches the workload of the engine's variant with its current options, and gives the nodes and the time.
pub(crate) fn run(engine: &mut Engine, depth: u32, observer: &mut dyn crate::Observer) -> (u64, Duration) {
    let kept = engine.game().clone();
    let mut total = (0, Duration::ZERO);
    for game in bench_games(engine.variant()) {
        engine.set_game(game);
        engine.forget();
        let started = Instant::now();
        total = (total.0 + engine.think(&Limits::depth(depth), observer).nodes, total.1 + started.elapsed());
    }

    engine.set_game(kept);
    total
}
