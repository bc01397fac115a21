//! The head, and which way the body faces.

use alloc::vec::Vec;
use core::iter::successors;

use super::{
    Limb, Side,
    names::Part,
    point_tree::{PointTree, Vector, mean, snapped},
};

/// The middle of the legs' roots or, with no legs, of the arms'.
pub(super) fn centre(tree: &PointTree, legs: &[Limb], arms: &[Limb]) -> Vector {
    mean(if legs.is_empty() { arms } else { legs }.iter().map(|limb| tree.at[limb.root]))
}

/// The direction along `axis` that the body faces, and whether the signs of it agree well enough.
pub(super) fn forward(
    tree: &PointTree,
    legs: &[Limb],
    arms: &[Limb],
    up: Vector,
    axis: Vector,
) -> (Vector, bool) {
    let (at, sure) = (|joint: usize| tree.at[joint], |share: f64| share.clamp(-1.0, 1.0));
    let length = |leg: &Limb| leg.size(tree).max(f64::MIN_POSITIVE);
    let of_legs = |sign: &dyn Fn(&Limb) -> Vector| {
        mean(legs.iter().map(|leg| sign(leg) / length(leg))).dot(&axis)
    };
    let (centre, size) = (centre(tree, legs, arms), legs.first().map_or(1.0, length));

    let foot = |leg: &Limb| {
        let tip = tree.descent(leg.toe.unwrap_or(leg.end)).last();
        tip.map_or(Vector::zeros(), |tip| at(tip) - leg.end_in(&tree.model))
    };
    let toes = sure(of_legs(&foot) / 0.06);
    let is_mirrored =
        legs.iter().chain(arms).all(|limb| tree.model[limb.root].matrix().determinant() < 0.0);
    let named_side = |limb: &Limb| {
        let side = limb.joints.iter().find_map(|&joint| tree.hints[joint].side)?;
        let leftward = (at(limb.mid) + at(limb.root) - centre * 2.0).dot(&up.cross(&axis)).signum();
        // A mirror above the whole body leaves each name on the wrong side.
        Some(if (side == Side::Left) != is_mirrored { leftward } else { -leftward })
    };
    let sides = legs.iter().chain(arms).filter_map(named_side).sum::<f64>()
        / (legs.len() + arms.len()).max(1) as f64;
    let vote = if legs.len() <= 2 {
        // A knee folds about the axis to its left, whether the body stands or kneels. Toes only help while it stands.
        let folding = |leg: &Limb, [upper, lower]: [Vector; 2]| {
            upper.try_normalize(0.0).unwrap_or_default().cross(&lower).cross(&up)
                * f64::from(!leg.is_one_bone())
        };
        let shin = |leg: &Limb| leg.end_in(&tree.model) - at(leg.mid);
        let knees =
            sure(of_legs(&|leg| folding(leg, [at(leg.mid) - at(leg.root), shin(leg)])) / 0.08);
        let kneels = legs.iter().any(|leg| shin(leg).dot(&up) > -0.5 * shin(leg).norm());
        if kneels { 2.0 * knees + 1.4 * sides } else { 2.0 * toes + 1.4 * sides + 0.8 * knees }
    } else {
        let named = |part| (0..tree.at.len()).find(|&joint| tree.hints[joint].part == Some(part));
        let toward = |joint: usize| sure((at(joint) - centre).dot(&axis) / (size * 0.2));
        // A skeleton starts at the hips, so the front legs are the deeper in it.
        let deepest = legs.iter().map(|leg| tree.depths[leg.root]).max();
        let forelegs = legs.iter().filter(|leg| Some(tree.depths[leg.root]) == deepest);
        let fore = mean(forelegs.map(|leg| at(leg.root)));
        let order = sure((fore - centre).dot(&axis) / (size * 0.2));
        let [head, tail] = [Part::Head, Part::Tail].map(|part| named(part).map_or(0.0, toward));
        2.0 * head - tail + 1.4 * sides + order + 0.6 * toes
    };
    (snapped(if vote < 0.0 { -axis } else { axis }), vote.abs() >= 0.6)
}

/// Finds the head, on the branch that leads on from the uppermost or foremost limbs in the direction `toward`.
pub(super) fn head(
    tree: &PointTree,
    legs: &[Limb],
    arms: &[Limb],
    toward: Vector,
) -> Option<usize> {
    let limbs = || legs.iter().chain(arms);
    let are_in_line = |a, b| tree.is_at_or_below(a, b) || tree.is_at_or_below(b, a);
    let is_free = |&joint: &usize| !limbs().any(|limb| are_in_line(limb.root, joint));
    let is_named =
        |&joint: &usize| tree.hints[joint].part == Some(Part::Head) && !tree.hints[joint].is_extra;
    let body = tree.common_ancestor(limbs().map(|limb| limb.root))?;
    let body = tree.parents[body].unwrap_or(body);
    let named = (0..tree.at.len()).filter(is_named).take(64);
    let named = named.filter(|&joint| is_free(&joint) && tree.is_at_or_below(joint, body));
    if let Some(named) = named.min_by_key(|&joint| tree.depths[joint]) {
        return Some(named);
    }
    let ahead = |joint: usize| tree.at[joint].dot(&toward);
    let first = limbs().map(|limb| limb.root).max_by(|&a, &b| ahead(a).total_cmp(&ahead(b)))?;
    let children = |joint: usize| {
        tree.children[joint].iter().take(16).copied().filter(|&it| tree.tip(it).is_none())
    };
    let necks = tree.lineage(first).take(6).flat_map(children).filter(is_free);
    // Antlers, wings and pigtails come in pairs, and a neck does not.
    let is_single = |&joint: &usize| {
        let Some(parent) = tree.parents[joint] else { return true };
        let sizes = |joint: usize| [tree.below[joint], tree.distance(parent, joint)];
        let is_alike = |(a, b): (f64, f64)| (a - b).abs() <= b * 0.02;
        let is_twin = |other: usize| sizes(other).into_iter().zip(sizes(joint)).all(is_alike);
        !children(parent).any(|other| other != joint && is_twin(other))
    };
    let descent = |neck: usize| successors(Some(neck), |&joint| children(joint).find(is_single));
    let tips =
        |joint: usize| tree.children[joint].iter().copied().filter(|&it| tree.tip(it).is_some());
    let reach = |&neck: &usize| {
        descent(neck).flat_map(|it| tips(it).chain([it])).map(ahead).fold(f64::MIN, f64::max)
    };
    let neck = necks.filter(is_single).max_by(|a, b| reach(a).total_cmp(&reach(b)));
    let neck = neck.filter(|neck| reach(neck) > ahead(first))?;
    let path: Vec<usize> = descent(neck).collect();
    // Eyes and a jaw fork from the head. Without them, a last long bone ends at the crown or the nose.
    let last_three = &path[path.len().saturating_sub(3)..];
    let fork = last_three.iter().copied().find(|&joint| tree.children[joint].len() > 1);
    let is_tipped = match path[..] {
        [_] => false,
        [.., last] if tips(last).next().is_some() => false,
        [first, last] => {
            tree.distance(first, last)
                > tree.parents[first].map_or(0.0, |it| tree.distance(it, first)) * 1.5
        }
        _ => true,
    };
    fork.or(Some(path[path.len() - 1 - usize::from(is_tipped)]))
}
