//! Keeps the last seconds of every character's IK, and saves them at a key press.

use std::{io, path::PathBuf};

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_input::{ButtonInput, keyboard::KeyCode};
use ik::record::Recorder;

use crate::{IkState, IkSystems};

/// Saves the last seconds as `ik-1.ikrec`, `ik-2.ikrec` and so on, which `ik-viewer` opens and `ik replay` solves again.
#[derive(Resource, Clone, Debug)]
pub struct RecordPlugin {
    /// The key that saves. The default is F9.
    pub key: KeyCode,
    /// How many seconds it keeps. The default is 10.
    pub seconds: f64,
    /// The most memory that it takes, for all the characters. The default is 64 MiB.
    pub bytes: usize,
    /// Where the files go. The default is the working folder.
    pub folder: PathBuf,
}

/// A recording has been written to this file.
#[derive(Message, Clone, Debug)]
pub struct RecordingSaved(pub PathBuf);

#[derive(Resource)]
struct Ring(Recorder);

impl Default for RecordPlugin {
    fn default() -> Self {
        Self { key: KeyCode::F9, seconds: 10.0, bytes: 64 << 20, folder: ".".into() }
    }
}

impl Plugin for RecordPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone())
            .insert_resource(Ring(Recorder::ring(self.seconds, self.bytes)))
            .add_message::<RecordingSaved>()
            .add_systems(
                PostUpdate,
                (
                    begin.after(IkSystems::Bind).before(IkSystems::Solve),
                    save.after(IkSystems::Solve),
                ),
            );
    }
}

fn begin(mut new: Query<&mut IkState, Added<IkState>>, ring: Res<Ring>) {
    for mut state in &mut new {
        state.recording = Some(ring.0.character(&state.name, state.skeleton()));
    }
}

fn write(ring: &Ring, settings: &RecordPlugin) -> io::Result<PathBuf> {
    let mut file = tempfile::NamedTempFile::new_in(&settings.folder)?;
    ring.0.save(&mut file)?;
    let mut paths = (1..).map(|number| settings.folder.join(format!("ik-{number}.ikrec")));
    let path = paths.find(|it| !it.exists()).unwrap_or_default();
    file.persist_noclobber(&path)?;
    Ok(path)
}

fn save(
    keys: Option<Res<ButtonInput<KeyCode>>>,
    ring: Res<Ring>,
    settings: Res<RecordPlugin>,
    mut saved: MessageWriter<RecordingSaved>,
) {
    if keys.is_some_and(|it| it.just_pressed(settings.key)) {
        match write(&ring, &settings) {
            Ok(path) => {
                log::info!(
                    "saved the last seconds of IK: open them with `ik-viewer {}`",
                    path.display()
                );
                saved.write(RecordingSaved(path));
            }
            Err(why) => {
                log::error!("cannot save a recording in {}: {why}", settings.folder.display())
            }
        }
    }
}
