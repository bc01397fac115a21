//! Ground from a formula.

use nalgebra::{Point3, Vector3};

use super::{Ground, Hit, Probe};
use crate::math::Vec3;

/// The gap between the samples that give a normal, as a share of the probe's length.
const NUDGE: f64 = 1e-6;

/// Ground whose height is a function of the place. Probes are taken to run straight down.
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

impl<F: FnMut(Point3<f64>) -> f64> Ground for HeightFunction<F> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let (origin, nudge) = (probe.origin, probe.length * NUDGE);
        let height = (self.height)(origin);
        let point = origin + self.up * (height - origin.coords.dot(&self.up));
        probe.spans(point).then(|| {
            let normal = self.across.iter().fold(self.up * nudge, |normal, way| {
                let rise = (self.height)(origin + way * nudge) - height;
                // Across a riser or beside a hole, the difference says nothing of the slope.
                if rise.abs() < nudge * 100.0 { normal - way * rise } else { normal }
            });
            Hit::new(point, normal / nudge)
        })
    }
}
