// Reduces one or two frames to the few figures that the window prints.
//
// A workgroup takes a square block of pixels.
// uses common/rgb8
// uses common/shown_value

struct MeasureUniforms {
    probed_pixel: vec2u,
    // Of the view that is fitted.
    channels: u32,
}

@group(0) @binding(0) var<uniform> params: MeasureUniforms;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var first: texture_2d<f32>;
@group(0) @binding(3) var second: texture_2d<f32>;
@group(0) @binding(4) var<storage, read_write> totals: Totals;

struct Totals {
    // 64 bits, because 150 × 150 pixels can overflow 32.
    squared_error_low: atomic<u32>,
    squared_error_high: atomic<u32>,
    max_error: atomic<u32>,
    differing: atomic<u32>,
    probed: vec4f,
}

const THREADS_ACROSS = 16u;
// At most 148, so that a block's squared error fits 32 bits.
const_assert BLOCK_SIDE <= 148u;

var<workgroup> block_squared_error: atomic<u32>;
var<workgroup> block_max_error: atomic<u32>;
var<workgroup> block_differing: atomic<u32>;

// Where a thread's walk over its workgroup's block ends.
fn block_end(block: vec2u) -> vec2u {
    return min((block + 1u) * BLOCK_SIDE, textureDimensions(first));
}

// The sums of `Difference::between`, over the colours in `first` and `second`. They are gathered in the
// workgroup's own memory, and added to the totals once.
@compute @workgroup_size(THREADS_ACROSS, THREADS_ACROSS)
fn difference(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let is_first_thread = all(thread.xy == vec2u());
    if is_first_thread {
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

    if is_first_thread && atomicLoad(&block_max_error) > 0u {
        let added = atomicLoad(&block_squared_error);
        if atomicAdd(&totals.squared_error_low, added) + added < added {
            atomicAdd(&totals.squared_error_high, 1u);
        }
        atomicMax(&totals.max_error, atomicLoad(&block_max_error));
        atomicAdd(&totals.differing, atomicLoad(&block_differing));
    }
}

// Counts the values above zero in `first` into the bins of `Heatmap::fitted`. There are too many bins for workgroup
// memory, but this runs only when a range is fitted.
@compute @workgroup_size(THREADS_ACROSS, THREADS_ACROSS)
fn histogram(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let start = block.xy * BLOCK_SIDE + thread.xy;
    let end = block_end(block.xy);
    for (var y = start.y; y < end.y; y += THREADS_ACROSS) {
        for (var x = start.x; x < end.x; x += THREADS_ACROSS) {
            let value = shown_value(textureLoad(first, vec2u(x, y), 0), params.channels);
            if value > 0.0 {
                // The mask keeps a NaN's sign from reaching past the last bin.
                atomicAdd(&bins[((bitcast<u32>(value) - 1u) & 0x7fffffffu) >> BIN_SHIFT], 1u);
            }
        }
    }
}

// Fetches one texel of `first`.
@compute @workgroup_size(1)
fn probe() {
    totals.probed = textureLoad(first, min(params.probed_pixel, textureDimensions(first) - 1u), 0);
}
