//! Plays a scene, a frame at a time: sample the clip, move the goals, solve, share the twist.

use ik::{Limit, Pose, Real, Report, nalgebra::Point3};

use crate::{Scene, Solve};

/// Plays a [`Scene`]. It holds one frame, however long the scene is.
#[derive(Clone, Debug)]
pub struct Player<'a, T: Real = f32> {
    scene: &'a Scene<T>,
    solves: Vec<Solve<T>>,
    next: usize,
    input: Pose<T>,
    solved: Pose<T>,
    spare: Pose<T>,
}

/// One solved frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, T: Real = f32> {
    player: &'a Player<'a, T>,
    time: f64,
}

impl<'a, T: Real> Player<'a, T> {
    pub(crate) fn new(scene: &'a Scene<T>) -> Self {
        let pose = || scene.pose.clone();
        Self {
            scene,
            solves: scene.solves.clone(),
            next: 0,
            input: pose(),
            solved: pose(),
            spare: pose(),
        }
    }

    /// Solves the next frame, if there is one.
    pub fn advance(&mut self) -> Option<Frame<'_, T>> {
        let (Scene { rig, playback, twist_bones, .. }, frame) = (self.scene, self.next);
        if frame == playback.frames {
            return None;
        }
        self.next += 1;
        let (time, dt) =
            (frame as f64 / playback.fps, if frame > 0 { 1.0 / playback.fps } else { 0.0 });
        self.spare.clone_from(&self.input);
        if let Some(clip) = playback.clip.map(|clip| &rig.clips[clip]) {
            let (at, duration) = (playback.start + time, clip.duration().widen());
            let at = if playback.looped && duration > 0.0 { at.rem_euclid(duration) } else { at };
            clip.sample(T::of(at), &mut self.input);
        }
        if playback.warm && frame > 0 {
            self.carry_over();
        } else {
            self.solved.clone_from(&self.input);
        }
        for solve in &mut self.solves {
            solve.move_goals(&rig.skeleton, &self.input, &self.solved, T::of(time), T::of(dt));
            solve.run(&rig.skeleton, &mut self.solved, &mut self.spare);
        }
        twist_bones.iter().for_each(|bones| bones.apply(&mut self.solved));
        Some(Frame { player: self, time })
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
    }
}

impl<'a, T: Real> Frame<'a, T> {
    /// Seconds since the first frame.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The local pose before IK.
    pub fn input(&self) -> &'a Pose<T> {
        &self.player.input
    }

    /// The local pose after IK.
    pub fn solved(&self) -> &'a Pose<T> {
        &self.player.solved
    }

    /// Where each goal of the solve with this index is, after its path, attachment and smoothing.
    ///
    /// # Panics
    /// If the scene has no such [solve](Scene::solves).
    pub fn goal_positions(
        &self,
        solve: usize,
    ) -> impl Iterator<Item = Option<Point3<T>>> + use<'a, T> {
        self.player.solves[solve].marks.iter().map(|mark| mark.position)
    }

    /// A report for each goal of the solve with this index, as that solve left it.
    ///
    /// # Panics
    /// If the scene has no such [solve](Scene::solves).
    pub fn reports(&self, solve: usize) -> &'a [Report<T>] {
        &self.player.solves[solve].reports
    }
}
