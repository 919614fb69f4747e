//! Turns the pointer and the held keys into movement of the camera.

use egui::{Event, Key, PointerButton, Response, Shape, Stroke, Ui};
use glam::{DVec2, DVec3};

use super::stage::{Stage, edged};
use super::theme;
use crate::viewer::navigation::Gesture;
use crate::viewer::settings::Against;
use crate::viewer::state::State;

/// By their place on the keyboard, each with its thrust right, up and forward.
const FLIGHT_KEYS: [(Key, DVec3); 6] = [
    (Key::W, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::S, DVec3::NEG_Z),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];
/// Shift multiplies the flying speed by this, and Alt divides it.
const GEAR: f64 = 4.0;
/// In radians, for a drag as long as the window is high.
const ORBIT_RATE: f64 = 4.0;
/// In degrees. Looking around speeds up with the field of view, but no further than at this one.
const WIDEST_LOOK: f64 = 140.0;
/// For each point scrolled.
const APPROACH_RATE: f64 = 0.003;
const PIVOT_FLASH_SECONDS: f64 = 0.8;

pub(super) fn flies(place: Key) -> bool {
    FLIGHT_KEYS.iter().any(|&(key, _)| key == place)
}

#[derive(Default)]
pub(super) struct Steering {
    held: [bool; FLIGHT_KEYS.len()],
    /// When the camera last advanced, unless it was then at rest.
    moved_at: Option<f64>,
    /// For how many more seconds the pivot is marked.
    pivot_flash: f64,
}

impl Steering {
    /// `is_selecting` says that the pointer's drag is not for the camera.
    pub(super) fn show(&mut self, ui: &Ui, scene: &Response, is_selecting: bool, state: &mut State) {
        if scene.is_pointer_button_down_on() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        let thrust = self.thrust(ui, ui.text_edit_focused() || state.prompt.is_some() || state.question.is_some());
        // A photo, and pictures side by side, keep their frame wherever the camera goes.
        let framed = state.layout().filter(|layout| layout.panes == 1 && state.against() != Some(Against::Photo));
        let Some(open) = &mut state.scene else { return };
        // Time spent idle is not time spent flying.
        let seconds = self.moved_at.map_or(1.0 / 60.0, |then| ui.time() - then);
        let gesture =
            if is_selecting { Gesture::default() } else { gesture(ui, scene, open.navigation.camera().fov()) };
        open.navigation.advance(seconds, gesture, thrust);
        if let Some(layout) = framed {
            open.unpin_if_moved(f64::from(layout.pane.y) / f64::from(state.room.size.y));
        }
        self.pivot_flash =
            if std::mem::take(&mut state.pivot_moved) { PIVOT_FLASH_SECONDS } else { self.pivot_flash - seconds };
        self.moved_at = (open.navigation.is_moving() || self.pivot_flash > 0.0).then(|| ui.time());
        if self.moved_at.is_some() {
            ui.request_repaint();
        }
    }

    /// Marks a pivot that has just been set.
    pub(super) fn mark_pivot(&self, ui: &Ui, stage: &Stage, state: &State) {
        let open = state.scene.as_ref().filter(|_| self.pivot_flash > 0.0);
        if let Some(at) = open.and_then(|open| stage.project(open.navigation.pivot())) {
            let color = theme::BRIGHT.gamma_multiply((2.0 * self.pivot_flash / PIVOT_FLASH_SECONDS).min(1.0) as f32);
            stage.paint(ui, &edged(Stroke::new(2.0, color), |stroke| Shape::circle_stroke(at, 8.0, stroke)));
        }
    }

    fn thrust(&mut self, ui: &Ui, typing: bool) -> DVec3 {
        ui.input(|input| {
            // A tap that begins and ends between two frames counts for one.
            let mut tapped = [false; FLIGHT_KEYS.len()];
            for event in &input.events {
                match *event {
                    Event::Key { physical_key: Some(place), pressed, modifiers, .. } => {
                        if let Some(index) = FLIGHT_KEYS.iter().position(|&(key, _)| key == place) {
                            self.held[index] = pressed && !modifiers.command;
                            tapped[index] |= self.held[index];
                        }
                    }
                    // The releases will go to another window.
                    Event::WindowFocused(false) => (self.held, tapped) = Default::default(),
                    _ => {}
                }
            }
            if typing {
                (self.held, tapped) = Default::default();
            }
            let down = (0..FLIGHT_KEYS.len()).filter(|&index| self.held[index] || tapped[index]);
            let gear = GEAR.powi(i32::from(input.modifiers.shift) - i32::from(input.modifiers.alt));
            gear * down.map(|index| FLIGHT_KEYS[index].1).sum::<DVec3>().normalize_or_zero()
        })
    }
}

fn gesture(ui: &Ui, scene: &Response, fov: f64) -> Gesture {
    let drag = DVec2::new(scene.drag_delta().x.into(), scene.drag_delta().y.into());
    let drag = drag / f64::from(scene.rect.height().max(1.0));
    let (shift, scroll, pinch) =
        ui.input(|input| (input.modifiers.shift, input.smooth_scroll_delta().y, input.zoom_delta()));
    let mut gesture = Gesture::default();
    if scene.dragged_by(PointerButton::Secondary) {
        gesture.look = drag * 1.5 * fov.min(WIDEST_LOOK).to_radians();
    } else if scene.dragged_by(PointerButton::Middle) || shift {
        gesture.pan = drag;
    } else {
        gesture.orbit = drag * ORBIT_RATE;
    }
    if scene.contains_pointer() {
        gesture.approach = f64::from(scroll) * APPROACH_RATE + f64::from(pinch).ln();
    }
    gesture
}
