//! One frame's pose, read and turned in model space.

use core::cell::RefCell;

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::{
    Vector,
    model_cache::ModelCache,
    target::{Anchor, Target},
};
use crate::{
    Body, Limit, LocalPose, ModelTransform, Placement, Real, Skeleton,
    math::Quat,
    rig::freedom::{Angular, Freedom},
    solver::settings::share,
};

pub(super) struct Frame<'a, T: Real, P: ?Sized> {
    pub skeleton: &'a Skeleton<T>,
    pose: &'a mut P,
    cache: RefCell<&'a mut ModelCache<T>>,
    pub placement: Placement,
    /// In a first frame or after a cut this is long enough for every fade and spring to finish.
    pub dt: f64,
}

/// A joint's model transform.
#[derive(Clone, Copy)]
pub(super) struct Placed<T: Real>(ModelTransform<T>);

impl<T: Real> Placed<T> {
    pub fn new(
        skeleton: &Skeleton<T>,
        pose: &(impl LocalPose<T> + ?Sized),
        joint: Option<usize>,
    ) -> Self {
        Self(joint.map(|joint| skeleton.model_transform(pose, joint)).unwrap_or_default())
    }

    pub fn position(&self) -> Vector {
        self.0.position().map(T::widen).into()
    }

    pub fn rotation(&self) -> Quat<f64> {
        Quat::from(self.0.rotation()).cast()
    }

    pub fn point(&self, local: Vector) -> Vector {
        self.position() + self.direction(local)
    }

    pub fn direction(&self, local: Vector) -> Vector {
        self.0.direction(narrow(local)).map(T::widen).into()
    }

    /// It is zero under a scale of zero.
    pub fn local_direction(&self, model: Vector) -> Vector {
        self.0.inverse_direction(narrow(model)).unwrap_or_default().map(T::widen).into()
    }
}

pub(super) fn narrow<T: Real>(vector: Vector) -> Vector3<T> {
    vector.cast().into()
}

/// A body's forward, left and up, as one of its joints carries them along.
#[derive(Clone, Copy, Debug)]
pub(super) struct BodyAxes {
    pub joint: Option<usize>,
    local: [Vector; 3],
}

impl BodyAxes {
    pub fn new<T: Real>(skeleton: &Skeleton<T>, body: &Body<T>, joint: Option<usize>) -> Self {
        let placed = Placed::new(skeleton, body.pose(), joint);
        let axes = [body.forward, body.up.cross(&body.forward), body.up];
        Self { joint, local: axes.map(|axis| placed.local_direction(axis.into())) }
    }

    pub fn forward<T: Real>(&self, placed: &Placed<T>) -> Vector {
        placed.direction(self.local[0]).unit()
    }

    /// They are unit vectors at right angles, and are left-handed below a mirror.
    pub fn of<T: Real>(&self, placed: &Placed<T>) -> [Vector; 3] {
        let (forward, left) = (self.forward(placed), placed.direction(self.local[1]));
        let up = placed.direction(self.local[2]).across(forward).unit();
        [forward, left.across(forward).across(up).unit(), up]
    }
}

/// A joint that is turned directly, within its limit.
#[derive(Clone, Debug)]
pub(super) struct Turnable<T: Real> {
    pub joint: usize,
    freedom: Freedom<T>,
}

impl<T: Real> Turnable<T> {
    /// `None` if it may not turn, or is geared to others.
    pub fn new(skeleton: &Skeleton<T>, joint: usize) -> Option<Self> {
        let (own, is_leader) =
            (&skeleton.joints()[joint], skeleton.mimics().iter().any(|it| it.leader() == joint));
        let freedom = Freedom::new(own);
        let may_turn = !matches!(freedom.angular, Angular::Locked) && own.stiffness() < T::one();
        (may_turn && !is_leader).then_some(Self { joint, freedom })
    }

    /// The same whatever its limit, for a joint that carries the whole body.
    pub fn unlimited(skeleton: &Skeleton<T>, joint: usize) -> Self {
        Self {
            joint,
            freedom: Freedom::new(&skeleton.joints()[joint].clone().with_limit(Limit::Unlimited)),
        }
    }
}

impl<'a, T: Real, P: LocalPose<T> + ?Sized> Frame<'a, T, P> {
    pub fn new(
        (skeleton, cache): (&'a Skeleton<T>, &'a mut ModelCache<T>),
        pose: &'a mut P,
        placement: Placement,
        dt: f64,
    ) -> Self {
        cache.clear();
        Self { skeleton, pose, cache: cache.into(), placement, dt }
    }

    pub fn pose(&self) -> &P {
        self.pose
    }

    /// The pose, for a change to any of its joints.
    pub fn pose_mut(&mut self) -> &mut P {
        self.cache.get_mut().clear();
        self.pose
    }

    #[inline]
    pub fn placed(&self, joint: impl Into<Option<usize>>) -> Placed<T> {
        let get = |joint| self.cache.borrow_mut().get(self.skeleton, self.pose, joint);
        Placed(joint.into().map(get).unwrap_or_default())
    }

    pub fn axes(&self, axes: &BodyAxes) -> [Vector; 3] {
        axes.of(&self.placed(axes.joint))
    }

    pub fn has_joint(&self, joint: usize) -> bool {
        joint < self.skeleton.joints().len()
    }

    /// The same target in model space, as the pose is now. `None` if it cannot be used.
    pub fn resolve(&self, target: &Target) -> Option<Target> {
        let Target { point, rotation, pole, .. } = *target;
        let (point, rotation, pole) = match target.anchor {
            Anchor::Model => (point, rotation, pole),
            Anchor::Joint(joint) => {
                let placed = self.has_joint(joint).then(|| self.placed(joint))?;
                let own = placed.rotation();
                (
                    placed.point(point),
                    rotation.map(|it| own * it),
                    pole.map(|it| placed.direction(it)),
                )
            }
            Anchor::Prop(prop) => {
                let to = &self.placement;
                let point: Point3<f64> = to.point_to_model(prop.point_to_world::<f64>(point));
                let turn = |it| -> UnitQuaternion<f64> {
                    to.rotation_to_model(prop.rotation_to_world::<f64>(it))
                };
                let way = |it| -> Vector3<f64> {
                    to.direction_to_model(prop.direction_to_world::<f64>(it))
                };
                (point.into(), rotation.map(|it| turn(it).into()), pole.map(|it| way(it).into()))
            }
        };
        let (rotation, weight) = (rotation.map(Quat::unit), share(target.weight));
        let sizes = [point, target.offset, pole.unwrap_or_default()].map(|it| it.length_squared());
        let is_finite = T::of(sizes.iter().sum::<f64>() + target.twist + target.weight).is_finite();
        (is_finite && rotation.is_none_or(Quat::is_finite)).then_some(Target {
            anchor: Anchor::Model,
            point,
            rotation,
            pole,
            weight,
            ..*target
        })
    }

    /// Turns a joint by a rotation in model space, as far as its limit allows. Whatever the animation has outside that
    /// limit is kept.
    pub fn turn(&mut self, turnable: &Turnable<T>, rotation: Quat<f64>) {
        // Directions pass through a mirror as they are, where an axis would not.
        let (parent, from) = (
            self.placed(self.skeleton.joints()[turnable.joint].parent()),
            rotation.v.perpendicular().unit(),
        );
        let [from, to] = [from, rotation.rotate(from)].map(|it| parent.local_direction(it));
        if from != to {
            self.turn_locally(turnable, Quat::between(from, to));
        }
    }

    /// Moves a joint by a vector in model space.
    pub fn shift(&mut self, joint: usize, by: Vector) {
        let by = self.placed(self.skeleton.joints()[joint].parent()).local_direction(by);
        self.pose.set_translation(joint, self.pose.local(joint).translation + narrow(by));
        self.cache.get_mut().forget(self.skeleton, joint);
    }

    pub fn local_rotation(&self, turnable: &Turnable<T>) -> Quat<f64> {
        Quat::from(self.pose.local(turnable.joint).rotation).cast().unit()
    }

    /// As [`turn`](Self::turn), for a rotation in the parent's frame.
    pub fn turn_locally(&mut self, Turnable { joint, freedom }: &Turnable<T>, rotation: Quat<f64>) {
        let own = Quat::from(self.pose.local(*joint).rotation).unit();
        let legal = freedom.nearest_local(own);
        let turned =
            (freedom.nearest_local(rotation.cast() * legal) * legal.inverse() * own).unit();
        if turned.is_finite() {
            self.pose.set_rotation(*joint, turned.into());
            self.cache.get_mut().forget(self.skeleton, *joint);
        }
    }
}
