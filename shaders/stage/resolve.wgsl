// Turns one or two frames into the 8-bit picture that the window shows.
// uses common/rgb8
// uses common/shown_value

struct ResolveSettings {
    // The first column that shows the second frame.
    split: u32,
    // The column at which the second frame has its left edge.
    second_origin: u32,
    // Whether colours get straight alpha.
    keeps_alpha: u32,
    // Above zero, the picture is the frames' difference times this.
    gain: f32,
    heatmap_min: f32,
    heatmap_max: f32,
    heatmap_opacity: f32,
    // Of the view.
    channels: u32,
    is_depth: u32,
    is_index: u32,
    // Normals are colours already.
    is_normal: u32,
    // The frames are this many times as wide and as high as the picture.
    samples: u32,
}

@group(0) @binding(0) var<uniform> look: ResolveSettings;
// Each colour's R, G and B from 0 to 255, and the smallest value that maps to it.
@group(0) @binding(1) var<storage> palette: array<vec4f, 256>;
@group(0) @binding(2) var first_color: texture_2d<f32>;
@group(0) @binding(3) var first_values: texture_2d<f32>;
@group(0) @binding(4) var second_color: texture_2d<f32>;
@group(0) @binding(5) var second_values: texture_2d<f32>;
@group(0) @binding(6) var resolved: texture_storage_2d<rgba8unorm, write>;

// Matches `Heatmap::step`.
fn step_of(texel: vec4f) -> u32 {
    if look.is_index != 0u {
        let index_plus_one = u32(texel.r) + (u32(texel.g) << 16u);
        return select(0u, 1u + (((index_plus_one - 1u) * 0x9e3779b9u) >> 24u) % 255u, index_plus_one > 0u);
    }
    let value = shown_value(texel, look.channels);
    // Depth keeps the first colour for pixels that have none.
    let first = look.is_depth;
    if first == 1u && value <= 0.0 {
        return 0u;
    }
    // Counts often lie just between two colours, where a GPU's division may round either way, so the quotient only
    // finds the two and the host's threshold decides.
    let fraction = saturate((value - look.heatmap_min) / (look.heatmap_max - look.heatmap_min));
    let lower = min(first + u32(f32(255u - first) * fraction), 254u);
    return lower + u32(value >= palette[lower + 1u].w);
}

fn heat(values: texture_2d<f32>, pixel: vec2u) -> vec3f {
    let texel = textureLoad(values, pixel, 0);
    return select(palette[step_of(texel)].rgb, to_rgb8(texel.rgb), look.is_normal != 0u);
}

// A frame's pixel from 0 to 1, over its background. A photo has no values, so it shows its colours under any heatmap.
fn shade(color: texture_2d<f32>, values: texture_2d<f32>, pixel: vec2u) -> vec4f {
    let has_values = all(textureDimensions(values) == textureDimensions(color));
    let opacity = select(0.0, look.heatmap_opacity, has_values && look.gain == 0.0);
    // An opaque heatmap hides the colours, so they need not be read.
    if opacity == 1.0 {
        return vec4f(heat(values, pixel) / 255.0, 1.0);
    }
    let texel = textureLoad(color, pixel, 0);
    if opacity > 0.0 {
        return vec4f(round(mix(to_rgb8(texel.rgb), heat(values, pixel), opacity)) / 255.0, 1.0);
    }
    return vec4f(saturate(texel.rgb), select(1.0, texel.a, look.keeps_alpha != 0u));
}

// The bytes of a pixel of the picture, alpha included.
fn average(color: texture_2d<f32>, values: texture_2d<f32>, pixel: vec2u) -> vec4f {
    let count = look.samples * look.samples;
    var sum = vec4f();
    for (var i = 0u; i < count; i++) {
        sum += shade(color, values, pixel * look.samples + vec2u(i % look.samples, i / look.samples));
    }
    return vec4f(to_rgb8(sum.rgb / max(sum.a, 1e-30)), to_rgb8(sum.aaa / f32(count)).r);
}

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= textureDimensions(resolved)) {
        return;
    }
    var bytes: vec4f;
    if look.gain > 0.0 {
        let change = average(first_color, first_values, pixel) - average(second_color, second_values, pixel);
        bytes = vec4f(look.gain * abs(change.rgb), 255.0);
    } else if pixel.x < look.split {
        bytes = average(first_color, first_values, pixel);
    } else {
        bytes = average(second_color, second_values, pixel - vec2u(look.second_origin, 0u));
    }
    textureStore(resolved, pixel, bytes / 255.0);
}
