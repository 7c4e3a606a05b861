//! What was measured or learned for each variant and is built into the engine.

use assay_rules::Variant;

struct Learned {
    variant: &'static str,
    weights: &'static str,
    /// Search techniques that lose Elo in the variant.
    techniques_off: &'static [&'static str],
}

macro_rules! learned {
    ($variant:literal, $techniques_off:expr) => {
        Learned {
            variant: $variant,
            weights: include_str!(concat!("../data/weights/", $variant, ".toml")),
            techniques_off: &$techniques_off,
        }
    };
}

const LEARNED: &[Learned] = &[
    learned!("chess", []),
    learned!("atomic", []),
    learned!("antichess", []),
    learned!("kingofthehill", []),
    learned!("3check", []),
    learned!("horde", []),
    learned!("crazyhouse", []),
    learned!("racingkings", []),
];

fn learned(variant: &Variant) -> Option<&'static Learned> {
    LEARNED.iter().find(|row| row.variant == variant.uci_name())
}

pub(crate) fn weights(variant: &Variant) -> Option<&'static str> {
    learned(variant).map(|row| row.weights)
}

pub(crate) fn techniques_off(variant: &Variant) -> &'static [&'static str] {
    learned(variant).map_or(&[], |row| row.techniques_off)
}
