// View-dependent colour. Coefficients are half floats, R, G, B for each in turn, so eight fill three vec4u.

// uses common/frame
// uses common/page

// Four coefficients, from twelve half floats.
fn four_coefficients(a: vec2u, b: vec2u, c: vec2u) -> mat4x3f {
    let p = vec4f(unpack2x16float(a.x), unpack2x16float(a.y));
    let q = vec4f(unpack2x16float(b.x), unpack2x16float(b.y));
    let r = vec4f(unpack2x16float(c.x), unpack2x16float(c.y));
    return mat4x3f(p.xyz, vec3f(p.w, q.xy), vec3f(q.zw, r.x), r.yzw);
}

// The sum of the eight coefficients at scene[at], weighted by `first` and then `second`.
fn eight_terms(at: u32, first: vec4f, second: vec4f) -> vec3f {
    let a = scene[at];
    let b = scene[at + 1u];
    let c = scene[at + 2u];
    return four_coefficients(a.xy, a.zw, b.xy) * first + four_coefficients(b.zw, c.xy, c.zw) * second;
}

// The colour of a splat that lies in the unit direction `d` from the camera.
fn color_towards(index: u32, d: vec3f) -> vec3f {
    let at = page.start + SH + index * slab.sh_stride;
    let x = d.x;
    let y = d.y;
    let z = d.z;
    let xx = x * x;
    let yy = y * y;
    let zz = z * z;
    // A group of eight can end in terms of the next degree, which these switch off.
    let second = f32(frame.sh_degree >= 2u);
    let fourth = f32(frame.sh_degree >= 4u);

    var color = load_base_color(index);
    if frame.sh_degree >= 1u {
        color += eight_terms(
            at,
            vec4f(0.4886025119 * vec3f(-y, z, -x), second * 1.0925484306 * x * y),
            second * vec4f(
                -1.0925484306 * y * z,
                0.3153915653 * (2.0 * zz - xx - yy),
                -1.0925484306 * x * z,
                0.5462742153 * (xx - yy),
            ),
        );
    }
    if frame.sh_degree >= 3u {
        color += eight_terms(
            at + 3u,
            vec4f(
                -0.5900435899 * y * (3.0 * xx - yy),
                2.8906114426 * x * y * z,
                -0.4570457995 * y * (4.0 * zz - xx - yy),
                0.3731763326 * z * (2.0 * zz - 3.0 * xx - 3.0 * yy),
            ),
            vec4f(
                -0.4570457995 * x * (4.0 * zz - xx - yy),
                1.4453057213 * z * (xx - yy),
                -0.5900435899 * x * (xx - 3.0 * yy),
                fourth * 2.5033429418 * x * y * (xx - yy),
            ),
        );
    }
    if frame.sh_degree >= 4u {
        color += eight_terms(
            at + 6u,
            vec4f(
                -1.7701307698 * y * z * (3.0 * xx - yy),
                0.9461746958 * x * y * (7.0 * zz - 1.0),
                -0.6690465436 * y * z * (7.0 * zz - 3.0),
                0.1057855469 * (35.0 * zz * zz - 30.0 * zz + 3.0),
            ),
            vec4f(
                -0.6690465436 * x * z * (7.0 * zz - 3.0),
                0.4730873479 * (xx - yy) * (7.0 * zz - 1.0),
                -1.7701307698 * x * z * (xx - 3.0 * yy),
                0.6258357354 * (xx * xx - 6.0 * xx * yy + yy * yy),
            ),
        );
    }
    return max(color, vec3f());
}
