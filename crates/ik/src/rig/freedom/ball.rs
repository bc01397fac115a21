//! A swing-twist limit. The core is a swing of the X axis, times a twist about X.
//!
//! A swing is a point in the YZ plane, its axis times `tan(angle / 4)`. The legal ones fill an
//! ellipse. This chart keeps angles and is smooth at rest, where an azimuth is undefined.

use super::{
    AngleRange,
    motion::{Motion, Stop},
};
use crate::math::{HalfAngle, Lane, Quat, Real, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball<T> {
    /// The ellipse's half widths: for swings about Y, and about Z.
    radii: [T; 2],
    /// The cone's half angle, where it is circular.
    round: Option<HalfAngle<T>>,
    twist: AngleRange<T>,
}

impl<T: Real> Ball<T> {
    /// `swing` has the cone's half angles toward Y and toward Z.
    pub fn new(swing: [T; 2], twist: AngleRange<T>) -> Self {
        let swing = swing.map(|angle| angle.min(T::pi()));
        // A flat ellipse would divide by zero.
        let radius = |angle: T| (angle * T::of(0.25)).tan().max(T::of(1e-7));
        let round = (swing[0] == swing[1]).then(|| HalfAngle::of(swing[0]));
        Self { radii: [radius(swing[1]), radius(swing[0])], round, twist }
    }

    pub fn twist(&self) -> AngleRange<T> {
        self.twist
    }

    /// Whether some swings are illegal.
    pub fn has_edge(&self) -> bool {
        self.radii[0].min(self.radii[1]) < T::of(1.0 - 1e-6)
    }

    /// The cosine and the sine of the cone's half angle, if it is circular.
    pub fn cone(&self) -> Option<[T; 2]> {
        self.round.map(|half| half.plus(half)).map(|whole| [whole.cos, whole.sin])
    }

    #[inline(always)]
    pub fn nearest(&self, core: Quat<T>) -> Quat<T> {
        if let Some((legal, false)) = self.nearest_in_cone(core) {
            return legal;
        }
        let (swing, twist) = split(core);
        self.stopped(swing, twist)
    }

    /// A quick [`Self::nearest`] for a circular cone. The mask is set where the answer does not hold, which is past the
    /// twist's stop or at a swing of half a turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nearest_in_cone<L: Lane>(&self, core: Quat<L>) -> Option<(Quat<L>, L::Mask)> {
        let Quat { v: Vec3 { x, y, z }, w } = core;
        let cone = self.round?.splat(w);
        let twisted = HalfAngle::raw_about_x(core).passes(self.twist.stop.splat(w));
        let (along, across) = (w * w + x * x, y * y + z * z);
        let outside = (along * cone.sin * cone.sin).below(across * cone.cos * cone.cos);
        if !L::any(outside) {
            return Some((core, twisted));
        }
        let (own, side) = (cone.cos / along.square_root(), cone.sin / across.square_root());
        let edge = Quat::new(x * own, y * side, z * side, w * own);
        Some((Quat::select(outside, edge, core), twisted | outside & along.below(w.like(1e-6))))
    }

    fn stopped(&self, swing: Vec3<T>, twist: HalfAngle<T>) -> Quat<T> {
        let swing = Quat::from_rotation_vector(self.nearest_swing(swing) * T::of(4.0));
        swing * twist.stopped_at(self.twist.stop).about_x()
    }

    /// Scales a swing so that the ellipse becomes the unit circle.
    #[inline(always)]
    fn squeezed(&self, swing: Vec3<T>) -> Vec3<T> {
        Vec3::new(T::zero(), swing.y / self.radii[0], swing.z / self.radii[1])
    }

    /// The nearest point is `p r² / (t + r²)` on each axis, for the `t` that puts it on the
    /// ellipse. Newton's method finds `t` from below without overshooting.
    fn nearest_swing(&self, mut swing: Vec3<T>) -> Vec3<T> {
        if self.squeezed(swing).length_squared() <= T::one() {
            return swing;
        }
        if self.round.is_none() {
            let [a, b] = self.radii;
            let mut t = (a * (swing.y.abs() - a)).max(b * (swing.z.abs() - b)).max(T::zero());
            for _ in 0..8 {
                let (y, z) = (a * swing.y / (t + a * a), b * swing.z / (t + b * b));
                let slope = T::of(2.0) * (y * y / (t + a * a) + z * z / (t + b * b));
                t += (y * y + z * z - T::one()) / slope;
            }
            swing.y *= a * a / (t + a * a);
            swing.z *= b * b / (t + b * b);
        }
        swing * self.squeezed(swing).length_squared().inverse_root()
    }

    /// The unit directions in the swing plane that lead straight at the ellipse, and along it.
    #[inline(always)]
    fn bearings(&self, swing: Vec3<T>) -> [Vec3<T>; 2] {
        let outward = if swing.length_squared() < T::of(1e-16) {
            Vec3::axes()[if self.radii[0] < self.radii[1] { 1 } else { 2 }]
        } else if self.round.is_some() {
            swing.unit()
        } else {
            self.squeezed(self.squeezed(swing)).unit()
        };
        [outward, Vec3::new(T::zero(), -outward.z, outward.y)]
    }

    /// The three motions: swinging outward, swinging along the edge, and twisting. Axes are in the frame before `core`.
    #[inline]
    pub fn motions(&self, core: Quat<T>) -> [Motion<T>; 3] {
        let (swing, twist) = split(core);
        let squared = swing.length_squared();
        let (two, shrink) = (T::of(2.0), T::one() / (T::one() + squared));
        // This is the angular velocity of a unit step in the swing plane.
        let axis = |bearing: Vec3<T>| {
            let bent = swing.cross(bearing) + swing * swing.dot(bearing);
            (bearing * (T::one() - squared) + bent * two) * shrink
        };
        let [outward, along] = self.bearings(swing);
        let (from, heading) = (self.squeezed(swing), self.squeezed(outward));
        let (pace, ahead) = (heading.length_squared(), from.dot(heading));
        let inside = (T::one() - from.length_squared()).at_least(T::zero());
        let half_chord = (ahead * ahead + pace * inside).sqrt();
        let radians = T::of(4.0) * shrink;
        let widest = self.radii[0].max(self.radii[1]) * radians;
        [
            Motion {
                axis: axis(outward),
                room: [-half_chord - ahead, half_chord - ahead].map(|end| end * radians / pace),
            },
            Motion { axis: axis(along), room: [-widest, widest] },
            Motion { axis: core.x_axis(), room: self.twist.room(twist) },
        ]
    }

    /// The legal core after a step along each of [`Self::motions`].
    #[inline]
    pub fn moved(&self, core: Quat<T>, steps: [T; 3]) -> Quat<T> {
        let (swing, twist) = split(core);
        let [outward, along] = self.bearings(swing);
        let chart = (T::one() + swing.length_squared()) * T::of(0.25);
        let swing = swing + (outward * steps[0] + along * steps[1]) * chart;
        self.stopped(swing, twist.plus(HalfAngle::from_approx_angle(steps[2])))
    }

    /// The ellipse is convex, so a straight line in the swing plane stays legal.
    pub fn ease(&self, from: Quat<T>, to: Quat<T>, share: T) -> Quat<T> {
        let [(from, from_twist), (to, to_twist)] = [from, to].map(split);
        self.stopped(from.lerp(to, share), self.twist.ease(from_twist, to_twist, share))
    }

    pub fn way_squared(&self, from: Quat<T>, to: Quat<T>) -> T {
        let [(from, from_twist), (to, to_twist)] = [from, to].map(split);
        ((to - from) * T::of(4.0)).length_squared() + self.twist.way(from_twist, to_twist).powi(2)
    }

    pub fn stop(&self, core: Quat<T>, motion: usize, high: bool) -> Stop<T> {
        match motion {
            2 => Stop::Twist(self.twist.end(high)),
            _ => Stop::Swing(split(core).0.length().atan() * T::of(4.0)),
        }
    }

    pub fn sample(&self, [y, z, twist]: [T; 3]) -> Quat<T> {
        let swing = Vec3::new(T::zero(), y * self.radii[0], z * self.radii[1]);
        self.stopped(swing, self.twist.at(twist))
    }
}

/// Splits a core into its point in the swing plane and its twist.
#[inline(always)]
fn split<T: Real>(core: Quat<T>) -> (Vec3<T>, HalfAngle<T>) {
    let twist = HalfAngle::raw_about_x(core).unit();
    let Quat { v: Vec3 { x, y, z }, w } = core;
    let swing = Vec3::new(T::zero(), y * twist.cos - z * twist.sin, z * twist.cos + y * twist.sin);
    (swing * (T::one() / (T::one() + w * twist.cos + x * twist.sin)), twist.shortest())
}
