// Where the parts of a record are stored. The first is in `records`, and the second in `second_parts`.
//
// Screen Gaussians set most scenes' memory, so with depths they have SHORT_RECORDS. The second part is then only its low
// half, which starts with the centre's depth and ends with the ordinal. It follows the first part in `records`, a stride
// that also spreads a field over all banks of a cache.
//
// The few splats whose depth does not fit in that take the next id too, for a depth record. In both of their records the
// centre's depth is negated.

const RECORD_QUADS = select(2u, 3u, SHORT_RECORDS);

// 1 for a splat that has a depth record, and 0 for others.
fn depth_records_of(second: Packed) -> u32 {
    return select(0u, second.low.x >> 31u, SHORT_RECORDS);
}
