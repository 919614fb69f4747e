// What every stage knows about the band of the picture that is being drawn.

const TILE = 16u;
const FAR = 1e30;
const PI = 3.14159265359;

struct Frame {
    camera_from_world: mat3x3f,
    // See page/frustum.rs. Under a lens that bends rays they are zero, and cull nothing.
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
    capacity: vec4u,
    // The host declares a constant for each view, such as ORDER_ERROR.
    view: u32,
    // One over the end of the depth range of the k-buffer's keys.
    key_scale: f32,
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
    target_origin: vec2u,
    queue_size: u32,
    blocks_per_workgroup: u32,
    // The camera that the global order is sorted from, which is usually this one.
    sort_eye: vec3f,
    // See common/marks.wgsl.
    tinted_start: u32,
    sort_forward: vec3f,
    tinted_end: u32,
    // A colour, and its share of a tinted splat's.
    tint: vec4f,
    // Whether the global order's key is other than the depth of a splat's centre.
    has_global_keys: u32,
}

// Indices into Counters.needed and Frame.capacity: the ids of the visible splats, the entries of all macro-tiles and of
// all tiles, and the entries of the macro-tile that has the most.
const RECORDS = 0u;
const MACRO_ENTRIES = 1u;
const ENTRIES = 2u;
const LONGEST_LIST = 3u;
// It stands for a count that has passed 2³².
const MAX_COUNT = 0xffffffffu;

// The arrays in `keys`, which have a word for each id. The global order's key is there for the orders that sort per pixel,
// and the file index given frame.needs_file_indices. The view of levels keeps the level in its place. A short record
// has the ordinal in it, and needs the key only given frame.has_global_keys.
const ORDINAL = 0u;
const GLOBAL_KEY = 1u;
const FILE_INDEX = 2u;

struct Counters {
    // These count past the buffers' capacity, which tells the host how much to grow them.
    needed: vec4u,
    // What `project` has added so far. They are zero between frames.
    appended_ids: atomic<u32>,
    appended_spans: atomic<u32>,
    appended_depth_records: atomic<u32>,
    visible_splats: u32,
    spans_wrapped: u32,
    spans_to_bin: u32,
    // Cost not predicted by the tile list lengths, in tile entries.
    extra: atomic<u32>,
    // Set if the driver ended a loop early.
    loop_was_cut: u32,
    // See stage/end_pass.wgsl.
    submission: u32,
    finished_passes: u32,
    // The total length of the slice's lists.
    listed: u32,
    // See stage/rasterize.wgsl.
    blocks_taken: atomic<u32>,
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

// For values from 0 to 2²³; larger ones give at least that. It takes a fraction of the time of a conversion.
fn nearest_integers(values: vec2f) -> vec2u {
    return bitcast<vec2u>(values + 0x1p23f) - bitcast<u32>(0x1p23f);
}

// The band's blocks of `size` pixels along `axis` that have a pixel centre within `range`: the first, and one past
// the last.
fn blocks_within(range: vec2f, axis: u32, size: u32) -> vec2u {
    let origin = frame.band_origin[axis] * TILE;
    let len = min(frame.band_size[axis] * TILE, frame.image_size[axis] - origin);
    let pixels = min(nearest_integers(max(range - f32(origin), vec2f())), vec2u(len));
    return select(vec2u(), (pixels + vec2u(0u, size - 1u)) / size, pixels.x < pixels.y);
}

fn tiles_within(range: vec2f, axis: u32) -> vec2u {
    return blocks_within(range, axis, TILE);
}

// The min and max x of the pixel centres in a range of the band's columns, which are `size` pixels wide.
fn strip_of(columns: vec2u, size: u32) -> vec2f {
    return vec2f(min(frame.band_origin.x * TILE + columns * size, frame.image_size.xx)) + vec2f(0.5, -0.5);
}

// Written out so that a corner that triangles share lands on one point.
fn to_camera(position: vec3f) -> vec3f {
    let m = frame.camera_from_world;
    let offset = position - frame.eye;
    return fma(m[0], offset.xxx, fma(m[1], offset.yyy, m[2] * offset.z));
}

fn key_index(kind: u32, id: u32) -> u32 {
    return kind * frame.capacity[RECORDS] + id;
}

// The ids and the spans that `project` has made. Each id has a first span, and only further ones are appended.
fn appended_counts() -> vec2u {
    let ids = atomicLoad(&counters.appended_ids);
    let further = select(atomicLoad(&counters.appended_spans), MAX_COUNT, counters.spans_wrapped != 0u);
    return vec2u(ids, ids + min(further, MAX_COUNT - ids));
}

// First spans are indexed by id, and further ones fill the same buffer from its end.
fn further_span_index(number: u32) -> u32 {
    return frame.capacity[MACRO_ENTRIES] - 1u - number;
}

fn everything_fits() -> bool {
    return all(counters.needed <= frame.capacity);
}
