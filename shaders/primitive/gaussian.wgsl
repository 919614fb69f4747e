// What every kind of Gaussian needs: how it looks through a pinhole, and where it peaks along a ray.

// uses common/marks
// uses common/records
// uses common/page
// uses common/spherical_harmonics

// Scales a footprint so that its squared distance is an exponent of 2, not twice one of e.
const SQRT_HALF_LOG2_E = 0.8493218003;
// A wider axis looks no different, and its fourth power would overflow.
const MAX_AXIS_PIXELS = 1e7;

// A pinhole projection, linearised at a splat's centre.
struct Jacobian {
    // The columns, dotted with a step in camera space and divided by `depth`, give its size in pixels across and down,
    // and in depth relative to the splat's.
    rows: mat3x3f,
    depth: f32,
}

// A Gaussian's axes times the Jacobian: x and y in pixels, and z in relative depth.
struct ProjectedAxes {
    x: vec3f,
    y: vec3f,
    z: vec3f,
    // Their cross products. Taken of the sizes themselves, these would cancel for a splat far to the side.
    x_cross_y: vec3f,
    z_cross_x: vec3f,
    z_cross_y: vec3f,
}

// The covariance in pixels, C = Gram(x, y) + filter·I, in terms that do not cancel for flat splats or needles.
struct Covariance {
    x: vec3f,
    y: vec3f,
    normal: vec3f,
    det: f32,
}

// At an offset v from the centre, the density peaks at the relative depth Z / (Z² + variance·vᵀC⁻¹v),
// where Z = 1 − slope·v.
struct Peak {
    slope: vec2f,
    variance: f32,
}

fn load_file_index(index: u32) -> u32 {
    return load_ordinal(index);
}

// `direction` is the point of the image plane at which it is taken.
fn pinhole_jacobian(center: vec3f, direction: vec2f) -> Jacobian {
    if ORTHOGRAPHIC {
        let zoom = frame.focal * center.z;
        return Jacobian(mat3x3f(zoom.x, 0.0, 0.0, 0.0, zoom.y, 0.0, 0.0, 0.0, 1.0), center.z);
    }
    let across = frame.focal.x * vec3f(1.0, 0.0, -direction.x);
    let down = frame.focal.y * vec3f(0.0, 1.0, -direction.y);
    return Jacobian(mat3x3f(across, down, vec3f(0.0, 0.0, 1.0)), center.z);
}

fn project_axes(gaussian: Gaussian, jacobian: Jacobian) -> ProjectedAxes {
    var axes = frame.camera_from_world * gaussian.axes;
    let max_size = MAX_AXIS_PIXELS / (frame.mean_focal * select(1.0, jacobian.depth, ORTHOGRAPHIC));
    for (var i = 0; i < 3; i++) {
        let size = abs(axes[i]);
        axes[i] *= 1.0 / max(jacobian.depth, max(size.x, max(size.y, size.z)) / max_size);
    }
    let r = jacobian.rows;
    let faces = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return ProjectedAxes(
        r[0] * axes, r[1] * axes, r[2] * axes,
        cross(r[0], r[1]) * faces, cross(r[2], r[0]) * faces, cross(r[2], r[1]) * faces,
    );
}

fn covariance(projected: ProjectedAxes) -> Covariance {
    let h = frame.filter_variance;
    let normal = projected.x_cross_y;
    let det = dot(normal, normal) + h * (dot(projected.x, projected.x) + dot(projected.y, projected.y) + h);
    return Covariance(projected.x, projected.y, normal, max(det, 1e-30));
}

fn peak_of(projected: ProjectedAxes, c: Covariance) -> Peak {
    let h = frame.filter_variance;
    // Dividing by √det early keeps the squares in range.
    let norm = inverseSqrt(c.det);
    let z = projected.z * norm;
    let z_cross_x = projected.z_cross_x * norm;
    let z_cross_y = projected.z_cross_y * norm;
    let volume = dot(c.normal, z);
    return Peak(
        norm * vec2f(dot(c.normal, z_cross_y) + h * dot(c.x, z), h * dot(c.y, z) - dot(c.normal, z_cross_x)),
        volume * volume + h * (dot(z_cross_x, z_cross_x) + dot(z_cross_y, z_cross_y) + h * dot(z, z)),
    );
}

fn color_of(index: u32, gaussian: Gaussian) -> vec3f {
    let forward = vec3f(0.0, 0.0, 1.0) * frame.camera_from_world;
    let towards = normalize(select(gaussian.position - frame.eye, forward, ORTHOGRAPHIC));
    if frame.view == NORMAL {
        return normal_as_color(gaussian.normal, towards);
    }
    return with_tint(index, color_towards(index, towards));
}

fn log2_opacity(gaussian: Gaussian, c: Covariance) -> f32 {
    let compensation = select(1.0, sqrt(dot(c.normal, c.normal) / c.det), frame.antialiased != 0u);
    return log2(max(gaussian.opacity * compensation, 1e-30));
}

// A hit's maximum distance from the centre, in sigmas. The 1.1 covers rotations that are not quite orthonormal.
fn max_hit_sigmas() -> f32 {
    return 1.1 * sqrt(max(CUTOFF_MARGIN - frame.log2_threshold, 0.0)) / SQRT_HALF_LOG2_E;
}
