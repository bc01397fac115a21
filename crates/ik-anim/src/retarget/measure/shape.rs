//! A humanoid's belly, chest, head and thighs as capsules, for hands to touch and arms to stay out of. Lengths are in legs.

use super::{Evidence, Limb, Space, across, middle};
use crate::retarget::{Rotation, Vector};

/// With no skin, the trunk's half width is this share of the mean of the hips' width and half the shoulders'. Its depth and
/// its rounded ends are these shares of that.
const USUAL_WIDTH: f64 = 0.75;
const USUAL_DEPTH: f64 = 0.8;
const ROUNDING: f64 = 0.5;
/// With no skin, the radius of the head is this share of the trunk's length, and that of a thigh this share of its width.
const USUAL_HEAD: f64 = 0.19;
const USUAL_THIGH: f64 = 0.55;

/// A point that a joint carries, at an offset in its frame.
#[derive(Clone, Copy, Debug)]
pub(in crate::retarget) struct Point {
    pub joint: usize,
    pub offset: Vector,
}

/// A capsule with an oval section. It lies along the Y of the frame of its first end's joint.
#[derive(Clone, Copy, Debug)]
pub(in crate::retarget) struct Part {
    pub ends: [Point; 2],
    /// How far it reaches from its axis along its frame's negative axes, and along its positive ones.
    extents: [Vector; 2],
}

#[derive(Clone, Debug)]
pub(in crate::retarget) struct Shape {
    /// The belly, the chest, the head if there is one, and the thighs.
    pub trunk: [Part; 2],
    pub head: Option<Part>,
    pub thighs: [Part; 2],
    /// Whether these were measured on a mesh, and are no guess.
    pub has_skin: bool,
    /// The radius of an arm.
    pub arm: f64,
    /// About how many radians out its arms must hang, to clear its waist.
    pub stoutness: f64,
}

impl Part {
    /// How far its surface is from its axis, along a unit direction in its frame.
    pub fn radius(&self, way: Vector) -> f64 {
        let share = |axis: usize, _| way[axis] / self.extents[usize::from(way[axis] > 0.0)][axis];
        Vector::from_fn(share).norm().recip()
    }
}

impl Shape {
    pub(super) fn new(
        evidence: &Evidence,
        limbs: &[Limb],
        chest: usize,
        space: &Space,
        frames: &[Rotation],
    ) -> Option<Self> {
        let Evidence { skeleton, body, standing, hulls, .. } = evidence;
        let (pelvis, (legs, arms)) = (body.pelvis()?, limbs.split_at(body.legs().len()));
        let [hips, shoulders] =
            body.is_humanoid().then(|| [legs, arms].map(|it| space.point(middle(it, standing))))?;
        let frame = |joint: usize| space.frame(&standing[joint], frames[joint]);
        let at = |joint: usize| space.at(&standing[joint]);
        let point = |joint: usize, place: Vector| Point {
            joint,
            offset: frame(joint).inverse() * (place - at(joint)),
        };
        // A rigid mesh hangs from a joint of its own, right on the bone.
        let skin = |joints: &[usize]| -> Vec<Vector> {
            let is_mesh = |&joint: &usize| {
                let is_leaf = || skeleton.joints().iter().all(|it| it.parent() != Some(joint));
                !hulls[joint].is_empty()
                    && (joints.contains(&joint)
                        || skeleton.joints()[joint].parent().is_some_and(|it| joints.contains(&it))
                            && Some(joint) != body.head()
                            && is_leaf())
            };
            let corners = |joint: usize| {
                hulls[joint].iter().map(move |&it| space.point(standing[joint].point(it).coords))
            };
            (0..hulls.len()).filter(is_mesh).flat_map(corners).collect()
        };
        let part = |joints: [usize; 2], [from, to]: [Vector; 2], skin: &[Vector], usual: Vector| {
            let along = |it: &&Vector| {
                (-0.1..1.1).contains(&((*it - from).dot(&(to - from)) / (to - from).norm_squared()))
            };
            let out = |it: &Vector| {
                let way = it - from;
                frame(joints[0]).inverse()
                    * (way - (to - from) * (way.dot(&(to - from)) / (to - from).norm_squared()))
            };
            let mut extents = [-1.0, 1.0].map(|sign| {
                let most = skin
                    .iter()
                    .filter(along)
                    .fold(Vector::zeros(), |most, it| most.sup(&(out(it) * sign)));
                most.zip_map(&usual, |seen, usual| if seen > 0.3 * usual { seen } else { usual })
            });
            extents.iter_mut().for_each(|it| it.y = ROUNDING * it.x.min(it.z));
            Part { ends: [point(joints[0], from), point(joints[1], to)], extents }
        };

        let [hip_width, shoulder_width] =
            [legs, arms].map(|it| across(it, standing).norm() / space.size);
        let width = (USUAL_WIDTH * f64::midpoint(hip_width, 0.5 * shoulder_width)).max(1e-3);
        let (usual, halfway) =
            (Vector::new(width, 0.0, USUAL_DEPTH * width), hips.lerp(&shoulders, 0.5));
        let back: Vec<_> = skeleton
            .lineage(chest)
            .filter(|it| body.spine().contains(it))
            .chain([pelvis])
            .collect();
        let waist = back
            .iter()
            .copied()
            .min_by(|&a, &b| (at(a) - halfway).norm().total_cmp(&(at(b) - halfway).norm()))?;
        let trunk_skin = skin(&back);
        let trunk = [
            part([pelvis, waist], [hips, halfway], &trunk_skin, usual),
            part([chest, waist], [shoulders, halfway], &trunk_skin, usual),
        ];
        let thighs = [legs[0], legs[1]].map(|leg| {
            let usual = Vector::repeat(USUAL_THIGH * width);
            part([leg.root, leg.mid], [at(leg.root), at(leg.mid)], &skin(&[leg.root]), usual)
        });
        let head = body.head().map(|head| {
            let own: Vec<_> = skin(&[head]).iter().map(|&it| point(head, it).offset).collect();
            ball(head, &own, USUAL_HEAD * (shoulders - hips).norm())
        });
        let arm = arms[0];
        let forearm = part(
            [arm.mid, arm.end],
            [at(arm.mid), at(arm.end)],
            &skin(&[arm.mid]),
            Vector::repeat(0.06 * arm.length),
        );
        let (arm_radius, has_skin) =
            (forearm.extents[1].z.min(0.12 * arm.length), !trunk_skin.is_empty());
        // A skeleton says little of girth, but a waist tends to be twice as wide as the hip joints are apart.
        let stoutness = (hip_width - 0.5 * shoulder_width).atan2(0.6 * arm.length);
        Some(Self { trunk, head, thighs, has_skin, arm: arm_radius, stoutness })
    }

    /// The parts that a hand may touch.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.trunk.iter().chain(&self.thighs).chain(&self.head)
    }
}

/// A head, from the corners of its skin in its frame, or else of the `usual` radius.
fn ball(joint: usize, corners: &[Vector], usual: f64) -> Part {
    let (low, high) = match corners {
        [first, ..] => {
            corners.iter().fold((*first, *first), |(low, high), it| (low.inf(it), high.sup(it)))
        }
        [] => (Vector::new(-1.0, -0.3, -1.0) * usual, Vector::new(1.0, 1.7, 1.0) * usual),
    };
    let mut extent = ((high - low) / 2.0).map(|it| it.max(1e-3));
    // Ears, horns and hats are no part of the skull.
    extent = extent.inf(&Vector::repeat(1.2 * extent.min()));
    let offset =
        Vector::new(f64::midpoint(low.x, high.x), low.y + extent.y, f64::midpoint(low.z, high.z));
    Part { ends: [Point { joint, offset }; 2], extents: [extent; 2] }
}
