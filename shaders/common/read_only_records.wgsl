// The buffers of load_records.wgsl.

// uses common/load_records

@group(0) @binding(10) var<storage, read> first_halves: array<Packed>;
@group(0) @binding(11) var<storage, read> second_halves: array<Packed>;
