// Merge sort of many lists at once. A list is cut into chunks, and a workgroup makes one chunk of the output:
// sort_chunk() sorts it, and then each pass of merge_chunk() doubles the length of the sorted runs.
//
// An element is a key and a value. The including file provides:
//
//   load_element(index) -> vec2u
//   tie_breaker(value) -> u32      orders the elements whose keys are equal
//
// What moves in workgroup memory is a short key, of one word: the leading bits of the key within the chunk's range, and
// then the element's index in the chunk. Where those bits tie, the elements are read again.

// Odd, which keeps neighbouring threads in different memory banks.
const PER_THREAD = 7u;
const_assert CHUNK == PER_THREAD * WORKGROUP;
const INDEX_BITS = firstLeadingBit(CHUNK) + 1u;
const INDEX_MASK = (1u << INDEX_BITS) - 1u;
// It follows every short key.
const PADDING = 0xffffffffu;
// The threads that search for each end of a chunk.
const PROBES = WORKGROUP / 2u;

// The elements before `first_len` are read from `offsets.x` on, and the others at their index plus `offsets.y`.
struct Input {
    offsets: vec2u,
    first_len: u32,
}

var<private> input: Input;
var<workgroup> sorted: array<u32, CHUNK>;
// The maxima of the keys' complements and of the keys.
var<workgroup> extremes: array<atomic<u32>, 2>;
// For the start and the end of the chunk, how far the first run has been read.
var<workgroup> splits: array<atomic<u32>, 2>;
// This thread's consecutive short keys.
var<private> held: array<u32, PER_THREAD>;

fn element_of(short_key: u32) -> vec2u {
    let index = short_key & INDEX_MASK;
    return load_element(index + select(input.offsets.y, input.offsets.x, index < input.first_len));
}

// This thread's elements of the output, after sort_chunk() or merge_chunk(): those at i * WORKGROUP + thread.
fn sorted_elements(len: u32) -> array<vec2u, PER_THREAD> {
    var elements: array<vec2u, PER_THREAD>;
    for (var i = 0u; i < PER_THREAD; i++) {
        elements[i] = element_of(sorted[min(i * WORKGROUP + thread, len - 1u)]);
    }
    return elements;
}

fn element_precedes(a: vec2u, b: vec2u) -> bool {
    if a.x == b.x {
        return tie_breaker(a.y) < tie_breaker(b.y);
    }
    return a.x < b.x;
}

fn precedes(a: u32, b: u32) -> bool {
    if (a ^ b) <= INDEX_MASK && max(a, b) != PADDING {
        return element_precedes(element_of(a), element_of(b));
    }
    return a < b;
}

// Fills `sorted` with the short keys of the input, in its order.
fn load_short_keys(len: u32) {
    if thread < 2u {
        atomicStore(&extremes[thread], 0u);
    }
    workgroupBarrier();
    var maxima = vec2u();
    for (var i = 0u; i < PER_THREAD; i++) {
        held[i] = element_of(min(i * WORKGROUP + thread, len - 1u)).x;
        maxima = max(maxima, vec2u(~held[i], held[i]));
    }
    atomicMax(&extremes[0], maxima.x);
    atomicMax(&extremes[1], maxima.y);
    workgroupBarrier();
    let min_key = ~atomicLoad(&extremes[0]);
    let dropped_bits = INDEX_BITS - min(countLeadingZeros(atomicLoad(&extremes[1]) - min_key), INDEX_BITS);
    for (var i = 0u; i < PER_THREAD; i++) {
        let index = i * WORKGROUP + thread;
        sorted[index] = select(PADDING, (((held[i] - min_key) >> dropped_bits) << INDEX_BITS) | index, index < len);
    }
    workgroupBarrier();
}

fn order_held(i: u32, j: u32) {
    let a = held[i];
    let b = held[j];
    let swaps = precedes(b, a);
    held[i] = select(a, b, swaps);
    held[j] = select(b, a, swaps);
}

// The shortest sorting network for seven elements.
fn sort_held() {
    order_held(0u, 6u); order_held(2u, 3u); order_held(4u, 5u);
    order_held(0u, 2u); order_held(1u, 4u); order_held(3u, 6u);
    order_held(0u, 1u); order_held(2u, 5u); order_held(3u, 4u);
    order_held(1u, 2u); order_held(4u, 6u);
    order_held(2u, 3u); order_held(4u, 5u);
    order_held(1u, 2u); order_held(3u, 4u); order_held(5u, 6u);
}

fn share_held(len: u32) {
    workgroupBarrier();
    if PER_THREAD * thread < len {
        for (var i = 0u; i < PER_THREAD; i++) {
            sorted[PER_THREAD * thread + i] = held[i];
        }
    }
    workgroupBarrier();
}

fn sorted_before(index: u32, end: u32) -> u32 {
    return select(PADDING, sorted[min(index, CHUNK - 1u)], index < end);
}

// Takes this thread's elements of the merge of two runs of `sorted`, which meet at `middle`.
fn hold_merged(start: u32, middle: u32, end: u32) {
    let own = PER_THREAD * thread;
    if own >= end {
        return;
    }
    // With the first run read up to `first`, the second has been read up to `sum` - `first`.
    let sum = own + middle;
    var first = max(start + end, sum) - end;
    var high = min(own, middle);
    while first < high {
        let probe = (first + high) / 2u;
        let is_taken = precedes(sorted[probe], sorted[sum - 1u - probe]);
        first = select(first, probe + 1u, is_taken);
        high = select(probe, high, is_taken);
    }
    var second = sum - first;
    var a = sorted_before(first, middle);
    var b = sorted_before(second, end);
    for (var i = 0u; i < PER_THREAD; i++) {
        let takes_first = precedes(a, b);
        held[i] = select(b, a, takes_first);
        first += u32(takes_first);
        second += u32(!takes_first);
        let next = sorted_before(select(second, first, takes_first), select(end, middle, takes_first));
        a = select(a, next, takes_first);
        b = select(next, b, takes_first);
    }
}

fn sort_chunk(start: u32, len: u32) {
    input = Input(vec2u(start), len);
    load_short_keys(len);
    if PER_THREAD * thread < len {
        for (var i = 0u; i < PER_THREAD; i++) {
            held[i] = sorted[PER_THREAD * thread + i];
        }
        sort_held();
    }
    share_held(len);
    for (var threads = 1u; PER_THREAD * threads < len; threads *= 2u) {
        let pair = PER_THREAD * (thread & ~(2u * threads - 1u));
        hold_merged(pair, min(pair + PER_THREAD * threads, len), min(pair + 2u * PER_THREAD * threads, len));
        share_held(len);
    }
}

// How far the first of two runs has been read at each of these two indices of their merge. Many threads
// probe at once, since a binary search would wait for memory at every step.
fn find_splits(start: u32, middle: u32, end: u32, outputs: vec2u) -> vec2u {
    let side = thread / PROBES;
    let sum = outputs[side] + middle;
    if thread % PROBES == 0u {
        atomicStore(&splits[side], max(start + end, sum) - end);
    }
    var stride = 1u;
    while stride * PROBES < middle - start {
        stride *= PROBES;
    }
    for (; stride > 0u; stride /= PROBES) {
        workgroupBarrier();
        let probe = atomicLoad(&splits[side]) + (thread % PROBES + 1u) * stride - 1u;
        workgroupBarrier();
        if probe < min(outputs[side], middle) && element_precedes(load_element(probe), load_element(sum - 1u - probe)) {
            atomicMax(&splits[side], probe + 1u);
        }
    }
    workgroupBarrier();
    return vec2u(atomicLoad(&splits[0]), atomicLoad(&splits[1]));
}

// Makes a chunk of what a list becomes when its runs of `run_len` are merged in pairs.
fn merge_chunk(list: vec2u, start: u32, len: u32, run_len: u32) {
    let pair = start - (start - list.x) % (2u * run_len);
    let middle = min(pair + run_len, list.y);
    let first = find_splits(pair, middle, min(middle + run_len, list.y), vec2u(start, start + len));
    input = Input(vec2u(first.x, start + middle - first.y), first.y - first.x);
    load_short_keys(len);
    hold_merged(0u, input.first_len, len);
    share_held(len);
}
