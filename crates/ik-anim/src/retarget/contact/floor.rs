//! Keeps toes, fingers, tails and the rest of the body out of the floor.

use crate::retarget::{
    Rotation, Vector,
    measure::{Proportions, below},
    posed::Posed,
};

const PASSES: usize = 3;
/// Fingers are kept this many legs above the floor, for the flesh around their joints.
const FINGER: f64 = 0.012;

/// Joints that bend out of the floor's way together: toes, a hand, a tail or an ear.
#[derive(Clone, Debug)]
pub(super) struct Appendage {
    top: usize,
    joints: Vec<usize>,
    /// The way that it gives when it points straight down, in its frame.
    back: Vector,
    /// How high its joints are kept, and for toes that have no joint at their tips, how long they are.
    margin: f64,
    tip: f64,
}

pub(super) fn appendages(own: &Proportions) -> Vec<Appendage> {
    let new = |top, back| Appendage {
        top,
        joints: below(&own.skeleton, top),
        back,
        margin: 0.0,
        tip: 0.0,
    };
    let mut all = Vec::new();
    for (index, limb) in own.limbs.iter().enumerate() {
        match (own.soles.get(index), limb.toe) {
            (Some(sole), Some(toe)) => {
                all.push(Appendage { tip: sole.toes, ..new(toe, Vector::y()) })
            }
            (Some(_), None) => {}
            (None, _) => all.push(Appendage { margin: FINGER, ..new(limb.end, Vector::y()) }),
        }
    }
    let mut is_main = vec![false; own.frames.len()];
    let ends = own.limbs.iter().map(|limb| limb.toe.unwrap_or(limb.end)).chain(own.body.head());
    ends.flat_map(|end| own.skeleton.lineage(end)).for_each(|joint| is_main[joint] = true);
    let is_on_limb = |joint| own.limbs.iter().any(|it| own.skeleton.is_at_or_below(joint, it.root));
    let tops = own.members.iter().copied().filter(|&joint| {
        !is_main[joint] && own.parent(joint).is_some_and(|it| is_main[it]) && !is_on_limb(joint)
    });
    all.extend(tops.map(|top| new(top, -Vector::z())).filter(|it| !it.joints.is_empty()));
    all
}

impl Appendage {
    fn lowest(&self, posed: &Posed) -> Vector {
        let tip = posed.at(self.top) + posed.frame(self.top) * Vector::z() * self.tip;
        let joints = self.joints.iter().map(|&joint| posed.at(joint));
        joints.fold(tip, |lowest, at| if at.y < lowest.y { at } else { lowest })
    }

    /// Turns it up at its top joint, until it is above the ground or lies level.
    pub fn bend(&self, posed: &mut Posed, ground: f64) {
        for _ in 0..PASSES {
            let (top, lowest) = (posed.at(self.top), self.lowest(posed));
            let (way, wanted) = (lowest - top, (ground + self.margin).min(top.y));
            if lowest.y > wanted - 1e-5 {
                return;
            }
            let angle =
                ((wanted - top.y) / way.norm()).asin() - (way.y / way.norm()).max(-1.0).asin();
            let out = way.normalize() + posed.frame(self.top) * self.back * 0.4;
            let axis = (out.cross(&Vector::y()) / 0.25).cap_magnitude(1.0);
            posed.turn(self.top, Rotation::new(axis * angle));
        }
    }
}
