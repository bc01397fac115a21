//! A scene at play. It runs in its own precision, and is shown in `f64`.

mod anatomy;
mod engine;
mod moment;
mod outline;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ik::debug::Standing;
use ik_scene::AnyScene;

pub use anatomy::Anatomy;
pub use engine::{Probe, TraceStep};
pub use moment::{GoalId, GoalState, Moment, PoleState};
pub use outline::Outline;

/// How long a frame may spend on a warm or smoothed scene that has to be played from its start.
const CATCH_UP: Duration = Duration::from_millis(40);

pub struct Stage {
    engine: Box<dyn engine::Engine>,
    pub outline: Arc<Outline>,
    pub moment: Arc<Moment>,
}

impl Stage {
    /// At the frame of that time, or as near as [`show`](Self::show) gets.
    pub fn new(scene: &AnyScene, seconds: f64) -> Self {
        let mut engine: Box<dyn engine::Engine> = match scene {
            AnyScene::F32(scene) => Box::new(scene.player()),
            AnyScene::F64(scene) => Box::new(scene.player()),
        };
        let outline = Arc::new(engine.outline());
        let frame = (seconds * outline.fps).round() as usize;
        let moment =
            engine.play_to(frame.min(outline.frames - 1), Instant::now() + CATCH_UP, &outline);
        Self { engine, outline, moment: Arc::new(moment) }
    }

    /// Moves toward a frame, and says whether it has arrived.
    pub fn show(&mut self, frame: usize) -> bool {
        let frame = frame.min(self.outline.frames - 1);
        if self.moment.index != frame {
            self.moment =
                Arc::new(self.engine.play_to(frame, Instant::now() + CATCH_UP, &self.outline));
        }
        self.moment.index == frame
    }

    /// A joint that no solve moves is not stopping anything, so it is not said to be on a stop.
    pub fn standing(&self, joint: usize) -> Standing {
        match Standing::of(&self.outline.skeleton.joints()[joint], &self.moment.solved[joint]) {
            Standing::OnStop if self.outline.is_idle(joint) => Standing::Inside,
            standing => standing,
        }
    }

    /// One solve of this frame, to run again.
    pub fn probe(&self, solve: usize) -> Option<Box<dyn Probe>> {
        self.engine.probe(solve)
    }
}
