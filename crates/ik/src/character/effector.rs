//! What a hand or a chain has been asked for, and how it follows that.

use alloc::{vec, vec::Vec};

use super::{
    Vector,
    fade::{Fade, usable_speed},
    frame::{Frame, narrow},
    target::{Anchor, Target},
};
use crate::{
    AnyGoal, LocalPose, Pole, Real, Report, Tracker,
    math::{Lane, Quat},
    solver::miss::Flaw,
};

/// The seconds in which a hand or a chain fades in or out.
const FADE_SECONDS: f64 = 0.45;

/// A target is taken for another one if its velocity changes by more than this in one frame, in chain lengths a second.
/// A punch stays under that at 30 frames a second.
const JUMP_SPEED: f64 = 10.0;

/// A point on a joint seldom moves in that joint's frame, so there a smaller change is enough.
const JUMP_SPEED_ON_JOINT: f64 = 2.0;

/// Likewise if its rotation changes at over this many radians a second.
const JUMP_SPIN: f64 = 30.0;

/// A game may move a target only once in so many seconds, however short its frames are.
const TICK: f64 = 1.0 / 60.0;

/// A hand or a chain of a [`Character`](super::Character), to give targets to.
///
/// It fades in to its first target, and follows one that moves with no lag. When it is given another, which it knows
/// by a jump, it swings over to that at a natural speed. So a game may set the target in every frame.
#[derive(Debug)]
pub struct Effector<T: Real = f32> {
    targets: Vec<Followed>,
    pub(super) is_held: bool,
    /// Whether the game has said that its targets are the same as before.
    is_same: bool,
    speed: f64,
    is_miscounted: bool,
    /// Whether the last frame could not use its targets.
    is_refused: bool,
    fade: Fade,
    /// The weight of its fade in this frame, or `None` if it is not to be solved.
    pub(super) weight: Option<f64>,
    pub(super) tracker: Tracker<T>,
    pub(super) reports: Vec<Report<T>>,
}

#[derive(Clone, Copy, Debug)]
struct Followed {
    given: Target,
    last: Option<Seen>,
}

/// A usable target, as one frame saw it.
#[derive(Clone, Copy, Debug)]
struct Seen {
    given: Target,
    model: Target,
    /// Its point and its velocity in two frames: the world's or its joint's, and model space. A target that is carried
    /// up a stair with the character jumps in the first, and one that stays behind jumps in the second.
    motions: [[Vector; 2]; 2],
}

impl<T: Real> Effector<T> {
    pub(super) fn new(count: usize, tracker: Tracker<T>) -> Self {
        Self {
            targets: vec![Followed { given: Target::at([0.0; 3]), last: None }; count],
            is_held: false,
            is_same: false,
            speed: 1.0,
            is_miscounted: false,
            is_refused: false,
            fade: Fade::default(),
            weight: None,
            tracker,
            reports: vec![Report::default(); count],
        }
    }

    /// Goes to a target, and stays there until it is given another or is released.
    pub fn hold(&mut self, target: impl Into<Target>) {
        self.hold_all([target]);
    }

    /// The same for a chain that has several goals, such as the points of a [`Spline`](crate::Spline). It takes one
    /// target for each. With another number, or one that is not finite, it fades out and reports that.
    pub fn hold_all(&mut self, targets: impl IntoIterator<Item: Into<Target>>) {
        let mut targets = targets.into_iter();
        let given =
            self.targets.iter_mut().zip(&mut targets).map(|(own, it)| own.given = it.into());
        self.is_miscounted = given.count() != self.targets.len() || targets.next().is_some();
        (self.is_held, self.is_same) = (true, false);
    }

    /// As [`hold`](Self::hold), for the target that it already has. However suddenly that has moved, as in a recoil or a
    /// punch, it is not taken for another.
    pub fn follow(&mut self, target: impl Into<Target>) {
        self.hold(target);
        self.is_same = true;
    }

    /// Makes it fade and go over to another target so many times as fast. The default is 1, at which a grab takes from
    /// 0.45 to 0.9 s. It is kept from 0.1 to 100, which is a snap.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = usable_speed(speed);
    }

    /// A frame's time on its own clock. A tracker takes a long one for a cut, and snaps.
    pub(super) fn scaled(&self, dt: f64) -> f64 {
        dt * self.speed
    }

    /// Fades back to the animation.
    pub fn release(&mut self) {
        self.is_held = false;
    }

    pub(super) fn shift_origin(&mut self, shift: Vector) {
        for Followed { given, last } in &mut self.targets {
            given.shift_origin(shift);
            if let Some(last) =
                last.as_mut().filter(|it| matches!(it.given.anchor, Anchor::Prop(_)))
            {
                last.motions[0][0] += shift;
            }
        }
    }

    /// The joint that its first target is on, if it is on one.
    pub(super) fn anchor(&self) -> Option<usize> {
        let Followed { given, last } = &self.targets[0];
        let target = if self.is_held { given } else { &last.as_ref()?.given };
        if let Anchor::Joint(joint) = target.anchor { Some(joint) } else { None }
    }

    /// Its first target in model space, as of the last [`begin`](Self::begin).
    pub(super) fn target(&self) -> Option<&Target> {
        self.targets[0].last.as_ref().map(|seen| &seen.model)
    }

    /// Finds this frame's targets and weight, for a chain that is `length` long.
    pub(super) fn begin(
        &mut self,
        frame: &Frame<T, impl LocalPose<T> + ?Sized>,
        is_enabled: bool,
        length: f64,
    ) {
        let is_wanted = self.is_held && is_enabled;
        let is_swinging = self.weight.is_some() && self.reports[0].is_swinging_over();
        if self.fade.is_off() && !is_swinging {
            self.targets.iter_mut().for_each(|it| it.last = None);
            (self.weight, self.is_refused) = (None, false);
            self.tracker.reset();
            if !is_wanted {
                return;
            }
        }
        let (mut is_usable, mut has_jumped, dt) =
            (!self.is_miscounted, false, self.scaled(frame.dt));
        for Followed { given, last } in &mut self.targets {
            match frame.resolve(given).filter(|_| self.is_held && !self.is_miscounted) {
                Some(mut model) => {
                    if let Some(was) = last.map(|it| it.model.weight) {
                        let (wanted, most) = (model.weight, dt / FADE_SECONDS);
                        model.weight = wanted.within(was - most, was + most);
                        has_jumped |= model.weight != wanted;
                    }
                    let (seen, is_jump) = Seen::new(frame, [*given, model], last.as_ref(), length);
                    (*last, has_jumped) = (Some(seen), has_jumped || is_jump && !self.is_same);
                }
                None => {
                    is_usable = false;
                    // A target on a joint stays on it while it fades, and any other comes along with the character.
                    let on_joint =
                        last.as_mut().filter(|it| matches!(it.given.anchor, Anchor::Joint(_)));
                    on_joint
                        .into_iter()
                        .for_each(|it| it.model = frame.resolve(&it.given).unwrap_or(it.model));
                }
            }
        }

        let weight = self.fade.advance(is_wanted && is_usable, dt, FADE_SECONDS);
        // A fade moves its goal in a straight line, which may be long or pass the shoulder, so its speed is bounded too.
        // So is that of a hand that is not on the joint that it is after, which may be flailing.
        let is_adrift = self.anchor().is_some() && !self.is_same && !self.reports[0].reached();
        if has_jumped || weight < 1.0 || is_adrift {
            self.tracker.ease_to_next_goal();
        }
        self.weight = self.targets.iter().all(|it| it.last.is_some()).then_some(weight);
        self.is_refused = is_wanted && !is_usable;
    }

    /// A goal for each target, in a frame that has a weight.
    pub(super) fn goals(&self) -> impl Iterator<Item = AnyGoal<T>> {
        let weight = self.weight.unwrap_or(0.0);
        self.targets.iter().filter_map(|it| it.last.as_ref()).map(move |Seen { model, .. }| {
            AnyGoal {
                position: Some(narrow::<T>(model.point).into()),
                rotation: model.rotation.map(|it| it.cast().into()),
                offset: narrow(model.offset),
                pole: model.pole.map(|it| Pole::Direction(narrow(it))),
                twist: T::of(model.twist),
                weight: T::of(model.weight * weight),
                ..AnyGoal::default()
            }
        })
    }

    /// The reports of the last frame, if it was solved or refused. `tip` is the joint to name.
    pub(super) fn reports(&self, tip: usize) -> impl Iterator<Item = Report<T>> {
        let flaw = if self.is_miscounted { Flaw::NoGoal } else { Flaw::Goal };
        let reports = self.reports.iter().filter(|_| self.weight.is_some() || self.is_refused);
        reports
            .map(move |&report| if self.is_refused { Report::invalid(flaw, tip) } else { report })
    }
}

impl Seen {
    /// Also says whether it is another target than the `last`.
    fn new<T: Real>(
        frame: &Frame<T, impl LocalPose<T> + ?Sized>,
        [given, model]: [Target; 2],
        last: Option<&Self>,
        length: f64,
    ) -> (Self, bool) {
        let own = match given.anchor {
            Anchor::Prop(prop) => prop.point_to_world::<f64>(given.point).into(),
            _ => given.point,
        };
        let mut seen =
            Self { given, model, motions: [own, model.point].map(|at| [at, Vector::zero()]) };
        let Some(last) = last else { return (seen, false) };
        let to_model = |own: Vector| match given.anchor {
            Anchor::Joint(joint) => frame.placed(joint).direction(own),
            _ => frame.placement.direction_to_model::<f64>(own).into(),
        };
        let mut surprise = f64::INFINITY;
        for (index, ([at, velocity], [was, went])) in
            seen.motions.iter_mut().zip(last.motions).enumerate()
        {
            let step = *at - was;
            *velocity = if frame.dt > 0.0 { step * (1.0 / frame.dt) } else { went };
            let size = |it: Vector| if index == 0 { to_model(it) } else { it }.length();
            surprise = surprise.min(size(step)).min(size(step - went * frame.dt));
        }
        let turn = |a: Option<Quat<f64>>, b| a.zip(b).map_or(0.0, |(a, b)| a.chord(b));
        let in_own_frame = |it: &Target| match it.anchor {
            Anchor::Prop(prop) => it.rotation.map(|own| prop.rotation * own),
            _ => it.rotation,
        };
        let spin = turn(in_own_frame(&given), in_own_frame(&last.given))
            .min(turn(model.rotation, last.model.rotation));
        let has_same_anchor = match (given.anchor, last.given.anchor) {
            (Anchor::Prop(_), Anchor::Prop(_)) => true,
            (now, was) => now == was,
        };
        let most =
            if let Anchor::Joint(_) = given.anchor { JUMP_SPEED_ON_JOINT } else { JUMP_SPEED };
        let tick = frame.dt.at_least(TICK);
        let is_jump = !has_same_anchor
            || given.rotation.is_some() != last.given.rotation.is_some()
            || surprise > most * tick * length
            || spin > JUMP_SPIN * tick;
        (seen, is_jump)
    }
}

impl<T: Real> Clone for Effector<T> {
    fn clone(&self) -> Self {
        let (targets, tracker, reports) =
            (self.targets.clone(), self.tracker.clone(), self.reports.clone());
        Self { targets, tracker, reports, ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.targets.clone_from(&source.targets);
        self.tracker.clone_from(&source.tracker);
        self.reports.clone_from(&source.reports);
        (self.is_held, self.is_miscounted, self.is_refused) =
            (source.is_held, source.is_miscounted, source.is_refused);
        (self.fade, self.weight) = (source.fade, source.weight);
        (self.is_same, self.speed) = (source.is_same, source.speed);
    }
}
