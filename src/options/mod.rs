//! Everything besides the scene and the camera that decides a picture.

mod index_set;
mod mask;
mod order;
mod resolved;
mod runs;
mod view;

use std::sync::Arc;

pub use self::index_set::IndexSet;
pub(crate) use self::index_set::Origin;
pub use self::mask::TileMask;
pub use self::order::Order;
pub(crate) use self::resolved::{Primitive, Resolved};
pub(crate) use self::runs::Runs;
pub use self::view::View;
use crate::error::require;
use crate::names::named;
use crate::{Result, Scene, SortKey};

/// How a Gaussian's density becomes an alpha at a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Footprint {
    /// It is flattened to an ellipse in the image, as most trainers do. Only for a pinhole lens without distortion.
    Screen,
    /// It is evaluated in 3D, where it peaks along the pixel's own ray. For any lens.
    Ray,
}

named!(Footprint, "a footprint", { Screen => "screen", Ray => "ray", });

/// How to draw a picture. Start from [`Options::default`] and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The blending order.
    pub order: Order,
    /// The key of the global order. `None` takes the scene's under a pinhole lens, and distance under the others.
    pub sort_key: Option<SortKey>,
    /// How 3D Gaussians are evaluated. `None` takes the screen footprint wherever it can serve.
    pub footprint: Option<Footprint>,
    /// What to measure beside the colour.
    pub view: View,
    /// The least alpha that counts as a hit, from [`Options::MIN_ALPHA_THRESHOLD`] to 1.
    pub alpha_threshold: f32,
    /// The greatest alpha of one hit: above 0, at most 1.
    pub alpha_cap: f32,
    /// The variance added to each footprint, in px². `None` takes the scene's.
    pub filter: Option<f32>,
    /// Splats whose centres are nearer than this are dropped. Triangles are cut off here. `None` takes 0.01, or less
    /// for a scene so tiny that this would hide it.
    pub near: Option<f32>,
    /// Whether opacity makes up for the filter's widening. `None` takes the scene's flag.
    pub antialiased: Option<bool>,
    /// The highest degree of spherical harmonics to use. `None` uses all that the scene has.
    pub sh_degree: Option<u32>,
    /// The edge of a triangle: at 1 it is sharp, and at 0 opacity fades all the way from the centroid.
    pub hardness: f32,
    /// The colour behind the scene, each channel from 0 to 1. `None` takes the scene's, which is usually black.
    pub background: Option<[f32; 3]>,
    /// Whether there is nothing behind the scene. Colours are then over black, whatever `background` is.
    pub transparent: bool,
    /// The tiles to draw. It must have the camera's size. `None` draws all.
    pub mask: Option<Arc<TileMask>>,
    /// The file indices of splats or faces to leave out. They go to the GPU again only when the `Arc` is another.
    pub hidden: Option<Arc<IndexSet>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            order: Order::Global,
            sort_key: None,
            footprint: None,
            view: View::Color,
            alpha_threshold: 1.0 / 255.0,
            alpha_cap: 0.99,
            filter: None,
            near: None,
            antialiased: None,
            sh_degree: None,
            hardness: 1.0,
            background: None,
            transparent: false,
            mask: None,
            hidden: None,
        }
    }
}

impl Options {
    /// The lowest alpha threshold. At zero every splat would cover every pixel.
    pub const MIN_ALPHA_THRESHOLD: f32 = 1e-6;
    const MAX_FILTER: f32 = 1e6;

    /// Checks that every option is in range.
    pub fn validate(&self) -> Result<()> {
        let Self { alpha_threshold, alpha_cap, hardness, .. } = *self;
        let background = self.background.unwrap_or_default();
        self.order.validate()?;
        require!(
            (Self::MIN_ALPHA_THRESHOLD..=1.0).contains(&alpha_threshold),
            "the alpha threshold must be from {} to 1, not {alpha_threshold:?}",
            Self::MIN_ALPHA_THRESHOLD
        );
        require!(alpha_cap > 0.0 && alpha_cap <= 1.0, "the alpha cap must be above 0 and at most 1, not {alpha_cap:?}");
        require!((0.0..=1.0).contains(&hardness), "the hardness must be from 0 to 1, not {hardness:?}");
        require!(
            background.iter().all(|channel| (0.0..=1.0).contains(channel)),
            "each channel of the background must be from 0 to 1, not {background:?}"
        );
        if let Some(near) = self.near {
            require!(near.is_normal() && near > 0.0, "the near distance must be a finite number above 0, not {near:?}");
        }
        if let Some(filter) = self.filter {
            require!(
                (0.0..=Self::MAX_FILTER).contains(&filter),
                "the filter must be from 0 to {} px², not {filter:?}",
                Self::MAX_FILTER
            );
        }
        if let Some(degree) = self.sh_degree {
            require!(
                degree <= Scene::MAX_SH_DEGREE,
                "the SH degree must be from 0 to {}, not {degree}",
                Scene::MAX_SH_DEGREE
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_back() {
        for order in [Order::Global, Order::Queue(1), Order::Queue(64), Order::Exact] {
            assert_eq!(order.to_string().parse::<Order>().unwrap(), order);
        }
        assert_eq!("queue".parse::<Order>().unwrap(), Order::Queue(16));
        for &view in View::ALL {
            assert_eq!(view.name().parse::<View>().unwrap(), view);
        }
    }

    #[test]
    fn bad_orders_are_refused() {
        for text in ["queue:0", "queue:65", "queue:", "queue:-1", "sorted", ""] {
            assert!(text.parse::<Order>().unwrap_err().to_string().contains("1 to 64"), "{text}");
        }
    }

    #[test]
    fn options_out_of_range_are_named() {
        let good = Options::default;
        good().validate().unwrap();
        for (options, name) in [
            (Options { order: Order::Queue(0), ..good() }, "queue size"),
            (Options { alpha_threshold: 0.0, ..good() }, "alpha threshold"),
            (Options { alpha_cap: f32::NAN, ..good() }, "alpha cap"),
            (Options { near: Some(f32::INFINITY), ..good() }, "near distance"),
            (Options { filter: Some(-1.0), ..good() }, "filter"),
            (Options { hardness: 1.5, ..good() }, "hardness"),
            (Options { sh_degree: Some(5), ..good() }, "SH degree"),
            (Options { background: Some([0.0, 255.0, 0.0]), ..good() }, "background"),
        ] {
            assert!(options.validate().unwrap_err().to_string().contains(name), "{name}");
        }
    }
}
