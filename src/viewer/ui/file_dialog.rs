//! The dialog that asks for a file to open or to save.

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, DragValue, Frame, Key, Label, Layout, RichText, Sides, TextEdit, Ui};

use super::output::Output;
use super::widgets::Explained;
use super::{dialogs, path_settings, publishing, table, theme, widgets};
use crate::io::printable;
use crate::viewer::commands::Command;
use crate::viewer::files::{FileAction, OpenKind, SaveKind};
use crate::viewer::prompt::{Entry, Prompt, plain_absolute};
use crate::viewer::settings::Export;
use crate::viewer::state::State;

const WIDTH: f32 = 480.0;
const LIST_HEIGHT: f32 = 9.0 * table::ROW_HEIGHT;

pub(super) fn show(ui: &Ui, shown: &Prompt, state: &State, out: &mut Output) {
    let (mut prompt, mut command) = (shown.clone(), None);
    let is_open = dialogs::modal(ui, prompt.action.title(), |ui| {
        ui.set_width(WIDTH.min(ui.content_rect().width() - 60.0).max(100.0));
        ui.add(Label::new(RichText::new(explanation(prompt.action)).weak()).wrap());
        folder(ui, &mut prompt);
        let is_chosen = entries(ui, &mut prompt, state) | name(ui, &mut prompt);
        options(ui, prompt.action, state, out);
        if let Some(open) = state.scene.as_ref().filter(|_| prompt.action == FileAction::Save(SaveKind::Scene)) {
            publishing::options(ui, &mut prompt, open, state, out);
        }
        if let Some(error) = &prompt.error {
            ui.add(Label::new(RichText::new(error).color(theme::ERROR)).wrap());
        }
        // Windows and macOS always have a dialog.
        if state.dialogs.browse_was_empty && !cfg!(any(windows, target_os = "macos")) {
            widgets::hint(ui, "If no file dialog came up, install xdg-desktop-portal or zenity.");
        }
        ui.add_space(4.0);
        command = buttons(ui, &prompt).or(is_chosen.then_some(Command::SubmitPrompt));
        true
    });
    if prompt != *shown {
        out.send(Command::SetPrompt(Some(Prompt { error: None, ..prompt })));
    }
    out.commands.extend(if is_open { command } else { Some(Command::SetPrompt(None)) });
}

fn folder(ui: &mut Ui, prompt: &mut Prompt) {
    widgets::row(ui, "Folder", |ui| {
        let parent = plain_absolute(&prompt.folder()).and_then(|it| Some(it.parent()?.display().to_string()));
        let up = ui.add_enabled(parent.is_some(), Button::new("Up")).explained("Go to the folder that holds this one");
        if let Some(parent) = parent.filter(|_| up.accessible_name("Parent folder").clicked()) {
            prompt.folder = parent;
        }
        let field = TextEdit::singleline(&mut prompt.folder).margin(5.0).desired_width(f32::INFINITY);
        ui.add(field).accessible_name("Folder path");
    });
}

/// Returns whether a file was double-clicked.
fn entries(ui: &mut Ui, prompt: &mut Prompt, state: &State) -> bool {
    let entries = state.dialogs.listing.as_ref().and_then(|listing| listing.entries.as_deref()).unwrap_or_default();
    // The scene's own choices need the space.
    let height = LIST_HEIGHT * if prompt.action == FileAction::Save(SaveKind::Scene) { 0.6 } else { 1.0 };
    let mut is_chosen = false;
    let mut entry = |ui: &mut Ui, Entry { is_file, name }: &Entry| {
        let text = printable(name) + if *is_file { "" } else { std::path::MAIN_SEPARATOR_STR };
        let color = if *is_file { theme::BRIGHT } else { theme::ACCENT };
        let row = ui.add(Button::selectable(*name == prompt.name, RichText::new(text).color(color)).truncate());
        let row = row.accessible_name(format!("In the folder: {}", printable(name)));
        if row.double_clicked() {
            // Its first half may have opened a folder, and put another file under the pointer.
            is_chosen = *is_file && *name == prompt.name;
        } else if row.clicked() && *is_file {
            prompt.name.clone_from(name);
        } else if row.clicked() {
            prompt.folder = prompt.folder().join(name).display().to_string();
            prompt.name.retain(|_| matches!(prompt.action, FileAction::Save(_)));
        }
    };
    Frame::NONE.fill(ui.visuals().extreme_bg_color).corner_radius(5).inner_margin(4).show(ui, |ui| {
        ui.set_min_size([ui.available_width(), height].into());
        table::scrolled(ui, entries.len(), height, |ui, rows| {
            ui.spacing_mut().button_padding.y = 0.0;
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                entries[rows].iter().for_each(|it| entry(ui, it))
            });
        });
    });
    is_chosen
}

/// Returns whether Enter was pressed in it.
fn name(ui: &mut Ui, prompt: &mut Prompt) -> bool {
    let hint = if prompt.takes_folder() {
        "A name or a whole path; leave it empty to open the folder"
    } else {
        "A name or a whole path"
    };
    widgets::row(ui, "Name ", |ui| {
        let len = prompt.name.chars().count();
        let mut field =
            TextEdit::singleline(&mut prompt.name).hint_text(hint).margin(5.0).desired_width(f32::INFINITY).show(ui);
        let response = field.response.response.clone().accessible_name("File name");
        let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !is_entered && ui.memory(|memory| memory.focused().is_none()) {
            // Typing then replaces the suggestion.
            field.state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(len))));
            field.state.store(ui, response.id);
            response.request_focus();
        }
        is_entered
    })
}

fn options(ui: &mut Ui, action: FileAction, state: &State, out: &mut Output) {
    let has_size = matches!(action, FileAction::Save(SaveKind::Picture | SaveKind::Values));
    if let Some(layout) = state.layout().filter(|_| has_size) {
        size(ui, &mut out.settings.export, [layout.camera.width, layout.camera.height], state.viewport.largest_side);
        if layout.panes > 1 && action == FileAction::Save(SaveKind::Picture) {
            widgets::hint(ui, "That is each picture's size. Side by side, the file is twice as wide.");
        }
    }
    if let Some(path) = state.path().filter(|_| action == FileAction::Save(SaveKind::Video)) {
        path_settings::format(ui, path, state, out);
    }
    if let FileAction::Save(SaveKind::Picture | SaveKind::Video) = action {
        ui.horizontal(|ui| {
            ui.label("Supersample")
                .explained("Draw this many times as wide and high, and average. It smooths thin splats");
            for samples in [1, 2, 3, 4] {
                let name = if samples == 1 { "off".into() } else { format!("{samples}×{samples}") };
                ui.selectable_value(&mut out.settings.export.samples, samples, name)
                    .accessible_name(format!("Supersample {samples}"))
                    .explained("How many samples each pixel averages");
            }
        });
        ui.checkbox(&mut out.settings.export.legend, "With the legend and labels").explained(
            "A heatmap gets its legend, and a comparison its divider, its PSNR and the names of its pictures",
        );
    }
}

fn buttons(ui: &mut Ui, prompt: &Prompt) -> Option<Command> {
    let verb = match prompt.action {
        FileAction::Save(_) => "Save",
        FileAction::Open(_) if prompt.takes_folder() && prompt.name.trim().is_empty() => "Open this folder",
        FileAction::Open(_) => "Open",
    };
    let browse = |ui: &mut Ui| {
        ui.button("Browse…").explained("Use the system's file dialog").clicked().then_some(Command::Browse)
    };
    let answer = |ui: &mut Ui| {
        let submit = ui.add(Button::new(verb).fill(theme::SELECTED)).clicked().then_some(Command::SubmitPrompt);
        submit.or(ui.button("Cancel").clicked().then_some(Command::SetPrompt(None)))
    };
    let (browse, answer) = Sides::new().show(ui, browse, answer);
    browse.or(answer)
}

fn explanation(action: FileAction) -> &'static str {
    match action {
        FileAction::Open(OpenKind::Scene) => "A scene's file or folder, the URL of a streamed SOG, or a view file.",
        FileAction::Open(OpenKind::SecondScene) => "A scene's file or folder, in any format.",
        FileAction::Open(OpenKind::Photo) => "A PNG, JPEG or WebP, or a folder of them named after the cameras.",
        FileAction::Open(OpenKind::View) => "Its camera, options and comparison are used, whatever scene it names.",
        FileAction::Open(OpenKind::Cameras) => "A cameras.json, a transforms.json, or the folder of a COLMAP model.",
        FileAction::Open(OpenKind::Path) => {
            "One of ours, nerfstudio's camera_path.json, or SuperSplat's settings or project."
        }
        FileAction::Save(SaveKind::Path) => "The keyframes, the timing and the lens, for this window and for --path.",
        FileAction::Save(SaveKind::Video) => "A .mp4, .webm or .gif of what the window shows, along the path.",
        FileAction::Save(SaveKind::Picture) => "A PNG of the picture, drawn again at this size.",
        FileAction::Save(SaveKind::Values) => "The view's numbers at each pixel, as an array for NumPy.",
        FileAction::Save(SaveKind::View) => "The scene's path, the camera, every picture option and any comparison.",
        FileAction::Save(SaveKind::Scene) => {
            "Leaves out hidden splats, and keeps the transform and the up direction.\nThe cameras go in a file beside it, if they would be lost."
        }
        FileAction::Save(SaveKind::Indices) => "A list of the hidden splats, for splatscope convert --without.",
        FileAction::Save(SaveKind::Table(_)) => "Every row, with all the digits of each number.",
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
