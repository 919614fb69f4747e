//! What has to be answered before anything else: a path, or whether to go ahead and lose something.

use egui::{Checkbox, DragValue, Id, Key, Label, Modal, RichText, Sides, TextEdit, Ui};

use super::{theme, widgets};
use crate::viewer::commands::{Command, Export, Input, Loss, Output, Prompt, Purpose, Question, typed_path};
use crate::viewer::state::State;

const WIDTH: f32 = 360.0;

pub(super) fn show(ui: &Ui, state: &mut State) {
    if let Some(question) = state.question.take() {
        let title = if question.loss == Loss::File { "Replace the file?" } else { "Forget what is hidden?" };
        let is_open = modal(ui, title, |ui| !answer(ui, &question, state));
        state.question = is_open.then_some(question);
    } else if let Some(mut prompt) = state.prompt.take() {
        let is_open = modal(ui, prompt.purpose.title(), |ui| !ask_for_path(ui, &mut prompt, state));
        state.prompt = is_open.then_some(prompt);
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

/// Returns whether the question was answered.
fn answer(ui: &mut Ui, Question { text, loss, command }: &Question, state: &mut State) -> bool {
    ui.set_width(WIDTH);
    ui.add(Label::new(text).wrap());
    ui.add_space(8.0);
    let buttons = |ui: &mut Ui| {
        let goes_ahead = ui.button(if *loss == Loss::File { "Replace" } else { "Forget it" }).clicked();
        if goes_ahead {
            state.commands.push(Command::Confirmed(Box::new(command.clone())));
        }
        let saves = *loss == Loss::Hiding && ui.button("Save first…").clicked();
        if saves {
            state.prompt_to_save_hiding();
        }
        ui.button("Cancel").clicked() || goes_ahead || saves
    };
    Sides::new().show(ui, |_| {}, buttons).1
}

/// Returns whether the prompt is done with.
fn ask_for_path(ui: &mut Ui, prompt: &mut Prompt, state: &mut State) -> bool {
    ui.set_width(WIDTH);
    let is_of_view = matches!(prompt.purpose, Purpose::Save(Output::Picture | Output::Values | Output::View));
    if let Purpose::Save(mut output) = prompt.purpose {
        let of_view = [(Output::Picture, "picture"), (Output::Values, "raw values"), (Output::View, "view file")];
        let of_hiding = [(Output::Remainder, "the splats that are left"), (Output::Indices, "the hidden indices")];
        widgets::choice(ui, "Save", &mut output, if is_of_view { &of_view } else { &of_hiding });
        prompt.change_output(output);
    }
    widgets::hint(ui, explanation(prompt.purpose));
    if let Some(layout) = state.layout().filter(|_| is_of_view) {
        size(ui, &mut state.export, [layout.camera.width, layout.camera.height], state.room.largest_side);
        let legend = Checkbox::new(&mut state.export.legend, "With the legend and labels");
        ui.add_enabled(prompt.purpose == Purpose::Save(Output::Picture), legend);
    }

    let field = TextEdit::singleline(&mut prompt.path).hint_text("Path").margin(5.0).desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("File");
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if !entered && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    advise_on_file_dialog(ui, state);
    ui.add_space(4.0);
    let (browses, copies, goes, cancels) = {
        let others =
            |ui: &mut Ui| (ui.button("Browse…").clicked(), is_of_view && ui.button("Copy as command").clicked());
        let verb = if let Purpose::Save(_) = prompt.purpose { "Save" } else { "Open" };
        let (others, own) =
            Sides::new().show(ui, others, |ui| (ui.button(verb).clicked(), ui.button("Cancel").clicked()));
        (others.0, others.1, (own.0 || entered) && typed_path(&prompt.path).is_some(), own.1)
    };
    state.commands.extend(browses.then_some(Command::Browse(prompt.purpose)));
    state.commands.extend(copies.then_some(Command::CopyCommandLine));
    state.commands.extend(typed_path(&prompt.path).filter(|_| goes).map(|path| prompt.purpose.command(path)));
    if goes && matches!(prompt.purpose, Purpose::Open(_)) {
        state.answered = Some(prompt.clone());
    }
    copies || goes || cancels
}

/// Goes under a path field. Windows and macOS always have a dialog.
pub(super) fn advise_on_file_dialog(ui: &mut Ui, state: &State) {
    if state.dialog_gave_nothing && !cfg!(any(windows, target_os = "macos")) {
        widgets::hint(ui, "If no file dialog came up, type the path, or install xdg-desktop-portal or zenity.");
    }
}

fn explanation(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Open(Input::Scene | Input::SecondScene) => "A scene's file or folder, in any format.",
        Purpose::Open(Input::Photo) => "A PNG, JPEG or WebP, or a folder of them named after the cameras.",
        Purpose::Open(Input::View) => "A view file that was saved from this window.",
        Purpose::Save(Output::Picture) => "A PNG of what the window shows, drawn again at this size.",
        Purpose::Save(Output::Values) => "The view's numbers at each pixel, as an array for NumPy.",
        Purpose::Save(Output::View) => "The camera and every picture option, for --view.",
        Purpose::Save(Output::Remainder) => {
            "A new PLY or SPZ without the hidden splats, with its cameras and this side up."
        }
        Purpose::Save(Output::Indices) => "A list for splatscope convert --without.",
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
