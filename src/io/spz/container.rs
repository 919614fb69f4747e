//! The header of an SPZ, and its decompressed arrays.

use std::borrow::Cow;
use std::io::{BufRead, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};
use flate2::bufread::GzDecoder;
use rayon::prelude::*;

use super::{HAS_EXTENSIONS, HAS_TREE, MAGIC};
use crate::Scene;
use crate::io::Request;
use crate::io::decoded::check_expansion;
use crate::io::limits::require_length;
use crate::scene::sh_coefficients;

const HEADER_BYTES: usize = 16;
const HEADER_BYTES_OF_VERSION_4: usize = 32;
/// How much a gzip stream may hold besides its splats.
const MAX_EXTRA_BYTES: u64 = 16 << 20;
const MAX_TRAILING_BYTES: u64 = 1 << 20;
const DAMAGED: &str = "the compressed data is cut short or damaged; copy or download the file again";

pub(super) struct Header {
    pub(super) version: u32,
    pub(super) count: usize,
    pub(super) sh_degree: u32,
    pub(super) fractional_bits: u8,
    pub(super) flags: u8,
    streams: usize,
}

impl Header {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let is_spz = bytes.iter().zip(MAGIC).all(|(a, b)| a == b);
        ensure!(is_spz, "this is not an SPZ");
        require_length(bytes.len() as u64, HEADER_BYTES as u128, "the header of an SPZ")?;
        let (version, sh_degree, fractional_bits) = (word(bytes, 4), u32::from(bytes[12]), bytes[13]);
        ensure!((1..=4).contains(&version), "SPZ version {version} is not supported; only versions 1 to 4 are");
        ensure!(sh_degree <= Scene::MAX_SH_DEGREE, "an SPZ has SH degrees 0 to 4, not {sh_degree}");
        ensure!(fractional_bits < 32 || version == 1, "positions cannot have {fractional_bits} fractional bits");
        let count = word(bytes, 8) as usize;
        Ok(Self { version, count, sh_degree, fractional_bits, flags: bytes[14], streams: bytes[15].into() })
    }

    /// A splat's bytes in each array: position, alpha, colour, scale, rotation, SH, children and first child.
    pub(super) fn widths(&self) -> [usize; 8] {
        let (position, rotation) = (if self.version == 1 { 6 } else { 9 }, if self.version < 3 { 3 } else { 4 });
        let tree = usize::from(self.flags & HAS_TREE != 0);
        [position, 1, 3, 3, rotation, 3 * sh_coefficients(self.sh_degree), 2 * tree, 4 * tree]
    }

    fn array_bytes(&self) -> u64 {
        self.count as u64 * self.widths().iter().sum::<usize>() as u64
    }
}

/// The header, and all of the file without its layer of gzip.
pub(super) fn open(mut file: impl BufRead + Seek, request: &Request) -> Result<(Header, Vec<u8>)> {
    let mut ending = Vec::new();
    let length = file.seek(SeekFrom::End(0))?;
    file.seek(SeekFrom::Start(length.saturating_sub(MAX_TRAILING_BYTES + 4)))?;
    file.read_to_end(&mut ending)?;
    file.rewind()?;
    let is_plain = file.fill_buf()?.starts_with(MAGIC);
    let mut source: Box<dyn Read> = if is_plain { Box::new(file) } else { Box::new(GzDecoder::new(file)) };
    let mut content = Vec::new();
    (&mut source).take(HEADER_BYTES as u64).read_to_end(&mut content).ok().context(DAMAGED)?;
    let header = Header::parse(&content)?;
    check_expansion(header.count as u64, length)?;
    if !is_plain && header.version < 4 {
        check_ending(&ending, header.array_bytes() + HEADER_BYTES as u64)?;
    }
    let limit = if is_plain { length } else { header.array_bytes() + MAX_EXTRA_BYTES };
    let weight = if header.version < 4 { 0.5 } else { 0.0 };
    let report = |bytes: usize| request.report(weight * (bytes as f32 / header.array_bytes().max(1) as f32).min(1.0));
    read_to_end_within(source, limit, &mut content, report)?;
    Ok((header, content))
}

/// Rejects a large gzip file that cannot hold `needed` bytes, without the seconds that unpacking takes. A
/// complete file ends in the low 32 bits of its unpacked length, possibly followed by trailing bytes.
fn check_ending(ending: &[u8], needed: u64) -> Result<()> {
    const QUICKLY_UNPACKED_BYTES: u64 = 64 << 20;
    /// With a larger margin, random trailing bytes could pass for the length.
    const TYPICAL_EXTRA_BYTES: u64 = 64;
    if needed < QUICKLY_UNPACKED_BYTES {
        return Ok(());
    }
    let mut extras = ending.windows(4).rev().map(|bytes| u64::from(word(bytes, 0).wrapping_sub(needed as u32)));
    ensure!(
        extras.next().is_some_and(|extra| extra <= MAX_EXTRA_BYTES) || extras.any(|extra| extra <= TYPICAL_EXTRA_BYTES),
        "the file is cut short, or its count of splats is false; copy or download it again"
    );
    Ok(())
}

/// Reads to the end. Memory is allocated only as data arrives.
fn read_to_end_within(
    mut source: impl Read,
    limit: u64,
    bytes: &mut Vec<u8>,
    report: impl Fn(usize) -> crate::Result<()>,
) -> Result<()> {
    while (&mut source).take(1 << 20).read_to_end(bytes).ok().context(DAMAGED)? > 0 {
        ensure!(bytes.len() as u64 <= limit, "the data unpacks to more than the limit of {limit} bytes for its count");
        report(bytes.len())?;
    }
    Ok(())
}

pub(super) struct Arrays<'content> {
    /// In the order of [`Header::widths`], and each as long as the count needs.
    pub(super) fields: Vec<Cow<'content, [u8]>>,
    pub(super) extensions: &'content [u8],
    /// The number of bytes that nothing accounts for.
    pub(super) trailing: u64,
}

impl<'content> Arrays<'content> {
    pub(super) fn of(header: &Header, content: &'content [u8], request: &Request) -> Result<Self> {
        if header.version == 4 {
            return Self::of_streams(header, content, request);
        }
        let needed = u128::from(header.array_bytes()) + HEADER_BYTES as u128;
        require_length(content.len() as u64, needed, format_args!("{} splats", header.count))?;
        let mut rest = &content[HEADER_BYTES..];
        let fields = header.widths().map(|width| rest.split_off(..width * header.count).unwrap_or_default().into());
        let (extensions, trailing) = if header.flags & HAS_EXTENSIONS == 0 { (&[][..], rest.len()) } else { (rest, 0) };
        Ok(Self { fields: fields.into(), extensions, trailing: trailing as u64 })
    }

    fn of_streams(header: &Header, content: &'content [u8], request: &Request) -> Result<Self> {
        let length = content.len() as u64;
        require_length(length, HEADER_BYTES_OF_VERSION_4 as u128, "the header of an SPZ")?;
        let table_at = word(content, 16) as usize;
        ensure!(table_at >= HEADER_BYTES_OF_VERSION_4, "the table of contents cannot begin at byte {table_at}");
        let mut end = table_at as u128 + 16 * header.streams as u128;
        require_length(length, end, "its table of contents")?;
        let mut table = content[table_at..end as usize].as_chunks().0.iter().map(|&size| u64::from_le_bytes(size));

        let mut streams = Vec::new();
        for expected in header.widths().map(|width| (width * header.count) as u64) {
            let (packed, unpacked) = match expected {
                0 => (0, 0),
                _ => table.next().zip(table.next()).context("the table of contents lacks a stream")?,
            };
            if unpacked != expected {
                bail!(
                    "a stream has {unpacked} bytes where {} splats need {expected}; the count is false",
                    header.count
                );
            }
            end += u128::from(packed);
            require_length(length, end, format_args!("{} splats", header.count))?;
            streams.push((&content[end as usize - packed as usize..end as usize], expected));
        }
        let unpack = |&(packed, expected): &(&[u8], u64)| {
            let mut bytes = Vec::new();
            if expected > 0 {
                read_to_end_within(zstd::Decoder::with_buffer(packed)?, expected, &mut bytes, |_| request.report(0.0))?;
            }
            ensure!(bytes.len() as u64 == expected, DAMAGED);
            Ok(bytes.into())
        };
        Ok(Self {
            fields: streams.par_iter().map(unpack).collect::<Result<_>>()?,
            extensions: &content[HEADER_BYTES_OF_VERSION_4..table_at],
            trailing: length - end as u64,
        })
    }
}

pub(super) fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[offset..offset + 4]))
}
