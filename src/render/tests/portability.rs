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
    for (scene, footprint) in [(jumble(1, 0), None), (jumble(1, 0), Some(Footprint::Ray)), (shards(1), None)] {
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

#[test]
fn every_variant_translates_to_metal_and_hlsl_and_keeps_to_the_default_limits() {
    let mut shaders = HashSet::from([Shader::new("stage/blit")]);
    for (variant, tier) in every_variant().into_iter().flat_map(|it| [(it, Tier::Workgroup), (it, Tier::Subgroup)]) {
        let geometry = variant.geometry;
        let binning = [geometry.bin_columns_shader(tier), bin_shader(tier, "stage/bin_rows")];
        shaders.extend(binning.map(|shader| shader.constant("BINS", MAX_BAND_SIDE)));
        shaders.extend(geometry.needs_survey().then(|| geometry.survey_shader(tier)));
        shaders.extend([geometry.cull_shader(), variant.project_shader(), variant.rasterize_shader(tier)]);
    }
    // Eleven primitives under lenses, ten sortings and four outputs, in two tiers.
    assert!(shaders.len() > 11 * 10 * 4 * 2);
    shaders.par_iter().for_each(assert_portable);
}
