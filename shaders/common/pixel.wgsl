// One pixel's blending, front to back.

// uses common/frame

// A hair over 1e-4, so that a second hit at the usual cap closes the pixel however the product is rounded.
const MIN_TRANSMITTANCE = 1.00002e-4;

struct Pixel {
    sight: Sight,
    color: vec3f,
    // What the blended hits let through.
    transmittance: f32,
    // The same, but it also takes in the hits that were too many. It only falls, so a closed pixel stays closed.
    running: f32,
}

// This thread's pixels. The functions below take an index into them.
var<private> pixels: array<Pixel, STACK>;

fn new_pixel(position: vec2u) -> Pixel {
    let sight = sight_of(vec2f(position) + 0.5);
    return Pixel(sight, vec3f(), 1.0, f32(is_wanted(position) && has_ray(sight)));
}

fn is_open(p: u32) -> bool {
    return pixels[p].running > MIN_TRANSMITTANCE;
}

fn close(p: u32) {
    pixels[p].running = 0.0;
}

// Tests splat i of the batch.
fn is_hit(p: u32, i: u32, id: u32, log2_alpha: f32) -> bool {
    note_test(p, id, is_open(p) && i < batch_len);
    return log2_alpha >= frame.log2_threshold;
}

// Blends a hit, unless it would close the pixel. Its branches are short enough to be predicated.
fn blend(p: u32, hit: bool, id: u32, shaded: vec4f) {
    let alpha = min(exp2(shaded.a), frame.alpha_cap);
    let weight = pixels[p].running * alpha;
    if hit {
        pixels[p].running -= weight;
    }
    if hit & is_open(p) {
        pixels[p].color += weight * shaded.rgb;
        pixels[p].transmittance = pixels[p].running;
        note_hit(p, id, weight, shaded.rgb);
    }
}
