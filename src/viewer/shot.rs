//! All that decides a picture, in a form that another thread can draw.

use std::ops::Deref;
use std::sync::Arc;

use super::settings::{Against, suited};
use crate::{Camera, Frame, Gpu, GpuScene, Options, Renderer, Result, View};

/// Something too large to compare, which equals only itself.
pub(super) struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self, other)
    }
}

impl<T> Deref for Same<T> {
    type Target = Arc<T>;

    fn deref(&self) -> &Arc<T> {
        &self.0
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Shot {
    pub scene: Same<GpuScene>,
    pub camera: Camera,
    pub options: Options,
}

impl Shot {
    pub(super) fn new(scene: &Arc<GpuScene>, camera: &Camera, options: &Options) -> Self {
        Self { scene: Same(Arc::clone(scene)), camera: camera.clone(), options: suited(options, camera) }
    }

    /// The same shot with some options changed.
    pub(super) fn with(&self, change: impl FnOnce(&mut Options)) -> Self {
        let mut shot = self.clone();
        change(&mut shot.options);
        shot
    }

    pub(super) fn in_color(&self) -> Self {
        self.with(|options| options.view = View::Color)
    }

    pub(super) fn draw(&self, gpu: &Gpu, renderer: &mut Renderer) -> Result<Arc<Frame>> {
        let mut frame = Frame::new(gpu);
        renderer.draw_complete(&mut frame, &self.scene, &self.camera, &self.options)?;
        Ok(Arc::new(frame))
    }
}

/// What the scene is compared with, when that is not itself in another order.
#[derive(Clone, PartialEq)]
pub(super) enum Rival {
    Scene(Same<GpuScene>),
    Photo(Same<Frame>),
}

impl Rival {
    pub(super) fn kind(&self) -> Against {
        match self {
            Self::Scene(_) => Against::Scene,
            Self::Photo(_) => Against::Photo,
        }
    }
}

/// The second picture of a comparison.
#[derive(Clone, PartialEq)]
pub(super) enum Second {
    Shot(Box<Shot>),
    Photo(Same<Frame>),
}

impl Second {
    pub(super) fn draw(&self, gpu: &Gpu, renderer: &mut Renderer) -> Result<Arc<Frame>> {
        match self {
            Self::Shot(shot) => shot.draw(gpu, renderer),
            Self::Photo(photo) => Ok(Arc::clone(photo)),
        }
    }

    /// The same with its shot changed. A photo stays as it is.
    pub(super) fn map(&self, change: impl FnOnce(&Shot) -> Shot) -> Self {
        match self {
            Self::Shot(shot) => Self::Shot(Box::new(change(shot))),
            Self::Photo(_) => self.clone(),
        }
    }
}
