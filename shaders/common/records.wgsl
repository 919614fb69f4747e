// The interface that a primitive gives the stages and the orders. Each primitive is two files.
//
// Its projection file serves the `project` stage:
//
//   is_visible(index) -> bool
//   project(index) -> Projected
//   load_file_index(index) -> u32
//
// Its own file serves binning and the rasterizer. A `SamplePoint` is a pixel's centre, its ray or both.
//
//   Splat, unpack_splat(first, second)            what every order needs
//   SplatDepth, unpack_depth(first, second)       what the per-pixel orders also need
//   nearest_of(splat, depth) -> f32               no hit in the band is nearer
//   columns_of(splat), rows_in(splat, columns)    ranges of tiles: the first, and one past the last
//   coverage_of(splat, first_quadrant) -> u32     in the macro-tile that starts at that quadrant of the band
//   HAS_TIGHT_COVERAGE                            whether may_hit() can reject no more of a whole quadrant's splats
//   SamplePoint, sample_point_of(pixel), has_ray(sample_point)
//                                                 a pixel without a ray sees nothing
//   RayBounds, bound_rays(rect) -> RayBounds      bounds a block of pixels; called by the whole workgroup
//   may_hit(splat, rays) -> bool                  never false where there is a hit
//   shade(splat, sample_point) -> vec4f           the colour, and the base-2 logarithm of alpha before the cap
//   depth_at(splat, depth, sample_point) -> f32   above zero at a hit
//   depth_range(splat, depth, rays) -> vec2f      bounds on the hits' depths, of which the lower is not negative
//   BatchSplat, to_batch_splat(splat, rays), empty_batch_splat(), shade_batch_splat(batched, offset, sample_point)
//                                                 the form in which the global order shares a splat among pixels
//
// Constants: ORTHOGRAPHIC. That lens takes the code of a plain pinhole, with (x, y) in place of (x/z, y/z).

// uses common/coverage

// Culling errs this far on the side of keeping a splat, to cover its own rounding.
const CUTOFF_MARGIN = 1e-3;
const PIXEL_MARGIN = 1e-2;
const DEPTH_MARGIN = 1e-5;

// One of the two parts of a record. Drivers move plain vectors whole, where they would move a struct field by field.
struct Packed {
    low: vec4u,
    high: vec4u,
}

struct Projected {
    first: Packed,
    // A screen Gaussian has this part only where depths are needed.
    second: Packed,
    global_key: u32,
    // No hit in the band is nearer than this.
    nearest: f32,
    // The same two parts, for the few that have a depth record. See record_layout.wgsl.
    depth_record: array<Packed, 2>,
}

// What a pinhole or an orthographic lens multiplies by its focal lengths.
fn on_image_plane(point: vec3f) -> vec2f {
    if ORTHOGRAPHIC {
        return point.xy;
    }
    return point.xy / point.z;
}

// Bits that sort as the floats do.
fn sortable(value: f32) -> u32 {
    return select(bitcast<u32>(value) | 0x80000000u, ~bitcast<u32>(value), value < 0.0);
}

// The key of the global order, for a centre in the scene's coordinates.
fn global_key(center: vec3f) -> u32 {
    let offset = center - frame.sort_eye;
    let forward = frame.sort_forward;
    // As in to_camera(), so that splats of one depth tie here too.
    let z = fma(forward.x, offset.x, fma(forward.y, offset.y, forward.z * offset.z));
    return sortable(select(z, length(offset), frame.sort_by_distance != 0u));
}

// Normals are blended as colours. This one is flipped to face a camera that sees it in the direction `towards`.
fn normal_as_color(normal: vec3f, towards: vec3f) -> vec3f {
    return 0.5 + select(0.5, -0.5, dot(normal, towards) > 0.0) * normal;
}

// As half floats.
fn pack_color(color: vec3f) -> vec2u {
    const LARGEST_HALF_FLOAT = 65504.0;
    let halves = min(color, vec3f(LARGEST_HALF_FLOAT));
    return vec2u(pack2x16float(halves.rg), pack2x16float(vec2f(halves.b, 0.0)));
}

fn unpack_color(packed: vec2u) -> vec3f {
    return vec3f(unpack2x16float(packed.x), unpack2x16float(packed.y).x);
}

// The bits of a hit mask for the pixels of one row, of eight, that are within `radius` of `middle`. Both are in eighths
// of that row, from half a pixel before its first centre.
fn row_mask(row: u32, middle: f32, radius: f32) -> u32 {
    let ends = nearest_integers(8.0 * saturate(middle + vec2f(-radius, radius)));
    let first = 1u << (8u * row);
    return (first << ends.y) - (first << ends.x);
}
