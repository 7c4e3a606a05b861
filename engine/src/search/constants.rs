//! The numbers of the search. Each is a `Tune_<name>` option with its range, and so a parameter for `assay optimize`.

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
            /// Plies of reduction by depth and move count.
            pub(super) reductions: [[u8; 64]; 64],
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
    aspiration_window = 20 in 1..=500;
    reverse_futility_depth = 8 in 0..=16;
    reverse_futility_per_ply = 75 in 0..=500;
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
    check_plies = 1 in 0..=4;
    check_price = 0 in 0..=1000;
    /// How far the features that need attack maps are trusted to move an evaluation.
    lazy_margin = 350 in 0..=1500;
}

impl Constants {
    pub(crate) fn set(&mut self, constant: &Constant, value: i32) {
        if std::mem::replace((constant.field)(self), value) != value {
            self.derive();
        }
    }

    fn derive(&mut self) {
        let logs: [f64; 64] = std::array::from_fn(|number| (number.max(1) as f64).ln());
        let base = f64::from(self.reduction_base) / 100.0;
        let divisor = f64::from(self.reduction_divisor) / 100.0;
        self.reductions = logs.map(|depth| logs.map(|count| (base + depth * count / divisor) as u8));
    }
}
