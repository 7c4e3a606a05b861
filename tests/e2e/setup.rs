//! `assay setup`, and Setup Chess in the rest of the lab.

use crate::outside;
use crate::sandbox::{Sandbox, assert_has, peer_script, python, succeeds};

const CAMPAIGN: &str = "setup solve --pool classic wall four-queens twelve-bishops --pin cavalry --nodes 60 --pairs 1 \
                        --rounds 2 --challengers 6 --screen-pairs 1 --margin 0 --pin-margin 0 --max-pool 5";

#[test]
fn a_campaign_is_the_same_after_a_kill_and_from_shards() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run(&format!("{CAMPAIGN} --out whole")), "The mix has ");
    let pool = sandbox.json("whole/pool.json");
    let weights: f64 = pool["armies"].as_array().unwrap().iter().map(|army| army["weight"].as_f64().unwrap()).sum();
    assert!(
        (weights - 1.0).abs() < 1e-3
            && pool["exploitability"] == 0.0
            && pool["exploitability_interval"][1].as_f64() > Some(0.0)
    );
    let count = |key: &str| {
        pool["rounds"].as_array().unwrap().iter().map(|round| round[key].as_array().unwrap().len()).sum::<usize>()
    };

    assert!(count("admitted") > 0 && count("pruned") > 0 && pool["armies"].to_string().contains("cavalry"), "{pool}");
    for part in ["class=\"army\"", "<svg", "Progress by round"].iter() {
        assert_has(&sandbox.read("whole/report.html"), part);
    }
    sandbox.run("analyze whole/games.pgn --verify --strict");

    let mut child = sandbox.spawn(&format!("{CAMPAIGN} --out killed --workers 1"));
    sandbox.wait_for_games("killed/games.pgn", 25);
    child.kill().unwrap();
    child.wait().unwrap();

    for shard in ["1/2", "2/2", "1/2"] {
        sandbox.run(&format!("{CAMPAIGN} --out shards --shard {shard}"));
    }

    for folder in ["killed", "shards"] {
        sandbox.run(&format!("{CAMPAIGN} --out {folder}"));
        assert_eq!(sandbox.json(&format!("{folder}/pool.json")), pool);
        assert_eq!(sandbox.games(&format!("{folder}/games.pgn")), sandbox.games("whole/games.pgn"));
    }

    sandbox.refuses(&format!("{} --out whole", CAMPAIGN.replace("60", "70")), "another campaign (limits is");
    assert_has(&sandbox.run("setup duel whole random --pairs 1 --nodes 60 --draft-nodes 3000"), "  random ");
    let Some(fairy) = outside::program("fairy-stockfish") else { return };
    sandbox.refuses(
        &format!("{} --out whole --engine {}", CAMPAIGN.replace("rounds 2", "rounds 3"), fairy.display()),
        "cannot be mixed",
    );
}

#[test]
fn no_pair_goes_unmeasured_with_48_pieces() {
    let (sandbox, Some(fairy)) = (Sandbox::new(), outside::program("fairy-stockfish")) else { return };
    sandbox.write("mine.txt", "# mine\r\nother wall: pppppppp/pppppppp/nnnnnnnk\r\n\r\n");
    for (out, flags) in [("ours", "--stamped".into()), ("fairy", format!("--engine {}", fairy.display()))] {
        sandbox.run(&format!(
            "setup solve --pool wall phalanx --armies mine.txt --nodes 200 --pairs 1 --rounds 0 --out {out} {flags}"
        ));
        let pool = sandbox.json(&format!("{out}/pool.json"));
        assert!(
            pool["failed_pairs"] == 0 && !pool["scores"].to_string().contains("null") && pool["armies"][2].is_object(),
            "{pool}"
        );
    }

    assert!(sandbox.games("ours/games.pgn").iter().all(|game| game.contains_key("FEN") && !game["text"].contains('@')));
    let said = sandbox.run(&format!(
        "setup duel classic classic --nodes 3000 --second-nodes 1 --second-engine {} --pairs 2 --out duel",
        fairy.display()
    ));
    assert!(
        sandbox.json("duel/gate.json")["total"]["score"].as_f64() > Some(0.7) && said.contains("against Fairy"),
        "{said}"
    );
}

#[test]
fn an_engine_that_crashes_leaves_holes_that_are_shown() {
    let (sandbox, Some(python)) = (Sandbox::new(), python("json")) else { return };
    sandbox.write(
        "engine",
        format!(
            "#!/bin/sh\nexec '{}' '{}' '{}'\n",
            python.display(),
            peer_script("frail_engine.py").display(),
            crate::sandbox::ENGINE
        ),
    );
    succeeds(&mut sandbox.shell("chmod +x engine"));
    let said = sandbox.run("setup solve --pool wall phalanx classic four-queens --engine ./engine --nodes 60 --pairs 1 --rounds 0 --out run");
    let pool = sandbox.json("run/pool.json");
    assert!(said.contains("The matrix has 1 holes") && pool["holes"][0].to_string().contains("wall"), "{said}");
    assert_eq!(pool["scores"].to_string().matches("null").count(), 2);
    assert_has(&sandbox.read("run/report.md"), " hole |");
}

#[test]
fn a_gate_stops_at_its_verdict_and_bad_armies_are_refused() {
    let sandbox = Sandbox::new();
    let said = sandbox
        .run("setup gate drafter --field random --nodes 100 --draft-nodes 0 --pairs 500 --sprt 0 100 --out gate");
    let total = &sandbox.json("gate/gate.json")["total"];
    assert!(
        said.contains("Elo passes") && total["games"].as_u64() < Some(200) && total["lost_in_draft"] == 0,
        "{said}"
    );
    sandbox.refuses("setup gate 'Ke1 Qa1 Qb1 Qc1 Qd1 Rh1'", "over budget");
    sandbox.refuses("setup duel wal classic", "did you mean 'wall'");
    sandbox.refuses("setup solve --pool drafter wall", "not drafters");
    sandbox.write("mine.txt", "a: Ke1\nb: Qe1");
    sandbox.refuses("setup solve --armies mine.txt", "mine.txt:2: bad army 'Qe1': it has no king");
}

#[test]
fn a_game_is_relayed_or_played_against_a_bot() {
    let sandbox = Sandbox::new();
    let relay = |moves: &str| {
        sandbox.shell(&format!(
            "echo '{moves}' | $0 setup play --opponent stdin --color black --seed 1 --movetime 1 --pgn game.pgn"
        ))
    };

    let said = succeeds(&mut relay("@Qd1 @Qa1 undo @Ke3"));
    assert!(said.starts_with('@') && said.ends_with("0-1 (setup mate)\n"), "{said}");
    let output = relay("@Qd1 @Qd5").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("illegal move '@Qd5'"));
    assert_eq!(sandbox.games("game.pgn").iter().map(|game| game["Result"].as_str()).collect::<Vec<_>>(), ["0-1", "*"]);
    sandbox.run("setup play --opponent bot --movetime 1 --seed 1 --pgn bot.pgn");
    assert_ne!(sandbox.games("bot.pgn")[0]["Result"], "*");

    let typed = "printf 'Pa2\\nPb2\\nKa1\\nQb1\\nQc1\\nQd1\\nQe1\\nPh2\\nmoves\\n' | $0 play --variant setup --seed 1 --depth 1";
    let screen = succeeds(&mut sandbox.shell(typed));
    for part in ["Points left: White 37,", "You have nothing to place, and pass.", " h3 "].iter() {
        assert_has(&screen, part);
    }
}
