// Measures a picture against the same in exact order. To find the queue that each pixel needs, it is run on the
// pictures of ever smaller queues.

// uses common/frame

const MAX_QUEUE = 64u;
const TOLERANCE = 1.0 / 255.0;

@group(0) @binding(2) var color: texture_2d<f32>;
@group(0) @binding(3) var exact: texture_2d<f32>;
@group(0) @binding(4) var values: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = (frame.band_origin + frame.slice_origin) * TILE + id.xy;
    // A rasterizer that exceeded its budget has left some pixels as they were.
    let is_within_budget = counters.listed <= frame.max_listed && atomicLoad(&counters.extra) <= frame.max_extra;
    if any(pixel >= frame.image_size) || !everything_fits() || !is_within_budget {
        return;
    }
    let position = pixel - frame.target_origin;
    let errors = abs(textureLoad(color, position, 0) - textureLoad(exact, position, 0));
    let error = max(errors.r, max(errors.g, errors.b));
    if frame.view == ORDER_ERROR {
        textureStore(values, position, vec4f(error));
    } else if error <= TOLERANCE {
        textureStore(values, position, vec4f(f32(frame.queue_size)));
    } else if frame.queue_size == MAX_QUEUE {
        textureStore(values, position, vec4f(f32(2u * MAX_QUEUE)));
    }
}
