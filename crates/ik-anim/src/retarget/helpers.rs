//! Drives the joints that only serve others: twist bones, and the markers that a rig keeps for an engine's IK.

use ik::{Limit, TwistBones, nalgebra::Isometry3};

use super::{
    Rotation, Vector,
    measure::{Limb, below},
    names,
    posed::Posed,
};
use crate::Error;

/// A marker is within this many legs of a hand or a foot, and a pole within this many of an elbow or a knee.
const NEAR: [f64; 2] = [0.3, 2.5];
/// A joint that is not this much nearer to one limb than to all the others belongs to none.
const NEARER: f64 = 0.01;

#[derive(Clone, Debug, Default)]
pub(super) struct Helpers {
    /// Each comes after any that is above it.
    markers: Vec<Marker>,
    /// For forearms and shins, and for upper arms and thighs.
    lower: Vec<(usize, TwistBones<f64>)>,
    upper: Vec<UpperTwist>,
}

/// A joint outside the body that goes with one of a limb's.
#[derive(Clone, Copy, Debug)]
struct Marker {
    joint: usize,
    leader: usize,
    offset: Isometry3<f64>,
}

/// A twist bone beside an upper bone, which takes back a share of that bone's roll so that the shoulder or the hip does
/// not pinch.
#[derive(Clone, Copy, Debug)]
struct UpperTwist {
    joint: usize,
    limb: Limb,
    share: f64,
    /// The upper bone's frame in its parent's as it stands, and the way along it in its own.
    standing: Rotation,
    axis: Vector,
}

impl Helpers {
    /// `target` is as it stands.
    pub fn new(target: &Posed) -> Result<Self, Error> {
        let (skeleton, mut helpers) = (&target.skeleton, Self::default());
        let Some(carrier) = target.carrier else { return Ok(helpers) };
        let is_outside = |&joint: &usize| {
            !target.members.contains(&joint) && !skeleton.is_at_or_below(carrier, joint)
        };
        let outside = skeleton.parents_first().iter().copied().filter(is_outside);
        helpers.markers = outside.filter_map(|joint| Marker::new(target, joint)).collect();

        for &limb in &target.limbs {
            let twists = |top: usize, next: usize| {
                below(skeleton, top).into_iter().filter(move |&joint| {
                    let own = &skeleton.joints()[joint];
                    let is_in_line = skeleton.is_at_or_below(next, joint);
                    !skeleton.is_at_or_below(joint, next)
                        && matches!(own.limit(), Limit::Unlimited | Limit::Ball { .. })
                        && (is_in_line || names::is_twist(own.name()) && !names::is_tip(own.name()))
                })
            };
            for joint in twists(limb.mid, limb.end) {
                helpers
                    .lower
                    .push((joint, TwistBones::new(skeleton, limb.mid, limb.end, &[joint])?));
            }
            let (bone, frame) =
                (target.at(limb.mid) - target.at(limb.root), target.frame(limb.root));
            for joint in
                twists(limb.root, limb.mid).filter(|&it| !skeleton.is_at_or_below(limb.mid, it))
            {
                let along =
                    (target.at(joint) - target.at(limb.root)).dot(&bone) / bone.norm_squared();
                helpers.upper.push(UpperTwist {
                    joint,
                    limb,
                    share: (1.0 - along).clamp(0.0, 1.0),
                    standing: from_parent(target, limb.root),
                    axis: frame.inverse() * bone.normalize(),
                });
            }
        }
        Ok(helpers)
    }

    /// Each helper, with the joint whose motion it is made from.
    pub fn leaders<'a>(&'a self, target: &'a Posed) -> impl Iterator<Item = [usize; 2]> {
        let end =
            |joint| target.limbs.iter().find(|it| target.skeleton.is_at_or_below(joint, it.mid));
        let lower = self.lower.iter().filter_map(move |&(joint, _)| Some([joint, end(joint)?.end]));
        let upper = self.upper.iter().map(|it| [it.joint, it.limb.root]);
        self.markers.iter().map(|it| [it.joint, it.leader]).chain(lower).chain(upper)
    }

    /// Stops driving a joint.
    pub fn release(&mut self, joint: usize) {
        self.markers.retain(|it| it.joint != joint);
        self.lower.retain(|it| it.0 != joint);
        self.upper.retain(|it| it.joint != joint);
    }

    pub fn twist(&self, target: &mut Posed) {
        for it in &self.upper {
            let motion = it.standing.inverse() * from_parent(target, it.limb.root);
            let roll = 2.0 * (motion.imag().dot(&it.axis) / motion.w).atan();
            // Past a half turn the roll changes sign, so the share fades out before that.
            let back = it.share * roll * (1.0 - super::ramp(roll.abs(), [2.0, 3.1]));
            if back.is_finite() {
                target.set_frame(
                    it.joint,
                    target.frame(it.limb.root) * Rotation::new(it.axis * -back),
                );
                target.place_joint(it.joint);
            }
        }
        self.lower.iter().for_each(|(_, bone)| bone.apply(&mut target.pose));
        target.place();
    }

    pub fn move_markers(&self, target: &mut Posed, ground: f64) {
        for it in &self.markers {
            let mut placed = target.placed(it.leader) * it.offset;
            placed.translation.y = placed.translation.y.max(ground);
            target.put(it.joint, placed);
        }
    }
}

/// A joint's frame in its parent's.
fn from_parent(posed: &Posed, joint: usize) -> Rotation {
    posed.parent(joint).map(|it| posed.frame(it)).unwrap_or_default().inverse() * posed.frame(joint)
}

impl Marker {
    fn new(target: &Posed, joint: usize) -> Option<Self> {
        let at = target.at(joint);
        let nearest = |of: fn(&Limb) -> usize, within: f64| {
            let mut all: Vec<_> =
                target.limbs.iter().map(of).map(|it| ((target.at(it) - at).norm(), it)).collect();
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            (all[0].0 < within && all.get(1)?.0 > all[0].0 + NEARER).then_some(all[0].1)
        };
        // Meshes and the tops of marker trees lie at the origin, and props have skin.
        let is_helper = at.xz().norm() > NEARER && !target.has_skin[joint];
        let is_pole = names::is_pole(target.skeleton.joints()[joint].name());
        let leader = match is_pole {
            true => nearest(|it| it.mid, NEAR[1]),
            false => nearest(|it| it.end, NEAR[0]),
        };
        let leader = leader.filter(|_| is_helper)?;
        Some(Self { joint, leader, offset: target.placed(leader).inverse() * target.placed(joint) })
    }
}
