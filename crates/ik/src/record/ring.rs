//! Keeps the latest frames, in memory that is taken once.

use alloc::{collections::VecDeque, vec, vec::Vec};
use core::iter::from_fn;
use std::{
    collections::HashMap,
    io::{self, BufWriter, Write},
};

use super::{
    format::{Block, Head},
    stream::Stream,
};
use crate::rig::tap::Origin;

/// Each frame is preceded by its length, in this many bytes.
const LEAD: usize = size_of::<usize>();
/// So many characters, solvers and gaits need no allocation.
const USUAL_ORIGINS: usize = 256;
/// A clock that jumps, as after a pause, counts as having gone on by these seconds.
const LONGEST_STEP: f64 = 0.25;

pub(super) struct Ring {
    seconds: f64,
    room: usize,
    bytes: VecDeque<u8>,
    /// The numbers of the oldest frame that it has, and of the next to come.
    oldest: u64,
    next: u64,
    /// The origins, each with the number of the last frame that named it anew.
    origins: HashMap<u64, (Origin, u64)>,
}

impl Ring {
    pub fn new(seconds: f64, room: usize) -> Self {
        // It is filled, so that the system hands over its pages now and not in the middle of a frame.
        let mut bytes = VecDeque::from(vec![1; room]);
        bytes.clear();
        let origins = HashMap::with_capacity(USUAL_ORIGINS);
        Self { seconds, room, bytes, oldest: 0, next: 0, origins }
    }

    pub fn push(&mut self, frame: &[u8], origins: &[Origin]) {
        while self.bytes.len() + LEAD + frame.len() > self.room {
            // A frame that can never fit leaves the ring empty, so that no replay steps over the gap.
            if self.bytes.is_empty() {
                return;
            }
            let length = usize::from_ne_bytes(core::array::from_fn(|index| self.bytes[index]));
            self.bytes.drain(..LEAD + length);
            self.oldest += 1;
        }
        for origin in origins {
            if self.origins.len() == self.origins.capacity() {
                self.origins.retain(|_, (_, named)| *named >= self.oldest);
                self.origins.reserve(self.origins.len());
            }
            self.origins.insert(origin.id(), (origin.clone(), self.next));
        }
        self.bytes.extend(&frame.len().to_ne_bytes());
        self.bytes.extend(frame);
        self.next += 1;
    }

    pub fn save(&mut self, writer: impl Write) -> io::Result<()> {
        let mut rest = &*self.bytes.make_contiguous();
        let frames = from_fn(|| {
            let (length, after) = rest.split_first_chunk()?;
            let frame;
            (frame, rest) = after.split_at(usize::from_ne_bytes(*length));
            let Ok(Block::Frame(head)) = postcard::from_bytes::<Block>(frame) else { return None };
            Some((head, frame))
        });
        let frames: Vec<_> = frames.collect();
        let starts = starts(frames.iter().map(|it| it.0), self.seconds);
        let first = self.oldest + starts.values().min().map_or(0, |&it| it as u64);

        let mut stream = Stream::begin(BufWriter::with_capacity(1 << 16, writer))?;
        let mut origins: Vec<_> =
            self.origins.values().filter(|(_, named)| *named >= first).collect();
        origins.sort_by_key(|(origin, _)| origin.id());
        origins.into_iter().try_for_each(|(origin, _)| stream.define(origin))?;
        for (index, (head, frame)) in frames.iter().enumerate() {
            if starts.get(&head.character).is_some_and(|&start| index >= start) {
                stream.write(frame)?;
            }
        }
        stream.end()
    }
}

/// For each character, the index of its last key frame that has `seconds` after it, or else of its first.
fn starts(
    heads: impl DoubleEndedIterator<Item = Head> + ExactSizeIterator,
    seconds: f64,
) -> HashMap<u64, usize> {
    let (mut starts, mut clocks) = (HashMap::new(), HashMap::new());
    for (index, head) in heads.enumerate().rev() {
        let (later, covered, is_enough) =
            clocks.entry(head.character).or_insert((head.seconds, 0.0, false));
        *covered += (core::mem::replace(later, head.seconds) - head.seconds)
            .clamp(-LONGEST_STEP, LONGEST_STEP);
        if head.is_key && !*is_enough {
            starts.insert(head.character, index);
            *is_enough = *covered >= seconds;
        }
    }
    starts
}
