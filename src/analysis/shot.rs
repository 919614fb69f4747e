//! All that decides a picture, in a form that any thread can draw.

use std::sync::Arc;

use by_address::ByAddress;

use crate::{Camera, Frame, GpuScene, Options, Order, Picture, Renderer, Result, SortPose, View};

#[derive(Clone, PartialEq)]
pub(crate) struct Shot {
    pub scene: ByAddress<Arc<GpuScene>>,
    pub camera: Camera,
    pub options: Options,
}

impl Shot {
    pub(crate) fn new(scene: &Arc<GpuScene>, camera: &Camera, options: &Options) -> Self {
        Self { scene: ByAddress(Arc::clone(scene)), camera: camera.clone(), options: options.adapted_to(camera) }
    }

    /// The same shot with some options changed.
    pub(crate) fn with(&self, change: impl FnOnce(&mut Options)) -> Self {
        let mut shot = self.clone();
        change(&mut shot.options);
        shot
    }

    pub(crate) fn in_color(&self) -> Self {
        self.with(|options| options.view = View::Color)
    }

    pub(crate) fn in_order(&self, order: Order) -> Self {
        self.with(|options| options.order = order)
    }

    pub(crate) fn sorted_from(&self, pose: SortPose) -> Self {
        self.with(|options| options.sort_from = Some(pose))
    }

    pub(crate) fn under(&self, camera: &Camera) -> Self {
        Self::new(&self.scene, camera, &self.options)
    }

    /// This many times as wide and as high.
    pub(crate) fn supersampled(&self, samples: u32) -> Self {
        self.under(&self.camera.supersampled(samples))
    }

    /// The same shot of another scene, to which the hidden indices and the budget do not apply.
    pub(crate) fn of_scene(&self, scene: &Arc<GpuScene>) -> Self {
        Self {
            scene: ByAddress(Arc::clone(scene)),
            ..self.with(|options| (options.hidden, options.budget) = (None, None))
        }
    }

    pub(crate) fn render(&self, renderer: &mut Renderer) -> Result<Picture> {
        renderer.render(&self.scene, &self.camera, &self.options)
    }

    pub(crate) fn draw(&self, renderer: &mut Renderer) -> Result<Arc<Frame>> {
        let mut frame = Frame::new(renderer.gpu());
        renderer.draw_complete(&mut frame, &self.scene, &self.camera, &self.options)?;
        Ok(Arc::new(frame))
    }
}

/// The picture that a shot is compared with.
#[derive(Clone, PartialEq)]
pub(crate) enum Reference {
    /// In another order, or of another scene.
    Shot(Box<Shot>),
    Photo(ByAddress<Arc<Frame>>),
}

impl From<Shot> for Reference {
    fn from(shot: Shot) -> Self {
        Self::Shot(Box::new(shot))
    }
}

impl Reference {
    /// The order that `order` is compared with when the user names none.
    pub(crate) fn default_order(order: Order) -> Order {
        if order == Order::Exact { Order::Global } else { Order::Exact }
    }

    pub(crate) fn shot(&self) -> Option<&Shot> {
        if let Self::Shot(shot) = self { Some(shot) } else { None }
    }

    pub(crate) fn draw(&self, renderer: &mut Renderer) -> Result<Arc<Frame>> {
        match self {
            Self::Shot(shot) => shot.draw(renderer),
            Self::Photo(photo) => Ok(Arc::clone(photo)),
        }
    }

    pub(crate) fn render(&self, renderer: &mut Renderer) -> Result<Picture> {
        match self {
            Self::Shot(shot) => shot.render(renderer),
            Self::Photo(photo) => photo.read(),
        }
    }

    /// The same with its shot changed. A photo stays as it is.
    pub(crate) fn map(&self, change: impl FnOnce(&Shot) -> Shot) -> Self {
        self.shot().map_or_else(|| self.clone(), |shot| change(shot).into())
    }
}
