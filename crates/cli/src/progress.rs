//! Progress on standard error: a bar on a terminal, sparse lines otherwise.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use assay_common::{Rate, text};
use assay_harness::plan::RunEvent;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Progress {
    label: String,
    unit: &'static str,
    /// What is shown after the counts.
    standing: Option<String>,
    bar: Option<ProgressBar>,
    rate: Rate,
    last_shown: Instant,
}

impl Progress {
    pub(crate) fn new(label: &str, unit: &'static str) -> Progress {
        let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {msg}").expect("the template is valid");
        let bar = std::io::stderr()
            .is_terminal()
            .then(|| ProgressBar::new(1).with_style(style.progress_chars("=> ")).with_prefix(label.to_owned()));
        Progress { label: label.into(), unit, standing: None, bar, rate: Rate::default(), last_shown: Instant::now() }
    }

    /// Adds a line after the counts. It takes the place of the bar, and is cut to the terminal's width.
    fn show_standing(&mut self, line: String) {
        if line.is_empty() {
            return;
        }

        self.standing = Some(line);
        let style = ProgressStyle::with_template("{prefix}: {wide_msg}").expect("the template is valid");
        for bar in self.bar.iter() {
            bar.set_style(style.clone());
        }
    }

    /// Shows that `done` are done, of `total` if that is known.
    pub(crate) fn update(&mut self, done: u64, total: Option<u64>) {
        let now = Instant::now();
        let rate = self.rate.update(now, done).unwrap_or_default();
        if now - self.last_shown < if self.bar.is_some() { BAR_INTERVAL } else { LINE_INTERVAL } {
            return;
        }

        self.last_shown = now;
        let shown_rate = if rate < 10.0 { format!("{rate:.2}") } else { format!("{rate:.0}") };
        let mut message =
            format!("{done}{} {}, {shown_rate}/s", total.map_or(String::new(), |total| format!("/{total}")), self.unit);
        if let Some(left) =
            total.and_then(|total| Duration::try_from_secs_f64(total.saturating_sub(done) as f64 / rate).ok())
        {
            message += &format!(", {} left", HumanDuration(left));
        }

        if let Some(standing) = &self.standing {
            message = format!("{message}; {standing}");
        }

        match &self.bar {
            Some(bar) => {
                bar.update(|state| {
                    state.set_len(total.unwrap_or(u64::MAX));
                    state.set_pos(done);
                });
                bar.set_message(message);
            }
            None => crate::output::note(format_args!("{}: {message}", self.label)),
        }
    }

    /// Runs code that prints, with the bar out of its way.
    pub(crate) fn suspend(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// The progress of a job whose stages follow each other.
#[derive(Default)]
pub(crate) struct Stages {
    current: Option<Progress>,
    /// For a stage of many rounds: its games before this round, and those that it is likely to need in all.
    outlook: Option<(u64, u64)>,
}

impl Stages {
    fn is_at(&self, stage: &str) -> bool {
        self.current.as_ref().is_some_and(|progress| progress.label == stage)
    }

    fn enter(&mut self, stage: &str, unit: &'static str) -> &mut Progress {
        if !self.is_at(stage) {
            self.current = None;
        }
        self.current.get_or_insert_with(|| Progress::new(stage, unit))
    }

    pub(crate) fn update(&mut self, stage: &str, unit: &'static str, done: u64, total: u64) {
        self.enter(stage, unit).update(done, Some(total));
    }

    /// Prints a remark, with the bar out of its way.
    pub(crate) fn note(&self, text: impl std::fmt::Display) {
        match &self.current {
            Some(progress) => progress.suspend(|| crate::output::note(text)),
            None => crate::output::note(text),
        }
    }

    /// Shows the news of a run of games.
    pub(crate) fn follow(&mut self, event: RunEvent) {
        match event {
            RunEvent::Progress { stage, done, total } => {
                if !self.is_at(stage) {
                    self.outlook = None;
                    let earlier =
                        if done > 0 { format!(", of which {done} are already played") } else { String::new() };
                    self.note(format_args!("{stage}: {}{earlier}", text::counted(total, "game")));
                }

                let (before, likely) = self.outlook.unwrap_or_default();
                self.update(stage, "games", before + done, likely.max(before + total));
            }
            RunEvent::Standing { stage, line, done, total } => {
                self.enter(stage, "games").show_standing(line);
                self.outlook = Some((done, total));
            }
            RunEvent::Step(text) => self.note(text),
            RunEvent::Note(text) => self.note(format_args!("warning: {text}")),
            _ => {}
        }
    }
}
