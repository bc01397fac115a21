//! The corrections to the body as a whole: its height, its tilt, its distance from barriers, and the yaw of its stride.

mod height;
mod slope;

pub(super) use height::{Outlook, PROBES_AHEAD, probe_ahead};

use super::{
    PlanterSettings,
    barriers::Barriers,
    channel::Channel,
    geometry::{FORWARD, Rotation, UP, Vector, Yaw, capped, easing, level, ramp, tilt_onto},
    space::Drift,
    spline::Spline,
    travel::Travel,
};
use crate::math::Lane;

/// The seconds between the knots of the pelvis's path. The planter plans again as often.
pub(super) const TICK: f32 = 0.05;
/// The hips take this share of the stride's yaw, and the legs twist for the rest.
const HIPS_SHARE: f32 = 0.6;
/// The body hangs back toward a planted foot by no more than this.
const MOST_TUG: f32 = 0.11;
/// A body that stands moves over its feet, until it has gone this many times as far as it has left to go.
const BALANCING: f32 = 1.5;
/// It moves by no more than this for that.
const MOST_BALANCING: f32 = 0.06;
/// A torso leans toward uphill by this share of the gradient, going up and going down.
const LEAN: [f32; 2] = [0.4, 0.08];

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pelvis {
    /// How far the body is going to be above the animation's, and the seconds since that was planned.
    path: Spline,
    clock: f32,
    /// The seconds between the path's knots.
    span: f32,
    /// The gradient that the path is measured from, and how fast the body is rising by that.
    slope: Vector,
    climb_rate: f32,
    /// The level shift away from barriers.
    pub shift: Channel<Vector>,
    /// How far planted feet ask the body to hang back.
    pub tug: Vector,
    /// How far the feet of a body that stands are from their places under it.
    pub balance: Vector,
    /// How far the hips of a body that is stopping are behind all of its feet.
    pub behind_feet: f32,
    /// How far the stride is yawed toward the way of travel.
    pub stride_yaw: Channel<f32>,
    /// The gradient of the ground along the feet's strides, and what that is heading for.
    pub grade: Channel<Vector>,
    wanted_grade: Vector,
    /// For a body that tilts with the ground: the gradient that it lies on, and what that is heading for.
    pub tilt: Channel<Vector>,
    wanted_tilt: Vector,
    /// The angle by which its spine arches over the ground, and what that is heading for.
    pub arch: Channel<f32>,
    wanted_arch: f32,
    /// This goes from 0, while the legs are left as they are animated, to 1. It bends straight knees a little.
    pub slack: f32,
    /// The share of its speed that the character should give up for the slope.
    slowing: f32,
    /// The share of that slower speed that it should add, to bring its steps into time with the stairs.
    timing: f32,
    /// How far the torso leans, as a gradient.
    lean: Channel<Vector>,
}

/// The body's corrections in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Posture {
    pub shift: Vector,
    pub tilt: Vector,
    /// The yaw of the hips, which the spine takes out again.
    pub yaw: f32,
    /// The torso's lean, as a rotation vector.
    pub lean: Vector,
    pub arch: f32,
    /// The angle by which a long spine bends to the left.
    pub curve: f32,
}

impl Posture {
    /// Where it takes the trunk and all that hangs from it. It rotates about the `middle` of the hips.
    #[inline]
    pub fn carriage(&self, middle: Vector) -> Drift {
        let mut rotation = Rotation::identity();
        if self.tilt != Vector::zero() || self.yaw != 0.0 {
            rotation = tilt_onto(self.tilt) * Yaw::new(self.yaw).rotation();
        }
        Drift::about(middle, rotation, self.shift)
    }

    #[inline]
    pub fn weighted(self, weight: f32) -> Self {
        let Self { shift, tilt, yaw, lean, arch, curve } = self;
        Self {
            shift: shift * weight,
            tilt: tilt * weight,
            yaw: yaw * weight,
            lean: lean * weight,
            arch: arch * weight,
            curve: curve * weight,
        }
    }
}

impl Pelvis {
    /// How far the body is above the animation's, and how fast that changes.
    #[inline]
    pub(super) fn lift(&self) -> Channel<f32> {
        let span = self.span.at_least(1e-3);
        let Channel { value, rate } = self.path.at(self.clock / span);
        Channel { value, rate: rate / span + self.climb_rate }
    }

    /// How far it is going to be above the animation's after so many seconds, in which it goes this `way`.
    #[inline]
    pub(super) fn lift_after(&self, seconds: f32, way: Vector) -> f32 {
        self.path.at((self.clock + seconds) / self.span.at_least(1e-3)).value + self.slope.dot(way)
    }

    /// Whether it is well below its placement, or is about to be.
    #[inline]
    pub(super) fn is_low(&self) -> bool {
        self.lift_after(0.15, Vector::zero()).min(self.lift().value) < -0.1
    }

    /// Whether a fast body has used up a span of a path that is not level.
    #[inline]
    pub(super) fn is_due(&self) -> bool {
        self.span < TICK
            && self.clock > self.span
            && (self.path.0[1] != self.path.0[8] || self.climb_rate != 0.0)
    }

    /// Follows the ground under the `middle` of the hips into this frame's upright space, and climbs the slope.
    #[inline]
    pub(super) fn carry(&mut self, drift: &Drift, middle: Vector, (velocity, dt): (Vector, f32)) {
        if drift.rotates() {
            let Self { grade, wanted_grade, tilt, wanted_tilt, shift, slope, .. } = self;
            for gradient in [slope, &mut grade.value, wanted_grade, &mut tilt.value, wanted_tilt] {
                *gradient = drift.gradient(*gradient);
            }
            for way in [&mut shift.value, &mut shift.rate, &mut grade.rate, &mut tilt.rate] {
                *way = level(drift.way(*way));
            }
        }
        self.climb_rate = self.slope.dot(velocity);
        let rise = drift.point(level(middle)).y + self.climb_rate * dt;
        self.path.0.iter_mut().for_each(|height| *height += rise);
    }

    /// Moves on by a frame.
    #[inline]
    pub(super) fn advance(
        &mut self,
        (travel, barriers): (&Travel, &Barriers),
        (is_erect, settings): (bool, &PlanterSettings),
        dt: f32,
    ) {
        /// The frequency of the body's springs, in radians a second.
        const FREQUENCY: f32 = 11.0;
        let velocity = travel.velocity();
        let speed = velocity.length();
        self.clock += dt;
        let soon = barriers.stopped(travel.body, travel.body + velocity * (1.5 / FREQUENCY));
        let unchecked = travel.body + capped(velocity * (1.5 / FREQUENCY), 0.25);
        let push = barriers.push(if barriers.each().any(|it| it.distance(unchecked) < 0.0) {
            soon
        } else {
            unchecked
        });
        // The feet see the body where it has been shifted to, so their tug is on top of that.
        let is_tugged = self.tug != Vector::zero() && push == Vector::zero();
        let tug = if is_tugged { self.tug + self.shift.value } else { self.tug };
        let balancing = capped(self.balance * BALANCING, MOST_BALANCING);
        let tug = capped(tug + balancing + FORWARD * (0.5 * self.behind_feet), MOST_TUG);
        // A fast body has less time to get clear of a barrier.
        let haste = 1.5 * travel.top_speed * (push.length() / 0.2).smooth_step();
        self.shift.chase(capped(push + tug, settings.max_shift), FREQUENCY + haste, dt);
        self.grade.chase(self.wanted_grade, 0.8 * FREQUENCY, dt);
        let along = velocity.unit() * self.grade.value.dot(velocity.unit());
        if is_erect {
            self.stride_yaw.chase(stride_yaw(travel, settings.max_stride_yaw), FREQUENCY, dt);
            let share = LEAN[1] + (LEAN[0] - LEAN[1]) * (along.z / 0.1 + 0.5).smooth_step();
            // Hips that have stopped short of the feet are balanced by the chest.
            let over_feet = FORWARD * (2.4 * self.behind_feet).at_most(0.5);
            let lean = along * (share * (speed / 0.4).smooth_step()) + over_feet;
            self.lean.chase(lean * settings.lean, 0.8 * FREQUENCY, dt);
        } else {
            self.tilt.chase(self.wanted_tilt, FREQUENCY, dt);
            self.arch.chase(self.wanted_arch, 0.6 * FREQUENCY, dt);
        }
        // It is slow to recover, since one step with both feet on a tread is not the end of the stairs.
        let slowing = 1.0 - (1.0 + along.length_squared() / (0.33 * 0.33)).inverse_root();
        self.slowing +=
            (slowing - self.slowing) * easing(dt, if slowing > self.slowing { 0.05 } else { 0.6 });
    }

    /// Paces the body so that its next foothold needs no `shift` along its way. That draws its steps to the treads,
    /// where a speed from the slope alone would take one stair and then two.
    #[inline]
    pub(super) fn keep_time(&mut self, shift: f32, dt: f32) {
        /// The share of its speed that it gives up for a shift of a leg backward, and that it adds for one forward.
        /// It is readier to slow down, so that it settles on one stair at a time.
        const GAINS: [f32; 2] = [2.5, 0.6];
        let wanted = GAINS[usize::from(shift > 0.0)] * shift * (self.slowing / 0.3).smooth_step();
        self.timing += (wanted - self.timing) * easing(dt, 0.25);
    }

    /// The share of its speed at which the character should go.
    #[inline]
    pub(super) fn pace(&self) -> f32 {
        ((1.0 - self.slowing) * (1.0 + self.timing)).at_most(1.0)
    }

    /// Eases the slack toward what corrections of this size need.
    #[inline]
    pub(super) fn slacken(&mut self, correction: f32, dt: f32) {
        let needed = (correction / 0.015).smooth_step();
        self.slack +=
            (needed - self.slack) * easing(dt, if needed > self.slack { 0.08 } else { 0.5 });
        if self.slack.max(needed) < 1e-3 {
            self.slack = 0.0;
        }
    }

    /// Takes a share of every correction away, while the character is in the air.
    pub(super) fn fade(&mut self, share: f32) {
        *self = Self {
            path: Spline([self.lift().value * share; _]),
            slowing: 0.0,
            timing: 0.0,
            slope: Vector::zero(),
            climb_rate: 0.0,
            ..*self
        };
        [&mut self.shift, &mut self.grade, &mut self.tilt, &mut self.lean]
            .into_iter()
            .for_each(|it| it.fade(share));
        [&mut self.stride_yaw, &mut self.arch].into_iter().for_each(|it| it.fade(share));
    }

    #[inline]
    pub(super) fn posture(&self) -> Posture {
        Posture {
            shift: self.shift.value + UP * self.lift().value,
            tilt: self.tilt.value,
            yaw: HIPS_SHARE * self.stride_yaw.value,
            lean: UP.cross(self.lean.value),
            arch: self.arch.value,
            curve: 0.0,
        }
    }
}

/// The yaw from the way that the clip goes to the way that the character does. A small one is left to the locks. One
/// that is far beyond the `most` is given up, since the clip then goes the wrong way altogether.
#[inline]
fn stride_yaw(travel: &Travel, most: f32) -> f32 {
    const SLOWEST: f32 = 0.15;
    let (own, velocity) = (
        travel.own_velocity,
        travel.velocity() - UP.cross(capped(travel.body, 0.3)) * travel.yaw_rate,
    );
    if (velocity - own).length_squared() < 0.01 * own.length_squared()
        || own.length().min(velocity.length()) < SLOWEST
    {
        return 0.0;
    }
    let (angle, most) = (Yaw::between(own, velocity).angle(), most * 1.05);
    let size = ramp(angle.abs() - 0.1, 0.2) * 1.12;
    (size.at_most(most) * (1.0 - ((size - most - 0.4) / 0.8).smooth_step())).copysign(angle)
}
