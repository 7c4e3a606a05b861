//! Fitting names into a chart, whose drawing knows no fonts.

const MOST_LINES: usize = 4;
/// In pixels: about how wide a column of a label is, and how wide it can be in capitals.
const USUAL_COLUMN: f64 = 7.0;
const WIDE_COLUMN: f64 = 8.5;

fn cut(label: &str, columns: usize) -> String {
    if textwrap::core::display_width(label) <= columns {
        return label.into();
    }

    let mut kept = String::from("…");
    for c in label.chars() {
        if textwrap::core::display_width(&format!("{kept}{c}")) > columns {
            break;
        }
        kept.insert(kept.len() - '…'.len_utf8(), c);
    }
    kept
}

/// A label on one line.
pub(crate) fn shortened(label: &str, width: f64) -> String {
    cut(label, (width / USUAL_COLUMN) as usize)
}

/// A label in lines. Only what overflows the last line is cut.
pub(crate) fn wrapped(label: &str, width: f64) -> Vec<String> {
    let columns = (width / WIDE_COLUMN) as usize;
    let mut lines = Vec::from_iter(textwrap::wrap(label, columns).into_iter().map(String::from));
    if lines.len() > MOST_LINES {
        let rest = lines.split_off(MOST_LINES - 1).join(" ");
        lines.push(cut(&rest, columns));
    }
    lines
}

#[test]
fn long_names_are_wrapped_and_only_endless_ones_are_cut() {
    assert_eq!(wrapped("aaaa, bbbb, cccc", 100.0), ["aaaa, bbbb,", "cccc"]);
    assert_eq!(wrapped(&"a".repeat(99), 36.0), ["aaaa", "aaaa", "aaaa", "aaa…"]);
    assert_eq!(shortened("将棋将棋将棋", 42.0), "将棋…");
}
