// The tile loop. A workgroup of 32 threads draws STACK sub-tiles of 8×4 pixels, one above the other, so each thread
// has one pixel in each. It takes from the tile's list, a batch at a time, the splats that reach those pixels.
// Workgroups this small stop as soon as their own pixels are opaque, and on most GPUs their barriers are free.
//
// An order provides:
//
//   HAS_EXTRA_COST               whether it can take further passes, or calls add_extra_cost()
//   begin_pass()
//   put_in_batch(i, entry)
//   pad_batch(i)                 fills an index beyond batch_len, which a step may still visit
//   visit(first)                 takes the STEP splats of the batch from `first` on
//   needs_more() -> bool         whether this thread needs the rest of the list
//   end_pass() -> bool           whether it needs the list again from the start
//
// and uses a feed, which provides:
//
//   rewind(), has_batch() -> bool
//   next_batch() -> u32          fills the batch, and returns its length after a barrier
//
// An output provides:
//
//   NEEDS_IDS                    whether it uses the ids below
//   is_in_output(position) -> bool
//   record_test(p, id, is_counted), record_hit(p, id, weight, color)
//   store(tile, origin)          called by the whole workgroup, whose first pixel is `origin`

// uses common/load_records
// uses common/pixel

const SUB_TILE = vec2u(8u, 4u);
const BATCH = 32u;
// Splats are visited in fours, whose work overlaps.
const STEP = 4u;

@group(0) @binding(2) var<storage, read> schedule: array<vec4u>;
@group(0) @binding(3) var<storage, read> entries: array<u32>;

// The tile's range of `entries`, and the workgroup's pixels.
var<private> list: vec2u;
var<private> rays: RayBounds;
var<private> batch_len: u32;

// Where this thread's pixel p lies among the workgroup's.
fn pixel_offset(p: u32) -> vec2u {
    return vec2u(thread % SUB_TILE.x, thread / SUB_TILE.x + p * SUB_TILE.y);
}

// The host sizes a slice by its lists. An order reports any work beyond them. Past the budget the rest of the slice is
// skipped, and the host splits it.
fn add_extra_cost(entries: u32) {
    atomicAdd(&counters.extra, entries);
}

fn is_over_budget() -> bool {
    return HAS_EXTRA_COST && workgroup_any(atomicLoad(&counters.extra) > frame.max_extra);
}

fn run(group: vec3u) {
    let size = SUB_TILE * vec2u(1u, STACK);
    let cell = group.xy * size / TILE;
    let scheduled = schedule[cell.y * frame.largest_band.x + cell.x];
    let tile = vec2u(frame.slice_origin.x + cell.x, scheduled.z);
    let origin = (frame.band_origin + tile) * TILE + group.xy * size % TILE;
    // After an overflow the last picture stays, since that is better than one with splats missing.
    if scheduled.w == 0u || any(origin >= frame.image_size) {
        return;
    }
    list = scheduled.xy;
    rays = bound_rays(pixel_rect(origin, size));
    for (var i = 0u; i < STACK; i++) {
        pixels[i] = new_pixel(origin + pixel_offset(i));
    }

    var again = scheduled.x < scheduled.y;
    while again {
        if is_over_budget() {
            return;
        }
        begin_pass();
        rewind();
        while workgroup_any(has_batch() & needs_more()) {
            let len = next_batch();
            batch_len = len;
            for (var first = 0u; first < len; first += STEP) {
                visit(first);
            }
        }
        let is_unfinished = end_pass();
        again = HAS_EXTRA_COST && workgroup_any(is_unfinished);
        if again && thread == 0u {
            add_extra_cost((list.y - list.x) / (TILE * TILE / (BATCH * STACK)));
        }
    }
    store(tile, origin);
    check_loops();
}
