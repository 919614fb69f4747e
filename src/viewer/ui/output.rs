//! What one pass of the interface asks for.

use crate::analysis::Target;
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::measurements::Inspected;
use crate::viewer::preferences::{Change, PanelLayout, ViewerPreferences};
use crate::viewer::settings::Settings;
use crate::viewer::state::State;
use crate::viewer::timeline::PathCommand;
use crate::viewer::tools::{ToolCommand, Tools};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Modes {
    /// Whether the next drag chooses a region even without Ctrl.
    pub wants_region: bool,
    pub shows_help: bool,
}

pub(super) struct Output {
    /// Copies for the widgets to edit. Each becomes a command if it ends up changed.
    pub settings: Settings,
    pub tools: Tools,
    pub panel: PanelLayout,
    pub preferences: ViewerPreferences,
    pub modes: Modes,
    pub commands: Vec<Command>,
}

impl Output {
    pub(super) fn new(State { settings, tools, preferences, .. }: &State, modes: Modes) -> Self {
        let (settings, panel) = (settings.clone(), preferences.panel.clone());
        Self { settings, tools: tools.clone(), panel, preferences: preferences.viewer, modes, commands: Vec::new() }
    }

    pub(super) fn into_commands(self, state: &State) -> Vec<Command> {
        let Self { settings, tools, panel, preferences, commands, .. } = self;
        let changes = [
            (settings != state.settings).then(|| Command::SetSettings(settings.into())),
            (tools != state.tools).then_some(Command::Tool(ToolCommand::Set(tools))),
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

    pub(super) fn tool(&mut self, command: ToolCommand) {
        self.send(Command::Tool(command));
    }

    pub(super) fn path(&mut self, command: PathCommand) {
        self.send(Command::Path(command));
    }

    pub(super) fn inspect(&mut self, state: &State, target: Target) {
        self.send(Command::Inspect(state.inspected_camera().map(|camera| Inspected { camera, target }.into())));
    }

    pub(super) fn is_modal(&self, state: &State) -> bool {
        state.dialogs.is_modal() || self.modes.shows_help
    }
}
