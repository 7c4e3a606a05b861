//! The search techniques. Each is a `Search_<name>` option, and so a factor that the lab can measure.

use assay_rules::Variant;

/// One row of the table.
pub(crate) struct Row {
    pub(crate) technique: Technique,
    pub(crate) name: &'static str,
    /// Whether the rules leave the technique's assumptions standing.
    is_sound: fn(&Variant) -> bool,
    /// Whether it can make the search miss a mate within its depth.
    prunes: bool,
}

macro_rules! techniques {
    ($($technique:ident, $name:literal, $is_sound:expr, $prunes:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Technique { $($technique),* }

        pub(crate) const TECHNIQUES: &[Row] =
            &[$(Row { technique: Technique::$technique, name: $name, is_sound: $is_sound, prunes: $prunes }),*];
    };
}

const EXACT: bool = false;
const PRUNES: bool = true;

techniques! {
    IterativeDeepening, "iterative_deepening",  always,            EXACT;
    Aspiration,         "aspiration",           always,            EXACT;
    Pvs,                "pvs",                  always,            EXACT;
    Table,              "transposition_table",  always,            EXACT;
    Quiescence,         "quiescence",           always,            EXACT;
    CheckExtension,     "check_extension",      always,            EXACT;
    CountedChecks,      "counted_checks",       counts_checks,     EXACT;
    ForcedExtension,    "forced_extension",     forces_gifts,      EXACT;
    VitalPieces,        "vital_pieces",         Variant::has_vital_pieces, PRUNES;
    SingularExtension,  "singular_extension",   always,            PRUNES;
    NullMove,           "null_move",            knows_quiet_moves, PRUNES;
    ProbCut,            "probcut",              captures_gain,     PRUNES;
    Razoring,           "razoring",             captures_gain,     PRUNES;
    LateMoveReductions, "late_move_reductions", always,            PRUNES;
    LateMovePruning,    "late_move_pruning",    knows_quiet_moves, PRUNES;
    Futility,           "futility",             knows_quiet_moves, PRUNES;
    ReverseFutility,    "reverse_futility",     knows_quiet_moves, PRUNES;
    ExchangePruning,    "see_pruning",          captures_gain,     PRUNES;
    MvvLva,             "mvv_lva",              always,            EXACT;
    Killers,            "killers",              always,            EXACT;
    History,            "history",              always,            EXACT;
    Policy,             "policy",               always,            EXACT;
    Correction,         "eval_correction",      always,            EXACT;
    EvalCache,          "eval_cache",           always,            EXACT;
    Endings,            "endings",              Variant::is_won_by_mate_alone, EXACT;
    Rows,               "rows",                 Variant::is_won_by_rows, EXACT;
    LazyEval,           "lazy_eval",            material_decides,  EXACT;
}

/// These follow forcing moves past the horizon, and so are switched off with quiescence.
const FORCING: [Technique; 3] = [Technique::CountedChecks, Technique::ForcedExtension, Technique::VitalPieces];

fn always(_: &Variant) -> bool {
    true
}

fn counts_checks(variant: &Variant) -> bool {
    variant.checks_to_win().is_some()
}

/// Whether a side can make the other take its pieces, and wins by that.
pub(super) fn forces_gifts(variant: &Variant) -> bool {
    variant.captures_are_forced() && variant.pieces_are_a_burden()
}

/// Whether the quiet moves that start a forced line can be told from the rest, and so be kept from pruning.
fn knows_quiet_moves(variant: &Variant) -> bool {
    forces_gifts(variant) || (!variant.captures_are_forced() && !variant.pieces_are_a_burden())
}

fn captures_gain(variant: &Variant) -> bool {
    !variant.pieces_are_a_burden() && !variant.captures_are_forced() && !variant.has_vital_pieces()
}

/// Whether the pieces alone come near the whole evaluation.
fn material_decides(variant: &Variant) -> bool {
    captures_gain(variant) && !variant.has_goal() && !variant.is_won_by_rows() && variant.checks_to_win().is_none()
}

/// The techniques in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Techniques(u32);

impl Techniques {
    /// The sound techniques that are not switched off.
    pub(crate) fn choose(variant: &Variant, switched_off: &[bool], find_every_mate: bool) -> Techniques {
        let on = TECHNIQUES
            .iter()
            .zip(switched_off)
            .filter(|&(row, &is_off)| !is_off && (row.is_sound)(variant) && !(row.prunes && find_every_mate));
        let chosen = Techniques(on.fold(0, |bits, (row, _)| bits | 1 << row.technique as u32));
        if chosen.has(Technique::Quiescence) { chosen } else { chosen.without(&FORCING) }
    }

    fn without(self, techniques: &[Technique]) -> Techniques {
        Techniques(techniques.iter().fold(self.0, |bits, &technique| bits & !(1 << technique as u32)))
    }

    #[inline(always)]
    pub(crate) fn has(self, technique: Technique) -> bool {
        self.0 >> technique as u32 & 1 != 0
    }
}
