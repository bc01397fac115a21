//! Which of the source's joints each of the target's follows.

use super::{
    measure::{Hand, Limb, Proportions},
    names,
};
use crate::{Error, error::require};

/// How one of the target's joints follows the source.
#[derive(Clone, Copy, Debug)]
pub(super) enum Drive {
    /// It takes the frame that is `share` of the way from one of the source's joints to another.
    Frame { from: [usize; 2], share: f64 },
    /// It takes one joint's frame, and slides as that does.
    Sliding(usize),
    /// It takes one joint's local transform, since the two rigs are the same.
    Local(usize),
}

impl Drive {
    pub fn of(joint: usize) -> Self {
        Self::Frame { from: [joint; 2], share: 0.0 }
    }

    pub fn sources(self) -> impl Iterator<Item = usize> {
        let (joints, count) = match self {
            Self::Frame { from, share } => (from, if share > 0.0 { 2 } else { 1 }),
            Self::Sliding(joint) | Self::Local(joint) => ([joint; 2], 1),
        };
        joints.into_iter().take(count)
    }
}

/// Pairs each of the target's arms with one of the source's, by their places among the limbs.
pub(super) fn arms(source: &Proportions, target: &Proportions) -> Vec<[usize; 2]> {
    let on = |it: &Proportions, side: f64| -> Vec<_> {
        (it.legs().len()..it.limbs.len()).filter(|&index| it.limbs[index].side == side).collect()
    };
    let pairs =
        [1.0, -1.0].into_iter().flat_map(|side| on(source, side).into_iter().zip(on(target, side)));
    pairs.map(|(from, to)| [from, to]).collect()
}

/// Finds the drive of each of the target's joints.
pub(super) fn map(source: &Proportions, target: &Proportions) -> Result<Vec<Option<Drive>>, Error> {
    let (legs, own) = (source.legs().len(), target.legs().len());
    require!(legs == own, "the source seems to have {legs} legs, and the target {own}");
    let same_names = names::same_names(&source.skeleton, &target.skeleton);
    let mut drives: Vec<_> =
        same_names.into_iter().map(|joint| joint.map(Drive::Sliding)).collect();
    let Some(carrier) = target.carrier else { return Ok(drives) };

    // One name can mean different parts of two bodies, so names decide nothing on the way to a limb's end.
    let ends = target.limbs.iter().map(|limb| limb.toe.unwrap_or(limb.end));
    for end in ends.chain(target.body.head()) {
        target.skeleton.lineage(end).for_each(|joint| drives[joint] = None);
    }
    let pelvis = source.body.pelvis().unwrap_or_default();
    for joint in [carrier].into_iter().chain(target.body.pelvis()) {
        drives[joint] = Some(Drive::of(pelvis));
    }
    let ([back, neck], [own_back, own_neck]) = match [source, target].map(trunk) {
        [Some(source), Some(target)] => (source, target),
        _ => ([whole_trunk(source), Vec::new()], [whole_trunk(target), Vec::new()]),
    };
    spread(&mut drives, pelvis, &back, &own_back);
    spread(&mut drives, back.last().copied().unwrap_or(pelvis), &neck, &own_neck);

    for (leg, own) in source.legs().iter().zip(target.legs()) {
        limb(&mut drives, [source, target], [leg, own]);
    }
    for [from, to] in arms(source, target) {
        let (arm, own) = (&source.limbs[from], &target.limbs[to]);
        limb(&mut drives, [source, target], [arm, own]);
        let hands = [&source.hands[from - legs], &target.hands[to - legs]];
        if hands.iter().any(|hand| !hand.has_wrist) {
            drives[own.end] = None;
        }
        fingers(&mut drives, hands);
    }
    Ok(drives)
}

fn fingers(drives: &mut [Option<Drive>], [source, target]: [&Hand; 2]) {
    for (index, own) in target.fingers.iter().enumerate() {
        // A finger that the source lacks goes with its neighbour, but a thumb only with a thumb.
        let others =
            (0..5).filter(|&it| (it == 0) == (index == 0) && !source.fingers[it].is_empty());
        let finger = others.min_by_key(|it| it.abs_diff(index)).map(|it| &source.fingers[it]);
        for (knuckle, &joint) in own.iter().enumerate() {
            drives[joint] = finger.and_then(|it| it.get(knuckle)).map(|&it| Drive::of(it));
        }
    }
}

fn whole_trunk(proportions: &Proportions) -> Vec<usize> {
    proportions.body.spine().iter().copied().chain(proportions.body.head()).collect()
}

/// The joints up to the chest, and those from there to the head, if the chest is on the way.
fn trunk(proportions: &Proportions) -> Option<[Vec<usize>; 2]> {
    let mut back = whole_trunk(proportions);
    let neck = back.split_off(back.iter().position(|&joint| Some(joint) == proportions.chest)? + 1);
    Some([back, neck])
}

/// Spreads the bend of a chain that hangs from `base` evenly over the target's `own`, so that their ends agree.
fn spread(drives: &mut [Option<Drive>], base: usize, chain: &[usize], own: &[usize]) {
    let at = |place: usize| place.checked_sub(1).map_or(base, |place| chain[place]);
    for (index, &joint) in own.iter().enumerate() {
        let along = (index + 1) * chain.len();
        let from = [at(along / own.len()), at(along.div_ceil(own.len()))];
        let share = (along % own.len()) as f64 / own.len() as f64;
        drives[joint] = Some(Drive::Frame { from, share });
    }
}

fn limb(
    drives: &mut [Option<Drive>],
    [source, target]: [&Proportions; 2],
    [limb, own]: [&Limb; 2],
) {
    // A bone turns with the last joint above its far end, which may be a twist bone or a robot's third hinge.
    let above = |joint: usize| source.parent(joint).unwrap_or(joint);
    let pairs = [(own.root, above(limb.mid)), (own.mid, above(limb.end)), (own.end, limb.end)];
    let girdles = girdle(target, own).zip(girdle(source, limb));
    for (joint, from) in pairs.into_iter().chain(own.toe.zip(limb.toe)).chain(girdles) {
        drives[joint] = Some(Drive::of(from));
    }
}

/// A clavicle or the like: a joint between the trunk and a limb.
fn girdle(Proportions { skeleton, body, limbs, .. }: &Proportions, limb: &Limb) -> Option<usize> {
    let own = body.limbs().find(|it| it.end() == limb.end)?;
    let parent = skeleton.joints()[own.root()].parent()?;
    let mut ends =
        limbs.iter().filter(|it| it.end != limb.end).map(|it| it.root).chain(body.head());
    (!ends.any(|end| skeleton.is_at_or_below(end, parent))).then_some(parent)
}
