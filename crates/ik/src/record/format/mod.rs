//! A recording's bytes, as `docs/recording.md` describes them. A tool that reads recordings parses each block with
//! `postcard` into these types, as `ik-scene` does.
//!
//! The order of fields and variants is the format. A change to it needs a new [`VERSION`], and a
//! reader for the old one.

#![allow(missing_docs, reason = "docs/recording.md describes each")]

mod definition;
mod event;
mod values;

use alloc::{string::String, vec::Vec};

pub use definition::*;
pub use event::*;
use serde::{Deserialize, Serialize};
pub use values::*;

/// The line ends show a file that was copied as text.
pub const MAGIC: [u8; 8] = *b"\x89IKREC\r\n";
/// Version 1 has no planar or mimic limits and no [`Shape`] of a body, and has [its own layout](Version1Settings) for settings.
pub const VERSION: u32 = 2;
/// The version of the solvers' private state. Raise it with any change to what that holds or means.
pub const STATE_VERSION: u32 = 9;
/// The largest block, in bytes.
pub const MOST_BYTES: usize = 256 << 20;

/// What a block begins with. A frame's [`Event`]s follow, to the block's end.
#[derive(Debug, Serialize, Deserialize)]
pub enum Block<D = Definition> {
    /// The build that wrote the file.
    Writer(String),
    Definition(u64, D),
    Frame(Head),
    End,
    /// For a later release to add to the format. A tag that a reader does not know is skipped.
    Extra(u32, Vec<u8>),
}

/// What a frame begins with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Head {
    pub character: u64,
    pub seconds: f64,
    /// Whether a replay can start here.
    pub is_key: bool,
}

/// What stands before a block: its length, a checksum of that, and a checksum of the block. The first
/// checksum tells a damaged length from a file that was cut short.
pub fn prefix(block: &[u8]) -> [u8; 12] {
    let length = (block.len() as u32).to_le_bytes();
    let parts =
        [length, crc32fast::hash(&length).to_le_bytes(), crc32fast::hash(block).to_le_bytes()];
    core::array::from_fn(|index| parts.as_flattened()[index])
}

/// The name of this build, as a [`Block::Writer`] has it.
pub fn this_build() -> String {
    use std::env::consts::{ARCH, OS};
    alloc::format!("ik {} on {ARCH} {OS}", env!("CARGO_PKG_VERSION"))
}

#[inline]
pub fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    // It fails only for a list of unknown length, or a writer that does.
    let _ = postcard::to_io(value, bytes);
}
