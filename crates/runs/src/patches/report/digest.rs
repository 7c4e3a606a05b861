//! A verdict in the five lines that OpenBench gives, which authors paste into a commit's message.

use assay_harness::players::spec::EngineSpec;

use crate::patches::PatchOutcome;
use crate::patches::sides::value_of;

fn conditions(engine: &EngineSpec) -> String {
    let limit = match (&engine.limits.tc, engine.limits.nodes) {
        (Some(tc), _) => format!("{tc}s"),
        (None, Some(nodes)) => format!("N={nodes}"),
        (None, None) => format!("D={}", engine.limits.depth.unwrap_or_default()),
    };
    let hash = value_of(engine, "Hash").map(|size| format!(" Hash={size}MB")).unwrap_or_default();
    format!("{limit} Threads={}{hash}", engine.threads())
}

pub(super) fn digest(outcome: &PatchOutcome, engine: &EngineSpec, [elo0, elo1]: [f64; 2]) -> String {
    let PatchOutcome { llr, bounds: [lower, upper], tally, .. } = outcome;
    let elo = outcome.elo.map_or("n/a".into(), |elo| format!("{:.2} +- {:.2} (95%)", elo.elo(), elo.margin()));
    let [losses, draws, wins] = tally.games;

    [
        format!("Elo   | {elo}"),
        format!("SPRT  | {}", conditions(engine)),
        format!("LLR   | {llr:.2} ({lower:.2}, {upper:.2}) [{elo0:.2}, {elo1:.2}]"),
        format!("Games | N: {} W: {wins} L: {losses} D: {draws}", wins + losses + draws),
        format!("Penta | {:?}", tally.pentanomial),
    ]
    .join("\n")
}
