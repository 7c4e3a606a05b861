//! The figures that a run follows, drawn over its games.

use assay_harness::plan::Reading;
use assay_render::{Curve, Section};

const MOST_CHARTS: usize = 40;

/// A chart for each figure that has been read more than once.
pub fn course(readings: &[Reading]) -> Option<Section> {
    let mut curves = Vec::<Curve>::new();
    for Reading { name, games, value, bounds } in readings {
        let place = curves.iter().position(|curve| curve.caption == *name).unwrap_or_else(|| {
            curves.push(Curve { caption: name.clone(), ..Curve::default() });
            curves.len() - 1
        });

        curves[place].points.push([*games as f64, *value, 0.0]);
        curves[place].bounds.extend(bounds.map(|[lower, upper]| [*games as f64, lower, upper]));
    }
    curves.retain(|curve| curve.points.len() > 1);

    let (title, mut explanation) = match curves.first() {
        None => return None,
        Some(first) if first.bounds.is_empty() => {
            ("The path of the search", "The best values, by games played.".into())
        }
        Some(_) => ("The test so far", String::from("The LLR by games played. The test ends at either bound.")),
    };
    if curves.len() > MOST_CHARTS {
        explanation += &format!(" These are the first {MOST_CHARTS} of {}.", curves.len());
    }

    let draw = |curve: &mut Curve| {
        let now = curve.points.last().map_or(0.0, |point| point[1]);
        curve.caption += &format!(": {}", (100.0 * now).round() / 100.0 + 0.0);
        curve.draw()
    };
    let charts = curves.iter_mut().take(MOST_CHARTS).filter_map(draw).collect();
    Some(Section { title, explanation, charts, ..Section::default() })
}
