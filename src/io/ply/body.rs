//! The body of a PLY: where its elements lie, and their rows.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ply_rs::ply::{ElementDef, Encoding, PropertyType, ScalarType};

use super::header::Header;
use super::table::{Column, Table};
use crate::io::Request;
use crate::io::limits::require_length;
use crate::io::text::number;

/// Rows pass through a buffer of about this size, which stays in the cache.
const BLOCK_BYTES: usize = 256 << 10;
/// A sample is this many runs of rows, evenly spread, each of which is one small read.
const SAMPLE_RUNS: usize = 1 << 14;
const SAMPLE_RUN_ROWS: usize = 8;
const MAX_LINE_BYTES: u64 = 16 << 20;
const TRUNCATED: &str = "the file is cut short; copy or download it again";

/// The values of each property: one, or a list's.
pub(super) type Row = Vec<Vec<f64>>;

trait Source: BufRead + Seek {}
impl<T: BufRead + Seek> Source for T {}

pub(super) struct Body {
    source: Box<dyn Source>,
    encoding: Encoding,
    line_end: u8,
    /// Where the body lies in the source.
    span: Range<u64>,
    /// Where each element starts, as found by [`Body::locate`].
    starts: Vec<(String, u64)>,
    /// The bytes of the last row that was read on its own.
    raw: Vec<u8>,
    /// Whether a binary table gives only a sample of its rows.
    pub(super) is_sampled: bool,
}

impl Body {
    /// The header, and the body at its start.
    pub(super) fn open(path: &Path) -> Result<(Header, Self)> {
        let mut file = BufReader::new(File::open(path)?);
        // A byte-order mark shows that an editor saved the file, possibly in another encoding.
        let mut source: Box<dyn Source> = match encoding_rs::Encoding::for_bom(file.fill_buf()?) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
                Box::new(Cursor::new(encoding.decode(&fs::read(path)?).0.into_owned()))
            }
            _ => Box::new(file),
        };
        let length = source.seek(SeekFrom::End(0))?;
        source.rewind()?;
        let header = Header::read(&mut source)?;
        let span = source.stream_position()?..length;
        let Header { encoding, line_end, .. } = header;
        Ok((header, Self { source, encoding, line_end, span, starts: Vec::new(), raw: Vec::new(), is_sampled: false }))
    }

    /// Finds each element, and so checks that the file holds all of them before memory is reserved for any. Returns the
    /// number of bytes after the last, unless they are only a little white space.
    pub(super) fn locate(&mut self, header: &Header, request: &Request) -> Result<u64> {
        let (mut position, mut row) = (self.span.start, Row::new());
        for element in &header.elements {
            self.starts.push((element.name.clone(), position));
            let table = Table::new(element, self.encoding);
            // Rows without properties take no bytes. They are skipped, since EOF would never end a loop over them.
            let min_row_bytes = if table.is_verbatim { table.stride } else { element.properties.len().min(1) };
            let end = u128::from(position) + element.count as u128 * min_row_bytes as u128;
            require_length(self.span.end, end, format_args!("{} rows of {}", element.count, element.name))?;
            if table.is_verbatim || min_row_bytes == 0 {
                position = end as u64;
                continue;
            }
            self.source.seek(SeekFrom::Start(position))?;
            for index in 0..element.count {
                request.report_progress(index, usize::MAX)?;
                self.skip_row(element, &mut row).with_context(|| describe(element, index))?;
            }
            position = self.source.stream_position()?;
        }
        self.source.seek(SeekFrom::Start(position))?;
        let rest = self.source.fill_buf()?;
        let is_blank = rest.len() as u64 == self.span.end - position && rest.trim_ascii().is_empty();
        Ok(if is_blank { 0 } else { self.span.end - position })
    }

    /// Seeks to the first row of an element.
    pub(super) fn seek(&mut self, element: &ElementDef) -> Result<()> {
        let (_, start) = self.starts.iter().find(|(name, _)| *name == element.name).context("an element is missing")?;
        self.source.seek(SeekFrom::Start(*start))?;
        Ok(())
    }

    /// Calls `take` with each row and its index, in the table's layout.
    pub(super) fn for_each(&mut self, table: &Table, take: impl FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
        self.for_first(usize::MAX, table, take)
    }

    /// The same for no more than the first `rows`.
    pub(super) fn for_first(
        &mut self,
        rows: usize,
        table: &Table,
        mut take: impl FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (element, stride, rows) = (table.element, table.stride.max(1), rows.min(table.element.count));
        self.seek(element)?;
        if table.is_verbatim {
            let block_rows = if self.is_sampled { SAMPLE_RUN_ROWS } else { BLOCK_BYTES.div_ceil(stride) };
            let step = if self.is_sampled { block_rows.max(rows / SAMPLE_RUNS) } else { block_rows };
            let mut block = vec![0; block_rows.min(rows) * stride];
            for first in (0..rows).step_by(step) {
                let block = &mut block[..block_rows.min(rows - first) * stride];
                self.source.read_exact(block).context(TRUNCATED)?;
                block.chunks_exact(stride).zip(first..).try_for_each(|(row, index)| take(index, row))?;
                self.source.seek_relative(((step - block_rows) * stride) as i64)?;
            }
            return Ok(());
        }
        let (mut row, mut doubles) = (Row::new(), Vec::new());
        for index in 0..rows {
            self.read_row(element, &mut row).with_context(|| describe(element, index))?;
            doubles.clear();
            doubles.extend(row.iter().map(|values| values.first().unwrap_or(&0.0).to_le_bytes()));
            take(index, doubles.as_flattened())?;
        }
        Ok(())
    }

    /// Reads the next row, which is one of `element`. It handles text and lists, so it is slower than a table.
    pub(super) fn read_row(&mut self, element: &ElementDef, row: &mut Row) -> Result<()> {
        if self.encoding == Encoding::Ascii {
            self.read_line()?;
            let line = String::from_utf8_lossy(&self.raw);
            let mut words = line.split_ascii_whitespace();
            let fewer = "its line is cut short, with fewer values than the header declares";
            fill(row, element, |_| number(words.next().context(fewer)?))?;
            ensure!(words.next().is_none(), "its line has more values than the header declares");
            return Ok(());
        }
        self.raw.clear();
        fill(row, element, |scalar| {
            let (column, start) = (Column::first(scalar, self.encoding), self.raw.len());
            self.raw.resize(start + column.size(), 0);
            self.source.read_exact(&mut self.raw[start..]).ok().context(TRUNCATED)?;
            Ok(column.f64(&self.raw[start..]))
        })
    }

    /// Skips the next row, and returns its bytes. `row` is scratch space.
    pub(super) fn skip_row(&mut self, element: &ElementDef, row: &mut Row) -> Result<&[u8]> {
        if self.encoding == Encoding::Ascii { self.read_line() } else { self.read_row(element, row) }?;
        Ok(&self.raw)
    }

    /// The bytes between the header and an element. Reading them leaves the source at the element's first row.
    pub(super) fn before(&mut self, element: &ElementDef) -> Result<impl Read> {
        self.seek(element)?;
        let length = self.source.stream_position()? - self.span.start;
        self.source.seek(SeekFrom::Start(self.span.start))?;
        Ok(self.rest().take(length))
    }

    /// All that has not been read.
    pub(super) fn rest(&mut self) -> impl Read {
        &mut self.source
    }

    /// Reads the next line that is not blank.
    fn read_line(&mut self) -> Result<()> {
        loop {
            self.raw.clear();
            let length = (&mut self.source).take(MAX_LINE_BYTES).read_until(self.line_end, &mut self.raw)? as u64;
            ensure!(length > 0, TRUNCATED);
            ensure!(length < MAX_LINE_BYTES, "its line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
            if !self.raw.trim_ascii().is_empty() {
                return Ok(());
            }
        }
    }
}

/// A row's name in a message.
pub(super) fn describe(element: &ElementDef, index: usize) -> String {
    format!("{} {index} of {}", element.name, element.count)
}

fn fill(row: &mut Row, element: &ElementDef, mut next: impl FnMut(&ScalarType) -> Result<f64>) -> Result<()> {
    const MAX_LIST: u32 = 1 << 22;
    row.resize(element.properties.len(), Vec::new());
    for (values, property) in row.iter_mut().zip(element.properties.values()) {
        let (length, scalar) = match &property.data_type {
            PropertyType::Scalar(scalar) => (1, scalar),
            PropertyType::List(length, scalar) => match next(length)? {
                length if f64::from((length as u32).min(MAX_LIST)) == length => (length as u32, scalar),
                length => bail!("a list cannot have {length} values; the limit is {MAX_LIST}"),
            },
        };
        values.clear();
        for _ in 0..length {
            values.push(next(scalar)?);
        }
    }
    Ok(())
}
