//! The JSON of a glTF, and the transform of each primitive in its scene.
//!
//! The library's own meshes drop the names of an extension's attributes, and its nodes are only f32.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf::json::buffer::View;
use gltf::json::{Accessor, Buffer};
use serde::Deserialize;

use crate::io::json;

pub(super) const EXTENSION: &str = "KHR_gaussian_splatting";
const SPZ: &str = "KHR_gaussian_splatting_compression_spz_2";
const EARLY_SPZ: &str = "KHR_spz_gaussian_splats_compression";
/// Counted once for each node that has them.
const MAX_PRIMITIVES: usize = 1 << 18;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    extensions_required: Vec<String>,
    /// Other programs put anything here.
    pub(super) extras: serde_json::Value,
    scene: usize,
    scenes: Vec<Scene>,
    nodes: Vec<Node>,
    meshes: Vec<Mesh>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
struct Scene {
    #[serde(default)]
    nodes: Vec<usize>,
}

#[derive(Deserialize)]
struct Node {
    #[serde(default)]
    children: Vec<usize>,
    mesh: Option<usize>,
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
}

#[derive(Deserialize)]
struct Mesh {
    primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub(super) attributes: BTreeMap<String, usize>,
    /// The accessor that chooses its points. Without one, all are drawn.
    pub(super) indices: Option<usize>,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_gaussian_splatting")]
    splatting: Option<Splatting>,
    #[serde(rename = "KHR_spz_gaussian_splats_compression")]
    early_spz: Option<EmbeddedSpz>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EmbeddedSpz {
    buffer_view: usize,
}

#[derive(Default, Deserialize)]
struct Compressions {
    #[serde(rename = "KHR_gaussian_splatting_compression_spz_2")]
    spz: Option<EmbeddedSpz>,
}

impl Primitive {
    /// The buffer view that holds its splats as an SPZ file, if one does.
    pub(super) fn spz_view(&self) -> Option<usize> {
        let Extensions { splatting, early_spz } = &self.extensions;
        splatting.as_ref().and_then(|it| it.extensions.spz.as_ref()).or(early_spz.as_ref()).map(|spz| spz.buffer_view)
    }

    pub(super) fn is_linear(&self) -> bool {
        self.extensions.splatting.as_ref().and_then(|it| it.color_space.as_deref()) == Some("lin_rec709_display")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Splatting {
    kernel: Option<String>,
    color_space: Option<String>,
    projection: Option<String>,
    sorting_method: Option<String>,
    #[serde(default)]
    extensions: Compressions,
}

/// One node's instance of a splat primitive.
pub(super) struct Instance<'document> {
    pub(super) primitive: &'document Primitive,
    pub(super) world_from_mesh: DAffine3,
    node: usize,
}

impl Instance<'_> {
    pub(super) fn describe(&self) -> String {
        format!("node {}", self.node)
    }
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            asset: Asset,
        }
        #[derive(Deserialize)]
        struct Asset {
            version: String,
        }

        let version = json::parse::<Versioned>(bytes, "glTF")?.asset.version;
        ensure!(version.split('.').next() == Some("2"), "glTF version {version:.20} is not supported; only 2 is");
        let document: Self = json::parse(bytes, "glTF")?;
        for name in &document.extensions_required {
            let is_harmless = ["_materials_", "_texture_", "_lights_"].iter().any(|kind| name.contains(kind));
            let is_known = [EXTENSION, SPZ, EARLY_SPZ, "KHR_mesh_quantization"].contains(&name.as_str());
            ensure!(is_known || is_harmless, "the file requires the glTF extension {name:.60}, which is not supported");
        }
        Ok(document)
    }

    /// The scene's primitives of splats, by node and then by primitive, and the number of other primitives.
    pub(super) fn splat_primitives(&self) -> Result<(Vec<Instance<'_>>, usize)> {
        let (mut instances, mut others) = (Vec::new(), 0);
        for (node, world_from_mesh) in self.node_transforms()? {
            let Some(mesh) = self.nodes[node].mesh else { continue };
            for primitive in &self.meshes.get(mesh).with_context(|| format!("mesh {mesh} is missing"))?.primitives {
                ensure!(instances.len() + others < MAX_PRIMITIVES, "the limit is {MAX_PRIMITIVES} primitives");
                let Extensions { splatting, early_spz } = &primitive.extensions;
                splatting.iter().try_for_each(Splatting::check)?;
                if splatting.is_some() || early_spz.is_some() {
                    instances.push(Instance { primitive, world_from_mesh, node });
                } else {
                    others += 1;
                }
            }
        }
        Ok((instances, others))
    }

    /// The transform of each node of the scene. In a file without scenes, that is every node.
    fn node_transforms(&self) -> Result<BTreeMap<usize, DAffine3>> {
        let roots = if self.scenes.is_empty() {
            let mut roots: std::collections::BTreeSet<_> = (0..self.nodes.len()).collect();
            for child in self.nodes.iter().flat_map(|node| &node.children) {
                roots.remove(child);
            }
            roots.into_iter().collect()
        } else {
            self.scenes.get(self.scene).with_context(|| format!("scene {} is missing", self.scene))?.nodes.clone()
        };
        let mut pending: Vec<_> = roots.into_iter().map(|root| (root, DAffine3::IDENTITY)).collect();
        let mut transforms = BTreeMap::new();
        while let Some((index, world_from_parent)) = pending.pop() {
            let node = self.nodes.get(index).with_context(|| format!("node {index} is missing"))?;
            let world_from_node = world_from_parent * node.parent_from_node();
            ensure!(transforms.insert(index, world_from_node).is_none(), "node {index} has two parents, or is its own");
            pending.extend(node.children.iter().map(|&child| (child, world_from_node)));
        }
        Ok(transforms)
    }
}

impl Node {
    fn parent_from_node(&self) -> DAffine3 {
        match &self.matrix {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
            None => DAffine3::from_scale_rotation_translation(
                self.scale.map_or(DVec3::ONE, DVec3::from),
                self.rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize()),
                self.translation.map_or(DVec3::ZERO, DVec3::from),
            ),
        }
    }
}

impl Splatting {
    /// Fails on whatever would be drawn wrongly. TempFiles of the extension lack the keys that are now required.
    fn check(&self) -> Result<()> {
        for (key, value, known) in [
            ("kernel", &self.kernel, &["ellipse"][..]),
            ("colorSpace", &self.color_space, &["srgb_rec709_display", "lin_rec709_display"]),
            ("projection", &self.projection, &["perspective"]),
            ("sortingMethod", &self.sorting_method, &["cameraDistance"]),
        ] {
            if let Some(value) = value.as_ref().filter(|value| !known.contains(&value.as_str())) {
                bail!("the {key} \"{value:.40}\" is not supported; only {} is", known.join(" or "));
            }
        }
        Ok(())
    }
}
