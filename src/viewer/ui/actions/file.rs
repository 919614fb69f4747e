//! Opening and saving.

use egui::Key;

use super::conditions::{CTRL, CTRL_SHIFT, NONE, ask_to_open, ask_to_save, has_hidden, is_loaded};
use crate::io;
use crate::viewer::commands::Command;
use crate::viewer::files::{OpenKind, SaveKind};
use crate::viewer::preferences::Tab;
use crate::viewer::ui::action::Action;

pub(in crate::viewer::ui) const OPEN: Action =
    Action::new("Open…", "Open a scene, or a view file with its scene", |_, out| ask_to_open(out, OpenKind::Scene))
        .key(CTRL, Key::O)
        .always();
pub(in crate::viewer::ui) const OPEN_DEMO: Action =
    Action::new("Open the demo", "Open the built-in scene", |_, out| {
        out.send(Command::Open(OpenKind::Scene, io::DEMO.into()))
    })
    .always();
pub(in crate::viewer::ui) const APPLY_VIEW: Action =
    Action::new("Apply a view file…", "Use a saved camera and options on the scene that is open", |_, out| {
        ask_to_open(out, OpenKind::View)
    })
    .when(is_loaded);
pub(in crate::viewer::ui) const LOAD_CAMERAS: Action =
    Action::new("Load cameras…", "Read a cameras.json, a transforms.json or a COLMAP model", |_, out| {
        ask_to_open(out, OpenKind::Cameras)
    })
    .when(is_loaded);
pub(in crate::viewer::ui) const SECOND_SCENE: Action = Action::new(
    "Compare with a scene…",
    "Draw another file under the same camera, such as a compressed copy",
    |_, out| {
        ask_to_open(out, OpenKind::SecondScene);
        out.panel.show(Tab::Compare);
    },
)
.when(is_loaded);
pub(in crate::viewer::ui) const PHOTO: Action = Action::new(
    "Compare with a photo…",
    "Set the picture against a photo, or a folder of the dataset's photos",
    |_, out| {
        ask_to_open(out, OpenKind::Photo);
        out.panel.show(Tab::Compare);
    },
)
.when(is_loaded);
pub(in crate::viewer::ui) const SAVE_SCENE: Action = Action::new(
    "Save the scene…",
    "Write it in any format, without the hidden splats, and with its transform and up direction",
    |state, out| state.scene.iter().for_each(|open| ask_to_save(out, open.save_kind())),
)
.key(CTRL, Key::S)
.when(is_loaded);
pub(in crate::viewer::ui) const SAVE_INDICES: Action =
    Action::new("Save the hidden indices…", "Write the list of hidden splats, for --without", |_, out| {
        ask_to_save(out, SaveKind::Indices)
    })
    .when(has_hidden);
pub(in crate::viewer::ui) const SAVE_VIEW: Action = Action::new(
    "Save a view file…",
    "Keep this camera, the options and any comparison, to open them again",
    |_, out| ask_to_save(out, SaveKind::View),
)
.when(is_loaded);
pub(in crate::viewer::ui) const SAVE_SCREENSHOT: Action =
    Action::new("Save a screenshot…", "Write the picture as a PNG of any size", |_, out| {
        ask_to_save(out, SaveKind::Picture)
    })
    .key(CTRL_SHIFT, Key::S)
    .when(is_loaded);
pub(in crate::viewer::ui) const QUICK_SCREENSHOT: Action =
    Action::new("Quick screenshot", "Write a numbered PNG to the working folder at once", |_, out| {
        out.send(Command::Screenshot)
    })
    .key(NONE, Key::F12);
pub(in crate::viewer::ui) const SAVE_VALUES: Action =
    Action::new("Save the raw values…", "Write the view's number at each pixel, as an array for NumPy", |_, out| {
        ask_to_save(out, SaveKind::Values)
    })
    .when(is_loaded);
pub(in crate::viewer::ui) const QUIT: Action =
    Action::new("Quit", "Close the window", |_, out| out.send(Command::Close)).key(CTRL, Key::Q).always();
