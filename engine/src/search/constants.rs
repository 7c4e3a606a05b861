//! The numbers of the search. Each is a `Tune_<name>` option with its range, and so a parameter for `assay optimize`.

use assay_rules::Color;
use assay_rules::board::{Board, Geometry};

/// One row of the table.
pub(crate) struct Constant {
    pub(crate) name: &'static str,
    pub(crate) default: i32,
    pub(crate) range: std::ops::RangeInclusive<i32>,
    pub(crate) field: fn(&mut Constants) -> &mut i32,
}

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident = $default:literal in $range:expr;)*) => {
        pub(crate) struct Constants {
            $($(#[$doc])* pub(super) $name: i32,)*
            /// Hundredths of a ply of reduction, by depth and move count.
            pub(super) reductions: [[i16; 64]; 64],
        }

        pub(crate) const CONSTANTS: &[Constant] = &[$(
            Constant { name: stringify!($name), default: $default, range: $range, field: |all| &mut all.$name }
        ),*];

        impl Default for Constants {
            fn default() -> Constants {
                let mut constants = Constants { $($name: $default,)* reductions: [[0; 64]; 64] };
                constants.derive();
                constants
            }
        }
    };
}

constants! {
    expected_moves = 20 in 4..=60;
    aspiration_window = 20 in 1..=500;
    reverse_futility_depth = 8 in 0..=16;
    reverse_futility_per_ply = 75 in 0..=500;
    razor_depth = 3 in 0..=8;
    razor_per_ply = 250 in 0..=1000;
    probcut_margin = 180 in 20..=1000;
    null_move_depth = 3 in 1..=12;
    null_move_reduction = 4 in 1..=10;
    null_move_eval_per_ply = 200 in 10..=1000;
    /// The quiet moves that are tried at any depth, beside its square.
    late_move_base = 3 in 1..=40;
    futility_depth = 7 in 0..=16;
    futility_base = 100 in 0..=600;
    futility_per_ply = 90 in 0..=500;
    exchange_depth = 8 in 0..=16;
    quiet_loss_per_ply = 50 in 0..=500;
    capture_loss_per_ply = 100 in 0..=500;
    /// Nearer the horizon, the policy head costs more time than its order saves.
    policy_depth = 2 in 1..=12;
    singular_depth = 7 in 4..=16;
    singular_margin_per_ply = 2 in 1..=30;
    /// From this depth on, a node that the table has no move for is searched a ply less.
    unknown_node_depth = 4 in 2..=16;
    /// In hundredths, as is the divisor of the product of the logarithms of depth and move count.
    reduction_base = 80 in 0..=400;
    reduction_divisor = 230 in 50..=800;
    history_per_reduced_ply = 8192 in 1000..=32_000;
    max_history_bonus = 2000 in 100..=8000;
    history_bonus_per_ply = 220 in 10..=1000;
    /// How much a capture past the horizon may bring beyond its victim.
    delta_margin = 200 in -200..=1000;
    /// Where checks are counted: how many plies past the horizon they are tried, and what one may lose in an exchange.
    check_plies = 3 in 0..=6;
    check_price = 600 in 0..=1000;
    /// How far the features that need attack maps are trusted to move an evaluation.
    lazy_margin = 350 in 0..=1500;

    // The numbers of `SearchParameters`, for each kind of rules.
    drops_margins = 30 in 5..=800;
    drops_late_moves = 155 in 25..=800;
    drops_reduction = 180 in -200..=400;
    drops_expected_moves = 14 in 4..=60;
    checks_margins = 30 in 5..=800;
    checks_late_moves = 165 in 25..=800;
    checks_reduction = 80 in -200..=400;
    checks_expected_moves = 12 in 4..=60;
    explosions_margins = 30 in 5..=800;
    explosions_late_moves = 200 in 25..=800;
    explosions_reduction = 0 in -200..=400;
    explosions_expected_moves = 12 in 4..=60;
    race_margins = 30 in 5..=800;
    race_late_moves = 200 in 25..=800;
    race_reduction = 0 in -200..=400;
    race_expected_moves = 10 in 4..=60;
    gifts_margins = 30 in 5..=800;
    gifts_late_moves = 240 in 25..=800;
    gifts_reduction = 0 in -200..=400;
    gifts_expected_moves = 10 in 4..=60;
    vital_margins = 40 in 5..=800;
    vital_late_moves = 170 in 25..=800;
    vital_reduction = 0 in -200..=400;
    vital_expected_moves = 13 in 4..=60;
    horde_margins = 60 in 5..=800;
    horde_late_moves = 140 in 25..=800;
    horde_reduction = 0 in -200..=400;
    horde_expected_moves = 20 in 4..=60;

    // For any other rules, where a network plays. Its scores are nearer to the search's than those of weights.
    network_margins = 45 in 5..=800;
    network_late_moves = 155 in 25..=800;
    network_reduction = 90 in -200..=400;
}

/// How a kind of rules is pruned, against standard chess with weights.
#[derive(Clone, Copy)]
pub(super) struct SearchParameters {
    /// In percent.
    margins: i32,
    /// In percent.
    late_moves: i32,
    /// Hundredths of a ply more.
    pub(super) reduction: i32,
    /// Among how many moves a clock is shared. The sooner games are decided, the fewer.
    pub(super) expected_moves: u32,
    /// Whether a threat may be a quiet move, which the horizon would not see.
    pub(super) has_quiet_threats: bool,
}

impl SearchParameters {
    #[inline(always)]
    pub(super) fn margin(self, in_chess: i32) -> i32 {
        in_chess * self.margins / 100
    }

    #[inline(always)]
    pub(super) fn late_moves(self, in_chess: i32) -> i32 {
        in_chess * self.late_moves / 100
    }
}

impl Constants {
    pub(crate) fn set(&mut self, constant: &Constant, value: i32) {
        if std::mem::replace((constant.field)(self), value) != value {
            self.derive();
        }
    }

    /// Rules of several kinds have the parameters of the first.
    pub(super) fn parameters<G: Geometry>(&self, position: &Board<G>, has_network: bool) -> SearchParameters {
        let variant = position.variant();
        let [margins, late_moves, reduction, moves] = if variant.pieces_are_a_burden() {
            [self.gifts_margins, self.gifts_late_moves, self.gifts_reduction, self.gifts_expected_moves]
        } else if variant.captures_go_to_hand() {
            [self.drops_margins, self.drops_late_moves, self.drops_reduction, self.drops_expected_moves]
        } else if variant.checks_to_win().is_some() {
            [self.checks_margins, self.checks_late_moves, self.checks_reduction, self.checks_expected_moves]
        } else if variant.has_explosions() {
            [
                self.explosions_margins,
                self.explosions_late_moves,
                self.explosions_reduction,
                self.explosions_expected_moves,
            ]
        } else if variant.is_race() {
            [self.race_margins, self.race_late_moves, self.race_reduction, self.race_expected_moves]
        } else if variant.has_vital_pieces() {
            [self.vital_margins, self.vital_late_moves, self.vital_reduction, self.vital_expected_moves]
        } else if position.king(Color::White).is_some() != position.king(Color::Black).is_some() {
            [self.horde_margins, self.horde_late_moves, self.horde_reduction, self.horde_expected_moves]
        } else if has_network {
            [self.network_margins, self.network_late_moves, self.network_reduction, self.expected_moves]
        } else {
            [100, 100, 0, self.expected_moves]
        };

        let has_quiet_threats = variant.pieces_are_a_burden()
            || variant.captures_go_to_hand()
            || (variant.has_drops() && position.has_pieces_in_hand())
            || variant.checks_to_win().is_some()
            || variant.has_explosions()
            || variant.is_race();
        SearchParameters { margins, late_moves, reduction, expected_moves: moves as u32, has_quiet_threats }
    }

    fn derive(&mut self) {
        let logs: [f64; 64] = std::array::from_fn(|number| (number.max(1) as f64).ln());
        let base = f64::from(self.reduction_base) / 100.0;
        let divisor = f64::from(self.reduction_divisor) / 100.0;
        self.reductions = logs.map(|depth| logs.map(|count| (100.0 * (base + depth * count / divisor)) as i16));
    }
}
