//! What was measured or learned for each variant and is built into the engine.

use std::sync::{Arc, OnceLock};

use assay_rules::Variant;

use crate::eval::network::Network;
use crate::{Chances, FileError};

struct Learned {
    variant: &'static str,
    weights: &'static str,
    /// `None` where no network has beaten the weights. Setup Chess's armies are unlike any that a network has seen.
    network: Option<&'static [u8]>,
    parsed_network: OnceLock<Arc<Network>>,
    /// Fitted to 200 games of self-play at 1,000 nodes. Setup Chess has those of chess.
    chances: Chances,
}

macro_rules! learned {
    ($variant:literal, $network:expr, $even_win:literal, $scale:literal) => {
        Learned {
            variant: $variant,
            weights: include_str!(concat!("../data/weights/", $variant, ".toml")),
            network: $network,
            parsed_network: OnceLock::new(),
            chances: Chances { even_win: $even_win, scale: $scale },
        }
    };
}

static LEARNED: [Learned; 9] = [
    learned!("chess", Some(include_bytes!("../data/networks/chess.net")), 103.0, 113.0),
    learned!("atomic", Some(include_bytes!("../data/networks/atomic.net")), 77.0, 88.0),
    learned!("antichess", Some(include_bytes!("../data/networks/antichess.net")), 56.0, 65.0),
    learned!("kingofthehill", Some(include_bytes!("../data/networks/kingofthehill.net")), 13.0, 101.0),
    learned!("3check", Some(include_bytes!("../data/networks/3check.net")), 10.0, 100.0),
    learned!("horde", Some(include_bytes!("../data/networks/horde.net")), 11.0, 137.0),
    learned!("crazyhouse", Some(include_bytes!("../data/networks/crazyhouse.net")), 2.0, 143.0),
    learned!("racingkings", Some(include_bytes!("../data/networks/racingkings.net")), 99.0, 114.0),
    learned!("setup", None, 103.0, 113.0),
];

/// The variants of the library that have been learned. Their chances are taken to be those of their nearest built-in variant.
static LIBRARY: [Learned; 7] = [
    learned!("shogi", None, 2.0, 143.0),
    learned!("xiangqi", None, 103.0, 113.0),
    learned!("makruk", None, 103.0, 113.0),
    learned!("capablanca", Some(include_bytes!("../data/networks/capablanca.net")), 103.0, 113.0),
    learned!("seirawan", Some(include_bytes!("../data/networks/seirawan.net")), 103.0, 113.0),
    learned!("shatranj", None, 103.0, 113.0),
    learned!("minishogi", None, 2.0, 143.0),
];

/// A variant's own row, or that of the relative whose pieces and aims it has.
fn learned(variant: &'static Variant) -> Option<&'static Learned> {
    let row_of = |ancestor: &Variant| {
        LIBRARY.iter().find(|row| row.variant == ancestor.definition() && variant.plays_like(ancestor))
    };
    let built_in = LEARNED.iter().find(|row| row.variant == variant.kin().uci_name());
    built_in.or_else(|| std::iter::successors(Some(variant), |variant| variant.parent()).find_map(row_of))
}

pub(crate) fn weights(variant: &'static Variant) -> Option<&'static str> {
    learned(variant).map(|row| row.weights)
}

/// The network that the build was given with `ASSAY_EVALFILE`, if it was.
pub(crate) fn embedded() -> Option<&'static Result<Arc<Network>, FileError>> {
    const BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded.net"));
    static PARSED: OnceLock<Option<Result<Arc<Network>, FileError>>> = OnceLock::new();
    PARSED.get_or_init(|| BYTES.first().map(|_| Network::from_bytes(BYTES).map(Arc::new))).as_ref()
}

/// The network of a variant, or of the built-in one that it is close to.
pub(crate) fn network(variant: &'static Variant) -> Option<Arc<Network>> {
    if let Some(Ok(network)) = embedded()
        && network.is_for(variant)
    {
        return Some(network.clone());
    }

    let nearest = variant.nearest_built_in();
    let row = learned(variant).or_else(|| learned(nearest).filter(|_| variant.is_close_to(nearest)))?;
    let bytes = row.network?;
    Some(
        row.parsed_network
            .get_or_init(|| Network::from_bytes(bytes).expect("a test reads every built-in network").into())
            .clone(),
    )
}

/// Whether the engine comes with weights or a network that were learned from games, and that it uses in a variant.
pub fn has_learned(variant: &'static Variant) -> bool {
    weights(variant).is_some() || network(variant).is_some()
}

/// For a rule file, those of chess are the best guess.
pub(crate) fn chances(variant: &'static Variant) -> Chances {
    learned(variant).unwrap_or(&LEARNED[0]).chances
}
