//! What was measured or learned for each variant and is built into the engine. A file in `data/weights/` or
//! `data/networks/` serves the variant that it is named after, and that one's close relatives.

use std::sync::{Arc, OnceLock};

use assay_rules::Variant;

use crate::eval::network::Network;
use crate::{Chances, FileError};

const WEIGHTS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/weights.rs"));
static NETWORKS: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/networks.rs"));

/// Each is fitted to 200 games of self-play at 1,000 nodes. Other variants take those of their nearest built-in one.
const CHANCES: [(&str, Chances); 8] = [
    ("chess", Chances { even_win: 103.0, scale: 113.0 }),
    ("atomic", Chances { even_win: 77.0, scale: 88.0 }),
    ("antichess", Chances { even_win: 56.0, scale: 65.0 }),
    ("kingofthehill", Chances { even_win: 13.0, scale: 101.0 }),
    ("3check", Chances { even_win: 10.0, scale: 100.0 }),
    ("horde", Chances { even_win: 11.0, scale: 137.0 }),
    ("crazyhouse", Chances { even_win: 2.0, scale: 143.0 }),
    ("racingkings", Chances { even_win: 99.0, scale: 114.0 }),
];

/// Something that was learned, and the name of the variant that it was learned for.
pub(crate) struct Learned<T> {
    pub(crate) value: T,
    pub(crate) variant: &'static str,
}

/// The variants whose files may serve one, the best first: itself, its ancestors in the library that have its pieces and
/// aims, the built-in variant that it is close to, and any other such variant of the library that has a network.
fn lenders(variant: &'static Variant) -> impl Iterator<Item = &'static str> {
    let is_relative = |other: &&'static Variant| other.rules_for_others().is_some() && variant.plays_like(other);
    let own = variant.rules_for_others().is_none().then(|| variant.kin().uci_name());
    let ancestors = std::iter::successors(Some(variant), |variant| variant.parent()).filter(is_relative);
    let nearest = Some(variant.nearest_built_in()).filter(|&nearest| variant.is_close_to(nearest));
    // A rule file's variant does not know its ancestors.
    let others = NETWORKS.iter().filter_map(|file| Variant::find(file.0).ok()).filter(is_relative);

    own.into_iter()
        .chain(ancestors.map(Variant::definition))
        .chain(nearest.map(Variant::name))
        .chain(others.map(Variant::definition))
}

fn place_in<T>(files: &[(&str, T)], variant: &'static Variant) -> Option<usize> {
    lenders(variant).find_map(|name| files.iter().position(|file| file.0 == name))
}

pub(crate) fn weights(variant: &'static Variant) -> Option<Learned<&'static str>> {
    let (variant, value) = WEIGHTS[place_in(WEIGHTS, variant)?];
    Some(Learned { value, variant })
}

/// The network that the build was given with `ASSAY_EVALFILE`, if it was.
pub(crate) fn embedded() -> Option<&'static Result<Arc<Network>, FileError>> {
    const BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded.net"));
    static PARSED: OnceLock<Option<Result<Arc<Network>, FileError>>> = OnceLock::new();
    PARSED.get_or_init(|| BYTES.first().map(|_| Network::from_bytes(BYTES).map(Arc::new))).as_ref()
}

pub(crate) fn network(variant: &'static Variant) -> Option<Learned<Arc<Network>>> {
    static PARSED: [OnceLock<Arc<Network>>; NETWORKS.len()] = [const { OnceLock::new() }; NETWORKS.len()];
    if let Some(Ok(network)) = embedded()
        && network.is_for(variant)
    {
        return Some(Learned { value: network.clone(), variant: variant.uci_name() });
    }

    let place = place_in(NETWORKS, variant)?;
    let (variant, bytes) = NETWORKS[place];
    let parse = || Network::from_bytes(bytes).expect("a test reads every built-in network").into();
    Some(Learned { value: PARSED[place].get_or_init(parse).clone(), variant })
}

/// Whether the engine comes with weights that were learned from games of a variant or of its close relative.
pub fn has_weights(variant: &'static Variant) -> bool {
    place_in(WEIGHTS, variant).is_some()
}

/// Whether the engine has learned a variant from so many games that its scores can be trusted. Setup Chess has only
/// weights, since its armies are unlike any that a network has seen.
pub fn plays_well(variant: &'static Variant) -> bool {
    variant.has_draft() || place_in(NETWORKS, variant).is_some()
}

pub(crate) fn chances(variant: &'static Variant) -> Chances {
    let nearest = variant.nearest_built_in().name();
    CHANCES.iter().find(|row| row.0 == nearest).unwrap_or(&CHANCES[0]).1
}

#[test]
fn a_network_is_lent_only_where_it_fits() {
    let mut lent = 0;
    for (name, _) in NETWORKS {
        for rule in ["castling = false", "pass = true"] {
            let variant = Variant::find(&format!("[heir:{name}]; {rule}")).unwrap();
            let Some(network) = network(variant) else { continue };
            assert!(network.value.fits(variant), "{name} with {rule}");
            lent += 1;
        }
    }
    assert!(lent >= NETWORKS.len(), "{lent}");
}
