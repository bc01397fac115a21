//! Swings a biped's arms in a generated walk.

use crate::{
    Limb, LocalPose, Real, Side, Skeleton,
    feet::{
        animated::{Animated, Trunk},
        generator::Sway,
        geometry::{LEFT, Rotation, UP, Vector, about},
        legs::{Leg, Legs},
    },
    math::{Lane, Quat},
};

/// The radians that an arm swings by, for each leg that the feet are apart.
const SWING: f32 = 0.42;
/// A hanging arm goes this far out for each unit down, which clears the hips.
const OUT: f32 = 0.2;
/// How far an elbow is bent in a walk, and how much farther in a run.
const BEND: [f32; 2] = [0.3, 1.15];
/// An arm whose shoulder is this many radians from its rest rotation has been posed, and is not lowered.
const POSED: f32 = 0.5;

#[derive(Debug)]
pub(in crate::feet) struct Arm {
    /// Its joints, its side and its elbow's hinge, under the names that they have in a leg.
    limb: Leg,
    rest: Rotation,
}

impl Arm {
    pub fn new<T: Real>(skeleton: &Skeleton<T>, trunk: usize, limb: &Limb) -> Option<Self> {
        let side = if limb.side() == Side::Left { 1.0 } else { -1.0 };
        let hinge = limb.hinge::<f32>().unwrap_or_default().into();
        let rest = skeleton.joints()[limb.root()].rest().cast::<f32>().rotation.into();
        Some(Self { limb: Leg { side, hinge, ..Leg::new(skeleton, trunk, limb).ok()? }, rest })
    }
}

impl<T: Real> Legs<T> {
    /// Arms that are still at rest, as in a T-pose, are first let hang. `share` scales the swing.
    pub(in crate::feet) fn swing_arms(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        trunk: &Trunk,
        sway: &Sway,
        [weight, share]: [f32; 2],
    ) {
        for Arm { limb, rest } in &self.arms {
            let own = Rotation::from(pose.local(limb.hip).cast::<f32>().rotation);
            let unposed =
                weight * sway.presence.value * (1.0 - (own.chord(*rest) / POSED).smooth_step());
            let Animated { thigh: upper, shin: lower, parents, .. } =
                Animated::of(limb, trunk, pose);
            let hanging: Vector = LEFT * (OUT * limb.side) - UP;
            let angle = weight * share * SWING * limb.side * sway.stride.value
                + 0.3 * unposed * sway.running.value;
            let rotation = about(LEFT, angle) * Quat::between(upper, hanging).fraction(unposed);
            let bend = BEND[0] + BEND[1] * sway.running.value - Quat::between(upper, lower).angle();
            if !(rotation.is_finite() && bend.is_finite()) {
                continue;
            }
            self.limits.rotate(pose, limb.hip, parents[0].localised(rotation));
            if limb.hinge != Vector::zero() {
                self.limits.rotate(
                    pose,
                    limb.knee,
                    about(limb.hinge, bend.at_least(0.0) * unposed),
                );
            }
        }
    }
}
