//! One of the numbers that are tuned.

/// A search works on coordinates, which are the values or their logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dimension {
    pub start: f64,
    pub min: f64,
    pub max: f64,
    pub is_whole: bool,
    pub is_logarithmic: bool,
}

impl Dimension {
    pub(super) fn coordinate(&self, value: f64) -> f64 {
        if self.is_logarithmic { libm::log(value) } else { value }
    }

    /// The allowed value nearest to a coordinate. A fraction gets no more digits than tell apart a hundredth of `step`.
    pub(super) fn value(&self, coordinate: f64, step: f64) -> f64 {
        let exact = if self.is_logarithmic { libm::exp(coordinate) } else { coordinate };
        let step = if self.is_logarithmic { step * exact } else { step };
        let decimals = if self.is_whole { 0.0 } else { (2.0 - libm::log10(step).floor()).clamp(0.0, 300.0) };

        let shift = libm::pow(10.0, decimals);
        ((exact * shift).round() / shift).clamp(self.min, self.max) + 0.0
    }

    /// The coordinate of that value.
    pub(super) fn snap(&self, coordinate: f64, step: f64) -> f64 {
        self.coordinate(self.value(coordinate, step))
    }

    /// The distance between the coordinates of its ends.
    pub(super) fn width(&self) -> f64 {
        self.coordinate(self.max) - self.coordinate(self.min)
    }

    /// The smallest step from a coordinate that still changes the value.
    pub(super) fn least_step(&self, coordinate: f64) -> f64 {
        match (self.is_whole, self.is_logarithmic) {
            (true, false) => 1.0,
            (true, true) => libm::log1p(libm::exp(-coordinate)),
            (false, _) => (1e-9 * self.width()).max(1e-12 * coordinate.abs()).max(f64::MIN_POSITIVE),
        }
    }

    /// A first guess at a useful step. The size of the start says more than a range that may be far too wide.
    pub(super) fn first_step(&self) -> f64 {
        let by_size = match self.start {
            _ if self.is_logarithmic => 0.5,
            0.0 => f64::INFINITY,
            start => start.abs() / 2.0,
        };
        by_size.min(self.width() / 10.0).max(self.least_step(self.coordinate(self.start)))
    }
}
