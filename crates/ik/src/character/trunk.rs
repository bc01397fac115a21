//! The back, the neck, the head and the eyes, which look at things, aim a weapon and lean toward a far reach.

use alloc::vec::Vec;

use super::{
    Detail, Muzzle, SightReport, Target, Vector,
    frame::{BodyAxes, Frame, Placed, Turnable, narrow},
    sight::{Angles, Line, Manner, Sight, angles_of, turned},
};
use crate::{
    Aim, AimGoal, Body, Error, Limb, LocalPose, Real, Skeleton, Tracker,
    body::names::is_eye,
    math::{Lane, Quat},
};

const HEAD: Manner =
    Manner { range: [1.85, 1.05], smooth_seconds: 0.16, top_speed: 6.0, fade_seconds: 0.55 };
/// A head turns less far where no back helps it.
const HEAD_ALONE: Manner = Manner { range: [1.4, 0.9], ..HEAD };
const EYES: Manner =
    Manner { range: [2.4, 1.45], smooth_seconds: 0.03, top_speed: 12.0, fade_seconds: 0.25 };
const WEAPON: Manner =
    Manner { range: [1.3, 0.95], smooth_seconds: 0.09, top_speed: 6.0, fade_seconds: 0.35 };

/// The share of a turn of the head that the back takes.
const BACK_SHARE: f64 = 0.3;

/// An eye turns no farther than this from straight ahead.
const EYE_RANGE: f64 = 0.55;

/// The most by which the whole back leans and twists toward the hands' targets.
const MOST_LEAN: f64 = 0.75;

/// A point that is this many times as far as the joints are long is as good as a direction.
const FAR: f64 = 1e3;

#[derive(Clone, Debug)]
pub(super) struct Trunk<T: Real> {
    /// The joint below those that turn, from which angles are measured.
    base: BodyAxes,
    back: Option<Section<T>>,
    back_joints: Vec<Turnable<T>>,
    neck: Option<(Section<T>, BodyAxes)>,
    eyes: Vec<(Turnable<T>, BodyAxes)>,
}

/// A run of joints that turn together.
#[derive(Clone, Debug)]
struct Section<T: Real> {
    solver: Aim<T>,
    root: usize,
    tip: usize,
}

/// What one character's trunk is asked for, and remembers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attention {
    pub look_at: Option<Target>,
    pub aim_at: Option<Target>,
    /// The weapon is kept while its aim fades out.
    pub muzzle: Option<Muzzle>,
    head: Sight,
    eyes: Sight,
    weapon: Sight,
    pub gaze_report: Option<SightReport>,
    pub aim_report: Option<SightReport>,
    aiming: f64,
}

/// The trackers of the back as it looks, of the back as it aims, and of the neck.
pub(super) type Trackers<T> = [Tracker<T>; 3];

/// A line from a point, with a direction that is square to it and fixes its roll.
#[derive(Clone, Copy)]
struct Ray {
    origin: Vector,
    direction: Vector,
    up: Vector,
}

/// A gaze between its two stages.
pub(super) struct Gaze {
    target: Option<Vector>,
    head: Option<(Ray, Line)>,
    eyes: Option<(Vector, f64)>,
}

impl Attention {
    pub fn new() -> Self {
        let [head, eyes, weapon] = [Sight::new(); 3];
        Self {
            look_at: None,
            aim_at: None,
            muzzle: None,
            head,
            eyes,
            weapon,
            gaze_report: None,
            aim_report: None,
            aiming: 0.0,
        }
    }

    /// Whether it has nothing to do at this level of detail, and so nothing to report.
    pub fn rests(&mut self, detail: Detail) -> bool {
        (self.gaze_report, self.aim_report) = (None, None);
        let is_asked = self.look_at.is_some() && detail >= Detail::Medium
            || self.aim_at.is_some() && detail >= Detail::Low;
        !is_asked && [self.head, self.eyes, self.weapon].iter().all(Sight::is_off)
    }
}

impl<T: Real> Trunk<T> {
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Result<Self, Error> {
        let carries = |joint: usize, limbs: &[Limb]| {
            limbs.iter().any(|it| skeleton.is_at_or_below(it.root(), joint))
        };
        // A joint that carries a leg has been placed by the planter.
        let free =
            body.spine().iter().copied().chain(body.head()).filter(|&it| !carries(it, body.legs()));
        let (back, neck): (Vec<_>, Vec<_>) =
            free.partition(|&it| carries(it, body.arms()) && Some(it) != body.head());
        let section = |joints: &[usize]| {
            let ends = joints.first().zip(joints.last());
            ends.map(|(&root, &tip)| {
                Ok::<_, Error>(Section { solver: Aim::new(skeleton, root, tip)?, root, tip })
            })
            .transpose()
        };
        let axes = |joint| BodyAxes::new(skeleton, body, joint);
        let mut trunk = Self {
            base: axes(
                back.iter().chain(&neck).next().and_then(|&it| skeleton.joints()[it].parent()),
            ),
            back: section(&back)?,
            back_joints: back.iter().filter_map(|&it| Turnable::new(skeleton, it)).collect(),
            neck: section(&neck)?
                .filter(|it| Some(it.tip) == body.head())
                .map(|it| (it, axes(body.head()))),
            eyes: Vec::new(),
        };
        let is_named = |joint: usize| is_eye(skeleton.joints()[joint].name());
        let on_head = |&joint: &usize| {
            body.head().is_some_and(|head| joint != head && skeleton.is_at_or_below(joint, head))
        };
        let named: Vec<_> =
            (0..skeleton.joints().len()).filter(|&it| is_named(it)).filter(on_head).collect();
        // A rig may have one joint for both eyes, above those that turn each.
        let is_lowest = |&joint: &usize| {
            !named.iter().any(|&it| it != joint && skeleton.is_at_or_below(it, joint))
        };
        trunk.set_eyes(skeleton, body, named.iter().copied().filter(is_lowest));
        Ok(trunk)
    }

    pub fn set_eyes(
        &mut self,
        skeleton: &Skeleton<T>,
        body: &Body<T>,
        eyes: impl Iterator<Item = usize>,
    ) {
        let eye = |joint| {
            Some((Turnable::new(skeleton, joint)?, BodyAxes::new(skeleton, body, Some(joint))))
        };
        self.eyes = eyes.filter_map(eye).collect();
    }

    pub fn eyes(&self) -> impl Iterator<Item = usize> {
        self.eyes.iter().map(|(eye, _)| eye.joint)
    }

    pub fn trackers(&self) -> Trackers<T> {
        let sections = [self.back.as_ref(), self.back.as_ref(), self.neck.as_ref().map(|it| &it.0)];
        sections.map(|it| it.map(|it| it.solver.tracker()).unwrap_or_default())
    }

    /// Whether a joint keeps its place on the chest through all that the trunk does.
    pub fn rides_on_chest(&self, skeleton: &Skeleton<T>, joint: usize) -> bool {
        let is_below = |upper: usize| skeleton.is_at_or_below(joint, upper);
        self.back.as_ref().is_some_and(|back| is_below(back.tip))
            && !self.neck.as_ref().is_some_and(|(neck, _)| is_below(neck.root))
    }

    /// The head's line of sight, which starts between the eyes.
    fn head_ray<P: LocalPose<T> + ?Sized>(&self, frame: &Frame<T, P>) -> Option<Ray> {
        let (neck, axes) = self.neck.as_ref()?;
        let head = frame.placed(neck.tip);
        let ([direction, _, up], count) = (axes.of(&head), self.eyes.len() as f64);
        let eyes = self.eyes().map(|eye| frame.placed(eye).position() * (1.0 / count));
        let origin = eyes.reduce(|sum, it| sum + it).unwrap_or(head.position());
        Some(Ray { origin, direction, up }).filter(Ray::is_finite)
    }

    /// Decides where to look, and turns the back by its share of that.
    pub fn begin_gaze<P: LocalPose<T> + ?Sized>(
        &mut self,
        (state, trackers): (&mut Attention, &mut Trackers<T>),
        frame: &mut Frame<T, P>,
        detail: Detail,
    ) -> Option<Gaze> {
        let given = state.look_at.filter(|_| detail >= Detail::Medium);
        state.gaze_report = given.map(|_| SightReport::UNUSABLE);
        if given.is_none() && state.head.is_off() && state.eyes.is_off() {
            return None;
        }
        let (ray, axes) = (self.head_ray(frame)?, frame.axes(&self.base));
        let target = given.and_then(|it| frame.resolve(&it)).filter(|it| it.point != ray.origin);
        let way = target.map(|it| (it.point - ray.origin, it.weight));
        let (manner, place) =
            (if self.back.is_some() { &HEAD } else { &HEAD_ALONE }, (&axes, &frame.placement));
        let head = state.head.advance(manner, way, place, frame.dt);
        let eyes = state.eyes.advance(
            &EYES,
            way.filter(|_| detail == Detail::Full && !self.eyes.is_empty()),
            place,
            frame.dt,
        );
        let eyes =
            eyes.map(|it| (ray.origin + turned(&axes, it.angles)[0] * it.distance, it.weight));

        match (head, &mut self.back) {
            (Some(line), Some(back)) if state.aiming < 1.0 => {
                let part =
                    ray.toward(&axes, line.angles, line.weight * BACK_SHARE * (1.0 - state.aiming));
                back.point(
                    &mut trackers[0],
                    frame,
                    [ray, part],
                    None,
                    line.weight * (1.0 - state.aiming),
                );
            }
            _ => trackers[0].reset(),
        }
        let head = head.map(|line| (ray.toward(&axes, line.angles, line.weight), line));
        Some(Gaze { target: target.map(|it| it.point), head, eyes })
    }

    /// Turns the neck, the head and the eyes.
    pub fn finish_gaze<P: LocalPose<T> + ?Sized>(
        &mut self,
        (state, trackers): (&mut Attention, &mut Trackers<T>),
        frame: &mut Frame<T, P>,
        gaze: Gaze,
    ) -> Option<()> {
        let now = self.head_ray(frame)?;
        match gaze.head {
            Some((wanted, line)) => self.neck.as_mut()?.0.point(
                &mut trackers[2],
                frame,
                [now, wanted],
                Some(line.distance),
                line.weight,
            ),
            None => trackers[2].reset(),
        }
        let mut last = self.head_ray(frame)?;
        let ahead = last.direction;
        for ((eye, axes), (point, weight)) in
            self.eyes.iter().filter_map(|it| Some((it, gaze.eyes?)))
        {
            let placed = frame.placed(eye.joint);
            let swing = Quat::between(ahead, point - placed.position());
            let wanted = swing.fraction((EYE_RANGE / swing.angle()).at_most(1.0)).rotate(ahead);
            let own = axes.of(&placed)[0];
            frame.swing(eye, [own, own.lerp(wanted, weight)], f64::INFINITY);
            last = Ray { origin: placed.position(), direction: frame.axes(axes)[0], ..last };
        }
        state.gaze_report =
            gaze.target.map(|it| last.report(it, &state.head)).or(state.gaze_report);
        Some(())
    }

    /// Turns the back until the weapon points at its target. `carry` brings any loose hands along.
    pub fn aim<P: LocalPose<T> + ?Sized>(
        &mut self,
        (state, trackers): (&mut Attention, &mut Trackers<T>),
        frame: &mut Frame<T, P>,
        detail: Detail,
        carry: impl Fn(&mut Frame<T, P>),
    ) -> Option<()> {
        let given = state.aim_at.filter(|_| detail >= Detail::Low);
        (state.aim_report, state.aiming) = (given.map(|_| SightReport::UNUSABLE), 0.0);
        if state.weapon.is_off() {
            trackers[1].reset();
            given.as_ref()?;
        }
        let back = self.back.as_mut()?;
        let is_carried = |it: &Muzzle| {
            frame.has_joint(it.joint)
                && !self
                    .base
                    .joint
                    .is_some_and(|base| frame.skeleton.is_at_or_below(base, it.joint))
        };
        let (muzzle, axes) = (state.muzzle.filter(is_carried)?, frame.axes(&self.base));
        let ray_of = |placed: Placed<T>| {
            let direction = placed.direction(muzzle.direction).unit();
            let up = turned(&axes, angles_of(direction, &axes))[2];
            Some(Ray { origin: placed.point(muzzle.point), direction, up }).filter(Ray::is_finite)
        };
        let ray = ray_of(frame.placed(muzzle.joint))?;
        // The muzzle swings as the back turns, so the way to the target is taken from the point of its line that is
        // nearest to the chest.
        let pivot = frame.placed(back.tip).position();
        let origin = ray.origin + ray.direction * (pivot - ray.origin).dot(ray.direction);
        let target = given.and_then(|it| frame.resolve(&it)).filter(|it| it.point != origin);
        let way = target.map(|it| (it.point - origin, it.weight));
        if let Some(line) = state.weapon.advance(&WEAPON, way, (&axes, &frame.placement), frame.dt)
        {
            let ray = Ray { origin, ..ray };
            let wanted = ray.toward(&axes, line.angles, line.weight);
            back.point(&mut trackers[1], frame, [ray, wanted], Some(line.distance), line.weight);
            state.aiming = line.weight;
            carry(frame);
        }
        state.aim_report =
            Some(ray_of(frame.placed(muzzle.joint))?.report(target?.point, &state.weapon));
        Some(())
    }

    /// Bends and twists the back, so that each shoulder moves by about its shift.
    pub fn lean<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        shifts: &mut [(usize, Vector)],
    ) {
        for (index, joint) in self.back_joints.iter().enumerate() {
            if shifts.iter().all(|(_, shift)| *shift == Vector::zero()) {
                return;
            }
            // This is the rotation of least squares, with each shoulder counting by how far it is to go.
            let pivot = frame.placed(joint.joint).position();
            let (mut moment, mut inertia) = (Vector::zero(), f64::TINY);
            for &(shoulder, shift) in &*shifts {
                let lever = frame.placed(shoulder).position() - pivot;
                moment += lever.cross(shift) * shift.length();
                inertia += lever.length_squared() * shift.length();
            }
            let count = self.back_joints.len() as f64;
            let turn = moment * (1.0 / (inertia * (count - index as f64)));
            let from = turn.perpendicular().unit();
            shifts
                .iter_mut()
                .for_each(|(shoulder, shift)| *shift += frame.placed(*shoulder).position());
            frame.swing(joint, [from, from + turn.cross(from)], MOST_LEAN / count);
            shifts
                .iter_mut()
                .for_each(|(shoulder, shift)| *shift -= frame.placed(*shoulder).position());
        }
    }
}

impl<T: Real> Section<T> {
    /// Turns the joints so that a ray that the tip carries goes through the point that is `distance` along another.
    /// With no distance, it only takes that one's direction.
    fn point<P: LocalPose<T> + ?Sized>(
        &mut self,
        tracker: &mut Tracker<T>,
        frame: &mut Frame<T, P>,
        [own, wanted]: [Ray; 2],
        distance: Option<f64>,
        weight: f64,
    ) {
        let tip = frame.placed(self.tip);
        let local = |model| narrow::<T>(tip.local_direction(model));
        let offset = own.origin - tip.position();
        let size = offset.length() + (tip.position() - frame.placed(self.root).position()).length();
        // A point that is too near would be passed by the ray's own origin.
        let distance = distance.unwrap_or(FAR * size).at_least(1.5 * size);
        let goal = AimGoal::new(
            local(own.direction),
            narrow::<T>(wanted.origin + wanted.direction * distance),
        )
        .offset(local(offset))
        .up(local(own.up), narrow::<T>(wanted.up));
        // The ray has been faded already. This weight fades what the animation has outside the joints' limits.
        self.solver.track(
            tracker,
            frame.pose,
            goal.weight(T::of((4.0 * weight).at_most(1.0))),
            T::of(frame.dt),
        );
    }
}

impl Ray {
    fn is_finite(&self) -> bool {
        (self.origin + self.up).is_finite() && self.direction.length_squared() > 0.5
    }

    /// The ray, turned by `share` of the yaw and the pitch that would take it to these `angles`. It keeps its tilt.
    fn toward(&self, axes: &[Vector; 3], angles: Angles, share: f64) -> Self {
        let own = angles_of(self.direction, axes);
        let [from, to] = [own, own.lerp(&angles, share)].map(|it| turned(axes, it));
        let up = (0..3).fold(Vector::zero(), |sum, axis| sum + to[axis] * self.up.dot(from[axis]));
        Self { direction: to[0], up, ..*self }
    }

    fn report(&self, target: Vector, sight: &Sight) -> SightReport {
        let angle = Quat::between(self.direction, target - self.origin).angle();
        SightReport { angle: angle as f32, is_given_up: sight.is_given_up }
    }
}
