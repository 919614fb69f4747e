// The values of a view at one pixel. Given neither COUNTING nor MOMENTS, none of this is compiled in.

// uses common/frame

// Values of frame.view.
const TILES = 1u;
const OVERDRAW = 2u;
const TESTED = 3u;
const ALPHA = 4u;
const DEPTH = 5u;
const DISTORTION = 6u;
const COLOR_DISTORTION = 7u;
const DEPTH_MOMENT = 8u;
const COLOR_MOMENT = 9u;
const LAST_SPLAT = 10u;

@group(0) @binding(13) var<storage, read> visible: array<u32>;
// By place in the scene. Unless frame.has_file_indices, the two are the same.
@group(0) @binding(14) var<storage, read> file_indices: array<u32>;

struct Measures {
    tested: u32,
    blended: u32,
    last_id: u32,
    // The weighted mean and squared deviation of the depth or the colour, by West's update and from the first hit's.
    // Sums of squares would cancel for a thin surface far away.
    weight: f32,
    origin: vec3f,
    mean: vec3f,
    deviation: vec3f,
}

var<private> measures: array<Measures, STACK>;

fn measure_hit(p: u32, id: u32, weight: f32, color: vec3f) {
    if MOMENTS {
        let depth = max(depth_at(load_splat(id), load_depth(id), pixels[p].sight), 0.0);
        let value = select(vec3f(depth), color, frame.view == COLOR_DISTORTION || frame.view == COLOR_MOMENT);
        var m = measures[p];
        m.origin = select(m.origin, value, m.blended == 0u);
        let offset = value - m.origin - m.mean;
        let share = weight / (m.weight + weight);
        m.deviation += m.weight * share * offset * offset;
        m.mean += share * offset;
        m.weight += weight;
        m.last_id = id;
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
        case LAST_SPLAT: {
            // One more than the index, in two halves that floats hold exactly.
            let number = select(0u, file_index_of(m.last_id) + 1u, m.blended > 0u);
            return vec3f(f32(number & 0xffffu), f32(number >> 16u), 0.0);
        }
        default: {
            return mean;
        }
    }
}

fn file_index_of(id: u32) -> u32 {
    if frame.has_file_indices != 0u {
        return file_indices[visible[id]];
    }
    return visible[id];
}
