// One chunk of the scene: as many splats as fit a binding. render/store/packing.rs packs it.

struct Chunk {
    first: u32,
    len: u32,
    // Where each plane of `scene` starts. The bounding spheres come first.
    shapes: u32,
    colors: u32,
    sh: u32,
    sh_stride: u32,
}

@group(0) @binding(2) var<uniform> chunk: Chunk;
@group(0) @binding(3) var<storage, read> scene: array<vec4u>;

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
    return bitcast<vec4f>(scene[index]);
}

fn load_gaussian(index: u32) -> Gaussian {
    let sphere = load_sphere(index);
    let shape = scene[chunk.shapes + index];
    let q = normalize(vec4f(unpack2x16snorm(shape.x), unpack2x16snorm(shape.y)));
    let rest = vec4f(unpack2x16unorm(shape.z), unpack2x16unorm(shape.w));
    let scale = sphere.w * exp2(-f32(SCALE_OCTAVES) * rest.xyz * rest.xyz);
    let x = vec3f(0.5 - q.y * q.y - q.z * q.z, q.x * q.y + q.w * q.z, q.x * q.z - q.w * q.y);
    let y = vec3f(q.x * q.y - q.w * q.z, 0.5 - q.x * q.x - q.z * q.z, q.y * q.z + q.w * q.x);
    let z = vec3f(q.x * q.z + q.w * q.y, q.y * q.z - q.w * q.x, 0.5 - q.x * q.x - q.y * q.y);
    let axes = mat3x3f(x * (2.0 * scale.x), y * (2.0 * scale.y), z * (2.0 * scale.z));
    let normal = select(select(x, y, rest.y > rest.x), z, rest.z > max(rest.x, rest.y));
    return Gaussian(sphere.xyz, axes, rest.w, 2.0 * normal);
}

fn load_base_color(index: u32) -> vec3f {
    let pair = scene[chunk.colors + index / 2u];
    let halves = select(pair.xy, pair.zw, index % 2u == 1u);
    return vec3f(unpack2x16float(halves.x), unpack2x16float(halves.y).x);
}
