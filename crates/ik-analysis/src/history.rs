//! The last few frames of one chain that IK moves.

use std::collections::VecDeque;

use ik::{
    ModelTransform, Placement, Pole, Pose, Real, Reason, Skeleton, Transform,
    nalgebra::{Point3, Vector3},
};

use ik::{Report, climb::Contact};
use ik_scene::{Frame, Scene};

use crate::suspects::Owner;

/// This many frames are judged together, so that the middle one has five on each side.
pub(super) const WINDOW: usize = 11;
/// This many more frames are kept, for a game that rolls back.
const ROLLBACK: usize = 16;
/// A rotation of the tip counts as the move of a point this share of the limb from it.
pub(super) const LEVER: f64 = 0.2;
/// An aim is nothing but a rotation, so that counts for more.
const AIM_LEVER: f64 = 0.5;
/// A climber's limb is watched up to so many joints from its tip.
const LIMB_JOINTS: usize = 5;

pub(super) struct History {
    pub owner: Owner,
    /// Its joints, from its root to its tip.
    pub joints: Vec<usize>,
    /// For a planted leg, the places of its knee and its ankle among those.
    pub knee: Option<[usize; 2]>,
    /// Its length in the units of its reports.
    pub length: f64,
    /// Its length in the units of its samples' space.
    unit: f64,
    lever: f64,
    pub samples: VecDeque<Sample>,
}

/// One frame, in lengths of the limb. A goal's is in the space of its root's parent, so that what moves
/// that is not blamed on it. Any other is in the world.
#[derive(Default)]
pub(super) struct Sample {
    pub frame: usize,
    pub seconds: f64,
    /// The position of each joint, and then of two points that rotate with the tip.
    pub solved: Vec<Point3<f64>>,
    pub input: Vec<Point3<f64>>,
    /// Each joint's local transform, after IK and before.
    pub locals: Vec<[Transform<f64>; 2]>,
    /// For an aim that has an up axis: its unit direction, and that axis.
    pub aim: Option<[Vector3<f64>; 2]>,
    pub request: Request,
    /// Whether it can be compared with its neighbours.
    pub is_sound: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    pub is_active: bool,
    pub goal: Option<Point3<f64>>,
    /// The pole, measured from the root, or as a direction of the limb's length.
    pub pole: Option<Vector3<f64>>,
    pub weight: f64,
    pub miss: Option<Reason>,
    pub has_rotation: bool,
    pub is_weak: bool,
    pub is_blocked: bool,
}

impl History {
    pub fn all<T: Real>(scene: &Scene<T>) -> Vec<Self> {
        let skeleton = scene.skeleton();
        let goals = scene.solves().iter().enumerate().flat_map(|(index, solve)| {
            let chain = |tip| skeleton.path(solve.root(), tip).unwrap_or(vec![tip]);
            solve.tips().enumerate().map(move |(goal, tip)| (Owner::Goal(index, goal), chain(tip)))
        });
        let legs = scene.walk().into_iter().flat_map(|walk| walk.legs()).enumerate();
        let legs = legs.map(|(index, leg)| (Owner::Foot(index), leg.joints().to_vec()));
        let limbs = scene.climb().into_iter().flat_map(|climb| climb.limbs()).enumerate().map(
            |(index, &tip)| {
                let mut joints: Vec<_> = skeleton.lineage(tip).take(LIMB_JOINTS).collect();
                joints.reverse();
                (Owner::Limb(index), joints)
            },
        );
        let history = |(owner, joints): (_, Vec<usize>)| Self {
            knee: match (owner, scene.walk()) {
                (Owner::Foot(index), Some(walk)) => {
                    let (leg, place) =
                        (&walk.legs()[index], |joint| joints.iter().position(|&it| it == joint));
                    place(leg.mid()).zip(place(leg.end())).map(Into::into)
                }
                _ => None,
            },
            owner,
            joints,
            length: 1.0,
            unit: 1.0,
            lever: LEVER,
            samples: VecDeque::new(),
        };
        goals.chain(legs).chain(limbs).map(history).collect()
    }

    pub fn tip(&self) -> usize {
        self.joints[self.joints.len() - 1]
    }

    /// The joint of a sample's point.
    pub fn joint(&self, point: usize) -> usize {
        self.joints[point.min(self.joints.len() - 1)]
    }

    pub fn add<T: Real>(&mut self, frame: &Frame<T>) {
        let (scene, [before, after]) = (frame.scene(), frame.placements());
        let skeleton = scene.skeleton();
        // A game that rolls back, or whose clock stands still, makes those frames again.
        while self.samples.pop_back_if(|last| last.seconds >= frame.time()).is_some() {}
        let is_full = self.samples.len() == WINDOW + ROLLBACK;
        let mut sample = self.samples.pop_front_if(|_| is_full).unwrap_or_default();
        let top = skeleton.joints()[self.joints[0]].parent();
        let parent = |pose| top.map(|it| skeleton.model_transform(pose, it)).unwrap_or_default();
        let above = parent(frame.solved());
        let spaces = match self.owner {
            Owner::Goal(..) => Default::default(),
            _ => [(above, after), (parent(frame.input()), before)],
        };
        // The length is taken at rest, since a slider or a stretch would change it from frame to frame.
        let scale = |joint: usize| frame.input()[joint].scale.amax().widen();
        let bones = self.joints.windows(2).rev().fold(0.0, |below, pair| {
            (below + skeleton.joints()[pair[1]].rest().translation.norm().widen()) * scale(pair[0])
        });
        let size = |(space, placement): (ModelTransform<T>, Placement)| {
            let [from, to] = [Vector3::zeros(), Vector3::repeat(T::one()).normalize()];
            (placement.point_to_world(space.point(to))
                - placement.point_to_world(space.point(from)))
            .norm()
        };
        let or_one = |length: f64| if length.is_normal() { length } else { 1.0 };
        if !self.samples.back().is_some_and(|it| it.is_sound) {
            self.unit = or_one(bones * size(spaces[0]));
        }
        self.length = match self.owner {
            Owner::Foot(_) => self.unit,
            _ => or_one(bones * size((above, Placement::default()))),
        };
        let goal = if let Owner::Goal(solve, index) = self.owner {
            Some(frame.last_goals(solve)[index].goal)
        } else {
            None
        };
        if goal.is_some_and(|goal| goal.aim.is_some()) {
            self.lever = AIM_LEVER;
        }
        let tip = self.trace(frame.solved(), spaces[0], &mut sample.solved);
        sample.aim = goal.and_then(|goal| {
            let [ahead, up] =
                [goal.aim?.0, goal.align?[0]].map(|axis| tip.direction(axis).map(T::widen));
            let ahead = ahead.try_normalize(0.0)?;
            Some([ahead, (up - ahead * up.dot(&ahead)).try_normalize(0.0)? * AIM_LEVER])
        });
        self.trace(frame.input(), spaces[1], &mut sample.input);
        sample.locals.clear();
        let locals = |&joint: &usize| [frame.solved()[joint].cast(), frame.input()[joint].cast()];
        sample.locals.extend(self.joints.iter().map(locals));
        sample.request = self.request(frame, skeleton, &above, sample.solved[0]);
        let is_refused = sample.request.miss == Some(Reason::Invalid)
            || matches!(self.owner, Owner::Foot(_)) && frame.trouble().is_some();
        let sum: f64 = sample.solved.iter().chain(&sample.input).map(|at| at.coords.sum()).sum();
        sample.is_sound = !is_refused && !frame.is_cut() && sum.is_finite();
        (sample.frame, sample.seconds) = (frame.index(), frame.time());
        self.samples.push_back(sample);
        self.samples.make_contiguous();
    }

    /// The latest samples, once there are enough to judge the middle one.
    pub fn window(&self) -> Option<&[Sample; WINDOW]> {
        self.samples.as_slices().0.last_chunk()
    }

    /// Gives the tip's transform.
    fn trace<T: Real>(
        &self,
        pose: &Pose<T>,
        (mut at, placement): (ModelTransform<T>, Placement),
        points: &mut Vec<Point3<f64>>,
    ) -> ModelTransform<T> {
        let place = |point| placement.point_to_world(point) / self.unit;
        points.clear();
        for &joint in &self.joints {
            at = at.child(&pose[joint]);
            points.push(place(at.position()));
        }
        let tip = points[points.len() - 1];
        for axis in [Vector3::x(), Vector3::y()] {
            let way = placement.direction_to_world(at.direction(axis));
            points.push(tip + way.try_normalize(0.0).unwrap_or_default() * self.lever);
        }
        at
    }

    fn request<T: Real>(
        &self,
        frame: &Frame<T>,
        skeleton: &Skeleton<T>,
        above: &ModelTransform<T>,
        root: Point3<f64>,
    ) -> Request {
        let report = report(frame, self.owner);
        let mut request = Request {
            is_active: match self.owner {
                Owner::Foot(_) => frame.feet().next().is_some(),
                Owner::Limb(_) => frame.climb().is_some_and(|it| it.climber().is_on()),
                _ => report.is_some(),
            },
            miss: report.and_then(|it| it.miss()).map(|miss| miss.reason()),
            is_weak: report.is_some_and(|it| it.pole_is_weak()),
            is_blocked: report.is_some_and(|it| it.pole_is_blocked()),
            ..Request::default()
        };
        if let (Owner::Goal(solve, index), true) = (self.owner, request.is_active) {
            let ik_scene::PlacedGoal { joint, goal, product, .. } = frame.last_goals(solve)[index];
            let inside = |at: Point3<T>| Some(above.inverse_point(at)?.map(T::widen) / self.unit);
            let way = |way: Vector3<T>| {
                (inside(above.position() + way)? - Point3::origin()).try_normalize(0.0)
            };
            request.goal = goal.point().and_then(inside);
            request.has_rotation = product.is_some();
            request.weight = goal.weight.widen();
            request.pole = goal.pole.and_then(|pole| match pole {
                Pole::Point(at) => Some(inside(at.into())? - root),
                Pole::Direction(direction) => way(direction),
                Pole::FromTip(toes) => way(goal
                    .rotation
                    .unwrap_or_else(|| skeleton.model_transform(frame.input(), joint).rotation())
                    * toes),
            });
        }
        request
    }

    /// The speed of its fastest joint in the last frame, in radians a second.
    pub fn speed(&self) -> f64 {
        let (Some(now), Some(last)) = (self.samples.back(), self.samples.iter().nth_back(1)) else {
            return 0.0;
        };
        let angles = (0..self.joints.len()).map(|joint| now.angle_since(last, joint, 0));
        if now.seconds > last.seconds {
            angles.fold(0.0, f64::max) / (now.seconds - last.seconds)
        } else {
            0.0
        }
    }
}

impl Sample {
    /// The radians by which a joint has turned, after IK for `side` 0, and before it for 1.
    pub fn angle_since(&self, last: &Self, joint: usize, side: usize) -> f64 {
        let [now, then] = [self, last].map(|it| it.locals[joint][side].rotation.coords);
        4.0 * (0.5 * (now - then).norm().min((now + then).norm())).asin()
    }
}

/// A climber that is off the wall has none, nor has a limb on its way from one hold to the next.
pub(super) fn report<T: Real>(frame: &Frame<T>, owner: Owner) -> Option<Report<T>> {
    match owner {
        Owner::Goal(solve, goal) => frame.reports(solve).get(goal).copied(),
        Owner::Limb(limb) => {
            let state = frame.climb().filter(|it| it.climber().is_on())?;
            let is_moving =
                matches!(state.climber().contacts().nth(limb)?, Contact::Moving | Contact::Free);
            let report = state.reports().get(limb).copied()?;
            (!is_moving || report.distance().widen().is_nan()).then_some(report)
        }
        Owner::Foot(_) | Owner::Body(_) | Owner::Input => None,
    }
}
