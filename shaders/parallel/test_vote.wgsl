// Votes whose answers the host knows. They follow a divergent loop, which some compilers get wrong.

@group(0) @binding(0) var<storage, read_write> answers: array<vec2u>;

fn run(group: vec3u) {
    var rest = answers[thread].x;
    while rest >= 3u {
        rest -= 3u;
    }
    let anys = u32(any_thread(thread == 31u)) + 2u * u32(workgroup_any(rest == 3u));
    answers[thread] = vec2u(vote(rest == 0u), anys + transpose_masks(rest << (thread % 5u)));
}
