// Compaction within the dispatch that makes the elements: each workgroup scans its own, and reserves one range of the
// output for them. The order of the workgroups' ranges varies from run to run.
//
// It appends to two outputs at once. The including file provides:
//
//   reserve(counts) -> vec2u       adds to the outputs' lengths atomically, and returns what they were

var<workgroup> reserved: vec2u;

// Where this thread's elements start in each output. A workgroup may add up to 65,535 to each.
fn append(counts: vec2u) -> vec2u {
    let scanned = workgroup_scan(counts.x | (counts.y << 16u));
    if thread == 0u && scanned.total != 0u {
        reserved = reserve(vec2u(scanned.total & 0xffffu, scanned.total >> 16u));
    }
    workgroupBarrier();
    return reserved + vec2u(scanned.before & 0xffffu, scanned.before >> 16u);
}
