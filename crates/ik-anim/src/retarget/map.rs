//! Which of the source's joints each of the target's follows.

use ik::Limb;

use super::{actor::Proportions, names};
use crate::{Error, error::require};

/// A joint takes the frame that is `share` of the way from one of the source's joints to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drive {
    pub from: [usize; 2],
    pub share: f64,
    /// Whether it also slides as the source's does.
    pub slides: bool,
}

impl Drive {
    pub fn of(joint: usize) -> Self {
        Self { from: [joint; 2], share: 0.0, slides: false }
    }
}

/// Finds the drive of each of the target's joints. `carrier` is the one that takes the body from place to place.
pub(super) fn map(
    source: &Proportions,
    target: &Proportions,
    carrier: Option<usize>,
) -> Result<Vec<Option<Drive>>, Error> {
    let (from, to) = (&source.body, &target.body);
    let (legs, own) = (from.legs().len(), to.legs().len());
    require!(legs == own, "the source seems to have {legs} legs, and the target {own}");
    let same_names = names::same_names(&source.skeleton, &target.skeleton);
    let by_name = |joint| Drive { slides: true, ..Drive::of(joint) };
    let mut drives: Vec<_> = same_names.into_iter().map(|joint| joint.map(by_name)).collect();
    let Some(carrier) = carrier else { return Ok(drives) };

    // One name can mean different parts of two bodies, so names decide nothing on the way to a limb's end.
    let ends = to.legs().iter().chain(to.arms()).flat_map(|limb| limb.joints().last().copied());
    for end in ends.chain(to.head()) {
        target.skeleton.lineage(end).for_each(|joint| drives[joint] = None);
    }
    let (pelvis, own_pelvis) = (from.pelvis().unwrap_or_default(), to.pelvis().unwrap_or(carrier));
    drives[own_pelvis] = Some(Drive::of(pelvis));
    let ([back, neck], [own_back, own_neck]) = match [source, target].map(trunk) {
        [Some(source), Some(target)] => (source, target),
        _ => ([whole_trunk(source), Vec::new()], [whole_trunk(target), Vec::new()]),
    };
    spread(&mut drives, pelvis, &back, &own_back);
    spread(&mut drives, back.last().copied().unwrap_or(pelvis), &neck, &own_neck);

    for (leg, own) in from.legs().iter().zip(to.legs()) {
        limb(&mut drives, [source, target], [leg, own]);
    }
    for side in to.arms().chunk_by(|a, b| a.side() == b.side()) {
        for (arm, own) in from.arms().iter().filter(|it| it.side() == side[0].side()).zip(side) {
            limb(&mut drives, [source, target], [arm, own]);
            let fingers = names::fingers(&source.skeleton, arm.end());
            for (finger, own) in fingers.iter().zip(names::fingers(&target.skeleton, own.end())) {
                // Motion capture's single finger joints hold little but noise.
                for (&joint, own) in finger.iter().zip(own).filter(|_| finger.len() > 1) {
                    drives[own] = drives[own].or(Some(Drive::of(joint)));
                }
            }
        }
    }
    Ok(drives)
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
        drives[joint] = Some(Drive { from, share, slides: false });
    }
}

fn limb(
    drives: &mut [Option<Drive>],
    [source, target]: [&Proportions; 2],
    [limb, own]: [&Limb; 2],
) {
    // A bone turns with the last joint above its far end, which may be a twist bone or a robot's third hinge.
    let above = |joint: usize| source.skeleton.joints()[joint].parent().unwrap_or(joint);
    let pairs =
        [(own.root(), above(limb.mid())), (own.mid(), above(limb.end())), (own.end(), limb.end())];
    let girdles = girdle(target, own).zip(girdle(source, limb));
    for (joint, from) in pairs.into_iter().chain(own.toe().zip(limb.toe())).chain(girdles) {
        drives[joint] = Some(Drive::of(from));
    }
}

/// A clavicle or the like: a joint between the trunk and a limb.
fn girdle(Proportions { skeleton, body, .. }: &Proportions, limb: &Limb) -> Option<usize> {
    let parent = skeleton.joints()[limb.root()].parent()?;
    let others = body.legs().iter().chain(body.arms()).filter(|it| *it != limb);
    let mut ends = others.map(Limb::root).chain(body.head());
    (!ends.any(|end| skeleton.is_at_or_below(end, parent))).then_some(parent)
}
