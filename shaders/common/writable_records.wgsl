// The buffers of load_records.wgsl, for a shader that loads records ahead of their use. It writes none, but a compiler
// would move a load from a read-only buffer down to its first use.

// uses common/load_records

@group(0) @binding(10) var<storage, read_write> records: array<vec4u>;
@group(0) @binding(11) var<storage, read_write> second_parts: array<Packed>;
