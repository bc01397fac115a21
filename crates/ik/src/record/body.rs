//! A body, as a recording has it.

use alloc::vec::Vec;

use super::format;
use crate::{
    Body, Error, Limb, Real, Side, Skeleton, Transform,
    body::{hints::NamedLimb, loose::Loose},
};

impl<T: Real> From<&Body<T>> for (format::Body, format::Shape) {
    fn from(body: &Body<T>) -> Self {
        let limb = |limb: &Limb| format::Limb {
            bends: limb.bends(),
            toe: limb.toe,
            is_right: limb.side == Side::Right,
        };
        let shape = format::Shape {
            floor: body.floor,
            loose: body.loose_ends().map(Into::into).collect(),
            limbs: body.limbs().map(|limb| (limb.offset.into(), limb.sole)).collect(),
        };
        let parts = format::Body {
            pose: body.pose.iter().map(Transform::cast).collect(),
            up: body.up.into(),
            forward: body.forward.into(),
            pelvis: body.pelvis,
            spine: body.spine.clone(),
            head: body.head,
            legs: body.legs.iter().map(limb).collect(),
            arms: body.arms.iter().map(limb).collect(),
        };
        (parts, shape)
    }
}

impl format::Body {
    /// The body with this shape, on its skeleton.
    ///
    /// # Errors
    /// If it does not fit that.
    pub fn on<T: Real>(
        &self,
        shape: &format::Shape,
        skeleton: &Skeleton<T>,
    ) -> Result<Body<T>, Error> {
        if self.pose.len() != skeleton.joints().len() {
            return Err(Error::BadInput { problem: "the body is of another skeleton" });
        }
        let mut joints = self
            .spine
            .iter()
            .chain(&self.pelvis)
            .chain(&self.head)
            .chain(shape.loose.as_flattened());
        joints.try_for_each(|&joint| skeleton.check(joint))?;
        let loose: Vec<_> =
            shape.loose.iter().map(|&[joint, carrier]| Loose { joint, carrier }).collect();
        let mut shapes = shape.limbs.iter().copied();
        let mut limb = |&format::Limb { bends, toe, is_right }| {
            let (offset, sole) = shapes.next().unwrap_or_default();
            let side = if is_right { Side::Right } else { Side::Left };
            Ok(Limb {
                side,
                sole,
                ..Limb::new(skeleton, &NamedLimb { bends, toe }, offset.into(), &loose)?
            })
        };
        Ok(Body {
            pose: self.pose.iter().map(Transform::cast).collect(),
            up: self.up.into(),
            forward: self.forward.into(),
            pelvis: self.pelvis,
            spine: self.spine.clone(),
            head: self.head,
            legs: self.legs.iter().map(&mut limb).collect::<Result<_, Error>>()?,
            arms: self.arms.iter().map(limb).collect::<Result<_, Error>>()?,
            floor: shape.floor,
            loose,
            doubts: Vec::new(),
        })
    }
}
