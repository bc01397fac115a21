//! The lie of the ground under the feet: its grade for any body, and the tilt and the arch of one on many legs.

use super::Pelvis;
use crate::{
    feet::{
        channel::Channel,
        foot::Foot,
        geometry::{PlaneFit, Vector, capped},
        swing::Prediction,
    },
    math::Lane,
};

/// The ground is taken from where the feet will be after these many seconds. Their mean makes up for the springs' lag.
const LOOK_AHEAD: [f32; 3] = [0.03, 0.18, 0.33];
/// A spine arches or hollows by no more than this angle.
const MOST_ARCH: f32 = 0.5;
/// Feet whose variance along a direction is less than this say little of the slope along it.
const NARROW: f32 = 5e-4;
/// The steepest gradient that a body tilts to.
const MOST_TILT: f32 = 1.2;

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
            points.into_iter().flatten().for_each(|point| soon.add(point, 1.0));
            points[0].into_iter().for_each(|point| now.add(point, 1.0));
        });
        self.wanted_tilt = capped(soon.plane(Vector::zero(), NARROW).gradient, MOST_TILT);
        // An arc of this sagitta over the body's length bends by this angle. A body follows a part of that.
        let sagitta = middle
            .map_or(0.0, |middle| middle.y - now.plane(Vector::zero(), NARROW).height(middle));
        self.wanted_arch = (5.0 * sagitta / length.at_least(0.3)).within(-MOST_ARCH, MOST_ARCH);
        if is_new {
            (self.tilt, self.arch) =
                (Channel::still(self.wanted_tilt), Channel::still(self.wanted_arch));
        }
    }
}
