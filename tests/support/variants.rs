//! The variants that the engine's tests go through.

use assay_rules::Variant;

/// The built-in ones, and fairy ones with large boards, hoppers, drops, gates, walls and other royal pieces.
pub(crate) fn sample() -> impl Iterator<Item = &'static Variant> {
    let fairy = ["capablanca", "shatranj", "xiangqi", "minishogi", "seirawan", "spartan", "petrified", "losalamos"];
    Variant::all().iter().chain(fairy.map(|name| Variant::find(name).unwrap()))
}
