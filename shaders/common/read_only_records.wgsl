// The buffers of load_records.wgsl.

// uses common/load_records

@group(0) @binding(10) var<storage, read> records: array<vec4u>;
@group(0) @binding(11) var<storage, read> second_parts: array<Packed>;
