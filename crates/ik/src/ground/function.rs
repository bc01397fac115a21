//! Ground from a formula.

use nalgebra::{Point3, Vector3};

use super::{Ground, Hit, Probe};
use crate::math::Vec3;

/// The gap between the samples that give a normal, as a share of the probe's length.
const NUDGE: f64 = 1e-6;

/// A probe that does not go straight down is followed in so many steps, and a crossing is then halved so many times.
const STEPS: u32 = 16;
const HALVINGS: u32 = 12;
/// The direction of a cliff is found from a second probe beside the first, at this share of its length.
const BESIDE: f64 = 0.01;

/// Ground whose height is a function of the place.
///
/// A probe that goes straight down is answered exactly. Any other is followed in 16 steps, so it may miss something
/// thinner than one of them. A jump in height is a cliff, whose face can be hit.
///
/// ```
/// use ik::ground::{Ground, HeightFunction, Probe};
///
/// let mut stairs = HeightFunction::new([0.0, 1.0, 0.0], |at| (at.z / 0.28).floor() * 0.18);
/// let hit = stairs.probe(&Probe::new([0.0, 1.0, 0.6], [0.0, -2.0, 0.0])).unwrap();
/// assert!((hit.point().y - 0.36).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct HeightFunction<F> {
    up: Vector3<f64>,
    across: [Vector3<f64>; 2],
    height: F,
}

impl<F: FnMut(Point3<f64>) -> f64> HeightFunction<F> {
    /// `height` gives the ground's coordinate along `up`, over or under a point. NaN is a hole.
    pub fn new(up: impl Into<Vector3<f64>>, height: F) -> Self {
        let up = Vec3::from(up.into()).unit();
        let first = up.perpendicular().unit();
        Self { up: up.into(), across: [first.into(), up.cross(first).into()], height }
    }
}

impl<F: FnMut(Point3<f64>) -> f64> HeightFunction<F> {
    /// A hole is deeper than anything.
    fn is_under(&mut self, point: Point3<f64>) -> bool {
        point.coords.dot(&self.up) < (self.height)(point)
    }

    /// The hit at a point that is `height` high. The slope is measured over a distance of `nudge`.
    fn hit(&mut self, over: Point3<f64>, height: f64, nudge: f64) -> Hit {
        let normal = self.across.iter().fold(self.up * nudge, |normal, way| {
            let rise = (self.height)(over + way * nudge) - height;
            // Across a riser or beside a hole, the difference says nothing of the slope.
            if rise.abs() < nudge * 100.0 { normal - way * rise } else { normal }
        });
        Hit::new(over + self.up * (height - over.coords.dot(&self.up)), normal / nudge)
    }

    /// Closes in on the surface from a point above it and one under it.
    fn bisect(&mut self, mut ends: [Point3<f64>; 2]) -> [Point3<f64>; 2] {
        for _ in 0..HALVINGS {
            let middle = nalgebra::center(&ends[0], &ends[1]);
            ends[usize::from(self.is_under(middle))] = middle;
        }
        ends
    }

    #[inline(never)]
    fn follow(&mut self, probe: &Probe) -> Option<Hit> {
        let at = |step: u32| probe.at(probe.length * f64::from(step) / f64::from(STEPS));
        let leaves = (0..STEPS).find(|&step| !self.is_under(at(step)))?;
        let enters = (leaves + 1..=STEPS).find(|&step| self.is_under(at(step)))?;
        let [outside, inside] = self.bisect([at(enters - 1), at(enters)]);
        let [low, high] = [outside, inside].map(&mut self.height);
        if high - low < 100.0 * (inside - outside).norm() {
            return Some(self.hit(outside, low, probe.length * NUDGE));
        }
        let (way, aside) = (*probe.direction, self.up.cross(&probe.direction).normalize());
        let [beside, reach] =
            [aside * (BESIDE * probe.length), way * (5.0 * BESIDE * probe.length)];
        let along = self.bisect([inside + beside - reach, inside + beside + reach])[1] - inside;
        Some(Hit::new(inside, self.up.cross(&along).normalize()))
    }
}

impl<F: FnMut(Point3<f64>) -> f64> Ground for HeightFunction<F> {
    #[inline]
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        if probe.direction.dot(&self.up).abs() < 1.0 - 1e-12 {
            return self.follow(probe);
        }
        let (origin, height) = (probe.origin, (self.height)(probe.origin));
        let point = origin + self.up * (height - origin.coords.dot(&self.up));
        probe.spans(point).then(|| self.hit(origin, height, probe.length * NUDGE))
    }
}
