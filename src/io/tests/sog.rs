use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;

use glam::{DVec3, Vec3, Vec4};
use image::{ImageFormat, RgbaImage};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::samples::{HALF_STEP, Sample, Samples, Tolerance, byte, seeded, smallest_three, step};
use super::{
    Folder, assert_refused, assert_survives_damage, assert_survives_damage_in, assert_warned, open, open_bytes, sh_of,
};
use crate::io::{LoadOptions, Progress, load_with};

pub(super) struct Sog {
    pub(super) meta: Value,
    images: Vec<(&'static str, Vec<u8>)>,
}

fn webp(width: u32, height: u32, pixel: impl Fn(u32) -> [u32; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = RgbaImage::from_fn(width, height, |x, y| pixel(y * width + x).map(|value| value as u8).into());
    image.write_to(&mut bytes, ImageFormat::WebP).unwrap();
    bytes.into_inner()
}

impl Sog {
    /// Four splats in images of 3×2, whose z tells one SOG from another.
    fn new(z: f64, with_palette: bool) -> Self {
        let codebook = |step: i32| (0..256).map(|byte| byte * step).collect::<Vec<_>>();
        let mut meta = json!({
            "version": 2,
            "count": 4,
            "means": {"mins": [-2, 0, z.ln_1p()], "maxs": [2, 6.5535, z.ln_1p()], "files": ["l.webp", "u.webp"]},
            "scales": {"codebook": codebook(-1), "files": ["s.webp"]},
            "quats": {"files": ["q.webp"]},
            "sh0": {"codebook": codebook(1), "files": ["c.webp"]},
        });
        if with_palette {
            meta["shN"] = json!({"count": 320, "bands": 1, "codebook": codebook(2), "files": ["p.webp", "n.webp"]});
        }
        let images = vec![
            ("l.webp", webp(3, 2, |_| [0, 16, 0, 255])),
            ("u.webp", webp(3, 2, |_| [0, 39, 0, 255])),
            ("s.webp", webp(3, 2, |_| [0, 1, 2, 255])),
            ("q.webp", webp(3, 2, |splat| [153, 102, 204, 252 + splat % 4])),
            ("c.webp", webp(3, 2, |splat| [1, 0, 2, 51 * splat])),
            ("p.webp", webp(192, 5, |pixel| [pixel % 192, pixel / 192, 7, 255])),
            ("n.webp", webp(3, 2, |splat| [splat, 1, 0, 255])),
        ];
        Self { meta, images }
    }

    /// Each splat has a palette entry of its own.
    pub(super) fn of(samples: &Samples, version: u32) -> Self {
        let (splats, coefficients) = (&samples.splats, samples.sh_len() as u32 / 3);
        let count = splats.len() as u32;
        let field = |files: &[&str], [min, max]: [f32; 2]| match version {
            1 => json!({"files": files, "mins": [min, min, min, -4], "maxs": [max, max, max, 4]}),
            _ => {
                let codebook: Vec<_> = (0..256).map(|byte| min + (max - min) * byte as f32 / 255.0).collect();
                json!({"files": files, "codebook": codebook})
            }
        };
        let mut meta = json!({
            "means": {"mins": [-3, -3, -3], "maxs": [3, 3, 3], "files": ["l.webp", "u.webp"]},
            "scales": field(&["s.webp"], [-6.0, 0.0]),
            "quats": {"files": ["q.webp"]},
            "sh0": field(&["c.webp"], [-2.0, 2.0]),
        });
        let sample = |index: u32| &splats[index as usize % splats.len()];
        let image = |pixel: &dyn Fn(&Sample) -> [u32; 4]| webp(7, count.div_ceil(7), |index| pixel(sample(index)));
        let rgb = |values: [f32; 3], min, max, alpha: u32| {
            let [r, g, b] = values.map(|value| byte(value, min, max).into());
            [r, g, b, alpha]
        };
        let position = |splat: &Sample, shift: u32| {
            let [x, y, z] = splat.position.map(|x| step(x.abs().ln_1p().copysign(x), -3.0, 3.0, 65535) >> shift);
            [x, y, z, 255]
        };
        let rotation = |splat: &Sample| {
            let (largest, others) = smallest_three(splat.wxyz);
            let (w, axis) = (splat.wxyz[0], Vec3::from_slice(&splat.wxyz[1..]).normalize());
            let vec = axis * w.signum() * w.abs().acos() / std::f32::consts::FRAC_PI_2;
            if version < 3 { rgb(others, -1.0, 1.0, 252 + largest) } else { rgb(vec.into(), -128.0 / 127.0, 1.0, 0) }
        };
        let alpha = |splat: &Sample| match version {
            1 => byte(splat.logit(), -4.0, 4.0).into(),
            2 => byte(splat.opacity, 0.0, 1.0).into(),
            _ => step(splat.opacity.sqrt(), 0.0, 1.0, 204),
        };
        let mut images = vec![
            ("l.webp", image(&|splat| position(splat, 0))),
            ("u.webp", image(&|splat| position(splat, 8))),
            ("s.webp", image(&|splat| rgb(splat.log_scale, -6.0, 0.0, 255))),
            ("q.webp", image(&rotation)),
            ("c.webp", image(&|splat| rgb(splat.dc(), -2.0, 2.0, alpha(splat)))),
        ];
        if coefficients > 0 {
            let entry = |pixel: u32| sample(pixel / coefficients).sh.as_chunks().0[(pixel % coefficients) as usize];
            images.extend([
                ("p.webp", webp(64 * coefficients, count.div_ceil(64), |pixel| rgb(entry(pixel), -1.0, 1.0, 255))),
                ("n.webp", webp(7, count.div_ceil(7), |label| [label, label >> 8, 0, 255])),
            ]);
            meta["shN"] = field(&["p.webp", "n.webp"], [-1.0, 1.0]);
            match version {
                1 => (meta["shN"]["mins"], meta["shN"]["maxs"]) = (json!(-1), json!(1)),
                _ => meta["shN"]["bands"] = samples.sh_degree.into(),
            }
        }
        match version {
            1 => meta["means"]["shape"] = json!([count, 3]),
            _ => (meta["version"], meta["count"]) = (version.into(), count.into()),
        }
        Self { meta, images }
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        *self.meta.pointer_mut(key).unwrap() = value;
        self
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
        self.images.iter().cloned().chain([("meta.json", self.meta.to_string().into_bytes())])
    }

    pub(super) fn bundle(&self) -> Vec<u8> {
        super::zip(self.files())
    }

    fn unbundle(&self, folder: &Folder, within: &str) {
        for (name, bytes) in self.files() {
            folder.write(&format!("{within}/{name}"), bytes);
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splats_round_trip_in_every_version(samples in Samples::up_to(4), version in 1..=3u32) {
        let version = if samples.sh_degree == 4 { 3 } else { version };
        let loaded = open_bytes(Sog::of(&samples, version).bundle()).unwrap();
        let within = Tolerance {
            position: 9.0 * 3.0 / 65535.0,
            log_scale: 6.0 * HALF_STEP,
            rotation: 0.011,
            opacity: [2.0 * HALF_STEP, HALF_STEP, 1.0 / 204.0][version as usize - 1],
            color: 4.0 * 0.2821 * HALF_STEP,
            sh: 2.0 * HALF_STEP,
        };
        samples.assert_loaded(&loaded, within);
        assert_eq!(loaded.format, format!("SOG {version}"));
    }
}

#[test]
fn a_merged_splat_is_drawn_opaque_and_a_2d_one_flat() {
    let mut sog = Sog::new(0.0, false).with("/version", 3.into());
    (sog.images[4].1, sog.meta["model"]) = (webp(3, 2, |_| [0, 0, 0, 255]), "2dgs".into());
    let loaded = open_bytes(sog.bundle()).unwrap();
    assert_eq!((loaded.scene.splats()[0].opacity, loaded.scene.splats()[0].scale.z), (1.0, 0.0));
    assert!(loaded.scene.flat);
    assert_warned(&loaded.warnings, "4 of 4 splats have an opacity above 1");
}

#[test]
fn an_unknown_model_or_a_bad_label_drops_no_splat() {
    let (whole, mut sog) = (open_bytes(Sog::new(0.0, true).bundle()).unwrap(), Sog::new(0.0, true));
    sog.meta["model"] = "next year's".into();
    sog.images[6].1 = webp(3, 2, |splat| [splat, if splat == 2 { 99 } else { 1 }, 0, 255]);
    let loaded = open_bytes(sog.bundle()).unwrap();
    assert_eq!(loaded.scene.splats(), whole.scene.splats());
    assert_eq!((sh_of(&loaded, 1), sh_of(&loaded, 2)), (sh_of(&whole, 1), vec![0.0; 9]));
    assert_warned(&loaded.warnings, "is unknown");
    assert_warned(&loaded.warnings, "1 of 4 splats name a missing SH palette entry");
}

#[test]
fn a_level_can_be_chosen_only_where_there_is_one() {
    let folder = Folder::new();
    Sog::new(1.0, false).unbundle(&folder, "fine");
    let coarse = folder.write("coarse.sog", Sog::new(2.0, false).bundle());
    let tree = json!({"lods": {"0": {"file": 0}, "1": {"file": 1}}});
    let mut index = json!({"filenames": ["fine/meta.json", "coarse.sog"], "environment": null, "tree": tree});
    let path = folder.write("lod-meta.json", index.to_string());
    let at = |path, level| load_with(path, &LoadOptions { level, cameras: None }, &Progress::default());
    for (asked, level, z) in [(None, 0, 1.0), (Some(0), 0, 1.0), (Some(1), 1, 2.0)] {
        let loaded = at(&path, asked).unwrap();
        assert_eq!((loaded.level, loaded.levels, loaded.scene.splats()[3].position.z.round()), (level, 2, z));
    }
    assert_refused(at(&path, Some(2)), "no level 2; choose from 0, 1");
    assert!(at(&coarse, Some(1)).unwrap_err().to_string().contains("no level 1"));

    assert_survives_damage_in(&folder, index.to_string().as_bytes());
    index["version"] = 2.into();
    assert_refused(open(&folder.write("lod-meta.json", index.to_string())), "streamed SOG version 2");
    let deep = format!("{{\"filenames\": [], \"tree\": {}{{}}{}}}", "{\"children\": [".repeat(9999), "]}".repeat(9999));
    assert_refused(open(&folder.write("lod-meta.json", deep)), "nested");
}

#[test]
fn fields_are_dequantised() {
    let loaded = open_bytes(Sog::new(5.0, true).bundle()).unwrap();
    let splats = loaded.scene.splats();
    // y is step 16 + 256·39 = 10,000 of 65,535, whose logarithm is 1.
    assert!(splats[0].position.abs_diff_eq(DVec3::new(-6.389_056, 1.718_282, 5.0), 1e-6));
    assert!(splats[0].scale.abs_diff_eq(Vec3::new(1.0, 0.367_879, 0.135_335), 1e-6));
    // The colour of a wholly transparent pixel must survive decoding.
    assert!(splats[0].color.abs_diff_eq(Vec3::new(0.782_095, 0.5, 1.064_19), 1e-6));
    assert_eq!(splats.iter().map(|splat| splat.opacity).collect::<Vec<_>>(), [0.0, 0.2, 0.4, 0.6]);

    let ([a, b, c], big) = ([0.2, -0.2, 0.6].map(|value| value * FRAC_1_SQRT_2), 0.78_f32.sqrt());
    for (splat, [w, x, y, z]) in splats.iter().zip([[big, a, b, c], [a, big, b, c], [a, b, big, c], [a, b, c, big]]) {
        assert!(Vec4::from(splat.rotation).abs_diff_eq(Vec4::new(x, y, z, w), 1e-6));
    }
    // Label 257 is the second entry of row 4.
    assert_eq!(sh_of(&loaded, 1), [6.0, 8.0, 14.0, 8.0, 8.0, 14.0, 10.0, 8.0, 14.0]);
}

#[test]
fn a_folder_equals_its_bundle_and_gives_the_scene_its_name() {
    let (folder, mut sog) = (Folder::new(), Sog::new(5.0, true).with("/scales/codebook/0", Value::Null));
    sog.meta["model"] = "antialiased".into();
    sog.unbundle(&folder, "vase");
    let loaded = open(&folder.path().join("vase")).unwrap();
    assert_eq!(loaded.scene.splats(), open_bytes(sog.bundle()).unwrap().scene.splats());
    assert_eq!((loaded.name.as_str(), loaded.format.as_str(), loaded.scene.antialiased), ("vase", "SOG 2", true));
    // −1 + (−1 + 255)/255
    assert!((loaded.scene.splats()[0].scale.x.ln() + 1.0 / 255.0).abs() < 1e-6);
}

#[test]
fn a_streamed_scene_is_its_finest_chunks_in_listed_order_and_then_its_environment() {
    let folder = Folder::new();
    for (name, z, with_palette) in [("b", 1.0, false), ("a", 2.0, true), ("sky", 3.0, false)] {
        Sog::new(z, with_palette).unbundle(&folder, name);
    }
    let leaf = |file: usize| json!({"lods": {"0": {"file": file}, "1": {"file": 1}}});
    let index = json!({
        "filenames": ["b/meta.json", "coarse/meta.json", "a/meta.json"],
        "environment": "sky/meta.json",
        "tree": {"children": [leaf(2), {"children": [leaf(0), leaf(2)]}]},
    });
    folder.write("lod-meta.json", index.to_string());
    let loaded = open(folder.path()).unwrap();
    let depths: Vec<_> = loaded.scene.splats().iter().map(|splat| splat.position.z.round() as u32).collect();
    assert_eq!(depths, [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]);
    assert_eq!((sh_of(&loaded, 0), sh_of(&loaded, 5)[0]), (vec![0.0; 9], 6.0));

    std::fs::remove_file(folder.path().join("a/q.webp")).unwrap();
    assert_refused(open(folder.path()), "q.webp: the file is missing");
    std::fs::remove_file(folder.path().join("a/meta.json")).unwrap();
    assert_refused(open(folder.path()), "a/meta.json: the file is missing");
}

#[test]
fn a_name_cannot_lead_out_of_the_scenes_folder() {
    let folder = Folder::new();
    let outside = folder.write("q.webp", &Sog::new(0.0, false).images[3].1);
    let open_with = |name: &str| {
        Sog::new(0.0, false).with("/quats/files/0", name.into()).unbundle(&folder, "scene");
        open(&folder.path().join("scene"))
    };
    assert_eq!(open_with("./q.webp").unwrap().scene.splats().len(), 4);
    assert_refused(open_with("../q.webp"), "outside");
    assert_refused(open_with(outside.to_str().unwrap()), "outside");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path().join("scene/link.webp")).unwrap();
        assert_refused(open_with("link.webp"), "outside");
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    for (key, value, cause) in [
        ("/version", json!(4), "version 4"),
        ("/version", Value::Null, "mins and maxs"),
        ("/count", json!(4_000_000_000_u32), "over the limit"),
        ("/count", json!(7), "too short"),
        ("/quats/files/0", json!("gone.webp"), "gone.webp: the file is missing"),
        ("/quats/files/0", json!("meta.json"), "neither WebP nor PNG"),
        ("/sh0/codebook", json!([1, 2]), "256 numbers"),
        ("/shN/bands", json!(2), "2 bands need 512"),
        ("/shN/bands", json!(9), "1 to 3 bands"),
    ] {
        assert_refused(open_bytes(Sog::new(0.0, true).with(key, value).bundle()), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_damage(&Sog::new(0.0, true).bundle());
    let (folder, sog) = (Folder::new(), Sog::of(&Samples::new(1, 3, 1), 1));
    sog.unbundle(&folder, ".");
    assert_survives_damage_in(&folder, sog.meta.to_string().as_bytes());
}

/// An archive's checksums keep damage from the image decoder, which a folder does not.
#[test]
fn damaged_images_cause_no_panic() {
    let (folder, sog, mut random) = (Folder::new(), Sog::new(0.0, true), fastrand::Rng::with_seed(7));
    sog.unbundle(&folder, ".");
    for (name, image) in sog.images.iter().cycle().take(280) {
        let mut bytes = image.clone();
        bytes[random.usize(..image.len())] = random.u8(..);
        folder.write(name, bytes);
        match open(folder.path()) {
            Ok(loaded) => assert_eq!(loaded.scene.splats().len() + loaded.scene.dropped(), 4),
            error => assert_refused(error, ""),
        }
        folder.write(name, image);
    }
}
