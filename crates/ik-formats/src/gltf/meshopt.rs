//! Expands a buffer view of `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use bytemuck::{cast_slice, cast_slice_mut};

use super::document::Packed;

/// The decoder takes its stride from a type. This one has a default at every size.
#[derive(Clone)]
struct Row<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Row<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn rows<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let rows = meshopt::decode_vertex_buffer::<Row<WORDS>>(bytes, count)?;
    Ok(rows.into_iter().flat_map(|row| row.0).collect())
}

/// The decoder's own checks on sizes are assertions, so each is made here first.
pub(super) fn expand(packed: &Packed, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let (count, stride) = (packed.count.0, packed.byte_stride.0);
    macro_rules! rows_of {
        ($($words:literal)*) => {
            match stride {
                $(stride if stride == $words * 4 => rows::<$words>(bytes, count),)*
                _ => return Err(format!("its meshopt byteStride is {stride}, not a multiple of 4 up to 256")),
            }
        };
    }
    let is_index = matches!(stride, 2 | 4);
    let words = match packed.mode.as_str() {
        "ATTRIBUTES" => {
            rows_of!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64)
        }
        "TRIANGLES" if is_index && count.is_multiple_of(3) => {
            meshopt::decode_index_buffer(bytes, count)
        }
        "INDICES" if is_index => meshopt::decode_index_sequence(bytes, count),
        mode => {
            return Err(format!(
                "meshopt has no mode {mode:?} for {count} elements of {stride} bytes"
            ));
        }
    };
    let mut words: Vec<u32> = words.map_err(|_| "its meshopt data is damaged")?;
    match (packed.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", 2) => {
            return Ok(words.into_iter().flat_map(|index| (index as u16).to_le_bytes()).collect());
        }
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", 4..) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        (filter, _) => {
            return Err(format!("meshopt has no filter {filter:?} for elements of {stride} bytes"));
        }
    }
    Ok(cast_slice(&words).to_vec())
}
