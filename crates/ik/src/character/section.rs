//! A run of joints that turn together, such as a back or a neck.
//!
//! It shares yaw and pitch, and not the shortest arc as [`Aim`](crate::Aim) does. That keeps a head level through a wide
//! turn, and has one answer, so it needs no tracker.

use alloc::vec::Vec;

use super::{
    Vector,
    frame::{Frame, Turnable},
    inertia::Inertia,
    sight::{Angles, angles_of, turned},
};
use crate::{
    LocalPose, Real, Skeleton,
    math::{Lane, Quat},
};

/// Later passes hand on what limits have refused, and make up for the ray's own origin having moved.
const PASSES: usize = 3;

/// A ray that is within this many radians needs no further pass.
const ON_TARGET: f64 = 1e-3;

/// The most radians a second, and the most a second squared, at which a whole section is turned beyond its animation.
const BRISK: [f64; 2] = [9.0, 90.0];

#[derive(Clone, Debug)]
pub(super) struct Section<T: Real> {
    /// Each joint from the root down, with its share of what is left when its turn comes.
    joints: Vec<(Turnable<T>, f64)>,
}

/// What one character remembers of a joint of a section.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turned {
    /// Its local rotation in this frame's animation.
    animated: Quat<f64>,
    pub correction: Inertia,
}

/// A line of sight or of fire. Its direction is a unit vector.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub origin: Vector,
    pub direction: Vector,
}

impl Ray {
    /// `None` if it is not finite or has no direction.
    pub fn new(origin: Vector, direction: Vector) -> Option<Self> {
        let direction = direction.unit();
        (origin.is_finite() && direction.length_squared() > 0.5)
            .then_some(Self { origin, direction })
    }

    /// Its direction, after `share` of the yaw and the pitch that would take it to these `angles`.
    pub fn toward(&self, axes: &[Vector; 3], angles: Angles, share: f64) -> Vector {
        turned(axes, angles_of(self.direction, axes).lerp(&angles, share))[0]
    }
}

impl<T: Real> Section<T> {
    /// The joints take equal shares, less their stiffness.
    pub fn new(skeleton: &Skeleton<T>, joints: &[usize]) -> Self {
        let mut below = 0.0;
        let turnable = joints.iter().rev().filter_map(|&joint| Turnable::new(skeleton, joint));
        let shared = turnable.map(|it| {
            let compliance = 1.0 - skeleton.joints()[it.joint].stiffness().widen();
            below += compliance;
            (it, compliance / below)
        });
        let mut joints: Vec<_> = shared.collect();
        joints.reverse();
        Self { joints }
    }

    pub fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    pub fn joints(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().map(|it| it.0.joint)
    }

    /// Turns each joint by its share of the rotation that is `left`, in model space.
    pub fn turn<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        left: impl Fn(&Frame<T, P>) -> Quat<f64>,
    ) {
        for (joint, share) in &self.joints {
            frame.turn(joint, left(frame).shortest().fraction(*share));
        }
    }

    pub fn memory(&self) -> Vec<Turned> {
        let still = Turned { animated: Quat::identity(), correction: Inertia::default() };
        alloc::vec![still; self.joints.len()]
    }

    /// Notes the animation, before anything has turned the joints.
    pub fn begin<P: LocalPose<T> + ?Sized>(&self, frame: &Frame<T, P>, memory: &mut [Turned]) {
        for ((joint, _), turned) in self.joints.iter().zip(memory) {
            turned.animated = frame.local_rotation(joint);
        }
    }

    /// Eases whatever has been too sudden since then. A gaze, a lean and an aim are each smooth, but their sum is not
    /// where a ray passes straight up or behind, or where a limit hands a turn on. `dt` is on the fastest part's clock.
    pub fn finish<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        memory: &mut [Turned],
        dt: f64,
    ) {
        let most = BRISK.map(|it| it / self.joints.len() as f64);
        for ((joint, _), Turned { animated, correction }) in self.joints.iter().zip(memory) {
            let own = frame.local_rotation(joint);
            let wanted = (own * animated.inverse()).shortest().rotation_vector();
            let offset = correction.offset(wanted, most, dt);
            if offset != Vector::zero() {
                let eased = Quat::from_rotation_vector(wanted + offset) * *animated;
                frame.turn_locally(joint, eased * own.inverse());
            }
        }
    }

    /// Turns the joints until a ray that they carry goes the way that is `wanted` from its origin. `axes` are the
    /// body's forward, left and up.
    pub fn point<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        axes: &[Vector; 3],
        ray_of: impl Fn(&mut Frame<T, P>) -> Option<Ray>,
        wanted: impl Fn(Vector) -> Vector,
    ) -> Option<()> {
        for (index, (joint, share)) in
            self.joints.iter().cycle().take(PASSES * self.joints.len()).enumerate()
        {
            let ray = ray_of(frame)?;
            let [own, wanted] = [ray.direction, wanted(ray.origin)].map(|it| angles_of(it, axes));
            if index >= self.joints.len() && (wanted - own).norm() < ON_TARGET {
                break;
            }
            let [from, to] = [own, own.lerp(&wanted, *share)].map(|it| turned(axes, it));
            let yaw = Quat::between(from[1], to[1]);
            frame.turn(joint, Quat::between(yaw.rotate(from[0]), to[0]) * yaw);
        }
        Some(())
    }

    /// Bends and twists the joints by at most `most` radians in all, so that each of some joints below them moves by
    /// about its shift.
    pub fn lean<P: LocalPose<T> + ?Sized>(
        &self,
        frame: &mut Frame<T, P>,
        shifts: &mut [(usize, Vector)],
        most: f64,
    ) {
        for (joint, share) in &self.joints {
            if shifts.iter().all(|(_, shift)| *shift == Vector::zero()) {
                return;
            }
            // This is the rotation of least squares, with each joint counting by how far it is to go.
            let pivot = frame.placed(joint.joint).position();
            let (mut moment, mut inertia) = (Vector::zero(), f64::TINY);
            for (moved, shift) in &*shifts {
                let at = frame.placed(*moved).position();
                moment += (at - pivot).cross(*shift) * shift.length();
                inertia += (at - pivot).length_squared() * shift.length();
            }
            let turn = moment * (share / inertia);
            let turn = turn * (most / (self.joints.len() as f64 * turn.length())).at_most(1.0);
            shifts.iter_mut().for_each(|(moved, shift)| *shift += frame.placed(*moved).position());
            frame.turn(joint, Quat::from_rotation_vector(turn));
            shifts.iter_mut().for_each(|(moved, shift)| *shift -= frame.placed(*moved).position());
        }
    }
}
