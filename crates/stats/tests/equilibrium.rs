//! Equilibria of games whose solutions are known.

use assay_stats::Equilibrium;

fn matrix<const N: usize>(rows: &[[i32; N]]) -> Vec<Vec<f64>> {
    rows.iter().map(|row| row.map(f64::from).into()).collect()
}

#[test]
fn textbook_games_have_their_known_solutions() {
    let third = 1.0 / 3.0;
    for (name, payoffs, mix, value) in [
        ("matching pennies", matrix(&[[1, -1], [-1, 1]]), vec![0.5, 0.5], 0.0),
        ("rock, paper, scissors", matrix(&[[0, -1, 1], [1, 0, -1], [-1, 1, 0]]), vec![third; 3], 0.0),
        (
            "with a well",
            matrix(&[[0, -1, 1, -1], [1, 0, -1, 1], [-1, 1, 0, -1], [1, -1, 1, 0]]),
            vec![0.0, third, third, third],
            0.0,
        ),
        ("odd or even", matrix(&[[-2, 3], [3, -4]]), vec![7.0 / 12.0, 5.0 / 12.0], 1.0 / 12.0),
        ("a saddle point", matrix(&[[4, 1, -3], [3, 2, 5], [0, 1, 6]]), vec![0.0, 1.0, 0.0], 2.0),
    ] {
        let found = Equilibrium::of(&payoffs).unwrap();
        let error = found.mix.iter().zip(mix).map(|(a, b)| (a - b).abs()).sum::<f64>() + (found.value - value).abs();
        assert!(error < 1e-6, "{name}: {found:?}");
    }

    assert!(Equilibrium::of(&[]).is_err() && Equilibrium::of(&[vec![f64::NAN]]).is_err());
}

#[test]
fn neither_side_has_a_better_reply_in_random_games() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let rows = rng.usize(1..50);
        let columns = rng.usize(1..50);
        // Few different payoffs make the ties that trouble a simplex method.
        let payoffs: Vec<Vec<f64>> =
            (0..rows).map(|_| (0..columns).map(|_| f64::from(rng.u8(..9)) / 8.0).collect()).collect();
        let mirrored: Vec<Vec<f64>> =
            (0..columns).map(|column| payoffs.iter().map(|row| -row[column]).collect()).collect();
        let [ours, theirs] = [&payoffs, &mirrored].map(|game| Equilibrium::of(game).unwrap());
        let gap = ours.worst_case(&payoffs) + theirs.worst_case(&mirrored);
        assert!(gap.abs() < 1e-6 && (ours.value + theirs.value).abs() < 1e-6, "{payoffs:?}");
    }
}

#[test]
fn doubt_grows_with_the_errors() {
    let scores = vec![vec![0.5, 0.2, 0.8], vec![0.8, 0.5, 0.2], vec![0.2, 0.8, 0.5]];
    let mut rng = fastrand::Rng::with_seed(1);
    let solved = Equilibrium::of(&scores).unwrap();
    let [none, some] =
        [0.0, 0.06].map(|error| solved.doubt(&scores, &vec![vec![error; 3]; 3], 400, || rng.f64()).unwrap());
    assert!(none.exploitability[1] < 1e-9 && none.weights[0][1] - none.weights[0][0] < 1e-9);

    // The reply's gain is the largest of three errors, each with a standard deviation of 0.06 * sqrt(2) / 3.
    assert!(
        (0.055..0.08).contains(&some.exploitability[1]) && some.weights[0][0] < 0.3 && some.weights[0][1] > 0.36,
        "{some:?}"
    );
}
