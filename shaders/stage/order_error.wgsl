// The largest channel difference between a picture and the same in exact order.

// uses common/frame

@group(0) @binding(2) var color: texture_2d<f32>;
@group(0) @binding(3) var exact: texture_2d<f32>;
@group(0) @binding(4) var values: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let position = frame.band_origin * TILE + id.xy;
    if all(id.xy < frame.band_size * TILE) && all(position < frame.image_size) && everything_fits() {
        let error = abs(textureLoad(color, position, 0) - textureLoad(exact, position, 0));
        textureStore(values, position, vec4f(max(error.r, max(error.g, error.b))));
    }
}
