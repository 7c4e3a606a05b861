//! Charts of one quantity against another.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::charts::{AXIS_HEIGHT, Figure, GAIN, GRID, INK, LOSS, MUTED, WIDTH, figure, font, tick};

const HEIGHT: u32 = 200;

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
}

/// The range of some values, with a little room.
fn padded(values: impl Iterator<Item = f64> + Clone) -> Option<std::ops::Range<f64>> {
    let low = values.clone().reduce(f64::min)?;
    let high = values.reduce(f64::max)?;
    let room = if high > low { (high - low) / 20.0 } else { low.abs().max(1.0) / 2.0 };
    room.is_finite().then_some(low - room..high + room)
}

impl Curve {
    pub fn draw(&self) -> Result<Option<Figure>> {
        let edge = |side: f64| self.points.iter().map(move |&[x, y, margin]| (x, y + side * margin));
        let xs = padded(edge(0.0).map(|point| point.0));
        let bound = |side: usize| self.bounds.iter().map(move |point| (point[0], point[side]));
        let ys = padded(edge(-1.0).chain(edge(1.0)).chain(bound(1)).chain(bound(2)).map(|point| point.1));
        let Some((xs, ys)) = xs.zip(ys) else { return Ok(None) };

        figure(&self.caption, (WIDTH, HEIGHT), |area| {
            let mut chart = ChartBuilder::on(area)
                .margin(14)
                .x_label_area_size(AXIS_HEIGHT)
                .y_label_area_size(50)
                .build_cartesian_2d(xs, ys.clone())?;
            let mut mesh = chart.configure_mesh();
            mesh.x_labels(6).y_labels(5).max_light_lines(0).bold_line_style(GRID).axis_style(GRID);
            mesh.label_style(font(13, &MUTED, HPos::Center))
                .x_label_formatter(&tick)
                .y_label_formatter(&tick)
                .draw()?;

            chart.draw_series([Polygon::new(Vec::from_iter(edge(-1.0).chain(edge(1.0).rev())), GAIN.mix(0.2))])?;
            chart.draw_series([PathElement::new(Vec::from_iter(edge(0.0)), GAIN.stroke_width(2))])?;
            chart.draw_series(edge(0.0).filter(|_| self.has_dots).map(|point| Circle::new(point, 3, GAIN.filled())))?;
            for (side, label, offset) in [(1, "fails", -9), (2, "passes", 9)] {
                let Some(first) = bound(side).next() else { continue };
                chart.draw_series([PathElement::new(Vec::from_iter(bound(side)), LOSS.stroke_width(2))])?;
                let (left, height) = chart.backend_coord(&first);
                area.draw_text(label, &font(13, &INK, HPos::Left), (left + 2, height + offset))?;
            }
            for (&(label, x), row) in self.marks.iter().zip(0..) {
                chart.draw_series([PathElement::new([(x, ys.start), (x, ys.end)], MUTED)])?;
                let (left, bottom) = chart.backend_coord(&(x, ys.start));
                area.draw_text(label, &font(13, &INK, HPos::Center), (left, bottom - 10 - 15 * row))?;
            }
            Ok(())
        })
    }
}
