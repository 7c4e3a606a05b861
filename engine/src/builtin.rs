//! What was measured or learned for each variant and is built into the engine.

use assay_rules::Variant;

struct Learned {
    variant: &'static str,
    weights: &'static str,
    /// Search techniques that lose Elo in the variant.
    techniques_off: &'static [&'static str],
}

const LEARNED: &[Learned] = &[];

fn learned(variant: &Variant) -> Option<&'static Learned> {
    LEARNED.iter().find(|row| row.variant == variant.uci_name())
}

pub(crate) fn weights(variant: &Variant) -> Option<&'static str> {
    learned(variant).map(|row| row.weights)
}

pub(crate) fn techniques_off(variant: &Variant) -> &'static [&'static str] {
    learned(variant).map_or(&[], |row| row.techniques_off)
}
