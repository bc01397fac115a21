//! Aims a weapon by turning the back.

use nalgebra::ComplexField;

use super::{
    Muzzle, SightReport, Target,
    frame::Frame,
    section::Ray,
    sight::{Angles, Manner, Sight, angles_of},
    trunk::{Trunk, point_for},
};
use crate::{
    LocalPose, Real,
    math::{Lane, Quat},
};

const WEAPON: Manner =
    Manner { range: [1.3, 0.95], smooth_seconds: 0.1, top_speed: 4.0, fade_seconds: 0.5 };

/// The back makes up for a barrel that turns on the chest at up to so many radians a second. A faster one has been
/// swapped or put away.
const BARREL_SPEED: f64 = 4.0;

/// What one character's weapon is asked for, and remembers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weapon {
    pub target: Option<Target>,
    pub muzzle: Option<Muzzle>,
    pub sight: Sight,
    /// The line that the back is aiming, in the chest's frame. It starts where it is nearest to the chest.
    barrel: Option<Ray>,
    /// The weight that it had in the last frame.
    pub weight: f64,
}

impl Weapon {
    pub fn new() -> Self {
        Self { target: None, muzzle: None, sight: Sight::new(), barrel: None, weight: 0.0 }
    }

    /// The line of fire as the pose is now, if the muzzle can be used.
    fn ray<T: Real>(&self, frame: &Frame<T, impl LocalPose<T> + ?Sized>) -> Option<Ray> {
        let muzzle = self.muzzle.filter(|it| frame.has_joint(it.joint))?;
        let placed = frame.placed(muzzle.joint);
        Ray::new(placed.point(muzzle.point), placed.direction(muzzle.direction))
    }

    /// Turns the back. It fades out unless it `is_on`.
    pub fn aim<T: Real, P: LocalPose<T> + ?Sized>(
        &mut self,
        trunk: &Trunk<T>,
        frame: &mut Frame<T, P>,
        is_on: bool,
    ) -> Option<()> {
        self.weight = 0.0;
        let (given, chest) = (self.target.filter(|_| is_on), trunk.chest?);
        self.barrel.take_if(|_| self.sight.is_off());
        if given.is_none() && self.barrel.is_none() {
            return None;
        }
        let (placed, axes) = (frame.placed(chest), frame.axes(&trunk.base));
        let real = self.ray(frame).filter(|_| is_on).and_then(|Ray { origin, direction }| {
            let from_chest = (origin - placed.position()).across(direction);
            Ray::new(placed.local_direction(from_chest), placed.local_direction(direction))
        });
        let barrel = match (self.barrel, real) {
            (Some(last), Some(real)) => {
                let turn = Quat::between(last.direction, real.direction);
                let share = (BARREL_SPEED * frame.dt / turn.angle().at_least(1e-9)).at_most(1.0);
                let direction = turn.fraction(share).rotate(last.direction).unit();
                Ray { origin: last.origin.lerp(real.origin, share), direction }
            }
            (last, real) => real.or(last)?,
        };
        self.barrel = Some(barrel);
        let ray_of = |frame: &mut Frame<T, P>| {
            let placed = frame.placed(chest);
            Ray::new(placed.point(barrel.origin), placed.direction(barrel.direction))
        };
        let ray = ray_of(frame)?;
        let target = real.and(given).and_then(|it| frame.resolve(&it));
        let way =
            target.filter(|it| it.point != ray.origin).map(|it| (it.point - ray.origin, it.weight));
        let mut line = self.sight.advance(&WEAPON, way, (&axes, &frame.placement), frame.dt)?;

        let (own, range) = (angles_of(ray.direction, &axes), Angles::from(WEAPON.range));
        line.angles = line.angles.sup(&(own - range)).inf(&(own + range));
        // A barrel that points straight back, up or down has no side to be turned from.
        line.weight *= (core::f64::consts::PI - own.x.abs()).smooth_step()
            * (ComplexField::cos(own.y) / 0.4).smooth_step();
        let root = frame.placed(trunk.roots[0]).position();
        let point = point_for(&line, [ray.origin, root], &ray, &axes);
        trunk.back.point(frame, &axes, ray_of, |origin| point - origin);
        self.weight = line.weight;
        Some(())
    }

    /// How far off it is in the finished pose.
    pub fn report<T: Real>(
        &self,
        frame: &Frame<T, impl LocalPose<T> + ?Sized>,
        chest: Option<usize>,
    ) -> Option<SightReport> {
        let (target, mut ray) = (frame.resolve(&self.target?)?, self.ray(frame)?);
        // A target may be nearer than the muzzle is.
        ray.origin +=
            ray.direction * (frame.placed(chest?).position() - ray.origin).dot(ray.direction);
        Some(self.sight.report(&ray, target.point))
    }
}
