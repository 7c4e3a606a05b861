//! Dialogues with the XBoard front.

use proptest::prelude::*;

use crate::outside;
use crate::sandbox::{Dialogue, assert_has};

fn started() -> Dialogue {
    let mut engine = Dialogue::new();
    let features = engine.ask("xboard\nprotover 2", "feature done=1");
    assert_has(&features, "variants=\"normal,fischerandom,atomic,antichess,");
    assert_has(&features, "option=\"Eval_material -check 1\"");
    engine
}

#[test]
fn undo_and_remove_take_back_one_and_two_plies() {
    let mut engine = started();
    assert_eq!(
        engine
            .ask("new\nforce\nusermove e2e4\ne7e5\ng1f3\nremove\nusermove e7e6\nundo\nusermove c7c5\nping 1", "pong 1"),
        "pong 1\n"
    );
    assert_has(
        &engine.ask("usermove c5c4\nundo\nundo\nundo\nping 2", "pong 2"),
        "Illegal move: c5c4\nError (no move to take back): undo",
    );
}

#[test]
fn it_moves_claims_results_and_answers_ping_afterwards() {
    let mut engine = started();
    assert_has(&engine.ask("new\npost\nst 0.1\nusermove e2e4\nping 1", "pong 1"), "\nmove ");
    let answer = engine.ask("new\nforce\nsd 3\nsetboard k7/8/1K6/8/8/8/8/7R w - - 0 1\ngo", "1-0");
    assert!(answer.contains("3 100001 ") && answer.ends_with("move h1h8\n1-0 {checkmate}\n"), "{answer}");
    engine.ask("new\nst 1000\ngo\n?", "move ");
    assert!(!engine.ask("new\nst 1000\ngo\nforce\nping 2", "pong 2").contains("move "));
    engine.ask("new\nhard\nlevel 0 0:45 0.5\ntime 100\nplayother\ngo\nping 3", "pong 3");
    engine.ask("hint", "Hint: ");
    engine.ask("new\nforce\nsd 2\nedit\n#\nKb6\nRh1\nc\nKa8\n.\ngo", "move h1h8");
}

#[test]
fn a_draw_by_the_limit_of_moves_is_claimed_only_where_clients_agree_on_it() {
    let mut engine = started();
    for (variant, fen, is_claimed) in
        [("normal", "k7/8/8/8/8/8/8/KR6 w - - 99 90", true), ("xiangqi", "3k5/9/9/9/9/9/9/9/9/R4K3 w - - 99 90", false)]
    {
        let answer = engine.ask(format!("new\nvariant {variant}\nforce\nsd 1\nsetboard {fen}\ngo\nping 1"), "pong 1");
        assert!(answer.contains("move ") && answer.contains("1/2-1/2") == is_claimed, "{answer}");
    }
}

#[test]
fn analysis_follows_the_moves() {
    let mut engine = started();
    engine.ask("new\nforce\nanalyze", "5 ");
    engine.ask(".", "stat01: ");
    assert_has(&engine.ask("usermove f2f3\nusermove e7e5\nusermove g2g4", "2 100001"), "Qh4#");
    engine.ask("ping 1", "pong 1");
    assert!(!engine.ask("exit\nping 2", "pong 2").contains("move "));
}

#[test]
fn variants_options_and_bad_positions() {
    let mut engine = started();
    let answer = engine.ask("new\nvariant horde\nforce\nb2b3\nsetboard 4k3/8/8/8/8/8/r6P/8 b - - 0 1\noption Seed=5\noption OwnBook=0\nsd 2\ngo", "move a2h2");
    assert!(answer.starts_with("setup ") && !answer.contains("Illegal") && !answer.contains("Error"), "{answer}");
    engine.ask(
        "new\nvariant fischerandom\nforce\nsetboard 4rkr1/4p1p1/8/8/8/8/8/4K2R w H - 0 1\nusermove O-O\nping 1",
        "pong 1",
    );
    assert_has(
        &engine.ask("usermove f8f7\nsetboard nonsense\nusermove e2e4\noption Nope=1\nping 2", "pong 2"),
        "Illegal move: f8f7\ntellusererror Illegal position",
    );
}

proptest! {
    #![proptest_config(outside::seeded(100))]

    #[test]
    fn no_input_panics_or_hangs_it(script in crate::uci::scripts(
        "new|go|force|analyze|exit|undo|remove|usermove|e2e4|e7e5|level|st|sd|nps|time|setboard|variant|edit|.|?|hard|post|playother|white|black|option|result|bk|ping|Ke1|#|c",
        "e2e4|e7e5|O-O|P@e4|0:45|40|atomic|giveaway|horde|crazyhouse|MultiPV=3|Random=1|k7/8/8/8/8/8/8/K6q|w|b|-|1-0",
    )) {
        let mut engine = started();
        engine.send(script);
        engine.hang_up("quit");
    }
}
