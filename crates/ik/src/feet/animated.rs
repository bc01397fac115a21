//! Where an animated pose has the trunk and the legs.

use super::{
    geometry::{FORWARD, Rotation, UP, Vector, Yaw, level},
    legs::{Leg, Legs},
    space::Upright,
};
use crate::{
    LocalPose, Real,
    math::{Quat, Vec3},
};

/// A joint's axes in upright space. Uneven scale is taken to act along them, with no shear.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Axes {
    pub rotation: Rotation,
    pub scale: Vector,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trunk {
    pub at: Vector,
    pub axes: Axes,
    pub parent: Axes,
}

/// A leg's bones, with all that is needed to pose them again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Animated {
    pub hip: Vector,
    pub thigh: Vector,
    pub shin: Vector,
    /// The vector from the ankle to the toe, which is zero if there is no toe.
    pub foot: Vector,
    /// The axes of the parents of the hip, the knee, the ankle and the toe.
    pub parents: [Axes; 4],
}

/// What planning needs to know of a leg, now or later.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FootPose {
    pub hip: Vector,
    /// The toe joint, or the ankle if there is none.
    pub toe: Vector,
    /// The vector from the ankle to the toe.
    pub foot: Vector,
    /// The level direction in which the foot points.
    pub heading: Vector,
    /// The sine of the angle by which the sole is rolled onto either edge.
    pub roll: f32,
}

impl Axes {
    /// Takes a rotation in upright space to the local space of a child.
    #[inline]
    pub fn localised(&self, rotation: Rotation) -> Rotation {
        Quat { v: self.rotation.unrotate(rotation.v), w: rotation.w }.mirrored(self.scale)
    }

    /// Takes a rotation in the local space of a child to upright space.
    #[inline]
    pub fn in_upright(&self, rotation: Rotation) -> Rotation {
        let Quat { v, w } = rotation.mirrored(self.scale);
        Quat { v: self.rotation.rotate(v), w }
    }

    /// A child's offset and axes.
    #[inline(always)]
    pub fn child<T: Real>(
        self,
        pose: &(impl LocalPose<T> + ?Sized),
        joint: usize,
    ) -> (Vector, Self) {
        let local = pose.local(joint).cast::<f32>();
        let rotation = self.rotation * Rotation::from(local.rotation).mirrored(self.scale);
        let offset = self.rotation.rotate(Vec3::from(local.translation).scaled(self.scale));
        (offset, Self { rotation, scale: self.scale.scaled(local.scale.into()) })
    }
}

impl Trunk {
    #[inline]
    pub fn of<T: Real>(legs: &Legs<T>, pose: &(impl LocalPose<T> + ?Sized)) -> Self {
        let Upright { rotation: Quat { v, w }, leg } = legs.upright;
        let rotation = Quat { v: v.cast(), w: w as f32 };
        let axes = Axes { rotation, scale: Vector::one() * (1.0 / leg as f32) };
        legs.to_trunk.iter().fold(
            Self { at: UP * -legs.floor, axes, parent: axes },
            |above, &joint| {
                let (offset, axes) = above.axes.child(pose, joint);
                Self { at: above.at + offset, axes, parent: above.axes }
            },
        )
    }
}

impl Animated {
    #[inline]
    pub fn of<T: Real>(leg: &Leg, trunk: &Trunk, pose: &(impl LocalPose<T> + ?Sized)) -> Self {
        let (mut axes, mut bones, mut parents) = (trunk.axes, [Vector::zero(); 4], [trunk.axes; 4]);
        for ((joints, bone), parent) in leg.bones.iter().zip(&mut bones).zip(&mut parents) {
            *parent = axes;
            for &joint in joints {
                let (offset, below) = axes.child(pose, joint);
                (*bone, *parent, axes) = (*bone + offset, axes, below);
            }
        }
        let [hip, thigh, shin, foot] = bones;
        Self { hip: trunk.at + hip, thigh, shin, foot, parents }
    }

    #[inline]
    pub fn ankle(&self) -> Vector {
        self.hip + self.thigh + self.shin
    }

    /// Where the knee is, from midway between the hip and the ankle.
    #[inline]
    pub fn knee(&self) -> Vector {
        (self.thigh - self.shin) * 0.5
    }

    /// The knee's axis in its parent's axes, as long as the sine of its bend.
    pub fn bend(&self) -> Vector {
        self.parents[1].rotation.unrotate(self.thigh.unit().cross(self.shin.unit()))
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        let rotation = self.parents[3].rotation;
        (self.ankle().length_squared() + self.foot.length_squared() + rotation.dot(rotation))
            .is_finite()
    }

    #[inline]
    pub fn foot_pose(&self, leg: &Leg) -> FootPose {
        // The axis across a foot stays level while the foot pitches, so it tells the heading best.
        let across = self.parents[3].rotation.rotate(leg.across);
        let heading = (level(across.cross(UP)) + FORWARD * 0.01).unit();
        FootPose {
            hip: self.hip,
            toe: self.ankle() + self.foot,
            foot: self.foot,
            heading,
            roll: across.y.abs(),
        }
    }
}

impl FootPose {
    #[inline]
    pub fn ankle(&self) -> Vector {
        self.toe - self.foot
    }

    /// The ankle and the toe.
    #[inline]
    pub fn joints(&self) -> [Vector; 2] {
        [self.ankle(), self.toe]
    }

    /// How far the sole is above the clip's floor at the heel and at the toe, if it is so thick there.
    #[inline]
    pub fn heights(&self, thickness: [f32; 2]) -> [f32; 2] {
        [self.ankle().y - thickness[0], self.toe.y - thickness[1]]
    }

    /// The lesser of the [`heights`](Self::heights), or 0 if the clip has the sole in its floor.
    #[inline]
    pub fn clearance(&self, thickness: [f32; 2]) -> f32 {
        let [heel, toe] = self.heights(thickness);
        heel.min(toe).max(0.0)
    }

    #[inline]
    pub fn moved(self, by: Vector) -> Self {
        Self { hip: self.hip + by, toe: self.toe + by, ..self }
    }

    /// Yaws it about one point, and takes that point to another.
    #[inline]
    pub fn placed(self, from: Vector, yaw: Yaw, to: Vector) -> Self {
        Self {
            hip: to + yaw.rotate(self.hip - from),
            toe: to + yaw.rotate(self.toe - from),
            foot: yaw.rotate(self.foot),
            heading: yaw.rotate(self.heading),
            roll: self.roll,
        }
    }

    #[inline]
    pub fn lerp(self, to: Self, share: f32) -> Self {
        Self {
            hip: self.hip.lerp(to.hip, share),
            toe: self.toe.lerp(to.toe, share),
            foot: self.foot.lerp(to.foot, share),
            heading: self.heading.lerp(to.heading, share),
            roll: self.roll,
        }
    }
}
