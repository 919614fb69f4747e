//! `cameras.bin` and `images.bin`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::DVec2;

use super::Image;
use super::lenses::{Intrinsics, MODELS};
use crate::io::limits::reject_placeholder;

const TRUNCATED: &str = "the file is cut short, or a count in it is false; copy or download it again";
const MAX_NAME_BYTES: u64 = 4096;
const POINT_BYTES: u64 = 24;

pub(super) fn cameras(path: &Path) -> Result<Vec<Intrinsics>> {
    Reader::list(path, 40, |file| {
        let (id, model_id) = (u32::from_le_bytes(file.bytes()?), u32::from_le_bytes(file.bytes()?));
        let model = MODELS.get(model_id as usize);
        let model = model.with_context(|| format!("camera {id} has the unknown lens model number {model_id}"))?;
        let size = DVec2::new(file.count()? as f64, file.count()? as f64);
        let parameters = (0..model.parameter_count()).map(|_| file.float()).collect::<Result<_>>()?;
        Ok(Intrinsics { id, model, size, parameters })
    })
}

pub(super) fn images(path: &Path) -> Result<Vec<Image>> {
    Reader::list(path, 73, |file| {
        let _id: [u8; 4] = file.bytes()?;
        let mut pose = [0.0; 7];
        for value in &mut pose {
            *value = file.float()?;
        }
        let image = Image { pose, camera_id: u32::from_le_bytes(file.bytes()?), name: file.name()? };
        let points = file.count()?.saturating_mul(POINT_BYTES);
        file.consume(points)?;
        file.source.seek_relative(points as i64)?;
        Ok(image)
    })
}

/// Streams the file, since nearly all of `images.bin` is points that are skipped.
struct Reader {
    source: BufReader<File>,
    bytes_left: u64,
}

impl Reader {
    /// A count, and then that many rows of at least `row_bytes`.
    fn list<T>(path: &Path, row_bytes: u64, row: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let source = File::open(path)?;
        let mut file = Self { bytes_left: source.metadata()?.len(), source: BufReader::new(source) };
        reject_placeholder(file.source.fill_buf()?)?;
        let count = file.count()?;
        ensure!(count <= file.bytes_left / row_bytes, TRUNCATED);
        ensure!(count <= super::MAX_ROWS as u64, "{count} entries are more than the limit of {}", super::MAX_ROWS);
        (0..count).map(|_| row(&mut file)).collect()
    }

    fn consume(&mut self, bytes: u64) -> Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).context(TRUNCATED)?;
        Ok(())
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.consume(N as u64)?;
        let mut bytes = [0; N];
        self.source.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn count(&mut self) -> Result<u64> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn float(&mut self) -> Result<f64> {
        self.bytes().map(f64::from_le_bytes)
    }

    fn name(&mut self) -> Result<String> {
        let mut name = Vec::new();
        let length = self.source.by_ref().take(MAX_NAME_BYTES).read_until(0, &mut name)? as u64;
        self.consume(length)?;
        ensure!(length < MAX_NAME_BYTES, "an image's name is longer than the limit of {MAX_NAME_BYTES} bytes");
        ensure!(name.pop() == Some(0), TRUNCATED);
        Ok(String::from_utf8_lossy(&name).into())
    }
}
