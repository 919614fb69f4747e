// Moves a triangle into camera space, and bounds it.

// uses common/page
// uses primitive/triangle

fn load_file_index(index: u32) -> u32 {
    return scene[page.start + TRIANGLES + 4u * index + 3u].y;
}

// A mesh's page holds the records' own layout, in the scene's coordinates.
fn load_stored(index: u32) -> Splat {
    let at = page.start + TRIANGLES + 4u * index;
    return unpack_splat(Packed(scene[at], scene[at + 1u]), Packed(scene[at + 2u], scene[at + 3u]));
}

fn load_triangle(index: u32) -> Splat {
    var splat = load_stored(index);
    for (var i = 0u; i < 3u; i++) {
        splat.corners[i] = to_camera(splat.corners[i]);
    }
    return splat;
}

fn centroid_of(splat: Splat) -> vec3f {
    return (splat.corners[0] + splat.corners[1] + splat.corners[2]) / 3.0;
}

// The bounds of the part beyond the near distance: its corners, and where its edges cross that distance.
fn perspective_bounds(splat: Splat) -> Rect {
    let near = 0.5 * frame.near;
    var ideal = nowhere();
    for (var i = 0u; i < 3u; i++) {
        let a = splat.corners[i];
        let b = splat.corners[(i + 1u) % 3u];
        if a.z >= near {
            ideal = Rect(min(ideal.low, a.xy / a.z), max(ideal.high, a.xy / a.z));
        }
        if (a.z >= near) != (b.z >= near) {
            let crossing = mix(a.xy, b.xy, (near - a.z) / (b.z - a.z));
            let error = 1e-6 * (abs(a.xy) + abs(b.xy));
            ideal = Rect(min(ideal.low, (crossing - error) / near), max(ideal.high, (crossing + error) / near));
        }
    }
    return pixel_bounds(ideal);
}

fn orthographic_bounds(splat: Splat) -> Rect {
    let c = splat.corners;
    let high = max(c[0], max(c[1], c[2]));
    if high.z < 0.5 * frame.near {
        return nowhere();
    }
    return pixel_bounds(Rect(min(c[0], min(c[1], c[2])).xy, high.xy));
}

fn bounds_of(splat: Splat) -> Rect {
    if ORTHOGRAPHIC {
        return orthographic_bounds(splat);
    }
    if PERSPECTIVE {
        return perspective_bounds(splat);
    }
    let centroid = centroid_of(splat);
    // Only a cone narrower than a half space holds all that lies between its corners.
    if dot(centroid, centroid) < 1e-30 || any(centroid * splat.corners <= vec3f()) {
        return everywhere();
    }
    let axis = normalize(centroid);
    var angle = 0.0;
    var spread = Rect();
    for (var i = 0u; i < 3u; i++) {
        let corner = splat.corners[i];
        let slopes = corner * gradients_at(axis) / dot(axis, corner);
        angle = max(angle, atan2(length(cross(axis, corner)), dot(axis, corner)));
        spread = Rect(min(spread.low, slopes), max(spread.high, slopes));
    }
    if angle >= 1.5 {
        return everywhere();
    }
    return padded_cone_bounds(axis, angle, spread);
}

fn packed_normal(splat: Splat) -> u32 {
    let away = far_normal(splat) * frame.camera_from_world;
    let normal = normalize(away / max(max(abs(away.x), abs(away.y)), max(abs(away.z), 1e-30)));
    let steps = vec3u(saturate(normal_as_color(normal, normal)) * CHANNEL_STEPS + 0.5);
    return steps.x | (steps.y << 10u) | (steps.z << 20u);
}

fn is_visible(index: u32) -> bool {
    let splat = load_triangle(index);
    return frame.log2_threshold <= 0.0 && has_tiles(bounds_of(splat))
        && (!PLAIN_PINHOLE || may_hit(splat, pinhole_ray_bounds(band_rect())));
}

fn project(index: u32) -> Projected {
    var splat = load_triangle(index);
    splat.tiles = pack_bounds(bounds_of(splat));
    let centroid = centroid_of(splat);
    if frame.view == NORMAL {
        splat.colors = vec4u(vec3u(packed_normal(splat)), splat.colors.w);
    }
    let ahead = select(centroid / max(length(centroid), 1e-30), vec3f(0.0, 0.0, 1.0), PERSPECTIVE) * splat.corners;
    let nearest = min(ahead.x, min(ahead.y, ahead.z)) - DEPTH_MARGIN * max(ahead.x, max(ahead.y, ahead.z));
    let depth = SplatDepth(max(nearest, frame.near));
    let record = pack_record(splat, depth);
    return Projected(record[0], record[1], global_key(centroid_of(load_stored(index))), depth.nearest, record);
}
