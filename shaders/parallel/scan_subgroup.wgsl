// Scans a workgroup with subgroup operations, of any width.

// uses parallel/threads

const WORKGROUP = 256u;

struct SubgroupInfo {
    subgroup: u32,
    subgroups: u32,
    width: u32,
    lane: u32,
}

struct Scanned {
    before: u32,
    total: u32,
}

var<private> subgroup_info: SubgroupInfo;
// WebGPU allows no subgroup narrower than 4.
var<workgroup> subgroup_totals: array<u32, WORKGROUP / 4u>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(num_subgroups) subgroups: u32,
    @builtin(subgroup_size) width: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    subgroup_info = SubgroupInfo(subgroup, subgroups, width, lane);
    // Not local_invocation_index, whose relation to the lanes is unspecified.
    thread = subgroup * width + lane;
    run(group);
}

// The sum of `value` over the threads before this one, and over all. Includes a barrier.
fn workgroup_scan(value: u32) -> Scanned {
    let up_to_here = subgroupInclusiveAdd(value);
    if subgroup_info.lane == subgroup_info.width - 1u {
        subgroup_totals[subgroup_info.subgroup] = up_to_here;
    }
    workgroupBarrier();
    // Not subgroupAdd(): NVIDIA's 580 driver miscompiles it here, and real GPUs have few subgroups to add up.
    var scanned = Scanned(up_to_here - value, 0u);
    for (var other = 0u; other < subgroup_info.subgroups; other++) {
        scanned.before += select(0u, subgroup_totals[other], other < subgroup_info.subgroup);
        scanned.total += subgroup_totals[other];
    }
    workgroupBarrier();
    return scanned;
}
