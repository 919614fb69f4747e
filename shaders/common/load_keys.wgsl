// Reads the keys that `project` wrote.

// uses common/frame

@group(0) @binding(13) var<storage, read> keys: array<u32>;

fn load_key(kind: u32, id: u32) -> u32 {
    return keys[key_index(kind, id)];
}
