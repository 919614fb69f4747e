// A colour as the bytes of a PNG, with no gamma conversion. Matches `Picture::to_rgb8`.
fn to_rgb8(color: vec3f) -> vec3f {
    let scaled = 255.0 * saturate(color);
    let whole = floor(scaled);
    // Halves round up. `round` would round them to even, and adding 0.5 would round a second time.
    return whole + step(whole + 0.5, scaled);
}
