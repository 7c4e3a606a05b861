//! Rule files through the whole lab, and from a language model.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Dialogue, Owned, Sandbox, assert_has, peer_script, python};

const KEY: &str = "sk-secret-0123456789";
const HILL: &str = "REPO/configs/variants/atomic-hill.ini";

#[test]
fn a_rule_file_goes_through_the_whole_lab() {
    let sandbox = Sandbox::new();
    sandbox
        .write("my.ini", std::fs::read(crate::outside::repository().join("configs/variants/atomic-hill.ini")).unwrap());
    let said = sandbox.run("variants check my.ini --games 20");
    for part in
        ["Bringing a king to d4, e4, d5 or e5 wins.", "Perft from depth 1: 20, 400, 8902, 197326", "Draws: "].iter()
    {
        assert_has(&said, part);
    }
    assert_has(&sandbox.run("features --variant-file my.ini"), "hill_distance");
    sandbox
        .run("run --weights equal --search plain --variant-file my.ini --features material,hill_distance,blast_threats --games 100 --out run");
    sandbox.run("datagen --variant-file my.ini --games 200 --nodes 20 --out data");

    // What was stored needs the file no more.
    std::fs::remove_file(sandbox.path("my.ini")).unwrap();
    sandbox.run("run run/experiment.toml --out run");
    assert_has(&sandbox.run("analyze run/games.pgn --verify --strict"), "What wins in atomic-hill");
    assert!(sandbox.games("run/games.pgn").iter().any(|game| game["AssayEnding"] == "goal reached"));
    sandbox.run("tune data --epochs 1 --out weights.toml");
    sandbox.run("train data --epochs 1 --out my.net");
    let engines =
        "-engine option.Weights=weights.toml proto=xboard -engine option.NNModelPath=my.net -each cmd=ENGINE depth=2";
    assert_has(&sandbox.run(&format!("tournament -variant-file run/variant.ini {engines}")), "Faults: none");

    // Other rules under the same name are another variant.
    sandbox.write("other.ini", "[atomic-hill:atomic]\nflagPiece = k\nflagRegion = d4");
    sandbox.refuses("run run/experiment.toml --variant-file other.ini --out run", "holds another experiment");
    sandbox.write("run/more.pgn", sandbox.run("match --variant-file other.ini --white material --black random"));
    assert_eq!(sandbox.run("analyze run --verify --strict").matches(" in atomic-hill (").count(), 2);
    sandbox.refuses(&format!("play --variant-file {HILL} --variant atomic-hil"), "did you mean 'atomic-hill'");
}

#[test]
fn the_engine_offers_a_files_variants_and_a_forced_win_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "my.ini",
        "[ducks:chess]\nwallingRule = duck\n[dash:chess]\nflagPiece = n\nflagRegionWhite = *5\nflagRegionBlack = *1",
    );
    let commands = format!(
        "setoption name VariantPath value {}\nsetoption name UCI_Variant value dash\ngo depth 5",
        sandbox.path("my.ini").display()
    );
    let said = Dialogue::new().ask(commands, "bestmove");
    for part in [" var dash\n", "my.ini:2: the rule 'wallingRule' is not supported", "score mate 2"].iter() {
        assert_has(&said, part);
    }
    assert_has(&sandbox.run("variants check my.ini --variant dash --games 4"), "White has a forced win in 2");
    sandbox.refuses("variants check my.ini --games 0", "1 of 2 variants cannot be played");
}

/// A step of the mock's script in which the model fills in the form.
pub(crate) fn answer(settings: &[[&str; 2]]) -> Value {
    let settings: Vec<Value> = settings.iter().map(|[key, value]| json!({ "key": key, "value": value })).collect();
    let form = json!({ "name": "slow", "parent": "chess", "settings": settings, "unsupported": ["pawns fly"] });
    json!({ "choice": { "finish_reason": "stop", "message": { "content": form.to_string() } } })
}

/// Starts the mock, and gives its address.
pub(crate) fn mock_model(sandbox: &Sandbox, script: &[Value]) -> Option<(Owned, String)> {
    sandbox.write("script.json", json!(script).to_string());
    sandbox.write("requests", "");
    let mut command = Command::new(python("json")?);
    command.arg(peer_script("mock_model.py")).args(["script.json", "requests"].map(|name| sandbox.path(name)));
    let mut server = Owned(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let port = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    Some((server, format!("http://127.0.0.1:{port}/v1/")))
}

/// Whether `variants new` succeeded, all that it said, and the requests that it made.
fn ask(sandbox: &Sandbox, script: &[Value]) -> Option<(bool, String, Vec<Value>)> {
    let (_server, address) = mock_model(sandbox, script)?;
    let timeout = if script[0]["delay"].is_null() { 60 } else { 1 };
    let mut command =
        sandbox.assay(&format!("variants new 'pawns step once\nand fly' --model tiny --timeout {timeout}"));
    let output = command.env("OPENAI_BASE_URL", address).env("OPENAI_API_KEY", KEY).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!said.contains(KEY), "{said}");
    assert!(!output.status.success() || !sandbox.read("slow.ini").contains(KEY));
    Some((
        output.status.success(),
        said,
        sandbox.read("requests").lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
    ))
}

#[test]
fn a_model_writes_rules_through_a_rate_limit_a_cut_off_reply_and_a_repair() {
    let script = [
        json!({ "status": 429, "headers": { "Retry-After": "1" }, "body": { "error": { "message": "slow down" } } }),
        json!({ "choice": { "finish_reason": "length", "message": { "content": "{\"na" } } }),
        answer(&[["doubleStep", "false\n[evil:chess]"]]),
        answer(&[["doubleStep", "false"]]),
    ];
    let sandbox = Sandbox::new();
    let Some((succeeded, said, requests)) = ask(&sandbox, &script) else { return };
    assert!(succeeded && requests.len() == 4, "{said}");
    for part in ["trying again in 1.0s", "Pawns never step twice.", "cannot express\n  pawns fly"].iter() {
        assert_has(&said, part);
    }
    let first = &requests[0];
    assert_eq!(
        json!([first["path"], first["key"], first["model"]]),
        json!(["/v1/chat/completions", format!("Bearer {KEY}"), "tiny"])
    );
    assert_eq!(first["response_format"]["json_schema"]["strict"], true);
    assert!(requests[2]["max_completion_tokens"].as_u64() > first["max_completion_tokens"].as_u64());
    assert_has(
        &requests[3]["messages"].as_array().unwrap().last().unwrap().to_string(),
        "doubleStep takes true or false",
    );
    assert_has(&sandbox.read("slow.ini"), "# Written by the language model tiny-v2 from: pawns step once and fly\n");
    assert_has(&sandbox.run("variants check slow.ini --games 2"), "Perft from depth 1: 12, 144,");
    assert_has(&ask(&sandbox, &script[3..]).unwrap().1, "cannot write slow.ini");
}

#[test]
fn each_fault_of_a_model_ends_in_a_clear_error_and_no_file() {
    let error = |status: u32, code: &str| json!({ "status": status, "body": { "error": { "message": format!("no, {KEY}"), "code": code } } });
    let sandbox = Sandbox::new();
    for (step, words, attempts) in [
        (error(401, "invalid_api_key"), "check OPENAI_API_KEY", 1),
        (error(429, "insufficient_quota"), "429", 1),
        (error(429, "rate_limit_exceeded"), "429", 3),
        (error(503, ""), "503", 3),
        (json!({ "status": 429, "headers": { "Retry-After": "3600" } }), "a wait of 3600 seconds", 1),
        (json!({ "delay": 60 }), "did not answer within 1s", 3),
        (
            json!({ "choice": { "message": { "content": null, "refusal": "I cannot" } } }),
            "the model refused: I cannot",
            1,
        ),
        (json!({ "choice": { "finish_reason": "content_filter" } }), "content filter", 1),
        (json!({ "choice": { "finish_reason": "length" } }), "cut off every time", 2),
        (json!({ "choice": { "message": { "content": "Sure!" } } }), "is prose", 4),
        (answer(&[["maxRank", "11"]]), "still wrong after 3 repairs: maxRank takes", 4),
    ] {
        let Some((succeeded, said, requests)) = ask(&sandbox, &[step]) else { return };
        assert!(
            !succeeded && said.contains(words) && requests.len() == attempts && !sandbox.path("slow.ini").exists(),
            "{words}: {said}"
        );
    }

    sandbox.refuses("variants new anything", "Set OPENAI_API_KEY");
}

#[test]
fn an_older_server_is_asked_again_in_the_older_form() {
    let complaint =
        |key: &str| json!({ "status": 400, "body": { "error": { "message": format!("unknown parameter {key}") } } });
    let script = [complaint("max_completion_tokens"), complaint("json_schema"), answer(&[["doubleStep", "false"]])];
    let Some((succeeded, said, requests)) = ask(&Sandbox::new(), &script) else { return };

    assert!(succeeded && requests.len() == 3, "{said}");
    assert!(requests[2]["max_tokens"].is_u64() && requests[2]["max_completion_tokens"].is_null());
    assert_eq!(requests[2]["response_format"]["type"], "json_object");
}

#[test]
fn each_form_of_a_reply_is_understood() {
    let right = answer(&[["doubleStep", "false"]]);
    let text = right["choice"]["message"]["content"].as_str().unwrap();
    let saying = |message: Value| json!({ "choice": { "message": message } });
    for script in [
        vec![saying(json!({ "content": [{ "type": "text", "text": text }] }))],
        vec![saying(json!({ "content": null, "reasoning_content": text }))],
        vec![saying(json!({ "content": format!("<think>{{ hmm }}</think>\n{text}") }))],
        vec![json!({ "status": 429, "headers": { "Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT" } }), right.clone()],
    ] {
        let Some((succeeded, said, requests)) = ask(&Sandbox::new(), &script) else { return };
        assert!(succeeded && requests.len() == script.len(), "{said}");
    }

    for (step, words) in [
        (json!({ "body": { "error": { "message": "the model is not loaded" } } }), "the model is not loaded"),
        (json!({ "status": 429, "headers": { "Retry-After": "Fri, 31 Dec 9999 23:59:59 GMT" } }), "a wait of"),
        (saying(json!({ "content": null })), "error"),
    ] {
        let Some((succeeded, said, _)) = ask(&Sandbox::new(), &[step]) else { return };
        assert!(!succeeded && said.contains(words), "{said}");
    }
}

/// A small model may write poor rules. But the server must take our schema, and hold the reply to it.
#[test]
#[ignore = "it needs the server of scripts/local-model, at OPENAI_BASE_URL"]
fn the_server_of_llama_cpp_takes_our_schema() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.assay("variants new 'chess without castling' --timeout 900");
    let output = command.env("OPENAI_BASE_URL", std::env::var("OPENAI_BASE_URL").unwrap()).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();

    assert!(output.status.success() || said.contains("rules are still wrong"), "{said}");
    assert!(!said.contains("older form") && !said.contains("not the JSON"), "{said}");
}
