//! Reads scenes and their cameras.

// A scene format is one reader that returns a `Decoded`, and one signature in `detect`.

mod archive;
mod cameras;
mod comments;
mod confine;
mod convert;
mod decoded;
mod demo;
mod detect;
mod encodings;
mod export;
mod folder;
mod gltf;
mod http;
mod indices;
pub(crate) mod json;
mod ksplat;
mod limits;
mod load;
mod loaded;
mod mask;
mod mesh;
mod off;
mod overflow;
mod paths;
mod photos;
mod pictures;
mod ply;
mod progress;
mod report;
mod run;
mod save;
mod sog;
mod splat;
mod spz;
mod summary;
mod temp_files;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod text;
mod zip_file;

pub(crate) use self::cameras::own_file as own_cameras_file;
pub use self::cameras::read_cameras;
pub(crate) use self::confine::stays_inside;
pub(crate) use self::convert::{Conversion, Converted};
pub(crate) use self::decoded::Decoded;
pub use self::decoded::LoadOptions;
use self::decoded::{Metadata, Request, Up};
pub(crate) use self::http::is_url;
pub(crate) use self::indices::read_indices;
pub(crate) use self::indices::save_indices;
pub(crate) use self::load::{Input, load_cameras, load_without_cameras, scene_file};
pub use self::load::{load, load_with};
pub use self::loaded::Loaded;
pub(crate) use self::mask::read_mask;
pub(crate) use self::overflow::{Batch, Overflow};
pub(crate) use self::paths::{DEMO, folder_of, with_path};
pub(crate) use self::photos::{Photos, Pictures, file_stems, is_dataset_photo_folder, picture_stem};
pub(crate) use self::pictures::{is_own_picture, save_npy, save_png, save_png_with_alpha};
pub use self::progress::Progress;
pub(crate) use self::save::{check_writable, is_same_file, open_lock_file, save, save_under_new_name};
pub(crate) use self::sog::{Region, Regions, Run, StreamedSog};
pub(crate) use self::summary::Summary;
pub(crate) use self::temp_files::TempFiles;
pub(crate) use self::text::printable;
