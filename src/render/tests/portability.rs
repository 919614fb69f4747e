//! Every shader that the program can call for, whether or not another test draws with it.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::scenes::*;
use super::*;
use crate::gpu::{Shader, assert_portable, compilers};
use crate::parallel::Tier;
use crate::render::pipeline::kernels::Common;
use crate::render::pipeline::variant::{Output, Variant};
use crate::{Footprint, Heatmap};

fn every_variant() -> Vec<Variant> {
    let mut variants = Vec::new();
    let orders = (2..=Order::MAX_QUEUE).map(Order::Queue).chain([Order::Global, Order::Exact]);
    let (splat, ray) = (|| jumble(1, 0), Some(Footprint::Ray));
    for (scene, footprint) in [(splat(), None), (splat(), ray), (flattened(&splat()), None), (shards(1), None)] {
        let cameras = Vec::from_iter(every_lens().into_iter().chain([orthographic()]));
        for (camera, order) in cameras.iter().flat_map(|camera| orders.clone().map(move |order| (camera, order))) {
            for &view in View::ALL {
                let options =
                    Options { footprint, view, ..in_order(order) }.resolve(camera, scene.properties()).unwrap();
                let variant = Variant::new(camera, &options);
                variants.extend([variant, variant.probing(Output::Costs), variant.probing(Output::Samples)]);
                variants.extend((order == Order::Global).then(|| variant.probing(Output::Visible)));
            }
        }
    }
    let mut seen = HashSet::new();
    variants.retain(|&variant| seen.insert(variant));
    variants
}

/// A few of the variants, among which every two choices still meet.
fn variants_for_every_pair() -> Vec<Variant> {
    let (all, mut covered, mut chosen) = (every_variant(), HashSet::new(), Vec::new());
    for least_new in [3, 2, 1] {
        for &variant in &all {
            if variant.pairs().iter().filter(|pair| !covered.contains(*pair)).count() >= least_new {
                covered.extend(variant.pairs());
                chosen.push(variant);
            }
        }
    }
    chosen
}

/// Those that no option changes. A constant that only sizes a loop has any valid value.
fn fixed_shaders(tier: Tier) -> Vec<Shader> {
    let baseline = |name| Shader::new(name).constant("WORKGROUP", 256).constant("ROW_THREADS", 1 << 20);
    let mut shaders = vec![
        baseline("baseline/copy"),
        baseline("baseline/log_step_scan"),
        Shader::new("stage/blit"),
        Shader::new("stage/end_pass"),
        Shader::new("stage/measure").constant("BLOCK_SIDE", 64).constant("BIN_SHIFT", Heatmap::BIN_SHIFT),
        Shader::new("stage/resolve").constant("WORKGROUP_SIDE", 16),
        tier.shader("parallel/test_scan"),
        tier.voting_shader("parallel/test_vote"),
    ];
    Common::new(tier, |shader| shaders.push(shader));
    let compact = |with_keys: bool| tier.shader("parallel/compact").constant("WITH_KEYS", with_keys);
    for prefix in [tier.shader("parallel/scan"), compact(false), compact(true)] {
        shaders.extend(["reduce", "sweep"].map(|step| prefix.clone().running(step)));
    }
    shaders.extend(["count", "scatter"].map(|step| tier.shader("parallel/sort").running(step)));
    shaders
}

fn shaders_of(variants: &[Variant]) -> Vec<Shader> {
    let mut shaders = HashSet::new();
    for tier in [Tier::Workgroup, Tier::Subgroup] {
        shaders.extend(fixed_shaders(tier));
        for variant in variants {
            let geometry = variant.geometry;
            shaders.extend(geometry.bends_rays().then(|| geometry.survey_shader(tier)));
            shaders.extend([
                variant.project_shader(tier),
                variant.count_tiles_shader(),
                variant.rasterize_shader(tier),
            ]);
        }
    }
    Vec::from_iter(shaders)
}

fn every_shader() -> Vec<Shader> {
    let shaders = shaders_of(&every_variant());
    // Sixteen primitives under lenses, ten sortings and four outputs, in two tiers.
    assert!(shaders.len() > 16 * 10 * 4 * 2);
    shaders
}

#[track_caller]
fn assert_none(errors: Vec<String>) {
    let distinct = Vec::from_iter(BTreeSet::from_iter(errors.iter().map(String::as_str)));
    assert!(errors.is_empty(), "{} errors:\n{}", errors.len(), distinct.join("\n"));
}

#[test]
fn every_file_is_part_of_a_shader_that_is_checked() {
    assert_eq!(Shader::files_outside(&shaders_of(&variants_for_every_pair())), [""; 0]);
}

#[test]
#[ignore = "slow"]
fn every_shader_keeps_to_the_default_limits_and_has_nothing_that_metal_is_known_to_refuse() {
    let shaders = every_shader();
    assert_none(
        shaders.par_iter().inspect(|shader| assert_portable(shader)).flat_map(compilers::metal_errors).collect(),
    );
}

#[test]
#[ignore = "./dev test-shaders runs it"]
fn tint_accepts_every_shader() {
    assert_none(compilers::tint_errors(&every_shader()));
}

#[test]
#[ignore = "./dev test-shaders runs it"]
fn dxc_accepts_every_pair_of_choices() {
    assert_none(compilers::dxc_errors(&shaders_of(&variants_for_every_pair())));
}

#[test]
#[ignore = "./dev test-shaders --all runs it"]
fn dxc_accepts_every_shader() {
    assert_none(compilers::dxc_errors(&every_shader()));
}
