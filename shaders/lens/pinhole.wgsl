// The pinhole lens and, given ORTHOGRAPHIC, that one: its "ray" (x, y, 1) starts at (x, y, 0) and runs along z.
//
// Every lens provides:
//
//   PERSPECTIVE                      whether rays have z = 1, rather than unit length
//   ray_of(pixel) -> vec3f           zero where there is none
//   pixel_of(point) -> vec2f         NO_PIXEL where there is none
//   WRAPS                            whether the left edge of the picture meets the right
//   gradients_at(axis) -> mat2x3f    how the lens's two coordinates change as a ray rotates from the unit `axis`
//   cone_bounds(axis, angle, spread) -> Rect
//                                    the pixel bounds of every ray within `angle` of `axis` whose slopes along those
//                                    gradients are within `spread`
//
// Under perspective a primitive bounds itself exactly, through pixel_bounds(), and needs neither of the last two.

// uses common/records
// uses lens/distortion

const PERSPECTIVE = true;
const WRAPS = false;

fn ray_of(pixel: vec2f) -> vec3f {
    return ideal_point(pixel);
}

fn pixel_of(point: vec3f) -> vec2f {
    return pixel_of_ideal(on_image_plane(point));
}

fn gradients_at(axis: vec3f) -> mat2x3f {
    return mat2x3f();
}

fn cone_bounds(axis: vec3f, angle: f32, spread: Rect) -> Rect {
    return everywhere();
}
