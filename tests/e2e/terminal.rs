//! `assay play`, the lists and the help.

use crate::sandbox::{Sandbox, assert_has, succeeds};

fn play(sandbox: &Sandbox, flags: &str, typed: &str) -> String {
    sandbox.write("typed", typed);
    succeeds(
        sandbox.assay(&format!("play --seed 1 {flags}")).stdin(std::fs::File::open(sandbox.path("typed")).unwrap()),
    )
}

#[test]
fn a_game_with_mistakes_a_hint_an_undo_and_a_resignation() {
    let sandbox = Sandbox::new();
    let screen = play(
        &sandbox,
        "--depth 2 --skill 5",
        "undo\nnf3\nKe2\nhint\ne2e4\nundo\ng3\nbg2\n0-0\nresign\ne4\nsave my game.pgn\n",
    );

    for said in [
        "you have no move to take back",
        "illegal move 'Ke2'",
        "Try ",
        "Game over: 0-1 (resignation)",
        "the game is over",
    ] {
        assert_has(&screen, said);
    }

    let game = &sandbox.games("my game.pgn")[0];
    assert!(
        game["Result"] == "0-1" && ["1. Nf3 ", "2. g3 ", "3. Bg2 ", "4. O-O "].iter().all(|m| game["text"].contains(m)),
        "{game:?}"
    );
}

#[test]
fn ambiguity_variants_and_the_verbose_search() {
    let sandbox = Sandbox::new();
    let screen = play(&sandbox, "--variant atomic --depth 1 --fen '4k3/4p3/8/8/8/8/K7/R3R3 w - -'", "Rc1\nRe7\n");
    assert!(
        screen.contains("'Rc1' is ambiguous: Rac1 or Rec1") && screen.contains("Game over: 1-0 (king exploded)"),
        "{screen}"
    );
    let screen = play(&sandbox, "--color black --depth 6 --verbose --features material,mobility", "");
    assert!(
        screen.contains("depth 6: ")
            && screen.contains("null-move cut-offs")
            && screen.matches(" Nh3 ").count() == 6
            && screen.contains("h g f e d c b a"),
        "{screen}"
    );
    sandbox.refuses("play --fen nonsense", "bad FEN");
}

#[test]
fn lists_have_a_line_each_and_every_command_an_example() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("variants").lines().count(), assay_rules::Variant::names().count());
    assert_eq!(sandbox.run("features").matches(" classic ").count(), 12);
    let help = sandbox.run("--help");
    let commands: Vec<&str> = help
        .lines()
        .skip_while(|line| *line != "Make your engine stronger:")
        .take_while(|line| *line != "Options:")
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .collect();
    assert!(commands.len() > 20);
    assert_has(&help, "\n\nTeach assay's own engine:\n  learn ");
    let inner = ["setup solve", "setup gate", "setup duel", "setup play", "variants check", "variants new"];

    for command in commands.into_iter().chain(inner).filter(|command| !command.is_empty()) {
        assert_has(&sandbox.run(&format!("{command} --help")), &format!("\n  assay {command}"));
    }
}
