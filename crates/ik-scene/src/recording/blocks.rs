//! A recording's file, as checked blocks.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
};

use ik::record::format::{MAGIC, MOST_BYTES, VERSION, prefix};

const PREFIX: usize = 12;

/// What is at a place in the file.
pub(super) enum Found {
    Block,
    /// The file ends here, or before the block does.
    Cut,
}

pub(super) fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {error}")
}

pub(super) fn damaged(offset: u64, why: impl std::fmt::Display) -> String {
    format!("the recording is damaged at byte {offset}: {why}")
}

/// Gives the place of the first block.
pub(super) fn read_start(file: &mut impl Read) -> Result<u64, String> {
    let mut start = Vec::new();
    file.take(MAGIC.len() as u64 + 4).read_to_end(&mut start).map_err(unreadable)?;
    let (magic, version) = start.split_at(start.len().min(MAGIC.len()));
    match version.try_into().map(u32::from_le_bytes) {
        _ if start.is_empty() => Err("the file is empty".into()),
        _ if !MAGIC.starts_with(magic) && magic.windows(5).any(|it| *it == MAGIC[1..6]) => {
            Err("the recording was copied as text, which has damaged it: copy it as binary".into())
        }
        _ if !MAGIC.starts_with(magic) => Err("this is not an ik recording".into()),
        Err(_) => Err("the recording was cut off before its first frame".into()),
        Ok(1..=VERSION) => Ok(start.len() as u64),
        Ok(version) => Err(format!(
            "this is version {version} of the recording format, and this program reads versions 1 to {VERSION}"
        )),
    }
}

/// Reads the block at `offset`, where the file stands, into `block`. Gives the place of the next.
pub(super) fn read_next(
    file: &mut BufReader<&File>,
    offset: &mut u64,
    block: &mut Vec<u8>,
) -> Result<Found, String> {
    match read(file, *offset, block) {
        Ok(Found::Block) => *offset += (PREFIX + block.len()) as u64,
        // After a power cut, a file may have its length and not yet its last bytes.
        Err(_) if block.last() == Some(&0) && is_all_zeros(file)? => return Ok(Found::Cut),
        other => return other,
    }
    Ok(Found::Block)
}

fn is_all_zeros(file: &mut impl BufRead) -> Result<bool, String> {
    Ok(file.bytes().find(|it| !matches!(it, Ok(0))).transpose().map_err(unreadable)?.is_none())
}

pub(super) fn read_at(mut file: &File, offset: u64, block: &mut Vec<u8>) -> Result<(), String> {
    file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
    match read(&mut file, offset, block) {
        Ok(Found::Block) => Ok(()),
        _ => Err("the recording has changed since it was opened".into()),
    }
}

/// After an error, `block` has the bytes that failed their check.
fn read(file: &mut impl Read, offset: u64, block: &mut Vec<u8>) -> Result<Found, String> {
    let mut fill = |block: &mut Vec<u8>, length: usize| {
        block.clear();
        block.reserve(length.min(1 << 16));
        file.take(length as u64).read_to_end(block).map(|read| read == length).map_err(unreadable)
    };
    if !fill(block, PREFIX)? {
        return Ok(Found::Cut);
    }
    let given: [u8; PREFIX] = std::array::from_fn(|index| block[index]);
    let length = u32::from_le_bytes(std::array::from_fn(|index| given[index])) as usize;
    if crc32fast::hash(&given[..4]).to_le_bytes() != given[4..8] {
        Err(damaged(offset, "a block's length fails its checksum"))
    } else if length > MOST_BYTES {
        Err(damaged(offset, "a block is over the limit of 256 MiB"))
    } else if !fill(block, length)? {
        Ok(Found::Cut)
    } else if prefix(block) != given {
        Err(damaged(offset, "a block fails its checksum"))
    } else {
        Ok(Found::Block)
    }
}
