//! Moves a character over any surface, with its up following that.
//!
//! Feelers curl down round the body, each along a half circle, so they find a wall ahead and the far side of an edge
//! alike. Where they touch moves on smoothly as the body does, and the body lies in the plane of those points.
//!
//! ```text
//!        .--.  .--.   |
//!       /   body   `--x    a feeler that meets a wall
//!   ---x--------------+
//! ```

use nalgebra::{ComplexField, Vector3};

use super::{Planter, space::is_finite};
use crate::{
    Placement, Real,
    ground::{Ground, Hit, Probe},
    math::{Lane, Quat, Vec3},
};

type Vector = Vec3<f64>;

const FEELERS: usize = 6;
/// A feeler is cast as straight pieces, between these angles from straight up.
const CURL: [f64; 4] = [0.15, 1.2, 2.1, 3.1];
/// Its radius is this many times the distance from the body to its farthest foot.
const REACH: f64 = 1.3;
/// In a hollow the body rises by this share of the way to their plane.
const BRIDGING: f64 = 0.35;
/// It rolls round a rim as a wheel would whose radius is this share of theirs.
const ROLLING: f64 = 0.1;
/// The body takes up a change in the surface over this share of that radius of travel, or else over so many seconds.
const SMOOTHING: [f64; 2] = [0.12, 0.3];

/// Takes a many-legged body from a floor up walls and onto ceilings, round inner and outer edges.
///
/// It stands in for a game's own character controller, and gives the placement for a walk that
/// [clings](super::Motion::clinging). Copy it to roll back.
#[derive(Clone, Copy, Debug)]
pub struct Cling {
    placement: Placement,
    /// These are in model space: the body's up and forward, and the point of its floor that is under its hips.
    up: Vector,
    forward: Vector,
    base: Vector,
    /// The feelers' radius, in model units.
    radius: f64,
    /// What it stands on, and where that was.
    platform: Option<(u64, Placement)>,
    /// The point of the world that was last under it.
    contact: Option<Vector>,
    is_attached: bool,
}

impl Cling {
    /// A body that starts at this `placement`, which should have it near a surface. Its scale should be even.
    pub fn new<T: Real>(planter: &Planter<T>, placement: Placement) -> Self {
        let legs = &planter.legs;
        let [_, up, forward] = Vector::axes().map(|it| legs.upright.rotation.unrotate(it));
        Self {
            placement,
            base: legs.upright.to_model(legs.layout.middle) + up * planter.floor(),
            radius: REACH * f64::from(legs.layout.span).at_least(0.5) * legs.upright.leg,
            platform: None,
            contact: None,
            is_attached: true,
            up,
            forward,
        }
    }

    /// Where it is.
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// Puts it somewhere else, as after a fall or a teleport.
    pub fn set_placement(&mut self, placement: Placement) {
        (self.placement, self.platform, self.contact) = (placement, None, None);
    }

    /// Whether its last move found a surface. If not, it has gone on as through the air, and a game may let it fall.
    pub fn is_attached(&self) -> bool {
        self.is_attached
    }

    /// Goes on for `dt` seconds, at a `velocity` in model space, and turning left at `yaw_rate` radians a second. It
    /// stays where it is if one of those is not finite.
    pub fn advance(
        &mut self,
        velocity: impl Into<Vector3<f64>>,
        yaw_rate: f64,
        dt: f64,
        mut ground: impl Ground,
    ) -> Placement {
        let dt = dt.at_least(0.0);
        let step = Vector::from(velocity.into()).across(self.up) * dt;
        self.ride(&mut ground);
        if !(step.length_squared() + yaw_rate * dt).is_finite() {
            return self.placement;
        }
        // A long step is taken in pieces, so that no surface is stepped through.
        let pieces = ComplexField::ceil(step.length() / (0.15 * self.radius)).within(1.0, 16.0);
        for _ in 0..pieces as usize {
            let (sin, cos) = ComplexField::sin_cos(0.5 * yaw_rate * dt / pieces);
            let moved = self.in_world(step * (1.0 / pieces));
            self.turn(Quat { v: self.placement.rotation.rotate(self.up) * sin, w: cos });
            self.placement.origin += moved;
            let lag = (step.length() / (SMOOTHING[0] * self.radius) + dt / SMOOTHING[1]) / pieces;
            self.settle(1.0 - ComplexField::exp(-lag), &mut ground);
        }
        self.placement
    }

    fn in_world(&self, way: Vector) -> Vector {
        self.placement.direction_to_world::<f64>(way).into()
    }

    /// Turns about its base.
    fn turn(&mut self, rotation: Quat<f64>) {
        let base = self.in_world(self.base);
        self.placement.rotation = (rotation * self.placement.rotation).unit();
        self.placement.origin += base - self.in_world(self.base);
    }

    fn ride(&mut self, ground: &mut impl Ground) {
        let Some((id, was)) = &mut self.platform else { return };
        let Some(now) = ground.platform(*id).filter(is_finite) else { return };
        let was = core::mem::replace(was, now);
        let rotation = now.rotation * was.rotation.inverse();
        self.placement.origin = now.origin + rotation.rotate(self.placement.origin - was.origin);
        self.placement.rotation = rotation * self.placement.rotation;
        self.contact = self.contact.map(|it| now.origin + rotation.rotate(it - was.origin));
    }

    /// Goes a `share` of the way to lying on the surface.
    fn settle(&mut self, share: f64, ground: &mut impl Ground) {
        let [up, forward] = [self.up, self.forward].map(|it| self.in_world(it * self.radius));
        let (base, left) =
            (self.placement.origin + self.in_world(self.base), up.unit().cross(forward));
        let mut cast = |from: Vector, to: Vector| {
            let probe = Probe::new(base + from, to - from);
            ground.probe(&probe).filter(|hit| {
                (hit.point() - probe.origin()).cross(&probe.direction()).norm() < 0.1 * up.length()
                    && probe.spans(hit.point())
            })
        };
        let from_base = |hit: Hit| Vector::from(hit.point()) - base;
        let ways: [Vector; FEELERS] = core::array::from_fn(|index| {
            let (sin, cos) =
                ComplexField::sin_cos(core::f64::consts::TAU * index as f64 / FEELERS as f64);
            forward * cos + left * sin
        });
        let touched = ways.map(|way| {
            let curl = CURL.map(ComplexField::sin_cos).map(|(out, above)| way * out + up * above);
            curl.windows(2).find_map(|it| cast(it[0], it[1])).map(from_base)
        });
        let under = cast(up * 0.6, -up);
        self.is_attached = under.is_some() || touched.iter().any(Option::is_some);
        self.contact = under.map(|it| it.point().into()).or(self.contact);
        let is_spanning =
            (0..FEELERS / 2).any(|it| touched[it].and(touched[it + FEELERS / 2]).is_some());
        let rim = self.contact.map(|it| it - base).filter(|it| it.length() < 0.5 * up.length());
        let is_there = |&rim: &Vector| cast(up * 0.6, rim * 1.2 - up * 0.12).is_some();
        let rim = rim.filter(|_| under.is_none() && !is_spanning).filter(is_there);
        self.platform = under
            .and_then(|it| it.platform())
            .and_then(|id| Some((id, ground.platform(id).filter(is_finite)?)));

        if let Some(rim) = rim {
            // Past the rim of a thin plate there is nothing to feel, so the body rolls round where it last stood.
            self.is_attached = true;
            self.placement.origin += up.unit() * (rim.dot(up.unit()) * share);
            return self.turn(Quat::between(up, up * ROLLING - rim).fraction(share));
        }
        // A feeler that finds nothing, as beside a pole, goes by what is under the body.
        let beside = |way: Vector| {
            under.map_or(-up, |it| from_base(it) + way.across(Vector::from(it.normal()).unit()))
        };
        let points: [Vector; FEELERS] =
            core::array::from_fn(|it| touched[it].unwrap_or_else(|| beside(ways[it])));
        // This is Newell's normal of their polygon.
        let normal = (0..FEELERS)
            .fold(Vector::zero(), |sum, it| sum + points[it].cross(points[(it + 1) % FEELERS]));
        let middle = points.iter().map(|it| it.dot(up.unit())).sum::<f64>() / FEELERS as f64;
        // In a hollow the body bridges it, and on an edge it stays out of that.
        let height = under.map_or(middle, |it| from_base(it).dot(up.unit()).max(BRIDGING * middle));
        if self.is_attached {
            self.placement.origin += up.unit() * (height * share);
            self.turn(Quat::between(up, normal + up * (0.05 * up.length())).fraction(share));
        }
    }
}
