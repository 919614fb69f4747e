// Scans a workgroup in workgroup memory alone.

// uses parallel/threads

const WORKGROUP = 256u;

struct Scanned {
    before: u32,
    total: u32,
}

// Double-buffered, so that a step needs one barrier.
var<workgroup> partial_sums: array<array<u32, WORKGROUP>, 2>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    thread = index;
    run(group);
}

fn workgroup_scan(value: u32) -> Scanned {
    const STEPS = firstTrailingBit(WORKGROUP);
    var sum = value;
    for (var level = 0u; level < STEPS; level++) {
        partial_sums[level % 2u][thread] = sum;
        workgroupBarrier();
        if thread >= 1u << level {
            sum += partial_sums[level % 2u][thread - (1u << level)];
        }
    }
    partial_sums[STEPS % 2u][thread] = sum;
    workgroupBarrier();
    let total = partial_sums[STEPS % 2u][WORKGROUP - 1u];
    workgroupBarrier();
    return Scanned(sum - value, total);
}
