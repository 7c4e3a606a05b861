//! `assay analyze` and `assay compare`.

use std::io::Write;

use assay_common::Rng;
use serde_json::Value;

use crate::outside;
use crate::sandbox::{Sandbox, assert_has, succeeds};

fn game(white: &str, black: &str, result: &str, tags: &str, moves: &str) -> String {
    format!(
        "[Event \"e\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n{tags}\n{moves} {result}\n\n"
    )
}

fn analyze(sandbox: &Sandbox, pgn: impl AsRef<[u8]>, flags: &str) -> Value {
    sandbox.write("in.pgn", pgn);
    sandbox.run(&format!("analyze in.pgn --out out {flags}"));
    sandbox.json("out/results.json")
}

fn row<'a>(results: &'a Value, table: &str, key: &str, value: &str) -> &'a Value {
    results[table].as_array().unwrap().iter().find(|row| row[key] == value).unwrap()
}

fn elo(results: &Value, name: &str) -> f64 {
    row(results, "leaderboard", "name", name)["elo"].as_f64().unwrap()
}

fn random_result(rng: &mut Rng, gap: f64) -> &'static str {
    let expected = 1.0 / (1.0 + 10f64.powf(-gap / 400.0));
    let luck = rng.unit();
    let draws = 0.5 * expected.min(1.0 - expected);
    ["0-1", "1/2-1/2", "1-0"][usize::from(luck < expected + draws / 2.0) + usize::from(luck < expected - draws / 2.0)]
}

#[test]
fn the_public_files_all_read_and_verify() {
    const WITHOUT_EVENT_TAG: u64 = 2;
    let (sandbox, Some(folder)) = (Sandbox::new(), outside::shared("data/public/pgn")) else { return };
    sandbox.run(&format!("analyze '{}' --verify --strict --out out", folder.display()));
    let index = sandbox.json("out/results.json");
    let counted = |variant: &Value| {
        let summary = &sandbox.json(&format!("out/{}/results.json", variant["folder"].as_str().unwrap()))["summary"];
        summary["games"].as_u64().unwrap() + summary["unfinished"].as_u64().unwrap()
    };

    let tagged = |entry: std::io::Result<std::fs::DirEntry>| {
        String::from_utf8_lossy(&std::fs::read(entry.unwrap().path()).unwrap()).matches("[Event ").count() as u64
    };

    assert_eq!(
        index["variants"].as_array().unwrap().iter().map(counted).sum::<u64>(),
        std::fs::read_dir(&folder).unwrap().map(tagged).sum::<u64>() + WITHOUT_EVENT_TAG
    );
    assert_eq!(index["variants"].as_array().unwrap().len(), 4);
}

#[test]
fn compressed_files_folders_and_standard_input_read_alike() {
    let sandbox = Sandbox::new();
    let sample = std::fs::read(outside::repository().join("pgn/sample.pgn")).unwrap();
    let expected = analyze(&sandbox, &sample, "");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&sample).unwrap();
    let gzip = gzip.finish().unwrap();
    sandbox.write("a/deep/games.PGN.gz", &gzip);
    sandbox.write("b.zst", zstd::encode_all(&sample[..], 1).unwrap());
    sandbox.write(
        "c.pgn",
        format!("\u{feff}{}", String::from_utf8_lossy(&sample))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );

    for input in ["a", "b.zst", "c.pgn", "-", "a b.zst in.pgn in.pgn"] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_assay-analysis"));
        succeeds(
            command
                .args(input.split(' '))
                .args(["--out", "other"])
                .current_dir(sandbox.path(""))
                .stdin(std::fs::File::open(sandbox.path("b.zst")).unwrap()),
        );
        let found = sandbox.json("other/results.json");
        assert!(["games", "marginals", "leaderboard"].iter().all(|key| found[key] == expected[key]), "{input}");
    }

    sandbox.write("cut.gz", &gzip[..gzip.len() / 2]);
    sandbox.refuses("analyze cut.gz --out cut", "could not be read to its end");
    assert!(sandbox.json("cut/results.json")["games"].as_u64().unwrap() > 50);
}

#[test]
fn a_bad_game_is_named_and_costs_no_other() {
    let sandbox = Sandbox::new();
    let good = game("a", "b", "1-0", "", "1. e4").repeat(10_000);
    let bad = [
        game("a", "b", "1-0", "", "1. e4 {open"),
        game("a", "b", "1-0", "", "1. e5"),
        game("a", "b", "1-0", "", "1. f3 e5 2. g4 Qh4#"),
        game("a", "b", "*", "", "1. e4"),
    ]
    .concat();
    let results = analyze(&sandbox, [good.as_str(), &bad, &good].concat(), "--verify");
    assert_eq!(
        [&results["games"], &results["summary"]["unreadable"], &results["summary"]["unfinished"]],
        [20_000, 3, 1]
    );

    for warning in [
        "in.pgn:70001: a comment is never closed",
        "in.pgn:70008: illegal move 'e5'",
        "in.pgn:70015: the result is given as 1-0, but the game ends 0-1 by checkmate",
        "repeat another move for move: 19999",
    ] {
        assert_has(&results["warnings"].to_string(), warning);
    }

    sandbox.refuses("analyze in.pgn --strict", "could not be read");
    for (contents, message) in
        [("", "has no games"), ("Dear reader,\n", "has no games"), ("PK\u{3}\u{4}", "unpack it first")]
    {
        sandbox.write("none.pgn", contents);
        sandbox.refuses("analyze in.pgn none.pgn", message);
    }

    sandbox.refuses("analyze missing.pgn", "missing.pgn");
    sandbox.refuses("analyze in.pgn --out in.pgn/out", "in.pgn/out");
}

#[test]
fn ratings_from_the_field() {
    let sandbox = Sandbox::new();
    let series = |white: &str, black: &str, counts: [usize; 3]| {
        ["1-0", "½-½", "0-1"]
            .iter()
            .zip(counts)
            .map(|(result, count)| game(white, black, result, "", "").repeat(count))
            .collect::<String>()
    };

    let results = analyze(&sandbox, series("a", "b", [160, 40, 0]), "--prior 100000");
    assert!((elo(&results, "a") - elo(&results, "b") - 381.7).abs() < 0.06);
    let results = analyze(
        &sandbox,
        series("a", "b", [10, 0, 0]) + &series("c", "d", [1, 1, 1]) + &series("e", "e", [1, 0, 0]),
        "",
    );
    assert!(elo(&results, "a") > 100.0 && row(&results, "leaderboard", "name", "e")["elo"].is_null());
    for warning in ["2 groups that never met", "won every game or lost every game", "same name on both sides"].iter() {
        assert_has(&results["warnings"].to_string(), warning);
    }
    let latin: Vec<u8> = series("Müller", "high", [2, 0, 2]).replace('½', "1/2").chars().map(|c| c as u8).collect();
    let results = analyze(
        &sandbox,
        [series("Müller", "low", [3, 0, 1]).into_bytes(), latin].concat(),
        "--anchor low=2000 --anchor high=2200 --prior 100000",
    );
    assert!((elo(&results, "Müller") - 2196.1).abs() < 0.06 && elo(&results, "high") == 2200.0);
    sandbox.refuses("analyze in.pgn --anchor hihg=1", "did you mean 'high'");
}

#[test]
fn ratings_equal_an_independent_fit() {
    let sandbox = Sandbox::new();
    let mut rng = Rng::new(1);
    let players = 40;
    let played: Vec<(usize, usize, &str)> = (0..40_000)
        .map(|_| {
            let white = rng.below(players);
            let black = (white + 1 + rng.below(8)) % players;
            let (white, black) = if rng.below(3) == 0 { (black, white) } else { (white, black) };
            (white, black, random_result(&mut rng, 15.0 * (white as f64 - black as f64) + 35.0))
        })
        .collect();
    let results = analyze(
        &sandbox,
        played
            .iter()
            .map(|(white, black, result)| game(&format!("p{white}"), &format!("p{black}"), result, "", ""))
            .collect::<String>(),
        "",
    );

    // Zermelo's iteration, with White's advantage as a factor on its strength.
    let mut strength = vec![1.0f64; players];
    let mut advantage = 1.0;
    for _ in 0..600 {
        let mut sums = vec![(0.0, 0.0); players + 1];

        for &(white, black, result) in &played {
            let score = match result {
                "1-0" => 1.0,
                "0-1" => 0.0,
                _ => 0.5,
            };
            let expected = advantage * strength[white] / (advantage * strength[white] + strength[black]);
            for (index, score, expected) in
                [(white, score, expected), (players, score, expected), (black, 1.0 - score, 1.0 - expected)]
            {
                sums[index] = (sums[index].0 + score, sums[index].1 + expected);
            }
        }

        for (value, (scored, expected)) in strength.iter_mut().chain([&mut advantage]).zip(sums) {
            *value *= scored / expected;
        }
    }

    let mean = strength.iter().map(|value| value.log10()).sum::<f64>() / players as f64;
    for (player, strength) in strength.iter().enumerate() {
        assert!((elo(&results, &format!("p{player}")) - 400.0 * (strength.log10() - mean)).abs() < 0.5);
    }

    assert!((results["white_advantage"]["elo"].as_f64().unwrap() - 400.0 * advantage.log10()).abs() < 0.5);
}

#[test]
fn a_hundred_thousand_players() {
    let sandbox = Sandbox::new();
    let mut rng = Rng::new(2);
    let pgn: String = (0..300_000)
        .map(|index| {
            game(
                &format!("p{}", index % 100_000),
                &format!("p{}", rng.below(100_000)),
                random_result(&mut rng, 0.0),
                "",
                "",
            )
        })
        .collect();
    sandbox.write("in.pgn", pgn);
    let summary = sandbox.run("analyze in.pgn").replace("\n         ", " ");
    assert!(
        summary.contains("100000 players") && summary.contains("only the prior keeps their ratings finite"),
        "{summary}"
    );
}

#[test]
fn pairs_are_found_in_other_programs_games() {
    let sandbox = Sandbox::new();
    // Each opening is won by White in both its games, so the pairs show that the players are equal.
    let pgn = |tags: &dyn Fn(usize) -> String, moves: &dyn Fn(usize, &str) -> String| -> String {
        let first =
            (0..100).map(|opening| game("a", "b", ["1-0", "0-1"][opening % 2], &tags(opening), &moves(opening, "Nf3")));
        first
            .chain(
                (0..100)
                    .map(|opening| game("b", "a", ["1-0", "0-1"][opening % 2], &tags(opening), &moves(opening, "Nc3"))),
            )
            .collect()
    };

    let width = |pgn: String, pairs: u64| {
        let results = analyze(&sandbox, pgn, "");
        assert_eq!(results["summary"]["pairs"], pairs);
        results["leaderboard"][0]["elo_high"].as_f64().unwrap()
    };

    let by_fen = width(
        pgn(&|opening| format!("[FEN \"4k3/8/8/8/8/8/8/1N2K1N1 w - - 0 {opening}\"]\n"), &|_, m| format!("1. {m}")),
        100,
    );
    let by_book = width(pgn(&|_| String::new(), &|opening, m| format!("1. a{opening} {{book}} {m} {{+0.1/9}}")), 100);
    let unpaired = width(pgn(&|_| String::new(), &|opening, m| format!("1. {m} a{opening}")), 0);
    assert!(by_fen == by_book && by_fen < unpaired / 3.0, "{by_fen} {by_book} {unpaired}");
}

#[test]
fn filters_and_mixed_conditions() {
    let sandbox = Sandbox::new();
    let tags = |date: &str, control: &str, rating: &str| {
        format!("[Date \"{date}\"]\n[TimeControl \"{control}\"]\n[WhiteElo \"{rating}\"]\n[BlackElo \"1500\"]\n")
    };

    let pgn = [
        game("a", "b", "1-0", &tags("2020.01.05", "60+0", "1400"), ""),
        game("b", "c", "1-0", &tags("2021.??.??", "180+2", "2000"), "").repeat(2),
        game("c", "a", "1-0", &tags("????.??.??", "180+2", "?"), "").repeat(4),
        game("a", "b", "1-0", "[Variant \"King of the Hill\"]\n", "").repeat(8),
        game("a", "b", "1-0", "[Variant \"../../duck\"]\n", "").repeat(16),
    ]
    .concat();

    for (flags, games) in [
        ("--variant koth", 8),
        ("--player C", 6),
        ("--since 2021", 2),
        ("--until 2020-01", 1),
        ("--time-control 180+2", 6),
        ("--min-rating 1450", 2),
        ("--max-rating 1500", 1),
        ("", 31),
    ] {
        assert_eq!(analyze(&sandbox, &pgn, flags)["games"], games, "{flags}");
    }

    assert_has(&sandbox.read("out/chess/report.md"), "different limits or time controls are pooled: 180+2; 60+0");
    assert_eq!(sandbox.json("out/variant-1-duck/results.json")["games"], 16);
    sandbox.refuses("analyze in.pgn --player nobody", "none of the 31 games passes the filters");
}

#[test]
fn names_stay_text() {
    let sandbox = Sandbox::new();
    analyze(
        &sandbox,
        game("<script>", "=1+1", "1-0", "", "")
            + &game("a|b", "<script>", "1-0", "", "")
            + &game("[x](y) _z_ \u{1b}[2J", "a|b", "0-1", "", ""),
        "",
    );
    assert_eq!(sandbox.read("out/report.html").matches("<script>").count(), 1);
    let markdown = sandbox.read("out/report.md");
    assert!(
        markdown.contains("a\\|b") && markdown.contains("\\[x\\](y) \\_z\\_") && !markdown.contains(['<', '\u{1b}'])
    );

    for table in ["games", "agents", "leaderboard", "head_to_head", "matchup_matrix"] {
        let text = sandbox.read(&format!("out/csv/{table}.csv"));
        assert!(text.contains("'=1+1") && !text.replace("'=", "").contains('='), "{table}");
    }
}

#[test]
fn classic_figures_come_from_names_alone() {
    let sandbox = Sandbox::new();
    let [a, b, both] = ["Agent_a", "Agent_b", "Agent_a__b"];
    let pgn =
        [(both, a, "1-0"), (a, both, "0-1"), (both, b, "1-0"), (b, both, "1/2-1/2"), (a, b, "1-0"), (b, a, "0-1")]
            .map(|(white, black, result)| game(white, black, result, "", ""));
    let results = analyze(&sandbox, pgn.concat(), "--top-k 2");

    // The score rates are 0.875 for both, 0.5 for a and 0.125 for b.
    let figures = row(&results, "marginals", "feature", "a");
    assert_eq!(
        ["score_with", "score_without", "marginal", "top_k_frequency"].map(|key| figures[key].as_f64().unwrap()),
        [0.6875, 0.125, 0.5625, 1.0]
    );
    assert_eq!(results["synergies"][0]["synergy"], 0.875 - 0.6875 - 0.5 + 0.5);

    // Without the empty agent, an effect cannot be told from the synergy.
    assert!(figures["elo"].is_null() && results["warnings"].to_string().contains("cannot separate"));
    assert!(analyze(&sandbox, pgn.concat(), "--order 1")["marginals"][0]["elo"].is_f64());
}

#[test]
fn compare_marks_the_differences_that_are_real() {
    let sandbox = Sandbox::new();
    let mut rng = Rng::new(3);
    for (folder, variant, worth_of_a) in [("one", "chess", 200.0), ("two", "atomic", -100.0)] {
        let name = |levels: usize| {
            assay_pgn::tags::agent_name(
                ["a", "b", "c"].into_iter().enumerate().filter(|(bit, _)| levels >> bit & 1 == 1).map(|named| named.1),
            )
        };

        let strength = |levels: usize| worth_of_a * (levels & 1) as f64 + 40.0 * (levels & 2) as f64;
        let pgn: String = (0..3000)
            .map(|index| (index % 8, index / 8 % 8))
            .map(|(a, b)| {
                game(
                    &name(a),
                    &name(b),
                    random_result(&mut rng, strength(a) - strength(b)),
                    &format!("[Variant \"{variant}\"]\n"),
                    "",
                )
            })
            .collect();
        sandbox.write("in.pgn", pgn);
        sandbox.run(&format!("analyze in.pgn --order 3 --out {folder}"));
    }

    assert_eq!(sandbox.json("one/results.json")["three_way"][0]["significant"], false);
    assert_has(&sandbox.run("compare one two/results.json --out both"), "Elo less in atomic than in chess");
    let differences = &sandbox.json("both/compare.json")["differences"];
    assert!(differences[0]["feature"] == "a" && (differences[0]["elo"].as_f64().unwrap() + 300.0).abs() < 40.0);
    assert_eq!([0, 1, 2].map(|index| differences[index]["significant"] == true), [true, false, false]);
    sandbox.refuses("compare one nowhere", "nowhere");
}

#[test]
fn a_screen_without_a_final_ranks_nobody_and_keeps_its_other_notes() {
    let sandbox = Sandbox::new();
    sandbox.write("screen.toml", "games = 20\nfinal_games = 0\nmax_plies = 20\ndepth = 1\nout = 'screen'");
    let said = sandbox.run("run screen.toml");
    assert!(
        said.contains("the run has no final") && !said.contains("Leaderboard") && !said.contains("never met"),
        "{said}"
    );
    let results = analyze(&sandbox, sandbox.read("screen/games.pgn"), "--white-advantage 30");
    assert_has(&results["notes"].to_string(), "White's advantage is fixed at 30 Elo.");
}

#[test]
fn positions_show_what_pieces_are_worth() {
    let sandbox = Sandbox::new();
    let pgn = sandbox.run("match --white all --black all --weights tuned --search full --depth 1 --opening-plies 24 --games 1200 --workers 2");
    let results = analyze(&sandbox, &pgn, "--positions");
    let worth = |piece| row(&results, "positions", "term", piece)["elo"].as_f64().unwrap();
    assert!(
        0.0 < worth("pawn") && worth("pawn") < worth("knight") && worth("knight") < worth("queen"),
        "{}",
        results["positions"]
    );
    assert!(row(&results, "positions", "term", "100 rating points")["elo"].is_null());
    assert_has(&sandbox.read("out/report.md"), "Association, not cause");
    let queen = row(&results, "positions", "term", "queen");
    let [low, pawns, high] = ["pawns_low", "pawns", "pawns_high"].map(|field| queen[field].as_f64().unwrap());
    assert!(low < pawns && pawns < high && (pawns - worth("queen") / worth("pawn")).abs() < 0.02, "{queen}");

    // Nothing can have been taken before the third ply.
    let opening = analyze(&sandbox, &pgn, "--positions --plies 0-3");
    assert!(row(&opening, "positions", "term", "queen")["elo"].is_null());
    sandbox.refuses("analyze games.pgn --positions --plies 40-20", "FROM below TO");
}
