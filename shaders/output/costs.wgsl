// Adds up, for each visible splat, what it costs a region of the picture and what it adds there.

const NEEDS_IDS = true;
const COUNTS_TESTS = true;

// The sums have 64 bits, low word first.
struct Cost {
    file_index: u32,
    sums: array<array<atomic<u32>, 2>, 2>,
}

const TESTS = 0u;
const WEIGHTS = 1u;

// The first pixel, and one past the last.
@group(0) @binding(8) var<uniform> region: vec4u;
@group(0) @binding(9) var<storage, read_write> report: array<Cost>;

// Returns the low word as it was.
fn add_to(id: u32, sum: u32, amount: u32) -> u32 {
    let before = atomicAdd(&report[id].sums[sum][0], amount);
    if before + amount < before {
        atomicAdd(&report[id].sums[sum][1], 1u);
    }
    return before;
}

fn begin_output() {}

fn is_in_output(position: vec2u) -> bool {
    return all(position >= region.xy) && all(position < region.zw);
}

fn record_test(p: u32, id: u32, is_counted: bool) {
    if is_counted && add_to(id, TESTS, 1u) == 0u {
        report[id].file_index = load_key(FILE_INDEX, id);
    }
}

fn record_hit(p: u32, id: u32, weight: f32, color: vec3f) {
    add_to(id, WEIGHTS, u32(weight * f32(WEIGHT_STEPS) + 0.5));
}

fn store(origin: vec2u) {}
