// One pixel's blending, front to back.

// uses common/frame

const LEAST_TRANSMITTANCE = 1e-4;
// No logarithm of an alpha reaches this.
const NO_HITS = 2.0;

struct Pixel {
    center: vec2f,
    color: vec3f,
    transmittance: f32,
    // Raised to NO_HITS once the pixel is opaque, so that one comparison tests for both.
    log2_threshold: f32,
    // Counted only given COUNTING.
    tested: u32,
    blended: u32,
}

// This thread's pixels. The functions below take an index into them.
var<private> pixels: array<Pixel, STACK>;

fn new_pixel(position: vec2u) -> Pixel {
    let threshold = select(NO_HITS, frame.log2_threshold, all(position < frame.image_size));
    return Pixel(vec2f(position) + 0.5, vec3f(), 1.0, threshold, 0u, 0u);
}

fn is_open(p: u32) -> bool {
    return pixels[p].log2_threshold < NO_HITS;
}

fn is_hit(p: u32, log2_alpha: f32) -> bool {
    if COUNTING {
        pixels[p].tested += u32(is_open(p));
    }
    return log2_alpha >= pixels[p].log2_threshold;
}

// Blends a hit, or else closes the pixel.
fn blend(p: u32, log2_alpha: f32, color: vec3f) {
    let alpha = min(exp2(log2_alpha), frame.alpha_cap);
    let remaining = pixels[p].transmittance * (1.0 - alpha);
    if remaining > LEAST_TRANSMITTANCE {
        pixels[p].color += (pixels[p].transmittance * alpha) * color;
        pixels[p].transmittance = remaining;
        pixels[p].blended += u32(COUNTING);
    } else {
        pixels[p].log2_threshold = NO_HITS;
    }
}
