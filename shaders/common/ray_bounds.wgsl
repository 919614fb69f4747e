// Bounds the real rays of a block of pixels, with a workgroup of 32 threads.

// uses common/rays

// Rays at a wider angle than this from the first are not worth bounding.
const MIN_COSINE = 0.3;

var<workgroup> first_ray: vec3f;
// The maxima of a, b, −a and −b, as sortable() bits, where a and b are a ray's slopes from the first.
var<workgroup> extremes: array<atomic<u32>, 4>;

fn unsortable(bits: u32) -> f32 {
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}

// The ray of pixel `index` of the block, or zero.
fn ray_in(rect: Rect, index: u32) -> vec3f {
    let width = u32(rect.high.x - rect.low.x) + 1u;
    let pixel = rect.low + vec2f(vec2u(index % width, index / width));
    return select(vec3f(), ray_of(pixel), pixel.y <= rect.high.y);
}

// Axes whose third is `ray`, and whose first runs about along the block's rows.
fn axes_around(ray: vec3f, rect: Rect) -> mat3x3f {
    if PERSPECTIVE {
        return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    }
    let down = cross(ray, ray_of(vec2f(rect.high.x, rect.low.y)) - ray_of(rect.low));
    let unit_down = select(perpendicular(ray), normalize(down), dot(down, down) > 1e-10);
    let across = normalize(cross(unit_down, ray));
    return mat3x3f(across, cross(ray, across), ray);
}

fn bound_rays(rect: Rect) -> RayBounds {
    if PLAIN_PINHOLE {
        return pinhole_ray_bounds(rect);
    }
    let size = vec2u(rect.high - rect.low) + 1u;
    var axes: mat3x3f;
    var found = false;
    var maxima = vec4f(-FAR);
    var too_wide = false;
    for (var first = 0u; first < size.x * size.y; first += 32u) {
        let ray = ray_in(rect, first + thread);
        let is_ray = any(ray != vec3f());
        if !found {
            let ray_mask = vote(is_ray);
            if is_ray && rank_in(ray_mask) == 0u {
                first_ray = ray;
            }
            found = uniform_bool(ray_mask != 0u);
            axes = axes_around(first_ray, rect);
            workgroupBarrier();
        }
        if is_ray {
            let local = ray * axes;
            too_wide |= local.z < MIN_COSINE;
            maxima = max(maxima, vec4f(local.xy, -local.xy) / max(local.z, MIN_COSINE));
        }
    }
    if !found || workgroup_any(too_wide) {
        return RayBounds(vec3f(), u32(!found), vec3f(), vec3f(), rect);
    }

    if thread < 4u {
        atomicStore(&extremes[thread], 0u);
    }
    workgroupBarrier();
    for (var i = 0u; i < 4u; i++) {
        atomicMax(&extremes[i], sortable(maxima[i]));
    }
    workgroupBarrier();
    for (var i = 0u; i < 4u; i++) {
        maxima[i] = unsortable(atomicLoad(&extremes[i]));
    }
    let middle = 0.5 * (maxima.xy - maxima.zw);
    let extent = 0.5 * (maxima.xy + maxima.zw) + 2e-6 * (1.0 + abs(middle));
    return RayBounds(axes * vec3f(middle, 1.0), 0u, axes[0] * extent.x, axes[1] * extent.y, rect);
}
