//! Keeps the latest frames, in memory that is taken once.

use alloc::{collections::VecDeque, vec};
use std::{
    collections::{HashMap, HashSet},
    io::{self, Write},
};

use super::{Label, character::KEY_SECONDS, format::Block, stream::Stream};

/// Before each frame are its length and its time.
const LEAD: usize = 16;
/// So many characters, solvers and gaits need no allocation.
const USUAL_LABELS: usize = 256;

pub(super) struct Ring {
    seconds: f64,
    room: usize,
    bytes: VecDeque<u8>,
    /// The numbers of the oldest frame that it has, and of the next to come.
    oldest: u64,
    next: u64,
    /// Each with the number of the last frame that named it anew.
    labels: HashMap<u64, (Label, u64)>,
}

impl Ring {
    pub fn new(seconds: f64, room: usize) -> Self {
        // Filled, so that the system hands over its pages now and not in the middle of a frame.
        let mut bytes = VecDeque::from(vec![1; room]);
        bytes.clear();
        // What comes before a character's first key frame is of no use.
        let seconds = seconds.max(0.0) + KEY_SECONDS;
        Self {
            seconds,
            room,
            bytes,
            oldest: 0,
            next: 0,
            labels: HashMap::with_capacity(USUAL_LABELS),
        }
    }

    /// The length and the time of the oldest frame.
    fn lead(&self) -> Option<(usize, f64)> {
        let word = |at: usize| core::array::from_fn(|index| self.bytes[at + index]);
        (!self.bytes.is_empty())
            .then(|| (u64::from_le_bytes(word(0)) as usize, f64::from_le_bytes(word(8))))
    }

    pub fn push(&mut self, frame: &[u8], seconds: f64, labels: &[Label]) {
        let fits = |ring: &Self| ring.bytes.len() + LEAD + frame.len() <= ring.room;
        while let Some((length, _)) =
            self.lead().filter(|(_, then)| !fits(self) || (seconds - then).abs() > self.seconds)
        {
            self.bytes.drain(..LEAD + length);
            self.oldest += 1;
        }
        if !fits(self) {
            return;
        }
        for label in labels {
            if self.labels.len() == self.labels.capacity() {
                self.labels.retain(|_, (_, named)| *named >= self.oldest);
                self.labels.reserve(self.labels.len());
            }
            self.labels.insert(label.id(), (label.clone(), self.next));
        }
        self.bytes.extend(&(frame.len() as u64).to_le_bytes());
        self.bytes.extend(&seconds.to_le_bytes());
        self.bytes.extend(frame);
        self.next += 1;
    }

    pub fn save(&mut self, writer: impl Write) -> io::Result<()> {
        let mut stream = Stream::begin(writer)?;
        let mut labels: vec::Vec<_> =
            self.labels.values().filter(|(_, named)| *named >= self.oldest).collect();
        labels.sort_by_key(|(label, _)| label.id());
        labels.into_iter().try_for_each(|(label, _)| stream.define(label))?;
        let (mut rest, mut begun) = (&*self.bytes.make_contiguous(), HashSet::new());
        while let Some(length) = rest.first_chunk().map(|it| u64::from_le_bytes(*it) as usize) {
            let frame;
            (frame, rest) = rest[LEAD..].split_at(length);
            if let Ok(Block::Frame(head)) = postcard::from_bytes::<Block>(frame) {
                begun.extend(head.is_key.then_some(head.character));
                if begun.contains(&head.character) {
                    stream.write(frame)?;
                }
            }
        }
        stream.end()
    }
}
