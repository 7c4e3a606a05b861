//! Lines to and from a client.
//!
//! The thread that reads a command also searches, since a hand-over between threads would cost as much as a shallow
//! search. Only when a search runs long is the input lent to a second thread, which waits for one line at a time.

use std::collections::VecDeque;
use std::fmt::Arguments;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::{Duration, Instant};

use assay_common::text;

/// The longest line. It holds a game of a hundred thousand plies.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// The most commands that wait for a search to end. Any more stay unread, or push out the oldest if it has no end.
const MAX_WAITING: usize = 10_000;
/// How long a limited search may go on after the input has ended, so that piped commands get their answers.
const GRACE: Duration = Duration::from_secs(10);

type Input = BufReader<Box<dyn Read + Send>>;

/// The next line that is not empty; `None` at the end of input.
fn read_line(input: &mut Input) -> Option<String> {
    let mut bytes = Vec::new();
    while bytes.trim_ascii().is_empty() {
        bytes.clear();
        match input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok()? as u64 {
            0 => return None,
            MAX_LINE_BYTES if bytes.last() != Some(&b'\n') => {
                input.skip_until(b'\n').ok()?;
                return Some("line-longer-than-1-MB".into());
            }
            _ => {}
        }
    }

    Some(String::from_utf8(bytes).unwrap_or_else(|error| text::decode(error.as_bytes()).into_owned()))
}

/// The thread that waits for input during a search.
struct Listener {
    lend: Sender<Input>,
    lines: Receiver<(Input, Option<String>)>,
}

impl Listener {
    fn start() -> Listener {
        let (lend, borrowed) = channel::<Input>();
        let (give_back, lines) = channel();
        // If the thread cannot start, its channels close and the input counts as ended.
        let _ = std::thread::Builder::new().spawn(move || {
            for mut input in borrowed {
                let line = read_line(&mut input);
                let _ = give_back.send((input, line));
            }
        });

        Listener { lend, lines }
    }
}

pub(super) struct Link {
    /// `None` while the listener has it.
    input: Option<Input>,
    listener: Option<Listener>,
    waiting: VecDeque<String>,
    ended: Option<Instant>,
    output: BufWriter<Box<dyn Write>>,
    output_failed: bool,
}

impl Link {
    pub(super) fn new(input: Input, output: Box<dyn Write>) -> Link {
        Link {
            input: Some(input),
            listener: None,
            waiting: VecDeque::new(),
            ended: None,
            output: BufWriter::new(output),
            output_failed: false,
        }
    }

    /// The next command, waiting ones first; `None` when the client has gone.
    pub(super) fn next_line(&mut self) -> Option<String> {
        self.flush();
        self.waiting.pop_front().filter(|_| !self.output_failed).or_else(|| self.wait_for_new_line())
    }

    /// Waits for a command that has not been seen yet.
    pub(super) fn wait_for_new_line(&mut self) -> Option<String> {
        self.flush();
        if self.ended.is_some() || self.output_failed {
            return None;
        }

        let line = match (&mut self.input, &self.listener) {
            (Some(input), _) => read_line(input),
            (None, listener) => listener.as_ref()?.lines.recv().ok().and_then(|(input, line)| {
                self.input = Some(input);
                line
            }),
        };

        self.note_end(line)
    }

    /// A command that has arrived during a search, without waiting for one.
    pub(super) fn poll_new_line(&mut self, search_is_endless: bool) -> Option<String> {
        if self.ended.is_some() || (self.waiting.len() >= MAX_WAITING && !search_is_endless) {
            return None;
        }

        let has_line = |input: &&mut Input| input.buffer().trim_ascii_start().contains(&b'\n');
        if let Some(input) = self.input.as_mut().filter(has_line) {
            return read_line(input);
        }

        let listener = self.listener.get_or_insert_with(Listener::start);
        if let Some(input) = self.input.take() {
            let _ = listener.lend.send(input);
        }

        let line = match listener.lines.try_recv() {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => None,
            Ok((input, line)) => {
                self.input = Some(input);
                line
            }
        };

        self.note_end(line)
    }

    fn note_end(&mut self, line: Option<String>) -> Option<String> {
        self.ended = line.is_none().then(Instant::now);
        line
    }

    /// Whether nobody is left to stop a search or to hear its result.
    pub(super) fn is_abandoned(&self, search_is_endless: bool) -> bool {
        self.output_failed || self.ended.is_some_and(|ended| search_is_endless || ended.elapsed() > GRACE)
    }

    /// Keeps a command until the search has ended.
    pub(super) fn put_back(&mut self, line: String) {
        if self.waiting.len() > MAX_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back(line);
    }

    /// Makes a line the next one to be read.
    pub(super) fn put_first(&mut self, line: String) {
        self.waiting.push_front(line);
    }

    /// Keeps a command in place of the last one, if that starts with `kind` and so would be undone by it.
    pub(super) fn put_back_over(&mut self, kind: &str, line: String) {
        self.waiting.pop_back_if(|last| last.starts_with(kind));
        self.put_back(line);
    }

    /// The commands that are being kept.
    pub(super) fn waiting(&self) -> impl Iterator<Item = &str> {
        self.waiting.iter().map(String::as_str)
    }

    /// Makes `write!` and `writeln!` work. Text is sent when the engine next waits or polls.
    pub(super) fn write_fmt(&mut self, text: Arguments) {
        self.output_failed |= self.output.write_fmt(text).is_err();
    }

    pub(super) fn flush(&mut self) {
        if !self.output.buffer().is_empty() {
            self.output_failed |= self.output.flush().is_err();
        }
    }
}
