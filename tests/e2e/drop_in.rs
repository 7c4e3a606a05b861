//! The links named `fastchess` and `cutechess-cli`, held to what those programs do and their callers read.

use crate::faults::mock;
use crate::outside;
use crate::sandbox::{ENGINE, Sandbox, Tags, assert_has, succeeds};

const TWO: &str = "-engine name=a depth=3 -engine name=b depth=1 -each cmd=ENGINE proto=uci option.Hash=1";
const BOOK: &str = "1. a3 *\n\n1. b3 *\n\n1. c3 *\n\n1. d3 *\n\n1. e3 *\n\n1. f3 *\n\n1. g3 *\n\n1. h3 *\n";

fn with_book() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("book.pgn", BOOK);
    sandbox
}

fn lines<'a>(output: &'a str, start: &str) -> Vec<&'a str> {
    output.lines().filter(|line| line.starts_with(start)).collect()
}

fn numbers(line: &str) -> Vec<u64> {
    line.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok()).collect()
}

/// Each game as its players and the file of its first move.
fn schedule(games: &[Tags]) -> String {
    let describe = |game: &Tags| format!("{}{}:{}", game["White"], game["Black"], &game["text"][3..4]);
    Vec::from_iter(games.iter().map(describe)).join(" ")
}

#[test]
fn links_say_what_they_are_and_replace_nothing() {
    let sandbox = Sandbox::new();
    for (line, start) in [
        ("fastchess --version", "fastchess alpha 1.8.2 "),
        ("cutechess-cli -version", "cutechess-cli 1."),
        ("ordo -v", "ordo 1.2.6 "),
    ] {
        let version = succeeds(&mut sandbox.peer(line));
        assert!(version.starts_with(start) && version.contains("(assay "), "{version}");
    }

    sandbox.run("links bin --name fastchess-ob");
    assert_has(&succeeds(&mut sandbox.peer("fastchess-ob -v")), "fastchess alpha");
    sandbox.write("real/ordo", "the real one");
    sandbox.refuses("links real", "real/ordo exists already");
    assert!(sandbox.read("real/ordo") == "the real one" && !sandbox.path("real/fastchess").exists());
}

#[test]
fn schedules_are_those_of_the_peers() {
    for (peer, names, flags, expected) in [
        ("fastchess", "a b", "-games 1 -repeat", "ab:a ba:a ab:b ba:b"),
        ("fastchess", "a b", "-repeat -games 1", "ab:a ba:b"),
        ("fastchess", "a b", "-games 3 -rounds 1", "ab:a ba:b ab:c"),
        ("fastchess", "a b c", "-games 1", "ab:a ca:b bc:a ba:b ac:a cb:b"),
        ("fastchess", "a b", "-games 1 -rounds 4 -openings order=random -srand 7", "ab:h ba:f ab:c ba:e"),
        ("cutechess-cli", "a b", "-games 1 -repeat -rounds 3", "ab:a ba:a ab:b"),
        ("cutechess-cli", "a b c d", "", "ad:a bc:b ac:c db:d ab:e cd:f"),
        ("cutechess-cli", "a b c d", "-openings policy=round", "ad:a bc:a ac:b db:b ab:c cd:c"),
        ("cutechess-cli", "a b c", "-tournament pyramid -games 2 -repeat", "ba:a ab:a ca:b ac:b cb:c bc:c"),
    ] {
        let sandbox = with_book();
        let engines = String::from_iter(names.split(' ').map(|name| format!("-engine name={name} ")));
        let rest = "-each cmd=ENGINE depth=1 option.Hash=1 -maxmoves 1 -pgnout file=games.pgn -openings file=book.pgn plies=1024";
        succeeds(&mut sandbox.peer(&format!("{peer} {engines} {rest} {flags}")));
        assert_eq!(schedule(&sandbox.games("games.pgn")), expected, "{peer} {flags}");
    }
}

#[test]
fn a_knockout_has_byes_a_bracket_and_resumes() {
    let sandbox = with_book();
    let line = "tournament -engine name=a option.Random=true -engine name=b depth=3 -engine name=c option.Random=true \
                -each cmd=ENGINE depth=1 -tournament knockout -seeds 3 -openings file=book.pgn -pgnout file=games.pgn";
    assert_has(&sandbox.run(line), "\t\t\t\tb (0-2)\n");
    assert_eq!(schedule(&sandbox.games("games.pgn")), "bc:a cb:a ab:b ba:b");

    let whole = sandbox.read("games.pgn");
    sandbox.write("games.pgn", &whole[..whole.rfind("[Event ").unwrap()]);
    assert_has(&sandbox.run(line), "Resuming: the PGN file has 3 games");
    assert_eq!(schedule(&sandbox.games("games.pgn")), "bc:a cb:a ab:b ba:b");
}

#[test]
fn each_peer_counts_moves_in_its_own_way() {
    let Some(engine) = mock("none wander=1") else { return };
    let draw = "-draw movenumber=3 movecount=1 score=10";
    for (peer, flags, plies) in [
        ("fastchess", "-maxmoves 3", "8"),
        ("cutechess-cli", "-maxmoves 3", "6"),
        ("fastchess", draw, "4"),
        ("cutechess-cli", draw, "6"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("book.pgn", "[FEN \"7k/7p/8/r7/8/1R6/7P/7K w - - 0 35\"]\n\n35. h3 h6 *\n");
        let rest = "-each depth=1 -rounds 1 -games 1 -openings file=book.pgn -pgnout file=games.pgn";
        succeeds(&mut sandbox.peer(&format!("{peer} {engine} {engine} {rest} {flags}")));
        assert_eq!(sandbox.games("games.pgn")[0]["PlyCount"], plies, "{peer} {flags}");
    }
}

#[test]
fn openbench_finds_its_lines_and_comments() {
    let sandbox = with_book();
    let output = succeeds(&mut sandbox.peer(&format!(
        "fastchess -recover -variant standard -testEnv -concurrency 2 -rounds 3 -games 2 -resign movecount=3 score=400 {TWO} tc=inf \
         -openings file=book.pgn format=pgn order=random start=2 -srand 5 -pgnout file=games.pgn seldepth=true nodes=true 'match_line=^bestmove .*'"
    )));

    // The worker stops at the first empty line, takes only ASCII, and splits at spaces.
    let read = output.split("\n\n").next().unwrap();
    let finished = lines(read, "Finished game");
    assert!(read.is_ascii() && finished.len() == 6, "{output}");
    for words in finished.iter().map(|line| Vec::from_iter(line.split(' '))) {
        let is_first = words[2].parse::<u32>().unwrap() % 2 == 1;
        assert_eq!(words[3], if is_first { "(a" } else { "(b" });
        assert_eq!(words[6], sandbox.games("games.pgn")[words[2].parse::<usize>().unwrap() - 1]["Result"]);
    }

    let game = &sandbox.games("games.pgn")[0];
    let comment = game["text"].split('{').nth(2).unwrap().replace(|c: char| c.is_ascii_digit(), "");
    assert_has(&comment, "./ .s, n=, sd=, line=\"bestmove ");
    assert!(!game.contains_key("Variant") && sandbox.read("games.pgn").matches("[GameEndTime \"20").count() == 6);
}

#[test]
fn fishtest_gets_whole_pairs_and_the_files_checksum() {
    let sandbox = Sandbox::new();
    // Without a book every pair is the same, and all must be counted.
    let line = format!(
        "fastchess -testEnv -recover -repeat -games 2 -rounds 4 -ratinginterval 1 -scoreinterval 1 -autosaveinterval 0 -report penta=true \
         -pgnout file=games.pgn -crc32 pgn=true -event 'Batch 1: a vs b' -concurrency 2 -maxmoves 8 {TWO}"
    );
    sandbox.write("games.pgn", "1. e4 *\n\n");
    sandbox.write("config.json", "{}");
    let output = sandbox.peer(&line).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), "6 of 8 games repeat earlier ones");
    assert_eq!(sandbox.read("config.json"), "{}");

    let output = String::from_utf8(output.stdout).unwrap();
    assert_eq!(Vec::from_iter(lines(&output, "Games: ").into_iter().map(|line| numbers(line)[0])), [2, 4, 6, 8]);
    assert_eq!(
        Vec::from_iter(lines(&output, "Ptnml(0-2): [").into_iter().map(|line| numbers(line)[2..7].iter().sum::<u64>())),
        [1, 2, 3, 4]
    );

    let mut checksum = flate2::Crc::new();
    checksum.update(sandbox.read("games.pgn").as_bytes());
    assert_eq!(lines(&output, "File ").pop().unwrap(), format!("File games.pgn has CRC32: {:#x}", checksum.sum()));
    assert!(
        output.contains("\nFinished match\nTotal Time: ")
            && ["stall", "disconnect", "on time", "timeout"].iter().all(|word| !output.contains(word))
    );
}

#[test]
fn faults_and_warnings_end_a_match_as_in_the_peers() {
    let (Some(sound), Some(crashing), Some(boasting)) = (mock("none"), mock("crash"), mock("none pv=a1a8")) else {
        return;
    };
    for (peer, engine, flags, games, code, said) in [
        ("fastchess", &crashing, "", 1, 1, "no recover option set"),
        ("fastchess", &crashing, "-recover", 2, 0, "  Crashed: 2\n"),
        ("cutechess-cli", &crashing, "", 1, 0, "\"Loss: White disconnects\": 1"),
        ("fastchess", &boasting, "-testEnv", 2, 0, "Warning; Illegal PV move - move a1a8 from x :: Info; info depth 1"),
        ("fastchess", &boasting, "-strict", 1, 1, "\nPosition; startpos\n"),
        ("cutechess-cli", &boasting, "", 2, 0, "Warning: Illegal PV move a1a8 from x"),
        ("fastchess", &sound, "-each option.Hash=1", 2, 0, "Warning; x doesn't have option Hash"),
    ] {
        let line =
            format!("{peer} {engine} name=x {sound} name=y -each depth=1 -rounds 1 -games 2 -maxmoves 2 {flags}");
        let output = Sandbox::new().peer(&line).output().unwrap();
        let all = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!((lines(&all, "Finished game").len(), output.status.code()), (games, Some(code)), "{line}\n{all}");
        assert_has(&all, said);
    }
}

#[test]
fn weather_factory_reads_a_score_and_config_goes_on_from_it() {
    let sandbox = with_book();
    let unequal = TWO.replace("depth=3", "depth=6").replace("depth=1", "depth=1 option.Search_quiescence=false");
    let output = succeeds(&mut sandbox.peer(&format!(
        "fastchess -config discard=true outname=state.json -output format=cutechess {unequal} -resign movecount=3 score=400 -recover \
         -openings file=book.pgn format=pgn plies=16 -repeat 2 -games 2 -rounds 2 -pgnout games.pgn -variant kingofthehill"
    )));
    let read = output.split("\n\n").next().unwrap();
    assert_has(read, "Score of a vs b: 4 - 0 - 0  [1.000] 4\nElo difference: inf +/- nan");
    assert_eq!(sandbox.json("state.json")["stats"]["a vs b"]["wins"], 4);

    assert_has(&succeeds(&mut sandbox.peer("fastchess -config file=state.json -rounds 3")), "6 - 0 - 0  [1.000] 6\n");
    let games = sandbox.games("games.pgn");
    assert_eq!(
        (schedule(&games).as_str(), games[5]["Variant"].as_str()),
        ("ab:a ba:a ab:b ba:b ab:c ba:c", "kingofthehill")
    );
}

#[test]
fn a_stored_config_of_version_1_goes_on() {
    let sandbox = with_book();
    let stored = std::fs::read_to_string(outside::repository().join("tests/fixtures/config-1.json")).unwrap();
    sandbox.write("config.json", stored.replace("assay-engine", ENGINE));
    let output = succeeds(&mut sandbox.peer("fastchess -config file=config.json -rounds 2"));
    assert!(output.starts_with("Started game 3 of 4 (a vs b)"), "{output}");

    // The file holds two wins.
    let games = sandbox.games("games.pgn");
    let wins = 2 + usize::from(games[0]["Result"] == "1-0") + usize::from(games[1]["Result"] == "0-1");
    assert_has(&output, &format!("Games: 4, Wins: {wins},"));
    assert_eq!((games.len(), games[0]["Variant"].as_str()), (2, "kingofthehill"));
}

#[test]
fn chess_tuning_tools_reads_scores_among_the_debug_lines() {
    let sandbox = with_book();
    let entry = |name: &str, depth: &str| serde_json::json!({ "name": name, "command": ENGINE, "protocol": "uci", "initStrings": ["uci", format!("setoption name Hash value {depth}")] });
    sandbox.write("engines.json", serde_json::json!([entry("engine1", "2"), entry("engine2", "3")]).to_string());
    assert_eq!(succeeds(&mut sandbox.peer("cutechess-cli -engines")), "engine1\nengine2\n");

    let output = succeeds(&mut sandbox.peer(
        "cutechess-cli -concurrency 2 -engine conf=engine1 restart=auto tc=inf depth=2 -engine conf=engine2 tc=100+1 depth=1 \
         option.Hash=1 option.Threads=1 -openings file=book.pgn format=pgn order=random -rounds 2 -games 2 -repeat -recover \
         -debug -pgnout out.pgn -maxmoves 5",
    ));
    let counts =
        lines(&output, "Score of engine1 vs engine2: ").into_iter().map(|line| numbers(line)[2..5].iter().sum::<u64>());
    assert_eq!(Vec::from_iter(counts), [1, 2, 3, 4]);

    let sent = output
        .lines()
        .filter_map(|line| line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(" >engine2("));
    let sent = Vec::from_iter(sent.map(|rest| rest.split_once("): ").unwrap().1));
    assert_eq!(sent[..4], ["uci", "setoption name Hash value 3", "uci", "setoption name Threads value 1"]);
    assert!(sent.iter().any(|line| line.starts_with("go wtime 101000 ")), "{sent:?}");
}

#[test]
fn notations_opening_names_and_own_books() {
    let sandbox = Sandbox::new();
    sandbox
        .write("book.pgn", "[ECO \"B01\"]\n[Opening \"Ours\"]\n\n1. e4 d5 2. exd5 Nf6 3. Bb5+ c6 4. Nf3 a6 5. O-O *\n");
    sandbox.write("eco.pgn", "[ECO \"B00\"]\n\n1. e4 *\n\n[ECO \"X99\"]\n\n1. e4 d5 *\n\n[ECO \"A40\"]\n\n1. d4 *\n");
    let play = |flags: &str| {
        sandbox.run(&format!(
            "tournament {TWO} -rounds 1 -games 1 -maxmoves 6 -pgnout file=games.pgn append=false {flags}"
        ));
        sandbox.games("games.pgn").remove(0)
    };

    let long = play("notation=lan min=true -openings file=book.pgn");
    assert_has(&long["text"], "1. e2e4 d7d5 2. e4xd5 Ng8f6 3. Bf1b5+ c7c6 4. Ng1f3 a7a6 5. O-O ");
    let named = play("notation=uci -openings file=book.pgn");
    assert!(named["text"].contains("5. e1g1 ") && named["Opening"] == "Ours" && named["ECO"] == "B01");
    assert_eq!(play("-openings file=book.pgn -eco eco.pgn")["ECO"], "X99");

    let Some(book) = outside::shared("data/public/polyglot/performance.bin") else { return };
    for protocol in ["uci", "xboard"] {
        let game = play(&format!("-each 'book={}' bookdepth=2 proto={protocol}", book.display()));
        assert_eq!((game["text"].matches("{book}").count(), game["PlyCount"].as_str()), (4, "12"));
    }
}

#[test]
fn compliance_passes_our_engine_and_says_what_another_lacks() {
    let sandbox = Sandbox::new();
    assert_has(&succeeds(&mut sandbox.peer("fastchess --compliance ENGINE")), "Engine passed all compliance checks.");
    assert_has(
        &sandbox.run("tournament --compliance ENGINE -proto xboard -variant crazyhouse"),
        "against XBoard, in crazyhouse",
    );

    let Some(python) = outside::python("chess") else { return };
    let check = |rest: &str| {
        let line = format!(
            "tournament --compliance '{}' '{}' {rest}",
            python.display(),
            outside::peer_script("mock_engine.py").display()
        );
        let output = sandbox.assay(&line).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).unwrap()
    };
    assert_has(&check("none -variant atomic"), "it does not play atomic\n        Why it matters: no game can start");
    let report = check("none pv=a1a8");
    assert_eq!(Vec::from_iter(lines(&report, " Failed").into_iter().map(|line| numbers(line)[0])), [6, 11], "{report}");
}

#[test]
fn genfens_gives_seeded_openings_that_can_be_played() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", "\u{feff}4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - id \"x\";\r\n\r\n");
    let generate = |words: &str| {
        let output = sandbox.run(&format!("engine 'genfens {words}' quit"));
        Vec::from_iter(output.lines().filter_map(|line| line.strip_prefix("info string genfens ")).map(String::from))
    };

    let fens = generate("5 seed 18446744073709551615 book None depth 3");
    assert!(fens == generate("5 seed 18446744073709551615 book None") && fens != generate("5 seed 2 book None"));
    assert_eq!(std::collections::BTreeSet::from_iter(&fens).len(), 5);
    sandbox.write("made.epd", fens.join("\n"));
    sandbox.run(&format!("tournament {TWO} -strict -openings file=made.epd -rounds 1 -maxmoves 1"));

    let endgames = generate("3 seed 1 book book.epd");
    assert!(endgames.len() == 3 && endgames.iter().all(|fen| !fen.contains('Q')));
    assert_has(&sandbox.run("engine 'genfens 3 seed 1 book none.epd'"), "error: cannot use the book none.epd");
}
