//! A limit of three Euler angles. The core is always `Rx * Ry * Rz`, since the joint's frame renames the axes to suit
//! the order.

use super::motion::{Motion, Stop, unbounded};
use crate::{
    AxisOrder,
    math::{HalfAngle, Quat, Real, Vec3},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Angles<T> {
    middles: [T; 3],
    half_widths: [T; 3],
    /// For each of the core's axes, the index that the caller knows it by.
    names: [usize; 3],
    /// Whether renaming reversed the third axis, as it does for an odd permutation.
    reversed: bool,
}

impl<T: Real> Angles<T> {
    pub fn new(order: AxisOrder, ranges: [[T; 2]; 3]) -> Self {
        let names = order.indices();
        let reversed = (names[0] + 1) % 3 != names[1];
        let mut middles = names.map(|axis| (ranges[axis][0] + ranges[axis][1]) * T::of(0.5));
        if reversed {
            middles[2] = -middles[2];
        }
        let half_widths = names.map(|axis| (ranges[axis][1] - ranges[axis][0]) * T::of(0.5));
        Self { middles, half_widths, names, reversed }
    }

    /// The nearest legal angle about one axis, unwrapped about the middle of its range.
    fn stopped(&self, axis: usize, angle: T) -> T {
        let off = angle - self.middles[axis];
        let off = off - T::two_pi() * (off / T::two_pi()).round();
        self.middles[axis] + off.within(-self.half_widths[axis], self.half_widths[axis])
    }

    /// The legal angles that give `core`, or else a rotation near it.
    ///
    /// With `a`, `b`, `c` the half angles, `(w + y, x + z)` points at `a + c`, and `(w - y, x - z)`
    /// at `a - c`. In gimbal lock one of them vanishes and its direction is noise, so the outer
    /// angles are each fitted again to what the others leave.
    fn fit(&self, core: Quat<T>) -> [T; 3] {
        let Quat { v: Vec3 { x, y, z }, w } = core;
        let (sum, difference) = ((x + z).atan2(w + y), (x - z).atan2(w - y));
        let pitch = (x + z).hypot(w + y).atan2((x - z).hypot(w - y)) * T::of(2.0) - T::frac_pi_2();
        let fitted = |first: T, second: T| {
            let (first, second) = (self.stopped(0, first), self.stopped(1, second));
            let left = compose([first, second, T::zero()]).inverse() * core;
            let third = self.stopped(2, left.v.z.atan2(left.w) * T::of(2.0));
            let left = core * compose([T::zero(), second, third]).inverse();
            let angles = [self.stopped(0, HalfAngle::raw_about_x(left).radians()), second, third];
            (angles, (compose(angles).inverse() * core).v.length_squared())
        };
        let first = sum + difference;
        let (upright, over) = (fitted(first, pitch), fitted(first + T::pi(), T::pi() - pitch));
        let is_over = over.1 + T::of(T::ROUNDING * T::ROUNDING * 64.0) < upright.1;
        if is_over { over.0 } else { upright.0 }
    }

    pub fn nearest(&self, core: Quat<T>) -> Quat<T> {
        compose(self.fit(core))
    }

    /// The motion about each of the three axes, which are given in the frame before `core`.
    pub fn motions(&self, core: Quat<T>) -> [Motion<T>; 3] {
        let (angles, [x, y, z]) = (self.fit(core), Vec3::axes());
        let axes = [x, HalfAngle::of(angles[0]).about_x().rotate(y), core.rotate(z)];
        [0, 1, 2].map(|i| {
            let (off, half) = (angles[i] - self.middles[i], self.half_widths[i]);
            let room = if half < T::pi() { [-half - off, half - off] } else { unbounded() };
            Motion { axis: axes[i], room }
        })
    }

    pub fn moved(&self, core: Quat<T>, steps: [T; 3]) -> Quat<T> {
        let angles = self.fit(core);
        compose([0, 1, 2].map(|i| self.stopped(i, angles[i] + steps[i])))
    }

    /// The angles of `from`, and the change in each that leads to `to` and passes no stop.
    pub fn way(&self, from: Quat<T>, to: Quat<T>) -> ([T; 3], Vec3<T>) {
        let (from, to) = (self.fit(from), self.fit(to));
        let [x, y, z] = [0, 1, 2].map(|i| {
            let (way, has_stops) = (to[i] - from[i], self.half_widths[i] < T::pi());
            if has_stops { way } else { way - T::two_pi() * (way / T::two_pi()).round() }
        });
        (from, Vec3::new(x, y, z))
    }

    pub fn ease(&self, from: Quat<T>, to: Quat<T>, share: T) -> Quat<T> {
        let (from, way) = self.way(from, to);
        compose([0, 1, 2].map(|i| from[i] + way.to_array()[i] * share))
    }

    pub fn stop(&self, motion: usize, high: bool) -> Stop<T> {
        let half = self.half_widths[motion];
        let angle = self.middles[motion] + if high { half } else { -half };
        let reversed = self.reversed && motion == 2;
        Stop::About(['X', 'Y', 'Z'][self.names[motion]], if reversed { -angle } else { angle })
    }

    pub fn sample(&self, shares: [T; 3]) -> Quat<T> {
        compose([0, 1, 2].map(|i| self.middles[i] + self.half_widths[i].min(T::pi()) * shares[i]))
    }
}

fn compose<T: Real>(angles: [T; 3]) -> Quat<T> {
    let [x, y, z] = [0, 1, 2].map(|i| Quat::about(Vec3::axes()[i], HalfAngle::of(angles[i])));
    x * y * z
}
