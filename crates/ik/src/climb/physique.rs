//! How a body likes to be on a wall: where its limbs go, and which way its parts face.
//!
//! A body of two legs faces the wall. One of more stands on it, as it does on the ground.

use alloc::vec::Vec;

use super::{X, Y, Z, facing};
use crate::{
    Body, Error, ModelTransform, Real, Skeleton,
    math::HalfAngle,
    whole_body::{Rotation, Vector, ragdoll::Part, solver::BodySolver, widen},
};

/// How far the root is from the holds.
const STANDOFF: f64 = 0.3;
/// From a limb's root to its hold, in the limb's lengths: outward, and up. A hand and a foot are then
/// at about 0.7 of full stretch.
const HAND: [f64; 2] = [0.2, 0.42];
const FOOT: [f64; 2] = [0.14, -0.65];
/// The radians by which a foot turns out: when it stands on its toes, and when it is held by the ankle.
const TURN_OUT: [f64; 2] = [0.6, 1.2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Limb {
    pub is_hand: bool,
    /// From the root to the tip.
    pub length: f64,
    /// From the body's root: where the limb begins, and where its tip is at ease.
    pub root: Vector,
    pub ease: Vector,
    /// The way that its middle joint should bend.
    pub pole: Vector,
    /// The links of its root, middle and end.
    pub links: [usize; 3],
    /// Of the end, on a plain hold.
    pub grip: Rotation,
}

/// In wall space.
#[derive(Debug)]
pub(super) struct Physique {
    pub is_upright: bool,
    pub limbs: Vec<Limb>,
    /// The root's link and the chest's, each with its rotation.
    pub trunk: [(usize, Rotation); 2],
    /// From the root.
    pub centre_of_mass: Vector,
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
            let (ease, pole, grip) = if !is_upright {
                (
                    at(tip),
                    (at(mid) - at(root)).across((at(end) - at(root)).unit()).unit(),
                    Rotation::identity(),
                )
            } else if is_hand {
                let along = if has_digits { beyond } else { at(end) - at(mid) }.unit();
                // At rest a thumb points forward, whether the arm is out to the side or hangs down.
                let grip = facing(Y + Z * if tip == end { -0.15 } else { 0.2 }, Z)
                    * facing(along, along.cross(Z) * side).inverse();
                (
                    at(root) + Vector::new(HAND[0] * side, HAND[1], 0.0) * length,
                    Vector::new(0.6 * side, -0.8, -0.1),
                    grip,
                )
            } else {
                let along = if has_digits { beyond.across(Y) + Z * 1e-3 } else { Z };
                let out = Rotation::about(
                    Y,
                    HalfAngle::of(side * TURN_OUT[usize::from(tip == end && has_digits)]),
                );
                let leg = (at(end) - at(mid)).length() + (at(mid) - at(root)).length();
                let ease = at(root)
                    + Vector::new(FOOT[0] * side, FOOT[1], 0.0) * leg
                    + out.rotate(Z) * (at(tip) - at(end)).across(Y).length();
                (
                    ease + Y * (at(tip) - at(end)).y,
                    X * (0.8 * side) + Vector::new(0.0, 0.25, 0.55),
                    out * facing(along, Y).inverse(),
                )
            };
            let ease = if is_upright { Vector { z: STANDOFF, ..ease } } else { ease };
            limbs.push(Limb {
                is_hand,
                length,
                root: at(root),
                ease,
                pole: pole.unit(),
                links,
                grip: grip * rotation(end),
            });
        }
        let chest = (0..chain.links.len())
            .rfind(|&link| ragdoll.segments[link].part == Part::Trunk)
            .unwrap_or(0);
        let resting = ragdoll
            .segments
            .iter()
            .enumerate()
            .fold(Vector::zero(), |sum, (link, it)| sum + at(link) * it.mass);
        Ok(Self {
            is_upright,
            limbs,
            trunk: [0, chest].map(|link| (link, rotation(link))),
            // Raised knees and arms take it up and in.
            centre_of_mass: if is_upright {
                Vector::new(0.0, resting.y + 0.05, 0.05)
            } else {
                resting
            },
        })
    }

    /// Where the root is best put for tips at these places.
    #[inline]
    pub fn centre(&self, places: impl Iterator<Item = Vector>) -> Vector {
        let sum = places
            .zip(&self.limbs)
            .fold(Vector::zero(), |sum, (place, limb)| sum + place - limb.ease);
        sum * (1.0 / self.limbs.len() as f64)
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
