//! Writes a file's blocks.

use alloc::vec::Vec;
use std::{
    collections::HashMap,
    io::{self, Write},
};

use super::format::{Block, MAGIC, MOST_BYTES, VERSION, append, prefix, this_build};
use crate::rig::tap::Origin;

pub(super) struct Stream<W> {
    writer: W,
    /// The definitions that the file has.
    written: HashMap<u64, Origin>,
    /// A block goes out in one write, so that a crash seldom cuts one in two.
    bytes: Vec<u8>,
}

impl<W: Write> Stream<W> {
    pub fn begin(mut writer: W) -> io::Result<Self> {
        writer.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        let mut stream = Self { writer, written: HashMap::new(), bytes: Vec::new() };
        stream.put(&Block::Writer(this_build())).map(|()| stream)
    }

    fn put(&mut self, block: &Block) -> io::Result<()> {
        let mut bytes = Vec::new();
        append(&mut bytes, block);
        self.write(&bytes)
    }

    pub fn write(&mut self, block: &[u8]) -> io::Result<()> {
        if block.len() > MOST_BYTES {
            return Err(io::Error::other("a frame or a gait is over the limit of 256 MiB"));
        }
        self.bytes.clear();
        self.bytes.extend_from_slice(&prefix(block));
        self.bytes.extend_from_slice(block);
        self.writer.write_all(&self.bytes)
    }

    /// Writes a definition, after those that it refers to, unless the file has it.
    pub fn define(&mut self, origin: &Origin) -> io::Result<()> {
        if self.written.contains_key(&origin.id()) {
            return Ok(());
        }
        origin.base().into_iter().try_for_each(|base| self.define(base))?;
        if self.written.len() == self.written.capacity() {
            self.written.retain(|_, origin| origin.is_in_use());
            self.written.reserve(self.written.len());
        }
        self.written.insert(origin.id(), origin.clone());
        self.write(&origin.block())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    pub fn end(&mut self) -> io::Result<()> {
        self.put(&Block::End)?;
        self.flush()
    }
}
