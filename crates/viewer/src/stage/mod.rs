//! A scene at play. It runs in its own precision, and is shown in `f64`.

mod anatomy;
mod checkpoints;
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

use ik::{
    debug::{BodyStep, Candidate, Standing},
    nalgebra::Vector3,
};
use ik_scene::AnyScene;

pub use anatomy::Anatomy;
use checkpoints::Checkpoints;
pub use climb::{ClimbInfo, ClimbState, Reaches};
use frame::Shown;
pub use frame::{GoalId, GoalState, PoleState, SolvedFrame};
pub use info::SceneInfo;
use layers::{LayersInfo, LayersState};
pub use player::{Probe, TraceStep};
pub use walk::{FootState, Ray, WalkInfo};

/// How long the drawing thread spends on getting to a frame, before it leaves that to another.
const CATCH_UP: Duration = Duration::from_millis(8);

pub struct Stage {
    player: Box<dyn player::AnyPlayer>,
    checkpoints: Checkpoints,
    /// While the player is on its way after a drag, this one has the frame on show.
    preview: Option<Box<dyn player::AnyPlayer>>,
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
        let mut checkpoints = Checkpoints::new(info.frames);
        checkpoints.seek(&mut player, frame.min(info.frames - 1), Instant::now() + CATCH_UP);
        let moment = Arc::new(player.moment(&info, shown));
        Self { player, checkpoints, preview: None, info, moment, shown, reaches: None }
    }

    /// The player that has the frame on show.
    fn shown_player(&self) -> &dyn player::AnyPlayer {
        &**self.preview.as_ref().unwrap_or(&self.player)
    }

    fn refresh(&mut self) {
        (self.moment, self.reaches) =
            (Arc::new(self.shown_player().moment(&self.info, self.shown)), None);
    }

    /// Until it has played up to the frame of an `earlier` stage, it shows a [preview](ik_scene::Player::preview) of that.
    pub fn preview(&mut self, earlier: &Self) {
        if self.moment.index != earlier.moment.index {
            let mut preview = self.player.copy();
            preview.preview(earlier.shown_player());
            self.preview = Some(preview);
            self.refresh();
        }
    }

    /// Whether it shows this frame, as the scene really has it.
    pub fn is_at(&self, frame: usize) -> bool {
        self.preview.is_none() && self.moment.index == frame
    }

    pub fn has_ik(&self) -> bool {
        self.shown != Shown::Input
    }

    /// Without IK, a walk's moments hold the input pose and no goals. Other scenes always have it.
    pub fn set_ik(&mut self, has_ik: bool) {
        let shown = if has_ik || self.info.walk.is_none() { Shown::Solved } else { Shown::Input };
        if std::mem::replace(&mut self.shown, shown) != shown {
            self.refresh();
        }
    }

    /// Moves toward a frame, and says whether it has arrived.
    pub fn show(&mut self, frame: usize) -> bool {
        let frame = frame.min(self.info.frames - 1);
        if !self.is_at(frame) {
            let before = self.player.frame();
            self.checkpoints.seek(&mut self.player, frame, Instant::now() + CATCH_UP);
            let now = self.player.frame();
            if self.preview.take_if(|_| now == Some(frame)).is_some() || now != before {
                self.refresh();
            }
        }
        self.is_at(frame)
    }

    /// Goes to a frame, however long that takes.
    pub fn wait_for(&mut self, frame: usize) {
        while !self.show(frame) {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// As [`ik_scene::Player::follow_drag`].
    pub fn follow_drag(&mut self, earlier: Option<&Self>, dt: f64) -> bool {
        let is_swinging = self.player.follow_drag(earlier.map(|it| &*it.player as _), dt);
        self.refresh();
        is_swinging
    }

    /// As [`ik_scene::Player::let_go`].
    pub fn let_go(&mut self) {
        self.player.let_go();
    }

    /// As [`ik_scene::Player::steer`].
    pub fn steer(&mut self, key: [f64; 3]) -> Result<(), &'static str> {
        self.checkpoints.clear();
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
        let known = self
            .reaches
            .take()
            .unwrap_or_else(|| (key, Arc::new(self.shown_player().reaches(limb))));
        self.reaches.insert(known).1.clone()
    }

    /// The footholds that the planter has weighed, or the holds that the climber has.
    pub fn candidates(&self) -> Vec<Candidate> {
        self.shown_player().candidates()
    }

    /// The steps of a whole-body solve, or with none, the climber's.
    pub fn body_steps(&self, solve: Option<usize>) -> Vec<BodyStep> {
        self.shown_player().body_steps(solve)
    }

    /// This frame, as a scene of its own.
    pub fn export(&self) -> String {
        self.shown_player().write(None)
    }

    /// A solve's table, with the values that it has in this frame.
    pub fn write_solve(&self, solve: usize) -> String {
        self.shown_player().write(Some(solve))
    }

    /// One solve of this frame, to run again.
    pub fn probe(&self, solve: usize) -> Option<Box<dyn Probe>> {
        self.shown_player().probe(solve)
    }
}
