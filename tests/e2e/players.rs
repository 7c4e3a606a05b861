//! What players ask for: a rating to play at, their games annotated, and shogi and xiangqi in their own protocols and records.

use crate::outside;
use crate::sandbox::{Dialogue, Sandbox, assert_has};

#[test]
fn a_higher_rating_wins_and_a_weak_level_shows_true_scores() {
    let sandbox = Sandbox::new();
    let engines = "-engine name=low option.UCI_Elo=900 -engine name=high option.UCI_Elo=1700";
    let each = "-each cmd=ENGINE nodes=100000 option.UCI_LimitStrength=true option.Hash=1";
    sandbox.run(&format!(
        "tournament {engines} {each} -variant 3check -openings format=random -rounds 10 -repeat -out run"
    ));
    let is_won = |game: &&crate::sandbox::Tags| game["Result"] == if game["White"] == "high" { "1-0" } else { "0-1" };
    assert!(sandbox.games("run/games.pgn").iter().filter(is_won).count() >= 16);

    // The only move leaves a queen against a king, whatever the noise.
    let score = |seed: u32| {
        let options = format!(
            "setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value 600\nsetoption name Seed value {seed}"
        );
        let said = Dialogue::new()
            .ask(format!("{options}\nposition fen k7/7Q/8/8/8/8/8/7K b - - 0 1\ngo depth 2"), "bestmove");
        said.rsplit(" score ").next().unwrap().split(" nodes").next().unwrap().to_owned()
    };
    assert!((1..5).all(|seed| score(seed) == score(0)));
}

#[test]
fn games_are_annotated_around_the_users_own_words_and_a_bad_one_is_copied() {
    let sandbox = Sandbox::new();
    let bad = "[White \"c\"]\r\n\r\n1. e5 *\r\n";
    let first = "[White \"a\"]\r\n[Black \"b\"]\r\n\r\n1. e4 $1 {Mine} e5 (1... c5 {also}) 2. Qh5 Nc6 3. Bc4 Nf6 ; oh\r\n4. Qxf7# 1-0\r\n\r\n";
    let shogi = "[Variant \"shogi\"]\n\n1. P-7f P-3d 2. P-1f Bx8h+ 3. P-1e +Bx7i *\n\n";
    sandbox.write("games.pgn", format!("{first}{bad}{shogi}"));
    let said = sandbox.all_output("annotate games.pgn --nodes 3000 --out checked.pgn");
    assert_has(&said, "games.pgn:7: illegal move 'e5'");
    assert_has(&said, "2 games annotated, and 1 copied unchanged");

    let checked = sandbox.read("checked.pgn");
    for part in [
        bad,
        "e4 $1 {[%eval ",
        "]} {Mine} e5",
        "(1... c5 {also})",
        "Nf6 $4 {[%eval #1]} ; oh\r\n(3... ",
        "[BlackAccuracy \"",
        "(3. Sx8h",
    ] {
        assert_has(&checked, part);
    }
    sandbox.write("sound.pgn", checked.replace(bad, ""));
    sandbox.run("analyze sound.pgn --verify --strict");

    sandbox.run("annotate games.pgn --nodes 3000 --workers 1 --out again.pgn");
    assert_eq!(sandbox.read("again.pgn"), checked);
    sandbox.refuses("annotate games.pgn --out games.pgn", "an input");
    sandbox.refuses("annotate games.pgn --option Nothing=1 --out none.pgn", "Nothing");

    if let Some(stockfish) = outside::program("stockfish") {
        let said = sandbox
            .all_output(&format!("annotate games.pgn --engine '{}' --depth 6 --out theirs.pgn", stockfish.display()));
        assert_has(&said, "does not play shogi");
        assert_has(&sandbox.read("theirs.pgn"), "Nf6 $4");
    }
}

#[test]
fn the_engine_speaks_usi_and_ucci() {
    let mut usi = Dialogue::new();
    assert_has(&usi.ask("usi", "usiok"), "option name USI_Hash type spin");
    let said = usi.ask("setoption name USI_Hash value 1\nusinewgame\nposition sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G 1\ngo btime 0 wtime 0 byoyomi 200", "bestmove");
    assert!(said.contains("score mate 1 ") && said.ends_with("bestmove G*5b\n") && !said.contains("error"), "{said}");
    assert_has(&usi.ask("position sfen 4k4/4G4/4P4/9/9/9/9/9/4K4 w - 2\ngo depth 1", "bestmove"), "bestmove resign");
    assert_has(
        &usi.ask("position sfen K+R+B6/GGSS5/+P+P+P+P5/9/9/7k1/9/9/9 b RB 1\ngo depth 1", "bestmove"),
        "bestmove win",
    );

    let mut ucci = Dialogue::new();
    assert_has(&ucci.ask("ucci", "ucciok"), "option hashsize type spin");
    let position = "setoption hashsize 1\nposition startpos moves h2e2 h9g7 e2e6";
    assert_has(&ucci.ask(format!("{position}\ngo depth 3"), "bestmove"), "bestmove g7e6");
    let said = ucci.ask("banmoves g7e6\ngo time 300 increment 0", "bestmove");
    assert!(!said.contains("bestmove g7e6") && !said.contains("error") && !said.contains(" cp "), "{said}");
    ucci.ask("quit", "bye");
}

/// Plays a pair of games against another engine, and gives them. They must have no fault, and verify.
fn meet(sandbox: &Sandbox, variant: &str, ours: &str, theirs: &str) -> Vec<crate::sandbox::Tags> {
    let engines = format!("-engine cmd=ENGINE {ours} -engine {theirs}");
    let _ = std::fs::remove_dir_all(sandbox.path("run"));
    let said =
        sandbox.all_output(&format!("tournament -variant {variant} {engines} -rounds 1 -repeat -maxmoves 30 -out run"));
    assert_has(&said, "Faults: none");
    sandbox.run("analyze run/games.pgn --verify --strict");
    sandbox.games("run/games.pgn")
}

#[test]
fn fairy_stockfish_plays_over_usi_and_ucci() {
    let Some(fairy) = outside::program("fairy-stockfish") else { return };
    let sandbox = Sandbox::new();
    for (variant, proto) in [("shogi", "usi"), ("minishogi", "usi"), ("xiangqi", "ucci"), ("janggi", "uci")] {
        let theirs = format!("cmd='{}' proto={proto} tc=0.5+0.01 timemargin=5000 option.Hash=1", fairy.display());
        let games = meet(&sandbox, variant, &format!("proto={proto} nodes=500 option.Hash=1"), &theirs);
        assert!(games.iter().all(|game| game["text"].matches("/").count() > 10), "{games:?}");
    }
}

#[test]
fn gnushogi_and_gpsshogi_play() {
    let sandbox = Sandbox::new();
    if let Some(gnushogi) = outside::program("gnushogi") {
        meet(&sandbox, "shogi", "nodes=2000", &format!("cmd='{}' proto=xboard depth=2", gnushogi.display()));
    }
    if let Some(gps) = outside::program("gpsusi") {
        let limits = "tc=2+0.1 timemargin=30000 option.Thread=1 option.LimitDepth=4";
        meet(&sandbox, "shogi", "nodes=2000", &format!("cmd='{}' proto=usi {limits}", gps.display()));
    }
}

#[cfg(unix)]
#[test]
fn an_engine_of_one_variant_plays_it_and_no_other() {
    let sandbox = Sandbox::new();
    let script = |name: &str, body: &str| {
        sandbox.write(name, format!("#!/bin/sh\n{}\n", body.replace("ENGINE", crate::sandbox::ENGINE)));
        std::fs::set_permissions(sandbox.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    };
    let hide = "sed -u -e '/^option/d' -e 's/^ucciok/uciok/'";
    script("pika", &format!("sed -u 's/^uci$/ucci/' | ENGINE | {hide}"));
    script("bomb", &format!("{{ echo setoption name UCI_Variant value atomic; cat; }} | ENGINE | {hide}"));
    script("plain", &format!("ENGINE | {hide}"));

    meet(&sandbox, "xiangqi", "depth=1", "cmd=./pika depth=1");
    meet(&sandbox, "atomic", "depth=1", "cmd=./bomb depth=1");
    for (variant, engine) in [("atomic", "plain"), ("3check", "plain"), ("shogi", "pika")] {
        sandbox.refuses(
            &format!("tournament -variant {variant} -engine cmd=ENGINE -engine cmd=./{engine} -each depth=1"),
            "does not play",
        );
    }

    script("claimant", "ENGINE | sed -u 's/^bestmove.*/bestmove win/'");
    for (hand, ending) in [("RB", "impasse"), ("R", "rules infraction")] {
        sandbox.write("book.epd", format!("K+R+B6/GGSS5/+P+P+P+P5/9/9/7k1/9/9/9 b {hand} 1"));
        sandbox.run(&format!("tournament -variant shogi -engine cmd=./claimant proto=usi -engine cmd=ENGINE -each depth=1 -openings file=book.epd -games 1 -rounds 1 -out {hand}"));
        assert_eq!(sandbox.games(&format!("{hand}/games.pgn"))[0]["AssayEnding"], ending);
    }
}

#[test]
fn xiangqis_own_records_have_their_players_and_a_perpetual_check_is_verified() {
    let sandbox = Sandbox::new();
    let head = "[Game \"Chinese Chess\"]\n[Red \"Hu\"]\n[Black \"Yang\"]\n";
    sandbox.write(
        "games.pgn",
        format!("{head}[Format \"ICCS\"]\n\n1. B2-E2 B9-C7 1-0\n\n{head}\n1. 炮二平五 马８进７ 0-1\n"),
    );
    let said = sandbox.run("analyze games.pgn --verify --strict");
    assert!(said.contains("xiangqi") && said.contains("Hu"), "{said}");

    let checks = "1. Rd2 Ke10 2. Re2 Kd10 ".repeat(3);
    let game = |result: &str| {
        format!("[Variant \"xiangqi\"]\n[FEN \"3k5/9/9/9/9/9/9/9/4R4/5K3 w - - 0 1\"]\n\n{checks}{result}\n")
    };
    sandbox.write("lost.pgn", game("0-1"));
    sandbox.run("analyze lost.pgn --verify --strict");
    sandbox.write("drawn.pgn", game("1/2-1/2"));
    sandbox.refuses("analyze drawn.pgn --verify --strict", "perpetual check");
}

#[test]
fn a_soldier_is_worth_least_on_the_last_rank() {
    for weights in ["tuned", "untuned"] {
        let mut engine = Dialogue::new();
        engine.send(format!("setoption name UCI_Variant value xiangqi\nsetoption name Weights value {weights}"));
        let mut total = |ranks: &str| {
            let said = engine.ask(format!("position fen {ranks}/9/9/9/r8/3AKR3 w - - 0 1\neval"), "total");
            said.split_whitespace().last().unwrap().parse::<i32>().unwrap()
        };
        let last = total("3k4P/9/9/9/9");
        assert!(
            ["3k5/8P/9/9/9", "3k5/9/8P/9/9", "3k5/9/9/9/8P"].into_iter().all(|ranks| total(ranks) > last),
            "{weights}"
        );
    }
}

#[test]
fn the_terminal_loads_flips_and_evaluates() {
    let sandbox = Sandbox::new();
    sandbox.write("old.pgn", "1. f3 e5 2. g4 *\n");
    sandbox.write("typed", "load old.pgn\neval\nflip\nload 4k3/8/8/8/8/8/8/4K2R w K - 0 1\nfen\nload absent\n");
    let said = crate::sandbox::succeeds(&mut sandbox.shell("\"$0\" play --elo 800 --depth 3 < typed 2>&1"));
    for part in ["You play Black.", "Black wins in 1 move", "4K2R w K - 0 1", "absent"] {
        assert_has(&said, part);
    }
}
