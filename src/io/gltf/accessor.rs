//! The numbers in a glTF's buffers. The library's own readers do not check indices or offsets.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use gltf::json::Buffer;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;
use percent_encoding::percent_decode_str;

use super::document::Document;
use crate::io::confine::resolve_inside;
use crate::io::limits::{reject_placeholder, require_length};

pub(super) struct Buffers<'file> {
    document: &'file Document,
    /// Buffers that name the same file share it.
    contents: Vec<Rc<Cow<'file, [u8]>>>,
    bytes: u64,
}

impl<'file> Buffers<'file> {
    /// `binary` is the chunk of a GLB.
    pub(super) fn load(document: &'file Document, binary: Option<&'file [u8]>, folder: &Path) -> Result<Self> {
        let (mut by_uri, mut contents) = (HashMap::new(), Vec::new());
        for (index, Buffer { uri, byte_length, .. }) in document.buffers.iter().enumerate() {
            let name = || match uri {
                Some(uri) if !uri.starts_with("data:") => format!("{uri:.200}"),
                _ => format!("buffer {index}"),
            };
            if !by_uri.contains_key(uri) {
                by_uri.insert(uri, Rc::new(fetch(uri.as_deref(), binary, folder).with_context(name)?));
            }
            require_length(by_uri[uri].len() as u64, byte_length.0.into(), "its data").with_context(name)?;
            contents.push(by_uri[uri].clone());
        }
        Ok(Self { document, contents, bytes: by_uri.values().map(|content| content.len() as u64).sum() })
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The accessor of this index, which must have `width` components.
    pub(super) fn accessor(&self, index: usize, width: usize) -> Result<Accessor<'_>> {
        let json = self.document.accessors.get(index).context("its accessor is missing")?;
        let (Valid(GenericComponentType(component)), Valid(shape)) = (json.component_type, json.type_) else {
            bail!("its type is unknown");
        };
        ensure!(shape.multiplicity() == width, "it has {} components, and needs {width}", shape.multiplicity());
        let (count, size) = (json.count.0, width * component.size());
        let offset = json.byte_offset.map_or(0, |offset| offset.0);
        let dense = json.buffer_view.map(|view| self.elements(view.value(), offset, count, size)).transpose()?;
        let sparse = json.sparse.as_ref().map(|sparse| self.sparse(sparse, size)).transpose()?;
        Ok(Accessor { count: count as usize, component, normalized: json.normalized, dense, sparse })
    }

    fn sparse(&self, Sparse { count, indices, values, .. }: &Sparse, size: usize) -> Result<Overrides<'_>> {
        let Valid(IndexComponentType(index_type)) = indices.component_type else {
            bail!("its indices' type is unknown")
        };
        Ok(Overrides {
            indices: self.elements(indices.buffer_view.value(), indices.byte_offset.0, count.0, index_type.size())?,
            index_type,
            values: self.elements(values.buffer_view.value(), values.byte_offset.0, count.0, size)?,
            count: count.0 as usize,
        })
    }

    pub(super) fn view(&self, index: usize) -> Result<&[u8]> {
        let view = self.document.buffer_views.get(index).context("its buffer view is missing")?;
        let buffer = self.contents.get(view.buffer.value()).context("its buffer is missing")?;
        let bytes = buffer.get(view.byte_offset.map_or(0, |offset| offset.0) as usize..);
        bytes.and_then(|bytes| bytes.get(..view.byte_length.0 as usize)).context("its buffer is too short for its view")
    }

    /// `count` elements of `size` bytes, once it is known that they lie within the view.
    fn elements(&self, view: usize, offset: u64, count: u64, size: usize) -> Result<Elements<'_>> {
        let (bytes, view) = (self.view(view)?, &self.document.buffer_views[view]);
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0).unwrap_or(size);
        ensure!(stride >= size, "its stride of {stride} bytes is less than an element's {size}");
        let span = count.checked_sub(1).map_or(0, |last| u128::from(last) * stride as u128 + size as u128);
        ensure!(u128::from(offset) + span <= bytes.len() as u128, "its view is too short for {count} elements");
        Ok(Elements { bytes: &bytes[offset as usize..], stride })
    }
}

fn fetch<'file>(uri: Option<&str>, binary: Option<&'file [u8]>, folder: &Path) -> Result<Cow<'file, [u8]>> {
    let Some(uri) = uri else {
        return Ok(binary.context("it has no uri, and the file has no binary chunk")?.into());
    };
    if let Some(data) = uri.strip_prefix("data:") {
        let text = data.split_once(";base64,").map(|(_, text)| text.trim_end_matches('='));
        return Ok(text.and_then(|text| BASE64_STANDARD_NO_PAD.decode(text).ok()).context("it is not base64")?.into());
    }
    let bytes = fs::read(resolve_inside(&folder.canonicalize()?, &percent_decode_str(uri).decode_utf8_lossy())?)?;
    reject_placeholder(&bytes)?;
    Ok(bytes.into())
}

struct Elements<'buffer> {
    bytes: &'buffer [u8],
    stride: usize,
}

impl Elements<'_> {
    fn component(&self, element: usize, index: usize, component: ComponentType) -> f64 {
        let bytes = &self.bytes[element * self.stride + index * component.size()..];
        match component {
            ComponentType::I8 => (bytes[0] as i8).into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U32 => u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[..4])).into(),
            ComponentType::F32 => f32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[..4])).into(),
        }
    }
}

/// The elements of a sparse accessor that differ from its dense ones. Their indices increase.
struct Overrides<'buffer> {
    indices: Elements<'buffer>,
    index_type: ComponentType,
    values: Elements<'buffer>,
    count: usize,
}

impl Overrides<'_> {
    fn index_of(&self, element: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.indices.component(middle, 0, self.index_type) as usize).cmp(&element) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }
}

pub(super) struct Accessor<'buffer> {
    pub(super) count: usize,
    component: ComponentType,
    normalized: bool,
    /// If `None`, the elements are zero.
    dense: Option<Elements<'buffer>>,
    sparse: Option<Overrides<'buffer>>,
}

impl Accessor<'_> {
    /// An element below `count`, where `N` is the width that was asked for.
    pub(super) fn get<const N: usize>(&self, element: usize) -> [f32; N] {
        self.exact(element).map(|value| value as f32)
    }

    pub(super) fn exact<const N: usize>(&self, element: usize) -> [f64; N] {
        let overridden = self.sparse.as_ref().and_then(|sparse| Some((&sparse.values, sparse.index_of(element)?)));
        let Some((elements, element)) = overridden.or(self.dense.as_ref().map(|dense| (dense, element))) else {
            return [0.0; N];
        };
        let max = match self.component {
            ComponentType::I8 if self.normalized => Some(127.0),
            ComponentType::U8 if self.normalized => Some(255.0),
            ComponentType::I16 if self.normalized => Some(32767.0),
            ComponentType::U16 if self.normalized => Some(65535.0),
            _ => None,
        };
        std::array::from_fn(|index| {
            let value = elements.component(element, index, self.component);
            max.map_or(value, |max| (value / max).max(-1.0))
        })
    }
}
