//! `assay datagen`, `assay tune` and `assay train`.

use crate::sandbox::{Dialogue, Sandbox, assert_has};

const SELF_PLAY: &str = "datagen --variant 3check --nodes 50";

#[test]
fn data_sets_resume_extend_and_shard() {
    let sandbox = Sandbox::new();
    let bytes = |name: &str| std::fs::read(sandbox.path(name)).unwrap();
    let positions = |said: String| said.split(' ').nth(3).unwrap().parse::<u64>().unwrap();
    let all = positions(sandbox.run(&format!("{SELF_PLAY} --games 40 --out whole")));
    sandbox.run(&format!("{SELF_PLAY} --games 25 --out torn"));
    sandbox.write("torn", &bytes("torn")[..bytes("torn").len() - 9]);
    sandbox.run(&format!("{SELF_PLAY} --games 40 --out torn"));
    assert!(bytes("torn") == bytes("whole"));
    assert_eq!(
        (1..=3)
            .map(|shard| positions(sandbox.run(&format!("{SELF_PLAY} --games 40 --shard {shard}/3 --out {shard}"))))
            .sum::<u64>(),
        all
    );
    sandbox.refuses(&format!("{SELF_PLAY} --seed 2 --out whole"), "was made differently");
    let mut damaged = bytes("whole");
    damaged[500] ^= 1;
    sandbox.write("damaged", damaged);
    sandbox.refuses("tune damaged --out weights", "damaged at byte");
    sandbox.refuses("tune REPO/LICENSE --out weights", "not an assay data set");
}

#[test]
fn tuning_lowers_the_loss_and_its_file_loads() {
    let sandbox = Sandbox::new();
    sandbox.run("datagen --variant 3check --nodes 50 --games 600 --out data");
    let said = sandbox.run("tune data --out weights.toml --features material,checks_given,mobility");
    let losses: Vec<f32> =
        said.split(' ').filter(|word| word.starts_with("0.")).map(|word| word.parse().unwrap()).collect();
    assert!(losses[1] < losses[0], "{said}");
    assert_has(&sandbox.read("weights.toml"), "king_safety = [0.0, 0.0]");
    let commands = format!(
        "setoption name UCI_Variant value 3check\nsetoption name Weights value {}\nposition fen 4k3/8/8/8/8/8/8/Q3K3 w - -\neval",
        sandbox.path("weights.toml").display()
    );
    let trace = Dialogue::new().ask(commands, "total");
    assert!(
        trace.contains("weights.toml") && trace.rsplit(' ').next().unwrap().trim().parse::<i32>().unwrap() > 200,
        "{trace}"
    );
    sandbox.run("run --variant 3check --features material,mobility --weights weights.toml --games 4 --out run");
}

#[test]
fn positions_come_from_pgn_through_its_filters() {
    let sandbox = Sandbox::new();
    let game = |rating: u32| {
        format!(
            "[WhiteElo \"{rating}\"]\n[BlackElo \"2500\"]\n[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Nxe4 6. d4 1-0\n\n"
        )
    };

    sandbox.write("in.pgn", game(1500) + &game(2100));
    assert_has(&sandbox.run("datagen --pgn in.pgn --min-rating 2000 --out quiet"), "1 games, 2 positions");
    assert_has(&sandbox.run("datagen --pgn in.pgn --all-positions --out all"), "2 games, 6 positions");
    sandbox.refuses("datagen --pgn in.pgn --variant atomic --out none", "no finished atomic game");
}

#[test]
fn training_learns_resumes_and_its_network_plays() {
    let sandbox = Sandbox::new();
    sandbox.run("datagen --variant 3check --nodes 50 --games 500 --out data");
    let log =
        String::from_utf8(sandbox.assay("train data --epochs 30 --out whole.net").output().unwrap().stderr).unwrap();
    let losses: Vec<f32> = log.lines().filter_map(|line| line.split("validation loss ").nth(1)?.parse().ok()).collect();
    assert!(losses.len() == 30 && losses[29] < losses[0] - 0.02, "{log}");
    assert_has(&sandbox.read("whole.net.svg"), "held-out games");

    let mut child = sandbox.spawn("train data --epochs 30 --out killed.net");
    crate::sandbox::wait_until("an epoch is done", || sandbox.path("killed.net").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.run("train data --epochs 30 --out killed.net");
    assert!(std::fs::read(sandbox.path("killed.net")).unwrap() == std::fs::read(sandbox.path("whole.net")).unwrap());
    sandbox.refuses("train data --epochs 31 --out killed.net", "other data or settings");
    sandbox.refuses("train data --hidden 100 --out other.net", "multiple of 64");
    let commands = format!(
        "setoption name UCI_Variant value 3check\nsetoption name NNModelPath value {}\ngo depth 3",
        sandbox.path("whole.net").display()
    );
    assert_has(&Dialogue::new().ask(commands, "bestmove"), "evaluation: network of 64 units");
}

#[test]
fn a_policy_head_learns_and_changes_the_order_of_moves() {
    let sandbox = Sandbox::new();
    sandbox.run("datagen --variant 3check --nodes 50 --games 500 --out data");
    let said = sandbox.run("train data --epochs 5 --policy --out a.net");
    // Blind, it would rank one in about thirty first.
    assert!(said.split(' ').nth(4).unwrap().trim_end_matches('%').parse::<f32>().unwrap() > 8.0, "{said}");
    let nodes = ["true", "false"].map(|on| {
        let path = sandbox.path("a.net");
        let options =
            format!("setoption name NNModelPath value {}\nsetoption name Search_policy value {on}", path.display());
        let said =
            Dialogue::new().ask(format!("setoption name UCI_Variant value 3check\n{options}\ngo depth 7"), "bestmove");
        said.rsplit(" nodes ").next().unwrap().split(' ').next().unwrap().to_owned()
    });

    assert_ne!(nodes[0], nodes[1]);
}

#[test]
fn self_play_promotes_only_what_passes_its_gate_and_resumes() {
    let sandbox = Sandbox::new();
    let line = "train --self-play --variant 3check --games 300 --nodes 10";
    let journal = "generations/journal.json";
    // One pass over a few games is no match for the engine as it comes.
    sandbox.refuses(&format!("{line} --epochs 1 --generations 1 --out weak.net"), "no candidate beat the champion");
    assert!(!sandbox.path("weak.net").exists());

    let line = format!("{line} --from weak.net.generations/1.net --epochs 20 --generations 2");
    sandbox.run(&format!("{line} --out whole.net"));
    assert_eq!(sandbox.json(&format!("whole.net.{journal}"))["finished"][0]["is_kept"], true);
    let mut child = sandbox.spawn(&format!("{line} --out killed.net"));
    crate::sandbox::wait_until("a candidate is promoted", || sandbox.path("killed.net").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.run(&format!("{line} --out killed.net"));
    let gates = ["whole", "killed"].map(|name| {
        let steps = &sandbox.json(&format!("{name}.net.{journal}"))["finished"];
        [0, 1].map(|step| steps[step]["gate"].clone())
    });
    assert!(gates[0] == gates[1] && gates[0][1].is_array());
    sandbox.refuses(&format!("{line} --window 2 --out killed.net"), "other settings");
}
