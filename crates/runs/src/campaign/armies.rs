//! The armies that have names.

/// A name for several armies at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    /// Our own: each takes one idea as far as it goes.
    Archetypes,
    /// The best armies of the public SetupChess project, and the hardest opponent of its later champion.
    Champions,
    /// A model of Chess.com's bot, and two armies that it was seen to play.
    Bots,
}

pub(crate) const GROUPS: [(&str, Group); 3] =
    [("archetypes", Group::Archetypes), ("champions", Group::Champions), ("bots", Group::Bots)];

pub(crate) const ARMIES: [(&str, Group, &str); 18] = [
    ("classic", Group::Archetypes, "......../PPPPPPPP/RNBQKBNR"),
    ("four-queens", Group::Archetypes, "......../.....PPP/.QQQQ.K."),
    ("queens-and-pawns", Group::Archetypes, "PP.PP.PP/.PPP.PPP/..QQQ.K."),
    ("seven-rooks", Group::Archetypes, "......../P....PPP/RRRRRRKR"),
    ("rooks-and-bishops", Group::Archetypes, "B..P..../BB..PBPP/.RRRRBK."),
    ("cavalry", Group::Archetypes, ".NNNNNN./NNNNNPPP/.....NK."),
    ("knights-and-queen", Group::Archetypes, "P.NNNN.P/PNNNNPPP/...Q..K."),
    ("minor-pieces", Group::Archetypes, "..NNNN../BBNNBPPP/.BB..BK."),
    ("phalanx", Group::Archetypes, "PPPPPPPP/PPPPPPPP/R.BQKBN."),
    ("batteries", Group::Archetypes, "....P.../BB...PPP/QQBB.RK."),
    ("left-wing", Group::Archetypes, "PPNPP.../BBNB.PPP/RQB...K."),
    ("bishops-and-pawns", Group::Archetypes, "PP.PP.PP/BBBBBPPP/.BBBB.KB"),
    ("twelve-bishops", Group::Champions, ".BB..BP./.BBPBPB./B.BBK.BB"),
    ("nine-bishops-and-queen", Group::Champions, "B.BBBBB./BBPBPP.Q/..K....."),
    ("thirteen-bishops", Group::Champions, "BBBBBBB./BBBBBB../..K....."),
    ("wall", Group::Bots, "PPPPPPPP/PPPPPPPP/KNNNNNNN"),
    ("three-queens-rook", Group::Bots, "Ka8 Qc8 Qa7 Qb7 Rb8 Bc6 Pa6 Pb6 Pg7 Ph7"),
    ("three-queens-knights", Group::Bots, "Ka8 Qb7 Qb8 Qa7 Nb6 Nc6 Bg6 Pa6 Pe6 Ph7"),
];

#[test]
fn every_army_is_legal_and_spends_what_it_can() {
    for (name, _, text) in ARMIES {
        let army = assay_rules::Army::parse(text).unwrap();
        assert!(army.cost() == 39 || (name, army.cost()) == ("wall", 37), "{name} costs {}", army.cost());
    }
}
