// One pass of a stable radix sort, on an 8-bit digit. The input is cut into parts, one for each workgroup.
// `count` counts the digits of every part. `scatter` works out from those counts where its part's keys go.

const DIGITS = WORKGROUP;
const PASSES = 4u;
const KEYS_PER_THREAD = 8u;
const BLOCK = WORKGROUP * KEYS_PER_THREAD;
const TEAMS = WORKGROUP / 32u;
// Counts are also summed over groups of parts, which keeps the sums in `scatter` short.
const PARTS_PER_GROUP = 32u;
const GROUPS = 32u;
const LOADS = 16u;

struct SortPass {
    index: u32,
    parts: u32,
    capacity: u32,
    len_index: u32,
}

@group(0) @binding(0) var<uniform> sort_pass: SortPass;
@group(0) @binding(1) var<storage, read> lengths: array<u32>;
@group(0) @binding(2) var<storage, read> keys: array<u32>;
@group(0) @binding(3) var<storage, read> values: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_values: array<u32>;
@group(0) @binding(6) var<storage, read_write> part_counts: array<array<u32, DIGITS>>;
// Each pass has its own table, which the pass before it clears.
@group(0) @binding(7) var<storage, read_write> group_counts: array<array<array<atomic<u32>, DIGITS>, GROUPS>, PASSES>;
// The same buffer, as `scatter` reads it.
@group(0) @binding(8) var<storage, read> group_totals: array<array<array<u32, DIGITS>, GROUPS>, PASSES>;

var<workgroup> histogram: array<atomic<u32>, DIGITS>;
// While ranking: for each team and digit, the mask of the threads that hold it. Afterwards: the sorted block.
var<workgroup> scratch: array<atomic<u32>, BLOCK>;
// For each team and digit, a 16-bit count and then a start within the block. Two teams share a word.
var<workgroup> team_counts: array<array<atomic<u32>, DIGITS>, TEAMS / 2u>;
// For each digit, the distance from a key's index in the sorted block to its index in the output.
var<workgroup> displacements: array<u32, DIGITS>;

struct Part {
    start: u32,
    end: u32,
    // How many parts hold any keys.
    occupied: u32,
}

fn part_of(index: u32) -> Part {
    let len = min(lengths[sort_pass.len_index], sort_pass.capacity);
    let part_len = max(1u, (len + BLOCK * sort_pass.parts - 1u) / (BLOCK * sort_pass.parts)) * BLOCK;
    return Part(index * part_len, min((index + 1u) * part_len, len), (len + part_len - 1u) / part_len);
}

fn digit_of(key: u32) -> u32 {
    return (key >> (8u * sort_pass.index)) % DIGITS;
}

fn count(group: vec3u) {
    let index = group.x;
    if index < GROUPS {
        atomicStore(&group_counts[(sort_pass.index + 1u) % PASSES][index][thread], 0u);
    }
    let part = part_of(index);
    if index >= part.occupied {
        return;
    }
    atomicStore(&histogram[thread], 0u);
    workgroupBarrier();
    for (var block = part.start; block < part.end; block += BLOCK) {
        var held: array<u32, KEYS_PER_THREAD>;
        for (var i = 0u; i < KEYS_PER_THREAD; i++) {
            held[i] = keys[min(block + i * WORKGROUP + thread, part.end - 1u)];
        }
        for (var i = 0u; i < KEYS_PER_THREAD; i++) {
            if block + i * WORKGROUP + thread < part.end {
                atomicAdd(&histogram[digit_of(held[i])], 1u);
            }
        }
    }
    workgroupBarrier();
    let counted = atomicLoad(&histogram[thread]);
    part_counts[index][thread] = counted;
    atomicAdd(&group_counts[sort_pass.index][index / PARTS_PER_GROUP][thread], counted);
}

// Where part `index` puts its first key whose digit is `thread`.
fn first_destination(index: u32, occupied: u32) -> u32 {
    let own_group = index / PARTS_PER_GROUP;
    var total = 0u;
    var earlier = 0u;
    // Loads are in sets and under no branch, so that they wait for memory together.
    for (var first = 0u; first * PARTS_PER_GROUP < occupied; first += LOADS) {
        for (var i = 0u; i < LOADS; i++) {
            let counted = group_totals[sort_pass.index][first + i][thread];
            total += select(0u, counted, (first + i) * PARTS_PER_GROUP < occupied);
            earlier += select(0u, counted, first + i < own_group);
        }
    }
    for (var first = own_group * PARTS_PER_GROUP; first < index; first += LOADS) {
        for (var i = 0u; i < LOADS; i++) {
            earlier += select(0u, part_counts[min(first + i, index)][thread], first + i < index);
        }
    }
    return workgroup_scan(total).before + earlier;
}

fn team_count(digit: u32) -> u32 {
    let team = thread / 32u;
    return (atomicLoad(&team_counts[team / 2u][digit]) >> (16u * (team % 2u))) & 0xffffu;
}

// Counts one more key from every thread, and returns how many keys of this team came before it with its digit.
fn rank_in_team(key: u32) -> u32 {
    let digit = digit_of(key);
    let team = thread / 32u;
    let mask = &scratch[team * DIGITS + digit];
    atomicOr(mask, own_bit());
    workgroupBarrier();
    let peers = atomicLoad(mask);
    let counted = team_count(digit);
    workgroupBarrier();
    if rank_in(peers) == 0u {
        atomicAdd(&team_counts[team / 2u][digit], countOneBits(peers) << (16u * (team % 2u)));
    }
    atomicXor(mask, own_bit());
    return counted + rank_in(peers);
}

// Turns the teams' counts of digit `thread` into starts, and returns the digit's own start and count.
fn start_teams() -> vec2u {
    var counted = 0u;
    var starts: array<u32, TEAMS / 2u>;
    for (var pair = 0u; pair < TEAMS / 2u; pair++) {
        let counts = atomicLoad(&team_counts[pair][thread]);
        starts[pair] = counted * 0x10001u + (counts << 16u);
        counted += (counts & 0xffffu) + (counts >> 16u);
    }
    let start = workgroup_scan(counted).before;
    for (var pair = 0u; pair < TEAMS / 2u; pair++) {
        atomicStore(&team_counts[pair][thread], starts[pair] + start * 0x10001u);
    }
    return vec2u(start, counted);
}

fn scatter(group: vec3u) {
    let part = part_of(group.x);
    if group.x >= part.occupied {
        return;
    }
    var destination = first_destination(group.x, part.occupied);

    for (var block = part.start; block < part.end; block += BLOCK) {
        // A team takes consecutive keys. The padding of a short block sorts to its end.
        var held: array<vec2u, KEYS_PER_THREAD>;
        for (var i = 0u; i < KEYS_PER_THREAD; i++) {
            let source = block + (thread / 32u * KEYS_PER_THREAD + i) * 32u + thread % 32u;
            let within = min(source, part.end - 1u);
            held[i] = vec2u(keys[within] | select(0xffffffffu, 0u, source < part.end), values[within]);
            atomicStore(&scratch[i * WORKGROUP + thread], 0u);
        }
        for (var pair = 0u; pair < TEAMS / 2u; pair++) {
            atomicStore(&team_counts[pair][thread], 0u);
        }
        workgroupBarrier();

        // Written out, since drivers keep a loop with barriers rolled, and its arrays in slow memory.
        var ranks = array(
            rank_in_team(held[0].x), rank_in_team(held[1].x), rank_in_team(held[2].x), rank_in_team(held[3].x),
            rank_in_team(held[4].x), rank_in_team(held[5].x), rank_in_team(held[6].x), rank_in_team(held[7].x),
        );
        workgroupBarrier();
        let run = start_teams();
        displacements[thread] = destination - run.x;
        destination += run.y;
        workgroupBarrier();

        // Sorting the block in workgroup memory first makes neighbouring threads write neighbouring words.
        for (var i = 0u; i < KEYS_PER_THREAD; i++) {
            ranks[i] += team_count(digit_of(held[i].x));
            atomicStore(&scratch[ranks[i]], held[i].x);
        }
        workgroupBarrier();
        var outputs: array<u32, KEYS_PER_THREAD>;
        for (var i = 0u; i < KEYS_PER_THREAD; i++) {
            let at = i * WORKGROUP + thread;
            let key = atomicLoad(&scratch[at]);
            outputs[i] = displacements[digit_of(key)] + at;
            if block + at < part.end {
                sorted_keys[outputs[i]] = key;
            }
        }
        workgroupBarrier();
        for (var i = 0u; i < KEYS_PER_THREAD; i++) {
            atomicStore(&scratch[ranks[i]], held[i].y);
        }
        workgroupBarrier();
        for (var i = 0u; i < KEYS_PER_THREAD; i++) {
            let at = i * WORKGROUP + thread;
            if block + at < part.end {
                sorted_values[outputs[i]] = atomicLoad(&scratch[at]);
            }
        }
    }
}
