// Writes the colours, and the values of a view. Given neither COUNTING nor MOMENTS, nothing is measured.

const NEEDS_IDS = MOMENTS;
const COUNTS_TESTS = COUNTING;

@group(0) @binding(6) var color: texture_storage_2d<rgba32float, write>;
@group(0) @binding(7) var values: texture_storage_2d<rgba32float, write>;

struct Measures {
    tested: u32,
    blended: u32,
    // The last hit or, for the view of levels, the heaviest.
    chosen_id: u32,
    max_weight: f32,
    median_depth: f32,
    // The weighted mean and squared deviation of the depth or the colour, by West's update, relative to the first hit.
    // Sums of squares would cancel for a thin surface far away.
    weight: f32,
    origin: vec3f,
    mean: vec3f,
    deviation: vec3f,
}

var<private> measures: array<Measures, STACK>;

fn begin_output() {
    measures = array<Measures, STACK>();
}

fn is_in_output(position: vec2u) -> bool {
    return all(position < frame.image_size);
}

fn record_test(p: u32, id: u32, is_counted: bool) {
    measures[p].tested += u32(COUNTING && is_counted);
}

fn record_hit(p: u32, id: u32, weight: f32, color: vec3f) {
    if MOMENTS {
        let depth = depth_at(load_splat(id), load_depth(id), pixels[p].sample_point);
        let value = select(vec3f(depth), color, frame.view == COLOR_DISTORTION || frame.view == COLOR_MOMENT);
        var m = measures[p];
        m.origin = select(m.origin, value, m.blended == 0u);
        let offset = value - m.origin - m.mean;
        let fraction = weight / (m.weight + weight);
        m.deviation += m.weight * fraction * offset * offset;
        m.mean += fraction * offset;
        m.median_depth = select(m.median_depth, depth, m.weight < 0.5);
        m.weight += weight;
        m.chosen_id = select(id, m.chosen_id, frame.view == LEVEL && weight <= m.max_weight);
        m.max_weight = max(m.max_weight, weight);
        measures[p] = m;
    }
    measures[p].blended += u32(COUNTING || MOMENTS);
}

// `listed` is the length of the tile's list.
fn view_value(p: u32, listed: u32) -> vec3f {
    let m = measures[p];
    if COUNTING {
        let count = select(select(listed, m.blended, frame.view == OVERDRAW), m.tested, frame.view == TESTED);
        return vec3f(select(f32(count), 1.0 - pixels[p].transmittance, frame.view == ALPHA));
    }
    let mean = m.origin + m.mean;
    switch frame.view {
        case DISTORTION, COLOR_DISTORTION: {
            return m.weight * m.deviation;
        }
        case DEPTH_MOMENT, COLOR_MOMENT: {
            return m.deviation + m.weight * mean * mean;
        }
        case MEDIAN_DEPTH: {
            return vec3f(m.median_depth);
        }
        case LAST_SPLAT, LEVEL: {
            // One more than the index, in two halves that floats hold exactly.
            var number = 0u;
            if m.blended > 0u {
                number = load_key(FILE_INDEX, m.chosen_id) + u32(frame.view == LAST_SPLAT);
            }
            return vec3f(f32(number & 0xffffu), f32(number >> 16u), 0.0);
        }
        default: {
            return mean;
        }
    }
}

fn encoded(color: vec3f) -> vec3f {
    if frame.is_linear == 0u {
        return color;
    }
    return select(1.055 * pow(max(color, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

fn store(origin: vec2u) {
    let listed = list.y - list.x;
    for (var p = 0u; p < STACK; p++) {
        let position = origin + pixel_offset(p);
        let pixel = pixels[p];
        if is_in_output(position) {
            let over_background = encoded(pixel.color) + pixel.transmittance * frame.background;
            textureStore(color, position - frame.target_origin, vec4f(over_background, 1.0 - pixel.transmittance));
            if COUNTING || MOMENTS {
                textureStore(values, position - frame.target_origin, vec4f(view_value(p, select(0u, listed, has_ray(pixel.sample_point))), 0.0));
            }
        }
    }
}
