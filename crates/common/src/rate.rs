//! How fast a count grows.

use std::time::Instant;

/// It is measured from the first count, or from the last one that fell: then another job of the same name has begun.
#[derive(Default)]
pub struct Rate {
    first: Option<(Instant, u64)>,
    latest: u64,
}

impl Rate {
    /// What has been done in a second; `None` until the count has grown.
    pub fn update(&mut self, now: Instant, done: u64) -> Option<f64> {
        if done < std::mem::replace(&mut self.latest, done) {
            self.first = None;
        }

        let (since, before) = *self.first.get_or_insert((now, done));
        (done > before).then(|| (done - before) as f64 / (now - since).as_secs_f64().max(1e-3))
    }
}

#[test]
fn a_count_that_starts_again_is_measured_anew() {
    let start = Instant::now();
    let mut rate = Rate::default();
    let counts = [(0, 100), (10, 120), (100, 0), (110, 30)];
    let rates = counts.map(|(seconds, done)| rate.update(start + std::time::Duration::from_secs(seconds), done));
    assert_eq!(rates, [None, Some(2.0), None, Some(3.0)]);
}
