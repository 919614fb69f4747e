// Which splats of the page are hidden, and which are tinted. The primitive provides load_file_index().

// uses common/frame

// A bit for each file index below frame.hidden_end. From the word frame.tinted_start on, one for each below
// frame.tinted_end.
@group(0) @binding(4) var<storage, read> marks: array<u32>;

fn is_marked(index: u32, start: u32, end: u32) -> bool {
    if end == 0u {
        return false;
    }
    let file_index = load_file_index(index);
    return file_index < end && (marks[start + file_index / 32u] & (1u << (file_index % 32u))) != 0u;
}

fn is_hidden(index: u32) -> bool {
    return is_marked(index, 0u, frame.hidden_end);
}

fn with_tint(index: u32, color: vec3f) -> vec3f {
    return select(color, mix(color, frame.tint.rgb, frame.tint.a), is_marked(index, frame.tinted_start, frame.tinted_end));
}
