//! Plays a scene, a frame at a time: sample the clip, move the goals, solve, share the twist.

use std::sync::Arc;

use ik::{Limit, Pose, Real};

use crate::{Frame, Scene, Solve};

/// Plays a [`Scene`]. It holds one frame, however long the scene is.
#[derive(Clone, Debug)]
pub struct Player<T: Real = f32> {
    pub(crate) scene: Arc<Scene<T>>,
    pub(crate) solves: Vec<Solve<T>>,
    next: usize,
    /// The frame that the poses are of.
    last: Option<usize>,
    pub(crate) input: Pose<T>,
    /// What the first solve began with: the input, unless the scene is warm.
    pub(crate) start: Pose<T>,
    pub(crate) solved: Pose<T>,
    spare: Pose<T>,
}

impl<T: Real> Player<T> {
    pub(crate) fn new(scene: Arc<Scene<T>>) -> Self {
        let [input, start, solved, spare] = [(); 4].map(|()| scene.pose.clone());
        Self {
            solves: scene.solves.clone(),
            scene,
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
    /// That frame is next, unless the scene is warm or smoothed: there each frame depends on the one
    /// before, so none is skipped, and going back starts again.
    pub fn head_for(&mut self, frame: usize) {
        if !self.scene.playback.warm && !self.solves.iter().any(Solve::is_smoothed) {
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
        self.spare.clone_from(&self.input);
        if let Some(clip) = playback.clip.map(|clip| &rig.clips[clip]) {
            let (at, duration) = (playback.start + time, clip.duration().widen());
            let at = if playback.looped && duration > 0.0 { at.rem_euclid(duration) } else { at };
            clip.sample(T::of(at), &mut self.input);
        }
        rig.mimics.iter().for_each(|mimic| mimic.apply(&mut self.input));
        if playback.warm && frame > 0 {
            self.carry_over();
        } else {
            self.solved.clone_from(&self.input);
        }
        self.start.clone_from(&self.solved);
        for solve in &mut self.solves {
            solve.move_goals(&rig.skeleton, &self.input, &self.solved, T::of(time), T::of(dt));
            solve.run(&rig.skeleton, &mut self.solved, &mut self.spare, &mut ());
        }
        twist_bones.iter().for_each(|bones| bones.apply(&mut self.solved));
        self.current()
    }

    /// Keeps what the solves have changed since the last input, which `spare` holds, and lets
    /// everything else follow the clip. Stretch is not kept, or it would add up.
    fn carry_over(&mut self) {
        let joints = self.scene.skeleton().joints().iter().zip(self.solved.iter_mut());
        for ((joint, solved), (last, input)) in joints.zip(self.spare.iter().zip(self.input.iter()))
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
