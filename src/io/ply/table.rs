//! The rows of a binary PLY element, whose values all lie at fixed offsets.

use anyhow::{Context, Result, bail};
use ply_rs::ply::{ElementDef, PropertyType, ScalarType};

/// The layout of an element's rows.
pub(super) struct Table<'header> {
    columns: Vec<(&'header str, Column)>,
    /// The bytes in a row.
    pub(super) stride: usize,
    pub(super) rows: u64,
}

impl<'header> Table<'header> {
    pub(super) fn new(element: &'header ElementDef, big_endian: bool) -> Result<Self> {
        let mut table = Self { columns: Vec::new(), stride: 0, rows: element.count as u64 };
        for (name, property) in &element.properties {
            let PropertyType::Scalar(scalar) = &property.data_type else {
                bail!("the list {name:?} in the PLY element {:?} is not supported yet", element.name);
            };
            let column = Column { offset: table.stride, ..Column::first(scalar, big_endian) };
            table.stride += column.size();
            table.columns.push((name, column));
        }
        Ok(table)
    }

    /// The size of all rows. No count can overflow it.
    pub(super) fn bytes(&self) -> u128 {
        u128::from(self.rows) * self.stride as u128
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|&(name, _)| name)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names().any(|other| other == name)
    }

    pub(super) fn column(&self, name: &str) -> Result<Column> {
        let found = self.columns.iter().find(|&&(other, _)| other == name);
        found.map(|(_, column)| column.clone()).with_context(|| format!("the PLY property {name:?} is missing"))
    }

    pub(super) fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Column; N]> {
        let columns: Vec<_> = names.iter().map(|name| self.column(name)).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|index| columns[index].clone()))
    }
}

/// Where and how a row holds one property.
#[derive(Clone)]
pub(super) struct Column {
    offset: usize,
    scalar: ScalarType,
    big_endian: bool,
}

impl Column {
    /// A value at the start of a row.
    pub(super) fn first(scalar: &ScalarType, big_endian: bool) -> Self {
        Self { offset: 0, scalar: scalar.clone(), big_endian }
    }

    /// In bytes.
    pub(super) fn size(&self) -> usize {
        match self.scalar {
            ScalarType::Char | ScalarType::UChar => 1,
            ScalarType::Short | ScalarType::UShort => 2,
            ScalarType::Int | ScalarType::UInt | ScalarType::Float => 4,
            ScalarType::Double => 8,
        }
    }

    #[inline]
    pub(super) fn f32(&self, row: &[u8]) -> f32 {
        // Nearly every value of every file is a float, and the general path costs a jump table.
        if self.scalar == ScalarType::Float { f32::from_le_bytes(self.bytes(row)) } else { self.f64(row) as f32 }
    }

    pub(super) fn f64(&self, row: &[u8]) -> f64 {
        match self.scalar {
            ScalarType::Char => i8::from_le_bytes(self.bytes(row)).into(),
            ScalarType::UChar => u8::from_le_bytes(self.bytes(row)).into(),
            ScalarType::Short => i16::from_le_bytes(self.bytes(row)).into(),
            ScalarType::UShort => u16::from_le_bytes(self.bytes(row)).into(),
            ScalarType::Int => i32::from_le_bytes(self.bytes(row)).into(),
            ScalarType::UInt => u32::from_le_bytes(self.bytes(row)).into(),
            ScalarType::Float => f32::from_le_bytes(self.bytes(row)).into(),
            ScalarType::Double => f64::from_le_bytes(self.bytes(row)),
        }
    }

    /// The value's bytes, least significant first.
    #[inline]
    fn bytes<const N: usize>(&self, row: &[u8]) -> [u8; N] {
        let mut bytes = [0; N];
        bytes.copy_from_slice(&row[self.offset..self.offset + N]);
        if self.big_endian {
            bytes.reverse();
        }
        bytes
    }
}
