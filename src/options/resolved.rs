//! Options with every default filled in, checked against the camera and the scene that they are for.

use super::{Footprint, Options, Order, TileMask, View};
use crate::error::require;
use crate::scene::SceneProperties;
use crate::{Camera, Lens, Result, SortKey};

/// What is drawn, and how it is evaluated at a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    ScreenGaussian,
    RayGaussian,
    FlatGaussian,
    Triangle,
}

/// [`Options`] with a value for each that was unset. The others are read through `Deref`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Resolved {
    pub given: Options,
    pub primitive: Primitive,
    pub sort_key: SortKey,
    pub filter: f32,
    pub near: f32,
    pub antialiased: bool,
    /// No more than the scene has.
    pub sh_degree: u32,
    /// Black if it is transparent.
    pub background: [f32; 3],
    pub linear: bool,
}

impl std::ops::Deref for Resolved {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.given
    }
}

impl Resolved {
    pub(crate) fn with_order(&self, order: Order) -> Self {
        Self { given: Options { order, ..self.given.clone() }, ..*self }
    }

    pub(crate) fn with_view(&self, view: View) -> Self {
        Self { given: Options { view, ..self.given.clone() }, ..*self }
    }

    /// Whether the global order sorts by anything but the depth of the splats' centres in this camera.
    pub(crate) fn has_global_keys(&self) -> bool {
        self.sort_from.is_some() || self.sort_key != SortKey::Z
    }
}

impl Options {
    /// Checks the camera, the options, and that they go together. Then fills in the defaults.
    pub(crate) fn resolve(&self, camera: &Camera, scene: SceneProperties) -> Result<Resolved> {
        camera.validate()?;
        self.validate()?;
        require!(
            self.footprint != Some(Footprint::Screen)
                || scene.flat
                || camera.is_plain_pinhole()
                || camera.is_orthographic(),
            "the screen footprint needs a pinhole lens without distortion, and this one is {}; use the ray footprint",
            if camera.lens == Lens::Pinhole { "distorted" } else { camera.lens.name() }
        );
        if let Some([width, height]) = self.mask.as_deref().map(TileMask::size) {
            require!(
                [width, height] == [camera.width, camera.height],
                "the mask is {width}x{height} and the picture is {}x{}; give them one size",
                camera.width,
                camera.height
            );
        }
        let filter = self.filter.unwrap_or(scene.filter);
        Self { filter: Some(filter), background: Some(scene.background), ..Self::default() }.validate()?;
        Ok(Resolved {
            given: self.clone(),
            primitive: match self.footprint_for(camera) {
                _ if scene.is_mesh => Primitive::Triangle,
                _ if scene.flat => Primitive::FlatGaussian,
                Footprint::Screen => Primitive::ScreenGaussian,
                Footprint::Ray => Primitive::RayGaussian,
            },
            sort_key: self.sort_key_for(camera, scene),
            filter,
            near: self.near.unwrap_or(scene.near),
            antialiased: self.antialiased.unwrap_or(scene.antialiased),
            sh_degree: self.sh_degree.unwrap_or(u32::MAX).min(scene.sh_degree),
            background: self.background_for(scene),
            linear: scene.linear,
        })
    }

    /// The nearest options that can be drawn with this camera, whose lens and size the window changes at will.
    pub(crate) fn adapted_to(&self, camera: &Camera) -> Self {
        let resize =
            |mask: &TileMask| mask.resized([camera.width, camera.height], camera.lens == Lens::Equirect).into();
        let footprint = self.footprint.filter(|_| camera.is_plain_pinhole());
        Self { footprint, mask: self.mask.as_deref().map(resize), ..self.clone() }
    }

    /// Black if it is transparent.
    pub(crate) fn background_for(&self, scene: SceneProperties) -> [f32; 3] {
        if self.transparent { [0.0; 3] } else { self.background.unwrap_or(scene.background) }
    }

    pub(crate) fn footprint_for(&self, camera: &Camera) -> Footprint {
        match self.footprint {
            // Along parallel rays the two are the same.
            _ if camera.is_orthographic() => Footprint::Screen,
            Some(footprint) => footprint,
            None if camera.is_plain_pinhole() => Footprint::Screen,
            None => Footprint::Ray,
        }
    }

    pub(crate) fn sort_key_for(&self, camera: &Camera, scene: SceneProperties) -> SortKey {
        self.sort_key.unwrap_or(match camera.lens {
            Lens::Pinhole => scene.sort_key,
            Lens::Orthographic => SortKey::Z,
            Lens::Fisheye | Lens::Equirect => SortKey::Distance,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::DVec3;

    use super::*;
    use crate::{Distortion, Scene, TileMask};

    fn cameras() -> [Camera; 3] {
        let plain = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 90.0, [2, 1]).unwrap();
        let distortion = Distortion { thin_prism: [0.0, 0.1], ..Distortion::default() };
        [plain.clone(), Camera { distortion, ..plain.clone() }, plain.with_lens(Lens::Fisheye)]
    }

    #[test]
    fn the_lens_and_the_scene_decide_the_defaults() {
        let splats = Scene::new(0).unwrap().properties();
        let chosen = |scene| {
            let resolved = cameras().map(|camera| Options::default().resolve(&camera, scene).unwrap());
            resolved.map(|resolved| (resolved.primitive, resolved.sort_key))
        };
        let (screen, ray) = (Primitive::ScreenGaussian, Primitive::RayGaussian);
        assert_eq!(chosen(splats), [(screen, SortKey::Z), (ray, SortKey::Z), (ray, SortKey::Distance)]);
        let mesh = SceneProperties { is_mesh: true, sort_key: SortKey::Distance, ..splats };
        assert_eq!(chosen(mesh), [(Primitive::Triangle, SortKey::Distance); 3]);
    }

    #[test]
    fn options_that_do_not_suit_the_camera_are_refused() {
        let error = |options: &Options, camera| {
            options.resolve(camera, Scene::new(0).unwrap().properties()).unwrap_err().to_string()
        };
        let [plain, distorted, fisheye] = &cameras();
        let screen = Options { footprint: Some(Footprint::Screen), ..Options::default() };
        assert!(error(&screen, distorted).contains("is distorted") && error(&screen, fisheye).contains("is fisheye"));
        let blurred = SceneProperties { filter: f32::NAN, ..Scene::new(0).unwrap().properties() };
        assert!(Options::default().resolve(plain, blurred).unwrap_err().to_string().contains("filter"));
        let mask = Some(Arc::new(TileMask::from_pixels([1, 2], &[true; 2]).unwrap()));
        assert!(error(&Options { mask, ..screen }, plain).contains("1x2 and the picture is 2x1"));
    }
}
