//! Something that the user can do, and its forms: a menu entry, a button, a checkbox and a shortcut.

use egui::{Button, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::output::Output;
use super::widgets::Explained;
use crate::viewer::commands::Command;
use crate::viewer::state::State;

/// egui has no keys for the number pad, so these stand in for it.
pub(in crate::viewer) const NUMBER_PAD: [(Key, &str); 4] =
    [(Key::F21, "Numpad 1"), (Key::F23, "Numpad 3"), (Key::F25, "Numpad 5"), (Key::F27, "Numpad 7")];

#[derive(Clone, Copy)]
pub(super) struct Action {
    pub name: &'static str,
    pub meaning: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    is_possible: fn(&State) -> bool,
    /// What its key says when it is not.
    refusal: Option<&'static str>,
    /// For one that turns something on and off, or is one of several choices.
    is_on: fn(&State, &Output) -> bool,
    run: fn(&State, &mut Output),
}

impl Action {
    /// It needs a scene.
    pub(super) const fn new(name: &'static str, meaning: &'static str, run: fn(&State, &mut Output)) -> Self {
        Self {
            name,
            meaning,
            shortcut: None,
            refusal: None,
            is_possible: |state| state.scene.is_some(),
            is_on: |_, _| false,
            run,
        }
    }

    pub(super) const fn key(self, modifiers: Modifiers, key: Key) -> Self {
        Self { shortcut: Some(KeyboardShortcut::new(modifiers, key)), ..self }
    }

    pub(super) const fn when(self, is_possible: fn(&State) -> bool) -> Self {
        Self { is_possible, ..self }
    }

    pub(super) const fn or_say(self, refusal: &'static str) -> Self {
        Self { refusal: Some(refusal), ..self }
    }

    pub(super) const fn always(self) -> Self {
        self.when(|_| true)
    }

    pub(super) const fn on_if(self, is_on: fn(&State, &Output) -> bool) -> Self {
        Self { is_on, ..self }
    }

    pub(super) fn perform(self, state: &State, out: &mut Output) {
        if (self.is_possible)(state) {
            (self.run)(state, out);
        } else {
            out.commands.extend(self.refusal.map(Command::Explain));
        }
    }

    /// With the names that the modifiers have on this system's keyboards.
    pub(super) fn keys(self, ui: &Ui) -> Option<String> {
        let KeyboardShortcut { modifiers, logical_key } = self.shortcut?;
        let held = [(modifiers.command, "Ctrl+"), (modifiers.shift, "Shift+"), (modifiers.alt, "Alt+")];
        let held: String = held.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect();
        // The built-in font has no arrows, and a lone period is hard to see.
        let is_spelled = matches!(logical_key, Key::Period | Key::ArrowLeft | Key::ArrowRight);
        let key = if is_spelled { logical_key.name() } else { logical_key.symbol_or_name() };
        let key = NUMBER_PAD.iter().find(|(own, _)| *own == logical_key).map_or(key, |(_, name)| name);
        Some(in_local_keys(ui, &(held + key)))
    }

    pub(super) fn button(self, ui: &mut Ui, state: &State, out: &mut Output) -> Response {
        let keys = self.keys(ui).map(|keys| format!(" ({keys})")).unwrap_or_default();
        self.add(ui, Button::new(self.name), state, out).explained(in_local_keys(ui, self.meaning) + &keys)
    }

    /// In a row.
    pub(super) fn buttons(ui: &mut Ui, actions: &[Self], state: &State, out: &mut Output) {
        ui.horizontal(|ui| actions.iter().for_each(|action| _ = action.button(ui, state, out)));
    }

    /// In a row that they fill.
    pub(super) fn grid(ui: &mut Ui, actions: &[Self], state: &State, out: &mut Output) {
        const GAP: f32 = 4.0;
        let font = egui::TextStyle::Button.resolve(ui.style());
        let width_of =
            |action: &Self| ui.painter().layout_no_wrap(action.name.into(), font.clone(), Default::default()).size().x;
        let spare = ui.available_width() + GAP - actions.iter().map(|action| width_of(action) + GAP).sum::<f32>();
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            ui.spacing_mut().button_padding.x = (0.5 * spare / actions.len() as f32).floor().max(2.0);
            actions.iter().for_each(|action| _ = action.button(ui, state, out));
        });
    }

    pub(super) fn checkbox(self, ui: &mut Ui, state: &State, out: &mut Output) {
        let (mut is_on, keys) = ((self.is_on)(state, out), self.keys(ui).map(|keys| format!(" ({keys})")));
        let checkbox = ui.add_enabled((self.is_possible)(state), egui::Checkbox::new(&mut is_on, self.name));
        if checkbox.explained(self.meaning.to_owned() + &keys.unwrap_or_default()).changed() {
            self.perform(state, out);
        }
    }

    pub(super) fn menu_entry(self, ui: &mut Ui, state: &State, out: &mut Output) {
        let entry = self.add(ui, Button::new(self.name).shortcut_text(self.keys(ui).unwrap_or_default()), state, out);
        entry.accessible_name(format!("Menu: {}", self.name)).explained(in_local_keys(ui, self.meaning));
    }

    fn add(self, ui: &mut Ui, button: Button<'_>, state: &State, out: &mut Output) -> Response {
        let button = if (self.is_on)(state, out) { button.selected(true) } else { button };
        let button = ui.add_enabled((self.is_possible)(state), button);
        if button.clicked() {
            self.perform(state, out);
        }
        button
    }
}

/// Gives the modifiers in `text` the names that they have on this system's keyboards.
pub(super) fn in_local_keys(ui: &Ui, text: &str) -> String {
    if ui.os().is_mac() { text.replace("Ctrl", "Cmd").replace("Alt", "Option") } else { text.into() }
}
