//! Turns the pointer and the held keys into movement of the camera.

use egui::{Color32, Event, Id, Key, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui};
use glam::{DVec2, DVec3, Vec2};

use super::theme;
use crate::viewer::navigation::{Gesture, Navigation};
use crate::viewer::state::{Command, State};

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
    pub(super) fn flash_pivot(&mut self) {
        self.pivot_flash = PIVOT_FLASH_SECONDS;
    }

    pub(super) fn show(&mut self, ui: &mut Ui, state: &mut State) {
        let window = ui.content_rect();
        let scene = ui.interact(window, Id::unique("scene"), Sense::CLICK | Sense::DRAG).accessible_name("Scene");
        if scene.is_pointer_button_down_on() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        // The pointer's place is the corner of a pixel; its centre cannot round to a neighbour.
        let half_pixel = egui::Vec2::splat(0.5 / ui.pixels_per_point());
        let share = |point: Pos2| Vec2::from_array(((point + half_pixel - window.min) / window.size()).into());
        state.cursor = scene.hover_pos().map(share);
        if scene.double_clicked() {
            state.commands.extend(scene.interact_pointer_pos().map(share).map(Command::PickPivot));
        }

        let thrust = self.thrust(ui);
        let Some(open) = &mut state.scene else { return };
        // Time spent idle is not time spent flying.
        let seconds = self.moved_at.map_or(1.0 / 60.0, |then| ui.time() - then);
        let gesture = gesture(ui, &scene, open.navigation.camera().fov());
        open.navigation.advance(seconds, gesture, thrust);
        if self.pivot_flash > 0.0 {
            mark_pivot(ui, window, &open.navigation, (2.0 * self.pivot_flash / PIVOT_FLASH_SECONDS).min(1.0) as f32);
            self.pivot_flash -= seconds;
            ui.request_repaint();
        }
        self.moved_at = (open.navigation.is_moving() || self.pivot_flash > 0.0).then(|| ui.time());
        if self.moved_at.is_some() {
            ui.request_repaint();
        }
    }

    fn thrust(&mut self, ui: &Ui) -> DVec3 {
        let typing = ui.text_edit_focused();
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

fn mark_pivot(ui: &Ui, window: Rect, navigation: &Navigation, opacity: f32) {
    let camera = navigation.camera().with_size([window.width(), window.height()].map(|side| side as u32));
    let seen = camera.world_from_camera.transpose() * (navigation.pivot() - camera.position);
    if let Some(at) = camera.project(seen).map(|at| at.as_vec2()) {
        for (width, color) in [(4.0, Color32::from_black_alpha(120)), (2.0, theme::BRIGHT)] {
            ui.painter().circle_stroke(egui::pos2(at.x, at.y), 8.0, Stroke::new(width, color.gamma_multiply(opacity)));
        }
    }
}
