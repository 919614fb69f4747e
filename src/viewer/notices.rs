//! Notes, warnings and errors for the user.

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
    Scene,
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
        let text = io::printable(&text.to_string());
        self.last_id += 1;
        self.list.retain(|notice| notice.text != text);
        self.list.push(Notice { id: self.last_id, severity, topic, text });
        self.list.drain(..self.list.len().saturating_sub(MAX_SHOWN));
    }

    pub(super) fn shows(&self, text: impl ToString) -> bool {
        self.list.iter().any(|notice| notice.text == io::printable(&text.to_string()))
    }

    /// Shows the error, if there is one.
    pub(super) fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(Severity::Error, error)).ok()
    }
}
