//! A body, as a recording has it.

use alloc::vec::Vec;

use super::format;
use crate::{Body, Error, Limb, Real, Side, Skeleton, Transform, body::hints::NamedLimb};

impl<T: Real> From<&Body<T>> for format::Body {
    fn from(body: &Body<T>) -> Self {
        let limb = |limb: &Limb| format::Limb {
            bends: limb.bends(),
            toe: limb.toe,
            is_right: limb.side == Side::Right,
        };
        Self {
            pose: body.pose.iter().map(Transform::cast).collect(),
            up: body.up.into(),
            forward: body.forward.into(),
            pelvis: body.pelvis,
            spine: body.spine.clone(),
            head: body.head,
            legs: body.legs.iter().map(limb).collect(),
            arms: body.arms.iter().map(limb).collect(),
        }
    }
}

impl format::Body {
    /// The body on its skeleton.
    ///
    /// # Errors
    /// If it does not fit that.
    pub fn on<T: Real>(&self, skeleton: &Skeleton<T>) -> Result<Body<T>, Error> {
        if self.pose.len() != skeleton.joints().len() {
            return Err(Error::BadInput { problem: "the body is of another skeleton" });
        }
        let mut joints = self.spine.iter().chain(&self.pelvis).chain(&self.head);
        joints.try_for_each(|&joint| skeleton.check(joint))?;
        let limb = |&format::Limb { bends, toe, is_right }| {
            let side = if is_right { Side::Right } else { Side::Left };
            Ok(Limb { side, ..Limb::new(skeleton, &NamedLimb { bends, toe })? })
        };
        Ok(Body {
            pose: self.pose.iter().map(Transform::cast).collect(),
            up: self.up.into(),
            forward: self.forward.into(),
            pelvis: self.pelvis,
            spine: self.spine.clone(),
            head: self.head,
            legs: self.legs.iter().map(limb).collect::<Result<_, Error>>()?,
            arms: self.arms.iter().map(limb).collect::<Result<_, Error>>()?,
            doubts: Vec::new(),
        })
    }
}
