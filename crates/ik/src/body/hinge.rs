//! Finds the axis that each knee and elbow bends about.

use super::{
    Body, Limb,
    evidence::{self, Model, Motion},
    point_tree::Vector,
};
use crate::{Real, Skeleton};

/// A limb that is bent by more degrees than this shows its own hinge. Less may be a knock knee.
pub(super) const CLEAR_BEND: f64 = 20.0;

/// The bends that are seen must agree this well, as the length of their mean axis, for the joint to be a hinge.
const AGREEMENT: f64 = 0.6;

impl<T: Real> Body<T> {
    /// Goes by the clear bends in its pose and its clips. With none, a person's elbows fold forward and knees back.
    pub(super) fn find_hinges(&mut self, skeleton: &Skeleton<T>, motion: &Motion) {
        let (model, is_biped) = (evidence::model(skeleton, &self.pose), self.legs.len() == 2);
        let legs = self.legs.iter_mut().map(|leg| (leg, -self.forward));
        for (limb, folds_to) in legs.chain(self.arms.iter_mut().map(|arm| (arm, self.forward))) {
            let Some(parent) = skeleton.joints()[limb.mid].parent() else { continue };
            let frames = motion.frames.iter().chain([&model]);
            let seen = frames.filter_map(|model| axis(limb, parent, model, None));
            let (sum, count) =
                seen.fold((Vector::zeros(), 0.0), |(sum, n), it| (sum + it, n + 1.0));
            limb.hinge = match count > 0.0 {
                true => sum.try_normalize(AGREEMENT * count),
                false => axis(limb, parent, &model, Some(folds_to)).filter(|_| is_biped),
            };
        }
    }
}

/// The unit axis of a clear bend, in the frame of the middle joint's parent. The lower bone is as `model` has it,
/// unless its direction is given.
fn axis(limb: &Limb, parent: usize, model: &Model, lower: Option<Vector>) -> Option<Vector> {
    let [root, mid] = [limb.root, limb.mid].map(|joint| model[joint].position().coords);
    let local = |bone: Vector| model[parent].inverse_direction(bone)?.try_normalize(0.0);
    let axis = local(mid - root)?.cross(&local(lower.unwrap_or(limb.end_in(model) - mid))?);
    axis.try_normalize(nalgebra::ComplexField::sin(CLEAR_BEND.to_radians()))
}
