// A scan whose answers the host knows.

@group(0) @binding(0) var<storage, read_write> answers: array<vec2u>;

fn run(group: vec3u) {
    let scanned = workgroup_scan(answers[thread].x);
    answers[thread] = vec2u(scanned.before, scanned.total);
}
