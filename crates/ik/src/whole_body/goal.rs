//! What a whole body is asked for.

use alloc::{vec, vec::Vec};

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::{Obstacle, Rotation, Vector, widen, widen_rotation};
use crate::{
    Pole, Real,
    math::Lane,
    solver::{chain::Chain, settings::share},
};

/// Up to this many obstacles need no allocation.
const USUAL_OBSTACLES: usize = 32;

/// What one tip of a [`WholeBody`](super::WholeBody) is asked for, in model space. The default
/// asks for nothing, and can be given a rotation or a pole alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct BodyGoal {
    pub(crate) position: Option<Vector>,
    pub(crate) rotation: Option<Rotation>,
    pub(crate) offset: Vector,
    pub(crate) pole: Option<Pole<Vector>>,
    pub(crate) is_contact: bool,
    /// This is 1 less the weight, so that the default has a full weight.
    pub(crate) slack: f64,
    /// Above zero, the tip is on a spring that pulls in full only when it is stretched by so many limbs.
    pub(crate) give: f64,
}

impl BodyGoal {
    /// The tip holds on here, and nothing else that is asked pulls it off. The hold may move.
    pub fn contact<T: Real>(position: impl Into<Point3<T>>) -> Self {
        Self { is_contact: true, ..Self::reach(position) }
    }

    /// The tip comes as near to here as the contacts, the limits and the obstacles allow.
    pub fn reach<T: Real>(position: impl Into<Point3<T>>) -> Self {
        Self { position: Some(widen(position.into())), ..Self::default() }
    }

    /// Also turns the tip to this [model rotation](crate::ModelTransform::rotation). Where both cannot
    /// be met, the position wins.
    pub fn rotation<T: Real>(self, rotation: impl Into<UnitQuaternion<T>>) -> Self {
        Self { rotation: Some(widen_rotation(rotation.into())), ..self }
    }

    /// The point that should arrive, in the tip's own frame, such as the middle of a palm.
    pub fn offset<T: Real>(self, offset: impl Into<Vector3<T>>) -> Self {
        Self { offset: widen(offset.into()), ..self }
    }

    /// Hints that the limb's elbow or knee should bend toward this point.
    pub fn pole<T: Real>(self, point: impl Into<Point3<T>>) -> Self {
        Self { pole: Some(Pole::Point(widen(point.into()))), ..self }
    }

    /// Hints that it should bend in this direction.
    pub fn pole_direction<T: Real>(self, direction: impl Into<Vector3<T>>) -> Self {
        Self { pole: Some(Pole::Direction(widen(direction.into()).unit())), ..self }
    }

    /// Fades it in or out. Under 1, the default, it is a spring against the posture, and no contact.
    pub fn weight<T: Real>(self, weight: T) -> Self {
        Self { slack: 1.0 - share(weight).widen(), ..self }
    }

    pub(crate) fn is_usable(&self) -> bool {
        let pole = self.pole.map(Pole::vector);
        let sum = self.position.unwrap_or_default() + self.offset + pole.unwrap_or_default();
        sum.length_squared().is_finite() && self.rotation.is_none_or(Rotation::is_finite)
    }

    /// Whether it keeps its tip on a hold.
    pub(crate) fn holds(&self) -> bool {
        self.is_contact && self.slack == 0.0
    }

    /// The same goal in chain space. Its rotation is then that of the tip's link, and its offset is in that link's
    /// frame.
    pub(crate) fn in_chain(&self, chain: &Chain<f64>, link: usize) -> Self {
        if self.slack == 1.0 || !self.is_usable() {
            return Self::default();
        }
        let space = &chain.space;
        Self {
            position: self.position.map(|it| space.point_in(it)),
            rotation: self.rotation.map(|it| rotation_in_chain(chain, link, it)),
            offset: chain.links[link].vector_from_joint(self.offset),
            pole: self.pole.map(|pole| match pole {
                Pole::Point(it) => Pole::Point(space.point_in(it)),
                Pole::Direction(it) | Pole::FromTip(it) => {
                    Pole::Direction(space.direction_in(it).unit())
                }
            }),
            ..*self
        }
    }
}

pub(crate) fn rotation_in_chain(chain: &Chain<f64>, link: usize, rotation: Rotation) -> Rotation {
    chain.space.rotation_in(rotation)
        * chain.links[link].post_rotation.unwrap_or_default().inverse()
}

/// Where a body's centre of mass should be, in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Balance {
    pub(crate) point: Vector,
    /// The unit direction in which it is free, or zero.
    pub(crate) free: Vector,
    pub(crate) stiffness: f64,
}

impl Balance {
    /// At this point.
    pub fn at<T: Real>(point: impl Into<Point3<T>>) -> Self {
        Self { point: widen(point.into()), free: Vector::zero(), stiffness: 100.0 }
    }

    /// Anywhere straight above or below this point, such as one between the feet.
    pub fn over<T: Real>(point: impl Into<Point3<T>>, up: impl Into<Vector3<T>>) -> Self {
        Self { free: widen(up.into()).unit(), ..Self::at(point) }
    }
}

/// A spring that rotates a link toward a model rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RotationTask {
    pub rotation: Rotation,
    pub stiffness: f64,
}

/// Everything that the solver is asked for.
#[derive(Clone, Debug)]
pub(crate) struct Tasks {
    /// There is a goal for each tip.
    pub goals: Vec<BodyGoal>,
    /// There is a rotation task for each link. Most have no stiffness.
    pub rotations: Vec<RotationTask>,
    pub balance: Option<Balance>,
    /// A point that the root is drawn to.
    pub root: Option<Vector>,
    pub gaze: Option<Vector>,
    pub obstacles: Vec<Obstacle>,
    /// How firmly the root keeps to the input pose's place.
    pub root_pull: f64,
    /// The share of a limb by which fingers and toes are cushioned. It is 0 by default, or it would lift a foot off the
    /// floor.
    pub padding: f64,
}

impl Tasks {
    pub(crate) fn new(tips: usize, links: usize) -> Self {
        Self {
            goals: vec![BodyGoal::default(); tips],
            rotations: vec![RotationTask::default(); links],
            balance: None,
            root: None,
            gaze: None,
            obstacles: vec![Obstacle::sphere([0.0; 3], f64::NAN); USUAL_OBSTACLES],
            root_pull: 1.0,
            padding: 0.0,
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.goals.clone_from(&other.goals);
        self.rotations.clone_from(&other.rotations);
        self.obstacles.clone_from(&other.obstacles);
        (self.balance, self.root, self.gaze) = (other.balance, other.root, other.gaze);
        (self.root_pull, self.padding) = (other.root_pull, other.padding);
    }

    /// A clone keeps the room for obstacles, since the list is padded with ones that are left out.
    pub fn set_obstacles(&mut self, obstacles: impl IntoIterator<Item = Obstacle>) {
        let room = self.obstacles.len();
        self.obstacles.clear();
        self.obstacles.extend(obstacles.into_iter().filter(Obstacle::is_usable));
        self.obstacles.resize(room.max(self.obstacles.len()), Obstacle::sphere([0.0; 3], f64::NAN));
    }

    pub(crate) fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.obstacles.iter().take_while(|it| it.is_usable())
    }

    /// Takes `asked` into chain space, and says whether that was a change.
    pub(crate) fn follow(&mut self, asked: &Self, chain: &Chain<f64>, tips: &[usize]) -> bool {
        fn set<V: PartialEq + Copy>(slot: &mut V, value: V) -> bool {
            core::mem::replace(slot, value) != value
        }
        let space = &chain.space;
        self.padding = asked.padding;
        let balance = asked.balance.filter(|it| (it.point + it.free).length().is_finite());
        let balance = balance.map(|it| {
            let (point, free) = (space.point_in(it.point), space.direction_in(it.free).unit());
            Balance { point, free, ..it }
        });
        let gaze = asked.gaze.filter(|it| it.length().is_finite()).map(|it| space.point_in(it));
        let mut has_changed = set(&mut self.root_pull, asked.root_pull.within(0.0, 1.0));
        has_changed |= set(&mut self.gaze, gaze) | set(&mut self.balance, balance);
        has_changed |= set(&mut self.root, asked.root.map(|it| space.point_in(it)));
        for ((slot, goal), &link) in self.goals.iter_mut().zip(&asked.goals).zip(tips) {
            has_changed |= set(slot, goal.in_chain(chain, link));
        }
        for (link, (slot, it)) in self.rotations.iter_mut().zip(&asked.rotations).enumerate() {
            if it.stiffness + slot.stiffness > 0.0 {
                let rotation = rotation_in_chain(chain, link, it.rotation);
                has_changed |= set(slot, RotationTask { rotation, ..*it });
            }
        }
        let obstacles = || asked.obstacles().map(|it| it.in_chain(space));
        if !obstacles().eq(self.obstacles().copied()) {
            self.set_obstacles(obstacles());
            has_changed = true;
        }
        has_changed
    }
}
