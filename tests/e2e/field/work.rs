//! Lost work and dead ends.

use super::stop_after;
use crate::outside;
use crate::sandbox::{Owned, Sandbox, assert_has, succeeds, wait_until};

const DATA: &str = "datagen --variant 3check --nodes 30 --out d.data --games";
const MATCH: &str = "tournament -engine name=a -engine name=b -each cmd=ENGINE depth=1 option.Hash=1 -maxmoves 5 -openings format=random";

#[test]
fn no_trainer_overwrites_its_data_or_shares_its_output() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{DATA} 60"));
    let data = std::fs::read(sandbox.path("d.data")).unwrap();
    for line in ["train d.data --out d.data", "train d.data --out ./d.data", "tune d.data --out d.data"] {
        sandbox.refuses(line, "d.data");
        assert!(std::fs::read(sandbox.path("d.data")).unwrap() == data, "{line}");
    }

    let line = "train d.data --out n.net --epochs 1000";
    let _first = Owned(sandbox.spawn(line));
    wait_until("it trains", || sandbox.path("n.net.checkpoint").exists());
    sandbox.refuses(line, "n.net");
}

#[test]
fn plain_text_is_never_appended_to_an_archive() {
    let sandbox = Sandbox::new();
    succeeds(&mut sandbox.shell("echo '1. e4 *' | gzip > old.pgn.gz; cp old.pgn.gz disguised.pgn"));
    let before = std::fs::read(sandbox.path("old.pgn.gz")).unwrap();
    for file in ["old.pgn.gz", "disguised.pgn"] {
        sandbox.refuses(&format!("{MATCH} -pgnout file={file}"), "compressed");
        assert_eq!(std::fs::read(sandbox.path(file)).unwrap(), before);
    }
}

#[test]
fn a_data_set_whose_tail_is_zeros_is_resumed() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{DATA} 20"));
    let whole = std::fs::read(sandbox.path("d.data")).unwrap();
    sandbox.write("d.data", [&whole[..whole.len() / 2], &[0; 4096]].concat());
    sandbox.run(&format!("{DATA} 20"));
    assert!(std::fs::read(sandbox.path("d.data")).unwrap() == whole);
}

#[test]
fn a_finished_run_is_extended_as_its_report_advises() {
    let sandbox = Sandbox::new();
    let line = "run --weights equal --search plain --variant atomic --features material,mobility --depth 1";
    assert_has(&sandbox.run(&format!("{line} --games 100 --out run")), "--precision");
    let first = sandbox.read("run/games.pgn");

    let screened = || sandbox.json("run/results.json")["model"]["games"].as_u64().unwrap();
    sandbox.run(&format!("{line} --games 200 --out run"));
    assert_eq!(screened(), 200);
    sandbox.run(&format!("{line} --games 200 --precision 30 --out run"));
    assert!(screened() > 200 && sandbox.read("run/games.pgn").starts_with(&first));

    sandbox.run(&format!("{MATCH} -rounds 2 -out match"));
    sandbox.run(&format!("{MATCH} -rounds 5 -out match"));
    assert_eq!(sandbox.json("match/results.json")["games"], 10);
}

#[test]
fn a_moved_project_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write("old/book.pgn", "1. e4 *\n\n1. d4 *\n\n1. c4 *\n");
    sandbox
        .write("old/run.toml", "openings = { file = 'book.pgn' }\ngames = 10\ndepth = 1\nmax_plies = 10\nout = 'run'");
    succeeds(sandbox.assay("run run.toml").current_dir(sandbox.path("old")));
    let expected = sandbox.games("old/run/games.pgn");
    std::fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();

    for line in ["run run.toml", "run run/experiment.toml --out run"] {
        stop_after(&sandbox, "new/run/games.pgn", 3);
        succeeds(sandbox.assay(line).current_dir(sandbox.path("new")));
        assert_eq!(sandbox.games("new/run/games.pgn"), expected);
    }
}

#[test]
fn a_foreign_engine_gets_only_options_that_it_has() {
    let (sandbox, Some(stockfish)) = (Sandbox::new(), outside::program("stockfish")) else { return };
    let keys =
        "search = 'full'\nfactors = [{ option = 'MultiPV', off = 1, on = 2 }]\ndepth = 1\ngames = 2\nmax_plies = 10";
    sandbox.write("run.toml", format!("engine = {{ cmd = {stockfish:?} }}\n{keys}"));
    sandbox.run("run run.toml --out run");
    assert!(sandbox.games("run/games.pgn").iter().all(|game| game["Termination"] == "adjudication"));
}

#[test]
fn a_tournament_plays_on_when_its_reader_has_gone() {
    let sandbox = Sandbox::new();
    let line = MATCH.replace("ENGINE", crate::sandbox::ENGINE);
    succeeds(&mut sandbox.shell(&format!("\"$0\" {line} -rounds 20 -pgnout file=games.pgn | head -1")));
    assert_eq!(sandbox.games("games.pgn").len(), 40);
}

#[test]
fn an_escape_in_a_tag_reaches_no_terminal_and_no_report() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "run --weights equal --search plain --features material,mobility --games 20 --depth 1 --max-plies 10 --out run",
    );
    sandbox.write("games.pgn", sandbox.read("run/games.pgn").replace("mobility", "\x1b[2Jmobility"));
    let said = sandbox.all_output("analyze games.pgn --out out");
    for text in
        [said, sandbox.read("out/report.md"), sandbox.read("out/report.html"), sandbox.read("out/csv/marginals.csv")]
    {
        assert!(text.contains("2Jmobility") && !text.contains('\x1b'), "{text}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn slurm_keeps_to_its_array_limit_and_a_lost_shard_is_made_up() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "run.toml",
        "games = 12\ndepth = 1\nmax_plies = 10\nengine = { options = { Threads = 2 } }\nfeatures = 'material,mobility'",
    );
    // The cluster takes arrays of three. The jobs are held until one of the shards is cancelled.
    let script =
        "\"$0\" submit run.toml --shards 5 --out run --sbatch=--hold; squeue --noheader --format='%C cpus' | sort -u
                  scancel \"$(squeue --noheader --array --format=%i | grep _2 | head -1)\"
                  scontrol release $(squeue --noheader --format=%A); drain";
    let Some(said) = sandbox.on_slurm(script) else { return };
    assert!(
        said.contains("shards 1-3 of 5") && said.contains("shards 4,5 of 5") && said.ends_with("\n2 cpus\n"),
        "{said}"
    );
    assert_eq!(sandbox.json("run/results.json")["model"]["games"], 12);
}

#[test]
fn only_a_close_name_is_suggested() {
    let sandbox = Sandbox::new();
    sandbox.refuses("run --variant atomik", "did you mean 'atomic'");
    let output = sandbox.assay("run --variant tiddlywinks").output().unwrap();
    assert!(!output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("did you mean"));
}

#[test]
fn no_report_overwrites_its_input() {
    let sandbox = Sandbox::new();
    let game = "[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n\n1. e4 1-0\n";
    sandbox.write("report.md", game);
    sandbox.refuses("analyze report.md --out .", "assay did not write it");
    assert_eq!(sandbox.read("report.md"), game);

    sandbox
        .run("run --weights equal --search plain --variant atomic --features material,mobility --games 40 --out first");
    sandbox.write("compare.json", sandbox.read("first/results.json"));
    sandbox.refuses("compare first compare.json --out .", "it is an input");
}
