//! The plot of a training's losses.

use plotters::prelude::*;

use crate::Epoch;

/// Both losses by epoch, as SVG. The validation loss has a dot at each epoch.
pub(crate) fn losses(history: &[Epoch]) -> anyhow::Result<String> {
    let all = history.iter().flat_map(|epoch| [epoch.training_loss, epoch.validation_loss]);
    let low = all.clone().reduce(f32::min).unwrap_or(0.0);
    let high = all.reduce(f32::max).unwrap_or(1.0);
    let mut svg = String::new();
    let pad = (high - low) / 20.0 + 1e-4;
    {
        let area = SVGBackend::with_string(&mut svg, (640, 400)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(40)
            .y_label_area_size(70)
            .build_cartesian_2d(0.0..history.len().max(10) as f32, low - pad..high + pad)?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .x_label_formatter(&|epoch| format!("{epoch:.0}"))
            .x_desc("epoch")
            .y_desc("cross-entropy")
            .label_style(("sans-serif", 16))
            .draw()?;
        for (name, color, is_validation) in
            [("training", RGBColor(43, 123, 208), false), ("validation", RGBColor(217, 115, 13), true)]
        {
            let points: Vec<_> = history
                .iter()
                .map(|epoch| {
                    (epoch.number as f32, if is_validation { epoch.validation_loss } else { epoch.training_loss })
                })
                .collect();
            chart.draw_series(
                points.iter().filter(|_| is_validation).map(|&point| Circle::new(point, 3, color.filled())),
            )?;
            let key = move |(x, y)| PathElement::new([(x, y), (x + 16, y)], color.stroke_width(2));
            chart.draw_series([PathElement::new(points, color.stroke_width(2))])?.label(name).legend(key);
        }

        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font(("sans-serif", 16))
            .draw()?;
        area.present()?;
    }

    Ok(svg)
}
