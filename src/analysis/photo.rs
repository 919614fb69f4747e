//! A photograph or a trainer's render, to compare a picture with.

use std::path::{Path, PathBuf};

use glam::DVec2;
use image::imageops::{self, FilterType};
use image::{ImageReader, Rgb, RgbImage, RgbaImage};

use crate::{Camera, Error, Result};

/// Pixels are taken as stored, as COLMAP and the trainers take them: with no colour profile and no EXIF rotation.
#[derive(Clone, Debug)]
pub(crate) struct Photo {
    path: PathBuf,
    pixels: RgbaImage,
}

impl Photo {
    pub(crate) const EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

    /// Reads a PNG, a JPEG or a WebP, whatever its name.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
        let image = reader.map_err(|error| file_error(path, error.to_string()))?.decode();
        let image =
            image.map_err(|error| file_error(path, format!("this cannot be read as PNG, JPEG or WebP: {error}")))?;
        Ok(Self { path: path.into(), pixels: image.into_rgba8() })
    }

    /// The size of the photo in this file, without decoding it.
    pub(crate) fn size_in(path: &Path) -> Option<[u32; 2]> {
        Some(ImageReader::open(path).ok()?.with_guessed_format().ok()?.into_dimensions().ok()?.into())
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.pixels.dimensions().into()
    }

    /// The camera at the photo's size, so that the photo need not be resampled. Their aspect ratios must match.
    pub(crate) fn fit(&self, camera: &Camera) -> Result<Camera> {
        self.check_shape(camera)?;
        let [width, height] = self.size();
        // Each side was rounded on its own when the photo was shrunk.
        let scale = DVec2::new(width.into(), height.into()) / camera.size();
        let (focal, principal_point) = (camera.focal * scale, camera.principal_point * scale);
        Ok(Camera { width, height, focal, principal_point, ..camera.clone() })
    }

    /// The photo over a background, resampled to the camera's size. Their aspect ratios must match.
    pub(crate) fn resampled(&self, camera: &Camera, background: [f32; 3]) -> Result<RgbImage> {
        self.check_shape(camera)?;
        let size = [camera.width, camera.height];
        let mut opaque = self.over(background);
        if size != self.size() {
            // Bicubic, as the trainers shrink theirs.
            opaque = imageops::resize(&opaque, camera.width, camera.height, FilterType::CatmullRom);
        }
        Ok(opaque)
    }

    /// The photo at its own size, over this colour.
    pub(crate) fn over(&self, background: [f32; 3]) -> RgbImage {
        RgbImage::from_fn(self.pixels.width(), self.pixels.height(), |x, y| {
            let [color @ .., alpha] = self.pixels[(x, y)].0.map(f32::from);
            let blend = |channel: usize| color[channel] * alpha / 255.0 + background[channel] * (255.0 - alpha);
            Rgb([0, 1, 2].map(|channel| blend(channel).round() as u8))
        })
    }

    /// The shapes may differ by less than a pixel of the smaller one, which rounding explains.
    fn check_shape(&self, camera: &Camera) -> Result<()> {
        let [width, height, camera_width, camera_height] =
            [self.pixels.width(), self.pixels.height(), camera.width, camera.height].map(u64::from);
        let longest = width.max(height).max(camera_width).max(camera_height);
        if (width * camera_height).abs_diff(height * camera_width) < longest {
            return Ok(());
        }
        let cause = format!(
            "the image is {width}x{height} and the camera is {camera_width}x{camera_height}, another shape; \
             choose the camera that took it, or give the picture its size"
        );
        Err(file_error(&self.path, cause))
    }
}

fn file_error(path: &Path, cause: String) -> Error {
    Error::File { path: path.into(), cause }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use image::Rgba;

    use super::*;

    fn camera(size: [u32; 2]) -> Camera {
        Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 90.0, size).unwrap()
    }

    fn photo([width, height]: [u32; 2], pixel: [u8; 4]) -> Photo {
        Photo { path: "a.png".into(), pixels: RgbaImage::from_pixel(width, height, Rgba(pixel)) }
    }

    #[test]
    fn a_shrunk_photo_fits_its_camera_and_one_of_another_shape_does_not() {
        let whole = Camera { focal: DVec2::splat(545.0), ..camera([1959, 1090]) };
        let fitted = photo([979, 545], [0; 4]).fit(&whole).unwrap();
        assert_eq!((fitted.width, fitted.height, fitted.focal.y), (979, 545, 272.5));
        assert!(fitted.principal_point.abs_diff_eq(DVec2::new(489.5, 272.5), 1e-9));
        assert!((fitted.focal.x - 545.0 * 979.0 / 1959.0).abs() < 1e-9);
        for size in [[545, 979], [979, 547], [1959, 1089]] {
            let error = photo(size, [0; 4]).resampled(&camera([1959, 1090]), [0.0; 3]).unwrap_err();
            assert!(error.to_string().contains("the camera is 1959x1090, another shape"));
        }
    }

    #[test]
    fn a_photo_is_laid_over_the_background_and_resampled() {
        let picture = photo([8, 4], [255, 0, 255, 51]).resampled(&camera([2, 1]), [0.0, 1.0, 1.0]).unwrap();
        assert_eq!(picture.into_raw(), [51, 204, 255, 51, 204, 255]);
    }

    #[test]
    fn a_photo_is_read_in_each_format() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["a.JPG", "b.webp", "c.png"].map(|name| folder.path().join(name)) {
            RgbImage::from_pixel(8, 9, Rgb([128; 3])).save(&file).unwrap();
            assert_eq!(Photo::read(&file).unwrap().pixels[(7, 7)].0, [128, 128, 128, 255]);
            assert_eq!(Photo::size_in(&file), Some([8, 9]));
        }
    }
}
