//! The options of `convert`.

use std::path::PathBuf;

use clap::Args;
use glam::{DMat3, DVec3};

use super::values::{above_zero, decibels, fraction, numbers, vector};
use crate::io::Encoding;
use crate::scene::Similarity;
use crate::selection::Volume;
use crate::{Scene, SplatBudget};

pub(super) const LEAVING_OUT: &str = "Leaving out, in the input's coordinates";
pub(super) const MOVING: &str = "Moving, in this order";
pub(super) const WRITING: &str = "Writing";

#[derive(Args)]
pub(in crate::cli) struct ConvertArgs {
    /// A .ply, .compressed.ply, .spz, .sog, .glb or .splat, or FOLDER/lod-meta.json for a streamed SOG
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Let the output replace a file that exists
    #[arg(long)]
    pub overwrite: bool,

    /// Keep what is inside the box with these opposite corners
    #[arg(long, value_name = "X0,Y0,Z0,X1,Y1,Z1", value_parser = crop_box, allow_hyphen_values = true, help_heading = LEAVING_OUT)]
    pub crop_box: Option<Volume>,
    /// Keep what is inside this sphere
    #[arg(long, value_name = "X,Y,Z,R", value_parser = crop_sphere, allow_hyphen_values = true, help_heading = LEAVING_OUT)]
    pub crop_sphere: Option<Volume>,
    /// Leave out fainter splats
    #[arg(long, value_name = "A", value_parser = opacity, help_heading = LEAVING_OUT)]
    pub min_opacity: Option<f32>,
    /// Leave out splats whose largest standard deviation is above this
    #[arg(long, value_name = "S", value_parser = above_zero, help_heading = LEAVING_OUT)]
    pub max_size: Option<f64>,
    /// Leave out the splats that hang in empty space
    #[arg(long, help_heading = LEAVING_OUT)]
    pub floaters: bool,
    /// Then keep at most this many, such as 500k or 40%: those that matter most to the cameras or to --path
    #[arg(long, value_name = "N|P%", value_parser = keep, help_heading = LEAVING_OUT)]
    pub keep: Option<Keep>,

    /// Multiply positions and sizes by this
    #[arg(long, value_name = "S", value_parser = above_zero, help_heading = MOVING)]
    scale: Option<f64>,
    /// Rotate by these degrees about the fixed x, then y, then z axis
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true, help_heading = MOVING)]
    rotate: Option<DVec3>,
    /// Move by this
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true, help_heading = MOVING)]
    translate: Option<DVec3>,

    /// The highest degree of spherical harmonics to write [default: all that the format holds]
    #[arg(long, value_name = "DEGREE", value_parser = clap::value_parser!(u32).range(..=i64::from(Scene::MAX_SH_DEGREE)), help_heading = WRITING)]
    keep_sh: Option<u32>,
    /// Give an SPZ's spherical harmonics only Niantic's 5 and 4 bits, which makes it much smaller
    #[arg(long, help_heading = WRITING)]
    niantic_sh: bool,
    /// Turn an SPZ so that +Y is up, as Niantic's tools assume
    #[arg(long, help_heading = WRITING)]
    niantic_frame: bool,
    /// Read the new file back, and give its PSNR against the source
    #[arg(long, help_heading = WRITING)]
    measure: bool,
    /// Measure; if a picture's PSNR is below this, write nothing and exit with status 1
    #[arg(long, value_name = "DB", value_parser = decibels, allow_hyphen_values = true, help_heading = WRITING)]
    pub min_psnr: Option<f64>,
    /// Report what would be written, and write nothing
    #[arg(long, help_heading = WRITING)]
    pub dry_run: bool,
}

#[derive(Clone, Copy)]
pub(in crate::cli) enum Keep {
    Count(u32),
    /// Of the splats that the other options leave.
    Percent(f64),
}

impl Keep {
    pub(in crate::cli) fn of(self, splats: usize) -> usize {
        match self {
            Self::Count(count) => splats.min(count as usize),
            Self::Percent(percent) => (splats as f64 * percent / 100.0) as usize,
        }
    }
}

impl ConvertArgs {
    pub(in crate::cli) fn transform(&self) -> Similarity {
        let Self { scale, rotate, translate, .. } = *self;
        Similarity {
            scale: scale.unwrap_or(1.0),
            rotate: rotate.unwrap_or_default(),
            translate: translate.unwrap_or_default(),
        }
    }

    pub(in crate::cli) fn encoding(&self) -> Encoding {
        Encoding { sh_degree: self.keep_sh, niantic_sh: self.niantic_sh, niantic_frame: self.niantic_frame }
    }

    pub(in crate::cli) fn measures(&self) -> bool {
        self.measure || self.min_psnr.is_some()
    }
}

fn crop_box(text: &str) -> Result<Volume, String> {
    let numbers = numbers::<6>(text)?;
    let [a, b] = [0, 3].map(|first| DVec3::from_slice(&numbers[first..]));
    Ok(Volume::Box { axes: DMat3::IDENTITY, min: a.min(b), max: a.max(b) })
}

fn crop_sphere(text: &str) -> Result<Volume, String> {
    let [x, y, z, radius] = numbers(text)?;
    (radius > 0.0)
        .then_some(Volume::Sphere { center: DVec3::new(x, y, z), radius })
        .ok_or("the radius must be above 0".into())
}

fn opacity(text: &str) -> Result<f32, &'static str> {
    fraction(text).or(Err("give an opacity from 0 to 1, such as 0.05"))
}

fn keep(text: &str) -> Result<Keep, &'static str> {
    let keep = match (text.trim().strip_suffix('%'), text.parse()) {
        (Some(percent), _) => percent.trim().parse().ok().filter(|&it| it > 0.0 && it <= 100.0).map(Keep::Percent),
        (None, Ok(SplatBudget::AtMost(count))) => Some(Keep::Count(count)),
        (None, all) => all.ok().map(|_| Keep::Percent(100.0)),
    };
    keep.ok_or("give a number of splats, such as 500k, or a share up to 100%, such as 40%")
}
