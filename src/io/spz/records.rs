//! The extension records of an SPZ: the directions of its axes, and our own for what the format cannot hold.

use glam::DVec3;

use super::container::word;
use crate::io::export::Export;
use crate::io::{Decoded, Up, comments};

const FRAME_RECORD: u32 = 0xadbe_0003;
/// Holds lines that mean what a PLY's comments do. The low half is its version.
const SETTINGS_RECORD: u32 = 0x5353_0001;
/// Where +X, +Y and +Z point, for each number from 1.
const FRAMES: [&str; 16] =
    ["LDB", "RDB", "LUB", "RUB", "LDF", "RDF", "LUF", "RUF", "LFD", "RFD", "LFU", "RFU", "LBD", "RBD", "LBU", "RBU"];
/// The right-handed frames that we write: one for each direction that can be up.
const WRITTEN: [&str; 4] = ["RUB", "RDF", "RFU", "RBD"];

/// Applies the records, and skips unknown types. Returns whether the frame is left-handed.
pub(super) fn apply(mut records: &[u8], decoded: &mut Decoded) -> bool {
    let mut is_mirrored = false;
    while !records.is_empty() {
        let head = records.split_off(..8);
        let Some((head, payload)) = head.and_then(|head| Some((head, records.split_off(..word(head, 4) as usize)?)))
        else {
            decoded.warn("an extension record is cut short, and was ignored");
            break;
        };
        match word(head, 0) {
            FRAME_RECORD if payload.len() >= 4 => is_mirrored = apply_frame(word(payload, 0), decoded),
            SETTINGS_RECORD => {
                let lines: Vec<_> = String::from_utf8_lossy(payload).lines().map(String::from).collect();
                comments::apply(&lines, decoded);
            }
            _ => {}
        }
    }
    is_mirrored
}

fn apply_frame(number: u32, decoded: &mut Decoded) -> bool {
    let Some(index) = number.checked_sub(1) else { return false };
    let Some(frame) = FRAMES.get(index as usize) else {
        decoded.warn(format!("the file's frame, number {number}, is unknown"));
        return false;
    };
    decoded.metadata.up = Up::new(direction(frame, 'U', 'D'), "the frame that the file names");
    let is_mirrored = direction(frame, 'R', 'L').cross(direction(frame, 'U', 'D')) != direction(frame, 'B', 'F');
    if is_mirrored {
        decoded.infer(format!("x is negated, since the file's frame, {frame}, is left-handed"));
    }
    is_mirrored
}

/// The record of the frame whose up is nearest, and one of the settings if the header and that frame do not say all.
pub(super) fn of(export: &Export) -> Vec<u8> {
    let record =
        |kind: u32, payload: &[u8]| [&kind.to_le_bytes(), &(payload.len() as u32).to_le_bytes(), payload].concat();
    let written = FRAMES.into_iter().zip(1u32..).filter(|(frame, _)| WRITTEN.contains(frame));
    let frames = written.map(|(frame, number)| (direction(frame, 'U', 'D').dot(export.up.direction), number));
    let (cosine, number) = frames.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let mut records = record(FRAME_RECORD, &number.to_le_bytes());

    let scene = export.scene;
    let is_default = scene.filter == crate::Scene::DEFAULT_FILTER && !scene.flat && scene.background == [0.0; 3];
    if !is_default || export.up.is_chosen() || cosine < 0.9999 {
        records.extend(record(SETTINGS_RECORD, export.settings().join("\n").as_bytes()));
    }
    records
}

/// The vector that points `towards` in this frame.
fn direction(frame: &str, towards: char, away: char) -> DVec3 {
    let sign = |letter: char| f64::from(letter == towards) - f64::from(letter == away);
    frame.chars().zip(DVec3::AXES).map(|(letter, axis)| axis * sign(letter)).sum::<DVec3>() + 0.0
}
