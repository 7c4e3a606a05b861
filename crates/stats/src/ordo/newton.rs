//! One step of Newton's method, for terms that each depend on a difference of two parameters.

/// Keeps a parameter that nothing determines where it is.
const RIDGE: f64 = 1e-13;
const TOLERANCE: f64 = 1e-6;

/// A term's weight, and the three parameters in its `first − second + third`.
type Link = (f64, [usize; 3]);

pub(super) struct Step {
    links: Vec<Link>,
    gradient: Vec<f64>,
    diagonal: Vec<f64>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Step {
    pub(super) fn new(parameters: usize) -> Step {
        Step { links: Vec::new(), gradient: vec![0.0; parameters], diagonal: vec![RIDGE; parameters] }
    }

    /// Adds a term with its slope and its information. A parameter that is held stands in for one that it lacks.
    pub(super) fn add(&mut self, parameters: [usize; 3], slope: f64, information: f64) {
        self.links.push((information, parameters));
        for (parameter, sign) in parameters.into_iter().zip([1.0, -1.0, 1.0]) {
            self.gradient[parameter] += sign * slope;
            self.diagonal[parameter] += information;
        }
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut image: Vec<f64> = vector.iter().map(|value| RIDGE * value).collect();
        for &(weight, [first, second, third]) in &self.links {
            let pull = weight * (vector[first] - vector[second] + vector[third]);
            image[first] += pull;
            image[second] -= pull;
            image[third] += pull;
        }
        image
    }

    /// The change of each parameter, by conjugate gradients.
    pub(super) fn solve(&self, is_free: &[bool]) -> Vec<f64> {
        let scaled = |residual: &[f64]| -> Vec<f64> {
            let each = residual.iter().zip(&self.diagonal).zip(is_free);
            each.map(|((value, diagonal), &is_free)| if is_free { value / diagonal } else { 0.0 }).collect()
        };

        let mut change = vec![0.0; is_free.len()];
        let mut residual = self.gradient.clone();
        let mut direction = scaled(&residual);
        let mut size = dot(&residual, &direction);
        let goal = (size * TOLERANCE * TOLERANCE).max(1e-18);

        for _ in 0..2 * is_free.len() + 10 {
            if size <= goal {
                break;
            }

            let image = self.times(&direction);
            let length = size / dot(&direction, &image);
            for (value, along) in change.iter_mut().zip(&direction) {
                *value += length * along;
            }
            for (value, along) in residual.iter_mut().zip(&image) {
                *value -= length * along;
            }

            let next = scaled(&residual);
            let old_size = std::mem::replace(&mut size, dot(&residual, &next));
            for (value, next) in direction.iter_mut().zip(next) {
                *value = next + size / old_size * *value;
            }
        }
        change
    }
}
