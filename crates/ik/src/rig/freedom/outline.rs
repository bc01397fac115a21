//! A limit's edges, for drawing. Axes are in the parent's space, and room is in true radians.

use super::{AngleRange, Angular, Freedom, Motion, motion::unbounded};
use crate::math::{HalfAngle, Quat, Real, Vec3};

impl<T: Real> AngleRange<T> {
    fn radians_left(&self, angle: HalfAngle<T>) -> [T; 2] {
        let (now, stop) = (angle.unit().shortest().radians(), self.stop.radians());
        if self.has_stops() { [-stop - now, stop - now] } else { unbounded() }
    }
}

impl<T: Real> Freedom<T> {
    /// The rotations about a single axis that a legal `core` can make: a hinge's, a ball's twist if that has stops, or
    /// three Euler angles.
    pub fn single_axes(&self, core: Quat<T>) -> impl Iterator<Item = Motion<T>> {
        let about_x = |span: AngleRange<T>| {
            let room = span.radians_left(HalfAngle::raw_about_x(core));
            [Some(Motion { axis: core.x_axis(), room }), None, None]
        };
        let axes = match self.angular {
            Angular::Hinge(span) => about_x(span),
            Angular::Ball(ball) if ball.twist().has_stops() => about_x(ball.twist()),
            Angular::Angles(angles) => angles.motions(core).map(Some),
            _ => [None; 3],
        };
        let in_parent =
            |motion: Motion<T>| Motion { axis: self.before.rotate(motion.axis), ..motion };
        axes.into_iter().flatten().map(in_parent)
    }

    /// A ball's swing straight toward its cone. The room is exact only near the cone.
    pub fn swing_outward(&self, core: Quat<T>) -> Option<Motion<T>> {
        let Angular::Ball(ball) = self.angular else { return None };
        let outward = ball.has_edge().then(|| ball.motions(core)[0])?;
        Some(Motion { axis: self.before.rotate(outward.axis), ..outward })
    }

    /// Gives the direction of a ball's bone on its cone, as a function of the radians around the cone.
    pub fn cone_edge(&self) -> Option<impl Fn(T) -> Vec3<T>> {
        let Angular::Ball(ball) = self.angular else { return None };
        ball.has_edge().then_some(move |around: T| {
            (self.before * ball.sample([around.cos(), around.sin(), T::zero()])).x_axis()
        })
    }
}
