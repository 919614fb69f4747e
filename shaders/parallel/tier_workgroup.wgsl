// The tier that needs only workgroup memory. tier_subgroup.wgsl describes what a tier provides.

// uses parallel/vote

const WORKGROUP = 256u;

struct Invocation {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) thread: u32,
}

struct Scanned {
    before: u32,
    total: u32,
}

var<private> thread: u32;
// Two rows that take turns, so that a step needs one barrier.
var<workgroup> partial_sums: array<array<u32, WORKGROUP>, 2>;

fn enter(invocation: Invocation) {
    thread = invocation.thread;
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

fn vote(yes: bool) -> u32 {
    return vote_in_memory(yes);
}

fn any_thread(yes: bool) -> bool {
    return vote_in_memory(yes) != 0u;
}
