//! Measures how the character is moving, and how its clip is playing.

use super::{
    Gait, Motion,
    animated::Trunk,
    geometry::{Plane, Vector, Yaw, capped, easing, level},
    space::{Drift, Space},
};
use crate::math::Lane;

/// The time constants of the yaw rate and of the velocity, which are measured from frame to frame.
const STEADYING: f32 = 0.02;
const STEADYING_WITH_A_GAIT: f32 = 0.03;
/// With no gait, the trunk's sway cannot be told from travel, so it has to be filtered out.
const STEADYING_WITH_NO_GAIT: f32 = 0.1;
/// A body that is faster than this, in legs a second, is running. Its feet are then too far apart, and their plans too
/// old, to tell it of the ground.
pub(super) const RUNNING: f32 = 2.2;
/// A turn of so many radians a second makes any plan unsure.
const SHARP_TURN: f32 = 1.5;
/// No character is taken to go faster than this, in legs a second.
const FASTEST: f32 = 50.0;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Travel {
    /// The id of the gait that leads.
    pub gait: Option<u64>,
    /// The clip's time, in the gait's samples.
    pub position: f64,
    /// How many of the clip's seconds pass in a second.
    pub rate: f32,
    /// For how many seconds the present clip has been measured.
    age: f32,
    trunk: Vector,
    /// The point on the floor at which the clip has its trunk.
    pub body: Vector,
    /// The yaw from clip space, which is not zero only if the game has taken a clip's turning out of the pose.
    pub facing: f32,
    /// The velocity that the clip's feet account for.
    pub own_velocity: Vector,
    /// The rest of the velocity over the ground.
    pub slide: Vector,
    /// How fast it yaws beyond the clip, in radians a second.
    pub yaw_rate: f32,
    /// How fast that changes, in radians a second squared.
    yaw_acceleration: f32,
    /// The trunk's velocity over the ground in this frame, which has not been filtered.
    pub raw_velocity: Vector,
    /// How fast its speed is growing, in legs a second squared.
    acceleration: f32,
    /// Its greatest speed of late. A body that has just been stopped may go off as fast again.
    pub top_speed: f32,
    /// Its greatest yaw rate of late, either way. Plans that were made in a turn are still in use after it.
    top_yaw_rate: f32,
    /// The floor that the placement has been following, with its stairs smoothed into a slope. The feet's surveys give its
    /// gradient.
    pub floor: Plane,
}

impl Travel {
    #[inline]
    pub fn velocity(&self) -> Vector {
        self.own_velocity + self.slide
    }

    /// The speed that it may have by the end of a step. A body that sets off hard is about to run.
    #[inline]
    pub(super) fn coming_speed(&self) -> f32 {
        /// A walker sets off with no more than this acceleration, in legs a second squared.
        const WALKERS: f32 = 4.0;
        const STEP_SECONDS: f32 = 0.25;
        self.top_speed.max(self.velocity().length() + STEP_SECONDS * (self.acceleration - WALKERS))
    }

    /// Whether it neither moves nor turns.
    #[inline]
    pub(super) fn is_still(&self) -> bool {
        self.velocity().length() < 0.1 && self.yaw_rate.abs() < 0.2
    }

    /// From 0 to 1, how far it has gone over to a run.
    #[inline]
    pub(super) fn running(&self) -> f32 {
        (self.top_speed - RUNNING).smooth_step()
    }

    /// From 0 to 1, how sharply it is turning.
    #[inline]
    pub(super) fn turning(&self) -> f32 {
        (self.yaw_rate.abs() / SHARP_TURN).smooth_step()
    }

    /// From 0 to 1, how sharply it has turned of late.
    #[inline]
    pub(super) fn swerving(&self) -> f32 {
        (self.top_yaw_rate / SHARP_TURN).smooth_step()
    }

    /// The angle that is left of a turn. One that is slowing is taken to decay, as a controller's smoothing has it.
    #[inline]
    pub(super) fn yaw_left(&self) -> f32 {
        /// No turn is expected to go on for more than this angle.
        const MOST_YAW: f32 = 1.3;
        let slowing = -self.yaw_acceleration * self.yaw_rate.signum();
        (0.8 * self.yaw_rate * self.yaw_rate / slowing.at_least(1e-6)).within(1e-3, MOST_YAW)
    }

    /// From 0 to 1, how far it is turning too fast to step through.
    #[inline]
    pub(super) fn spinning(&self) -> f32 {
        ((self.yaw_rate.abs() - 9.5) / 1.5).smooth_step()
    }

    /// How far the trunk's place on the floor has moved over the ground since the last frame.
    #[inline]
    pub(super) fn moved(&self, trunk: &Trunk, drift: &Drift) -> Vector {
        level(trunk.at) - drift.point(self.trunk)
    }

    /// `drift` is that of the ground under the character, and `None` in the first frame. It says whether the clip has
    /// gone on from the last frame, with no change of gait and no jump in time.
    pub(super) fn advance(
        &mut self,
        motion: &Motion,
        space: &Space,
        trunk: &Trunk,
        drift: Option<&Drift>,
    ) -> bool {
        if drift.is_none() {
            *self = Self { rate: 1.0, ..Self::default() };
        }
        let (before, dt, gait) = (*self, motion.dt, motion.gait.map(|(gait, _)| gait));
        let stepped = self.keep_time(motion).filter(|_| drift.is_some());
        let steadying = if gait.is_some() || motion.is_generated {
            STEADYING_WITH_A_GAIT
        } else {
            STEADYING_WITH_NO_GAIT
        };
        // Until it has enough frames, the filter is their mean.
        let ease = if dt > 1e-4 { easing(dt, self.age.at_most(steadying)) } else { 0.0 };
        self.age = if stepped.is_some() { self.age + dt } else { 0.0 };

        (self.trunk, self.body) = (level(trunk.at), level(trunk.at));
        let mut own_move = Vector::zero();
        (self.facing, self.own_velocity) = (0.0, Vector::zero());
        if let Some(gait) = gait {
            match stepped {
                Some(step) if ease > 0.0 => {
                    self.rate += (step as f32 / (gait.rate * dt) - self.rate) * ease
                }
                None if before.gait != self.gait => {
                    self.rate = likely_rate(gait, before.velocity())
                }
                _ => {}
            }
            own_move = self.place_clip(gait, trunk, stepped.unwrap_or(0.0));
        }
        let mut raw_velocity = before.raw_velocity;
        match (drift, stepped) {
            (Some(drift), Some(_)) if ease > 0.0 => {
                let slide = level(self.body - drift.point(before.body) - own_move) * (1.0 / dt);
                let yawed = Yaw::new(self.facing).then(Yaw::new(-before.facing - drift.yaw()));
                let yaw_rate = Yaw::of(yawed.rotation()).angle() / dt;
                self.slide = self.slide.lerp(slide, ease);
                raw_velocity = capped(slide + own_move * (1.0 / dt), FASTEST);
                let gain = (yaw_rate - self.yaw_rate) * easing(dt, STEADYING);
                self.yaw_rate += gain;
                self.yaw_acceleration += (gain / dt - self.yaw_acceleration) * easing(dt, 0.015);
                if self.yaw_rate.abs() < 1e-4 {
                    (self.yaw_rate, self.yaw_acceleration) = (0.0, 0.0);
                }
            }
            (Some(drift), None) => {
                // The speed may have changed with the clip, or not yet. Believe whichever suits the clip better.
                let carried = level(self.body - drift.point(self.body)) * (1.0 / dt.at_least(1e-4));
                let [old, new] = [before.velocity(), carried].map(|it| it - self.own_velocity);
                let is_new = gait.is_some() && new.length_squared() < old.length_squared();
                self.slide = if is_new { new } else { old };
            }
            _ => {}
        }
        self.follow_floor(drift, dt);
        if let Some(velocity) = motion.velocity {
            self.slide = level(space.way_from_world(velocity)) - self.own_velocity;
        }
        self.slide =
            Some(capped(self.slide, FASTEST)).filter(|it| it.is_finite()).unwrap_or_default();
        self.raw_velocity = if stepped.is_some() { raw_velocity } else { self.velocity() };
        if stepped.is_some() && dt > 1e-4 {
            let gain = (self.velocity().length() - before.velocity().length()) / dt;
            self.acceleration +=
                (gain.within(-FASTEST, FASTEST) - self.acceleration) * easing(dt, STEADYING);
        }
        self.top_speed = (self.top_speed * (1.0 - easing(dt, 0.5))).max(self.velocity().length());
        self.top_yaw_rate = (self.top_yaw_rate * (1.0 - easing(dt, 0.6))).max(self.yaw_rate.abs());
        stepped.is_some()
    }

    /// Filters the placement's height over the distance travelled, since stairs come at a spacing and not at a rate.
    fn follow_floor(&mut self, drift: Option<&Drift>, dt: f32) {
        /// The filter's length, in legs. It is about that of a tread.
        const SMOOTHING: f32 = 0.3;
        let Some(drift) = drift else { return self.floor = Plane::level_at(self.trunk) };
        self.floor.carry(drift);
        let share = easing(level(self.trunk - self.floor.at).length(), SMOOTHING);
        let y = self.floor.height(self.trunk) * (1.0 - share) * (1.0 - easing(dt, 0.4));
        let y = if y.abs() < 1e-6 { 0.0 } else { y.within(-0.15, 0.15) };
        self.floor.at = Vector { y, ..self.trunk };
    }

    /// Tilts the floor across a `heading`, toward the vector `between` a biped's two footholds. A foot that walks along a
    /// stair finds only level ground by itself. A runner's footholds are too far apart to tell.
    pub(super) fn tilt_floor(&mut self, between: Vector, heading: Vector) {
        let (across, excess) =
            (level(between).across(heading), between.y - self.floor.gradient.dot(between));
        let doubt = 0.1 + 0.5 * (level(between) - across).length_squared();
        let share = (1.0 - self.running()) / (across.length_squared() + doubt);
        self.floor.gradient += across * (excess * share);
    }

    /// Follows the clip's time, and gives the samples that it has moved by, unless it has jumped.
    fn keep_time(&mut self, motion: &Motion) -> Option<f64> {
        let (id, last) = (self.gait.take(), self.position);
        let Some((gait, seconds)) = motion.gait else { return id.is_none().then_some(0.0) };
        (self.gait, self.position) = (Some(gait.id), gait.position(seconds));
        let expected = f64::from(self.rate * motion.dt * gait.rate);
        let mut step = self.position - last;
        if gait.is_looped && (step - expected).abs() > 0.5 * gait.length() {
            step -=
                nalgebra::ComplexField::round((step - expected) / gait.length()) * gait.length();
        }
        let is_near = (step - expected).abs() as f32 <= (0.08 + 2.0 * motion.dt) * gait.rate;
        (id == self.gait && is_near).then_some(step)
    }

    /// Finds where the clip is in upright space, and gives how far it moved its trunk in a step of so many samples.
    fn place_clip(&mut self, gait: &Gait, trunk: &Trunk, step: f64) -> Vector {
        let trunk_after = |samples: f64| gait.trunk_at(gait.cursor(self.position + samples));
        let (now, mut velocity) = (trunk_after(0.0), gait.velocity);
        if gait.has_root_motion {
            // A game may have moved any of the root motion into the placement, so the pose's trunk is what counts.
            let quarter_second = 0.25 * f64::from(gait.rate);
            velocity = (trunk_after(quarter_second) - trunk_after(-quarter_second)) * 2.0;
            if gait.is_turning {
                let own = gait.trunk_rotation(gait.cursor(self.position));
                self.facing = Yaw::of(trunk.axes.rotation * own.inverse()).angle();
            }
        } else {
            self.body = now - gait.velocity * (self.position as f32 / gait.rate);
        }
        let facing = Yaw::new(self.facing);
        self.own_velocity = facing.rotate(velocity) * self.rate;
        facing.rotate(now - trunk_after(-step))
    }
}

/// The rate at which a clip that has just begun probably plays. It is measured from the next frame on.
fn likely_rate(gait: &Gait, velocity: Vector) -> f32 {
    let matching = velocity.dot(gait.velocity) / gait.velocity.length_squared().at_least(0.01);
    if matching.abs() < 0.1 { 1.0 } else { matching.abs().within(0.6, 1.5).copysign(matching) }
}
