//! New armies from old ones.

#[path = "../../tests/support/outside.rs"]
mod outside;

use assay_common::Rng;
use assay_engine::breeding::{crossed, fitted, mutated};
use assay_rules::{Army, Color, Game, Variant};
use proptest::prelude::*;

proptest! {
    #![proptest_config(outside::seeded(300))]

    #[test]
    fn bred_armies_are_legal_and_keep_what_is_placed(seed: u64, plies in 0usize..20) {
        let mut rng = Rng::new(seed);
        let setup = Variant::find("Setup Chess").unwrap();
        let first = Army::parse(".BB..BP./.BBPBPB./B.BBK.BB").unwrap();
        let placed = Army::placed(Game::random_opening(setup, plies, &mut rng).position(), Color::Black);
        let mut army = fitted(&first, &placed, 39, &mut rng);
        for _ in 0..20 {
            army = mutated(&army, &placed, 39, &mut rng);
            prop_assert_eq!((Army::parse(&army.to_string()).ok(), army.lacks(&placed)), (Some(army), 0));
            prop_assert!(Army::parse(&crossed(&army, &first, &mut rng).to_string()).is_ok());
        }
    }
}
