//! Where an animated pose has the trunk and the legs, for one character or one in each lane.
//!
//! `poses` gives the local transform for a lane and a joint.

use super::{
    Turn, Vector,
    legs::{Leg, Legs},
    space::Upright,
};
use crate::{
    LocalPose, Real, Transform,
    math::{Lane, Lanes, Quat, Vec3},
};

/// A joint's axes in upright space. Uneven scale is taken to act along them, with no shear.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axes<L = f32> {
    pub turn: Quat<L>,
    pub scale: Vec3<L>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TrunkPose<L = f32> {
    pub at: Vec3<L>,
    pub axes: Axes<L>,
    pub parent: Axes<L>,
}

/// What planning needs of a leg.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LegPose<L = f32> {
    pub hip: Vec3<L>,
    pub thigh: Vec3<L>,
    pub shin: Vec3<L>,
    /// From the ankle to the toe. Zero if there is none.
    pub foot: Vec3<L>,
}

/// That, and what posing needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Animated<L = f32> {
    pub pose: LegPose<L>,
    /// The axes of the parents of the hip, the knee, the ankle and the toe.
    pub parents: [Axes<L>; 4],
}

impl<L: Lanes<One = f32>> Axes<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, lane: usize) -> Axes {
        Axes { turn: self.turn.lane(lane), scale: self.scale.lane(lane) }
    }

    /// A rotation in upright space, as a child's local one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn localised(&self, turn: Quat<L>) -> Quat<L> {
        Quat { v: self.turn.unrotate(turn.v), w: turn.w }.mirrored(self.scale)
    }

    /// A child's offset and axes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn child<T: Real>(
        self,
        poses: &impl Fn(usize, usize) -> Transform<T>,
        joint: usize,
    ) -> (Vec3<L>, Self) {
        let (mut translation, mut own) = (self.scale, self);
        for lane in 0..L::LANES {
            let local = poses(lane, joint).cast::<f32>();
            translation.set_lane(lane, local.translation.into());
            own.turn.set_lane(lane, local.rotation.into());
            own.scale.set_lane(lane, local.scale.into());
        }
        let turn = self.turn * own.turn.mirrored(self.scale);
        let offset = self.turn.rotate(translation.scaled(self.scale));
        (offset, Self { turn, scale: self.scale.scaled(own.scale) })
    }
}

impl Default for Axes {
    fn default() -> Self {
        Self { turn: Turn::identity(), scale: Vector::one() }
    }
}

impl<L: Lanes<One = f32>> TrunkPose<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<T: Real>(
        like: L,
        legs: &Legs<T>,
        poses: &impl Fn(usize, usize) -> Transform<T>,
    ) -> Self {
        let Upright { turn: Quat { v, w }, leg } = legs.upright;
        let (turn, scale) = (Quat { v: v.cast(), w: w as f32 }, Vector::one() * (1.0 / leg as f32));
        let axes = Axes { turn: turn.splat(like), scale: scale.splat(like) };
        let mut trunk = Self { at: Vector::zero().splat(like), axes, parent: axes };
        for &joint in &legs.to_trunk {
            let (offset, axes) = trunk.axes.child(poses, joint);
            trunk = Self { at: trunk.at + offset, axes, parent: trunk.axes };
        }
        trunk
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, lane: usize) -> TrunkPose {
        TrunkPose {
            at: self.at.lane(lane),
            axes: self.axes.lane(lane),
            parent: self.parent.lane(lane),
        }
    }
}

impl TrunkPose {
    pub fn of<T: Real>(legs: &Legs<T>, pose: &impl LocalPose<T>) -> Self {
        Self::read(0.0, legs, &|_, joint| pose.local(joint))
    }
}

impl Default for TrunkPose {
    fn default() -> Self {
        Self { at: Vector::zero(), axes: Axes::default(), parent: Axes::default() }
    }
}

impl<L: Lane> LegPose<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ankle(&self) -> Vec3<L> {
        self.hip + self.thigh + self.shin
    }

    /// The knee's axis in the axes of its `parent`, as long as the sine of its bend.
    pub fn bend(&self, parent: Quat<L>) -> Vec3<L> {
        parent.unrotate(self.thigh.unit().cross(self.shin.unit()))
    }
}

impl<L: Lanes<One = f32>> LegPose<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, lane: usize) -> LegPose {
        let Self { hip, thigh, shin, foot } = self;
        LegPose {
            hip: hip.lane(lane),
            thigh: thigh.lane(lane),
            shin: shin.lane(lane),
            foot: foot.lane(lane),
        }
    }
}

impl<L: Lanes<One = f32>> Animated<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank(like: L) -> Self {
        let (zero, turn) = (Vector::zero().splat(like), Turn::identity().splat(like));
        let pose = LegPose { hip: zero, thigh: zero, shin: zero, foot: zero };
        Self { pose, parents: [Axes { turn, scale: zero }; 4] }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<T: Real>(
        &mut self,
        leg: &Leg,
        trunk: &TrunkPose<L>,
        poses: &impl Fn(usize, usize) -> Transform<T>,
    ) {
        let (mut axes, mut bones) = (trunk.axes, [Vector::zero().splat(trunk.at.x); 4]);
        for ((joints, bone), parent) in leg.bones.iter().zip(&mut bones).zip(&mut self.parents) {
            *parent = axes;
            for &joint in joints {
                let (offset, below) = axes.child(poses, joint);
                (*bone, *parent, axes) = (*bone + offset, axes, below);
            }
        }
        let [hip, thigh, shin, foot] = bones;
        self.pose = LegPose { hip: trunk.at + hip, thigh, shin, foot };
    }

    /// A number that is finite if the leg is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn checksum(&self) -> L {
        let turn = self.parents[2].turn;
        self.pose.ankle().length_squared() + self.pose.foot.length_squared() + turn.dot(turn)
    }
}

impl Animated {
    pub fn bend(&self) -> Vector {
        self.pose.bend(self.parents[1].turn)
    }

    pub fn of<T: Real>(leg: &Leg, trunk: &TrunkPose, pose: &impl LocalPose<T>) -> Self {
        let mut animated = Self::blank(0.0);
        animated.read(leg, trunk, &|_, joint| pose.local(joint));
        animated
    }
}
