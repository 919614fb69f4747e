// Projects a Gaussian to the records of screen_gaussian.wgsl.

// uses primitive/gaussian
// uses primitive/screen_gaussian

// The Jacobian is taken no farther beyond the image than this fraction of its size.
const JACOBIAN_MARGIN = 0.15;
// No hit is more standard deviations behind the centre than this.
const MAX_DEPTH_SIGMAS = 4.0;
const MAX_SCALE_STEPS = 0xffffu;
// Along a footprint that is more slanted than this, depths are rounded by more than DEPTH_MARGIN allows for.
const MAX_SLANT = 64.0;

fn jacobian_direction(center: vec3f) -> vec2f {
    let size = vec2f(frame.image_size);
    let low = (-JACOBIAN_MARGIN * size - frame.principal_point) / frame.focal;
    return clamp(center.xy / center.z, low, low + (1.0 + 2.0 * JACOBIAN_MARGIN) * size / frame.focal);
}

fn pixel_of(center: vec3f) -> vec2f {
    return frame.focal * on_image_plane(center) + frame.principal_point;
}

// The factors for which |whiten(factors, v)|² = vᵀC⁻¹v.
fn whitening(c: Covariance) -> vec3f {
    let xx = max(dot(c.x, c.x) + frame.filter_variance, 1e-15);
    let y_given_x = sqrt(xx / c.det);
    return vec3f(inverseSqrt(xx), -y_given_x * dot(c.x, c.y) / xx, y_given_x);
}

// Whether a Gaussian within this sphere (centre, largest standard deviation) could reach `rect`.
fn sphere_may_hit(sphere: vec4f, rect: Rect) -> bool {
    let center = to_camera(sphere.xyz);
    let slant = select(jacobian_direction(center), vec2f(), ORTHOGRAPHIC);
    let size = frame.focal * sphere.w / select(center.z, 1.0, ORTHOGRAPHIC);
    let radius = max_hit_sigmas() * sqrt(size * size * (1.0 + slant * slant) + frame.filter_variance);
    let pixel = pixel_of(center);
    return center.z >= frame.near && all(abs(pixel - clamp(pixel, rect.low, rect.high)) <= radius);
}

// The splat's record, without its colour.
fn footprint_of(gaussian: Gaussian) -> Splat {
    let center = to_camera(gaussian.position);
    let c = covariance(project_axes(gaussian, pinhole_jacobian(center, jacobian_direction(center))));
    return Splat(pixel_of(center), SQRT_HALF_LOG2_E * whitening(c), log2_opacity(gaussian, c), vec2u());
}

fn is_visible(index: u32) -> bool {
    // Most splats fail the first test, which reads half as much.
    return sphere_may_hit(load_sphere(index), band_rect()) && may_hit(footprint_of(load_gaussian(index)), band_rect());
}

// Whether the footprint, with this scale, gives the depth of each hit. `far_side` is relative to the centre's depth.
fn fits_one_record(splat: Splat, center: vec3f, slope: vec2f, scale_steps: f32, far_side: f32) -> bool {
    let has_true_jacobian = ORTHOGRAPHIC || all(jacobian_direction(center) == center.xy / center.z);
    let stays_before_far_side = spread_of(splat, slope) * (1.0 + far_side) <= far_side;
    let is_wide = abs(splat.footprint.y) <= MAX_SLANT * splat.footprint.x;
    return has_true_jacobian && stays_before_far_side && is_wide && scale_steps <= f32(MAX_SCALE_STEPS);
}

fn second_part(center_depth: f32, slope: vec2f, last_word: u32) -> Packed {
    return Packed(vec4u(bitcast<vec3u>(vec3f(center_depth, slope)), last_word), vec4u());
}

fn project(index: u32) -> Projected {
    let gaussian = load_gaussian(index);
    var splat = footprint_of(gaussian);
    splat.color = pack_color(color_of(index, gaussian));

    // Depth is exact only with the true Jacobian, not the footprint's clamped one.
    let center = to_camera(gaussian.position);
    let projected = project_axes(gaussian, pinhole_jacobian(center, center.xy / center.z));
    let c = covariance(projected);
    let peak = peak_of(projected, c);
    let far_side = MAX_DEPTH_SIGMAS * length(projected.z);

    // A depth record has the largest scale, and a thickness to suit.
    let thickness = sqrt(peak.variance / (f32(MAX_SCALE_STEPS) * SCALE_STEP)) * whitening(c);
    var of_depth = Splat(splat.center, thickness, 0.0, vec2u(0u, MAX_SCALE_STEPS << 16u));
    let depth_second = second_part(-center.z, peak.slope, bitcast<u32>(center.z * (1.0 + far_side)));

    let steps = round(peak.variance / (SQRT_HALF_LOG2_E * SQRT_HALF_LOG2_E * SCALE_STEP));
    let fits = SHORT_RECORDS && fits_one_record(splat, center, peak.slope, steps, far_side);
    splat.color.y |= select(0u, u32(steps) << 16u, fits);
    let second = second_part(select(-center.z, center.z, fits), peak.slope, load_ordinal(index));
    var nearest = nearest_of(splat, unpack_depth(pack_splat(splat), second));
    if !fits {
        nearest = depth_range(splat, unpack_depth(pack_splat(of_depth), depth_second), band_rect()).x;
    }
    of_depth.log2_opacity = nearest;
    let depth_record = array(pack_splat(of_depth), depth_second);
    return Projected(pack_splat(splat), second, global_key(gaussian.position), nearest, depth_record);
}
