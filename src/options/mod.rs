//! Everything besides the scene and the camera that decides a picture.

mod budget;
mod declare;
mod footprint;
mod index_set;
mod mask;
mod order;
mod parsers;
mod resolved;
mod runs;
mod sort_pose;
mod view;

use std::sync::Arc;

pub use self::budget::SplatBudget;
use self::declare::declare_options;
pub use self::footprint::Footprint;
pub use self::index_set::IndexSet;
pub(crate) use self::index_set::Origin;
pub use self::mask::TileMask;
pub use self::order::Order;
pub(crate) use self::parsers::OneOf;
use self::parsers::fraction;
pub(crate) use self::resolved::{Primitive, Resolved};
pub(crate) use self::runs::Runs;
pub use self::sort_pose::SortPose;
pub use self::view::View;
use crate::error::require;
use crate::{Result, Scene, SortKey};
use clap::builder::BoolishValueParser;

declare_options! {
    fixed {
        /// The blending order: global, queue (of 16), queue:K with K from 1 to 64, or exact [default: global]
        #[arg()]
        order as order: Order = Order::Global,
        /// The colour, or a heatmap [default: color]
        #[arg(value_name = "VIEW", value_parser = OneOf(View::ALL, View::name))]
        view as show: View = View::Color,
        /// The least alpha that counts as a hit, from 0.000001 to 1 [default: 1/255]
        #[arg(value_name = "ALPHA", value_parser = fraction)]
        alpha_threshold as alpha_threshold: f32 = 1.0 / 255.0,
        /// The greatest alpha of one hit: above 0, at most 1 [default: 0.99]
        #[arg(value_name = "ALPHA", value_parser = fraction)]
        alpha_cap as alpha_cap: f32 = 0.99,
        /// The edge of a triangle, from 0 (it fades from the centroid) to 1 (sharp) [default: 1]
        #[arg()]
        hardness as hardness: f32 = 1.0,
    }
    automatic {
        /// What the global order sorts by [default: distance for glTF, fisheye and equirect, else z]
        #[arg(value_name = "KEY", value_parser = OneOf(SortKey::ALL, SortKey::name))]
        sort_key: SortKey,
        /// Evaluate 3D Gaussians on the screen, or along each pixel's ray [default: screen, if the lens is a plain pinhole]
        #[arg(value_parser = OneOf(Footprint::ALL, Footprint::name))]
        footprint: Footprint,
        /// The variance added to each footprint, in px² [default: the scene's, usually 0.3]
        #[arg(value_name = "VARIANCE")]
        filter: f32,
        /// Drop splats whose centres are nearer than this, and cut triangles off there [default: 0.01; less in a tiny scene]
        #[arg(value_name = "DISTANCE")]
        near: f32,
        /// Whether opacity makes up for the filter [default: the scene's flag]
        #[arg(value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        antialiased: bool,
        /// The highest degree of spherical harmonics to use; a lower one takes less GPU memory [default: all]
        #[arg(value_name = "DEGREE")]
        sh_degree: u32,
        /// Draw at most this many splats, merging the others: 500k, 2M or all [default: all; in the window, automatic]
        #[arg(value_name = "N")]
        #[serde(skip_serializing_if = "Option::is_none")]
        budget: SplatBudget,
    }
    other {
        /// The colour behind the scene, each channel from 0 to 1. `None` takes the scene's, which is usually black.
        background: Option<[f32; 3]>,
        /// Whether there is nothing behind the scene. Colours are then over black, whatever `background` is.
        transparent: bool,
        /// The tiles to draw. It must have the camera's size. `None` draws all.
        mask: Option<Arc<TileMask>>,
        /// The file indices of splats or faces to leave out. They go to the GPU again only when the `Arc` changes.
        hidden: Option<Arc<IndexSet>>,
        /// The file indices of splats to tint orange, as a selection is. Faces are not tinted.
        tinted: Option<Arc<IndexSet>>,
        /// Takes the global order from another camera: `Some((&other).into())`. The hits and their depths stay the same.
        sort_from: Option<SortPose>,
    }
}

impl Options {
    /// The lowest alpha threshold. At zero every splat would cover every pixel.
    pub const MIN_ALPHA_THRESHOLD: f32 = 1e-6;
    /// The colour of tinted splats, and its share of theirs.
    pub(crate) const TINT: [f32; 4] = [1.0, 0.55, 0.1, 0.6];
    const MAX_FILTER: f32 = 1e6;

    /// Checks that every option is in range.
    pub fn validate(&self) -> Result<()> {
        let Self { alpha_threshold, alpha_cap, hardness, .. } = *self;
        let background = self.background.unwrap_or_default();
        self.order.validate()?;
        self.sort_from.map_or(Ok(()), SortPose::validate)?;
        require!(self.budget != Some(SplatBudget::AtMost(0)), "the budget must be at least 1 splat");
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
