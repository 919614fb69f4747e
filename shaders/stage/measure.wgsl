// Reduces one or two frames to the few figures that the window prints.
//
// A workgroup sums a square block of pixels in its own memory, and then adds that to the totals once.
// uses common/rgb8

// The rising upper ends of the histogram's bins.
@group(0) @binding(0) var<uniform> bin_ends: array<vec4f, BINS / 4u>;
@group(0) @binding(1) var<uniform> probed_pixel: vec4u;
@group(0) @binding(2) var first: texture_2d<f32>;
@group(0) @binding(3) var second: texture_2d<f32>;
@group(0) @binding(4) var<storage, read_write> totals: Totals;

struct Totals {
    // 64 bits, because 150 × 150 pixels can overflow 32.
    squared_error_low: atomic<u32>,
    squared_error_high: atomic<u32>,
    max_error: atomic<u32>,
    differing: atomic<u32>,
    probed: f32,
    histogram: array<atomic<u32>, BINS>,
}

const THREADS_ACROSS = 16u;
// At most 148, so that a block's squared error fits 32 bits.
const_assert BLOCK_SIDE <= 148u;
const_assert BINS <= THREADS_ACROSS * THREADS_ACROSS;

var<workgroup> block_squared_error: atomic<u32>;
var<workgroup> block_max_error: atomic<u32>;
var<workgroup> block_differing: atomic<u32>;
var<workgroup> block_histogram: array<atomic<u32>, BINS>;

// Where a thread's walk over its workgroup's block ends.
fn block_end(block: vec2u) -> vec2u {
    return min((block + 1u) * BLOCK_SIDE, textureDimensions(first));
}

// The sums of `Difference::between`, over the colours in `first` and `second`.
@compute @workgroup_size(THREADS_ACROSS, THREADS_ACROSS)
fn difference(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let leads = all(thread.xy == vec2u());
    if leads {
        atomicStore(&block_squared_error, 0u);
        atomicStore(&block_max_error, 0u);
        atomicStore(&block_differing, 0u);
    }
    workgroupBarrier();

    let start = block.xy * BLOCK_SIDE + thread.xy;
    let end = block_end(block.xy);
    var squared_error = 0u;
    var max_error = 0u;
    var differing = 0u;
    for (var y = start.y; y < end.y; y += THREADS_ACROSS) {
        for (var x = start.x; x < end.x; x += THREADS_ACROSS) {
            let first_bytes = to_rgb8(textureLoad(first, vec2u(x, y), 0).rgb);
            let second_bytes = to_rgb8(textureLoad(second, vec2u(x, y), 0).rgb);
            let errors = vec3u(abs(first_bytes - second_bytes));
            let largest = max(errors.r, max(errors.g, errors.b));
            squared_error += dot(errors, errors);
            max_error = max(max_error, largest);
            differing += u32(largest > 1u);
        }
    }
    if max_error > 0u {
        atomicAdd(&block_squared_error, squared_error);
        atomicMax(&block_max_error, max_error);
        atomicAdd(&block_differing, differing);
    }
    workgroupBarrier();

    if leads && atomicLoad(&block_max_error) > 0u {
        let added = atomicLoad(&block_squared_error);
        if atomicAdd(&totals.squared_error_low, added) + added < added {
            atomicAdd(&totals.squared_error_high, 1u);
        }
        atomicMax(&totals.max_error, atomicLoad(&block_max_error));
        atomicAdd(&totals.differing, atomicLoad(&block_differing));
    }
}

// The first bin that holds `value`, or the last bin.
fn bin_of(value: f32) -> u32 {
    var bin = 0u;
    for (var stride = BINS / 2u; stride > 0u; stride /= 2u) {
        let below = bin + stride - 1u;
        bin += select(0u, stride, value > bin_ends[below / 4u][below % 4u]);
    }
    return bin;
}

// Adds the values above zero in `first` to the histogram.
@compute @workgroup_size(THREADS_ACROSS, THREADS_ACROSS)
fn histogram(
    @builtin(workgroup_id) block: vec3u,
    @builtin(local_invocation_id) thread: vec3u,
    @builtin(local_invocation_index) own_bin: u32,
) {
    if own_bin < BINS {
        atomicStore(&block_histogram[own_bin], 0u);
    }
    workgroupBarrier();

    let start = block.xy * BLOCK_SIDE + thread.xy;
    let end = block_end(block.xy);
    for (var y = start.y; y < end.y; y += THREADS_ACROSS) {
        for (var x = start.x; x < end.x; x += THREADS_ACROSS) {
            let value = textureLoad(first, vec2u(x, y), 0).r;
            if value > 0.0 {
                atomicAdd(&block_histogram[bin_of(value)], 1u);
            }
        }
    }
    workgroupBarrier();

    if own_bin < BINS && atomicLoad(&block_histogram[own_bin]) > 0u {
        atomicAdd(&totals.histogram[own_bin], atomicLoad(&block_histogram[own_bin]));
    }
}

// Fetches one value of `first`.
@compute @workgroup_size(1)
fn probe() {
    totals.probed = textureLoad(first, min(probed_pixel.xy, textureDimensions(first) - 1u), 0).r;
}
