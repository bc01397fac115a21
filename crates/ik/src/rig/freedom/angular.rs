//! How a joint may rotate. Each kind of limit keeps a core legal, and splits it into motions.

use fearless_simd::Simd;

use super::{
    angle_range::AngleRange,
    angles::Angles,
    ball::Ball,
    motion::{Motion, Stop},
};
use crate::math::{HalfAngle, Lane, Quat, Real, Vec3, Wide};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Angular<T: Real> {
    Locked,
    Free,
    Hinge(AngleRange<T>),
    Ball(Ball<T>),
    Angles(Angles<T>),
}

impl<T: Real> Angular<T> {
    /// The nearest legal core. Swing and twist, or each of three angles, stop separately.
    #[inline(always)]
    pub fn nearest(&self, core: Quat<T>) -> Quat<T> {
        match self {
            Self::Locked | Self::Free => core,
            Self::Hinge(span) => span.nearest(core),
            Self::Ball(ball) => ball.nearest(core),
            Self::Angles(angles) => angles.nearest(core),
        }
    }

    /// As [`Self::nearest`], for each lane. Hinges and circular cones do all the lanes at once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nearest_each<S: Simd>(&self, core: Quat<Wide<T, S>>) -> Quat<Wide<T, S>> {
        let every = core.w.like(0.0).below(core.w.like(1.0));
        let (legal, unsure) = match self {
            Self::Locked | Self::Free => return core,
            Self::Hinge(span) => return span.nearest(core),
            Self::Ball(ball) => ball.nearest_in_cone(core).unwrap_or((core, every)),
            Self::Angles(_) => (core, every),
        };
        legal.replaced(unsure, |lane| self.nearest(core.lane(lane)))
    }

    /// The nearest legal core. If `core` is illegal, it also gives the rotation from that to `core`.
    #[inline(always)]
    pub(super) fn split_excess(&self, core: Quat<T>) -> (Quat<T>, Option<Quat<T>>) {
        let legal = self.nearest(core);
        let excess = (legal != core).then(|| legal.inverse() * core);
        (legal, excess.filter(|excess| !is_rounding(excess.v.length_squared())))
    }

    /// How far a core is outside the limit, as roughly the square of half the angle.
    #[inline]
    pub fn excess(&self, core: Quat<T>) -> T {
        (self.nearest(core).inverse() * core).v.length_squared()
    }

    #[inline]
    pub fn allows(&self, core: Quat<T>) -> bool {
        self.split_excess(core).1.is_none()
    }

    /// A legal core `share` of the way between two legal ones.
    pub fn blend(&self, from: Quat<T>, to: Quat<T>, share: T) -> Quat<T> {
        match self {
            // The short way may lie across the gap between the stops.
            Self::Hinge(span) if span.has_stops() => {
                let [from, to] =
                    [from, to].map(|core| HalfAngle::raw_about_x(core).shortest().approx_angle());
                HalfAngle::from_approx_angle(from + (to - from) * share).about_x()
            }
            _ => self.nearest(from.nlerp(to, share)),
        }
    }

    /// The core that is `share` of the way along a legal path between two legal ones. Unlike a [blend](Self::blend), it
    /// goes round what a limit rules out, and so is continuous however far apart they are.
    pub fn ease(&self, from: Quat<T>, to: Quat<T>, share: T) -> Quat<T> {
        match self {
            Self::Locked | Self::Free => from.nlerp(to, share),
            Self::Hinge(span) => {
                let [from, to] = [from, to].map(HalfAngle::raw_about_x);
                span.ease(from, to, share).about_x()
            }
            Self::Ball(ball) => ball.ease(from, to, share),
            Self::Angles(angles) => angles.ease(from, to, share),
        }
    }

    /// Roughly the squared radians along that path.
    pub fn way_squared(&self, from: Quat<T>, to: Quat<T>) -> T {
        match self {
            Self::Locked | Self::Free => from.chord_squared(to),
            Self::Hinge(span) => {
                span.way(HalfAngle::raw_about_x(from), HalfAngle::raw_about_x(to)).powi(2)
            }
            Self::Ball(ball) => ball.way_squared(from, to),
            Self::Angles(angles) => angles.way(from, to).1.length_squared(),
        }
    }

    /// The legal core that three numbers from -1 to 1 stand for. Zeros give the middle of the ranges.
    pub fn sample(&self, shares: [T; 3]) -> Quat<T> {
        match self {
            Self::Locked | Self::Free => {
                Quat::from_rotation_vector(Vec3::new(shares[0], shares[1], shares[2]) * T::of(3.0))
            }
            Self::Hinge(span) => span.at(shares[0]).about_x(),
            Self::Ball(ball) => ball.sample(shares),
            Self::Angles(angles) => angles.sample(shares),
        }
    }

    pub fn motion_count(&self) -> usize {
        match self {
            Self::Locked => 0,
            Self::Hinge(_) => 1,
            Self::Free | Self::Ball(_) | Self::Angles(_) => 3,
        }
    }

    /// Visits each way that a legal `core` can rotate. `frame` is the link's rotation in some space, and the axes come
    /// out in that space.
    #[inline(always)]
    pub fn motions(&self, core: Quat<T>, frame: Quat<T>, mut visit: impl FnMut(Motion<T>)) {
        let motions = match self {
            Self::Locked => return,
            Self::Hinge(span) => {
                let room = span.room(HalfAngle::raw_about_x(core));
                return visit(Motion { axis: frame.x_axis(), room });
            }
            Self::Free => Vec3::axes().map(Motion::unbounded),
            Self::Ball(ball) => ball.motions(core),
            Self::Angles(angles) => angles.motions(core),
        };
        let base = frame * core.inverse();
        for motion in motions {
            visit(Motion { axis: base.rotate(motion.axis), room: motion.room });
        }
    }

    /// The legal core after a step along each motion.
    #[inline(always)]
    pub fn moved(&self, core: Quat<T>, steps: [T; 3]) -> Quat<T> {
        match self {
            Self::Locked => core,
            Self::Free => (Quat::from_rotation_vector(Vec3::new(steps[0], steps[1], steps[2]))
                * core)
                .renormalized(),
            Self::Hinge(span) => span.moved(HalfAngle::raw_about_x(core), steps[0]).about_x(),
            Self::Ball(ball) => ball.moved(core, steps),
            Self::Angles(angles) => angles.moved(core, steps),
        }
    }

    /// The stop at the high or the low end of one motion.
    pub fn stop(&self, core: Quat<T>, motion: usize, high: bool) -> Stop<T> {
        match self {
            Self::Locked | Self::Free => Stop::Fixed,
            Self::Hinge(span) => Stop::Hinge(span.end(high)),
            Self::Ball(ball) => ball.stop(core, motion, high),
            Self::Angles(angles) => angles.stop(motion, high),
        }
    }
}

/// Whether an [excess](Angular::excess) is no more than splitting a rotation can cause.
#[inline(always)]
pub(crate) fn is_rounding<T: Real>(excess: T) -> bool {
    excess <= T::of(64.0 * T::ROUNDING * T::ROUNDING)
}
