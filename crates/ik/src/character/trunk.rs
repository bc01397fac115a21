//! The back, the neck, the head and the eyes, which look at things, aim a weapon and lean toward a far reach.

use alloc::vec::Vec;

use super::{
    Detail, Muzzle, SightReport, Target, Vector,
    frame::{BodyAxes, Frame, Turnable},
    section::{Ray, Section},
    sight::{Line, Manner, Sight, turned},
};
use crate::{
    Body, Limb, LocalPose, Real, Skeleton,
    body::names::is_eye,
    math::{Lane, Quat},
};

const HEAD: Manner =
    Manner { range: [1.85, 1.05], smooth_seconds: 0.16, top_speed: 5.0, fade_seconds: 0.7 };
/// A head turns less far where no back helps it.
const HEAD_ALONE: Manner = Manner { range: [1.4, 0.9], ..HEAD };
const EYES: Manner =
    Manner { range: [2.4, 1.45], smooth_seconds: 0.03, top_speed: 12.0, fade_seconds: 0.25 };
const WEAPON: Manner =
    Manner { range: [1.3, 0.95], smooth_seconds: 0.1, top_speed: 4.0, fade_seconds: 0.5 };

/// The share of a turn of the head that the back takes.
const BACK_SHARE: f64 = 0.3;

/// An eye turns no farther than this from straight ahead.
const EYE_RANGE: f64 = 0.55;

/// The most by which the whole back leans and twists toward the hands' targets.
const MOST_LEAN: f64 = 0.75;

/// A target is taken to be at least this many times as far as the ray's origin is from the first joint that turns it.
/// A nearer one would be passed by that origin.
const NEAREST: f64 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Trunk<T: Real> {
    /// The joint below those that turn, from which angles are measured.
    base: BodyAxes,
    back: Section<T>,
    neck: Section<T>,
    pub chest: Option<usize>,
    /// The first joint of the back, and that of the neck.
    roots: [Option<usize>; 2],
    head: Option<BodyAxes>,
    eyes: Vec<(Turnable<T>, BodyAxes)>,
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
    /// The weight that the weapon had in the last frame.
    aiming: f64,
}

/// A gaze between its two stages. Its lines start at `origin`.
pub(super) struct Gaze {
    target: Option<Vector>,
    origin: Vector,
    head: Option<Line>,
    eyes: Option<Line>,
}

impl Attention {
    pub fn new() -> Self {
        let [head, eyes, weapon] = [Sight::new(); 3];
        let (look_at, aim_at, muzzle, gaze_report, aim_report) = Default::default();
        Self { look_at, aim_at, muzzle, head, eyes, weapon, gaze_report, aim_report, aiming: 0.0 }
    }

    /// Clears its reports, and says whether it has anything to do at this level of detail.
    pub fn begin_frame(&mut self, detail: Detail) -> bool {
        (self.gaze_report, self.aim_report) = (None, None);
        self.look_at.is_some() && detail >= Detail::Medium
            || self.aim_at.is_some() && detail >= Detail::Low
            || ![self.head, self.eyes, self.weapon].iter().all(Sight::is_off)
    }
}

impl<T: Real> Trunk<T> {
    pub fn new(skeleton: &Skeleton<T>, body: &Body<T>) -> Self {
        let carries = |joint: usize, limbs: &[Limb]| {
            limbs.iter().any(|it| skeleton.is_at_or_below(it.root(), joint))
        };
        // A joint that carries a leg has been placed by the planter.
        let free =
            body.spine().iter().copied().chain(body.head()).filter(|&it| !carries(it, body.legs()));
        let (back, neck): (Vec<_>, Vec<_>) =
            free.partition(|&it| carries(it, body.arms()) && Some(it) != body.head());
        let axes = |joint| BodyAxes::new(skeleton, body, joint);
        let mut trunk = Self {
            base: axes(
                back.iter().chain(&neck).next().and_then(|&it| skeleton.joints()[it].parent()),
            ),
            back: Section::new(skeleton, &back),
            neck: Section::new(skeleton, &neck),
            chest: back.last().copied(),
            roots: [back.first().copied(), neck.first().copied()],
            head: body.head().filter(|head| neck.contains(head)).map(|head| axes(Some(head))),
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
        trunk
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

    /// Whether a joint keeps its place on the chest through all that the trunk does.
    pub fn rides_on_chest(&self, skeleton: &Skeleton<T>, joint: usize) -> bool {
        let is_below = |upper: usize| skeleton.is_at_or_below(joint, upper);
        self.chest.is_some_and(is_below) && !self.roots[1].is_some_and(is_below)
    }

    /// The head's line of sight, which starts between the eyes.
    fn head_ray<P: LocalPose<T> + ?Sized>(&self, frame: &Frame<T, P>) -> Option<Ray> {
        let (axes, count) = (self.head.as_ref()?, self.eyes.len() as f64);
        let head = frame.placed(axes.joint);
        let eyes = self.eyes().map(|eye| frame.placed(eye).position() * (1.0 / count));
        Ray::new(eyes.reduce(|sum, it| sum + it).unwrap_or(head.position()), axes.of(&head)[0])
    }

    /// Decides where to look, and turns the back by its share of that.
    pub fn begin_gaze<P: LocalPose<T> + ?Sized>(
        &self,
        state: &mut Attention,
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
            (if self.back.is_empty() { &HEAD_ALONE } else { &HEAD }, (&axes, &frame.placement));
        let head = state.head.advance(manner, way, place, frame.dt);
        let for_eyes = way.filter(|_| detail == Detail::Full && !self.eyes.is_empty());
        let eyes = state.eyes.advance(&EYES, for_eyes, place, frame.dt);
        if let Some(line) = head.filter(|_| state.aiming < 1.0) {
            let part =
                ray.toward(&axes, line.angles, line.weight * BACK_SHARE * (1.0 - state.aiming));
            self.back.point(frame, &axes, |frame| self.head_ray(frame), |_| part);
        }
        Some(Gaze { target: target.map(|it| it.point), origin: ray.origin, head, eyes })
    }

    /// Turns the neck, the head and the eyes.
    pub fn finish_gaze<P: LocalPose<T> + ?Sized>(
        &self,
        state: &mut Attention,
        frame: &mut Frame<T, P>,
        gaze: Gaze,
    ) -> Option<()> {
        let axes = frame.axes(&self.base);
        if let Some(line) = gaze.head {
            let (ray, root) = (self.head_ray(frame)?, frame.placed(self.roots[1]).position());
            let point = point_for(&line, [gaze.origin, root], &ray, &axes);
            self.neck.point(frame, &axes, |frame| self.head_ray(frame), |origin| point - origin);
        }
        let mut last = self.head_ray(frame)?;
        let ahead = last.direction;
        for ((eye, own_axes), line) in self.eyes.iter().filter_map(|it| Some((it, gaze.eyes?))) {
            let (placed, point) = (
                frame.placed(eye.joint),
                gaze.origin + turned(&axes, line.angles)[0] * line.distance,
            );
            let wanted =
                Quat::between(ahead, point - placed.position()).at_most(EYE_RANGE).rotate(ahead);
            frame.turn(eye, Quat::between(own_axes.of(&placed)[0], wanted).fraction(line.weight));
            last = Ray::new(placed.position(), frame.axes(own_axes)[0])?;
        }
        state.gaze_report = Some(report(&last, gaze.target?, &state.head));
        Some(())
    }

    /// Turns the back until the weapon points at its target. `carry` brings any loose hands along.
    pub fn aim<P: LocalPose<T> + ?Sized>(
        &self,
        state: &mut Attention,
        frame: &mut Frame<T, P>,
        detail: Detail,
        carry: impl Fn(&mut Frame<T, P>),
    ) -> Option<()> {
        let given = state.aim_at.filter(|_| detail >= Detail::Low);
        (state.aim_report, state.aiming) = (given.map(|_| SightReport::UNUSABLE), 0.0);
        if given.is_none() && state.weapon.is_off() {
            return None;
        }
        let (muzzle, chest) = (state.muzzle.filter(|it| frame.has_joint(it.joint))?, self.chest?);
        // The muzzle swings as the back turns, so the ray starts at the point of its line that is nearest to the chest.
        let ray_of = |frame: &mut Frame<T, P>| {
            carry(frame);
            let placed = frame.placed(muzzle.joint);
            let Ray { origin, direction } =
                Ray::new(placed.point(muzzle.point), placed.direction(muzzle.direction))?;
            Ray::new(
                origin + direction * (frame.placed(chest).position() - origin).dot(direction),
                direction,
            )
        };
        let (ray, axes) = (ray_of(frame)?, frame.axes(&self.base));
        let target = given.and_then(|it| frame.resolve(&it)).filter(|it| it.point != ray.origin);
        let way = target.map(|it| (it.point - ray.origin, it.weight));
        if let Some(line) = state.weapon.advance(&WEAPON, way, (&axes, &frame.placement), frame.dt)
        {
            let point =
                point_for(&line, [ray.origin, frame.placed(self.roots[0]).position()], &ray, &axes);
            self.back.point(frame, &axes, ray_of, |origin| point - origin);
            state.aiming = line.weight;
        }
        state.aim_report = Some(report(&ray_of(frame)?, target?.point, &state.weapon));
        Some(())
    }

    /// Bends and twists the back, so that each shoulder moves by about its shift.
    pub fn lean<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        shifts: &mut [(usize, Vector)],
    ) {
        self.back.lean(frame, shifts, MOST_LEAN);
    }
}

/// The point that a `ray` should go through, to follow a line from `origin` by that line's weight. `root` is where the
/// first joint that turns it is.
fn point_for(line: &Line, [origin, root]: [Vector; 2], ray: &Ray, axes: &[Vector; 3]) -> Vector {
    let distance = line.distance.at_least(NEAREST * (ray.origin - root).length());
    ray.origin.lerp(origin, line.weight) + ray.toward(axes, line.angles, line.weight) * distance
}

fn report(ray: &Ray, target: Vector, sight: &Sight) -> SightReport {
    let angle = Quat::between(ray.direction, target - ray.origin).angle();
    SightReport { angle: angle as f32, is_given_up: sight.is_given_up }
}
