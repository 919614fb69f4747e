// Counts the compute passes of a submission that ran to their end.

// uses common/frame

@compute @workgroup_size(1)
fn main() {
    counters.finished_passes = select(0u, counters.finished_passes, counters.submission == frame.submission) + 1u;
    counters.submission = frame.submission;
}
