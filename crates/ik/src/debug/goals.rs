//! Goals, poles and reach.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use super::{
    Drawing, Kind,
    drawing::{across, side_of},
};
use crate::{Reach, Real};

const CIRCLE_PARTS: usize = 72;

impl<T: Real> Drawing<T> {
    /// Draws a goal's marker and, unless it was reached, the line to it from the tip.
    pub fn goal(&mut self, tip: impl Into<Point3<T>>, goal: impl Into<Point3<T>>, reached: bool) {
        let goal = goal.into();
        self.painter.diamond(if reached { Kind::Goal } else { Kind::Miss }, goal, self.size);
        if !reached {
            self.painter.star(Kind::Miss, goal, self.size * T::of(0.75));
            self.painter.dashes(Kind::Miss, tip.into(), goal, self.size * T::of(0.5));
        }
    }

    /// Draws the three axes of an orientation, such as a goal's.
    pub fn axes(&mut self, at: impl Into<Point3<T>>, rotation: impl Into<UnitQuaternion<T>>) {
        let (at, rotation) = (at.into(), rotation.into());
        let axes = [(Kind::AxisX, 3.4), (Kind::AxisY, 2.8), (Kind::AxisZ, 2.2)];
        for (axis, (kind, length)) in axes.into_iter().enumerate() {
            let arm = rotation * Vector3::ith(axis, self.size * T::of(length));
            self.painter.line(kind, at, at + arm);
        }
    }

    /// Draws a pole, and the triangle that the chain bends in. Where that is a sliver, the pole is
    /// [weak](crate::Report::pole_is_weak).
    pub fn pole(
        &mut self,
        root: impl Into<Point3<T>>,
        goal: impl Into<Point3<T>>,
        pole: impl Into<Point3<T>>,
    ) {
        let (root, goal, pole) = (root.into(), goal.into(), pole.into());
        self.painter.diamond(Kind::Pole, pole, self.size * T::of(0.6));
        for (from, to) in [(root, pole), (pole, goal), (goal, root)] {
            self.painter.dashes(Kind::Pole, from, to, self.size * T::of(0.35));
        }
    }

    /// Draws the two spheres about a chain's root that its tip stays between. Each is its outline from `eye`, and a
    /// ring about Y. An infinite reach has neither.
    pub fn reach(
        &mut self,
        root: impl Into<Point3<T>>,
        reach: &Reach<T>,
        eye: impl Into<Point3<T>>,
    ) {
        let (root, eye) = (root.into(), eye.into());
        for (kind, radius) in [(Kind::Reach, reach.farthest()), (Kind::BlindZone, reach.nearest())]
        {
            // From inside there is no outline, and the root of a negative number is not drawn.
            let sine = radius / (eye - root).norm();
            let centre = root + (eye - root) * sine * sine;
            self.circle(kind, centre, eye - root, radius * (T::one() - sine * sine).sqrt());
            self.circle(kind, root, Vector3::y(), radius);
        }
    }

    fn circle(&mut self, kind: Kind, centre: Point3<T>, normal: Vector3<T>, radius: T) {
        if radius == T::zero() {
            return;
        }
        let normal = normal.normalize();
        let first = across(side_of(normal), normal).normalize() * radius;
        let at = |part: usize| {
            let (sin, cos) = (T::two_pi() * T::of(part as f64 / CIRCLE_PARTS as f64)).sin_cos();
            centre + first * cos + normal.cross(&first) * sin
        };
        for part in (0..CIRCLE_PARTS).filter(|part| kind == Kind::Reach || part % 4 < 2) {
            self.painter.line(kind, at(part), at(part + 1));
        }
    }
}
