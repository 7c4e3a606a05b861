//! Which figures differ by more than chance: between variants, and between the weakest play and the strongest.

use assay_stats::{Mean, discoveries};

use super::results::DifferenceRow;
use crate::study::{FIGURES, Figure, Level, Unit, VariantFindings};

/// What is compared.
#[derive(Clone)]
pub(super) enum Matter {
    Figure(&'static Figure),
    /// The share of the games that end so.
    Ending(String),
}

impl Matter {
    pub(super) fn key(&self) -> &str {
        match self {
            Matter::Figure(figure) => figure.key,
            Matter::Ending(ending) => ending,
        }
    }

    pub(super) fn noun(&self) -> String {
        match self {
            Matter::Figure(figure) => figure.noun.into(),
            Matter::Ending(ending) => format!("the share of games that end in {ending}"),
        }
    }

    pub(super) fn unit(&self) -> Unit {
        match self {
            Matter::Figure(figure) => figure.unit,
            Matter::Ending(_) => Unit::Share,
        }
    }

    fn measure(&self, level: &Level) -> Option<Mean> {
        match self {
            Matter::Figure(figure) => (figure.measure)(level).ok(),
            Matter::Ending(ending) => level.ending_share(ending),
        }
    }
}

/// The places of a variant and of a strength.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub(super) variant: usize,
    pub(super) level: usize,
}

pub(super) struct Difference {
    pub(super) matter: Matter,
    pub(super) place: Place,
    pub(super) against: Place,
    pub(super) own: Mean,
    pub(super) other: Mean,
    pub(super) is_real: bool,
}

impl Difference {
    fn between(findings: &[VariantFindings], matter: Matter, place: Place, against: Place) -> Option<Difference> {
        let measure = |place: Place| matter.measure(&findings[place.variant].levels[place.level]);
        Some(Difference { own: measure(place)?, other: measure(against)?, matter, place, against, is_real: false })
    }

    pub(super) fn amount(&self) -> Mean {
        self.own.minus(self.other)
    }

    pub(super) fn is_higher(&self) -> bool {
        self.own.value > self.other.value
    }

    pub(super) fn row(&self, findings: &[VariantFindings]) -> DifferenceRow {
        let Mean { value, low, high } = self.amount();
        DifferenceRow {
            variant: findings[self.place.variant].label.clone(),
            against: findings[self.against.variant].label.clone(),
            strength: findings[self.place.variant].levels[self.place.level].strength.clone(),
            figure: self.matter.key().into(),
            difference: value,
            difference_low: low,
            difference_high: high,
            significant: self.is_real,
        }
    }
}

/// A family of differences, with those marked that stand under false-discovery control.
fn judged(mut family: Vec<Difference>) -> Vec<Difference> {
    let estimates = Vec::from_iter(family.iter().map(|difference| Some(difference.amount().against_zero())));
    for (difference, is_real) in family.iter_mut().zip(discoveries(&estimates)) {
        difference.is_real = is_real;
    }
    family
}

pub(super) struct Comparison {
    /// The variant that the others are held against: the parent, or else the first.
    pub(super) reference: usize,
    pub(super) differences: Vec<Difference>,
    /// Of fairness and decisiveness, from the weakest play to the strongest.
    pub(super) trends: Vec<Difference>,
}

impl Comparison {
    pub(super) fn of(findings: &[VariantFindings]) -> Comparison {
        let reference = findings.iter().position(|variant| variant.is_parent).unwrap_or(0);
        let strongest = findings[0].levels.len() - 1;
        let mut differences = Vec::new();
        let mut trends = Vec::new();

        for variant in (0..findings.len()).filter(|&variant| variant != reference) {
            let between = |matter: Matter, level: usize| {
                Difference::between(findings, matter, Place { variant, level }, Place { variant: reference, level })
            };
            for figure in &FIGURES {
                differences.extend((0..=strongest).filter_map(|level| between(Matter::Figure(figure), level)));
            }

            let both = [variant, reference].into_iter().flat_map(|place| findings[place].strongest().endings());
            let endings = std::collections::BTreeSet::from_iter(both.map(|(ending, ..)| ending));
            differences.extend(endings.into_iter().filter_map(|ending| between(Matter::Ending(ending), strongest)));
        }

        for variant in (0..findings.len()).filter(|&variant| strongest > 0 && !findings[variant].is_parent) {
            let [place, against] = [strongest, 0].map(|level| Place { variant, level });
            let shares = FIGURES.iter().filter(|figure| figure.unit == Unit::Share);
            trends.extend(
                shares.filter_map(|figure| Difference::between(findings, Matter::Figure(figure), place, against)),
            );
        }

        Comparison { reference, differences: judged(differences), trends: judged(trends) }
    }

    /// Whether a figure or an ending differs from the reference's by more than chance.
    pub(super) fn is_real(&self, place: Place, key: &str) -> bool {
        self.differences.iter().any(|own| own.is_real && own.place == place && own.matter.key() == key)
    }
}
