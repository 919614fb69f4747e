//! The file that keeps a scene's transform until the scene is saved.

use std::path::Path;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::{json, save, with_path};
use crate::Result;
use crate::scene::Similarity;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    #[serde(flatten)]
    transform: Similarity,
}

pub(crate) fn read_transform(file: &Path) -> Result<Similarity> {
    with_path(file, || {
        let Saved { version, transform } = json::parse(&json::read(file)?, "a transform")?;
        ensure!(
            version == VERSION,
            "this transform has version {version}, and this splatscope reads version {VERSION}"
        );
        Ok(transform)
    })
}

pub(crate) fn save_transform(file: &Path, transform: Similarity) -> Result<()> {
    save(file, |out| Ok(serde_json::to_writer(out, &Saved { version: VERSION, transform })?))
}

#[test]
fn version_1_keeps_its_meaning() {
    let folder = tempfile::tempdir().unwrap();
    let (file, text) =
        (folder.path().join("a"), r#"{"version":1,"scale":2.0,"rotate":[90.0,0.0,0.5],"translate":[1.0,2.0,3.0]}"#);
    let transform = Similarity { scale: 2.0, rotate: [90.0, 0.0, 0.5].into(), translate: [1.0, 2.0, 3.0].into() };
    save_transform(&file, transform).unwrap();
    assert_eq!((std::fs::read_to_string(&file).unwrap().as_str(), read_transform(&file).unwrap()), (text, transform));
}
