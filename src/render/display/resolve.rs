//! Turns frames into the 8-bit picture that the window shows: colour, heatmap or comparison.

use wgpu::BindingResource::TextureView;

use crate::gpu::{Gpu, Kernel, Shader};
use crate::render::Frame;
use crate::{Heatmap, Result, View};

const WORKGROUP_SIDE: u32 = 16;

/// How two frames make one picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mix {
    /// The first frame up to this fraction of the width, and the second from there.
    Split(f32),
    /// The difference of their colours, times this.
    Difference(f32),
    /// Both whole, in a picture twice as wide.
    Beside,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ResolveSettings {
    pub mix: Mix,
    /// The colours of the frames' values, and their opacity over the picture.
    pub heatmap: Option<(Heatmap, f32)>,
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LookUniform {
    split: u32,
    second_origin: u32,
    keeps_alpha: u32,
    gain: f32,
    heatmap_min: f32,
    heatmap_max: f32,
    heatmap_opacity: f32,
    channels: u32,
    is_depth: u32,
    is_index: u32,
    is_normal: u32,
    samples: u32,
}

/// Each colour's R, G and B from 0 to 255, and the smallest value that maps to it.
type Palette = [[f32; 4]; 256];

pub(crate) struct Resolve {
    gpu: Gpu,
    kernel: Kernel,
    look: wgpu::Buffer,
    palette: wgpu::Buffer,
    picture: Option<wgpu::TextureView>,
    keeps_alpha: bool,
    samples: u32,
    /// The look and the width that the buffers were written for. In flight, they stay the same.
    written: Option<(ResolveSettings, u32)>,
}

impl Resolve {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let shader = Shader::new("stage/resolve").constant("WORKGROUP_SIDE", WORKGROUP_SIDE);
        Self {
            gpu: gpu.clone(),
            kernel: Kernel::new(gpu, &shader, "resolve"),
            look: gpu.uniform("look", &LookUniform::default()),
            palette: gpu.storage("palette", size_of::<Palette>() as u64),
            picture: None,
            keeps_alpha: false,
            samples: 1,
            written: None,
        }
    }

    /// Makes colours with straight alpha, of frames that were drawn on a transparent background.
    pub(crate) fn keeping_alpha(self, keeps_alpha: bool) -> Self {
        Self { keeps_alpha, written: None, ..self }
    }

    /// Averages each square of this many pixels across into one.
    pub(crate) fn supersampling(self, samples: u32) -> Self {
        Self { samples, written: None, ..self }
    }

    /// The latest picture. It outlasts the frames' contents, so it can be shown while they are redrawn.
    pub(crate) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.picture.as_ref()
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        self.picture().map(size_of_view).map_or(0, |[width, height]| 4 * u64::from(width) * u64::from(height))
    }

    /// Records the work that makes the picture of two frames of one size, or of one frame given twice.
    pub(crate) fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        [first, second]: [&Frame; 2],
        look: ResolveSettings,
    ) -> Result<&wgpu::TextureView> {
        let [width, height] = first.size().map(|side| side / self.samples);
        if self.written.replace((look, width)) != Some((look, width)) {
            self.write(look, width);
        }
        let size = [if look.mix == Mix::Beside { 2 * width } else { width }, height];
        let picture = match self.picture.take().filter(|picture| size_of_view(picture) == size) {
            Some(picture) => picture,
            None => self.gpu.allocate("the picture", || create_picture(&self.gpu, size))?,
        };
        let picture = self.picture.insert(picture);
        let bindings = [
            ("look", self.look.as_entire_binding()),
            ("palette", self.palette.as_entire_binding()),
            ("first_color", TextureView(first.color())),
            ("first_values", TextureView(first.values())),
            ("second_color", TextureView(second.color())),
            ("second_values", TextureView(second.values())),
            ("resolved", TextureView(picture)),
        ];
        let job = self.kernel.job(&bindings, size.map(|side| side.div_ceil(WORKGROUP_SIDE)));
        job.record(&mut encoder.begin_compute_pass(&Default::default()));
        Ok(picture)
    }

    /// Submits that work by itself, and returns the picture.
    pub(crate) fn run(&mut self, frames: [&Frame; 2], look: ResolveSettings) -> Result<wgpu::TextureView> {
        let mut encoder = self.gpu.encoder();
        let picture = self.record(&mut encoder, frames, look)?.clone();
        self.gpu.queue().submit([encoder.finish()]);
        Ok(picture)
    }

    fn write(&self, look: ResolveSettings, width: u32) {
        let mut uniform =
            look.heatmap.map_or(LookUniform::default(), |(Heatmap { view, min, max }, opacity)| LookUniform {
                heatmap_min: min,
                heatmap_max: max,
                heatmap_opacity: opacity,
                channels: view.channels() as u32,
                is_depth: view.is_depth().into(),
                is_index: (view == View::LastSplat).into(),
                is_normal: (view == View::Normal).into(),
                ..LookUniform::default()
            });
        match look.mix {
            Mix::Split(fraction) => uniform.split = (fraction * width as f32).round() as u32,
            Mix::Difference(gain) => uniform.gain = gain,
            Mix::Beside => (uniform.split, uniform.second_origin) = (width, width),
        }
        // A difference is of colours over black.
        (uniform.keeps_alpha, uniform.samples) = ((self.keeps_alpha && uniform.gain == 0.0).into(), self.samples);
        self.gpu.queue().write_buffer(&self.look, 0, bytemuck::bytes_of(&uniform));
        if let Some((heatmap, _)) = look.heatmap {
            self.gpu.queue().write_buffer(&self.palette, 0, bytemuck::bytes_of(&palette(heatmap)));
        }
    }
}

fn palette(heatmap: Heatmap) -> Palette {
    let colors = heatmap.palette();
    std::array::from_fn(|step| {
        // Floats that are not negative are ordered like their bits, so the threshold is found a bit at a time.
        let is_below = |bits: u32| bits < f32::MAX.to_bits() && heatmap.step(f32::from_bits(bits).into()) < step;
        let last_below =
            (0..31).rev().fold(0, |bits, bit| if is_below(bits | 1 << bit) { bits | 1 << bit } else { bits });
        let [red, green, blue] = colors[step].map(f32::from);
        [red, green, blue, f32::from_bits(last_below + u32::from(is_below(0)))]
    })
}

fn size_of_view(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

fn create_picture(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: Some("resolved picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT | Usage::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_threshold_is_where_the_hosts_colour_changes() {
        let counts = [1e-4, 0.06, 4.0, 300.0, 777.0, 1e9].map(|max| Heatmap::new(View::Tiles, 0.0..=max));
        for heatmap in counts.into_iter().chain([Heatmap::new(View::Depth, 1000.0..=1001.0)]) {
            let (colors, thresholds) = (heatmap.palette(), palette(heatmap).map(|entry| entry[3]));
            assert_eq!(heatmap.to_rgb8(&thresholds.map(f64::from)), colors.concat());
            assert_eq!(
                heatmap.to_rgb8(&thresholds.map(|threshold| threshold.next_down().into())[1..]),
                colors[..255].concat()
            );
        }
    }
}
