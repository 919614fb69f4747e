//! What one pass of the interface asks for.

use crate::analysis::Target;
use crate::document::Edit;
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::files::FileAction;
use crate::viewer::measurements::Inspected;
use crate::viewer::preferences::{Change, PanelLayout, ViewerPreferences};
use crate::viewer::settings::Settings;
use crate::viewer::state::State;

pub(super) struct Output {
    /// Copies for the widgets to edit. Each becomes a command if it ends up changed.
    pub settings: Settings,
    pub panel: PanelLayout,
    pub preferences: ViewerPreferences,
    pub commands: Vec<Command>,
}

impl Output {
    pub(super) fn new(State { settings, preferences, .. }: &State) -> Self {
        let (settings, panel) = (settings.clone(), preferences.panel.clone());
        Self { settings, panel, preferences: preferences.viewer, commands: Vec::new() }
    }

    pub(super) fn into_commands(self, state: &State) -> Vec<Command> {
        let Self { settings, panel, preferences, commands } = self;
        let changes = [
            (settings != state.settings).then(|| Command::SetSettings(settings.into())),
            (panel != state.preferences.panel).then_some(Command::ChangePreferences(Change::Panel(panel))),
            (preferences != state.preferences.viewer)
                .then_some(Command::ChangePreferences(Change::Viewer(preferences))),
        ];
        changes.into_iter().flatten().chain(commands).collect()
    }

    pub(super) fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    pub(super) fn camera(&mut self, command: CameraCommand) {
        self.send(Command::Camera(command));
    }

    pub(super) fn inspect(&mut self, state: &State, target: Target) {
        self.send(Command::Inspect(state.inspected_camera().map(|camera| Inspected { camera, target }.into())));
    }

    pub(super) fn flip(&mut self, state: &State) {
        self.commands.extend(state.scene.as_ref().map(|open| Command::Edit(Edit::SetUp(Some(-open.navigation.up())))));
    }

    pub(super) fn ask_to_save_edits(&mut self, state: &State) {
        self.commands.extend(state.scene.as_ref().map(|open| Command::AskForPath(FileAction::Save(open.save_kind()))));
    }
}
