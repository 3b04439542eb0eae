//! Shows one target's progress on its own line, or in the log if there is no terminal to draw on.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::rc::Rc;

use super::Terminal;
use super::live::{self, Line};
use super::style::{Block, Tone};
use crate::base::operator::Observer;
use crate::base::text::{printable, without_url_passwords};

/// The prefix of a line in a job's output that is shown to the user as a note.
const NOTICE: &str = "jsetup: ";

const LONGEST_LINE: usize = 4096;

pub struct LiveLine {
    terminal: Terminal,
    line: Rc<Line>,
    activity: RefCell<String>,
    partial_line: RefCell<Vec<u8>>,
}

impl Terminal {
    /// Returns an observer that shows one target's progress line until it is dropped.
    pub fn observer(&self, target: &str) -> Rc<dyn Observer> {
        Rc::new(LiveLine::new(self, target))
    }
}

impl LiveLine {
    pub fn new(terminal: &Terminal, target: &str) -> Self {
        Self {
            terminal: terminal.clone(),
            line: terminal.live.add(printable(target)),
            activity: RefCell::default(),
            partial_line: RefCell::default(),
        }
    }

    fn style(&self, template: &str) {
        let template = format!("{{spinner:>11.cyan}} {{prefix}}: {template}");
        self.line.bar.set_style(live::style(&template));
    }

    fn tell(&self, verb: &str, text: &str) {
        self.terminal.tell(Block::default().status(
            Tone::Plain,
            verb,
            &format!("{}: {text}", self.line.bar.prefix()),
        ));
    }
}

impl Observer for LiveLine {
    fn activity(&self, what: &str) {
        self.terminal.live.set_resting(&self.line, false);
        let what = printable(what).replace('\n', " ");
        if self.activity.replace(what.clone()) == what {
            return;
        }
        if self.terminal.is_verbose() {
            self.tell("Working", &what);
        }
        self.style("{wide_msg} {elapsed:.dim}");
        self.line.bar.set_message(what);
        self.line.bar.reset();
    }

    fn rest(&self, what: &str) {
        self.activity(what);
        self.terminal.live.set_resting(&self.line, true);
    }

    fn output(&self, bytes: &[u8]) {
        // Where no line is live, a log should still show what is taking the time, once a minute.
        let (waited, told) = (self.line.bar.elapsed().as_secs(), self.line.bar.position());
        if !std::io::stderr().is_terminal()
            && !self.terminal.is_verbose()
            && waited >= 3 + 60 * told
        {
            self.line.bar.inc(1);
            self.tell("Working", &self.activity.borrow());
        }
        let mut partial = self.partial_line.borrow_mut();
        for piece in bytes.split_inclusive(|byte| b"\r\n\x1d".contains(byte)) {
            let room = LONGEST_LINE.saturating_sub(partial.len());
            partial.extend(piece.iter().take(room));
            if !piece.last().is_some_and(|byte| b"\r\n\x1d".contains(byte)) {
                break;
            }
            let line = String::from_utf8_lossy(&std::mem::take(&mut *partial)).into_owned();
            let line = crate::base::secret::masked(&line);
            let line = printable(&without_url_passwords(
                line.trim_end_matches(['\r', '\n', '\x1d']),
            ));
            match line.strip_prefix(NOTICE) {
                Some(notice) => self.tell("Note", notice),
                None if line.trim().is_empty() => {}
                None if self.terminal.is_verbose() => {
                    self.terminal.tell(Block::default().verbatim(
                        12,
                        &format!("| {line}"),
                        &console::Style::new().dim(),
                    ))
                }
                None => self.line.bar.set_message(format!(
                    "{}: {}",
                    console::truncate_str(&self.activity.borrow(), 32, "..."),
                    line.replace('\t', " ")
                )),
            }
        }
    }

    fn transfer(&self, done: u64, total: Option<u64>) {
        if self.line.bar.position() == 0 {
            self.style(if total.is_some() {
                "{wide_msg} [{bar:16}] {decimal_bytes}/{decimal_total_bytes}"
            } else {
                "{wide_msg} {decimal_bytes}"
            });
            if !std::io::stderr().is_terminal()
                && !self.terminal.is_verbose()
                && done > 0
                && total.is_some_and(|total| total > 10_000_000)
            {
                self.tell("Working", &self.activity.borrow());
            }
        }
        self.line.bar.set_length(total.unwrap_or(0));
        self.line.bar.set_position(done);
    }
}

impl Drop for LiveLine {
    fn drop(&mut self) {
        self.terminal.live.remove(&self.line);
    }
}
