// One pixel's blending, front to back.

// uses common/frame

// Just over 1e-4, so that a second hit at the usual cap terminates the pixel however the product is rounded.
const MIN_TRANSMITTANCE = 1.00002e-4;

struct Pixel {
    sample_point: SamplePoint,
    color: vec3f,
    // What the blended hits let through.
    transmittance: f32,
    // The same, but including the hits that were not blended. It only falls, so a terminated pixel stays so.
    test_transmittance: f32,
}

// This thread's pixels. The functions below take an index into them.
var<private> pixels: array<Pixel, STACK>;

fn new_pixel(position: vec2u) -> Pixel {
    let sample_point = sample_point_of(vec2f(position) + 0.5);
    return Pixel(sample_point, vec3f(), 1.0, f32(is_in_output(position) && has_ray(sample_point)));
}

fn is_active(p: u32) -> bool {
    return pixels[p].test_transmittance > MIN_TRANSMITTANCE;
}

fn terminate(p: u32) {
    pixels[p].test_transmittance = 0.0;
}

fn is_hit(shaded: vec4f) -> bool {
    return shaded.a >= frame.log2_threshold;
}

// Blends a hit, unless it would terminate the pixel. Its branches are short enough to be predicated.
fn blend(p: u32, hit: bool, id: u32, shaded: vec4f) {
    let alpha = min(exp2(shaded.a), frame.alpha_cap);
    let weight = pixels[p].test_transmittance * alpha;
    if hit {
        pixels[p].test_transmittance -= weight;
    }
    if hit & is_active(p) {
        pixels[p].color += weight * shaded.rgb;
        pixels[p].transmittance = pixels[p].test_transmittance;
        record_hit(p, id, weight, shaded.rgb);
    }
}
