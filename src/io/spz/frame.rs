//! The extension record in which an SPZ names the directions of its axes.

use glam::DVec3;

use super::container::word;
use crate::io::{Decoded, Up};

const FRAME_RECORD: u32 = 0xadbe_0003;
/// Where +X, +Y and +Z point, for each number from 1.
const FRAMES: [&str; 16] =
    ["LDB", "RDB", "LUB", "RUB", "LDF", "RDF", "LUF", "RUF", "LFD", "RFD", "LFU", "RFU", "LBD", "RBD", "LBU", "RBU"];
/// The right-handed frames that we write: one for each direction that can be up.
const WRITTEN: [&str; 4] = ["RUB", "RDF", "RFU", "RBD"];

/// Takes up from the records, among which those of other types are skipped.
pub(super) fn apply(mut records: &[u8], decoded: &mut Decoded) {
    decoded.facts.up = Up::new(DVec3::Y, "the definition of SPZ, which some converters ignore");
    while !records.is_empty() {
        let head = records.split_off(..8);
        let Some((head, payload)) = head.and_then(|head| Some((head, records.split_off(..word(head, 4) as usize)?)))
        else {
            return decoded.warn("an extension record is cut short, and was ignored");
        };
        if word(head, 0) != FRAME_RECORD || payload.len() < 4 || word(payload, 0) == 0 {
            continue;
        }
        let Some(frame) = FRAMES.get(word(payload, 0) as usize - 1) else {
            decoded.warn(format!("the file's frame, number {}, is unknown", word(payload, 0)));
            continue;
        };
        decoded.facts.up = Up::new(direction(frame, 'U', 'D'), "the frame that the file names");
        if direction(frame, 'R', 'L').cross(direction(frame, 'U', 'D')) != direction(frame, 'B', 'F') {
            decoded.warn(format!("the file's frame, {frame}, is left-handed, so the scene appears mirrored"));
        }
    }
}

/// The record for the frame whose up is nearest to `up`, and that direction.
pub(super) fn record(up: DVec3) -> ([u8; 12], DVec3) {
    let written = FRAMES.into_iter().zip(1..).filter(|(frame, _)| WRITTEN.contains(frame));
    let nearest = written.map(|(frame, number)| (direction(frame, 'U', 'D'), number));
    let (axis, number) = nearest.max_by(|a, b| a.0.dot(up).total_cmp(&b.0.dot(up))).unwrap_or_default();
    (bytemuck::cast([FRAME_RECORD, 4, number].map(u32::to_le_bytes)), axis)
}

/// The vector that points `towards` in this frame.
fn direction(frame: &str, towards: char, away: char) -> DVec3 {
    let sign = |letter: char| f64::from(letter == towards) - f64::from(letter == away);
    frame.chars().zip(DVec3::AXES).map(|(letter, axis)| axis * sign(letter)).sum::<DVec3>() + 0.0
}
