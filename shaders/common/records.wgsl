// How a primitive's records are kept in buffers and in workgroup memory: as plain vectors, which drivers move whole
// where they would move a struct field by field.

struct Packed {
    low: vec4u,
    high: vec4u,
}
