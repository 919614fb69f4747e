//! Detects a file's format from its content.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::limits::reject_placeholder;
use super::paths::extension;
use super::{Decoded, Request, archive, folder_of, gltf, json, ksplat, off, ply, sog, splat, spz};

const SIGNATURE_BYTES: u64 = 1024;
const SUPPORTED_FORMATS: &str = "splatscope opens PLY, SOG, SPZ, .splat, .ksplat, glTF and OFF";
/// The signatures of files that people mistake for a scene.
const OTHER_FILE_TYPES: &[(&[u8], &str)] = &[
    (b"\x89PNG", "a PNG picture"),
    (b"\xff\xd8\xff\xe0", "a JPEG picture"),
    (b"\xff\xd8\xff\xe1", "a JPEG picture"),
    (b"RIFF", "a WebP picture or other media"),
    (b"%PDF", "a PDF document"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"LASF", "a LAS point cloud"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"Rar!", "a RAR archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Ply,
    Splat,
    Ksplat,
    Spz,
    SogBundle,
    Zip,
    Gzip,
    /// glTF, or the index of a SOG.
    Json,
    Glb,
    Off,
}

impl Format {
    pub(super) fn read(self, path: &Path, request: &Request) -> Result<Decoded> {
        let reader = match self {
            Self::Ply => ply::read,
            Self::Splat => splat::read,
            Self::Ksplat => ksplat::read,
            Self::Spz => spz::read,
            Self::SogBundle => sog::read_bundle,
            Self::Zip => return archive::read_zip(path, request, read_from_archive),
            Self::Gzip => return archive::read_gzip(path, request, read_from_archive),
            Self::Json => read_json,
            Self::Glb => gltf::read_binary,
            Self::Off => off::read,
        };
        reader(path, request)
    }
}

pub(super) fn format(path: &Path) -> Result<Format> {
    let (file, mut start) = (File::open(path)?, Vec::new());
    let length = file.metadata()?.len();
    file.take(SIGNATURE_BYTES).read_to_end(&mut start)?;
    reject_placeholder(&start)?;
    let text = encoding_rs::UTF_8.decode(&start).0;
    let is_text = !text.contains(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace());
    // A `.splat` may begin with any bytes, even a signature, and a full sample of its splats is the stronger evidence.
    let is_splat = !is_text && splat::is_likely(&start, length);
    if is_splat && length >= SIGNATURE_BYTES {
        return Ok(Format::Splat);
    }
    if let Some((_, kind)) = OTHER_FILE_TYPES.iter().find(|(signature, _)| start.starts_with(signature)) {
        bail!("this is {kind}, not a splat scene; {SUPPORTED_FORMATS}");
    }
    Ok(match (&start[..], text.trim_start().as_bytes(), extension(path).as_str()) {
        (_, [b'p', b'l', b'y', b'\n' | b'\r' | b' ' | b'\t', ..], _) => Format::Ply,
        ([b'P', b'K', 3, 4, ..], ..) if archive::is_sog_bundle(path)? => Format::SogBundle,
        ([b'P', b'K', 3, 4, ..], ..) => Format::Zip,
        ([b'g', b'l', b'T', b'F', ..], ..) => Format::Glb,
        ([b'N', b'G', b'S', b'P', ..], ..) => Format::Spz,
        ([0x1f, 0x8b, 8, ..], ..) if archive::is_spz(path)? => Format::Spz,
        ([0x1f, 0x8b, 8, ..], ..) => Format::Gzip,
        _ if start.get(257..262) == Some(b"ustar") => bail!("this is a tar archive, not a scene; unpack it first"),
        // These two have no signature.
        _ if ksplat::is_likely(&start) => Format::Ksplat,
        _ if is_splat => Format::Splat,
        (.., "ksplat") if !is_text => Format::Ksplat,
        (.., "splat") if !is_text => Format::Splat,
        _ if off::has_signature(&text) => Format::Off,
        (_, [b'{', ..], _) => Format::Json,
        (_, [b'[', ..], _) => bail!("this is a JSON list, not a scene; if it lists cameras, give it to --cameras"),
        (_, [b'<', ..], _) => bail!("this is a web page or XML, not a scene; download the raw file"),
        // Their readers give a more specific error. An OFF's comments may fill all that was read.
        (.., "json" | "gltf") if is_text => Format::Json,
        (.., "off") => Format::Off,
        _ if start.iter().all(|&byte| byte == 0) => bail!("the file begins with zeros; copy or download it again"),
        _ => bail!("this is not a splat scene; {SUPPORTED_FORMATS}"),
    })
}

fn read_from_archive(file: &Path, request: &Request) -> Result<Decoded> {
    let format = format(file)?;
    ensure!(!matches!(format, Format::Zip | Format::Gzip), "this archive holds another; unpack it first");
    format.read(file, request)
}

fn read_json(path: &Path, request: &Request) -> Result<Decoded> {
    /// A `.gltf` may hold all of its data as text.
    const MAX_BYTES: u64 = 4 << 30;
    #[derive(Deserialize)]
    struct Keys {
        means: Option<IgnoredAny>,
        tree: Option<IgnoredAny>,
        asset: Option<IgnoredAny>,
    }

    ensure!(path.metadata()?.len() <= MAX_BYTES, "the file is larger than the limit of {} GiB", MAX_BYTES >> 30);
    let bytes = std::fs::read(path)?;
    match json::parse(&bytes, "a scene")? {
        Keys { tree: Some(_), .. } => sog::StreamedSog::parse(path, bytes)?.read(request),
        Keys { means: Some(_), .. } => sog::read_unbundled(&bytes, folder_of(path), request),
        Keys { asset: Some(_), .. } => gltf::read_text(&bytes, folder_of(path), request),
        _ => bail!(
            "this JSON is not a scene, as glTF and a SOG's meta.json are; if it has cameras, give it to --cameras"
        ),
    }
}
