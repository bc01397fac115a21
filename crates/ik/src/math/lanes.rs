//! Reading and writing single lanes, for code that serves one character and a batch alike.

use super::{Lane, Quat, Real, Vec3};

pub(crate) trait Lanes: Lane {
    type One: Real;
    const LANES: usize;

    fn lane(&self, lane: usize) -> Self::One;
    fn set_lane(&mut self, lane: usize, value: Self::One);

    /// Sets a lane to 1 or 0, for [`Self::is_set`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set_flag(&mut self, lane: usize, is_set: bool) {
        self.set_lane(lane, ik_smooth::Real::of(f64::from(u8::from(is_set))));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_set(self) -> Self::Mask {
        self.like(0.0).below(self)
    }
}

impl<T: Real> Lanes for T {
    type One = T;
    const LANES: usize = 1;

    #[inline(always)]
    fn lane(&self, lane: usize) -> T {
        debug_assert_eq!(lane, 0, "a plain number has one lane");
        *self
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, value: T) {
        debug_assert_eq!(lane, 0, "a plain number has one lane");
        *self = value;
    }
}

impl<L: Lanes> Vec3<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, lane: usize) -> Vec3<L::One> {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lane(&mut self, lane: usize, value: Vec3<L::One>) {
        self.x.set_lane(lane, value.x);
        self.y.set_lane(lane, value.y);
        self.z.set_lane(lane, value.z);
    }
}

impl<L: Lanes> Quat<L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, lane: usize) -> Quat<L::One> {
        Quat { v: self.v.lane(lane), w: self.w.lane(lane) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lane(&mut self, lane: usize, value: Quat<L::One>) {
        self.v.set_lane(lane, value.v);
        self.w.set_lane(lane, value.w);
    }
}
