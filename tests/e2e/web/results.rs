//! Results of every kind in the lab: their list, their states, and what can be done with them.

use assay_common::files;
use serde_json::{Value, json};

use super::Lab;
use crate::sandbox::{Owned, Sandbox, assert_has, succeeds, wait_until};

const GAME: &str = "[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0\n\n";
const MATCH: &str = "tournament -engine name=a -engine name=b option.Random=true -each cmd=ENGINE depth=1 \
    -openings format=random -srand 1 -rounds 2";

fn path(id: &str) -> String {
    format!("/api/runs/{}", id.replace('/', "%2F"))
}

impl Lab {
    fn run(&self, id: &str) -> Value {
        self.json(&format!("GET {}", path(id)), "")
    }

    fn change(&self, id: &str, verb: &str, body: Value) -> Value {
        self.json(&format!("POST {}/{verb}", path(id)), &body.to_string())
    }

    fn games(&self, id: &str, query: &str) -> Value {
        self.json(&format!("GET {}/games?{query}", path(id)), "")["total"].clone()
    }

    fn listed(&self) -> Vec<String> {
        let page = self.json("GET /api/results", "");
        let row = |run: &Value| ["id", "kind", "state"].map(|key| run[key].as_str().unwrap()).join(": ");
        let mut rows = Vec::from_iter(page["results"].as_array().unwrap().iter().map(row));
        rows.sort();
        rows
    }

    #[track_caller]
    fn finish(&self, id: &str) {
        wait_until("the run has ended", || self.run(id)["progress"].is_null());
        assert_eq!(self.run(id)["state"], "complete", "{}", self.run(id));
    }

    fn start_run(&self, route: &str, request: Value) -> String {
        self.json(&format!("POST /api/{route}"), &request.to_string())["id"].as_str().unwrap().into()
    }

    fn wait_for_standings(&self, id: &str, wanted: &str) {
        let standings = || self.json(&format!("GET {}/live", path(id)), "")["standings"].to_string();
        wait_until(wanted, || standings().contains(wanted));
    }
}

fn copy_fixture(sandbox: &Sandbox, name: &str, to: &str) {
    let fixture = crate::outside::repository().join("tests/fixtures").join(name);
    for file in std::fs::read_dir(fixture).unwrap().flatten() {
        sandbox.write(&format!("{to}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
}

#[test]
fn every_kind_of_result_is_listed_and_opens() {
    let sandbox = Sandbox::new();
    for name in ["test", "optimize", "study", "book", "tournament"] {
        copy_fixture(&sandbox, &format!("{name}-1"), &format!("runs/old/{name}"));
    }
    copy_fixture(&sandbox, "atlas-begun-1", "runs/old/atlas");
    sandbox.write("runs/deep/er/Loose.PGN", GAME);
    sandbox.run("analyze runs/deep/er/Loose.PGN --out runs/report");
    sandbox.run("setup duel wall wall --pairs 1 --nodes 50 --stamped --out runs/duel");

    let lab = Lab::new(&sandbox);
    let expected = [
        "deep/er/Loose.PGN: PGN file: complete",
        "duel: campaign: complete",
        "old/atlas: atlas: stopped",
        "old/book: book: complete",
        "old/optimize: tuning: complete",
        "old/study: study: complete",
        "old/test: patch test: complete",
        "old/tournament: tournament: complete",
        "report: analysis: complete",
        "sample: analysis: complete",
    ];
    assert_eq!(lab.listed(), expected);
    assert_eq!(lab.json("GET /api/runs", "").as_array().unwrap().len(), 3);

    for id in ["deep/er/Loose.PGN", "old/book", "old/optimize", "old/study", "old/test", "old/tournament"] {
        assert_has(&lab.ask(&format!("GET {}/files/report.html", path(id)), "").1, "<h1>");
    }
    assert_eq!(lab.run("old/atlas")["command"], "cd '/home/my lab' && assay atlas --out runs/atlas");
    assert_has(lab.run("duel")["command"].as_str().unwrap(), "&& assay setup duel wall wall --pairs 1");
    assert_has(lab.run("report")["command"].as_str().unwrap(), "&& assay analyze runs/deep/er/Loose.PGN --out");

    // The command of a run is one that the shell takes, for that very run.
    let command = lab.run("old/study")["command"].as_str().unwrap().replacen("assay ", "", 1);
    assert_has(&sandbox.all_output(&command).to_lowercase(), "nothing was played");

    sandbox.write("runs/later.pgn", GAME);
    wait_until("the new file is listed", || lab.listed().len() == expected.len() + 1);
}

#[cfg(unix)]
#[test]
fn a_state_follows_from_the_files_whoever_plays() {
    let sandbox = Sandbox::new();
    let lab = Lab::new(&sandbox);
    let shell =
        Owned(sandbox.spawn(
            "run --weights equal --search plain --features classic --games 1000000 --workers 1 --out runs/shell",
        ));
    sandbox.wait_for_games("runs/shell/games.pgn", 5);

    let run = lab.run("shell");
    assert!(
        run["state"] == "running" && run["progress"]["total"] == 1_000_000 && run["progress"]["done"] != 0,
        "{run}"
    );
    for verb in ["resume", "delete"] {
        assert_eq!(lab.ask(&format!("POST /api/runs/shell/{verb}"), "").0, 409);
    }
    assert!(lab.json("GET /api/runs/shell/live", "")["game"]["positions"][1].is_object());

    let events = lab.open("GET /api/runs/shell/events", &[], b"").1;
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(events)).map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "event: progress");
    drop(shell);
    assert!(lines.any(|line| line == "event: stopped"));
    assert_eq!(lab.state("shell"), "stopped");

    sandbox.run(&format!("{MATCH} -out runs/match"));
    sandbox.write("runs/plain/games.pgn", sandbox.read("runs/match/games.pgn"));
    succeeds(&mut sandbox.shell("cp -r runs/match runs/copy && touch runs/copy/games.pgn"));
    assert_eq!(["match", "plain", "copy"].map(|id| lab.state(id)), ["complete"; 3]);
    assert_eq!(lab.ask("POST /api/runs/match/extend", r#"{"to": 3}"#).0, 409, "its engine was not given");
}

#[test]
fn games_that_are_added_count_and_the_earlier_report_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/mine/games.pgn", GAME);
    sandbox.write("runs/loose.pgn", GAME);
    sandbox.write("runs/empty.pgn", "no games");
    sandbox.run("analyze runs/mine/games.pgn --out runs/mine");
    let lab = Lab::new(&sandbox);

    for count in 1..=2 {
        for (id, file) in [("mine", "runs/mine/games.pgn"), ("loose.pgn", "runs/loose.pgn")] {
            sandbox.write(file, [GAME, &GAME.replace("e4", "d4")][..count].concat());
            assert_eq!(lab.json(&format!("GET /api/runs/{id}/files/results.json"), "")["games"], count);
            assert_has(lab.run(id)["title"].as_str().unwrap(), ["1 game,", "2 games,"][count - 1]);
        }
    }
    assert_eq!(sandbox.json("runs/mine/results.json")["games"], 1);
    assert_eq!(lab.state("empty.pgn"), "failed");
}

#[test]
fn a_result_is_renamed_extended_deleted_and_brought_back() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/a.pgn", GAME);
    let lab = Lab::new(&sandbox);
    let id = lab.start_run(
        "experiments",
        json!({ "features": "material,mobility", "design": "round-robin", "fit_games": 4, "games": 2 }),
    );
    lab.finish(&id);

    assert_eq!(lab.change("a.pgn", "rename", json!({ "name": "b" }))["id"], "b.pgn");
    assert_eq!(lab.ask(&format!("POST {}/rename", path(&id)), r#"{"name": "sample"}"#).0, 409);
    assert_eq!(lab.change(&id, "rename", json!({ "name": "mine" }))["extent"], json!({ "key": "games", "value": 2 }));

    let before = sandbox.read("runs/mine/games.pgn");
    assert_eq!(lab.ask("POST /api/runs/mine/extend", r#"{"to": 2}"#).0, 400);
    lab.change("mine", "extend", json!({ "to": 4 }));
    lab.finish("mine");
    assert!(sandbox.read("runs/mine/games.pgn").starts_with(&before));
    assert_eq!(sandbox.json("runs/mine/results.json")["games"], 12);

    let undo = format!("POST /api/undo/{}", lab.change("mine", "delete", json!({}))["undo"].as_str().unwrap());
    assert_eq!(lab.listed().len(), 2);
    sandbox.write("runs/mine/notes.txt", "");
    assert_eq!(lab.ask(&undo, "").0, 409);
    std::fs::remove_dir_all(sandbox.path("runs/mine")).unwrap();
    lab.json(&undo, "");
    assert_eq!((lab.state("mine"), lab.games("mine", "")), (json!("complete"), json!(12)));
}

#[test]
fn matches_tunings_and_studies_are_started_followed_and_extended() {
    let sandbox = Sandbox::new();
    let lab = Lab::start(sandbox.assay("serve --port 0 --workers 1 --engine ENGINE"));
    assert_eq!(lab.json("GET /api/engines", ""), json!(["assay", "assay-engine"]));
    let play = |games: u64| json!({ "variant": "3check", "depth": 1, "games": games });
    let engines = ["assay-engine", "assay"];

    let short = lab.start_run("matches", json!({ "engines": engines, "play": play(4) }));
    lab.finish(&short);
    lab.change(&short, "extend", json!({ "to": 3 }));
    lab.finish(&short);
    assert_eq!(lab.games(&short, "player=assay-engine"), 6);

    let test = lab.start_run("matches", json!({ "engines": engines, "sprt": [0, 0.1], "play": play(100_000) }));
    lab.wait_for_standings(&test, "LLR of assay-engine against assay");
    wait_until("both engines have a score", || {
        let scores = lab.json(&format!("GET {}/playing", path(&test)), "")["scores"].clone();
        scores[0].is_string() && scores[1].is_string()
    });
    assert_eq!(lab.change(&test, "stop", json!({}))["state"], "stopped");

    let tuning = lab.start_run("tunings", json!({ "engine": "assay", "tune": ["Tune_*zor*"], "play": play(10_000) }));
    lab.wait_for_standings(&tuning, "The path of the search");
    assert_eq!(lab.change(&tuning, "stop", json!({}))["played"]["total"], 10_000);

    let study = lab.start_run("studies", json!({ "piece_games": 0, "play": play(100_000) }));
    lab.wait_for_standings(&study, "Figures so far");
    lab.change(&study, "stop", json!({}));
    assert_eq!(lab.change(&study, "resume", json!({}))["is_own"], true);
}

#[cfg(unix)]
#[test]
fn a_patch_test_is_extended_only_with_its_repository() {
    let sandbox = Sandbox::new();
    crate::repository::create(&sandbox);
    let quick = "--repo repo --variant 3check --depth 1 --max-plies 40 --elo0 0 --elo1 1";
    sandbox.run(&format!("test idle {quick} --max-games 64 --out runs/idle"));
    assert_has(&Lab::new(&sandbox).ask("POST /api/runs/idle/extend", r#"{"to": 100000}"#).1, "--repo");

    let lab = Lab::start(sandbox.assay("serve --port 0 --workers 1 --repo repo"));
    lab.change("idle", "extend", json!({ "to": 100_000 }));
    lab.wait_for_standings("idle", "LLR of idle");
}

#[test]
fn a_row_of_a_report_leads_to_its_own_games() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/mixed.pgn", format!("{GAME}[Variant \"Atomic\"]\n{GAME}[Variant \"Tandem\"]\n{GAME}"));
    sandbox.run("run --weights equal --search plain --features material,mobility,king_safety --games 40 --depth 1 --out runs/final");
    let lab = Lab::new(&sandbox);
    for variant in ["chess", "atomic", "Tandem"] {
        assert_eq!(lab.games("mixed.pgn", &format!("player=a&variant={variant}")), 1);
    }

    let row = &sandbox.json("runs/final/results.json")["leaderboard"][0];
    let name = row["name"].as_str().unwrap();
    let filters = json!([["player", name], ["variant", "chess"], ["stage", "final"]]).to_string();
    assert_has(&sandbox.read("runs/final/report.html"), &filters.replace('"', "&quot;"));
    assert_eq!(lab.games("final", &format!("player={name}&stage=final")), row["games"]);
    assert_ne!(lab.games("final", &format!("player={name}")), row["games"]);
}

#[test]
fn only_a_results_own_files_are_deleted() {
    let sandbox = Sandbox::new();
    sandbox.run("run --weights equal --search plain --features material,mobility --games 2 --depth 1 --out runs/run");
    sandbox.write("runs/engine/games.pgn", GAME);
    let mine = ["csv/mine.csv", "src/main.c"];
    for folder in ["engine", "run"] {
        for file in mine.iter() {
            sandbox.write(&format!("runs/{folder}/{file}"), "mine");
        }
    }

    let lab = Lab::new(&sandbox);
    for folder in ["engine", "run"] {
        let files = || files::files_below(&sandbox.path("runs").join(folder));
        let before = files();
        let undo = lab.change(folder, "delete", json!({}))["undo"].clone();
        assert_eq!(files(), mine.map(std::path::PathBuf::from));
        lab.json(&format!("POST /api/undo/{}", undo.as_str().unwrap()), "");
        assert_eq!(files(), before);
    }
}

#[test]
#[cfg(unix)]
fn a_renamed_test_stays_in_the_history() {
    let sandbox = crate::patches::sandbox();
    sandbox.run(&format!("test idle {} --max-games 2 --option Hash=2 --out runs/first", crate::patches::QUICK));
    Lab::new(&sandbox).change("first", "rename", json!({ "name": "second" }));

    let history: Value = serde_json::from_str(&sandbox.run("history --repo repo --json")).unwrap();
    let [test] = &history["tests"].as_array().unwrap()[..] else { panic!("{history}") };
    assert_eq!(json!([test["folder"], test["limit"], test["options"]]), json!(["runs/second", "depth 1", ["Hash=2"]]));
}

#[cfg(unix)]
#[test]
fn a_match_is_new_for_a_new_build_or_fewer_games_and_a_failure_and_the_trash_outlast_the_server() {
    let sandbox = Sandbox::new();
    let build = |line: &str| {
        sandbox.write("mine", format!("#!/bin/sh\n{line}\nexec {}\n", crate::sandbox::ENGINE));
        std::fs::set_permissions(sandbox.path("mine"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    };
    let serve = || Lab::start(sandbox.assay("serve --port 0 --engine ./mine"));
    let play = |lab: &Lab, games: u32| {
        let play = format!(r#"{{"variant": "3check", "depth": 1, "games": {games}}}"#);
        let run = lab
            .json("POST /api/matches", &format!(r#"{{"engines": ["mine", "assay"], "sprt": [0, 5], "play": {play}}}"#));
        let id = run["id"].as_str().unwrap().to_owned();
        lab.ask(&format!("GET /api/runs/{id}/events?results=false"), "");
        (id, run["was_complete"] == true)
    };

    build("");
    let lab = serve();
    let (first, _) = play(&lab, 4);
    assert_eq!(
        [play(&lab, 4), play(&lab, 6), play(&lab, 2)],
        [(first.clone(), true), (first.clone(), false), (format!("{first}-2"), false)]
    );
    let stored = &sandbox.json(&format!("runs/{first}/results.json"))["match"];
    assert!(
        stored["verdict"] == "undecided" && stored["players"][0] == "mine" && stored["llr"].is_number(),
        "{stored}"
    );
    assert_eq!(lab.json(&format!("GET /api/runs/{first}"), "")["match"], *stored);

    // This build answers once, which is when it is checked.
    build("rm \"$0\"");
    let (second, _) = play(&lab, 4);
    let reason = lab.json(&format!("GET /api/runs/{second}"), "")["error"].clone();
    assert!(!second.starts_with(&first) && reason.is_string(), "{reason}");
    lab.json(&format!("POST /api/runs/{first}/delete"), "");

    drop(lab);
    build("");
    let lab = serve();
    let failed = lab.json(&format!("GET /api/runs/{second}"), "");
    assert!(failed["state"] == "failed" && failed["error"] == reason, "{failed}");
    let deleted = &lab.json("GET /api/trash", "")[0];
    assert_eq!(lab.json(&format!("POST /api/undo/{}", deleted["undo"].as_str().unwrap()), "")["id"], *first);
    assert_eq!(lab.state(&first), "complete");
}

#[test]
fn an_extension_counts_the_games_before_it() {
    let sandbox = Sandbox::new();
    let lab = Lab::new(&sandbox);
    let config = r#"{"features": "material,mobility", "weights": "equal", "depth": 1, "max_plies": 10, "games": 40}"#;
    let (id, stream) = lab.begin(config);
    std::io::read_to_string(stream).unwrap();

    lab.json(&format!("POST /api/runs/{id}/extend"), r#"{"to": 900000}"#);
    let progress = std::iter::repeat_with(|| lab.json(&format!("GET /api/runs/{id}"), "")["progress"].clone())
        .find(|progress| progress["stage"] == "screen");
    assert!(
        progress.as_ref().is_some_and(|progress| progress["total"] == 900_000 && progress["done"].as_u64() >= Some(40)),
        "{progress:?}"
    );
    lab.json(&format!("POST /api/runs/{id}/stop"), "");
}

#[test]
fn notes_of_format_1_and_a_trash_without_any_are_read() {
    let sandbox = Sandbox::new();
    let fixture = crate::outside::repository().join("tests/fixtures/lab-1/.");
    crate::sandbox::succeeds(std::process::Command::new("cp").arg("-R").arg(fixture).arg(sandbox.path("runs")));
    let lab = Lab::new(&sandbox);

    let guide = lab.json("GET /api/runs/guide", "");
    assert!(guide["error"] == "the disk is full" && guide["kind"] == "guide", "{guide}");
    assert!(guide["command"].as_str().unwrap().starts_with("assay variants guide atomic --minutes 10 --seed 2"));
    sandbox.write("runs/guide/guide.html", "<h1>Atomic</h1>");
    assert!(lab.state("guide") == "complete" && lab.ask("GET /api/runs/guide/guide", "").1 == "<h1>Atomic</h1>");

    for (token, id) in [("deleted-a", "club/games.pgn"), ("deleted-b", "variants/old.ini")] {
        assert_eq!(lab.json(&format!("POST /api/undo/{token}"), "")["id"], id);
    }
}
