//! The menus, and beside them the names of the scene and of the camera.

use egui::{Align, Button, Label, Layout, Margin, MenuBar, Panel, RichText, Sense, Ui};

use super::action::Action;
use super::output::Output;
use super::widgets::Explained;
use super::{actions, recent, theme};
use crate::viewer::commands::{CameraCommand, Command};
use crate::viewer::files::{FileAction, SaveKind};
use crate::viewer::layout::{Fit, MENU_BAR_HEIGHT};
use crate::viewer::measurements::TableKind;
use crate::viewer::state::State;
use crate::viewer::tables::Table;

pub(super) fn show(ui: &mut Ui, state: &State, out: &mut Output) {
    let bar = Panel::top("menu bar").exact_size(MENU_BAR_HEIGHT).resizable(false);
    bar.frame(theme::bar(Margin::symmetric(8, 3))).show(ui, |ui| {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 8.0;
            menus(ui, state, out);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| names(ui, state, out));
        });
    });
}

fn menus(ui: &mut Ui, state: &State, out: &mut Output) {
    menu(ui, "File", |ui| {
        entries(ui, actions::OPENING, state, out);
        ui.add_enabled_ui(!state.preferences.recent.is_empty(), |ui| {
            menu(ui, "Open recent", |ui| recent::show(ui, state, out))
        });
        ui.separator();
        entries(ui, actions::FILE, state, out);
        let save = |kind| Command::AskForPath(FileAction::Save(SaveKind::Table(kind)));
        menu(ui, "Save as CSV", |ui| tables(ui, state, out, save));
        ui.separator();
        entries(ui, actions::QUITTING, state, out);
    });
    menu(ui, "Edit", |ui| {
        menu(ui, "Select", |ui| entries(ui, actions::SELECT, state, out));
        menu(ui, "Transform", |ui| entries(ui, actions::TRANSFORM, state, out));
        ui.separator();
        entries(ui, actions::EDIT, state, out);
        menu(ui, "Copy as CSV", |ui| tables(ui, state, out, Command::CopyTable));
    });
    menu(ui, "View", |ui| {
        menu(ui, "Measure", |ui| entries(ui, actions::MEASURE, state, out));
        menu(ui, "Viewpoint", |ui| entries(ui, actions::VIEWPOINT, state, out));
        ui.separator();
        entries(ui, actions::VIEW, state, out);
    });
    menu(ui, "Path", |ui| entries(ui, actions::PATH, state, out));
    menu(ui, "Help", |ui| {
        entries(ui, actions::HELP, state, out);
        ui.separator();
        ui.weak(concat!("splatscope ", env!("CARGO_PKG_VERSION")));
    });
}

fn menu(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    let menu = ui.menu_button(name, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().button_padding.x = 8.0;
        contents(ui);
    });
    menu.response.accessible_name(format!("Menu: {name}"));
}

fn entries(ui: &mut Ui, groups: &[&[Action]], state: &State, out: &mut Output) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|action| action.menu_entry(ui, state, out));
    }
}

fn tables(ui: &mut Ui, state: &State, out: &mut Output, command: fn(TableKind) -> Command) {
    for kind in TableKind::ALL {
        let entry = ui.add_enabled(Table::of(state, kind).is_some(), Button::new(format!("The {}", kind.name())));
        let entry = entry.accessible_name(format!("Menu: The {}", kind.name()));
        out.commands.extend(
            entry.explained("It can be exported once the window has measured it").clicked().then(|| command(kind)),
        );
    }
}

fn names(ui: &mut Ui, state: &State, out: &mut Output) {
    let Some(open) = &state.scene else { return };
    ui.spacing_mut().item_spacing.x = theme::GAP;
    if let Some((index, camera)) = open.current_camera() {
        let (shape, meaning) = match open.fit() {
            Fit::Window => (
                ", in the window's shape",
                "You stand at this camera, but the picture fills the window. It shows more or less than the camera's \
                 photo, so its figures are not the camera's own. Click for the camera's own picture",
            ),
            Fit::Aspect | Fit::Pixels => ("", "The dataset's camera that you look through. [ and ] go to the others"),
        };
        let text = RichText::new(format!("camera {index}: {}{shape}", camera.name)).color(theme::ACCENT);
        let sense = if shape.is_empty() { Sense::hover() } else { Sense::click() };
        if ui.add(Label::new(text).truncate().selectable(false).sense(sense)).explained(meaning).clicked() {
            out.camera(CameraCommand::Choose(index));
        }
    }
    ui.add(Label::new(RichText::new(&open.name).color(theme::BRIGHT)).truncate());
}
