// The tier that uses subgroup operations, of any width. Both tiers provide:
//
//   Invocation, enter()   the entry point's argument, and its first call
//   thread                this thread's number in its workgroup
//   workgroup_scan()      for workgroups of WORKGROUP threads
//   vote(), any_thread()  for workgroups of 32 threads
//
// All threads of the workgroup must call all but enter() together.

// uses parallel/vote

const WORKGROUP = 256u;

struct Invocation {
    @builtin(workgroup_id) group: vec3u,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_size) width: u32,
    @builtin(subgroup_invocation_id) lane: u32,
}

struct Place {
    subgroup: u32,
    subgroups: u32,
    width: u32,
    lane: u32,
}

struct Scanned {
    before: u32,
    total: u32,
}

var<private> thread: u32;
var<private> place: Place;
// WebGPU allows no subgroup narrower than 4.
var<workgroup> subgroup_totals: array<u32, WORKGROUP / 4u>;

fn enter(invocation: Invocation) {
    place = Place(invocation.subgroup, invocation.subgroups, invocation.width, invocation.lane);
    // Not local_invocation_index, whose relation to the lanes is unspecified.
    thread = invocation.subgroup * invocation.width + invocation.lane;
}

// The sum of `value` over the threads before this one, and over all. Includes a barrier.
fn workgroup_scan(value: u32) -> Scanned {
    let up_to_here = subgroupInclusiveAdd(value);
    if place.lane == place.width - 1u {
        subgroup_totals[place.subgroup] = up_to_here;
    }
    workgroupBarrier();
    // Not subgroupAdd(): NVIDIA's 580 driver miscompiles it here, and real GPUs have few subgroups to add up.
    var scanned = Scanned(up_to_here - value, 0u);
    for (var other = 0u; other < place.subgroups; other++) {
        scanned.before += select(0u, subgroup_totals[other], other < place.subgroup);
        scanned.total += subgroup_totals[other];
    }
    workgroupBarrier();
    return scanned;
}

// The mask of the threads for which `yes` holds.
fn vote(yes: bool) -> u32 {
    if place.width >= 32u {
        return subgroupBallot(yes).x;
    }
    return vote_in_memory(yes);
}

fn any_thread(yes: bool) -> bool {
    if place.width >= 32u {
        return subgroupAny(yes);
    }
    return vote_in_memory(yes) != 0u;
}
