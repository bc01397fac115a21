//! How a body likes to be on a wall: where its limbs go, and which way its parts face.
//!
//! A body of two legs faces the wall. One of more stands on it, as it does on the ground.

use alloc::vec::Vec;

use super::{
    Y, Z, about, facing,
    fingers::{self, FingerJoint},
    grip::{Grip, On},
    site::Site,
};
use crate::{
    Body, Error, ModelTransform, Real, Skeleton,
    whole_body::{Rotation, Vector, ragdoll::Part, solver::BodySolver, widen},
};

/// How far the root is from the holds.
const STANDOFF: f64 = 0.3;
/// From a limb's root to its hold, in the limb's lengths: outward, and up. The hands are then about half a leg apart, as in
/// the captured climb.
const HAND: [f64; 2] = [0.1, 0.6];
const FOOT: [f64; 2] = [0.1, -0.76];
/// The radians by which a foot turns out: when it stands on its toes, and when it is held by the ankle.
const TURN_OUT: [f64; 2] = [0.6, 1.2];

#[derive(Clone, Debug)]
pub(super) struct Limb {
    pub is_hand: bool,
    /// It is 1 on the left, and -1 on the right.
    pub side: f64,
    /// The length of its bones from its root to its tip, and how far that reaches when the foot is not in line with them.
    pub length: f64,
    pub reach: f64,
    /// From the body's root: where the limb begins, and where its tip is at ease.
    pub root: Vector,
    pub ease: Vector,
    /// The way that its middle joint should bend: on the rock, and off it.
    pub poles: [Vector; 2],
    /// The links of its root, middle and end.
    pub links: [usize; 3],
    /// The rotations of its end on a plain hold, and as the body stands.
    pub grip: Rotation,
    pub standing: Rotation,
    pub fingers: Vec<FingerJoint>,
}

/// Its lengths are in limbs, and its vectors are along the axes of the body's frame.
#[derive(Debug)]
pub(super) struct Physique {
    pub is_upright: bool,
    pub limbs: Vec<Limb>,
    /// The root's link and the chest's, each with its rotation.
    pub trunk: [(usize, Rotation); 2],
    /// The rotation from model space to the frame's axes, for the body as it stands.
    pub turn: Rotation,
    /// Where the head is from the root.
    pub head: Vector,
    /// The height of the floor in model space, along the body's up and in model units.
    pub floor: f64,
}

impl Physique {
    pub fn new(
        skeleton: &Skeleton<f64>,
        body: &Body<f64>,
        solver: &BodySolver,
    ) -> Result<Self, Error> {
        let (chain, ragdoll, mut model) = (&solver.chain, &*solver.ragdoll, Vec::new());
        skeleton.model_pose(body.pose(), &mut model);
        let (up, forward) = (Vector::from(*body.up()), Vector::from(*body.forward()));
        let is_upright = body.legs().len() <= 2;
        let turn = if is_upright { facing(forward, up) } else { facing(-up, forward) }.inverse();
        let of = |link: usize| -> &ModelTransform<f64> { &model[chain.links[link].joint] };
        let bone =
            |link: usize| (of(link).position() - of(chain.links[link].parent).position()).norm();
        let unit = ragdoll.unit(chain, bone);
        let place = |joint: usize| {
            turn.rotate((model[joint].position() - of(0).position()).into()) * (1.0 / unit)
        };
        let at = |link: usize| place(chain.links[link].joint);
        let rotation = |link: usize| turn * Rotation::from(of(link).rotation());

        let mut limbs = Vec::<Limb>::new();
        for (&tip, limb) in ragdoll.tips.iter().zip(&ragdoll.tip_limbs) {
            let joint = chain.links[tip].joint;
            let refusal = |problem| Error::BadJoint {
                index: joint,
                name: skeleton.joints()[joint].name().into(),
                problem,
            };
            let links = limb
                .map(|limb| ragdoll.limbs[limb])
                .filter(|links| ragdoll.segments[tip].part == Part::End && tip >= links[2]);
            let links @ [root, mid, end] = links.ok_or_else(|| {
                refusal("it is not at the end of a limb, so it cannot take a hold")
            })?;
            if limbs.iter().any(|other| other.links == links) {
                return Err(refusal("its limb already has a joint that takes holds"));
            }
            let length =
                chain.lineage(tip).take_while(|&link| link != root).map(bone).sum::<f64>() / unit;
            let is_leg = body.legs().iter().any(|leg| leg.end() == chain.links[end].joint);
            let is_arm = body.arms().iter().any(|arm| arm.end() == chain.links[end].joint);
            let is_hand = is_upright && (is_arm || !is_leg && at(root).y > 0.2);
            let side = if at(root).lerp(at(mid), 0.1).x < 0.0 { -1.0 } else { 1.0 };
            let below = skeleton
                .joints()
                .iter()
                .enumerate()
                .filter(|(_, it)| it.parent() == Some(chain.links[end].joint));
            let beyond = below.fold(Vector::zero(), |sum, (joint, _)| sum + place(joint) - at(end));
            let has_digits = beyond.length() > 0.02;
            let mut fingers = Vec::new();
            let (ease, pole, grip) = if !is_upright {
                (
                    at(tip),
                    (at(mid) - at(root)).across((at(end) - at(root)).unit()).unit(),
                    Rotation::identity(),
                )
            } else if is_hand {
                let along = if has_digits { beyond } else { at(end) - at(mid) }.unit();
                // At rest a thumb points forward, whether the arm is out to the side or hangs down.
                let palm = along.cross(Z) * side;
                let grip = facing(Y + Z * if tip == end { -0.15 } else { 0.08 }, Z)
                    * facing(along, palm).inverse();
                let axes = [along, palm].map(|it| turn.unrotate(it));
                fingers = fingers::find(
                    skeleton,
                    (body.pose(), &model),
                    [chain.links[end].joint, joint],
                    (axes, unit),
                );
                (
                    at(root) + Vector::new(HAND[0] * side, HAND[1], 0.0) * length,
                    Vector::new(0.6 * side, -0.8, -0.1),
                    grip,
                )
            } else {
                let along = if has_digits { beyond.across(Y) + Z * 1e-3 } else { Z };
                let out = about(Y, side * TURN_OUT[usize::from(tip == end && has_digits)]);
                let leg = (at(end) - at(mid)).length() + (at(mid) - at(root)).length();
                let ease = at(root)
                    + Vector::new(FOOT[0] * side, FOOT[1], 0.0) * leg
                    + out.rotate(Z) * (at(tip) - at(end)).across(Y).length();
                (
                    ease + Y * (at(tip) - at(end)).y,
                    Vector::new(0.6 * side, 0.25, 0.7),
                    out * facing(along, Y).inverse(),
                )
            };
            let ease = if is_upright { Vector { z: STANDOFF, ..ease } } else { ease };
            let off_rock = match (is_upright, is_hand) {
                (false, _) => pole,
                (true, true) => Vector::new(0.5 * side, -0.2, -1.0),
                (true, false) => Vector::new(0.3 * side, 0.2, 1.0),
            };
            let foot = (at(tip) - at(end)).length() * f64::from(is_upright && !is_hand);
            limbs.push(Limb {
                is_hand,
                side,
                length,
                reach: length - 0.6 * foot,
                root: at(root),
                ease,
                poles: [pole, off_rock].map(Vector::unit),
                links,
                grip: grip * rotation(end),
                standing: rotation(end),
                fingers,
            });
        }
        let chest = (0..chain.links.len())
            .rfind(|&link| ragdoll.segments[link].part == Part::Trunk)
            .unwrap_or(0);
        Ok(Self {
            is_upright,
            limbs,
            trunk: [0, chest].map(|link| (link, rotation(link))),
            turn,
            head: at(ragdoll.head.map_or(chest, |it| it.0)),
            floor: body.floor(),
        })
    }

    /// A bit for each limb that passes a test.
    pub fn limbs_that(&self, test: impl Fn(&Limb) -> bool) -> u64 {
        self.limbs.iter().rev().fold(0, |bits, limb| bits << 1 | u64::from(test(limb)))
    }

    /// What a grip's normal adds to the way that the body faces. A biped does not face a ledge that it stands on.
    pub fn facing_part(&self, site: &Site, grip: &Grip) -> Vector {
        let is_faced = matches!(grip.on, On::Hold(..) | On::Rock)
            && !(self.is_upright && site.is_level(grip.normal));
        grip.normal * f64::from(is_faced)
    }

    /// How far `inward` a root should go to stand as far from the edge between some faces as it would from one face. Each
    /// is a point and a normal, which is zero for one that does not count.
    #[inline]
    pub fn past_faces(
        &self,
        root: Vector,
        inward: Vector,
        faces: impl Iterator<Item = (Vector, Vector)>,
    ) -> f64 {
        let (mut excess, mut weight) = (0.0, 0.3);
        for ((point, normal), limb) in faces.zip(&self.limbs) {
            let facing = (-normal.dot(inward)).max(0.0);
            excess += facing * ((root - point).dot(normal) - limb.ease.z * facing);
            weight += facing * facing;
        }
        excess / weight
    }

    /// Whether two limbs may be off the rock together: a hand and the opposite foot, or two legs that are not neighbours.
    pub fn may_move_together(&self, one: usize, other: usize) -> bool {
        let [ours, theirs] = [one, other].map(|it| &self.limbs[it]);
        if self.is_upright {
            return ours.is_hand != theirs.is_hand && ours.side != theirs.side;
        }
        // Legs fall into two sets that alternate along each side and across the body, as in a trot or a tripod gait.
        let set = |limb: &Limb| {
            let ahead =
                self.limbs.iter().filter(|it| it.side == limb.side && it.ease.y > limb.ease.y);
            (ahead.count() + usize::from(limb.side > 0.0)) % 2
        };
        one != other && set(ours) == set(theirs)
    }
}

/// The joint of a hand that takes holds: the knuckle that is farthest ahead, or with no fingers, the wrist.
pub(super) fn knuckle<T: Real>(skeleton: &Skeleton<T>, wrist: usize) -> usize {
    let joints = skeleton.joints();
    let below = |joint| (0..joints.len()).filter(move |&it| joints[it].parent() == Some(joint));
    let knuckle = |first: usize| {
        let (second, rest) = (below(first).next()?, joints[first].rest().cast::<f64>());
        let (base, bone) = (
            Vector::from(rest.translation),
            Rotation::from(rest.rotation).rotate(widen(joints[second].rest().translation)),
        );
        // Some rigs give each finger a bone in the palm.
        Some(if base.length() < bone.length() { (second, base + bone) } else { (first, base) })
    };
    let fingers: Vec<_> = below(wrist).filter_map(knuckle).collect();
    let ahead = fingers.iter().fold(Vector::zero(), |sum, it| sum + it.1);
    let farthest = fingers.iter().max_by(|a, b| a.1.dot(ahead).total_cmp(&b.1.dot(ahead)));
    farthest.filter(|_| fingers.len() >= 2).map_or(wrist, |it| it.0)
}
