//! Notes, warnings and errors for the user.

use super::files::{FileAction, SaveKind};
use crate::{Result, io};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Severity {
    /// Goes away by itself.
    Note,
    Warning,
    Error,
}

/// What a notice is about, which decides what ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    /// It ends with the scene.
    Scene,
    /// These end when the same next succeeds.
    File(FileAction),
    Picture,
    Measurement,
    Copying,
    Tool,
    FailedReload,
    SettingsFile,
}

#[derive(Clone, Debug)]
pub(super) struct Notice {
    pub id: u64,
    pub severity: Severity,
    pub topic: Topic,
    pub text: String,
}

#[derive(Debug, Default)]
pub(super) struct Notices {
    pub list: Vec<Notice>,
    last_id: u64,
}

impl Notices {
    pub(super) fn add(&mut self, severity: Severity, text: impl ToString) {
        self.add_about(Topic::Scene, severity, text);
    }

    /// Replaces any earlier notice with the same text.
    pub(super) fn add_about(&mut self, topic: Topic, severity: Severity, text: impl ToString) {
        const MAX_SHOWN: usize = 6;
        let text = readable(text);
        self.last_id += 1;
        self.list.retain(|notice| notice.text != text);
        self.list.push(Notice { id: self.last_id, severity, topic, text });
        self.list.drain(..self.list.len().saturating_sub(MAX_SHOWN));
    }

    pub(super) fn shows(&self, text: impl ToString) -> bool {
        let text = readable(text);
        self.list.iter().any(|notice| notice.text == text)
    }

    pub(super) fn end(&mut self, topic: Topic) {
        self.list.retain(|notice| notice.topic != topic);
    }

    /// Once the user has moved on, they would only cover a comparison with the saved copy.
    pub(super) fn end_warnings_of_saving(&mut self) {
        let topic = Topic::File(FileAction::Save(SaveKind::Scene));
        self.list.retain(|notice| notice.topic != topic || notice.severity != Severity::Warning);
    }

    /// Shows the error, if there is one.
    pub(super) fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(Severity::Error, error)).ok()
    }
}

/// Without control characters, and without the system's number for an error.
pub(super) fn readable(text: impl ToString) -> String {
    let text = io::printable(&text.to_string());
    let mut parts = text.split(" (os error ");
    parts.next().into_iter().chain(parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest))).collect()
}

#[test]
fn the_number_of_a_system_error_is_left_out() {
    assert_eq!(readable("a (1).ply: Is a directory (os error 21); try again"), "a (1).ply: Is a directory; try again");
}
