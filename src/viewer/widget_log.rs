//! Writes where each widget is to the file that `SPLATSCOPE_WIDGET_LOG` names, so that tests and scripts can drive the
//! real window by its labels.

use std::path::PathBuf;

use egui::{Context, PlatformOutput};
use serde_json::{Value, json};

pub(super) struct WidgetLog {
    path: PathBuf,
    contents: Value,
}

impl WidgetLog {
    pub(super) fn from_environment(context: &Context) -> Option<Self> {
        let path = std::env::var_os("SPLATSCOPE_WIDGET_LOG")?.into();
        context.enable_accesskit();
        Some(Self { path, contents: json!({"updates": 0}) })
    }

    /// Each widget has its label, and its left, top, right and bottom edges in points.
    pub(super) fn record(&mut self, output: &PlatformOutput) {
        let widgets = output.accesskit_update.iter().flat_map(|update| &update.nodes).filter_map(|(_, node)| {
            let (label, bounds) = (node.label().or(node.value())?, node.bounds()?);
            let role = format!("{:?}", node.role());
            Some(json!({"label": label, "role": role, "bounds": [bounds.x0, bounds.y0, bounds.x1, bounds.y1]}))
        });
        let updates = self.contents["updates"].as_u64().map(|updates| updates + 1);
        self.contents = json!({"updates": updates, "widgets": Vec::from_iter(widgets)});
        self.set_idle(false);
    }

    /// An idle window does nothing more until it gets input.
    pub(super) fn set_idle(&mut self, is_idle: bool) {
        if std::mem::replace(&mut self.contents["idle"], is_idle.into()) != is_idle {
            std::fs::write(&self.path, self.contents.to_string()).ok();
        }
    }
}
