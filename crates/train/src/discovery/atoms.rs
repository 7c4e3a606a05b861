//! The sets of squares that candidates are made of. They follow from a variant's pieces, zones, goals and pockets.

use assay_common::text;
use assay_rules::board::{Kind, PieceType};
use assay_rules::{Color, Role, Variant};

#[derive(Clone, Debug)]
pub(super) struct Atom {
    /// Its part of a feature's name.
    pub(super) name: String,
    /// A set; for a condition, a number that is 1 or 0; for a measure, any number.
    pub(super) expression: String,
    /// For a condition, what a sentence adds for it. It stands for all squares or none.
    pub(super) condition: Option<String>,
    /// A measure is a candidate only alone.
    pub(super) is_measure: bool,
    /// Whether a sentence can say "not" of it and still be understood.
    pub(super) is_negatable: bool,
}

#[derive(Default)]
struct Atoms(Vec<Atom>);

impl Atoms {
    fn set(&mut self, name: impl Into<String>, expression: impl Into<String>, is_negatable: bool) {
        self.0.push(Atom {
            name: name.into(),
            expression: expression.into(),
            condition: None,
            is_measure: false,
            is_negatable,
        });
    }

    fn condition(&mut self, name: String, expression: String, words: String) {
        self.0.push(Atom { name, expression, condition: Some(words), is_measure: false, is_negatable: false });
    }

    fn measure(&mut self, name: impl Into<String>, expression: impl Into<String>) {
        self.0.push(Atom {
            name: name.into(),
            expression: expression.into(),
            condition: None,
            is_measure: true,
            is_negatable: false,
        });
    }

    fn of_piece(&mut self, variant: &Variant, piece: &PieceType) {
        let noun = piece.noun.to_lowercase().replace([' ', '-'], "_");
        let is_anothers_key =
            variant.pieces().any(|other| other.kind != piece.kind && text::same_name(other.name, &noun));
        let name = if is_anothers_key { piece.name } else { &noun };
        let is_pawn_or_king = piece.like == Role::Pawn || piece.kind == Kind::KING;
        self.measure(format!("{noun}_moves"), format!("moves(own.{name})"));
        self.set(&noun, format!("own.{name}"), is_pawn_or_king);
        self.set(format!("enemy_{noun}"), format!("enemy.{name}"), is_pawn_or_king);
        self.set(format!("{noun}_attacks"), format!("attacks(own.{name})"), false);
        self.set(format!("enemy_{noun}_attacks"), format!("attacks(enemy.{name})"), is_pawn_or_king);

        if piece.kind != Kind::KING && has_king(variant) {
            self.measure(format!("{noun}_distance"), format!("distance(own.{name}, enemy.king)"));
            self.set(format!("{noun}_checks"), format!("reach({name}, enemy.king)"), false);
        }
        if piece.kind != Kind::KING && variant.has_pockets() {
            let words = format!("it has {} in hand", text::with_article(piece.noun));
            self.condition(format!("{noun}_in_hand"), format!("min(pocket(own.{name}), 1)"), words);
        }
    }

    fn of_pawns(&mut self, pawn: &str) {
        self.set("pawn_files", format!("files(own.{pawn})"), true);
        self.set("enemy_pawn_files", format!("files(enemy.{pawn})"), true);
        self.set("before_pawn", format!("forward(own.{pawn})"), false);
        self.set("behind_pawn", format!("backward(own.{pawn})"), false);
        self.set("beside_pawn", format!("beside(own.{pawn})"), false);
        self.set("facing_enemy_pawn", format!("backward(enemy.{pawn})"), true);
    }

    fn of_kings(&mut self) {
        self.set("at_king", "near(own.king, 1)", false);
        self.set("near_king", "near(own.king, 2)", true);
        self.set("at_enemy_king", "near(enemy.king, 1)", false);
        self.set("near_enemy_king", "near(enemy.king, 2)", false);
        self.set("around_enemy_king", "near(enemy.king, 3)", true);
        self.set("before_king", "ahead(own.king)", false);
        self.set("enemy_king_file", "files(enemy.king)", false);
    }

    fn of_zones(&mut self, variant: &Variant) {
        self.set("enemy_half", "enemy_half", false);
        self.set("own_half", "own_half", false);
        self.set("centre", "centre", false);
        self.set("wide_centre", "near(centre, 1)", false);
        self.set("edge", "edge", true);
        self.set("first_rank", "rank(1)", true);
        self.set("far_ranks", format!("rank(-{}..-1)", variant.shape().ranks.min(2)), false);

        if variant.promotion_bits(Color::White).count_ones() > u32::from(variant.shape().files) {
            self.set("promotion_zone", "promotion_zone", false);
        }
        if variant.has_goal() {
            self.set("goal", "goal", false);
            self.set("near_goal", "near(goal, 1)", false);
        }
    }
}

fn has_king(variant: &Variant) -> bool {
    variant.pieces().any(|piece| piece.kind == Kind::KING)
}

/// The simplest come first, so that they win ties.
pub(super) fn of(variant: &Variant) -> Vec<Atom> {
    let mut atoms = Atoms::default();
    atoms.set("piece", "own", true);
    atoms.set("enemy", "enemy", true);
    atoms.set("empty", "empty", true);
    atoms.set("attacks", "attacks(own)", true);
    atoms.set("enemy_attacks", "attacks(enemy)", true);
    atoms.set("double_attacks", "attacks2(own)", true);
    atoms.set("enemy_double_attacks", "attacks2(enemy)", true);

    atoms.measure("moves", "moves(own)");
    atoms.measure("attacked_value", "value(enemy & attacks(own))");
    atoms.measure("hanging_value", "value(own & attacks(enemy) & ~attacks(own))");

    for piece in variant.pieces().filter(|piece| piece.like != Role::Pawn || variant.has_pawns()) {
        atoms.of_piece(variant, piece);
    }
    if let Some(pawn) = variant.pieces().find(|piece| piece.like == Role::Pawn && variant.has_pawns()) {
        atoms.of_pawns(pawn.name);
    }
    if has_king(variant) {
        atoms.of_kings();
    }
    atoms.of_zones(variant);

    if variant.has_explosions() {
        atoms.set("beside_enemy_queen", "near(enemy.like_queen, 1)", false);
    }
    if variant.checks_to_win().is_some() {
        atoms.condition("after_check".into(), "min(checks_given, 1)".into(), "it has given a check".into());
    }
    atoms.condition("on_move".into(), "to_move".into(), "it is to move".into());
    atoms.0
}
