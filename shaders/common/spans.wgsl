// The rows of tiles that a splat reaches in one column.

// uses common/load_records

// A splat's id, then 16 bits each for its first row and for one past its last.
@group(0) @binding(5) var<storage, read_write> spans: array<vec2u>;

fn span_of(id: u32, column: u32) -> vec2u {
    let rows = rows_in(load_splat(id), column);
    return vec2u(id, rows.x | (rows.y << 16u));
}
