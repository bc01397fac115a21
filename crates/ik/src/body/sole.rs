//! Finds the floor, and the shape of each sole.

use alloc::vec::Vec;

use super::{
    Limb,
    evidence::Model,
    point_tree::{PointTree, Vector},
};

/// A body stands at height 0 if its lowest point is within this range of that, in legs. With no mesh that point is a
/// joint, which may be an ankle in a high heel.
const ON_FLOOR: core::ops::Range<f64> = -0.15..0.4;
/// The sole is the part of a foot that is within this height of its lowest point, in legs.
const SOLE_HEIGHT: f64 = 0.12;

/// The underside of a foot, as its mesh has it. Lengths are in model units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sole {
    /// How far it reaches ahead of the ankle.
    pub ahead: f64,
    /// How far it reaches behind the ankle.
    pub behind: f64,
    /// How wide it is.
    pub width: f64,
    /// How far it is below the ankle.
    pub thickness: f64,
}

/// The corners of the skin at and below a leg's end, in a pose.
fn corners(tree: &PointTree, leg: &Limb, model: &Model) -> Vec<Vector> {
    let Some(skin) = tree.evidence.skin else { return Vec::new() };
    let (mut waiting, mut corners) = (alloc::vec![leg.end], Vec::new());
    while let Some(joint) = waiting.pop() {
        corners.extend(skin.corners(joint, &model[joint]));
        waiting.extend(tree.children[joint].iter().filter(|&&it| tree.tip(it).is_none()));
    }
    // Where the foot has no skin of its own, the shin's goes down to the floor.
    if corners.is_empty() {
        corners.extend(tree.parents[leg.end].iter().flat_map(|&it| skin.corners(it, &model[it])));
    }
    corners
}

fn lowest(points: impl IntoIterator<Item = Vector>, up: Vector) -> f64 {
    points.into_iter().map(|point| point.dot(&up)).fold(f64::MAX, f64::min)
}

impl Sole {
    pub(super) fn of(tree: &PointTree, leg: &Limb, [up, forward]: [Vector; 2]) -> Option<Self> {
        let (mut corners, ankle) = (corners(tree, leg, &tree.model), leg.end_in(&tree.model));
        let (bottom, length) = (lowest(corners.iter().copied(), up), leg.length_in(&tree.model));
        corners.retain(|corner| corner.dot(&up) < bottom + SOLE_HEIGHT * length);
        let foot = leg.toe.map_or(Vector::zeros(), |toe| tree.at[toe] - ankle);
        let heading = (foot - up * foot.dot(&up)).try_normalize(0.05 * length).unwrap_or(forward);
        let reach =
            |way: Vector| corners.iter().map(|it| (it - ankle).dot(&way)).fold(0.0, f64::max);
        let left = up.cross(&heading);
        (corners.len() >= 3).then(|| Self {
            ahead: reach(heading),
            behind: reach(-heading),
            width: reach(left) + reach(-left),
            thickness: (ankle.dot(&up) - bottom).max(0.0),
        })
    }
}

/// The height that the body stands at. It is 0 unless the clips, or with none the mesh, clearly stand elsewhere.
pub(super) fn floor(tree: &PointTree, legs: &[Limb], up: Vector) -> f64 {
    let Some(length) = legs.first().map(|leg| leg.length_in(&tree.model)) else { return 0.0 };
    let bottom = |model: &Model| {
        let joints = |leg: &Limb| {
            leg.toe.map(|toe| tree.at_in(model, toe)).into_iter().chain([leg.end_in(model)])
        };
        lowest(legs.iter().flat_map(|leg| joints(leg).chain(corners(tree, leg, model))), up)
    };
    let mut heights: Vec<_> = tree.evidence.motion.frames.iter().map(bottom).collect();
    heights.sort_by(f64::total_cmp);
    let own = bottom(&tree.model);
    // A rest pose with no mesh says nothing, since motion capture rests with its hips at the origin.
    let has_mesh = legs.iter().any(|leg| leg.sole.is_some());
    let usual = heights.get(heights.len() / 4).copied().or(has_mesh.then_some(own));
    let mut signs = usual.into_iter().chain(heights.first().copied()).chain([own]);
    if signs.any(|height| ON_FLOOR.contains(&(height / length))) {
        0.0
    } else {
        usual.filter(|it| it.is_finite()).unwrap_or(0.0)
    }
}
