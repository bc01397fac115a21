//! The back, the neck, the head and the eyes, which look at things and lean toward a far reach.

use alloc::vec::Vec;

use super::{
    Detail, SightReport, Target, Vector,
    frame::{BodyAxes, Frame, Turnable},
    section::{Ray, Section},
    sight::{Line, Manner, Sight, turned},
    weapon::Weapon,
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
    pub base: BodyAxes,
    pub back: Section<T>,
    pub neck: Section<T>,
    pub chest: Option<usize>,
    /// The first joint of the back, and that of the neck.
    pub roots: [Option<usize>; 2],
    head: Option<BodyAxes>,
    eyes: Vec<(Turnable<T>, BodyAxes)>,
}

/// What one character's trunk is asked for, and remembers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attention {
    pub look_at: Option<Target>,
    /// Where the last frame left that target in model space, if it is on an arm, since arms are solved after the gaze.
    pub on_arm: Option<Vector>,
    pub head: Sight,
    pub eyes: Sight,
    pub weapon: Weapon,
    pub gaze_report: Option<SightReport>,
    pub aim_report: Option<SightReport>,
}

/// A gaze between its two stages. Its lines start at `origin`.
pub(super) struct Gaze {
    origin: Vector,
    head: Option<Line>,
    eyes: Option<Line>,
}

impl Attention {
    pub fn new() -> Self {
        let ([head, eyes], weapon) = ([Sight::new(); 2], Weapon::new());
        let (look_at, on_arm, gaze_report, aim_report) = Default::default();
        Self { look_at, on_arm, head, eyes, weapon, gaze_report, aim_report }
    }

    /// Whether it has anything to do at this level of detail.
    pub fn is_busy(&self, detail: Detail) -> bool {
        self.look_at.is_some() && detail >= Detail::Medium
            || self.weapon.target.is_some() && detail >= Detail::Low
            || ![self.head, self.eyes, self.weapon.sight].iter().all(Sight::is_off)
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
        Ray::new(eyes.reduce(|sum, it| sum + it).unwrap_or(head.position()), axes.forward(&head))
    }

    /// Decides where to look, and turns the back by its share of that.
    pub fn begin_gaze<P: LocalPose<T> + ?Sized>(
        &self,
        state: &mut Attention,
        frame: &mut Frame<T, P>,
        detail: Detail,
    ) -> Option<Gaze> {
        let given = state.look_at.filter(|_| detail >= Detail::Medium);

        if given.is_none() && state.head.is_off() && state.eyes.is_off() {
            return None;
        }
        let (ray, axes) = (self.head_ray(frame)?, frame.axes(&self.base));
        let target = given.and_then(|it| frame.resolve(&it));
        let way = target.map(|it| (state.on_arm.unwrap_or(it.point) - ray.origin, it.weight));
        let way = way.filter(|it| it.0 != Vector::zero());
        let (manner, place) =
            (if self.back.is_empty() { &HEAD_ALONE } else { &HEAD }, (&axes, &frame.placement));
        let head = state.head.advance(manner, way, place, frame.dt);
        let for_eyes = way.filter(|_| detail == Detail::Full && !self.eyes.is_empty());
        let eyes = state.eyes.advance(&EYES, for_eyes, place, frame.dt);
        if let Some(line) = head.filter(|_| state.weapon.weight < 1.0) {
            let part = ray.toward(
                &axes,
                line.angles,
                line.weight * BACK_SHARE * (1.0 - state.weapon.weight),
            );
            self.back.point(frame, &axes, |frame| self.head_ray(frame), |_| part);
        }
        Some(Gaze { origin: ray.origin, head, eyes })
    }

    /// Turns the neck and the head.
    pub fn turn_neck<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        gaze: &Gaze,
    ) -> Option<()> {
        let (line, axes) = (gaze.head?, frame.axes(&self.base));
        let (ray, root) = (self.head_ray(frame)?, frame.placed(self.roots[1]).position());
        let point = point_for(&line, [gaze.origin, root], &ray, &axes);
        self.neck.point(frame, &axes, |frame| self.head_ray(frame), |origin| point - origin)
    }

    /// Turns the eyes, and gives the line of sight that they end with.
    pub fn turn_eyes<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        gaze: &Gaze,
    ) -> Option<Ray> {
        let axes = frame.axes(&self.base);
        let mut last = self.head_ray(frame)?;
        let ahead = last.direction;
        for ((eye, own_axes), line) in self.eyes.iter().filter_map(|it| Some((it, gaze.eyes?))) {
            let (placed, point) = (
                frame.placed(eye.joint),
                gaze.origin + turned(&axes, line.angles)[0] * line.distance,
            );
            let wanted =
                Quat::between(ahead, point - placed.position()).at_most(EYE_RANGE).rotate(ahead);
            frame.turn(eye, Quat::between(own_axes.forward(&placed), wanted).fraction(line.weight));
            last = Ray::new(placed.position(), frame.axes(own_axes)[0])?;
        }
        Some(last)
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
pub(super) fn point_for(
    line: &Line,
    [origin, root]: [Vector; 2],
    ray: &Ray,
    axes: &[Vector; 3],
) -> Vector {
    let distance = line.distance.at_least(NEAREST * (ray.origin - root).length());
    ray.origin.lerp(origin, line.weight) + ray.toward(axes, line.angles, line.weight) * distance
}
