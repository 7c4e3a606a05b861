//! `assay ordo`, against the figures that Ordo 1.2.6 gives for the same games.

use crate::sandbox::{Sandbox, assert_has, succeeds};

/// White, Black, and White's wins, draws and losses.
const RESULTS: [(&str, &str, [usize; 3]); 8] = [
    ("Ann 1.0", "Bo", [12, 9, 4]),
    ("Bo", "Ann 1.0", [6, 11, 8]),
    ("Bo", "Cé, C", [10, 5, 5]),
    ("Cé, C", "Di", [9, 8, 3]),
    ("Di", "Ann 1.0", [2, 6, 12]),
    ("Di", "Bo", [5, 5, 5]),
    ("Top", "Bo", [3, 0, 0]),
    ("Di", "=Low", [2, 0, 0]),
];

fn with_games() -> Sandbox {
    let mut games = String::new();
    for (white, black, counts) in RESULTS {
        for (result, count) in ["1-0", "1/2-1/2", "0-1"].into_iter().zip(counts) {
            games += &format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{result}\n\n")
                .repeat(count);
        }
    }

    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", games);
    sandbox.write("fixed.csv", b"\"Ann 1.0\",2500\r\n\r\n\"C\xe9, C\", 2350\r\n");
    sandbox.write("loose.csv", "\u{feff}\"Ann 1.0\",2500,30\n\"Di\",2400,50\n");
    sandbox.write("related.csv", "\"Bo\", \"Di\", 10, 20\n");
    sandbox.write("names.csv", "Bee,Bo,Di\n");
    sandbox
}

/// The ratings of a list, from the top.
fn ratings(sandbox: &Sandbox, flags: &str) -> Vec<f64> {
    let table = succeeds(&mut sandbox.peer(&format!("ordo -q -p games.pgn -U 1 -N2 {flags}")));
    table.lines().filter_map(|line| line.trim().parse().ok()).collect()
}

#[test]
fn ratings_are_ordos() {
    let sandbox = with_games();
    for (flags, expected) in [
        ("", &[2680.82, 2391.01, 2312.81, 2275.61, 2220.57, 1928.80][..]),
        ("-a 0 -A Bo -W -D", &[307.54, 89.08, 0.00, -41.21, -101.34, -327.68]),
        ("-m fixed.csv -w 30 -M", &[2744.92, 2500.00, 2406.91, 2350.00, 2305.19, 2043.43]),
        ("-y loose.csv -d 35", &[2792.40, 2510.89, 2442.43, 2414.98, 2369.74, 2102.12]),
        ("-r related.csv -W -D", &[2592.32, 2388.52, 2279.83, 2276.50, 2255.14, 2024.06]),
        ("-w 20 -u 10 -d 40 -k 5", &[2645.54, 2396.59, 2313.12, 2273.92, 2216.37, 1964.73]),
        ("-X -z 100", &[2489.09, 2372.74, 2306.91, 2282.85, 2237.50, 2093.06]),
        ("-Y names.csv -t 30", &[2365.75, 2271.51, 2262.74]),
    ] {
        let found = ratings(&sandbox, flags);
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.1),
            "{flags}: {found:?}"
        );
    }
}

#[test]
fn tables_and_matrices_have_ordos_shapes() {
    let sandbox = with_games();
    let table =
        sandbox.run("ordo -q -a 0 -A Bo -s 2000 -J -c list.csv -e errors.csv -C better.csv -j each.txt games.pgn");
    assert_has(&table, "\n   # PLAYER     :  RATING  ERROR  POINTS  PLAYED   (%)  CFS(%)\n   1 Top      > : ");
    assert_has(&table, " > :   368.0   ----     3.0       3   100     ---\n");
    assert_has(&table, "   3 Bo         :     0.0   ----    ");
    assert_has(&sandbox.read("list.csv"), ",\"'=Low\",");
    assert_has(&sandbox.read("each.txt"), "   Bo             :     50 ( 20, 20, 10),  60.0 :   +");
    assert!(sandbox.read("better.csv").starts_with("\"N\",\"NAME\",0,1,2,3,4,5\n0,\"                  Top\",,"));

    let error: f64 = sandbox.read("errors.csv").lines().nth(3).unwrap().rsplit(',').next().unwrap().parse().unwrap();
    assert!((error / 65.4 - 1.0).abs() < 0.07, "{error}");
}

#[test]
fn what_cannot_be_rated_is_refused() {
    let sandbox = with_games();
    sandbox.write("apart.pgn", "[White \"x\"]\n[Black \"y\"]\n\n1/2-1/2\n");
    sandbox.write("bad.csv", "\"Bo\",2300\n\"Di\",high\n");
    sandbox.write("sheet.csv", "Bee;Bo;Di\n");
    for (flags, message) in [
        ("-Y sheet.csv", "sheet.csv: line 1: expected names with commas"),
        ("apart.pgn", "-g FILE lists the groups"),
        ("-m bad.csv", "bad.csv: line 2: 'high' is not a number"),
        ("-A Bob", "did you mean 'Bo'"),
        ("-c games.pgn", "it is an input"),
        ("-E", "-E (--elostat) is not supported"),
        ("-s 99999999", "-s can be at most"),
    ] {
        sandbox.refuses(&format!("ordo -p games.pgn {flags}"), message);
    }

    assert_eq!(sandbox.peer("ordo -F 20 games.pgn").output().unwrap().status.code(), Some(1));
    sandbox.run("ordo -g groups.txt games.pgn apart.pgn");
    assert_has(&sandbox.read("groups.txt"), "Group 2\n | x\n | y\n");
    assert_eq!(ratings(&sandbox, "-G apart.pgn").len(), 8);
}
