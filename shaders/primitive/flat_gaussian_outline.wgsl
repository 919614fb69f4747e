// Where a plain pinhole sees a 2D Gaussian, for binning: in its disc, and in an ellipse unless the splat is very near.

// uses primitive/ellipse

struct Outline {
    splat: Splat,
    disc_radius: f32,
    is_ellipse: bool,
    ellipse: Ellipse,
}

// The gradient of the divisor by u and v.
fn tilt_of(splat: Splat) -> vec2f {
    let by_v = divisor_of(splat).y / splat.v.y;
    return vec2f((divisor_of(splat).x - by_v * splat.v.x) / splat.u.x, by_v);
}

// Whether a plain pinhole sees the cone as an ellipse, and one whose terms neither cancel nor overflow.
fn is_ellipse(splat: Splat) -> bool {
    let sizes = abs(vec2f(splat.u.x, splat.v.y));
    if min(sizes.x, sizes.y) < 1e-6 || max(max(sizes.x, sizes.y), abs(splat.v.x)) > 1e4 {
        return false;
    }
    return cutoff_squared(splat) * dot(tilt_of(splat), tilt_of(splat)) < 0.9;
}

// In offsets from the centre. In u and v, its middle is at stretch·tilt, and its matrix is stretch·I + middle·middleᵀ.
fn ellipse_of(splat: Splat) -> Ellipse {
    let tilt = tilt_of(splat);
    let stretch = cutoff_squared(splat) / (1.0 - cutoff_squared(splat) * dot(tilt, tilt));
    let x_axis = vec3f(1.0, 0.0, sqrt(stretch) * tilt.x) * (sqrt(stretch) / splat.u.x);
    let y_axis = (vec3f(0.0, 1.0, sqrt(stretch) * tilt.y) * sqrt(stretch) - splat.v.x * x_axis) / splat.v.y;
    let half_width = length(x_axis);
    let area = stretch * sqrt(1.0 + stretch * dot(tilt, tilt)) / abs(splat.u.x * splat.v.y);
    let skew = dot(x_axis, y_axis);
    return Ellipse(vec2f(x_axis.z, y_axis.z), half_width, area / half_width, skew / dot(x_axis, x_axis), skew / length(y_axis));
}

fn outline_of(splat: Splat) -> Outline {
    var outline = Outline(splat, disc_radius(splat), is_ellipse(splat), Ellipse());
    if outline.is_ellipse {
        outline.ellipse = ellipse_of(splat);
    }
    return outline;
}

fn outline_y_range(outline: Outline, strip: vec2f) -> vec2f {
    let offsets = strip - outline.splat.center.x;
    var y_bounds = vec2f(FAR, -FAR);
    if !outline.is_ellipse {
        y_bounds = cone_y_bounds(cone_of(outline.splat), offsets);
    } else if (x_range(outline.ellipse).x <= offsets.y) & (x_range(outline.ellipse).y >= offsets.x) {
        y_bounds = y_range(outline.ellipse, offsets);
    }
    let gap = clamp(0.0, offsets.x, offsets.y);
    let squared_half_chord = outline.disc_radius * outline.disc_radius - gap * gap;
    if squared_half_chord >= 0.0 {
        y_bounds = vec2f(min(y_bounds.x, -sqrt(squared_half_chord)), max(y_bounds.y, sqrt(squared_half_chord)));
    }
    return y_bounds + outline.splat.center.y;
}

fn coverage_by_outline(outline: Outline, first: vec2u) -> u32 {
    let cone = select(vec2f(-FAR, FAR), x_range(outline.ellipse), outline.is_ellipse);
    let x_bounds = outline.splat.center.x + vec2f(min(cone.x, -outline.disc_radius), max(cone.y, outline.disc_radius));
    let columns = clamp(blocks_within(x_bounds, 0u, QUADRANT), first.xx, first.xx + 8u);
    let margins = vec2f(-BOUNDS_MARGIN, BOUNDS_MARGIN);
    var coverage = 0u;
    for (var column = columns.x; column < columns.y; column++) {
        let y_bounds = outline_y_range(outline, strip_of(vec2u(column, column + 1u), QUADRANT) + margins);
        coverage |= coverage_of_rows(first, column, blocks_within(y_bounds + margins, 1u, QUADRANT));
    }
    return coverage;
}
