//! How a run stands that has not come to its end.

/// A figure that a plan follows, as it stood after so many games of a stage.
#[derive(Clone, Debug)]
pub struct Reading {
    /// What is measured, such as a patch's LLR or a parameter's value.
    pub name: String,
    pub games: u64,
    pub value: f64,
    /// The values at which a test ends.
    pub bounds: Option<[f64; 2]>,
}

impl Reading {
    pub fn llr(subject: &str, games: u64, llr: f64, bounds: [f64; 2]) -> Reading {
        Reading { name: format!("LLR of {subject}"), games, value: llr, bounds: Some(bounds) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outlook {
    /// Whether the plan asks for no more games.
    pub is_whole: bool,
    /// The stage that lacks games, with those that it has and is likely to need in all.
    pub stage: String,
    pub done: u64,
    pub total: u64,
    /// The stage's games before its current round, and its likely total, as the plan last told them.
    forecast: [u64; 2],
    /// In the order in which they were taken.
    pub readings: Vec<Reading>,
}

impl Outlook {
    /// Takes in what some news says about progress.
    pub fn follow(&mut self, event: &super::RunEvent) {
        match *event {
            super::RunEvent::Standing { stage, done, total, .. } => {
                self.enter(stage);
                self.forecast = [done, total];
            }
            super::RunEvent::Progress { stage, done, total } => {
                self.enter(stage);
                let [before, likely] = self.forecast;
                self.done = before + done;
                self.total = likely.max(before + total);
            }
            _ => {}
        }
    }

    fn enter(&mut self, stage: &str) {
        if self.stage != stage {
            self.stage = stage.into();
            self.forecast = [0; 2];
        }
    }
}
