//! Measures each speed and memory target against its peer or baseline, in one run, and prints a Markdown table.
//!
//! `cargo bench` runs it all; `cargo bench -- search analysis` runs those parts. It needs Linux and a quiet machine.

mod analysis;
mod baseline;
mod features;
mod harness;
mod learning;
mod measure;
#[path = "../support/outside.rs"]
mod outside;
mod patches;
mod search;
mod setup;
#[path = "../support/sshd.rs"]
mod sshd;
mod tuning;
mod web;
#[path = "../support/worlds.rs"]
mod worlds;

use std::path::Path;

type Part = (&'static str, fn(&Path));

const PARTS: [Part; 26] = [
    ("search", search::run),
    ("rules", search::rule_files),
    ("features", features::search),
    ("discovery", features::discovery),
    ("fairy", search::fairy),
    ("network", learning::network),
    ("training", learning::training),
    ("setup", setup::run),
    ("web", web::run),
    ("home", web::home),
    ("play", web::play),
    ("lab", harness::lab),
    ("study", harness::study),
    ("endgame", harness::endgame),
    ("tournament", harness::tournament),
    ("memory", harness::memory),
    ("analysis", analysis::run),
    ("annotation", harness::annotation),
    ("ratings", analysis::many_players),
    ("patches", patches::run),
    ("hosts", harness::hosts),
    ("tuning", tuning::run),
    ("nodes", baseline::nodes),
    ("main", baseline::main_job),
    ("generator", baseline::generator),
    ("baseline", baseline::run),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    assert!(
        wanted.iter().all(|name| PARTS.iter().any(|part| part.0 == name)),
        "the parts are {:?}",
        PARTS.map(|part| part.0)
    );
    println!("| measure | assay | against | result | target | |\n|---|---|---|---|---|---|");

    for (_, run) in PARTS.iter().filter(|part| wanted.is_empty() || wanted.iter().any(|name| name == part.0)) {
        run(tempfile::tempdir().unwrap().path());
    }
}
