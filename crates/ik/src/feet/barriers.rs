//! The walls and drops near a character, as upright planes that its feet stay inside of.
//!
//! As the body moves, it looks all round itself, one direction at a time. A level probe goes outward above step height,
//! and another comes inward just under the floor. Any steep face that they meet is a candidate. More probes then
//! check that the face is beside the body, and is no mere stair. They check it again for as long as it is kept.

use super::{
    PlanterSettings,
    geometry::{FORWARD, Plane, UP, Vector, Yaw, level, ramp},
    probes::{Probes, Ray},
    space::Drift,
};
use crate::math::Lane;

const MOST_BARRIERS: usize = 3;
const DIRECTIONS: usize = 5;
/// The most probes that the barriers add to a frame.
pub(super) const MOST_PROBES: usize = 2 + 3 * MOST_BARRIERS;
const _: () = assert!(
    2 * DIRECTIONS <= MOST_PROBES,
    "the first frame looks all round, and has nothing to check"
);
/// The body looks in one more direction each time that it has gone this far.
const LOOK_EVERY: f32 = 0.09;
/// It checks its barriers each time that it has looked so many times.
const CHECK_EVERY: u8 = 3;
/// A body that stands still looks as often as one that moves at this speed, since a door may close beside it.
const IDLE_SPEED: f32 = 0.3;
/// The probe for a drop runs this far under the floor.
const UNDER_FLOOR: f32 = 0.12;
/// The ground is probed this far on each side of a face.
const BESIDE: f32 = 0.04;
/// A gap that is narrower than this is stepped over, and is no drop.
const WIDEST_GAP: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Barrier {
    at: Vector,
    /// This is level, and points to the body's side.
    pub normal: Vector,
    /// If not, it is a drop, which a foot may swing over.
    pub is_wall: bool,
    is_checked: bool,
    /// How near the body should come to it.
    radius: f32,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Barriers {
    all: [Option<Barrier>; MOST_BARRIERS],
    /// The way that the body last looked, which is zero before its first look.
    direction: Vector,
    /// How far it has gone since then.
    gone: f32,
    looks: u8,
}

/// Where a frame's probes for barriers are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BarrierProbes {
    looks: [usize; 2],
    checks: [Option<usize>; MOST_BARRIERS],
}

impl Barrier {
    /// How far a point is on the body's side of it.
    #[inline]
    pub fn distance(&self, point: Vector) -> f32 {
        (point - self.at).dot(self.normal)
    }

    /// Whether three probes show it to be what it was taken for. They are beside it on the body's side and beyond it,
    /// and then level at a wall, or beyond any gap at a drop.
    fn is_confirmed(&self, [near, beyond, third]: &[Ray; 3], step_height: f32) -> bool {
        let Some(near) = near.hit else { return false };
        let rise = |ray: &Ray| {
            let top = ray.hit.filter(|it| it.is_walkable)?.plane.at;
            Some(top.y - near.plane.height(top))
        };
        if !self.is_wall {
            // Past any gap the ground must be far below, whatever it is made of and however the edge is tilted.
            let is_far_below =
                |at: Vector| at.y < near.plane.height(at).min(near.plane.at.y) - step_height;
            return rise(beyond).is_none_or(|it| it < -step_height)
                && third.hit.is_none_or(|it| is_far_below(it.plane.at));
        }
        // A probe that starts inside a tall wall may pass through it, and find the floor.
        let is_stair = rise(beyond).is_some_and(|it| (0.02..=step_height).contains(&it));
        let face = third.hit.filter(|it| !it.is_walkable && third.normal.dot(self.normal) > 0.5);
        face.is_some() && !is_stair
    }
}

impl Barriers {
    /// It is this share of the way to its second look, so that a crowd does not look all at once.
    pub(super) fn new(share: f32) -> Self {
        Self { gone: share * LOOK_EVERY, ..Self::default() }
    }

    #[inline]
    pub(super) fn each(&self) -> impl Iterator<Item = &Barrier> {
        self.all.iter().flatten().filter(|it| it.is_checked)
    }

    #[inline]
    pub(super) fn carry(&mut self, drift: &Drift) {
        self.direction = drift.way(self.direction);
        for barrier in self.all.iter_mut().flatten() {
            (barrier.at, barrier.normal) =
                (drift.point(barrier.at), level(drift.way(barrier.normal)).unit());
        }
    }

    /// Forgets any drop that the body is known to be going over, on its way to this `place`.
    pub(super) fn forget_drops_before(&mut self, place: Vector) {
        for slot in &mut self.all {
            slot.take_if(|it| !it.is_wall && it.distance(place) < -0.1);
        }
    }

    /// Where a body that heads from one place for another is expected to be.
    #[inline]
    pub(super) fn stopped(&self, from: Vector, to: Vector) -> Vector {
        self.each().fold(to, |to, it| {
            to + it.normal * (it.radius.min(it.distance(from)) - it.distance(to)).at_least(0.0)
        })
    }

    /// How far a body at this place should move, to be clear of them.
    #[inline]
    pub(super) fn push(&self, body: Vector) -> Vector {
        const SOFTNESS: f32 = 0.1;
        self.each().fold(Vector::zero(), |push, it| {
            push + it.normal * ramp(it.radius + 0.5 * SOFTNESS - it.distance(body + push), SOFTNESS)
        })
    }

    /// Adds this frame's probes. `floor` is the ground under the body, and `range` is how far to look.
    pub(super) fn probe(
        &mut self,
        (floor, range): (Plane, f32),
        (speed, dt): (f32, f32),
        settings: &PlanterSettings,
        probes: &mut Probes,
    ) -> BarrierProbes {
        let (body, step) = (floor.at, settings.step_height);
        self.gone += speed.at_least(IDLE_SPEED) * dt;
        let mut count = usize::from(self.gone > LOOK_EVERY + 0.02 * speed);
        if count > 0 {
            self.gone = 0.0;
        }
        if self.direction == Vector::zero() {
            (self.direction, count) = (FORWARD, DIRECTIONS);
        }
        let first = probes.count();
        for _ in 0..count {
            // This angle is about 137°, so that any few looks in a row are spread all round.
            self.direction = level(Yaw::new(2.73).rotate(self.direction)).unit();
            let way = self.direction * range;
            probes.add(body + UP * (step + 0.02), way);
            probes.add(body + way - UP * UNDER_FLOOR, way * -1.2);
            self.looks = (self.looks % CHECK_EVERY + 1) % CHECK_EVERY;
        }
        let looks = [first, probes.count()];
        let is_due = count > 0 && self.looks == 0;
        let checks = self.all.each_mut().map(|slot| {
            slot.take_if(|it| !(-0.25..range).contains(&it.distance(body)));
            let barrier = slot.filter(|it| is_due || !it.is_checked)?;
            let (normal, distance) = (barrier.normal, barrier.distance(body));
            let (nearest, reach) =
                (body - normal * distance, [step + 0.3, step + 0.3 + distance.abs()]);
            let first = probes.add_down(nearest + normal * BESIDE, reach);
            probes.add_down(nearest - normal * BESIDE, [reach[0] + step, reach[1] + step]);
            match barrier.is_wall {
                true => probes.add(body + UP * (step + 0.02), normal * -(distance + 0.15)),
                false => probes.add_down(nearest - normal * WIDEST_GAP, reach),
            };
            Some(first)
        });
        BarrierProbes { looks, checks }
    }

    /// Takes the answers. `radius` says how near the body should come to a barrier.
    pub(super) fn read(
        &mut self,
        (asked, probes): (&BarrierProbes, &Probes),
        (body, step_height): (Vector, f32),
        radius: impl Fn(&Barrier) -> f32,
    ) {
        for (slot, check) in self.all.iter_mut().zip(asked.checks) {
            if let Some(rays) = check.and_then(|first| probes.get(first..first + 3).first_chunk()) {
                let confirmed = slot.filter(|it| it.is_confirmed(rays, step_height));
                *slot = confirmed.map(|it| match rays[2].hit.map(|face| face.plane.at) {
                    // A new wall that was seen from far off may not be where it seemed, and then a stair would pass for it.
                    Some(at) if it.is_wall && !it.is_checked && it.distance(at).abs() > BESIDE => {
                        Barrier { at, normal: level(rays[2].normal).unit(), ..it }
                    }
                    _ => Barrier { is_checked: true, ..it },
                });
            }
        }
        for (index, ray) in probes.get(asked.looks[0]..asked.looks[1]).iter().enumerate() {
            let Some(face) = ray.hit.filter(|it| !it.is_walkable) else { continue };
            let is_wall = index % 2 == 0;
            let normal = level(ray.normal).unit() * if is_wall { 1.0 } else { -1.0 };
            let new =
                Barrier { at: face.plane.at, normal, is_wall, is_checked: false, radius: 0.0 };
            let is_same =
                |it: &Barrier| it.normal.dot(normal) > 0.99 && it.distance(new.at).abs() < 0.05;
            if !self.all.iter().flatten().any(is_same)
                && let Some(slot) = self.all.iter_mut().find(|slot| slot.is_none())
            {
                *slot = Some(new);
            }
        }
        self.all.iter_mut().flatten().for_each(|it| it.radius = radius(it));
        // In a passage that is too narrow for both radii, the body keeps to the middle.
        let wanted = *self;
        for own in self.all.iter_mut().flatten() {
            let radius = own.radius;
            for other in wanted.each().filter(|it| it.normal.dot(own.normal) < -0.9) {
                let width = own.distance(body) + other.distance(body);
                own.radius = own.radius.min(width * radius / (radius + other.radius));
            }
        }
    }
}
