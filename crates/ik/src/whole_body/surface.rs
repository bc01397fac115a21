//! Keeps a body out of a surface that is known only by queries for its nearest point.
//!
//! The body is covered with spheres. Each takes the surface near it for a plane through the nearest point, which is exact
//! on a face and errs on the safe side at an outer edge. In an inner corner it also follows the other face.

use alloc::vec::Vec;

use super::{
    Vector,
    collision::NEAR,
    ragdoll::{Part, Ragdoll},
    solver::BodySolver,
    work_space::WorkSpace,
};
use crate::{math::Lane, solver::chain::Chain};

/// A query looks this many limbs beyond its sphere.
const RANGE: f64 = 0.3;
/// A surface that has been out of a sphere's way is taken to come nearer by at most so many limbs a second.
const APPROACH: f64 = 1.0;
/// Two faces make a corner if the cosine between their normals is less than this.
const CORNER: f64 = 0.995;
/// They are the two sides of a slab if it is less than this, and each is behind the other.
const OPPOSITE: f64 = -0.7;
/// A head's joint is at the base of the skull, whose middle is so many limbs beyond it, with that radius.
const SKULL: [f64; 2] = [0.17, 0.11];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    /// The link that it moves with.
    pub link: usize,
    pub place: Place,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// This share of the way from one link to another.
    Between([usize; 2], f64),
    /// In the middle of the skull, which is in this direction in the joint's own frame.
    Skull(Vector),
    Attachment(usize),
}

/// A plane in chain space, whose normal is a unit vector out of the surface.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Plane {
    pub point: Vector,
    pub normal: Vector,
}

/// What is known of the surface near one sphere.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Surface {
    pub planes: [Option<Plane>; 2],
    /// Where the sphere was at its last query, and how many limbs it can go from there before it needs another.
    asked_at: Vector,
    room: f64,
}

/// Spheres at the joints, along the bones, in the skull, and at the ends of fingers, toes and the like. `crown` is the
/// direction from the head's joint to the top of the skull, in that joint's own frame.
pub(super) fn spheres(ragdoll: &Ragdoll, chain: &Chain<f64>, crown: Option<Vector>) -> Vec<Sphere> {
    let radius = |link: usize| ragdoll.segments[link].radius;
    let joints = (0..ragdoll.segments.len()).map(|link| Sphere {
        link,
        place: Place::Between([link; 2], 0.0),
        radius: radius(link),
    });
    let bones = ragdoll.bones.iter().flat_map(|bone| {
        let is_limb = matches!(ragdoll.segments[bone.link].part, Part::Upper | Part::Lower);
        let [from, to] = bone.ends.map(|link| radius(link).at_most(bone.radius));
        let shares: &[f64] = if is_limb { &[0.25, 0.5, 0.7, 0.87] } else { &[0.5] };
        shares.iter().map(move |&share| Sphere {
            link: bone.link,
            place: Place::Between(bone.ends, share),
            radius: from + (to - from) * share * share * share,
        })
    });
    // The bones from the trunk to the limbs, and those of the hands and the feet, are not among the ragdoll's.
    let is_slender = |&link: &usize| {
        let is_in_end = ragdoll.segments[chain.links[link].parent].part == Part::End;
        is_in_end
            || ragdoll.segments[link].part == Part::Girdle
            || ragdoll.limbs.iter().any(|it| it[0] == link)
    };
    let slender = (1..ragdoll.segments.len()).filter(is_slender).map(|link| {
        let parent = chain.links[link].parent;
        Sphere {
            link: parent,
            place: Place::Between([parent, link], 0.55),
            radius: radius(link).max(0.5 * radius(parent)),
        }
    });
    let skull = ragdoll.head.zip(crown).map(|((link, _), crown)| Sphere {
        link,
        place: Place::Skull(crown),
        radius: SKULL[1],
    });
    let is_last = |index: &usize| ragdoll.attachments.iter().all(|it| it.parent != Some(*index));
    let ends = (0..ragdoll.attachments.len()).filter(is_last).map(|index| Sphere {
        link: ragdoll.attachments[index].link,
        place: Place::Attachment(index),
        radius: 0.0,
    });
    joints.chain(bones).chain(slender).chain(skull).chain(ends).collect()
}

impl Sphere {
    /// Where it is, in work space.
    #[inline]
    pub(super) fn centre(&self, chain: &Chain<f64>, work: &WorkSpace) -> Vector {
        let offset = match self.place {
            Place::Between([from, to], share) => return work.at[from].lerp(work.at[to], share),
            Place::Skull(crown) => {
                chain.links[self.link].vector_from_joint(crown).unit() * SKULL[0]
            }
            Place::Attachment(index) => work.attachments[index],
        };
        work.at[self.link] + chain.current[self.link].chain_rotation.rotate(offset)
    }
}

impl BodySolver {
    /// Brings the planes up to date. `nearest` takes a point and a distance in model space, and gives the surface's nearest
    /// point and the unit direction that leads out of it.
    pub fn find_surfaces(
        &mut self,
        dt: f64,
        mut nearest: impl FnMut(Vector, f64) -> Option<Plane>,
    ) {
        self.work.follow(&self.chain);
        let (unit, chain) = (self.unit(), &self.chain);
        for (index, sphere) in self.ragdoll.spheres.iter().enumerate() {
            // The joints' spheres come first, in the order of their links.
            let (of_joint, surface) =
                (self.surfaces[sphere.link].planes[0], &mut self.surfaces[index]);
            let at =
                chain.current[0].chain_position + sphere.centre(chain, &self.work) * chain.unit;
            let height =
                |plane: &Plane, point: Vector| (point - plane.point).dot(plane.normal) / chain.unit;
            surface.room -= APPROACH * dt;
            if (at - surface.asked_at).length() < surface.room * chain.unit {
                continue;
            }
            let mut find = |point: Vector| {
                let found = nearest(chain.space.point_out(point), (sphere.radius + RANGE) * unit)?;
                Some(Plane {
                    point: chain.space.point_in(found.point),
                    normal: chain.space.direction_in(found.normal).unit(),
                })
            };
            // A fingertip that has passed the middle of a thin ledge would be held on its far side, and tether the hand.
            let is_far_side = |own: &Plane, of_joint: &Plane| {
                matches!(sphere.place, Place::Attachment(_))
                    && own.normal.dot(of_joint.normal) < OPPOSITE
                    && height(of_joint, own.point) < 0.0
            };
            let found =
                find(at).map(|own| of_joint.filter(|it| is_far_side(&own, it)).unwrap_or(own));
            let likeness = |plane: &Plane| found.map_or(1.0, |it| it.normal.dot(plane.normal));
            let is_other = |plane: &Plane| {
                likeness(plane) < CORNER && (0.0..sphere.radius + NEAR).contains(&height(plane, at))
            };
            let other = surface
                .planes
                .into_iter()
                .flatten()
                .filter(is_other)
                .min_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            // The other face is followed from just off it, so that the sphere feels it end.
            let other =
                other.and_then(|it| find(at - it.normal * (0.9 * height(&it, at) * chain.unit)));
            let other =
                other.map(|it| Plane { normal: (at - it.point).unit(), ..it }).filter(is_other);
            let gap = found.map_or(RANGE, |it| height(&it, at) - sphere.radius);
            let planes = [found, other.filter(|_| gap > -sphere.radius)];
            *surface = Surface { planes, asked_at: at, room: gap - NEAR };
        }
    }

    /// Drops the planes of the limb that a tip is on, which is about to be far from them.
    pub(super) fn forget_surfaces_of(&mut self, tip: usize) {
        let Some(limb) = self.ragdoll.tip_limbs[tip] else { return };
        let links = self.chain.subtree(self.ragdoll.limbs[limb][0]);
        let each = self.ragdoll.spheres.iter().zip(&mut self.surfaces);
        each.filter(|it| links.contains(&it.0.link)).for_each(|it| *it.1 = Surface::default());
    }
}
