// Fills the viewport with the resolved picture.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var sampling: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    // From 0 to 1 across and down the picture.
    @location(0) uv: vec2f,
}

// One triangle, large enough to cover the viewport.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = 2.0 * vec2f(vec2u(index & 1u, index >> 1u));
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn sample(corner: Corner) -> @location(0) vec4f {
    return textureSample(picture, sampling, corner.uv);
}
