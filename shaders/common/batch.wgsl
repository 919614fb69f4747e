// The splats that a workgroup of the rasterizer is working through, in workgroup memory.

// uses primitive/screen_gaussian

const BATCH = 32u;
// Splats are visited in fours, whose work overlaps.
const STEP = 4u;

var<workgroup> batch: array<array<vec4u, BATCH>, 2>;
var<workgroup> batch_depths: array<array<vec4u, BATCH>, 2>;
var<workgroup> batch_ids: array<u32, BATCH>;

fn load_splat(id: u32) -> Splat {
    return unpack_splat(splats[id]);
}

fn load_depth(id: u32) -> SplatDepth {
    return unpack_depth(depths[id]);
}

fn batch_splat(i: u32) -> Splat {
    return unpack_splat(Packed(batch[0][i], batch[1][i]));
}

fn batch_depth(i: u32) -> SplatDepth {
    return unpack_depth(Packed(batch_depths[0][i], batch_depths[1][i]));
}

fn put_in_batch(i: u32, id: u32, splat: Splat) {
    let packed = pack_splat(splat);
    batch[0][i] = packed.low;
    batch[1][i] = packed.high;
    if WITH_DEPTH {
        let depth = depths[id];
        batch_depths[0][i] = depth.low;
        batch_depths[1][i] = depth.high;
        batch_ids[i] = id;
    }
}

// Makes a batch of `count` splats up to whole steps, with splats that hit nothing.
fn pad_batch(count: u32) {
    if thread >= count {
        let packed = pack_splat(no_splat());
        batch[0][thread] = packed.low;
        batch[1][thread] = packed.high;
        if WITH_DEPTH {
            batch_ids[thread] = 0u;
        }
    }
}
