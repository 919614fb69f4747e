// The tile loop. A workgroup of 32 threads draws a block: STACK sub-tiles of 8×4 pixels, one above the other, so each
// thread has one pixel in each. It takes from the tile's list, a batch at a time, the splats that reach those pixels.
// Workgroups this small stop as soon as their own pixels are opaque, and on most GPUs their barriers are free.
//
// An order provides:
//
//   HAS_QUEUE                    whether it sorts per pixel, which may take further passes and add_extra_cost()
//   begin_block(), begin_pass()
//   needs_batch() -> bool        whether any of the list is left, and this thread needs it
//   take_batch()
//   end_pass() -> bool           whether this thread needs the list again from the start
//
// An output provides:
//
//   NEEDS_IDS                    whether it uses the ids below
//   COUNTS_TESTS                 whether it uses record_test()
//   begin_output()               called for each block
//   is_in_output(position) -> bool
//   record_test(p, id, is_counted), record_hit(p, id, weight, color)
//   store(origin)                `origin` is the first pixel of the workgroup

// uses common/load_records
// uses common/pixel

const SUB_TILE = vec2u(8u, 4u);
const BLOCK = SUB_TILE * vec2u(1u, STACK);
const BATCH = 32u;

@group(0) @binding(2) var<storage, read> schedule: array<vec4u>;
@group(0) @binding(3) var<storage, read> entries: array<u32>;

// The tile's range of `entries`, and the workgroup's pixels.
var<private> list: vec2u;
var<private> rays: RayBounds;
// The bit of the entries that may reach those pixels.
var<private> own_quadrant: u32;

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
    return HAS_QUEUE && workgroup_any(atomicLoad(&counters.extra) > frame.max_extra);
}

// Blocks are numbered like a picture's, but each column of tiles is in the order of the schedule.
fn draw(block: vec2u) {
    let cell = block * BLOCK / TILE;
    let scheduled = schedule[cell.y * frame.largest_band.x + cell.x];
    let tile = vec2u(frame.slice_origin.x + cell.x, scheduled.z);
    let origin = (frame.band_origin + tile) * TILE + block * BLOCK % TILE;
    // After an overflow the last picture stays, since that is better than one with splats missing.
    if scheduled.w == 0u || any(origin >= frame.image_size) {
        return;
    }
    list = scheduled.xy;
    own_quadrant = quadrant_bit(origin);
    rays = bound_rays(pixel_rect(origin, BLOCK));
    for (var i = 0u; i < STACK; i++) {
        pixels[i] = new_pixel(origin + pixel_offset(i));
    }

    begin_output();
    begin_block();
    var again = scheduled.x < scheduled.y;
    while again {
        if is_over_budget() {
            return;
        }
        begin_pass();
        while workgroup_any(needs_batch()) {
            take_batch();
        }
        let is_unfinished = end_pass();
        again = HAS_QUEUE && workgroup_any(is_unfinished);
        if again && thread == 0u {
            add_extra_cost((list.y - list.x) / (TILE * TILE / (BATCH * STACK)));
        }
    }
    store(origin);
}

fn take_block() -> u32 {
    if thread == 0u {
        uniform_word = atomicAdd(&counters.blocks_taken, 1u);
    }
    return workgroupUniformLoad(&uniform_word);
}

// A workgroup draws the block of its own number. If it is to draw several, it takes the next that is left each time.
fn run(group: vec3u) {
    let blocks = frame.slice_size * TILE / BLOCK;
    let count = select(1u, frame.blocks_per_workgroup, HAS_QUEUE);
    for (var drawn = 0u; drawn < count; drawn++) {
        var block = group.xy;
        if count > 1u {
            let number = take_block();
            block = vec2u(number % blocks.x, number / blocks.x);
        }
        if HAS_QUEUE && block.y >= blocks.y {
            break;
        }
        draw(block);
    }
    check_loops();
}
