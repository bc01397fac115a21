//! A scene at play. It runs in its own precision, and is shown in `f64`.

mod anatomy;
mod climb;
mod frame;
mod info;
mod layers;
mod player;
mod walk;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ik::{debug::Standing, nalgebra::Vector3};
use ik_scene::AnyScene;

pub use anatomy::Anatomy;
pub use climb::{ClimbInfo, ClimbState, Reaches};
use frame::Shown;
pub use frame::{GoalId, GoalState, PoleState, SolvedFrame};
pub use info::SceneInfo;
use layers::{LayersInfo, LayersState};
pub use player::{Probe, TraceStep};
pub use walk::{FootState, Ray, WalkInfo};

/// How long a frame may spend on a scene that has to be played from its start.
const CATCH_UP: Duration = Duration::from_millis(40);

pub struct Stage {
    player: Box<dyn player::AnyPlayer>,
    pub info: Arc<SceneInfo>,
    pub moment: Arc<SolvedFrame>,
    shown: Shown,
    /// With the frame and the limb that they are of.
    reaches: Option<([usize; 2], Arc<Reaches>)>,
}

impl Stage {
    /// At the frame of that time, or as near as [`show`](Self::show) gets.
    pub fn new(scene: &AnyScene, seconds: f64) -> Self {
        Self::showing(scene, seconds, Shown::Solved)
    }

    /// With the poses that a recording has, in place of those that are solved again.
    pub fn as_recorded(scene: &AnyScene, seconds: f64) -> Self {
        Self::showing(scene, seconds, Shown::Recorded)
    }

    fn showing(scene: &AnyScene, seconds: f64, shown: Shown) -> Self {
        let mut player: Box<dyn player::AnyPlayer> = match scene {
            AnyScene::F32(scene) => Box::new(scene.player()),
            AnyScene::F64(scene) => Box::new(scene.player()),
        };
        let info = Arc::new(player.extent());
        let frame = (seconds * info.fps).round() as usize;
        player.play_to(frame.min(info.frames - 1), Instant::now() + CATCH_UP);
        Self { moment: Arc::new(player.moment(&info, shown)), player, info, shown, reaches: None }
    }

    pub fn has_ik(&self) -> bool {
        self.shown != Shown::Input
    }

    /// Without IK, a walk's moments hold the input pose and no goals. Other scenes always have it.
    pub fn set_ik(&mut self, has_ik: bool) {
        let shown = if has_ik || self.info.walk.is_none() { Shown::Solved } else { Shown::Input };
        if std::mem::replace(&mut self.shown, shown) != shown {
            self.moment = Arc::new(self.player.moment(&self.info, shown));
        }
    }

    /// Moves toward a frame, and says whether it has arrived.
    pub fn show(&mut self, frame: usize) -> bool {
        let frame = frame.min(self.info.frames - 1);
        if self.moment.index != frame {
            self.player.play_to(frame, Instant::now() + CATCH_UP);
            self.moment = Arc::new(self.player.moment(&self.info, self.shown));
        }
        self.moment.index == frame
    }

    /// As [`ik_scene::Player::follow_drag`].
    pub fn follow_drag(&mut self, earlier: Option<&Self>, dt: f64) -> bool {
        let is_swinging = self.player.follow_drag(earlier.map(|it| &*it.player as _), dt);
        self.moment = Arc::new(self.player.moment(&self.info, self.shown));
        is_swinging
    }

    /// As [`ik_scene::Player::let_go`].
    pub fn let_go(&mut self) {
        self.player.let_go();
    }

    /// As [`ik_scene::Player::steer`].
    pub fn steer(&mut self, key: [f64; 3]) -> Result<(), &'static str> {
        self.player.steer(key)
    }

    /// As [`ik_scene::Player::heading_of`].
    pub fn heading_of(&self, way: Vector3<f64>) -> Option<f64> {
        self.player.heading_of(way)
    }

    /// A joint that no solve moves is not stopping anything, so it is not said to be on a stop.
    pub fn standing(&self, joint: usize) -> Standing {
        match Standing::of(&self.info.skeleton.joints()[joint], &self.moment.solved[joint]) {
            Standing::OnStop if self.info.is_idle(joint) => Standing::Inside,
            standing => standing,
        }
    }

    /// Which holds a climber's limb can reach in this frame.
    pub fn reaches(&mut self, limb: usize) -> Arc<Reaches> {
        let key = [self.moment.index, limb];
        self.reaches.take_if(|(known, _)| *known != key);
        self.reaches.get_or_insert_with(|| (key, Arc::new(self.player.reaches(limb)))).1.clone()
    }

    /// This frame, as a scene of its own.
    pub fn export(&self) -> String {
        self.player.write(None)
    }

    /// A solve's table, with the values that it has in this frame.
    pub fn write_solve(&self, solve: usize) -> String {
        self.player.write(Some(solve))
    }

    /// One solve of this frame, to run again.
    pub fn probe(&self, solve: usize) -> Option<Box<dyn Probe>> {
        self.player.probe(solve)
    }
}
