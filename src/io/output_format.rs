//! The formats that a scene can be written in.

use std::path::Path;

use anyhow::{Context, Result};
use glam::{DMat3, DVec3};

use crate::Scene;
use crate::scene::sh_coefficients;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OutputFormat {
    #[default]
    Ply,
    CompressedPly,
    Spz,
    Sog,
    StreamedSog,
    Glb,
    Splat,
}

/// The choices that writing leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Encoding {
    /// The highest degree of spherical harmonics to write.
    pub sh_degree: Option<u32>,
    /// Whether an SPZ keeps only 5 bits of degree 1, and 4 of the others.
    pub niantic_sh: bool,
    /// Whether an SPZ is turned so that +Y is up.
    pub niantic_frame: bool,
}

impl OutputFormat {
    pub(crate) const ALL: [Self; 7] =
        [Self::Ply, Self::CompressedPly, Self::Spz, Self::Sog, Self::StreamedSog, Self::Glb, Self::Splat];

    pub(crate) fn name(self) -> &'static str {
        ["PLY", "compressed PLY", "SPZ", "SOG", "streamed SOG", "GLB", ".splat"][self as usize]
    }

    /// How its file's name ends. For a streamed SOG that is the whole name.
    pub(crate) fn ending(self) -> &'static str {
        [".ply", ".compressed.ply", ".spz", ".sog", "lod-meta.json", ".glb", ".splat"][self as usize]
    }

    /// A streamed SOG gets a folder.
    pub(crate) fn file_name(self, stem: &str) -> String {
        let separator = if self == Self::StreamedSog { std::path::MAIN_SEPARATOR_STR } else { "" };
        format!("{stem}{separator}{}", self.ending())
    }

    pub(crate) fn of(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let fits = |format: &Self| match format {
            Self::StreamedSog => name == format.ending(),
            _ => name.ends_with(format.ending()),
        };
        (Self::ALL.into_iter().rfind(fits))
            .context("the name must end in .ply, .compressed.ply, .spz, .sog, .glb or .splat, or be lod-meta.json")
    }

    pub(crate) fn max_sh_degree(self) -> u32 {
        match self {
            Self::Ply | Self::Spz => Scene::MAX_SH_DEGREE,
            Self::Splat => 0,
            _ => 3,
        }
    }

    /// The degree at which a scene of `own` degree is written.
    pub(crate) fn sh_degree(self, own: u32, encoding: Encoding) -> u32 {
        own.min(self.max_sh_degree()).min(encoding.sh_degree.unwrap_or(own))
    }

    /// The turn by right angles that brings `up` nearest to +Y, if the format's readers expect it there.
    pub(super) fn turn(self, up: DVec3, encoding: Encoding) -> DMat3 {
        if self != Self::Glb && !(self == Self::Spz && encoding.niantic_frame) {
            return DMat3::IDENTITY;
        }
        let (axis, [x, y, z]) = (up.abs().max_position(), DVec3::AXES);
        match (axis, up[axis].signum()) {
            (0, sign) => DMat3::from_cols(sign * y, -sign * x, z),
            (2, sign) => DMat3::from_cols(x, -sign * z, sign * y),
            (_, 1.0) => DMat3::IDENTITY,
            // From the trainers' right, down and forward, to glTF's left, up and forward, or SPZ's right, up and back.
            _ if self == Self::Glb => DMat3::from_cols(-x, -y, z),
            _ => DMat3::from_cols(x, -y, -z),
        }
    }

    /// About how large a file of this many splats is. What compresses was fitted to real captures.
    pub(crate) fn estimated_bytes(self, splats: usize, own_sh_degree: u32, encoding: Encoding) -> u64 {
        let (count, sh) = (splats as f64, 3.0 * sh_coefficients(self.sh_degree(own_sh_degree, encoding)) as f64);
        let palette = super::palette::palette_len(splats) as f64;
        let sog = count * (12.6 + 2.0 * sh.min(1.0)) + 0.72 * sh * palette;
        let bytes = match self {
            Self::Ply | Self::Glb => count * (56.0 + 4.0 * sh),
            Self::CompressedPly => count * (16.3 + sh),
            Self::Spz => count * (15.0 + sh * if encoding.niantic_sh { 0.31 } else { 0.7 }),
            Self::Sog => sog,
            Self::StreamedSog => 2.3 * sog,
            Self::Splat => 32.0 * count,
        };
        bytes as u64
    }
}

#[test]
fn every_up_is_turned_to_y_by_a_rotation() {
    for up in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let turn = OutputFormat::Glb.turn(up, Encoding::default());
        assert_eq!((turn * up, turn.determinant()), (DVec3::Y, 1.0));
    }
}
