//! Where a joint is in its limit.

use crate::{
    Joint, Limit, Real, Transform,
    math::Quat,
    rig::freedom::{Freedom, Linear},
};

/// A joint is on its stop within this many radians, which is a tenth of a degree.
const NEAR: f64 = 1.745e-3;
/// A slider is on its stop within this share of its travel.
const NEAR_ON_RAIL: f64 = 1e-3;

/// Where a joint is in its [`Limit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Standing {
    /// It has room to move every way that it may.
    Inside,
    /// It is within a tenth of a degree, or a thousandth of a slider's travel, of the end of a range.
    /// Among several ranges, one of no width does not count.
    OnStop,
    /// It is farther than that beyond its limit, as an animation may leave it.
    Outside,
}

impl Standing {
    /// Where `joint` is in its limit, when it has this local transform.
    pub fn of<T: Real>(joint: &Joint<T>, local: &Transform<T>) -> Self {
        if matches!(
            joint.limit(),
            Limit::Unlimited | Limit::Fixed | Limit::Free | Limit::Mimic { .. }
        ) {
            return Self::Inside;
        }
        let freedom = Freedom::new(joint);
        let has_one_range = matches!(joint.limit(), Limit::Hinge { .. } | Limit::Slider { .. });
        let on_stop = |[low, high]: [T; 2], near: T| {
            (has_one_range || high - low > near) && (-low).min(high) <= near
        };
        let (outside, stopped) = if let Linear::Rail(rail) = freedom.linear {
            let at = local.translation.into();
            let near = (rail.range[1] - rail.range[0] + rail.origin.length() * T::of(0.01))
                * T::of(NEAR_ON_RAIL);
            ((rail.nearest(at) - at).length() > near, on_stop(rail.room(at), near))
        } else {
            let near = T::of(NEAR);
            let (core, excess) = freedom.split(Quat::from(local.rotation).unit());
            let mut motions = freedom.single_axes(core).chain(freedom.swing_outward(core));
            let beyond = excess.is_some_and(|motion| motion.v.length() > near * T::of(0.5));
            (beyond, motions.any(|motion| on_stop(motion.room, near)))
        };
        match (outside, stopped) {
            (true, _) => Self::Outside,
            (false, true) => Self::OnStop,
            (false, false) => Self::Inside,
        }
    }
}
