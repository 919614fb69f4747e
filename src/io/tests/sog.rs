use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{Cursor, Write};

use glam::{DVec3, Vec3, Vec4};
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::{Folder, assert_refused, assert_survives_damage, open, open_bytes, sh_of};

/// Four splats in images of 3×2, whose z tells one SOG from another.
pub(super) struct Sog {
    meta: Value,
    images: Vec<(&'static str, Vec<u8>)>,
}

fn webp(width: u32, height: u32, pixel: impl Fn(u32) -> [u32; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = RgbaImage::from_fn(width, height, |x, y| pixel(y * width + x).map(|value| value as u8).into());
    image.write_to(&mut bytes, ImageFormat::WebP).unwrap();
    bytes.into_inner()
}

impl Sog {
    pub(super) fn new(z: f64, with_palette: bool) -> Self {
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

    fn with(mut self, key: &str, value: Value) -> Self {
        *self.meta.pointer_mut(key).unwrap() = value;
        self
    }

    fn files(&self) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
        self.images.iter().cloned().chain([("meta.json", self.meta.to_string().into_bytes())])
    }

    pub(super) fn bundle(&self) -> Vec<u8> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in self.files() {
            archive.start_file(name, SimpleFileOptions::default()).unwrap();
            archive.write_all(&bytes).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }

    fn unbundle(&self, folder: &Folder, within: &str) {
        for (name, bytes) in self.files() {
            folder.write(&format!("{within}/{name}"), bytes);
        }
    }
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
        ("/shN/files/1", json!("u.webp"), "palette entry 9984"),
    ] {
        assert_refused(open_bytes(Sog::new(0.0, true).with(key, value).bundle()), cause);
    }
}

#[test]
fn damage_causes_no_panic() {
    assert_survives_damage(&Sog::new(0.0, true).bundle());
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
            refused => assert_refused(refused, ""),
        }
        folder.write(name, image);
    }
}
