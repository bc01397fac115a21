//! Bends hands, fingers, toes and tails out of the floor.

use crate::retarget::{
    Rotation, Vector,
    measure::{Proportions, below},
    posed::Posed,
};

/// Fingers are kept this many legs above the floor, for the flesh around their joints.
const FINGER: f64 = 0.012;
/// What points straight down gives way toward its back, as if it leaned that way by this sine.
const LEAN: f64 = 0.5;

/// A bone that is no part of the trunk or of a limb, and gives way to the floor.
#[derive(Clone, Debug)]
pub(super) struct Bone {
    joint: usize,
    /// Its far end: a joint, or else a point so far ahead.
    end: Result<usize, f64>,
    /// Its back, in its frame.
    back: Vector,
}

/// Each comes after those that are above it.
pub(super) fn bones(own: &Proportions) -> Vec<Bone> {
    let mut is_main = vec![false; own.frames.len()];
    for (index, limb) in own.limbs.iter().enumerate() {
        let end = if own.has_wrist(index) { limb.end } else { limb.mid };
        own.skeleton.lineage(end).for_each(|joint| is_main[joint] = true);
    }
    own.body
        .head()
        .into_iter()
        .flat_map(|it| own.skeleton.lineage(it))
        .for_each(|it| is_main[it] = true);
    let toes = own.limbs.iter().zip(&own.soles).filter(|it| it.1.has_toes);
    let toes = toes.filter_map(|(leg, sole)| {
        Some(Bone { joint: leg.toe?, end: Err(sole.toes), back: Vector::y() })
    });
    let others = own.members.iter().filter_map(|&end| {
        let joint = own.parent(end).filter(|&it| !is_main[it])?;
        let is_on_limb = own.limbs.iter().any(|it| own.skeleton.is_at_or_below(joint, it.root));
        Some(Bone {
            joint,
            end: Ok(end),
            back: if is_on_limb { Vector::y() } else { -Vector::z() },
        })
    });
    toes.chain(others).collect()
}

/// The rotation vector that lifts the end of a `bone` to the `floor`, which is measured from its start, or makes it level.
/// It has the bone's `back` to give way to, and fades out within `doubt` of where it could give either way.
fn lifting(bone: Vector, back: Vector, floor: f64, doubt: f64) -> Vector {
    let Some(way) = bone.try_normalize(0.0).filter(|_| bone.y < floor.min(0.0)) else {
        return Vector::zeros();
    };
    let angle = (floor.min(0.0) / bone.norm()).asin() - way.y.max(-1.0).asin();
    ((way + back * LEAN).cross(&Vector::y()) / doubt).cap_magnitude(1.0) * angle
}

impl Bone {
    pub fn bend(&self, posed: &mut Posed, ground: f64) {
        for _ in 0..2 {
            if self.end.is_ok_and(|end| posed.at(end).y > ground) {
                return;
            }
            let (at, frame) = (posed.at(self.joint), posed.frame(self.joint));
            let bone =
                self.end.map_or_else(|ahead| frame * Vector::z() * ahead, |end| posed.at(end) - at);
            let turn = lifting(bone, frame * self.back, ground - at.y, 0.1);
            if turn.norm() < 1e-6 {
                return;
            }
            posed.turn(self.joint, Rotation::new(turn));
        }
    }
}

/// The joints of each limb's hand. A leg has none.
pub(super) fn hands(own: &Proportions) -> Vec<Vec<usize>> {
    let is_hand = |limb: usize| limb >= own.legs().len() && own.has_wrist(limb);
    let hand = |limb: usize| {
        if is_hand(limb) { below(&own.skeleton, own.limbs[limb].end) } else { Vec::new() }
    };
    (0..own.limbs.len()).map(hand).collect()
}

/// The rotation vector that lays a hand on the floor, if its wrist goes to this `height` above that.
pub(super) fn lay_hand(posed: &Posed, limb: usize, joints: &[usize], height: f64) -> Vector {
    let wrist = posed.limbs[limb].end;
    let palm = posed.frame(wrist) * posed.hands[limb - posed.legs().len()].palm / posed.space.size;
    let ways = || joints.iter().map(|&joint| posed.at(joint) - posed.at(wrist)).chain([palm]);
    let length = ways().map(|way| way.norm()).fold(0.0, f64::max);
    let hand = ways().sum::<Vector>().try_normalize(0.0).unwrap_or_default() * length;
    lifting(hand, posed.frame(wrist) * Vector::y(), FINGER - height, 0.3)
}
