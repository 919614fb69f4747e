//! The options that every command takes. Those that are left out come from `--view`, or else take their defaults.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Arg, Args};
use glam::DVec3;

use super::convert::{LEAVING_OUT, MOVING, WRITING};
use super::values::{Background, PathChoice, frame_rate, seconds};
use super::values::{
    above_zero, at_least_one, background, bytes, bytes_or_zero, direction, field_of_view, numbers, range, size, vector,
};
use crate::analysis::Film;
use crate::camera_path::CameraPath;
use crate::detail::Limits;
use crate::options::{OneOf, Overrides, Runs};
use crate::{Camera, DistortionModel, GpuOptions, Lens};

/// The heading of the options that choose splats.
const SPLATS: &str = "Splats";
const PATH: &str = "Path";

/// For `convert`: it takes all the options of pictures, but its help lists only those that choose its views.
pub(super) fn unlisted_if_for_pictures(option: Arg) -> Arg {
    let is_for_pictures =
        option.get_help_heading().is_some_and(|it| ![SPLATS, LEAVING_OUT, MOVING, WRITING].contains(&it));
    let chooses_views = ["cameras", "path", "width", "up"].contains(&option.get_id().as_str());
    option.hide(is_for_pictures && !chooses_views)
}

#[derive(Args)]
#[command(next_help_heading = "Picture", allow_negative_numbers = true)]
pub(in crate::cli) struct PictureArgs {
    /// A saved view: the camera and every picture option. Other options override it
    #[arg(long, value_name = "FILE")]
    pub view: Option<PathBuf>,
    #[command(flatten)]
    pub overrides: Overrides,
    /// The values at the ends of a heatmap's or a difference's colours [default: fitted; 0.125 for a difference]
    #[arg(long, value_name = "[MIN,]MAX", value_parser = range)]
    pub range: Option<RangeInclusive<f32>>,
    /// The colour behind the scene: a name, #RRGGBB, R,G,B up to 1 or up to 255, or transparent [default: the scene's, usually black]
    #[arg(long, value_name = "COLOUR", value_parser = background, allow_hyphen_values = true)]
    pub background: Option<Background>,
    /// Draw N times as wide and high, and average
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Film::MAX_SAMPLES)))]
    pub supersample: u32,
    /// An image of the picture's size; the 16x16 tiles that are wholly black in it are skipped
    #[arg(long, value_name = "PNG")]
    pub mask: Option<PathBuf>,
    /// Skip these tiles, counted from 0 in rows from the top left, such as 3,7-9
    #[arg(long, value_name = "LIST", requires = "size", conflicts_with = "mask")]
    pub skip_tiles: Option<Runs>,
    /// The level of detail of a streamed scene, where 0 is the finest [default: the finest]
    #[arg(long, value_name = "N", help_heading = SPLATS)]
    pub level: Option<u32>,
    /// Leave out the splats with these file indices, such as 3,7-9
    #[arg(long, value_name = "LIST", help_heading = SPLATS)]
    pub hide: Option<Runs>,
    /// Leave out the splats that this file lists: their indices as text, or what `inspect --json` printed
    #[arg(long, value_name = "FILE", help_heading = SPLATS)]
    pub without: Option<PathBuf>,
    #[command(flatten)]
    pub viewpoint: Viewpoint,
    #[command(flatten)]
    pub gpu: GpuArgs,
    #[command(flatten)]
    pub memory: MemoryArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Memory")]
pub(in crate::cli) struct MemoryArgs {
    /// The most that splats may take on the GPU, such as 512M or 2G; a larger scene is streamed [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    gpu_memory: Option<u64>,
    /// The most that a scene may take in host memory; a larger one is streamed from the cache folder [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    host_memory: Option<u64>,
    /// The most that the cache folder keeps of large scenes' levels of detail; 0 keeps none [default: 20G]
    #[arg(long, value_name = "SIZE", value_parser = bytes_or_zero)]
    cache_size: Option<u64>,
}

impl From<MemoryArgs> for Limits {
    fn from(MemoryArgs { gpu_memory, host_memory, cache_size }: MemoryArgs) -> Self {
        let usual = Self::default();
        let (host_memory, cache_size) =
            (host_memory.unwrap_or(usual.host_memory), cache_size.unwrap_or(usual.cache_size));
        Self { gpu_memory, host_memory, cache_size, ..usual }
    }
}

#[derive(Args)]
pub(in crate::cli) struct GpuArgs {
    /// Use the adapter whose name contains this [default: the fastest]
    #[arg(long, value_name = "TEXT", help_heading = "GPU")]
    adapter: Option<String>,
    /// Keep to WebGPU's default limits, with no optional feature but timestamps
    #[arg(long, help_heading = "GPU")]
    portable: bool,
}

impl From<GpuArgs> for GpuOptions {
    fn from(GpuArgs { adapter, portable }: GpuArgs) -> Self {
        Self { adapter, portable, ..Self::default() }
    }
}

// What the options say about the camera. Whatever they leave unset comes from the scene.
#[derive(Args, Default)]
#[command(next_help_heading = "Camera")]
pub(in crate::cli) struct Viewpoint {
    /// A cameras.json, a transforms.json or a COLMAP folder [default: those beside the scene]
    #[arg(long, value_name = "FILE")]
    pub cameras: Option<PathBuf>,
    /// A dataset camera, by its index from 0 or its image's name, or every one; with --path, a frame
    /// [default: the first; every frame]
    #[arg(long, value_name = "INDEX|NAME|all")]
    pub camera: Option<String>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// The point that the camera faces
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// The direction that is up: an axis, such as z or -y, or a vector
    #[arg(long, value_name = "AXIS|X,Y,Z", value_parser = direction, allow_hyphen_values = true)]
    pub up: Option<DVec3>,
    /// The rows of the camera-to-world rotation, whose columns point right, down and forward
    #[arg(long, value_name = "9 NUMBERS", value_parser = numbers::<9>, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["target", "up"])]
    pub rotation: Option<[f64; 9]>,
    /// The lens [default: the dataset camera's, else pinhole]
    #[arg(long, value_parser = OneOf(Lens::ALL, Lens::name))]
    pub lens: Option<Lens>,
    /// The vertical field of view [default: the dataset camera's, else 60]
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view)]
    pub fov: Option<f64>,
    /// The height of an orthographic picture, in the scene's units [default: what a pinhole sees at the target]
    #[arg(long, value_name = "UNITS", value_parser = above_zero, conflicts_with_all = ["fov", "intrinsics"])]
    pub span: Option<f64>,
    /// The focal lengths and the principal point, in pixels of the picture
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = numbers::<4>, allow_hyphen_values = true)]
    #[arg(conflicts_with = "fov")]
    pub intrinsics: Option<[f64; 4]>,
    /// The lens's radial, tangential and thin prism terms
    #[arg(long, value_name = "K1,K2,K3,K4,P1,P2,S1,S2", value_parser = numbers::<8>, allow_hyphen_values = true)]
    pub distortion: Option<[f64; 8]>,
    /// A distortion other than the polynomial: rational:K4,K5,K6, fov:OMEGA, division:K, eucm:ALPHA,BETA or
    /// rad-tan-thin-prism:K5,K6,S3,S4
    #[arg(long, value_name = "NAME:TERMS")]
    pub distortion_model: Option<DistortionModel>,
    /// Scale the picture to this width
    #[arg(long, value_name = "W", value_parser = at_least_one, conflicts_with = "size")]
    pub width: Option<u32>,
    /// Scale the picture to this height, centred in this width [default: the dataset camera's, else 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Fly along a path, whose frames then are the cameras: a file of ours, nerfstudio's or SuperSplat's, `orbit`, or
    /// `cameras` for a tour of the dataset's
    #[arg(long, value_name = "FILE|orbit|cameras", help_heading = PATH)]
    pub path: Option<PathChoice>,
    /// The path's frames a second [default: the file's, else 30]
    #[arg(long, value_name = "RATE", requires = "path", value_parser = frame_rate, help_heading = PATH)]
    pub fps: Option<f64>,
    /// How long the path takes, or the flight of bench --fly [default: the file's, else 10]
    #[arg(long, value_name = "S", value_parser = seconds, allow_hyphen_values = true, help_heading = PATH)]
    pub seconds: Option<f64>,
    /// Take the global order from another camera or frame, or from a position and a direction
    #[arg(long, value_name = "INDEX|NAME|X,Y,Z,DX,DY,DZ", allow_hyphen_values = true, help_heading = PATH)]
    pub sort_from: Option<String>,
    // What the file of `--path` holds.
    #[arg(skip)]
    pub read_path: Option<CameraPath>,
    // The camera of `--view`.
    #[arg(skip)]
    pub saved: Option<Camera>,
}
