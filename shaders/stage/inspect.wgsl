// Evaluates at one pixel every splat in the list of the band's only tile.

// uses common/read_only_records

struct Sample {
    color: array<f32, 3>,
    // Zero for a splat that is no hit.
    alpha: f32,
    depth: f32,
    file_index: u32,
}

@group(0) @binding(3) var<storage, read> entries: array<u32>;
// It starts at the pixel.
@group(0) @binding(8) var<uniform> region: vec4u;
@group(0) @binding(9) var<storage, read_write> report: array<Sample>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let sample_point = sample_point_of(vec2f(region.xy) + 0.5);
    for (var position = invocation.x; position < counters.needed[ENTRIES]; position += 256u * groups.x) {
        let id = id_in(entries[position]);
        let splat = load_splat(id);
        let shaded = shade(splat, sample_point);
        let is_hit = shaded.a >= frame.log2_threshold && has_ray(sample_point);
        let alpha = select(0.0, min(exp2(shaded.a), frame.alpha_cap), is_hit);
        let depth = depth_at(splat, load_depth(id), sample_point);
        report[position] = Sample(array(shaded.r, shaded.g, shaded.b), alpha, depth, load_key(FILE_INDEX, id));
    }
}
