//! Cutting games into jobs. They shrink towards the end, so that no machine waits long for a slower one.

/// A job should take no longer than this, since a machine that vanishes loses it; and no less than this, since it must log in.
const JOB_SECONDS: [f64; 2] = [2.0, 60.0];
/// Its most games, until some have been timed.
const FIRST_JOB: u64 = 8;
/// A job has what is left for each slot, divided by this. So a slot that is this much slower than the mean delays nobody.
const CAUTION: u64 = 3;
/// The longest jobs that a slot gets before the hosts are brought up to date, and those that were lost are tried again.
const JOBS_A_WAVE: u64 = 16;

/// The sizes of the jobs of one wave, which has some or all of so many games.
pub(super) fn cut(games: u64, slots: u64, seconds_a_game: Option<f64>) -> Vec<u64> {
    let within = |seconds: f64| seconds_a_game.map(|each| (seconds / each).clamp(1.0, 100_000.0) as u64);
    let most = within(JOB_SECONDS[1]).unwrap_or(FIRST_JOB);
    let least = within(JOB_SECONDS[0]).unwrap_or(2).min(games.div_ceil(slots));

    let mut left = games.min(if seconds_a_game.is_some() { JOBS_A_WAVE } else { 4 } * slots * most);
    let mut sizes = Vec::new();
    while left > 0 {
        let size = (left / (CAUTION * slots)).clamp(least, most).min(left);
        sizes.push(size);
        left -= size;
    }
    sizes
}

#[test]
fn fifty_unequal_machines_stay_busy() {
    const GAME_SECONDS: f64 = 20.0;
    const LOGIN_SECONDS: f64 = 1.0;
    const WAVE_SECONDS: f64 = 5.0;
    let mut rng = assay_common::Rng::new(1);
    // From 2 to 16 cores each, and the slowest takes four times as long as the fastest.
    let machines = Vec::from_iter((0..50).map(|_| (2 << rng.below(4), 4f64.powf(rng.unit()) / 2.0)));
    let paces = Vec::from_iter(machines.iter().flat_map(|&(cores, pace)| vec![pace; cores]));

    let mut busy_share = |round: u64| {
        let (mut left, mut clock, mut busy) = (round, 0.0, 0.0);
        while left > 0 {
            let mut free_at = vec![clock + WAVE_SECONDS; paces.len()];
            for size in cut(left, paces.len() as u64, Some(GAME_SECONDS)) {
                let slot = (0..paces.len()).min_by(|&a, &b| free_at[a].total_cmp(&free_at[b])).unwrap();
                let seconds = (0..size).map(|_| paces[slot] * GAME_SECONDS * (0.5 + rng.unit())).sum::<f64>();
                free_at[slot] += LOGIN_SECONDS + seconds;
                busy += seconds;
                left -= size;
            }
            clock = free_at.into_iter().fold(0.0, f64::max);
        }
        busy / (clock * paces.len() as f64)
    };

    let shares = [4, 10, 40].map(|games_a_core| busy_share(games_a_core * paces.len() as u64));
    println!("{} cores are busy for {shares:.2?} of the time", paces.len());
    assert!(shares[0] > 0.5 && shares[1] > 0.7 && shares[2] > 0.88, "{shares:?}");
}
