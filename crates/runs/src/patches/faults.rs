//! Which patches are to blame for crashes and for losses on time. No patch passes with either against it.

use assay_harness::plan::PairTally;

use super::design::Set;

/// Losses on time happen on any busy machine. A patch's count when they exceed the other side's by so many standard
/// deviations, which chance does less than once in a hundred times.
const TIME_LOSS_DEVIATIONS: f64 = 2.5;

/// Whether the first player loses on time clearly more often than the second.
pub(super) fn loses_on_time(tally: &PairTally) -> bool {
    let [ours, theirs] = tally.time_losses().map(|games| games as f64);
    ours - theirs > TIME_LOSS_DEVIATIONS * (ours + theirs).sqrt()
}

/// The builds that have crashed, hung or moved illegally.
#[derive(Default)]
pub(super) struct Crashes(Vec<Set>);

impl Crashes {
    pub(super) fn note(&mut self, build: Set) {
        if !self.0.contains(&build) {
            self.0.push(build);
        }
    }

    pub(super) fn has(&self, build: Set) -> bool {
        self.0.contains(&build)
    }

    /// The patches whose own builds have crashed.
    pub(super) fn culprits(&self) -> Set {
        self.0.iter().filter(|build| build.len() == 1).flat_map(|build| build.iter()).collect()
    }

    /// The patches that may be behind the crashes that no culprit explains: those that all these builds have, or else
    /// all that any has.
    pub(super) fn suspects(&self) -> Set {
        let culprits = self.culprits();
        let unexplained =
            Vec::from_iter(self.0.iter().filter(|build| build.len() > 1 && build.without(culprits) == **build));

        let in_any = Set::from_iter(unexplained.iter().flat_map(|build| build.iter()));
        let in_all = Set::from_iter(in_any.iter().filter(|&patch| unexplained.iter().all(|build| build.has(patch))));
        if in_all.is_empty() { in_any } else { in_all }
    }
}

#[test]
fn a_crash_of_several_patches_falls_on_those_that_can_explain_it() {
    let mut crashes = Crashes::default();
    crashes.note(Set::from_iter([0, 1]));
    crashes.note(Set::from_iter([1, 2]));
    assert_eq!((crashes.culprits(), crashes.suspects()), (Set::BASE, Set::of(1)));

    crashes.note(Set::of(2));
    assert_eq!((crashes.culprits(), crashes.suspects()), (Set::of(2), Set::from_iter([0, 1])));
    crashes.note(Set::of(1));
    assert_eq!(crashes.suspects(), Set::BASE);
}
