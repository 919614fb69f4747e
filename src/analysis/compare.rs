//! One view, drawn in two orders.

use crate::{Camera, Difference, GpuScene, Options, Order, Picture, Renderer, Result, View};

pub(crate) struct Comparison {
    pictures: [Picture; 2],
    pub(crate) difference: Difference,
}

impl Comparison {
    /// Compares the colours that `options` give with those of the order `against`.
    pub(crate) fn of_orders(
        renderer: &mut Renderer,
        scene: &GpuScene,
        camera: &Camera,
        options: &Options,
        against: Order,
    ) -> Result<Self> {
        let mut draw = |order| renderer.render(scene, camera, &Options { order, view: View::Color, ..options.clone() });
        let pictures = [draw(options.order)?, draw(against)?];
        Ok(Self { difference: Difference::between(&pictures[0], &pictures[1])?, pictures })
    }

    /// Each channel's difference between the 8-bit pictures, times `gain`, as R, G, B bytes.
    pub(crate) fn amplified(&self, gain: f32) -> Vec<u8> {
        let [a, b] = self.pictures.each_ref().map(Picture::to_rgb8);
        a.into_iter().zip(b).map(|(a, b)| (f32::from(a.abs_diff(b)) * gain).round() as u8).collect()
    }
}
