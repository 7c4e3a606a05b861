//! Positions in EPD.

/// The FEN in a line of EPD: four fields, any counters after them, or else those of the `hmvc` and `fmvn` operations.
pub fn fen_of_epd(line: &str) -> String {
    let words: Vec<&str> =
        line.split(|c: char| c.is_whitespace() || c == ';').filter(|word| !word.is_empty()).collect();
    let words = &words[usize::from(words.first() == Some(&"sfen"))..];
    let is_counter = |word: &&&str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'+');
    let mut fields = words[..words.len().min(4 + words.iter().skip(4).take_while(is_counter).count())].to_vec();
    let operand = |name: &str| words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
    // Without castling, a FEN may have its counters right after the side to move. SFEN has one after its hands.
    let has_counters = fields.iter().skip(2).take(2).any(|field| is_counter(&field));
    if fields.iter().skip(4).all(|field| field.contains('+')) && fields.len() >= 4 && !has_counters {
        fields.extend([operand("hmvc").unwrap_or("0"), operand("fmvn").unwrap_or("1")]);
    }
    fields.join(" ")
}

#[test]
fn epd_keeps_en_passant_and_counters() {
    let board = "4k3/8/8/2pP4/8/8/8/4K3 w - c6";
    for (operations, counters) in [
        ("", "0 1"),
        (" bm dxc6; id \"7 8\";", "0 1"),
        (" hmvc 3; fmvn 35;", "3 35"),
        (" 2 9; c0 1", "2 9"),
        (" 2+3", "2+3 0 1"),
    ] {
        assert_eq!(fen_of_epd(&format!("{board}{operations}")), format!("{board} {counters}"));
    }
    assert_eq!(fen_of_epd("sfen 4k4/9/9/9/9/9/9/9/4K4 b 2Pg 31"), "4k4/9/9/9/9/9/9/9/4K4 b 2Pg 31");
}
