//! The commands and their options, as they are typed.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use glam::DVec3;

use super::output::Format;
use crate::{Error, Footprint, Lens, Options, Order, SortKey, View, io};

const EXAMPLES: &str = "\
Examples:
  splatscope scene.ply
  splatscope render scene.ply --order exact -o picture.png
  splatscope render scene.ply --show overdraw -o overdraw.npy
  splatscope render scene.ply --lens equirect --size 2048x1024 -o panorama.png
  splatscope render scene.ply --camera all -o pictures
  splatscope compare scene.ply --order queue:8 --against exact
  splatscope bench scene.ply --size 1920x1080 --json";

/// A real-time viewer for Gaussian splat scenes. Without a command, it opens SCENE in a window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 110)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    /// A .ply, .sog or .off file, a folder that holds one scene, or `demo`
    #[arg(default_value = io::DEMO)]
    pub(super) scene: PathBuf,
    #[command(flatten)]
    pub(super) picture: PictureArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Draw a picture, or one for each camera, and save it
    Render {
        /// A .png, or a .npy for the raw values; with --camera all, a folder
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The kind of the files that --camera all writes [default: png]
        #[arg(long)]
        format: Option<Format>,
        #[command(flatten)]
        common: Common,
    },
    /// Measure how far a picture is from the same in another order
    Compare {
        /// The order to compare --order with
        #[arg(long, value_name = "ORDER")]
        against: Order,
        /// A .png for the amplified difference; with --camera all, a folder
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// Time the frames of every camera, or scan, compaction and sort alone
    Bench {
        /// A .ply, .sog or .off file, a folder that holds one scene, or `demo`
        #[arg(required_unless_present = "primitives")]
        scene: Option<PathBuf>,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        timing: Timing,
        #[command(flatten)]
        picture: PictureArgs,
    },
    /// Say what a scene holds; needs no GPU
    Info {
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub(super) struct Timing {
    /// Timed frames for each camera, or runs of each primitive
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = at_least_one, allow_hyphen_values = true)]
    pub(super) frames: u32,
    /// Also time the window's work when it compares --order with this order
    #[arg(long, value_name = "ORDER", conflicts_with = "primitives")]
    pub(super) against: Option<Order>,
    /// Time scan, compaction and sort in place of a scene
    #[arg(long)]
    pub(super) primitives: bool,
    /// The most elements to time the primitives on, from 65536 [default: 67108864]
    #[arg(long, value_name = "N", requires = "primitives", value_parser = clap::value_parser!(u32).range(1 << 16..))]
    pub(super) max_elements: Option<u32>,
}

#[derive(Args)]
pub(super) struct Common {
    /// A .ply, .sog or .off file, a folder that holds one scene, or `demo`
    pub(super) scene: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(super) picture: PictureArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Picture", allow_negative_numbers = true)]
pub(super) struct PictureArgs {
    /// The blending order: global, queue (of 16), queue:K with K from 1 to 64, or exact
    #[arg(long, default_value_t = Options::default().order)]
    pub(super) order: Order,
    /// What the global order sorts by [default: z under a pinhole lens, else distance]
    #[arg(long, value_name = "KEY", value_parser = one_of(SortKey::ALL, SortKey::name))]
    pub(super) sort_key: Option<SortKey>,
    /// Evaluate Gaussians on the screen, or along each pixel's ray [default: screen, if the lens is a plain pinhole]
    #[arg(long, value_parser = one_of(Footprint::ALL, Footprint::name))]
    pub(super) footprint: Option<Footprint>,
    /// The colour, or a heatmap
    #[arg(long, value_name = "VIEW", default_value_t = Options::default().view, value_parser = one_of(View::ALL, View::name))]
    pub(super) show: View,
    /// The values at the ends of a heatmap's or a difference's colours [default: fitted; 0.125 for a difference]
    #[arg(long, value_name = "[MIN,]MAX", value_parser = range)]
    pub(super) range: Option<RangeInclusive<f32>>,
    /// The least alpha that counts as a hit [default: 1/255]
    #[arg(long, value_name = "ALPHA")]
    pub(super) alpha_threshold: Option<f32>,
    /// The greatest alpha of one hit
    #[arg(long, value_name = "ALPHA", default_value_t = Options::default().alpha_cap)]
    pub(super) alpha_cap: f32,
    /// The variance added to each footprint, in px² [default: the scene's, usually 0.3]
    #[arg(long, value_name = "VARIANCE")]
    pub(super) filter: Option<f32>,
    /// Drop splats whose centres are nearer than this, and cut triangles off there
    #[arg(long, value_name = "DISTANCE", default_value_t = Options::default().near)]
    pub(super) near: f32,
    /// Whether opacity makes up for the filter [default: the scene's flag]
    #[arg(long, value_name = "on|off", value_parser = switch(), hide_possible_values = true)]
    pub(super) antialiased: Option<bool>,
    /// The highest degree of spherical harmonics to use [default: all]
    #[arg(long, value_name = "DEGREE")]
    pub(super) sh_degree: Option<u32>,
    /// The edge of a triangle, from 0 (it fades from the centroid) to 1 (sharp)
    #[arg(long, default_value_t = Options::default().hardness)]
    pub(super) hardness: f32,
    /// The colour behind the scene, each channel from 0 to 1, or none [default: black]
    #[arg(long, value_name = "R,G,B|transparent", value_parser = background, allow_hyphen_values = true)]
    pub(super) background: Option<Background>,
    /// An image of the picture's size; the 16x16 tiles that are wholly black in it are skipped
    #[arg(long, value_name = "PNG")]
    pub(super) mask: Option<PathBuf>,
    #[command(flatten)]
    pub(super) viewpoint: Viewpoint,
    /// Use the adapter whose name contains this [default: the fastest]
    #[arg(long, value_name = "TEXT", help_heading = "GPU")]
    pub(super) adapter: Option<String>,
    /// Keep to WebGPU's default limits, with no optional feature but timestamps
    #[arg(long, help_heading = "GPU")]
    pub(super) portable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Background {
    Color([f32; 3]),
    Transparent,
}

// What the options say about the camera. Whatever they leave open comes from the scene.
#[derive(Args, Default)]
#[command(next_help_heading = "Camera")]
pub(super) struct Viewpoint {
    /// A cameras.json [default: the one beside the scene]
    #[arg(long, value_name = "FILE")]
    pub(super) cameras: Option<PathBuf>,
    /// A dataset camera, by its place from 0 or its image's name, or every one [default: the first]
    #[arg(long, value_name = "INDEX|NAME|all")]
    pub(super) camera: Option<String>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(super) eye: Option<DVec3>,
    /// The point that the camera faces
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(super) target: Option<DVec3>,
    /// The direction that is up
    #[arg(long, value_name = "X,Y,Z", value_parser = direction, allow_hyphen_values = true)]
    pub(super) up: Option<DVec3>,
    /// The lens [default: the dataset camera's, else pinhole]
    #[arg(long, value_parser = one_of(Lens::ALL, Lens::name))]
    pub(super) lens: Option<Lens>,
    /// The vertical field of view [default: the dataset camera's, else 60]
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view)]
    pub(super) fov: Option<f64>,
    /// Scale the picture to this width
    #[arg(long, value_name = "W", value_parser = at_least_one, conflicts_with = "size")]
    pub(super) width: Option<u32>,
    /// Scale the picture to this height, centred in this width [default: the dataset camera's, else 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(super) size: Option<[u32; 2]>,
}

type Parsed<T> = Result<T, &'static str>;

fn one_of<T>(all: &[T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|name| name.parse())
}

fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

fn vector(text: &str) -> Parsed<DVec3> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let vector = numbers.and_then(|numbers| numbers.try_into().ok()).map(DVec3::from_array);
    vector.filter(|vector| vector.is_finite()).ok_or("give three finite numbers with commas between, such as 0,0.5,1")
}

fn background(text: &str) -> Parsed<Background> {
    if text == "transparent" {
        return Ok(Background::Transparent);
    }
    let color = vector(text).or(Err("give three numbers from 0 to 1, such as 1,0.5,0, or the word transparent"))?;
    Ok(Background::Color(color.as_vec3().into()))
}

fn direction(text: &str) -> Parsed<DVec3> {
    vector(text)?.try_normalize().ok_or("a direction cannot be zero")
}

fn field_of_view(text: &str) -> Parsed<f64> {
    text.parse()
        .ok()
        .filter(|&fov| fov > 0.0 && fov <= 360.0)
        .ok_or("give an angle between 0 and 180 degrees, or up to 360 for a fisheye")
}

fn range(text: &str) -> Parsed<RangeInclusive<f32>> {
    let (min, max) = text.split_once(',').unwrap_or(("0", text));
    match (min.trim().parse::<f32>(), max.trim().parse::<f32>()) {
        (Ok(min), Ok(max)) if 0.0 <= min && min < max && (max - min).is_normal() => Ok(min..=max),
        _ => Err("give a finite number above 0, or two rising ones from 0 up, such as 2,5"),
    }
}

fn at_least_one(text: &str) -> Parsed<u32> {
    text.parse().ok().filter(|&count| count > 0).ok_or("give a whole number, at least 1")
}

fn size(text: &str) -> Parsed<[u32; 2]> {
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some([at_least_one(width).ok()?, at_least_one(height).ok()?]));
    size.ok_or("give a width and a height of at least 1 pixel, such as 1920x1080")
}
