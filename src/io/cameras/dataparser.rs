//! The rotation, translation and scale that nerfstudio applies to a dataset before training.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::{DAffine3, DMat3, DVec3};
use serde::Deserialize;

use super::poses::PosedCameras;
use crate::io::folder::Listing;
use crate::io::{json, with_path};

const FILE_NAME: &str = "dataparser_transforms.json";

/// Rows of a rigid transform. A fourth row is ignored.
pub(super) type Rows = Vec<[f64; 4]>;

/// Maps a point p to `scale · rigid(p)`.
#[derive(Clone, Copy)]
pub(super) struct Similarity {
    rigid: DAffine3,
    scale: f64,
}

/// The transform from the dataset's original frame, from the first of these folders that has one.
pub(super) fn find<'a>(mut folders: impl Iterator<Item = &'a Path>) -> crate::Result<Option<Similarity>> {
    #[derive(Deserialize)]
    struct Dataparser {
        transform: Rows,
        scale: f64,
    }
    let read = |file: &Path| {
        let Dataparser { transform, scale } = json::parse(&json::read(file)?, "a dataparser transform")?;
        Similarity::new(Some(&transform), scale)
    };
    let file = folders.find_map(|folder| Listing::of(folder).file(FILE_NAME));
    file.map(|file| with_path(&file, || read(&file))).transpose()
}

pub(super) fn affine(rows: &Rows) -> Result<DAffine3> {
    ensure!(matches!(rows.len(), 3 | 4), "a matrix must have 3 or 4 rows, not {}", rows.len());
    let column = |index: usize| DVec3::new(rows[0][index], rows[1][index], rows[2][index]);
    Ok(DAffine3::from_cols(column(0), column(1), column(2), column(3)))
}

impl Similarity {
    pub(super) fn new(rows: Option<&Rows>, scale: f64) -> Result<Self> {
        let rigid = rows.map_or(Ok(DAffine3::IDENTITY), affine)?;
        let basis = rigid.matrix3;
        ensure!(
            (basis.transpose() * basis).abs_diff_eq(DMat3::IDENTITY, 1e-2),
            "the transform may only rotate and translate"
        );
        ensure!(scale.is_normal() && scale > 0.0, "the scale must be above 0, not {scale:?}");
        Ok(Self { rigid, scale })
    }

    /// This transform, for points that have already been through `applied`.
    pub(super) fn after_undoing(self, applied: Self) -> Self {
        Self { rigid: self.rigid * applied.rigid.inverse(), scale: self.scale / applied.scale }
    }

    pub(super) fn apply(self, mut posed: PosedCameras) -> Result<PosedCameras> {
        for camera in &mut posed.cameras {
            camera.position = self.scale * self.rigid.transform_point3(camera.position);
            camera.world_from_camera = self.rigid.matrix3 * camera.world_from_camera;
            camera.validate()?;
        }
        Ok(posed)
    }
}
