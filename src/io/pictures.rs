//! Writes pictures as PNG and NPY, and recognises those files.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use image::buffer::ConvertBuffer;
use image::{RgbImage, RgbaImage};
use npyz::WriterBuilder;
use png::ColorType;

use super::save;
use crate::{Picture, Result, View};

/// The text chunk that every PNG of ours has.
const SOFTWARE_TAG: (&str, &str) = ("Software", "splatscope");

/// Saves R, G, B bytes as a PNG.
pub(crate) fn save_png(path: &Path, size: [u32; 2], rgb8: &[u8]) -> Result<()> {
    save(path, |out| write_png(out, size, ColorType::Rgb, rgb8))
}

/// Saves R, G, B, A bytes as a PNG.
pub(crate) fn save_png_with_alpha(path: &Path, size: [u32; 2], rgba8: &[u8]) -> Result<()> {
    save(path, |out| write_png(out, size, ColorType::Rgba, rgba8))
}

/// Saves it as a PNG, with or without its fourth channel.
pub(crate) fn save_image(path: &Path, image: &RgbaImage, has_alpha: bool) -> Result<()> {
    let size = image.dimensions().into();
    if has_alpha {
        save_png_with_alpha(path, size, image)
    } else {
        save_png(path, size, &ConvertBuffer::<RgbImage>::convert(image))
    }
}

fn write_png(out: &mut dyn Write, [width, height]: [u32; 2], color: ColorType, bytes: &[u8]) -> anyhow::Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(color);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk(SOFTWARE_TAG.0.into(), SOFTWARE_TAG.1.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}

/// Saves a picture's raw values for NumPy, as H×W or H×W×C: counts as i32, file indices as i64, and all else as f32.
/// `with_alpha` gives colours a fourth channel.
pub(crate) fn save_npy(path: &Path, picture: &Picture, with_alpha: bool) -> Result<()> {
    let (height, width) = (picture.height.into(), picture.width.into());
    let (shape_2d, shape_3d) = (&[height, width][..], &[height, width, picture.view.channels() as u64][..]);
    let values = picture.values.iter().copied();
    save(path, |out| match picture.view {
        View::Color if with_alpha => {
            let pixels = picture.color.iter().zip(&picture.alpha).flat_map(|(&[r, g, b], &alpha)| [r, g, b, alpha]);
            write_array(out, &[height, width, 4], pixels)
        }
        View::Color => write_array(out, shape_3d, picture.color.as_flattened().iter().copied()),
        View::LastSplat => write_array(out, shape_2d, values.map(|index| index as i64)),
        view if view.is_count() => write_array(out, shape_2d, values.map(|count| count as i32)),
        view => {
            write_array(out, if view.channels() == 1 { shape_2d } else { shape_3d }, values.map(|value| value as f32))
        }
    })
}

fn write_array<T: npyz::AutoSerialize>(
    out: &mut dyn Write,
    shape: &[u64],
    values: impl Iterator<Item = T>,
) -> anyhow::Result<()> {
    let mut array = npyz::WriteOptions::new().default_dtype().shape(shape).writer(out).begin_nd()?;
    array.extend(values)?;
    Ok(array.finish()?)
}

/// Whether this is a PNG or an NPY that splatscope wrote.
pub(crate) fn is_own_picture(path: &Path) -> bool {
    let is_tagged_png = || {
        let png = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
        Some(png.info().uncompressed_latin1_text.iter().any(|chunk| (&*chunk.keyword, &*chunk.text) == SOFTWARE_TAG))
    };
    // An NPY has no metadata field, but NumPy never ends a shape with a comma and a space, as our library does.
    let is_our_array = || {
        let mut start = Vec::new();
        File::open(path).ok()?.take(128).read_to_end(&mut start).ok()?;
        Some(start.starts_with(b"\x93NUMPY") && String::from_utf8_lossy(&start).contains(", ), }"))
    };
    path.is_file() && is_tagged_png().or_else(is_our_array) == Some(true)
}
