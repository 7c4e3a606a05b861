//! The notations and endings of shogi, xiangqi and janggi.

use assay_common::Rng;
use assay_rules::{Color, Ending, Game, MoveFormat, Outcome, Position, Spelling, Variant};

fn variant(name: &str) -> &'static Variant {
    Variant::find(name).unwrap()
}

fn read_from(start: Position, moves: &str) -> Result<Game, String> {
    let words = Vec::from_iter(moves.split(' ').map(str::as_bytes));
    Game::read(start, &words, &Spelling::all_of(start.variant()), usize::MAX).map_err(|error| error.to_string())
}

fn coordinates(name: &str, moves: &str) -> String {
    let game = read_from(Position::start(variant(name)), moves).unwrap();
    Vec::from_iter(game.moves().iter().map(|m| m.uci(false).to_string())).join(" ")
}

#[test]
fn every_format_survives_a_round_trip() {
    for name in ["shogi", "minishogi", "kyotoshogi", "xiangqi", "minixiangqi", "manchu", "janggi", "grand", "shogun"] {
        for seed in 0..4 {
            let game = Game::random_opening(variant(name), 120, &mut Rng::new(seed));
            for format in MoveFormat::all_of(variant(name)) {
                let words = Vec::from_iter(game.steps().map(|(position, m)| position.write_move(m, format)));
                let read = read_from(*game.start(), &words.join(" "))
                    .unwrap_or_else(|error| panic!("{name} {format:?}: {error}"));
                assert_eq!(read.moves(), game.moves(), "{name} {format:?}");
            }

            if let Some(sfen) = game.position().sfen() {
                assert_eq!(Position::from_fen(variant(name), &sfen).unwrap().key(), game.position().key(), "{sfen}");
            }
        }
    }
}

#[test]
fn shogis_records_are_read_as_their_writers_mean_them() {
    for moves in [
        "Pc4 Pg6 Bxh8+ Pa6 +Bh7",
        "Pc4 Pg6 Bxh8=H Pa6 Hh7",
        "7g7f 3c3d 8h2b+ 9c9d 2b2c",
        "P-7f P-3d Bx2b+ P-9d +Bx2c",
        "P76 P34 Bx22+ P94 +Bx23",
    ] {
        assert_eq!(coordinates("shogi", moves), "c3c4 g7g6 b2h8+ a7a6 h8h7", "{moves}");
    }
    assert_eq!(coordinates("shogi", "P-7f P-3d Bx2b= Sx2b B*5e"), "c3c4 g7g6 b2h8 g9h8 B@e5");

    // The rook checks whether or not it promotes.
    let start = Position::from_fen(variant("shogi"), "4k4/9/9/9/9/9/9/R8/4K4 b - 1").unwrap();
    assert!(read_from(start, "Ra9+").unwrap_err().contains("if a + promotes"));
    assert!(start.parse_typed("Ra9+").is_err() && start.parse_typed("Ra9=").is_ok());
    assert!(read_from(start, "Ra9+ Ke8 +Rb8").unwrap().moves()[0].uci(false).ends_with('+'));
}

#[test]
fn sfen_keeps_its_hands_and_its_side_and_a_mixture_is_refused() {
    let fen = |text: &str| {
        Position::from_fen(variant("shogi"), &format!("4k4/9/9/9/9/9/9/9/4K4{text}")).map(|position| position.fen())
    };
    assert!(fen(" b Bb 7").unwrap().ends_with("[Bb] w - - 0 4"));
    assert!(fen(" w 2P10p 8").unwrap().ends_with("[PPpppppppppp] b - - 0 4"));
    assert!(fen("[-] w - 1").unwrap().contains("[] w") && fen(" w - - 0 1").unwrap().contains("[] w"));
    for mixture in [" b -", " b Bb - 0 1"] {
        assert!(fen(mixture).unwrap_err().to_string().contains("SFEN"));
    }
}

#[test]
fn xiangqis_records_are_read_as_their_writers_mean_them() {
    for moves in [
        "Che3 Hg8",
        "h3e3 h10g8",
        "Che2 Hg7",
        "h2e2 h9g7",
        "H2-E2 H9-G7",
        "C2=5 H8+7",
        "C2.5 N8+7",
        "炮二平五 马８进７",
    ] {
        assert_eq!(coordinates("xiangqi", moves), "h3e3 h10g8", "{moves}");
    }
    assert_eq!(coordinates("xiangqi", "C2+2 P1+1 C2=8 P1+1 +C=5").split(' ').nth(4), Some("b5e5"));
    assert!(read_from(Position::start(variant("xiangqi")), "Ra2").unwrap_err().contains("count from 0"));
}

#[test]
fn an_impasse_needs_ten_pieces_and_more_than_half_of_the_points() {
    let ending = |ranks: &str, hand: &str| {
        let position = Position::from_fen(variant("shogi"), &format!("{ranks} b {hand} 1")).unwrap();
        (position.may_declare_win(), Game::new(position).ending())
    };
    let both = "K+R+B6/GGSS5/+P+P+P+P5/9/9/9/9/9/8k";
    assert_eq!(ending(both, "RB"), (true, Some((Outcome::Win(Color::White), Ending::Impasse))));
    assert_eq!(ending(both, "R4P"), (false, None));
    assert_eq!(ending("K+R+B6/GGSS5/+P+P+P6/9/9/9/9/9/8k", "RB4P"), (false, None));
    assert_eq!(ending("K+R+B6/GGSS5/+P+P+P+P5/9/9/7k1/9/9/9", "RB"), (true, None));
}

#[test]
fn janggi_ends_by_its_count_of_points() {
    let ending = |fen: &str, moves: &str| {
        read_from(Position::from_fen(variant("janggi"), fen).unwrap(), moves).unwrap().ending()
    };
    let start = Position::start(variant("janggi")).fen();
    assert_eq!(ending(&start, "pass"), None);
    assert_eq!(ending(&start, "e2e2 pass"), Some((Outcome::Win(Color::Black), Ending::Passes)));

    let facing = "9/4k4/9/9/9/9/P8/9/4K4/9 b - - 0 1";
    assert_eq!(ending(facing, "pass"), Some((Outcome::Win(Color::White), Ending::Bikjang)));
    assert!(Position::from_fen(variant("janggi"), facing).unwrap().parse_move("e9e10").is_err());
}

#[test]
fn in_xiangqi_checks_beyond_the_tenth_do_not_count_towards_the_limit() {
    // The chariot checks at every move that neither loses it nor repeats a position twice.
    let start = Position::from_fen(variant("xiangqi"), "9/3k5/9/R8/9/9/9/9/9/5K3 w - - 70 60").unwrap();
    let mut game = Game::new(start);
    while game.ending().is_none() {
        let position = *game.position();
        let merit = |&m: &assay_rules::Move| {
            let next = position.after(m);
            let is_safe =
                next.legal_moves().iter().all(|&reply| next.victim(reply).is_none()) && next.ending().is_none();
            let seen = game.earlier_keys().iter().filter(|&&key| key == next.key()).count();
            (is_safe && seen < 2, next.in_check(), seen == 0)
        };
        game.play(position.legal_moves().into_iter().max_by_key(merit).unwrap());
    }
    let (ending, plies) = (game.ending(), game.position().halfmoves());
    assert!(
        ending == Some((Outcome::Draw, Ending::FiftyMoves)) && plies > 104,
        "{ending:?} at {plies}: {}",
        game.movetext()
    );
}
