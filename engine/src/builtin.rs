//! What was measured or learned for each variant and is built into the engine.

use std::sync::{Arc, OnceLock};

use assay_rules::Variant;

use crate::network::Network;

struct Learned {
    variant: &'static str,
    weights: &'static str,
    /// Only where a network beats the weights.
    network: Option<&'static [u8]>,
    parsed_network: OnceLock<Arc<Network>>,
    /// Search techniques that lose Elo in the variant.
    techniques_off: &'static [&'static str],
}

macro_rules! learned {
    ($variant:literal, $network:expr, $techniques_off:expr) => {
        Learned {
            variant: $variant,
            weights: include_str!(concat!("../data/weights/", $variant, ".toml")),
            network: $network,
            parsed_network: OnceLock::new(),
            techniques_off: &$techniques_off,
        }
    };
}

static LEARNED: [Learned; 9] = [
    learned!("chess", Some(include_bytes!("../data/networks/chess.net")), []),
    learned!("atomic", Some(include_bytes!("../data/networks/atomic.net")), []),
    learned!("antichess", None, ["quiescence"]),
    learned!("kingofthehill", None, []),
    learned!("3check", None, ["singular_extension"]),
    learned!("horde", Some(include_bytes!("../data/networks/horde.net")), []),
    learned!("crazyhouse", Some(include_bytes!("../data/networks/crazyhouse.net")), []),
    learned!("racingkings", Some(include_bytes!("../data/networks/racingkings.net")), []),
    learned!("setup", None, []),
];

fn learned(variant: &Variant) -> Option<&'static Learned> {
    LEARNED.iter().find(|row| row.variant == variant.uci_name())
}

pub(crate) fn weights(variant: &Variant) -> Option<&'static str> {
    learned(variant).map(|row| row.weights)
}

pub(crate) fn network(variant: &Variant) -> Option<Arc<Network>> {
    let (row, bytes) = learned(variant).and_then(|row| Some((row, row.network?)))?;
    Some(
        row.parsed_network
            .get_or_init(|| Network::from_bytes(bytes).expect("a test reads every built-in network").into())
            .clone(),
    )
}

pub(crate) fn techniques_off(variant: &Variant) -> &'static [&'static str] {
    learned(variant).map_or(&[], |row| row.techniques_off)
}
