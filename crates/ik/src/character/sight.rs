//! A line of sight that turns toward a target at a natural speed, within a range, and never by way of the back.
//!
//! It is kept as a yaw and a pitch from the body's forward. What shows is the target's own direction plus an offset,
//! which takes up any sudden change and then decays. So a target that moves steadily is followed with no lag, and the
//! line holds still in the world while the body sways under it.

use ik_smooth::{Response, Spring};
use nalgebra::{ComplexField, RealField, Vector2};

use super::{SightReport, Vector, fade::Fade, section::Ray};
use crate::{
    Placement,
    math::{Lane, Quat},
};

/// A yaw to the left, and a pitch upward.
pub(super) type Angles = Vector2<f64>;

/// It gives up on a target whose yaw is over the first of these angles, until that is within the second.
const BEHIND: [f64; 2] = [2.45, 2.15];

/// A target's motion is followed with no lag up to this many radians a second, and the body's own up to the second.
const PURSUIT: [f64; 2] = [2.5, 5.0];

/// The seconds in which it learns how a target moves.
const LEARNING_SECONDS: f64 = 0.1;

/// How a part of the body looks about.
#[derive(Clone, Copy, Debug)]
pub(super) struct Manner {
    /// The most yaw and pitch, either way.
    pub range: [f64; 2],
    pub smooth_seconds: f64,
    pub top_speed: f64,
    pub fade_seconds: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    fade: Fade,
    is_given_up: bool,
    /// How many times as fast as usual it turns and fades.
    pub speed: f64,
    /// The target's angles within the range, its distance and its weight, when it was last followed.
    wanted: Angles,
    distance: f64,
    weight: f64,
    /// Its direction in the world in the last frame, if it was followed then.
    world_direction: Option<Vector>,
    pursuit: Angles,
    offset: Spring<Angles>,
}

/// Where a line of sight points in one frame.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub angles: Angles,
    pub distance: f64,
    pub weight: f64,
}

/// `axes` are forward, left and up.
pub(super) fn angles_of(direction: Vector, axes: &[Vector; 3]) -> Angles {
    let [forward, left, up] = axes.map(|axis| direction.dot(axis));
    Angles::new(
        RealField::atan2(left, forward),
        RealField::atan2(up, ComplexField::sqrt(left * left + forward * forward)),
    )
}

/// Those axes, turned by these angles.
pub(super) fn turned(&[forward, left, up]: &[Vector; 3], angles: Angles) -> [Vector; 3] {
    let [(sin, cos), (rise, run)] = [angles.x, angles.y].map(ComplexField::sin_cos);
    let heading = forward * cos + left * sin;
    [heading * run + up * rise, left * cos - forward * sin, up * run - heading * rise]
}

impl Sight {
    pub fn new() -> Self {
        Self {
            fade: Fade::default(),
            is_given_up: false,
            speed: 1.0,
            wanted: Angles::zeros(),
            distance: 0.0,
            weight: 0.0,
            world_direction: None,
            pursuit: Angles::zeros(),
            offset: Spring::new(Angles::zeros(), Response::smooth_time(0.0)),
        }
    }

    pub fn is_off(&self) -> bool {
        self.fade.is_off()
    }

    pub fn report(&self, ray: &Ray, target: Vector) -> SightReport {
        let angle = Quat::between(ray.direction, target - ray.origin).angle();
        SightReport { angle: angle as f32, is_given_up: self.is_given_up }
    }

    /// `target` is the vector to it in model space, with its weight. It gives `None` once it has faded out.
    pub fn advance(
        &mut self,
        manner: &Manner,
        target: Option<(Vector, f64)>,
        (axes, placement): (&[Vector; 3], &Placement),
        dt: f64,
    ) -> Option<Line> {
        let (range, dt) = (Angles::from(manner.range), dt * self.speed);
        let in_range = |angles: Angles| angles.sup(&-range).inf(&range);
        // Straight up or down has no yaw, so it fades out there.
        let faded = |way: Vector| {
            let angles = angles_of(way, axes);
            let level = ComplexField::cos(angles.y) / ComplexField::cos(range.y);
            Angles::new(angles.x * level.smooth_step(), angles.y)
        };
        let (toward, behind) = (|way| in_range(faded(way)), BEHIND[usize::from(self.is_given_up)]);
        self.is_given_up = target.is_some_and(|(way, _)| faded(way).x.abs() > behind);
        let target = target.filter(|_| !self.is_given_up);
        let (mut offset, mut velocity) = (self.offset.value(), self.offset.velocity());
        let last = self.world_direction.take();
        if let Some((way, weight)) = target {
            let wanted = toward(way);
            let last = last.map(|it| toward(placement.direction_to_model::<f64>(it).into()));
            let followed = match last.filter(|_| dt > 0.0) {
                Some(last) => {
                    let rate = ((wanted - last) / dt).cap_magnitude(PURSUIT[0]);
                    self.pursuit =
                        rate.lerp(&self.pursuit, ComplexField::exp(-dt / LEARNING_SECONDS));
                    let sway = Some(last - self.wanted).filter(|it| it.norm() < PURSUIT[1] * dt);
                    sway.unwrap_or_default() + self.pursuit * dt
                }
                None => {
                    self.pursuit = Angles::zeros();
                    Angles::zeros()
                }
            };
            offset += self.wanted + followed - wanted;
            if self.is_off() {
                (offset, velocity) = Default::default();
            }
            // The distance sets where the line converges, so it eases too.
            let kept =
                if self.is_off() { 0.0 } else { ComplexField::exp(-dt / manner.smooth_seconds) };
            self.distance =
                1.0 / (kept / self.distance.at_least(f64::TINY) + (1.0 - kept) / way.length());
            let most = if self.is_off() { 1.0 } else { dt / manner.fade_seconds };
            (self.wanted, self.weight) =
                (wanted, weight.within(self.weight - most, self.weight + most));
            self.world_direction = Some(placement.direction_to_world::<f64>(way).into());
        }
        self.offset = Spring::new(offset, Response::smooth_time(manner.smooth_seconds))
            .with_top_speed(manner.top_speed);
        self.offset.set_velocity(velocity);
        self.offset.jump_goal(Angles::zeros());
        let angles = in_range(self.wanted + self.offset.update(Angles::zeros(), dt));
        let weight = self.fade.advance(target.is_some(), dt, manner.fade_seconds) * self.weight;
        (!self.is_off()).then_some(Line { angles, distance: self.distance, weight })
    }
}
