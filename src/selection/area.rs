//! A shape that is drawn on the picture.

use glam::{DVec2, UVec2};

use super::shown::Shown;
use crate::{Camera, IndexSet};

/// In the picture's pixels.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Area {
    /// Between two opposite corners.
    Rectangle([DVec2; 2]),
    /// Inside a closed line, by the even-odd rule.
    Lasso(Vec<DVec2>),
    /// Within a radius of a line.
    Brush(Vec<DVec2>, f64),
}

impl Area {
    /// Left, top, width and height of the pixels around it, unless it lies outside the picture.
    pub(crate) fn bounds(&self, camera: &Camera) -> Option<[u32; 4]> {
        let (points, radius) = match self {
            Self::Rectangle(corners) => (&corners[..], 0.0),
            Self::Lasso(points) => (&points[..], 0.0),
            Self::Brush(points, radius) => (&points[..], *radius),
        };
        let [low, high] = pixels_around(points, radius, camera.size())?;
        Some([low.x, low.y, high.x - low.x, high.y - low.y])
    }

    /// Whether each pixel's centre is inside, in rows.
    fn mask(&self, camera: &Camera) -> Vec<bool> {
        let (size, width) = (camera.size(), camera.width as usize);
        let mut mask = vec![false; width * camera.height as usize];
        let mut fill = |y: u32, [left, right]: [f64; 2]| {
            let [left, right] = [left, right].map(|x| x.round().clamp(0.0, size.x) as usize);
            mask[y as usize * width..][left..right.max(left)].fill(true);
        };
        let rows =
            |points: &[DVec2], radius| pixels_around(points, radius, size).map_or(0..0, |[low, high]| low.y..high.y);
        match self {
            Self::Rectangle(corners @ [a, b]) => rows(corners, 0.0).for_each(|y| fill(y, [a.x.min(b.x), a.x.max(b.x)])),
            Self::Lasso(points) => {
                for (y, at) in rows(points, 0.0).map(|y| (y, f64::from(y) + 0.5)) {
                    let edges =
                        points.iter().zip(points.iter().cycle().skip(1)).filter(|(a, b)| (a.y <= at) != (b.y <= at));
                    let mut crossings = Vec::from_iter(edges.map(|(a, b)| a.lerp(*b, (at - a.y) / (b.y - a.y)).x));
                    crossings.sort_by(f64::total_cmp);
                    crossings.as_chunks().0.iter().for_each(|&span| fill(y, span));
                }
            }
            Self::Brush(points, radius) => {
                for (&from, &to) in points.iter().zip(points.iter().skip(1).chain(points.last())) {
                    // Discs this close leave a straight edge, to within a hundredth of their radius.
                    let steps = (4.0 * from.distance(to) / radius.max(1.0)).ceil().max(1.0) as u32;
                    for center in (0..steps).map(|step| from.lerp(to, f64::from(step) / f64::from(steps))) {
                        for y in rows(&[center], *radius) {
                            let half = (radius * radius - (f64::from(y) + 0.5 - center.y).powi(2)).max(0.0).sqrt();
                            fill(y, [center.x - half, center.x + half]);
                        }
                    }
                }
            }
        }
        mask
    }
}

/// The first pixel and one past the last, within a picture of this size.
fn pixels_around(points: &[DVec2], radius: f64, size: DVec2) -> Option<[UVec2; 2]> {
    let low = (points.iter().copied().reduce(DVec2::min)? - radius).round().as_uvec2();
    let high = (points.iter().copied().reduce(DVec2::max)? + radius).round().min(size).as_uvec2();
    low.cmplt(high).all().then_some([low, high])
}

impl Shown<'_> {
    /// Those whose centres the camera sees within `area`, and whose file indices pass `test`.
    pub(crate) fn in_area(&self, camera: &Camera, area: &Area, test: impl Fn(u32) -> bool + Sync) -> IndexSet {
        let (mask, project, size) = (area.mask(camera), camera.projector(), camera.size());
        self.select(|_, splat| {
            let pixel =
                project(splat.position).filter(|pixel| pixel.cmpge(DVec2::ZERO).all() && pixel.cmplt(size).all());
            pixel.is_some_and(|at| mask[at.y as usize * camera.width as usize + at.x as usize])
                && test(splat.file_index())
        })
    }
}
