//! Maps the pointer and the held keys to camera movement.

use egui::{Event, Key, PointerButton, Response, Ui};
use glam::{DVec2, DVec3};

use super::output::Output;
use crate::Camera;
use crate::viewer::commands::CameraCommand;
use crate::viewer::navigation::Gesture;
use crate::viewer::state::State;

/// By their position on the keyboard, each with its thrust right, up and forward.
const FLIGHT_KEYS: [(Key, DVec3); 6] = [
    (Key::W, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::S, DVec3::NEG_Z),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];
/// Shift multiplies the flying speed by this, and Alt divides it.
const SPEED_FACTOR: f64 = 4.0;
/// In radians, for a drag as long as the window is high.
const ORBIT_RATE: f64 = 4.0;
/// In degrees. Looking around speeds up with the field of view, but no further than at this one.
const WIDEST_LOOK: f64 = 140.0;
/// For each point scrolled.
const APPROACH_RATE: f64 = 0.003;

pub(super) fn flies(physical: Key) -> bool {
    FLIGHT_KEYS.iter().any(|&(key, _)| key == physical)
}

#[derive(Default)]
pub(super) struct CameraInput {
    held: [bool; FLIGHT_KEYS.len()],
    /// When the camera last advanced, unless it was then at rest.
    moved_at: Option<f64>,
}

impl CameraInput {
    /// `is_selecting` says that the pointer's drag is not for the camera. Returns whether it orbits.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        scene: &Response,
        is_selecting: bool,
        state: &State,
        out: &mut Output,
    ) -> bool {
        if scene.is_pointer_button_down_on() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        let thrust = self.thrust(ui, ui.text_edit_focused() || out.is_modal(state));
        let Some(navigation) = state.scene.as_ref().map(|open| &open.navigation) else { return false };
        // Time spent idle is not time spent flying.
        let seconds = self.moved_at.map_or(1.0 / 60.0, |then| ui.time() - then);
        let fov = Some(navigation.camera().fov()).filter(|&fov| fov > 0.0).unwrap_or(Camera::DEFAULT_FOV);
        let gesture = if is_selecting { Gesture::default() } else { gesture(ui, scene, fov) };
        let is_animating = navigation.is_moving() || navigation.pivot_flash > 0.0;
        self.moved_at = (is_animating || gesture != Gesture::default() || thrust != DVec3::ZERO).then(|| ui.time());
        if self.moved_at.is_some() {
            out.camera(CameraCommand::Move { seconds, gesture, thrust });
        }
        !is_selecting && scene.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift)
    }

    fn thrust(&mut self, ui: &Ui, typing: bool) -> DVec3 {
        ui.input(|input| {
            // A tap that begins and ends between two frames counts for one.
            let mut tapped = [false; FLIGHT_KEYS.len()];
            for event in &input.events {
                match *event {
                    Event::Key { physical_key: Some(physical), pressed, modifiers, .. } => {
                        if let Some(index) = FLIGHT_KEYS.iter().position(|&(key, _)| key == physical) {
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
            let factor = SPEED_FACTOR.powi(i32::from(input.modifiers.shift) - i32::from(input.modifiers.alt));
            factor * down.map(|index| FLIGHT_KEYS[index].1).sum::<DVec3>().normalize_or_zero()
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
