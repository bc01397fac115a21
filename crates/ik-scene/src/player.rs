//! Plays a scene, a frame at a time: sample the clip, plant the feet or climb, move the goals, solve, share the twist.

use std::sync::Arc;

use ik::{Limit, Pose, Real};

use crate::{
    ClimbState, Frame, Scene, Solve,
    feet::{Clock, Walker},
};

/// Plays a [`Scene`]. It holds one frame, however long the scene is.
#[derive(Clone, Debug)]
pub struct Player<T: Real = f32> {
    pub(crate) scene: Arc<Scene<T>>,
    pub(crate) solves: Vec<Solve<T>>,
    next: usize,
    /// The frame that the poses are of.
    last: Option<usize>,
    pub(crate) input: Pose<T>,
    pub(crate) walker: Option<Walker<T>>,
    pub(crate) climb: Option<ClimbState<T>>,
    /// The input, with its feet planted or on the wall.
    planted: Pose<T>,
    /// What the first solve began with: that, unless the scene is warm.
    pub(crate) start: Pose<T>,
    pub(crate) solved: Pose<T>,
    spare: Pose<T>,
}

impl<T: Real> Player<T> {
    pub(crate) fn new(scene: Arc<Scene<T>>) -> Self {
        let [input, planted, start, solved, spare] = [(); 5].map(|()| scene.pose.clone());
        Self {
            solves: scene.solves.clone(),
            walker: scene.walk().map(Walker::new),
            climb: scene.climb().map(ClimbState::new),
            scene,
            planted,
            next: 0,
            last: None,
            input,
            start,
            solved,
            spare,
        }
    }

    /// What it plays.
    pub fn scene(&self) -> &Scene<T> {
        &self.scene
    }

    /// The frame that it solved last, if any.
    pub fn current(&self) -> Option<Frame<'_, T>> {
        self.last.map(|index| Frame { player: self, index })
    }

    /// Takes the shortest way for [`advance`](Self::advance) to come to the frame with this index.
    /// That frame is next, unless the scene is warm, smoothed, walks or climbs: there each frame depends on
    /// the one before, so none is skipped, and going back starts again.
    pub fn head_for(&mut self, frame: usize) {
        let is_smoothed = self.solves.iter().any(Solve::is_smoothed);
        if !self.scene.playback.warm
            && !is_smoothed
            && self.walker.is_none()
            && self.climb.is_none()
        {
            self.next = frame.min(self.scene.frame_count());
        } else if frame < self.next {
            *self = Self::new(self.scene.clone());
        }
    }

    /// Solves the next frame, if there is one.
    pub fn advance(&mut self) -> Option<Frame<'_, T>> {
        let (scene, frame) = (self.scene.clone(), self.next);
        let Scene { rig, playback, twist_bones, .. } = &*scene;
        if frame == playback.frames {
            return None;
        }
        (self.last, self.next) = (Some(frame), frame + 1);
        let (time, dt) =
            (frame as f64 / playback.fps, if frame > 0 { 1.0 / playback.fps } else { 0.0 });
        self.spare.clone_from(&self.planted);
        self.input.clone_from(&scene.pose);
        let (mut laps, mut clip_time) = (0, T::zero());
        if let Some(clip) = playback.clip.map(|clip| &rig.clips[clip]) {
            let at = playback.start + time;
            (laps, clip_time) = if playback.looped { clip.wrap(at) } else { (0, T::of(at)) };
            clip.sample(clip_time, &mut self.input);
        }
        rig.mimics.iter().for_each(|mimic| mimic.apply(&mut self.input));
        self.planted.clone_from(&self.input);
        if let Some((walker, walk)) = self.walker.as_mut().zip(scene.walk()) {
            let clock = Clock { seconds: time, dt, laps, clip_time: clip_time.widen() };
            walker.advance(walk, &rig.skeleton, clock, [&mut self.input, &mut self.planted]);
        }
        if let Some((state, climb)) = self.climb.as_mut().zip(scene.climb()) {
            state.advance(climb, time, dt, &mut self.planted);
        }
        if playback.warm && frame > 0 {
            self.carry_over();
        } else {
            self.solved.clone_from(&self.planted);
        }
        self.start.clone_from(&self.solved);
        for solve in &mut self.solves {
            solve.move_goals(&rig.skeleton, &self.planted, &self.solved, T::of(time), T::of(dt));
            solve.run(&rig.skeleton, &mut self.solved, &mut self.spare, &mut ());
        }
        twist_bones.iter().for_each(|bones| bones.apply(&mut self.solved));
        if let Some((walker, walk)) = self.walker.as_mut().zip(scene.walk()) {
            walker.measure(walk, &rig.skeleton, time, [&self.solved, &self.input]);
        }
        self.current()
    }

    /// Keeps what the solves have changed since the last input, which `spare` holds, and lets
    /// everything else follow the clip. Stretch is not kept, or it would add up.
    fn carry_over(&mut self) {
        let joints = self.scene.skeleton().joints().iter().zip(self.solved.iter_mut());
        for ((joint, solved), (last, input)) in
            joints.zip(self.spare.iter().zip(self.planted.iter()))
        {
            let slides = matches!(joint.limit(), Limit::Free | Limit::Slider { .. });
            if solved.rotation.coords == last.rotation.coords {
                solved.rotation = input.rotation;
            }
            if !slides || solved.translation == last.translation {
                solved.translation = input.translation;
            }
            solved.scale = input.scale;
        }
        self.scene.rig.mimics.iter().for_each(|mimic| mimic.apply(&mut self.solved));
    }
}
