//! All that is printed: results to standard output, and everything else to standard error.

use std::io::{ErrorKind, Write, stderr, stdout};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::error::ContextKind;
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator, ProgressStyle};
use serde_json::Value;

use crate::Camera;
use crate::io::Progress;
use crate::io::text::{is_terminal_control, printable};

/// An error in the command line itself.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct UsageError {
    message: String,
    /// A second line.
    pub(super) advice: String,
}

/// A command's result, for programs and for people.
pub(super) struct Report {
    pub(super) json: Value,
    pub(super) lines: Vec<(&'static str, String)>,
}

impl Report {
    /// One report from those of each camera, of which the first has this index.
    pub(super) fn of_cameras(cameras: &[Camera], first: usize, reports: Vec<Self>) -> Self {
        let (mut pictures, mut lines) = (Vec::new(), Vec::new());
        for (index, (camera, mut report)) in (first..).zip(cameras.iter().zip(reports)) {
            (report.json["camera"], report.json["name"]) = (index.into(), camera.name.as_str().into());
            pictures.push(report.json);
            lines.push(("camera", format!("{index} {}", camera.name)));
            lines.append(&mut report.lines);
        }
        Self { json: serde_json::json!({ "pictures": pictures }), lines }
    }

    pub(super) fn print(&self, as_json: bool) -> Result<()> {
        let width = self.lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        let text = match as_json {
            true => escaped(&format!("{:#}\n", self.json)),
            false => {
                self.lines.iter().map(|(label, value)| format!("{label:width$}  {}\n", printable(value))).collect()
            }
        };
        print(text.as_bytes())
    }
}

pub(super) fn print(text: &[u8]) -> Result<()> {
    ignore_broken_pipe(stdout().write_all(text))
}

/// JSON of the same meaning, with terminal control characters escaped.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for letter in json.chars() {
        match letter != '\n' && is_terminal_control(letter) {
            true => text.push_str(&format!("\\u{:04x}", u32::from(letter))),
            false => text.push(letter),
        }
    }
    text
}

/// Lines without labels, in columns that are aligned at their right. Without rows there are no titles either.
pub(super) fn table<const N: usize>(
    titles: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Vec<(&'static str, String)> {
    let rows: Vec<_> = [titles.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max));
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        ("", cells.join("  "))
    };
    if rows.len() > 1 { rows.iter().map(line).collect() } else { Vec::new() }
}

/// The keys of two JSON objects.
pub(super) fn joined(mut object: Value, more: Value) -> Value {
    if let (Value::Object(keys), Value::Object(more)) = (&mut object, more) {
        keys.extend(more);
    }
    object
}

/// A reader such as `head` closes the pipe when it has had enough, which is not an error.
fn ignore_broken_pipe(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("the result could not be printed"),
    }
}

/// Prints the help that was asked for, or fails with clap's message cut to one line.
pub(super) fn explain_usage(error: &clap::Error) -> Result<()> {
    if !error.use_stderr() {
        return ignore_broken_pipe(error.print());
    }
    // clap calls any word after the viewer's arguments a subcommand, even after a misspelt one.
    if let (clap::error::ErrorKind::ArgumentConflict, Some(word)) =
        (error.kind(), error.get(ContextKind::InvalidSubcommand))
    {
        bail!(
            "unexpected '{word}'; name one scene, or put a command first: render, compare, inspect, bench, info, convert or doctor"
        );
    }
    let text = error.to_string();
    let message = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    // That tip would have a misplaced option taken for the scene's name.
    let is_useful = |line: &&str| !line.is_empty() && !line.starts_with("tip: to pass");
    let message = message.map(str::trim).filter(is_useful).collect::<Vec<_>>().join(" ");
    let usage = text.lines().find(|line| line.starts_with("Usage:"));
    let advice = usage.map_or("Add --help to list the options.".into(), |usage| format!("{usage} (or --help)"));
    bail!(UsageError { message: message.trim_start_matches("error: ").replace(" tip: ", "; "), advice })
}

/// Prints one line, whatever names of files are in it.
pub(super) fn print_to_stderr(message: &str) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(stderr(), "{}", printable(message));
}

pub(super) fn warn(message: &str) {
    print_to_stderr(&format!("warning: {message}"));
}

/// A bar that shows only on a terminal, and goes when it is dropped.
pub(super) fn progress_bar(label: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {percent:>3}%").expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}

/// Shows how far a loop over `items` has come, if there are several.
pub(super) fn counted<T>(label: &'static str, items: impl ExactSizeIterator<Item = T>) -> impl Iterator<Item = T> {
    let bar = if items.len() > 1 { progress_bar(label, items.len() as u64) } else { ProgressBar::hidden() };
    bar.tick();
    items.progress_with(bar)
}

/// Runs `work`, and shows its progress if it takes a while.
pub(super) fn watch<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    const STEPS: u64 = 100;
    let progress = &Progress::default();
    std::thread::scope(|scope| {
        let (_working, finished) = channel::<()>();
        scope.spawn(move || {
            let bar = progress_bar(label, STEPS);
            while finished.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((progress.fraction() * STEPS as f32) as u64);
            }
        });
        work(progress)
    })
}

/// A test that failed, which has an exit status of its own.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct FailedTest(pub(super) String);
