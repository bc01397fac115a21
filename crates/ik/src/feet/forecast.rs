//! How the character is moving, and so where its clip will be in the world a little later.

use super::{
    Gait, Motion, Turn, UP, Vector,
    animated::TrunkPose,
    easing,
    gait::Cursor,
    level,
    space::{Drift, Space},
    twist_of, yaw_of,
};
use crate::math::{HalfAngle, Lane, Quat};

/// The time constant of what is measured from frame to frame.
const STEADYING: f32 = 0.06;
/// A turn is not expected to go on for longer than this angle.
const MOST_TURN: f32 = 1.0;
/// Nothing is expected of a time farther off than this.
const FARTHEST: f32 = 2.0;

/// What is carried from one frame to the next.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Travel {
    pub gait: Option<u64>,
    /// In the gait's samples.
    position: f64,
    /// The clip's seconds in a second.
    rate: f32,
    pub is_reversed: bool,
    trunk: Vector,
    /// The point that the clip is pinned by, and its yaw.
    body: Vector,
    facing: Turn,
    /// Over the ground.
    pub velocity: Vector,
    /// How much of that the clip does not account for.
    slide: Vector,
    /// Likewise, in radians a second.
    turning: f32,
    /// The slide and the rate when the feet were last planned.
    planned: (Vector, f32),
}

/// A gait, placed in this frame's upright space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast<'a> {
    pub gait: &'a Gait,
    pub now: Outlook,
    travel: Travel,
    /// Samples in a second.
    pace: f32,
    trunk: Vector,
}

/// The clip at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outlook {
    pub cursor: Cursor,
    /// From clip space.
    pub place: Drift,
}

/// How this frame's gait follows on from the last one's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    None,
    /// The same moment of the last frame, before and after its time wrapped.
    Wrapped([Cursor; 2]),
    /// Another gait, time, or none. The turn is from the new clip space to the old.
    Switched(Turn),
}

impl Travel {
    /// Whether the trunk has moved farther than a walk or a stair can explain.
    pub(super) fn is_teleport(&self, trunk: &TrunkPose, drift: &Drift, dt: f32) -> bool {
        let moved = level(trunk.at) - drift.point(self.trunk);
        level(moved - self.velocity * dt).length() > 0.5 + 12.0 * dt
            || moved.y.abs() > 1.0 + 12.0 * dt
    }

    /// `drift` is that of the ground under the character, and `None` in the first frame.
    pub(super) fn advance(
        &mut self,
        motion: &Motion,
        space: &Space,
        trunk: &TrunkPose,
        drift: Option<&Drift>,
    ) -> Change {
        let (before, dt) = (*self, motion.dt);
        let ease = if drift.is_some() && dt > 0.0 { easing(dt, STEADYING) } else { 0.0 };
        if drift.is_none() {
            *self = Self { rate: 1.0, ..Self::default() };
        }
        let stepped = self.keep_time(motion, ease);
        let gait = self.gait(motion);
        let is_steady = drift.is_some()
            && gait.map(|it| it.id) == before.leading()
            && (stepped.is_some() || gait.is_none());

        (self.trunk, self.body, self.facing) = (level(trunk.at), level(trunk.at), Turn::identity());
        let (mut own_move, mut own_velocity, mut change) =
            (Vector::zero(), Vector::zero(), Change::None);
        if let Some(gait) = gait {
            let (cursor, last) =
                (gait.cursor(self.position), self.position - stepped.unwrap_or(0.0));
            own_velocity = gait.velocity;
            if !gait.has_root_motion {
                self.body =
                    gait.trunk_at(cursor) - gait.velocity * (self.position as f32 / gait.rate);
            } else {
                // A game may have moved any of the root motion into the placement, so the trunk is what counts.
                if gait.is_turning {
                    self.facing = Quat::about(
                        UP,
                        yaw_of(trunk.axes.turn * gait.trunk_turn(cursor).inverse()),
                    );
                }
                let [from, to] = [-0.25, 0.25].map(|by| {
                    gait.trunk_at(gait.cursor(self.position + by * f64::from(gait.rate)))
                });
                own_velocity = (to - from) * 2.0;
            }
            let facing = Drift::new(self.facing, Vector::zero());
            own_velocity = facing.way(own_velocity) * self.rate;
            own_move = facing.way(gait.trunk_at(cursor) - gait.trunk_at(gait.cursor(last)));
            if (last - before.position).abs() > 0.5 {
                change =
                    Change::Wrapped([before.position, last].map(|position| gait.cursor(position)));
            }
        }
        match drift {
            Some(drift) if is_steady && dt > 0.0 => {
                let slide = level(self.body - drift.point(before.body) - own_move) * (1.0 / dt);
                let turned = twist_of(self.facing * (drift.turn * before.facing).inverse());
                self.slide = self.slide.lerp(slide, ease);
                self.turning += (turned / dt - self.turning) * ease;
                if turned == 0.0 && self.turning.abs() < 1e-4 {
                    self.turning = 0.0;
                }
            }
            Some(drift) if !is_steady => {
                // The speed may have changed with the clip, or not yet. Believe whichever suits the clip better.
                let carried = level(self.body - drift.point(self.body)) * (1.0 / dt.at_least(1e-4));
                let [old, new] = [before.velocity, carried].map(|it| it - own_velocity);
                let is_new = gait.is_some() && new.length_squared() < old.length_squared();
                self.slide = if is_new { new } else { old };
                // A character that starts to stand is about to stop, if it has not yet.
                if gait.is_some() && own_velocity.length() < 0.05 {
                    self.slide = Vector::zero();
                }
                change = Change::Switched(before.facing.inverse() * self.facing);
            }
            _ => {}
        }
        if let Some(velocity) = motion.velocity {
            self.slide = level(space.way_from_world(velocity)) - own_velocity;
        }
        self.velocity = own_velocity + self.slide;
        change
    }

    /// Follows the clip's time. Gives the samples that it has moved by, unless it has jumped.
    fn keep_time(&mut self, motion: &Motion, ease: f32) -> Option<f64> {
        let (id, last) = (self.gait.take(), self.position);
        let (gait, seconds) = motion.gait?;
        (self.gait, self.position) = (Some(gait.id), gait.position(seconds));
        if id != self.gait {
            self.is_reversed = false;
            return None;
        }
        let expected = f64::from(self.rate * motion.dt * gait.rate);
        let mut step = self.position - last;
        if gait.is_looped && (step - expected).abs() > 0.5 * gait.length() {
            step -=
                nalgebra::ComplexField::round((step - expected) / gait.length()) * gait.length();
        }
        if (step - expected).abs() as f32 > (0.08 + 2.0 * motion.dt) * gait.rate {
            return None;
        }
        if ease > 0.0 {
            self.rate += (step as f32 / (gait.rate * motion.dt) - self.rate) * ease;
        }
        if step.abs() > 1e-3 {
            self.is_reversed = step < 0.0;
        }
        Some(step)
    }

    /// Whether the character is going straight on as it was when it last [planned](Self::note_plan).
    #[inline]
    pub fn is_as_planned(&self) -> bool {
        let (slide, rate) = self.planned;
        self.leading().is_some()
            && self.turning.abs() < 0.3
            && (self.slide - slide).length_squared() < 0.05 * 0.05
            && (self.rate - rate).abs() < 0.05
    }

    pub fn note_plan(&mut self) {
        self.planned = (self.slide, self.rate);
    }

    fn leading(&self) -> Option<u64> {
        self.gait.filter(|_| !self.is_reversed)
    }

    fn gait<'a>(&self, motion: &Motion<'a>) -> Option<&'a Gait> {
        motion.gait.map(|(gait, _)| gait).filter(|gait| Some(gait.id) == self.leading())
    }

    /// Whether `motion` has the gait that it last advanced with.
    pub fn is_of(&self, motion: &Motion) -> bool {
        motion.gait.map(|(gait, _)| gait.id) == self.gait
    }

    #[inline]
    pub fn forecast<'a>(&self, motion: &Motion<'a>) -> Option<Forecast<'a>> {
        let gait = self.gait(motion)?;
        let cursor = gait.cursor(self.position);
        let trunk = gait.trunk_at(cursor);
        let place = Drift::taking(trunk, self.body, self.facing);
        let pace = self.rate.at_least(0.0) * gait.rate;
        Some(Forecast { gait, now: Outlook { cursor, place }, travel: *self, pace, trunk })
    }
}

impl Forecast<'_> {
    /// On the floor, under the trunk.
    pub fn body(&self) -> Vector {
        self.travel.body
    }

    /// Seconds until the clip comes to a sample. Negative if it has passed.
    #[inline]
    pub fn until(&self, sample: usize) -> f32 {
        (self.now.cursor.until(sample) / (self.pace + 1e-3)).within(-FARTHEST, FARTHEST)
    }

    /// If the character goes on as it is going.
    #[inline]
    pub fn after(&self, seconds: f32) -> Outlook {
        self.outlook(self.travel.position + f64::from(self.pace * seconds), seconds)
    }

    /// Likewise, but a clip that ends holds its last pose.
    #[inline]
    pub fn shown_after(&self, seconds: f32) -> Outlook {
        let end = if self.gait.is_looped { f64::MAX } else { self.gait.length() };
        self.outlook((self.travel.position + f64::from(self.pace * seconds)).min(end), seconds)
    }

    #[inline]
    fn outlook(&self, position: f64, seconds: f32) -> Outlook {
        let Travel { body, facing, slide, turning, .. } = self.travel;
        let cursor = self.gait.cursor(position);
        if turning == 0.0 && !self.now.place.is_turning() {
            return Outlook {
                cursor,
                place: Drift::new(Turn::identity(), body - self.trunk + slide * seconds),
            };
        }
        let trunk = self.gait.trunk_at(cursor);
        let half = Quat::about(
            UP,
            HalfAngle::from_approx_angle((turning * seconds).within(-MOST_TURN, MOST_TURN) * 0.5),
        );
        // The chord of an arc is turned half as far as its end.
        let body = body + half.rotate(facing.rotate(trunk - self.trunk) + slide * seconds);
        Outlook { cursor, place: Drift::taking(trunk, body, half * half * facing) }
    }
}
