//! The search, against minimax, tablebases and its own promises.

#[path = "../../tests/support/outside.rs"]
mod outside;
#[path = "../../tests/support/variants.rs"]
mod variants;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use assay_common::Rng;
use assay_engine::{Engine, Limits, Score, Silent, bench_games, search_options};
use assay_rules::{Game, Position, Tablebases, Variant, Wdl};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn engine_at(variant: &str, fen: &str) -> Engine {
    let mut engine = Engine::default();
    engine.set_game(Game::new(Position::from_fen(Variant::find(variant).unwrap(), fen).unwrap()));
    engine
}

fn minimax(judge: &mut Engine, position: &Position, depth: u32) -> i32 {
    if let Some((outcome, _)) = position.ending() {
        return 100_000 * (i32::from(outcome.half_points(position.turn())) - 1);
    } else if depth == 0 {
        judge.set_game(Game::new(*position));
        return judge.explain().1;
    }
    position.legal_moves().iter().map(|&m| -minimax(judge, &position.after(m), depth - 1)).max().unwrap()
}

#[test]
fn plain_search_and_its_exact_techniques_equal_minimax() {
    for variant in variants::sample() {
        let [mut judge, mut engine] = [(); 2].map(|()| Engine::default());
        for player in [&mut judge, &mut engine] {
            player.use_plain_search();
            player.set_option("Weights", "equal").unwrap();
            player.set_option("Features", "material,mobility,piece_position").unwrap();
        }

        for seed in 0..4 {
            let position =
                *Game::random_opening(variant, if variant.has_draft() { 55 } else { 12 }, &mut Rng::new(seed))
                    .position();
            let expected = minimax(&mut judge, &position, 3);
            for on in ["false", "true"] {
                for technique in
                    ["iterative_deepening", "pvs", "mvv_lva", "killers", "history", "eval_cache", "transposition_table"]
                {
                    engine.set_option(&format!("Search_{technique}"), on).unwrap();
                }
                engine.set_game(Game::new(position));
                engine.forget();
                match engine.think(&Limits::depth(3), &mut Silent).score.unwrap() {
                    Score::Centipawns(score) => assert_eq!(score, expected, "{position:?}"),
                    Score::Mate(moves) => assert_eq!(100_000 * moves.signum(), expected, "{position:?}"),
                }
            }
        }
    }
}

#[test]
fn it_wins_by_each_variants_rules() {
    for (variant, fen, best, moves) in [
        ("chess", "k7/8/1K6/8/8/8/8/7R w - -", "Rh8#", 1),
        ("chess", "5r1k/6pp/7N/3Q4/8/8/8/4K3 w - -", "Qg8+", 2),
        ("atomic", "4k3/4p3/8/8/8/8/8/K3R3 w - -", "Rxe7", 1),
        ("antichess", "7r/8/8/8/8/8/8/R7 w - -", "", 1),
        ("koth", "4k3/8/8/8/8/8/3K4/8 w - -", "", 2),
        ("3check", "4k3/8/8/8/8/8/7P/R3K3 w - - 1+3 0 1", "Ra8#", 1),
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/4K3[N] w - -", "N@f7#", 1),
        ("horde", "4k3/8/8/8/8/8/r6P/8 b - -", "Rxh2", 1),
        ("capablanca", "k9/10/1K8/10/10/10/10/9C w - -", "Cj8#", 1),
        ("shogi", "4k4/9/4P4/9/9/9/9/9/4K4[G] w - -", "", 1),
        ("xiangqi", "3k5/9/9/9/9/9/9/9/R8/4K4 w - -", "", 1),
        ("shatranj", "k7/8/8/8/7n/8/8/K2R3R w - -", "Rxh4", 1),
        ("racingkings", "8/8/7K/8/8/8/8/k7 w - -", "", 2),
    ] {
        let mut engine = engine_at(variant, fen);
        let result = engine.think(&Limits::depth(8), &mut Silent);
        assert_eq!(result.score, Some(Score::Mate(moves)), "{fen}");
        assert!(engine.game().position().san(result.best.unwrap()).starts_with(best), "{fen}");
    }
}

#[test]
fn ties_at_the_root_follow_the_seed_and_favour_no_move() {
    let mut engine = engine_at("chess", "4k3/8/8/3p4/4P3/8/P7/7K w - -");
    engine.use_plain_search();
    engine.set_option("Features", "none").unwrap();
    let mut counts = std::collections::HashMap::<_, u32>::new();
    for seed in 0..700 {
        engine.set_option("Seed", &seed.to_string()).unwrap();
        *counts.entry(engine.think(&Limits::depth(2), &mut Silent).best).or_default() += 1;
    }
    assert!(counts.len() == 7 && counts.values().all(|count| (65..135).contains(count)), "{counts:?}");
}

#[test]
fn each_technique_changes_the_tree_in_its_own_direction() {
    const CHEAP: &str = "quiescence mvv_lva";
    // What it needs beside it, the depth, and the bounds of what it multiplies the nodes by.
    let cases = [
        ("iterative_deepening", "quiescence mvv_lva transposition_table", 5, 0.0..0.9),
        ("aspiration", "quiescence mvv_lva iterative_deepening", 5, 0.0..0.95),
        ("pvs", "quiescence mvv_lva iterative_deepening transposition_table killers history", 6, 0.0..0.95),
        ("transposition_table", "quiescence mvv_lva iterative_deepening", 5, 0.0..0.9),
        ("quiescence", "mvv_lva", 3, 1.1..9.0),
        ("check_extension", CHEAP, 5, 1.01..9.0),
        ("singular_extension", "all", 9, 1.05..9.0),
        ("null_move", "quiescence mvv_lva pvs", 5, 0.0..0.9),
        ("razoring", "quiescence mvv_lva pvs", 5, 0.0..0.98),
        ("late_move_reductions", "quiescence mvv_lva pvs", 5, 0.0..0.9),
        ("late_move_pruning", "quiescence mvv_lva pvs", 5, 0.0..0.9),
        ("futility", "quiescence mvv_lva pvs", 5, 0.0..0.9),
        ("reverse_futility", "quiescence mvv_lva pvs", 5, 0.0..0.9),
        ("see_pruning", "quiescence mvv_lva pvs", 5, 0.0..0.9),
        ("mvv_lva", "quiescence", 3, 0.0..0.9),
        ("killers", CHEAP, 5, 0.0..0.9),
        ("history", CHEAP, 5, 0.0..0.9),
        // The cache saves time and must change nothing else.
        ("eval_cache", CHEAP, 4, 1.0..1.0 + f64::EPSILON),
    ];
    let nodes = |techniques: &str, off: &str, depth: u32| {
        let mut engine = Engine::default();
        engine.set_option("Features", "classic").unwrap();
        for option in search_options() {
            let name = option.trim_start_matches("Search_");
            let is_on = name != off && techniques.split(' ').any(|wanted| wanted == name || wanted == "all");
            engine.set_option(&option, &is_on.to_string()).unwrap();
        }

        let search = |game| {
            engine.set_game(game);
            engine.forget();
            engine.think(&Limits::depth(depth), &mut Silent).nodes
        };
        bench_games(Variant::standard()).into_iter().take(4).map(search).sum::<u64>() as f64
    };

    for (name, others, depth, expected) in cases.clone() {
        let with = format!("{others} {name}");
        let ratio = nodes(&with, "", depth) / nodes(&with, name, depth);
        assert!(expected.contains(&ratio), "{name}: {ratio}");
    }

    // Beside all others, these change the tree too little to have one direction.
    let slight = ["probcut", "eval_correction", "lazy_eval"];
    let with_all = nodes("all", "", 9);
    for name in slight {
        assert_ne!(with_all, nodes("all", name, 9), "{name}");
    }

    // The others have tests of their own.
    let listed = Vec::from_iter(cases.iter().map(|case| case.0).chain(slight).map(|name| format!("Search_{name}")));
    assert_eq!(
        Vec::from_iter(search_options().filter(|option| !listed.contains(option))),
        ["counted_checks", "forced_extension", "vital_pieces", "policy", "endings", "rows"]
            .map(|name| format!("Search_{name}"))
    );
}

/// The score of a search with quiescence alone, without and with one more technique.
fn scores_by_technique(mut engine: Engine, technique: &str, depth: u32) -> [Option<Score>; 2] {
    engine.use_plain_search();
    engine.set_option("Search_quiescence", "true").unwrap();
    ["false", "true"].map(|on| {
        engine.set_option(&format!("Search_{technique}"), on).unwrap();
        engine.think(&Limits::depth(depth), &mut Silent).score
    })
}

#[test]
fn the_last_check_and_forced_captures_are_seen_past_the_horizon() {
    for (variant, fen, technique, depth, end) in [
        // Wherever the king steps, the queen checks it.
        ("3check", "4k3/8/8/8/8/8/8/Q3K3 b - - 1+3 0 1", "counted_checks", 1, -1),
        // Both pieces are given away, and the two captures cost no depth.
        ("antichess", "1r6/8/8/8/8/8/8/R1R5 w - -", "forced_extension", 2, 2),
    ] {
        let [without, with] = scores_by_technique(engine_at(variant, fen), technique, depth);
        assert!(
            matches!(without, Some(Score::Centipawns(_))) && with == Some(Score::Mate(end)),
            "{fen}: {without:?}, {with:?}"
        );
    }
}

#[test]
fn moves_that_give_up_a_vital_piece_are_skipped_at_no_cost() {
    let mut nodes = [0, 0];
    for (seed, variant) in (0..12).zip(["extinction", "kinglet", "threekings"].into_iter().cycle()) {
        let game = Game::random_opening(Variant::find(variant).unwrap(), 12, &mut Rng::new(seed));
        let [without, with] = ["false", "true"].map(|on| {
            let mut engine = Engine::default();
            engine.set_game(game.clone());
            engine.use_plain_search();
            for (option, value) in [("quiescence", "true"), ("mvv_lva", "true"), ("vital_pieces", on)] {
                engine.set_option(&format!("Search_{option}"), value).unwrap();
            }
            engine.think(&Limits::depth(2), &mut Silent)
        });

        assert_eq!(with.score, without.score, "{variant}, seed {seed}");
        nodes = [nodes[0] + without.nodes, nodes[1] + with.nodes];
    }
    assert!(nodes[1] < nodes[0], "{nodes:?}");
}

#[test]
fn a_row_that_is_begun_counts_for_its_side() {
    let rules = "[rows:chess]; king = -; castling = false; immobile = p; pieceDrops = true; connectN = 5; \
                 startFen = 8/8/8/8/8/8/8/8[PPPPPPpppppp] w - - 0 1";
    let fen = "p6p/8/8/8/2PPP3/8/8/p7[PPPppp] w - - 0 1";
    let [Some(Score::Centipawns(without)), Some(Score::Centipawns(with))] =
        scores_by_technique(engine_at(rules, fen), "rows", 1)
    else {
        panic!("no row is complete after one move")
    };
    assert!(with > without + 200, "{without}, {with}");
}

#[test]
fn a_limit_of_nodes_is_met_exactly() {
    let mut engine = Engine::default();
    for limit in (100..3000).step_by(37) {
        assert_eq!(engine.think(&Limits::nodes(limit), &mut Silent).nodes, limit);
    }
}

#[test]
fn nothing_is_allocated_below_the_root() {
    let mut engine = Engine::default();
    let mut allocations = |depth| {
        let before = ALLOCATIONS.get();
        engine.think(&Limits::depth(depth), &mut Silent);
        ALLOCATIONS.get() - before
    };
    allocations(1);
    assert_eq!(allocations(10), allocations(2));
}

#[test]
fn tablebases_keep_the_value_of_every_position() {
    let Some(folder) = outside::shared("data/public/syzygy") else { return };
    let tables = Tablebases::open(folder.to_str().unwrap(), &mut Vec::new());
    let mut engine = Engine::default();
    engine.set_option("SyzygyPath", folder.to_str().unwrap()).unwrap();
    let mut checked = 0;

    for line in std::fs::read_to_string(folder.join("endgame.epd")).unwrap().lines() {
        let fen = line.split(' ').take(4).collect::<Vec<_>>().join(" ");
        let position = Position::from_fen(Variant::standard(), &fen).unwrap();
        if !tables.may_cover(&position) || position.ending().is_some() {
            continue;
        }

        let stated: i32 = line.split("; wdl ").nth(1).unwrap().split(';').next().unwrap().parse().unwrap();
        engine.set_game(Game::new(position));
        // It plays both sides to the end, so a win must also arrive within the fifty moves.
        while engine.game().ending().is_none() && (stated != 0 || engine.game().moves().len() < 6) {
            let best = engine.think(&Limits::depth(1), &mut Silent).best.unwrap();
            engine.play(best);
        }

        let outcome =
            engine.game().ending().map(|ending| ending.0).or_else(|| tables.outcome(engine.game().position())).unwrap();
        assert_eq!(i32::from(outcome.half_points(position.turn())) - 1, stated / 2, "{line}");
        checked += 1;
    }

    assert!(checked > 150);

    // With five pieces the root is not covered, and the search has to find the won ending.
    let position = Position::from_fen(Variant::standard(), "7k/8/8/n7/8/8/8/R1B1K3 w - -").unwrap();
    engine.set_game(Game::new(position));
    let result = engine.think(&Limits::depth(2), &mut Silent);
    assert_eq!(
        (result.score, tables.value_after_zeroing(&position.after(result.best.unwrap()))),
        (Some(Score::Centipawns(20_000)), Some(Wdl::Loss))
    );
}

#[test]
fn the_horizon_search_ends_near_the_goal() {
    let mut engine = Engine::default();
    for (variant, seed) in Variant::all()
        .iter()
        .filter(|variant| variant.has_goal())
        .flat_map(|variant| (0..20).map(move |seed| (variant, seed)))
    {
        engine.set_game(Game::random_opening(variant, 4, &mut Rng::new(seed)));
        while engine.game().ending().is_none() {
            // It would stop at twenty times these nodes, in the middle of a depth.
            let result = engine.think(&Limits::about_nodes(2000), &mut Silent);
            assert!(result.nodes < 40_000, "{:?}", engine.game().position());
            engine.play(result.best.unwrap());
        }
    }
}

#[test]
fn many_even_trades_do_not_swamp_the_first_ply() {
    let mut engine = engine_at("setup", "b1bbk1bb/1bbpbpb1/1bb2bp1/8/8/BBBBBBB1/BBB4Q/1K6 w - - 0 1");
    let result = engine.think(&Limits::depth(1), &mut Silent);
    assert!(result.best.is_some() && result.nodes < 10_000, "{} nodes", result.nodes);
}

#[test]
fn a_line_that_ends_in_mate_is_complete() {
    struct Lines(Position, u32);
    impl assay_engine::Observer for Lines {
        fn iteration(&mut self, iteration: &assay_engine::Iteration) {
            for line in iteration.lines().take(1).filter(|line| line.is_exact && matches!(line.score, Score::Mate(_))) {
                let end = line.pv.iter().fold(self.0, |position, &m| position.after(m));
                assert!(end.ending().is_some(), "{} at depth {}: {:?}", self.0.fen(), iteration.depth, line.score);
                self.1 += 1;
            }
        }
    }

    let mut mates = 0;
    for name in ["chess", "atomic", "3check", "crazyhouse", "minishogi"] {
        for seed in 0..40 {
            let game = Game::random_opening(Variant::find(name).unwrap(), 40, &mut Rng::new(seed));
            let mut lines = Lines(*game.position(), 0);
            engine_at(name, &game.position().fen()).think(&Limits::depth(5), &mut lines);
            mates += lines.1;
        }
    }
    assert!(mates > 50, "{mates}");
}
