//! The commands and their options, as they are typed.

mod convert;
mod examples;
mod picture;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

pub(super) use self::convert::ConvertArgs;
pub(super) use self::picture::{GpuArgs, PictureArgs, Viewpoint};
pub(super) use self::values::{Background, PathChoice, Tile};
use self::values::{at_least_one, decibels, fraction, other_order, pixel, rect, tile};
use super::output::Format;
use crate::analysis::Ranking;
use crate::options::OneOf;
use crate::view_file::CompareMode;
use crate::{Order, io};

const SCENE_HELP: &str = "A file of splats or triangles, a folder that holds one scene or a training run, the URL of a streamed SOG, a view file that names its scene, or `demo`";

/// A real-time viewer for Gaussian splat scenes. Without a command, it opens SCENE in a window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = examples::VIEWER, max_term_width = 110)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[arg(help = format!("{SCENE_HELP} [default: the view's, or {}]", io::DEMO))]
    pub(super) scene: Option<PathBuf>,
    #[command(flatten)]
    pub(super) picture: PictureArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Draw a picture, one for each camera, or a video, and save it
    #[command(after_help = examples::RENDER)]
    Render {
        /// A .png, or a .npy for the raw values; with --camera all, a folder; with --path, also a .mp4, .webm or .gif
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The kind of the files that --camera all writes [default: png]
        #[arg(long, ignore_case = true)]
        format: Option<Format>,
        #[command(flatten)]
        beside: SecondPictureArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Measure how far a picture is from another order, another scene or a photo, or how much it pops
    #[command(after_help = examples::COMPARE)]
    Compare {
        #[command(flatten)]
        against: Against,
        /// Exit with status 1 if a picture's PSNR is below this
        #[arg(long, value_name = "DB", value_parser = decibels, allow_hyphen_values = true)]
        min_psnr: Option<f64>,
        /// A .png for the amplified difference; with --camera all, a folder; with --path, also a video
        #[arg(short, long, value_name = "FILE", conflicts_with = "sweep")]
        output: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// List the hits of a pixel or the splats of a tile, or rank the splats of a region
    #[command(after_help = examples::INSPECT)]
    Inspect {
        #[command(flatten)]
        target: TargetArgs,
        /// The order to show beside --order [default: exact, or global beside exact]
        #[arg(long, value_name = "ORDER", conflicts_with_all = ["rect", "tile"])]
        against: Option<Order>,
        /// Show the pixel beside itself as sorted from the camera or frame before, or from --sort-from
        #[arg(long, conflicts_with_all = ["rect", "tile", "against"])]
        popping: bool,
        #[command(flatten)]
        ranking: RankingArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Clean, prune and move a scene's splats, and write them in another format
    #[command(after_help = examples::CONVERT, mut_args(picture::unlisted_if_for_pictures))]
    Convert {
        #[command(flatten)]
        conversion: Box<ConvertArgs>,
        #[command(flatten)]
        common: Common,
    },
    /// Time the frames of every camera, or inspection, or scan, compaction and sort alone
    #[command(after_help = examples::BENCH)]
    Bench {
        #[arg(required_unless_present = "primitives", help = SCENE_HELP)]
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
    #[command(after_help = examples::INFO)]
    Info {
        #[command(flatten)]
        common: Common,
    },
    /// Describe the GPU and test it against the CPU renderer, for a bug report
    #[command(after_help = examples::DOCTOR)]
    Doctor {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        gpu: GpuArgs,
    },
    /// Print the script by which a shell completes these commands and options
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
#[group(id = "reference", required = true)]
pub(super) struct Against {
    /// The order to compare --order with
    #[arg(id = "against", long, value_name = "ORDER", value_parser = other_order)]
    #[arg(conflicts_with_all = ["against-scene", "against-image", "sweep", "popping"])]
    pub(super) order: Option<Order>,
    /// Another scene, drawn with the same camera and options, with nothing hidden
    #[arg(id = "against-scene", long, value_name = "SCENE", conflicts_with_all = ["against-image", "sweep", "popping"])]
    pub(super) scene: Option<PathBuf>,
    /// A photo or a render (PNG, JPEG or WebP), or a folder of them named after the cameras
    #[arg(id = "against-image", long, value_name = "IMAGE", conflicts_with_all = ["sweep", "popping"])]
    pub(super) image: Option<PathBuf>,
    /// List each queue size's distance from the exact order, and its time; along a path, its popping too
    #[arg(long)]
    pub(super) sweep: bool,
    /// Compare each camera or frame with itself as sorted from the one before, or from --sort-from
    #[arg(long)]
    pub(super) popping: bool,
}

// A second picture that `render` shows with the first.
#[derive(Args)]
#[command(group = clap::ArgGroup::new("second").conflicts_with("format"))]
pub(super) struct SecondPictureArgs {
    /// Show the same view in this order too
    #[arg(long, value_name = "ORDER", group = "second")]
    pub(super) against: Option<Order>,
    /// Show this scene too, with the same camera and options
    #[arg(long, value_name = "SCENE", group = "second")]
    pub(super) against_scene: Option<PathBuf>,
    /// Show each frame of --path as sorted from the frame before too
    #[arg(long, group = "second", requires = "path")]
    pub(super) popping: bool,
    /// How the two pictures share the frame [default: side-by-side]
    #[arg(long, requires = "second", value_parser = OneOf(CompareMode::ALL, CompareMode::name))]
    pub(super) mode: Option<CompareMode>,
    /// Wipe between the two at this fraction of the width, from 0 to 1
    #[arg(long, value_name = "FRACTION", requires = "second", conflicts_with = "mode", value_parser = fraction)]
    pub(super) wipe: Option<f32>,
}

impl SecondPictureArgs {
    pub(super) fn is_given(&self) -> bool {
        self.against.is_some() || self.against_scene.is_some() || self.popping
    }
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub(super) struct TargetArgs {
    /// The pixel whose hits to list, counted from 0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = pixel, allow_hyphen_values = true)]
    pub(super) pixel: Option<[u32; 2]>,
    /// The 16x16 tile whose list to show: its column and row from 0, or the one whose pixels test the most splats
    #[arg(long, value_name = "X,Y|worst", value_parser = tile, allow_hyphen_values = true)]
    pub(super) tile: Option<Tile>,
    /// The region whose splats to rank: its top left pixel and its size
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect, allow_hyphen_values = true)]
    pub(super) rect: Option<[u32; 4]>,
}

#[derive(Args)]
pub(super) struct RankingArgs {
    /// What to rank a region's splats by [default: cost]
    #[arg(long, value_name = "KEY", ignore_case = true, conflicts_with_all = ["pixel", "tile"])]
    pub(super) by: Option<Ranking>,
    /// List only the first N [default: 20, or all with --json]
    #[arg(long, value_name = "N", value_parser = at_least_one, conflicts_with_all = ["pixel", "tile"])]
    pub(super) top: Option<u32>,
    /// Also list the splats that are never reached, if their centres lie in the region
    #[arg(long, conflicts_with_all = ["pixel", "tile"])]
    pub(super) occluded: bool,
}

#[derive(Args)]
pub(super) struct Timing {
    /// Timed frames for each camera, or runs of each primitive [default: 30; with --path, 3]
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_hyphen_values = true)]
    pub(super) frames: Option<u32>,
    /// Also time the window's work when it compares --order with this order
    #[arg(long, value_name = "ORDER", conflicts_with = "primitives")]
    pub(super) against: Option<Order>,
    /// Time the inspection of a pixel and the ranking of a region, in place of frames
    #[arg(long, conflicts_with_all = ["primitives", "against"])]
    pub(super) inspect: bool,
    /// Measure the time that hiding saves, and how much it changes the pictures; needs --hide or --without
    #[arg(long, conflicts_with_all = ["primitives", "against", "inspect", "frames"])]
    pub(super) savings: bool,
    /// Fly through the cameras as the window would, with its levels of detail, in place of still frames
    #[arg(long, conflicts_with_all = ["primitives", "against", "inspect", "savings", "frames"])]
    pub(super) fly: bool,
    /// Time the frames of --path on their way to a video's encoder, without the encoder
    #[arg(long, requires = "path", conflicts_with_all = ["primitives", "against", "inspect", "savings", "frames", "fly"])]
    pub(super) video: bool,
    /// Time each way of selecting splats, and hiding them, in place of frames
    #[arg(long, conflicts_with_all = ["primitives", "against", "inspect", "savings", "fly", "video"])]
    pub(super) editing: bool,
    /// Time scan, compaction and sort in place of a scene
    #[arg(long)]
    pub(super) primitives: bool,
    /// The most elements to time the primitives on, from 65536 [default: 67108864]
    #[arg(long, value_name = "N", requires = "primitives", value_parser = clap::value_parser!(u32).range(1 << 16..))]
    pub(super) max_elements: Option<u32>,
}

#[derive(Args)]
pub(super) struct Common {
    #[arg(help = SCENE_HELP)]
    pub(super) scene: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(super) picture: PictureArgs,
}
