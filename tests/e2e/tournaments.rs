//! `assay tournament`.

use std::collections::BTreeSet;

use crate::outside;
use crate::sandbox::{Sandbox, Tags, assert_has};

fn tournament(names: &str, rest: &str) -> String {
    let engines: String = names.split(' ').map(|name| format!("-engine name={name} ")).collect();
    format!("tournament {engines} -each cmd=ENGINE depth=1 option.Hash=1 -pgnout file=games.pgn {rest}")
}

fn pairings(games: &[Tags]) -> String {
    games.iter().map(|game| format!("{}{}", game["White"], game["Black"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn schedules_mean_what_they_do_in_the_other_tools() {
    for (names, flags, expected) in [
        ("a b", "", "ab ba ab ba"),
        ("a b", "-dialect cutechess -rounds 3", "ab ba ab"),
        ("a b", "-rounds 1 -noswap", "ab ab"),
        ("a b", "-rounds 1 -reverse", "ba ab"),
        ("a b c", "-rounds 1", "ab ba ac ca bc cb"),
        ("a b c", "-rounds 1 -tournament gauntlet", "ab ba ac ca"),
        ("a b c d", "-rounds 1 -games 1 -tournament gauntlet -seeds 2", "ab ac ad bc bd"),
        ("a b c d", "-dialect cutechess -tournament gauntlet -seeds 2", "ac ad bc bd"),
        ("a b c", "-rounds 1 -tournament pyramid", "ba ab ca ac cb bc"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&tournament(names, &format!("{flags} -maxmoves 1")));
        assert_eq!(pairings(&sandbox.games("games.pgn")), expected, "{flags}");
    }
}

#[test]
fn each_pairing_gets_the_same_openings_in_both_colours() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", "\u{feff}4k3/8/8/8/8/8/P7/4K3 w - -\r\n\r\n4k3/8/8/2pP4/8/8/8/4K3 w - c6 id \"two\";\r\n4k3/7p/8/8/8/8/8/4K3 b - - 3 35\r\n");
    sandbox.run(&tournament("a b c", "-rounds 2 -repeat -maxmoves 1 -openings file=book.epd format=epd start=2 -epdout file=ends.epd -event 'My \"event\"' -site here"));
    let games = sandbox.games("games.pgn");
    let seatings: BTreeSet<_> = games.iter().map(|game| (&game["White"], &game["Black"], &game["FEN"])).collect();
    let openings: BTreeSet<_> = games.iter().map(|game| game["FEN"].as_str()).collect();
    assert_eq!((games.len(), seatings.len()), (12, 12));
    assert_eq!(Vec::from_iter(openings), ["4k3/7p/8/8/8/8/8/4K3 b - - 3 35", "4k3/8/8/2pP4/8/8/8/4K3 w - c6 0 1"]);
    assert_eq!(
        (games[0]["Event"].as_str(), games[0]["Site"].as_str(), sandbox.read("ends.epd").matches("fmvn").count()),
        ("My \"event\"", "here", 12)
    );
}

#[test]
fn openings_from_pgn_and_polyglot() {
    let sandbox = Sandbox::new();
    let first_moves = |flags: &str| {
        sandbox
            .run(&tournament("a b", &format!("-games 1 -rounds 4 -maxmoves 3 -pgnout append=false -openings {flags}")));
        sandbox
            .games("games.pgn")
            .iter()
            .map(|game| game["text"].rsplit_once(" {book}").unwrap().0.replace(" {book}", "").replace("1... ", ""))
            .collect::<Vec<_>>()
    };

    sandbox.write("book.pgn", "1. e4 e5 2. Nf3 *\n\n1. d4 d5 *\n\n1. c4 c5 *\n\n1. b3 b6 *\n");
    let in_order = first_moves("file=book.pgn plies=2");
    assert_eq!(in_order, ["1. e4 e5", "1. d4 d5", "1. c4 c5", "1. b3 b6"]);
    let shuffled = first_moves("file=book.pgn plies=2 order=random -srand 3");
    assert!(shuffled != in_order && BTreeSet::from_iter(&shuffled) == BTreeSet::from_iter(&in_order));
    assert_eq!(first_moves("file=book.pgn plies=2 order=random -srand 3"), shuffled);
    let Some(book) = outside::shared("data/public/polyglot/performance.bin") else { return };
    assert!(first_moves(&format!("'file={}' plies=3", book.display())).iter().all(|line| line.split(' ').count() == 5));
}

#[test]
fn swiss_pairs_equal_scores_without_rematches_and_resumes() {
    let sandbox = Sandbox::new();
    let line = "tournament -engine name=a depth=3 -engine name=b option.Random=true -engine name=c option.Random=true -engine name=d -engine name=e \
        -each cmd=ENGINE depth=1 -tournament swiss -rounds 4 -games 1 -pgnout file=games.pgn";
    sandbox.run(line);
    let (games, whole) = (sandbox.games("games.pgn"), sandbox.read("games.pgn"));
    let met: BTreeSet<_> = games.iter().map(|game| BTreeSet::from([&game["White"], &game["Black"]])).collect();
    assert_eq!((games.len(), met.len()), (8, 8));
    let winner = |game: &Tags| game[if game["Result"] == "1-0" { "White" } else { "Black" }].clone();
    assert_eq!(
        BTreeSet::from([games[2]["White"].clone(), games[2]["Black"].clone()]),
        BTreeSet::from([winner(&games[0]), winner(&games[1])])
    );
    sandbox.write("games.pgn", &whole[..whole.match_indices("[Event ").nth(5).unwrap().0 + 300]);
    assert_has(&sandbox.run(line), "Resuming: the PGN file has 5 games");
    assert_eq!(pairings(&sandbox.games("games.pgn")), pairings(&games));
}

#[test]
fn a_killed_tournament_resumes_and_a_finished_one_is_played_anew() {
    let sandbox = Sandbox::new();
    let line = tournament("a b", "-rounds 100 -concurrency 2 -openings format=random");
    sandbox.write("games.pgn", "[White \"x\"]\n[Black \"y\"]\n[Result \"1-0\"]\n\n1. e4");
    let mut child = sandbox.spawn(&line);
    sandbox.wait_for_games("games.pgn", 10);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_has(&sandbox.run(&line), "] 200\n");
    let games = sandbox.games("games.pgn");
    assert!(
        games[0]["White"] == "x"
            && games[1..]
                .iter()
                .zip(1..)
                .all(|(game, number)| game["AssayGame"] == number.to_string()
                    && game["AssaySeed"] == games[1]["AssaySeed"])
    );
    sandbox.run(&line);
    assert_eq!(sandbox.games("games.pgn").len(), 401);
}

#[test]
fn a_sequential_test_ends_an_open_match_in_the_usual_words() {
    let sandbox = Sandbox::new();
    let file = "concurrency = 2\nsrand = 1\nopenings = { plies = 4 }\nsprt = { elo0 = 0, elo1 = 100 }\npgnout = { file = 'games.pgn' }\n\
        [each]\ncmd = 'ENGINE'\n[[engine]]\nname = 'deep'\ndepth = 4\n[[engine]]\nname = 'shallow'\ndepth = 1\noption = { Hash = 1 }\n";
    sandbox.write("test.toml", file.replace("ENGINE", crate::sandbox::ENGINE));
    let report = sandbox.run("tournament test.toml -ratinginterval 4");

    for shape in [
        "Started game 1 (deep vs shallow)\n",
        "Score of deep vs shallow: ",
        "Results of deep vs shallow (depth 4 - depth 1, NULL, NULL - 1MB):\nElo: ",
        "\nPtnml(0-2): [0, ",
        "%) (-2.94, 2.94) [0.00, 100.00]\n",
        "\nElo difference: ",
        "lbound -2.94, ubound 2.94 - H1 was accepted",
        "SPRT ([0.00, 100.00]) completed - H1 was accepted\nFinished match\n",
    ] {
        assert_has(&report, shape);
    }

    let comment = sandbox.games("games.pgn")[0]["text"]
        .split('{')
        .nth(5)
        .unwrap()
        .replace(|c: char| c.is_ascii_digit(), "9")
        .replace('-', "+");
    assert!(comment.starts_with("+9.99/9 9.999s}"), "{comment}");
}

#[test]
fn clocks_count_moves_to_go_and_give_odds() {
    let sandbox = Sandbox::new();
    sandbox.run("tournament -engine name=a tc=3/10 -engine name=b tc=1:00+1 -each cmd=ENGINE depth=1 -rounds 1 -games 1 -maxmoves 4 -wait 1 -use-affinity -recover -log file=log engine=true -pgnout games.pgn");
    let log = sandbox.read("log");
    assert_eq!(log.split("movestogo ").skip(1).map(|rest| &rest[..1]).collect::<String>(), "3213");
    assert_has(&log, "go wtime 10000 btime 60000 binc 1000 movestogo 3 depth 1");
    let game = &sandbox.games("games.pgn")[0];
    assert_eq!((game["WhiteTimeControl"].as_str(), game["BlackTimeControl"].as_str()), ("3/10", "60+1"));
}

#[test]
fn pondering_and_restarts_reach_the_engines() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("tournament -engine name=a ponder -engine name=b restart=on -each cmd=ENGINE tc=100 depth=4 -rounds 1 -maxmoves 25 -log file=log engine=true");
    let log = sandbox.read("log");
    let starts = |name: &str| {
        log.lines().filter(|line| line.contains(&format!(" {name}(")) && line.ends_with("<--- uci")).count()
    };

    assert!(
        report.contains("Faults: none")
            && ["go ponder wtime", "<--- ponderhit", "<--- stop"].iter().all(|said| log.contains(said))
    );
    assert_eq!((starts("a"), starts("b")), (2, 3));
}

#[cfg(unix)]
#[test]
fn adjudication_by_score() {
    for (scores, flags, fen, result, plies) in [
        ([5, -5], "-draw movenumber=40 movecount=2 score=10", "w - - 0 35", "1/2-1/2", "12"),
        ([5, 50], "-draw movenumber=0 movecount=1 score=10", "w - - 0 35", "1/2-1/2", "14"),
        ([-700, 0], "-resign movecount=3 score=600", "w - - 0 1", "0-1", "5"),
        ([-700, 0], "-resign movecount=3 score=600 twosided=true", "w - - 0 1", "1/2-1/2", "14"),
        ([700, -700], "-resign movecount=2 score=600 twosided=true", "w - - 0 1", "1-0", "4"),
    ] {
        let (sandbox, [Some(white), Some(black)]) =
            (Sandbox::new(), scores.map(|score| crate::faults::mock(&format!("none score={score} wander=1"))))
        else {
            return;
        };
        sandbox.write("start.epd", format!("7k/7p/8/r7/8/1R6/7P/7K {fen}"));
        sandbox.run(&format!("tournament {white} {black} -each depth=1 -rounds 1 -games 1 -maxmoves 7 -openings file=start.epd -pgnout file=games.pgn {flags}"));
        let game = &sandbox.games("games.pgn")[0];
        assert_eq!(
            (game["Result"].as_str(), game["PlyCount"].as_str(), game["Termination"].as_str()),
            (result, plies, "adjudication"),
            "{flags}"
        );
    }
}

#[test]
fn adjudication_by_tablebase() {
    let (sandbox, Some(tables)) = (Sandbox::new(), outside::shared("data/public/syzygy")) else { return };
    sandbox.write("start.epd", "8/8/8/4k3/8/8/8/KBN5 w - -\n8/8/8/4k3/8/8/8/KNN5 w - -");
    sandbox.run(&tournament("a b", &format!("-games 1 -openings file=start.epd -tb '{}'", tables.display())));
    let ends: Vec<_> =
        sandbox.games("games.pgn").iter().map(|game| format!("{} {}", game["Result"], game["AssayEnding"])).collect();
    assert_eq!(ends, ["1-0 adjudication by tablebase", "1/2-1/2 adjudication by tablebase"]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.epd", "4k3/8/8/8/8/8/P7/4K3 w - -\n4k3/8/8/8/8/8/8/8 w - -\n");
    sandbox.write("bad.pgn", "1. e4 *\n\n1. e5 *\n");
    for (flags, message) in [
        ("-log file=log compress=true", "compress=true is not supported"),
        ("-swiss", "-swiss is not supported"),
        ("-concurency 2", "did you mean 'concurrency'"),
        ("-each trusty", "unknown key 'trusty'"),
        ("-each proto=gtp", "unknown value 'gtp'"),
        ("-pgnout notation=ucci", "unknown value 'ucci'"),
        ("-pgnout match_line=(", "match_line=("),
        ("-resultformat Rank,Age", "not 'Age'"),
        ("-each conf=x", "engines.json"),
        ("-config file=bad.epd", "cannot read bad.epd"),
        ("-openings file=bad.epd policy=never", "unknown value 'never'"),
        ("-sprt elo0=5 elo1=0", "elo0 must be less"),
        ("-tournament knockout -rounds 2", "takes no -rounds"),
        ("-rounds many", "-rounds many"),
        ("-rounds", "-rounds needs a value"),
        ("-each option.Hsah=1", "did you mean 'Hash'"),
        ("-each 'option.BookFile=a\nquit'", "text on one line"),
        ("-each tc=1 st=1", "both tc= and st="),
        ("-use-affinity 9999", "core 9999"),
        ("-tb nowhere", "nowhere"),
        ("-strict -openings file=bad.epd", "bad.epd: line 2: bad FEN"),
        ("-strict -openings file=bad.pgn", "bad.pgn: line 3: illegal move 'e5'"),
    ] {
        sandbox.refuses(&tournament("a b", flags), message);
    }

    assert!(!sandbox.path("games.pgn").exists());
}
