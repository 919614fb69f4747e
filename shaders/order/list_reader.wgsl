// Reads a tile's list, one entry for each thread at a time. Ids are requested ahead of their use, and so are splats,
// given READ_AHEAD.

struct Entry {
    id: u32,
    splat: Splat,
    // Whether it is within the list, and reaches the workgroup's pixels.
    may_hit: bool,
}

var<private> cursor: u32;
var<private> next_id: u32;
var<private> next_splat: Splat;
var<private> id_after_next: u32;

fn id_at(position: u32) -> u32 {
    return entries[min(position + thread, list.y - 1u)];
}

fn rewind_list() {
    cursor = list.x;
    next_id = id_at(cursor);
    id_after_next = id_at(cursor + BATCH);
    if READ_AHEAD {
        next_splat = load_splat(next_id);
    }
}

fn has_unread() -> bool {
    return cursor < list.y;
}

fn read_entry() -> Entry {
    let id = next_id;
    if !READ_AHEAD {
        next_splat = load_splat(id);
    }
    let splat = next_splat;
    let listed = cursor + thread < list.y;
    cursor += BATCH;
    next_id = id_after_next;
    id_after_next = id_at(cursor + BATCH);
    if READ_AHEAD {
        next_splat = load_splat(next_id);
    }
    return Entry(id, splat, listed & may_hit(splat, rays));
}
