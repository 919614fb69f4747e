// A 2D Gaussian. A ray meets its plane, and the filter is a round spot on the screen that it never shrinks below.
//
// Three linear functions of a pixel give u, v and w. The ray meets the plane at the depth center_depth/w, and at a
// squared distance of (u² + v²)/w² from the centre. Under a plain lens they are functions of (x, y, 1), the pixel's
// offset from the centre's, which takes fewer terms and cancels less. Under the others they are functions of its ray.

// uses primitive/cone

struct Splat {
    // In pixels.
    center: vec2f,
    // The plane's axes are turned so that u has no y term.
    u: vec3f,
    v: vec3f,
    w: vec3f,
    center_depth: f32,
    log2_opacity: f32,
    color: vec2u,
    tiles: u32,
}

struct SplatDepth {
    nearest: f32,
}

struct Sight {
    pixel: vec2f,
    ray: vec3f,
}

// Blending under a plain lens needs only the first three quarters.
fn pack_record(splat: Splat, depth: SplatDepth) -> array<Packed, 2> {
    return array(
        Packed(
            vec4u(bitcast<vec2u>(splat.center), splat.color),
            bitcast<vec4u>(vec4f(splat.u.x, splat.v.xy, splat.log2_opacity)),
        ),
        Packed(
            bitcast<vec4u>(vec4f(splat.w.xy, splat.center_depth, depth.nearest)),
            vec4u(bitcast<vec3u>(vec3f(splat.u.z, splat.v.z, splat.w.z)), splat.tiles),
        ),
    );
}

fn unpack_splat(first: Packed, second: Packed) -> Splat {
    let a = bitcast<vec4f>(first.high);
    let b = bitcast<vec4f>(second.low);
    let z = select(bitcast<vec3f>(second.high.xyz), vec3f(0.0, 0.0, 1.0), PLAIN_LENS);
    let center = bitcast<vec2f>(first.low.xy);
    return Splat(center, vec3f(a.x, 0.0, z.x), vec3f(a.yz, z.y), vec3f(b.xy, z.z), b.z, a.w, first.low.zw, second.high.w);
}

fn unpack_depth(second: Packed) -> SplatDepth {
    return SplatDepth(bitcast<f32>(second.low.w));
}

// The record has no room for it, and it is needed only where depths are equal.
fn global_key_of(splat: Splat, depth: SplatDepth) -> u32 {
    if PERSPECTIVE != (frame.sort_by_distance != 0u) {
        return sortable(splat.center_depth);
    }
    if PLAIN_LENS {
        return global_key(splat.center_depth * ray_of(splat.center));
    }
    // On the centre's ray, u and v are 0 and w is 1.
    let along = cross(normalize(splat.u), normalize(splat.v));
    return global_key(splat.center_depth * along / dot(along, splat.w));
}

fn tiles_of(splat: Splat) -> u32 {
    return splat.tiles;
}

fn sight_of(pixel: vec2f) -> Sight {
    return Sight(pixel, ray_of(pixel));
}

fn has_ray(sight: Sight) -> bool {
    return PLAIN_LENS || any(sight.ray != vec3f());
}

// Across a seam, it takes the shorter way.
fn offset_from_center(splat: Splat, pixel: vec2f) -> vec2f {
    let offset = pixel - splat.center;
    let width = f32(frame.image_size.x);
    return select(offset, vec2f(offset.x - width * round(offset.x / width), offset.y), WRAPS);
}

// Turns a squared offset in pixels into an exponent of 2. Without a filter, the spot is a point.
fn spot_scale() -> f32 {
    const HALF_LOG2_E = 0.7213475204;
    return HALF_LOG2_E / max(frame.filter_variance, 1e-18);
}

// The exponents of 2 by which alpha has fallen in the plane and in the spot, and w.
fn terms(splat: Splat, sight: Sight) -> vec3f {
    let offset = offset_from_center(splat, sight.pixel);
    var u = splat.u.x * offset.x;
    var v = fma(splat.v.y, offset.y, splat.v.x * offset.x);
    var w = fma(splat.w.y, offset.y, fma(splat.w.x, offset.x, 1.0));
    if !PLAIN_LENS {
        u = fma(splat.u.x, sight.ray.x, splat.u.z * sight.ray.z);
        v = apply(splat.v, sight.ray);
        w = apply(splat.w, sight.ray);
    }
    let is_ahead = (w > 0.0) & (w <= splat.center_depth * (1.0 / frame.near));
    let in_plane = select(FAR, fma(v, v, u * u) * (1.0 / (w * w)), is_ahead);
    return vec3f(in_plane, fma(offset.y, offset.y, offset.x * offset.x) * spot_scale(), w);
}

fn shade(splat: Splat, sight: Sight) -> vec4f {
    let t = terms(splat, sight);
    return vec4f(unpack_color(splat.color), splat.log2_opacity - min(t.x, t.y));
}

fn depth_at(splat: Splat, depth: SplatDepth, sight: Sight) -> f32 {
    let t = terms(splat, sight);
    // Rounding moves the depth of a splat that is seen edge on, but must not take it past its bound.
    return select(splat.center_depth, max(splat.center_depth / t.z, depth.nearest), t.x < t.y);
}

// The greatest exponent of a hit.
fn reach_squared(splat: Splat) -> f32 {
    return splat.log2_opacity - frame.log2_threshold + REACH_MARGIN;
}

fn cone_of(splat: Splat) -> mat3x3f {
    return mat3x3f(splat.u, splat.v, splat.w * sqrt(reach_squared(splat)));
}

fn spot_radius(splat: Splat) -> f32 {
    return sqrt(reach_squared(splat) / spot_scale()) + PIXEL_MARGIN;
}

fn spot_reaches(splat: Splat, rect: Rect) -> bool {
    let gap = max(abs(offset_from_center(splat, 0.5 * (rect.low + rect.high))) - 0.5 * (rect.high - rect.low), vec2f());
    return length(gap) <= spot_radius(splat);
}

// An area in the coordinates that u, v and w are functions of.
fn own_area(splat: Splat, area: Area) -> Area {
    if !PLAIN_LENS {
        return area;
    }
    let rect = area.pixels;
    let extent = 0.5 * (rect.high - rect.low) + PIXEL_MARGIN;
    let middle = vec3f(0.5 * (rect.low + rect.high) - splat.center, 1.0);
    return Area(middle, 0u, vec3f(extent.x, 0.0, 0.0), vec3f(0.0, extent.y, 0.0), rect);
}

// The point nearest the origin of the side `fixed` ± `along`.
fn nearest_on(fixed: vec2f, along: vec2f) -> vec2f {
    return fixed + along * clamp(-dot(fixed, along) / max(dot(along, along), 1e-30), -1.0, 1.0);
}

// The direction from the origin to the nearest point of a line.
fn foot_of(line: vec3f) -> vec2f {
    return -sign(line.z) * line.xy / max(max(abs(line.x), abs(line.y)), 1e-30);
}

// Whether an area reaches the cone's side of the plane that touches it in this direction. Its columns are in u, v and w.
fn crosses_tangent(area: mat3x3f, direction: vec2f) -> bool {
    let beyond = vec3f(unit_or(direction, vec2f()), -1.0) * area;
    return beyond.z <= abs(beyond.x) + abs(beyond.y);
}

// Tries the plane that touches the cone and faces the area's nearest point. Any such plane is safe, so rounding can
// only cost tightness.
fn cone_reaches(rows: mat3x3f, area: Area) -> bool {
    let center = area.center * rows;
    let across = area.across * rows;
    let down = area.down * rows;
    // That point lies on one of the two sides that face the cone's axis.
    let det = across.x * down.y - across.y * down.x;
    let toward_axis = vec2f(down.x * center.y - down.y * center.x, across.y * center.x - across.x * center.y);
    let steps = clamp(toward_axis * select(1.0 / det, 0.0, abs(det) < 1e-30), vec2f(-1.0), vec2f(1.0));
    let first = nearest_on(center.xy + steps.x * across.xy, down.xy);
    let second = nearest_on(center.xy + steps.y * down.xy, across.xy);
    let nearest = select(second, first, dot(first, first) < dot(second, second));
    let columns = mat3x3f(across, down, center);
    var may_reach = crosses_tangent(columns, nearest);
    // Without a plain lens's tight bounds, it pays to try the planes that face the area's sides too.
    for (var side = -1.0; side < 2.0 && !PLAIN_LENS; side += 2.0) {
        let upright = cross(center + side * across, down);
        let level = cross(center + side * down, across);
        may_reach &= crosses_tangent(columns, foot_of(upright)) & crosses_tangent(columns, foot_of(level));
    }
    return may_reach;
}

fn reaches(splat: Splat, area: Area) -> bool {
    return spot_reaches(splat, area.pixels) | cone_reaches(cone_of(splat), own_area(splat, area));
}

fn heights_in(splat: Splat, strip: vec2f) -> vec2f {
    let offsets = strip * frame.focal.x + frame.principal_point.x - splat.center.x;
    var heights = cone_heights(cone_of(splat), offsets);
    let gap = clamp(0.0, offsets.x, offsets.y);
    let squared_half_chord = spot_radius(splat) * spot_radius(splat) - gap * gap;
    if squared_half_chord >= 0.0 {
        heights = vec2f(min(heights.x, -sqrt(squared_half_chord)), max(heights.y, sqrt(squared_half_chord)));
    }
    return (heights + splat.center.y - frame.principal_point.y) / frame.focal.y;
}

fn depth_range(splat: Splat, depth: SplatDepth, area: Area) -> vec2f {
    let own = own_area(splat, area);
    let margin = DEPTH_MARGIN * (1.0 + 0.1 * dot(abs(splat.w), abs(own.center) + abs(own.across) + abs(own.down)));
    let w = range_over(own, splat.w) + vec2f(-margin, margin);
    let is_bounded = any(area.center != vec3f());
    let least = select(depth.nearest, max(splat.center_depth / w.y, depth.nearest), is_bounded && w.y > 0.0);
    let greatest = select(FAR, max(longest(area) * splat.center_depth / w.x, least), is_bounded && w.x > 0.0);
    let with_spot = vec2f(min(least, splat.center_depth), max(greatest, splat.center_depth));
    return select(vec2f(least, greatest), with_spot, spot_reaches(splat, area.pixels));
}

// Less workgroup memory lets more workgroups run at once.
const STAGED_QUARTERS = select(4u, 3u, PLAIN_LENS);
alias Staged = array<vec4u, STAGED_QUARTERS>;

fn pack_staged(splat: Splat) -> Staged {
    let record = pack_record(splat, SplatDepth());
    var staged: Staged;
    staged[STAGED_QUARTERS - 1u] = record[1].high;
    staged[0] = record[0].low;
    staged[1] = record[0].high;
    staged[2] = record[1].low;
    return staged;
}

// Under a plain lens, offsets are scaled so that their square is the spot's exponent. The centre gives way to the offset
// of the area's first pixel, and the depth to the greatest w that is not too near.
fn stage(splat: Splat, area: Area) -> Staged {
    var staged = splat;
    if PLAIN_LENS {
        let pixels = inverseSqrt(spot_scale());
        staged.center = (area.pixels.low - splat.center) * sqrt(spot_scale());
        staged.u *= pixels;
        staged.v *= pixels;
        staged.w *= pixels;
        staged.center_depth /= frame.near;
    }
    return pack_staged(staged);
}

fn stage_nothing() -> Staged {
    var splat: Splat;
    splat.log2_opacity = -FAR;
    return pack_staged(splat);
}

fn shade_staged(staged: Staged, offset: vec2f, sight: Sight) -> vec4f {
    let splat = unpack_splat(Packed(staged[0], staged[1]), Packed(staged[2], staged[STAGED_QUARTERS - 1u]));
    if !PLAIN_LENS {
        return shade(splat, sight);
    }
    let at = splat.center + offset * sqrt(spot_scale());
    let u = splat.u.x * at.x;
    let v = fma(splat.v.y, at.y, splat.v.x * at.x);
    let w = fma(splat.w.y, at.y, fma(splat.w.x, at.x, 1.0));
    let in_plane = fma(-fma(v, v, fma(u, u, 1e-30)), 1.0 / fma(w, w, 1e-37), splat.log2_opacity);
    let in_spot = fma(-at.y, at.y, fma(-at.x, at.x, splat.log2_opacity));
    // A negative float's bits are larger than any positive one's.
    let is_ahead = bitcast<u32>(w) <= bitcast<u32>(splat.center_depth);
    return vec4f(unpack_color(splat.color), select(in_spot, max(in_plane, in_spot), is_ahead));
}
