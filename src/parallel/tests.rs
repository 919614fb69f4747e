//! The primitives against the CPU, in both tiers.

use std::sync::LazyLock;

use super::*;
use crate::GpuOptions;
use crate::gpu::Readback;

/// Fills unwritten words, so that a stray or missing write shows.
const POISON: u32 = 0xdead_beef;
const LOWERED_WORKGROUP_LIMIT: u32 = 3;

/// Both tiers, then both with shader checks on and fewer workgroups in a dispatch than the inputs have blocks.
static SETUPS: LazyLock<Vec<Primitives>> = LazyLock::new(|| {
    let plain = Gpu::shared();
    let lowered = Gpu::new(&GpuOptions { shader_checks: true, ..GpuOptions::default() })
        .unwrap()
        .with_limits(|limits| limits.max_compute_workgroups_per_dimension = LOWERED_WORKGROUP_LIMIT);
    let tiers = [Tier::best(&plain), Tier::Workgroup];
    [plain, lowered].iter().flat_map(|gpu| tiers.map(|tier| Primitives::new(gpu, tier).unwrap())).collect()
});

/// Runs `test` on every setup, at lengths either side of each size at which the work is cut.
fn at_every_length(test: impl Fn(&Primitives, &mut fastrand::Rng, u32)) {
    let edges = [1, 4, 32, WORKGROUP, prefix::BLOCK, sort::BLOCK, 3 * sort::BLOCK, sort::BLOCK * sort::PARTS_PER_GROUP];
    for primitives in SETUPS.iter() {
        let mut lengths: Vec<u32> = edges.iter().flat_map(|&edge| edge - 1..=edge + 1).collect();
        if primitives.gpu.max_workgroups() > LOWERED_WORKGROUP_LIMIT {
            lengths.extend([prefix::BLOCK * prefix::MAX_PARTS, prefix::BLOCK * prefix::MAX_PARTS + 1, 2_500_001]);
        }
        for len in lengths {
            println!("{:?}, {} workgroups, length {len}", primitives.tier, primitives.gpu.max_workgroups());
            test(primitives, &mut fastrand::Rng::with_seed(len.into()), len);
        }
    }
}

/// `words`, with at least one word of poison after them, up to a whole `vec4`.
fn padded(words: &[u32], capacity: u32) -> Vec<u32> {
    let mut padded = words.to_vec();
    padded.resize((capacity as usize + 1).next_multiple_of(4), POISON);
    padded
}

fn upload(gpu: &Gpu, words: &[u32], capacity: u32) -> wgpu::Buffer {
    let words = padded(words, capacity);
    let buffer = gpu.storage("test", 4 * words.len() as u64);
    gpu.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(&words));
    buffer
}

fn download(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<u32> {
    Readback::fetch(gpu, buffer.size(), |encoder, to| encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None)).unwrap()
}

#[track_caller]
fn assert_contents(gpu: &Gpu, buffer: &wgpu::Buffer, words: &[u32], capacity: u32) {
    let (got, expected) = (download(gpu, buffer), padded(words, capacity));
    assert_eq!(got.len(), expected.len());
    assert_eq!(got.iter().zip(&expected).enumerate().find(|(_, (got, expected))| got != expected), None);
}

fn run(gpu: &Gpu, job: &Job) {
    let mut encoder = gpu.encoder();
    job.record(&mut encoder.begin_compute_pass(&Default::default()));
    gpu.queue().submit([encoder.finish()]);
    gpu.finish().unwrap();
}

#[test]
fn scan_matches_the_cpu() {
    at_every_length(|primitives, random, len| {
        let gpu = &primitives.gpu;
        let input: Vec<u32> = (0..len).map(|_| random.u32(..)).collect();
        let (values, total) = (upload(gpu, &input, len), upload(gpu, &[], 2));
        run(gpu, &primitives.scan(&values, len, Word::new(&total, 1)).unwrap());

        let mut sum = 0u32;
        let expected: Vec<_> = (input.iter())
            .map(|&value| {
                let before = sum;
                sum = sum.wrapping_add(value);
                before
            })
            .collect();
        assert_contents(gpu, &values, &expected, len);
        assert_contents(gpu, &total, &[POISON, sum], 2);
    });
}

#[test]
#[ignore = "slow"]
fn compaction_matches_the_cpu() {
    at_every_length(|primitives, random, len| {
        let gpu = &primitives.gpu;
        let input: Vec<u32> = (0..len).map(|_| random.u32(..3) * 7).collect();
        let except = |left_out| (0..len).map(|i| (input[i as usize], i)).filter(move |pair| pair.0 != left_out).unzip();
        let source = upload(gpu, &input, len);
        let [listed, keys, indices] = [(); 3].map(|()| upload(gpu, &[], len));
        let counts = upload(gpu, &[], 2);
        run(gpu, &primitives.compact_flags(&source, len, &listed, Word::new(&counts, 0)).unwrap());
        let kept = Pairs::new(&keys, &indices);
        run(gpu, &primitives.compact_keys(&source, len, 7, kept, Word::new(&counts, 1)).unwrap());

        let [(_, flagged), (valid_keys, valid_indices)]: [(Vec<_>, Vec<_>); 2] = [except(0), except(7)];
        assert_contents(gpu, &listed, &flagged, len);
        assert_contents(gpu, &keys, &valid_keys, len);
        assert_contents(gpu, &indices, &valid_indices, len);
        assert_contents(gpu, &counts, &[flagged.len() as u32, valid_keys.len() as u32], 2);
    });
}

#[test]
fn compaction_counts_past_a_full_output() {
    for primitives in SETUPS.iter() {
        let gpu = &primitives.gpu;
        let (flags, indices, count) = (upload(gpu, &[1; 5000], 5000), upload(gpu, &[], 3), upload(gpu, &[], 1));
        run(gpu, &primitives.compact_flags(&flags, 5000, &indices, Word::new(&count, 0)).unwrap());
        assert_eq!(download(gpu, &indices), [0, 1, 2, 3]);
        assert_contents(gpu, &count, &[5000], 1);
    }
}

#[test]
fn sort_matches_the_cpu_and_is_stable() {
    at_every_length(|primitives, random, len| {
        let gpu = &primitives.gpu;
        // A third of the keys repeat, and the largest key is among them.
        let repeated = [0, u32::MAX, 0x00ff_ff00, 0x8000_0001];
        let input: Vec<u32> = (0..len).map(|_| *repeated.get(random.usize(..12)).unwrap_or(&random.u32(..))).collect();
        let mut order: Vec<u32> = (0..len).collect();
        let (keys, values) = (upload(gpu, &input, len), upload(gpu, &order, len));
        let [spare_keys, spare_values] = [(); 2].map(|()| upload(gpu, &[], len));
        let (pairs, scratch) = (Pairs::new(&keys, &values), Pairs::new(&spare_keys, &spare_values));
        run(gpu, &primitives.sort(pairs, scratch, Length::Fixed(len)).unwrap());

        order.sort_by_key(|&index| input[index as usize]);
        assert_contents(gpu, &values, &order, len);
        assert_contents(gpu, &keys, &order.iter().map(|&index| input[index as usize]).collect::<Vec<_>>(), len);
    });
}

#[test]
fn one_sort_job_follows_a_length_on_the_gpu() {
    const CAPACITY: u32 = 80_000;
    for primitives in SETUPS.iter() {
        let gpu = &primitives.gpu;
        let [keys, values, spare_keys, spare_values] = [(); 4].map(|()| gpu.storage("test", 4 * u64::from(CAPACITY)));
        let lengths = upload(gpu, &[], 3);
        let (pairs, scratch) = (Pairs::new(&keys, &values), Pairs::new(&spare_keys, &spare_values));
        let job = primitives.sort(pairs, scratch, Length::OnGpu(Word::new(&lengths, 2))).unwrap();
        for len in [70_000, 0, 5, u32::MAX, 3000] {
            let mut expected: Vec<u32> = (0..CAPACITY).map(|index| index.wrapping_mul(0x9e37_79b9)).collect();
            gpu.queue().write_buffer(&keys, 0, bytemuck::cast_slice(&expected));
            gpu.queue().write_buffer(&lengths, 8, bytemuck::bytes_of(&len));
            run(gpu, &job);
            expected[..len.min(CAPACITY) as usize].sort_unstable();
            assert!(download(gpu, &keys) == expected, "length {len}");
        }
    }
}

#[test]
fn invalid_buffers_are_rejected() {
    let (primitives, gpu) = (&SETUPS[0], &SETUPS[0].gpu);
    let (values, total) = (gpu.storage("test", 32), gpu.storage("test", 16));
    let error = |values, len, total| primitives.scan(values, len, total).unwrap_err().to_string();
    let ragged = gpu.buffer("test", 20, wgpu::BufferUsages::STORAGE);
    let uniform = gpu.uniform("test", &[0u32; 4]);
    assert!(error(&values, 9, Word::new(&total, 0)).contains("holds 8 elements, not 9"));
    assert!(error(&values, 8, Word::new(&total, 4)).contains("total buffer holds 4"));
    assert!(error(&values, 4, Word::new(&values, 7)).contains("separate buffers"));
    assert!(error(&ragged, 5, Word::new(&total, 0)).contains("multiple of 16"));
    assert!(error(&uniform, 4, Word::new(&total, 0)).contains("STORAGE"));
}

#[test]
fn a_portable_device_refuses_the_subgroup_tier() {
    let gpu = Gpu::new(&GpuOptions { portable: true, ..GpuOptions::default() }).unwrap();
    assert_eq!(Tier::best(&gpu), Tier::Workgroup);
    assert!(Primitives::new(&gpu, Tier::Subgroup).is_err());
}
