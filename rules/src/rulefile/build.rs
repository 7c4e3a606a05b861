//! From a section's settings to a [`Variant`], with a check that its rules fit together.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use shakmaty::variant::Variant as Family;
use shakmaty::{Bitboard, Color, File, Role};

use super::Settings;
use super::keys::{self, RULE_KEYS};
use crate::variant::{CHESS, Drops, Extinction, Goal, Repetition, Value};
use crate::{Position, Variant, fen};

/// The most rule sets that one process reads. Each is kept until the process ends, at about a kilobyte.
const MAX_KEPT: usize = 50_000;
/// Fairy-Stockfish reads one digit.
const MAX_CHECKS: u8 = 9;
const SIDES: [&str; 2] = ["Black", "White"];

/// What is wrong, with the line to blame if the user's file has one.
type Problem = (Option<usize>, String);

struct Reader<'a>(&'a Settings);

impl Reader<'_> {
    fn text(&self, key: &str) -> &str {
        let index = keys::index(key);
        self.0.get(&index).map_or(RULE_KEYS[index].default, |setting| &setting.value)
    }

    fn is(&self, key: &str) -> bool {
        self.text(key) == "true"
    }

    fn number(&self, key: &str) -> u16 {
        self.text(key).parse().unwrap_or_default()
    }

    fn value(&self, key: &str) -> Option<Value> {
        [("win", Value::Win), ("draw", Value::Draw), ("loss", Value::Loss)]
            .into_iter()
            .find(|row| row.0 == self.text(key))
            .map(|row| row.1)
    }

    fn sides(&self, key: &str) -> [&str; 2] {
        SIDES.map(|side| self.text(&format!("{key}{side}")))
    }

    fn squares(&self, key: &str) -> [Bitboard; 2] {
        self.sides(key).map(|value| keys::squares(value).unwrap_or_default())
    }

    fn has(&self, role: Role) -> bool {
        self.text(&format!("{role:?}").to_lowercase()) != "-" || (role == Role::King && self.text("commoner") != "-")
    }

    /// Fails with `problem` if it is so, at the last line that set one of `keys` or its key for a side.
    fn refuse(&self, is_so: bool, keys: &[&str], problem: &str) -> Result<(), Problem> {
        let is_meant =
            |index: usize| keys.contains(&RULE_KEYS[index].name.trim_end_matches("White").trim_end_matches("Black"));
        let line = self.0.iter().filter(|(index, _)| is_meant(**index)).filter_map(|(_, setting)| setting.line).max();
        if is_so { Err((line, problem.into())) } else { Ok(()) }
    }

    fn promotions(&self) -> [&'static [Role]; 2] {
        self.sides("promotionPieceTypes").map(|letters| {
            let is_listed = |role: &Role| (letters.contains(role.char()) || letters.contains('*')) && self.has(*role);
            &*[Role::Queen, Role::Knight, Role::Rook, Role::Bishop, Role::King]
                .into_iter()
                .filter(is_listed)
                .collect::<Vec<_>>()
                .leak()
        })
    }

    fn drops(&self) -> Option<Drops> {
        let squares = self.squares("dropRegion");
        let zones = self.squares("promotionRegion");
        let barred = |is_allowed: bool, squares: Bitboard| if is_allowed { Bitboard::EMPTY } else { squares };
        self.is("pieceDrops").then(|| Drops {
            from_captures: self.is("capturesToHand"),
            stay_promoted: self.is("dropLoop"),
            may_check: self.is("dropChecks"),
            squares,
            pawn_squares: [Color::Black, Color::White].map(|color| {
                squares[color as usize]
                    & !barred(self.is("firstRankPawnDrops"), color.backrank().into())
                    & !barred(self.is("promotionZonePawnDrops"), zones[color as usize])
            }),
        })
    }

    fn goal(&self) -> Option<Goal> {
        let squares = self.squares("flagRegion");
        (squares[0] | squares[1]).any().then(|| Goal {
            squares,
            runners: self.sides("flagPiece").map(|letter| letter.chars().next().and_then(Role::from_char)),
            count: self.number("flagPieceCount") as u8,
            has_reply: self.is("flagMove"),
            kings_are_true: self.text("king") == "k",
        })
    }

    fn extinction(&self) -> Option<Extinction> {
        let letters = self.text("extinctionPieceTypes");
        let kinds =
            Role::ALL.map(Some).into_iter().chain([None]).filter(|kind| letters.contains(kind.map_or('*', Role::char)));
        // A pseudo-royal commoner is a royal king by another name, and its loss needs no rule of its own.
        self.value("extinctionValue").filter(|_| !self.is("extinctionPseudoRoyal")).map(|value| Extinction {
            value,
            kinds: kinds.collect::<Vec<_>>().leak(),
            count: self.number("extinctionPieceCount") as u8,
            opponent_count: self.number("extinctionOpponentPieceCount") as u8,
        })
    }

    /// The section with every setting that is not standard chess's, on one line.
    fn definition(&self, name: &str) -> String {
        let changed = RULE_KEYS.iter().filter(|key| self.text(key.name) != key.default);
        changed.fold(format!("[{name}:chess]"), |line, key| format!("{line}; {} = {}", key.name, self.text(key.name)))
    }

    fn variant(&self, name: &'static str, rules: &'static str) -> Variant {
        let start = self.text("startFen");
        let is_true_king = self.text("king") == "k";
        let board = start.split([' ', '[']).next().unwrap_or_default();
        let royal = ['k', 'K'].map(|king| (is_true_king || self.is("extinctionPseudoRoyal")) && board.contains(king));
        let value = |key| self.value(key).unwrap_or(Value::Draw);
        let mut variant = Variant {
            name,
            pgn_name: name,
            xboard_name: name,
            aliases: &[],
            summary: "A variant from a rule file",
            start: start.to_owned().leak(),
            royal,
            castling: self.is("castling") && (is_true_king || self.text("castlingKingPiece") == "k"),
            pawn_squares: [Bitboard::FULL; 2],
            double_steps: if self.is("doubleStep") { self.squares("doubleStepRegion") } else { [Bitboard::EMPTY; 2] },
            en_passant: self.squares("enPassantRegion"),
            promotion_zone: self.squares("promotionRegion"),
            promotions: self.promotions(),
            forced_captures: self.is("mustCapture"),
            explosions: self.is("blastOnCapture"),
            drops: self.drops(),
            checks_forbidden: !self.is("checking"),
            checks_to_win: if self.is("checkCounting") {
                fen::counts(start).map_or(1, |[black, white]| black.max(white).max(1))
            } else {
                0
            },
            goal: self.goal(),
            checkmate: value("checkmateValue"),
            stalemate: value("stalemateValue"),
            stalemate_counts_men: self.is("stalematePieceCount"),
            repetition: Repetition {
                times: self.number("nFoldRule") as u8,
                value: value("nFoldValue"),
                is_whites: self.is("nFoldValueAbsolute"),
            },
            extinction: self.extinction(),
            quiet_plies_to_draw: 2 * self.number("nMoveRule"),
            family: None,
            rules: Some(rules),
            ..CHESS
        };

        // Too little material to mate is a draw only where mate is the one way to win.
        let v = &variant;
        let ends_as_chess =
            (v.royal, v.explosions, v.drops, v.checks_to_win, v.goal, v.extinction, v.stalemate, v.repetition.value)
                == (CHESS.royal, false, None, 0, None, None, Value::Draw, Value::Draw);
        variant.family = ends_as_chess.then_some(Family::Chess);
        variant
    }

    fn check_rules(&self, variant: &Variant) -> Result<(), Problem> {
        let is_royal = self.text("king") == "k" || self.is("extinctionPseudoRoyal");
        let promotes_to_king = variant.promotions.iter().any(|roles| roles.contains(&Role::King));
        let extinction =
            ["extinctionValue", "extinctionPieceTypes", "extinctionPieceCount", "extinctionOpponentPieceCount"];
        let is_atomics =
            extinction.map(|key| self.text(key)) == ["loss", "k", "0", "0"] && self.text("commoner") == "k";
        let lists_pawns = self.sides("promotionPieceTypes").concat().contains('p');
        let kinds = variant.extinction.map(|rule| rule.kinds);
        let goal_is_too_small =
            variant.goal.is_some_and(|goal| goal.squares.iter().all(|squares| squares.count() < goal.count.into()));
        let has_idle_runner = variant.goal.is_none() && self.sides("flagPiece") != ["*"; 2];
        let rules: [(bool, &[&str], &str); 13] = [
            (
                self.text("king") == self.text("commoner") && self.has(Role::King),
                &["king", "commoner"],
                "k cannot be both king and commoner; add king = -",
            ),
            (
                is_royal && promotes_to_king,
                &["promotionPieceTypes", "extinctionPseudoRoyal"],
                "pawns cannot promote to a king that can be checked; make it a commoner",
            ),
            (lists_pawns, &["promotionPieceTypes"], "pawns cannot promote to pawns"),
            (
                self.is("extinctionPseudoRoyal") && !is_atomics,
                &[&extinction[..], &["extinctionPseudoRoyal"]].concat(),
                "extinctionPseudoRoyal is supported only as in atomic: one commoner, whose loss alone is the extinction and loses",
            ),
            (kinds.is_some_and(<[_]>::is_empty), &extinction, "extinctionValue needs extinctionPieceTypes"),
            (
                kinds == Some(&[Some(Role::King)]) && is_royal && !variant.explosions,
                &extinction,
                "a king that can be checked is never captured, so it cannot die out; set king = - and commoner = k",
            ),
            (
                self.is("capturesToHand") && !self.is("pieceDrops"),
                &["capturesToHand", "pieceDrops"],
                "capturesToHand needs pieceDrops",
            ),
            (
                self.is("checkCounting") && !variant.has_checks(),
                &["checkCounting", "checking", "king"],
                "checkCounting contradicts rules in which there are no checks",
            ),
            (variant.checks_to_win > MAX_CHECKS, &["startFen"], "at most 9 checks can be counted"),
            (
                !self.is("checkCounting") && fen::counts(variant.start).is_some(),
                &["startFen", "checkCounting"],
                "startFen counts checks, which needs checkCounting = true",
            ),
            (variant.repetition.times == 1, &["nFoldRule"], "with nFoldRule = 1 every position would end the game"),
            (
                goal_is_too_small,
                &["flagPieceCount", "flagRegion"],
                "the flag region has fewer squares than flagPieceCount",
            ),
            (has_idle_runner, &["flagPiece", "flagRegion"], "flagPiece needs a flagRegion"),
        ];
        rules.into_iter().try_for_each(|(is_so, keys, problem)| self.refuse(is_so, keys, problem))
    }

    fn check_start(&self, variant: &'static Variant) -> Result<(), Problem> {
        let start = match Position::from_fen(variant, variant.start) {
            Ok(start) => start,
            Err(error) => return self.refuse(true, &["startFen"], &error.to_string()),
        };

        for role in Role::ALL {
            let name = format!("{role:?}").to_lowercase();
            let held = Color::ALL.iter().any(|&color| start.pocket(color, role) > 0);
            let is_used = start.by_role(role).any() || held;
            self.refuse(
                is_used && !self.has(role),
                &["startFen", &name],
                &format!("the start position has a {name}, and the variant has none"),
            )?;
        }

        let is_ambiguous = |color: Color| {
            let has_rights = start.castling_rooks().intersects(color.backrank());
            has_rights && !variant.royal[color as usize] && start.men(color, Role::King).is_disjoint(File::E)
        };

        self.refuse(
            Color::ALL.into_iter().any(is_ambiguous),
            &["startFen"],
            "a commoner can castle only from the e-file",
        )?;
        let ending = start.ending().map(|(outcome, ending)| format!("{} by {}", outcome.as_str(), ending.as_str()));
        let keys = ["startFen", "flagRegion", "flagPiece", "extinctionPieceTypes", "extinctionPieceCount"];
        self.refuse(
            ending.is_some(),
            &keys,
            &format!("the start position is already over: {}", ending.unwrap_or_default()),
        )
    }
}

/// The variant of some settings. Equal rules give the same variant, so reading them again costs no memory.
pub(super) fn variant(name: &str, settings: &Settings) -> Result<&'static Variant, Problem> {
    static KEPT: Mutex<BTreeMap<&'static str, &'static Variant>> = Mutex::new(BTreeMap::new());
    let reader = Reader(settings);
    let rules = reader.definition(name);
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let variant = match kept.get(rules.as_str()) {
        Some(variant) => variant,
        None if kept.len() >= MAX_KEPT => return Err((None, format!("one process can read {MAX_KEPT} rule sets"))),
        None => {
            let rules = &*rules.leak();
            *kept.entry(rules).or_insert(Box::leak(reader.variant(name.to_owned().leak(), rules).into()))
        }
    };

    drop(kept);
    reader.check_rules(variant).and_then(|()| reader.check_start(variant)).map(|()| variant)
}
