//! Everything that a menu entry, a button or a key can do, each with its name, its explanation and its shortcut.

mod conditions;
mod edit;
mod file;
mod path;
mod tools;
mod view;

pub(super) use self::edit::*;
pub(super) use self::file::*;
pub(super) use self::path::*;
pub(super) use self::tools::*;
pub(super) use self::view::*;
use super::action::Action;

/// Groups of actions, with a line between them.
type Groups = &'static [&'static [Action]];

pub(super) const OPENING: Groups = &[&[OPEN, OPEN_DEMO]];
pub(super) const FILE: Groups = &[
    &[LOAD_CAMERAS, APPLY_VIEW, SECOND_SCENE, PHOTO],
    &[SAVE_SCENE, SAVE_INDICES],
    &[SAVE_SCREENSHOT, QUICK_SCREENSHOT, EXPORT_VIDEO, SAVE_VIEW, SAVE_VALUES],
];
pub(super) const QUITTING: Groups = &[&[QUIT]];
pub(super) const EDIT: Groups = &[
    &[UNDO, REDO],
    &[HIDE_SELECTED, SHOW_ONLY_SELECTED, SHOW_ALL, CLOSE_INSPECTOR],
    &[TURN_OVER, RESET],
    &[COPY_COMMAND, COPY_RENDER, COPY_CONVERT],
];
pub(super) const SELECT: Groups =
    &[&[RECTANGLE, LASSO, BRUSH, BOX, SPHERE, HISTOGRAM], &[FLOATERS, PRUNE], &[SELECT_ALL, SELECT_NONE, INVERT]];
pub(super) const TRANSFORM: Groups = &[&[MEASURE_LENGTH, LEVEL, ORIGIN], &[RESET_TRANSFORM]];
pub(super) const VIEWPOINT: Groups = &[&[TOP, FRONT, SIDE], &[ORTHOGRAPHIC, GROUND_GRID]];
pub(super) const VIEW: Groups = &[
    &[FRAME, FIRST_VIEW, PREVIOUS_CAMERA, NEXT_CAMERA, FREEZE],
    &[GLOBAL, QUEUE, EXACT, FREEZE_SORT, COMPARE, NEXT_VIEW],
    &[TILE_GRID, SHOW_CAMERAS, PANEL, FULL_SCREEN],
];
pub(super) const MEASURE: Groups =
    &[&[WORST_PIXEL, WORST_TILE], &[RANK_REGION, RANK_VIEW], &[SWEEP_VIEW, SWEEP_DATASET]];
pub(super) const PATH: Groups = &[
    &[ADD_KEYFRAME, REPLACE_KEYFRAME, EARLIER, LATER, DELETE_KEYFRAME],
    &[PLAY, PREVIOUS_FRAME, NEXT_FRAME, MEASURE_POPPING],
    &[ORBIT, TOUR, OPEN_PATH, SAVE_PATH, CLOSE_PATH, EXPORT_VIDEO],
];
pub(super) const HELP: Groups = &[&[CONTROLS]];

const MENUS: [(&str, &[Groups]); 5] = [
    ("File", &[OPENING, FILE, QUITTING]),
    ("Edit", &[EDIT, SELECT, TRANSFORM]),
    ("View", &[VIEW, VIEWPOINT, MEASURE]),
    ("Path", &[PATH]),
    ("Help", &[HELP]),
];

/// Each menu's name and actions, with those of its submenus.
pub(super) fn by_menu() -> impl Iterator<Item = (&'static str, impl Iterator<Item = Action>)> {
    MENUS.into_iter().map(|(name, parts)| (name, parts.iter().copied().flatten().copied().flatten().copied()))
}

pub(super) fn all() -> impl Iterator<Item = Action> {
    by_menu().flat_map(|(_, actions)| actions)
}
