// Reads the entries of a tile's list that may reach the workgroup's quadrant, one for each thread at a time.
//
// Constant: READ_ROWS, how many entries a thread requests together. It is a power of two.

struct Entry {
    // Within the list.
    index: u32,
    id: u32,
    // False beyond the list's end, where the id is that of some other splat.
    is_listed: bool,
}

const PENDING = 2u * READ_ROWS * BATCH;

// The list has been filtered up to here.
var<private> cursor: u32;
// A ring of the positions that have passed the filter. It has had `filtered` of them, of which `taken` are gone.
var<workgroup> pending: array<u32, PENDING>;
var<private> filtered: u32;
var<private> taken: u32;

fn rewind_list() {
    cursor = list.x;
    filtered = 0u;
    taken = 0u;
}

fn has_unread() -> bool {
    return cursor < list.y || taken < filtered;
}

fn filter_rows() {
    var rows: array<u32, READ_ROWS>;
    for (var row = 0u; row < READ_ROWS; row++) {
        rows[row] = entries[min(cursor + row * BATCH + thread, list.y - 1u)];
    }
    for (var row = 0u; row < READ_ROWS; row++) {
        let passes = (cursor + thread < list.y) & ((rows[row] & own_quadrant) != 0u);
        let passed = vote(passes);
        if passes {
            pending[(filtered + rank_in(passed)) % PENDING] = cursor + thread;
        }
        filtered += countOneBits(passed);
        cursor += BATCH;
    }
}

fn read_entry() -> Entry {
    while any_thread((cursor < list.y) & (filtered - taken < BATCH)) {
        filter_rows();
    }
    workgroupBarrier();
    let is_listed = taken + thread < filtered;
    let position = select(list.x, pending[(taken + thread) % PENDING], is_listed);
    taken = min(taken + BATCH, filtered);
    return Entry(position - list.x, id_in(entries[position]), is_listed);
}
