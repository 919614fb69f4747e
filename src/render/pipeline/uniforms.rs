//! The structs that `shaders/common/frame.wgsl` shares with the host.

use super::bands::{Bands, Slice};
use super::target::Target;
use super::usage::{Counts, Usage};
use super::variant::Variant;
use crate::options::Resolved;
use crate::page::Frustum;
use crate::render::store::GpuScene;
use crate::{Camera, DistortionModel, Error, Gpu, Options, Order, Result, SortKey, View};

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct FrameUniforms {
    camera_from_world: [[f32; 4]; 3],
    band_sides: [[f32; 4]; 4],
    eye: [f32; 3],
    near: f32,
    focal: [f32; 2],
    principal_point: [f32; 2],
    image_size: [u32; 2],
    largest_band: [u32; 2],
    band_origin: [u32; 2],
    band_size: [u32; 2],
    slice_origin: [u32; 2],
    slice_size: [u32; 2],
    background: [f32; 3],
    filter_variance: f32,
    log2_threshold: f32,
    alpha_cap: f32,
    antialiased: u32,
    sh_degree: u32,
    capacity: Counts,
    view: u32,
    key_scale: f32,
    sort_by_distance: u32,
    hardness: f32,
    radial: [f32; 4],
    tangential: [f32; 2],
    thin_prism: [f32; 2],
    radius_limit: f32,
    max_radius: f32,
    mean_focal: f32,
    has_mask: u32,
    hidden_end: u32,
    max_extra: u32,
    check_loop_len: u32,
    distortion_model: u32,
    model_terms: [f32; 4],
    is_linear: u32,
    pub(crate) needs_file_indices: u32,
    submission: u32,
    max_listed: u32,
    target_origin: [u32; 2],
    queue_size: u32,
    blocks_per_workgroup: u32,
    sort_eye: [f32; 3],
    tinted_start: u32,
    sort_forward: [f32; 3],
    tinted_end: u32,
    tint: [f32; 4],
    has_global_keys: u32,
    padding: [u32; 3],
}

impl FrameUniforms {
    /// All but what depends on the slice.
    pub(crate) fn new(scene: &GpuScene, camera: &Camera, options: &Resolved, target: &Target) -> Self {
        let image_size = [camera.width, camera.height];
        // With the cap below the threshold nothing is a hit, and no alpha's logarithm reaches 1.
        let log2_threshold =
            if options.alpha_cap < options.alpha_threshold { 1.0 } else { options.alpha_threshold.log2() };
        let (distortion_model, model_terms) = match camera.distortion.model {
            DistortionModel::Polynomial => (0, [0.0; 4]),
            DistortionModel::Rational([k4, k5, k6]) => (1, [k4, k5, k6, 0.0]),
            DistortionModel::Fov(omega) => {
                (2, [2.0 * (0.5 * omega).tan(), 2.0 * (0.5 * omega).tan() / omega, 0.0, 0.0])
            }
            DistortionModel::Division(k) => (3, [k, 0.0, 0.0, 0.0]),
            DistortionModel::Eucm([alpha, beta]) => (4, [alpha, beta, 0.0, 0.0]),
            DistortionModel::RadTanThinPrism(terms) => (5, terms),
        };
        let sort_from = options.sort_from.unwrap_or(camera.into());
        Self {
            sort_eye: (sort_from.position - scene.extent.center).as_vec3().into(),
            sort_forward: sort_from.forward.as_vec3().into(),
            tinted_start: options.hidden.as_ref().map_or(0, |hidden| hidden.word_count() as u32),
            tinted_end: options.tinted.as_ref().map_or(0, |tinted| tinted.end() as u32),
            tint: Options::TINT,
            has_global_keys: options.has_global_keys().into(),
            camera_from_world: [0, 1, 2].map(|row| camera.world_from_camera.row(row).as_vec3().extend(0.0).into()),
            eye: (camera.position - scene.extent.center).as_vec3().into(),
            near: options.near,
            focal: camera.focal.as_vec2().into(),
            principal_point: camera.principal_point.as_vec2().into(),
            image_size,
            largest_band: Bands::largest(target.size).into(),
            target_origin: target.origin,
            background: options.background,
            filter_variance: options.filter,
            log2_threshold,
            alpha_cap: options.alpha_cap,
            antialiased: options.antialiased.into(),
            sh_degree: options.sh_degree,
            queue_size: if let Order::Queue(size) = options.order { size } else { 1 },
            view: options.view as u32,
            // The keys span 30 octaves, which this about centres on the scene's size.
            key_scale: (16384.0 * scene.extent.radius).clamp(1e-20, 1e30).recip() as f32,
            sort_by_distance: (options.sort_key == SortKey::Distance).into(),
            hardness: options.hardness,
            radial: camera.distortion.radial.map(|term| term as f32),
            tangential: camera.distortion.tangential.map(|term| term as f32),
            thin_prism: camera.distortion.thin_prism.map(|term| term as f32),
            radius_limit: camera.radius_limit().min(1e30) as f32,
            max_radius: camera.max_radius() as f32,
            mean_focal: camera.mean_focal() as f32,
            has_mask: options.mask.is_some().into(),
            hidden_end: options.hidden.as_ref().map_or(0, |hidden| hidden.end() as u32),
            check_loop_len: 2,
            blocks_per_workgroup: Variant::new(camera, options).blocks_per_workgroup(&scene.gpu),
            model_terms: model_terms.map(|term| term as f32),
            distortion_model,
            is_linear: options.linear.into(),
            needs_file_indices: matches!(options.view, View::LastSplat | View::Level).into(),
            ..bytemuck::Zeroable::zeroed()
        }
    }

    pub(crate) fn within(
        self,
        Slice { band, tiles }: Slice,
        frustum: Option<Frustum>,
        allowed: Usage,
        submission: u32,
    ) -> Self {
        let sides = frustum.map(|frustum| frustum.sides(band.corners())).unwrap_or_default();
        let band_sides = sides.map(|side| side.as_vec3().extend(0.0).into());
        let (band_origin, band_size) = (band.origin.into(), band.size.into());
        Self {
            band_origin,
            band_size,
            band_sides,
            slice_origin: (tiles.origin - band.origin).into(),
            slice_size: tiles.size.into(),
            max_listed: allowed.listed,
            capacity: allowed.counts,
            max_extra: allowed.extra,
            submission,
            ..self
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Counters {
    needed: Counts,
    appended_ids: u32,
    appended_spans: u32,
    appended_depth_records: u32,
    visible_splats: u32,
    spans_wrapped: u32,
    spans_to_bin: u32,
    extra: u32,
    loop_was_cut: u32,
    submission: u32,
    finished_passes: u32,
    listed: u32,
    blocks_taken: u32,
}

/// A submission's number, and how many compute passes it has had.
pub(crate) type Passes = [u32; 2];

impl Counters {
    pub(crate) fn usage(self, gpu: &Gpu, submitted: Passes) -> Result<Usage> {
        if gpu.may_drop_work() && [self.submission, self.finished_passes] != submitted {
            return Err(gpu.report_dropped_work());
        }
        if self.loop_was_cut != 0 {
            return Err(Error::Gpu(
                "this picture is too busy for the GPU's driver, which ends long loops early; if it is lavapipe, \
                 install Mesa 25 or later"
                    .into(),
            ));
        }
        Ok(Usage { counts: self.needed, visible_splats: self.visible_splats, listed: self.listed, extra: self.extra })
    }
}

#[cfg(test)]
mod tests {
    use wgpu::naga;

    use super::*;
    use crate::gpu::Shader;

    /// Compares a struct's size, and the names and offsets of its fields, with those of the WGSL struct.
    macro_rules! assert_layout {
        ($name:literal, $rust:ty, $($field:ident),*) => {
            let (module, _) = Shader::new("common/frame").compile(naga::valid::Capabilities::default());
            let (_, wgsl) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some($name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &wgsl.inner else { panic!("not a struct") };
            let fields: Vec<_> = members.iter().map(|field| (field.name.as_deref().unwrap(), field.offset as usize)).collect();
            assert_eq!(fields, [$((stringify!($field), std::mem::offset_of!($rust, $field))),*]);
            assert_eq!(*span as usize, size_of::<$rust>());
        };
    }

    #[test]
    fn layouts_match_the_shaders() {
        assert_layout! {
            "Counters", Counters, needed, appended_ids, appended_spans, appended_depth_records, visible_splats, spans_wrapped,
            spans_to_bin, extra, loop_was_cut, submission, finished_passes, listed, blocks_taken
        }
        assert_layout! {
            "Frame", FrameUniforms, camera_from_world, band_sides, eye, near, focal, principal_point, image_size, largest_band,
            band_origin, band_size, slice_origin, slice_size, background, filter_variance, log2_threshold, alpha_cap, antialiased, sh_degree,
            capacity, view, key_scale, sort_by_distance, hardness, radial, tangential, thin_prism,
            radius_limit, max_radius, mean_focal, has_mask, hidden_end, max_extra,
            check_loop_len, distortion_model, model_terms, is_linear, needs_file_indices, submission, max_listed,
            target_origin, queue_size, blocks_per_workgroup, sort_eye, tinted_start, sort_forward, tinted_end, tint,
            has_global_keys
        }
    }
}
