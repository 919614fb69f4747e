//! The modal dialogs: a prompt for a path, and a confirmation before something is lost.

use egui::{Checkbox, DragValue, Id, Key, Label, Modal, RichText, Sides, TextEdit, Ui};

use super::output::Output;
use super::{theme, widgets};
use crate::viewer::commands::Command;
use crate::viewer::files::{FileAction, OpenKind, Prompt, SaveKind, typed_path};
use crate::viewer::settings::Export;
use crate::viewer::state::{Confirmation, State};

const WIDTH: f32 = 360.0;

pub(super) fn show(ui: &Ui, state: &State, out: &mut Output) {
    if let Some(confirmation) = &state.dialogs.confirmation {
        confirm(ui, confirmation, state, out);
    } else if let Some(shown) = &state.dialogs.prompt {
        let mut prompt = shown.clone();
        let is_open = modal(ui, prompt.action.title(), |ui| !ask_for_path(ui, &mut prompt, state, out));
        out.commands.extend((prompt != *shown).then_some(Command::SetPrompt(Some(prompt))));
        out.commands.extend((!is_open).then_some(Command::SetPrompt(None)));
    }
}

/// `contents` and this both return whether the dialog stays open.
pub(super) fn modal(ui: &Ui, title: &str, contents: impl FnOnce(&mut Ui) -> bool) -> bool {
    let modal = Modal::new(Id::unique(title)).frame(theme::card().inner_margin(20)).show(ui, |ui| {
        ui.set_max_height((ui.content_rect().height() - 80.0).max(0.0));
        ui.label(RichText::new(title).heading().color(theme::BRIGHT));
        ui.add_space(6.0);
        contents(ui)
    });
    let is_open = modal.inner && !modal.should_close();
    if !is_open {
        // An idle window would go on showing it.
        ui.request_repaint();
    }
    is_open
}

fn confirm(ui: &Ui, Confirmation { text, command }: &Confirmation, state: &State, out: &mut Output) {
    let replaces_file = matches!(command, Command::Save(..));
    let (title, verb) =
        if replaces_file { ("Replace the file?", "Replace") } else { ("Discard unsaved edits?", "Discard") };
    let mut confirms = false;
    let is_open = modal(ui, title, |ui| {
        ui.set_width(WIDTH);
        ui.add(Label::new(text).wrap());
        ui.add_space(8.0);
        let buttons = |ui: &mut Ui| {
            confirms = ui.button(verb).clicked();
            let saves = !replaces_file && ui.button("Save first…").clicked();
            if saves {
                out.ask_to_save_edits(state);
            }
            !(ui.button("Cancel").clicked() || confirms || saves)
        };
        Sides::new().show(ui, |_| {}, buttons).1
    });
    out.commands.extend((!is_open).then_some(Command::Confirm(confirms)));
}

/// Returns whether the prompt should close.
fn ask_for_path(ui: &mut Ui, prompt: &mut Prompt, state: &State, out: &mut Output) -> bool {
    ui.set_width(WIDTH);
    let is_of_view = matches!(prompt.action, FileAction::Save(SaveKind::Picture | SaveKind::Values | SaveKind::View));
    if let FileAction::Save(mut kind) = prompt.action {
        let of_view = [(SaveKind::Picture, "picture"), (SaveKind::Values, "raw values"), (SaveKind::View, "view file")];
        let of_edits = [(SaveKind::Scene, "the splats that are left"), (SaveKind::Indices, "the hidden indices")];
        widgets::choice(ui, "Save", &mut kind, if is_of_view { &of_view } else { &of_edits });
        prompt.change_kind(kind);
    }
    widgets::hint(ui, explanation(prompt.action));
    if let Some(layout) = state.layout().filter(|_| is_of_view) {
        size(ui, &mut out.settings.export, [layout.camera.width, layout.camera.height], state.viewport.largest_side);
        let legend = Checkbox::new(&mut out.settings.export.legend, "With the legend and labels");
        ui.add_enabled(prompt.action == FileAction::Save(SaveKind::Picture), legend);
    }

    let field = TextEdit::singleline(&mut prompt.path).hint_text("Path").margin(5.0).desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("File");
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if !entered && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    advise_on_file_dialog(ui, state);
    ui.add_space(4.0);
    let (browses, copies, accepts, cancels) = {
        let others =
            |ui: &mut Ui| (ui.button("Browse…").clicked(), is_of_view && ui.button("Copy as command").clicked());
        let verb = if let FileAction::Save(_) = prompt.action { "Save" } else { "Open" };
        let (others, own) =
            Sides::new().show(ui, others, |ui| (ui.button(verb).clicked(), ui.button("Cancel").clicked()));
        (others.0, others.1, (own.0 || entered) && typed_path(&prompt.path).is_some(), own.1)
    };
    out.commands.extend(browses.then_some(Command::Browse(prompt.action)));
    out.commands.extend(copies.then_some(Command::CopyCommandLine));
    out.commands.extend(typed_path(&prompt.path).filter(|_| accepts).map(|path| match prompt.action {
        FileAction::Open(kind) => Command::Open(kind, path),
        FileAction::Save(kind) => Command::Save(kind, path),
    }));
    copies || accepts || cancels
}

/// Goes under a path field. Windows and macOS always have a dialog.
pub(super) fn advise_on_file_dialog(ui: &mut Ui, state: &State) {
    if state.dialogs.browse_was_empty && !cfg!(any(windows, target_os = "macos")) {
        widgets::hint(ui, "If no file dialog came up, type the path, or install xdg-desktop-portal or zenity.");
    }
}

fn explanation(action: FileAction) -> &'static str {
    match action {
        FileAction::Open(OpenKind::Scene | OpenKind::SecondScene) => "A scene's file or folder, in any format.",
        FileAction::Open(OpenKind::Photo) => "A PNG, JPEG or WebP, or a folder of them named after the cameras.",
        FileAction::Open(OpenKind::View) => "A view file that was saved from this window.",
        FileAction::Save(SaveKind::Picture) => "A PNG of what the window shows, drawn again at this size.",
        FileAction::Save(SaveKind::Values) => "The view's numbers at each pixel, as an array for NumPy.",
        FileAction::Save(SaveKind::View) => "The camera and every picture option, for --view.",
        FileAction::Save(SaveKind::Scene) => {
            "A new PLY or SPZ without the hidden splats, with its cameras and this side up."
        }
        FileAction::Save(SaveKind::Indices) => "A list for splatscope convert --without.",
    }
}

fn size(ui: &mut Ui, export: &mut Export, shown: [u32; 2], largest: u32) {
    let before @ [mut width, mut height] = export.size.unwrap_or(shown);
    ui.horizontal(|ui| {
        ui.label("Size");
        for (name, side) in [("Width", &mut width), ("Height", &mut height)] {
            let field = DragValue::new(side).range(1..=largest).clamp_existing_to_range(false).suffix(" px");
            ui.add(field.update_while_editing(false)).accessible_name(name);
        }
        ui.add_space(8.0);
        for times in [1, 2, 4] {
            let size = shown.map(|side| side * times);
            if size.iter().all(|&side| side <= largest)
                && ui.selectable_label(size == before, format!("{times}×")).clicked()
            {
                [width, height] = size;
            }
        }
    });
    export.size = Some([width, height]).filter(|&size| size != shown);
}
