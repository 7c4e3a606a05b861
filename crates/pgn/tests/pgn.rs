//! The PGN reader on text that breaks other readers.

#[path = "../../../tests/support/outside.rs"]
mod outside;

use assay_common::Rng;
use assay_pgn::{Chunks, Games, Writer};
use assay_rules::{Game, Outcome, Position, Variant};
use proptest::prelude::*;

/// Each game as `White result moves`, or as its problem.
fn read(text: &[u8]) -> Vec<String> {
    let mut chunks = Chunks::new(text);
    let mut chunk = Vec::new();
    let mut found = Vec::new();
    while chunks.read(&mut chunk).unwrap() {
        let mut games = Games::new(&chunk);

        while let Some(raw) = games.next_game() {
            let describe = || {
                raw.problem().map_or(Ok(()), |problem| Err(problem.to_owned()))?;
                let variant =
                    Variant::find(&raw.tag("Variant").unwrap_or("chess".into())).map_err(|e| e.to_string())?;
                let game = raw.replay(variant, usize::MAX).map_err(|e| e.to_string())?;
                assert_eq!(game.moves().len(), raw.plies() as usize);
                let moves: String = game.steps().map(|(position, m)| format!(" {}", position.san(m))).collect();
                Ok(format!(
                    "{} {}{moves}",
                    raw.tag("White").unwrap_or_default(),
                    raw.result().map_err(|e| e.to_string())?.map_or("*", Outcome::as_str)
                ))
            };
            found.push(describe().unwrap_or_else(|problem: String| problem));
        }
    }

    found
}

#[test]
fn layouts_and_notations() {
    let cases: &[(&str, &[&str])] = &[
        ("[White \"a\"]\n\n[Result \"1-0\"]\n\n\n1. e4\n\ne5 1-0", &["a 1-0 e4 e5"]),
        ("\u{feff}[White \"a\"]\n1. e4 1-0\u{feff}[White \"b\"]\n1. d4 0-1", &["a 1-0 e4", "b 0-1 d4"]),
        ("[White \"a\"]\r\r1. e4 ; x\re5 1-0\r\r[White \"b\"]\r\r*\r", &["a 1-0 e4 e5", "b *"]),
        (
            "[White \"a\"]\n1.e4 (1.d4 (1.c4 {)} 1-0) Z0) e5$1 2.Nf3!? -- ; c\n% x\n3.Bc4 Z0 4.0-0 *",
            &["a * e4 e5 Nf3 -- Bc4 -- O-O"],
        ),
        ("[White \"a\"][Result \"1-0\"]\n[White \"b\"][Result \"½-½\"]\n", &["a 1-0", "b 1/2-1/2"]),
        (
            "[white \"a\"]\n[RESULT \"0.5-0.5\"]\n0.5-0.5\n[White \"b\"]\n[Result \"1 - 0\"]\n1. e4 1 - 0",
            &["a 1/2-1/2", "b 1-0 e4"],
        ),
        ("[White \"a\"]\n1. Sf3 ♞f6 2. e2e4 Nb8-c6 3. e5 d5 4. exd6 e.p. ± *", &["a * Nf3 Nf6 e4 Nc6 e5 d5 exd6"]),
        ("[White \"a \\\"b\\\" \"c\" d\"]\n*\n[White \"C:\\\"]\n*", &["a \"b\" \"c\" d *", "C:\\ *"]),
        ("[White \"a\"]\n1. e4 {\n[%clk 0:01:00]\n[Event \"x\"]\n\n} e5 1-0 {trailer}", &["a 1-0 e4 e5"]),
        ("[White \"a\"]\n[FEN \"4k3/8/8/8/8/8/8/4K3[Q] w - -\"]\n[Variant \"Crazyhouse\"]\n1. @Qd1 *", &["a * Q@d1"]),
        ("[White \"a\"]\n1. e4 {open\n\n[White \"b\"]\n1. d4 {x} *", &["a comment is never closed", "b * d4"]),
        ("[White \"a\"]\n1. e4 (1. d4 *\n\n[White \"b\"]\n*", &["a variation is never closed", "b *"]),
        ("[White \"a\"]\n1. e4 xyz *", &["'xyz' is not a move at black's move 1"]),
        ("[White \"a\"]\n[Result \"1-0\"]\n0-1", &["the Result tag says 1-0 but the moves end in 0-1"]),
    ];

    for (text, expected) in cases {
        assert_eq!(read(text.as_bytes()), *expected, "{text}");
    }
}

#[test]
fn one_name_in_three_encodings() {
    let text =
        [&b"[White \"M\xfcller\"]\n*\n"[..], "[White \"Müller\"]\n*\n[White \"Mu\u{308}ller\"]\n*".as_bytes()].concat();
    assert_eq!(read(&text), ["Müller *"; 3]);
}

#[test]
fn no_game_is_split_between_chunks() {
    for (game, expected) in [
        ("[Event \"e\"]\n\n[White \"a\"]\n\n1. e4 {1-0\n} e5 1-0\n\n", "a 1-0 e4 e5"),
        ("[Event \"e\"]\n[White \"a\"]\n[Result \"0-1\"]\n", "a 0-1"),
        ("[Event \"e\"]\r[White \"a\"]\r1. e4 *\r", "a * e4"),
    ] {
        assert_eq!(read(game.repeat(40_000).as_bytes()), vec![expected; 40_000]);
    }
}

proptest! {
    #![proptest_config(outside::seeded(2000))]

    #[test]
    fn what_is_written_reads_back(seed: u64, name in "[a-z\"\\\\\\]\\[{ü]{1,300}", comment in "\\PC{0,20}|[\n{}\\[\"]{0,9}") {
        let mut rng = Rng::new(seed);
        let variant = Variant::find(rng.choose(&Variant::names().collect::<Vec<_>>()).unwrap()).unwrap();
        let mut game = Game::new(Position::random_start(variant, &mut rng));
        while let Some(&m) = rng.choose(&game.position().legal_moves()).filter(|_| game.moves().len() < 150) {
            game.play(m);
        }

        let mut writer = Writer::new("assay test", "s", 1, [&name, "b"], Some(Outcome::Draw));
        writer.start_tags(game.start());
        let text = writer.finish(&game, Some(Outcome::Draw), |_, out| out.push_str(&comment));
        let moves: String = game.steps().map(|(position, m)| format!(" {}", position.san(m))).collect();
        prop_assert_eq!(read(text.as_bytes()), [format!("{name} 1/2-1/2{moves}")]);
    }

    /// Tabs are left to the careful reader, so the same text with tabs for spaces checks the quick one.
    #[test]
    fn the_quick_reader_agrees_with_the_careful_one(words in prop::collection::vec(prop_oneof![
        6 => prop::sample::select(&["e4 ", "Nf3+ ", "O-O ", "12. ", "10.", "3... ", "exd8=Q\n", "{ [%clk 0:01] } ", "{+0.1/2} "][..]),
        1 => prop::sample::select(&["{book}", "{ book }", "{", "}", "(", ")", "N ", "e.p. ", "0-0 ", "1e4", "7 ", "$1", "--", "Qa1xh8=Q+!", "a.", "...", "%", "1-0 "][..]),
    ], 0..90)) {
        let summary = |text: String| {
            let text = format!("[White \"a\"]\n{text}");
            let mut games = Games::new(text.as_bytes());
            games.next_game().map(|raw| (raw.plies(), raw.moves_hash(), raw.opening_hash(false), raw.problem(), raw.span()))
        };
        prop_assert_eq!(summary(words.concat()), summary(words.concat().replace(' ', "\t")));
    }

    #[test]
    fn garbage_costs_no_later_game(garbage in prop::collection::vec(prop::sample::select(
        &b"[]\"{}();%$.\\ \n\r10-/2*e4NO\xef\xbb\xbf\xc2\xbd\x00"[..]), 0..60)) {
        let text = [b"[Event \"x\"]\n[White \"a\"]\n\n1. e4 ", &garbage[..], b"\n\n[Event \"x\"]\n[White \"b\"]\n\n1. d4 1-0\n"].concat();
        prop_assert_eq!(read(&text).pop().unwrap(), "b 1-0 d4");
    }
}
