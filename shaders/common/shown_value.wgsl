// The number that a heatmap shows of a texel of `Frame::values`: its only channel, or the largest of three.
fn shown_value(texel: vec4f, channels: u32) -> f32 {
    return select(texel.r, max(texel.r, max(texel.g, texel.b)), channels == 3u);
}
