//! The attributes of one primitive of splats.

use anyhow::{Context, Result, ensure};
use glam::{Quat, Vec3};

use super::accessor::{Accessor, Buffers};
use super::document::{EXTENSION, Primitive};
use crate::io::encodings::color_from_dc;
use crate::{Scene, Splat};

pub(super) struct Attributes<'buffer> {
    pub(super) count: usize,
    pub(super) sh_degree: u32,
    pub(super) is_linear: bool,
    position: Accessor<'buffer>,
    rotation: Accessor<'buffer>,
    scale: Accessor<'buffer>,
    opacity: Accessor<'buffer>,
    dc: Accessor<'buffer>,
    sh: Vec<Accessor<'buffer>>,
}

impl<'buffer> Attributes<'buffer> {
    pub(super) fn of(primitive: &Primitive, buffers: &'buffer Buffers) -> Result<Self> {
        let open = |name: &str, width: usize| {
            let index = primitive.attributes.get(name).with_context(|| format!("the attribute {name} is missing"))?;
            buffers.accessor(*index, width).with_context(|| name.to_owned())
        };
        let position = open("POSITION", 3)?;
        let count = position.count;
        let own = |name: &str, width: usize| {
            let accessor = open(&format!("{EXTENSION}:{name}"), width)?;
            ensure!(accessor.count == count, "{name} has {} elements, and POSITION has {count}", accessor.count);
            Ok(accessor)
        };
        let has_degree = |degree: &u32| {
            let prefix = format!("{EXTENSION}:SH_DEGREE_{degree}_");
            primitive.attributes.keys().any(|name| name.starts_with(&prefix))
        };
        let sh_degree = (1..=Scene::MAX_SH_DEGREE).rfind(has_degree).unwrap_or(0);
        let sh = (1..=sh_degree).flat_map(|l| (0..=2 * l).map(move |n| format!("SH_DEGREE_{l}_COEF_{n}")));
        let color_space = primitive.extensions.splatting.as_ref().and_then(|it| it.color_space.as_deref());
        Ok(Self {
            count,
            sh_degree,
            is_linear: color_space == Some("lin_rec709_display"),
            position,
            rotation: own("ROTATION", 4)?,
            scale: own("SCALE", 3)?,
            opacity: own("OPACITY", 1)?,
            dc: own("SH_DEGREE_0_COEF_0", 3)?,
            sh: sh.map(|name| own(&name, 3)).collect::<Result<_>>()?,
        })
    }

    pub(super) fn negative_scales(&self) -> usize {
        (0..self.count).flat_map(|index| self.scale.get::<3>(index)).filter(|&scale| scale < 0.0).count()
    }

    /// A splat in the mesh's own frame. Its higher coefficients go to `sh`.
    pub(super) fn splat(&self, index: usize, sh: &mut Vec<f32>) -> Splat {
        sh.clear();
        sh.extend(self.sh.iter().flat_map(|coefficient| coefficient.get::<3>(index)));
        Splat::new(
            Vec3::from(self.position.get(index)).as_dvec3(),
            self.scale.get(index).into(),
            Quat::from_array(self.rotation.get(index)),
            self.opacity.get::<1>(index)[0],
            self.dc.get(index).map(color_from_dc).into(),
        )
    }
}
