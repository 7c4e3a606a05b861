//! What `bench` says about each patch. Speeds are measured once, before the games, and kept in the folder.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use assay_harness::Stop;
use assay_harness::builds::{Bench, NoBench, Repository, bench_of_message, compare_speed, run_bench};
use assay_harness::plan::{Listener, RunEvent};
use assay_harness::players::spec::EngineSpec;
use assay_harness::record::RunFolder;
use serde::{Deserialize, Serialize};

use super::config::TestConfig;
use super::players::Players;
use super::sides::Network;
use crate::settings;

pub(super) const FILE: &str = "bench.toml";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatchBench {
    pub name: String,
    pub nodes: u64,
    pub base_nodes: u64,
    /// How much faster it is than the base, in percent, and the ends of the 95% interval.
    pub speed: Option<[f64; 3]>,
}

impl std::fmt::Display for PatchBench {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: bench {}", self.name, self.nodes)?;
        if self.nodes == self.base_nodes {
            write!(f, ", unchanged from the base")?;
        }
        match self.speed {
            Some([change, low, high]) => write!(f, "; speed {change:+.1}% ({low:+.1}% to {high:+.1}%)"),
            None => Ok(()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct BenchFile {
    format: u32,
    patches: Vec<PatchBench>,
}

pub(super) fn read(folder: &Path) -> Result<Option<Vec<PatchBench>>> {
    let path = folder.join(FILE);
    if !path.exists() {
        return Ok(None);
    }

    let file: BenchFile = settings::load(&path)?;
    settings::check_format(Some(file.format), &path)?;
    Ok(Some(file.patches))
}

pub(super) fn write(folder: &RunFolder, patches: Vec<PatchBench>) -> Result<()> {
    Ok(folder.outputs().write(FILE, toml::to_string(&BenchFile { format: FORMAT, patches })?)?)
}

/// Fails unless a bench is what a commit's message says, if that says anything.
fn check_claim(name: &str, claim: Option<u64>, bench: &Result<Bench, NoBench>) -> Result<()> {
    const WAY_OUT: &str = "mend the commit's message, or add --no-bench";
    match (claim, bench) {
        (Some(claim), Ok(Bench { nodes, .. })) if claim != *nodes => {
            bail!("wrong bench for {name}: its commit says {claim}, and its build searches {nodes} nodes; {WAY_OUT}")
        }
        (Some(claim), Err(why)) => bail!("the commit of {name} gives a bench of {claim}, but `bench` {why}\n{WAY_OUT}"),
        _ => Ok(()),
    }
}

pub(super) fn measure(
    config: &TestConfig,
    players: &Players,
    stop: &Stop,
    listener: &mut Listener,
) -> Result<Vec<PatchBench>> {
    if config.bench == Some(false) {
        return Ok(Vec::new());
    }

    let repository = Repository::open(config.repository())?;
    // A commit's message speaks of its own network.
    let built_in = |network: &Option<Network>| network.as_ref().and_then(Network::built_in).map(|network| network.hash);
    let claim_of = |commit: &str, network: &Option<Network>| {
        anyhow::Ok(bench_of_message(&repository.message(commit)?).filter(|_| built_in(network).is_none()))
    };
    let engines = players.alone();
    let base: &EngineSpec = &engines[0];
    let base_bench = run_bench(base, stop)?;
    check_claim(&base.name, claim_of(config.base()[1], &config.network_of_base)?, &base_bench)?;

    let mut benches = Vec::new();
    for (patch, engine) in config.patches.iter().zip(&engines[1..]) {
        let claim = claim_of(&patch.commit, &patch.network)?;
        let has_own_network = built_in(&patch.network) != built_in(&config.network_of_base);
        let is_bases_build =
            !has_own_network && repository.tree(&patch.commit)? == repository.tree(config.base()[1])?;
        if is_bases_build || (claim.is_none() && base_bench.is_err()) {
            continue;
        }

        let bench = run_bench(engine, stop)?;
        if claim.is_some() && patch.is_merged && patch.is_behind {
            check_claim(&patch.name, claim, &run_bench(&players.unmerged(patch), stop)?)?;
        } else {
            check_claim(&patch.name, claim, &bench)?;
        }

        let Ok(Bench { nodes: base_nodes, .. }) = base_bench else { continue };
        let nodes = match bench {
            Ok(bench) => bench.nodes,
            Err(why) => bail!("the base has a bench, but the `bench` of {} {why}", patch.name),
        };
        ensure!(
            !has_own_network || nodes != base_nodes,
            "{} has the bench of the base, so the two play with the same network: the build ignores EVALFILE, or the base has \
             that network already. If bench does not use the network, add --no-bench",
            patch.name
        );

        let bench =
            PatchBench { name: patch.name.clone(), nodes, base_nodes, speed: compare_speed(engine, base, stop)? };
        listener(RunEvent::Step(bench.to_string()));
        benches.push(bench);
    }

    if let Err(why) = base_bench {
        listener(RunEvent::Step(format!("Speeds are not compared, since the base's `bench` {why}")));
    }
    Ok(benches)
}
