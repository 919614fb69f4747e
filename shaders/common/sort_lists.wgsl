// The order of a macro-tile's list: by key, and then by ordinal. An entry is a splat's key and its id.
//
// The merges go back and forth between two buffers. A short list needs fewer of them, so it joins in for the last
// ones, and its chunks are sorted into the buffer that its first merge reads.

// uses common/macro_tile
// uses parallel/merge_sort

@group(0) @binding(2) var<storage, read> chunks: array<Chunk>;
// They are among the keys or in the records, this many words apart. Each is the last word of its stride.
@group(0) @binding(6) var<storage, read> ordinals: array<u32>;
@group(0) @binding(7) var<uniform> ordinal_stride: u32;

fn tie_breaker(id: u32) -> u32 {
    return ordinals[(id + 1u) * ordinal_stride - 1u];
}

fn merges_of(chunk: Chunk) -> u32 {
    return 32u - countLeadingZeros(max(chunks_in(chunk.list.y - chunk.list.x), 1u) - 1u);
}
