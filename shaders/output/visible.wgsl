// Marks the splats that show in a region of the picture.

const NEEDS_IDS = true;
const COUNTS_TESTS = false;

// One step of an 8-bit pixel.
const MIN_WEIGHT = 1.0 / 255.0;

// The first pixel, and one past the last.
@group(0) @binding(8) var<uniform> region: vec4u;
// A bit for each file index.
@group(0) @binding(9) var<storage, read_write> report: array<atomic<u32>>;

fn begin_output() {}

fn is_in_output(position: vec2u) -> bool {
    return all(position >= region.xy) && all(position < region.zw);
}

fn record_test(p: u32, id: u32, is_counted: bool) {}

fn record_hit(p: u32, id: u32, weight: f32, color: vec3f) {
    if weight >= MIN_WEIGHT {
        let file_index = load_key(FILE_INDEX, id);
        let bit = 1u << (file_index % 32u);
        // Most hits are of a splat that is marked already, and reading costs less than writing.
        if (atomicLoad(&report[file_index / 32u]) & bit) == 0u {
            atomicOr(&report[file_index / 32u], bit);
        }
    }
}

fn store(origin: vec2u) {}
