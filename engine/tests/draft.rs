//! The drafter against opponents that play for a win in the draft, or invite one.

use assay_common::Rng;
use assay_engine::{Engine, Limits, Silent};
use assay_rules::{Army, Color, Ending, Game, Move, Outcome, Position, Role, Variant, price};

/// A draft in which the engine has `us`.
fn draft(engine: &mut Engine, us: Color, seed: u64, mut opponent: impl FnMut(&Position, &mut Rng) -> Move) -> Game {
    engine.set_game(Game::new(Position::start(Variant::find("setup").unwrap())));
    engine.set_option("Seed", &seed.to_string()).unwrap();
    let mut rng = Rng::new(seed);
    while engine.game().position().is_drafting() && engine.game().ending().is_none() {
        let position = *engine.game().position();
        let m = if position.turn() == us {
            engine.think(&Limits::depth(1), &mut Silent).best.unwrap()
        } else {
            opponent(&position, &mut rng)
        };
        assert!(position.legal_moves().contains(&m), "{position:?}");
        engine.play(m);
    }

    engine.game().clone()
}

fn winner_in_setup(game: &Game) -> Option<Color> {
    match game.ending()? {
        (Outcome::Win(winner), Ending::SetupMate | Ending::Lockout) => Some(winner),
        _ => None,
    }
}

fn random(position: &Position, rng: &mut Rng) -> Move {
    *rng.choose(&position.legal_moves()).unwrap()
}

/// It wins if it can. Otherwise it keeps points for a mate, checks, and takes squares from a king that is not yet placed.
fn attacking(position: &Position, rng: &mut Rng) -> Move {
    let us = position.turn();
    let mut moves = position.legal_moves();
    rng.shuffle(&mut moves);
    let merit = |&m: &Move| {
        let next = position.after(m);
        let result = next.ending().map_or(1, |ending| ending.0.half_points(us));
        let is_armed = next.points_left(us) > 5 && next.count(us, assay_rules::board::Kind::KING) > 0;
        (
            result,
            is_armed,
            next.in_check(),
            -(next.placements(!us, Role::King).count() as i32) - i32::from(price(position.mover(m).like)),
        )
    };

    moves.into_iter().max_by_key(merit).unwrap()
}

/// It places these pieces in order, and then its king.
fn scripted(pieces: &str) -> impl FnMut(&Position, &mut Rng) -> Move {
    let army = Army::parse(pieces).unwrap();
    move |position, rng| {
        let us = position.turn();
        let legal = position.legal_moves();
        let is_planned = |m: &&Move| army.pieces(us).any(|piece| Some(piece) == m.placement());
        legal
            .iter()
            .filter(is_planned)
            .min_by_key(|m| m.placement().map(|(_, square)| army.turn_of(us, square)))
            .copied()
            .unwrap_or_else(|| random(position, rng))
    }
}

#[test]
fn it_loses_no_draft_to_random_or_attacking_opponents() {
    let mut engine = Engine::default();
    for seed in 0..1000 {
        let us = Color::from_white(seed % 2 == 0);
        let opponent = if seed % 4 < 2 { random } else { attacking };
        let game = draft(&mut engine, us, seed, opponent);
        assert_ne!(winner_in_setup(&game), Some(!us), "seed {seed}: {:?}", game.position());
    }
}

#[test]
fn the_attacker_does_beat_a_careless_drafter() {
    let mut engine = Engine::default();
    engine.set_option("Random", "true").unwrap();
    let losses = (0..100)
        .filter(|&seed| winner_in_setup(&draft(&mut engine, Color::White, seed, attacking)) == Some(Color::Black));
    assert!(losses.count() > 15);
}

#[test]
fn it_beats_a_sparse_army_whose_king_comes_last() {
    let mut engine = Engine::default();
    for pieces in ["Qa1 Qc1 Qf1 Qh1 Bd1 Ke1", "Ra1 Rb1 Rc1 Rd1 Rg1 Rh1 Qe1 Kf1", "Qb3 Qg3 Qd1 Qa1 Nh1 Ke2"] {
        for seed in 0..20 {
            let us = Color::from_white(seed % 2 == 0);
            let game = draft(&mut engine, us, seed, scripted(pieces));
            assert_eq!(winner_in_setup(&game), Some(us), "{pieces}, seed {seed}: {:?}", game.position());
        }
    }
}

#[test]
fn it_follows_a_given_army_and_answers_what_it_sees() {
    let mut engine = Engine::default();
    let folder = tempfile::tempdir().unwrap();
    let armies = ["......../PPPPPPPP/RNBQKBNR", "......../PPPPPPPP/RNBQKBBR", "PPPPPPPP/PPPPPPPP/KNNNNNNN"];
    // The mix is the first army, and the second alone beats the wall.
    let rows = armies.map(|army| serde_json::json!({ "army": army, "weight": f64::from(army == armies[0]) }));
    let pool = serde_json::json!({ "format": 1, "armies": rows, "scores": [[0.5, 0.6, 0.6], [0.4, 0.5, 0.9], [0.4, 0.1, 0.5]] });
    std::fs::write(folder.path().join("pool.json"), pool.to_string()).unwrap();
    engine.set_option("SetupPool", folder.path().join("pool.json").to_str().unwrap()).unwrap();
    let mut built = |option: &str, against: &str| {
        engine.set_option("SetupArmy", option).unwrap();
        let army = Army::placed(draft(&mut engine, Color::Black, 1, scripted(against)).position(), Color::Black);
        armies.iter().position(|text| [army, army.mirrored()].contains(&Army::parse(text).unwrap()))
    };

    let wall = "Pa2 Pb2 Ka1 Nb1 Nc1 Nd1 Ne1 Nf1 Ng1 Nh1 Pc2 Pd2 Pe2 Pf2 Pg2 Ph2 Pa3 Pb3 Pc3 Pd3 Pe3 Pf3 Pg3 Ph3";
    let classic = "Pd2 Pe2 Pf2 Ke1 Ng1 Qd1 Ra1 Rh1 Nb1 Bc1 Bf1 Pa2 Pb2 Pc2 Pg2 Ph2";
    assert_eq!([built("", classic), built("", wall), built(armies[0], wall)], [Some(0), Some(1), Some(0)]);
}

#[test]
fn a_king_that_nothing_can_shelter_does_not_stall_the_drafter() {
    let mut game = Game::new(Position::start(Variant::find("setup").unwrap()));
    for word in "K@b3 Q@g6 R@e1 N@h6 Q@g3 K@f8 B@b1 N@c7 B@h3 Q@e8 B@g1 B@h8".split(' ') {
        game.play(game.position().parse_move(word).unwrap());
    }
    let mut engine = Engine::default();
    engine.set_game(game.clone());
    for limits in [Limits::nodes(500), Limits::nodes(50_000)] {
        assert!(game.position().legal_moves().contains(&engine.think(&limits, &mut Silent).best.unwrap()));
    }
}
