//! A glTF file's JSON, and a GLB's binary chunk.

use std::{
    borrow::Cow,
    io::{self, Write},
    ops::Range,
};

use serde::Deserialize;

const MAGIC: &[u8; 4] = b"glTF";
const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";
/// The bytes of the file's header, and of a chunk's.
const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;
const MOST_CHUNKS: usize = 1000;

/// Each takes some hundred bytes once it is read, however few it has in the file. Each node, accessor and channel is
/// an object, and a number in a list is a value.
const MOST_OBJECTS: usize = 3_000_000;
const MOST_VALUES: usize = 30_000_000;

pub(super) struct Container<'a> {
    json: Cow<'a, str>,
    /// Where a GLB's own buffer is in the file.
    pub binary: Option<Range<usize>>,
    /// Where its chunks that glTF does not define are, with their headers.
    pub other_chunks: Range<usize>,
}

/// Read by itself first, since the rest of another version's file has another shape.
#[derive(Deserialize)]
#[serde(expecting = "a glTF document")]
struct Header {
    asset: Asset,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

impl<'a> Container<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, String> {
        let chunks =
            if bytes.starts_with(MAGIC) { chunks(bytes)? } else { vec![(JSON, 0..bytes.len())] };
        let [(JSON, json), others @ ..] = &chunks[..] else {
            return Err("the GLB container is damaged: its first chunk is not JSON".into());
        };
        let binary = others.first().filter(|it| it.0 == BINARY).map(|it| it.1.clone());
        let unknown = &others[usize::from(binary.is_some())..];
        let other_chunks = unknown.first().zip(unknown.last());
        let other_chunks =
            other_chunks.map_or(0..0, |(first, last)| first.1.start - CHUNK_HEADER..last.1.end);
        let container =
            Self { json: crate::read::text(&bytes[json.clone()])?, other_chunks, binary };
        let count = |byte: u8| container.json.bytes().filter(|&it| it == byte).count();
        if count(b'{') > MOST_OBJECTS || count(b',') > MOST_VALUES {
            return Err(format!(
                "its JSON passes the limit of {MOST_OBJECTS} objects or {MOST_VALUES} values"
            ));
        }
        let Asset { version } = container.parse::<Header>()?.asset;
        match version.split('.').next() {
            Some("2") => Ok(container),
            _ => Err(format!("asset.version is {version:?}, and only glTF 2 can be read")),
        }
    }

    /// Reads the JSON as `P`, which takes the parts that it needs.
    pub fn parse<'b, P: Deserialize<'b>>(&'b self) -> Result<P, String> {
        // Some exporters pad a GLB's JSON with zeros, where the specification says spaces.
        serde_json::from_str(self.json.trim_end_matches('\0'))
            .map_err(|error| format!("this is not valid glTF: {error}"))
    }
}

/// A chunk's type, and where its bytes are.
type Chunk<'a> = (&'a [u8; 4], Range<usize>);

fn chunks(bytes: &[u8]) -> Result<Vec<Chunk<'_>>, String> {
    let word = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk::<4>);
    let number = |at: usize| word(at).map(|&word| u32::from_le_bytes(word) as usize);
    let length = match (number(4), number(8)) {
        (_, Some(length)) if length > bytes.len() => {
            let size = bytes.len();
            return Err(format!("the file is cut short: it has {size} of its {length} bytes"));
        }
        (Some(2), Some(length @ HEADER..)) => length,
        (Some(version @ (1 | 3..)), _) => {
            return Err(format!("this is a GLB of version {version}, and only 2 can be read"));
        }
        _ => return Err("the GLB header is damaged".into()),
    };
    let (mut chunks, mut at) = (Vec::new(), HEADER);
    while at < length {
        if chunks.len() == MOST_CHUNKS {
            return Err(format!("the GLB passes the limit of {MOST_CHUNKS} chunks"));
        }
        let end = number(at).map(|size| at + CHUNK_HEADER + size).filter(|&end| end <= length);
        let (Some(kind), Some(end)) = (word(at + 4), end) else {
            return Err(format!(
                "the GLB container is damaged: the chunk at byte {at} runs past its end"
            ));
        };
        chunks.push((kind, at + CHUNK_HEADER..end));
        at = end;
    }
    Ok(chunks)
}

/// Writes a GLB. Its binary chunk is the `pieces`, each filled up to a multiple of four bytes. `other_chunks` follow
/// as they are.
pub(super) fn write(
    json: &[u8],
    pieces: &[&[u8]],
    other_chunks: &[u8],
    out: &mut dyn Write,
) -> io::Result<()> {
    let padded = |bytes: &[u8]| bytes.len().next_multiple_of(4);
    let binary: usize = pieces.iter().map(|piece| padded(piece)).sum();
    let binary_chunk = if binary > 0 { CHUNK_HEADER + binary } else { 0 };
    let whole = HEADER + CHUNK_HEADER + padded(json) + binary_chunk + other_chunks.len();
    let whole = u32::try_from(whole).map_err(|_| io::Error::other("a GLB cannot pass 4 GiB"))?;
    out.write_all([*MAGIC, 2_u32.to_le_bytes(), whole.to_le_bytes()].as_flattened())?;
    let mut chunk = |kind: &[u8; 4], pieces: &[&[u8]], filler: u8| {
        let size: usize = pieces.iter().map(|piece| padded(piece)).sum();
        out.write_all([(size as u32).to_le_bytes(), *kind].as_flattened())?;
        pieces.iter().try_for_each(|piece| {
            out.write_all(piece)?;
            out.write_all(&[filler; 3][..padded(piece) - piece.len()])
        })
    };
    chunk(JSON, &[json], b' ')?;
    if binary > 0 {
        chunk(BINARY, pieces, 0)?;
    }
    out.write_all(other_chunks)
}
