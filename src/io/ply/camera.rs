//! The camera of the photo that SHARP made a scene from, which it stores in three elements.

use anyhow::Result;
use glam::{DMat4, DVec2};

use super::body::Row;
use super::{Body, Header};
use crate::io::Decoded;
use crate::{Camera, Distortion, Lens};

const ELEMENTS: [(&str, usize); 3] = [("extrinsic", 16), ("intrinsic", 9), ("image_size", 2)];

pub(super) fn read(header: &Header, body: &mut Body, decoded: &mut Decoded) -> Result<()> {
    let (mut values, mut row) = (Vec::new(), Row::new());
    for (name, count) in ELEMENTS {
        let Some(element) = header.element(name).filter(|it| it.count == count && it.properties.len() == 1) else {
            return Ok(());
        };
        body.seek(element)?;
        for _ in 0..count {
            body.read_row(element, &mut row)?;
            values.push(row[0].first().copied().unwrap_or(f64::NAN));
        }
    }
    // Both matrices are row-major, and the first is world-to-camera.
    let (extrinsic, intrinsic, size) = (DMat4::from_cols_slice(&values).transpose(), &values[16..25], &values[25..]);
    let world_from_camera = glam::DMat3::from_mat4(extrinsic).transpose();
    let camera = Camera {
        name: String::new(),
        position: -(world_from_camera * extrinsic.w_axis.truncate()),
        world_from_camera,
        width: size[0] as u32,
        height: size[1] as u32,
        focal: DVec2::new(intrinsic[0], intrinsic[4]),
        principal_point: DVec2::new(intrinsic[2], intrinsic[5]),
        lens: Lens::Pinhole,
        distortion: Distortion::default(),
    };
    match camera.validate() {
        Ok(()) => {
            decoded.metadata.cameras.push(camera);
            decoded.metadata.unread.retain(|unread| ELEMENTS.iter().all(|(name, _)| name != unread));
            decoded.infer("a camera, from the elements extrinsic, intrinsic and image_size");
        }
        Err(error) => decoded.warn(format!("the file's own camera was left out: {error}")),
    }
    Ok(())
}
