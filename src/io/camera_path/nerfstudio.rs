//! nerfstudio's `camera_path.json`, which has a camera for each frame.

use anyhow::{Context, Result, bail, ensure};
use glam::{DMat3, DMat4};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::camera_path::{CameraPath, Pose};
use crate::io::json;
use crate::{Camera, Lens};

#[derive(Deserialize)]
struct Saved {
    camera_path: Vec<Frame>,
    render_width: u32,
    render_height: u32,
    fps: Option<f64>,
    seconds: Option<f64>,
    camera_type: Option<String>,
    crop: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Frame {
    /// By rows, with the axes right, up and back.
    camera_to_world: [f64; 16],
    fov: Option<f64>,
}

impl Frame {
    fn pose(&self, lens: Lens) -> Result<Pose> {
        let matrix = DMat4::from_cols_array(&self.camera_to_world).transpose();
        let DMat3 { x_axis, y_axis, z_axis } = DMat3::from_mat4(matrix);
        let (position, world_from_camera) = (matrix.w_axis.truncate(), DMat3::from_cols(x_axis, -y_axis, -z_axis));
        ensure!(
            position.as_vec3().is_finite() && Camera::is_rotation(world_from_camera),
            "its camera_to_world must be a position and a rotation, without scaling or mirroring"
        );
        // Even a fisheye's focal length is that of a pinhole with this field of view.
        let zoom =
            self.fov.and_then(|fov| Pose::zoom_of(Lens::Pinhole, fov)).or((lens == Lens::Equirect).then_some(1.0));
        Ok(Pose { position, world_from_camera, zoom: zoom.context("it needs a fov between 0 and 180 degrees")? })
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<(CameraPath, Option<String>)> {
    let saved: Saved = json::parse(bytes, "a nerfstudio path")?;
    let lens = match saved.camera_type.unwrap_or_default().trim().to_lowercase().as_str() {
        "" | "perspective" => Lens::Pinhole,
        "fisheye" => Lens::Fisheye,
        "equirectangular" => Lens::Equirect,
        other => {
            bail!("its camera_type is {other:.30?}, and only perspective, fisheye and equirectangular can be drawn")
        }
    };
    ensure!(!saved.camera_path.is_empty(), "its camera_path has no frames; add keyframes, and export it again");
    let pose = |(index, frame): (usize, &Frame)| frame.pose(lens).with_context(|| format!("frame {index}"));
    let poses = saved.camera_path.iter().enumerate().map(pose).collect::<Result<_>>()?;
    let template = CameraPath::plain_template([saved.render_width, saved.render_height], lens);
    template.validate()?;
    let warning = saved.crop.map(|_| "the path's crop box is not applied".into());
    Ok((CameraPath::baked(poses, template).with_timing(saved.seconds, saved.fps)?, warning))
}
