//! Plays a scene, a frame at a time: sample the clip or the layers, plant the feet or climb, move the goals, solve, share the twist.

use std::{mem::swap, sync::Arc};

use ik::{
    Placement, Pose, Real,
    feet::Motion,
    nalgebra::Vector3,
    record::{Character, RecordedPose},
};

use ik_anim::{Morph, graph::Animator};

use crate::{
    ClimbState, Frame, Scene, Solve,
    character::Actor,
    feet::{Clock, CrowdWalkers, Walker},
    recording::{Replay, note_foot_errors},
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
    pub(crate) morphs: Vec<f32>,
    pub(crate) animator: Option<Animator<T>>,
    pub(crate) walker: Option<Walker>,
    pub(crate) actor: Option<Actor<T>>,
    pub(crate) crowd: Option<CrowdWalkers<T>>,
    pub(crate) climb: Option<ClimbState<T>>,
    /// A recording has this in place of the walker, the crowd and the climb.
    pub(crate) replay: Option<Replay<T>>,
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
            morphs: scene.rig.morphs.iter().map(Morph::rest).collect(),
            animator: scene.blending().map(|it| Animator::new(it.graph())),
            walker: scene.walk().filter(|_| scene.track().is_none()).map(Walker::new),
            actor: scene.directions.as_deref().map(Actor::new),
            crowd: CrowdWalkers::new(&scene),
            climb: scene.climb().filter(|_| scene.track().is_none()).map(ClimbState::new),
            replay: scene.track().map(|_| Replay::new(scene.pose.clone())),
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
    /// That frame is next, unless each frame depends on the one before, as it does in most scenes. Then
    /// none is skipped, and going back starts again. A recording starts from the nearest
    /// frame before that has its solvers' state.
    pub fn head_for(&mut self, frame: usize) {
        let frame = frame.min(self.scene.frame_count());

        let remembers = self.scene.playback.warm
            || self.solves.iter().any(Solve::remembers)
            || self.animator.is_some()
            || self.actor.is_some()
            || self.climb.is_some();
        let start = match self.scene.track() {
            Some(track) => self.scene.start_for(track, frame),
            None if remembers => 0,
            None => frame,
        };
        if !(start..=frame).contains(&self.next) {
            if remembers || self.replay.is_some() {
                *self = Self::new(self.scene.clone());
            }
            self.next = start;
        }
    }

    /// Adds a key of `[seconds, speed, heading]` to the scene's `drive`, or of `[seconds, right, up]` to its climber's `stick`,
    /// as it plays. If the key is later than the last frame, every frame is the same as with the key in the file, bit for bit.
    ///
    /// # Errors
    /// If the scene is not steered, or a file could not have this key next.
    pub fn steer(&mut self, key: [f64; 3]) -> Result<(), &'static str> {
        if let Some(climb) = &mut Arc::make_mut(&mut self.scene).climb {
            return Arc::make_mut(climb).orders.steer(key);
        }
        let blending = Arc::make_mut(&mut self.scene).blending.as_mut();
        let drive = blending.and_then(|it| Arc::make_mut(it).drive.as_mut());
        drive.ok_or("the scene has no `drive`")?.push(key)
    }

    /// The heading, in degrees, that would now send a steered character this level `way` in the world.
    pub fn heading_of(&self, way: Vector3<f64>) -> Option<f64> {
        let (drive, up) = (self.scene.blending()?.drive()?, self.scene.walk()?.terrain.up);
        Some(self.walker.as_ref()?.capsule.heading_of(drive, *up, way).to_degrees())
    }

    /// Solves the next frame, if there is one.
    pub fn advance(&mut self) -> Option<Frame<'_, T>> {
        self.advance_recorded(&mut Character::default())
    }

    /// As [`advance`](Self::advance), and records the frame. A scene that plays a recording records nothing.
    pub fn advance_recorded(&mut self, character: &mut Character<T>) -> Option<Frame<'_, T>> {
        let (scene, frame) = (self.scene.clone(), self.next);
        if frame == scene.playback.frames {
            return None;
        }
        (self.last, self.next) = (Some(frame), frame + 1);
        match self.replay.as_mut().zip(scene.track()) {
            Some((replay, track)) => {
                let Self { solves, input, start, solved, spare, .. } = self;
                replay.play((&scene, track), frame, solves, [input, solved, spare]);
                start.clone_from(solved);
                let (mut unrecorded, time) = (Character::default(), scene.time_of(frame));
                let pose = &mut unrecorded.record(solved, time);
                finish(&scene, solves, [time, 0.0], start, pose, spare);
                replay.judge(&scene, pose);
            }
            None => self.play(&scene, frame, character),
        }
        self.current()
    }

    /// Solves a scene of one frame again, tracked, `dt` seconds after an `earlier` player last did. That is for a goal that is
    /// being dragged, and `earlier` plays the scene as it was before the last move. With none, it goes on from its own
    /// last result. Once the goal [is let go](Self::let_go), it swings over to the answer that the scene has by itself.
    ///
    /// It says whether any chain is still swinging over. Other scenes are left as they are.
    pub fn follow_drag(&mut self, earlier: Option<&Self>, dt: f64) -> bool {
        if self.scene.frame_count() > 1 || !self.scene.playback.is_tracked || self.replay.is_some()
        {
            return false;
        }
        let mut earlier = earlier.unwrap_or(self).clone();
        if earlier.solves.iter().all(|solve| solve.trackers.is_none()) {
            earlier.solves.iter_mut().for_each(Solve::track);
            earlier.solve_again([0.0; 2]);
        }
        for (own, earlier) in
            self.solves.iter_mut().zip(earlier.solves).filter(|it| it.0.spec == it.1.spec)
        {
            own.trackers = earlier.trackers;
        }
        self.solve_again([0.0, dt]);
        self.solves.iter().flat_map(|solve| &solve.reports).any(|it| it.is_swinging_over())
    }

    /// Ends a [drag](Self::follow_drag). Call it before each further frame, for as long as a chain is swinging over.
    pub fn let_go(&mut self) {
        let trackers = self.solves.iter_mut().filter_map(|solve| solve.trackers.as_mut());
        trackers.for_each(|[_, tracker]| tracker.ease_to_next_goal());
    }

    /// Shows the frame that an `earlier` player is at, without playing up to it. That one plays this scene as it was before a
    /// goal, a pole or a hold was moved. The goals are solved again on its pose, so the result is only a preview.
    pub fn preview(&mut self, earlier: &Self) {
        let Some(frame) = earlier.last.filter(|_| self.replay.is_none()) else { return };
        let (scene, solves) = (self.scene.clone(), self.scene.solves.clone());
        *self = Self { scene, solves, ..earlier.clone() };
        if let Some((state, climb)) = self.climb.as_mut().zip(self.scene.climb()) {
            climb.holds().clone_into(&mut state.holds);
        }
        self.solve_again([self.scene.time_of(frame), 0.0]);
    }

    fn solve_again(&mut self, clock: [f64; 2]) {
        let Self { scene, solves, planted, solved, spare, .. } = self;
        solved.clone_from(planted);
        finish(scene, solves, clock, planted, &mut Character::default().record(solved, 0.0), spare);
    }

    fn play(&mut self, scene: &Scene<T>, frame: usize, character: &mut Character<T>) {
        let (playback, skeleton) = (&scene.playback, scene.skeleton());
        let Self {
            solves,
            input,
            morphs,
            animator,
            walker,
            actor,
            crowd,
            climb,
            planted,
            start,
            solved,
            spare,
            ..
        } = self;
        let (time, dt) = (scene.time_of(frame), if frame > 0 { 1.0 / playback.fps } else { 0.0 });
        let (clock, mut walk) =
            (scene.sample([time, dt], 0.0, input), walker.as_mut().zip(scene.walk()));
        if let Some((animator, blending)) = animator.as_mut().zip(scene.blending()) {
            blending.sample(animator, [time, dt], input);
            scene.rig.mimics.iter().for_each(|mimic| mimic.apply(input));
            morphs.copy_from_slice(animator.morphs());
        } else if let Some(clip) = playback.clip {
            scene.rig.clips[clip].sample_morphs(T::of(clock.clip_time), morphs);
        }
        scene.held_morphs.iter().for_each(|&(morph, weight)| morphs[morph] = weight);
        if let Some((walker, walk)) = &mut walk {
            walker.capsule.take_root_motion(walk, skeleton, clock, input);
            crowd.iter_mut().for_each(|crowd| crowd.advance(scene, walk, clock));
        }

        swap(spare, planted);
        swap(start, solved);
        solved.clone_from(input);
        let pose = &mut character.record(solved, time);
        if let Some((state, climb)) = climb.as_mut().zip(scene.climb()) {
            state.advance((climb, skeleton), time, dt, pose);
        }
        if let Some((actor, directions)) = actor.as_mut().zip(scene.directions.as_deref()) {
            actor.direct(directions, time);
            let layers = animator.as_ref().zip(scene.blending());
            match &mut walk {
                Some((walker, walk)) => {
                    walker.advance((walk, actor), skeleton, (clock, layers), input, pose)
                }
                None => actor.update(pose, Motion::new(Placement::default(), dt), ()),
            }
        }
        // The planter moves a leg's joints, and not those that mimic them.
        if walk.is_some() && !scene.rig.mimics.is_empty() {
            scene.rig.mimics.iter().for_each(|mimic| mimic.apply(pose.edit()));
        }
        planted.clone_from(pose);
        if playback.warm && frame > 0 {
            carry_over(scene, start, [spare, planted]);
            pose.edit().clone_from(start);
        } else {
            start.clone_from(planted);
        }
        finish(scene, solves, [time, dt], planted, pose, spare);
        if let Some(((walker, walk), actor)) = walk.zip(actor.as_ref()) {
            walker.measure((walk, actor), skeleton, time, [pose, input]);
            if pose.is_on() {
                note_foot_errors(walker.feet(actor), pose);
            }
        }
    }

    /// The pose that the solve with this index began with.
    pub(crate) fn start_of(&self, index: usize) -> Pose<T> {
        if let Some(recorded) = &self.solves[index].recorded {
            return recorded.start.clone();
        }
        let (mut start, mut spare, mut unrecorded) =
            (self.start.clone(), self.start.clone(), Character::default());
        for earlier in self.solves[..index].iter().filter(|it| it.recorded.is_none()) {
            match &earlier.poser {
                Some((_, result)) => start.clone_from(result),
                None => earlier.clone().run(
                    self.scene.skeleton(),
                    &mut unrecorded.record(&mut start, 0.0),
                    &mut spare,
                    &mut (),
                ),
            }
        }
        start
    }
}

impl<T: Real> Scene<T> {
    /// Fills `pose` with the input at a time, with the clip `lead` seconds ahead.
    pub(crate) fn sample(&self, [seconds, dt]: [f64; 2], lead: f64, pose: &mut Pose<T>) -> Clock {
        let Self { rig, playback, .. } = self;
        pose.clone_from(&self.pose);
        let (mut laps, mut clip_time) = (0, T::zero());
        if let Some(clip) = playback.clip.map(|clip| &rig.clips[clip]) {
            let at = playback.start + seconds + lead;
            (laps, clip_time) = if playback.looped { clip.wrap(at) } else { (0, T::of(at)) };
            clip.sample(clip_time, pose);
        }
        rig.mimics.iter().for_each(|mimic| mimic.apply(pose));
        Clock { seconds, dt, laps, clip_time: clip_time.widen() }
    }
}

/// Runs the scene's own solves and shares the twist. `input` is the pose with its feet planted.
fn finish<T: Real>(
    scene: &Scene<T>,
    solves: &mut [Solve<T>],
    [time, dt]: [f64; 2],
    input: &Pose<T>,
    pose: &mut RecordedPose<Pose<T>, T>,
    spare: &mut Pose<T>,
) {
    for solve in solves.iter_mut().filter(|solve| solve.recorded.is_none()) {
        solve.begin_frame(T::of(dt));
        solve.move_goals(scene.skeleton(), input, pose, T::of(time), T::of(dt));
        solve.run(scene.skeleton(), pose, spare, &mut ());
    }
    scene.twist_bones.iter().for_each(|bones| bones.apply(pose));
}

/// Keeps what the solves have changed since the `last` input, and lets
/// everything else follow the clip. Stretch is not kept, or it would add up.
fn carry_over<T: Real>(scene: &Scene<T>, pose: &mut Pose<T>, [last, input]: [&Pose<T>; 2]) {
    let joints = scene.skeleton().joints().iter().zip(pose.iter_mut());
    for ((joint, solved), (last, input)) in joints.zip(last.iter().zip(input.iter())) {
        if solved.rotation.coords == last.rotation.coords {
            solved.rotation = input.rotation;
        }
        if !joint.limit().may_translate() || solved.translation == last.translation {
            solved.translation = input.translation;
        }
        solved.scale = input.scale;
    }
    scene.rig.mimics.iter().for_each(|mimic| mimic.apply(pose));
}
