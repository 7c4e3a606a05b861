//! Charts of one quantity against another.

use crate::charts::{AXIS_HEIGHT, WIDTH};
use crate::svg::{Axis, Figure, Ink};

const HEIGHT: f64 = 200.0;

/// A line through points, each `[x, y, margin]`, within a band of their margins.
#[derive(Default)]
pub struct Curve {
    pub caption: String,
    pub points: Vec<[f64; 3]>,
    /// Places on the x axis to be marked, each with a label.
    pub marks: Vec<(&'static str, f64)>,
    /// Whether only the points were measured, and not the line between them.
    pub has_dots: bool,
    /// Limits that the line is measured against, each `[x, lower, upper]`.
    pub bounds: Vec<[f64; 3]>,
    /// A thin line to compare it with, each point `[x, y]`.
    pub other: Vec<[f64; 2]>,
}

/// The range of some values, with a little room.
fn padded(values: impl Iterator<Item = f64> + Clone) -> Option<std::ops::Range<f64>> {
    let low = values.clone().reduce(f64::min)?;
    let high = values.reduce(f64::max)?;
    let room = if high > low { (high - low) / 20.0 } else { low.abs().max(1.0) / 2.0 };
    room.is_finite().then_some(low - room..high + room)
}

impl Curve {
    pub fn draw(&self) -> Option<Figure> {
        let edge = |side: f64| self.points.iter().map(move |&[x, y, margin]| (x, y + side * margin));
        let bound = |side: usize| self.bounds.iter().map(move |point| (point[0], point[side]));
        let other = self.other.iter().map(|&[x, y]| (x, y));
        let all = edge(-1.0).chain(edge(1.0)).chain(bound(1)).chain(bound(2)).chain(other.clone());

        let bottom = HEIGHT - AXIS_HEIGHT;
        let x = Axis { values: padded(edge(0.0).map(|point| point.0))?, pixels: 64.0..WIDTH - 16.0 };
        let y = Axis { values: padded(all.map(|point| point.1))?, pixels: bottom..14.0 };
        let place = |point: (f64, f64)| (x.at(point.0), y.at(point.1));

        let mut figure = Figure::new(&self.caption, (WIDTH, HEIGHT));
        figure.x_grid(&x, y.pixels.end, bottom);
        figure.y_grid(&y, x.pixels.start, x.pixels.end);
        figure.area(edge(-1.0).chain(edge(1.0).rev()).map(place), Ink::Gain, 0.2);
        figure.line(other.map(place), Ink::Muted, 1);
        figure.line(edge(0.0).map(place), Ink::Gain, 2);
        for point in edge(0.0).filter(|_| self.has_dots) {
            figure.dot(place(point), Ink::Gain, Ink::Gain);
        }

        for (side, label, offset) in [(1, "fails", -9.0), (2, "passes", 9.0)] {
            let Some((left, height)) = bound(side).next().map(place) else { continue };
            figure.line(bound(side).map(place), Ink::Loss, 2);
            figure.text(label, (left + 2.0, height + offset), 11, Ink::Text, "start");
        }
        for (&(label, value), row) in self.marks.iter().zip(0..) {
            figure.line([(x.at(value), y.pixels.end), (x.at(value), bottom)], Ink::Muted, 1);
            figure.text(label, (x.at(value), bottom - 10.0 - 15.0 * f64::from(row)), 11, Ink::Text, "middle");
        }
        Some(figure)
    }
}
