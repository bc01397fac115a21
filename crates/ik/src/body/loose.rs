//! Finds feet and hands that are not children of their limbs.
//!
//! A rig that was animated with IK is often exported with its feet still on their controls, which hang from the root.
//! Such a foot stands where its shin ends, and the clips keep it there.

use alloc::vec::Vec;

use nalgebra::Point3;

use super::{
    evidence::{self, Model},
    names::Part,
    point_tree::{PointTree, Vector, mean},
};
use crate::{Error, Real, Skeleton};

/// At most so many shins and so many feet are tried with each other.
const MOST_SHINS: usize = 256;
const MOST_FEET: usize = 2048;
/// A foot is at most this many joints below the one that its limb hangs from too.
const MOST_CONTROLS: usize = 4;
/// A thigh is at least this share of the skeleton's longest branch. Fingers are shorter.
const SHORTEST_THIGH: f64 = 0.03;
/// A foot is at its shin's end within this share of the shin's length.
const NEAR: f64 = 0.15;
/// The clips may move it about on its shin by this share of their swing, since they may pull it out of reach.
const MOST_SLIP: f64 = 0.4;

/// A joint that moves with another as a child would, and is not its child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loose {
    pub joint: usize,
    pub carrier: usize,
}

impl Loose {
    /// For a limb whose `end` is not below its `mid`. The carrier is the nearest joint at or below `mid` that is not in
    /// the same place as `end`.
    ///
    /// # Errors
    /// If `end` cannot be this limb's: it is part of the trunk, or it is the end of another limb.
    pub fn of<T: Real>(
        skeleton: &Skeleton<T>,
        [root, mid, end]: [usize; 3],
    ) -> Result<Self, Error> {
        [root, mid, end].into_iter().try_for_each(|joint| skeleton.check(joint))?;
        let model = evidence::model(skeleton, &skeleton.rest_pose());
        let distance = |a: usize, b: usize| (model[a].position() - model[b].position()).norm();
        let (upper, lower) = (distance(root, mid), distance(mid, end));
        let above: Vec<_> = skeleton.lineage(end).take(MOST_CONTROLS + 1).collect();
        let own = above.iter().take_while(|&&joint| !skeleton.is_at_or_below(root, joint)).count();
        let bone =
            |joint: usize| skeleton.joints()[joint].parent().map_or(0.0, |it| distance(it, joint));
        let is_nearer_knee = |joint: usize| {
            (bone(joint) - bone(mid)).abs() < 0.02 * bone(mid)
                && (0.5 * lower..0.98 * lower).contains(&distance(joint, end))
                && skeleton.lineage(joint).count() == skeleton.lineage(mid).count()
        };
        let bones = above[..own].windows(2).map(|bone| distance(bone[0], bone[1]));
        if !(1..=MOST_CONTROLS).contains(&own)
            || skeleton.is_at_or_below(end, root)
            || has_two_long_bones(bones, upper)
            || distance(root, end) < 0.6 * upper.max(lower)
            || lower > 4.0 * upper
            || (0..model.len()).any(is_nearer_knee)
        {
            return Err(skeleton.not_below(mid, end));
        }
        let mut is_below = alloc::vec![false; model.len()];
        for &joint in skeleton.parents_first() {
            is_below[joint] =
                joint == mid || skeleton.joints()[joint].parent().is_some_and(|it| is_below[it]);
        }
        let bones = (0..model.len()).filter(|&it| is_below[it] && distance(it, end) > NEAR * lower);
        let carrier = bones.min_by(|&a, &b| distance(a, end).total_cmp(&distance(b, end)));
        Ok(Self { joint: end, carrier: carrier.unwrap_or(mid) })
    }
}

/// Whether two of these bones in a row are of like length, and at least half as long as `length`.
fn has_two_long_bones(bones: impl Iterator<Item = f64> + Clone, length: f64) -> bool {
    bones
        .clone()
        .zip(bones.skip(1))
        .any(|(one, other)| one.min(other) > 0.45 * length.max(one).max(other))
}

/// Adds the loose ends that it finds to those that are `known`. The tree must be the skeleton's own, with no joint left
/// out.
pub(super) fn find(tree: &PointTree, mut known: Vec<Loose>) -> Vec<Loose> {
    let upper = |shin: usize| tree.bone(shin);
    let size = tree.below.iter().copied().fold(0.0, f64::max);
    let is_last_bone = |&shin: &usize| {
        tree.deforms(shin) != Some(false)
            && (!tree.hints[shin].is_extra || tree.hints[shin].is_twist)
            && !matches!(tree.hints[shin].part, Some(Part::End | Part::Toe))
            && upper(shin) > SHORTEST_THIGH * size
            && tree.children[shin].iter().all(|&child| tree.descent(child).nth(2).is_none())
    };
    let mut shins: Vec<_> = (0..tree.at.len()).filter(is_last_bone).collect();
    shins.sort_by(|&a, &b| upper(b).total_cmp(&upper(a)));
    let mut feet: Vec<_> = (0..tree.at.len()).filter(|&it| !tree.hints[it].is_tip).collect();
    feet.sort_by_key(|&foot| tree.depths[foot]);
    feet.truncate(MOST_FEET);

    let mut pairs = Vec::new();
    for shin in shins.into_iter().take(MOST_SHINS).filter_map(|shin| Shin::new(tree, shin)) {
        let pair = |&joint| Some((shin.misfit(joint)?, Loose { joint, carrier: shin.joint }));
        pairs.extend(feet.iter().filter_map(pair));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, new) in pairs.into_iter().take(MOST_FEET) {
        let clashes = |old: &Loose| {
            let in_line = |a, b| tree.is_at_or_below(a, b) || tree.is_at_or_below(b, a);
            in_line(old.carrier, new.carrier)
                || in_line(old.joint, new.joint)
                || in_line(old.joint, new.carrier)
                || in_line(old.carrier, new.joint)
        };
        if !known.iter().any(clashes) {
            known.push(new);
        }
    }
    known
}

/// Whether only its place speaks for a loose end: there is no skin, no clip, no name, and no joint at its shin's end.
pub(super) fn is_guess(tree: &PointTree, Loose { joint, carrier }: Loose) -> bool {
    let marks = |it: usize| {
        it != joint
            && tree.parents[it] == Some(carrier)
            && tree.distance(it, joint) < NEAR * tree.bone(joint)
    };
    tree.evidence.skin.is_none()
        && tree.evidence.motion.frames.is_empty()
        && tree.hints[joint].part != Some(Part::End)
        && !(0..tree.at.len()).any(marks)
}

/// The last bone of a branch, which a foot may belong to.
struct Shin<'a> {
    tree: &'a PointTree<'a>,
    joint: usize,
    /// It and its nearest ancestors, and how many of those are its limb's alone.
    lineage: Vec<usize>,
    limb: usize,
    /// The vector from its parent to it.
    thigh: Vector,
    /// Where a joint that only marks its end is, and where its skin ends.
    end: Option<Vector>,
    skin_end: Option<Vector>,
    /// The vector to its farthest child that is a part in itself, such as a twist bone.
    part: Option<Vector>,
}

impl<'a> Shin<'a> {
    fn new(tree: &'a PointTree<'a>, joint: usize) -> Option<Self> {
        let only_marks = |&child: &usize| {
            let is_named_foot =
                tree.hints[child].part == Some(Part::End) && !tree.hints[child].is_tip;
            tree.children[child].is_empty()
                && tree.deforms(child) != Some(true)
                && !is_named_foot
                && !tree.evidence.motion.rotates(child)
        };
        let (ends, parts): (Vec<_>, Vec<_>) =
            tree.children[joint].iter().copied().partition(only_marks);
        let model = &tree.model[joint];
        let lineage: Vec<_> = tree.lineage(joint).take(32).collect();
        let is_only_branch = |bone: &[usize]| {
            let is_other =
                |&it: &usize| it != bone[0] && tree.below[it] > 0.5 * tree.below[bone[0]];
            !tree.children[bone[1]].iter().take(2).any(is_other)
        };
        Some(Self {
            tree,
            joint,
            limb: 1 + lineage.windows(2).take_while(|bone| is_only_branch(bone)).count(),
            lineage,
            thigh: tree.at[joint] - tree.at[tree.parents[joint]?],
            end: ends
                .first()
                .filter(|&&end| tree.bone(end) > 0.25 * tree.bone(joint))
                .map(|&end| tree.at[end]),
            skin_end: tree
                .evidence
                .skin
                .and_then(|it| it.tip(joint, model))
                .map(|tip| model.point(tip).coords),
            part: parts
                .iter()
                .map(|&it| tree.at[it] - tree.at[joint])
                .max_by(|a, b| a.norm().total_cmp(&b.norm())),
        })
    }

    /// How badly a joint suits as its foot. `None` if it cannot be that.
    fn misfit(&self, foot: usize) -> Option<f64> {
        let Self { tree, joint, thigh, .. } = *self;
        let (bone, upper) = (tree.at[foot] - tree.at[joint], thigh.norm());
        let length = bone.norm();
        let is_on_the_way = |part: Vector| {
            part.norm() < 0.8 * length.min(upper)
                && part.cross(&bone).norm() < 0.25 * length * length
        };
        let is_in_proportion = (0.25 * upper..4.0 * upper).contains(&length)
            && tree.below[foot] < 1.5 * upper.max(length)
            && self
                .part
                .is_none_or(|part| is_on_the_way(part) && tree.holds_skin(foot) != Some(false));
        if !is_in_proportion {
            return None;
        }
        // These are the joints from the foot up to the first that the shin hangs from too.
        let controls: Vec<_> = tree
            .lineage(foot)
            .take_while(|it| !self.lineage.contains(it))
            .take(MOST_CONTROLS + 1)
            .collect();
        let fork = tree.parents[*controls.last()?];
        let limb = &self.lineage[..self.limb];
        let bones =
            |joints: &[usize]| joints.windows(2).map(|bone| tree.length(bone)).collect::<Vec<_>>();
        if controls.len() > MOST_CONTROLS
            || limb.len() < 2
            || fork.is_some_and(|fork| limb.contains(&fork))
            || controls[1..].iter().any(|&it| tree.deforms(it) == Some(true))
            || has_two_long_bones(bones(&controls).into_iter(), upper)
        {
            return None;
        }

        let gap = |end: Vector| (end - tree.at[foot]).norm() / length;
        let is_marked = self.end.is_some_and(|end| gap(end) < NEAR);
        let astray = match (self.end, self.skin_end) {
            (Some(end), skin_end) if is_marked || skin_end.is_none() => gap(end),
            (_, Some(end)) => 0.4 * gap(end),
            _ => 0.2 * bone.angle(&self.own_axis().unwrap_or(thigh)),
        };
        let (is_named, holds_skin) =
            (tree.hints[foot].part == Some(Part::End), tree.holds_skin(foot));
        // A limb that is whole without it needs better evidence, since its last bone may be a foot or a hand.
        let is_whole = has_two_long_bones(bones(limb).into_iter(), upper) || length < 0.45 * upper;
        // Pole targets come in lines too, but all hang from one joint.
        let is_off_the_trunk = controls.len() == 1 && fork != tree.parents[limb[limb.len() - 1]];
        let is_likely = is_named
            || astray < 0.2 * NEAR && holds_skin.is_some()
            || tree.deforms(foot).unwrap_or(is_off_the_trunk);
        let is_off_the_mesh = tree.deforms(foot) == Some(true)
            && self.part.is_none()
            && fork.is_none_or(|it| tree.deforms(it) == Some(false));
        let slip = self.slip(foot, &controls, fork);
        let fits = match slip {
            _ if is_whole && holds_skin == Some(false) => false,
            Some(slip) if slip < MOST_SLIP => astray < 4.0 * NEAR,
            Some(_) => is_marked && holds_skin == Some(true),
            None => {
                is_marked && (astray < 0.3 * NEAR || is_named || holds_skin == Some(true))
                    || astray < NEAR && (!is_whole && is_likely || is_off_the_mesh)
            }
        };
        let signs = [
            tree.deforms(foot) == Some(true),
            holds_skin == Some(true),
            is_named,
            !tree.children[foot].is_empty(),
        ];
        fits.then(|| {
            slip.map_or(astray, |slip| 0.2 * astray + slip.min(MOST_SLIP))
                + 0.01 * controls.len() as f64
                - 0.02 * signs.iter().filter(|&&it| it).count() as f64
        })
    }

    /// The way that it points, if the rig's bones all lie along one of their own axes, as its parent's does.
    fn own_axis(&self) -> Option<Vector> {
        let model = &self.tree.model;
        let axis = model[self.lineage[1]].inverse_direction(self.thigh)?;
        (axis.amax() > 0.999 * axis.norm()).then(|| model[self.joint].direction(axis))
    }

    /// How far the clips move a foot about on it, as a share of how far they swing it. That is infinite if no control
    /// moves the foot along, and `None` if the clips move neither enough to tell.
    fn slip(&self, foot: usize, controls: &[usize], fork: Option<usize>) -> Option<f64> {
        let (tree, motion) = (self.tree, self.tree.evidence.motion);
        let on_shin = tree.model[self.joint].inverse_point(tree.at[foot])?;
        // The mean distance from their middle of some points of one joint's frame, in model units.
        let spread = |frame: Option<usize>, point: &dyn Fn(&Model) -> Point3<f64>| {
            let of = |model: &Model| frame.map(|it| model[it]).unwrap_or_default();
            let points =
                motion.frames.iter().filter_map(|model| of(model).inverse_point(point(model)));
            let points: Vec<_> = points.map(|it| of(&tree.model).direction(it.coords)).collect();
            let middle = mean(points.iter().copied());
            points.iter().map(|it| (it - middle).norm()).sum::<f64>() / points.len().max(1) as f64
        };
        let length = tree.distance(self.joint, foot);
        let swing = spread(fork, &|model| model[self.joint].point(on_shin));
        let slip = spread(Some(self.joint), &|model| model[foot].position());
        let scale = |joint: usize| {
            tree.parents[joint].map_or(1.0, |it| tree.model[it].direction(Vector::x()).norm())
        };
        let is_driven = controls.iter().any(|&it| motion.travel(it) * scale(it) > 0.1 * length);
        (swing.max(slip) > 0.08 * length).then_some(if is_driven {
            slip / swing.min(0.5 * length)
        } else {
            f64::INFINITY
        })
    }
}
