//! A streamed SOG with several levels, for the tests of what reads one.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::samples::{Sample, Samples};
use super::sog::Sog;

/// The splats of each region, from the finest level.
pub(crate) const REGION_LENS: [usize; 3] = [2400, 1200, 300];
pub(crate) const ENVIRONMENT_LEN: usize = 5;

/// Two regions, at x from −8 to 0 and from 0 to 8, and an environment. The finest level has a chunk for each region, in
/// `0_0` and `0_1`. The others have one, in `1_0` and `2_0`.
pub(crate) fn files() -> BTreeMap<String, Vec<u8>> {
    let region = |level: usize, side: usize| {
        let place = |splat: Sample| {
            let [x, y, z] = splat.position;
            let position = [x.abs() - 8.0 * (1 - side) as f32, y / 2.0, z / 16.0];
            Sample { position, log_scale: splat.log_scale.map(|it| it / 6.0 - 2.0), ..splat }
        };
        Vec::from_iter(Samples::new(1, REGION_LENS[level], (2 * level + side) as u64).splats.into_iter().map(place))
    };
    let both = |level| [region(level, 0), region(level, 1)].concat();
    let sky = Samples::new(1, ENVIRONMENT_LEN, 9).splats;
    let chunks = [("2_0", both(2)), ("0_0", region(0, 0)), ("1_0", both(1)), ("0_1", region(0, 1)), ("sky", sky)];
    let leaf = |side: usize| {
        let run = |level: usize, file: usize, before: usize| json!({"file": file, "offset": before * REGION_LENS[level], "count": REGION_LENS[level]});
        let x = 8.0 * side as f32;
        json!({
            "bound": {"min": [x - 8.2, -4.2, -0.7], "max": [x + 0.2, 4.2, 0.7]},
            "lods": {"0": run(0, 1 + 2 * side, 0), "1": run(1, 2, side), "2": run(2, 0, side)},
        })
    };
    let index = json!({
        "filenames": Vec::from_iter(chunks[..4].iter().map(|(name, _)| format!("{name}/meta.json"))),
        "environment": "sky/meta.json",
        "tree": {"bound": {"min": [-9, -9, -9], "max": [9, 9, 9]}, "children": [leaf(0), leaf(1)]},
    });
    let mut files = BTreeMap::from([("lod-meta.json".into(), index.to_string().into_bytes())]);
    for (folder, splats) in chunks {
        let sog = Sog::of(&Samples { sh_degree: 1, splats }, 2);
        files.extend(sog.files().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
    }
    files
}

pub(crate) fn write(folder: &Path) {
    for (name, bytes) in files() {
        std::fs::create_dir_all(crate::io::folder_of(&folder.join(&name))).unwrap();
        std::fs::write(folder.join(name), bytes).unwrap();
    }
}
