//! The limits at which a study plays, which all follow from the strongest.

use assay_harness::game::clock::Limits;

/// Below so many nodes, an engine has not seen all its moves.
const LEAST_NODES: u64 = 30;
/// Play is good enough to value pieces by from so many nodes or plies on.
const SOUND_NODES: u64 = 250;
const SOUND_DEPTH: u32 = 4;
const PROOF_NODES: u64 = 1_000_000;
const PROOF_DOUBLINGS: i32 = 4;

/// Up to `count` strengths, from the weakest. Nodes go by fours, and times and depths by one doubling.
pub(super) fn ladder(strongest: &Limits, count: usize) -> Vec<Limits> {
    let step = if strongest.nodes.is_some() { 2 } else { 1 };
    let weaker = (1..count as i32).rev().filter_map(|rung| strongest.doubled(-step * rung));
    let sound = weaker.filter(|limits| limits.nodes.is_none_or(|nodes| nodes >= LEAST_NODES));
    sound.chain([strongest.clone()]).collect()
}

/// The place of the strength at which pieces are valued: the weakest that is good enough, since that takes many games.
pub(super) fn for_values(ladder: &[Limits]) -> usize {
    let is_sound = |limits: &Limits| limits.nodes >= Some(SOUND_NODES) || limits.depth >= Some(SOUND_DEPTH);
    let otherwise = if ladder[0].is_timed() { ladder.len() / 2 } else { ladder.len() - 1 };
    ladder.iter().position(is_sound).unwrap_or(otherwise)
}

/// The limits of the search for a forced win.
pub(super) fn for_proof(strongest: &Limits) -> Limits {
    let longer = strongest.doubled(PROOF_DOUBLINGS).unwrap_or_default();
    Limits { nodes: longer.nodes.map(|nodes| nodes.max(PROOF_NODES)), ..longer }
}

#[test]
fn ladders() {
    for (depth, nodes, tc, rungs, values, proof) in [
        (None, Some(1024), None, "64 nodes, 256 nodes, 1024 nodes", 1, "1000000 nodes"),
        (None, Some(200), None, "50 nodes, 200 nodes", 1, "1000000 nodes"),
        (Some(2), None, None, "depth 1, depth 2", 1, "depth 6"),
        (None, None, Some("8+0.08"), "2+0.02, 4+0.04, 8+0.08", 1, "128+1.28"),
    ] {
        let strongest = Limits::new(depth, nodes, tc).unwrap();
        let ladder = ladder(&strongest, 3);
        assert_eq!(Vec::from_iter(ladder.iter().map(Limits::to_string)).join(", "), rungs);
        assert_eq!((for_values(&ladder), for_proof(&strongest).to_string()), (values, proof.into()));
    }
}
