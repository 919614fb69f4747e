// What the primitives that intersect rays in 3D share, under any lens. Their bounds on the screen are conservative,
// and are trimmed by testing them against each tile's real rays.
//
// The primitive provides tiles_of(splat), which is pack_bounds() of those bounds, and for a plain pinhole
// y_bounds_in(splat, strip): the min and max y of its hits whose x is within `strip`, in pixels.

// uses common/records

// Every ray of a block of pixels is a positive multiple of center + a·across + b·down, for |a|, |b| ≤ 1.
// The multiple is at most 1, and at least 1 / max_ray_length(). A zero `center` stands for rays too far apart to bound,
// or for none at all, and then `is_empty` is set.
struct RayBounds {
    center: vec3f,
    is_empty: u32,
    across: vec3f,
    down: vec3f,
    pixels: Rect,
}

// Each tile's ray bounds. Under a plain pinhole they are quicker to compute than to load.
@group(0) @binding(12) var<storage, read_write> tile_ray_bounds: array<RayBounds>;

const PLAIN_PINHOLE = PERSPECTIVE && !DISTORTED;
// Covers the error of a GPU's trigonometry, in radians and then in pixels. WGSL allows 2⁻¹¹ to a sine or a cosine, and
// 4096 units in the last place to an arctangent.
const ANGLE_MARGIN = 3e-3;
const BOUNDS_MARGIN = 0.05;

fn pinhole_ray_bounds(rect: Rect) -> RayBounds {
    let extent = (0.5 * (rect.high - rect.low) + PIXEL_MARGIN) / frame.focal;
    return RayBounds(ray_of(0.5 * (rect.low + rect.high)), 0u, vec3f(extent.x, 0.0, 0.0), vec3f(0.0, extent.y, 0.0), rect);
}

fn max_ray_length(rays: RayBounds) -> f32 {
    return select(length(rays.center) + length(rays.across) + length(rays.down), 1.0, PERSPECTIVE);
}

// The min and max of gradient·ray over the bounded rays.
fn range_over(rays: RayBounds, gradient: vec3f) -> vec2f {
    return dot(gradient, rays.center) + vec2f(-1.0, 1.0) * (abs(dot(gradient, rays.across)) + abs(dot(gradient, rays.down)));
}

// A unit vector at right angles to the unit vector `n`.
fn perpendicular(n: vec3f) -> vec3f {
    return normalize(select(vec3f(n.z, 0.0, -n.x), vec3f(0.0, -n.z, n.y), abs(n.y) > 0.9));
}

fn padded_cone_bounds(axis: vec3f, angle: f32, spread: Rect) -> Rect {
    // Slopes cannot bound rays near or beyond 90° from the axis.
    if angle >= 1.5 {
        return cone_bounds(axis, 1.001 * angle, everywhere());
    }
    return cone_bounds(axis, 1.001 * angle + ANGLE_MARGIN, Rect(1.001 * spread.low, 1.001 * spread.high));
}

// The band's columns and rows within `bounds`.
fn tiles_in(bounds: Rect) -> vec4u {
    let low = bounds.low - BOUNDS_MARGIN;
    let high = bounds.high + BOUNDS_MARGIN;
    return vec4u(tiles_within(vec2f(low.x, high.x), 0u), tiles_within(vec2f(low.y, high.y), 1u));
}

fn is_in_band(bounds: Rect) -> bool {
    let band = band_rect();
    return all(bounds.low - BOUNDS_MARGIN <= band.high) && all(bounds.high + BOUNDS_MARGIN >= band.low);
}

fn has_tiles(bounds: Rect) -> bool {
    return all(tiles_in(bounds).yw != vec2u());
}

// A range of tiles in 16 bits. An empty one becomes tile 0, where its splat does no harm.
fn pack_tiles(range: vec2u) -> u32 {
    return range.x | ((max(range.y, 1u) - 1u) << 8u);
}

fn unpack_tiles(packed: u32) -> vec2u {
    return vec2u(packed & 0xffu, ((packed >> 8u) & 0xffu) + 1u);
}

fn pack_bounds(bounds: Rect) -> u32 {
    let tiles = tiles_in(bounds);
    return pack_tiles(tiles.xy) | (pack_tiles(tiles.zw) << 16u);
}

fn columns_of(splat: Splat) -> vec2u {
    return unpack_tiles(tiles_of(splat));
}

fn may_hit_tile(splat: Splat, tile: vec2u) -> bool {
    let rays = tile_ray_bounds[tile.x * frame.largest_band.y + tile.y];
    return (rays.is_empty == 0u) & may_hit(splat, rays);
}

// The x of a plain pinhole's rays through a strip of pixels, and the other way, the pixels of a range of y.
fn ray_strip(strip: vec2f) -> vec2f {
    return (strip - frame.principal_point.x) / frame.focal.x;
}

fn pixel_y_bounds(y_bounds: vec2f) -> vec2f {
    return y_bounds * frame.focal.y + frame.principal_point.y;
}

// Narrows a range of y to the rays of a plain pinhole whose x is within `strip`, and for which plane·ray ≤ slack.
fn clip_y_bounds(y_bounds: vec2f, strip: vec2f, plane: vec3f, slack: f32) -> vec2f {
    let clips = vec2f(-plane.y, plane.y) > vec2f(1e-30);
    let limit = (slack - plane.z - min(plane.x * strip.x, plane.x * strip.y)) / select(1.0, plane.y, any(clips));
    return select(y_bounds, vec2f(max(y_bounds.x, limit), min(y_bounds.y, limit)), clips);
}

// The rows of quadrants that a splat reaches in a range of tile columns. A lens that bends rays makes arcs and rings of
// footprints, so under it these are all the rows of the bounds.
fn quadrant_rows_in(splat: Splat, columns: vec2u) -> vec2u {
    let rows = 2u * unpack_tiles(tiles_of(splat) >> 16u);
    if !PLAIN_PINHOLE {
        return rows;
    }
    let y_bounds = y_bounds_in(splat, strip_of(columns, TILE) + vec2f(-PIXEL_MARGIN, PIXEL_MARGIN));
    return clamp(blocks_within(y_bounds + vec2f(-BOUNDS_MARGIN, BOUNDS_MARGIN), 1u, QUADRANT), rows.xx, rows.yy);
}

fn rows_in(splat: Splat, columns: vec2u) -> vec2u {
    let rows = quadrant_rows_in(splat, clamp(columns, columns_of(splat).xx, columns_of(splat).yy));
    return (rows + vec2u(0u, 1u)) / 2u;
}

// A coverage_of() that treats both columns of a tile's quadrants alike.
fn coverage_by_tiles(splat: Splat, first: vec2u) -> u32 {
    let columns = clamp(columns_of(splat), first.xx / 2u, first.xx / 2u + 4u);
    var coverage = 0u;
    for (var column = columns.x; column < columns.y; column++) {
        let rows = clamp(quadrant_rows_in(splat, vec2u(column, column + 1u)), first.yy, first.yy + 4u);
        var left = coverage_of_rows(first, 2u * column, rows);
        for (var row = rows.x; row < rows.y && !PLAIN_PINHOLE; row += 2u) {
            if !may_hit_tile(splat, vec2u(column, row / 2u)) {
                left -= coverage_of_rows(first, 2u * column, vec2u(row, row + 2u));
            }
        }
        coverage |= left | (left << 4u);
    }
    return coverage;
}
