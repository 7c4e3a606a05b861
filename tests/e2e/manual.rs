//! The README and the manual: their commands run, and their links lead somewhere.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use crate::repository::{self, branch, git};
use crate::sandbox::{ENGINE, Sandbox};
use crate::{outside, sandbox};

/// The flags that make each command small, in place of its own or beside them. The first row that fits counts.
const SMALLER: [(&str, &str); 16] = [
    ("submit", "--dry-run"),
    ("run", "--games 4 --fit-games 4 --precision 1000 --max-plies 40 --depth 1"),
    ("test", "--max-games 2 --round-games 2 --max-plies 20 --depth 1"),
    ("optimize", "--games 8 --final-games 4 --round-games 4 --max-plies 20 --depth 1"),
    ("variants study", "--games 4 --piece-games 0 --first-moves 0 --mating-pieces 0 --max-plies 20 --nodes 16"),
    ("variants check", "--games 4"),
    ("book", "--positions 4 --games 4 --max-plies 20 --nodes 64"),
    ("datagen --pgn", ""),
    ("datagen --engine", "--games 2 --nodes 20"),
    ("datagen", "--games 100 --nodes 20"),
    ("annotate", "--nodes 100"),
    ("tune", "--epochs 1"),
    ("train", "--epochs 1"),
    ("setup", "--pairs 1 --nodes 20"),
    ("tournament --compliance", ""),
    ("tournament", "-rounds 1 -maxmoves 6"),
];

/// A run has one of these.
const LIMITS: [&str; 3] = ["--depth", "--nodes", "--tc"];

/// These go by the clock, never end or need a model, and have tests of their own.
const NEVER_SMALL: [&str; 7] =
    ["atlas", "discover", "learn", "serve", "train --self-play", "variants guide", "variants new"];

const BRANCHES: &str = "my-branch lmr razoring history probcut no-lmr no-rfp no-history no-hash-move comment";

/// Our engine, with the options that the manual gives to a reader's own.
const MY_ENGINE: &str = r#"#!/bin/sh
exec 3>&1
[ "$1" = bench ] && exec echo 100 nodes 1000 nps
while read -r line; do
    case $line in
        uci) printf 'option name %s type spin default 50 min 0 max 100\n' LmrBase RazorMargin >&3; echo uci ;;
        *LmrBase* | *RazorMargin*) ;;
        quit) echo quit; break ;;
        *) echo "$line" ;;
    esac
done | ENGINE
"#;

fn pages() -> Vec<PathBuf> {
    let manual = std::fs::read_dir(outside::repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let manual = manual.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    manual.chain([outside::repository().join("README.md")]).collect()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// What a block passes to `assay`, for each call of it.
fn calls(block: &str) -> Vec<Vec<String>> {
    let block = block.replace("\\\n", " ").replace("&&", "\n").replace("cargo run --release --", "assay");
    let block = block.replace("fastchess --", "assay tournament --");
    let arguments = |line: &str| {
        let words = shlex::split(line).unwrap();
        let program = words.iter().position(|word| !word.contains('='))?;
        (words[program] == "assay").then(|| words[program + 1..].to_vec())
    };
    block.lines().filter_map(arguments).collect()
}

fn made_small(mut words: Vec<String>) -> Vec<String> {
    let line = words.join(" ") + " ";
    let flags = SMALLER.iter().find(|(command, _)| line.starts_with(&format!("{command} "))).map_or("", |row| row.1);
    let flags: Vec<&str> = flags.split_whitespace().collect();

    for flag in flags.chunks(2) {
        let is_replaced = |word: &str| word == flag[0] || (LIMITS.contains(&word) && LIMITS.contains(&flag[0]));
        if let Some(index) = words.iter().position(|word| is_replaced(word)) {
            words.drain(index..index + 2);
        }
        words.extend(flag.iter().map(|&word| word.to_owned()));
    }
    words
}

/// A reader's repository, with the files that a page supposes.
fn project(page: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    repository::create(&sandbox);
    for name in ["my-engine", "engine", "new", "old"] {
        let name = format!("repo/{name}");
        sandbox.write(&name, MY_ENGINE.replace("ENGINE", ENGINE));
        std::fs::set_permissions(sandbox.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    sandbox.write("repo/Makefile", "$(EXE):\n\tcp my-engine $@\n");
    git(&sandbox, "git add .; git commit -qm engine");
    for name in BRANCHES.split(' ') {
        branch(&sandbox, name, name, "a patch", name);
    }

    let write = |name: &str, contents: &str| sandbox.write(&format!("repo/{name}"), contents);
    let read = |name: &str| std::fs::read_to_string(outside::repository().join(name)).unwrap();
    for folder in ["configs", "pgn"] {
        symlink(outside::repository().join(folder), sandbox.path("repo").join(folder)).unwrap();
    }

    let own_rules = blocks(page).map(|block| block.1).find(|text| text.starts_with("[mine:"));
    let rules = own_rules.unwrap_or("[mine:chess]\ndoubleStep = false\n");
    for name in ["my.ini", "variants.ini"].iter() {
        write(name, rules);
    }

    let after_e4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1";
    for name in ["book.epd", "other.epd", "public/atomic.epd"].iter() {
        write(name, after_e4);
    }
    write("horde.epd", &assay_rules::Position::start(assay_rules::Variant::find("horde").unwrap()).fen());
    write("my-games.pgn", "1. f3 e5 2. g4 Qh4# 0-1\n");
    write("spsa.txt", "LmrBase, int, 50, 0, 100, 5, 0.002\n");
    write("synonyms.csv", "\"Stockfish 15\",\"SF 15\"\n");

    let sample = read("pgn/sample.pgn");
    let rated = sample.replace("[Result ", "[WhiteElo \"2000\"]\n[BlackElo \"2000\"]\n[Result ");
    let named = sample.replace("\"Agent_material\"", "\"Engine A\"").replace("\"Agent_mobility\"", "\"Stockfish 15\"");
    for name in ["archive/games.pgn", "games.pgn"].iter() {
        write(name, &named);
    }
    sandbox.write("repo/lichess.pgn.zst", zstd::encode_all(rated.as_bytes(), 1).unwrap());
    sandbox
}

#[test]
fn the_commands_run() {
    let Some(fairy) = outside::program("fairy-stockfish") else { return };
    let folders = [&fairy, &PathBuf::from(sandbox::ASSAY)].map(|program| program.parent().unwrap().to_owned());
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let mut ran = 0;
    let mut failures = Vec::new();

    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let sandbox = project(&text);
        let mut run = |words: &[String]| {
            let output =
                sandbox.assay("").args(words).current_dir(sandbox.path("repo")).env("PATH", &path).output().unwrap();
            if !output.status.success() {
                let error = String::from_utf8_lossy(&output.stderr);
                failures.push(format!("{page:?}: assay {}\n{error}", words.join(" ")));
            }
        };

        // The page on analysis starts from the main job's run.
        if page.ends_with("analysis.md") {
            run(&made_small(vec!["run".into(), "configs/atomic.toml".into()]));
        }

        for (language, block) in blocks(&text).filter(|block| block.0.starts_with("sh")) {
            for words in calls(block) {
                let line = words.join(" ");
                if language == "sh long" || NEVER_SMALL.iter().any(|command| line.starts_with(command)) {
                    run(&[words, vec!["--help".into()]].concat());
                } else {
                    run(&made_small(words));
                    ran += 1;
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(ran > 50, "{ran}");
}

/// The fragment that leads to a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches(['#', ' ']).chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn the_links_lead_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);

        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let contents = std::fs::read(target).unwrap_or_else(|_| panic!("{link} in {page:?}"));
            let is_wanted = |line: &str| line.starts_with('#') && anchor(line) == fragment;
            let has_heading = || String::from_utf8_lossy(&contents).lines().any(is_wanted);
            assert!(fragment.is_empty() || has_heading(), "{link} in {page:?}");
        }
    }
}

#[test]
fn the_page_on_formats_names_every_fixture() {
    let page = std::fs::read_to_string(outside::repository().join("docs/formats.md")).unwrap();
    for fixture in std::fs::read_dir(outside::repository().join("tests/fixtures")).unwrap() {
        sandbox::assert_has(&page, &format!("`{}`", fixture.unwrap().file_name().display()));
    }
}
