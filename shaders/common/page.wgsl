// Reads the pages of one slab, as page/packing.rs packs them. An index is that of a splat within `page`.
//
// Constants: PAGE_LEN, SCALE_OCTAVES, and the offset of each array of a page.

// uses common/frame

struct Slab {
    first_slot: u32,
    slots: u32,
    sh_stride: u32,
}

struct Page {
    // The box around the splats' centres or the triangles' corners.
    center: vec3f,
    largest_scale: f32,
    half_size: vec3f,
    len: u32,
    // Its offset in `scene`.
    start: u32,
    // Of detail.
    level: u32,
    // What the largest stored opacity stands for.
    max_opacity: f32,
}

@group(0) @binding(2) var<uniform> slab: Slab;
@group(0) @binding(3) var<storage, read> scene: array<vec4u>;
// The frame's page list. The slab's pages start at its first slot, and empty entries fill the rest of the dispatch.
@group(0) @binding(9) var<storage, read> pages: array<Page>;

var<private> page: Page;

// Makes this of the slab's listed pages the current one. Returns how many splats it has, or 0 if none can reach the band.
fn open_page(number: u32) -> u32 {
    if number >= slab.slots {
        return 0u;
    }
    // The result does not go through `page`, which WGSL cannot prove uniform.
    let opened = pages[slab.first_slot + number];
    page = opened;
    let sides = frame.band_sides;
    let extent = opened.half_size * mat4x3f(abs(sides[0]), abs(sides[1]), abs(sides[2]), abs(sides[3]));
    let min_distances = (opened.center - frame.eye) * sides - extent;
    return select(opened.len, 0u, any(min_distances > vec4f(opened.largest_scale)));
}

fn load_ordinal(index: u32) -> u32 {
    return scene[page.start + index / 4u][index % 4u];
}

struct Gaussian {
    position: vec3f,
    // The columns are the axes, each one standard deviation long.
    axes: mat3x3f,
    opacity: f32,
    // The direction of the shortest axis.
    normal: vec3f,
}

// The centre, and the largest standard deviation.
fn load_sphere(index: u32) -> vec4f {
    return bitcast<vec4f>(scene[page.start + SPHERES + index]);
}

fn load_gaussian(index: u32) -> Gaussian {
    let sphere = load_sphere(index);
    let shape = scene[page.start + SHAPES + index];
    let q = normalize(vec4f(unpack2x16snorm(shape.x), unpack2x16snorm(shape.y)));
    let rest = vec4f(unpack2x16unorm(shape.z), unpack2x16unorm(shape.w));
    let scale = sphere.w * exp2(-f32(SCALE_OCTAVES) * rest.xyz * rest.xyz);
    let x = vec3f(0.5 - q.y * q.y - q.z * q.z, q.x * q.y + q.w * q.z, q.x * q.z - q.w * q.y);
    let y = vec3f(q.x * q.y - q.w * q.z, 0.5 - q.x * q.x - q.z * q.z, q.y * q.z + q.w * q.x);
    let z = vec3f(q.x * q.z + q.w * q.y, q.y * q.z - q.w * q.x, 0.5 - q.x * q.x - q.y * q.y);
    let axes = mat3x3f(x * (2.0 * scale.x), y * (2.0 * scale.y), z * (2.0 * scale.z));
    let normal = select(select(x, y, rest.y > rest.x), z, rest.z > max(rest.x, rest.y));
    return Gaussian(sphere.xyz, axes, rest.w * page.max_opacity, 2.0 * normal);
}

fn load_base_color(index: u32) -> vec3f {
    let pair = scene[page.start + COLORS + index / 2u];
    let halves = select(pair.xy, pair.zw, index % 2u == 1u);
    return vec3f(unpack2x16float(halves.x), unpack2x16float(halves.y).x);
}
