// The pinhole lens. Every lens provides:
//
//   PERSPECTIVE                          whether rays have z = 1, rather than unit length
//   ray_of(pixel) -> vec3f               zero where there is none
//   cone_bounds(axis, angle) -> Rect     pixels that hold every ray within `angle` of the unit `axis`
//
// Under perspective a primitive bounds itself more tightly than a cone can, through pixel_bounds().

// uses lens/distortion

const PERSPECTIVE = true;

fn ray_of(pixel: vec2f) -> vec3f {
    return ideal_point(pixel);
}

fn cone_bounds(axis: vec3f, angle: f32) -> Rect {
    return everywhere();
}
