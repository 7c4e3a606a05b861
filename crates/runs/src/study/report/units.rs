//! A study's figures in writing.

use assay_stats::Mean;

use crate::study::Unit;

/// The figure as it is drawn: a share is in percent.
pub(crate) fn scaled(unit: Unit, mean: Mean) -> Mean {
    let scale = if unit == Unit::Share { 100.0 } else { 1.0 };
    Mean { value: scale * mean.value, low: scale * mean.low, high: scale * mean.high }
}

fn digits(unit: Unit, value: f64) -> String {
    let decimals = match unit {
        Unit::Share => 1,
        Unit::Amount(decimals) => decimals,
        Unit::Elo => 0,
    };
    let step = 10f64.powi(decimals as i32);
    format!("{:.decimals$}", (value * step).round() / step + 0.0)
}

/// As in `53.1%`.
pub(crate) fn value(unit: Unit, mean: Mean) -> String {
    digits(unit, scaled(unit, mean).value) + if unit == Unit::Share { "%" } else { "" }
}

/// As in `53.1% (49.0 to 57.2)`.
pub(crate) fn with_interval(unit: Unit, mean: Mean) -> String {
    let Mean { low, high, .. } = scaled(unit, mean);
    format!("{} ({} to {})", value(unit, mean), digits(unit, low), digits(unit, high))
}

/// As in `+3.1 points (-1.0 to 7.2)`.
pub(crate) fn difference(unit: Unit, mean: Mean) -> String {
    let Mean { value, low, high } = scaled(unit, mean);
    let sign = if value > 0.0 { "+" } else { "" };
    let noun = if unit == Unit::Share { " points" } else { "" };
    format!("{sign}{}{noun} ({} to {})", digits(unit, value), digits(unit, low), digits(unit, high))
}

/// The unit of a piece's value.
pub(crate) const PAWNS: Unit = Unit::Amount(2);
