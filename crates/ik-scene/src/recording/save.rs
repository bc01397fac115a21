//! Records a scene.

use std::{
    io::{self, Write},
    path::Path,
    sync::mpsc::{Sender, channel},
};

use ik::{Real, record::Recorder};
use ik_scene_file::write_whole;

use crate::Scene;

/// A recorder owns its writer, and a file that is written whole only lends its own.
struct Relay(Sender<Vec<u8>>);

impl Write for Relay {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<T: Real> Scene<T> {
    /// Plays every frame, and writes a recording of one character with this `name`, whole or not at all.
    ///
    /// # Errors
    /// Those of the disk, in words that name the file.
    pub fn record(&self, name: &str, output: &Path) -> io::Result<()> {
        write_whole(output, |out| {
            let (sender, blocks) = channel();
            let recorder = Recorder::stream(Relay(sender));
            let (mut character, mut player) =
                (recorder.character(name, self.skeleton()), self.player());
            let mut pass_on = || blocks.try_iter().try_for_each(|block| out.write_all(&block));
            while player.advance_recorded(&mut character).is_some() {
                pass_on()?;
            }
            recorder.finish().and_then(|()| pass_on())
        })
    }
}
