// Copies each item of a list into a range of bins, keeping the list's order within every bin. Doing so twice, for
// columns and then for rows, turns the sorted splats into sorted tile lists without sorting any tile entry.
//
// The list has segments, each with its own bins, and a segment is cut into PARTS parts, one for each workgroup.
// `count` writes how many items every part has for every bin. A scan makes offsets of those, and `fill` follows them.
//
// The including file provides:
//
//   BINS                           a power of two that is at least the number of bins, and at most WORKGROUP
//   PARTS, AXIS, OUTPUT            the axis of the bins, and the counter of the output
//   items_of(segment) -> vec2u
//   load_item(index) -> Item
//   emit(id, bin, position)

// uses common/frame

const TEAMS = WORKGROUP / 32u;

struct Item {
    id: u32,
    // The first, and one past the last.
    bins: vec2u,
}

// By segment, then by bin, then by part.
@group(0) @binding(2) var<storage, read_write> offsets: array<u32>;

var<workgroup> changes: array<atomic<u32>, WORKGROUP + 1u>;
// For each team of 32 threads, then for each bin: the mask of the threads that have an item for it.
var<workgroup> members: array<atomic<u32>, TEAMS * BINS + WORKGROUP>;
var<workgroup> item_ids: array<u32, WORKGROUP>;
// For each bin, where its run starts among a block's outputs, and how far that is from its offset in the output.
var<workgroup> run_starts: array<u32, BINS>;
var<workgroup> displacements: array<u32, BINS>;
// For each bin, a byte for each team: where its items start within the run.
var<workgroup> team_starts: array<vec2u, BINS>;

// A workgroup's x is its part, and its y its segment.
fn items_of_part(group: vec3u, has_capacity: bool) -> vec2u {
    if thread == 0u {
        let items = select(vec2u(), items_of(group.y), has_capacity);
        let part_len = (items.y - items.x + PARTS * WORKGROUP - 1u) / (PARTS * WORKGROUP) * WORKGROUP;
        // `fill` has no workgroup memory to spare, and this is not yet in use.
        team_starts[0] = min(items.x + vec2u(group.x, group.x + 1u) * part_len, items.yy);
    }
    return workgroupUniformLoad(&team_starts[0]);
}

fn has_bin() -> bool {
    return thread < frame.largest_band[AXIS];
}

fn cell_of(group: vec3u) -> u32 {
    return (group.y * frame.largest_band[AXIS] + thread) * PARTS + group.x;
}

fn count(group: vec3u) {
    let items = items_of_part(group, true);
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
        offsets[cell_of(group)] = counted;
    }
    check_loops();
}

// Fills `members` as a running sum, to which each item adds its bit at its first bin and takes it away after its last.
fn mark_members(bins: vec2u) {
    let team_start = thread / 32u * frame.largest_band[AXIS];
    // An odd stride keeps neighbouring threads in different memory banks.
    let per_thread = ((TEAMS * frame.largest_band[AXIS] + WORKGROUP - 1u) / WORKGROUP) | 1u;
    for (var i = 0u; i < per_thread; i++) {
        atomicStore(&members[thread * per_thread + i], 0u);
    }
    workgroupBarrier();
    atomicAdd(&members[team_start + bins.x], own_bit());
    atomicSub(&members[team_start + bins.y], own_bit());
    workgroupBarrier();
    var sum = 0u;
    for (var i = 0u; i < per_thread; i++) {
        sum += atomicLoad(&members[thread * per_thread + i]);
    }
    sum = workgroup_scan(sum).before;
    for (var i = 0u; i < per_thread; i++) {
        sum += atomicLoad(&members[thread * per_thread + i]);
        atomicStore(&members[thread * per_thread + i], sum);
    }
    workgroupBarrier();
}

fn members_of(team: u32, bin: u32) -> u32 {
    return atomicLoad(&members[team * frame.largest_band[AXIS] + bin]);
}

// Fills in the team starts of bin `thread`, and returns the length of its run.
fn measure_run() -> u32 {
    var len = 0u;
    var starts = vec2u();
    if has_bin() {
        for (var team = 0u; team < TEAMS; team++) {
            starts[team / 4u] |= len << (8u * (team % 4u));
            len += countOneBits(members_of(team, thread));
        }
        team_starts[thread] = starts;
    }
    return len;
}

// The bin whose run holds this output of the block.
fn bin_of(output: u32) -> u32 {
    var bin = 0u;
    for (var stride = BINS / 2u; stride > 0u; stride /= 2u) {
        bin += select(0u, stride, run_starts[bin + stride] <= output);
    }
    return bin;
}

// The thread whose item is at this rank in the bin's run.
fn owner_of(bin: u32, rank: u32) -> u32 {
    let both = team_starts[bin];
    var team = select(0u, 4u, (both.y & 0xffu) <= rank);
    var starts = select(both.x, both.y, team != 0u);
    for (var stride = 2u; stride > 0u; stride /= 2u) {
        if ((starts >> (8u * stride)) & 0xffu) <= rank {
            team += stride;
            starts >>= 8u * stride;
        }
    }
    // The thread's bit is the highest that has `above` set bits from itself upwards.
    let mask = members_of(team, bin);
    let above = countOneBits(mask) - (rank - (starts & 0xffu));
    var lane = 0u;
    for (var stride = 16u; stride > 0u; stride /= 2u) {
        lane += select(0u, stride, countOneBits(mask >> (lane + stride)) >= above);
    }
    return 32u * team + lane;
}

// Threads take outputs, not items. So a large splat is shared out, and neighbouring threads write neighbouring words.
fn fill(group: vec3u) {
    let items = items_of_part(group, counters.needed[OUTPUT] <= frame.capacity[OUTPUT]);
    if items.x == items.y {
        return;
    }
    var next = 0u;
    if has_bin() {
        next = offsets[cell_of(group)];
    }
    var upcoming = load_item(min(items.x + thread, items.y - 1u));
    for (var block = items.x; block < items.y; block += WORKGROUP) {
        let item = upcoming;
        upcoming = load_item(min(block + WORKGROUP + thread, items.y - 1u));
        item_ids[thread] = item.id;
        mark_members(select(vec2u(), item.bins, block + thread < items.y));
        let len = measure_run();
        let runs = workgroup_scan(len);
        if thread < BINS {
            run_starts[thread] = runs.before;
            displacements[thread] = next - runs.before;
        }
        next += len;
        workgroupBarrier();

        for (var output = thread; output < runs.total; output += WORKGROUP) {
            let bin = bin_of(output);
            let position = displacements[bin] + output;
            if position < frame.capacity[OUTPUT] {
                emit(item_ids[owner_of(bin, output - run_starts[bin])], bin, position);
            } else {
                // The total seemed to fit, so it must have wrapped.
                counters.wrapped[OUTPUT] = 1u;
            }
        }
        workgroupBarrier();
    }
    check_loops();
}
