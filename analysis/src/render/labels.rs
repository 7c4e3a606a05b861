//! Fitting names into a chart, whose drawing knows no fonts.

const MOST_LINES: usize = 4;

/// At least as wide as a character is in the usual fonts, at 14 pixels.
fn char_width(c: char) -> u32 {
    match c {
        'i' | 'j' | 'l' | ' ' | '.' | ',' => 5,
        'f' | 'r' | 't' => 6,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 14,
        'A'..='Z' => 11,
        _ if c.is_ascii() => 9,
        _ => 14,
    }
}

/// The longest start of a label that fits, and has at least one character.
fn fitting(label: &str, width: u32) -> &str {
    let mut used = 0;
    let overflow = label.char_indices().find(|&(place, c)| {
        used += char_width(c);
        used > width && place > 0
    });
    overflow.map_or(label, |(place, _)| &label[..place])
}

/// A label in lines, broken after spaces where it has any. Only what overflows the last line is cut.
pub(super) fn wrapped(mut label: &str, width: u32) -> Vec<String> {
    let mut lines = Vec::new();
    while fitting(label, width) != label {
        if lines.len() + 1 == MOST_LINES {
            lines.push(format!("{}…", fitting(label, width - char_width('…'))));
            return lines;
        }

        let most = fitting(label, width);
        let end = most.rfind(' ').filter(|&space| 2 * space > most.len()).map_or(most.len(), |space| space + 1);
        lines.push(label[..end].trim_end().into());
        label = &label[end..];
    }

    lines.push(label.into());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_are_wrapped_and_only_endless_ones_are_cut() {
        assert_eq!(wrapped("1. short", 440), ["1. short"]);
        assert_eq!(wrapped("aaaa, bbbb, cccc", 110), ["aaaa, bbbb,", "cccc"]);
        assert_eq!(wrapped("1. WWWWWW", 70), ["1. WWW", "WWW"]);
        assert_eq!(wrapped(&"a".repeat(99), 36), ["aaaa", "aaaa", "aaaa", "aa…"]);
    }
}
