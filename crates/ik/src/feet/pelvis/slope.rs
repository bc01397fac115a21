//! The lie of the ground under the feet: its grade for any body, and the tilt and the arch of one on many legs.

use super::Pelvis;
use crate::{
    feet::{
        channel::Channel,
        foot::Foot,
        geometry::{Plane, Vector, capped},
        swing::Prediction,
    },
    math::{Lane, Vec3},
};

/// The ground is taken from where the feet will be after these many seconds. Their mean makes up for the springs' lag.
const LOOK_AHEAD: [f32; 3] = [0.03, 0.18, 0.33];
/// A spine arches or hollows by no more than this angle.
const MOST_ARCH: f32 = 0.5;
/// The steepest gradient that a body tilts to.
const MOST_TILT: f32 = 1.2;

/// The sums for fitting a plane to points by least squares.
#[derive(Clone, Copy, Default)]
struct PlaneFit {
    count: f32,
    sum: Vector,
    /// The sums of each point times its x, and times its z.
    products: [Vector; 2],
}

impl PlaneFit {
    fn add(&mut self, point: Vector) {
        (self.count, self.sum) = (self.count + 1.0, self.sum + point);
        self.products = [self.products[0] + point * point.x, self.products[1] + point * point.z];
    }

    /// It tends to level along a direction in which the points are hardly spread.
    fn plane(&self) -> Plane {
        const NARROW: f32 = 5e-4;
        let share = 1.0 / self.count.at_least(1.0);
        let at = self.sum * share;
        let [x, z] = [self.products[0] * share - at * at.x, self.products[1] * share - at * at.z];
        let (xx, zz) = (x.x + NARROW, z.z + NARROW);
        let gradient = Vec3::new(x.y * zz - z.y * x.z, 0.0, z.y * xx - x.y * x.z);
        Plane { at, gradient: gradient * (1.0 / (xx * zz - x.z * x.z).at_least(1e-9)) }
    }
}

impl Pelvis {
    /// Takes the grade from the feet's strides, or from their soles if they stand.
    pub(in crate::feet) fn find_grade(&mut self, feet: &[Foot], speed: f32, is_new: bool) {
        let grade =
            |foot: &Foot| foot.support.plane.gradient.lerp(foot.grade, (speed / 0.3).smooth_step());
        let sum = feet.iter().fold(Vector::zero(), |sum, foot| sum + grade(foot));
        self.wanted_grade = capped(sum * (1.0 / feet.len() as f32), MOST_TILT);
        if is_new {
            self.grade = Channel::still(self.wanted_grade);
        }
    }

    /// Tilts a body to the plane through its feet, and arches its spine by how the ground under its `middle` departs
    /// from that plane. `length` is the distance from its hind hips to its front ones.
    pub(in crate::feet) fn find_tilt(
        &mut self,
        predict: impl Fn(&mut dyn FnMut(&Prediction)),
        (middle, length): (Option<Vector>, f32),
        is_new: bool,
    ) {
        let (mut soon, mut now) = (PlaneFit::default(), PlaneFit::default());
        predict(&mut |prediction| {
            let at = |seconds| {
                let later = prediction.known_at(&prediction.steps.forecast.after(seconds))?;
                Some(Vector { y: later.ground, ..later.ball })
            };
            let points = LOOK_AHEAD.map(at);
            points.into_iter().flatten().for_each(|point| soon.add(point));
            points[0].into_iter().for_each(|point| now.add(point));
        });
        self.wanted_tilt = capped(soon.plane().gradient, MOST_TILT);
        // An arc of this sagitta over the body's length bends by this angle. A body follows a part of that.
        let sagitta = middle.map_or(0.0, |middle| middle.y - now.plane().height(middle));
        self.wanted_arch = (5.0 * sagitta / length.at_least(0.3)).within(-MOST_ARCH, MOST_ARCH);
        if is_new {
            (self.tilt, self.arch) =
                (Channel::still(self.wanted_tilt), Channel::still(self.wanted_arch));
        }
    }
}
