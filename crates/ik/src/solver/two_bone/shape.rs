//! What can be known about a limb from its skeleton alone.

use super::{kernel::FAINT_AXIS, triangle::Triangle};
use crate::{
    Goal, Skeleton,
    math::{HalfAngle, Quat, Real, Vec3},
    rig::freedom::Angular,
    solver::chain::Chain,
};

/// A hinge that goes less than this many radians past straight is a knee that can lock, and is bent only the other way.
/// Using that sliver would twist the thigh right round to keep the knee at the pole.
const HYPEREXTENSION: f64 = 0.35;

#[derive(Clone, Copy, Debug)]
pub(super) struct LimbShape<T> {
    /// The middle joint's index among the links.
    pub mid: usize,
    pub knee: MidJoint<T>,
    /// Whether it is three joints in a line, the root and the middle joint both rotate, and nothing slides.
    pub is_plain: bool,
}

/// The middle joint. Axes are in its parent's frame.
#[derive(Clone, Copy, Debug)]
pub(super) enum MidJoint<T> {
    Free {
        /// The axis to bend a straight limb about when it has no pole. It is the rest pose's, made long enough to
        /// outweigh the input's, or a very short one if the rest pose is straight too.
        rest_axis: Vec3<T>,
        /// The unit axis about which any further bend goes, if it has been given one.
        hinge: Option<Vec3<T>>,
    },
    Hinge {
        axis: Vec3<T>,
        stop: HalfAngle<T>,
        /// The side of straight, 1 or -1, that has more of the range.
        lean: T,
        bends_both_ways: bool,
        /// The translations of the middle joint and the tip at rest, which nearly every pose keeps, and their triangle.
        rest_bones: [Vec3<T>; 2],
        rest_triangle: Triangle<T>,
    },
}

impl<T: Real> LimbShape<T> {
    /// `is_joined` is whether the chain is one line of descent in the poses that will be given.
    pub fn new(skeleton: &Skeleton<T>, chain: &mut Chain<T>, mid: usize, is_joined: bool) -> Self {
        let at_rest = Goal::at([T::zero(); 3]).weight(T::zero());
        let (mut upper, mut lower) = (Vec3::zero(), Vec3::zero());
        // A limb of no size at rest tells nothing, and its bones stay zero here.
        if mid > 0 && chain.load(&skeleton.rest_pose(), |_| at_rest.into()).is_ok() {
            let (parent, knee) = (&chain.links[mid - 1], chain.current[mid].chain_position);
            let frame =
                chain.current[mid - 1].chain_rotation * parent.post_rotation.unwrap_or_default();
            let local = |bone: Vec3<T>| frame.unrotate(bone).unscaled(parent.scale).unit();
            (upper, lower) =
                (local(knee), local(chain.current[chain.current.len() - 1].chain_position - knee));
        }
        let freedom = &chain.links[mid].freedom;
        let knee = match freedom.angular {
            Angular::Hinge(span) => {
                let (axis, centred) = (freedom.before.x_axis(), freedom.basis[0]);
                let rest = Quat::from(skeleton.joints()[chain.links[mid].joint].rest().rotation);
                let lower = (centred * rest.inverse()).rotate(lower).across(axis);
                let middle = axis.dot(upper.cross(lower)).atan2(upper.dot(lower));
                let past_straight = span.stop.radians() - middle.abs();

                let rest_bones = [mid, chain.links.len() - 1].map(|link| {
                    Vec3::from(skeleton.joints()[chain.links[link].joint].rest().translation)
                });
                MidJoint::Hinge {
                    rest_bones,
                    rest_triangle: Triangle::new(
                        rest_bones[0],
                        centred.rotate(rest_bones[1]),
                        axis,
                    ),
                    axis,
                    stop: span.stop,
                    lean: if middle < T::zero() { -T::one() } else { T::one() },
                    bends_both_ways: past_straight > T::of(HYPEREXTENSION).min(middle.abs()),
                }
            }
            _ => {
                let normal = upper.cross(lower);
                let faint = upper.perpendicular().unit() * T::of(FAINT_AXIS);
                let is_bent = normal.length() > T::of(2.0 * FAINT_AXIS);
                MidJoint::Free {
                    rest_axis: if is_bent { normal.unit() * T::of(100.0) } else { faint },
                    hinge: None,
                }
            }
        };
        let is_unusual = !is_joined
            || mid == 0
            || mid + 1 == chain.links.len()
            || chain.has_mimics()
            || chain.links.iter().any(|link| link.freedom.is_guided());
        Self {
            mid,
            knee,
            is_plain: chain.links[0].rotates() && chain.links[mid].rotates() && !is_unusual,
        }
    }
}
