//! Sets of patches, and the mirrored design that chooses which sets meet.

/// Sixteen patches need 32 builds at a time.
pub(super) const MAX_PATCHES: usize = 16;

/// Patches by their places in the test. The empty set is the base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Set(u32);

impl FromIterator<usize> for Set {
    fn from_iter<I: IntoIterator<Item = usize>>(patches: I) -> Set {
        Set(patches.into_iter().fold(0, |bits, patch| bits | 1 << patch))
    }
}

impl Set {
    pub(super) const BASE: Set = Set(0);

    pub(super) fn of(patch: usize) -> Set {
        Set(1 << patch)
    }

    pub(super) fn has(self, patch: usize) -> bool {
        self.0 >> patch & 1 == 1
    }

    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(super) fn is_empty(self) -> bool {
        self == Set::BASE
    }

    pub(super) fn with(self, other: Set) -> Set {
        Set(self.0 | other.0)
    }

    pub(super) fn without(self, other: Set) -> Set {
        Set(self.0 & !other.0)
    }

    pub(super) fn iter(self) -> impl Iterator<Item = usize> {
        (0..MAX_PATCHES).filter(move |&patch| self.has(patch))
    }

    /// The rows of Sylvester's Hadamard matrix, with a column for each patch. Each row's set plays the rest of the
    /// patches, so every game tells of every patch. Over all rows, each patch is as often with any other as against
    /// it, and what two patches do only together cancels.
    pub(super) fn design(self) -> Vec<[Set; 2]> {
        let meeting = |row: usize| {
            let columns = self.iter().enumerate().filter(|(column, _)| (row & column).count_ones().is_multiple_of(2));
            let first = Set::from_iter(columns.map(|(_, patch)| patch));
            [first, self.without(first)]
        };
        (0..self.len().next_power_of_two()).map(meeting).collect()
    }
}

#[test]
fn every_two_patches_are_as_often_together_as_apart() {
    for count in 2..=MAX_PATCHES {
        let design = Set::from_iter(0..count).design();
        for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let together = design.iter().filter(|[first, _]| first.has(a) == first.has(b)).count();
            assert_eq!(2 * together, design.len(), "{a} and {b} of {count}");
        }
    }

    assert_eq!(Set::from_iter(0..8).design().len(), 8);
    assert_eq!(Set::of(3).design(), [[Set::of(3), Set::BASE]]);
}
