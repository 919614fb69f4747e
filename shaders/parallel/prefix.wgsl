// Prefix sums in two dispatches, so that no workgroup waits on another. The input is cut into parts, one for each
// workgroup. `reduce` sums every part. `sweep` adds up the parts before its own, then scans that part block by block.
//
// A thread takes four elements, a quad, from each block. The including file provides:
//
//   input                          array<vec4u>
//   weights(elements) -> vec4u     what each element adds to the sum
//   emit(quad, elements, sums)     takes the sum before each element; see in_range()

struct Prefix {
    len: u32,
    quads_per_part: u32,
    parts: u32,
    total_index: u32,
    // For compaction: the length of the output, and the element that is left out.
    capacity: u32,
    invalid: u32,
}

@group(0) @binding(0) var<uniform> prefix: Prefix;
@group(0) @binding(1) var<storage, read_write> part_sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;

fn in_range(quad: u32) -> vec4<bool> {
    return 4u * quad + vec4u(0u, 1u, 2u, 3u) < vec4u(prefix.len);
}

fn quads_of(part: u32) -> vec2u {
    return min(vec2u(part, part + 1u) * prefix.quads_per_part, vec2u((prefix.len + 3u) / 4u));
}

fn weights_in_range(quad: u32, elements: vec4u) -> vec4u {
    return select(vec4u(), weights(elements), in_range(quad));
}

fn load_quad(quad: u32, end: u32) -> vec4u {
    if quad < end {
        return input[quad];
    }
    return vec4u();
}

fn reduce(group: vec3u) {
    let quads = quads_of(group.x);
    var sums = vec4u();
    for (var quad = quads.x + thread; quad < quads.y; quad += WORKGROUP) {
        sums += weights_in_range(quad, input[quad]);
    }
    let total = workgroup_scan(sums.x + sums.y + sums.z + sums.w).total;
    if thread == 0u {
        part_sums[group.x] = total;
    }
}

fn sweep(group: vec3u) {
    let part = group.x;
    let quads = quads_of(part);
    // Each block is requested a step early, to hide the wait for memory.
    var upcoming = load_quad(quads.x + thread, quads.y);

    var earlier = 0u;
    for (var other = thread; other < part; other += WORKGROUP) {
        earlier += part_sums[other];
    }
    var carry = workgroup_scan(earlier).total;

    for (var block = quads.x; block < quads.y; block += WORKGROUP) {
        let quad = block + thread;
        let elements = upcoming;
        upcoming = load_quad(quad + WORKGROUP, quads.y);
        let w = weights_in_range(quad, elements);
        let scanned = workgroup_scan(w.x + w.y + w.z + w.w);
        if quad < quads.y {
            emit(quad, elements, carry + scanned.before + vec4u(0u, w.x, w.x + w.y, w.x + w.y + w.z));
        }
        carry += scanned.total;
    }
    if part == prefix.parts - 1u && thread == 0u {
        totals[prefix.total_index] = carry;
    }
}
