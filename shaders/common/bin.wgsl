// Copies each item of a list into a range of bins, keeping the list's order within every bin. Doing so twice, for
// columns and then for rows, turns the sorted splats into sorted tile lists without sorting any tile entry.
//
// The list has segments, each with its own bins, and a segment is cut into PARTS parts, one for each workgroup.
// `count` writes how many items every part has for every bin. A scan makes offsets of those, and `fill` follows them.
//
// The including file provides:
//
//   PARTS, AXIS, OUTPUT            the axis of the bins, and the counter of the output
//   Item                           with `bins`: the first, and one past the last
//   items_of(segment) -> vec2u
//   load_item(index) -> Item
//   emit(item, bin, position)

// uses common/frame

const BINS = WORKGROUP;
const TEAMS = WORKGROUP / 32u;

// By segment, then by bin, then by part.
@group(0) @binding(2) var<storage, read_write> offsets: array<u32>;

var<workgroup> changes: array<atomic<u32>, BINS + 1u>;
// For each team of 32 threads and each bin: which threads have an item for it, and where the first goes.
var<workgroup> members: array<array<atomic<u32>, BINS>, TEAMS>;
var<workgroup> positions: array<array<u32, BINS>, TEAMS>;

// A workgroup's x is its part, and its y its segment.
fn items_of_part(group: vec3u) -> vec2u {
    let items = items_of(group.y);
    let part_len = (items.y - items.x + PARTS * WORKGROUP - 1u) / (PARTS * WORKGROUP) * WORKGROUP;
    return min(items.x + vec2u(group.x, group.x + 1u) * part_len, items.yy);
}

fn has_bin() -> bool {
    return thread < frame.largest_band[AXIS];
}

fn cell_of(group: vec3u) -> u32 {
    return (group.y * frame.largest_band[AXIS] + thread) * PARTS + group.x;
}

@compute @workgroup_size(WORKGROUP)
fn count(invocation: Invocation) {
    enter(invocation);
    let items = items_of_part(invocation.group);
    var counted = 0u;
    if items.x < items.y {
        // Marking only the ends of each range makes a large splat cost no more than a small one.
        atomicStore(&changes[thread], 0u);
        workgroupBarrier();
        for (var index = items.x + thread; index < items.y; index += WORKGROUP) {
            let bins = load_item(index).bins;
            atomicAdd(&changes[bins.x], 1u);
            atomicSub(&changes[bins.y], 1u);
        }
        workgroupBarrier();
        let change = atomicLoad(&changes[thread]);
        counted = workgroup_scan(change).before + change;
    }
    if has_bin() {
        offsets[cell_of(invocation.group)] = counted;
    }
}

@compute @workgroup_size(WORKGROUP)
fn fill(invocation: Invocation) {
    enter(invocation);
    let items = items_of_part(invocation.group);
    if items.x == items.y || counters.needed[OUTPUT] > frame.capacity[OUTPUT] {
        return;
    }
    let team = thread / 32u;
    var next = 0u;
    if has_bin() {
        next = offsets[cell_of(invocation.group)];
    }
    for (var block = items.x; block < items.y; block += WORKGROUP) {
        var item: Item;
        if block + thread < items.y {
            item = load_item(block + thread);
        }
        if has_bin() {
            for (var other = 0u; other < TEAMS; other++) {
                atomicStore(&members[other][thread], 0u);
            }
        }
        workgroupBarrier();
        for (var bin = item.bins.x; bin < item.bins.y; bin++) {
            atomicOr(&members[team][bin], own_bit());
        }
        workgroupBarrier();
        if has_bin() {
            for (var other = 0u; other < TEAMS; other++) {
                positions[other][thread] = next;
                next += countOneBits(atomicLoad(&members[other][thread]));
            }
        }
        workgroupBarrier();
        for (var bin = item.bins.x; bin < item.bins.y; bin++) {
            let position = positions[team][bin] + rank_in(atomicLoad(&members[team][bin]));
            if position < frame.capacity[OUTPUT] {
                emit(item, bin, position);
            } else {
                // The total seemed to fit, so it must have wrapped.
                counters.wrapped[OUTPUT] = 1u;
            }
        }
        workgroupBarrier();
    }
}
