//! A drive under way. Its keys go straight to the stage, and join the scene's text when it ends.

use std::sync::Arc;

use ik::nalgebra::Vector3;
use ik_scene::Playback;

use crate::{
    document::{Document, draft::tidy, drive},
    stage::{SolvedFrame, Stage},
};

/// A turn of fewer degrees than this, as when the camera orbits, waits so many seconds after the last key.
const SLIGHT_TURN: f64 = 30.0;
const KEY_SPACING: f64 = 0.1;

/// What the player asks for.
#[derive(Clone, Copy)]
pub struct Stick {
    /// A level direction in the world, or for a climber the stick's own right and up.
    pub way: Vector3<f64>,
    pub is_hurried: bool,
}

pub struct Driving {
    pub stick: Option<Stick>,
    /// The frame at which the player took over.
    pub first: usize,
    /// Each is as the scene file has it.
    pub keys: Vec<[f64; 3]>,
    /// Whether the stick has been pushed at all.
    pub has_moved: bool,
    /// The frames that the last [`play_to`](Self::play_to) went through.
    pub played: Vec<Arc<SolvedFrame>>,
}

impl Driving {
    /// Takes over a scene's own `drive` at this frame, and any other walk at its start. The stage is as long as a
    /// scene can be.
    pub fn begin(document: &Document, frame: usize, fps: f64) -> Result<(Self, Stage), String> {
        let mut draft = document.draft().clone();
        let (mut keys, first) = drive::keys(&draft).map_or((Vec::new(), 0), |keys| (keys, frame));
        let seconds = first as f64 / fps;
        keys.retain(|key| key[0] <= seconds);
        drive::set(&mut draft, &keys, Playback::LAST_FRAME, fps);
        let stage = Stage::new(&document.preview(&draft)?, seconds);
        Ok((Self { stick: None, first, keys, has_moved: false, played: Vec::new() }, stage))
    }

    pub fn play_to(&mut self, stage: &mut Stage, frame: usize) -> Result<(), &'static str> {
        self.played.clear();
        if stage.moment.index < self.first {
            stage.show(self.first);
            return Ok(());
        }
        for frame in stage.moment.index + 1..=frame {
            if let Some(key) = self.next_key(stage) {
                stage.steer(key)?;
                self.keys.push(key);
                self.has_moved |= self.stick.is_some();
            }
            stage.wait_for(frame);
            self.played.push(stage.moment.clone());
        }
        Ok(())
    }

    /// `None` while the last key still says what the stick does. Its numbers are rounded as the file will have them.
    fn next_key(&self, stage: &Stage) -> Option<[f64; 3]> {
        let [since, last_speed, last_heading] = self.keys.last().copied().unwrap_or_default();
        // Between two frames, so that rounding cannot put the key before one that has been played.
        let seconds = drive::time_of(stage.moment.index as f64 + 0.5, stage.info.fps);
        if stage.info.climb.is_some() {
            let way = self.stick.map_or(Vector3::zeros(), |it| it.way);
            return ([way.x, way.y] != [last_speed, last_heading])
                .then_some([seconds, way.x, way.y]);
        }
        let Some(Stick { way, is_hurried }) = self.stick else {
            return (last_speed > 0.0).then_some([seconds, 0.0, last_heading]);
        };
        let speed = stage.info.layers.as_ref()?.speeds?[usize::from(is_hurried)];
        let (speed, heading) = (tidy(speed, 1e3 * speed), stage.heading_of(way)?.round());
        let turn = ((heading - last_heading + 180.0).rem_euclid(360.0) - 180.0).abs();
        let is_due = turn >= SLIGHT_TURN || turn > 0.0 && seconds - since >= KEY_SPACING;
        (speed != last_speed || is_due || !self.has_moved).then_some([seconds, speed, heading])
    }
}
