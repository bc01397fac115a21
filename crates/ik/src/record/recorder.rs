//! Where all the characters' frames go.

use alloc::{boxed::Box, string::ToString, sync::Arc};
use core::{
    fmt, mem,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};
use std::{
    io::{self, Write},
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::{ring::Ring, stream::Stream};
use crate::rig::tap::Origin;

/// Takes the frames of any number of [`Character`](super::Character)s, from any threads. See the [module](super).
///
/// A clone is the same recorder. The default is off, and so are its characters.
#[derive(Clone, Default)]
pub struct Recorder(Option<Arc<Shared>>);

struct Shared {
    sink: Mutex<Sink>,
    has_stopped: AtomicBool,
    has_missed: AtomicBool,
}

enum Sink {
    Ring(Ring),
    Stream(Stream<Box<dyn Write + Send>>),
    Stopped(Option<io::Error>),
}

impl Recorder {
    /// Keeps each character's last `seconds`, or as much of them as fits in `bytes`, to be [saved](Self::save).
    /// It takes that memory at once. Allow 150 KB for each second of each biped at 60 frames a second.
    pub fn ring(seconds: f64, bytes: usize) -> Self {
        Self::with(Sink::Ring(Ring::new(seconds, bytes)))
    }

    /// Writes each character's frame as it ends, in one call, on the thread that made it. A bare `File`
    /// then loses nothing in a crash, and a `BufWriter` is quicker.
    ///
    /// If the writer fails, recording stops and the game goes on: see [`is_on`](Self::is_on).
    pub fn stream(writer: impl Write + Send + 'static) -> Self {
        let stream = Stream::begin(Box::new(writer) as Box<dyn Write + Send>);
        Self::with(stream.map_or_else(|error| Sink::Stopped(Some(error)), Sink::Stream))
    }

    fn with(sink: Sink) -> Self {
        let has_stopped = matches!(sink, Sink::Stopped(_)).into();
        Self(Some(Arc::new(Shared { sink: sink.into(), has_stopped, has_missed: false.into() })))
    }

    /// Whether it is recording. It is not once it has [finished](Self::finish), or its writer has failed.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| !shared.has_stopped.load(Relaxed))
    }

    /// Whether a character has begun to miss a goal, or to have its input refused, since this was last asked.
    /// A miss that goes on is told once, and one that is [on purpose](crate::Reason::Eased) never.
    pub fn take_miss(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.has_missed.swap(false, Relaxed))
    }

    /// Writes what a [ring](Self::ring) holds, and goes on recording. Frames that end meanwhile wait for
    /// it, so for a short pause save to a `Vec<u8>`.
    ///
    /// # Errors
    /// Those of the writer, or if this is no ring.
    pub fn save(&self, writer: impl Write) -> io::Result<()> {
        if let Some(Sink::Ring(ring)) = self.sink().as_deref_mut() {
            return ring.save(writer);
        }
        Err(io::Error::new(io::ErrorKind::Unsupported, "the recorder has no ring to save"))
    }

    /// Stops for good: ends a stream's file, or frees a ring. That also happens when the recorder and all
    /// its characters have been dropped, with no word of an error.
    ///
    /// # Errors
    /// The writer's first, now or earlier.
    pub fn finish(&self) -> io::Result<()> {
        self.0.iter().for_each(|shared| shared.has_stopped.store(true, Relaxed));
        self.sink().map_or(Ok(()), |mut sink| sink.finish())
    }

    fn sink(&self) -> Option<MutexGuard<'_, Sink>> {
        self.0.as_ref().map(|shared| shared.sink.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// `origins` are those that the frame is the first to name since the character's last key frame.
    pub(super) fn submit(&self, frame: &[u8], origins: &[Origin], has_missed: bool) {
        let Some((shared, mut sink)) = self.0.as_ref().zip(self.sink()) else { return };
        let written = match &mut *sink {
            Sink::Ring(ring) => {
                ring.push(frame, origins);
                Ok(())
            }
            Sink::Stream(stream) => origins
                .iter()
                .try_for_each(|origin| stream.define(origin))
                .and_then(|()| stream.write(frame))
                .and_then(|()| if has_missed { stream.flush() } else { Ok(()) }),
            Sink::Stopped(_) => Ok(()),
        };
        if let Err(error) = written {
            *sink = Sink::Stopped(Some(error));
            shared.has_stopped.store(true, Relaxed);
        }
        if has_missed {
            shared.has_missed.store(true, Relaxed);
        }
    }
}

impl Sink {
    fn finish(&mut self) -> io::Result<()> {
        let error = match mem::replace(self, Self::Stopped(None)) {
            Self::Stream(mut stream) => stream.end().err(),
            Self::Stopped(error) => error,
            Self::Ring(_) => None,
        };
        *self = Self::Stopped(error.as_ref().map(|it| io::Error::new(it.kind(), it.to_string())));
        error.map_or(Ok(()), Err)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let _ = self.sink.get_mut().map(Sink::finish);
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("is_on", &self.is_on()).finish()
    }
}
