//! What may be wrong with a body that has been found.

use super::{
    Body, BodyHints, Limb,
    point_tree::{PointTree, Vector},
    trunk,
};
use crate::Real;

/// Something that [`Body::detect`] is not sure of. [`BodyHints`] can settle each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Doubt {
    /// No legs were found, so up and forward are guesses.
    NoLegs,
    /// The body does not stand straight in this pose. Another may serve better.
    Crooked,
    /// It could stand another way up.
    Up,
    /// It could face the other way.
    Forward,
    /// The limb with this root could have its root, middle or end at another joint.
    Limb(usize),
    /// This joint is named as a knee or an elbow, and is in no limb that was found.
    Stray(usize),
    /// This joint's part of the character is as low as the feet or lower, and moves with no leg.
    LeftBehind(usize),
    /// The limb with this root has another chain in the same place, and either could be the one that moves the mesh.
    Spare(usize),
}

impl<T: Real> Body<T> {
    /// Adds the doubts that only the whole body shows. `top` is its head, or else its chest.
    pub(super) fn add_doubts(&mut self, tree: &PointTree, hints: &BodyHints, top: Option<usize>) {
        if hints.legs.is_none() || hints.arms.is_none() {
            self.doubts.extend(self.stray(tree).map(Doubt::Stray));
        }
        if hints.legs.is_none() {
            self.doubts.extend(self.left_behind(tree).map(Doubt::LeftBehind));
            self.doubts.extend(self.stunted(tree).map(Doubt::Limb));
        }
        self.doubts.extend(self.is_crooked(tree, top).then_some(Doubt::Crooked));
    }

    fn is_crooked(&self, tree: &PointTree, top: Option<usize>) -> bool {
        let size = self.limbs().next().map_or(0.0, |limb| limb.size(tree));
        let leans = |trunk: Vector| {
            let lies = self.is_humanoid() && trunk.dot(&self.up) < trunk.norm() * 0.35;
            lies || trunk.dot(&self.up.cross(&self.forward)).abs() > size * 0.25
        };
        let fits_its_name = |limb: &Limb| Some(tree.hints[limb.root].side? == limb.side);
        let has_limb = |fits: bool| self.limbs().any(|limb| fits_its_name(limb) == Some(fits));
        let centre = trunk::centre(tree, &self.legs, &self.arms);
        has_limb(true) && has_limb(false) || top.is_some_and(|top| leans(tree.at[top] - centre))
    }

    /// The root of a leg that is much shorter than another, as a foot is that was taken for a leg.
    fn stunted(&self, tree: &PointTree) -> Option<usize> {
        let longest = self.legs.iter().map(|leg| leg.size(tree)).fold(0.0, f64::max);
        self.legs.iter().find(|leg| leg.size(tree) < 0.45 * longest).map(Limb::root)
    }

    /// A joint that is named as a knee or an elbow, and is in no limb.
    fn stray(&self, tree: &PointTree) -> Option<usize> {
        let girdle =
            |limb: &Limb| tree.parents[limb.root].filter(|&it| tree.children[it].len() == 1);
        let top = |limb: &Limb| girdle(limb).unwrap_or(limb.root);
        let is_named = |&joint: &usize| {
            tree.is_named_limb([joint].into_iter()) && tree.holds_skin(joint) != Some(false)
        };
        let named = (0..tree.at.len()).filter(is_named);
        named.take(64).find(|&joint| !self.limbs().any(|it| tree.is_at_or_below(joint, top(it))))
    }

    /// A joint off the body's middle that is well below the feet, or one beside a foot that has skin and is not on the
    /// body at all.
    fn left_behind(&self, tree: &PointTree) -> Option<usize> {
        let (size, pelvis) = (self.legs.first()?.size(tree), self.pelvis?);
        let feet = self.legs.iter().map(|leg| leg.end_in(&tree.model));
        let floor = feet.clone().map(|foot| foot.dot(&self.up)).fold(f64::MAX, f64::min);
        let is_suspect = |&joint: &usize| {
            let at = tree.at[joint];
            let is_aside =
                (at - tree.at[pelvis]).dot(&self.up.cross(&self.forward)).abs() > 0.05 * size;
            let is_at_foot = || feet.clone().any(|foot| (foot - at).norm() < 0.2 * size);
            let is_part = tree.deforms(joint).unwrap_or(!tree.hints[joint].is_extra);
            let is_apart = || {
                tree.deforms(joint) == Some(true)
                    && is_at_foot()
                    && tree.depths[joint] <= tree.depths[pelvis] + 1
            };
            is_part && is_aside && (at.dot(&self.up) < floor - 0.4 * size || is_apart())
        };
        let is_in_limb = |joint| self.limbs().any(|it| tree.is_at_or_below(joint, it.root));
        (0..tree.model.len()).filter(is_suspect).take(64).find(|&joint| !is_in_limb(joint))
    }
}
