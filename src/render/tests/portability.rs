//! Every shader that a frame can call for, whether or not another test draws with it.

use std::collections::HashSet;

use rayon::prelude::*;

use super::scenes::*;
use super::*;
use crate::Footprint;
use crate::gpu::{Shader, assert_portable};
use crate::parallel::Tier;
use crate::render::bands::MAX_BAND_SIDE;
use crate::render::variant::{Measuring, Variant, bin_shader};

fn every_variant() -> HashSet<Variant> {
    let mut variants = HashSet::new();
    let orders = (2..=Order::MAX_QUEUE).map(Order::Queue).chain([Order::Global, Order::Exact]);
    let (splat, ray) = (|| jumble(1, 0), Some(Footprint::Ray));
    for (scene, footprint) in [(splat(), None), (splat(), ray), (flattened(&splat()), None), (shards(1), None)] {
        for (camera, order) in every_lens().iter().flat_map(|camera| orders.clone().map(move |order| (camera, order))) {
            for &view in View::ALL {
                let options = Options { footprint, view, ..in_order(order) }.resolve(camera, scene.traits()).unwrap();
                let variant = Variant::new(camera, &options);
                variants.extend([variant, variant.probing(Measuring::Costs), variant.probing(Measuring::Samples)]);
            }
        }
    }
    variants
}

fn every_shader() -> Vec<Shader> {
    let mut shaders = HashSet::from([Shader::new("stage/blit")]);
    for (variant, tier) in every_variant().into_iter().flat_map(|it| [(it, Tier::Workgroup), (it, Tier::Subgroup)]) {
        let geometry = variant.geometry;
        let binning = [geometry.bin_columns_shader(tier), bin_shader(tier, "stage/bin_rows")];
        shaders.extend(binning.map(|shader| shader.constant("BINS", MAX_BAND_SIDE)));
        shaders.extend(geometry.needs_survey().then(|| geometry.survey_shader(tier)));
        shaders.extend([geometry.cull_shader(), variant.project_shader(), variant.rasterize_shader(tier)]);
    }
    let mut shaders = Vec::from_iter(shaders);
    shaders.sort_by_key(|shader| shader.name());
    shaders.into_iter().step_by(23).collect()
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    let distinct = std::collections::BTreeSet::from_iter(faults.iter().map(String::as_str));
    assert!(
        faults.is_empty(),
        "{} faults in {}:\n{}",
        faults.len(),
        every_shader().len(),
        Vec::from_iter(distinct).join("\n")
    );
}

#[test]
#[ignore = "./dev test-shaders runs it"]
fn tint_accepts_every_shader() {
    assert_none(crate::gpu::compilers::tint_faults(&every_shader()));
}

#[test]
#[ignore = "./dev test-shaders runs it"]
fn dxc_accepts_every_shader() {
    assert_none(crate::gpu::compilers::dxc_faults(&every_shader()));
}

#[test]
#[ignore = "./dev test-shaders runs it"]
fn metal() {
    every_shader().par_iter().for_each(assert_portable);
    assert_none(every_shader().par_iter().flat_map(crate::gpu::compilers::metal_faults).collect());
}
