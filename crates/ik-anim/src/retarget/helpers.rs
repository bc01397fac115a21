//! Drives the joints that only serve others: twist bones, and the markers that a rig keeps for an engine's IK.

use ik::{Limit, TwistBones, nalgebra::Isometry3};

use super::{Rotation, Vector, measure::Limb, names, posed::Posed, ramp};
use crate::Error;

/// A marker is within this many legs of a hand or a foot, and a pole within this many of an elbow or a knee.
const NEAR: [f64; 2] = [0.3, 2.5];
/// A joint that is not this much nearer to one limb than to all the others belongs to none.
const NEARER: f64 = 0.01;
/// A marker for the hips or the head is within this many legs of it, and a twist bone within this many of its bone.
const ON_TRUNK: f64 = 0.15;
const ON_BONE: f64 = 0.08;
const OVERTURNED: [f64; 2] = [2.0, 3.1];

#[derive(Clone, Debug, Default)]
pub(super) struct Helpers {
    /// Each comes after any that is above it.
    markers: Vec<Marker>,
    /// The twist bones that lie in the line of a forearm or a shin, and all the others.
    in_line: Vec<(usize, TwistBones<f64>)>,
    beside: Vec<Twist>,
}

/// A joint outside the body that goes with one of a limb's.
#[derive(Clone, Copy, Debug)]
struct Marker {
    joint: usize,
    leader: usize,
    offset: Isometry3<f64>,
}

/// A twist bone that hangs beside a limb's bone. One on an upper bone takes back a share of that bone's roll, so that the
/// shoulder or the hip does not pinch. One on a lower bone takes a share of the hand's or the foot's.
#[derive(Clone, Copy, Debug)]
struct Twist {
    /// It goes with the limb's bone.
    marker: Marker,
    /// The joint whose roll it shares, and that one's frame in its parent's as it stands.
    rolling: usize,
    standing: Rotation,
    share: f64,
    /// The way along the limb's bone, in that one's frame.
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

        for limb in &target.limbs {
            for joint in skeleton.lineage(limb.end).skip(1).take_while(|&it| it != limb.mid) {
                if matches!(skeleton.joints()[joint].limit(), Limit::Unlimited | Limit::Ball { .. })
                {
                    helpers
                        .in_line
                        .push((joint, TwistBones::new(skeleton, limb.mid, limb.end, &[joint])?));
                }
            }
        }
        helpers.beside =
            target.members.iter().filter_map(|&joint| Twist::new(target, joint)).collect();
        Ok(helpers)
    }

    /// Each helper, with the joint whose motion it is made from.
    pub fn leaders<'a>(&'a self, target: &'a Posed) -> impl Iterator<Item = [usize; 2]> {
        let limb =
            |joint| target.limbs.iter().find(|it| target.skeleton.is_at_or_below(joint, it.mid));
        let in_line =
            self.in_line.iter().filter_map(move |&(joint, _)| Some([joint, limb(joint)?.end]));
        let beside = self.beside.iter().map(|it| [it.marker.joint, it.rolling]);
        self.markers.iter().map(|it| [it.joint, it.leader]).chain(in_line).chain(beside)
    }

    /// Stops driving a joint.
    pub fn release(&mut self, joint: usize) {
        self.markers.retain(|it| it.joint != joint);
        self.in_line.retain(|it| it.0 != joint);
        self.beside.retain(|it| it.marker.joint != joint);
    }

    pub fn twist(&self, target: &mut Posed) {
        for it in &self.beside {
            let motion = it.standing.inverse() * from_parent(target, it.rolling);
            let roll = 2.0 * (motion.imag().dot(&it.axis) / motion.w).atan();
            // Past a half turn the roll changes sign, so the share fades out before that.
            let own = it.share * roll * (1.0 - ramp(roll.abs(), OVERTURNED));
            let turn = Rotation::new(it.axis * if own.is_finite() { own } else { 0.0 });
            target.put(it.marker.joint, target.placed(it.marker.leader) * turn * it.marker.offset);
        }
        self.in_line.iter().for_each(|(_, bone)| bone.apply(&mut target.pose));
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
        let is_pole = names::is_pole(target.skeleton.joints()[joint].name());
        let on_limb =
            if is_pole { nearest(|it| it.mid, NEAR[1]) } else { nearest(|it| it.end, NEAR[0]) };
        let mut trunk = target.body.pelvis().into_iter().chain(target.body.head());
        let on_trunk = trunk.find(|&it| (target.at(it) - at).norm() < ON_TRUNK);
        // Meshes and the tops of marker trees lie at the origin, and props have skin.
        let leader = on_trunk.or(on_limb.filter(|_| at.xz().norm() > NEARER));
        Some(Self::following(target, joint, leader.filter(|_| !target.has_skin[joint])?))
    }

    fn following(target: &Posed, joint: usize, leader: usize) -> Self {
        Self { joint, leader, offset: target.placed(leader).inverse() * target.placed(joint) }
    }
}

impl Twist {
    /// It is found by its name and its place, since some rigs hang it from the bone above its own.
    fn new(target: &Posed, joint: usize) -> Option<Self> {
        let (skeleton, own) = (&target.skeleton, &target.skeleton.joints()[joint]);
        let is_in_line = |it: &Limb| {
            skeleton.is_at_or_below(it.end, joint) || skeleton.is_at_or_below(joint, it.end)
        };
        let is_free = matches!(own.limit(), Limit::Unlimited | Limit::Ball { .. });
        if !names::is_twist(own.name())
            || names::is_tip(own.name())
            || !is_free
            || target.limbs.iter().any(is_in_line)
        {
            return None;
        }
        let on = |[from, to]: [usize; 2], is_upper: bool| {
            let (bone, way) = (target.at(to) - target.at(from), target.at(joint) - target.at(from));
            let along = (way.dot(&bone) / bone.norm_squared()).clamp(0.0, 1.0);
            let rolling = if is_upper { from } else { to };
            let twist = Self {
                marker: Marker::following(target, joint, from),
                rolling,
                standing: from_parent(target, rolling),
                share: if is_upper { along - 1.0 } else { along },
                axis: target.frame(from).inverse() * bone.normalize(),
            };
            // One that is right at the elbow belongs to the forearm.
            (
                (way - bone * along).norm() + if is_upper && along > 0.95 { NEARER } else { 0.0 },
                twist,
            )
        };
        let bones = target
            .limbs
            .iter()
            .flat_map(|it| [on([it.root, it.mid], true), on([it.mid, it.end], false)]);
        bones.filter(|it| it.0 < ON_BONE).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }
}
