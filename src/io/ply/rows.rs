//! The body of a PLY, a row at a time. Unlike a table it takes text and lists, and is slower for it.

use anyhow::{Context, Result, bail, ensure};
use ply_rs::ply::{ElementDef, Encoding, PropertyType, ScalarType};

use super::table::Column;
use crate::io::mesh::number;

const CUT_SHORT: &str = "the file is cut short; copy or download it again";

/// The values of each property: one, or a list's.
pub(super) type Row = Vec<Vec<f64>>;

pub(super) struct Rows<'body> {
    pub(super) rest: &'body [u8],
    pub(super) encoding: Encoding,
}

impl Rows<'_> {
    /// Reads the next row, which is one of `element`.
    pub(super) fn read(&mut self, element: &ElementDef, row: &mut Row) -> Result<()> {
        if self.encoding != Encoding::Ascii {
            return fill(row, element, |scalar| {
                let column = Column::first(scalar, self.encoding == Encoding::BinaryBigEndian);
                Ok(column.f64(self.rest.split_off(..column.size()).context(CUT_SHORT)?))
            });
        }
        self.rest = self.rest.trim_ascii_start();
        let length = self.rest.iter().position(|&byte| byte == b'\n').unwrap_or(self.rest.len());
        let line = String::from_utf8_lossy(self.rest.split_off(..length).filter(|_| length > 0).context(CUT_SHORT)?);
        let mut words = line.split_whitespace();
        fill(row, element, |_| number(words.next().context("its line has fewer values than the header declares")?))?;
        ensure!(words.next().is_none(), "its line has more values than the header declares");
        Ok(())
    }
}

fn fill(row: &mut Row, element: &ElementDef, mut next: impl FnMut(&ScalarType) -> Result<f64>) -> Result<()> {
    row.resize(element.properties.len(), Vec::new());
    for (values, property) in row.iter_mut().zip(element.properties.values()) {
        let (length, scalar) = match &property.data_type {
            PropertyType::Scalar(scalar) => (1, scalar),
            PropertyType::List(length, scalar) => match next(length)? {
                length if f64::from(length as u32) == length => (length as u32, scalar),
                length => bail!("a list cannot have {length} values"),
            },
        };
        values.clear();
        for _ in 0..length {
            values.push(next(scalar)?);
        }
    }
    Ok(())
}
