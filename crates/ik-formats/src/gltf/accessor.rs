//! Reads an accessor's numbers.

use std::cell::Cell;

use super::{
    buffers::Buffers,
    document::{Document, Sparse, Whole, item},
};
use crate::read::MOST_NUMBERS;

/// The kind of number that an accessor holds, by its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    fn of(code: Whole) -> Option<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        all.into_iter().find(|&it| it as usize == code.0)
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

pub(super) struct Accessors<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    /// Accessors can share bytes, or have none, so the size of the file does not bound this.
    numbers_read: Cell<u64>,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, buffers: &'a Buffers<'a>) -> Self {
        Self { document, buffers, numbers_read: Cell::new(0) }
    }

    /// The elements of an accessor that must have `N` finite numbers in each.
    pub fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>, String> {
        item(&self.document.accessors, "accessors", index)?;
        self.elements(index).map_err(|why| format!("accessors[{index}]: {why}"))
    }

    /// The numbers of an accessor of scalars or vectors, one element after another.
    pub fn read_flat(&self, index: usize) -> Result<Vec<f32>, String> {
        match item(&self.document.accessors, "accessors", index)?.shape as usize {
            2 => self.read::<2>(index).map(Vec::into_flattened),
            3 => self.read::<3>(index).map(Vec::into_flattened),
            4 => self.read::<4>(index).map(Vec::into_flattened),
            _ => self.read::<1>(index).map(Vec::into_flattened),
        }
    }

    fn elements<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>, String> {
        let accessor = &self.document.accessors[index];
        let kind = Component::of(accessor.component_type).ok_or("its componentType is unknown")?;
        if accessor.shape as usize != N {
            return Err(format!("its type should have {N} components"));
        }
        let (count, width) = (accessor.count.0, N * kind.size());
        let read = self.numbers_read.get().saturating_add(count.saturating_mul(N) as u64);
        if read > MOST_NUMBERS {
            return Err(format!(
                "the accessors hold more than the limit of {MOST_NUMBERS} numbers"
            ));
        }
        self.numbers_read.set(read);

        let decode = |bytes: &[u8]| {
            std::array::from_fn(|i| number(kind, accessor.normalized, &bytes[i * kind.size()..]))
        };
        let mut elements: Vec<[f32; N]> = match accessor.buffer_view {
            Some(view) => {
                self.rows(view, accessor.byte_offset, count, width)?.map(decode).collect()
            }
            None => vec![[0.0; N]; count],
        };
        if let Some(Sparse { count: changed, indices, values }) = accessor.sparse.as_deref() {
            let index_size = Component::of(indices.component_type)
                .ok_or("the componentType of its sparse indices is unknown")?
                .size();
            let changed = changed.0.min(count);
            let places =
                self.rows(indices.buffer_view, indices.byte_offset, changed, index_size)?;
            let values = self.rows(values.buffer_view, values.byte_offset, changed, width)?;
            for (place, value) in places.zip(values) {
                let place = place.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
                *elements.get_mut(place).ok_or("a sparse index is past its end")? = decode(value);
            }
        }
        match elements.iter().position(|element| !element.iter().all(|number| number.is_finite())) {
            Some(element) => Err(format!("element {element} is not finite")),
            None => Ok(elements),
        }
    }

    /// `count` rows of `width` bytes from a buffer view.
    fn rows(
        &self,
        Whole(view): Whole,
        Whole(offset): Whole,
        count: usize,
        width: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, String> {
        let (bytes, stride) = self.buffers.view(view)?;
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(width);
        let end_of = |row: usize| row.saturating_mul(stride).saturating_add(width);
        let needed = count.checked_sub(1).map_or(0, end_of);
        match bytes.get(offset..) {
            Some(bytes) if needed <= bytes.len() => {
                Ok((0..count).map(move |row| &bytes[row * stride..][..width]))
            }
            _ => Err(format!("it runs past the end of bufferViews[{view}]")),
        }
    }
}

/// The little-endian number that `bytes` begins with.
fn number(kind: Component, normalized: bool, bytes: &[u8]) -> f32 {
    let (two, four) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
    let (value, full) = match kind {
        Component::F32 => return f32::from_le_bytes(four()),
        Component::I8 => (f32::from(bytes[0].cast_signed()), 127.0),
        Component::U8 => (f32::from(bytes[0]), 255.0),
        Component::I16 => (f32::from(i16::from_le_bytes(two())), 32767.0),
        Component::U16 => (f32::from(u16::from_le_bytes(two())), 65535.0),
        Component::U32 => return u32::from_le_bytes(four()) as f32,
    };
    if normalized { (value / full).max(-1.0) } else { value }
}
