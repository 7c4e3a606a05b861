//! The network: its inference, the search with it, and its training.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use assay_engine::{Accumulators, Network, bench_games};
use assay_rules::Variant;

use crate::measure::{ASSAY, Target, in_turns, measure, ratio};
use crate::outside;
use crate::search::speed;

const HIDDEN: usize = 128;
const EPOCHS: u32 = 10;

pub(crate) fn network(_: &Path) {
    let (chess, file) = (Variant::standard(), outside::repository().join("engine/data/networks/chess.net"));
    let network = Network::load(&file).unwrap();
    let positions: Vec<_> =
        bench_games(chess).iter().flat_map(|game| game.steps().map(|step| step.0).collect::<Vec<_>>()).collect();
    let rate = |evaluate: &mut dyn FnMut(&assay_rules::Position) -> i32| {
        let started = Instant::now();
        for position in positions.iter().cycle().take(200_000) {
            black_box(evaluate(black_box(position)));
        }
        0.2 / started.elapsed().as_secs_f64()
    };

    // A slot that is never filled makes the vector code start from nothing too, as the scalar reference does.
    let mut accumulators = Accumulators::new(&network, 2);
    let scalar = rate(&mut |position| network.evaluate_plainly(position));
    let vector = rate(&mut |position| accumulators.evaluate(&network, position, 1, &[0]));
    ratio("Vector inference, from scratch", vector, "scalar reference", scalar, "M/s", Target::AtLeast(3.0));
    if let Some(peer) = outside::program("stockfish") {
        let [ours, theirs] = in_turns(3, || speed(Path::new(ASSAY), chess, &[]).0, || speed(&peer, chess, &[]).0);
        ratio("Search with the network", ours, "stockfish", theirs, "Mnodes/s", Target::AtLeast(1.5));
    }
}

pub(crate) fn training(folder: &Path) {
    let said = measure(folder, "assay datagen --games 3000 --nodes 10 --out small.data").output;
    let positions: f64 = said.split(' ').nth(3).unwrap().parse().unwrap();
    let small = measure(folder, &format!("assay train small.data --hidden {HIDDEN} --epochs {EPOCHS} --out small.net"));
    // Ten times the games, without the time that playing them would take: a data set's blocks stand alone.
    let bytes = std::fs::read(folder.join("small.data")).unwrap();
    let (header, games) = bytes.split_at(20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize);
    std::fs::write(folder.join("large.data"), [header, &games.repeat(10)].concat()).unwrap();
    let large = measure(folder, &format!("assay train large.data --hidden {HIDDEN} --epochs 1 --out large.net"));
    ratio(
        "Memory, training on ten times the data",
        large.memory[0],
        "the first data",
        small.memory[0],
        "MB",
        Target::AtMost(1.2),
    );

    let script = outside::repository().join("tests/bench/torch_trainer.py");
    let output = Command::new("python3").arg(script).arg(HIDDEN.to_string()).output().ok();
    let theirs = output.and_then(|output| String::from_utf8(output.stdout).ok()?.trim().parse::<f64>().ok());
    if let Some(theirs) = outside::or_skip(theirs, "PyTorch") {
        let ours = 0.95 * positions * f64::from(EPOCHS) / small.seconds;
        ratio("Training", ours / 1e6, "PyTorch", theirs / 1e6, "Mpositions/s", Target::AtLeast(1.0));
    }
}
