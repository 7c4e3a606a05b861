//! The sequences that stored runs depend on. These values may never change.

use assay_common::Rng;
use assay_rules::{Game, Variant};

/// FNV-1a.
fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[test]
fn the_generator_keeps_its_numbers() {
    // The first is the published one of SplitMix64.
    assert_eq!(Rng::new(0).next_u64(), 0xe220_a839_7b1d_cdaf);

    let mut rng = Rng::derive(&[1, 2, 3]);
    let mut order: Vec<u32> = (0..8).collect();
    rng.shuffle(&mut order);
    assert_eq!(format!("{order:?} {} {:.9}", rng.below(1000), rng.unit()), "[7, 1, 3, 4, 5, 2, 6, 0] 175 0.453944850");
}

fn signature(variant: &'static Variant, games: u64) -> String {
    let mut text = String::new();
    for seed in 0..games {
        let mut rng = Rng::new(seed);
        let mut game = Game::random_opening(variant, 6, &mut rng);
        while game.ending().is_none() && game.moves().len() < 120 {
            let moves = game.position().legal_moves();
            text.extend(moves.iter().map(|m| m.uci(true).to_string()));
            game.play(moves[rng.below(moves.len())]);
        }
    }
    format!("{} {:08x}", variant.name(), hash(&text) as u32)
}

/// Stored files know these variants by name alone, so their rules are pinned too. A new one adds its line.
#[test]
fn the_library_keeps_its_moves() {
    let pinned = include_str!("../../../tests/fixtures/library.txt");
    let library = Variant::names().map(|name| Variant::find(name).unwrap());
    let signatures: Vec<String> =
        library.filter(|&variant| !Variant::all().contains(variant)).map(|variant| signature(variant, 8)).collect();
    assert!(pinned.lines().eq(&signatures), "{}", signatures.join("\n"));
}

#[test]
fn moves_and_random_openings_keep_their_order() {
    let signatures: Vec<String> = Variant::all().iter().map(|variant| signature(variant, 40)).collect();
    assert_eq!(
        signatures,
        [
            "chess 78da34af",
            "chess960 d849738b",
            "atomic 6e6dc8eb",
            "antichess 96c1f1f4",
            "kingofthehill 161b9618",
            "3check 4faf293d",
            "horde ae62c348",
            "crazyhouse 8a1403b3",
            "racingkings 3fb84e91",
            "setup dd29bb31"
        ]
    );
}
