//! Collisions: the places where a body is near an obstacle or itself, and the springs that keep them apart.

use alloc::{vec, vec::Vec};

use super::{
    Vector,
    goal::Tasks,
    obstacle::{Shape, nearest_shares},
    priority::Priority,
    ragdoll::{Attachment, Pair, Ragdoll},
    surface::{Place, Surface},
    work_space::WorkSpace,
};
use crate::{
    math::Lane,
    solver::{
        chain::Chain,
        linkage::{Linkage, Springs},
    },
};

/// Parts that are farther apart than this share of a limb are ignored in a step.
pub(super) const NEAR: f64 = 0.12;
/// A step heeds this many collisions, which are the nearest.
const MOST_COLLISIONS: usize = 128;
/// A part starts to push back this share of a limb before it touches, so that it comes to rest without a jolt.
const CUSHION: f64 = 0.05;
/// The force with which it pushes back when it does touch.
const CUSHION_FORCE: f64 = 3.0;
/// A body meets the edges of rock at speed, so there only this share of a part's radius is rigid, and the rest is cushion.
const CORE: f64 = 0.4;
/// That cushion has this force when it is flat. At the skin, it outweighs a tip that reaches.
const ROCK_FORCE: f64 = 30.0;
/// The stiffness of one part of the body against another. If it were rigid, two limbs that touch near
/// their holds would be levered far apart in one frame.
const SELF_STIFFNESS: f64 = 1500.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Collision {
    pub link: usize,
    pub point: Vector,
    /// The unit direction that leads out of the collision.
    pub normal: Vector,
    pub gap: f64,
    cushion: Cushion,
    /// The link that it is near, unless that is an obstacle.
    pub other: Option<usize>,
    /// While the collision is active, this is how far along the normal each of the two links must move.
    shifts: Option<[f64; 2]>,
    pub force: f64,
}

/// What a part pushes back with before it touches.
#[derive(Clone, Copy, Debug, Default)]
struct Cushion {
    thickness: f64,
    /// Its force goes with the fourth power of how far it is pressed, and not with the square, so it sets in more gently.
    is_progressive: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Collisions {
    all: Vec<Collision>,
    count: usize,
}

impl Collision {
    fn stiffness(&self) -> f64 {
        match self.other {
            Some(_) => SELF_STIFFNESS
                .at_most(4.0 * Priority::Reach.most_force() / (-self.gap).at_least(1e-6)),
            None => Priority::Collision.stiffness(-self.gap),
        }
    }
}

impl Collisions {
    pub fn new() -> Self {
        Self { all: vec![Collision::default(); MOST_COLLISIONS], count: 0 }
    }

    pub fn near(&self) -> &[Collision] {
        &self.all[..self.count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// When there are too many, the nearest are kept.
    #[inline]
    fn add(
        &mut self,
        link: usize,
        point: Vector,
        normal: Vector,
        (gap, cushion): (f64, Cushion),
        other: Option<usize>,
    ) {
        if gap >= NEAR.max(cushion.thickness) {
            return;
        }

        let collision =
            Collision { link, point, normal, gap, cushion, other, shifts: None, force: 0.0 };
        if let Some(slot) = self.all.get_mut(self.count) {
            (*slot, self.count) = (collision, self.count + 1);
        } else if let Some(slot) =
            self.all.iter_mut().max_by(|a, b| a.gap.total_cmp(&b.gap)).filter(|it| it.gap > gap)
        {
            *slot = collision;
        }
    }

    pub fn find(
        &mut self,
        ragdoll: &Ragdoll,
        chain: &Chain<f64>,
        work: &WorkSpace,
        tasks: &Tasks,
        is_thorough: bool,
    ) {
        self.count = 0;
        let pairs = if is_thorough { &ragdoll.pairs[..] } else { &[] };
        let attachments = if is_thorough { &ragdoll.attachments[..] } else { &[] };
        pairs.iter().for_each(|pair| self.between(pair, work));
        let attachments = || {
            attachments.iter().zip(&work.attachments).map(|(&Attachment { link, .. }, &offset)| {
                (link, work.at[link] + chain.current[link].chain_rotation.rotate(offset))
            })
        };
        for obstacle in tasks.obstacles() {
            match obstacle.0 {
                Shape::HalfSpace { point, normal } => {
                    let level = work.point(point).dot(normal);
                    for (link, (&at, it)) in work.at.iter().zip(&ragdoll.segments).enumerate() {
                        let gap = at.dot(normal) - level - it.radius;
                        self.add(link, at, normal, (gap, cushion(it.radius)), None);
                    }
                    for (link, at) in attachments() {
                        let gap = at.dot(normal) - level;
                        self.add(link, at, normal, (gap, padding(tasks, at - work.at[link])), None);
                    }
                }
                Shape::Capsule { ends, radius } => {
                    let capsule = (ends.map(|end| work.point(end)), radius / chain.unit);
                    for bone in &ragdoll.bones {
                        let radius =
                            |link: usize| ragdoll.segments[link].radius.at_most(bone.radius);
                        let ends = bone.ends.map(|link| work.at[link]);
                        self.around(capsule, bone.link, ends, bone.ends.map(radius));
                    }
                    attachments()
                        .for_each(|(link, at)| self.around(capsule, link, [at; 2], [0.0; 2]));
                }
            }
        }
    }

    /// Adds the collisions of the ragdoll's spheres, each with its own surface.
    pub fn find_surfaces(
        &mut self,
        ragdoll: &Ragdoll,
        chain: &Chain<f64>,
        work: &WorkSpace,
        tasks: &Tasks,
        surfaces: &[Surface],
    ) {
        for (sphere, surface) in ragdoll.spheres.iter().zip(surfaces) {
            for plane in surface.planes.iter().flatten() {
                let (link, at) = (sphere.link, sphere.centre(chain, work));
                let gap = (at - work.point(plane.point)).dot(plane.normal) - CORE * sphere.radius;
                let cushion = match sphere.place {
                    Place::Attachment(_) => padding(tasks, at - work.at[link]),
                    Place::Between(..) | Place::Skull(_) => {
                        let outside = (2.5 * sphere.radius).within(2.0 * tasks.padding, NEAR);
                        Cushion {
                            thickness: (1.0 - CORE) * sphere.radius + outside,
                            is_progressive: true,
                        }
                    }
                };
                self.add(link, at, plane.normal, (gap, cushion), None);
            }
        }
    }

    /// Adds the collision of a capsule with a bone, which tapers from one radius to the other.
    fn around(
        &mut self,
        (ends, radius): ([Vector; 2], f64),
        link: usize,
        bone: [Vector; 2],
        radii: [f64; 2],
    ) {
        let [s, t] = nearest_shares(bone, ends);
        let (point, own) = (bone[0].lerp(bone[1], s), radii[0] + (radii[1] - radii[0]) * s);
        let away = point - ends[0].lerp(ends[1], t);
        let gap = away.length() - radius - own;
        self.add(link, point, way_out(away, bone), (gap, cushion(own)), None);
    }

    #[inline]
    fn between(&mut self, &Pair { bones, clearance }: &Pair, work: &WorkSpace) {
        let [ours, theirs] = bones.map(|bone| bone.ends.map(|link| work.at[link]));
        // This is a quick bound on their distance, from their middles and their lengths. Most pairs end here.
        let apart = (ours[0] + ours[1]) - (theirs[0] + theirs[1]);
        let along = (ours[1] - ours[0]).dot(apart).abs() + (theirs[1] - theirs[0]).dot(apart).abs();
        let (squared, room) = (apart.length_squared(), 2.0 * (clearance + NEAR));
        if squared > along && (squared - along) * (squared - along) > room * room * squared {
            return;
        }
        let [s, t] = nearest_shares(ours, theirs);
        let point = ours[0].lerp(ours[1], s);
        let away = point - theirs[0].lerp(theirs[1], t);
        // A wrist or an ankle is slimmer than the rest.
        let slimming =
            bones[0].radius * s * s + if bones[1].is_lower { bones[1].radius * t * t } else { 0.0 };
        let clearance = (clearance - 0.5 * slimming).at_least(0.0);
        let sizes = (away.length() - clearance, cushion(0.5 * clearance));
        self.add(bones[0].link, point, way_out(away, ours), sizes, Some(bones[1].link));
    }

    /// How deep the body is in an obstacle.
    pub fn depth(&self) -> f64 {
        let with_obstacles = self.near().iter().filter(|it| it.other.is_none());
        with_obstacles.fold(0.0, |depth, collision| depth.at_least(-collision.gap))
    }

    /// The share by which the flattest cushion against rock is pressed. That of a hand or a foot does not count.
    pub fn squeeze(&self) -> f64 {
        let thick = self
            .near()
            .iter()
            .filter(|it| it.cushion.is_progressive && it.cushion.thickness > 0.7 * NEAR);
        thick.fold(0.0, |most, it| most.at_least(1.0 - it.gap / it.cushion.thickness))
    }

    pub fn cushion(&self, springs: &mut [Springs], share: f64) {
        let is_pressed =
            |it: &&Collision| it.gap < it.cushion.thickness && it.cushion.thickness > 1e-6;
        for collision in self.near().iter().filter(is_pressed) {
            let Cushion { thickness, is_progressive } = collision.cushion;
            let pressed = (1.0 - collision.gap / thickness).at_most(1.0);
            let (power, slope) = match is_progressive {
                true => (4.0, ROCK_FORCE * pressed * pressed * pressed),
                false => (2.0, CUSHION_FORCE * pressed),
            };
            let (stiffness, force) = (power * slope / thickness, slope * pressed * share);
            springs[collision.link].add_along(collision.point, collision.normal, stiffness, force);
            if let Some(other) = collision.other {
                springs[other].add_along(collision.point, collision.normal, stiffness, -force);
            }
        }
    }

    /// Adds a spring for each active collision.
    pub fn enforce(&self, springs: &mut [Springs]) {
        for collision @ &Collision { link, point, normal, other, .. } in self.near() {
            let Some([ours, theirs]) = collision.shifts else { continue };
            let stiffness = collision.stiffness();
            springs[link].add_along(point, normal, stiffness, stiffness * ours);
            if let Some(other) = other {
                springs[other].add_along(point, normal, stiffness, stiffness * theirs);
            }
        }
    }

    /// Activates the collisions that a step would pass through. With `may_release`, it also drops those that hold the
    /// step back. Says whether they were right as they were.
    ///
    /// A spring is on one link only, so two links that would meet each give way by half.
    pub fn review(&mut self, linkage: &Linkage, may_release: bool) -> bool {
        let mut is_settled = true;
        for collision in &mut self.all[..self.count] {
            let shift = |link| linkage.translation_of(link, collision.point).dot(collision.normal);
            let (ours, theirs) = (shift(collision.link), collision.other.map_or(0.0, shift));
            let depth = theirs - ours - collision.gap;
            if let Some([wanted, _]) = collision.shifts {
                collision.force = collision.stiffness() * (wanted - ours);
                if collision.force < 0.0 && may_release && collision.other.is_none() {
                    (collision.shifts, collision.force, is_settled) = (None, 0.0, false);
                }
            } else if depth > 1e-6 {
                let share = if collision.other.is_some() { 0.5 * depth } else { depth };
                (collision.shifts, is_settled) = (Some([ours + share, theirs - share]), false);
            }
        }
        is_settled
    }
}

/// The cushion of a point that is at an `offset` from its joint. A far one moves fast, so it gets more.
fn padding(tasks: &Tasks, offset: Vector) -> Cushion {
    Cushion {
        thickness: tasks.padding * (1.0 + 4.0 * offset.length()).at_most(4.0),
        is_progressive: false,
    }
}

fn cushion(radius: f64) -> Cushion {
    Cushion { thickness: CUSHION.at_most(0.6 * radius), is_progressive: false }
}

/// A bone that runs through the very middle of something leaves it sideways.
#[inline]
fn way_out(away: Vector, bone: [Vector; 2]) -> Vector {
    match away.length_squared() > 1e-18 {
        true => away.unit(),
        false => (bone[1] - bone[0] + Vector::one() * 1e-6).perpendicular().unit(),
    }
}
