//! Settings and rules as people and other tools write them.

use super::build;
use crate::patches::QUICK;
use crate::sandbox::{Dialogue, Sandbox, assert_has};

const TWO_ENGINES: &str = "-engine name=a -engine name=b -each cmd=ENGINE depth=1";

#[test]
fn a_gui_may_try_one_protocol_after_the_other() {
    let mut engine = Dialogue::new();
    engine.ask("xboard\nuci", "uciok");
    engine.ask("position startpos\ngo depth 1", "bestmove");
    engine.ask("xboard\nprotover 2\nping 7", "pong 7");
}

#[test]
fn numbers_files_and_bounds_are_taken_as_they_are_meant() {
    let sandbox = crate::patches::sandbox();
    sandbox.run(&format!(
        "tournament {TWO_ENGINES} option.Hash=2.0 -rounds '1 ' -games ' 2' -maxmoves 2 -pgnout file=games.pgn"
    ));
    assert_eq!(sandbox.games("games.pgn").len(), 2);

    build(&sandbox, "engine", "");
    sandbox.write("engines.json", r#"[{ "name": "e", "command": "./engine", "protocol": "uci", "options": [{ "name": "Hash", "value": 32.0 }] }]"#);
    let traffic =
        sandbox.run("tournament -engine conf=e -engine conf=e name=f -each depth=1 -rounds 1 -maxmoves 1 -debug");
    assert!(traffic.lines().any(|line| line.ends_with("setoption name Hash value 32")), "{traffic}");

    let fen = "rnbqkbnr/pppppppp/8/8/7P/8/PPPPPPP1/RNBQKBNR b KQkq -";
    sandbox.write("configs/book.epd", fen);
    sandbox.write("configs/test.toml", "openings = 'book.epd'");
    let flags = QUICK.replace("--elo0 0 --elo1 40", "--bounds -1.5,3 --max-games 2");
    sandbox.run(&format!("test idle configs/test.toml {flags} --out run"));
    let results = sandbox.json("run/results.json");
    assert_eq!([&results["elo0"], &results["elo1"]], [-1.5, 3.0]);
    assert!(sandbox.games("run/games.pgn")[0]["FEN"].starts_with(fen));
}

#[test]
fn a_feature_after_a_minus_is_left_out() {
    let sandbox = Sandbox::new();
    for (list, count) in
        [("classic,-material", 11), ("-material,classic", 11), ("-material", 11), ("mobility,material,-material", 1)]
    {
        sandbox.run(&format!(
            "run --weights equal --search plain --features {list} --games 2 --depth 1 --max-plies 2 --out 'run {list}'"
        ));
        let games = sandbox.games(&format!("run {list}/games.pgn"));
        let factors = Vec::from_iter(games[0]["AssayFactors"].split(','));
        assert!(factors.len() == count && !factors.contains(&"material"), "{list}: {factors:?}");
    }
}

#[test]
fn a_spin_from_0_to_1_is_a_switch_under_its_own_name() {
    let sandbox = Sandbox::new();
    let script = "echo option name UseLMR type spin default 1 min 0 max 1; tee -a heard | exec ENGINE";
    sandbox.write(
        "engine.sh",
        script.replace("ENGINE", crate::sandbox::ENGINE).replace("| exec", "| grep --line-buffered -v UseLMR | exec"),
    );
    sandbox.write(
        "run.toml",
        "depth = 1\nmax_plies = 4\nengine = { cmd = 'sh', args = ['engine.sh'] }\nfactors = [{ option = 'UseLMR' }]",
    );
    sandbox.run("run run.toml --games 4 --out run");

    assert_eq!(sandbox.json("run/results.json")["marginals"][0]["feature"], "UseLMR");
    assert_has(&sandbox.read("heard"), "setoption name UseLMR value 0\n");
    assert_has(&sandbox.read("heard"), "setoption name UseLMR value 1\n");
}

#[test]
fn each_games_tag_picks_its_section_of_a_rule_file() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.ini", "[slow:chess]\ndoubleStep = false\n[fast:chess]\ncastling = false\n");
    let game = |variant: &str, moves: &str| {
        format!("[Variant \"{variant}\"]\n[White \"a\"]\n[Black \"b\"]\n\n{moves} 1-0\n\n")
    };
    sandbox.write("games.pgn", game("slow", "1. e3 e6") + &game("fast", "1. e4 e5"));
    sandbox.run("analyze games.pgn --variant-file rules.ini --verify --strict --out report");
    assert_eq!(sandbox.json("report/results.json")["variants"].as_array().unwrap().len(), 2);

    sandbox.write("games.pgn", game("fast", "1. e3 e6") + &game("slow", "1. e4 e5"));
    sandbox.refuses("analyze games.pgn --variant-file rules.ini --verify --strict", "verified: 1");
}

#[test]
fn a_board_full_of_captures_gets_an_answer_and_all_its_moves_are_seen() {
    let sandbox = Sandbox::new();
    let [queens, hand] = ["QqQqQqQqQqQq/qQqQqQqQqQqQ/".repeat(3), "QRBNPACM".into()];
    let wide = format!(
        "[wide:chess]\nmaxFile = 12\nmaxRank = 10\ncastling = false\nstartFen = k11/pp10/{queens}10PP/11K w - - 0 1"
    );
    let drops = format!(
        "[drops:wide]\npieceDrops = true\narchbishop = a\nchancellor = c\namazon = m\nwazir = w\nfers = f\nstartFen = k11/12/12/12/12/12/12/12/12/11K[{hand}WF] w - - 0 1"
    );
    sandbox.write("rules.ini", format!("[mc:clobber10]\nmustCapture = true\n{wide}\n{drops}"));

    let mut engine = Dialogue::new();
    engine.send(format!("setoption name VariantPath value {}", sandbox.path("rules.ini").display()));
    for variant in ["mc", "wide"] {
        let answer = engine
            .ask(format!("setoption name UCI_Variant value {variant}\nposition startpos\ngo depth 1"), "bestmove");
        assert!(!answer.contains("error") && answer.contains("info depth 1"), "{answer}");
    }

    // Nine pieces go to any of 118 squares, a pawn to 95, and the king has three steps.
    let answer = engine.ask("setoption name UCI_Variant value drops\nposition startpos\ngo perft 1", "Nodes searched");
    assert_has(&answer, &format!("Nodes searched: {}", 9 * 118 + 95 + 3));
    engine.ask("go depth 2", "bestmove");
}

#[test]
fn a_study_takes_no_book_from_another_start() {
    let sandbox = Sandbox::new();
    let [chess, odds] =
        ["RNBQKBNR", "RNB1KBNR"].map(|rank| format!("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/{rank} w KQkq - 0 1\n"));
    sandbox.write("odds.ini", format!("[odds:chess]\nstartFen = {odds}"));
    sandbox.write("chess.epd", chess);
    sandbox.write("odds.epd", odds);
    sandbox.refuses("variants study odds.ini --openings chess.epd", "cannot arise from the start of odds");
    sandbox.refuses("variants study chess --openings odds.epd", "cannot arise from the start of chess");
}

#[test]
fn a_start_that_is_won_by_force_is_not_called_balanced() {
    let sandbox = Sandbox::new();
    sandbox
        .write("mate.ini", "[mate:chess]\nstartFen = rnbqkbnr/ppppp2p/5p2/6p1/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 1\n");
    let said = sandbox.run("variants study mate.ini --balance --nodes 16 --games 4 --piece-games 0 --out run");
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains("won by force") && !said.contains("no advantage that a change"), "{said}");
}
