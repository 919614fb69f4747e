// The extent of an ellipse on the screen.

// uses common/records

struct Ellipse {
    center: vec2f,
    half_width: f32,
    // Half of the vertical chord through the centre, and the slope of the line that bisects all vertical chords.
    half_chord: f32,
    slope: f32,
    // The x of its point of greatest y, from the centre.
    bottom_x: f32,
}

// The min and max x.
fn x_range(ellipse: Ellipse) -> vec2f {
    return ellipse.center.x + vec2f(-1.0, 1.0) * (ellipse.half_width + PIXEL_MARGIN);
}

// The min and max y where x is within `strip`, which must meet the ellipse.
fn y_range(ellipse: Ellipse, strip: vec2f) -> vec2f {
    let sides = vec2f(-1.0, 1.0);
    let within = strip + sides * PIXEL_MARGIN - ellipse.center.x;
    // The x of the top and of the bottom, moved into the strip.
    let x = clamp(sides * ellipse.bottom_x, within.xx, within.yy);
    let across = x * (1.0 / ellipse.half_width);
    let half_chords = ellipse.half_chord * sqrt(max(1.0 - across * across, vec2f()));
    return ellipse.center.y + ellipse.slope * x + sides * (half_chords + PIXEL_MARGIN);
}
