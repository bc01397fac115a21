//! The triangle of a limb: how the distance between the ends of two bones depends on the angle between them.
//!
//! With `b` the angle as seen along the joint's axis, which need not be square to either bone, the
//! squared distance is `nearest + (farthest - nearest) cos²(b / 2)`. So the half angle, which a
//! quaternion is made of, takes two square roots.

use crate::math::{HalfAngle, Lane, Real, Vec3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle<L> {
    /// The unit axis of the middle joint.
    pub axis: Vec3<L>,
    /// The parts of the upper and the lower bone that are across the axis.
    spokes: [Vec3<L>; 2],
    /// The upper spoke's squared length.
    upper_squared: L,
    /// How far the tip is along the axis, if the bones are not square to it.
    height: Option<L>,
    /// The present angle `b`, not normalized.
    bend: HalfAngle<L>,
    /// The least and the greatest squared distance between the ends, leaving the height out.
    nearest: L,
    farthest: L,
}

/// A triangle that has been solved for some distance.
#[derive(Clone, Copy)]
pub(super) struct Solution<L> {
    /// The angle by which the lower bone has to rotate.
    pub angle: HalfAngle<L>,
    /// The vector from the root to the tip, found without waiting for that angle.
    pub tip: Vec3<L>,
    pub distance_squared: L,
}

impl<L: Lane> Triangle<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(upper: Vec3<L>, lower: Vec3<L>, axis: Vec3<L>) -> Self {
        let heights = [upper.dot(axis), lower.dot(axis)];
        let (upper, lower) = (upper - axis * heights[0], lower - axis * heights[1]);
        Self {
            height: Some(heights[0] + heights[1]),
            ..Self::flat(upper, lower, axis, axis.dot(upper.cross(lower)))
        }
    }

    /// For bones that are square to the axis. `sine` is their cross product's part along it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn flat(upper: Vec3<L>, lower: Vec3<L>, axis: Vec3<L>, sine: L) -> Self {
        let (first, second) = (upper.length_squared(), lower.length_squared());
        let (a, b) = (first.square_root(), second.square_root());
        Self {
            axis,
            spokes: [upper, lower],
            upper_squared: first,
            height: None,
            bend: HalfAngle::raw_of_point(upper.dot(lower), sine, a * b),
            nearest: (a - b) * (a - b),
            farthest: (a + b) * (a + b),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_height(&self, squared: L) -> L {
        match self.height {
            Some(height) => squared + height * height,
            None => squared,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn raised(&self, tip: Vec3<L>) -> Vec3<L> {
        match self.height {
            Some(height) => tip + self.axis * height,
            None => tip,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reach(&self) -> L {
        self.with_height(self.farthest).square_root()
    }

    /// Brings the tip as near as it can to this squared distance, bending to `side`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(&self, squared: L, side: L) -> Solution<L> {
        let squared = match self.height {
            Some(height) => squared - height * height,
            None => squared,
        };
        let squared = squared.within(self.nearest, self.farthest);
        let (open, shut) = (squared - self.nearest, self.farthest - squared);
        let wanted = HalfAngle { cos: open.square_root(), sin: shut.square_root() * side };
        // The lower spoke is the upper one, turned by `b` and scaled to its own length.
        let (spoke, quarter) = (self.spokes[0], squared.like(0.25) / self.upper_squared);
        let (along, across) =
            ((open - shut) * quarter, wanted.cos * wanted.sin * (quarter + quarter));
        Solution {
            angle: wanted.plus(self.bend.negated()).unit(),
            tip: self.raised(spoke + spoke * along + self.axis.cross(spoke) * across),
            distance_squared: self.with_height(squared),
        }
    }

    /// Whether a tip at this squared distance has an accurate direction. Neither that nor the upper bone may be tiny.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_clear(&self, squared: L) -> L::Mask {
        let least = self.farthest * squared.like(4e-3);
        self.with_height(least).below(squared) & least.below(self.upper_squared)
    }

    /// The vector from the root to the tip, after the lower bone has rotated by this angle.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tip_after(&self, HalfAngle { cos, sin }: HalfAngle<L>) -> Vec3<L> {
        let [upper, lower] = self.spokes;
        self.raised(
            upper + lower * (cos * cos - sin * sin) + self.axis.cross(lower) * ((cos + cos) * sin),
        )
    }

    /// The axis, made square to the tip's unit `direction`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn normal(&self, direction: Vec3<L>) -> Vec3<L> {
        match self.height {
            Some(height)
                if L::any(
                    (self.farthest * height.like(L::ROUNDING * L::ROUNDING)).below(height * height),
                ) =>
            {
                self.axis.across(direction).unit()
            }
            _ => self.axis,
        }
    }
}

impl<T: Real> Triangle<T> {
    /// The same triangle in every lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn splat<L: Lane>(&self, like: L) -> Triangle<L> {
        Triangle {
            axis: self.axis.splat(like),
            spokes: [self.spokes[0].splat(like), self.spokes[1].splat(like)],
            upper_squared: like.splat(self.upper_squared),
            height: Some(like.splat(self.height.unwrap_or_default())),
            bend: self.bend.splat(like),
            nearest: like.splat(self.nearest),
            farthest: like.splat(self.farthest),
        }
    }
}
