//! The rows of a PLY element, as values at fixed offsets.

use std::cell::Cell;

use anyhow::{Context, Result};
use ply_rs::ply::{ElementDef, Encoding, PropertyType, ScalarType};

use crate::io::encodings::sh_degree;

/// The layout of an element's rows.
pub(super) struct Table<'header> {
    pub(super) element: &'header ElementDef,
    /// Whether this is the file's own layout. Rows of text, or with lists, are converted to a double for each property.
    pub(super) is_verbatim: bool,
    /// Whether its unsigned shorts hold half floats.
    pub(super) has_halves: bool,
    /// The bytes in a row.
    pub(super) stride: usize,
    properties: Vec<Property>,
}

struct Property {
    name: String,
    /// A list has none.
    column: Option<Column>,
    used: Cell<bool>,
}

impl<'header> Table<'header> {
    pub(super) fn new(element: &'header ElementDef, encoding: Encoding) -> Self {
        let is_list = |kind: &PropertyType| matches!(kind, PropertyType::List(..));
        let is_verbatim = encoding != Encoding::Ascii && !element.properties.values().any(|it| is_list(&it.data_type));
        // No rotation or logarithm is unsigned, so such a file can only mean half floats, which PLY has no type for.
        let is_short = |name| {
            element.properties.get(name).is_some_and(|it| it.data_type == PropertyType::Scalar(ScalarType::UShort))
        };
        let has_halves = ["x", "scale_0", "rot_0"].into_iter().all(is_short);
        let mut table = Self { element, is_verbatim, has_halves, stride: 0, properties: Vec::new() };
        for (name, property) in &element.properties {
            let (PropertyType::Scalar(scalar) | PropertyType::List(_, scalar)) = &property.data_type;
            let mut column = Column { offset: table.stride, ..Column::first(scalar, encoding) };
            if has_halves && *scalar == ScalarType::UShort {
                (column.is_half, column.full) = (true, 1.0);
            }
            if !is_verbatim {
                (column.scalar, column.big_endian) = (ScalarType::Double, false);
            }
            table.stride += column.size();
            // CloudCompare saves each property that it does not know with this prefix.
            let normalized = name.trim_start_matches("scalar_").to_ascii_lowercase();
            let name = if element.properties.contains_key(&normalized) { name.clone() } else { normalized };
            let column = (!is_list(&property.data_type)).then_some(column);
            table.properties.push(Property { name, column, used: Cell::new(false) });
        }
        table
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.properties.iter().any(|property| property.name == name)
    }

    pub(super) fn column(&self, name: &str) -> Result<Column> {
        let found = self.properties.iter().find(|property| property.name == name);
        let property = found.with_context(|| format!("the PLY property {name:?} is missing"))?;
        property.used.set(true);
        property.column.clone().with_context(|| format!("the PLY property {name:?} is a list, and not one number"))
    }

    pub(super) fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Column; N]> {
        let columns: Vec<_> = names.iter().map(|name| self.column(name)).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|index| columns[index].clone()))
    }

    /// The degree of the `f_rest` properties, and their columns in a scene's order.
    pub(super) fn sh_columns(&self) -> Result<(u32, Vec<Column>)> {
        let count = self.properties.iter().filter(|property| property.name.starts_with("f_rest_")).count();
        let degree = sh_degree(count / 3).filter(|_| count % 3 == 0).with_context(|| {
            format!("there are {count} f_rest properties; SH degrees 0 to 4 have 0, 9, 24, 45 or 72")
        })?;
        // The file holds all of the red coefficients, then the green, then the blue.
        let column = |index: usize| self.column(&format!("f_rest_{}", index % 3 * (count / 3) + index / 3));
        Ok((degree, (0..count).map(column).collect::<Result<_>>()?))
    }

    /// The properties that were not read, except the zero normals that trainers write.
    pub(super) fn unused(&self) -> impl Iterator<Item = String> {
        let unused = self.properties.iter().filter(|property| !property.used.get());
        unused.map(|property| property.name.clone()).filter(|name| !["nx", "ny", "nz"].contains(&name.as_str()))
    }
}

/// Where and how a row holds one property.
#[derive(Clone)]
pub(super) struct Column {
    offset: usize,
    scalar: ScalarType,
    big_endian: bool,
    is_half: bool,
    /// The value of a colour channel at full brightness, which depends on the type that the file declares.
    pub(super) full: f32,
}

impl Column {
    /// A value at the start of a binary row.
    pub(super) fn first(scalar: &ScalarType, encoding: Encoding) -> Self {
        let full = match scalar {
            ScalarType::Float | ScalarType::Double => 1.0,
            ScalarType::UShort => 65535.0,
            _ => 255.0,
        };
        Self {
            offset: 0,
            scalar: scalar.clone(),
            big_endian: encoding == Encoding::BinaryBigEndian,
            is_half: false,
            full,
        }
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
        if self.is_half { half::f16::from_bits(self.stored(row) as u16).into() } else { self.stored(row) }
    }

    fn stored(&self, row: &[u8]) -> f64 {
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
