//! The splats of one primitive: in its attributes, or in an SPZ that it embeds.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use glam::{Quat, Vec3};

use super::accessor::{Accessor, Buffers};
use super::document::{EXTENSION, Primitive};
use crate::io::decoded::Originals;
use crate::io::encodings::color_from_dc;
use crate::io::{Decoded, Request, spz};
use crate::{Scene, Splat};

pub(super) struct Points<'buffer> {
    store: Store<'buffer>,
    /// Which of the stored splats are drawn, if not all.
    indices: Option<Accessor<'buffer>>,
}

enum Store<'buffer> {
    Attributes(Box<Attributes<'buffer>>),
    Spz(Box<Decoded>),
}

struct Attributes<'buffer> {
    sh_degree: u32,
    position: Accessor<'buffer>,
    rotation: Accessor<'buffer>,
    scale: Accessor<'buffer>,
    opacity: Accessor<'buffer>,
    dc: Accessor<'buffer>,
    sh: Vec<Accessor<'buffer>>,
}

impl<'buffer> Points<'buffer> {
    pub(super) fn of(primitive: &Primitive, buffers: &'buffer Buffers, request: &Request) -> Result<Self> {
        let embedded = |view| spz::read_from(Cursor::new(buffers.view(view)?), &request.for_embedded_scene());
        let store = match primitive.spz_view() {
            Some(view) => Store::Spz(embedded(view).context("its SPZ")?.into()),
            None => Store::Attributes(Attributes::of(primitive, buffers)?.into()),
        };
        let indices = primitive.indices.map(|index| buffers.accessor(index, 1)).transpose().context("indices")?;
        Ok(Self { store, indices })
    }

    /// The number that are drawn.
    pub(super) fn count(&self) -> usize {
        self.indices.as_ref().map_or(self.stored(), |indices| indices.count)
    }

    pub(super) fn stored(&self) -> usize {
        match &self.store {
            Store::Attributes(attributes) => attributes.position.count,
            Store::Spz(decoded) => decoded.scene.len(),
        }
    }

    pub(super) fn sh_degree(&self) -> u32 {
        match &self.store {
            Store::Attributes(attributes) => attributes.sh_degree,
            Store::Spz(decoded) => decoded.scene.sh_degree(),
        }
    }

    pub(super) fn embedded(&self) -> Option<&Decoded> {
        if let Store::Spz(decoded) = &self.store { Some(decoded) } else { None }
    }

    pub(super) fn negative_scales(&self) -> usize {
        let Store::Attributes(attributes) = &self.store else { return 0 };
        (0..self.stored()).flat_map(|index| attributes.scale.get::<3>(index)).filter(|&scale| scale < 0.0).count()
    }

    /// The splat at this index among the drawn ones, in mesh space. Its higher coefficients go to `sh`.
    pub(super) fn splat(&self, drawn_index: usize, sh: &mut Vec<f32>) -> Result<Splat> {
        let index = self.indices.as_ref().map_or(drawn_index as f64, |indices| indices.exact::<1>(drawn_index)[0]);
        ensure!((0.0..self.stored() as f64).contains(&index), "its indices name point {index} of {}", self.stored());
        Ok(match &self.store {
            Store::Attributes(attributes) => attributes.splat(index as usize, sh),
            Store::Spz(decoded) => Originals::restore(decoded.originals.as_ref(), &decoded.scene, index as usize, sh),
        })
    }
}

impl<'buffer> Attributes<'buffer> {
    fn of(primitive: &Primitive, buffers: &'buffer Buffers) -> Result<Self> {
        let open = |name: &str, width: usize| {
            let index = primitive.attributes.get(name).with_context(|| format!("the attribute {name} is missing"))?;
            buffers.accessor(*index, width).with_context(|| name.to_owned())
        };
        let position = open("POSITION", 3)?;
        let count = position.count;
        let open_splat_attribute = |name: &str, width: usize| {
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
        Ok(Self {
            sh_degree,
            position,
            rotation: open_splat_attribute("ROTATION", 4)?,
            scale: open_splat_attribute("SCALE", 3)?,
            opacity: open_splat_attribute("OPACITY", 1)?,
            dc: open_splat_attribute("SH_DEGREE_0_COEF_0", 3)?,
            sh: sh.map(|name| open_splat_attribute(&name, 3)).collect::<Result<_>>()?,
        })
    }

    fn splat(&self, index: usize, sh: &mut Vec<f32>) -> Splat {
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
