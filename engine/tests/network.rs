//! The network's incremental evaluation, and its file.

#[path = "../../tests/support/variants.rs"]
mod variants;

use assay_common::Rng;
use assay_engine::{Accumulators, Engine, Limits, Network, Silent, THREAT_INPUTS};
use assay_rules::{Game, Position, Variant};

fn random_network(variant: &'static Variant, hidden: usize, threat_inputs: usize) -> Network {
    let mut rng = Rng::new(1);
    Network::quantise(
        variant,
        &(0..Network::parameters(assay_engine::inputs_of(variant) + threat_inputs, hidden).unwrap())
            .map(|_| 0.6 * (rng.unit() as f32 - 0.48))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn incremental_vector_code_equals_the_plain_evaluation() {
    let sized = variants::sample().zip([64, 128, 256].into_iter().cycle());
    for (variant, hidden, threat_inputs) in
        sized.flat_map(|(variant, hidden)| [(variant, hidden, 0), (variant, hidden, THREAT_INPUTS)])
    {
        let network = random_network(variant, hidden, threat_inputs);
        let mut rng = Rng::new(2);
        let mut scores = std::collections::HashSet::new();
        let mut accumulators = Accumulators::new(&network, 120);
        let mut game = Game::new(Position::random_start(variant, &mut rng));
        for _ in 0..3000 {
            // Like a search, it backs up at times and does not evaluate every position.
            match rng.choose(&game.position().legal_moves()).filter(|_| game.moves().len() < 119 && rng.below(50) > 0) {
                Some(&m) => game.play(m),
                None => game.truncate(rng.below(game.moves().len() + 1)),
            }
            if rng.below(4) > 0 {
                let score = accumulators.evaluate(&network, game.position(), game.moves().len(), game.earlier_keys());
                assert_eq!(score, network.evaluate_plainly(game.position()), "{:?}", game.position());
                scores.insert(score);
            }
        }
        assert!(scores.len() > 100);
    }
}

#[test]
fn new_threat_inputs_change_no_score_and_are_stored() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.net");
    for variant in variants::sample() {
        let old = random_network(variant, 64, 0);
        let bytes = Network::quantise(variant, &old.parameters_with_threats()).to_bytes();
        std::fs::write(&path, &bytes).unwrap();
        let new = Network::load(&path).unwrap();
        assert_eq!((bytes[8], new.inputs()), (3 + u8::from(variant.is_fairy()), old.inputs() + THREAT_INPUTS));

        let game = Game::random_opening(variant, 20, &mut Rng::new(3));
        assert_eq!(new.evaluate_plainly(game.position()), old.evaluate_plainly(game.position()));
    }
}

#[test]
fn a_wrong_or_damaged_file_is_refused_and_the_features_play_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.net");
    let good = random_network(Variant::standard(), 64, 0).to_bytes();
    let changed = |at: usize| [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat();
    let for_atomic = random_network(Variant::find("atomic").unwrap(), 64, 0).to_bytes();

    for (bytes, words) in [
        (good.clone(), "evaluation: network of 64 units"),
        (changed(0), "my.net: it is not an assay network"),
        (changed(8), "my.net: it has format 0"),
        (changed(30), "my.net: it is damaged"),
        (changed(9000), "my.net: it is damaged"),
        (good[..9000].to_vec(), "my.net: it is damaged"),
        (for_atomic, "my.net is for atomic, not chess"),
    ] {
        std::fs::write(&path, &bytes).unwrap();
        let mut engine = Engine::default();
        let refusal = engine
            .set_option("NNModelPath", path.to_str().unwrap())
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default();
        assert!(engine.think(&Limits::depth(3), &mut Silent).best.is_some());
        let said = refusal + &engine.take_notes().concat();
        assert!(said.contains(words) && said.contains("features, tuned weights") == (bytes != good), "{said}");
    }
}

#[test]
fn narrowing_the_features_or_changing_the_weights_selects_the_features() {
    for (name, value, uses_network) in [
        ("Hash", "1", true),
        ("UseNN", "false", false),
        ("Features", "classic", false),
        ("Eval_pins", "false", false),
        ("Weights", "equal", false),
    ] {
        let mut engine = Engine::default();
        engine.set_option(name, value).unwrap();
        engine.think(&Limits::depth(1), &mut Silent);
        assert_eq!(engine.take_notes().concat().contains("network"), uses_network, "{name}");
    }
}
