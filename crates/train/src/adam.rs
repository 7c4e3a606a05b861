//! The Adam optimiser.

const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// The running moments of each parameter's gradient.
#[derive(Clone)]
pub(crate) struct Adam {
    pub(crate) first: Vec<f32>,
    pub(crate) second: Vec<f32>,
    pub(crate) steps: u32,
}

impl Adam {
    pub(crate) fn new(parameters: usize) -> Adam {
        Adam { first: vec![0.0; parameters], second: vec![0.0; parameters], steps: 0 }
    }

    /// Replaces each gradient with the step to take against it, for a learning rate of 1.
    pub(crate) fn directions(&mut self, gradient: &mut [f32]) {
        self.steps += 1;
        let warm = |decay: f32| 1.0 - decay.powf(self.steps as f32);
        let correction = warm(SECOND_DECAY).sqrt() / warm(FIRST_DECAY);
        // A moment that only ever decays would become a subnormal number, which is very slow to compute with.
        let flushed = |moment: f32| if moment.abs() < 1e-30 { 0.0 } else { moment };

        for ((slope, first), second) in gradient.iter_mut().zip(&mut self.first).zip(&mut self.second) {
            *first = flushed(FIRST_DECAY * *first + (1.0 - FIRST_DECAY) * *slope);
            *second = flushed(SECOND_DECAY * *second + (1.0 - SECOND_DECAY) * *slope * *slope);
            *slope = correction * *first / (second.sqrt() + EPSILON);
        }
    }
}

/// The share of the full learning rate when a share of the training is done: half a cosine, down to a fiftieth.
pub(crate) fn annealed(done: f32) -> f32 {
    0.02 + 0.49 * (1.0 + (done.min(1.0) * std::f32::consts::PI).cos())
}
