//! The chains of joints that share a bend of the back, the neck or the tail.

use alloc::vec::Vec;

use super::limits::is_fixed;
use crate::{
    Body, LocalPose, Real, Skeleton,
    feet::{
        animated::Trunk,
        geometry::{Rotation, Vector},
        legs::Legs,
    },
};

/// The joints from below the trunk to the last that bends, each with its share of the bend.
type Bend = Vec<(usize, f32)>;

/// A biped's back is bent at no more than so many joints, and so is a tail.
const MOST_JOINTS: usize = 3;

#[derive(Debug, Default)]
pub(in crate::feet) struct Spine {
    /// A biped's goes up from its hips. Another body's goes from its hind legs to its front ones.
    pub(super) back: Bend,
    pub(super) neck: Bend,
    pub(super) tail: Bend,
    /// About how many radians the neck and the tail can be lowered by, and stay off level ground.
    pub(super) room: [f32; 2],
}

impl Spine {
    pub fn new<T: Real>(skeleton: &Skeleton<T>, body: &Body<T>, trunk: usize) -> Self {
        let has_legs = |joint: &usize| {
            body.legs().iter().any(|leg| skeleton.is_at_or_below(leg.root(), *joint))
        };
        let bend = |joints: &mut dyn Iterator<Item = usize>| -> Bend {
            let joints: Vec<_> = joints
                .filter(|&it| {
                    it != trunk && skeleton.is_at_or_below(it, trunk) && !is_fixed(skeleton, it)
                })
                .collect();
            let path =
                joints.last().and_then(|&last| skeleton.path(trunk, last).ok()).unwrap_or_default();
            let share = |joint| (joint, f32::from(joints.contains(&joint)) / joints.len() as f32);
            path.into_iter().skip(1).map(share).collect()
        };
        let spine = || body.spine().iter().copied();
        if body.legs().len() <= 2 {
            return Self {
                back: bend(&mut spine().filter(|it| !has_legs(it)).take(MOST_JOINTS)),
                ..Self::default()
            };
        }
        let neck: Vec<_> = spine().chain(body.head()).filter(|it| !has_legs(it)).collect();
        let tail = tail(skeleton, body, has_legs);
        Self {
            back: bend(&mut spine().filter(has_legs)),
            room: [&neck, &tail].map(|joints| room(skeleton, body, joints)),
            neck: bend(&mut neck.into_iter()),
            tail: bend(&mut tail.into_iter().take(MOST_JOINTS)),
        }
    }

    pub(super) fn can_arch(&self) -> bool {
        !self.back.is_empty()
    }
}

/// Half of the angle at which the first of these joints would put the last on the floor. The rest is for its flesh.
fn room<T: Real>(skeleton: &Skeleton<T>, body: &Body<T>, joints: &[usize]) -> f32 {
    let Some((&base, &tip)) = joints.first().zip(joints.last()) else { return 0.0 };
    let [base, tip] = [base, tip].map(|it| skeleton.model_transform(body.pose(), it).position());
    let (height, reach) =
        (tip.coords.dot(&body.up()) - body.floor(), (tip - base).dot(&body.forward()));
    0.5 * (height.widen() / reach.widen().abs().max(f64::MIN_POSITIVE)).clamp(0.0, 2.0) as f32
}

/// The tail leads to the joint that is farthest back, of those that hang from the pelvis and are no part of a leg.
fn tail<T: Real>(
    skeleton: &Skeleton<T>,
    body: &Body<T>,
    has_legs: impl Fn(&usize) -> bool,
) -> Vec<usize> {
    let mut model = Vec::new();
    skeleton.model_pose(body.pose(), &mut model);
    let ahead = |joint: usize| {
        let placed: &crate::ModelTransform<T> = &model[joint];
        placed.position().coords.dot(&body.forward()).widen()
    };
    let is_limb = |joint: usize| {
        body.legs().iter().chain(body.arms()).any(|limb| limb.joints().contains(&joint))
    };
    let hindmost = body.legs().iter().map(|leg| ahead(leg.root())).fold(f64::MAX, f64::min);
    let behind =
        (0..model.len()).filter(|&it| ahead(it) < hindmost && !skeleton.lineage(it).any(is_limb));
    let tip = behind.min_by(|&a, &b| ahead(a).total_cmp(&ahead(b)));
    let mut tail: Vec<_> = tip
        .into_iter()
        .flat_map(|tip| skeleton.lineage(tip))
        .take_while(|it| !has_legs(it))
        .collect();
    tail.reverse();
    tail
}

impl<T: Real> Legs<T> {
    /// Shares a rotation vector among a chain's joints. It is in upright space, as that is before the trunk is rotated.
    #[inline]
    pub(super) fn bend(
        &self,
        pose: &mut (impl LocalPose<T> + ?Sized),
        trunk: &Trunk,
        joints: &Bend,
        by: Vector,
    ) {
        if by.length_squared() < 1e-10 {
            return;
        }
        let mut axes = trunk.axes;
        for &(joint, share) in joints {
            let parent = axes;
            axes = axes.child(pose, joint).1;
            if share > 0.0 {
                self.limits.rotate(
                    pose,
                    joint,
                    parent.localised(Rotation::from_rotation_vector(by * share)),
                );
            }
        }
    }
}
