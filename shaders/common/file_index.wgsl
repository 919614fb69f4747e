// From a splat's place in the scene to its index in the file.

// uses common/frame

// Unless frame.has_file_indices, the two are the same.
@group(0) @binding(14) var<storage, read> file_indices: array<u32>;

fn file_index_at(place: u32) -> u32 {
    if frame.has_file_indices != 0u {
        return file_indices[place];
    }
    return place;
}
