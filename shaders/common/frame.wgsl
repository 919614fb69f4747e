// What every stage knows about the band of the picture that is being drawn.

const TILE = 16u;
const FAR = 1e30;
const PI = 3.14159265359;

struct Frame {
    camera_from_world: mat3x3f,
    // See render/pipeline/frustum.rs. Under a lens that bends rays they are zero, and cull nothing.
    band_sides: mat4x3f,
    // Relative to the scene's origin, as the splats are.
    eye: vec3f,
    near: f32,
    focal: vec2f,
    principal_point: vec2f,
    image_size: vec2u,
    // In tiles. The tables of offsets are laid out for the largest band.
    largest_band: vec2u,
    band_origin: vec2u,
    band_size: vec2u,
    // The tiles to rasterize, counted from the band's first.
    slice_origin: vec2u,
    slice_size: vec2u,
    background: vec3f,
    filter_variance: f32,
    log2_threshold: f32,
    alpha_cap: f32,
    antialiased: u32,
    sh_degree: u32,
    // The buffers' capacity for each of Counters.needed.
    capacity: vec3u,
    queue_size: u32,
    // The host declares a constant for each view, such as ORDER_ERROR.
    view: u32,
    // The start of the depth range of the k-buffer's keys.
    min_key_depth: f32,
    sort_by_distance: u32,
    hardness: f32,
    radial: vec4f,
    tangential: vec2f,
    thin_prism: vec2f,
    // In the ideal plane: where the lens's rays end, and where the image's do.
    radius_limit: f32,
    max_radius: f32,
    mean_focal: f32,
    has_mask: u32,
    // One past the last hidden file index.
    hidden_end: u32,
    // The rasterizer gives up once Counters.extra is past this.
    max_extra: u32,
    // The length of the loop in check_loops(), which no compiler can know.
    check_loop_len: u32,
    distortion_model: u32,
    model_terms: vec4f,
    // Whether blended colours are to be encoded as sRGB.
    is_linear: u32,
    // Whether the output includes file indices.
    needs_file_indices: u32,
    // A serial number, which identifies this submission.
    submission: u32,
    // A slice with longer lists in all is not rasterized.
    max_listed: u32,
    // The pixel of the picture at which the textures start.
    @size(16) target_origin: vec2u,
}

// Indices into Counters and Frame.capacity.
const VISIBLE = 0u;
const SPANS = 1u;
const ENTRIES = 2u;

struct Counters {
    // These count past the buffers' capacity, which tells the host how much to grow them.
    needed: array<u32, 3>,
    // Set where that count passed 2³².
    wrapped: array<u32, 3>,
    // Cost not predicted by the tile list lengths, in tile entries.
    extra: atomic<u32>,
    // Set if the driver ended a loop early.
    loop_was_cut: u32,
    // See stage/end_pass.wgsl.
    submission: u32,
    finished_passes: u32,
    // The total length of the slice's lists.
    @size(8) listed: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read_write> counters: Counters;

// The lavapipe of Mesa 22 allows a thread 65,535 iterations in all, and after those it runs each loop only once.
// Every kernel whose loops depend on a list's length ends with this.
fn check_loops() {
    var done = 0u;
    while done < frame.check_loop_len {
        done++;
    }
    if done != frame.check_loop_len {
        counters.loop_was_cut = 1u;
    }
}

// The bounds of a block of pixel centres.
struct Rect {
    low: vec2f,
    high: vec2f,
}

fn pixel_rect(origin: vec2u, size: vec2u) -> Rect {
    return Rect(vec2f(origin) + 0.5, vec2f(min(origin + size, frame.image_size)) - 0.5);
}

fn everywhere() -> Rect {
    return Rect(vec2f(-FAR), vec2f(FAR));
}

fn nowhere() -> Rect {
    return Rect(vec2f(FAR), vec2f(-FAR));
}

// Of a tile of the band.
fn tile_rect(tile: vec2u) -> Rect {
    return pixel_rect((frame.band_origin + tile) * TILE, vec2u(TILE));
}

fn band_rect() -> Rect {
    return pixel_rect(frame.band_origin * TILE, frame.band_size * TILE);
}

// The band's tiles along `axis` that have a pixel centre within `range`: the first, and one past the last.
fn tiles_within(range: vec2f, axis: u32) -> vec2u {
    let origin = frame.band_origin[axis] * TILE;
    let len = i32(min(frame.band_size[axis] * TILE, frame.image_size[axis] - origin));
    let local = clamp(range - (f32(origin) + 0.5), vec2f(-1.0), vec2f(f32(len)));
    let first = max(i32(ceil(local.x)), 0);
    let last = min(i32(floor(local.y)), len - 1);
    return select(vec2u(), vec2u(u32(first) / TILE, u32(last) / TILE + 1u), first <= last);
}

// Written out so that a corner that triangles share lands on one point.
fn to_camera(position: vec3f) -> vec3f {
    let m = frame.camera_from_world;
    let offset = position - frame.eye;
    return fma(m[0], offset.xxx, fma(m[1], offset.yyy, m[2] * offset.z));
}

fn visible_count() -> u32 {
    return min(counters.needed[VISIBLE], frame.capacity[VISIBLE]);
}

fn fits(buffer: u32) -> bool {
    return counters.needed[buffer] <= frame.capacity[buffer] && counters.wrapped[buffer] == 0u;
}

fn everything_fits() -> bool {
    return fits(VISIBLE) && fits(SPANS) && fits(ENTRIES);
}
